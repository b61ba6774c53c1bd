//! Parameter types that Rust has no exact match for.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

/// A JSON `number`: any 64-bit integer exactly, or a float. Every numeric type converts to it,
/// and a whole value is written without `.0`.
#[derive(Clone, Copy, PartialEq)]
pub struct Number(Repr);

#[derive(Clone, Copy, PartialEq)]
enum Repr {
    Signed(i64),
    /// Above `i64::MAX`.
    Unsigned(u64),
    Float(f64),
}

impl Number {
    /// A float from a JSON parser, which past 2^53 may be a rounded integer and so stays a float.
    pub(crate) fn parsed(float: f64) -> Self {
        if float.abs() < 2_f64.powi(53) { float.into() } else { Self(Repr::Float(float)) }
    }

    pub(crate) fn from_json(number: &serde_json::Number) -> Self {
        let integer = number.as_i64().map(Self::from).or(number.as_u64().map(Self::from));
        integer.unwrap_or_else(|| Self::parsed(number.as_f64().unwrap_or(f64::NAN)))
    }

    /// The number, if it is an integer in range.
    pub fn as_i64(self) -> Option<i64> {
        if let Repr::Signed(integer) = self.0 { Some(integer) } else { None }
    }

    /// The number, if it is an integer in range.
    pub fn as_u64(self) -> Option<u64> {
        if let Repr::Unsigned(integer) = self.0 { Some(integer) } else { self.as_i64()?.try_into().ok() }
    }

    /// The nearest float.
    pub fn as_f64(self) -> f64 {
        match self.0 {
            Repr::Signed(integer) => integer as f64,
            Repr::Unsigned(integer) => integer as f64,
            Repr::Float(float) => float,
        }
    }

    /// Whether it is held as an exact integer.
    pub fn is_integer(self) -> bool {
        !matches!(self.0, Repr::Float(_))
    }
}

impl Default for Number {
    fn default() -> Self {
        Self(Repr::Signed(0))
    }
}

macro_rules! number_from {
    ($($narrow:ty)* => $wide:ty) => {$(
        impl From<$narrow> for Number {
            fn from(integer: $narrow) -> Self {
                (integer as $wide).into()
            }
        }
    )*};
}

number_from!(i8 i16 i32 isize => i64);
number_from!(u8 u16 u32 usize => u64);

impl From<i64> for Number {
    fn from(integer: i64) -> Self {
        Self(Repr::Signed(integer))
    }
}

impl From<u64> for Number {
    fn from(integer: u64) -> Self {
        Self(integer.try_into().map_or(Repr::Unsigned(integer), Repr::Signed))
    }
}

impl From<f64> for Number {
    fn from(float: f64) -> Self {
        match float.fract() == 0.0 {
            true if (0.0..2_f64.powi(64)).contains(&float) => (float as u64).into(),
            true if (-(2_f64.powi(63))..0.0).contains(&float) => (float as i64).into(),
            _ => Self(Repr::Float(float)),
        }
    }
}

impl From<f32> for Number {
    /// Through its decimal form, so that `0.1` does not become `0.10000000149011612`.
    fn from(float: f32) -> Self {
        float.to_string().parse().unwrap_or(f64::from(float)).into()
    }
}

impl From<Number> for Value {
    /// NaN and the infinities become text, which validation then refuses by name.
    fn from(number: Number) -> Self {
        match number.0 {
            Repr::Signed(integer) => integer.into(),
            Repr::Unsigned(integer) => integer.into(),
            Repr::Float(float) if float.is_finite() => float.into(),
            Repr::Float(float) => float.to_string().into(),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Repr::Signed(integer) => integer.fmt(f),
            Repr::Unsigned(integer) => integer.fmt(f),
            Repr::Float(float) => float.fmt(f),
        }
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Repr::Float(float) if !float.is_finite() => {
                Err(serde::ser::Error::custom(format_args!("{float} is not a JSON number")))
            }
            _ => Value::from(*self).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        serde_json::Number::deserialize(deserializer).map(|number| Self::from_json(&number))
    }
}

/// The value of a `nullable` parameter, for which `null` is sent and is not the same as absent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Nullable<T> {
    /// `null`.
    Null,
    /// Any other value.
    Value(T),
}

impl<T> From<Option<T>> for Nullable<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Self::Value)
    }
}

impl<T: Serialize> Serialize for Nullable<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Value(value) => serializer.serialize_some(value),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Nullable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Option::deserialize(deserializer).map(Self::from)
    }
}

/// The bytes of a `format: binary` parameter. In JSON they are base64 text.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Binary(pub Vec<u8>);

impl<T: Into<Vec<u8>>> From<T> for Binary {
    fn from(bytes: T) -> Self {
        Self(bytes.into())
    }
}

impl fmt::Debug for Binary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Binary({} bytes)", self.0.len())
    }
}

impl Serialize for Binary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Binary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = matimo_spec::validate::decode_base64(&String::deserialize(deserializer)?);
        bytes.map(Self).ok_or_else(|| serde::de::Error::custom("expected base64 text"))
    }
}
