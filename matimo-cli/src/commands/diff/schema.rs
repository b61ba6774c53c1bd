//! Changes to parameters, outputs and named types.
//!
//! Typed callers are taken to use setters, so what only a struct literal would notice is harmless.

use std::collections::{HashMap, HashSet, VecDeque};

use matimo_spec::naming::field_names;
use matimo_spec::{Field, Kind, NamedType, Schema, TypeId, Types};
use serde_json::Value;

use super::changes::{AGENTS, CALLERS, Changes, NOBODY, Pair, RUST, SAFETY, Side, pair_up};
use super::values::{choices, constraints, is_enum};

/// Compares schemas. Two named types are compared once, however many tools use them, and after the tools.
pub struct Schemas<'a> {
    old: &'a Types,
    new: &'a Types,
    waiting: VecDeque<(TypeId, TypeId, Side)>,
    /// The pairs that a reference has led to, by address.
    seen: HashSet<(*const Schema, *const Schema, Side)>,
}

/// Where a schema is used.
#[derive(Clone)]
pub struct Place {
    side: Side,
    is_in_type: bool,
    path: String,
}

impl Place {
    pub fn of_tool(side: Side) -> Self {
        Self { side, is_in_type: false, path: String::new() }
    }

    fn then(&self, step: &str) -> Self {
        Self { path: format!("{}{step}", self.path).trim_start_matches('.').to_owned(), ..*self }
    }

    fn label(&self) -> String {
        match (self.side, &*self.path) {
            (_, "") if self.is_in_type => "the type".to_owned(),
            (_, path) if self.is_in_type => format!("its `{path}`"),
            (Side::Input, path) => format!("the parameter `{path}`"),
            (Side::Output, "") => "the output".to_owned(),
            (Side::Output, path) => format!("the output's `{path}`"),
        }
    }
}

fn rust_path(named: &NamedType) -> String {
    format!("{}::{}", named.module.join("::"), named.name)
}

impl<'a> Schemas<'a> {
    pub fn new(old: &'a Types, new: &'a Types) -> Self {
        Self { old, new, waiting: VecDeque::new(), seen: HashSet::new() }
    }

    /// Compares the named types that the tools led to, and the shared ones that only Rust code can use.
    pub fn named_types(mut self, changes: &mut Changes) {
        let (old, new) = (self.old, self.new);
        self.compare_waiting(changes);
        let now: HashMap<_, _> = new.iter().map(|(id, named)| (rust_path(named), (id, named))).collect();
        for (id, was) in old.iter().filter(|(_, named)| named.module.last().is_some_and(|module| module == "types")) {
            changes.subject = rust_path(was);
            let is_compared = |now: &NamedType| self.seen.contains(&(&was.schema, &now.schema, Side::Input));
            match now.get(&changes.subject) {
                Some((_, now)) if is_compared(now) => {}
                Some((now, _)) => self.enqueue(id, *now, Side::Output),
                None => changes.add(RUST, "the type is removed"),
            }
        }
        self.compare_waiting(changes);
    }

    fn enqueue(&mut self, old: TypeId, new: TypeId, side: Side) {
        if let (Some(was), Some(now)) = (self.old.get(old), self.new.get(new))
            && self.seen.insert((&was.schema, &now.schema, side))
        {
            self.waiting.push_back((old, new, side));
        }
    }

    fn compare_waiting(&mut self, changes: &mut Changes) {
        while let Some((old, new, side)) = self.waiting.pop_front() {
            let (Some(was), Some(now)) = (self.old.get(old), self.new.get(new)) else { continue };
            changes.subject = rust_path(now);
            self.compare(&was.schema, &now.schema, &Place { side, is_in_type: true, path: String::new() }, changes);
        }
    }

    pub fn fields(&mut self, old: &[Field], new: &[Field], parent: &Place, changes: &mut Changes) {
        let side = parent.side;
        let named = |fields| field_names(fields).into_iter().zip(fields).collect::<Vec<(String, &Field)>>();
        let (old, new) = (named(old), named(new));
        for pair in pair_up(&old, &new, |(_, field)| field.name.clone(), |(rust, _)| rust.clone()) {
            let (Pair::Removed((_, field)) | Pair::Added((_, field)) | Pair::Kept(_, (_, field))) = pair;
            let place = parent.then(&format!(".{}", field.name));
            let label = place.label();
            match pair {
                Pair::Removed(_) => changes.add(side.harm(true, true), format!("{label} is removed")),
                Pair::Added(_) if field.required => {
                    // Generated code fills in a constant, and a reply's new field is only more to read.
                    let must_be_set = side == Side::Input && self.new.resolve(&field.schema).constant().is_none();
                    changes.add(side.harm(must_be_set, true), format!("{label} is new and required"));
                }
                Pair::Added((rust, _)) if side == Side::Input && old.iter().any(|other| clears(rust, other)) => {
                    changes.add(RUST, format!("{label} is new, and takes `{rust}` from the setter that sends a `null`"))
                }
                Pair::Added(_) => changes.add(NOBODY, format!("{label} is new")),
                Pair::Kept((old_rust, old), (new_rust, new)) => {
                    if old.name != new.name {
                        changes.add(side.harm(false, true), format!("{label} was named `{}`", old.name));
                    }
                    if old_rust != new_rust {
                        changes.add(RUST, format!("{label} is `{new_rust}` in Rust, and was `{old_rust}`"));
                    }
                    match side {
                        Side::Input => usage(old, new, &label, changes),
                        Side::Output => presence(old, new, &label, changes),
                    }
                    self.compare(&old.schema, &new.schema, &place, changes);
                }
            }
        }
    }

    pub fn compare(&mut self, old: &Schema, new: &Schema, place: &Place, changes: &mut Changes) {
        let (label, side) = (place.label(), place.side);
        if old.description != new.description || old.format != new.format || old.examples != new.examples {
            changes.add(NOBODY, format!("{label} is described differently"));
        }
        if old.nullable != new.nullable {
            // In a list or map it changes the Rust type either way.
            let rust = place.path.ends_with([']', '*']) || side == Side::Input && old.nullable;
            let now = if new.nullable { "may now" } else { "may no longer" };
            changes.add(side.harm(rust, old.nullable), format!("{label} {now} be `null`"));
        }
        let (old_types, new_types) = (self.old, self.new);
        let name = |types: &Types, schema: &Schema| match schema.kind {
            Kind::Ref(id) => types.get(id).map(rust_path),
            _ => None,
        };
        let (was, now) = (old_types.resolve(old), new_types.resolve(new));
        let names = [name(old_types, old), name(new_types, new)];
        if names[0] != names[1] {
            let [before, after] = names.map(|name| name.map_or("its own type".to_owned(), |name| format!("`{name}`")));
            // Any other named type is an alias in Rust.
            let is_nominal = matches!(was.kind, Kind::Object(_) | Kind::Union(_)) || is_enum(was);
            changes.add(side.harm(is_nominal, false), format!("{label} changes from {before} to {after}"));
        }
        match (&old.kind, &new.kind) {
            (Kind::Ref(old), Kind::Ref(new)) => self.enqueue(*old, *new, side),
            (Kind::Ref(_), _) | (_, Kind::Ref(_)) if !self.seen.insert((was, now, side)) => {}
            _ => self.insides(was, now, place, changes),
        }
    }

    /// Neither schema is a reference.
    fn insides(&mut self, old: &Schema, new: &Schema, place: &Place, changes: &mut Changes) {
        let (label, side) = (place.label(), place.side);
        match (&old.kind, &new.kind) {
            (Kind::Array(old), Kind::Array(new)) => self.compare(old, new, &place.then("[]"), changes),
            (Kind::Map(was), Kind::Map(now)) if was.is_any() == now.is_any() => {
                self.compare(was, now, &place.then(".*"), changes);
            }
            (Kind::Map(_), Kind::Map(now)) if now.is_any() => {
                return changes.add(RUST, format!("{label} changes from map to free-form object"));
            }
            (Kind::Object(was), Kind::Object(now)) if was.is_empty() == now.is_empty() => {
                self.fields(was, now, place, changes);
                match (&old.additional, &new.additional) {
                    (Some(was), Some(now)) => self.compare(was, now, &place.then(".*"), changes),
                    (Some(_), None) => {
                        changes.add(side.harm(true, true), format!("{label} may no longer have other keys"))
                    }
                    (None, Some(_)) => changes.add(NOBODY, format!("{label} may now have other keys")),
                    (None, None) => {}
                }
            }
            (Kind::Union(_), _) | (_, Kind::Union(_)) if !old.is_any() && !new.is_any() => {
                return self.forms(old, new, place, changes);
            }
            (was, now) if was == now => {}
            _ => return retyped(old, new, &label, side, changes),
        }
        if old.is_const != new.is_const {
            let now = if new.is_const { "now" } else { "no longer" };
            changes.add(RUST, format!("{label} is {now} a constant, which Rust code does not set"));
        }
        choices(old, new, &label, side, changes);
        if side == Side::Input {
            constraints(old, new, &label, changes);
        }
    }

    /// One of the two is a union, and any other schema counts as a union of one form.
    fn forms(&mut self, old: &Schema, new: &Schema, place: &Place, changes: &mut Changes) {
        let (label, side) = (place.label(), place.side);
        let is_union = |schema: &Schema| matches!(schema.kind, Kind::Union(_));
        changes.flag(
            (is_union(old), is_union(new)),
            (RUST, &format!("{label} is now a union")),
            (RUST, &format!("{label} is no longer a union")),
        );
        let (was, now) = (named_forms(self.old, old), named_forms(self.new, new));
        for pair in pair_up(&was, &now, |form| form.variant.clone(), |form| form.shape.clone()) {
            match pair {
                Pair::Removed(form) => {
                    changes.add(side.harm(true, true), format!("{label} loses the form `{}`", form.variant));
                }
                Pair::Added(form) => changes.add(NOBODY, format!("{label} gains the form `{}`", form.variant)),
                Pair::Kept(was, now) => {
                    if was.variant != now.variant {
                        changes.add(RUST, format!("the form `{}` of {label} is now `{}`", was.variant, now.variant));
                    }
                    if let Some(lost) = was.tags.iter().find(|tag| !now.tags.is_empty() && !now.tags.contains(tag)) {
                        let message = format!("{lost} no longer selects the form `{}` of {label}", now.variant);
                        changes.add(side.harm(true, true), message);
                    }
                    self.compare(was.schema, now.schema, &place.then(&format!("({})", now.variant)), changes);
                }
            }
        }
    }
}

struct Form<'s> {
    schema: &'s Schema,
    /// What its Rust variant is named after.
    variant: String,
    tags: &'s [Value],
    /// What it is recognised by if its name changes.
    shape: String,
}

fn named_forms<'s>(types: &'s Types, schema: &'s Schema) -> Vec<Form<'s>> {
    let forms = if let Kind::Union(forms) = &schema.kind { &forms[..] } else { std::slice::from_ref(schema) };
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut counts = HashMap::new();
    let form = |(position, form): (usize, &'s Schema)| {
        let tags = schema.discriminator.as_ref().map_or(&[][..], |it| &it.values[position]);
        let kind = type_name(&types.resolve(form).kind);
        let mut variant = match (&form.kind, tags.first(), &form.choices[..]) {
            (Kind::Ref(id), ..) => types.get(*id).map(|named| named.name.clone()).unwrap_or_default(),
            (_, Some(tag), _) => word(tag),
            _ if !form.title.is_empty() => form.title.clone(),
            (_, _, [only]) => word(only),
            _ => kind.to_owned(),
        };
        let count = counts.entry(variant.clone()).and_modify(|count| *count += 1).or_insert(1);
        variant.extend((*count > 1).then(|| format!(" {count}")));
        Form { schema: form, variant, tags, shape: format!("{kind} {}", tags.first().map(word).unwrap_or_default()) }
    };
    forms.iter().enumerate().map(form).collect()
}

/// A reply's field is a plain value in Rust only if it is always there and never `null`.
fn presence(old: &Field, new: &Field, label: &str, changes: &mut Changes) {
    let is_plain = |field: &Field| field.required && !field.schema.nullable;
    changes.flag(
        (is_plain(old), is_plain(new)),
        (RUST, &format!("{label} is no longer an `Option` in Rust")),
        (RUST, &format!("{label} is now an `Option` in Rust")),
    );
}

/// Whether this is the name of the setter that makes a field `null`.
fn clears(setter: &str, (rust, field): &(String, &Field)) -> bool {
    field.schema.nullable && setter.strip_prefix("clear_") == Some(rust.trim_start_matches('_'))
}

fn usage(old: &Field, new: &Field, label: &str, changes: &mut Changes) {
    let mut flag = |states, on: (_, &str), off: (_, &str)| {
        changes.flag(states, (on.0, &format!("{label} {}", on.1)), (off.0, &format!("{label} {}", off.1)));
    };
    flag((old.required, new.required), (CALLERS, "is now required"), (NOBODY, "is now optional"));
    flag(
        (old.path_segments, new.path_segments),
        (SAFETY, "may now span path segments"),
        (CALLERS, "is now one path segment"),
    );
    flag(
        (old.default_setting.is_some(), new.default_setting.is_some()),
        (NOBODY, "now defaults to a setting"),
        (CALLERS, "no longer defaults to a setting"),
    );
    flag(
        (old.allow_flag, new.allow_flag),
        (SAFETY, "may now start with `-`"),
        (CALLERS, "may no longer start with `-`"),
    );
    if !old.required && !old.schema.nullable && new.schema.nullable {
        changes.add(AGENTS, format!("{label} now sends a `null` that used to mean \"leave it out\""));
    }
    if old.schema.default != new.schema.default {
        let [was, now] = [old, new].map(|it| it.schema.default.as_ref().map_or("none".to_owned(), Value::to_string));
        // A call that leaves it out now asks for something else.
        let breaks = if old.required { NOBODY } else { CALLERS };
        changes.add(breaks, format!("the default of {label} changes from {was} to {now}"));
    }
    if old.style != new.style {
        changes.add(NOBODY, format!("{label} is written in another style"));
    }
}

fn retyped(old: &Schema, new: &Schema, label: &str, side: Side, changes: &mut Changes) {
    let is_value = |kind: &Kind| match kind {
        Kind::Object(fields) => fields.is_empty(),
        Kind::Map(values) => values.is_any(),
        kind => *kind == Kind::Any,
    };
    let is_bounded = !new.choices.is_empty() || new.pattern.is_some() || new.min.is_some() || new.max.is_some();
    let (setter_takes_it, takes_old_values) = match (&old.kind, &new.kind) {
        (Kind::Integer, Kind::Number) => (true, true),
        (Kind::String | Kind::Integer | Kind::Boolean, Kind::Any) => (!is_enum(old), true),
        (_, Kind::Any) | (Kind::Integer | Kind::Binary, Kind::String) => (false, true),
        (Kind::Object(_), Kind::Map(values)) => (false, values.is_any()),
        _ => (false, false),
    };
    let compiles = is_value(&old.kind) && is_value(&new.kind) || side == Side::Input && setter_takes_it;
    let is_widened_number = old.kind == Kind::Integer && new.kind == Kind::Number;
    let refuses = side == Side::Input && (!takes_old_values || is_bounded && !is_widened_number);
    let message = format!("{label} changes from {} to {}", type_name(&old.kind), type_name(&new.kind));
    changes.add(side.harm(!compiles || refuses, refuses), message);
    if is_widened_number && side == Side::Input {
        choices(old, new, label, side, changes);
        constraints(old, new, label, changes);
    }
}

fn type_name(kind: &Kind) -> &'static str {
    match kind {
        Kind::Binary => "binary",
        Kind::Map(values) if values.is_any() => "free-form object",
        Kind::Map(_) => "map",
        kind => kind.name(),
    }
}
