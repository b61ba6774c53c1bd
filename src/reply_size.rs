//! Sizing a handler's reply, so that a model is shown all of it and learns where to go on.

use std::io;

use serde::Serialize;

use crate::{Caller, Context};

/// Left for the reply's keys and counts.
const ENVELOPE_BYTES: usize = 1024;

/// How many bytes of JSON the reply's variable parts may take, if a model is going to read it.
pub(crate) fn room_for_model(context: &Context) -> Option<usize> {
    (context.caller() == Caller::Model).then(|| context.tool().max_response_size().saturating_sub(ENVELOPE_BYTES))
}

/// The length of a value's JSON text.
pub(crate) fn json_size(value: &(impl Serialize + ?Sized)) -> usize {
    struct Counter(usize);

    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut counter = Counter(0);
    // Only a map whose keys are not text fails, and no reply has one.
    let _ = serde_json::to_writer(&mut counter, value);
    counter.0
}
