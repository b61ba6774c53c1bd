//! Gathering the packs that are linked into the program.

use std::collections::HashMap;

use crate::error::{Error, ErrorCode, Result};
use crate::toolset::Toolset;

/// What `register_pack!` submits.
pub struct Pack {
    /// The pack's name.
    pub name: &'static str,
    /// The crate and version that it came from.
    pub origin: &'static str,
    /// Makes its tools.
    pub toolset: fn() -> Toolset,
}

inventory::collect!(Pack);

impl Toolset {
    /// The tools of every pack that is linked into the program, bundled or
    /// [registered](crate::register_pack), in the order of the packs' names. A tool's name that
    /// two packs use is an error.
    ///
    /// Rust links a dependency only if the program names it, so write `use some_pack as _;`.
    pub fn discover() -> Result<Self> {
        let mut packs: Vec<_> = inventory::iter::<Pack>.into_iter().collect();
        packs.sort_by_key(|pack| (pack.name, pack.origin));
        let (mut tools, mut owners) = (Vec::new(), HashMap::new());
        for pack in packs {
            for tool in (pack.toolset)().list() {
                let name = tool.name();
                if let Some(first) = owners.insert(name.to_owned(), pack) {
                    let message = format!(
                        "the name `{name}` is used by both the pack `{}` ({}) and the pack `{}` ({}); merge their \
                         toolsets yourself, renaming or leaving out one of the two",
                        first.name, first.origin, pack.name, pack.origin
                    );
                    return Err(Error::new(ErrorCode::InvalidSchema, message).with_detail("tool", name));
                }
                tools.push(tool.clone());
            }
        }
        Ok(Self::from_distinct(tools.into_iter()))
    }
}
