//! Servers and security.

use matimo_openapi::Options;
use serde_json::Value;

use crate::support::*;

#[test]
fn every_kind_of_server_gives_a_url() {
    for (servers, url) in [
        ("[]", "{SHOP_BASE_URL}/a"),
        ("[{url: /v2/}]", "{SHOP_BASE_URL}/v2/a"),
        ("[{url: ./v2}]", "{SHOP_BASE_URL}/v2/a"),
        ("[{url: /v2}, {url: 'https://b.test/'}]", "https://b.test/a"),
        ("[{url: 'http://b.test'}, {url: 'https://c.test'}, {url: 'https://b.test'}]", "https://b.test/a"),
        ("[{url: //b.test}]", "https://b.test/a"),
        ("[{url: b.test/v1}]", "https://b.test/v1/a"),
        ("[{url: 'https://{tenant}.b.test'}]", "https://{SHOP_TENANT}.b.test/a"),
        ("[{url: '{root}/v1', variables: {root: {default: 'https://b.test'}}}]", "https://b.test/v1/a"),
        (
            "[{url: '{s}://{t}.b.test:{p}', variables: {s: {default: https, enum: [http, https]}, t: {default: demo}, p: {default: 8443}}}]",
            "https://demo.b.test:8443/a",
        ),
    ] {
        let tool = only(&format!("servers: {servers}\npaths: {{/a: {{get: {{}}}}}}"));
        assert_eq!((tool["execution"]["url"].as_str(), &tool["parameters"]), (Some(url), &Value::Null));
    }
}

#[test]
fn a_servers_variable_is_no_credential() {
    let import = import("servers: [{url: 'https://{tenant}.b.test'}]\npaths: {/a: {get: {}}}");
    assert_eq!(import.without_credentials, ["GET /a"]);
}

#[test]
fn the_nearest_server_wins() {
    let import = import(
        "servers: [{url: 'https://root.test'}]
paths: {/a: {servers: [{url: 'https://path.test'}], get: {servers: []}, put: {servers: [{url: 'https://own.test'}]}}}",
    );
    let urls: Vec<_> = import.tools.iter().map(|tool| written(tool)["execution"]["url"].take()).collect();
    assert_eq!(urls, ["https://path.test/a", "https://own.test/a"]);
}

fn secured(security: &str, parameters: &str) -> String {
    format!(
        "security: [{{key: []}}]
paths: {{/a: {{get: {{security: {security}, parameters: {parameters}}}}}}}
components:
  securitySchemes:
    oauth: {{type: oauth2}}
    basic: {{type: http, scheme: Basic}}
    digest: {{type: http, scheme: digest}}
    key: {{type: apiKey, in: header, name: X-API-Key}}
    app: {{type: apiKey, in: query, name: app_id}}
    session: {{type: apiKey, in: cookie, name: sid}}"
    )
}

#[test]
fn schemes_become_credentials() {
    for (security, headers, credentials) in [
        ("null", "{X-API-Key: '{SHOP_API_KEY}'}", "SHOP_API_KEY"),
        ("[]", "null", ""),
        ("[{oauth: [read]}, {key: []}]", "{Authorization: 'Bearer {SHOP_TOKEN}'}", "SHOP_TOKEN"),
        ("[{digest: []}, {basic: []}]", "null", "SHOP_USERNAME SHOP_PASSWORD"),
        ("[{app: [], session: []}]", "null", "SHOP_APP_ID_KEY SHOP_SID_KEY"),
        ("[{}, {oauth: []}]", "{Authorization: 'Bearer {SHOP_TOKEN}'}", "SHOP_TOKEN(optional)"),
    ] {
        let tool = &import(&secured(security, "[]")).tools[0];
        assert_eq!(written(tool)["execution"]["headers"], yaml(headers), "{security}");
        let names = tool.definition.credentials.iter().map(|it| {
            format!(
                "{}{}{}",
                it.name,
                if it.setting { "(shown)" } else { "" },
                if it.optional { "(optional)" } else { "" }
            )
        });
        assert_eq!(names.collect::<Vec<_>>().join(" "), credentials);
    }
}

#[test]
fn a_key_is_never_a_parameter() {
    for (security, parameter, credential) in [
        ("null", "{name: x-api-key, in: header}", "SHOP_API_KEY"),
        ("[]", "{name: x-api-key, in: header}", "SHOP_API_KEY"),
        ("[]", "{name: api_key, in: query, required: true}", "SHOP_API_KEY"),
        ("[{oauth: []}]", "{name: token, in: header, required: true}", "SHOP_TOKEN"),
        ("[{oauth: []}]", "{name: token, in: query, description: Authentication token.}", "SHOP_TOKEN"),
        ("[]", "{name: Authorization, in: header}", "SHOP_AUTHORIZATION"),
    ] {
        let definition = &import(&secured(security, &format!("[{parameter}]"))).tools[0].definition;
        assert_eq!((definition.parameters.len(), definition.credentials[0].name.as_str()), (0, credential));
    }
}

#[test]
fn a_parameter_may_be_named_like_the_credential() {
    let definition = &import(&secured("[{oauth: []}]", "[{name: SHOP_TOKEN, in: query}]")).tools[0].definition;
    assert_eq!(
        (definition.parameters[0].name.as_str(), definition.credentials[0].name.as_str()),
        ("shop_token", "SHOP_TOKEN")
    );
}

#[test]
fn alike_schemes_keep_their_own_secrets() {
    let tool = only(
        "paths: {/a: {get: {security: [{admin: []}]}}}
components: {securitySchemes: {user: &bearer {type: http, scheme: bearer}, admin: *bearer}}",
    );
    assert_eq!(tool["execution"]["headers"]["Authorization"], "Bearer {SHOP_ADMIN_TOKEN}");
}

#[test]
fn options_replace_what_the_description_says() {
    let execution = |security, options| {
        let import = try_import(description(&secured(security, "[{name: version, in: header}]")), &options).unwrap();
        written(&import.tools[0])["execution"].take()
    };
    let headers =
        [("Authorization", "Token {MINE}"), ("Version", "2")].map(|(name, value)| (name.into(), value.into()));
    let own = execution(
        "[{digest: []}]",
        Options { headers: headers.into(), server: Some("{MY_URL}/".into()), ..Options::default() },
    );
    assert_eq!(
        (&own["headers"], own["url"].as_str()),
        (&yaml("{Authorization: 'Token {MINE}', Version: '2'}"), Some("{MY_URL}/a"))
    );
    for security in ["[]", "[{key: []}, {oauth: []}]"] {
        let chosen = execution(
            security,
            Options { security: Some("oauth".into()), prefix: Some("my-shop".into()), ..Options::default() },
        );
        assert_eq!(chosen["headers"]["Authorization"], "Bearer {MY_SHOP_TOKEN}");
    }
}
