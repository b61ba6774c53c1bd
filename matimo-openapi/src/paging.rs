//! How a listing continues, as far as the names of its parameters and fields show.

use matimo_spec::{Field, Kind, Schema, Types, child_pointer};

use crate::draft::Draft;
use crate::json::Json;
use crate::names;

const ITEM_NAMES: [&str; 6] = ["items", "data", "results", "value", "values", "records"];
const NEXT_URL_NAMES: [&str; 4] = ["next_page_uri", "next_page_url", "next_link", "odata_next_link"];
/// A reply's property, and the parameters that may take its value.
const CURSOR_NAMES: [(&str, &[&str]); 7] = [
    ("next_cursor", &["cursor", "start_cursor", "after"]),
    ("next_page_token", &["page_token", "next_page_token"]),
    ("next_token", &["next_token"]),
    ("next_page", &["page"]),
    ("next", &["after"]),
    ("last_id", AFTER_NAMES),
    ("continue", &["continue"]),
];
/// The parameters that take the id of the last item so far.
const AFTER_NAMES: &[&str] = &["after", "after_id", "starting_after"];
const OFFSET_NAMES: [&str; 3] = ["offset", "skip", "start_at"];
const LIMIT_NAMES: [&str; 7] = ["limit", "top", "take", "count", "max_results", "page_size", "per_page"];

/// The fields of a reply, and those of the objects in it, by JSON pointer.
struct Outline<'a> {
    types: &'a Types,
    fields: Vec<(String, &'a Field)>,
}

impl<'a> Outline<'a> {
    fn new(types: &'a Types, reply: &'a Schema) -> Self {
        let below = |start: &str, schema: &'a Schema| {
            fields(types, schema).iter().map(|field| (child_pointer(start, &field.name), field)).collect::<Vec<_>>()
        };
        let top = below("", reply);
        let nested: Vec<_> = top.iter().flat_map(|(pointer, field)| below(pointer, &field.schema)).collect();
        Self { types, fields: [top, nested].concat() }
    }

    fn pointer(&self, name: &str, kind: &Kind) -> Option<&str> {
        let mut fields = self.fields.iter().filter(|(_, field)| self.types.resolve(&field.schema).kind == *kind);
        fields.find(|(_, field)| names::identifier(&field.name).is_some_and(|it| it == name)).map(|(it, _)| it.as_str())
    }

    /// The pointer to the one list of items, and their schema.
    fn items(&self) -> Option<(&str, &'a Schema)> {
        let lists = self.fields.iter().filter(|(pointer, _)| pointer.rfind('/') == Some(0));
        let lists = lists.filter_map(|(pointer, field)| match &self.types.resolve(&field.schema).kind {
            Kind::Array(item) => Some((pointer.as_str(), &**item)),
            _ => None,
        });
        match lists.collect::<Vec<_>>()[..] {
            [only] => Some(only),
            ref several => several.iter().copied().find(|(pointer, _)| ITEM_NAMES.contains(&&pointer[1..])),
        }
    }
}

fn fields<'a>(types: &'a Types, schema: &'a Schema) -> &'a [Field] {
    match &types.resolve(schema).kind {
        Kind::Object(fields) => fields,
        _ => &[],
    }
}

/// The operation's `pagination`, if it has any. `has_link` says that it is a GET with a `Link` header.
pub fn recognise(types: &Types, reply: &Schema, has_link: bool, draft: &mut Draft) -> Option<Json> {
    let outline = Outline::new(types, reply);
    let is_list = matches!(types.resolve(reply).kind, Kind::Array(_));
    let items = outline.items();
    let parameter = |wanted: &[&str], kinds: &[Kind]| {
        let mut sent = wanted.iter().filter_map(|name| draft.sent_as(name));
        sent.find(|field| kinds.contains(&types.resolve(&field.schema).kind)).map(|field| field.name.clone())
    };
    let (text, number) = (&[Kind::String], &[Kind::Integer, Kind::Number]);
    let has_more = outline.pointer("has_more", &Kind::Boolean);
    let cursor = CURSOR_NAMES
        .iter()
        .find_map(|(next, takers)| Some((outline.pointer(next, &Kind::String)?, parameter(takers, text)?)));
    let has_ids = items.is_some_and(|(_, item)| {
        let has_id = |form: &Schema| fields(types, form).iter().any(|field| field.name == "id");
        crate::schemas::forms(types, item).into_iter().all(has_id)
    });
    // A `Link` is often declared on a single object too, but that takes no query.
    let (kind, keys): (_, Vec<(_, Json)>) = if has_link && (is_list || !draft.query.is_empty()) {
        ("link", vec![])
    } else if let Some(next) = NEXT_URL_NAMES.iter().find_map(|name| outline.pointer(name, &Kind::String)) {
        ("next_url", vec![("next", next.into())])
    } else if let Some((next, parameter)) = cursor {
        ("cursor", vec![("next", next.into()), ("parameter", parameter.into())])
    } else if let Some(parameter) = parameter(AFTER_NAMES, text).filter(|_| has_more.is_some() && has_ids) {
        ("cursor", vec![("last_item", "/id".into()), ("parameter", parameter.into())])
    } else {
        let offset = parameter(&OFFSET_NAMES, number).filter(|_| is_list || items.is_some())?;
        parameter(&LIMIT_NAMES, number)?;
        ("offset", vec![("parameter", offset.into())])
    };
    if items.is_none() && !is_list {
        draft.notes.push("it is not paged, since its reply has no single list of items".to_owned());
        return None;
    }
    let start = [("type", kind.into()), ("items", items.map(|(pointer, _)| pointer).into())];
    Some(Json::object(start.into_iter().chain(keys).chain([("has_more", has_more.into())])))
}
