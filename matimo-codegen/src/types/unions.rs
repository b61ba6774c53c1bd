//! Unions as enums. One that a reply can hold is open, since services add forms.

use matimo_spec::naming::distinct;
use matimo_spec::{Kind, Schema};
use serde_json::Value;

use super::find::type_name;
use super::reference::{BOX, Target, Type};
use super::usage::Usage;
use super::{Form, Plan};
use crate::docs;

/// A variant that holds a value.
struct Variant {
    name: String,
    held: Type,
    is_boxed: bool,
    /// The same for two variants that hold one type, whatever each calls it.
    identity: String,
}

impl<'a> Plan<'a> {
    /// Each form is named by its `$ref`, or else its discriminator value, title or type.
    pub(super) fn variant_names(&self, union: &Schema) -> Vec<String> {
        let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let name = |(position, form): (usize, &Schema)| {
            let tag = union.discriminator.as_ref().and_then(|it| it.values.get(position)?.first());
            match (&form.kind, tag, &form.choices[..]) {
                (Kind::Ref(id), ..) => self.types.get(*id).map(|named| named.name.clone()).unwrap_or_default(),
                (_, Some(tag), _) => word(tag),
                _ if !form.title.is_empty() => form.title.clone(),
                (_, _, [only]) => word(only),
                (Kind::Binary, ..) => "binary".to_owned(),
                (kind, ..) => kind.name().to_owned(),
            }
        };
        let names: Vec<_> = union.children().enumerate().map(name).collect();
        distinct(&names.iter().map(String::as_str).collect::<Vec<_>>(), type_name, &["Other"])
    }

    pub(super) fn write_union(&self, index: usize, code: &mut String) {
        let (item, discriminator) = (&self.items[index], self.items[index].schema.discriminator.as_deref());
        let (mut units, mut forms, mut variants) = (Vec::new(), Vec::new(), Vec::new());
        emit!(code, "#[derive(Clone)]\npub enum {} {{\n", item.name);
        for (position, (form, name)) in item.schema.children().zip(self.variant_names(item.schema)).enumerate() {
            code.push_str(&match self.types.description(form) {
                "" => docs::comment(&format!("The form `{name}`.")),
                description => docs::comment(description),
            });
            if let Target::Plain(Schema { choices, .. }) = self.target(form)
                && let [only] = &choices[..]
            {
                units.push(format!("{name} {:?}", only.to_string()));
                emit!(code, "{name},\n");
                continue;
            }
            let variant = self.variant(index, form, name);
            let Variant { name, held, .. } = &variant;
            let tags = discriminator.and_then(|it| it.values.get(position)).into_iter().flatten();
            let tags: Vec<_> = tags.map(Value::to_string).collect();
            forms.push(format!("{name} {tags:?}{}", if held.is_foreign { " as Serde" } else { "" }));
            match variant.is_boxed {
                true => emit!(code, "{name}({BOX}<{}>),\n", held.text),
                false => emit!(code, "{name}({}),\n", held.text),
            }
            variants.push(variant);
        }
        let is_open = item.usage.has(Usage::RECEIVED);
        if is_open {
            code.push_str("/// JSON that has none of the forms that the definition lists.\nOther(__matimo::Value),\n");
        }
        code.push_str("}\n");
        write_conversions(&item.name, &variants, code);
        emit!(
            code,
            "__matimo::__private::union!({} {} by {:?} {{ {} }} {{ {} }}{} {});\n",
            item.usage.word(),
            item.name,
            discriminator.map_or("", |it| &it.property),
            units.join(", "),
            forms.join(", "),
            if is_open { " else Other" } else { "" },
            item.origin(),
        );
    }

    fn variant(&self, union: usize, form: &'a Schema, name: String) -> Variant {
        let (item, target) = (&self.items[union], self.target(form));
        let held = match target {
            // As a `Value`, it would take the JSON of the other forms too.
            Target::Plain(Schema { kind: Kind::Map(values), .. }) => self.map_type(values, item),
            _ => self.value_type(form, item),
        };
        let identity = match (target, target.item().map(|held| self.items[held].form)) {
            (Target::Format(substitute), _) | (_, Some(Form::Replaced(substitute))) => {
                self.substitutes.written(substitute).to_owned()
            }
            _ => held.text.clone(),
        };
        Variant { name, held, identity, is_boxed: target.item().is_some_and(|held| self.is_boxed(union, held)) }
    }
}

/// `From` for each type that only one variant holds, and for the literals that lead to it.
fn write_conversions(union: &str, variants: &[Variant], code: &mut String) {
    let holders = |identity: &str| variants.iter().filter(|variant| variant.identity == identity).count();
    // Two lists of the user's types may be one type under two names, and only rustc could tell.
    let is_known = |variant: &&Variant| !(variant.held.is_foreign && variant.held.text.ends_with('>'));
    for variant in variants.iter().filter(is_known).filter(|variant| holders(&variant.identity) == 1) {
        let mut write = |from: &str, value: &str| {
            emit!(code, "impl ::core::convert::From<{from}> for {union} {{\n#[inline]\n");
            emit!(code, "fn from(value: {from}) -> Self {{\nSelf::{}({value})\n}}\n}}\n", variant.name);
        };
        let boxed = format!("{BOX}::new(value)");
        write(&variant.held.text, if variant.is_boxed { &boxed } else { "value" });
        let literals: &[_] = match variant.held.text.as_str() {
            "String" => &["&str"],
            "__matimo::Number" => &["f64", "i64"],
            _ => &[],
        };
        literals.iter().filter(|from| holders(from) == 0).for_each(|from| write(from, "value.into()"));
    }
}
