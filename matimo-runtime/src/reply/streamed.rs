//! A reply that is read as it arrives, or that holds events.

use matimo_types::{Decoded, decode_any};

use super::body::Body;
use super::check;
use super::events::{EventReader, Fault};
use super::media_type::MediaType;
use super::received::{IS_A_T, Reply};
use crate::error::{Effect, Error, Result};
use crate::secret::Secret;

impl Reply {
    pub fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    pub fn event_error(&self, fault: Fault) -> Error {
        match fault {
            Fault::Malformed(problem) => self.malformed(&problem),
            Fault::Reported(data) => {
                let data = self.masked_for_error(&data);
                let error = Error::failed(format!("the service reported a failure: {data:.1000}"));
                self.failure(error.with_body(&data).with_effect(Effect::Unknown))
            }
        }
    }

    pub(super) fn is_event_stream(&self) -> bool {
        self.tool.definition().events().is_some()
            && MediaType::of(self.headers()).is_event_stream()
            && check::remaining_coding(self.headers()).is_none()
    }

    /// The reply with a JSON array of its events' data for a body.
    pub(super) fn with_events_collected(mut self) -> Result<Self> {
        let reader = EventReader::new(self.tool.definition(), usize::MAX);
        let all = reader.collect(self.body.bytes().to_vec().into()).map_err(|fault| self.event_error(fault))?;
        self.body = Body::Json(all);
        Ok(self)
    }

    /// An event's data, for a call whose output is a `Value` or the list of all events.
    pub fn decode_event<T: 'static>(&self, json: &str) -> Result<T> {
        let Some(decode) = self.decoders.output else {
            return Ok(*(Box::new(decode_any(json)) as Decoded).downcast().expect(IS_A_T));
        };
        let list = decode(&format!("[{json}]")).map_err(|misfit| self.misfit(&misfit.in_only_item::<T>(), json))?;
        Ok(list.downcast::<Vec<T>>().ok().and_then(|mut list| list.pop()).expect(IS_A_T))
    }
}
