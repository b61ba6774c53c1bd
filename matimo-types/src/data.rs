//! How the shared code reads and builds a value whose type it doesn't know.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::mem::discriminant;
use std::str::FromStr;

use serde_json::Value;

use crate::misfit::Misfit;
use crate::values::{Binary, Nullable, Number};

/// A type that a parameter or an output can have.
///
/// Each method costs rustc some kilobytes for every generated type, so there is one to read and one
/// to build. They take a callback, which lets a struct lend all its fields at once.
pub trait Data: Sized {
    /// For a `Params`, the name of its tool.
    const TOOL_NAME: &str = "";

    /// Shows the value to `reader`.
    fn read(&self, reader: Reader<'_>);

    /// Lends `writer` a place to fill, and makes the value if it does.
    fn build(writer: Writer<'_>) -> Option<Self>;

    /// The value that stands for `null`, if there is one.
    fn null() -> Option<Self> {
        None
    }

    /// The value of a field that is left out, if there is one.
    fn absent() -> Option<Self> {
        None
    }
}

/// [`Data::read`] as a trait object.
pub trait Show {
    /// Shows the value to `reader`.
    fn show(&self, reader: Reader<'_>);
}

impl<T: Data> Show for T {
    fn show(&self, reader: Reader<'_>) {
        self.read(reader);
    }
}

/// What [`Data::read`] shows a value to. As an alias, it would cost rustc more in each signature.
pub struct Reader<'a>(&'a mut dyn FnMut(View<'_>));

impl Reader<'_> {
    /// Looks at the value.
    #[inline]
    pub fn see(self, view: View<'_>) {
        self.0(view);
    }

    /// Looks at a [`View::Record`].
    #[inline]
    pub fn see_record(self, names: &'static str, keys: &'static str, fields: &[&dyn Show]) {
        self.0(View::Record(names, keys, fields));
    }
}

/// Is called once, by [`Data::build`], and says whether it filled the place.
pub type Writer<'a> = &'a mut dyn FnMut(Place<'_>) -> bool;

/// Builds one variant of a union.
pub type Builder<T> = fn(Writer<'_>) -> Option<T>;

/// A value, to read.
#[allow(missing_docs)]
pub enum View<'a> {
    Absent,
    Null,
    /// A value inside the variant or newtype of this name.
    Inside(&'static str, &'a dyn Show),
    /// The same for a union's variant, with the discriminator's name and the values that select it.
    Form(&'static str, &'a dyn Show, &'static str, &'static [&'static str]),
    /// A union's variant that holds nothing: its name and its JSON.
    Const(&'static str, &'static str),
    Text(&'a str),
    Choice(&'a str, &'a dyn Debug),
    Boolean(bool),
    Number(Number),
    Binary(&'a Binary),
    Json(&'a Value),
    /// A value of the user's own type that has no JSON, and why.
    Invalid(&'a str),
    List(&'a mut dyn Iterator<Item = &'a dyn Show>),
    Map(&'a mut dyn Iterator<Item = (&'a String, &'a dyn Show)>),
    /// The struct's name and its fields' names in Rust, separated by spaces; its keys; its fields.
    Record(&'static str, &'static str, &'a [&'a dyn Show]),
}

/// Gives what `look` makes of a value.
pub(crate) fn view<R>(value: &dyn Show, look: impl FnOnce(View<'_>) -> R) -> R {
    let (mut look, mut seen) = (Some(look), None);
    value.show(Reader(&mut |view| seen = look.take().map(|look| look(view))));
    seen.expect("a reader is called once")
}

/// A value, to write.
#[allow(missing_docs)]
pub enum Place<'a> {
    Text(&'a mut String),
    /// Picks an enum's variant, and says whether it is one that the definition lists.
    Choice(&'a mut dyn FnMut(&str) -> Option<bool>),
    Boolean(&'a mut bool),
    Integer(&'a mut i64),
    Number(&'a mut Number),
    Binary(&'a mut Binary),
    Json(&'a mut Value),
    /// Takes only this JSON.
    Const(&'static str),
    /// Reads the user's own type from JSON text.
    Foreign(&'a mut dyn FnMut(&str) -> Result<(), Misfit>),
    List(&'a mut dyn Slot),
    /// The keys, and a value for each.
    Map(&'a mut Vec<String>, &'a mut dyn Slot),
    /// The struct's keys, and its fields.
    Record(&'static str, &'a mut dyn Slots),
    /// The union, and a builder for the variant at each position.
    Union(&'static Union, &'a mut dyn FnMut(usize, Writer<'_>) -> bool),
}

/// What a generated union looks like.
pub struct Union {
    /// Its Rust path, which no other union has.
    pub path: &'static str,
    /// The property that tells its forms apart; empty if there is none.
    pub discriminator: &'static str,
    /// For each form, the discriminator's values that select it, as JSON.
    pub tags: &'static [&'static [&'static str]],
    /// Whether a last variant, after the forms, takes any other JSON.
    pub is_open: bool,
}

/// Where a decoded value goes: a field, which holds one, or a list, which gains one.
pub trait Slot {
    /// Builds a value with `writer`.
    fn fill(&mut self, writer: Writer<'_>);

    /// Takes `null`, if its type can.
    fn fill_null(&mut self) -> bool;

    /// Whether it holds a value.
    fn is_filled(&self) -> bool;
}

/// The fields of a struct that is being decoded.
pub trait Slots {
    /// The field at a position.
    fn slot(&mut self, index: usize) -> &mut dyn Slot;
}

impl<T: Data> Slot for Option<T> {
    fn fill(&mut self, writer: Writer<'_>) {
        *self = T::build(writer);
    }

    fn fill_null(&mut self) -> bool {
        *self = T::null();
        self.is_some()
    }

    fn is_filled(&self) -> bool {
        self.is_some()
    }
}

impl<T: Data> Slot for Vec<T> {
    fn fill(&mut self, writer: Writer<'_>) {
        if let Some(item) = T::build(writer) {
            self.push(item);
        }
    }

    fn fill_null(&mut self) -> bool {
        let Some(item) = T::null() else { return false };
        self.push(item);
        true
    }

    fn is_filled(&self) -> bool {
        true
    }
}

/// [`Data::build`] for a generated enum, given its variant `Other` if it has one.
pub fn build_choice<T: FromStr>(writer: Writer<'_>, other: Option<fn(String) -> T>) -> Option<T> {
    let mut chosen = None;
    writer(Place::Choice(&mut |text| {
        let variant = discriminant(chosen.insert(text.parse().ok()?));
        Some(other.is_none_or(|other| variant != discriminant(&other(String::new()))))
    }));
    chosen
}

/// [`Data::build`] for a generated union. Of the variants that are built, the last stands.
pub fn build_union<T>(writer: Writer<'_>, union: &'static Union, variants: &[Builder<T>]) -> Option<T> {
    let mut chosen = None;
    let is_filled = writer(Place::Union(union, &mut |index, writer| {
        variants[index](writer).map(|variant| chosen = Some(variant)).is_some()
    }));
    chosen.filter(|_| is_filled)
}

macro_rules! plain_data {
    ($($(<$item:ident>)? $place:ident($type:ty) => |$value:ident| $view:expr $(, null: $null:expr)?;)*) => {$(
        impl$(<$item: Data>)? Data for $type {
            fn read(&self, reader: Reader<'_>) {
                let $value = self;
                reader.see($view);
            }

            #[inline]
            fn build(writer: Writer<'_>) -> Option<Self> {
                let mut value = Self::default();
                if writer(Place::$place(&mut value)) { Some(value) } else { None }
            }

            $(fn null() -> Option<Self> {
                Some($null)
            })?
        }
    )*};
}

plain_data! {
    Text(String) => |text| View::Text(text);
    Boolean(bool) => |flag| View::Boolean(*flag);
    Integer(i64) => |integer| View::Number((*integer).into());
    Number(Number) => |number| View::Number(*number);
    Binary(Binary) => |bytes| View::Binary(bytes);
    Json(Value) => |value| View::Json(value), null: Value::Null;
    <T> List(Vec<T>) => |list| View::List(&mut list.iter().map(|item| item as &dyn Show));
}

impl<T: Data> Data for BTreeMap<String, T> {
    fn read(&self, reader: Reader<'_>) {
        reader.see(View::Map(&mut self.iter().map(|(key, value)| (key, value as &dyn Show))));
    }

    fn build(writer: Writer<'_>) -> Option<Self> {
        let (mut keys, mut values) = (Vec::new(), Vec::<T>::new());
        writer(Place::Map(&mut keys, &mut values)).then(|| keys.into_iter().zip(values).collect())
    }
}

impl<T: Data> Data for Box<T> {
    fn read(&self, reader: Reader<'_>) {
        T::read(self, reader);
    }

    fn build(writer: Writer<'_>) -> Option<Self> {
        T::build(writer).map(Self::new)
    }
}

impl<T: Data> Data for Option<T> {
    fn read(&self, reader: Reader<'_>) {
        reader.see(match self {
            Some(value) => View::Inside("Some", value),
            None => View::Absent,
        });
    }

    fn build(writer: Writer<'_>) -> Option<Self> {
        T::build(writer).map(Some)
    }

    fn null() -> Option<Self> {
        Some(T::null())
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

impl<T: Data> Data for Nullable<T> {
    fn read(&self, reader: Reader<'_>) {
        reader.see(match self {
            Self::Value(value) => View::Inside("Value", value),
            Self::Null => View::Null,
        });
    }

    fn build(writer: Writer<'_>) -> Option<Self> {
        T::build(writer).map(Self::Value)
    }

    fn null() -> Option<Self> {
        Some(Self::Null)
    }
}
