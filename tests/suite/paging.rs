//! Paged tools.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use matimo::{Client, Context, ErrorCode, NextPage, Tool, Value, json};

use crate::support::{Reply, Server, client, failure, tool};
use crate::tools::shapes::list;

fn paged(server: &Server, pagination: &str) -> Tool {
    let yaml = format!(
        "parameters: {{at: {{type: string}}, n: {{type: integer}}}}
execution: {{type: http, method: GET, url: MOCK/x, query_params: {{at: '{{at}}', n: '{{n}}'}}, pagination: {pagination}}}"
    );
    tool(server, &yaml)
}

fn targets(server: &Server) -> Vec<String> {
    server.take().into_iter().map(|request| request.target).collect()
}

#[tokio::test]
async fn each_kind_of_paging_reaches_every_item_and_stops() {
    for (pagination, pages, expected, next) in [
        (
            "{type: cursor, items: /i, next: /next, parameter: at}",
            &[r#"{"i": [1], "next": "a b"}"#, r#"{"next": 12345678901234567890123}"#, r#"{"i": [2, 3], "next": ""}"#][..],
            &["/x", "/x?at=a%20b", "/x?at=12345678901234567890123"][..],
            json!({"at": "a b"}),
        ),
        (
            "{type: cursor, items: /i, next: /next, parameter: at, has_more: /more}",
            &[r#"{"i": [1, 2], "next": "a", "more": true}"#, r#"{"i": [3], "next": "b", "more": false}"#],
            &["/x", "/x?at=a"],
            json!({"at": "a"}),
        ),
        (
            "{type: next_url, items: /i, next: /next}",
            &[r#"{"i": [1, 2], "next": "/y?n=2"}"#, r#"{"i": [3], "next": null}"#],
            &["/x", "/y?n=2"],
            json!({"n": 2}),
        ),
        (
            "{type: cursor, items: /i, last_item: '', parameter: at, has_more: /more}",
            &[r#"{"i": [1, 2], "more": true}"#, r#"{"i": [3], "more": false}"#],
            &["/x", "/x?at=2"],
            json!({"at": "2"}),
        ),
        (
            "{type: cursor, items: /i, next: /next, parameter: at, unique_by: '', total: /t}",
            &[r#"{"i": [1, 2], "next": "a", "t": 3}"#, r#"{"i": [1, 3], "t": 3}"#],
            &["/x", "/x?at=a"],
            json!({"at": "a"}),
        ),
        (
            "{type: offset, parameter: n, items: /i, total: /t, has_more: /more}",
            &[r#"{"i": [1, 2], "t": 2, "more": "true"}"#, r#"{"i": [3], "t": 2, "more": false}"#],
            &["/x", "/x?n=2"],
            json!({"n": 2}),
        ),
        ("{type: page, parameter: n}", &["[1, 2]", "[3]", "[]"], &["/x", "/x?n=2", "/x?n=3"], json!({"n": 2})),
        (
            "{type: page, parameter: n, items: /i, total: /t}",
            &[r#"{"i": [1, 2], "t": 3}"#, r#"{"i": [3], "t": 3}"#],
            &["/x", "/x?n=2"],
            json!({"n": 2}),
        ),
        (
            "{type: offset, parameter: n, items: /i, total: /t}",
            &[r#"{"i": [1, 2], "t": 3}"#, r#"{"i": [3], "t": 3}"#],
            &["/x", "/x?n=2"],
            json!({"n": 2}),
        ),
    ] {
        let server = Server::replying([&pages[..1], pages].concat().iter().map(Reply::json));
        let first = paged(&server, pagination).execute(json!({})).await.unwrap();
        assert_eq!(first.next_page(), Some(NextPage::Arguments(next.as_object().unwrap().clone())), "{pagination}");
        server.only();
        assert_eq!(
            paged(&server, pagination).execute(json!({})).items().all().await.unwrap(),
            [1, 2, 3],
            "{pagination}"
        );
        assert_eq!(targets(&server), expected, "{pagination}");
    }
}

#[test]
fn typed_items_are_lazy_and_follow_links_to_the_real_host_through_a_base_url() {
    let first =
        Reply::json(r#"[{"id": 1}, {"id": 2}]"#).header("link", r#"<https://api.example/7?page=2>; rel="next""#);
    let server = Server::replying([first, Reply::json(r#"[{"id": 3}]"#)]);
    let mut ids = list(list::Params::new())
        .with(&client(&server).build().unwrap())
        .items()
        .blocking()
        .map(|item| item.unwrap().id);
    assert_eq!(server.take(), []);
    assert_eq!([ids.next(), ids.next()], [Some(Some(1)), Some(Some(2))]);
    assert_eq!(targets(&server), ["/things"]);
    assert_eq!(ids.collect::<Vec<_>>(), [Some(3)]);
    assert_eq!(targets(&server), ["/7?page=2"]);
}

#[tokio::test]
async fn a_link_keeps_the_key_and_never_takes_it_elsewhere() {
    let other = Server::start();
    let link = |target: &str| Reply::json("[1]").header("link", &format!("<{target}>; rel=next"));
    let server = Server::replying([link("?opaque=1"), link(&other.origin)]);
    let listing =
        tool(&server, "execution: {type: http, method: GET, url: 'MOCK/x?key={API_KEY}', pagination: {type: link}}");
    let client = Client::builder().credential("API_KEY", "s3cret-value").build().unwrap();
    let mut pages = listing.execute(json!({})).with(&client).pages();
    assert_eq!(pages.next().await.unwrap().unwrap().next_page(), Some(NextPage::LinkOnly));
    pages.next().await.unwrap().unwrap();
    assert!(failure(pages.next().await.unwrap(), ErrorCode::ExecutionFailed).message().contains("another origin"));
    assert!(pages.next().await.is_none());
    assert_eq!(
        (targets(&server), other.take()),
        (vec!["/x?key=s3cret-value".into(), "/x?opaque=1&key=s3cret-value".into()], vec![])
    );
}

#[tokio::test]
async fn a_listing_that_would_never_end_is_an_error() {
    let cursor = "{type: cursor, items: /i, next: /next, parameter: at}";
    let all = async |server: &Server, pagination| -> matimo::Result<Vec<Value>> {
        paged(server, pagination).execute(json!({})).items().max_pages(5).all().await
    };
    let stuck = Server::replying([Reply::json(r#"{"i": [1], "next": "same"}"#)]);
    assert!(failure(all(&stuck, cursor).await, ErrorCode::UnexpectedReply).message().contains("already sent"));
    let deaf = Server::replying([Reply::json("[1]")]);
    assert!(
        failure(all(&deaf, "{type: page, parameter: n}").await, ErrorCode::UnexpectedReply).message().contains("twice")
    );
    let growing = Server::answering(|request| Reply::json(json!({"i": [1], "next": "x".repeat(request.target.len())})));
    assert!(failure(all(&growing, cursor).await, ErrorCode::ExecutionFailed).message().contains("5 pages"));
    assert_eq!(growing.take().len(), 5);
    let odd = Server::replying([Reply::json(r#"{"i": {}}"#)]);
    assert!(failure(all(&odd, cursor).await, ErrorCode::UnexpectedReply).message().contains("no array"));
}

#[tokio::test]
async fn a_part_of_a_listing_does_not_pass_for_the_whole() {
    let server = Server::replying([Reply::json(r#"{"i": [1], "more": true}"#)]);
    let listing = paged(&server, "{type: cursor, items: /i, next: /nxet, parameter: at, has_more: /more}");
    let mut items = listing.execute(json!({})).items();
    assert_eq!(items.next().await.unwrap().unwrap(), 1);
    assert!(failure(items.next().await.unwrap(), ErrorCode::UnexpectedReply).message().contains("there is more"));
}

#[tokio::test]
async fn later_pages_are_approved_only_if_the_first_was() {
    for asks in [false, true] {
        let yaml = format!(
            "name: t\ndescription: A tool.\nrequires_approval: {asks}\nparameters: {{n: {{type: integer}}}}
execution: {{type: function, code: t, pagination: {{type: offset, parameter: n, items: /i, total: /t}}}}"
        );
        let page = |arguments: Value, context: Context| {
            Ok(json!({"i": [{"n": arguments["n"], "approved": context.is_approved()}], "t": 2}))
        };
        let asked = Arc::new(AtomicU32::new(0));
        let counter = asked.clone();
        let client = Client::builder().environment(false).handler("t", page).approver(move |_| {
            counter.fetch_add(1, Ordering::Relaxed);
            async { true }
        });
        let call = Tool::from_yaml(&yaml).unwrap().execute(json!({})).with(&client.build().unwrap());
        let items = call.items().all().await.unwrap();
        assert_eq!(items, [json!({"n": null, "approved": asks}), json!({"n": 1, "approved": asks})]);
        assert_eq!(asked.load(Ordering::Relaxed), u32::from(asks));
    }
}

const CURSOR: &str = "{type: cursor, items: /i, next: /next, parameter: at}";

#[tokio::test]
async fn a_listing_never_ends_early_in_silence() {
    let (first, offset) = (r#"{"i": [1], "next": "a", "t": 6}"#, "{type: offset, parameter: n, items: /i, total: /t}");
    for (pagination, pages, expected) in [
        (CURSOR, &[first, r#"{"error": "quota exceeded"}"#][..], "reports an error"),
        (CURSOR, &[first, r#"{"i": [], "errors": [{"code": 7}]}"#], "reports an error"),
        (CURSOR, &[first, r#"{"t": 6, "status": "FAILED"}"#], "reports an error"),
        (CURSOR, &[first, r#"{"reason": "quota"}"#], "nothing else in common"),
        (CURSOR, &[first, ""], "is blank"),
        (CURSOR, &[first, "null"], "is blank"),
        (CURSOR, &[r#"{"message": "Bad credentials"}"#], "reports an error"),
        (CURSOR, &[r#"{"data": {"rows": [1]}}"#], "no array of items at `/i`"),
        (CURSOR, &["[1, 2]"], "no array of items at `/i`"),
        (CURSOR, &["Try later"], "no array of items at `/i`"),
        (offset, &[first, r#"{"i": [], "t": 6}"#], "after 1 of the 6 items"),
        (offset, &[first, r#"{"i": [], "t": 0}"#], "after 1 of the 6 items"),
        ("{type: page, parameter: n, items: /i, total: /t}", &[first, r#"{"t": 6}"#], "after 1 of the 6 items"),
        ("{type: cursor, items: /i, next: /nxet, parameter: at, total: /t}", &[first], "after 1 of the 6 items"),
        ("{type: link, items: /i, total: /t}", &[first], "after 1 of the 6 items"),
        ("{type: link, items: /i, total: /t, max_items: 1}", &[first], "only the first 1 of these 6"),
        ("{type: offset, parameter: n, items: /i, total: /t, max_items: 1}", &[first], "only the first 1 of these 6"),
        ("{type: link, items: /i, max_items: 1}", &[first], "at most 1 items, and there may be more"),
        ("{type: page, parameter: n, items: /i, max_items: 2}", &[first, r#"{"i": [2]}"#], "at most 2 items"),
        ("{type: link, items: /i, incomplete: /x}", &[r#"{"i": [1], "x": true}"#], "incomplete"),
        ("{type: cursor, items: /i, last_item: /id, parameter: at}", &[first], "no cursor at `/id`"),
        (
            "{type: cursor, items: /i, next: /next, parameter: at, has_more: /more}",
            &[first, r#"{"i": [], "next": "a", "more": true}"#],
            "there is more",
        ),
    ] {
        let server = Server::replying(pages.iter().map(Reply::json));
        let outcome = paged(&server, pagination).execute(json!({})).items().all().await;
        let error = failure(outcome, ErrorCode::UnexpectedReply);
        assert!(error.message().contains(expected) && !error.is_retryable(), "{pagination}: {error}");
        assert_eq!((error.body(), server.take().len()), (pages.last().copied(), pages.len()), "{pagination}");
    }
}

#[tokio::test]
async fn a_linked_page_with_no_body_does_not_end_a_listing_of_bare_arrays() {
    for (last, is_whole) in
        [(Reply::empty(200), false), (Reply::empty(202), false), (Reply::empty(204), true), (Reply::json("null"), true)]
    {
        let server = Server::replying([Reply::json("[1]").header("link", "</x?n=2>; rel=next"), last]);
        let outcome = paged(&server, "{type: link}").execute(json!({})).items().all().await;
        assert_eq!(outcome.err().map(|error| error.code()), (!is_whole).then_some(ErrorCode::UnexpectedReply));
    }
}

#[tokio::test]
async fn an_empty_page_or_a_late_start_is_no_fault() {
    let counted = "{type: cursor, items: /i, next: /next, parameter: at, total: /t}";
    for (pagination, arguments, page, count) in [
        (CURSOR, json!({}), r#"{"estimate": 0, "error": null, "warnings": ["old"]}"#, 0),
        (CURSOR, json!({}), r#"{"i": [], "message": "No results"}"#, 0),
        (counted, json!({}), r#"{"t": 0}"#, 0),
        (counted, json!({"at": "late"}), r#"{"i": [6], "t": 6}"#, 1),
        ("{type: offset, parameter: n, items: /i, total: /t}", json!({"n": 9}), r#"{"i": [], "t": 6}"#, 0),
    ] {
        let server = Server::replying([Reply::json(page)]);
        assert_eq!(paged(&server, pagination).execute(arguments).items().all().await.unwrap().len(), count, "{page}");
    }
}

#[tokio::test]
async fn a_short_last_page_has_no_next_one() {
    let server = Server::replying([Reply::json(r#"{"i": [1], "t": 41, "pages": 3}"#)]);
    for (more_keys, arguments) in [(", total_pages: /pages", json!({"page": 3})), ("", json!({"page": 3, "count": 20}))]
    {
        let yaml = format!(
            "parameters: {{page: {{type: integer}}, count: {{type: integer, max: 100}}}}
execution:
  {{type: http, method: GET, url: 'MOCK/?page={{page}}&count={{count}}',
   pagination: {{type: page, parameter: page, items: /i, total: /t{more_keys}}}}}"
        );
        let page = tool(&server, &yaml).execute(arguments).await.unwrap();
        assert_eq!((page.next_page(), page.listing_gap()), (None, None));
    }
}

#[tokio::test]
async fn a_model_is_told_of_a_gap_and_a_pages_error_shows_no_secret() {
    let server = Server::replying([Reply::json(r#"{"i": [1], "t": 5000, "echo": "s3cret-value"}"#)]);
    let yaml = "execution: {type: http, method: GET, url: 'MOCK/?key={API_KEY}', \
                pagination: {type: link, items: /i, total: /t, max_items: 1000}}";
    let client = Client::builder().credential("API_KEY", "s3cret-value").build().unwrap();
    let call = || tool(&server, yaml).execute(json!({})).with(&client);
    let shown = call().await.unwrap().for_model().to_string();
    assert!(
        shown.contains("only the first 1000") && shown.contains("[redacted:API_KEY] is a hidden secret"),
        "{shown}"
    );
    let error = call().items().all().await.unwrap_err();
    assert!(!format!("{error:?} {:?}", error.body()).contains("s3cret"), "{error:?}");
}

#[tokio::test]
async fn the_last_page_of_a_whole_listing_has_no_next_page_and_no_gap() {
    let pages = [r#"{"i": [1, 2], "t": 3, "next": "?n=2"}"#, r#"{"i": [3], "t": 3}"#];
    let linked = "{type: next_url, items: /i, next: /next, total: /t}";
    for pagination in [linked, "{type: page, parameter: n, items: /i, total: /t}"] {
        let server = Server::replying(pages.map(Reply::json));
        let last = paged(&server, pagination).execute(json!({})).pages().all().await.unwrap().remove(1);
        assert_eq!((last.next_page(), last.listing_gap()), (None, None), "{pagination}");
    }
    // Nothing in its name says that `n` chooses the page.
    let server = Server::replying([r#"{"i": [2], "t": 3, "next": "?n=3"}"#, pages[1]].map(Reply::json));
    assert_eq!(paged(&server, linked).execute(json!({"n": 2})).items().all().await.unwrap(), [2, 3]);
    assert_eq!(paged(&server, linked).execute(json!({"n": 3})).await.unwrap().listing_gap(), None);
}
