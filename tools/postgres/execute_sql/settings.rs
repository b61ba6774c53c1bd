//! Where to connect, from the operator's URL or separate variables.

use std::net::IpAddr;
use std::time::Duration;

use matimo::{Context, Error, ErrorCode, Result};
use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::Host;

use super::failure::explain;
use super::tls::{Mode, Tls};

const SEPARATE: [&str; 5] = ["HOST", "PORT", "USER", "PASSWORD", "DB"];

/// Everything that makes a connection what it is, so equal settings may share one.
#[derive(Clone, PartialEq)]
pub struct Settings {
    pub config: Config,
    pub tls: Tls,
}

pub fn unusable(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::AuthFailed, message)
}

impl Settings {
    pub fn read(context: &Context) -> Result<Self> {
        let get = |name: &str| context.credential(&format!("MATIMO_POSTGRES_{name}")).ok();
        let mut mode = get("SSLMODE").map(str::to_owned);
        let mut tls = Tls { root_certificate: get("SSLROOTCERT").map(str::to_owned), ..Tls::default() };
        let mut config = match (get("URL"), SEPARATE.into_iter().find(|name| get(name).is_some())) {
            // One may be a tenant's and the other the process's own, so neither can win.
            (Some(_), Some(name)) => {
                return Err(unusable(format!("MATIMO_POSTGRES_URL and MATIMO_POSTGRES_{name} are both set; keep one")));
            }
            (Some(url), None) => from_url(url, &mut mode, &mut tls)?,
            (None, _) => from_parts(SEPARATE.map(get))?,
        };
        if config.get_application_name().is_none() {
            config.application_name("matimo");
        }
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(Duration::from_secs(10));
        }
        let (hosts, addresses) = (config.get_hosts(), config.get_hostaddrs());
        let is_local = hosts.iter().all(is_on_this_machine) && addresses.iter().all(IpAddr::is_loopback);
        tls.mode = match mode {
            Some(name) => name.parse()?,
            None if is_local && tls.root_certificate.is_none() => Mode::Prefer,
            None => Mode::VerifyFull,
        };
        // As in libpq, a Unix socket never has TLS.
        if addresses.is_empty() && !hosts.iter().any(|host| matches!(host, Host::Tcp(_))) {
            tls.mode = Mode::Disable;
        }
        Ok(Self { config, tls })
    }
}

fn is_on_this_machine(host: &Host) -> bool {
    match host {
        Host::Tcp(name) => name == "localhost" || name.parse().is_ok_and(|address: IpAddr| address.is_loopback()),
        #[cfg(unix)]
        Host::Unix(_) => true,
    }
}

/// The driver knows only some of libpq's TLS options, so they are all taken out here.
fn from_url(url: &str, mode: &mut Option<String>, tls: &mut Tls) -> Result<Config> {
    if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
        return Err(unusable("MATIMO_POSTGRES_URL must start with postgres:// or postgresql://"));
    }
    let host_start = url.find('@').unwrap_or(0);
    let (address, query) = url.split_at(url[host_start..].find('?').map_or(url.len(), |at| host_start + at));
    // The driver ends a password at its first `@`, and would send the rest to DNS as a host's name.
    if address.matches('@').count() > 1 {
        return Err(unusable("MATIMO_POSTGRES_URL has more than one `@`; in a user or password, write it as %40"));
    }
    let mut kept = Vec::new();
    for pair in query.trim_start_matches('?').split('&').filter(|pair| !pair.is_empty()) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        let value = Some(percent_decode_str(value).decode_utf8_lossy().into_owned());
        match key {
            "sslmode" => *mode = value,
            "sslrootcert" => tls.root_certificate = value,
            "sslcert" => tls.certificate = value,
            "sslkey" => tls.key = value,
            _ => kept.push(pair),
        }
    }
    let parsed = format!("{address}?{}", kept.join("&")).parse();
    parsed.map_err(|error| unusable(format!("MATIMO_POSTGRES_URL can't be used. {}", explain(error).message())))
}

fn from_parts([host, port, user, password, database]: [Option<&str>; 5]) -> Result<Config> {
    let (Some(host), Some(user)) = (host, user) else {
        return Err(unusable("set MATIMO_POSTGRES_URL, or else MATIMO_POSTGRES_HOST and MATIMO_POSTGRES_USER"));
    };
    let port = port.map_or(Ok(5432), str::parse).map_err(|_| unusable("MATIMO_POSTGRES_PORT is not a port number"))?;
    let mut config = Config::new();
    config.host(host).port(port).user(user).dbname(database.unwrap_or(user));
    if let Some(password) = password {
        config.password(password);
    }
    Ok(config)
}
