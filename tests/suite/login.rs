//! Tokens for tools with an `oauth` block, against a mock server. `.ci/auth` uses a real one.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use matimo::oauth::{Login, PendingLogin};
use matimo::{BoxFuture, Client, ClientBuilder, ErrorCode, Principal, Store, StoreError, Tool, Value, json};

use crate::support::{Received, Reply, Server, failure, tool};

const USER: &str =
    "authorization_url: ISSUER/auth, device_authorization_url: ISSUER/device, revocation_url: ISSUER/revoke";
const KEY: &str = "sixteen or more bytes";
const CALLBACK: &str = "https://app.example/callback";

fn tokens(name: &str, expires_in: u32) -> Reply {
    Reply::json(json!({
        "access_token": format!("access-{name}"),
        "refresh_token": format!("refresh-{name}"),
        "token_type": "Bearer",
        "expires_in": expires_in,
    }))
}

fn refusal(code: &str) -> Reply {
    Reply::json(json!({"error": code})).status(400)
}

fn form(request: &Received) -> HashMap<String, String> {
    request.form().into_iter().collect()
}

/// A store that a test can look into and break.
#[derive(Default)]
struct OpenStore {
    values: Mutex<HashMap<String, Vec<u8>>>,
    is_down: AtomicBool,
}

impl OpenStore {
    fn answer<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut HashMap<String, Vec<u8>>) -> T,
    ) -> BoxFuture<'static, Result<T, StoreError>> {
        let outcome = match self.is_down.load(Ordering::SeqCst) {
            true => Err("it is down".into()),
            false => Ok(work(&mut self.values.lock().unwrap())),
        };
        Box::pin(std::future::ready(outcome))
    }
}

impl Store for OpenStore {
    fn get<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Option<Vec<u8>>, StoreError>> {
        self.answer(|values| values.get(key).cloned())
    }

    fn compare_and_swap<'a>(
        &'a self,
        key: &'a str,
        expected: Option<&'a [u8]>,
        new: Option<&'a [u8]>,
        _: Option<Duration>,
    ) -> BoxFuture<'a, Result<bool, StoreError>> {
        self.answer(|values| {
            let is_current = values.get(key).map(Vec::as_slice) == expected;
            match new {
                Some(new) if is_current => drop(values.insert(key.to_owned(), new.to_vec())),
                None if is_current => drop(values.remove(key)),
                _ => {}
            }
            is_current
        })
    }
}

struct World {
    issuer: Server,
    service: Server,
    tool: Tool,
    store: Arc<OpenStore>,
}

impl World {
    /// The service refuses any token that ends in `revoked`.
    fn new(oauth: &str, replies: impl IntoIterator<Item = Reply>) -> Self {
        let issuer = Server::replying(replies);
        let service =
            Server::answering(|request| match request.header("authorization").unwrap().ends_with("revoked") {
                true => Reply::empty(401),
                false => Reply::json("{}"),
            });
        let yaml = format!(
            "execution: {{type: http, method: POST, url: MOCK/x}}
authentication: {{type: oauth2, provider: acme, secret_env_var: ACME_TOKEN}}
oauth: {{token_url: ISSUER/token, scopes: [a, b], {oauth}}}"
        );
        Self { tool: tool(&service, &yaml.replace("ISSUER", &issuer.origin)), issuer, service, store: Arc::default() }
    }

    fn builder(&self) -> ClientBuilder {
        let client = Client::builder().environment(false).store(self.store.clone());
        client.credential("ACME_CLIENT_ID", "app").credential("ACME_CLIENT_SECRET", "app-s3cret")
    }

    /// A user's client, which shares only the store with any other.
    fn replica(&self, user: &str) -> Client {
        self.builder().token_key(KEY).build().unwrap().for_principal(Principal::new(user))
    }

    fn login(&self, user: &str) -> Login {
        Login::new(&self.replica(user), &self.tool).unwrap()
    }

    async fn sign_in(&self, user: &str) -> matimo::Result<()> {
        let pending = self.login(user).start(CALLBACK).await?;
        self.login(user).finish(&pending, &format!("code=the-code&state={}", pending.state())).await
    }

    async fn call(&self, client: &Client) -> matimo::Result<Value> {
        Ok(self.tool.execute(json!({})).with(client).await?.into_output())
    }

    fn presented(&self) -> Vec<String> {
        self.service.take().iter().map(|request| request.header("authorization").unwrap()[7..].to_owned()).collect()
    }
}

#[tokio::test]
async fn an_application_gets_one_token_for_all_its_calls() {
    let world = World::new("token_params: {audience: api}", [tokens("1", 3600).after(Duration::from_millis(100))]);
    let client = world.builder().build().unwrap();
    world.tool.execute(json!({})).with(&client).dry_run().await.unwrap();
    assert_eq!(world.issuer.take(), []);
    for call in [(); 8].map(|()| tokio::spawn(world.tool.execute(json!({})).with(&client))) {
        call.await.unwrap().unwrap();
    }
    let sent = "grant_type=client_credentials&scope=a+b&client_id=app&client_secret=app-s3cret&audience=api";
    assert_eq!((world.issuer.only().text(), world.presented()), (sent, vec!["access-1".to_owned(); 8]));
    assert!(world.store.values.lock().unwrap().is_empty(), "without a key, no token goes to a shared store");
}

#[tokio::test]
async fn a_wrong_secret_does_not_find_the_applications_token() {
    let world = World::new("", [tokens("1", 3600), refusal("invalid_client")]);
    world.call(&world.builder().token_key(KEY).build().unwrap()).await.unwrap();
    let other = world.builder().token_key(KEY).credential("ACME_CLIENT_SECRET", "a-guess").build().unwrap();
    for _ in 0..3 {
        let error = failure(world.call(&other).await, ErrorCode::AuthFailed);
        assert_eq!(error.message(), "can't renew ACME_TOKEN: HTTP 400, invalid_client");
    }
    assert_eq!((world.issuer.take().len(), world.presented().len()), (2, 1));
}

#[tokio::test]
async fn only_a_bearer_token_is_sent() {
    for (oauth, kind, is_sent) in [("", "DPoP", false), ("", "bot", false), ("token_types: [bot]", "bot", true)] {
        let world = World::new(oauth, [Reply::json(json!({"access_token": "access-1", "token_type": kind}))]);
        let outcome = world.call(&world.builder().build().unwrap()).await;
        assert_eq!(outcome.is_err_and(|error| error.message().contains("`token_type`")), !is_sent);
        assert_eq!(world.presented().len(), usize::from(is_sent));
    }
}

#[tokio::test]
async fn a_sign_in_that_one_replica_starts_another_finishes() {
    let world = World::new(USER, [tokens("ada", 3600), tokens("bob", 3600)]);
    let error = failure(world.call(&world.replica("ada")).await, ErrorCode::AuthFailed);
    assert_eq!(error.login_required(), Some("acme"));

    let pending = world.login("ada").start(CALLBACK).await.unwrap();
    let page: HashMap<_, _> = url::Url::parse(pending.url()).unwrap().query_pairs().into_owned().collect();
    assert_eq!([&page["scope"], &page["redirect_uri"], &page["code_challenge_method"]], ["a b", CALLBACK, "S256"]);
    let pending: PendingLogin = serde_json::from_value(json!(pending)).unwrap();
    world.login("ada").finish(&pending, &format!("{CALLBACK}?code=a%2Fb&state={}", page["state"])).await.unwrap();
    let sent = form(&world.issuer.only());
    assert_eq!([&sent["code"], &sent["redirect_uri"]], ["a/b", CALLBACK]);
    assert!(!format!("{} {pending:?}", pending.url()).contains(&sent["code_verifier"]));

    assert!(world.call(&world.replica("bob")).await.unwrap_err().login_required().is_some());
    world.sign_in("bob").await.unwrap();
    for user in ["ada", "bob"] {
        world.call(&world.replica(user)).await.unwrap();
    }
    assert_eq!(world.presented(), ["access-ada", "access-bob"]);
}

#[tokio::test]
async fn only_the_user_who_started_a_sign_in_can_finish_it() {
    let world = World::new(USER, [tokens("ada", 3600)]);
    let pending = world.login("ada").start(CALLBACK).await.unwrap();
    let mut expired = json!(pending);
    expired["expires_at"] = 1.into();
    let right = format!("code=c&state={}", pending.state());
    for (user, pending, callback, words) in [
        ("eve", &pending, &*right, "another user"),
        ("ada", &pending, "code=c&state=other", "`state`"),
        ("ada", &pending, "code=c", "`state`"),
        ("ada", &pending, &right.replace("code=c", "error=access_denied"), "access_denied"),
        ("ada", &serde_json::from_value(expired).unwrap(), &right, "expired"),
    ] {
        let error = failure(world.login(user).finish(pending, callback).await, ErrorCode::AuthFailed);
        assert!(error.message().contains(words), "{error}");
    }
    assert_eq!(world.issuer.take(), []);
}

#[tokio::test]
async fn a_users_own_token_comes_before_the_operators() {
    let world = World::new(USER, [tokens("ada", 3600)]);
    world.sign_in("ada").await.unwrap();
    let client = world.builder().token_key(KEY).credential("ACME_TOKEN", "operators").build().unwrap();
    world.call(&client.for_principal(Principal::new("ada"))).await.unwrap();
    world.call(&client).await.unwrap();
    let error = world.call(&client.for_principal(Principal::new("bob"))).await.unwrap_err();
    assert_eq!(
        (error.login_required(), world.presented()),
        (Some("acme"), ["access-ada", "operators"].map(String::from).into())
    );
}

#[tokio::test]
async fn stored_tokens_are_useless_without_the_key_and_to_another_user() {
    let world = World::new(USER, [tokens("ada", 3600)]);
    world.sign_in("ada").await.unwrap();
    let (name, value) = world.store.values.lock().unwrap().clone().into_iter().next().unwrap();
    assert!(!String::from_utf8_lossy(&value).contains("-ada"));
    world.store.values.lock().unwrap().insert(name.replace("ada", "eve"), value);

    let ada = |client: ClientBuilder| client.build().unwrap().for_principal(Principal::new("ada"));
    for (client, words) in [
        (world.replica("eve"), "can't be read"),
        (ada(world.builder().token_key("another key, as long")), "another key"),
        (ada(world.builder()), "token_key"),
    ] {
        assert!(failure(world.call(&client).await, ErrorCode::AuthFailed).message().contains(words), "{words}");
    }
    let keyless = Login::new(&ada(world.builder()), &world.tool).unwrap();
    assert!(keyless.start(CALLBACK).await.unwrap_err().message().contains("token_key"));
    assert!(world.builder().token_key("short").build().is_err() && world.presented().is_empty());
}

#[tokio::test]
async fn a_token_folder_serves_unless_there_is_a_store_with_a_key() {
    let (world, folder) = (World::new("", [tokens("1", 3600), tokens("2", 3600)]), tempfile::tempdir().unwrap());
    let in_folder = || world.builder().token_folder(folder.path());
    for client in [in_folder(), in_folder(), in_folder().token_key(KEY), world.builder().token_key(KEY)] {
        world.call(&client.build().unwrap()).await.unwrap();
    }
    assert_eq!(world.presented(), ["access-1", "access-1", "access-2", "access-2"]);
}

#[tokio::test]
async fn tokens_of_the_first_stored_format_still_open() {
    let world = World::new(USER, []);
    let yaml = "execution: {type: http, method: POST, url: MOCK/x}
authentication: {type: oauth2, provider: acme, secret_env_var: ACME_TOKEN}
oauth: {token_url: 'https://acme.example/token', authorization_url: 'https://acme.example/auth'}";
    let name = r#"matimo:oauth-tokens:1:["user ada","acme","https://acme.example/token",""]"#;
    let value = r#"{"version":1,"data":"Zijim/fAkhg59eWOtYXtjf0P2HcMwvkT0iyf2PIFyIzVMlWfHg3wn6HUNhfyw1ky7b34k5Xv9i7ufrANqhauDJCKTwHLcilgARDuI3eeS1IK6qPLPN/v97qmPc0l+dlFUy2YScTa2qmSJuKgyPC6NlyVMzukKnxzlyKchBWYz/yUbZXURFh/BF8bBoKeCr3BBplhjjNmq9auTcBLoV4PgMgx2UhmnWjpvYVN4KjJ6Of8l5Vn62kCpHTFsdwlzRNWdUAWZvsNYgF4j2SlsawWVLxBAoiK/g=="}"#;
    world.store.values.lock().unwrap().insert(name.to_owned(), value.into());
    tool(&world.service, yaml).execute(json!({})).with(&world.replica("ada")).await.unwrap();
    assert_eq!(world.presented(), ["access-ada"]);
}

#[tokio::test]
async fn replicas_that_race_use_a_refresh_token_once() {
    let world = World::new(USER, [tokens("revoked", 3600), tokens("2", 3600).after(Duration::from_millis(200))]);
    world.sign_in("ada").await.unwrap();
    world.issuer.take();
    for call in [(); 16].map(|()| tokio::spawn(world.tool.execute(json!({})).with(&world.replica("ada")))) {
        call.await.unwrap().unwrap();
    }
    assert_eq!(form(&world.issuer.only())["refresh_token"], "refresh-revoked");
    assert_eq!(world.presented().iter().filter(|token| *token == "access-2").count(), 16);
}

#[tokio::test]
async fn only_the_resource_is_repeated_in_later_token_requests() {
    let code = json!({"device_code": "d", "user_code": "W", "verification_uri": "https://a.example/d", "expires_in": 60, "interval": 0});
    let oauth = format!("{USER}, token_params: {{resource: 'https://a.example/mcp', user_scope: chat}}");
    let world = World::new(&oauth, [Reply::json(&code), tokens("revoked", 3600), tokens("2", 3600)]);
    world.login("ada").start_device().await.unwrap().wait().await.unwrap();
    world.call(&world.replica("ada")).await.unwrap();
    let sent: Vec<_> = world.issuer.take().iter().map(form).collect();
    assert_eq!(sent[2]["grant_type"], "refresh_token");
    for (index, pairs) in sent.iter().enumerate() {
        assert_eq!(pairs["resource"], "https://a.example/mcp");
        assert_eq!(pairs.contains_key("user_scope"), index == 0);
    }
}

#[tokio::test]
async fn a_rotated_token_outlives_a_dropped_call_and_a_store_that_is_briefly_down() {
    let world = World::new(USER, [tokens("1", 1), tokens("2", 3600).after(Duration::from_millis(300))]);
    world.sign_in("ada").await.unwrap();
    world.issuer.take();
    tokio::time::sleep(Duration::from_millis(1050)).await;
    let call = tokio::spawn(world.tool.execute(json!({})).with(&world.replica("ada")));
    while world.issuer.take().is_empty() {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    call.abort();
    world.store.is_down.store(true, Ordering::SeqCst);
    assert!(world.call(&world.replica("ada")).await.unwrap_err().message().contains("it is down"));
    tokio::time::sleep(Duration::from_millis(500)).await;
    world.store.is_down.store(false, Ordering::SeqCst);
    world.call(&world.replica("ada")).await.unwrap();
    assert_eq!((world.presented(), world.issuer.take()), (vec!["access-2".to_owned()], vec![]));
}

#[tokio::test]
async fn a_token_that_is_revoked_for_good_asks_for_a_new_sign_in() {
    let lone = Reply::json(json!({"access_token": "access-revoked", "expires_in": 0}));
    for replies in [vec![tokens("revoked", 3600), refusal("invalid_grant")], vec![lone]] {
        let world = World::new(USER, replies);
        world.sign_in("ada").await.unwrap();
        let error = failure(world.call(&world.replica("ada")).await, ErrorCode::AuthFailed);
        assert_eq!((error.login_required(), world.presented().len()), (Some("acme"), 1));
    }
}

#[tokio::test]
async fn a_dead_refresh_token_is_forgotten_however_the_server_spells_it() {
    for (reply, is_dead) in [
        (refusal("bad_refresh_token"), true),
        (refusal("bad_refresh_token").status(200), true),
        (refusal("invalid_refresh_token"), true),
        (refusal("invalid_refresh_token").status(200), true),
        (refusal("invalid_client"), false),
    ] {
        let world = World::new(USER, [tokens("revoked", 3600), reply]);
        world.sign_in("ada").await.unwrap();
        let error = failure(world.call(&world.replica("ada")).await, ErrorCode::AuthFailed);
        assert_eq!(error.login_required(), is_dead.then_some("acme"), "{error}");
        assert_eq!(matches!(world.login("ada").is_signed_in().await, Ok(false)), is_dead, "{error}");
    }
}

#[tokio::test]
async fn a_server_that_is_down_costs_nobody_their_sign_in() {
    let world = World::new(USER, [tokens("revoked", 3600), Reply::empty(503), tokens("2", 3600)]);
    world.sign_in("ada").await.unwrap();
    let error = world.call(&world.replica("ada")).await.unwrap_err();
    assert!(error.is_retryable() && error.login_required().is_none(), "{error}");
    tokio::time::sleep(Duration::from_millis(1050)).await;
    world.call(&world.replica("ada")).await.unwrap();
}

#[tokio::test]
async fn the_device_flow_waits_even_when_the_server_refuses_with_a_200() {
    let code = json!({"device_code": "d", "user_code": "WXYZ", "verification_uri": "https://a.example/d", "expires_in": "60", "interval": "0"});
    for (last, is_signed_in) in [(tokens("ada", 3600), true), (refusal("access_denied"), false)] {
        let world = World::new(USER, [Reply::json(&code), refusal("authorization_pending").status(200), last]);
        let device = world.login("ada").start_device().await.unwrap();
        assert_eq!((device.user_code(), device.verification_uri()), ("WXYZ", "https://a.example/d"));
        assert_eq!(device.wait().await.is_err_and(|error| error.message().contains("access_denied")), !is_signed_in);
        assert_eq!(world.login("ada").is_signed_in().await.unwrap(), is_signed_in);
    }
}

#[tokio::test]
async fn signing_out_revokes_and_is_not_undone_by_a_renewal_under_way() {
    let world = World::new(
        USER,
        [tokens("revoked", 3600), tokens("2", 3600).after(Duration::from_millis(300)), Reply::empty(200)],
    );
    world.sign_in("ada").await.unwrap();
    world.issuer.take();
    let call = tokio::spawn(world.tool.execute(json!({})).with(&world.replica("ada")));
    while world.issuer.take().is_empty() {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    assert!(world.login("ada").logout().await.unwrap());
    let revocation = world.issuer.only();
    assert_eq!((revocation.path(), &*form(&revocation)["token"]), ("/revoke", "refresh-revoked"));
    assert!(call.await.unwrap().unwrap_err().login_required().is_some());
    assert!(!world.login("ada").logout().await.unwrap());
}

#[tokio::test]
async fn signing_out_keeps_tokens_that_it_cannot_read_or_revoke() {
    let world = World::new(USER, [tokens("ada", 3600)]);
    world.sign_in("ada").await.unwrap();
    let locked = Client::builder().environment(false).store(world.store.clone()).token_key(KEY);
    let locked = locked.credential_source(|_| async { Err(matimo::Error::failed("the vault is locked")) });
    for client in [world.builder().token_key("another key of sixteen bytes"), locked] {
        let ada = client.build().unwrap().for_principal(Principal::new("ada"));
        Login::new(&ada, &world.tool).unwrap().logout().await.unwrap_err();
        assert!(world.login("ada").is_signed_in().await.unwrap());
    }
}

#[tokio::test]
async fn an_application_signs_out_too() {
    let world = World::new("revocation_url: ISSUER/revoke", [tokens("1", 3600), Reply::empty(200), tokens("2", 3600)]);
    let client = world.builder().build().unwrap();
    world.call(&client).await.unwrap();
    assert!(Login::new(&client, &world.tool).unwrap().logout().await.unwrap());
    world.call(&client).await.unwrap();
    assert_eq!(world.presented(), ["access-1", "access-2"]);
    assert_eq!(world.issuer.take()[1].path(), "/revoke");
}

#[tokio::test]
async fn a_server_behind_a_base_url_has_tokens_of_its_own() {
    let (world, staging) = (World::new("", [tokens("live", 3600)]), Server::replying([tokens("staging", 3600)]));
    let live = || world.builder().token_key(KEY);
    for client in [live(), live().base_url(&world.issuer.origin, &staging.origin), live()] {
        world.call(&client.build().unwrap()).await.unwrap();
    }
    assert_eq!(world.presented(), ["access-live", "access-staging", "access-live"]);
}

#[tokio::test]
async fn a_setting_fills_an_endpoint_but_cannot_make_it_unsafe() {
    let world = World::new("authorization_url: '{BASE_URL}/{TENANT}/auth', defaults: {TENANT: common}", []);
    let page = async |base, tenant: Option<&str>| {
        let client = world.builder().token_key(KEY).credential("BASE_URL", base);
        let client = tenant.into_iter().fold(client, |client, tenant| client.credential("TENANT", tenant));
        let pending = Login::new(&client.build()?, &world.tool)?.start(CALLBACK).await?;
        Ok::<_, matimo::Error>(pending.url().split('?').next().unwrap().to_owned())
    };
    assert_eq!(page("https://a.example/", None).await.unwrap(), "https://a.example/common/auth");
    assert_eq!(page("https://a.example", Some("x/y?z")).await.unwrap(), "https://a.example/x%2Fy%3Fz/auth");
    assert!(page("http://a.example", None).await.unwrap_err().message().contains("https://"));
}
