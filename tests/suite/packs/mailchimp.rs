use matimo::tools::mailchimp;
use matimo::{ErrorCode, Value, json};

use super::{Case, Questions, Service};
use crate::support::{Reply, Server};

const MEMBER: &str = "/3.0/lists/L1/members/a%2Bb%40x.test";

fn service() -> Service {
    let problem = json!({"title": "Invalid Resource", "status": 400, "detail": "Your merge fields were invalid."});
    Service {
        tools: mailchimp::toolset(),
        origins: &["https://us6.api.mailchimp.com"],
        credentials: &[("MAILCHIMP_API_KEY", "0123abcd-us6"), ("MAILCHIMP_SERVER_PREFIX", "us6")],
        headers: &[("authorization", "Bearer 0123abcd-us6")],
        failure: (
            Reply::bytes("application/problem+json", problem.to_string()).status(400),
            ErrorCode::ExecutionFailed,
            "merge fields were invalid",
        ),
    }
}

/// Two pages of one item. The total says that there is no third.
fn listing(tool: &'static str, mut arguments: Value, target: &str, key: &str) -> Case {
    arguments["count"] = 1.into();
    let page = |case: Case, offset: u8| {
        case.sends(&format!("GET /3.0/{target}count=1&offset={offset}&exclude_fields=_links,{key}._links"))
            .replies(json!({key: [{"id": offset}], "total_items": 2}))
    };
    page(page(Case::new(tool, arguments), 0), 1).yields(json!([{"id": 0}, {"id": 1}]))
}

fn campaign(recipient_count: u32) -> Value {
    json!({
        "recipients": {"list_id": "L1", "list_name": "Customers", "recipient_count": recipient_count},
        "settings": {"subject_line": "January news", "from_name": "Acme", "reply_to": "r@x.test"},
    })
}

fn on_member(tool: &'static str, mut arguments: Value) -> Case {
    (arguments["list_id"], arguments["subscriber_hash"]) = ("L1".into(), "a+b@x.test".into());
    Case::new(tool, arguments)
}

#[rustfmt::skip]
fn cases() -> Vec<Case> {
    let member = || json!({"id": "6f1e", "email_address": "a+b@x.test", "status": "pending"});
    // Mailchimp labels even an empty reply as JSON.
    let nothing = || Reply::json("").status(204);
    let path = ["list_id", "subscriber_hash", "campaign_id"];
    vec![
        listing("mailchimp-get-lists", json!({}), "lists?", "lists"),
        listing("mailchimp-get-list-members", json!({"list_id": "L1", "status": "cleaned", "since_last_changed": "2027-01-01T00:00:00+00:00"}),
            "lists/L1/members?status=cleaned&since_last_changed=2027-01-01T00:00:00+00:00&", "members"),
        listing("mailchimp-get-campaigns", json!({"status": "save", "list_id": "L1"}),
            "campaigns?status=save&list_id=L1&sort_field=create_time&sort_dir=DESC&", "campaigns"),
        on_member("mailchimp-get-list-member", json!({})).sends(&format!("GET {MEMBER}?exclude_fields=_links")).replies(member()),
        Case::new("mailchimp-add-list-member", json!({"list_id": "L1", "email_address": "a+b@x.test", "status": "pending", "merge_fields": {"FNAME": "Ada"}, "tags": ["vip"]}))
            .sends("POST /3.0/lists/L1/members").arguments_except(&path).replies(member()),
        on_member("mailchimp-update-list-member", json!({"status": "unsubscribed", "email_address": "c@x.test", "merge_fields": {"LNAME": ""}}))
            .sends(&format!("PATCH {MEMBER}")).arguments_except(&path).replies(member()),
        on_member("mailchimp-update-member-tags", json!({"tags": [{"name": "vip", "status": "inactive"}]}))
            .sends(&format!("POST {MEMBER}/tags")).arguments_except(&path).replies_with(nothing()),
        on_member("mailchimp-remove-list-member", json!({})).asks().sends(&format!("DELETE {MEMBER}")).replies_with(nothing()),
        Case::new("mailchimp-create-campaign", json!({"type": "regular", "list_id": "L1", "segment_id": 5, "subject_line": "S", "preview_text": "P", "title": "T", "from_name": "F", "reply_to": "r@x.test"}))
            .sends("POST /3.0/campaigns")
            .json(json!({"type": "regular", "recipients": {"list_id": "L1", "segment_opts": {"saved_segment_id": 5}},
                "settings": {"subject_line": "S", "preview_text": "P", "title": "T", "from_name": "F", "reply_to": "r@x.test"}}))
            .replies(json!({"id": "C1", "status": "save"})),
        Case::new("mailchimp-create-campaign", json!({"type": "rss", "rss_opts": {"feed_url": "https://x.test/feed", "frequency": "daily"}}))
            .sends("POST /3.0/campaigns").arguments_except(&[]).replies(json!({"id": "C2"})),
        Case::new("mailchimp-create-campaign", json!({"type": "variate", "variate_settings": {"winner_criteria": "opens"}}))
            .sends("POST /3.0/campaigns").arguments_except(&[]).replies(json!({"id": "C3"})),
        Case::new("mailchimp-set-campaign-content", json!({"campaign_id": "C1", "html": "<p>Hi</p>", "plain_text": "Hi"}))
            .asks().sends("PUT /3.0/campaigns/C1/content").arguments_except(&path).replies(json!({"html": "<p>Hi</p>"})),
        Case::new("mailchimp-set-campaign-content", json!({"campaign_id": "C1", "template_id": 8, "sections": {"body": "Hi"}}))
            .asks().sends("PUT /3.0/campaigns/C1/content").json(json!({"template": {"id": 8, "sections": {"body": "Hi"}}})).replies(json!({"html": "Hi"})),
        Case::new("mailchimp-get-send-checklist", json!({"campaign_id": "C1"}))
            .sends("GET /3.0/campaigns/C1/send-checklist").replies(json!({"is_ready": false, "items": [{"type": "error"}]})),
        Case::new("mailchimp-send-test-email", json!({"campaign_id": "C1", "test_emails": ["a@x.test"], "send_type": "plaintext"}))
            .asks_about(campaign(5)).sends("POST /3.0/campaigns/C1/actions/test").arguments_except(&path).replies_with(nothing()),
        Case::new("mailchimp-send-campaign", json!({"campaign_id": "C1"})).asks_about(campaign(5)).sends("POST /3.0/campaigns/C1/actions/send").replies_with(nothing()),
    ]
}

#[tokio::test]
async fn every_tool_keeps_to_the_contract() {
    service().check(cases()).await;
}

#[tokio::test]
async fn a_campaign_is_shown_with_its_audience_and_sent_only_as_it_was_shown() {
    let content = |text| json!({"plain_text": text, "html": "<p>Half price</p>"});
    let send =
        ("mailchimp-send-campaign", json!({"campaign_id": "C1"}), r#"about 1200 people in the audience "Customers""#);
    let test = (
        "mailchimp-send-test-email",
        json!({"campaign_id": "C1", "test_emails": ["a@x.test"]}),
        r#"test to ["a@x.test"]"#,
    );
    for ((tool, arguments, recipients), later, is_sent) in [
        (&send, [campaign(1235), content("Hello")], true),
        (&send, [campaign(90_000), content("Hello")], false),
        (&send, [campaign(1234), content("Goodbye")], false),
        (&test, [campaign(1234), content("Hello")], true),
    ] {
        let server = Server::replying([campaign(1234), content("Hello")].into_iter().chain(later).map(Reply::json));
        let questions = Questions::default();
        let client = questions.answered_by(service().builder(&server), || true).build().unwrap();
        let outcome = mailchimp::toolset().execute(tool, arguments.clone()).with(&client).await;
        questions.showed(&[recipients, "January news", "Acme", "> Hello", "Half price"]);
        assert_eq!((outcome.is_ok(), server.take().iter().any(|request| request.method == "POST")), (is_sent, is_sent));
    }
}
