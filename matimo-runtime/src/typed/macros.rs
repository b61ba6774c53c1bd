//! The trait impls of generated types: a few lines each, over the shared code. Everything is
//! `#[inline]`, so only what a program uses is compiled to machine code.

/// Implements the traits of a generated struct.
#[doc(hidden)]
#[macro_export]
macro_rules! __record {
    (output $name:ident { $($field:ident)* } $keys:literal $lengths:tt) => {
        $crate::__record!(@ $name { $($field)* } $keys $lengths false { Self { $($field: None),* } });
        impl ::core::default::Default for $name {
            #[inline]
            fn default() -> Self {
                $crate::__private::Record::empty()
            }
        }
    };
    (input $name:ident { $($field:ident)* } $keys:literal $lengths:tt) => {
        $crate::__record!(@ $name { $($field)* } $keys $lengths true {
            Self { $($field: $crate::__private::Data::blank()),* }
        });
    };
    (@ $name:ident { $($field:ident)* } $keys:literal $lengths:tt $strict:literal $empty:block) => {
        impl $crate::__private::Record for $name {
            const SHAPE: &'static $crate::__private::Shape = &$crate::__private::Shape {
                names: stringify!($name $($field)*),
                keys: $keys,
                lengths: &$lengths,
                strict: $strict,
            };
            #[inline]
            fn empty() -> Self $empty
            #[inline]
            fn read_fields(&self, reader: $crate::__private::Reader<'_>) {
                reader($crate::__private::View::Record(Self::SHAPE, &[$(&self.$field),*]))
            }
            #[inline]
            fn write_fields(&mut self, writer: $crate::__private::Writer<'_>) -> $crate::__private::Found {
                writer($crate::__private::Place::Record(Self::SHAPE, &mut [$(&mut self.$field),*]))
            }
        }
        impl ::core::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $crate::__private::debug(self, f)
            }
        }
        $crate::__serde!($name $strict);
    };
}

/// Implements the traits of a generated enum. An output's has a variant for any other text.
#[doc(hidden)]
#[macro_export]
macro_rules! __choices {
    ($name:ident { $first:ident $first_text:literal $(, $variant:ident $text:literal)* } $($other:ident)?) => {
        impl $name {
            /// The value as it is written in JSON.
            #[inline]
            pub fn as_str(&self) -> &str {
                match self {
                    Self::$first => $first_text,
                    $(Self::$variant => $text,)*
                    $(Self::$other(text) => text,)?
                }
            }
        }
        impl ::core::str::FromStr for $name {
            type Err = $crate::Error;
            #[inline]
            #[allow(unreachable_patterns)]
            fn from_str(text: &str) -> $crate::Result<Self> {
                Ok(match text {
                    $first_text => Self::$first,
                    $($text => Self::$variant,)*
                    $(_ => Self::$other(text.into()),)?
                    _ => return Err($crate::__private::unknown_choice(text, &[$first_text $(, $text)*])),
                })
            }
        }
        impl $crate::__private::Data for $name {
            #[inline]
            fn blank() -> Self {
                Self::$first
            }
            #[inline]
            fn read(&self, reader: $crate::__private::Reader<'_>) {
                reader($crate::__private::View::Choice(self.as_str(), self))
            }
        }
        impl $crate::__private::Writable for $name {
            #[inline]
            fn write(&mut self, writer: $crate::__private::Writer<'_>) -> $crate::__private::Found {
                writer($crate::__private::Place::Choice(self))
            }
        }
        impl ::core::fmt::Display for $name {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad(self.as_str())
            }
        }
        $crate::__serde!($name true);
    };
}

/// Implements serde's traits for a generated type.
#[doc(hidden)]
#[macro_export]
macro_rules! __serde {
    ($name:ident $strict:literal) => {
        impl $crate::__private::serde::Serialize for $name {
            fn serialize<__S: $crate::__private::serde::Serializer>(
                &self,
                to: __S,
            ) -> $crate::Result<__S::Ok, __S::Error> {
                $crate::__private::serialize(self, to)
            }
        }
        impl<'de> $crate::__private::serde::Deserialize<'de> for $name {
            fn deserialize<__D: $crate::__private::serde::Deserializer<'de>>(
                from: __D,
            ) -> $crate::Result<Self, __D::Error> {
                $crate::__private::deserialize(from, stringify!($name), $strict)
            }
        }
    };
}
