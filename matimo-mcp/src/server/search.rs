//! Search mode: one tool that finds the others, and one that calls them.

use std::sync::LazyLock;

use matimo_runtime::{Client, Context, Dialect, Error, Result, Tool, Toolset, Value, json};
use matimo_spec::{Definition, Field, Kind, Schema, validate};
use serde::Deserialize;
use serde_json::Map;

pub const CALL_TOOL: &str = "call_tool";

/// The two tools. `call_tool` is only a description: the server forwards its calls itself, so that
/// approval is asked for the tool that is meant.
pub fn toolset(tools: Toolset) -> Result<Toolset> {
    let offered = &tools.offered();
    let search = move |query: Query, _: Context| std::future::ready(Ok(query.answer(&tools)));
    let mut pair = Toolset::new().with(&Client::new());
    pair.register(Tool::new(search_tools(offered)).bind(search)?)?;
    pair.register(Tool::new(call_tool(offered)).bind(forwarded_instead)?)?;
    Ok(pair)
}

/// A function tool is listed only if it has a handler.
async fn forwarded_instead(_: Value, _: Context) -> Result<Value> {
    Err(Error::failed("`call_tool` runs only through the MCP server"))
}

#[derive(Deserialize)]
struct Query {
    query: String,
    limit: usize,
}

impl Query {
    fn answer(self, tools: &Toolset) -> Value {
        let mut matches = tools.search(&self.query);
        matches.retain(|tool| tools.offers(tool));
        let best: Vec<_> = matches.iter().take(self.limit).map(|tool| tool.schema(Dialect::Mcp)).collect();
        json!({"matches": matches.len(), "tools": best})
    }
}

/// The arguments of `call_tool`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Forwarded {
    pub name: String,
    pub arguments: Map<String, Value>,
    pub fields: Vec<String>,
}

impl Forwarded {
    pub fn read(arguments: Value) -> Result<Self> {
        static TOOL: LazyLock<Tool> = LazyLock::new(|| Tool::new(call_tool(&Toolset::new())));
        let parameters = &TOOL.definition().parameters;
        let slots = validate::arguments(&Default::default(), parameters, arguments);
        let slots = slots.map_err(|problems| Error::validation(CALL_TOOL, &problems))?;
        Ok(serde_json::from_value(validate::object(parameters, slots))?)
    }
}

fn search_tools(offered: &Toolset) -> Definition {
    let limit = Schema { default: Some(5.into()), min: Some(1.into()), max: Some(25.into()), ..Kind::Integer.into() };
    let mut definition = Definition::default();
    definition.name = "search_tools".to_owned();
    definition.description = format!(
        "Search this server's {} tools by keywords. Returns the best matches with their input schemas, for use \
             with {CALL_TOOL}. If none fits, try other words.",
        offered.count()
    );
    definition.parameters = vec![
        required(field("query", Kind::String, "The service, the action and the thing, as in `slack send message`.")),
        field("limit", limit, "How many tools to return."),
    ];
    definition.read_only = true;
    definition.idempotent = true;
    definition
}

fn call_tool(offered: &Toolset) -> Definition {
    let fields = "Keep only these fields of the result, as in `id` or `items.user.login`. By default, all.";
    let mut definition = Definition::default();
    definition.name = CALL_TOOL.to_owned();
    definition.description = "Call a tool that search_tools found.".to_owned();
    definition.parameters = vec![
        required(field("name", Kind::String, "The tool's name.")),
        field("arguments", Kind::Map(Box::default()), "Arguments that fit the tool's inputSchema."),
        field("fields", Kind::Array(Box::new(Kind::String.into())), fields),
    ];
    definition.read_only = offered.list().all(|tool| tool.definition().read_only);
    definition.idempotent = offered.list().all(|tool| tool.definition().idempotent);
    definition
}

fn field(name: &str, schema: impl Into<Schema>, description: &str) -> Field {
    let schema = Schema { description: description.to_owned(), ..schema.into() };
    Field { name: name.to_owned(), schema, ..Field::default() }
}

fn required(field: Field) -> Field {
    Field { required: true, ..field }
}
