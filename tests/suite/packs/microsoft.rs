use matimo::tools::microsoft;
use matimo::{ErrorCode, Value, json};

use super::{Case, Service};
use crate::support::{Reply, Server};

const GRAPH: &str = "https://graph.microsoft.com";
const PREVIEW: &str = "$select=id,subject,receivedDateTime,bodyPreview,from,isRead,hasAttachments";

fn service() -> Service {
    let refusal = json!({"error": {"code": "accessDenied", "message": "Insufficient privileges", "innerError": {}}});
    Service {
        tools: microsoft::toolset(),
        origins: &[GRAPH],
        credentials: &[("MICROSOFT_GRAPH_ACCESS_TOKEN", "graph-token")],
        headers: &[("authorization", "Bearer graph-token")],
        failure: (Reply::json(refusal).status(403), ErrorCode::AuthFailed, "Insufficient privileges"),
    }
}

/// Three pages. Graph may give an empty one that still has a link.
fn listing(tool: &'static str, arguments: Value, target: &str, key: &str) -> Case {
    let first = format!("/v1.0/{target}");
    let next = |position: u8| format!("{first}{}{key}={position}", if target.contains('?') { '&' } else { '?' });
    Case::new(tool, arguments)
        .sends(&format!("GET {first}"))
        .replies(json!({"value": [{"id": "a"}], "@odata.nextLink": format!("{GRAPH}{}", next(1))}))
        .sends(&format!("GET {}", next(1)))
        .replies(json!({"value": [], "@odata.nextLink": format!("{GRAPH}{}", next(2))}))
        .sends(&format!("GET {}", next(2)))
        .replies(json!({"value": [{"id": "b"}]}))
        .yields(json!([{"id": "a"}, {"id": "b"}]))
}

fn to(address: &str) -> Value {
    json!([{"emailAddress": {"address": address}}])
}

fn hits(name: &str, more: bool) -> Value {
    let hit = json!({"rank": 1, "resource": {"id": "I1", "name": name, "parentReference": {"driveId": "D1"}}});
    json!({"value": [{"hitsContainers": [{"hits": [hit], "total": 2, "moreResultsAvailable": more}]}]})
}

fn draft(arguments: Value, name: &str, html: &str) -> Case {
    let part = json!({"@odata.type": "#microsoft.graph.textWebPart", "innerHtml": html});
    let section = json!({"id": "1", "layout": "oneColumn", "emphasis": "none", "columns": [{"id": "1", "width": 12, "webparts": [part]}]});
    let page = json!({
        "@odata.type": "#microsoft.graph.sitePage", "name": name, "title": arguments["title"], "pageLayout": "article",
        "canvasLayout": {"horizontalSections": [section]},
    });
    Case::new("ms_publish_to_sharepoint", arguments)
        .asks()
        .sends("POST /v1.0/sites/S1/pages")
        .json(page)
        .replies(json!({"id": "P1"}))
}

#[rustfmt::skip]
fn cases() -> Vec<Case> {
    let found = |name| json!({"id": "I1", "drive_id": "D1", "name": name, "rank": 1});
    let search = |from: u8| json!({"requests": [{"entityTypes": ["driveItem"], "query": {"queryString": "plan"}, "from": from, "size": 1}]});
    let at = |time, zone| json!({"dateTime": time, "timeZone": zone});
    let post = || json!({"id": "M2", "webUrl": "w", "createdDateTime": "t"});
    let posted = || json!({"message_id": "M2", "web_url": "w", "created_at": "t"});
    vec![
        listing("ms_list_files", json!({"drive_id": "D1", "item_id": "F1", "top": 1}),
            "drives/D1/items/F1/children?$top=1&$select=id,name,webUrl,lastModifiedDateTime,size,file,folder", "$skiptoken"),
        listing("ms_search_sites", json!({"search": "sales"}), "sites?search=sales", "$skiptoken"),
        listing("ms_list_site_drives", json!({"site_id": "S1"}), "sites/S1/drives?$select=id,name,driveType,webUrl", "$skiptoken"),
        listing("ms_list_teams", json!({}), "me/joinedTeams", "$skiptoken"),
        listing("ms_list_channels", json!({"team_id": "T1"}), "teams/T1/channels?$select=id,displayName,description,membershipType", "$skiptoken"),
    ]
    .into_iter()
    .chain(["$skip", "$skiptoken"].map(|key| listing("ms_list_calendar_events", json!({"start": "2027-01-04", "end": "2027-01-05", "top": 1}),
        "me/calendarView?startDateTime=2027-01-04&endDateTime=2027-01-05&$orderby=start/dateTime&$top=1&$select=id,subject,webLink,start,end,isAllDay,isCancelled,location,organizer", key)))
    .chain([
        Case::new("ms_get_my_drive", json!({})).sends("GET /v1.0/me/drive?$select=id,name,driveType,webUrl").replies(json!({"id": "D1"})),
        Case::new("ms_read_email", json!({"message_id": "AA/k="}))
            .sends("GET /v1.0/me/messages/AA%2Fk%3D?$select=id,subject,receivedDateTime,webLink,from,toRecipients,ccRecipients,hasAttachments,body")
            .header("prefer", "outlook.body-content-type=\"text\"").replies(json!({"body": {"content": "Hi"}})),
        Case::new("ms_get_email", json!({"folder_id": "inbox", "filter": "isRead eq false", "top": 1}))
            .sends(&format!("GET /v1.0/me/mailFolders/inbox/messages?{PREVIEW}&$filter=isRead eq false&$top=1"))
            .replies(json!({"value": [{"id": "a", "from": to("a@x.test")[0], "isRead": false}], "@odata.nextLink": format!("{GRAPH}/v1.0/me/mailFolders('inbox')/messages?%24top=1&%24skip=7")}))
            .sends(&format!("GET /v1.0/me/mailFolders/inbox/messages?{PREVIEW}&$filter=isRead eq false&$top=1&$skip=7"))
            .replies(json!({"value": [{"id": "b"}]}))
            .yields(json!([{"id": "a", "from": "a@x.test", "is_read": false}, {"id": "b"}])),
        Case::new("ms_get_email", json!({"search": "subject:\"Q1 plan\"", "cursor": "%24skiptoken=a%2Bb"}))
            .sends(&format!(r#"GET /v1.0/me/messages?{PREVIEW}&$search="subject:\"Q1 plan\""&$top=10&$skiptoken=a+b"#))
            .replies(json!({"value": []})).returns(json!({"messages": []})),
        Case::new("ms_send_email", json!({"to": ["a@x.test"], "cc": ["c@x.test"], "bcc": ["b@x.test"], "subject": "S", "body": "<b>B</b>", "body_type": "html"}))
            .asks().sends("POST /v1.0/me/sendMail")
            .json(json!({"message": {"subject": "S", "body": {"contentType": "html", "content": "<b>B</b>"},
                "toRecipients": to("a@x.test"), "ccRecipients": to("c@x.test"), "bccRecipients": to("b@x.test")}}))
            .replies_with(Reply::empty(202)).returns(json!({"sent": true})),
        Case::new("ms_create_calendar_event", json!({"subject": "S", "start": "2027-01-04T09:00:00Z", "end": "2027-01-04T10:00"}))
            .sends("POST /v1.0/me/events")
            .json(json!({"subject": "S", "start": at("2027-01-04T09:00:00", "UTC"), "end": at("2027-01-04T10:00", "UTC"), "isOnlineMeeting": false}))
            .replies(json!({"id": "E1", "onlineMeeting": null})).returns(json!({"event_id": "E1"})),
        Case::new("ms_create_calendar_event", json!({"subject": "S", "start": "2027-01-04T09:00", "end": "2027-01-04T10:00", "timezone": "Europe/Oslo",
                "body": "B", "attendees": ["a@x.test"], "location": "L", "is_online_meeting": true, "transaction_id": "X1"}))
            .asks().sends("POST /v1.0/me/events")
            .json(json!({"subject": "S", "start": at("2027-01-04T09:00", "Europe/Oslo"), "end": at("2027-01-04T10:00", "Europe/Oslo"),
                "body": {"contentType": "text", "content": "B"}, "attendees": [{"emailAddress": {"address": "a@x.test"}, "type": "required"}],
                "location": {"displayName": "L"}, "isOnlineMeeting": true, "transactionId": "X1"}))
            .replies(json!({"id": "E1", "webLink": "w", "onlineMeeting": {"joinUrl": "j"}})).returns(json!({"event_id": "E1", "web_link": "w", "join_url": "j"})),
        Case::new("ms_send_teams_message", json!({"team_id": "T1", "channel_id": "19:a@thread", "text": "Hi"}))
            .sends("POST /v1.0/teams/T1/channels/19%3Aa%40thread/messages").json(json!({"body": {"contentType": "text", "content": "Hi"}})).replies(post()).returns(posted()),
        Case::new("ms_send_teams_message", json!({"team_id": "T1", "channel_id": "C1", "text": "Hi", "content_type": "html", "reply_to_message_id": "M1"}))
            .sends("POST /v1.0/teams/T1/channels/C1/messages/M1/replies").json(json!({"body": {"contentType": "html", "content": "Hi"}})).replies(post()).returns(posted()),
        Case::new("ms_create_document", json!({"drive_id": "D1", "filename": "a #1.md", "content": "é"}))
            .sends("PUT /v1.0/drives/D1/items/root:/a%20%231.md:/content?@microsoft.graph.conflictBehavior=fail").bytes("é")
            .replies(json!({"id": "I1", "size": 2})).returns(json!({"item_id": "I1", "size_bytes": 2})),
        Case::new("ms_create_document", json!({"drive_id": "D1", "parent_item_id": "F1", "filename": "a.bin", "content": "AP8=", "content_encoding": "base64", "conflict_behaviour": "replace"}))
            .asks().sends("PUT /v1.0/drives/D1/items/F1:/a.bin:/content?@microsoft.graph.conflictBehavior=replace").bytes([0, 255])
            .replies(json!({"id": "I1"})).returns(json!({"item_id": "I1"})),
        Case::new("ms_read_file", json!({"drive_id": "D1", "item_id": "I1"}))
            .sends("GET /v1.0/drives/D1/items/I1?$select=name,size,file").replies(json!({"name": "a.png", "size": 2, "file": {"mimeType": "image/png"}}))
            .sends("GET /v1.0/drives/D1/items/I1/content").replies_with(Reply::bytes("image/png", [0, 255]))
            .returns(json!({"name": "a.png", "mime_type": "image/png", "size_bytes": 2, "content_encoding": "base64", "content": "AP8="})),
        Case::new("ms_search_knowledge", json!({"query": "plan", "entity_types": ["driveItem"], "top": 1, "from": 0}))
            .sends("POST /v1.0/search/query").json(search(0)).replies(hits("a", true))
            .sends("POST /v1.0/search/query").json(search(1)).replies(hits("b", false))
            .yields(json!([found("a"), found("b")])),
        Case::new("ms_search_knowledge", json!({"query": "a OR b", "site_id": "S1", "drive_id": "D1"}))
            .sends("GET /v1.0/sites/S1?$select=webUrl").replies(json!({"webUrl": "https://x.test/s"}))
            .sends("GET /v1.0/drives/D1?$select=webUrl").replies(json!({"webUrl": "https://x.test/s/Shared%20Files"}))
            .sends("POST /v1.0/search/query")
            .json(json!({"requests": [{"entityTypes": ["driveItem", "listItem", "site"], "from": 0, "size": 10, "query": {"queryString": "a OR b",
                "queryTemplate": r#"({searchTerms}) AND path:"https://x.test/s/" AND path:"https://x.test/s/Shared Files/""#}}]}))
            .replies(hits("a", false)).returns(json!({"results": [found("a")], "total_count": 2, "has_more": false})),
        draft(json!({"site_id": "S1", "title": "Q1: News/Plans", "content": "a<b\nc", "content_type": "text"}), "q1-news-plans.aspx", "<p>a&lt;b<br>c</p>")
            .sends("POST /v1.0/sites/S1/pages/P1/microsoft.graph.sitePage/publish").returns(json!({"page_id": "P1", "published": true})),
        draft(json!({"site_id": "S1", "title": "?", "content": "<i>a</i>", "publish": false}), "page.aspx", "<i>a</i>")
            .returns(json!({"page_id": "P1", "published": false})),
    ])
    .collect()
}

#[tokio::test]
async fn every_tool_keeps_to_the_contract() {
    service().check(cases()).await;
}

#[tokio::test]
async fn a_file_comes_from_another_host_that_never_sees_the_token() {
    let store = Server::replying([Reply::bytes("application/octet-stream", "héllo")]);
    let moved = Reply::empty(302).header("location", &format!("{}/blob?sig=1", store.origin));
    let graph = Server::replying([Reply::json(json!({"size": 6, "file": {}})), moved]);
    let params = microsoft::ms_read_file::Params::new().drive_id("D1").item_id("I1");
    let file = microsoft::ms_read_file(params).with(&service().client(&graph)).await.unwrap();
    assert_eq!((&*file.content, &*file.content_encoding), ("héllo", "text"));
    assert_eq!(store.only().header("authorization"), None);
}

#[tokio::test]
async fn what_cannot_work_is_refused_with_its_cause() {
    let file = json!({"drive_id": "D1", "item_id": "I1"});
    let event =
        json!({"subject": "S", "start": "2027-01-04T09:00Z", "end": "2027-01-04T10:00", "timezone": "Asia/Tokyo"});
    let upload =
        |name, content| json!({"drive_id": "D1", "filename": name, "content": content, "content_encoding": "base64"});
    let page = json!({"site_id": "S1", "title": "T", "content": "C"});
    for (tool, arguments, reply, words, requests) in [
        ("ms_get_email", json!({"search": "a", "filter": "b"}), json!({}), "can't go with", 0),
        ("ms_get_email", json!({"cursor": "https://x.test/"}), json!({}), "not a `next_cursor`", 0),
        ("ms_create_calendar_event", event, json!({}), "means UTC", 0),
        ("ms_create_document", upload("a", "!"), json!({}), "not base64", 0),
        ("ms_create_document", upload("../a", ""), json!({}), "filename", 0),
        ("ms_read_file", file.clone(), json!({"name": "folder"}), "not a file", 1),
        ("ms_read_file", file, json!({"size": 1 << 30, "file": {}}), "over the limit", 1),
        ("ms_publish_to_sharepoint", page, json!({"id": "P1"}), "created as a draft", 2),
    ] {
        let server = Server::replying([Reply::json(reply), Reply::empty(409)]);
        let call = microsoft::toolset().execute(tool, arguments).with(&service().client(&server));
        let error = call.approved().await.unwrap_err();
        assert!(error.message().contains(words), "{error}");
        assert_eq!(server.take().len(), requests, "{error}");
    }
}
