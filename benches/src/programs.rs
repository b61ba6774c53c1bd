//! The programs that are compiled and run: crates outside the workspace, written under `target/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use matimo_spec::load::{self, CheckedTool};
use matimo_spec::{Filter, naming};

use crate::definitions::{self, Vocabulary};
use crate::{Options, Result, measure, peer};

const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const TOKIO: &str = r#"tokio = { version = "1", features = ["macros", "rt-multi-thread"] }"#;
const PEER_BASICS: &str = r#"serde = { version = "1", features = ["derive"] }"#;
const PEER_SERVER: &str = r#"
axum = "0.8"
reqwest = { version = "0.13", features = ["form", "json", "query"] }
rmcp = { version = "3", features = ["transport-io", "transport-streamable-http-server"] }
schemars = "1"
serde_json = "1"
"#;

const WORDS: Vocabulary = Vocabulary {
    names: &[
        "account", "amount", "board", "branch", "channel", "comment", "contact", "cursor", "deal", "due", "email",
        "event", "file", "filter", "folder", "invoice", "issue", "label", "limit", "member", "message", "order",
        "owner", "page", "payment", "project", "release", "report", "sort", "status", "task", "team", "ticket",
        "title", "type", "user",
    ],
    prose: &[
        "the",
        "a",
        "of",
        "to",
        "for",
        "in",
        "with",
        "that",
        "or",
        "returns",
        "matching",
        "current",
        "given",
        "newest",
        "archived",
        "workspace",
        "customer",
        "record",
        "identifier",
        "timestamp",
        "visible",
        "permission",
        "results",
        "message",
        "invoice",
        "ticket",
        "project",
        "member",
        "folder",
        "comment",
        "schedule",
        "attachment",
        "summary",
    ],
};

/// Which definitions a program has, besides the benchmark's own two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tools {
    None,
    /// The corpus if one was given, and else `Some`.
    Main,
    Some,
    TenTimes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Program {
    /// An MCP server on Matimo.
    Ours(Tools),
    /// The same, and every tool's typed call is used too.
    OursTyped(Tools),
    Peer(Tools),
    SmallestOurs,
    SmallestPeer,
}

pub struct Programs {
    pub folder: PathBuf,
    pub count: usize,
    corpus: Option<PathBuf>,
    cli: Option<PathBuf>,
}

impl Programs {
    pub fn new(options: &Options) -> Result<Self> {
        let folder = Path::new(PROJECT).canonicalize()?.join("target/bench");
        let corpus = options.corpus.as_deref().map(Path::canonicalize).transpose()?;
        let programs = Self { folder, count: options.tools, corpus, cli: options.cli.clone() };
        for (tools, count) in [(Tools::None, 1), (Tools::Some, options.tools), (Tools::TenTimes, options.tools * 10)] {
            let root = programs.root(tools);
            if root.exists() {
                fs::remove_dir_all(&root)?;
            }
            definitions::write(&root, count, options.seed, &WORDS)?;
        }
        Ok(programs)
    }

    /// Where these definitions are. `None` has one, since a root can't be empty.
    pub fn root(&self, tools: Tools) -> PathBuf {
        match (tools, &self.corpus) {
            (Tools::Main, Some(corpus)) => corpus.clone(),
            (Tools::Main, None) => self.root(Tools::Some),
            _ => self.folder.join(format!("definitions/{tools:?}")),
        }
    }

    pub fn source_folder(&self, program: Program) -> PathBuf {
        self.folder.join(name(program))
    }

    /// Writes a program's crate.
    pub fn write(&self, program: Program) -> Result<()> {
        let folder = self.source_folder(program);
        fs::create_dir_all(folder.join("tools"))?;
        for file in ["list_issues.yaml", "post_message.yaml"] {
            fs::copy(Path::new(PROJECT).join("benches/tools").join(file), folder.join("tools").join(file))?;
        }
        let matimo = |features| format!("matimo = {{ path = {PROJECT:?}, features = {features} }}");
        let (main, dependencies) = match program {
            Program::Ours(_) | Program::OursTyped(_) => ("ours.rs", matimo("[\"mcp\"]")),
            Program::Peer(_) => ("peer.rs", format!("{PEER_BASICS}{PEER_SERVER}")),
            Program::SmallestOurs => ("smallest_ours.rs", matimo("[]")),
            Program::SmallestPeer => (
                "smallest_peer.rs",
                format!("{PEER_BASICS}\nreqwest = {{ version = \"0.13\", features = [\"json\"] }}"),
            ),
        };
        let name = name(program);
        let manifest = format!(
            "[workspace]\n[package]\nname = {name:?}\nedition = \"2024\"\n[[bin]]\nname = {name:?}\npath = \"main.rs\"\n\
             [dependencies]\n{TOKIO}\n{dependencies}\n"
        );
        write_if_changed(&folder.join("Cargo.toml"), &manifest)?;
        fs::copy(Path::new(PROJECT).join("Cargo.lock"), folder.join("Cargo.lock"))?;
        let main = fs::read_to_string(Path::new(PROJECT).join("benches/programs").join(main))?;
        write_if_changed(&folder.join("main.rs"), &main)?;
        if let Program::Ours(tools) | Program::OursTyped(tools) | Program::Peer(tools) = program {
            let roots = [folder.join("tools"), self.root(tools)];
            let checked = load::check(&roots, &Filter::default()).tools;
            let source = match program {
                Program::Peer(_) => peer::source(checked.iter().map(|tool| &tool.definition)),
                Program::OursTyped(_) => our_source(&roots, &checked),
                _ => our_source(&roots, &[]),
            };
            write_if_changed(&folder.join("tools.rs"), &source)?;
        }
        Ok(())
    }

    /// Cargo in a program's folder. The programs share their dependencies' builds.
    pub fn cargo(&self, program: Program, arguments: &[&str]) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(arguments).arg("--quiet").current_dir(self.source_folder(program));
        cargo.env("CARGO_TARGET_DIR", self.folder.join("target"));
        cargo
    }

    /// Builds a program for release, and returns its path.
    pub fn release(&self, program: Program) -> Result<PathBuf> {
        self.write(program)?;
        measure::run(&mut self.cargo(program, &["build", "--release"]))?;
        Ok(self.binary(program))
    }

    pub fn binary(&self, program: Program) -> PathBuf {
        self.folder.join("target/release").join(name(program))
    }

    /// The CLI that was given, or else a release build of this checkout's.
    pub fn cli(&self) -> Result<PathBuf> {
        if let Some(cli) = &self.cli {
            return Ok(cli.clone());
        }
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--quiet", "--release", "-p", "matimo-cli"]).current_dir(PROJECT);
        measure::run(cargo.env("CARGO_TARGET_DIR", self.folder.join("target")))?;
        Ok(self.folder.join("target/release/matimo"))
    }
}

/// A file that keeps its date spares Cargo a rebuild.
fn write_if_changed(file: &Path, text: &str) -> std::io::Result<()> {
    if fs::read_to_string(file).is_ok_and(|old| old == text) { Ok(()) } else { fs::write(file, text) }
}

fn name(program: Program) -> String {
    naming::snake_case(&format!("{program:?}"))
}

fn our_source(roots: &[PathBuf], typed: &[CheckedTool]) -> String {
    let arm = |tool: &CheckedTool| {
        let path: Vec<_> = tool.path.iter().map(|name| format!("r#{name}")).collect();
        format!("{:?} => typed({}, arguments),\n", tool.definition.name, path.join("::"))
    };
    let arms: String = typed.iter().map(arm).collect();
    format!(
        "matimo::matimo_tools!({roots:?}, warnings = allow);
         fn typed_calls(name: &str, arguments: matimo::Value) {{ match name {{ {arms} _ => {{}} }} }}\n"
    )
}
