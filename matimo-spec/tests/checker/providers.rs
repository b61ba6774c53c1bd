//! What tools inherit from provider files.

use matimo_spec::load::Report;
use matimo_spec::{Authentication, Definition, Execution, Grant, OAuth};

use crate::files::{check, tree};

const PROVIDER: &str = "type: provider
headers: {Version: '2', Content-Type: application/json, Team: '{TEAM}'}
credentials: [{name: TEAM, secret: false}]
authentication: {type: oauth2, secret_env_var: ACME_TOKEN}
success_when: {pointer: /ok, equals: true}
error_handling: {retry: 2}
errors: [{status: 403, means: quota}]
oauth: {authorization_url: 'https://a.test/auth', token_url: 'https://a.test/token', scopes: [a, b]}
";

fn tool(execution: &str, top: &str) -> String {
    format!("name: t\nexecution: {{type: http, method: GET, url: 'https://a.test/'{execution}}}\n{top}")
}

fn report(provider: &str, tool: &str) -> Report {
    check(&tree(&[("acme/shared.yaml", provider), ("acme/orders/t.yaml", tool)]).1)
}

#[track_caller]
fn only(mut report: Report) -> Definition {
    assert!(report.diagnostics.is_empty() && report.tools.len() == 1, "{:#?}", report.diagnostics);
    report.tools.remove(0).definition
}

fn headers(tool: &Definition) -> Vec<String> {
    let Execution::Http(http) = &tool.execution else { panic!("not an HTTP tool") };
    http.headers.iter().map(|(name, value)| format!("{name}: {}", tool.spell(value))).collect()
}

fn oauth(tool: &Definition) -> Option<(&OAuth, &str)> {
    let Some(Authentication::OAuth(oauth)) = &tool.authentication else { return None };
    Some((oauth, &tool.credentials[oauth.credential].name))
}

#[test]
fn a_tool_inherits_everything() {
    let tool = only(report(PROVIDER, &tool("", "")));
    assert_eq!(headers(&tool), ["Version: 2", "Team: {TEAM}", "Authorization: Bearer {ACME_TOKEN}"]);
    assert!(tool.credentials[0].setting);
    assert!(matches!(&tool.execution, Execution::Http(http) if http.success_when.is_some()));
    assert_eq!((tool.retry.as_ref().unwrap().retries, tool.errors.len()), (2, 1));
    let (oauth, token) = oauth(&tool).unwrap();
    assert_eq!((&*oauth.provider, &*oauth.client_id, &*oauth.scope), ("acme", "ACME_CLIENT_ID", "a b"));
    assert_eq!((oauth.grant, token), (Grant::AuthorizationCode, "ACME_TOKEN"));
}

#[test]
fn a_tool_that_sends_another_credential_gets_no_token_of_the_providers() {
    for (execution, top, expected) in [
        (", headers: {version: '3', Team: null}", "authentication: {type: none}", &["version: 3"][..]),
        ("", "authentication: {type: none}", &["Version: 2"]),
        (
            ", headers: {Team: null, Authorization: 'Key {USER_KEY}'}",
            "",
            &["Authorization: Key {USER_KEY}", "Version: 2"],
        ),
        (", headers: {Team: null}", "authentication: {type: basic, username_env: USER_KEY}", &["Version: 2"]),
    ] {
        let tool = only(report(PROVIDER, &tool(execution, top)));
        assert_eq!(headers(&tool), expected);
        assert!(tool.authentication.is_none() && tool.credentials.iter().all(|it| it.name == "USER_KEY"));
    }
}

#[test]
fn a_tool_overrides_the_rules_for_replies() {
    let own = "error_handling: {retry: 0}\nerrors: [{status: 409, means: throttled}]";
    let tool = only(report(PROVIDER, &tool(", success_when: null", own)));
    assert!(matches!(&tool.execution, Execution::Http(http) if http.success_when.is_none()));
    assert_eq!(tool.retry.unwrap().retries, 0);
    assert_eq!(tool.errors.iter().map(|rule| rule.statuses[0]).collect::<Vec<_>>(), [409, 403]);
}

#[test]
fn a_command_gets_only_the_credentials_that_it_names() {
    let command =
        |env| only(report(PROVIDER, &format!("name: t\nexecution: {{type: command, command: ls, env: {env}}}")));
    assert!(command("{}").credentials.is_empty());
    assert_eq!(oauth(&command("{TOKEN: '{ACME_TOKEN}'}")).unwrap().1, "ACME_TOKEN");
}

#[test]
fn provider_files_nest_and_apply_whichever_folder_is_the_root() {
    let inner = "type: provider\nheaders: {Version: '3', Team: null}";
    let (_folder, root) =
        tree(&[("provider.yaml", PROVIDER), ("v3/provider.yml", inner), ("v3/t.yaml", &tool("", ""))]);
    for root in [root.clone(), root.join("v3"), root.join("v3/t.yaml")] {
        let report = check(&root);
        assert_eq!(report.files.len(), 3, "the macro rebuilds when one of these changes");
        let tool = only(report);
        assert_eq!(headers(&tool), ["Version: 3", "Authorization: Bearer {ACME_TOKEN}"]);
        assert!(oauth(&tool).is_some());
    }
    std::fs::write(root.join("v3/Cargo.toml"), "").unwrap();
    std::fs::write(root.join("v3/provider.yml"), "type: provider").unwrap();
    assert!(headers(&only(check(&root.join("v3")))).is_empty());
}

#[test]
fn two_provider_files_in_one_folder_are_an_error_only_above_a_tool() {
    let files = |tool_file| tree(&[("all/a.yaml", PROVIDER), ("all/b.yaml", PROVIDER), (tool_file, &tool("", ""))]);
    only(check(&files("t.yaml").1));
    assert!(check(&files("all/t.yaml").1).diagnostics[0].message.contains("b.yaml would apply"));
}

#[test]
fn matimos_own_provider_files_give_their_endpoints() {
    let provider = "name: acme-provider\ntype: provider\nversion: '1.0.0'
provider:
  name: acme
  displayName: Acme
  endpoints: {authorizationUrl: 'https://a.test/auth', tokenUrl: 'https://a.test/token'}
  defaultScopes: [a, b]";
    let header = ", headers: {Authorization: 'Bearer {SHOP_TOKEN}'}";
    let signed_in = only(report(provider, &tool(header, "authentication: {type: oauth2, provider: acme}")));
    let (found, token) = oauth(&signed_in).unwrap();
    assert_eq!((&*found.provider, &*found.token_url, token), ("acme", "https://a.test/token", "SHOP_TOKEN"));
    assert_eq!(only(report(provider, &tool(header, ""))).authentication, None);
}

#[test]
fn a_mistake_is_reported_once_in_the_provider_file_and_fails_its_tools() {
    for (right, wrong, words) in [
        ("headers:", "headres:", "unknown key `headres`"),
        ("Version:", "'Ver sion':", "not a valid header name"),
        ("{TEAM}", "{page}", "names no parameter"),
        ("type: oauth2", "type: api_key", "`name` is missing"),
        ("means: quota", "means: qouta", "unknown means"),
        ("status: 403, ", "", "would match every failure"),
        ("status: 403", "status: 4030", "must be an HTTP status"),
        ("status: 403", "status: 403, pointer: /code", "nothing is looked for"),
        ("means: quota", "means: failed, wait: {ms: 1}", "does not pass by waiting"),
        ("https://a.test/token", "http://a.test/token", "must start with `https://`"),
        ("a.test/token", "{tenant}.test/token", "can't be used in an OAuth endpoint"),
        ("scopes: [a, b]", "grant: device_code", "`device_authorization_url` is missing"),
        ("scopes: [a, b]", "authorization_params: {state: x}", "set by the OAuth flow"),
        ("scopes: [a, b]", "defaults: {TENANT: x}", "no OAuth endpoint uses"),
        ("authentication: {type: oauth2, secret_env_var: ACME_TOKEN}", "", "no credential carries"),
        ("retry: 2}", "retry: 2", ""),
    ] {
        let report = report(&PROVIDER.replace(right, wrong), &tool("", ""));
        let [diagnostic] = &report.diagnostics[..] else { panic!("{wrong}: {:#?}", report.diagnostics) };
        assert!(diagnostic.message.contains(words) && diagnostic.file.ends_with("shared.yaml"), "{diagnostic:?}");
        assert!(report.tools.is_empty(), "{wrong}");
    }
}

#[test]
fn a_provider_file_without_its_type_is_not_passed_over() {
    for start in ["", "type: Provider"] {
        let provider = PROVIDER.replace("type: provider", start);
        let report = check(&tree(&[("provider.yaml", provider), ("t.yaml", tool("", ""))]).1);
        assert!(report.tools.is_empty() && report.diagnostics[0].message.contains("looks like a provider"));
    }
    assert!(check(&tree(&[("provider.yaml", ""), ("t.yaml", &tool("", ""))]).1).has_errors());
    only(check(&tree(&[("provider.yaml", "cloud: ours"), ("t.yaml", &tool("", ""))]).1));
}

#[test]
fn an_inherited_credential_is_not_sent_to_a_host_that_a_caller_picks() {
    let tool = "name: t\nparameters: {url: {type: string, required: true}}\nexecution: {type: http, method: GET, url: '{url}'}";
    for provider in [PROVIDER, "type: provider\nauthentication: {type: aws_sigv4, service: s3}"] {
        assert!(report(provider, tool).diagnostics[0].message.contains("who receives this tool's credentials"));
    }
}
