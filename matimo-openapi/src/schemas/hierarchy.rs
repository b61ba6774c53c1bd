//! OpenAPI's inheritance, in which a schema with a `discriminator` stands for any of the schemas
//! that name it in their `allOf`.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::Document;
use crate::json::Json;

/// A named schema of the description.
#[derive(Clone, Copy)]
pub struct Component<'a> {
    pub name: &'a str,
    pub node: &'a Json,
}

pub fn components(document: &Document) -> impl Iterator<Item = Component<'_>> {
    let named = document.root["components"]["schemas"].entries().chain(document.root["definitions"].entries());
    named.map(|(name, node)| Component { name, node })
}

/// The components that extend each schema.
pub struct Hierarchy<'a> {
    children: HashMap<*const Json, Vec<Component<'a>>>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(document: &'a Document) -> Self {
        let mut children = HashMap::<_, Vec<_>>::new();
        for child in components(document) {
            let references = child.node["allOf"].items().iter().filter_map(|part| part["$ref"].as_str());
            for parent in references.filter_map(|reference| document.target(reference).ok()) {
                children.entry(std::ptr::from_ref(parent)).or_default().push(child);
            }
        }
        Self { children }
    }

    /// Whether a reference to this schema means one of its children, who extend only its own keywords.
    pub fn is_parent(&self, document: &Document, node: &Json) -> bool {
        let Some(children) = self.children.get(&std::ptr::from_ref(node)) else {
            return false;
        };
        let listed = || node["oneOf"].items().iter().chain(node["anyOf"].items());
        let is_child = |form: &Json| {
            let target = form["$ref"].as_str().and_then(|reference| document.target(reference).ok());
            target.is_some_and(|target| children.iter().any(|child| std::ptr::eq(child.node, target)))
        };
        if listed().next().is_some() { listed().any(is_child) } else { discriminator(node).is_some() }
    }

    /// The schema's children, their children and so on.
    pub fn descendants(&self, node: &Json) -> Vec<Component<'a>> {
        let mut found = IndexMap::<_, Component<'a>>::new();
        let mut parent = Some(std::ptr::from_ref(node));
        for next in 0.. {
            let Some(current) = parent else { break };
            let children = self.children.get(&current).into_iter().flatten();
            found.extend(
                children.filter(|it| !std::ptr::eq(it.node, node)).map(|it| (std::ptr::from_ref(it.node), *it)),
            );
            parent = found.get_index(next).map(|(address, _)| *address);
        }
        found.into_values().collect()
    }
}

/// The property that tells a schema's forms apart. Swagger 2.0 gives just its name.
pub fn discriminator(node: &Json) -> Option<&str> {
    node["discriminator"].as_str().or(node["discriminator"]["propertyName"].as_str())
}
