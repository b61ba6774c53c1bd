//! Making sure that no two files need one name or one Rust path.

use std::collections::HashMap;

/// The file that first took each name and each Rust path.
#[derive(Default)]
pub(super) struct Claims {
    names: HashMap<String, String>,
    tools: HashMap<String, String>,
    modules: HashMap<String, String>,
}

/// A message and its help.
pub(super) type Clash = (String, String);

impl Claims {
    /// Takes a tool's name and path for `file`.
    pub fn claim_tool(&mut self, name: &str, path: &[String], file: String) -> Result<(), Clash> {
        if let Some(first) = self.names.get(name) {
            return Err((
                format!("the name `{name}` is used by both {first} and {file}"),
                "rename one of the two tools, or remove one".to_owned(),
            ));
        }
        self.names.insert(name.to_owned(), file.clone());
        let tool = path.join("::");
        // A tool is a module too, so it can't share its path with a folder.
        if let Some(first) = self.tools.get(&tool).or_else(|| self.modules.get(&tool)) {
            return Err(clash(&tool, first, &file));
        }
        self.claim_module(&path[..path.len().saturating_sub(1)], &file)?;
        self.tools.insert(tool, file);
        Ok(())
    }

    /// Takes a module, which other files may share unless it is a tool's.
    pub fn claim_module(&mut self, path: &[String], file: &str) -> Result<(), Clash> {
        let modules: Vec<_> = (1..=path.len()).map(|end| path[..end].join("::")).collect();
        if let Some((path, first)) = modules.iter().find_map(|module| self.tools.get_key_value(module)) {
            return Err(clash(path, first, file));
        }
        for module in modules {
            self.modules.entry(module).or_insert_with(|| file.to_owned());
        }
        Ok(())
    }
}

fn clash(path: &str, first: &str, second: &str) -> Clash {
    (
        format!("the Rust path `{path}` is needed by both {first} and {second}"),
        "rename one of the two tools, or move it to another folder".to_owned(),
    )
}
