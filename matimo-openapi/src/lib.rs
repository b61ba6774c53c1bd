//! Writes Matimo tool definitions from an OpenAPI 3.0 or 3.1 description, or a Swagger 2.0 one.
//!
//! ```no_run
//! use matimo_openapi::{Document, Options, Overwrite, import};
//!
//! let import = import(&Document::read("openapi.yaml")?, &Options::default())?;
//! for skipped in &import.skipped {
//!     eprintln!("{skipped}");
//! }
//! import.write("tools".as_ref(), Overwrite::default())?;
//! # Ok::<(), matimo_openapi::Error>(())
//! ```

mod body;
mod document;
mod draft;
mod filter;
mod importer;
mod json;
pub mod mcp;
mod media;
mod multipart;
mod names;
mod operation;
mod paging;
mod parameters;
mod prose;
mod reply;
mod schema_writer;
mod schemas;
mod security;
mod server;
mod swagger;
mod tool;
mod variants;
mod verify;
mod write;
mod yaml;

use std::fmt;
use std::path::{Path, PathBuf};

use matimo_spec::Definition;

pub use document::Document;
pub use filter::matching;
pub use importer::import;
pub use names::prefix;
pub use write::{FileSet, Outcome, Overwrite};

/// The size of the largest description, with all its files.
pub const MAX_BYTES: u64 = 64 << 20;
/// The most operations in a description.
pub const MAX_OPERATIONS: usize = 20_000;

/// Which operations to import, and how. Each filter is a glob. An operation must pass one filter
/// of each kind that is given.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Filters on an operation's tags, or the name of its folder.
    pub tags: Vec<String>,
    /// Filters on its path.
    pub paths: Vec<String>,
    /// Filters on its `operationId`, or the name of its tool.
    pub operations: Vec<String>,
    /// Starts the name of every tool and credential.
    pub prefix: Option<String>,
    /// A template that replaces the description's servers.
    pub server: Option<String>,
    /// Headers for every tool, with templates as values. They replace parameters of the same name,
    /// and an `Authorization` replaces the description's security.
    pub headers: Vec<(String, String)>,
    /// The security scheme to use where there is a choice, or where an operation names none.
    pub security: Option<String>,
    /// A reply with more fields than this has only its top level typed. With 0 there are no output schemas.
    pub output_fields: Option<usize>,
    /// Makes every field of a reply optional, for a description that is wrong about what is required.
    pub optional_outputs: bool,
}

/// What became of the chosen operations.
#[derive(Clone, Debug)]
pub struct Import {
    /// Those that are expressed.
    pub tools: Vec<Tool>,
    /// Those that are not, and why.
    pub skipped: Vec<Remark>,
    /// What the tools leave out, or do differently from the description.
    pub notes: Vec<Remark>,
    /// The operations whose tools send no secret, as in `GET /pets`.
    pub without_credentials: Vec<String>,
    /// The description's example replies that its types don't fit, even when loosened, and why.
    pub unfit_examples: Vec<Remark>,
    /// The tools' files, in their order, and then those of the types that they share.
    pub files: FileSet,
}

impl Import {
    /// Writes the files under `folder`, and says what became of each, by its path in there.
    ///
    /// # Errors
    ///
    /// As for [`FileSet::write`].
    pub fn write(&self, folder: &Path, overwrite: Overwrite) -> Result<Vec<(PathBuf, Outcome)>, Error> {
        self.files.write(folder, overwrite)
    }
}

/// An operation as a tool.
#[derive(Clone, Debug)]
pub struct Tool {
    /// The operation, as in `GET /pets`.
    pub operation: String,
    /// Its file, under the folder of the import.
    pub file: PathBuf,
    /// The definition's YAML.
    pub text: String,
    /// What the checker made of that.
    pub definition: Definition,
}

/// Something to tell the user about a part of the description.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Remark {
    /// An operation, as in `GET /pets`, or else a path or a key.
    pub place: String,
    /// What happened there, and why.
    pub message: String,
}

impl Remark {
    fn new(place: &str, message: &str) -> Self {
        Self { place: prose::one_line(place), message: prose::one_line(message) }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.message)
    }
}

/// Why nothing could be imported or written.
#[derive(Clone, Debug)]
pub struct Error(String);

impl Error {
    fn at(path: &Path, cause: impl fmt::Display) -> Self {
        Self(format!("{}: {}", path.display(), prose::one_line(&cause.to_string())))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
