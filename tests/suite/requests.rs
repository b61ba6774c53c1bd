//! What goes on the wire for each place in a template.

use base64::Engine;
use matimo::{Client, ErrorCode, Preview, Value, json};

use crate::support::{Received, Reply, Server, failure, parse, tool};

async fn sent(yaml: &str, arguments: Value) -> Received {
    let server = Server::replying([Reply::json(json!({"data": {}}))]);
    tool(&server, yaml).execute(arguments).await.unwrap();
    server.only()
}

async fn refused(yaml: &str, arguments: Value, code: ErrorCode) -> String {
    let server = Server::start();
    let error = failure(tool(&server, yaml).execute(arguments).await, code);
    assert_eq!(server.take(), []);
    error.message().to_owned()
}

#[tokio::test]
async fn a_path_value_stays_in_its_segment() {
    let yaml = "parameters: {id: {type: string, required: true}, file: {type: string, default: f, path_segments: true}}
execution: {type: http, method: GET, url: 'MOCK/a/{id}/{file}'}";
    assert_eq!(
        sent(yaml, json!({"id": "x/y?z#%2e\\é", "file": "b/c d"})).await.target,
        "/a/x%2Fy%3Fz%23%252e%5C%C3%A9/b/c%20d"
    );
    for bad in
        [json!({"id": "."}), json!({"id": ""}), json!({"id": "a", "file": "b/../c"}), json!({"id": "a", "file": "/b"})]
    {
        refused(yaml, bad, ErrorCode::InvalidParameter).await;
    }
}

#[tokio::test]
async fn a_host_value_is_one_label() {
    let yaml = "parameters: {region: {type: string, required: true}}
execution: {type: http, method: GET, url: 'https://{region}.api.example/x'}";
    let tool = tool(&Server::start(), yaml);
    let preview = tool.execute(json!({"region": "eu-1"})).dry_run().await.unwrap();
    assert!(matches!(preview, Preview::Http { url, .. } if url == "https://eu-1.api.example/x"));
    for bad in ["a.b", "a/", "a@b", "a:1", "", "-a", "é", "a#"] {
        failure(tool.execute(json!({"region": bad})).dry_run().await, ErrorCode::InvalidParameter);
    }
}

#[tokio::test]
async fn an_origin_from_an_argument_must_be_public() {
    let server = Server::start();
    let fetch = tool(
        &server,
        "parameters: {base: {type: string, required: true}}\nexecution: {type: http, method: GET, url: '{base}/x'}",
    );
    let port = server.origin.rsplit(':').next().unwrap();
    for host in ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"] {
        let error =
            failure(fetch.execute(json!({"base": format!("http://{host}:{port}")})).await, ErrorCode::InvalidParameter);
        assert!(error.message().contains("private or loopback"), "{error}");
    }
    assert_eq!(server.take(), []);

    let open = Client::builder().allow_private_addresses(true).build().unwrap();
    fetch.execute(json!({"base": format!("{}/v1/", server.origin)})).with(&open).await.unwrap();
    assert_eq!(server.only().target, "/v1/x");
    for bad in [format!("{}/other?", server.origin), "ftp://files.example".to_owned()] {
        failure(fetch.execute(json!({"base": bad})).with(&open).await, ErrorCode::InvalidParameter);
    }
}

#[tokio::test]
async fn a_redirect_from_a_picked_origin_must_be_public_too() {
    let private = Server::start();
    let public = Server::replying([Reply::empty(302).header("location", &private.origin)]);
    let client = Client::builder().base_url("https://public.example", &public.origin).build().unwrap();
    let fetch = tool(
        &public,
        "parameters: {url: {type: string, required: true}}\nexecution: {type: http, method: GET, url: '{url}'}",
    );
    failure(
        fetch.execute(json!({"url": "https://public.example/a?b=c"})).with(&client).await,
        ErrorCode::InvalidParameter,
    );
    assert_eq!(public.only().target, "/a?b=c");
    assert_eq!(private.take(), []);
}

#[tokio::test]
async fn a_base_url_matches_whole_segments_and_the_longest_wins() {
    let server = Server::start();
    let client = Client::builder()
        .base_url("https://a.example/v2/", "https://c.example/new")
        .base_url("https://a.example", "https://b.example")
        .build()
        .unwrap();
    for (from, to) in [
        ("https://a.example/v2/x", "https://c.example/new/x"),
        ("https://a.example/v22", "https://b.example/v22"),
        ("https://a.example.test/x", "https://a.example.test/x"),
    ] {
        let call = tool(&server, &format!("execution: {{type: http, method: GET, url: '{from}'}}")).execute(json!({}));
        assert_eq!(json!(call.with(&client).dry_run().await.unwrap())["url"], to);
    }
    failure(Client::builder().base_url("a.example", "https://b.example").build(), ErrorCode::InvalidParameter);
}

#[tokio::test]
async fn query_values_follow_their_style() {
    let yaml = "parameters:
  comma: {type: array}
  repeat: {type: array, style: repeat}
  text: {type: array, style: json}
  deep: {type: object, style: brackets}
  plain: {type: object}
  empty: {type: array}
  who: {type: string}
execution:
  type: http
  method: GET
  url: 'MOCK/q?fields=a,b&flag'
  query_params: {$c: '{comma}', r: '{repeat}', j: '{text}', d: '{deep}', o: '{plain}', e: '{empty}', w: '{who}'}";
    let arguments = json!({"comma": ["a,b", 1], "repeat": [true, "&"], "text": [1], "deep": {"k&": ["v"]}, "plain": {"a": 1}, "empty": []});
    assert_eq!(
        sent(yaml, arguments).await.target,
        "/q?fields=a,b&flag&$c=a%2Cb,1&r=true&r=%26&j=%5B1%5D&d%5Bk%26%5D%5B0%5D=v&o=%7B%22a%22%3A1%7D"
    );
}

#[tokio::test]
async fn headers_drop_absent_values_and_have_a_user_agent() {
    let yaml = "parameters: {a: {type: string}, b: {type: string}}
execution: {type: http, method: POST, url: 'MOCK/h', headers: {X-A: 'v={a}', X-B: '{a}{b}'}}";
    let request = sent(yaml, json!({"b": "é"})).await;
    assert_eq!((request.header("x-a"), request.header("x-b")), (None, Some("é")));
    assert!(request.header("user-agent").unwrap().starts_with("matimo/"));
    assert_eq!(request.header("content-length"), Some("0"));
    assert!(refused(yaml, json!({"b": "x\ny"}), ErrorCode::InvalidParameter).await.starts_with("`b`"));
}

#[tokio::test]
async fn absent_values_leave_a_json_body_and_written_ones_stay() {
    let yaml = "parameters: {a: {type: any}, b: {type: string}}
execution:
  type: http
  method: POST
  url: MOCK/j
  body: {z: {y: ['{a}'], x: {w: '{b}'}}, text: 'b={b}', kept: [[], {}, null, 0, '', '{a}']}";
    assert_eq!(sent(yaml, json!({})).await.text(), r#"{"text":"b=","kept":[[],{},null,0,""]}"#);
    assert_eq!(sent(yaml, json!({"a": []})).await.json()["z"], json!({"y": [[]]}));
    let whole = "parameters: {a: {type: array}}\nexecution: {type: http, method: POST, url: MOCK/j, body: '{a}'}";
    assert_eq!(sent(whole, json!({"a": [1]})).await.text(), "[1]");
    assert_eq!(sent(&whole.replace("array", "object"), json!({})).await.text(), "{}");
}

#[tokio::test]
async fn text_bodies_escape_for_their_type() {
    let yaml = |content_type: &str, body: &str| {
        format!(
            "parameters: {{v: {{type: string}}}}
execution: {{type: http, method: POST, url: MOCK/t, headers: {{Content-Type: {content_type}}}, body: '{body}'}}"
        )
    };
    for (content_type, body, expected) in [
        ("application/json", r#"{"a": "\"{v}", "b": {v}}"#, r#"{"a": "\"<\"& ", "b": "<\"& "}"#),
        ("application/xml", "<a b=\"{v}\"/>", "<a b=\"&lt;&quot;&amp; \"/>"),
        ("application/x-www-form-urlencoded", "a={v}&b=1", "a=%3C%22%26+&b=1"),
        ("text/plain", "say {v}", "say <\"& "),
    ] {
        assert_eq!(sent(&yaml(content_type, body), json!({"v": "<\"& "})).await.text(), expected);
    }
    refused(&yaml("text/xml", "<a>{v}</a>"), json!({"v": "\u{1}"}), ErrorCode::InvalidParameter).await;
}

#[tokio::test]
async fn forms_repeat_arrays_and_write_objects_as_json() {
    let yaml = "parameters: {a: {type: array}, b: {type: array, style: comma}, c: {type: object}, d: {type: string}}
execution:
  type: http
  method: POST
  url: MOCK/f
  headers: {Content-Type: application/x-www-form-urlencoded}
  body: {a: '{a}', b: '{b}', c: '{c}', d: '{d}', n: 1}";
    let request = sent(yaml, json!({"a": ["+1", "x y"], "b": [1, 2], "c": {"k": 1}, "d": ""})).await;
    assert_eq!(request.text(), "a=%2B1&a=x+y&b=1,2&c=%7B%22k%22%3A1%7D&d=&n=1");
}

#[tokio::test]
async fn bytes_go_raw_or_as_a_file_part() {
    let parameters = "parameters: {file: {type: string, format: binary, required: true}, name: {type: string}}\n";
    let raw = format!("{parameters}execution: {{type: http, method: PUT, url: 'MOCK/b?n={{name}}', body: '{{file}}'}}");
    let request = sent(&raw, json!({"file": "AP8"})).await;
    assert_eq!(
        (request.body.as_slice(), request.header("content-type")),
        (&b"\x00\xff"[..], Some("application/octet-stream"))
    );
    refused(&raw, json!({"file": "not base64!"}), ErrorCode::ValidationFailed).await;

    let multipart = format!(
        "{parameters}execution:
  type: http
  method: POST
  url: MOCK/m
  headers: {{Content-Type: multipart/form-data}}
  body: {{kind: logo, upload: {{content: '{{file}}', filename: '{{name}}'}}}}"
    );
    let request = sent(&multipart, json!({"file": "aGk=", "name": "a\".txt"})).await;
    let boundary = request.header("content-type").unwrap().strip_prefix("multipart/form-data; boundary=").unwrap();
    assert_eq!(
        request.text().replace(boundary, "B"),
        "--B\r\nContent-Disposition: form-data; name=\"kind\"\r\n\r\nlogo\r\n\
         --B\r\nContent-Disposition: form-data; name=\"upload\"; filename=\"a%22.txt\"\r\n\
         Content-Type: application/octet-stream\r\n\r\nhi\r\n--B--\r\n"
    );
    refused(&multipart, json!({"file": "aGk=", "name": "a\r\nb"}), ErrorCode::InvalidParameter).await;
}

#[tokio::test]
async fn encodings_fill_their_target_unless_the_caller_did() {
    let yaml = "parameters: {b: {type: string}, a: {type: array}, form: {type: string}}
execution:
  type: http
  method: POST
  url: MOCK/e
  parameter_encoding:
    - {source: [b, a], target: packed, encoding: json_compact}
    - {source: [b, a], target: form, encoding: url_encoded}
  body: {packed: '{packed}', form: '{form}'}";
    let request = sent(yaml, json!({"b": "x&", "a": [1, 2]})).await;
    assert_eq!(request.json(), json!({"packed": r#"{"b":"x&","a":[1,2]}"#, "form": "b=x%26&a=1&a=2"}));
    assert_eq!(sent(yaml, json!({"form": "mine"})).await.json(), json!({"packed": "{}", "form": "mine"}));
}

#[tokio::test]
async fn mail_has_each_address_and_no_date() {
    let yaml = "parameters: {to: {type: string}, cc: {type: string}, subject: {type: string}, body: {type: string}}
execution:
  type: http
  method: POST
  url: MOCK/m
  parameter_encoding: [{source: [to, cc, subject, body], target: raw, encoding: mime_rfc2822_base64url}]
  body: {raw: '{raw}'}";
    let arguments =
        json!({"to": "\"Doe, Jo\" <jo@a.example>, al@bücher.example,", "cc": "", "subject": "é", "body": "hi"});
    let raw = sent(yaml, arguments).await.json()["raw"].as_str().unwrap().to_owned();
    let message = String::from_utf8(base64::engine::general_purpose::URL_SAFE_NO_PAD.decode(raw).unwrap()).unwrap();
    assert!(message.contains("To: \"Doe, Jo\" <jo@a.example>, <al@xn--bcher-kva.example>\r\n"), "{message}");
    assert!(message.is_ascii() && message.ends_with("\r\n\r\nhi"), "{message}");
    assert!(["Cc:", "Date:", "Message-ID:"].iter().all(|header| !message.contains(header)), "{message}");
    for bad in ["a@a.example\nBcc: b@a.example", "a@a.example b@a.example", "<a@a.example> <b@a.example>", "nobody"] {
        refused(yaml, json!({"to": bad}), ErrorCode::InvalidParameter).await;
    }
}

#[tokio::test]
async fn only_what_has_one_meaning_is_converted() {
    let yaml =
        "parameters: {s: {type: string}, i: {type: integer}, n: {type: number}, b: {type: boolean}, a: {type: array}}
execution: {type: http, method: POST, url: MOCK/c, body: {s: '{s}', i: '{i}', n: '{n}', b: '{b}', a: '{a}'}}";
    let sloppy = json!({"s": 5, "i": "5.0", "n": "18446744073709551615", "b": "FALSE", "a": "[1]"});
    assert_eq!(sent(yaml, sloppy).await.text(), r#"{"s":"5","i":5,"n":18446744073709551615,"b":false,"a":[1]}"#);
    assert_eq!(sent(yaml, r#"{"n": 6.02e23}"#.into()).await.json(), json!({"n": 6.02e23}));
    for bad in [
        r#"{"s": true}"#,
        r#"{"s": 1.5}"#,
        r#"{"i": 1.5}"#,
        r#"{"i": "007"}"#,
        r#"{"b": 1}"#,
        r#"{"a": "a,b"}"#,
        r#"{"n": 12345678901234567890123}"#,
        r#"{"a": [12345678901234567890123]}"#,
        r#"{"n": "0.12345678901234567890123"}"#,
        r#"[]"#,
    ] {
        refused(yaml, parse(bad), ErrorCode::ValidationFailed).await;
    }
}

#[tokio::test]
async fn arguments_past_the_limits_are_refused() {
    let yaml = "parameters: {a: {type: any}}\nexecution: {type: http, method: POST, url: MOCK/c, body: {a: '{a}'}}";
    let deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
    assert!(refused(yaml, json!({"a": deep}), ErrorCode::ValidationFailed).await.contains("100 levels"));
    let huge = Value::from_iter([("a", "x".repeat(101 << 20))]);
    assert!(refused(yaml, huge, ErrorCode::ValidationFailed).await.contains("100 MiB"));
    let query = "parameters: {a: {type: string}}\nexecution: {type: http, method: GET, url: 'MOCK/c?a={a}'}";
    assert!(
        refused(query, json!({"a": "x".repeat(70_000)}), ErrorCode::InvalidParameter).await.contains("65534 bytes")
    );
}

#[tokio::test]
async fn no_header_changes_how_the_body_is_framed() {
    let server = Server::start();
    for header in ["Content-Length: '{size}'", "Transfer-Encoding: 'gzip{size}'"] {
        let yaml = format!(
            "parameters: {{size: {{type: integer}}}}
execution: {{type: http, method: POST, url: MOCK/x, headers: {{{header}}}, body: {{a: 1}}}}"
        );
        tool(&server, &yaml).execute(json!({"size": 2})).await.unwrap();
        let sent = server.only();
        assert_eq!((sent.text(), sent.header("content-length")), (r#"{"a":1}"#, Some("7")));
    }
}

#[tokio::test]
async fn a_placeholder_reaches_an_objects_field() {
    let yaml = "parameters:
  user:
    type: object
    required: true
    properties: {id: {type: string, required: true}, home: {type: object, properties: {floor: {type: integer}}}}
execution: {type: http, method: POST, url: 'MOCK/{user.id}', body: {floor: '{user.home.floor}', to: 'a {user.id}'}}";
    let request = sent(yaml, json!({"user": {"id": "a/b", "home": {"floor": 3}}})).await;
    assert_eq!((request.target.as_str(), request.json()), ("/a%2Fb", json!({"floor": 3, "to": "a a/b"})));
    assert_eq!(sent(yaml, json!({"user": {"id": "c"}})).await.json(), json!({"to": "a c"}));
    assert!(refused(yaml, json!({"user": {"id": ".."}}), ErrorCode::InvalidParameter).await.contains("user.id"));
}

#[tokio::test]
async fn graphql_sends_its_text_unchanged_and_fails_on_errors() {
    let text = "query($id: ID!, $first: Int){customer(id:$id){orders(first:$first){id}}}";
    let yaml = |method| {
        format!(
            "parameters: {{id: {{type: string, required: true}}, first: {{type: integer}}}}
execution: {{type: http, method: {method}, url: 'MOCK/', graphql: '{text}'}}"
        )
    };
    let arguments = json!({"id": "C42"});
    assert_eq!(sent(&yaml("POST"), arguments.clone()).await.json(), json!({"query": text, "variables": arguments}));
    assert!(sent(&yaml("GET"), arguments.clone()).await.target.ends_with("&variables=%7B%22id%22%3A%22C42%22%7D"));

    let server = Server::replying([
        Reply::json(json!({"data": {}, "errors": []})),
        Reply::json(json!({"data": {"customer": null}, "errors": [{"message": "no such customer"}]})),
    ]);
    let tool = tool(&server, &yaml("POST, success_when: {pointer: /data/problem, equals: null}"));
    tool.execute(arguments.clone()).await.unwrap();
    assert!(failure(tool.execute(arguments).await, ErrorCode::ExecutionFailed).message().contains("no such customer"));
}

#[tokio::test]
async fn arrays_and_objects_follow_their_style_in_a_url() {
    let (list, object) = (json!(["a", "b,c.d"]), json!({"k": "1", "l": "2&"}));
    for (style, url, value, target) in [
        ("comma", "/{v}", &list, "/a,b%2Cc.d"),
        ("comma", "/{v}", &object, "/k,1,l,2%26"),
        ("spread", "/{v}", &object, "/k=1,l=2%26"),
        ("repeat", "/x.{v}", &list, "/x.a.b%2Cc%2Ed"),
        ("spread", "/x.{v}", &object, "/x.k=1.l=2%26"),
        ("repeat", "/;v={v}", &list, "/;v=a;v=b%2Cc.d"),
        ("spread", "/;{v}", &object, "/;k=1;l=2%26"),
        ("comma", "/?v={v}", &object, "/?v=k,1,l,2%26"),
        ("space", "/?v={v}", &list, "/?v=a%20b%2Cc.d"),
        ("pipe", "/?v={v}", &object, "/?v=k%7C1%7Cl%7C2%26"),
        ("tab", "/?v={v}", &list, "/?v=a%09b%2Cc.d"),
        ("spread", "/?v={v}", &object, "/?k=1&l=2%26"),
    ] {
        let yaml = format!(
            "parameters: {{v: {{type: any, required: true, style: {style}}}}}
execution: {{type: http, method: GET, url: 'MOCK{url}'}}"
        );
        assert_eq!(sent(&yaml, json!({"v": value})).await.target, target);
    }
}

#[tokio::test]
async fn a_styled_value_never_becomes_two_or_replaces_another() {
    let yaml = "parameters: {a: {type: array, style: pipe}, q: {type: object, style: spread}, b: {type: object, style: spread}}
execution: {type: http, method: POST, url: 'MOCK/?a={a}&q={q}&mode=safe', body: {role: user, b: '{b}'}}";
    assert_eq!(sent(yaml, json!({"b": {"b": 1, "c": [2]}})).await.json(), json!({"role": "user", "b": 1, "c": [2]}));
    for (arguments, cause) in [
        (json!({"a": ["x|y"]}), "no item may hold one"),
        (json!({"q": {"Mode": "risky"}}), "the key `Mode`"),
        (json!({"b": {"role": "admin"}}), "the key `role`"),
    ] {
        assert!(refused(yaml, arguments, ErrorCode::InvalidParameter).await.contains(cause));
    }
}

#[tokio::test]
async fn a_cookie_is_encoded_and_left_out_when_absent() {
    let yaml = "parameters: {a: {type: string}, b: {type: array}, c: {type: object, style: spread}}
execution: {type: http, method: GET, url: MOCK, headers: {Cookie: v=1}, cookies: {a: '{a}', b: '{b}', c: '{c}'}}";
    assert_eq!(sent(yaml, json!({"a": "x; admin=1"})).await.header("cookie"), Some("v=1; a=x%3B%20admin=1"));
    assert_eq!(sent(yaml, json!({"b": [1, 2], "c": {"k=": 3}})).await.header("cookie"), Some("v=1; b=1,2; k%3D=3"));
}

#[tokio::test]
async fn a_body_that_is_one_absent_list_is_not_sent() {
    let yaml = "parameters: {ids: {type: array}}\nexecution: {type: http, method: POST, url: MOCK, body: '{ids}'}";
    let request = sent(yaml, json!({})).await;
    assert_eq!((request.body.len(), request.header("content-type")), (0, None));
}

#[tokio::test]
async fn parts_can_be_spread_nested_and_given_headers() {
    let yaml =
        "parameters: {more: {type: object, style: spread}, link: {type: object, style: brackets}, rows: {type: array}}
execution:
  type: http
  method: POST
  url: MOCK
  headers: {Content-Type: multipart/form-data}
  body: {more: '{more}', link: '{link}', rows: {content: '{rows}', headers: {X-Kind: row}}}";
    let request = sent(yaml, json!({"more": {"a\r\nb": 1}, "link": {"create": true}, "rows": [{"n": 1}]})).await;
    let body = String::from_utf8(request.body).unwrap();
    for part in [
        "name=\"a%0D%0Ab\"\r\n\r\n1\r\n",
        "name=\"link[create]\"\r\n\r\ntrue\r\n",
        "name=\"rows\"\r\nContent-Type: application/json\r\nX-Kind: row\r\n\r\n{\"n\":1}\r\n",
    ] {
        assert!(body.contains(part), "{body}");
    }
}

#[tokio::test]
async fn a_call_needs_one_of_the_listed_sets_of_arguments() {
    let yaml = "parameters: {kind: {type: string}, number: {type: string}, iban: {type: string}}
requires_one_of: [{when: {kind: card}, required: [number]}, {when: {kind: [bank]}, required: [iban]}]
execution: {type: http, method: POST, url: MOCK, body: ['{kind}', '{number}', '{iban}']}";
    assert_eq!(sent(yaml, json!({"iban": "DE00"})).await.json(), json!(["DE00"]));
    assert!(refused(yaml, json!({}), ErrorCode::ValidationFailed).await.contains("needs `number`, or `iban`"));
    assert!(
        refused(yaml, json!({"kind": "card", "iban": "DE00"}), ErrorCode::ValidationFailed).await.contains("`number`")
    );
}

#[tokio::test]
async fn null_in_a_merge_patch_is_sent_at_every_depth() {
    let yaml = "parameters: {a: {type: string}, b: {type: object, properties: {c: {type: integer}}}, q: {type: string}}
execution:
  type: http
  method: PATCH
  url: MOCK/?q={q}
  headers: {Content-Type: application/merge-patch+json}
  body: {a: '{a}', b: '{b}'}";
    let request = sent(yaml, json!({"a": null, "b": {"c": null}, "q": null})).await;
    assert_eq!((request.target.as_str(), request.json()), ("/", json!({"a": null, "b": {"c": null}})));
}
