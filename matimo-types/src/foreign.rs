//! The user's own types, from `formats` and `replace`. They are read and written through serde,
//! with any list, map or `Option` around them.

use matimo_spec::validate::parse_exact;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;

use crate::data::{Data, Place, Reader, Show, View, Writer};
use crate::decode::Decoded;
use crate::finite_json;
use crate::misfit::Misfit;

/// A required field, or a variant.
pub struct Serde<T>(pub T);

/// An optional field.
pub struct OptionalSerde<T>(pub Option<T>);

struct SerdeRef<'a, T>(&'a T);

struct OptionalSerdeRef<'a, T>(&'a Option<T>);

/// Any serde type from JSON text.
pub fn decode_serde<T: DeserializeOwned>(json: &str) -> Result<T, Misfit> {
    serde_json::from_str(json).map_err(|error| {
        // Tracking the path slows decoding down, so it is done only to explain a failure.
        let tracked = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(json));
        locate(&error, tracked.as_ref().err()).of::<T>()
    })
}

fn locate(error: &serde_json::Error, tracked: Option<&serde_path_to_error::Error<serde_json::Error>>) -> Misfit {
    let (reason, position) = (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
    let misfit = Misfit::new(format_args!("is not valid: {}", reason.trim_end_matches(&position)));
    tracked.into_iter().flat_map(|tracked| tracked.path()).rev().fold(misfit, |misfit, segment| match segment {
        Segment::Seq { index } => misfit.under_index(*index),
        Segment::Map { key } | Segment::Enum { variant: key } => misfit.under_key(key),
        Segment::Unknown => misfit,
    })
}

/// The [`Decoder`](crate::Decoder) for an output that is, or is a list of, the user's own type.
pub fn serde_decoder<T: DeserializeOwned + Send + Sync + 'static>(json: &str) -> Result<Decoded, Misfit> {
    Ok(Box::new(decode_serde::<T>(json)?))
}

impl<T: Serialize> Show for SerdeRef<'_, T> {
    fn show(&self, reader: Reader<'_>) {
        // Through text, in which an `f32` keeps its digits and a number that would be rounded shows.
        let json = finite_json::to_string(self.0).map_err(|error| error.to_string());
        match json.and_then(|json| parse_exact(&json)) {
            Ok(value) => reader.see(View::Json(&value)),
            Err(reason) => reader.see(View::Invalid(&reason)),
        }
    }
}

impl<T: Serialize> Serde<T> {
    /// The value, to read.
    pub fn lend(value: &T) -> impl Show {
        SerdeRef(value)
    }
}

impl<T: Serialize> OptionalSerde<T> {
    /// The field, to read.
    pub fn lend(field: &Option<T>) -> impl Show {
        OptionalSerdeRef(field)
    }
}

impl<T: Serialize> Show for OptionalSerdeRef<'_, T> {
    fn show(&self, reader: Reader<'_>) {
        match self.0 {
            Some(value) => reader.see(View::Inside("Some", &SerdeRef(value))),
            None => reader.see(View::Absent),
        }
    }
}

impl<T: Serialize + DeserializeOwned> Data for Serde<T> {
    fn read(&self, reader: Reader<'_>) {
        SerdeRef(&self.0).show(reader);
    }

    fn build(writer: Writer<'_>) -> Option<Self> {
        let mut built = None;
        writer(Place::Foreign(&mut |json| decode_serde(json).map(|value| built = Some(Self(value)))));
        built
    }

    fn null() -> Option<Self> {
        serde_json::from_str("null").ok().map(Self)
    }
}

impl<T: Serialize + DeserializeOwned> Data for OptionalSerde<T> {
    fn read(&self, reader: Reader<'_>) {
        OptionalSerdeRef(&self.0).show(reader);
    }

    fn build(writer: Writer<'_>) -> Option<Self> {
        Serde::build(writer).map(|Serde(value)| Self(Some(value)))
    }

    fn null() -> Option<Self> {
        Some(Self(Serde::null().map(|Serde(value)| value)))
    }

    fn absent() -> Option<Self> {
        Some(Self(None))
    }
}
