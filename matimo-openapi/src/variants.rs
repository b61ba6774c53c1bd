//! The objects that a body may be, as one set of parameters and the combinations of them that are valid.

use indexmap::IndexMap;
use matimo_spec::{Field, Kind, Schema, Types};

use crate::draft::{Draft, Place};
use crate::json::Json;
use crate::operation::MAX_PARAMETERS;
use crate::schemas::{forms, union};

pub struct Variants<'a> {
    types: &'a Types,
    /// Each is an object or a map.
    objects: Vec<&'a Schema>,
    union: &'a Schema,
}

impl<'a> Variants<'a> {
    /// `None` for a body that is better as one parameter: it has no properties, too many, or is
    /// mainly a map. `must_spread` leaves only the first reason.
    pub fn of(types: &'a Types, body: &'a Schema, must_spread: bool) -> Option<Self> {
        let mut objects = forms(types, body);
        let count = objects.len();
        objects.retain(|form| matches!(form.kind, Kind::Object(_) | Kind::Map(_)));
        let variants = Self { types, objects, union: types.resolve(body) };
        let width = variants.properties().len();
        let is_map = variants.other_values().is_some_and(|values| values.kind != Kind::Any);
        let is_empty = count == 1 && variants.objects.len() == 1 && width == 0 && variants.other_values().is_none();
        (is_empty || width > 0 && (must_spread || width <= MAX_PARAMETERS && !is_map)).then_some(variants)
    }

    fn properties(&self) -> IndexMap<&'a str, Vec<&'a Field>> {
        let mut properties = IndexMap::<_, Vec<_>>::new();
        for field in self.objects.iter().flat_map(|object| sent_fields(object)) {
            properties.entry(field.name.as_str()).or_default().push(field);
        }
        properties
    }

    /// The properties of every form. One is required if every form requires it.
    pub fn fields(&self) -> impl Iterator<Item = Field> {
        self.properties().into_iter().map(|(name, fields)| Field {
            name: name.to_owned(),
            required: fields.len() == self.objects.len() && fields.iter().all(|field| field.required),
            schema: union(fields.iter().map(|field| field.schema.clone())),
            ..Field::default()
        })
    }

    /// Whether the parameters allow a call that mixes the properties of several forms.
    pub fn can_be_mixed(&self) -> bool {
        self.properties().values().any(|fields| fields.len() < self.objects.len())
    }

    /// The values of the keys beyond the listed ones, if a form allows any.
    pub fn other_values(&self) -> Option<Schema> {
        let others = self.objects.iter().filter_map(|object| match &object.kind {
            Kind::Map(values) => Some(&**values),
            _ => object.additional.as_deref(),
        });
        let others: Vec<_> = others.cloned().collect();
        (!others.is_empty()).then(|| union(others))
    }

    /// Says which parameters go together, when each form needs some of its own.
    pub fn require_one(&self, draft: &mut Draft) {
        let mut combinations: Vec<Json> = Vec::new();
        for object in &self.objects {
            let tag = self
                .tag(object)
                .and_then(|(wire, values)| Some((draft.parameter(Place::Body, wire)?.name.as_str(), values)));
            let required = sent_fields(object).filter(|field| field.required);
            let required = required.filter_map(|field| draft.parameter(Place::Body, &field.name));
            let required = required.filter(|parameter| !parameter.required).map(|parameter| parameter.name.as_str());
            combinations.push(Json::object([
                ("when", Json::object(tag).unless_empty()),
                ("required", required.collect::<Json>().unless_empty()),
            ]));
        }
        let is_needed = combinations.iter().any(|it| !it["required"].is_null())
            && combinations.iter().all(|it| it.entries().next().is_some());
        for combination in combinations.into_iter().filter(|_| is_needed) {
            if !draft.combinations.contains(&combination) {
                draft.combinations.push(combination);
            }
        }
        draft.hints.extend(hint(&draft.combinations));
    }

    /// The discriminator, and its values for one of the forms.
    fn tag(&self, object: &Schema) -> Option<(&'a str, Json)> {
        let (Kind::Union(listed), Some(discriminator)) = (&self.union.kind, &self.union.discriminator) else {
            return None;
        };
        let holds = |form: &Schema| forms(self.types, form).into_iter().any(|it| std::ptr::eq(it, object));
        let values = &discriminator.values[listed.iter().position(holds)?];
        (!values.is_empty()).then(|| (discriminator.property.as_str(), values.iter().collect()))
    }
}

/// The combinations in words, if they are few enough to help.
fn hint(combinations: &[Json]) -> Option<String> {
    let words = |combination: &Json| {
        let tag = combination["when"]
            .entries()
            .filter_map(|(name, values)| Some(format!("{name}: {}", values.items().first()?.to_text()?)));
        let is_tag = |name: &String| !combination["when"][name].is_null();
        let required = combination["required"].items().iter().filter_map(Json::to_text).filter(|name| !is_tag(name));
        tag.chain(required).map(|text| format!("`{text:.100}`")).collect::<Vec<_>>().join(" and ")
    };
    let is_short =
        (2..=6).contains(&combinations.len()) && combinations.iter().all(|it| it["required"].items().len() <= 6);
    is_short.then(|| format!("Give {}.", combinations.iter().map(words).collect::<Vec<_>>().join(", or ")))
}

fn sent_fields(object: &Schema) -> impl Iterator<Item = &Field> {
    let fields = match &object.kind {
        Kind::Object(fields) => fields.as_slice(),
        _ => &[],
    };
    fields.iter().filter(|field| !field.read_only)
}
