//! Keeping a URL that a caller or a public service picked away from the operator's own network.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use url::{Host, Url};

use crate::error::{Error, ErrorCode, Result};

#[derive(Debug)]
pub(super) struct NotPublic(pub String);

impl fmt::Display for NotPublic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` is a private or loopback address, which no argument or public service may pick", self.0)
    }
}

impl std::error::Error for NotPublic {}

impl From<&NotPublic> for Error {
    fn from(refusal: &NotPublic) -> Self {
        Self::new(ErrorCode::InvalidParameter, refusal.to_string())
    }
}

/// An address that is written out never reaches the resolver, so it is checked here.
pub(super) fn check_literal(url: &Url) -> Result<()> {
    let address: IpAddr = match url.host() {
        Some(Host::Ipv4(address)) => address.into(),
        Some(Host::Ipv6(address)) => address.into(),
        _ => return Ok(()),
    };
    if is_public(address) { Ok(()) } else { Err((&NotPublic(address.to_string())).into()) }
}

/// A name is refused if any of its addresses is.
pub(super) fn check_resolved(name: &str, addresses: &[SocketAddr]) -> Result<(), NotPublic> {
    if addresses.iter().all(|address| is_public(address.ip())) { Ok(()) } else { Err(NotPublic(name.to_owned())) }
}

/// Follows IANA's registries of special-purpose addresses.
pub(super) fn is_public(address: IpAddr) -> bool {
    let embedded = |high: u16, low: u16| is_public(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into());
    match address.to_canonical() {
        IpAddr::V4(address) => !matches!(
            address.octets(),
            [0 | 10 | 127 | 224.., ..]
                | [100, 64..=127, ..]
                | [169, 254, ..]
                | [172, 16..=31, ..]
                | [192, 0, 0 | 2, _]
                | [192, 168, ..]
                | [198, 18 | 19, ..]
                | [198, 51, 100, _]
                | [203, 0, 113, _]
        ),
        IpAddr::V6(address) => match address.segments() {
            // NAT64 and 6to4 carry an IPv4 address.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => embedded(high, low),
            [0x2001, 0..=0x1ff | 0xdb8, ..] => false,
            [first, ..] => (0x2000..0x3fff).contains(&first),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_global_addresses_are_public() {
        let public = |text: &str| is_public(text.parse().unwrap());
        let private = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.0.1 172.31.0.1 192.168.1.1 255.255.255.255 \
                       :: ::1 ::ffff:10.0.0.1 64:ff9b::7f00:1 2002:a00:1:: fc00::1 fe80::1 ff02::1";
        assert_eq!(private.split(' ').find(|address| public(address)), None);
        let global = "1.2.3.4 100.128.0.1 172.32.0.1 2600::1 64:ff9b::102:304";
        assert_eq!(global.split(' ').find(|address| !public(address)), None);
    }
}
