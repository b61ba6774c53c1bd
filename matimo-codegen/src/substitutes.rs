//! The user's own types, which `formats` and `replace` put in place of generated ones.

use std::collections::HashSet;

use matimo_spec::load::Severity;
use matimo_spec::{Kind, Schema, nearest};

use crate::path_to;

#[derive(Clone, Debug, Default)]
pub(crate) struct Substitutes {
    /// The user's types, as written.
    written: Vec<String>,
    /// Each format, and its type's position in `written`.
    formats: Vec<(String, usize)>,
    /// The same for each path of a generated type.
    replacements: Vec<(Vec<String>, usize)>,
}

/// An entry that changes nothing.
pub(crate) struct Mistake {
    pub severity: Severity,
    pub message: String,
    pub help: String,
}

impl Substitutes {
    pub fn add_format(&mut self, format: String, rust_type: String) {
        self.formats.retain(|(known, _)| *known != format);
        self.formats.push((format, self.written.len()));
        self.written.push(rust_type);
    }

    pub fn add_replacement(&mut self, generated: &str, rust_type: String) {
        let path = generated.split("::").map(|name| name.trim().trim_start_matches("r#").to_owned());
        self.replacements.push((path.collect(), self.written.len()));
        self.written.push(rust_type);
    }

    pub fn for_format(&self, schema: &Schema) -> Option<usize> {
        let is_scalar = matches!(schema.kind, Kind::String | Kind::Number | Kind::Integer | Kind::Ref(_));
        let format = schema.format.as_ref().filter(|_| is_scalar && schema.choices.is_empty())?;
        self.formats.iter().find(|(known, _)| known == format).map(|(_, position)| *position)
    }

    pub fn replacements(&self) -> impl Iterator<Item = (&[String], usize)> {
        self.replacements.iter().map(|(path, position)| (&path[..], *position))
    }

    pub fn written(&self, position: usize) -> &str {
        &self.written[position]
    }

    /// How code in `module` names one of the user's types.
    pub fn alias(position: usize, module: &[String]) -> String {
        format!("{}__Substitute{position}", path_to(module, &[]))
    }

    /// The aliases stand beside the macro, so that the user's paths mean what they do there.
    pub fn write_aliases(&self, code: &mut String) {
        for (position, written) in self.written.iter().enumerate() {
            emit!(code, "#[allow(dead_code)]\ntype {} = {written};\n", Self::alias(position, &[]));
        }
    }

    /// The entries that match none of these schemas, or none of these paths of generated types.
    pub fn mistakes<'a>(&self, mut schemas: Vec<&'a Schema>, paths: impl Iterator<Item = String>) -> Vec<Mistake> {
        if self.written.is_empty() {
            return Vec::new();
        }
        let (mut formats, paths): (HashSet<&'a str>, Vec<_>) = (HashSet::new(), paths.collect());
        while let Some(schema) = schemas.pop() {
            formats.extend(schema.format.as_deref());
            schemas.extend(schema.children());
        }
        let help = |near: Option<&str>, otherwise: &str| {
            near.map_or_else(|| otherwise.to_owned(), |near| format!("did you mean `{near}`?"))
        };
        let unused = self.formats.iter().filter(|(format, _)| !formats.contains(format.as_str()));
        let unused = unused.map(|(format, _)| Mistake {
            severity: Severity::Warning,
            message: format!("no schema has the format `{format}`"),
            help: help(nearest(format, formats.iter().copied()), "remove it from `formats`"),
        });
        let unknown = self.replacements.iter().map(|(path, _)| path.join("::")).filter(|path| !paths.contains(path));
        let unknown = unknown.map(|path| {
            let name = path.rsplit("::").next().unwrap_or_default();
            let elsewhere = paths.iter().map(String::as_str).find(|known| known.rsplit("::").next() == Some(name));
            let near = nearest(&path, paths.iter().map(String::as_str)).or(elsewhere);
            Mistake {
                severity: Severity::Error,
                message: format!("there is no generated type `{path}` to replace"),
                help: help(near, "name any type but a `Params` by its path, such as `billing::types::Payment`"),
            }
        });
        unused.chain(unknown).collect()
    }
}
