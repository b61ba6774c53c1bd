use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use matimo::json;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::trace::v1::Span;
use prost::Message;

use crate::support::Project;

const TRACE: &str = "0af7651916cd43dd8448eb211c80319c";
const CLIENT_SPAN: &str = "b7ad6b7169203331";
const SECRET: &str = "s3cret-value";

#[derive(Default)]
struct Received {
    exports: Vec<Bytes>,
    traceparents: Vec<String>,
}

/// One server is both the collector and a service that fails once.
async fn serve(received: Arc<Mutex<Received>>) -> String {
    type Shared = State<Arc<Mutex<Received>>>;
    let collect = async |State(received): Shared, body: Bytes| received.lock().unwrap().exports.push(body);
    let answer = async |State(received): Shared, headers: HeaderMap| {
        let parents = &mut received.lock().unwrap().traceparents;
        parents.push(headers["traceparent"].to_str().unwrap().to_owned());
        if parents.len() == 1 { StatusCode::BAD_GATEWAY } else { StatusCode::NO_CONTENT }
    };
    let routes = axum::Router::new().route("/v1/traces", post(collect)).fallback(get(answer)).with_state(received);
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, routes).await });
    origin
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn attribute(span: &Span, key: &str) -> Option<String> {
    match span.attributes.iter().find(|pair| pair.key == key)?.value.clone()?.value? {
        Value::StringValue(text) => Some(text),
        Value::IntValue(number) => Some(format!("int {number}")),
        other => Some(format!("{other:?}")),
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn one_trace_runs_from_the_mcp_client_to_the_service() {
    let received = Arc::<Mutex<Received>>::default();
    let origin = serve(received.clone()).await;
    let tool = format!(
        "name: lookup\ndescription: Look up.\nerror_handling: {{retry: 1, initial_delay_ms: 1}}
execution: {{type: http, method: GET, url: '{origin}/{{API_TOKEN}}/x?key={{API_TOKEN}}'}}"
    );
    let project = Project::with(&[("tools/lookup.yaml", &tool)]);
    let mut server = project.command(&["mcp"]);
    server.envs([("OTEL_EXPORTER_OTLP_ENDPOINT", &*origin), ("API_TOKEN", SECRET)]);
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "traceparent": format!("00-{TRACE}-{CLIENT_SPAN}-01"),
    });
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "lookup", "_meta": meta}});
    writeln!(server.stdin.as_mut().unwrap(), "{call}").unwrap();
    let answer = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(answer.contains(r#""isError":false"#), "{answer}");
    assert!(server.wait().unwrap().success());

    let Received { exports, traceparents } = &*received.lock().unwrap();
    assert!(exports.iter().all(|export| !String::from_utf8_lossy(export).contains(SECRET)));
    let resources =
        exports.iter().flat_map(|export| ExportTraceServiceRequest::decode(&**export).unwrap().resource_spans);
    let mut spans: Vec<_> = resources.flat_map(|resource| resource.scope_spans).flat_map(|scope| scope.spans).collect();
    spans.sort_by_key(|span| span.start_time_unix_nano);
    let names: Vec<_> = spans.iter().map(|span| span.name.as_str()).collect();
    assert_eq!(names, ["tools/call lookup", "execute_tool lookup", "GET", "GET"]);
    assert!(
        spans.iter().all(|span| hex(&span.trace_id) == TRACE && span.end_time_unix_nano > span.start_time_unix_nano)
    );
    let ids: Vec<_> = spans.iter().map(|span| hex(&span.span_id)).collect();
    let parents: Vec<_> = spans.iter().map(|span| hex(&span.parent_span_id)).collect();
    assert_eq!(parents, [CLIENT_SPAN, &ids[0], &ids[1], &ids[1]]);
    assert_eq!(*traceparents, [&ids[2], &ids[3]].map(|id| format!("00-{TRACE}-{id}-01")));
    for (span, key, value) in [
        (1, "matimo.outcome", "succeeded"),
        (1, "matimo.attempts", "int 2"),
        (2, "error.type", "502"),
        (3, "http.request.resend_count", "int 1"),
        (3, "http.response.status_code", "int 204"),
        (3, "url.full", &format!("{origin}/***/x")),
    ] {
        assert_eq!(attribute(&spans[span], key).as_deref(), Some(value), "{key}");
    }
}
