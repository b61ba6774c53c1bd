//! The signature that a definition asks for.

use matimo_spec::{Authentication, Definition};
use reqwest::Request;

use crate::error::Result;
use crate::secret::Secret;

pub(crate) fn is_signed(definition: &Definition) -> bool {
    matches!(definition.authentication, Some(Authentication::AwsSigV4(_)))
}

/// Signs the request with the tool's credentials. The signature is a secret while it can be replayed.
#[cfg_attr(not(feature = "aws"), expect(unused_variables))]
pub(crate) fn sign(
    request: &mut Request,
    definition: &Definition,
    values: &[Option<Secret>],
) -> Result<Option<Secret>> {
    let Some(Authentication::AwsSigV4(signing)) = &definition.authentication else { return Ok(None) };
    #[cfg(feature = "aws")]
    return super::aws::sign(request, signing, values);
    #[cfg(not(feature = "aws"))]
    Err(crate::error::Error::new(
        crate::error::ErrorCode::AuthFailed,
        format!("`{}` is signed for AWS, which needs the feature `aws` of the crate `matimo`", definition.name),
    ))
}
