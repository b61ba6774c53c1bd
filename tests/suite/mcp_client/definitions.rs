//! What is written for a server's tools, and what the checker makes of it.

use matimo::{ErrorCode, Toolset, Value, json};
use matimo_openapi::mcp::{Provider, Server, import};

use crate::support::failure;

const TOOL: &str = "name: t\ndescription: A tool.\nexecution: {type: mcp, tool: t, contract: {}}\n";
const PROVIDER: &str = "type: provider\nmcp: {url: 'https://mcp.example/mcp'}\n";

fn load(files: &[(&str, &str)]) -> matimo::Result<Toolset> {
    let folder = tempfile::tempdir()?;
    std::fs::create_dir(folder.path().join("inner"))?;
    files.iter().try_for_each(|(file, text)| std::fs::write(folder.path().join(file), text))?;
    Toolset::load(folder.path())
}

#[test]
fn a_tool_needs_exactly_one_way_to_its_server() {
    let both = "type: provider\nmcp: {url: 'https://mcp.example/', command: server}\n";
    for (provider, message) in [("type: provider\n", "how to reach"), (both, "exactly one of")] {
        let error = failure(load(&[("provider.yaml", provider), ("t.yaml", TOOL)]), ErrorCode::InvalidSchema);
        assert!(error.message().contains(message), "{error}");
    }
}

#[test]
fn a_server_gets_no_token_from_a_provider_further_out() {
    let outer = "type: provider\nheaders: {Authorization: 'Bearer {OTHER_TOKEN}'}\n";
    let tools = load(&[("provider.yaml", outer), ("inner/provider.yaml", PROVIDER), ("inner/t.yaml", TOOL)]).unwrap();
    assert!(tools.find("t").unwrap().definition().credentials.is_empty());
}

#[test]
fn a_provider_gives_its_oauth_settings() {
    let oauth =
        "authentication: {type: oauth2, secret_env_var: MCP_TOKEN}\noauth: {token_url: 'https://mcp.example/t'}\n";
    let tools = load(&[("provider.yaml", &[PROVIDER, oauth].concat()), ("t.yaml", TOOL)]).unwrap();
    let definition = tools.find("t").unwrap().definition();
    assert_eq!(definition.credentials[definition.oauth().unwrap().credential].name, "MCP_TOKEN");
}

#[tokio::test]
async fn a_loaded_tool_says_which_step_it_needs() {
    let tools = load(&[("provider.yaml", PROVIDER), ("t.yaml", TOOL)]).unwrap();
    assert!(tools.offered().is_empty());
    let error = failure(tools.execute("t", json!({})).await, ErrorCode::FileNotFound);
    assert!(error.message().contains("bind_servers"), "{error}");
    assert_eq!(matimo::mcp::bind_servers(tools).offered().len(), 1);
}

#[test]
fn awkward_names_and_schemas_are_expressed() {
    let tree = json!({"type": "object", "properties": {"children": {"type": "array", "items": {"$ref": "#"}}}});
    let forms = json!({"oneOf": [
        {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]},
        {"type": "object", "properties": {"url": {"type": "string", "maxLength": 10.0}}, "required": ["url"]},
    ]});
    let names = ["a.b", "a-b", "provider", "types", "2fa", "../up", "名前", "x_own"];
    let tool = |(index, name): (usize, &str)| {
        let schema = if index % 2 == 0 { &tree } else { &forms };
        json!({"name": name, "description": "{x}: #\n\t\u{0}", "inputSchema": schema, "outputSchema": schema})
    };
    let listed: Vec<Value> = names.into_iter().enumerate().map(tool).collect();
    let provider =
        Provider::new(&Server { command: vec!["server".into()], prefix: Some("x".into()), ..Server::default() });
    let imported = import(&provider, &listed, &[]).unwrap();
    assert_eq!(imported.skipped, []);
    assert!(imported.tools.iter().all(|tool| tool.file.components().count() == 1));
    assert_eq!(imported.tools[7].definition.name, "x_own");
    assert_eq!(imported.tools[7].definition.parameters.iter().filter(|field| !field.required).count(), 2);
    let chosen = import(&provider, &listed, &["a.b".to_owned()]).unwrap();
    assert_eq!((chosen.tools.len(), &chosen.tools[0].text), (1, &imported.tools[0].text));
}

#[tokio::test]
async fn a_mock_answers_in_place_of_the_server() {
    let (tools, mock) = (load(&[("provider.yaml", PROVIDER), ("t.yaml", TOOL)]).unwrap(), matimo::testing::Mock::new());
    mock.returns("t", json!({"content": []}));
    let reply = tools.with(mock.client()).execute("t", json!({})).await.unwrap();
    assert_eq!((reply.into_output(), mock.calls().len()), (json!({"content": []}), 1));
}
