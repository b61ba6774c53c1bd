//! Giving one name to an enum, object or union that a description spells out more than once.

use std::collections::{HashMap, HashSet};

use matimo_spec::{Kind, NamedType, Schema, TypeId};

use crate::names;

/// A type with more values or properties than this, or longer ones, is not named after them.
const MAX_WORDS_IN_A_NAME: usize = 4;
const MAX_WORD_BYTES: usize = 16;

/// A schema that stands in an operation.
pub struct Root<'a> {
    pub schema: &'a mut Schema,
    /// Its parameter's name, or nothing for a whole body or reply.
    pub name: &'a str,
    /// The name of the first operation that has it.
    pub owner: &'a str,
    /// How many operations have it.
    pub count: usize,
}

/// What a schema is called, and all that it says of its values.
type Shape = (String, String);

#[derive(Default)]
struct Sharer {
    /// Whether a shape is called after its values or properties, and not after where it stands.
    by_members: bool,
    counts: HashMap<Shape, usize>,
    /// How many repeated shapes go by each name.
    namesakes: HashMap<String, usize>,
    ids: HashMap<Shape, TypeId>,
    taken: HashSet<String>,
    first_id: usize,
    added: Vec<NamedType>,
}

/// Adds a named type for each repeated shape, and refers to it wherever the shape stood.
/// `taken` are the names that the description has or may have, in lower case.
pub fn share(types: &mut Vec<NamedType>, mut roots: Vec<Root<'_>>, mut taken: HashSet<String>) {
    // The second round takes what is left: shapes that repeat under several names, or under none.
    for by_members in [false, true] {
        let mut sharer = Sharer { by_members, taken, first_id: types.len(), ..Sharer::default() };
        types.iter().for_each(|named| sharer.count_inside(&named.schema, &named.name));
        roots.iter().for_each(|root| sharer.count(root.schema, root.name, root.count));
        for ((name, _), _) in sharer.counts.iter().filter(|(_, count)| **count > 1) {
            *sharer.namesakes.entry(name.clone()).or_default() += 1;
        }
        types.iter_mut().for_each(|named| sharer.replace_inside(&mut named.schema, &named.name, &named.name));
        roots.iter_mut().for_each(|root| sharer.replace(root.schema, root.name, root.owner));
        types.append(&mut sharer.added);
        taken = sharer.taken;
    }
}

/// The schema without what each place says for itself.
fn essence(schema: &Schema) -> Schema {
    Schema { description: String::new(), nullable: false, examples: Vec::new(), ..schema.clone() }
}

/// What it is called where it stands.
fn given_name(schema: &Schema, name: &str) -> Option<String> {
    names::identifier(match (&schema.kind, &schema.choices[..]) {
        (Kind::String, [only]) if !schema.is_const => only.as_str().filter(|text| !text.is_empty()).unwrap_or("empty"),
        (Kind::String, [_, _, ..]) => name,
        (Kind::Object(_) | Kind::Union(_), _) if schema.title.is_empty() => name,
        (Kind::Object(_) | Kind::Union(_), _) => &schema.title,
        _ => return None,
    })
}

/// An enum's values or an object's properties, if they are few and short enough for a name.
fn members(schema: &Schema) -> Option<String> {
    let words: Vec<_> = match &schema.kind {
        Kind::String if schema.choices.len() > 1 => schema.choices.iter().filter_map(|it| it.as_str()).collect(),
        Kind::Object(fields) => fields.iter().map(|field| field.name.as_str()).collect(),
        _ => return None,
    };
    let fits = words.len() <= MAX_WORDS_IN_A_NAME && words.iter().all(|word| word.len() <= MAX_WORD_BYTES);
    fits.then(|| words.join(" "))
}

impl Sharer {
    fn shape(&self, schema: &Schema, name: &str) -> Option<Shape> {
        let name = if self.by_members { names::identifier(&members(schema)?) } else { given_name(schema, name) };
        Some((name?, serde_json::to_string(&essence(schema)).ok()?))
    }

    fn count(&mut self, schema: &Schema, name: &str, times: usize) {
        if let Some(shape) = self.shape(schema, name) {
            let count = self.counts.entry(shape).or_default();
            *count += times;
            // What is inside a repeated shape is written once.
            if *count > times {
                return;
            }
        }
        match &schema.kind {
            Kind::Array(item) => self.count(item, name, times),
            _ => self.count_inside(schema, name),
        }
    }

    fn count_inside(&mut self, schema: &Schema, name: &str) {
        match &schema.kind {
            Kind::Object(fields) => fields.iter().for_each(|field| self.count(&field.schema, &field.name, 1)),
            _ => schema.children().for_each(|child| self.count(child, name, 1)),
        }
    }

    fn replace(&mut self, schema: &mut Schema, name: &str, owner: &str) {
        let Some(shape) = self.shape(schema, name).filter(|shape| self.counts.get(shape) > Some(&1)) else {
            return self.replace_inside(schema, name, owner);
        };
        let id = self.ids.get(&shape).copied().unwrap_or_else(|| {
            let (mut shared, type_name) = (essence(schema), self.name(schema, &shape.0, owner));
            self.replace_inside(&mut shared, name, &type_name);
            self.added.push(NamedType { name: type_name, schema: shared, ..NamedType::default() });
            TypeId((self.first_id + self.added.len() - 1) as u32)
        });
        self.ids.insert(shape, id);
        *schema = Schema {
            description: std::mem::take(&mut schema.description),
            nullable: schema.nullable,
            ..Kind::Ref(id).into()
        };
    }

    fn replace_inside(&mut self, schema: &mut Schema, name: &str, owner: &str) {
        match &mut schema.kind {
            Kind::Object(fields) => {
                fields.iter_mut().for_each(|field| self.replace(&mut field.schema, &field.name, owner))
            }
            _ => schema.children_mut().for_each(|child| self.replace(child, name, owner)),
        }
    }

    /// `Direction` if nothing else is called so; or else `StateOpenClosed`, or `IssueLabels`.
    fn name(&mut self, schema: &Schema, name: &str, owner: &str) -> String {
        let values = members(schema).filter(|_| schema.kind == Kind::String && !self.by_members);
        let written = match values {
            _ if self.namesakes[name] == 1 && !self.taken.contains(&name.replace('_', "")) => name.to_owned(),
            Some(values) => format!("{name} {values}"),
            None if schema.choices.iter().filter(|choice| choice.is_string()).count() == 1 => format!("{name} value"),
            None => format!("{owner} {name}"),
        };
        names::type_name(&written, &mut self.taken)
    }
}
