//! The server as an OAuth resource server.

use matimo::mcp::{OAuth, Server};
use matimo::{ErrorCode, Principal};
use reqwest::Response;
use ring::hmac;

use super::issuer::*;
use super::replica::*;
use super::*;
use crate::support::parse;

async fn protected(mock: &Mock, oauth: OAuth) -> Replica {
    let who = named("who", FUNCTION).bind(|_: Value, context: Context| Ok(context.info().principal().cloned()));
    let tools = toolset(mock, [who.unwrap(), named("get", GET)]);
    Replica::start(Server::new(tools).public_url(AUDIENCE).oauth(oauth.require_scope("tools"))).await
}

async fn who(server: &Replica, token: &str) -> Response {
    send(server.call(json!({"name": "who"})).bearer_auth(token)).await
}

fn challenge(response: &Response) -> &str {
    response.headers()["www-authenticate"].to_str().unwrap()
}

fn with(mut claims: Value, name: &str, value: Value) -> Value {
    claims[name] = value;
    claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    claims
}

#[tokio::test]
async fn a_client_without_a_token_is_led_to_the_issuer() {
    let issuer = Issuer::start();
    let server = protected(&Mock::start(), OAuth::new(issuer.url())).await;
    let refusal = send(server.call(json!({"name": "who"}))).await;
    let expected =
        r#"Bearer resource_metadata="https://tools.example/.well-known/oauth-protected-resource/mcp", scope="tools""#;
    assert_eq!((refusal.status().as_u16(), challenge(&refusal)), (401, expected));
    for path in ["/.well-known/oauth-protected-resource/mcp", "/.well-known/oauth-protected-resource"] {
        let metadata = parse(&send(server.http.get(server.url.replace("/mcp", path))).await.text().await.unwrap());
        assert_eq!(
            (&metadata["resource"], &metadata["authorization_servers"]),
            (&json!(AUDIENCE), &json!([issuer.url()]))
        );
    }
    let in_query = server.http.post(format!("{}?access_token={}", server.url, issuer.token("ada")));
    assert_eq!(send(in_query).await.status(), 401);
}

#[tokio::test]
async fn the_token_gives_the_principal_and_goes_no_further() {
    let (issuer, mock) = (Issuer::start(), Mock::start());
    let server = protected(&mock, OAuth::new(issuer.url()).roles_claim("/realm_access/roles")).await;
    let claims = with(issuer.claims("ada"), "realm_access", json!({"roles": ["admin"]}));
    let claims = with(with(claims, "scope", Value::Null), "scp", json!(["tools"]));
    let token = issuer.key.sign(&with(with(claims, "aud", json!(["other", AUDIENCE])), "nbf", json!(now() + 10)));
    assert_eq!(parse(text(&next(&mut who(&server, &token).await).await)), json!({"id": "ada", "roles": ["admin"]}));
    text(&next(&mut send(server.call(json!({"name": "get"})).bearer_auth(&token)).await).await);
    assert!(!format!("{:?}", mock.only()).contains(&token));

    let by_email = OAuth::new(issuer.url()).principal(|claims| claims["email"].as_str().map(Principal::new));
    let server = protected(&mock, by_email).await;
    assert_eq!(who(&server, &issuer.token("ada")).await.status(), 403);
    let token = issuer.key.sign(&with(issuer.claims("ada"), "email", json!("ada@example.com")));
    assert!(text(&next(&mut who(&server, &token).await).await).contains("ada@example.com"));
}

#[tokio::test]
async fn a_token_that_is_not_valid_here_is_refused_with_the_reason() {
    let issuer = Issuer::start();
    issuer.published.lock().unwrap().push(json!({"kty": "oct", "kid": "shared", "k": "c2VjcmV0"}));
    let server = protected(&Mock::start(), OAuth::new(issuer.url())).await;
    let claims = issuer.claims("ada");
    let changed = |name, value| issuer.key.sign(&with(claims.clone(), name, value));
    let by_hmac = |id, key: &[u8]| {
        token(&json!({"alg": "HS256", "kid": id}), &claims, |text| {
            hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), text)
        })
    };
    for (token, reason) in [
        (changed("exp", json!(now() - 2)), "expired"),
        (changed("nbf", json!(now() + 600)), "not valid yet"),
        (changed("aud", json!("https://other.example/mcp")), "audience"),
        (changed("iss", json!("https://other.example")), "another issuer"),
        (changed("aud", Value::Null), "lacks aud"),
        (changed("exp", Value::Null), "lacks aud, exp"),
        (changed("sub", Value::Null), "names no user"),
        (changed("cnf", json!({"jkt": "a key"})), "bound to a key"),
        (token(&json!({"alg": "none"}), &claims, |_| []), "not a signed JWT"),
        (token(&json!({"alg": "ES256", "kid": "first"}), &claims, |_| []), "not signed by the issuer"),
        (Key::new("first").sign(&claims), "not signed by the issuer"),
        (by_hmac("first", issuer.key.public().to_string().as_bytes()), "not signed by the issuer"),
        (by_hmac("shared", b"secret"), "not signed by the issuer"),
        ("opaque".to_owned(), "not a signed JWT"),
    ] {
        let refusal = who(&server, &token).await;
        assert_eq!(refusal.status(), 401, "{reason}");
        assert!(
            challenge(&refusal).contains(r#"error="invalid_token""#) && challenge(&refusal).contains(reason),
            "{reason}"
        );
    }
    let refusal = who(&server, &changed("scope", json!("profile toolshed"))).await;
    assert!(refusal.status() == 403 && challenge(&refusal).contains(r#"scope="tools", error="insufficient_scope""#));
}

#[tokio::test]
async fn a_new_key_is_fetched_but_unknown_keys_do_not_flood_the_issuer() {
    let (issuer, second) = (Issuer::start(), Key::new("second"));
    let server = protected(&Mock::start(), OAuth::new(issuer.url())).await;
    let token = second.sign(&issuer.claims("ada"));
    for _ in 0..20 {
        assert_eq!(who(&server, &token).await.status(), 401);
    }
    assert!(issuer.server.take().iter().filter(|request| request.path() == "/realm/keys").count() < 5);
    *issuer.published.lock().unwrap() = vec![second.public()];
    tokio::time::sleep(Duration::from_millis(2100)).await;
    assert_eq!(who(&server, &token).await.status(), 200);
    assert_eq!(who(&server, &issuer.token("ada")).await.status(), 401);
}

#[tokio::test]
async fn a_client_that_hangs_up_while_the_keys_are_fetched_locks_no_one_out() {
    let issuer = Issuer::giving_keys_after(Duration::from_millis(500));
    let server = protected(&Mock::start(), OAuth::new(issuer.url())).await;
    let keys_requested = async {
        while !issuer.server.take().iter().any(|request| request.path() == "/realm/keys") {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    let token = issuer.token("ada");
    tokio::select! {
        _ = who(&server, &token) => {}
        () = keys_requested => {}
    }
    assert_eq!(who(&server, &issuer.token("bob")).await.status(), 200);
}

#[tokio::test]
async fn an_issuer_that_is_down_or_has_another_name_lets_no_one_in() {
    let issuer = Issuer::start();
    for url in [format!("{}/", issuer.url()), format!("{}/absent", issuer.server.origin)] {
        let server = protected(&Mock::start(), OAuth::new(&url)).await;
        assert_eq!(who(&server, &issuer.key.sign(&with(issuer.claims("ada"), "iss", json!(url)))).await.status(), 503);
    }
}

#[test]
fn unsafe_oauth_settings_are_refused() {
    let server = |issuer: &str| Server::new(Toolset::new()).oauth(OAuth::new(issuer));
    for (server, expected) in [
        (server("https://login.example"), "--public-url"),
        (server("http://login.example").public_url(AUDIENCE), "must be an https URL"),
        (server("https://login.example").public_url("http://tools.example/mcp"), "must be an https URL"),
        (server("https://login.example").public_url("https://tools.example"), "must end in `/mcp`"),
    ] {
        let error = support::failure(server.into_router::<()>(), ErrorCode::InvalidParameter);
        assert!(error.message().contains(expected), "{error}");
    }
}
