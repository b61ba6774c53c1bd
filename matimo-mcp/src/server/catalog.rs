//! One immutable snapshot of the tools: those that a client sees, and the one that a call means.

use std::sync::{Arc, OnceLock};

use matimo_runtime::{Dialect, Result, Tool, Toolset, Value};
use rmcp::{ErrorData, model};
use serde_json::Map;

use super::result::Stop;
use super::search::{self, Forwarded};

pub struct Catalog {
    pub tools: Toolset,
    /// Of the bound tools' contracts, when the snapshot was taken.
    pub generation: u64,
    /// Each tool as it is listed, made on first use.
    listings: Vec<OnceLock<model::Tool>>,
}

/// A call, with the set that makes it.
pub struct Target {
    pub tools: Toolset,
    pub tool: Tool,
    pub arguments: Value,
    /// The fields that `call_tool` was asked for, if the call came that way.
    pub fields: Option<Vec<String>>,
}

impl Catalog {
    pub fn new(tools: Toolset) -> Arc<Self> {
        Arc::new(Self { generation: tools.generation(), listings: vec![OnceLock::new(); tools.count()], tools })
    }

    /// Refuses tools that a client could not tell apart.
    pub fn check(&self) -> Result<()> {
        let has_aliases = self.tools.list().any(|tool| tool.name_for_model(Dialect::Mcp) != tool.name());
        if has_aliases { self.tools.schemas(Dialect::Mcp).map(drop) } else { Ok(()) }
    }

    /// The answer to `tools/list`. `visible` is this snapshot's set, with the asking user's client.
    pub fn list(&self, visible: &Toolset, search_mode: bool) -> Result<Vec<model::Tool>> {
        let offered = visible.offered();
        if search_mode {
            return Ok(search::gateway(&offered)?.list().map(listing).collect());
        }
        let tools = self.tools.list().zip(&self.listings).filter(|(tool, _)| offered.has(tool.name()));
        Ok(tools.map(|(tool, listed)| listed.get_or_init(|| listing(tool)).clone()).collect())
    }
}

impl Target {
    pub fn find(visible: Toolset, search_mode: bool, name: &str, arguments: Value) -> Result<Self, Stop> {
        if search_mode && name == search::CALL_TOOL {
            let Forwarded { name, arguments, fields } = Forwarded::read(arguments)?;
            let tool = visible.find_for_model(&name)?.clone();
            return Ok(Self { tools: visible, tool, arguments: arguments.into(), fields: Some(fields) });
        }
        let tools = if search_mode { search::gateway(&visible)? } else { visible };
        let tool = tools.find_for_model(name).cloned();
        let tool = tool.map_err(|error| ErrorData::invalid_params(error.message().to_owned(), None))?;
        Ok(Self { tools, tool, arguments, fields: None })
    }
}

/// The schemas are moved, since deserializing them would copy each.
fn listing(tool: &Tool) -> model::Tool {
    let mut schema = tool.schema(Dialect::Mcp);
    let mut take = |key| schema.get_mut(key).map(Value::take).unwrap_or_default();
    let object = |value| if let Value::Object(object) = value { Some(Arc::<Map<_, _>>::new(object)) } else { None };
    let name = tool.name_for_model(Dialect::Mcp).into_owned();
    let mut listed =
        model::Tool::new(name, tool.description_for_model(), object(take("inputSchema")).unwrap_or_default());
    listed.output_schema = object(take("outputSchema"));
    listed.annotations = serde_json::from_value(take("annotations")).ok();
    listed
}
