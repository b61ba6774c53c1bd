//! The JSON of what a user's code returns. serde_json writes NaN and the infinities as `null`, which
//! would pass for an answer, and has no way to refuse them.

use std::fmt;

use serde::ser::{self, Serialize, Serializer};

/// The value as JSON text, unless it holds a float that is not finite.
pub fn to_string(value: &impl Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string(value)?;
    if json.contains("null") && value.serialize(Finite).is_err() {
        return Err(ser::Error::custom("the tool ran, but returned an infinite number or NaN"));
    }
    Ok(json)
}

/// Writes nothing, and fails at a float that is not finite.
struct Finite;

macro_rules! accept {
    ($output:tt: $($method:ident($($unused:ty),*))*) => {$(
        fn $method(self $(, _: $unused)*) -> Result<$output, fmt::Error> {
            Ok($output)
        }
    )*};
}

macro_rules! look_inside {
    ($receiver:ty: $($method:ident($($unused:ty),*))*) => {$(
        fn $method<T: Serialize + ?Sized>(self: $receiver $(, _: $unused)*, value: &T) -> fmt::Result {
            value.serialize(Finite)
        }
    )*};
}

impl Serializer for Finite {
    type Ok = ();
    type Error = fmt::Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    fn serialize_f32(self, float: f32) -> fmt::Result {
        self.serialize_f64(float.into())
    }

    fn serialize_f64(self, float: f64) -> fmt::Result {
        if float.is_finite() { Ok(()) } else { Err(fmt::Error) }
    }

    accept! { ():
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_none() serialize_unit() serialize_unit_struct(&str) serialize_unit_variant(&str, u32, &str)
    }

    accept! { Self:
        serialize_seq(Option<usize>) serialize_map(Option<usize>) serialize_tuple(usize)
        serialize_tuple_struct(&str, usize) serialize_tuple_variant(&str, u32, &str, usize)
        serialize_struct(&str, usize) serialize_struct_variant(&str, u32, &str, usize)
    }

    look_inside!(Self: serialize_some() serialize_newtype_struct(&str) serialize_newtype_variant(&str, u32, &str));
}

macro_rules! containers {
    ($($container:ident { $($methods:tt)* })*) => {$(
        impl ser::$container for Finite {
            type Ok = ();
            type Error = fmt::Error;
            look_inside!(&mut Self: $($methods)*);
            accept!((): end());
        }
    )*};
}

containers! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(&str) }
    SerializeStructVariant { serialize_field(&str) }
}
