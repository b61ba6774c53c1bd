//! Which way each type travels. One type serves all its uses, and has only what they need.

use matimo_spec::{Execution, Kind, Schema};

use super::{Plan, SharedParams, ToolSchemas};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Usage(u8);

impl Usage {
    pub const NONE: Self = Self(0);
    /// An argument can hold it, so `null` differs from absent.
    pub const SENT: Self = Self(1);
    /// A reply can hold it, so it has a variant `Other` and ignores unknown keys.
    pub const RECEIVED: Self = Self(2);
    /// The user's code makes it, so it has setters. They are a large part of the time to compile.
    pub const BUILT: Self = Self(4);
    /// A merge patch can hold it, so every optional field takes `null`.
    pub const PATCH: Self = Self(8);

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// What its `Deserialize` does with unknown keys, which each of the runtime's macros starts with.
    pub fn word(self) -> &'static str {
        if self.has(Self::RECEIVED) { "Ignore" } else { "Refuse" }
    }
}

impl<'a> Plan<'a> {
    pub(super) fn mark_usage(&mut self, tools: &'a [ToolSchemas<'a>], shared: &'a [SharedParams<'a>]) {
        let both = Usage::RECEIVED.and(Usage::BUILT);
        for params in tools.iter().map(|tool| &tool.params).chain(shared.iter().map(|shared| &shared.params)) {
            self.mark(params, Usage::SENT.and(Usage::BUILT));
        }
        for tool in tools {
            let has_handler = matches!(tool.definition.execution, Execution::Function { .. });
            self.mark(&tool.output, if has_handler { both } else { Usage::RECEIVED });
        }
        // What no tool uses may be meant for an error's body, or for a Rust function's signature.
        for item in self.items.iter_mut().filter(|item| item.usage == Usage::NONE) {
            item.usage = both;
        }
    }

    fn mark(&mut self, root: &'a Schema, usage: Usage) {
        let mut waiting = vec![(root, usage)];
        while let Some((schema, usage)) = waiting.pop() {
            if let Some(&index) = self.by_schema.get(&std::ptr::from_ref(schema)) {
                let item = &mut self.items[index];
                if item.usage.has(usage) {
                    continue;
                }
                item.usage = item.usage.and(usage);
            }
            match &schema.kind {
                Kind::Ref(id) => waiting.extend(self.types.get(*id).map(|named| (&named.schema, usage))),
                Kind::Object(fields) => {
                    let used = fields.iter().filter(|field| !(field.read_only && usage.has(Usage::SENT)));
                    let patch = |is_patch| if is_patch { usage.and(Usage::PATCH) } else { usage };
                    waiting.extend(used.map(|field| (&field.schema, patch(field.merge_patch))));
                    waiting.extend(schema.additional.as_deref().map(|values| (values, usage)));
                }
                // A patch replaces a list whole.
                Kind::Array(item) => waiting.push((item, Usage(usage.0 & !Usage::PATCH.0))),
                _ => waiting.extend(schema.children().map(|child| (child, usage))),
            }
        }
    }
}
