//! How the shared code reaches into a value whose type it doesn't know.

use std::fmt::Debug;
use std::str::FromStr;

use serde_json::Value;

use super::{Binary, Nullable, Number};

/// A type that a parameter or an output can have.
///
/// Each method costs a program some hundred bytes for every type, so there is one to read and one
/// to write. They take a callback, which lets a struct lend all its fields at once.
pub trait Data: Writable {
    /// The value that decoding starts from.
    fn blank() -> Self
    where
        Self: Sized;

    /// Shows the value to `reader`.
    fn read(&self, reader: Reader<'_>);
}

/// The half of [`Data`] that a call needs of its `Params`.
pub trait Writable {
    /// Lends the value to `writer`. An absent one is blank until the writer says what it found.
    fn write(&mut self, writer: Writer<'_>) -> Found;
}

/// Is called once, by [`Data::read`].
pub type Reader<'a> = &'a mut dyn FnMut(View<'_>);

/// Is called once, by [`Writable::write`].
pub type Writer<'a> = &'a mut dyn FnMut(Place<'_>) -> Found;

/// A [`Data`] value, to read.
#[allow(missing_docs)]
pub enum View<'a> {
    Absent,
    Null,
    /// A value inside the variant of this name, of an `Option` or a [`Nullable`].
    Inside(&'static str, &'a dyn Data),
    Text(&'a str),
    Choice(&'a str, &'a dyn Debug),
    Boolean(bool),
    Number(Number),
    Binary(&'a Binary),
    Json(&'a Value),
    List(&'a dyn List),
    Record(&'static Shape, &'a [&'a dyn Data]),
}

/// A [`Data`] value, to write.
#[allow(missing_docs)]
pub enum Place<'a> {
    Text(&'a mut String),
    Choice(&'a mut dyn Choice),
    Boolean(&'a mut bool),
    Integer(&'a mut i64),
    Number(&'a mut Number),
    Binary(&'a mut Binary),
    Json(&'a mut Value),
    List(&'a mut dyn List),
    Record(&'static Shape, &'a mut [&'a mut dyn Data]),
}

/// What a [`Writer`] had for a place.
#[derive(Clone, Copy, PartialEq)]
pub enum Found {
    /// A value, which the place now holds.
    Fit,
    /// `null`, which the place now holds since it takes any JSON.
    JsonNull,
    /// `null`, which the place can't hold.
    Null,
    /// Any other value that it can't hold.
    Misfit,
}

/// Gives what `look` makes of a value.
pub(super) fn view<R>(data: &dyn Data, look: impl FnOnce(View<'_>) -> R) -> R {
    let (mut look, mut seen) = (Some(look), None);
    data.read(&mut |view| seen = look.take().map(|look| look(view)));
    seen.expect("a reader is called once")
}

/// Whether this is an optional field that has no value.
pub(super) fn is_absent(data: &dyn Data) -> bool {
    view(data, |view| matches!(view, View::Absent))
}

/// A generated struct. Its [`Data`] methods come from a generic impl, because that is compiled
/// once for each type that is used, and an `#[inline]` function again in every codegen unit.
pub trait Record {
    /// Its name and fields.
    const SHAPE: &'static Shape;

    /// The struct with every field blank.
    fn empty() -> Self;

    /// Shows its [`View::Record`].
    fn read_fields(&self, reader: Reader<'_>);

    /// Lends its [`Place::Record`].
    fn write_fields(&mut self, writer: Writer<'_>) -> Found;
}

/// What a [`Record`] looks like. Names are joined, since each string would need a relocation.
pub struct Shape {
    /// The struct's name and then its fields' names in Rust, separated by spaces.
    pub names: &'static str,
    /// The fields' names in JSON, with nothing between them.
    pub keys: &'static str,
    /// The length of each of those names.
    pub lengths: &'static [u32],
    /// Input is decoded strictly, and output leniently.
    pub strict: bool,
}

impl Shape {
    /// The fields' names in JSON.
    pub(super) fn keys(&self) -> impl Iterator<Item = &'static str> {
        self.lengths.iter().scan(self.keys, |rest, &length| {
            let (key, after) = rest.split_at(length as usize);
            *rest = after;
            Some(key)
        })
    }

    /// The position of the field with this name in JSON.
    #[inline]
    pub(super) fn position(&self, key: &str) -> Option<usize> {
        let (keys, key, mut end) = (self.keys.as_bytes(), key.as_bytes(), 0);
        self.lengths.iter().position(|&length| {
            let start = end;
            end += length as usize;
            // Keys are short, and most differ in their first byte, so a call to `memcmp` costs more.
            length as usize == key.len() && keys[start..end].iter().zip(key).all(|(known, given)| known == given)
        })
    }
}

/// A generated enum.
pub trait Choice {
    /// Becomes the variant for `text`, if there is one.
    fn choose(&mut self, text: &str) -> Found;
}

impl<T: FromStr> Choice for T {
    fn choose(&mut self, text: &str) -> Found {
        text.parse().map(|variant| *self = variant).map_or(Found::Misfit, |()| Found::Fit)
    }
}

/// A `Vec` of [`Data`].
pub trait List {
    /// The item at a position.
    fn item(&self, index: usize) -> Option<&dyn Data>;

    /// The same, to write.
    fn item_mut(&mut self, index: usize) -> Option<&mut dyn Data>;

    /// Adds a blank item and returns it.
    fn grow(&mut self) -> &mut dyn Data;

    /// Removes the last item.
    fn shrink(&mut self);
}

pub(super) fn items(list: &dyn List) -> impl Iterator<Item = &dyn Data> {
    (0..).map_while(|index| list.item(index))
}

impl<T: Data> List for Vec<T> {
    fn item(&self, index: usize) -> Option<&dyn Data> {
        Some(self.get(index)?)
    }

    fn item_mut(&mut self, index: usize) -> Option<&mut dyn Data> {
        Some(self.get_mut(index)?)
    }

    fn grow(&mut self) -> &mut dyn Data {
        self.push_mut(T::blank())
    }

    fn shrink(&mut self) {
        self.pop();
    }
}

impl<T: Record> Data for T {
    fn blank() -> Self {
        T::empty()
    }

    fn read(&self, reader: Reader<'_>) {
        self.read_fields(reader);
    }
}

impl<T: Record> Writable for T {
    fn write(&mut self, writer: Writer<'_>) -> Found {
        self.write_fields(writer)
    }
}

macro_rules! plain_data {
    ($($(<$item:ident>)? $place:ident($type:ty) => |$value:ident| $view:expr;)*) => {$(
        impl$(<$item: Data>)? Data for $type {
            #[inline]
            fn blank() -> Self {
                Self::default()
            }

            fn read(&self, reader: Reader<'_>) {
                let $value = self;
                reader($view);
            }
        }

        impl$(<$item: Data>)? Writable for $type {
            fn write(&mut self, writer: Writer<'_>) -> Found {
                writer(Place::$place(self))
            }
        }
    )*};
}

plain_data! {
    Text(String) => |text| View::Text(text);
    Boolean(bool) => |flag| View::Boolean(*flag);
    Integer(i64) => |integer| View::Number((*integer).into());
    Number(Number) => |number| View::Number(*number);
    Binary(Binary) => |bytes| View::Binary(bytes);
    Json(Value) => |value| View::Json(value);
    <T> List(Vec<T>) => |list| View::List(list);
}

impl<T: Data> Data for Option<T> {
    fn blank() -> Self {
        None
    }

    fn read(&self, reader: Reader<'_>) {
        reader(match self {
            Some(value) => View::Inside("Some", value),
            None => View::Absent,
        });
    }
}

impl<T: Data> Writable for Option<T> {
    fn write(&mut self, writer: Writer<'_>) -> Found {
        let found = self.get_or_insert_with(T::blank).write(writer);
        if found != Found::Fit {
            *self = None;
        }
        if found == Found::Misfit { found } else { Found::Fit }
    }
}

impl<T: Data> Data for Nullable<T> {
    fn blank() -> Self {
        Self::Null
    }

    fn read(&self, reader: Reader<'_>) {
        reader(match self {
            Self::Value(value) => View::Inside("Value", value),
            Self::Null => View::Null,
        });
    }
}

impl<T: Data> Writable for Nullable<T> {
    fn write(&mut self, writer: Writer<'_>) -> Found {
        let mut value = if let Self::Value(value) = std::mem::replace(self, Self::Null) { Some(value) } else { None };
        let found = value.write(writer);
        *self = value.into();
        found
    }
}
