//! The tools that a client sees, and the tool that a call means.

use std::sync::Mutex;

use rmcp::{ErrorData, model};

use super::result::Stop;
use super::search::{self, Forwarded};
use super::verbatim;

use crate::{Dialect, Result, Tool, Toolset, Value};

pub struct Catalog {
    /// The text of the last listing, and the generation of the tools that it was made from.
    listed: Mutex<Option<(u64, String)>>,
    offered: Toolset,
    /// In search mode, the two tools that are listed in place of the rest.
    gateway: Option<Toolset>,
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
        let catalog = Self { listed: Mutex::default(), offered, gateway };
        catalog.list()?;
        Ok(catalog)
    }

    /// The answer to `tools/list`, which is made again after a bound tool's contract is replaced.
    pub fn list(&self) -> Result<Vec<model::Tool>> {
        let tools = self.gateway.as_ref().unwrap_or(&self.offered);
        let mut listed = super::lock(&self.listed);
        let generation = tools.generation();
        let current = match listed.take() {
            Some((made_from, current)) if made_from == generation => current,
            _ => tools.schemas_json(Dialect::Mcp)?,
        };
        Ok(verbatim::stand_in_for_tools(&listed.insert((generation, current)).1))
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
