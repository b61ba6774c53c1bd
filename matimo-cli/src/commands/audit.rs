//! `matimo audit`.

use std::path::PathBuf;
use std::process::ExitCode;

use matimo::audit::Verifier;
use matimo::{Result, json};

use crate::config_flags::audit_key;
use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check a log's chain, and name the first bad line. A keyed log needs MATIMO_AUDIT_KEY.
    Verify {
        /// The log, or all the files of a rotated one in any order
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        /// Fail unless an entry has this hash, which shows that the log was not cut off before it; repeatable
        #[arg(long, value_name = "HASH")]
        require: Vec<String>,
    },
}

impl Command {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let Self::Verify { files, require } = self;
        let checked = require.into_iter().fold(Verifier::new(audit_key()?), Verifier::require).verify(&files)?;
        let mut result = json!(checked);
        result["success"] = true.into();
        output.result(&result, || {
            checked.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
            let noun = if checked.entries == 1 { "entry" } else { "entries" };
            format!("valid: {} {noun}, ending in {}", checked.entries, checked.last_hash)
        })
    }
}
