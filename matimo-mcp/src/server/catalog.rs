//! One immutable snapshot of the tools: those that a client sees, and the one that a call means.

use std::sync::{Arc, OnceLock};

use matimo_runtime::{Dialect, Principal, Result, Tool, Toolset, Value};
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

/// The tool that a call means.
pub struct Target {
    /// With the client of the user who calls it.
    pub tool: Tool,
    /// The fields that `call_tool` was asked for, if the call came that way.
    pub fields: Option<Vec<String>>,
}

impl Catalog {
    pub fn new(tools: Toolset) -> Arc<Self> {
        let (generation, tools) = (tools.generation(), tools.latest());
        Arc::new(Self { generation, listings: vec![OnceLock::new(); tools.count()], tools })
    }

    /// Refuses tools that a client could not tell apart.
    pub fn check(&self) -> Result<()> {
        let has_aliases = self.tools.list().any(|tool| tool.name_for_model(Dialect::Mcp) != tool.name());
        if has_aliases { self.tools.schemas(Dialect::Mcp).map(drop) } else { Ok(()) }
    }

    /// The answer to `tools/list`.
    pub fn list(&self, user: Option<&Principal>, search_mode: bool) -> Result<Vec<model::Tool>> {
        let own = self.own_tools(user);
        if search_mode {
            return Ok(search::toolset(own)?.list().map(listing).collect());
        }
        let offered = own.list().zip(&self.listings).filter(|(tool, _)| own.offers(tool));
        Ok(offered.map(|(tool, listed)| listed.get_or_init(|| listing(tool)).clone()).collect())
    }

    /// The tool that a call means, and its arguments.
    pub fn find(
        &self,
        user: Option<&Principal>,
        search_mode: bool,
        name: &str,
        arguments: Value,
    ) -> Result<(Target, Value), Stop> {
        let listed = match search_mode {
            true if name == search::CALL_TOOL => {
                let Forwarded { name, arguments, fields } = Forwarded::read(arguments)?;
                return Ok((Target { tool: self.offered_tool(user, &name)?, fields: Some(fields) }, arguments.into()));
            }
            true => search::toolset(self.own_tools(user))?.find_for_model(name).cloned(),
            false => self.offered_tool(user, name),
        };
        let tool = listed.map_err(|error| ErrorData::invalid_params(error.message().to_owned(), None))?;
        Ok((Target { tool, fields: None }, arguments))
    }

    fn offered_tool(&self, user: Option<&Principal>, name: &str) -> Result<Tool> {
        // A whole set for the user is made only to undo an alias or to suggest another name.
        let own = self.tools.get(name).map(|tool| match user {
            Some(user) => tool.clone().with(&tool.client().for_principal(user.clone())),
            None => tool.clone(),
        });
        own.filter(|tool| self.tools.offers(tool))
            .map_or_else(|| self.own_tools(user).find_for_model(name).cloned(), Ok)
    }

    fn own_tools(&self, user: Option<&Principal>) -> Toolset {
        user.into_iter().fold(self.tools.clone(), Toolset::for_principal)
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
