//! The same tools as one writes them without Matimo: serde and schemars derives, `#[rmcp::tool]`
//! and reqwest. It has the same fields and descriptions, but no validation, approval or retries.

use std::fmt::Write;

use matimo_spec::naming::{camel_case, distinct, field_names, is_keyword};
use matimo_spec::{Body, Definition, Execution, Field, Http, Kind, Node, Part, Schema, Template};

const DERIVES: &str = "#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]";

/// The types, and a `#[tool_router]` block for the `Server` of `programs/peer.rs`.
pub fn source<'a>(tools: impl Iterator<Item = &'a Definition>) -> String {
    let mut types = Types::default();
    let mut methods = String::new();
    for (index, tool) in tools.enumerate() {
        let params = types.record(&tool.parameters, true);
        let output = tool.output.as_ref().map_or("Value".to_owned(), |output| types.of(output, false));
        let request = match &tool.execution {
            Execution::Http(http) => format!("send({}).await", request(tool, http)),
            _ => "Err(format!(\"no handler for {p:?}\"))".to_owned(),
        };
        let _ = writeln!(
            methods,
            "#[tool(name = {:?}, description = {:?})]
             async fn tool{index}(&self, Parameters(p): Parameters<{params}>) -> Result<Json<{output}>, String> {{ {request} }}",
            tool.name, tool.description,
        );
    }
    format!("{}\n#[tool_router]\nimpl Server {{\n{methods}}}\n", types.source)
}

#[derive(Default)]
struct Types {
    source: String,
    count: usize,
}

impl Types {
    fn declare(&mut self, keyword: &str, members: &str) -> String {
        self.count += 1;
        let _ = writeln!(self.source, "{DERIVES}\npub {keyword} Type{} {{\n{members}}}", self.count);
        format!("Type{}", self.count)
    }

    fn record(&mut self, fields: &[Field], is_input: bool) -> String {
        let mut members = String::new();
        for (field, name) in fields.iter().zip(identifiers(fields)) {
            let (key, inner) = (&field.name, self.of(&field.schema, is_input));
            let (skip, held) = match is_input && field.required {
                true => ("", inner),
                false => (", skip_serializing_if = \"Option::is_none\"", format!("Option<{inner}>")),
            };
            let _ = writeln!(
                members,
                "#[doc = {:?}] #[serde(rename = {key:?}{skip})] pub {name}: {held},",
                field.schema.description
            );
        }
        self.declare("struct", &members)
    }

    fn of(&mut self, schema: &Schema, is_input: bool) -> String {
        let choices: Vec<_> = schema.choices.iter().filter_map(|choice| choice.as_str()).collect();
        match &schema.kind {
            Kind::String if !choices.is_empty() => {
                let variants = choices.iter().zip(distinct(&choices, camel_case, &[]));
                self.declare(
                    "enum",
                    &variants.map(|(text, name)| format!("#[serde(rename = {text:?})] {name},\n")).collect::<String>(),
                )
            }
            Kind::String | Kind::Binary => "String".to_owned(),
            Kind::Number => "f64".to_owned(),
            Kind::Integer => "i64".to_owned(),
            Kind::Boolean => "bool".to_owned(),
            Kind::Array(item) => format!("Vec<{}>", self.of(item, is_input)),
            Kind::Object(fields) => self.record(fields, is_input),
            Kind::Any | Kind::Map(_) | Kind::Union(_) | Kind::Ref(_) => "Value".to_owned(),
        }
    }
}

fn identifiers(fields: &[Field]) -> Vec<String> {
    field_names(fields).into_iter().map(|name| if is_keyword(&name) { format!("r#{name}") } else { name }).collect()
}

fn request(tool: &Definition, http: &Http) -> String {
    let code = Code { tool, fields: identifiers(&tool.parameters) };
    let url = code.text(&Template([&http.origin.0[..], &http.path.0].concat()));
    let mut request = format!("self.http.request(reqwest::Method::{}, {url})", http.method.as_str());
    for (name, value) in &http.headers {
        request += &format!(".header({name:?}, {})", code.text(value));
    }
    let pairs: Vec<_> = http
        .query
        .iter()
        .filter_map(|pair| Some(format!("({:?}, {})", pair.0, code.optional(pair.1.as_ref()?))))
        .collect();
    if !pairs.is_empty() {
        request += &format!(".query(&[{}])", pairs.join(", "));
    }
    match &http.body {
        Some(Body::Json(node)) => request + &format!(".json(&json!({}))", code.json(node)),
        Some(Body::Form(node)) => request + &format!(".form(&json!({}))", code.json(node)),
        _ => request,
    }
}

/// Templates as Rust expressions over the parameters `p`.
struct Code<'a> {
    tool: &'a Definition,
    fields: Vec<String>,
}

impl Code<'_> {
    /// What an encoding would make is left out, which only makes the peer cheaper.
    fn argument(&self, slot: usize) -> String {
        self.fields.get(slot).map_or("\"\"".to_owned(), |name| format!("p.{name}"))
    }

    fn text(&self, template: &Template) -> String {
        if let Some(text) = template.as_text() {
            return format!("{text:?}");
        }
        let parts = template.0.iter().map(|part| match part {
            Part::Text(text) => format!("{text:?}"),
            Part::Argument(slot) => format!("text(&{}).unwrap_or_default()", self.argument(*slot)),
            Part::Credential(index) => format!("variable({:?})?", self.tool.credentials[*index].name),
        });
        format!("format!({:?}, {})", "{}".repeat(template.0.len()), parts.collect::<Vec<_>>().join(", "))
    }

    fn optional(&self, template: &Template) -> String {
        format!("text(&{})", template.as_argument().map_or_else(|| self.text(template), |slot| self.argument(slot)))
    }

    fn json(&self, node: &Node) -> String {
        match node {
            Node::Literal(value) => value.to_string(),
            Node::Template(template) => {
                template.as_argument().map_or_else(|| self.text(template), |slot| self.argument(slot))
            }
            Node::List(items) => {
                format!("[{}]", items.iter().map(|item| self.json(item)).collect::<Vec<_>>().join(", "))
            }
            Node::Object(entries) => {
                let entries: Vec<_> =
                    entries.iter().map(|(key, node)| format!("{key:?}: {}", self.json(node))).collect();
                format!("{{{}}}", entries.join(", "))
            }
        }
    }
}
