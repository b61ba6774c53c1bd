//! A tool's types as Cedar can hold them.

use std::collections::BTreeMap;

use matimo_spec::{Definition, Field, Kind, Schema};

/// Large APIs have types that refer to each other without end, so objects are described only so far.
const MAX_DEPTH: usize = 5;
const MAX_ATTRIBUTES: usize = 2_000;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    Boolean,
    Long,
    Decimal,
    /// `known` lists the usual values. If it is `closed`, there are no others.
    Text {
        known: Vec<String>,
        closed: bool,
    },
    Set(Box<Shape>),
    Record(BTreeMap<String, Attribute>),
    /// Cedar has no maps, unions or free-form values. A policy can only ask whether one is there.
    Opaque,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Attribute {
    pub shape: Shape,
    pub required: bool,
}

impl Shape {
    pub const TEXT: Self = Self::Text { known: Vec::new(), closed: false };

    pub fn text<'a>(known: impl IntoIterator<Item = &'a str>, closed: bool) -> Self {
        Self::Text { known: known.into_iter().map(str::to_owned).collect(), closed }
    }

    /// A record whose attributes are all required.
    pub fn record<const N: usize>(attributes: [(&str, Self); N]) -> Self {
        Self::Record(attributes.map(|(name, shape)| (name.to_owned(), Attribute { shape, required: true })).into())
    }

    /// The record of a tool's arguments.
    pub fn of_arguments(tool: &Definition) -> Self {
        Reader { tool, attributes_left: MAX_ATTRIBUTES }.record(&tool.parameters, 0)
    }

    /// The names of a record's attributes.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let attributes = if let Self::Record(attributes) = self { Some(attributes) } else { None };
        attributes.into_iter().flatten().map(|(name, _)| name.as_str())
    }

    /// A record with only some of its attributes.
    pub fn retain(mut self, keep: impl Fn(&str) -> bool) -> Self {
        if let Self::Record(attributes) = &mut self {
            attributes.retain(|name, _| keep(name));
        }
        self
    }

    pub fn attribute(&self, name: &str) -> Option<&Self> {
        let Self::Record(attributes) = self else { return None };
        attributes.get(name).map(|attribute| &attribute.shape)
    }

    /// What holds a value of either shape.
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Text { mut known, closed }, Self::Text { known: more, closed: also_closed }) => {
                known.extend(more);
                Self::Text { known, closed: closed && also_closed }
            }
            (Self::Long | Self::Decimal, Self::Decimal) | (Self::Decimal, Self::Long) => Self::Decimal,
            (Self::Set(left), Self::Set(right)) => Self::Set(left.or(*right).into()),
            (Self::Record(left), Self::Record(mut right)) => {
                let optional = |attribute| Attribute { required: false, ..attribute };
                let merge = |(name, own): (String, Attribute)| match right.remove(&name) {
                    Some(other) => {
                        (name, Attribute { shape: own.shape.or(other.shape), required: own.required && other.required })
                    }
                    None => (name, optional(own)),
                };
                let mut merged: BTreeMap<_, _> = left.into_iter().map(merge).collect();
                merged.extend(right.into_iter().map(|(name, attribute)| (name, optional(attribute))));
                Self::Record(merged)
            }
            (left, right) if left == right => left,
            _ => Self::Opaque,
        }
    }
}

struct Reader<'a> {
    tool: &'a Definition,
    attributes_left: usize,
}

impl Reader<'_> {
    /// Cedar has no `null`, so an attribute that may be `null` is optional.
    fn record(&mut self, fields: &[Field], depth: usize) -> Shape {
        self.attributes_left = self.attributes_left.saturating_sub(fields.len());
        let attributes = fields.iter().map(|field| {
            let is_filled = field.required || field.schema.default.is_some() || field.default_setting.is_some();
            let attribute = Attribute {
                shape: self.shape(&field.schema, depth + 1),
                required: is_filled && !field.schema.nullable,
            };
            (field.name.clone(), attribute)
        });
        Shape::Record(attributes.collect())
    }

    fn shape(&mut self, schema: &Schema, depth: usize) -> Shape {
        let schema = self.tool.resolve(schema);
        match &schema.kind {
            Kind::Boolean => Shape::Boolean,
            Kind::Integer => Shape::Long,
            Kind::Number => Shape::Decimal,
            Kind::String | Kind::Binary => {
                Shape::text(schema.choices.iter().filter_map(|choice| choice.as_str()), !schema.choices.is_empty())
            }
            _ if depth > MAX_DEPTH || (depth > 1 && self.attributes_left == 0) => Shape::Opaque,
            Kind::Array(item) => Shape::Set(self.shape(item, depth + 1).into()),
            Kind::Object(fields) => self.record(fields, depth),
            Kind::Union(forms) => {
                self.attributes_left = self.attributes_left.saturating_sub(forms.len());
                forms.iter().map(|form| self.shape(form, depth + 1)).reduce(Shape::or).unwrap_or(Shape::Opaque)
            }
            _ => Shape::Opaque,
        }
    }
}
