//! The steps of an import: name, choose, read the schemas, express, and check.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use indexmap::IndexSet;
use matimo_spec::{Definition, Execution, NamedType, Part, Schema, TypeId, Types};

use crate::json::Json;
use crate::schema_writer::{SchemaWriter, TYPES_FOLDER};
use crate::schemas::{Schemas, file_name};
use crate::tool::{self, Context, Expressed};
use crate::verify::Verdict;
use crate::{Document, Error, FileSet, Import, Options, Remark, Tool, names, operation, prose, security, yaml};

/// Each operation gets a copy of the parameters that it refers to, so a small description can write a great deal.
const MAX_WRITTEN_BYTES: usize = 128 << 20;

/// Turns the chosen operations into definitions and shared types, which have passed the checker.
///
/// # Errors
///
/// If the description has no operations or is past a limit, or if an option does not fit it. An
/// operation that can't be expressed is no error: it is listed in [`Import::skipped`].
pub fn import(document: &Document, options: &Options) -> Result<Import, Error> {
    let prefix = options.prefix.as_deref().map(names::prefix).transpose()?;
    security::check_choice(document, options)?;
    let listing = operation::list(document)?;
    let names = names::assign(&listing.operations, prefix.as_deref());
    let chosen = operation::select(&listing.operations, &names, options)?;
    let api = names::api(document);
    let service = &prefix.as_ref().map_or_else(|| names::service(&api), |prefix| prefix.to_uppercase());
    let schemas = &Schemas::read(document, &listing.operations, options);

    let mut drafts = Drafts::default();
    for ((operation, name), _) in listing.operations.iter().zip(&names).zip(chosen).filter(|(_, chosen)| *chosen) {
        let expressed = tool::express(&Context { document, options, service, operation, schemas }, name);
        drafts.add(Candidate { operation: operation.label(), file: name.file.clone(), expressed }, &schemas.written);
        if drafts.bytes > MAX_WRITTEN_BYTES {
            let cause = format!(
                "its definitions come to over {} MiB; import it in parts, with filters",
                MAX_WRITTEN_BYTES >> 20
            );
            return Err(Error::at(&document.path, cause));
        }
    }

    let type_files = schemas.written.iter().map(|(_, named)| type_path(named));
    let planned = names.into_iter().map(|name| name.file).chain(type_files).collect();
    let mut import = Import {
        tools: Vec::new(),
        skipped: listing.unreadable.iter().map(|(path, cause)| Remark::new(path, cause)).collect(),
        notes: Vec::new(),
        without_credentials: Vec::new(),
        unfit_examples: Vec::new(),
        files: FileSet { api, files: Vec::new(), planned },
    };
    if document.root["webhooks"].entries().next().is_some() {
        import.notes.push(Remark::new("webhooks", "these are requests from the service, so they are not tools"));
    }
    drafts.check(schemas, &mut import);
    let anonymous = import.tools.iter().filter(|tool| !sends_a_secret(&tool.definition));
    import.without_credentials = anonymous.map(|tool| prose::one_line(&tool.operation)).collect();
    let typed = import.tools.iter().filter(|tool| tool.definition.output.is_some());
    let typed: HashSet<_> = typed.map(|tool| prose::one_line(&tool.operation)).collect();
    import.unfit_examples.extend(schemas.unfit_examples.iter().filter(|remark| typed.contains(&remark.place)).cloned());
    Ok(import)
}

/// An operation's file before it is checked, or why it has none.
struct Candidate {
    operation: String,
    file: PathBuf,
    expressed: Result<Expressed, String>,
}

/// The files of an import before they are checked.
#[derive(Default)]
struct Drafts {
    tools: Vec<Candidate>,
    types: BTreeMap<TypeId, (PathBuf, String)>,
    bytes: usize,
}

impl Drafts {
    /// Adds a tool, and the types that it is the first to need.
    fn add(&mut self, candidate: Candidate, types: &Types) {
        if let Ok(tool) = &candidate.expressed {
            self.bytes += tool.text.len();
            for (id, named) in tool.types.iter().filter_map(|id| Some((*id, types.get(*id)?))) {
                if let Entry::Vacant(entry) = self.types.entry(id) {
                    self.bytes += entry.insert((type_path(named), type_text(types, named))).1.len();
                }
            }
        }
        self.tools.push(candidate);
    }

    /// Moves the tools that pass the checker into the import, with the types that they need.
    fn check(self, schemas: &Schemas, import: &mut Import) {
        let tools =
            self.tools.iter().filter_map(|it| Some((it.file.clone(), it.expressed.as_ref().ok()?.text.clone())));
        let mut verdict = Verdict::of(&tools.chain(self.types.values().cloned()).collect::<Vec<_>>());
        let mut broken = HashMap::new();
        for (id, (file, text)) in &self.types {
            broken.extend(verdict.error(file, text).map(|error| (*id, format!("{}: {error}", file.display()))));
        }
        let mut needed = HashSet::new();
        for Candidate { operation, file, expressed } in self.tools {
            let checked = expressed.and_then(|tool| {
                let in_a_type = tool.types.iter().find_map(|id| broken.get(id).cloned());
                in_a_type.or_else(|| verdict.error(&file, &tool.text)).map_or(Ok(()), Err)?;
                Ok((verdict.take_definition(&file).ok_or("the checker found no tool in it")?, tool))
            });
            match checked {
                Ok((definition, Expressed { text, types, notes })) => {
                    let notes: IndexSet<_> = notes.iter().map(String::as_str).chain(verdict.warnings(&file)).collect();
                    import.notes.extend(notes.into_iter().map(|note| Remark::new(&operation, note)));
                    needed.extend(types);
                    import.files.files.push((file.clone(), text.clone()));
                    import.tools.push(Tool { operation, file, text, definition });
                }
                Err(cause) => import.skipped.push(Remark::new(&operation, &cause)),
            }
        }
        for (id, (file, text)) in self.types.into_iter().filter(|(id, _)| needed.contains(id)) {
            let passed_over = schemas.written.get(id).and_then(|named| schemas.type_notes.get(&named.name));
            let notes = passed_over.into_iter().flatten().map(String::as_str).chain(verdict.warnings(&file));
            import.notes.extend(notes.map(|note| Remark::new(&file.to_string_lossy(), note)));
            import.files.files.push((file, text));
        }
    }
}

/// What the operator supplies for the URL says where the service is, and not who calls it.
fn sends_a_secret(definition: &Definition) -> bool {
    let Execution::Http(http) = &definition.execution else { return false };
    let in_url = |position| http.origin.0.iter().chain(&http.path.0).any(|part| *part == Part::Credential(position));
    definition.credentials.iter().enumerate().any(|(position, credential)| !credential.setting && !in_url(position))
}

fn type_path(named: &NamedType) -> PathBuf {
    [TYPES_FOLDER, &file_name(named)].iter().collect()
}

fn type_text(types: &Types, named: &NamedType) -> String {
    let mut writer = SchemaWriter::new(types, String::new(), &named.name);
    // Each reference says for itself whether it may be `null`.
    let own = writer.schema(&Schema { nullable: false, ..named.schema.clone() });
    let definitions = [(named.name.clone(), own)].into_iter().chain(writer.definitions);
    yaml::document(&Json::object([("$defs", Json::object(definitions))]))
}
