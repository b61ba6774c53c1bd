//! The groups of rows.

pub mod calls;
pub mod compile;
pub mod controls;
pub mod gateway;
pub mod mcp;
pub mod mcp_calls;
pub mod sets;
pub mod streams;

/// Ten times the input may cost at most this many times as much.
const TEN_TIMES: Option<f64> = Some(11.0);
