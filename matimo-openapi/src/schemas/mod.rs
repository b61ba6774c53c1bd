//! The description's schemas in Matimo's model: translated, resolved, shared, and loosened by its examples.

mod hierarchy;
mod keywords;
mod loosen;
mod share;
mod translate;

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use matimo_spec::resolve::{IssueKind, Resolver};
use matimo_spec::{Field, Kind, NamedType, Schema, Types};

use crate::json::Json;
use crate::operation::{MAX_PARAMETERS, Operation};
use crate::{Document, Options, Remark, media, names};
pub use keywords::{FILE_FORMAT, annotate, describe_limits};
use loosen::Loosener;
use translate::{Direction, Translation, Translator};

/// The schemas of every operation, chosen or not, so that a filter changes no type.
pub struct Schemas {
    /// The named types as the description states them, which is what requests follow.
    pub stated: Types,
    /// The same types as they are written out, loosened so that replies fit.
    pub written: Types,
    /// By the node of the description that they were read from.
    uses: HashMap<*const Json, Use>,
    /// What was passed over in each named type, by its name.
    pub type_notes: HashMap<String, IndexSet<String>>,
    /// The example replies that fit no loosening of their schema, by their operation's label.
    pub unfit_examples: Vec<Remark>,
}

/// The schema of one parameter, body or reply.
#[derive(Clone, Default)]
pub struct Use {
    pub schema: Schema,
    pub notes: IndexSet<String>,
}

/// Where a `schema` key of the description stands.
struct Site<'a> {
    /// Its parameter's name, or nothing for a body or reply.
    name: &'a str,
    /// The first operation that has it, and how many do.
    operation: &'a Operation<'a>,
    count: usize,
    read: Use,
}

impl Schemas {
    pub fn read<'a>(document: &'a Document, operations: &'a [Operation<'a>], options: &Options) -> Self {
        let mut translator = Translator::new(document);
        let mut sites = IndexMap::new();
        // Requests come first, so that a type that is first met in a reply is in no request.
        for direction in [Direction::Request, Direction::Reply] {
            for operation in operations {
                for (name, node) in
                    schema_nodes(document, operation, direction).into_iter().filter(|(_, node)| !node.is_null())
                {
                    let site = sites.entry(std::ptr::from_ref(node)).or_insert_with(|| {
                        let read = Use { notes: translator.add(node, direction), ..Use::default() };
                        Site { name, operation, count: 0, read }
                    });
                    site.count += 1;
                }
            }
        }
        let Translation { document: translated, mut type_notes, mut taken } = translator.finish();
        let mut resolver = Resolver::default();
        for (site, translation) in sites.values_mut().zip(translated["uses"].items()) {
            site.read.schema = resolver.read_json(&translated, translation);
            for issue in resolver.take_issues().into_iter().filter(|issue| issue.kind == IssueKind::Error) {
                match issue.within.and_then(|id| resolver.types().get(id)) {
                    Some(named) => type_notes.entry(named.name.clone()).or_default().insert(issue.message),
                    None => site.read.notes.insert(issue.message),
                };
            }
        }
        let mut types = resolver.into_types();
        // These are the merges that the resolver had to name.
        for named in types.iter_mut().filter(|named| named.name.contains('_')) {
            named.name = names::type_name(&named.name, &mut taken);
        }
        let owners: Vec<_> =
            sites.values().map(|site| site.operation.id().unwrap_or_else(|| site.operation.label())).collect();
        let roots = sites.values_mut().zip(&owners).map(|(Site { name, count, read, .. }, owner)| share::Root {
            schema: &mut read.schema,
            name,
            owner,
            count: *count,
        });
        share::share(&mut types, roots.collect(), taken);
        let stated = Types::new(types);
        let uses = sites.into_iter().map(|(node, site)| (node, site.read)).collect();
        let mut schemas = Self { written: stated.clone(), stated, uses, type_notes, unfit_examples: Vec::new() };
        schemas.loosen(document, operations, options);
        schemas
    }

    fn loosen(&mut self, document: &Document, operations: &[Operation<'_>], options: &Options) {
        let replies = operations.iter().flat_map(|operation| {
            let replies = media::replies(document, operation).unwrap_or_default();
            replies.into_iter().filter_map(move |reply| Some((operation, reply.status, reply.json?.content)))
        });
        let replies: Vec<_> = replies.collect();
        // Some descriptions give an example as JSON text.
        let mut parsed = HashMap::new();
        for (_, example) in replies.iter().flat_map(|(.., content)| media::examples(document, content)) {
            if let Some(text) = example.as_str().filter(|text| text.trim_start().starts_with(['{', '['])) {
                parsed.entry(std::ptr::from_ref(example)).or_insert_with(|| Json::from_json(text).ok());
            }
        }
        let mut loosener = Loosener::new(&self.stated);
        let stays_required: &dyn Fn(&Field) -> bool = match options.optional_outputs {
            // A field with one value tells the forms of a union apart.
            true => &|field| self.stated.resolve(&field.schema).choices.len() == 1,
            // One with no type is mostly a name left in `required` after its property was removed.
            false => &|field| !field.schema.is_any(),
        };
        for (operation, status, content) in replies {
            let Some(Use { schema, .. }) = self.uses.get_mut(&std::ptr::from_ref(&content["schema"])) else { continue };
            let is_text = self.stated.resolve(schema).kind == Kind::String;
            for (name, written) in media::examples(document, content) {
                let parsed = parsed.get(&std::ptr::from_ref(written)).and_then(Option::as_ref).filter(|_| !is_text);
                if let Err(cause) = loosener.admit(schema, parsed.unwrap_or(written)) {
                    let message = format!("the example `{name:.100}` of the reply {status} {cause}");
                    self.unfit_examples.push(Remark::new(&operation.label(), &message));
                }
            }
            loosener.make_optional(schema, stays_required);
        }
        self.written = Types::new(loosener.finish());
    }

    /// What was read from a `schema` key of the description; any value if there is none.
    pub fn of(&self, node: &Json) -> Use {
        self.uses.get(&std::ptr::from_ref(node)).cloned().unwrap_or_default()
    }

    /// The kind of value that a request may hold here, behind any reference.
    pub fn kind<'a>(&'a self, schema: &'a Schema) -> &'a Kind {
        &self.stated.resolve(schema).kind
    }
}

/// The forms of a union, also of those inside it, or else the schema itself. None is a reference.
pub fn forms<'a>(types: &'a Types, schema: &'a Schema) -> Vec<&'a Schema> {
    let (mut forms, mut waiting, mut seen) = (Vec::new(), vec![schema], HashSet::new());
    while let Some(schema) = waiting.pop() {
        let schema = types.resolve(schema);
        match &schema.kind {
            _ if !seen.insert(std::ptr::from_ref(schema)) => {}
            Kind::Union(inner) => waiting.extend(inner.iter().rev()),
            _ => forms.push(schema),
        }
    }
    forms
}

/// What holds the values of all these schemas.
pub fn union(schemas: impl IntoIterator<Item = Schema>) -> Schema {
    let mut forms: Vec<Schema> = Vec::new();
    let mut nullable = false;
    for mut schema in schemas {
        nullable |= std::mem::take(&mut schema.nullable);
        let bare = |schema: &Schema| Schema { description: String::new(), title: String::new(), ..schema.clone() };
        let is_scalar = matches!(schema.kind, Kind::String | Kind::Integer | Kind::Number | Kind::Boolean);
        match forms.iter_mut().find(|form| form.kind == schema.kind && (is_scalar || bare(form) == bare(&schema))) {
            Some(form) if bare(form) == bare(&schema) => {}
            Some(form) => {
                let are_listed = !form.choices.is_empty() && !schema.choices.is_empty();
                schema.choices.retain(|choice| !form.choices.contains(choice));
                let choices = if are_listed { [&form.choices[..], &schema.choices].concat() } else { Vec::new() };
                *form = Schema { description: std::mem::take(&mut form.description), choices, ..schema.kind.into() };
            }
            None => forms.push(schema),
        }
    }
    let description = forms.iter().map(|form| form.description.clone()).find(|text| !text.is_empty());
    let whole = match forms.len() {
        1 => forms.remove(0),
        0 => Schema::default(),
        _ if forms.iter().any(|form| form.kind == Kind::Any) => Schema::default(),
        _ => Kind::Union(forms).into(),
    };
    Schema { nullable, description: description.unwrap_or_default(), ..whole }
}

/// The name of the file that holds a named type, under the folder of types.
pub fn file_name(named: &NamedType) -> String {
    format!("{}.yaml", names::type_file(&named.name))
}

/// The `schema` keys of an operation's request or replies, each with its parameter's name.
fn schema_nodes<'a>(
    document: &'a Document,
    operation: &Operation<'a>,
    direction: Direction,
) -> Vec<(&'a str, &'a Json)> {
    if direction == Direction::Reply {
        let replies = media::replies(document, operation).unwrap_or_default();
        return replies.into_iter().filter_map(|reply| Some(("", &reply.json?.content["schema"]))).collect();
    }
    let parameters = [operation.item, operation.node]
        .into_iter()
        .flat_map(|level| level["parameters"].items().iter().take(MAX_PARAMETERS + 1));
    let holders = parameters.chain([&operation.node["requestBody"]]).filter_map(|node| document.resolve(node).ok());
    let schemas = holders.map(|holder| {
        let chosen = media::choose(document, &holder["content"]);
        (
            holder["name"].as_str().unwrap_or_default(),
            chosen.map_or(&holder["schema"], |chosen| &chosen.content["schema"]),
        )
    });
    schemas.collect()
}
