//! Errors of the user's own types, from tool functions and invokers.

use std::any::Any;
use std::error::Error as StdError;
use std::fmt::Display;

use crate::context::Context;
use crate::error::Error;

/// Our own error passes as it is, even in a box. Any other can't say whether it may pass, so it is
/// taken to if the tool asks for retries.
pub(crate) fn adopt(error: &(impl Display + 'static), context: &Context) -> Error {
    let any: &dyn Any = error;
    let own = (any.downcast_ref::<Error>())
        .or_else(|| any.downcast_ref::<Box<dyn StdError + Send + Sync>>()?.downcast_ref())
        .or_else(|| any.downcast_ref::<Box<dyn StdError>>()?.downcast_ref());
    own.cloned().unwrap_or_else(|| {
        // The alternate form is the one in which anyhow and its kin list their causes.
        let failure = Error::failed(format_args!("{error:#}"));
        let has_retries = context.tool().definition().retry.as_ref().is_some_and(|policy| policy.retries > 0);
        if has_retries { failure.retryable() } else { failure }
    })
}
