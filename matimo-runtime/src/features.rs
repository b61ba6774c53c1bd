//! Refusing a tool that needs a feature that is off: generated tools when they are compiled, and
//! others when they are called.

use matimo_spec::Definition;

use crate::error::{Error, ErrorCode, Result};

/// Expands to nothing.
#[doc(hidden)]
#[macro_export]
macro_rules! __nothing {
    ($($unused:tt)*) => {};
}

macro_rules! features {
    ($($name:ident $feature:literal),*) => {
        const DISABLED: &[&str] = &[$(#[cfg(not(feature = $feature))] $feature),*];

        /// A macro for each feature, whose argument becomes a compile error if the feature is off.
        pub mod require {$(
            #[cfg(feature = $feature)]
            pub use __nothing as $name;
            #[cfg(not(feature = $feature))]
            pub use core::compile_error as $name;
        )*}
    };
}

features! {
    aws "aws", commands "commands", handlers "handlers", mail "mail", multipart "multipart", store "store",
    streaming "streaming"
}

/// Every call starts with this, so the later steps never meet a tool that they can't handle.
pub(crate) fn check(definition: &Definition) -> Result<()> {
    let Some(feature) = definition.features().find(|feature| DISABLED.contains(feature)) else { return Ok(()) };
    Err(Error::new(ErrorCode::InvalidSchema, definition.missing_feature_message(feature)))
}
