mod approval;
mod calculator;
mod edit;
mod execute;
mod files;
mod parts;
mod web;

use std::fs;
use std::path::PathBuf;

use matimo::tools::{Roots, builtin};
use matimo::{Client, ErrorCode, Result, Toolset, Value, json};

use crate::support::parse;

/// A root, beside a folder that is outside it and holds `secret.txt`.
struct Sandbox {
    tools: Toolset,
    root: PathBuf,
    outside: PathBuf,
    _folder: tempfile::TempDir,
}

impl Sandbox {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (root, outside) = (folder.path().join("root"), folder.path().join("root-sibling"));
        let files = files.iter().map(|(name, bytes)| (root.join(name), *bytes));
        fs::create_dir(&root).unwrap();
        for (path, bytes) in files.chain([(outside.join("secret.txt"), b"secret\n".as_slice())]) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
        let client = Client::builder().environment(false).state(Roots::new([&root])).build().unwrap();
        Self { tools: builtin::toolset().with(&client), root, outside, _folder: folder }
    }

    fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        self.tools.execute(tool, arguments).approved().blocking().map(|reply| parse(reply.raw()))
    }

    #[track_caller]
    fn refuses(&self, tool: &str, arguments: Value, words: &str) {
        let outcome = self.call(tool, arguments.clone());
        assert!(outcome.as_ref().is_err_and(|error| error.message().contains(words)), "{arguments}: {outcome:?}");
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.root.join(name)).unwrap()
    }
}

#[test]
fn every_tool_but_the_calculator_asks() {
    let sandbox = Sandbox::with(&[]);
    let cases = [
        ("calculator", json!({"expression": "1"})),
        ("edit", json!({"filePath": "a", "operation": "create", "content": ""})),
        ("execute", json!({"command": "true"})),
        ("read", json!({"filePath": "a"})),
        ("search", json!({"query": "a"})),
        ("web", json!({"url": "http://127.0.0.1:1/"})),
    ];
    assert_eq!(sandbox.tools.list().len(), cases.len());
    for (tool, arguments) in cases {
        let code = sandbox.tools.execute(tool, arguments).blocking().err().map(|error| error.code());
        assert_eq!(code, (tool != "calculator").then_some(ErrorCode::ApprovalRequired), "{tool}");
    }
}
