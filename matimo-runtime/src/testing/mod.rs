//! Testing code that calls tools, without the services.
//!
//! A [`Mock`] has a client on which no call reaches the network, a program or a handler. Calls are
//! still validated, rendered and approved, so a test fails where the real call would; they need no
//! credentials. It answers with stubs, or with real replies that a [`Recorder`] has saved.

mod mock;
mod recorder;
mod recording;

pub use self::mock::{Mock, RecordedCall};
pub use self::recorder::Recorder;
pub use crate::rule::ToolRef;
