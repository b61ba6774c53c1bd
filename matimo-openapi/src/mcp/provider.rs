//! The provider file, which says how to reach the server.

use std::path::{Path, PathBuf};

use matimo_spec::Definition;
use matimo_spec::load::{check_sources, literal_template};

use super::SOURCE;
use crate::json::Json;
use crate::{Error, FileSet, Outcome, Overwrite, names, yaml};

/// The name of the provider file in the folder of an import.
pub const PROVIDER_FILE: &str = "provider.yaml";

const PROBE: &str = "name: import\ndescription: Lists the tools.\nread_only: true\n\
    execution: {type: mcp, tool: none, contract: {}}\n";

/// How to reach a server: by `command`, or else at `url`.
#[derive(Clone, Debug, Default)]
pub struct Server {
    /// A program and its arguments. A credential's placeholder, such as `{API_TOKEN}`, is filled in.
    pub command: Vec<String>,
    /// The program's variables, with templates as values.
    pub env: Vec<(String, String)>,
    /// The program's working folder.
    pub cwd: Option<String>,
    /// A Streamable HTTP endpoint.
    pub url: Option<String>,
    /// Its headers, with templates as values.
    pub headers: Vec<(String, String)>,
    /// The milliseconds that a call may take.
    pub timeout_ms: Option<u64>,
    /// Starts the name of every tool.
    pub prefix: Option<String>,
}

/// The text of a provider file with an `mcp` block.
#[derive(Clone, Debug)]
pub struct Provider {
    pub(super) text: String,
}

impl Provider {
    /// The file for this server.
    pub fn new(server: &Server) -> Self {
        let map = |pairs: &[(String, String)]| {
            Json::object(pairs.iter().map(|(name, value)| (name, value.as_str().into()))).unless_empty()
        };
        let args = server.command.iter().skip(1).map(|argument| with_only_credentials(argument));
        let block = Json::object([
            ("command", server.command.first().map(|program| literal_template(program)).into()),
            ("args", args.collect::<Json>().unless_empty()),
            ("env", map(&server.env)),
            ("cwd", server.cwd.as_deref().map(with_only_credentials).into()),
            ("url", server.url.as_deref().into()),
            ("timeout", server.timeout_ms.map(|ms| Json::Number(ms.into())).into()),
            ("prefix", server.prefix.as_deref().into()),
        ]);
        let file = Json::object([("type", "provider".into()), ("mcp", block), ("headers", map(&server.headers))]);
        Self { text: yaml::document(&file) }
    }

    /// The file in the folder of an earlier import, or one that was written by hand.
    ///
    /// # Errors
    ///
    /// If it can't be read.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let file = folder.join(PROVIDER_FILE);
        let bytes = std::fs::read(&file).map_err(|error| Error::at(&file, error))?;
        Ok(Self { text: encoding_rs::UTF_8.decode(&bytes).0.into_owned() })
    }

    /// Writes the file into `folder`, unless the one there was edited and `force` is not set.
    ///
    /// # Errors
    ///
    /// As for [`FileSet::write`].
    pub fn write(&self, folder: &Path, force: bool) -> Result<Outcome, Error> {
        let files = vec![(PathBuf::from(PROVIDER_FILE), self.text.clone())];
        let set = FileSet { api: SOURCE.to_owned(), files, planned: Default::default() };
        Ok(set.write(folder, Overwrite { force, prune: false })?[0].1)
    }

    /// A tool that the server does not have, through which its real ones can be listed.
    ///
    /// # Errors
    ///
    /// If the checker refuses the provider file.
    pub fn probe(&self, folder: &Path) -> Result<Definition, Error> {
        // A provider that has no name takes its folder's, and tokens are kept under that.
        let real = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let name = Path::new(real.file_name().unwrap_or_default());
        let files = [(name.join(PROVIDER_FILE), self.text.clone()), (name.join("import.yaml"), PROBE.to_owned())];
        let mut report = check_sources(&files);
        let errors = || report.diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n\n");
        if report.tools.is_empty() { Err(Error(errors())) } else { Ok(report.tools.remove(0).definition) }
    }

    pub(super) fn prefix(&self) -> Result<Option<String>, Error> {
        let file = Json::from_yaml(&self.text).map_err(Error)?;
        file["mcp"]["prefix"].as_str().map(names::prefix).transpose()
    }
}

/// The text as a template in which only a name in capitals is a placeholder.
fn with_only_credentials(text: &str) -> String {
    let is_credential = |piece: &str| {
        let name = piece.strip_suffix('}').and_then(|piece| piece.rsplit_once('{')).map(|(_, name)| name);
        name.is_some_and(|name| name.contains(char::is_uppercase) && !name.contains(char::is_lowercase))
    };
    text.split_inclusive('}').map(|it| if is_credential(it) { it.to_owned() } else { literal_template(it) }).collect()
}
