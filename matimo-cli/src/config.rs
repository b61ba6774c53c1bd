//! `matimo.toml`, the operator's settings.
//!
//! To add a section, give [`Settings`] a field whose type denies unknown fields. Wrap a value in
//! `Spanned` to report a later problem at its line with [`Config::error_at`].

mod audit;
mod budget;
pub mod mcp;

use std::ops::Range;
use std::path::{Path, PathBuf};

use matimo::{Error, ErrorCode, Result, json};
use matimo_spec::load::Diagnostic;
use matimo_spec::nearest;
use serde::Deserialize;
use toml::Spanned;

pub const DEFAULT_FILE: &str = "matimo.toml";
const FORMAT_VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    version: Option<Spanned<u32>>,
    pub policy: Option<PathBuf>,
    pub environment: Option<String>,
    #[serde(default)]
    pub mcp: mcp::McpSettings,
    pub store: Option<Spanned<String>>,
    #[serde(default, deserialize_with = "audit::path_or_table")]
    pub audit: Option<audit::AuditSettings>,
    #[serde(default)]
    budget: Vec<budget::BudgetSettings>,
}

/// The settings, and the file that they came from.
#[derive(Default)]
pub struct Config {
    pub settings: Settings,
    /// `None` if there is no file.
    pub file: Option<PathBuf>,
    text: String,
}

impl Config {
    /// Reads the file that is named, or else `./matimo.toml` if there is one.
    pub fn load(named: Option<&Path>) -> Result<Self> {
        // A broken link counts, or its settings would be dropped in silence.
        let default = Some(Path::new(DEFAULT_FILE)).filter(|file| file.symlink_metadata().is_ok());
        let Some(file) = named.or(default) else { return Ok(Self::default()) };
        let unreadable = |error: std::io::Error| {
            let message = format!("can't read {}: {error}", file.display());
            Error::new(Error::from(error).code(), message)
        };
        let text = read(file).map_err(unreadable)?.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let mut config = Self { settings: Settings::default(), file: Some(file.to_owned()), text };
        config.settings = toml::from_str(&config.text).map_err(|error| config.explain(&error))?;
        match &config.settings.version {
            Some(version) if *version.get_ref() != FORMAT_VERSION => {
                let help = format!("upgrade Matimo, or write `version = {FORMAT_VERSION}`");
                Err(config.error_at(version.span(), "this release can't read that version of the file", help))
            }
            _ => Ok(config),
        }
    }

    /// Where the file's relative paths start.
    pub fn folder(&self) -> &Path {
        self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    /// An error that shows these bytes of the file.
    pub fn error_at(&self, span: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Error {
        let file = self.file.as_deref().unwrap_or(Path::new(DEFAULT_FILE));
        let diagnostic = Diagnostic::error_at(file, &without_passwords(&self.text), span, message.into(), help.into());
        Error::new(ErrorCode::InvalidParameter, diagnostic.to_string()).with_detail("diagnostics", json!([diagnostic]))
    }

    /// serde lists the names that it expected between backticks, after the one that it found.
    fn explain(&self, error: &toml::de::Error) -> Error {
        let (message, span) = (without_passwords(error.message()), error.span().unwrap_or_default());
        let mut names = message.split('`').skip(1).step_by(2);
        let (first, expected) = (names.next().unwrap_or_default(), names.collect::<Vec<_>>());
        let help = match nearest(first, expected.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("write one of `{}`", expected.join("`, `")),
        };
        match message.split(" `").next().unwrap_or_default() {
            "unknown field" => self.error_at(span, format!("unknown key `{first}`"), help),
            "unknown variant" => self.error_at(span, format!("unknown value `{first}`"), help),
            "missing field" => self.error_at(span, format!("`{first}` is missing"), format!("add `{first} = …` here")),
            _ => self.error_at(span, &message, "the manual's page on matimo.toml shows each setting"),
        }
    }
}

fn read(file: &Path) -> std::io::Result<String> {
    let text = std::io::read_to_string(std::io::Read::take(std::fs::File::open(file)?, MAX_FILE_BYTES + 1))?;
    if text.len() as u64 > MAX_FILE_BYTES { Err(std::io::Error::other("it is over 1 MiB")) } else { Ok(text) }
}

/// The text with `*` for each byte of a URL's user and password, so that spans stay right.
fn without_passwords(text: &str) -> String {
    let mask = |line: &str| {
        let start = line.find("://")? + 3;
        let length = line[start..].rfind('@')?;
        Some([&line[..start], &"*".repeat(length), &line[start + length..]].concat())
    };
    text.split_inclusive('\n').map(|line| mask(line).unwrap_or_else(|| line.to_owned())).collect()
}
