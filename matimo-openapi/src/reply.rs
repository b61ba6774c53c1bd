//! What a successful reply holds.

use matimo_spec::load::literal_template;
use matimo_spec::{Field, Kind, Schema, Types};

use crate::draft::Draft;
use crate::media::{self, Media};
use crate::paging;
use crate::schemas::{FILE_FORMAT, forms, union};
use crate::tool::Context;

/// Adds `Accept` and paging, and gives the output's schema.
pub fn apply(context: &Context<'_>, draft: &mut Draft) -> Result<Option<Schema>, String> {
    let types = &context.schemas.written;
    let (mut schemas, mut has_link, mut may_be_empty) = (Vec::new(), false, false);
    for reply in media::replies(context.document, context.operation)? {
        has_link |= reply.node["headers"].entries().any(|(name, _)| name.eq_ignore_ascii_case("link"));
        may_be_empty |= reply.node["content"].entries().next().is_none();
        let Some(json) = reply.json else { continue };
        if json.media != Media::Unstated {
            draft.header("Accept", literal_template(json.content_type));
        }
        let schema = context.schema(&json.content["schema"], draft);
        if json.content["schema"].is_object() && types.resolve(&schema).format.as_deref() != Some(FILE_FORMAT) {
            schemas.push(schema);
        }
    }
    let mut output = one_list(types, union(schemas));
    output.nullable |= may_be_empty;
    // A search may be a POST, but going on to the next page of any other write would repeat it.
    if matches!(context.operation.method.as_str(), "GET" | "POST") {
        draft.pagination =
            paging::recognise(types, &output, has_link && context.operation.method == "GET", draft).into();
    }
    Ok(match context.options.output_fields {
        _ if types.resolve(&output).kind == Kind::Any => None,
        Some(0) => None,
        Some(limit) if count_fields(types, &output) > limit => Some(top_level(types, &output, false)),
        _ => Some(output),
    })
}

/// A union of lists as one list of a union, which can be paged.
fn one_list(types: &Types, output: Schema) -> Schema {
    let items = forms(types, &output).into_iter().map(|form| match &form.kind {
        Kind::Array(item) => Some((**item).clone()),
        _ => None,
    });
    match items.collect::<Option<Vec<_>>>().filter(|items| items.len() > 1) {
        Some(items) => Schema { nullable: output.nullable, ..Kind::Array(union(items).into()).into() },
        None => output,
    }
}

/// The fields of a schema and of the types in it.
fn count_fields(types: &Types, schema: &Schema) -> usize {
    fn inline(schema: &Schema) -> usize {
        let own = if let Kind::Object(fields) = &schema.kind { fields.len() } else { 0 };
        own + schema.children().map(inline).sum::<usize>()
    }
    let named = types.reachable([schema]).into_iter().filter_map(|id| types.get(id));
    inline(schema) + named.map(|named| inline(&named.schema)).sum::<usize>()
}

/// The outermost object of a schema, with any JSON in place of the objects inside it.
fn top_level(types: &Types, schema: &Schema, is_inside: bool) -> Schema {
    let resolved = types.resolve(schema);
    let kind = match &resolved.kind {
        Kind::Object(fields) if !is_inside => {
            let shallow = |field: &Field| Field { schema: top_level(types, &field.schema, true), ..field.clone() };
            Kind::Object(fields.iter().map(shallow).collect())
        }
        Kind::Array(item) if !matches!(types.resolve(item).kind, Kind::Array(_)) => {
            Kind::Array(top_level(types, item, is_inside).into())
        }
        Kind::String | Kind::Integer | Kind::Number | Kind::Boolean => return schema.clone(),
        _ => Kind::Any,
    };
    Schema { description: types.description(schema).to_owned(), nullable: schema.nullable, ..kind.into() }
}
