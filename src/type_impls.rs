//! The trait impls of generated types: a few lines each, over `matimo-types`. Everything is
//! `#[inline]`, so only what a program uses is compiled to machine code.
//!
//! Each macro starts with what the type's `Deserialize` does with unknown keys. A
//! field or variant that holds the user's own type is followed by `as` and its adapter. The
//! expression after `from` locates the type's schema.

/// Implements the traits of a generated struct. One with more fields than a tuple takes also gives
/// the pattern that holds them. A `Params` names its tool, or has a const parameter that picks one.
/// Type parameters are listed in parentheses.
#[doc(hidden)]
#[macro_export]
macro_rules! __record {
    (
        $unknown:ident $name:ident $(<$id:ident>)? $(($($parameter:ident),*))? $(for $tool:expr,)? $keys:literal
        { $($field:ident $(as $adapter:ident)?),* } from $origin:tt
    ) => {
        $crate::__record!($unknown $name $(<$id>)? $(($($parameter),*))? $(for $tool,)? $keys
            { $($field $(as $adapter)?),* } from $origin, ($($($crate::__private::$adapter)?($field),)*));
    };
    (
        $unknown:ident $name:ident $(<$id:ident>)? $(($($parameter:ident),*))? $(for $tool:expr,)? $keys:literal
        { $($field:ident $(as $adapter:ident)?),* } from $origin:tt, $fields:pat
    ) => {
        // The derive would have rustc parse the struct again, and write a long path for each field.
        impl<$(const $id: usize,)? $($($parameter: ::core::clone::Clone),*)?> ::core::clone::Clone
            for $name<$($id,)? $($($parameter),*)?>
        {
            #[inline]
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),* }
            }
        }
        impl$(<const $id: usize>)? $crate::__private::Data for $name$(<$id>)? {
            $(const TOOL_NAME: &str = $tool;)?
            #[inline]
            fn read(&self, reader: $crate::__private::Reader<'_>) {
                reader.see_record(
                    stringify!($name $($field)*),
                    $keys,
                    &[$($(&$crate::__private::$adapter::lend)?(&self.$field)),*],
                )
            }
            #[inline]
            fn build(writer: $crate::__private::Writer<'_>) -> Option<Self> {
                match $crate::__private::build_fields(writer, $keys) {
                    Some($fields) => Some(Self { $($field),* }),
                    None => None,
                }
            }
        }
        $crate::__inspect!($name $($id)?);
        $crate::__serde!($unknown $name $(<$id>)? from $origin);
    };
}

/// Implements the traits of a generated enum. An output's has a variant for any other text.
#[doc(hidden)]
#[macro_export]
macro_rules! __choices {
    ($unknown:ident $name:ident { $($variant:ident $text:literal),* } $(else $other:ident)? from $origin:tt) => {
        impl $name {
            /// The value as it is written in JSON.
            #[inline]
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $text,)*
                    $(Self::$other(text) => text,)?
                }
            }
        }
        impl ::core::str::FromStr for $name {
            type Err = $crate::Error;
            #[inline]
            fn from_str(text: &str) -> $crate::Result<Self> {
                Ok(match text {
                    $($text => Self::$variant,)*
                    _ => $crate::__either!($({ Self::$other(text.into()) })? {
                        return Err($crate::__private::unknown_choice(text, &[$($text),*]))
                    }),
                })
            }
        }
        impl $crate::__private::Data for $name {
            #[inline]
            fn read(&self, reader: $crate::__private::Reader<'_>) {
                reader.see($crate::__private::View::Choice(self.as_str(), self))
            }
            #[inline]
            fn build(writer: $crate::__private::Writer<'_>) -> Option<Self> {
                $crate::__private::build_choice(writer, $crate::__either!($({ Some(Self::$other) })? { None }))
            }
        }
        // The derive would add a function.
        impl ::core::cmp::Eq for $name {}
        impl ::core::fmt::Display for $name {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad(self.as_str())
            }
        }
        $crate::__serde!($unknown $name from $origin);
    };
}

/// Implements the traits of a generated union. A variant that holds nothing gives its JSON, and any
/// other the discriminator's values that select it. An output's has a variant for any other JSON.
#[doc(hidden)]
#[macro_export]
macro_rules! __union {
    (
        $unknown:ident $name:ident by $discriminator:literal { $($unit:ident $json:literal),* }
        { $($form:ident $tags:tt $(as $adapter:ident)?),* } $(else $other:ident)? from $origin:tt
    ) => {
        impl $crate::__private::Data for $name {
            #[inline]
            fn read(&self, reader: $crate::__private::Reader<'_>) {
                use $crate::__private::View;
                match self {
                    $(Self::$form(value) => reader.see(View::Form(
                        stringify!($form),
                        $(&$crate::__private::$adapter::lend)?(value),
                        $discriminator,
                        &$tags,
                    )),)*
                    $(Self::$unit => reader.see(View::Const(stringify!($unit), $json)),)*
                    $(Self::$other(value) => reader.see(View::Inside(stringify!($other), value)),)?
                }
            }
            #[inline]
            fn build(writer: $crate::__private::Writer<'_>) -> Option<Self> {
                const UNION: &$crate::__private::Union = &$crate::__private::Union {
                    path: concat!(module_path!(), "::", stringify!($name)),
                    discriminator: $discriminator,
                    tags: &[$($crate::__either!({ &[] } $json),)* $(&$tags,)*],
                    is_open: $crate::__either!($({ true } $other)? { false }),
                };
                $crate::__private::build_union(writer, UNION, &[
                    $(|writer| writer($crate::__private::Place::Const($json)).then_some(Self::$unit),)*
                    $(|writer| match $crate::__private::Data::build(writer) {
                        Some($($crate::__private::$adapter)?(value)) => Some(Self::$form(value)),
                        None => None,
                    },)*
                    $(|writer| $crate::__private::Data::build(writer).map(Self::$other),)?
                ])
            }
        }
        $crate::__inspect!($name);
        $crate::__serde!($unknown $name from $origin);
    };
}

/// Implements the traits of a list or map that holds itself, which can't be a type alias.
#[doc(hidden)]
#[macro_export]
macro_rules! __newtype {
    ($unknown:ident $name:ident from $origin:tt) => {
        impl $crate::__private::Data for $name {
            #[inline]
            fn read(&self, reader: $crate::__private::Reader<'_>) {
                reader.see($crate::__private::View::Inside(stringify!($name), &self.0))
            }
            #[inline]
            fn build(writer: $crate::__private::Writer<'_>) -> Option<Self> {
                $crate::__private::Data::build(writer).map(Self)
            }
        }
        $crate::__inspect!($name);
        $crate::__serde!($unknown $name from $origin);
    };
}

/// The first of its blocks, of which the macros above leave some out.
#[doc(hidden)]
#[macro_export]
macro_rules! __either {
    ({ $first:expr } $($rest:tt)*) => {
        $first
    };
}

/// Implements `Debug` and `PartialEq` for a generated type.
#[doc(hidden)]
#[macro_export]
macro_rules! __inspect {
    ($name:ident $($id:ident)?) => {
        impl$(<const $id: usize>)? ::core::fmt::Debug for $name$(<$id>)? {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $crate::__private::debug(self, f)
            }
        }
        impl$(<const $id: usize>)? ::core::cmp::PartialEq for $name$(<$id>)? {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                $crate::__private::equal(self, other)
            }
        }
    };
}

/// Implements serde's traits for a generated type, and with the feature `functions` its schema.
#[doc(hidden)]
#[macro_export]
macro_rules! __serde {
    ($unknown:ident $name:ident $(<$id:ident>)? from $origin:tt) => {
        impl$(<const $id: usize>)? $crate::__private::serde::Serialize for $name$(<$id>)? {
            fn serialize<__S: $crate::__private::serde::Serializer>(
                &self,
                to: __S,
            ) -> $crate::Result<__S::Ok, __S::Error> {
                $crate::__private::serialize(self, to)
            }
        }
        impl<'de $(, const $id: usize)?> $crate::__private::serde::Deserialize<'de> for $name$(<$id>)? {
            fn deserialize<__D: $crate::__private::serde::Deserializer<'de>>(
                from: __D,
            ) -> $crate::Result<Self, __D::Error> {
                $crate::__private::deserialize(from, $crate::__private::UnknownKeys::$unknown)
            }
        }
        $crate::__json_schema!($name $(<$id>)? $origin);
    };
}

/// Implements `JsonSchema` for a generated type, whose module has its `TOOL` or `__types`.
#[cfg(feature = "functions")]
#[doc(hidden)]
#[macro_export]
macro_rules! __json_schema {
    ($name:ident $(<$id:ident>)? (params $($step:literal)*)) => {
        $crate::__json_schema!($name $(<$id>)? Params(&TOOL) $($step)*);
    };
    ($name:ident (output $($step:literal)*)) => {
        $crate::__json_schema!($name Output(&TOOL) $($step)*);
    };
    ($name:ident (named $id:literal $($step:literal)*)) => {
        $crate::__json_schema!($name Named(__types, $id) $($step)*);
    };
    ($name:ident $(<$id:ident>)? $origin:ident $arguments:tt $($step:literal)*) => {
        impl$(<const $id: usize>)? $crate::schemars::JsonSchema for $name$(<$id>)? {
            #[inline]
            fn inline_schema() -> bool {
                true
            }
            #[inline]
            fn schema_name() -> ::std::borrow::Cow<'static, str> {
                ::std::borrow::Cow::Borrowed(concat!(module_path!(), "::", stringify!($name)))
            }
            #[inline]
            fn json_schema(generator: &mut $crate::schemars::SchemaGenerator) -> $crate::schemars::Schema {
                let origin = $crate::__private::function::Origin::$origin $arguments;
                origin.json_schema(&[$($step),*], concat!(module_path!(), "::", stringify!($name)), generator)
            }
        }
    };
}

/// Without the feature `functions`, generated types have no `JsonSchema`.
#[cfg(not(feature = "functions"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __json_schema {
    ($($unused:tt)*) => {};
}
