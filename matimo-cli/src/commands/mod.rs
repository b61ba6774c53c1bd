//! One module for each command, or for a few that belong together.

pub mod audit;
pub mod browse;
pub mod check;
pub mod diff;
pub mod doctor;
pub mod editor;
pub mod expand;
pub mod import;
pub mod login;
pub mod mcp;
pub mod new;
pub mod run;
pub mod schema;

pub use crate::signals::{run_unless_interrupted, run_until_interrupted};

pub fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) =
        text.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or("write a name, `=` and a value")?;
    Ok((key.to_owned(), value.to_owned()))
}
