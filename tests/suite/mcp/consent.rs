//! Users who connect their own accounts at a tool's provider.

use matimo::mcp::{OAuth, Server};
use reqwest::{RequestBuilder, Response};
use url::Url;

use super::issuer::*;
use super::replica::*;
use super::users::by_header;
use super::*;

/// Two replicas behind the public URL, a provider, and its service.
struct Deployment {
    replicas: [Replica; 2],
    issuer: Issuer,
    provider: Issuer,
    service: Mock,
}

impl Deployment {
    async fn start(authenticate: impl Fn(Server, &Issuer) -> Server) -> Self {
        let (issuer, provider, service) = (Issuer::start(), Issuer::start(), Mock::start());
        let oauth = format!(
            "authentication: {{type: bearer, secret_env_var: CRM_TOKEN}}\n\
             oauth: {{authorization_url: '{0}/authorize', token_url: '{0}/token', client_id_env: CRM_CLIENT_ID}}\n",
            provider.url()
        );
        let client = support::client(&service).credential("CRM_CLIENT_ID", "the-app").build().unwrap();
        let tools = toolset(&service, [named("delete", &format!("{oauth}{DELETE}"))]).with(&client);
        let replica = || Server::new(tools.clone()).sealing_key(KEY).public_url(AUDIENCE);
        let replicas = [
            Replica::start(authenticate(replica(), &issuer)).await,
            Replica::start(authenticate(replica(), &issuer)).await,
        ];
        Self { replicas, issuer, provider, service }
    }

    async fn with_issuer() -> Self {
        Self::start(|server, issuer| server.oauth(OAuth::new(issuer.url()).client("gateway", Some("s3cret".into()))))
            .await
    }

    fn signed(&self, user: &str, request: RequestBuilder) -> RequestBuilder {
        request.bearer_auth(self.issuer.token(user)).header("user", user)
    }

    async fn call(&self, user: &str, params: Value, modes: &Value) -> Value {
        let post = self.replicas[0].post(request(1, "tools/call", params, NEW, &json!({"elicitation": modes})));
        let post =
            post.header("mcp-protocol-version", NEW).header("mcp-method", "tools/call").header("mcp-name", "delete");
        next(&mut send(self.signed(user, post)).await).await
    }

    /// Approves a deletion, and gives what comes next.
    async fn approved_call(&self, user: &str, modes: &Value) -> Value {
        self.call(user, answered(deletion(1), &self.call(user, deletion(1), modes).await, "accept"), modes).await
    }

    /// A browser's request for a public URL, which always goes to the second replica.
    fn visit(&self, url: &str) -> RequestBuilder {
        self.replicas[1].http.get(url.replace(AUDIENCE, &self.replicas[1].url))
    }

    /// Comes back with this code from the site that the browser was sent to.
    fn come_back(&self, sent: &Response, code: &str) -> RequestBuilder {
        let (callback, state) = (parameter(sent, "redirect_uri"), parameter(sent, "state"));
        self.visit(&format!("{callback}?code={code}&state={state}"))
    }

    /// Opens the link and signs in at the issuer.
    async fn sign_in(&self, link: &str, user: &str) -> Response {
        let to_issuer = send(self.visit(link)).await;
        assert_eq!(
            (parameter(&to_issuer, "client_id"), parameter(&to_issuer, "resource")),
            ("gateway".into(), AUDIENCE.into())
        );
        send(self.come_back(&to_issuer, &self.issuer.token(user)).header("cookie", cookie(&to_issuer))).await
    }

    async fn consent(&self, to_provider: &Response, token: &str) {
        assert!(to_provider.headers()["location"].to_str().unwrap().starts_with(&self.provider.url()));
        let done = send(self.come_back(to_provider, token).header("cookie", cookie(to_provider))).await;
        assert_eq!(done.status(), 200, "{:?}", done.text().await);
    }
}

fn parameter(redirect: &Response, name: &str) -> String {
    let location = redirect.headers().get("location").unwrap_or_else(|| panic!("{redirect:?}"));
    Url::parse(location.to_str().unwrap()).unwrap().query_pairs().find(|(key, _)| key == name).unwrap().1.into_owned()
}

fn cookie(redirect: &Response) -> &str {
    let (cookie, attributes) = redirect.headers()["set-cookie"].to_str().unwrap().split_once(';').unwrap();
    assert!(attributes.contains("HttpOnly") && attributes.contains("Secure"));
    cookie
}

fn both_modes() -> Value {
    json!({"form": {}, "url": {}})
}

fn link_in_result(result: &Value) -> String {
    assert_fails(result, "AUTH_FAILED");
    let text = result["result"]["content"][0]["text"].as_str().unwrap();
    text[text.find(AUDIENCE).unwrap_or_else(|| panic!("{text}"))..].split([' ', '"', '\n']).next().unwrap().to_owned()
}

#[tokio::test]
async fn each_user_is_sent_to_consent_and_then_calls_with_their_own_token() {
    let deployment = Deployment::with_issuer().await;
    for user in ["ada", "bob"] {
        let question = deployment.approved_call(user, &both_modes()).await;
        let params = &question["result"]["inputRequests"]["login"]["params"];
        assert_eq!(params["mode"], "url", "{question}");
        let mut repeated = answered(deletion(1), &question, "accept");
        repeated["inputResponses"] = json!({"login": {"action": "accept"}});
        // A client repeats the call as soon as it has opened the link, and the user is not asked again.
        let (modes, token) = (both_modes(), format!("the-token-of-{user}"));
        let in_browser = async {
            deployment.consent(&deployment.sign_in(params["url"].as_str().unwrap(), user).await, &token).await;
        };
        text(&tokio::join!(deployment.call(user, repeated, &modes), in_browser).0);
        assert_eq!(deployment.service.only().header("authorization"), Some(&*format!("Bearer {token}")));
    }
    text(&deployment.approved_call("ada", &both_modes()).await);
    assert_eq!(deployment.service.only().header("authorization"), Some("Bearer the-token-of-ada"));
}

#[tokio::test]
async fn in_the_old_form_the_call_waits_for_consent() {
    let deployment = Deployment::with_issuer().await;
    let server = &deployment.replicas[0];
    let hello = request(0, "initialize", initialize(OLD, &json!({"elicitation": both_modes()})), OLD, &Value::Null);
    let session = send(deployment.signed("ada", server.post(hello))).await.headers()[SESSION].clone();
    let tell = |message| send(deployment.signed("ada", server.post(message).header(SESSION, &session)));
    let mut calling = tell(request(1, "tools/call", deletion(1), OLD, &Value::Null)).await;
    tell(answer(&next(&mut calling).await, "accept")).await;
    let question = next(&mut calling).await;
    assert!(question["params"]["elicitationId"].is_string(), "{question}");
    tell(answer(&question, "accept")).await;
    deployment
        .consent(&deployment.sign_in(question["params"]["url"].as_str().unwrap(), "ada").await, "ada-token")
        .await;
    text(&next(&mut calling).await);
    assert_eq!(deployment.service.only().header("authorization"), Some("Bearer ada-token"));
}

#[tokio::test]
async fn only_the_user_who_started_a_flow_can_finish_it() {
    let deployment = Deployment::with_issuer().await;
    let link = link_in_result(&deployment.approved_call("ada", &json!({})).await);
    assert_eq!(deployment.sign_in(&link, "bob").await.status(), 403);
    assert_eq!(send(deployment.visit(&link.replace("link=", "link=x"))).await.status(), 400);

    // Nor can the address of the provider's page be passed on.
    let (to_provider, other_flow) = (deployment.sign_in(&link, "ada").await, deployment.sign_in(&link, "ada").await);
    let callback = || deployment.come_back(&to_provider, "the-token-of-bob");
    assert_eq!(send(callback()).await.status(), 403);
    assert_eq!(send(callback().header("cookie", cookie(&other_flow))).await.status(), 403);
    assert!(deployment.provider.server.take().is_empty());

    deployment.consent(&to_provider, "the-token-of-ada").await;
    assert_eq!(send(callback().header("cookie", cookie(&to_provider))).await.status(), 400);
    link_in_result(&deployment.approved_call("bob", &json!({})).await);
    text(&deployment.approved_call("ada", &json!({})).await);
    assert_eq!(deployment.service.only().header("authorization"), Some("Bearer the-token-of-ada"));
}

#[tokio::test]
async fn an_app_that_knows_its_users_says_who_is_in_the_browser() {
    let deployment = Deployment::start(|server, _| server.authenticate(by_header)).await;
    let link = link_in_result(&deployment.approved_call("ada", &json!({})).await);
    assert_eq!(send(deployment.visit(&link)).await.status(), 401);
    assert_eq!(send(deployment.visit(&link).header("user", "bob")).await.status(), 403);
    deployment.consent(&send(deployment.visit(&link).header("user", "ada")).await, "the-token-of-ada").await;
    text(&deployment.approved_call("ada", &json!({})).await);
}
