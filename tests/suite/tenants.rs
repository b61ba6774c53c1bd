//! A tool keeps its set's client, however it leaves the set.

use matimo::{Client, Context, Error, ErrorCode, MemoryStore, Principal, Tool, ToolOptions, Toolset, Value, json};

use crate::support::{Down, Server, failure, tool};

const GET: &str =
    "tags: [a]\nexecution: {type: http, method: GET, url: MOCK/x, headers: {Authorization: '{TENANT_TOKEN}'}}";

fn tenant(token: &str) -> Client {
    Client::builder().environment(false).credential("TENANT_TOKEN", token).build().unwrap()
}

#[tokio::test]
async fn every_way_out_of_a_set_keeps_its_client() {
    let server = Server::start();
    let set = Toolset::from_iter([tool(&server, GET)]).with(&tenant("tenant-a"));
    let mut filtered = None;
    drop(set.clone().filter(|tool| filtered.replace(tool.clone()).is_none()));
    let mut registered = Toolset::new().with(&tenant("the-server"));
    registered.register_with(set.get("t").unwrap().clone(), ToolOptions::new().name("other")).unwrap();
    let reply = set.execute("t", json!({})).await.unwrap();
    let ways: [&Tool; 12] = [
        set.get("t").unwrap(),
        set.find("t").unwrap(),
        set.list().next().unwrap(),
        set.by_tag("a")[0],
        set.search("t")[0],
        set.find_for_model("t").unwrap(),
        &set.clone().remove("t").unwrap(),
        &set.clone().into_iter().next().unwrap(),
        &set.offered().iter().cloned().collect::<Toolset>().remove("t").unwrap(),
        &filtered.unwrap(),
        registered.get("other").unwrap(),
        reply.tool(),
    ];
    for tool in ways {
        tool.execute(json!({})).await.unwrap();
    }
    registered.execute("other", json!({})).await.unwrap();
    let tokens: Vec<_> =
        server.take().iter().map(|request| request.header("authorization").unwrap().to_owned()).collect();
    assert_eq!(tokens, ["tenant-a"; 14]);
    registered.with(&tenant("tenant-b")).execute("other", json!({})).await.unwrap();
    assert_eq!(server.only().header("authorization"), Some("tenant-b"));
}

#[tokio::test]
async fn a_call_that_a_handler_starts_uses_the_handlers_client() {
    let server = Server::start();
    let step = tool(&server, GET);
    let outer = tool(&server, "execution: {type: function, code: a.py}");
    let outer = outer.bind(move |_: Value, _: Context| step.execute(json!({})).blocking().map(drop)).unwrap();
    outer.with(&tenant("tenant-a")).execute(json!({})).await.unwrap();
    assert_eq!(server.only().header("authorization"), Some("tenant-a"));
}

const HOURLY: &str = "rate_limiting: {quota_per_hour: 1}\nexecution: {type: http, method: POST, url: MOCK/x}";

#[tokio::test]
async fn clients_on_one_store_share_each_principals_rate_limit() {
    let (server, store) = (Server::start(), MemoryStore::new());
    let call = async |user: &str| {
        let client = Client::builder().store(store.clone()).build().unwrap().for_principal(Principal::new(user));
        tool(&server, HOURLY).execute(json!({})).with(&client).await.map(drop).map_err(|error: Error| error.code())
    };
    assert_eq!(
        [call("ada").await, call("bob").await, call("ada").await],
        [Ok(()), Ok(()), Err(ErrorCode::RateLimitExceeded)]
    );
}

#[tokio::test]
async fn only_calls_that_need_the_store_fail_when_it_is_down() {
    let (server, client) = (Server::start(), Client::builder().store(Down("it is down")).build().unwrap());
    let error = failure(tool(&server, HOURLY).execute(json!({})).with(&client).await, ErrorCode::NetworkError);
    assert_eq!((error.message(), server.take()), ("the store is not available: it is down", vec![]));
    tool(&server, "execution: {type: http, method: POST, url: MOCK/x}").execute(json!({})).with(&client).await.unwrap();
}
