//! `matimo list`, `search` and `show`.

use std::process::ExitCode;

use matimo::{Result, Tool, Value, json};
use matimo_spec::{Execution, Field, Kind, Schema};

use crate::destinations::destinations;
use crate::output::Output;
use crate::selection::Selection;

#[derive(clap::Args)]
pub struct ListArgs {
    /// Only the tools with this tag
    #[arg(long)]
    tag: Option<String>,
    #[command(flatten)]
    selection: Selection,
}

impl ListArgs {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let tools = self.selection.toolset()?;
        print_table(&self.tag.map_or_else(|| tools.list().collect(), |tag| tools.by_tag(&tag)), output)
    }
}

#[derive(clap::Args)]
pub struct SearchArgs {
    /// Words to look for in names, descriptions, tags and parameters
    #[arg(required = true)]
    query: Vec<String>,
    /// The most tools to print
    #[arg(long, default_value_t = 20)]
    limit: usize,
    #[command(flatten)]
    selection: Selection,
}

impl SearchArgs {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let tools = self.selection.toolset()?;
        let mut found = tools.search(&self.query.join(" "));
        found.truncate(self.limit);
        print_table(&found, output)
    }
}

fn print_table(tools: &[&Tool], output: Output) -> Result<ExitCode> {
    if tools.is_empty() && !output.json {
        eprintln!("No tool matches.");
        return Ok(ExitCode::SUCCESS);
    }
    output.result(&tools.iter().map(|tool| summary(tool)).collect::<Vec<_>>(), || {
        let width = tools.iter().map(|tool| tool.name().chars().count()).max().unwrap_or_default();
        let row = |tool: &&Tool| format!("{:width$}  {}", tool.name(), first_sentence(tool.description()));
        tools.iter().map(row).collect::<Vec<_>>().join("\n")
    })
}

fn summary(tool: &Tool) -> Value {
    let definition = tool.definition();
    json!({
        "name": definition.name,
        "description": definition.description,
        "tags": definition.tags,
        "readOnly": definition.read_only,
        "requiresApproval": definition.requires_approval,
    })
}

fn first_sentence(text: &str) -> &str {
    let line = text.trim().lines().next().unwrap_or_default();
    line.find(". ").map_or(line, |end| &line[..=end])
}

#[derive(clap::Args)]
pub struct ShowArgs {
    /// The tool's name
    name: String,
    #[command(flatten)]
    selection: Selection,
}

impl ShowArgs {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let tools = self.selection.toolset_with(&self.name)?;
        let tool = tools.find(&self.name)?;
        let definition = tool.definition();
        let mut described = summary(tool);
        described["version"] = json!(definition.version);
        described["action"] = action(tool).into();
        described["credentials"] = definition.credentials.iter().map(|credential| credential.name.as_str()).collect();
        described["parameters"] = parameters(tool).iter().map(parameter).collect();
        described["examples"] = json!(definition.examples);
        output.result(&described, || page(tool))
    }
}

/// The parameters, with the outer levels of their named types copied in.
fn parameters(tool: &Tool) -> Vec<Field> {
    let definition = tool.definition();
    let inlined = |field: &Field| Field { schema: definition.types.inline(&field.schema, 10), ..field.clone() };
    definition.parameters.iter().map(inlined).collect()
}

fn parameter(Field { name, required, schema, .. }: &Field) -> Value {
    json!({
        "name": name,
        "type": type_name(schema),
        "required": required,
        "description": schema.description,
        "default": schema.default,
        "enum": schema.choices,
    })
}

fn type_name(schema: &Schema) -> String {
    match &schema.kind {
        Kind::Array(item) if item.kind != Kind::Any => format!("array of {}", type_name(item)),
        Kind::Binary => "base64 string".to_owned(),
        Kind::Union(forms) => {
            let mut names: Vec<_> = forms.iter().map(type_name).collect();
            names.dedup();
            names.join(" or ")
        }
        kind => kind.name().to_owned(),
    }
}

fn action(tool: &Tool) -> String {
    let definition = tool.definition();
    match &definition.execution {
        Execution::Http(http) => {
            format!("{} {}{}", http.method.as_str(), definition.spell(&http.origin), definition.spell(&http.path))
        }
        Execution::Command(command) => command
            .args
            .iter()
            .fold(format!("run {}", command.program), |line, arg| line + " " + &definition.spell(arg)),
        Execution::Function { handler } => format!("call the handler in {handler}"),
        Execution::Mcp(mcp) => format!("call {} on {}", mcp.tool, destinations(definition).join(", ")),
    }
}

fn page(tool: &Tool) -> String {
    let definition = tool.definition();
    let mut lines =
        vec![definition.name.clone(), definition.description.trim().to_owned(), String::new(), action(tool)];
    lines.extend(definition.requires_approval.then(|| "Needs approval.".to_owned()));
    lines.extend(definition.pagination().map(|_| "Paged.".to_owned()));
    lines.extend(definition.deprecated.as_ref().map(|note| format!("Deprecated. {note}")));
    let mut section = |title: &str, rows: Vec<String>| {
        if !rows.is_empty() {
            lines.push(format!("\n{title}:"));
            lines.extend(rows.iter().map(|row| format!("  {}", row.trim_end())));
        }
    };
    section("Parameters", parameters(tool).iter().map(parameter_row).collect());
    section("Credentials", definition.credentials.iter().map(|credential| credential.name.clone()).collect());
    section(
        "Examples",
        definition.examples.iter().map(|example| format!("{}: {}", example.name, example.params)).collect(),
    );
    lines.join("\n")
}

fn parameter_row(Field { name, required, schema, .. }: &Field) -> String {
    let mut facts = vec![type_name(schema)];
    facts.extend(required.then(|| "required".to_owned()));
    facts.extend(schema.default.as_ref().map(|default| format!("default {default}")));
    facts.extend((!schema.choices.is_empty()).then(|| format!("one of {}", json!(schema.choices))));
    format!("{name} ({})  {}", facts.join(", "), schema.description.split_whitespace().collect::<Vec<_>>().join(" "))
}
