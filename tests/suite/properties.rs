//! Seeded properties: an argument is only ever text, and a secret is never shown.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use fastrand::Rng;
use matimo::{Client, ErrorCode, Preview, Value, json};

use crate::support::{Reply, Server, client, tool};
use crate::tools::billing;
use crate::tools::shapes::{toolset, update};

const ROUNDS: u64 = 500;

/// Text made of what means something in a URL, a header, JSON, XML, a shell or a template.
fn syntax(rng: &mut Rng) -> String {
    const PIECES: [&str; 40] = [
        "/",
        "\\",
        ".",
        "..",
        "?",
        "#",
        "&",
        "=",
        "%",
        "%2e",
        "%2F",
        "+",
        " ",
        "\t",
        "\r\n",
        "\n",
        "\0",
        "\"",
        "'",
        ",",
        ";",
        ":",
        "@",
        "-",
        "--",
        "{",
        "}",
        "[",
        "]",
        "<",
        ">",
        "{API_KEY}",
        "{v}",
        "$(id)",
        "é",
        "😀",
        "\u{202e}",
        "a",
        "B7",
        "null",
    ];
    (0..rng.usize(..5)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect()
}

#[tokio::test]
async fn no_argument_changes_the_shape_of_a_request() {
    let server = Server::start();
    let client = Client::builder().credential("API_KEY", "s3cret-value").build().unwrap();
    let yaml = |content_type: &str, body: &str| {
        format!(
            "parameters: {{p: {{type: string, required: true}}, h: {{type: string}}, v: {{type: string, required: true}}}}
execution:
  type: http
  method: POST
  url: 'MOCK/a/{{p}}/b?q={{v}}&fixed=1&r=x{{v}}'
  headers: {{X-Key: '{{API_KEY}}', X-H: 'h{{h}}h', Content-Type: {content_type}}}
  body: {body}"
        )
    };
    let tools = [
        tool(&server, &yaml("application/json", "{a: '{v}', b: 'x{v}'}")),
        tool(&server, &yaml("application/json", r#"'{"a": {v}, "b": "x{v}"}'"#)),
        tool(&server, &yaml("application/x-www-form-urlencoded", "{a: '{v}', b: 'x{v}'}")),
        tool(&server, &yaml("application/x-www-form-urlencoded", "'a={v}&b=x{v}'")),
    ];
    let mut sent = 0;
    for seed in 0..ROUNDS {
        let mut rng = Rng::with_seed(seed);
        let (p, h, v, kind) = (syntax(&mut rng), syntax(&mut rng), syntax(&mut rng), rng.usize(..tools.len()));
        let outcome = tools[kind].execute(json!({"p": p, "h": h, "v": v})).with(&client).await;
        if ["", ".", ".."].contains(&p.as_str()) || h.contains(['\r', '\n', '\0']) {
            assert_eq!(
                (outcome.unwrap_err().code(), server.take()),
                (ErrorCode::InvalidParameter, vec![]),
                "seed {seed}"
            );
            continue;
        }
        let request = server.only();
        let segments: Vec<_> = request
            .path()
            .split('/')
            .map(|segment| percent_encoding::percent_decode_str(segment).decode_utf8().unwrap())
            .collect();
        assert_eq!(segments, ["", "a", &p, "b"], "seed {seed}");
        assert_eq!(json!(request.query()), json!([["q", v], ["fixed", "1"], ["r", format!("x{v}")]]), "seed {seed}");
        assert_eq!((request.headers.len(), request.header("x-h")), (8, Some(&*format!("h{h}h"))), "seed {seed}");
        let body = if kind < 2 { request.json() } else { request.form().into_iter().collect() };
        assert_eq!(body, json!({"a": v, "b": format!("x{v}")}), "seed {seed}");
        sent += 1;
    }
    assert!(sent > ROUNDS / 2);
}

#[tokio::test]
async fn no_argument_changes_the_host_or_the_shape_of_a_command() {
    let server = Server::start();
    let parameters = "parameters: {v: {type: string, required: true}}\n";
    let hosted = tool(
        &server,
        &format!("{parameters}execution: {{type: http, method: GET, url: 'https://{{v}}.api.example/x'}}"),
    );
    let command = tool(
        &server,
        &format!("{parameters}execution: {{type: command, command: p, args: ['{{v}}', '--o={{v}}', z]}}"),
    );
    let mut passed = 0;
    for seed in 0..ROUNDS * 4 {
        let v = syntax(&mut Rng::with_seed(seed));
        if let Ok(Preview::Http { url, .. }) = hosted.execute(json!({"v": v})).dry_run().await {
            assert_eq!(url, format!("https://{}.api.example/x", v.to_lowercase()));
            assert!(v.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'), "seed {seed}");
            passed += 1;
        }
        match command.execute(json!({"v": v})).dry_run().await {
            Ok(preview) => assert!(
                !v.starts_with('-') && json!(preview)["argv"] == json!(["p", v, format!("--o={v}"), "z"]),
                "seed {seed}"
            ),
            Err(_) => assert!(v.starts_with('-') || v.contains('\0'), "seed {seed}"),
        }
    }
    assert!(passed > 10);
}

#[tokio::test]
async fn no_secret_reaches_any_output() {
    let server = Server::answering(|request| {
        let key = &request.query()[0].1;
        let spellings = json!([
            key,
            request.target,
            request.text(),
            STANDARD.encode(format!("u:{key}")),
            URL_SAFE_NO_PAD.encode(key)
        ]);
        let status = request.path()[1..].parse().unwrap();
        let reply =
            if key.len() % 2 == 0 { Reply::json(spellings) } else { Reply::bytes("text/html", spellings.to_string()) };
        reply.status(status).header("x-echo", &request.target)
    });
    let echo = tool(
        &server,
        "parameters: {status: {type: integer, required: true}}
execution: {type: http, method: POST, url: 'MOCK/{status}?key={API_KEY}', body: {key: '{API_KEY}'}}",
    );
    for seed in 0..ROUNDS {
        let mut rng = Rng::with_seed(seed);
        let core: String = (0..12).map(|_| rng.alphanumeric()).collect();
        let secret = format!("k{}{core}{}z", syntax(&mut rng), syntax(&mut rng));
        let status = [200, 401, 500][rng.usize(..3)];
        let call = || echo.execute(json!({"status": status})).credential("API_KEY", &secret);
        let shown = match call().await {
            Ok(reply) => format!("{reply:?} {} {:?}", reply.raw(), reply.headers()),
            Err(error) => format!("{error} {error:?} {:?} {}", error.body(), json!(error)),
        };
        assert!(shown.contains("***") || shown.contains("[redacted:API_KEY]"), "seed {seed}: no echo in {shown}");
        let shown = shown + &format!("{:?}", call().dry_run().await.unwrap());
        let in_base64 = |skipped: usize| URL_SAFE_NO_PAD.encode(&core[skipped..skipped + 9]);
        for telltale in [core.clone(), in_base64(0), in_base64(1), in_base64(2)] {
            assert!(!shown.contains(&telltale), "seed {seed}: {secret:?} in {shown}");
        }
    }
}

fn any_json(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..if depth == 0 { 5 } else { 7 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => rng.i64(..).into(),
        3 => (f64::from(rng.i32(..)) / 8.0).into(),
        4 => syntax(rng).into(),
        5 => (0..rng.usize(..3)).map(|_| any_json(rng, depth - 1)).collect(),
        _ => (0..rng.usize(..3)).map(|_| (syntax(rng), any_json(rng, depth - 1))).collect(),
    }
}

#[tokio::test]
async fn typed_calls_and_calls_by_name_agree() {
    let server = Server::start();
    let client = client(&server).build().unwrap();
    let mut succeeded = 0;
    for seed in 0..ROUNDS {
        let rng = &mut Rng::with_seed(seed);
        let mut arguments = json!({"id": syntax(rng)});
        for (name, value) in [
            ("amount", if rng.bool() { json!(rng.u64(..)) } else { json!(f64::from(rng.i32(..)) / 4.0) }),
            ("count", json!(rng.i64(0..110))),
            ("done", json!(rng.bool())),
            ("milestone", json!(rng.bool().then_some(3))),
            ("labels", json!(vec!["bug"; rng.usize(..4)])),
            ("extra", json!({"k": any_json(rng, 2)})),
            ("anything", any_json(rng, 2)),
            ("lines", json!([{"sku": syntax(rng)}])),
            ("q", json!(syntax(rng))),
            ("trace", json!(syntax(rng))),
        ] {
            if rng.bool() {
                arguments[name] = value;
            }
        }
        let typed = update(serde_json::from_value(arguments.clone()).unwrap())
            .with(&client)
            .await
            .err()
            .map(|error| json!(error));
        let typed_requests = server.take();
        let by_name = toolset().with(&client).execute("shapes_update", arguments).await.err().map(|error| json!(error));
        assert_eq!((&typed, typed_requests), (&by_name, server.take()), "seed {seed}");
        succeeded += u64::from(typed.is_none());
    }
    assert!((ROUNDS / 4..ROUNDS).contains(&succeeded));
}

fn any_rule(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..if depth == 0 { 1 } else { 3 }) {
        0 => rng.bool().into(),
        1 => json!({"not": any_rule(rng, depth - 1)}),
        _ => json!({"all": (0..rng.usize(..3)).map(|_| any_rule(rng, depth - 1)).collect::<Value>()}),
    }
}

fn any_account(rng: &mut Rng, depth: usize) -> Value {
    let children: Value = (0..rng.usize(..=depth)).map(|_| any_account(rng, depth - 1)).collect();
    let others = (0..rng.usize(..3)).map(|_| (syntax(rng), json!(rng.i64(..)))).collect::<Vec<_>>();
    others.into_iter().chain([("name".into(), syntax(rng).into()), ("children".into(), children)]).collect()
}

fn any_method(rng: &mut Rng) -> Value {
    match rng.u8(..4) {
        0 => json!({"kind": "bank", "iban": syntax(rng)}),
        1 => json!({"kind": "card", "number": syntax(rng)}),
        _ => json!({"kind": "card", "number": syntax(rng), "label": rng.bool().then(|| syntax(rng))}),
    }
}

fn any_payer(rng: &mut Rng) -> Value {
    match rng.u8(..6) {
        0 => json!("anonymous"),
        1 => json!(syntax(rng)),
        2 => json!(rng.i64(..).to_string()),
        3 => json!(rng.i64(..)),
        4 => json!({"name": syntax(rng)}),
        _ => json!({"name": syntax(rng), "vat": syntax(rng)}),
    }
}

/// Adds about half of the entries to an object.
fn with_some(rng: &mut Rng, mut object: Value, entries: Value) -> Value {
    let chosen = entries.as_object().unwrap().clone().into_iter().filter(|_| rng.bool());
    object.as_object_mut().unwrap().extend(chosen);
    object
}

fn any_payment(rng: &mut Rng, depth: u8) -> Value {
    let method = if rng.bool() { any_method(rng) } else { json!({"kind": "new", "more": any_json(rng, 2)}) };
    let required = json!({"id": rng.i64(..), "method": method, "note": rng.bool().then(|| syntax(rng))});
    let mut optional = json!({
        "status": if rng.bool() { "open".to_owned() } else { syntax(rng) },
        "amounts": (0..rng.usize(..3)).map(|_| rng.i64(..)).collect::<Value>(),
        "fees": (0..rng.usize(..3)).map(|_| (syntax(rng), f64::from(rng.i32(..)) + 0.1)).collect::<Value>(),
        "payer": if rng.bool() { any_payer(rng) } else { json!([any_json(rng, 1)]) },
    });
    if depth > 0 {
        optional["refund_of"] = any_payment(rng, depth - 1);
    }
    with_some(rng, required, optional)
}

#[tokio::test]
async fn values_with_unions_maps_and_recursion_are_the_same_typed_and_by_name() {
    let reply_to = |seed| any_payment(&mut Rng::with_seed(seed), 3);
    let seed_of = |request: &crate::support::Received| request.json()["limits"]["seed"].as_u64().unwrap();
    let server = Server::answering(move |request| Reply::json(reply_to(seed_of(request))));
    let client = client(&server).build().unwrap();
    for seed in 0..ROUNDS {
        let rng = &mut Rng::with_seed(seed);
        let required = json!({"method": any_method(rng), "version": 2, "limits": {"seed": seed, syntax(rng): 1}});
        let optional = json!({
            "payer": any_payer(rng), "rule": any_rule(rng, 4), "account": any_account(rng, 3), "outline": [[], [[]]],
            "pet": {"species": if rng.bool() { "Cat" } else { "Dog" }, "name": syntax(rng)},
        });
        let arguments = with_some(rng, required, optional);
        let params: billing::pay::Params = serde_json::from_value(arguments.clone()).unwrap();
        assert_eq!(json!(params), arguments, "seed {seed}");
        assert_eq!(
            serde_json::from_str::<billing::pay::Params>(&arguments.to_string()).unwrap(),
            params,
            "seed {seed}"
        );

        let typed = billing::pay(params).with(&client).await.unwrap().into_output();
        let sent_typed = server.only().json();
        let by_name = billing::toolset().with(&client).execute("billing_pay", arguments.clone()).await.unwrap();
        assert_eq!((&sent_typed, &server.only().json()), (&arguments, &arguments), "seed {seed}");
        assert_eq!((&json!(typed), &*by_name), (&reply_to(seed), &reply_to(seed)), "seed {seed}");
        assert_eq!(serde_json::from_value::<billing::types::Payment>(json!(typed)).unwrap(), typed, "seed {seed}");
    }
}
