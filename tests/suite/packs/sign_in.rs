//! Signing in with each pack's provider file, against a mock that stands in for all of its hosts.

use matimo::oauth::Login;
use matimo::tools::PACKS;
use matimo::{Client, Value, json};

use crate::support::{Reply, Server};

struct Provider {
    pack: &'static str,
    /// What the variables of its application's id and secret start with.
    prefix: &'static str,
    token_url: &'static str,
    api: &'static str,
    /// What its token reply has besides the token.
    issued: Value,
    /// A function tool, whose steps must get the token too.
    call: (&'static str, Value),
}

#[rustfmt::skip]
fn providers() -> [Provider; 7] {
    let bearer = || json!({"token_type": "bearer"});
    [
        Provider { pack: "github", prefix: "GITHUB", token_url: "https://github.com/login/oauth/access_token",
            api: "https://api.github.com", issued: bearer(), call: ("github-create-repository", json!({"name": "a"})) },
        Provider { pack: "gmail", prefix: "GMAIL", token_url: "https://oauth2.googleapis.com/token",
            api: "https://gmail.googleapis.com", issued: bearer(), call: ("gmail-send-draft", json!({"draftId": "d"})) },
        Provider { pack: "hubspot", prefix: "HUBSPOT", token_url: "https://api.hubapi.com/oauth/2026-03/token",
            api: "https://api.hubapi.com", issued: bearer(), call: ("hubspot-create-lead", json!({"email": "a@x.test"})) },
        // Its tokens never expire.
        Provider { pack: "mailchimp", prefix: "MAILCHIMP", token_url: "https://login.mailchimp.com/oauth2/token",
            api: "https://us6.api.mailchimp.com", issued: json!({"expires_in": 0, "scope": null}),
            call: ("mailchimp-send-campaign", json!({"campaign_id": "c"})) },
        Provider { pack: "microsoft", prefix: "MICROSOFT_GRAPH",
            token_url: "https://login.microsoftonline.com/common/oauth2/v2.0/token",
            api: "https://graph.microsoft.com", issued: bearer(), call: ("ms_get_email", json!({})) },
        Provider { pack: "notion", prefix: "NOTION", token_url: "https://api.notion.com/v1/oauth/token",
            api: "https://api.notion.com", issued: bearer(), call: ("notion_query_database", json!({"database_id": "d"})) },
        Provider { pack: "slack", prefix: "SLACK", token_url: "https://slack.com/api/oauth.v2.access",
            api: "https://slack.com", issued: json!({"ok": true, "token_type": "bot"}),
            call: ("slack_send_dm", json!({"user": "U1", "text": "hi"})) },
    ]
}

#[tokio::test]
async fn the_token_from_signing_in_reaches_the_steps_of_a_function_tool() {
    for Provider { pack, prefix, token_url, api, mut issued, call: (tool, arguments) } in providers() {
        let Some((_, toolset)) = PACKS.iter().find(|(name, _)| *name == pack) else { continue };
        issued["access_token"] = "issued-token".into();
        let server = Server::replying([Reply::json(issued), Reply::empty(400)]);
        let url = url::Url::parse(token_url).unwrap();
        let client = Client::builder()
            .environment(false)
            .base_url(url.origin().ascii_serialization(), &server.origin)
            .base_url(api, &server.origin)
            .credential(format!("{prefix}_CLIENT_ID"), "application")
            .credential(format!("{prefix}_CLIENT_SECRET"), "application-secret")
            .credential("MAILCHIMP_SERVER_PREFIX", "us6");
        let (client, tools) = (client.build().unwrap(), toolset());

        let login = Login::find(&client, &tools, pack).unwrap();
        let pending = login.start("https://app.example/callback").await.unwrap();
        login.finish(&pending, &format!("code=c&state={}", pending.state())).await.unwrap();
        assert_eq!(server.only().path(), url.path(), "{pack}");

        let error = tools.execute(tool, arguments).with(&client).approved().await.unwrap_err();
        assert_eq!(error.status(), Some(400), "{pack}: {error}");
        assert_eq!(server.only().header("authorization"), Some("Bearer issued-token"), "{pack}");
    }
}
