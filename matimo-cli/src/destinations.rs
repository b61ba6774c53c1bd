//! Where a tool's calls go, in words that can be shown and compared.

use matimo_spec::{Definition, Execution, McpServer, Part, Schema};

/// An origin made of several enums stops being spelled out at this many.
const MAX_ORIGINS: usize = 1_000;

/// Each origin that an HTTP tool can call, or the program of a command tool.
pub fn destinations(tool: &Definition) -> Vec<String> {
    let http = match &tool.execution {
        Execution::Http(http) => http,
        Execution::Command(command) => return vec![format!("the program `{}`", command.program)],
        Execution::Function { .. } => return Vec::new(),
        Execution::Mcp(mcp) => match &mcp.server {
            McpServer::Http(http) => http,
            McpServer::Stdio(command) => {
                let line = command.args.iter().fold(command.program.clone(), |line, it| line + " " + &tool.spell(it));
                return vec![format!("the MCP server `{line}`")];
            }
        },
    };
    let mut origins = vec![String::new()];
    for part in &http.origin.0 {
        let endings = match part {
            Part::Text(text) => vec![text.to_lowercase()],
            Part::Credential(position) => vec![format!("{{{}}}", tool.credentials[*position].name)],
            Part::Argument(slot) => {
                let values = tool.parameters.get(*slot).map(|field| values(tool.resolve(&field.schema)));
                values.filter(|values| values.len() * origins.len() <= MAX_ORIGINS).unwrap_or(vec!["*".to_owned()])
            }
        };
        origins = origins.iter().flat_map(|start| endings.iter().map(move |end| format!("{start}{end}"))).collect();
    }
    origins
}

fn values(schema: &Schema) -> Vec<String> {
    let text = |choice: &serde_json::Value| choice.as_str().map_or_else(|| choice.to_string(), str::to_owned);
    match &schema.pattern {
        _ if !schema.choices.is_empty() => schema.choices.iter().map(text).collect(),
        Some(pattern) => vec![format!("({})", pattern.as_str())],
        None => vec!["*".to_owned()],
    }
}
