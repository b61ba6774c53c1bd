//! Finding a tool by words, and routing a call to it.

use matimo::{ErrorCode, Tool, Toolset, Value, json};

use crate::support::{Reply, Server, parse};

const ISSUE: &str = "{type: object, properties: {number: {type: integer}, title: {type: string}, state: {type: string}, \
                     html_url: {type: string}, closed_at: {type: string}, \
                     user: {type: object, properties: {login: {type: string}}}}}";

/// Each tool's name, method, description and required parameter.
const TOOLS: [(&str, &str, &str, &str); 13] = [
    ("get_issue", "GET", "Get one issue of a GitHub repository.", "number"),
    ("list_issues", "GET", "List the issues of a GitHub repository.", "repo"),
    ("delete_issue", "DELETE", "Delete an issue for good.", "number"),
    ("escalate_issue", "POST", "Escalate an issue.", "number"),
    ("listPullRequests", "GET", "List the pull requests of a GitHub repository.", "repo"),
    ("create_company", "POST", "Create a company in the CRM.", "name"),
    ("weather", "GET", "The weather in a city.", "city"),
    ("user_by_id", "GET", "Look up a user.", "id"),
    ("user_by_email", "GET", "Look up a user.", "address"),
    ("quote_nyse", "GET", "The price of a stock.", "symbol"),
    ("quote_lse", "GET", "The price of a stock.", "symbol"),
    ("tenki", "GET", "都市の天気予報を取得します", "toshi"),
    ("pismo", "POST", "Отправить сообщение пользователю", "komu"),
];

fn tools(server: &Server) -> Toolset {
    let mut set = Toolset::new();
    for (name, method, description, parameter) in TOOLS {
        let output = if name == "get_issue" { ISSUE } else { "{}" };
        let source = format!(
            "name: {name}\ndescription: {description}\nparameters: {{{parameter}: {{type: string, required: true}}}}\n\
             execution: {{type: http, method: {method}, url: '{}/{name}/{{{parameter}}}'}}\noutput_schema: {output}",
            server.origin
        );
        set.register(Tool::from_yaml(&source).unwrap()).unwrap();
    }
    set
}

#[test]
fn search_sees_through_the_form_of_a_word() {
    let tools = tools(&Server::start());
    let cases = [
        ("pull request", "listPullRequests"),
        ("getIssue", "get_issue"),
        ("show me all the issues", "list_issues"),
        ("removing issues", "delete_issue"),
        ("companies", "create_company"),
        ("weat", "weather"),
        ("wether", "weather"),
        ("login", "get_issue"),
        ("天気", "tenki"),
        ("СООБЩЕНИЯ", "pismo"),
        ("quote_lse", "quote_lse"),
    ];
    for (query, expected) in cases {
        assert_eq!(tools.search(query).first().map(|tool| tool.name()), Some(expected), "{query}");
    }
    assert_eq!(tools.search("github").len(), 3);
    for nothing in ["", "of the", "zebra", "!?"] {
        assert!(tools.search(nothing).is_empty() && Toolset::new().search(nothing).is_empty(), "{nothing}");
    }
}

#[test]
fn the_words_and_the_arguments_choose_together() {
    let tools = tools(&Server::start());
    let cases = [
        ("what is the weather in Oslo", json!({"city": "Oslo"}), "weather"),
        ("current weather", json!({"city": "Oslo"}), "weather"),
        ("look up a user", json!({"id": "7"}), "user_by_id"),
        ("look up a user", json!({"address": "a@b.test"}), "user_by_email"),
        ("nyse stock price", json!({"symbol": "X"}), "quote_nyse"),
        ("check the latest weather details", json!({"city": "Oslo"}), "weather"),
        ("issue 7", json!({"number": 7}), "get_issue"),
        ("pull requests", json!({"repo": "r"}), "listPullRequests"),
    ];
    for (query, arguments, expected) in cases {
        assert_eq!(tools.choose(query, &arguments).map(Tool::name).unwrap(), expected, "{query}");
    }
}

#[tokio::test]
async fn any_doubt_is_a_refusal_and_nothing_is_sent() {
    let server = Server::start();
    let tools = tools(&server);
    let cases = [
        ("stock price", json!({"symbol": "X"}), "about equally; consider `quote_nyse`, `quote_lse`"),
        ("delete the issue", json!({"number": 7}), "asks for a change"),
        ("update the issue title", json!({"number": 7}), "asks for a change"),
        ("please close issue 7", json!({"number": 7}), "asks for a change"),
        ("get the issue and merge it", json!({"number": 7}), "asks for a change"),
        ("can we close the issue", json!({"number": 7}), "asks for a change"),
        ("for issue 7, close it", json!({"number": 7}), "asks for a change"),
        ("title the issue", json!({"number": 7}), "asks for a change"),
        ("escalate issue", json!({"number": 7}), "asks for a change"),
        ("company", json!({"name": "n"}), "no read-only tool"),
        ("list github gists", json!({"repo": "r"}), "well enough"),
        ("get", json!({"number": 7}), "well enough"),
        ("zebra", json!({}), "matches no tool"),
        ("github pull requests", json!({"number": 7}), "invalid arguments for `listPullRequests`"),
    ];
    for (query, arguments, expected) in cases {
        let error = tools.route(query, arguments).await.expect_err(query);
        assert!(error.message().contains(expected), "{query}: {error}");
        assert!(matches!(error.code(), ErrorCode::ToolNotFound | ErrorCode::ValidationFailed));
    }
    assert!(server.take().is_empty());
}

#[tokio::test]
async fn a_route_returns_the_fields_that_its_words_name() {
    let issue = json!({"number": 7, "title": "T", "state": "open", "html_url": "u", "user": {"login": "l", "id": 1}});
    let server = Server::replying([Reply::json(&issue)]);
    let tools = tools(&server);
    let cases: [(_, Value); 4] = [
        ("title and state of issue number 7", json!({"title": "T", "state": "open"})),
        ("the issue's html url and login", json!({"html_url": "u", "user": {"login": "l"}})),
        ("the closed issue", issue.clone()),
        ("get the issue by number", issue.clone()),
    ];
    for (query, expected) in cases {
        let routed = tools.route(query, json!({"number": 7})).await.unwrap();
        assert_eq!((parse(&routed.json()), parse(&routed.for_model().data)), (expected.clone(), expected));
        assert_eq!((server.only().path(), &*routed.response), ("/get_issue/7", &issue));
    }
}
