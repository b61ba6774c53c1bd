//! The flags that choose which tools a command works on.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use matimo::tools::{PACKS, Pack};
use matimo::{Error, ErrorCode, Result, Tool, Toolset};
use matimo_spec::load::{self, CheckedTool, Report, Severity};
use matimo_spec::{Filter, naming};

pub const DEFAULT_ROOT: &str = "tools";

#[derive(clap::Args, Default)]
pub struct Selection {
    /// A folder of definitions; repeatable [default: ./tools, unless a pack is named]
    #[arg(long = "tools", value_name = "DIR")]
    pub roots: Vec<PathBuf>,
    /// A bundled pack; repeatable
    #[arg(long = "pack", value_name = "NAME", value_parser = pack_by_name())]
    pub packs: Vec<Pack>,
    /// Only the tools whose name matches, or whose path does if the glob has a `/`; repeatable
    #[arg(long, value_name = "GLOB")]
    pub only: Vec<String>,
    /// Leave out the tools that match; repeatable
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
}

fn pack_by_name() -> impl TypedValueParser<Value = Pack> {
    let names = PossibleValuesParser::new(PACKS.iter().map(|(name, _)| name));
    names.try_map(|name| PACKS.iter().copied().find(|pack| pack.0 == name).ok_or("there is no such pack"))
}

fn nothing_chosen() -> Error {
    let packs: Vec<_> = PACKS.iter().map(|(name, _)| *name).collect();
    let message = format!(
        "there is no folder `{DEFAULT_ROOT}` here; start one with `matimo new NAME`, or pass --tools DIR or --pack NAME \
         (one of {})",
        packs.join(", ")
    );
    Error::new(ErrorCode::FileNotFound, message)
}

/// A tool of a bundled pack, and the pack's name.
type Bundled = (&'static str, Tool);

impl Selection {
    /// Checks the chosen folders. The packs' tools, which passed when they were compiled, are listed too.
    pub fn report(&self) -> Result<Report> {
        let (mut report, bundled) = self.gather()?;
        report.tools.extend(bundled.into_iter().map(|(pack, tool)| CheckedTool {
            definition: tool.definition().clone(),
            file: pack.into(),
            path: naming::tool_path([pack], tool.name()),
            handler: None,
        }));
        Ok(report)
    }

    /// The chosen tools. Warnings are left to `matimo check`.
    pub fn toolset(&self) -> Result<Toolset> {
        let (mut report, bundled) = self.gather()?;
        report.diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Error);
        let mut tools = matimo::mcp::bind_servers(Toolset::from_report(report)?);
        bundled.into_iter().try_for_each(|(_, tool)| tools.register(tool))?;
        Ok(tools)
    }

    /// The chosen tools, which must have one of this name.
    pub fn toolset_with(&self, name: &str) -> Result<Toolset> {
        let found = self.toolset().and_then(|tools| {
            tools.find(name)?;
            Ok(tools)
        });
        found.map_err(|error| {
            let is_missing = matches!(error.code(), ErrorCode::ToolNotFound | ErrorCode::FileNotFound);
            let mut others = PACKS.iter().filter(|pack| is_missing && self.packs.iter().all(|own| own.0 != pack.0));
            others.find(|(_, toolset)| toolset().find(name).is_ok()).map_or(error, |(pack, _)| {
                Error::new(ErrorCode::ToolNotFound, format!("`{name}` is in a pack; add --pack {pack}"))
            })
        })
    }

    /// The tools of the chosen folders and of `./tools`, whatever the globs say.
    pub fn in_nearby_folders(&self) -> Vec<matimo_spec::Definition> {
        let roots = self.roots.iter().cloned().chain([DEFAULT_ROOT.into()]).filter(|root: &PathBuf| root.exists());
        roots.flat_map(|root| load::check(&[root], &Filter::default()).tools).map(|tool| tool.definition).collect()
    }

    fn gather(&self) -> Result<(Report, Vec<Bundled>)> {
        let invalid = |message| Error::new(ErrorCode::InvalidParameter, message);
        let mut filter = Filter::new(&self.only, &self.exclude).map_err(invalid)?;
        let bundled = self.bundled(&mut filter);
        let report = match (&self.roots[..], &self.packs[..]) {
            ([], []) if !Path::new(DEFAULT_ROOT).exists() => return Err(nothing_chosen()),
            ([], []) => load::check(&[DEFAULT_ROOT.into()], &filter),
            ([], _) => match filter.unmatched().next() {
                Some(glob) => return Err(invalid(format!("no tool matches `{glob}`"))),
                None => Report::default(),
            },
            (roots, _) => load::check(roots, &filter),
        };
        for (pack, tool) in &bundled {
            let name = tool.name();
            if let Some(own) = report.tools.iter().find(|own| own.definition.name == name) {
                let message = format!(
                    "the name `{name}` is used by both {} and the pack `{pack}`; to keep your own, pass \
                     `--exclude {pack}/{name}`",
                    own.file.display()
                );
                return Err(Error::new(ErrorCode::InvalidSchema, message));
            }
        }
        Ok((report, bundled))
    }

    /// To a glob, the path of a pack's tool is `PACK/NAME`.
    fn bundled(&self, filter: &mut Filter) -> Vec<Bundled> {
        let mut wanted = Vec::new();
        for (index, &(pack, toolset)) in self.packs.iter().enumerate() {
            if self.packs[..index].iter().any(|earlier| earlier.0 == pack) {
                continue;
            }
            let tools = toolset().filter(|tool| filter.offer(&format!("{pack}/{}", tool.name()), tool.name()));
            wanted.extend(tools.list().map(|tool| (pack, tool.clone())));
        }
        wanted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHAT: Pack = ("chat", || {
        let mut tools = Toolset::new();
        for name in ["chat_send", "chat_read"] {
            tools.register(Tool::from_yaml(&definition(name)).unwrap()).unwrap();
        }
        tools
    });

    fn definition(name: &str) -> String {
        format!("name: {name}\ndescription: A tool.\nexecution: {{type: command, command: echo}}")
    }

    /// Selects from the pack, and from a folder with one tool if that is named.
    fn chosen(own: Option<&str>, only: &[&str], exclude: &[&str]) -> Result<Vec<String>> {
        let folder = tempfile::tempdir()?;
        let owned = |globs: &[&str]| globs.iter().map(ToString::to_string).collect();
        let mut selection =
            Selection { roots: Vec::new(), packs: vec![CHAT, CHAT], only: owned(only), exclude: owned(exclude) };
        if let Some(name) = own {
            std::fs::write(folder.path().join("own.yaml"), definition(name))?;
            selection.roots.push(folder.path().to_owned());
        }
        Ok(selection.toolset()?.list().map(|tool| tool.name().to_owned()).collect())
    }

    #[test]
    fn a_pack_alone_reads_no_folder() {
        assert_eq!(chosen(None, &[], &[]).unwrap(), ["chat_send", "chat_read"]);
        let report = Selection { packs: vec![CHAT], ..Selection::default() }.report().unwrap();
        assert!(report.files.is_empty() && report.diagnostics.is_empty());
        assert_eq!(report.tools[0].path, ["chat", "send"]);
    }

    #[test]
    fn globs_span_packs_and_folders() {
        assert_eq!(chosen(Some("own"), &[], &["*_send"]).unwrap(), ["own", "chat_read"]);
        assert_eq!(chosen(Some("own"), &["*_send"], &[]).unwrap(), ["chat_send"]);
        assert_eq!(chosen(Some("own"), &["own"], &[]).unwrap(), ["own"]);
        assert_eq!(chosen(Some("own"), &["chat/"], &[]).unwrap(), ["chat_send", "chat_read"]);
    }

    #[test]
    fn a_glob_that_matches_nothing_is_an_error() {
        for own in [None, Some("own")] {
            for error in [chosen(own, &["*_send", "nothing"], &[]), chosen(own, &[], &["*_send", "nothing"])] {
                let error = error.unwrap_err();
                assert!(error.message().contains("no tool matches `nothing`"), "{error}");
            }
        }
    }

    #[test]
    fn a_clash_says_how_to_keep_ones_own_tool() {
        let error = chosen(Some("chat_send"), &[], &[]).unwrap_err();
        assert!(error.message().contains("--exclude chat/chat_send"), "{error}");
        assert_eq!(chosen(Some("chat_send"), &[], &["chat/chat_send"]).unwrap(), ["chat_send", "chat_read"]);
    }
}
