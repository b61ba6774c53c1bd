//! The operations of a description, and the filters that choose among them.

use crate::json::Json;
use crate::names::Name;
use crate::{Document, Error, MAX_OPERATIONS, Options, filter};

pub const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];
const OTHER_PATH_KEYS: [&str; 5] = ["$ref", "summary", "description", "servers", "parameters"];

/// The most parameters that an operation may list, and the most properties that become parameters.
pub const MAX_PARAMETERS: usize = 500;

pub struct Operation<'a> {
    pub method: String,
    pub path: &'a str,
    /// The Path Item, whose parameters and servers the operation inherits.
    pub item: &'a Json,
    pub node: &'a Json,
}

impl Operation<'_> {
    /// As in `GET /pets`.
    pub fn label(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    pub fn id(&self) -> Option<String> {
        self.node["operationId"].to_text()
    }

    pub fn tags(&self) -> impl Iterator<Item = String> {
        self.node["tags"].items().iter().filter_map(Json::to_text)
    }
}

/// The operations, and the paths that can't be read with the reason for each.
pub struct Listing<'a> {
    pub operations: Vec<Operation<'a>>,
    pub unreadable: Vec<(&'a str, String)>,
}

pub fn limit_operations(count: usize) -> Result<(), String> {
    match count > MAX_OPERATIONS {
        true => Err(format!("a description may have at most {MAX_OPERATIONS} operations")),
        false => Ok(()),
    }
}

pub fn list(document: &Document) -> Result<Listing<'_>, Error> {
    let refuse = |cause: String| Err(Error::at(&document.path, cause));
    let paths = &document.root["paths"];
    if !paths.is_object() && !paths.is_null() {
        return refuse(format!("`paths` must be a map, not {}", paths.kind()));
    }
    let mut listing = Listing { operations: Vec::new(), unreadable: Vec::new() };
    for (path, item) in paths.entries().filter(|(path, item)| !path.starts_with("x-") && !item.is_null()) {
        let item = match document.resolve(item) {
            Ok(item) => item,
            Err(cause) => {
                listing.unreadable.push((path, cause));
                continue;
            }
        };
        for (key, node) in item.entries() {
            if METHODS.iter().any(|method| key.eq_ignore_ascii_case(method)) {
                match document.resolve(node) {
                    Ok(node) => listing.operations.push(Operation { method: key.to_uppercase(), path, item, node }),
                    Err(cause) => listing.unreadable.push((path, format!("`{key}` {cause}"))),
                }
            } else if !key.starts_with("x-") && !OTHER_PATH_KEYS.contains(&key) {
                listing.unreadable.push((path, format!("`{key:.100}` is not an HTTP method")));
            }
        }
        limit_operations(listing.operations.len() + listing.unreadable.len())
            .map_err(|cause| Error::at(&document.path, cause))?;
    }
    if listing.operations.is_empty() && listing.unreadable.is_empty() {
        return refuse("there is no operation under `paths`".to_owned());
    }
    Ok(listing)
}

/// Which operations pass every kind of filter. A filter that matches nothing is a mistake.
pub fn select(operations: &[Operation<'_>], names: &[Name], options: &Options) -> Result<Vec<bool>, Error> {
    type Spellings = fn(&Operation<'_>, &Name) -> Vec<String>;
    let kinds: [(&str, &[String], Spellings); 3] = [
        ("tag", &options.tags, |operation, name| operation.tags().chain(name.folder.clone()).collect()),
        ("path", &options.paths, |operation, _| vec![operation.path.to_owned()]),
        ("operation", &options.operations, |operation, name| {
            operation.id().into_iter().chain([name.tool.clone()]).collect()
        }),
    ];
    let mut chosen = vec![true; operations.len()];
    for (kind, filters, spellings) in kinds.into_iter().filter(|(_, filters, _)| !filters.is_empty()) {
        let spellings: Vec<_> =
            operations.iter().zip(names).map(|(operation, name)| spellings(operation, name)).collect();
        let matched = filter::matching(kind, filters, &spellings)?;
        chosen.iter_mut().zip(matched).for_each(|(chosen, matched)| *chosen &= matched);
    }
    if !chosen.is_empty() && !chosen.contains(&true) {
        return Err(Error("no operation passes all the filters together".to_owned()));
    }
    Ok(chosen)
}
