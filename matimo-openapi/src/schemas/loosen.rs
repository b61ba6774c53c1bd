//! Loosening schemas until the description's own example replies fit them.
//!
//! A typed reply that doesn't fit is an error, and descriptions are often wrong about what is
//! required or never `null`.

use std::collections::HashSet;

use matimo_spec::{Field, Kind, NamedType, Schema, TypeId, Types};

use crate::json::Json;

/// How many levels of an example decide which form of a union it is.
const LEVELS_COMPARED: usize = 3;

pub struct Loosener<'a> {
    stated: &'a Types,
    types: Vec<NamedType>,
    /// The named types that a part of an example has still to be admitted to.
    waiting: Vec<(TypeId, &'a Json)>,
    admitted: HashSet<(TypeId, *const Json)>,
    optional: HashSet<TypeId>,
}

impl<'a> Loosener<'a> {
    pub fn new(stated: &'a Types) -> Self {
        let types = stated.iter().map(|(_, named)| named.clone()).collect();
        Self { stated, types, waiting: Vec::new(), admitted: HashSet::new(), optional: HashSet::new() }
    }

    pub fn finish(self) -> Vec<NamedType> {
        self.types
    }

    /// Loosens a reply's schema, and the types in it, so that the example fits.
    ///
    /// An example of something else altogether is refused, since it would cost the reply its type.
    pub fn admit(&mut self, schema: &mut Schema, example: &'a Json) -> Result<(), String> {
        let forms = super::forms(self.stated, schema);
        if !forms.iter().any(|form| has_kind(&form.kind, example)) {
            let kind = forms.first().map_or("any", |form| form.kind.name());
            return Err(format!("is {}, but its schema has `type: {kind}`", example.kind()));
        }
        if forms.iter().all(|form| self.is_unrelated(form, example)) {
            return Err("has none of the properties that its schema requires".to_owned());
        }
        self.loosen(schema, example);
        while let Some((id, value)) = self.waiting.pop() {
            if self.admitted.insert((id, std::ptr::from_ref(value))) {
                let mut schema = std::mem::take(&mut self.types[id.index()].schema);
                self.loosen(&mut schema, value);
                self.types[id.index()].schema = schema;
            }
        }
        Ok(())
    }

    fn is_unrelated(&self, schema: &Schema, value: &Json) -> bool {
        match (&self.stated.resolve(schema).kind, value) {
            (Kind::Array(inner), Json::Array(items)) => items.iter().any(|item| self.is_unrelated(inner, item)),
            (Kind::Object(fields), Json::Object(entries)) => {
                let mut required = fields.iter().filter(|field| field.required);
                required.clone().count() > 2 && !required.any(|field| entries.contains_key(&field.name))
            }
            _ => false,
        }
    }

    /// Makes the fields of a reply optional, at every depth, unless they are to `keep` what they are.
    pub fn make_optional(&mut self, schema: &mut Schema, keep: &dyn Fn(&Field) -> bool) {
        let mut waiting = Vec::new();
        make_optional(schema, keep, &mut waiting);
        while let Some(id) = waiting.pop() {
            if self.optional.insert(id) {
                make_optional(&mut self.types[id.index()].schema, keep, &mut waiting);
            }
        }
    }

    fn loosen(&mut self, schema: &mut Schema, value: &'a Json) {
        if value.is_null() {
            schema.nullable |= schema.kind != Kind::Any;
            return;
        }
        if schema.kind == Kind::Integer && matches!(value, Json::Number(number) if number.as_i64().is_none()) {
            schema.kind = Kind::Number;
        }
        let forms = super::forms(self.stated, schema);
        if !forms.iter().any(|form| has_kind(&form.kind, value)) {
            return widen(schema, value);
        }
        if schema.is_const && value.to_scalar().is_none_or(|value| !schema.choices.contains(&value)) {
            (schema.is_const, schema.choices) = (false, Vec::new());
        }
        let closest = self.closest_form(schema, value);
        match (&mut schema.kind, value) {
            (Kind::Ref(id), _) => self.waiting.push((*id, value)),
            (Kind::Union(forms), _) => self.loosen(&mut forms[closest], value),
            (Kind::Array(inner), _) => value.items().iter().for_each(|item| self.loosen(inner, item)),
            (Kind::Map(inner), _) => value.entries().for_each(|(_, entry)| self.loosen(inner, entry)),
            (Kind::Object(fields), Json::Object(entries)) => {
                for field in fields.iter_mut() {
                    match entries.get(&field.name) {
                        Some(entry) => self.loosen(&mut field.schema, entry),
                        None => field.required = false,
                    }
                }
                if let Some(additional) = &mut schema.additional {
                    let others = entries.iter().filter(|(key, _)| !fields.iter().any(|field| field.name == **key));
                    others.for_each(|(_, entry)| self.loosen(additional, entry));
                }
            }
            _ => {}
        }
    }

    /// The position of the form of a union that the value is meant as.
    fn closest_form(&self, schema: &Schema, value: &Json) -> usize {
        let Kind::Union(forms) = &schema.kind else { return 0 };
        let tagged = schema.discriminator.as_ref().and_then(|discriminator| {
            let tag = value[&discriminator.property].to_scalar()?;
            discriminator.values.iter().position(|values| values.contains(&tag))
        });
        tagged
            .or_else(|| (0..forms.len()).min_by_key(|&index| self.distance(&forms[index], value, LEVELS_COMPARED)))
            .unwrap_or(0)
    }

    /// How much loosening the value needs, roughly.
    fn distance(&self, schema: &Schema, value: &Json, levels: usize) -> usize {
        if value.is_null() || levels == 0 {
            return usize::from(value.is_null() && !schema.nullable);
        }
        let to_form = |form: &Schema| match (&form.kind, value) {
            (kind, _) if !has_kind(kind, value) => 10usize.pow(2 * levels as u32),
            (Kind::Array(inner), _) => value.items().first().map_or(0, |item| self.distance(inner, item, levels - 1)),
            (Kind::Object(fields), Json::Object(entries)) => {
                let to_field = |field: &Field| match entries.get(&field.name) {
                    Some(entry) => self.distance(&field.schema, entry, levels - 1),
                    None => usize::from(field.required),
                };
                fields.iter().map(to_field).sum()
            }
            _ if form.choices.is_empty() || value.to_scalar().is_some_and(|it| form.choices.contains(&it)) => 0,
            _ => 10usize.pow(2 * levels as u32),
        };
        super::forms(self.stated, schema).into_iter().map(to_form).min().unwrap_or(0)
    }
}

/// Whether the value is of this kind, or is converted to it without loss.
fn has_kind(kind: &Kind, value: &Json) -> bool {
    match kind {
        Kind::Any | Kind::Union(_) | Kind::Ref(_) => true,
        Kind::Array(_) => matches!(value, Json::Array(_)),
        Kind::Object(_) | Kind::Map(_) => value.is_object(),
        Kind::Integer if matches!(value, Json::Number(_)) => true,
        scalar => value.to_scalar().is_some_and(|mut value| {
            matimo_spec::validate::value(&Types::default(), &scalar.clone().into(), &mut value).is_ok()
        }),
    }
}

/// Makes a schema the union of itself and the kind of value that it was found to hold.
fn widen(schema: &mut Schema, value: &Json) {
    let found = match value {
        Json::Array(_) => Kind::Array(Box::default()),
        Json::Object(_) => Kind::Map(Box::default()),
        Json::Bool(_) => Kind::Boolean,
        Json::Number(_) => Kind::Number,
        _ => Kind::String,
    };
    let mut stated = std::mem::take(schema);
    (schema.description, schema.nullable) =
        (std::mem::take(&mut stated.description), std::mem::take(&mut stated.nullable));
    schema.kind = Kind::Union(vec![stated, found.into()]);
}

fn make_optional(schema: &mut Schema, keep: &dyn Fn(&Field) -> bool, referred: &mut Vec<TypeId>) {
    match &mut schema.kind {
        Kind::Object(fields) => fields.iter_mut().for_each(|field| field.required &= keep(field)),
        Kind::Ref(id) => referred.push(*id),
        _ => {}
    }
    schema.children_mut().for_each(|child| make_optional(child, keep, referred));
}
