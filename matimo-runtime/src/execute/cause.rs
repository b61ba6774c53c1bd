//! Why reqwest failed, in words that a user can act on.

use std::error::Error;

use crate::error::causes;

/// rustls refuses these results of plain `openssl` commands, and gives only the name of the problem.
const CERTIFICATE_PROBLEMS: [(&str, &str); 2] = [
    ("CaUsedAsEndEntity", "the certificate is marked as a CA's; make it with `basicConstraints=CA:FALSE`"),
    ("UnsupportedCertVersion", "the certificate is of X.509 version 1; sign it with an extension, to get version 3"),
];

pub(super) fn root_cause(error: &(dyn Error + 'static)) -> String {
    let cause = causes(error).last().map(ToString::to_string).unwrap_or_default();
    CERTIFICATE_PROBLEMS.iter().find(|(name, _)| cause.contains(name)).map_or(cause, |(_, advice)| (*advice).to_owned())
}
