//! AWS Signature Version 4.

use std::sync::Mutex;
use std::time::SystemTime;

use aws_credential_types::Credentials;
use aws_sigv4::http_request::{
    PayloadChecksumKind, PercentEncodingMode, SignableBody, SignableRequest, SigningSettings, UriPathNormalizationMode,
};
use aws_sigv4::sign::v4::SigningParams;
use matimo_spec::{Authentication, Definition, Part};
use reqwest::Request;
use reqwest::header::HeaderValue;

use crate::error::{Error, ErrorCode, Result};
use crate::secret::Secret;
use crate::util::unpoisoned;

/// These sign the path exactly as it is sent, and want the body's digest in a header.
const OBJECT_STORES: [&str; 4] = ["s3", "s3-object-lambda", "s3-outposts", "s3express"];

/// Signs the request if the definition says so. The signature is a secret while it can be replayed.
pub(crate) fn sign(
    mut request: Request,
    definition: &Definition,
    credentials: &[Option<Secret>],
    secrets: &Mutex<Vec<Secret>>,
) -> Result<Request> {
    let Some(Authentication::AwsSigV4(signing)) = &definition.authentication else { return Ok(request) };
    let value = |position: usize| credentials[position].as_ref().map(Secret::as_str);
    let (Some(id), Some(secret)) = (value(signing.access_key_id), value(signing.secret_access_key)) else {
        // A definition may make its keys optional.
        return Ok(request);
    };
    let region = match signing.region.0[..] {
        [Part::Credential(position)] => value(position),
        _ => signing.region.as_text(),
    };
    let identity = Credentials::new(id, secret, value(signing.session_token).map(str::to_owned), None, "matimo").into();
    let mut settings = SigningSettings::default();
    if OBJECT_STORES.contains(&signing.service.as_str()) {
        settings.percent_encoding_mode = PercentEncodingMode::Single;
        settings.uri_path_normalization_mode = UriPathNormalizationMode::Disabled;
        settings.payload_checksum_kind = PayloadChecksumKind::XAmzSha256;
    }
    let params = SigningParams::builder().identity(&identity).name(&signing.service).settings(settings);
    let params = params.region(region.ok_or_else(|| unsignable("it has no region"))?).time(SystemTime::now());

    let headers = request
        .headers()
        .iter()
        .filter_map(|(name, value)| Some((name.as_str(), str::from_utf8(value.as_bytes()).ok()?)));
    let body = request.body().map_or(Some(&[][..]), reqwest::Body::as_bytes);
    let body = SignableBody::Bytes(body.ok_or_else(|| unsignable("its body is a stream"))?);
    let signable = SignableRequest::new(request.method().as_str(), request.url().as_str(), headers, body);
    let signed =
        aws_sigv4::http_request::sign(signable.map_err(unsignable)?, &params.build().map_err(unsignable)?.into());
    let (instructions, signature) = signed.map_err(unsignable)?.into_parts();
    for header in instructions.into_parts().0 {
        let mut value = HeaderValue::from_str(header.value()).map_err(unsignable)?;
        value.set_sensitive(true);
        request.headers_mut().insert(header.name(), value);
    }
    unpoisoned(secrets.lock()).push(Secret::from(signature).named("SIGNATURE"));
    Ok(request)
}

fn unsignable(problem: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::AuthFailed, format!("can't sign the request for AWS: {problem}"))
}
