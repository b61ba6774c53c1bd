use matimo::tools::notion;
use matimo::{ErrorCode, Value, json};

use super::{Case, Service};
use crate::support::{Reply, Server};

fn error(status: u16, code: &str) -> Reply {
    Reply::json(json!({"object": "error", "status": status, "code": code, "message": "…"})).status(status)
}

fn service() -> Service {
    Service {
        tools: notion::toolset(),
        origins: &["https://api.notion.com"],
        credentials: &[("NOTION_API_KEY", "ntn_test_key")],
        headers: &[("authorization", "Bearer ntn_test_key"), ("notion-version", "2026-03-11")],
        failure: (error(403, "restricted_resource"), ErrorCode::AuthFailed, "restricted_resource"),
    }
}

fn page(id: &str, next: Option<&str>) -> Value {
    json!({"object": "list", "results": [{"id": id}], "has_more": next.is_some(), "next_cursor": next})
}

fn read(tool: &'static str, arguments: Value, path: &str) -> Case {
    Case::new(tool, arguments).sends(&format!("GET /v1{path}")).replies(json!({"id": "x"}))
}

fn write(tool: &'static str, request: &str, arguments: Value) -> Case {
    Case::new(tool, arguments).sends(request).arguments_except(&["page_id", "block_id"]).replies(json!({"id": "x"}))
}

/// Two pages. The cursor goes in the body if there is one, and else in the query.
fn listing(tool: &'static str, arguments: Value, target: &str, body: Option<Value>) -> Case {
    let case = Case::new(tool, arguments);
    let case = match body {
        Some(mut body) => {
            let request = format!("POST /v1{target}");
            let case = case.sends(&request).json(body.clone()).replies(page("a", Some("c2")));
            body["start_cursor"] = "c2".into();
            case.sends(&request).json(body)
        }
        None => {
            let request = format!("GET /v1{target}");
            case.sends(&request).replies(page("a", Some("c2"))).sends(&format!("{request}&start_cursor=c2"))
        }
    };
    case.replies(page("b", None)).yields(json!([{"id": "a"}, {"id": "b"}]))
}

#[rustfmt::skip]
fn tables() -> Vec<Case> {
    let query = json!({"filter": {"property": "Done", "checkbox": {"equals": true}}, "page_size": 1,
        "sorts": [{"timestamp": "created_time", "direction": "ascending"}], "result_type": "page"});
    let with = |key: &str, value: &str, mut query: Value| {
        query[key] = value.into();
        query
    };
    let later = with("start_cursor", "c2", query.clone());
    let database = json!({"id": "d1", "data_sources": [{"id": "s1", "name": "Tasks"}]});
    let sort = |direction| json!({"timestamp": "last_edited_time", "direction": direction});
    vec![
        listing("notion_search", json!({"query": "Plan", "filter_object": {"value": "page"}, "page_size": 1,
                "sort_direction": "ascending"}), "/search",
            Some(json!({"query": "Plan", "filter": {"property": "object", "value": "page"}, "page_size": 1,
                "sort": sort("ascending")}))),
        listing("notion_search", json!({"sort_timestamp": "last_edited_time"}), "/search",
            Some(json!({"sort": sort("descending")}))),
        listing("notion_list_databases", json!({"page_size": 1}), "/search",
            Some(json!({"filter": {"property": "object", "value": "data_source"}, "page_size": 1}))),
        read("notion_get_database", json!({"database_id": "d1"}), "/databases/d1"),
        read("notion_get_data_source", json!({"data_source_id": "s1"}), "/data_sources/s1"),
        listing("notion_query_data_source", with("data_source_id", "s1", query.clone()), "/data_sources/s1/query",
            Some(query.clone())),
        Case::new("notion_query_database", with("database_id", "d1", query.clone()))
            .sends("GET /v1/databases/d1").replies(database.clone())
            .sends("POST /v1/data_sources/s1/query").json(query).replies(page("a", Some("c2")))
            .sends("GET /v1/databases/d1").replies(database)
            .sends("POST /v1/data_sources/s1/query").json(later).replies(page("b", None))
            .yields(json!([{"id": "a"}, {"id": "b"}])),
        Case::new("notion_query_database", json!({"database_id": "s1"}))
            .sends("GET /v1/databases/s1").replies_with(error(404, "object_not_found"))
            .sends("POST /v1/data_sources/s1/query").json(json!({})).replies(page("a", None))
            .returns(json!({"results": [{"id": "a"}], "has_more": false})),
    ]
}

#[rustfmt::skip]
fn pages() -> Vec<Case> {
    let text = json!([{"text": {"content": "{hi}"}}]);
    let (blocks, title) = (json!([{"paragraph": {"rich_text": text}}]), json!({"title": {"title": text}}));
    let (icon, cover) = (json!({"emoji": "📌"}), json!({"external": {"url": "https://example.com/a.png"}}));
    let edits = json!([{"old_str": "May", "new_str": "", "replace_all_matches": true}]);
    vec![
        read("notion_get_page", json!({"page_id": "p1"}), "/pages/p1"),
        read("notion_get_page_markdown", json!({"page_id": "p1"}), "/pages/p1/markdown"),
        write("notion_create_page", "POST /v1/pages", json!({"parent": {"page_id": "p1"}, "properties": title,
            "markdown": "# Hi", "icon": icon, "cover": cover, "position": {"type": "page_start"}})),
        write("notion_create_page", "POST /v1/pages", json!({"parent": {"database_id": "d1"}, "children": blocks})),
        write("notion_create_page", "POST /v1/pages",
            json!({"parent": {"data_source_id": "s1"}, "template": {"type": "template_id", "template_id": "t1"}})),
        write("notion_update_page", "PATCH /v1/pages/p1", json!({"page_id": "p1", "properties": {"Due": {"date": null}},
            "icon": icon, "cover": cover, "is_locked": true, "template": {"type": "default"}, "erase_content": true,
            "in_trash": false})).asks(),
        write("notion_edit_page_markdown", "PATCH /v1/pages/p1/markdown", json!({"page_id": "p1", "edits": edits}))
            .asks().json(json!({"type": "update_content", "update_content": {"content_updates": edits}})),
        write("notion_append_blocks", "PATCH /v1/blocks/p1/children", json!({"block_id": "p1", "children": blocks})),
        write("notion_create_comment", "POST /v1/comments", json!({"parent": {"page_id": "p1"}, "rich_text": text})),
        write("notion_create_comment", "POST /v1/comments", json!({"discussion_id": "c1", "markdown": "Yes",
            "attachments": [{"file_upload_id": "f1"}], "display_name": {"type": "user"}})),
        listing("notion_list_comments", json!({"block_id": "p1", "page_size": 1}), "/comments?block_id=p1&page_size=1",
            None),
        read("notion_get_user", json!({"user_id": "u1"}), "/users/u1"),
        listing("notion_list_users", json!({"page_size": 1}), "/users?page_size=1", None),
    ]
}

#[tokio::test]
async fn every_tool_keeps_to_the_contract() {
    service().check([tables(), pages()].into_iter().flatten()).await;
}

#[tokio::test]
async fn one_of_several_data_sources_is_never_picked_for_the_caller() {
    let database = json!({"id": "d1", "data_sources": [{"id": "s1", "name": "Tasks"}, {"id": "s2", "name": "Bugs"}]});
    let server = Server::replying([Reply::json(database)]);
    let call = notion::query_database(notion::query_database::Params::new().database_id("d1"));
    let error = call.with(&service().client(&server)).await.unwrap_err();
    assert!(error.message().contains("s1 (Tasks), s2 (Bugs)"), "{error}");
    server.only();
}

#[tokio::test]
async fn a_write_that_met_an_overloaded_service_is_sent_again() {
    let overloaded = error(529, "service_overload").header("retry-after", "0");
    let server = Server::replying([overloaded, Reply::json(json!({"id": "c1"}))]);
    let call = notion::create_comment(notion::create_comment::Params::new().discussion_id("d1").markdown("Yes"));
    assert_eq!(call.with(&service().client(&server)).await.unwrap().id, "c1");
    assert_eq!(server.take().len(), 2);
}

#[tokio::test]
async fn a_query_that_was_cut_short_does_not_pass_for_the_whole() {
    let (mut first, mut last) = (page("a", Some("c2")), page("b", None));
    first["request_status"] = json!({"type": "complete"});
    last["request_status"] = json!({"type": "incomplete", "incomplete_reason": "query_result_limit_reached"});
    let server = Server::replying([first, last].map(Reply::json));
    let call = notion::query_data_source(notion::query_data_source::Params::new().data_source_id("s1"));
    let mut rows = call.with(&service().client(&server)).items();
    assert_eq!(rows.next().await.unwrap().unwrap().id, "a");
    assert!(rows.next().await.unwrap().unwrap_err().message().contains("query_result_limit_reached"));
}

/// Notion answers 400 to it, although its SDK's types have the field.
#[tokio::test]
async fn a_query_never_sends_in_trash() {
    let server = Server::start();
    let tools = notion::toolset().with(&service().client(&server));
    for (tool, id) in [("notion_query_data_source", "data_source_id"), ("notion_query_database", "database_id")] {
        let error = tools.execute(tool, json!({id: "s1", "in_trash": false})).await.unwrap_err();
        assert!(error.code() == ErrorCode::ValidationFailed && error.message().contains("in_trash"), "{error}");
    }
    assert_eq!(server.take(), []);
}
