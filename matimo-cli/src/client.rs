//! The client of every command that calls tools or looks for their credentials.

use std::path::{Path, PathBuf};

use matimo::reqwest::{Certificate, Identity};
use matimo::{Client, ClientBuilder, Error, ErrorCode, Result, oauth};

use crate::commands::key_and_value;
use crate::config_flags::{ConfigFlags, refuse_tilde};
use crate::credential_command::CredentialCommand;
use crate::refresh;

#[derive(clap::Args)]
pub struct ClientFlags {
    /// Send requests for URLs under FROM to TO instead; repeatable
    #[arg(long, value_name = "FROM=TO", value_parser = key_and_value)]
    base_url: Vec<(String, String)>,
    /// A shell command that prints the credential named in $1, or only NAME, which may have a `*`; repeatable
    #[arg(long, value_name = "[NAME: ]COMMAND")]
    credential_command: Vec<String>,
    /// Also trust the certificate authorities in this PEM file; repeatable
    #[arg(long, value_name = "FILE")]
    ca_file: Vec<PathBuf>,
    /// A PEM file with a client certificate, and with its key unless --client-key is given
    #[arg(long, value_name = "FILE")]
    client_cert: Option<PathBuf>,
    /// A PEM file with the client certificate's key, not encrypted
    #[arg(long, value_name = "FILE", requires = "client_cert")]
    client_key: Option<PathBuf>,
    #[command(flatten)]
    pub config: ConfigFlags,
}

impl ClientFlags {
    /// A builder, to which a command may add its approver.
    pub fn builder(&self) -> Result<ClientBuilder> {
        // The files are read once, since they may be pipes.
        let (authorities, identity) = (self.authorities()?, self.identity()?);
        let networked = || {
            let client = self.base_url.iter().fold(Client::builder(), |client, (from, to)| client.base_url(from, to));
            if authorities.is_empty() && identity.is_none() {
                return client;
            }
            let (authorities, identity) = (authorities.clone(), identity.clone());
            client.http(move |http| {
                identity.iter().cloned().fold(http.tls_certs_merge(authorities.clone()), |http, it| http.identity(it))
            })
        };
        let client = self.config.apply(refresh::add_sources(networked(), &networked().build()?))?;
        let commands = self.credential_command.iter().map(|flag| CredentialCommand::new(flag));
        let client = commands.fold(client, ClientBuilder::credential_source);
        let key = std::env::var("MATIMO_TOKEN_KEY").ok().filter(|key| !key.is_empty());
        let client = key.into_iter().fold(client, ClientBuilder::token_key);
        let folder = oauth::default_token_folder();
        folder.as_deref().map_or(Ok(()), refuse_tilde)?;
        Ok(folder.into_iter().fold(client, ClientBuilder::token_folder))
    }

    fn authorities(&self) -> Result<Vec<Certificate>> {
        let bundles = self.ca_file.iter().map(|path| match Certificate::from_pem_bundle(&read_pem(path)?) {
            Ok(bundle) if !bundle.is_empty() => Ok(bundle),
            _ => Err(unusable(path, "it holds no certificate in PEM form")),
        });
        Ok(bundles.collect::<Result<Vec<_>>>()?.concat())
    }

    fn identity(&self) -> Result<Option<Identity>> {
        let Some(certificate) = &self.client_cert else { return Ok(None) };
        let files = [certificate].into_iter().chain(&self.client_key);
        let pem = files.map(|path| read_pem(path)).collect::<Result<Vec<_>>>()?.join(&b'\n');
        let key = self.client_key.as_ref().map_or("it".into(), |key| key.display().to_string());
        let problem = format!("it must hold a certificate, and {key} a private key that is not encrypted, in PEM form");
        let identity = Identity::from_pem(&pem).map_err(|_| unusable(certificate, &problem))?;
        let tried = identity.clone();
        let client = Client::builder().http(move |http| http.identity(tried.clone())).build();
        client.map(|_| Some(identity)).map_err(|error| unusable(certificate, error.message()))
    }
}

fn read_pem(path: &Path) -> Result<Vec<u8>> {
    let text =
        std::fs::read_to_string(path).map_err(|error| unusable(path, &format!("it can't be read as PEM: {error}")))?;
    // In files that were joined, each may start with a byte order mark.
    Ok(text.replace('\u{feff}', "").into())
}

fn unusable(path: &Path, problem: &str) -> Error {
    Error::new(ErrorCode::InvalidParameter, format!("can't use {}: {problem}", path.display()))
}
