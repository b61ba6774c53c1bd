use base64::Engine;
use base64::engine::general_purpose::{URL_SAFE, URL_SAFE_NO_PAD};
use mail_parser::{Address, MessageParser, MimeHeaders};
use matimo::tools::gmail;
use matimo::{ErrorCode, Value, json};

use super::{Case, Questions, Service};
use crate::support::{Reply, Server};

const MAIL: &str = "From: =?UTF-8?Q?Doe=2C_Zo=C3=AB?= <zoe@example.com>\r
To: a@example.com, b@example.com\r
Subject: =?ISO-8859-1?Q?Caf=E9?=\r
Date: Thu, 1 Jan 2026 09:30:00 +0100\r
Message-ID: <2@example.com>\r
References: <1@example.com>\r
Content-Type: multipart/mixed; boundary=b\r
\r
--b\r
Content-Type: text/html; charset=windows-1251\r
Content-Transfer-Encoding: quoted-printable\r
\r
<b>=C4=E0</b> &amp; yes???>>>\r
--b\r
Content-Type: application/pdf\r
Content-Disposition: attachment; filename=menu.pdf\r
\r
%PDF\r
--b--\r
";

const ALTERNATIVES: &str = "Content-Type: multipart/alternative; boundary=b\r
\r
--b\r
Content-Type: text/plain\r
\r
Plain\r
--b\r
Content-Type: text/html\r
\r
<p>Rich</p>\r
--b--\r
";

fn service() -> Service {
    let refusal = json!({"error": {"code": 403, "message": "Insufficient Permission", "status": "PERMISSION_DENIED"}});
    Service {
        tools: gmail::toolset(),
        origins: &["https://gmail.googleapis.com"],
        credentials: &[("GMAIL_ACCESS_TOKEN", "ya29.test-token")],
        headers: &[("authorization", "Bearer ya29.test-token")],
        failure: (Reply::json(refusal).status(403), ErrorCode::AuthFailed, "Insufficient Permission"),
    }
}

/// `request` is a method and what follows the mailbox's path.
fn in_mailbox(tool: &'static str, request: &str, arguments: Value) -> Case {
    Case::new(tool, arguments).sends(&request.replacen(' ', " /gmail/v1/users/me", 1))
}

fn draft(version: &str, mail: &str) -> Value {
    json!({"id": "r-1", "message": {"id": version, "raw": URL_SAFE.encode(mail)}})
}

fn a_reply() -> Value {
    json!({
        "to": "\"Doe, Zoë\" <zoe@example.com>, b@example.com", "cc": "c@example.com", "bcc": "d@example.com",
        "from": "bot@example.com", "reply_to": "help@example.com", "subject": "Re: Café", "body": "<p>Süß</p>",
        "isHtml": true, "threadId": "t1", "in_reply_to": "<2@example.com>",
        "references": "<1@example.com> <2@example.com>",
    })
}

/// Reads the message as its recipient would.
fn assert_is_the_reply(message: &Value) {
    let bytes = URL_SAFE_NO_PAD.decode(message["raw"].as_str().unwrap()).unwrap();
    let mail = MessageParser::default().parse(&bytes).unwrap();
    let list = |header: Option<&Address<'_>>| {
        header.unwrap().iter().map(|entry| entry.address().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        [mail.to(), mail.cc(), mail.bcc(), mail.from(), mail.reply_to()].map(list),
        ["zoe@example.com b@example.com", "c@example.com", "d@example.com", "bot@example.com", "help@example.com"]
    );
    assert_eq!((mail.subject(), mail.in_reply_to().as_text()), (Some("Re: Café"), Some("2@example.com")));
    assert_eq!(mail.references().as_text_list().unwrap(), ["1@example.com", "2@example.com"]);
    assert!(mail.is_content_type("text", "html"));
    assert_eq!((mail.body_html(0).as_deref(), &message["threadId"]), (Some("<p>Süß</p>"), &json!("t1")));
}

#[rustfmt::skip]
fn cases() -> Vec<Case> {
    let message = || json!({"id": "m1", "threadId": "t1", "labelIds": ["INBOX"]});
    let list = "/messages?q=from:a+b@example.com is:unread&maxResults=1&includeSpamTrash=true&labelIds=A&labelIds=B";
    let headers = "format=metadata&metadataHeaders=From&metadataHeaders=Subject";
    vec![
        in_mailbox("gmail-send-email", "POST /messages/send", a_reply()).asks()
            .body_passes(|request| assert_is_the_reply(&request.json())).replies(message()),
        in_mailbox("gmail-send-raw-email", "POST /messages/send", json!({"raw": URL_SAFE.encode(MAIL), "threadId": "t1"})).asks()
            .arguments_except(&[]).replies(message()),
        in_mailbox("gmail-create-draft", "POST /drafts", a_reply())
            .body_passes(|request| assert_is_the_reply(&request.json()["message"]))
            .replies(json!({"id": "r-1", "message": message()})),
        in_mailbox("gmail-send-draft", "POST /drafts/send", json!({"draftId": "r-1"})).asks_about(draft("m1", MAIL))
            .json(json!({"id": "r-1"})).replies(message()),
        in_mailbox("gmail-list-messages", &format!("GET {list}"), json!({"query": "from:a+b@example.com is:unread",
                "maxResults": 1, "includeSpamTrash": true, "labelIds": ["A", "B"]}))
            .replies(json!({"messages": [{"id": "m1"}], "nextPageToken": "0123", "resultSizeEstimate": 2}))
            .sends(&format!("GET /gmail/v1/users/me{list}&pageToken=0123"))
            .replies(json!({"messages": [{"id": "m2"}], "resultSizeEstimate": 1}))
            .yields(json!([{"id": "m1"}, {"id": "m2"}])),
        in_mailbox("gmail-list-messages", "GET /messages", json!({}))
            .replies(json!({"resultSizeEstimate": 0})).yields(json!([])),
        in_mailbox("gmail-get-message", &format!("GET /messages/m1?{headers}"),
            json!({"messageId": "m1", "format": "metadata", "metadataHeaders": ["From", "Subject"]}))
            .replies(message()),
        in_mailbox("gmail-get-thread", &format!("GET /threads/t1?{headers}"),
            json!({"threadId": "t1", "format": "metadata", "metadataHeaders": ["From", "Subject"]}))
            .replies(json!({"id": "t1", "messages": [message()]})),
        in_mailbox("gmail-read-message", "GET /messages/m1?format=raw", json!({"messageId": "m1"}))
            .replies(json!({"id": "m1", "threadId": "t1", "labelIds": ["INBOX"], "raw": URL_SAFE.encode(MAIL)}))
            .returns(json!({"threadId": "t1", "labelIds": ["INBOX"], "from": "\"Doe, Zoë\" <zoe@example.com>",
                "to": "a@example.com, b@example.com", "subject": "Café", "date": "2026-01-01T09:30:00+01:00",
                "message_id": "<2@example.com>", "references": "<1@example.com> <2@example.com>",
                "html": "<b>Да</b> &amp; yes???>>>", "attachments": ["menu.pdf"]})),
        in_mailbox("gmail-read-message", "GET /messages/m2?format=raw", json!({"messageId": "m2"}))
            .replies(json!({"id": "m2", "threadId": "t2", "raw": URL_SAFE.encode(ALTERNATIVES)}))
            .returns(json!({"threadId": "t2", "text": "Plain", "attachments": []})),
        in_mailbox("gmail-get-attachment", "GET /messages/m1/attachments/a1",
            json!({"messageId": "m1", "attachmentId": "a1"})).replies(json!({"size": 2, "data": "-_8="})),
        in_mailbox("gmail-list-labels", "GET /labels", json!({})).replies(json!({"labels": [{"id": "INBOX"}]})),
        in_mailbox("gmail-modify-labels", "POST /messages/m1/modify",
            json!({"messageId": "m1", "addLabelIds": ["STARRED"], "removeLabelIds": ["UNREAD"]}))
            .arguments_except(&["messageId"]).replies(message()),
        // Google refuses a POST that has no length.
        in_mailbox("gmail-trash-message", "POST /messages/m1/trash", json!({"messageId": "m1"})).asks()
            .header("content-length", "0").replies(message()),
        in_mailbox("gmail-delete-message", "DELETE /messages/m1", json!({"messageId": "m1"})).asks(),
    ]
}

#[tokio::test]
async fn every_tool_keeps_to_the_contract() {
    service().check(cases()).await;
}

#[tokio::test]
async fn a_typed_attachment_is_bytes() {
    let server = Server::replying([Reply::json(json!({"size": 2, "data": "-_8="}))]);
    let params = gmail::get_attachment::Params::new().message_id("m1").attachment_id("a1");
    let attachment = gmail::get_attachment(params).with(&service().client(&server)).await.unwrap();
    assert_eq!(attachment.data, Some([0xfb, 0xff].into()));
}

#[tokio::test]
async fn a_rate_limit_in_a_403_is_waited_out() {
    let limit =
        json!({"error": {"code": 403, "errors": [{"domain": "usageLimits", "reason": "userRateLimitExceeded"}]}});
    let server = Server::replying([Reply::json(limit).status(403), Reply::json(json!({"id": "m1", "threadId": "t1"}))]);
    let params = gmail::send_email::Params::new().to("a@example.com").subject("s").body("b");
    let sent = gmail::send_email(params).approved().with(&service().client(&server)).await.unwrap();
    assert_eq!((&*sent.id, server.take().len()), ("m1", 2));
}

#[tokio::test]
async fn a_label_is_no_way_to_the_trash_without_approval() {
    let server = Server::replying([Reply::json(json!({"id": "m1", "threadId": "t1"}))]);
    for (label, is_sent) in [("TRASH", false), ("SPAM", false), ("Label_7", true), ("CATEGORY_SOCIAL", true)] {
        let params = gmail::modify_labels::Params::new().message_id("m1").add_label_ids(["INBOX", label]);
        let outcome = gmail::modify_labels(params).with(&service().client(&server)).await;
        assert_eq!((outcome.is_ok(), server.take().len()), (is_sent, is_sent.into()), "{label}");
    }
}

#[tokio::test]
async fn an_approver_sees_every_recipient_and_the_text_of_a_raw_mail_or_a_draft() {
    let mail = format!("Bcc: hidden@example.net\r\nbcc: \"a@example.com\"\r\n <folded@example.net>\r\n{MAIL}");
    let server = Server::replying([Reply::json(draft("m1", &mail))]);
    let questions = Questions::default();
    let client = questions.answered_by(service().builder(&server), || false).build().unwrap();
    for (tool, arguments) in [
        ("gmail-send-raw-email", json!({"raw": URL_SAFE_NO_PAD.encode(&mail)})),
        ("gmail-send-draft", json!({"draftId": "r-1"})),
    ] {
        let error = gmail::toolset().execute(tool, arguments).with(&client).await.unwrap_err();
        assert_eq!(error.code(), ErrorCode::ApprovalDenied);
        let (to, bcc) =
            (r#"To: ["a@example.com", "b@example.com"]"#, r#"Bcc: ["hidden@example.net", "folded@example.net"]"#);
        questions.showed(&[to, bcc, "Café", "<b>Да</b>", "menu.pdf"]);
    }
    assert_eq!(server.only().target, "/gmail/v1/users/me/drafts/r-1?format=raw");
}

#[tokio::test]
async fn a_draft_is_sent_only_if_it_is_still_the_one_that_was_approved() {
    let readdressed = format!("Bcc: late@example.net\r\n{MAIL}");
    for (later, is_sent) in [(draft("m1", MAIL), true), (draft("m2", MAIL), false), (draft("m1", &readdressed), false)]
    {
        let server =
            Server::replying([draft("m1", MAIL), later, json!({"id": "m3", "threadId": "t1"})].map(Reply::json));
        let client = Questions::default().answered_by(service().builder(&server), || true).build().unwrap();
        let outcome = gmail::send_draft(gmail::send_draft::Params::new().draft_id("r-1")).with(&client).await;
        assert_eq!((outcome.is_ok(), server.take().iter().any(|request| request.method == "POST")), (is_sent, is_sent));
    }
}
