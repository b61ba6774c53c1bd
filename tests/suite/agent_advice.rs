//! A model that does as the notes say sees everything, however the reply is paged and cut.

use matimo::{ErrorCode, Shown, Toolset, Value, json};

use crate::support::{Received, Reply, Server, failure, parse, tool};

const DEFAULT_PAGE_SIZE: usize = 7;

fn tools(server: &Server, yaml: &str) -> Toolset {
    let mut tools = Toolset::new();
    tools.register(tool(server, yaml)).unwrap();
    tools
}

/// Each call's arguments and what it showed, until there is no more advice.
async fn follow(tools: &Toolset, mut arguments: Value) -> Vec<(Value, Shown)> {
    let mut calls = Vec::new();
    loop {
        let shown = tools.execute_for_model("t", arguments.clone()).await.unwrap().for_model();
        let notes = shown.notes.join(" ");
        calls.push((arguments.clone(), shown));
        let Some((_, advice)) = notes.split_once("call again with ") else { return calls };
        let changes = parse(advice.split_once(" and the other arguments").unwrap().0);
        arguments.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        assert!(calls.len() < 2_000, "the advice never ends: {notes}");
    }
}

/// One listing in every style of paging at once.
fn listing(items: Vec<Value>) -> Server {
    Server::answering(move |request: &Received| {
        let query = request.query();
        let number = |key: &str| query.iter().find(|(name, _)| name == key).map(|(_, it)| it.parse::<usize>().unwrap());
        let default_size = if request.path() == "/all" { items.len() } else { DEFAULT_PAGE_SIZE };
        let (size, page) = (number("per_page").unwrap_or(default_size), number("page").unwrap_or(1));
        let start = number("at").or(number("after").map(|id| id + 1)).unwrap_or((page - 1) * size).min(items.len());
        let end = (start + size).min(items.len());
        let more = end < items.len();
        let size_pair = number("per_page").map(|size| format!("&per_page={size}")).unwrap_or_default();
        let (cursor, url) = (more.then(|| end.to_string()), more.then(|| format!("?at={end}{size_pair}")));
        let body =
            json!({"items": items[start..end], "total": items.len(), "more": more, "cursor": cursor, "url": url});
        let relation = if more { "next" } else { "other" };
        Reply::json(body).header("link", &format!("<?page={}{size_pair}>; rel={relation}", page + 1))
    })
}

/// Each kind of paging: its keys, the parameters that the tool has, and whether those always suffice.
const KINDS: [(&str, &[&str], bool); 12] = [
    ("type: offset, parameter: at, total: /total", &["at"], true),
    ("type: cursor, parameter: after, last_item: /id, has_more: /more", &["after"], true),
    ("type: page, parameter: page, total: /total", &["page", "per_page"], true),
    ("type: cursor, parameter: at, next: /cursor", &["at", "per_page"], true),
    ("type: link", &["page", "per_page"], true),
    ("type: next_url, next: /url", &["at", "per_page"], true),
    ("type: page, parameter: page", &["page"], false),
    ("type: cursor, parameter: at, next: /cursor", &["at"], false),
    ("type: link", &["page"], false),
    ("type: link", &[], false),
    ("type: next_url, next: /url", &[], false),
    ("", &[], false),
];

fn definition(keys: &str, names: &[&str], limit: usize) -> String {
    let each = |entry: fn(&&str) -> String| names.iter().map(entry).collect::<Vec<_>>().join(", ");
    let (parameters, query) =
        (each(|name| format!("{name}: {{type: integer}}")), each(|name| format!("{name}: '{{{name}}}'")));
    let place =
        if keys.is_empty() { "MOCK/all".to_owned() } else { format!("MOCK/x, pagination: {{items: /items, {keys}}}") };
    format!(
        "parameters: {{{parameters}}}\noutput_schema: {{max_response_size: {limit}}}
execution: {{type: http, method: GET, query_params: {{{query}}}, url: {place}}}"
    )
}

#[tokio::test]
async fn following_the_advice_reaches_every_item_of_every_kind_of_paging() {
    let mut random = fastrand::Rng::with_seed(11);
    for round in 0..12 {
        // Items of like size are reached with the tool's own parameters alone, as a strict schema needs.
        let is_even = round % 2 == 0;
        let lengths = if is_even { 60..70 } else { 0..260 };
        let items: Vec<_> = (0..random.usize(1..40))
            .map(|id| json!({"id": id, "text": "x".repeat(random.usize(lengths.clone()))}))
            .collect();
        let (server, limit) = (listing(items.clone()), random.usize(420..900));
        for (keys, names, suffice) in KINDS {
            let calls = follow(&tools(&server, &definition(keys, names, limit)), json!({})).await;
            let mut seen = Vec::new();
            for (arguments, shown) in &calls {
                assert!(shown.data.len() <= limit && !shown.to_string().contains("not whole"), "{keys}: {shown}");
                assert!(!(is_even && suffice) || arguments.get("_continue").is_none(), "{keys}: {arguments}");
                seen.extend(parse(&shown.data)["items"].as_array().cloned().unwrap_or_default());
            }
            if calls.iter().any(|(_, shown)| shown.to_string().contains("may come again")) {
                seen.sort_by_key(|item| item["id"].as_u64());
                seen.dedup();
            }
            assert_eq!(seen, items, "round {round}, {keys} with {names:?}");
        }
    }
}

/// A value in which each character occurs once, so that a part shows where it belongs.
fn unique_text(random: &mut fastrand::Rng, next: &mut std::ops::RangeFrom<char>, depth: usize) -> Value {
    let length = random.usize(..6);
    match random.u8(..if depth < 4 { 4 } else { 1 }) {
        0 if depth > 0 => next.take(length * length * 4).collect::<String>().into(),
        1 => (0..length).map(|_| unique_text(random, next, depth + 1)).collect(),
        2 | 3 => (0..length).map(|key| (format!("k{key}"), unique_text(random, next, depth + 1))).collect(),
        _ => next.take(300).collect::<String>().into(),
    }
}

#[tokio::test]
async fn following_the_advice_reaches_every_part_of_any_reply() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..60 {
        let whole = unique_text(&mut random, &mut ('\u{20000}'..), 0).to_string();
        let server = Server::replying([Reply::json(&whole)]);
        let calls = follow(&tools(&server, &definition("", &[], random.usize(60..600))), json!({})).await;
        calls.iter().for_each(|(_, shown)| drop(parse(&shown.data)));
        let seen: std::collections::HashSet<_> = calls.iter().flat_map(|(_, shown)| shown.data.chars()).collect();
        assert!(whole.chars().all(|c| c.is_ascii() || seen.contains(&c)), "{whole}");
    }
}

#[tokio::test]
async fn structured_content_says_that_it_was_cut() {
    let server = Server::replying([Reply::json(json!(vec!["word"; 100])), Reply::json("[]")]);
    let yaml = "execution: {type: http, method: GET, url: MOCK/}\noutput_schema: {type: array, max_response_size: 100}";
    let structured =
        async || parse(&tool(&server, yaml).execute(json!({})).await.unwrap().structured_for_model().unwrap().data);
    let note = structured().await["_truncated"].to_string();
    assert!(note.contains("86 of the 100 items") && note.contains("call again with"), "{note}");
    assert_eq!(structured().await, json!({"result": []}));
}

#[tokio::test]
async fn only_a_read_can_be_continued_and_only_as_a_note_says() {
    let server = listing(vec![json!(1)]);
    let write = tools(&server, "execution: {type: http, method: POST, url: MOCK/}");
    failure(write.execute_for_model("t", json!({"_continue": "0:1"})).await, ErrorCode::ValidationFailed);
    let read = tools(&server, &definition("type: link", &[], 100));
    for token in [json!("1"), json!("0:x"), json!("101:"), json!(7)] {
        failure(read.execute_for_model("t", json!({"_continue": token})).await, ErrorCode::InvalidParameter);
    }
    assert_eq!(server.take(), []);
    failure(read.execute_for_model("t", json!({"_continue": "3:"})).await, ErrorCode::InvalidParameter);
    let far = read.execute_for_model("t", json!({"_continue": format!("0:{0}.{0}", usize::MAX)})).await.unwrap();
    assert_eq!(far.for_model().data, "{}");
}
