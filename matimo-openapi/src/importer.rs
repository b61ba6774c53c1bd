//! The steps of an import: name, choose, read the schemas, express, and check.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use indexmap::IndexSet;
use matimo_spec::{NamedType, Schema, TypeId, Types};

use crate::json::Json;
use crate::schema_writer::{SchemaWriter, TYPES_FOLDER};
use crate::schemas::{Schemas, file_name};
use crate::tool::{self, Context};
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

    let mut written = 0;
    let mut count = |text: &str| {
        written += text.len();
        let excess = || {
            format!("its definitions come to over {} MiB; import it in parts, with filters", MAX_WRITTEN_BYTES >> 20)
        };
        if written > MAX_WRITTEN_BYTES { Err(Error::at(&document.path, excess())) } else { Ok(()) }
    };
    let (mut candidates, mut type_files) = (Vec::new(), BTreeMap::new());
    for ((operation, name), _) in listing.operations.iter().zip(&names).zip(chosen).filter(|(_, chosen)| *chosen) {
        let expressed = tool::express(&Context { document, options, service, operation, schemas }, name);
        if let Ok(tool) = &expressed {
            count(&tool.text)?;
            for (id, named) in tool.types.iter().filter_map(|id| Some((*id, schemas.written.get(*id)?))) {
                if let Entry::Vacant(entry) = type_files.entry(id) {
                    count(&entry.insert((type_path(named), type_text(&schemas.written, named))).1)?;
                }
            }
        }
        candidates.push((operation.label(), name.file.clone(), expressed));
    }

    let tool_files =
        candidates.iter().filter_map(|(_, file, tool)| Some((file.clone(), tool.as_ref().ok()?.text.clone())));
    let mut verdict = Verdict::of(&tool_files.chain(type_files.values().cloned()).collect::<Vec<_>>());
    let broken = type_files
        .iter()
        .filter_map(|(id, (file, text))| Some((*id, format!("{}: {}", file.display(), verdict.error(file, text)?))));
    let broken: HashMap<TypeId, String> = broken.collect();
    let planned =
        names.into_iter().map(|name| name.file).chain(schemas.written.iter().map(|(_, named)| type_path(named)));
    let mut import = Import {
        tools: Vec::new(),
        skipped: listing.unreadable.iter().map(|(path, cause)| Remark::new(path, cause)).collect(),
        notes: Vec::new(),
        without_credentials: Vec::new(),
        unfit_examples: Vec::new(),
        files: FileSet { api, files: Vec::new(), planned: planned.collect() },
    };
    if document.root["webhooks"].entries().next().is_some() {
        import.notes.push(Remark::new("webhooks", "these are requests from the service, so they are not tools"));
    }
    let mut needed = BTreeSet::new();
    for (label, file, expressed) in candidates {
        let checked = expressed.and_then(|tool| {
            let error =
                tool.types.iter().find_map(|id| broken.get(id).cloned()).or_else(|| verdict.error(&file, &tool.text));
            error.map_or(Ok(()), Err)?;
            Ok((verdict.take_definition(&file).ok_or("the checker found no tool in it")?, tool))
        });
        match checked {
            Ok((definition, tool)) => {
                let notes: IndexSet<_> = tool.notes.iter().map(String::as_str).chain(verdict.warnings(&file)).collect();
                import.notes.extend(notes.into_iter().map(|note| Remark::new(&label, note)));
                if definition
                    .credentials
                    .iter()
                    .all(|credential| credential.name == names::credential(service, "base_url") || credential.setting)
                {
                    import.without_credentials.push(prose::one_line(&label));
                }
                needed.extend(tool.types);
                import.files.files.push((file.clone(), tool.text.clone()));
                import.tools.push(Tool { operation: label, file, text: tool.text, definition });
            }
            Err(cause) => import.skipped.push(Remark::new(&label, &cause)),
        }
    }
    for (id, (file, text)) in type_files.into_iter().filter(|(id, _)| needed.contains(id)) {
        let passed_over = schemas.written.get(id).and_then(|named| schemas.type_notes.get(&named.name));
        let notes = passed_over.into_iter().flatten().map(String::as_str).chain(verdict.warnings(&file));
        import.notes.extend(notes.map(|note| Remark::new(&file.to_string_lossy(), note)));
        import.files.files.push((file, text));
    }
    let typed = import.tools.iter().filter(|tool| tool.definition.output.is_some());
    let typed: HashSet<_> = typed.map(|tool| prose::one_line(&tool.operation)).collect();
    import.unfit_examples.extend(schemas.unfit_examples.iter().filter(|remark| typed.contains(&remark.place)).cloned());
    Ok(import)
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
