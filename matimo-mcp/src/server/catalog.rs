//! The tools that a client sees, and the tool that a call means.

use std::sync::Mutex;

use matimo_runtime::{Dialect, Result, Tool, Toolset, Value};
use rmcp::{ErrorData, model};

use super::result::Stop;
use super::search::{self, Forwarded};
use super::verbatim;

pub struct Catalog {
    listed: Mutex<Listing>,
    offered: Toolset,
    /// In search mode, the two tools that are listed in place of the rest.
    gateway: Option<Toolset>,
}

struct Listing {
    /// Of the tools that it was made from.
    generation: u64,
    json: String,
}

impl Listing {
    fn new(tools: &Toolset) -> Result<Self> {
        Ok(Self { generation: tools.generation(), json: tools.schemas_json(Dialect::Mcp)? })
    }
}

/// A call, under the real names of its tool and parameters.
pub struct Target<'a> {
    pub tools: &'a Toolset,
    pub name: &'a str,
    pub arguments: Value,
    /// The fields that `call_tool` was asked for, if the call came that way.
    pub fields: Option<Vec<String>>,
}

impl<'a> Target<'a> {
    fn new(tools: &'a Toolset, tool: &'a Tool, arguments: Value, fields: Option<Vec<String>>) -> Self {
        Self { tools, name: tool.name(), arguments: tool.arguments_from_model(arguments), fields }
    }
}

impl Catalog {
    pub fn new(offered: Toolset, search_mode: bool) -> Result<Self> {
        let gateway = search_mode.then(|| search::gateway(&offered)).transpose()?;
        let listed = Listing::new(gateway.as_ref().unwrap_or(&offered))?;
        Ok(Self { listed: Mutex::new(listed), offered, gateway })
    }

    /// The answer to `tools/list`, which is made again after a bound tool's contract is replaced.
    pub fn list(&self) -> Result<Vec<model::Tool>> {
        let tools = self.gateway.as_ref().unwrap_or(&self.offered);
        let mut listed = super::lock(&self.listed);
        if listed.generation != tools.generation() {
            *listed = Listing::new(tools)?;
        }
        Ok(verbatim::stand_in_for_tools(&listed.json))
    }

    pub fn target(&self, name: &str, arguments: Value) -> Result<Target<'_>, Stop> {
        let listed = self.gateway.as_ref().unwrap_or(&self.offered);
        let tool =
            listed.find_for_model(name).map_err(|error| ErrorData::invalid_params(error.message().to_owned(), None))?;

        if self.gateway.is_none() || tool.name() != search::CALL_TOOL {
            return Ok(Target::new(listed, tool, arguments, None));
        }
        let Forwarded { name, arguments, fields } = Forwarded::read(tool, arguments)?;
        Ok(Target::new(&self.offered, self.offered.find_for_model(&name)?, arguments.into(), Some(fields)))
    }
}
