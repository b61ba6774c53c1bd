//! A tool's Rust types: which there are, and what each is called.

mod choices;
mod input;
mod output;

use std::collections::HashMap;

use matimo_spec::naming::{camel_case, distinct};
use matimo_spec::{Definition, Field, Kind, Schema};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use crate::ident;

/// Names that a tool's module uses for something else.
const TAKEN: [&str; 13] = [
    "Params",
    "Output",
    "Item",
    "Default",
    "Err",
    "Into",
    "IntoIterator",
    "None",
    "Ok",
    "Option",
    "Some",
    "String",
    "Vec",
];

/// Input is exact and output lenient, so the same schema gives different types.
#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Input,
    Output,
}

pub(crate) struct Types<'a> {
    definition: &'a Definition,
    output: Option<&'a Schema>,
    matimo: &'a TokenStream,
    /// The schemas that are structs or enums, in the order that they are written.
    named: Vec<(&'a Schema, Direction)>,
    /// Their names, by address: two alike schemas are still two types.
    names: HashMap<*const Schema, Ident>,
}

impl<'a> Types<'a> {
    /// A type is named after its path (`Filter`, `FilterDate`, `OutputUser`), so that adding a
    /// parameter renames no other's type.
    pub fn new(definition: &'a Definition, output: Option<&'a Schema>, matimo: &'a TokenStream) -> Self {
        let found = find(definition, output);
        let names = found.iter().map(|((_, schema, _), name)| (std::ptr::from_ref(*schema), ident(name))).collect();
        let named = found.into_iter().map(|((_, schema, direction), _)| (schema, direction)).collect();
        Self { definition, output, matimo, named, names }
    }

    pub fn items(&self) -> TokenStream {
        let mut markers = input::Markers::default();
        let docs = "The arguments. Start with `Params::new()`, and set each required one.";
        let mut items = self.input_struct(&ident("Params"), docs, &self.definition.parameters, &mut markers);
        for &(schema, direction) in &self.named {
            let name = &self.names[&std::ptr::from_ref(schema)];
            let docs = match schema.description.trim() {
                _ if name == "Output" => "The reply. A field is `None` if it is missing, `null` or of another type.",
                "" if direction == Direction::Input => "Part of the arguments.",
                "" => "Part of the reply.",
                description => description,
            };
            items.extend(match (&schema.kind, direction) {
                (Kind::Object(fields), Direction::Input) => self.input_struct(name, docs, fields, &mut markers),
                (Kind::Object(fields), Direction::Output) => self.output_struct(name, docs, fields),
                _ => self.choices(name, docs, &schema.choices, direction),
            });
        }
        items.extend(self.output_aliases());
        items.extend(markers.items());
        items
    }

    /// The type of a value that is present and not `null`.
    fn value_type(&self, schema: &Schema, direction: Direction) -> TokenStream {
        let matimo = self.matimo;
        if let Some(name) = self.names.get(&std::ptr::from_ref(schema)) {
            return quote!(#name);
        }
        match &schema.kind {
            Kind::String => quote!(String),
            Kind::Binary => quote!(#matimo::Binary),
            Kind::Number => quote!(#matimo::Number),
            Kind::Integer => quote!(i64),
            Kind::Boolean => quote!(bool),
            Kind::Array(item) => {
                let item = self.nullable_type(item, direction);
                quote!(Vec<#item>)
            }
            Kind::Any | Kind::Object(_) | Kind::Map(_) | Kind::Union(_) | Kind::Ref(_) => quote!(#matimo::Value),
        }
    }

    /// The type of a value that is present.
    fn nullable_type(&self, schema: &Schema, direction: Direction) -> TokenStream {
        let (matimo, value) = (self.matimo, self.value_type(schema, direction));
        match direction {
            _ if !schema.nullable => value,
            Direction::Input => quote!(#matimo::Nullable<#value>),
            Direction::Output => quote!(Option<#value>),
        }
    }

    /// The trait impls of a struct, which the runtime's macro writes from this list of its fields.
    fn record(&self, direction: TokenStream, name: &Ident, names: &[Ident], fields: &[Field]) -> TokenStream {
        let matimo = self.matimo;
        let keys: String = fields.iter().map(|field| field.name.as_str()).collect();
        let lengths = fields.iter().map(|field| Literal::usize_unsuffixed(field.name.len()));
        quote!(#matimo::__private::record!(#direction #name { #(#names)* } #keys [#(#lengths),*]);)
    }
}

/// A tool's structs and enums: the path of each in the definition, and its name in Rust.
pub fn type_names(definition: &Definition) -> Vec<(String, String)> {
    let output = definition.output_schema();
    find(definition, output.as_deref()).into_iter().map(|((path, ..), name)| (path, name)).collect()
}

type Place<'a> = (String, &'a Schema, Direction);
type Found<'a> = Vec<Place<'a>>;

fn find<'a>(definition: &'a Definition, output: Option<&'a Schema>) -> Vec<(Place<'a>, String)> {
    let mut found = Vec::new();
    collect_fields(&definition.parameters, "", Direction::Input, &mut found);
    if let Some(output) = output {
        collect(output, "Output".to_owned(), Direction::Output, &mut found);
    }
    let paths: Vec<_> = found.iter().map(|(path, ..)| path.as_str()).collect();
    let names = distinct(&paths, camel_case, &TAKEN);
    let named = |(place, name): (Place<'a>, String)| {
        let is_output = output.is_some_and(|output| std::ptr::eq(output, place.1));
        (place, if is_output { "Output".to_owned() } else { name })
    };
    found.into_iter().zip(names).map(named).collect()
}

fn collect<'a>(schema: &'a Schema, path: String, direction: Direction, found: &mut Found<'a>) {
    match &schema.kind {
        Kind::Array(item) => collect(item, format!("{path} item"), direction, found),
        Kind::Object(fields) if !fields.is_empty() => {
            found.push((path.clone(), schema, direction));
            collect_fields(fields, &format!("{path} "), direction, found);
        }
        Kind::String if schema.choices.iter().any(serde_json::Value::is_string) => {
            found.push((path, schema, direction))
        }
        _ => {}
    }
}

fn collect_fields<'a>(fields: &'a [Field], prefix: &str, direction: Direction, found: &mut Found<'a>) {
    for field in fields {
        collect(&field.schema, format!("{prefix}{}", field.name), direction, found);
    }
}
