//! `audit = "FILE"`, or `[audit]` with more.

use std::fmt;
use std::path::PathBuf;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AuditSettings {
    pub file: PathBuf,
    #[serde(default)]
    pub arguments: bool,
    pub rotate_at_bytes: Option<std::num::NonZeroU64>,
    /// Refuse to start without a key.
    #[serde(default)]
    pub require_key: bool,
}

/// An untagged enum would lose the place of a mistake in the table.
pub fn path_or_table<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<AuditSettings>, D::Error> {
    struct Either;

    impl<'de> Visitor<'de> for Either {
        type Value = AuditSettings;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a file's path or a table")
        }

        fn visit_str<E>(self, file: &str) -> Result<Self::Value, E> {
            Ok(AuditSettings { file: file.into(), ..AuditSettings::default() })
        }

        fn visit_map<M: MapAccess<'de>>(self, table: M) -> Result<Self::Value, M::Error> {
            AuditSettings::deserialize(MapAccessDeserializer::new(table))
        }
    }

    deserializer.deserialize_any(Either).map(Some)
}
