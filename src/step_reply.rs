//! Reading a step's reply as a type that the step itself does not declare.

use serde::de::DeserializeOwned;

use crate::{Effect, Error, Response, Result};

/// The step has succeeded, so a reply that doesn't fit must not read as a call that can be repeated.
pub(crate) fn decode<T: DeserializeOwned, O>(reply: &Response<O>) -> Result<T> {
    serde_json::from_str(reply.raw()).map_err(|error| {
        let problem = format!("the service's reply is not what was expected: {error}");
        Error::unexpected_reply(problem, reply.raw(), Effect::Applied).with_status(reply.status())
    })
}
