use matimo::tools::github;
use matimo::{Effect, ErrorCode, Value, json};

use super::{Case, Service, all_items};
use crate::support::{Reply, Server};

/// The arguments that stand in a repository's URLs.
const IN_PATH: [&str; 6] = ["owner", "repo", "issue_number", "pull_number", "alert_number", "username"];

fn service() -> Service {
    let missing = json!({"message": "Not Found", "documentation_url": "https://docs.github.com/rest", "status": "404"});
    Service {
        tools: github::toolset(),
        origins: &["https://api.github.com"],
        credentials: &[("GITHUB_TOKEN", "ghp-test-token")],
        headers: &[
            ("authorization", "Bearer ghp-test-token"),
            ("accept", "application/vnd.github+json"),
            ("x-github-api-version", "2026-03-10"),
            ("user-agent", "matimo"),
        ],
        failure: (Reply::json(missing).status(404), ErrorCode::ExecutionFailed, "Not Found"),
    }
}

/// An issue with the fields that GitHub always sends.
pub fn issue(number: u32, title: &str) -> Value {
    let time = "2026-01-01T00:00:00Z";
    json!({
        "id": 4_000_000_000_u64, "number": number, "title": title, "state": "closed", "user": null, "labels": [{"name": "bug"}],
        "html_url": format!("https://github.com/acme/widgets/issues/{number}"), "comments": 0,
        "repository_url": "https://api.github.com/repos/acme/widgets", "created_at": time, "updated_at": time,
    })
}

fn in_repository(mut arguments: Value) -> Value {
    (arguments["owner"], arguments["repo"]) = ("acme".into(), "widgets".into());
    arguments
}

/// `request` is a method and what follows the repository's path.
fn about_repository(tool: &'static str, request: &str, arguments: Value) -> Case {
    Case::new(tool, in_repository(arguments)).sends(&request.replacen(' ', " /repos/acme/widgets", 1))
}

fn read(tool: &'static str, path: &str, arguments: Value) -> Case {
    about_repository(tool, &format!("GET {path}"), arguments).replies(json!({"id": 4_000_000_000_u64, "body": null}))
}

fn write(tool: &'static str, request: &str, arguments: Value) -> Case {
    about_repository(tool, request, arguments).asks().arguments_except(&IN_PATH).replies(json!({"id": 1}))
}

/// Two pages, with the items under `key` or bare. The last page has links too, but no `next`.
fn listing(tool: &'static str, mut arguments: Value, [first, second]: [&str; 2], key: Option<&str>) -> Case {
    arguments["per_page"] = 1.into();
    let page = |id: u8, link: String| {
        let items = json!([{"id": id}]);
        Reply::json(key.map_or(items.clone(), |key| json!({"total_count": 2, key: items}))).header("link", &link)
    };
    let (first, second) = (format!("{first}&per_page=1"), format!("{second}&per_page=1&page=2"));
    let url = format!("https://api.github.com{}", second.replace(' ', "+"));
    Case::new(tool, arguments)
        .sends(&format!("GET {first}"))
        .replies_with(page(1, format!(r#"<{url}>; rel="next", <{url}>; rel="last""#)))
        .sends(&format!("GET {second}"))
        .replies_with(page(2, r#"<https://api.github.com/?page=1>; rel="prev""#.to_owned()))
        .yields(json!([{"id": 1}, {"id": 2}]))
}

/// The arguments as a query, which they are unless they stand in the path.
fn query(arguments: &Value) -> String {
    let sent = arguments
        .as_object()
        .unwrap()
        .iter()
        .filter(|(name, _)| !name.starts_with("owner") && !IN_PATH.contains(&name.as_str()));
    sent.map(|(name, value)| format!("{name}={}", value.as_str().unwrap())).collect::<Vec<_>>().join("&")
}

/// GitHub's links name a repository by its id.
fn list(tool: &'static str, path: &str, arguments: Value) -> Case {
    let target = format!("{path}?{}", query(&arguments));
    let cursor = if path == "/issues" { "&after=Y3Vyc29y" } else { "" };
    let pages = [format!("/repos/acme/widgets{target}"), format!("/repositories/7{target}{cursor}")];
    let key = (path == "/actions/runs").then_some("workflow_runs");
    listing(tool, in_repository(arguments), [&pages[0], &pages[1]], key)
}

fn list_at(tool: &'static str, path: &str, arguments: Value) -> Case {
    let target = format!("{path}?{}", query(&arguments)).replace("query=", "q=");
    listing(tool, arguments, [&target, &target], path.starts_with("/search/").then_some("items"))
}

#[rustfmt::skip]
fn repositories() -> Vec<Case> {
    let settings = json!({"org": "acme", "name": "widgets", "description": "Parts", "private": false,
        "has_issues": false, "has_wiki": false, "has_downloads": false, "auto_init": true, "license_template": "mit",
        "gitignore_template": "Rust"});
    let created = || json!({"id": 7, "name": "widgets", "full_name": "acme/widgets", "private": true, "fork": false,
        "html_url": "https://github.com/acme/widgets"});
    vec![
        read("github-get-repository", "", json!({})),
        list_at("github-list-repositories", "/orgs/acme/repos",
            json!({"owner": "acme", "type": "sources", "sort": "pushed", "direction": "asc"})),
        list_at("github-list-repositories", "/users/octocat/repos",
            json!({"owner": "octocat", "owner_type": "users", "sort": "created"})),
        list_at("github-list-my-repositories", "/user/repos",
            json!({"type": "private", "sort": "full_name", "direction": "desc"})),
        Case::new("github-create-repository", settings).asks()
            .sends("POST /orgs/acme/repos").arguments_except(&["org"]).replies(created()),
        Case::new("github-create-repository", json!({"name": "widgets"})).asks()
            .sends("POST /user/repos").json(json!({"name": "widgets", "private": true})).replies(created()),
        about_repository("github-delete-repository", "DELETE ", json!({})).asks(),
        list("github-list-collaborators", "/collaborators", json!({"affiliation": "direct", "permission": "admin"})),
        write("github-add-collaborator", "PUT /collaborators/octocat",
            json!({"username": "octocat", "permission": "pull"})),
        about_repository("github-add-collaborator", "PUT /collaborators/member", json!({"username": "member"}))
            .asks().json(json!({"permission": "push"})),
        list("github-list-commits", "/commits", json!({"sha": "main", "path": "src/a.rs", "author": "octocat",
            "since": "2026-01-01T00:00:00Z", "until": "2026-02-01T00:00:00Z"})),
        about_repository("github-get-file", "GET /contents/docs/a%20b.md?ref=v1",
                json!({"path": "docs/a b.md", "ref": "v1"}))
            .header("accept", "application/vnd.github.raw")
            .replies_with(Reply::bytes("application/vnd.github.raw", "# Title\n"))
            .returns(json!("# Title\n")),
        about_repository("github-get-file", "GET /contents/a.png", json!({"path": "a.png"}))
            .header("accept", "application/vnd.github.raw")
            .replies_with(Reply::bytes("application/vnd.github.raw", [0x89, 0xff]))
            .returns(json!({"base64": "if8=", "contentType": "application/vnd.github.raw"})),
        list("github-list-releases", "/releases", json!({})),
        write("github-create-release", "POST /releases", json!({"tag_name": "v1", "name": "One", "body": "Notes",
            "draft": true, "prerelease": false, "target_commitish": "main", "generate_release_notes": true})),
        list("github-list-workflow-runs", "/actions/runs",
            json!({"branch": "main", "head_sha": "abc", "event": "push", "status": "failure"})),
        list("github-list-code-alerts", "/code-scanning/alerts",
            json!({"state": "fixed", "ref": "main", "tool_name": "CodeQL", "sort": "updated", "direction": "asc"})),
        write("github-update-code-alert", "PATCH /code-scanning/alerts/3", json!({"alert_number": 3,
            "state": "dismissed", "dismissed_reason": "won't fix", "dismissed_comment": "Unreachable"})),
    ]
}

#[rustfmt::skip]
fn issues_and_pull_requests() -> Vec<Case> {
    vec![
        list("github-list-issues", "/issues", json!({"state": "all", "assignee": "*", "creator": "octocat",
            "labels": "bug,ui", "milestone": "2", "since": "2026-01-01T00:00:00Z", "sort": "updated",
            "direction": "asc"})),
        read("github-get-issue", "/issues/42", json!({"issue_number": 42})),
        write("github-create-issue", "POST /issues",
            json!({"title": "T", "body": "B", "assignees": ["octocat"], "labels": ["bug"], "milestone": 2})),
        write("github-update-issue", "PATCH /issues/42", json!({"issue_number": 42, "title": "T", "body": "",
            "state": "closed", "state_reason": "not_planned", "assignees": [], "labels": ["ui"], "milestone": null})),
        write("github-update-issue", "PATCH /issues/42", json!({"issue_number": 42, "state": "open"})),
        write("github-add-labels", "POST /issues/42/labels", json!({"issue_number": 42, "labels": ["bug"]})),
        list("github-list-issue-comments", "/issues/42/comments",
            json!({"issue_number": 42, "since": "2026-01-01T00:00:00Z"})),
        write("github-create-issue-comment", "POST /issues/42/comments", json!({"issue_number": 42, "body": "Done"})),
        list("github-list-pull-requests", "/pulls",
            json!({"state": "closed", "head": "acme:fix", "base": "main", "sort": "long-running", "direction": "asc"})),
        read("github-get-pull-request", "/pulls/7", json!({"pull_number": 7})),
        list("github-list-pull-request-files", "/pulls/7/files", json!({"pull_number": 7})),
        write("github-create-pull-request", "POST /pulls", json!({"title": "T", "body": "B", "head": "fix",
            "base": "main", "draft": true, "maintainer_can_modify": false})),
        write("github-create-review", "POST /pulls/7/reviews", json!({"pull_number": 7, "event": "COMMENT", "body": "B",
            "commit_id": "abc", "comments": [{"path": "a.rs", "line": 3, "side": "LEFT", "body": "Why?"}]})),
        write("github-merge-pull-request", "PUT /pulls/7/merge", json!({"pull_number": 7, "commit_title": "T",
            "commit_message": "M", "merge_method": "squash", "sha": "abc"})),
    ]
}

#[rustfmt::skip]
fn searches() -> Vec<Case> {
    let sorted = |sort| json!({"query": "yaml language:rust", "sort": sort, "order": "asc"});
    vec![
        list_at("github-search-code", "/search/code", json!({"query": "main repo:acme/widgets"})),
        list_at("github-search-issues", "/search/issues", sorted("comments")),
        list_at("github-search-repositories", "/search/repositories", sorted("stars")),
        list_at("github-search-users", "/search/users", sorted("joined")),
        // With no sort, the best match comes first.
        list_at("github-search-issues", "/search/issues", json!({"query": "is:issue"})),
        list_at("github-search-repositories", "/search/repositories", json!({"query": "yaml"})),
        list_at("github-search-users", "/search/users", json!({"query": "acme"})),
    ]
}

#[tokio::test]
async fn every_tool_keeps_to_the_contract() {
    service().check([repositories(), issues_and_pull_requests(), searches()].into_iter().flatten()).await;
}

#[tokio::test]
async fn every_tool_gives_the_same_type_of_issue() {
    use github::types::{Issue, State};

    let found = json!({"total_count": 1, "incomplete_results": false, "items": [issue(1, "A")]});
    let server = Server::replying([issue(1, "A"), json!([issue(1, "A")]), found].map(Reply::json));
    let client = service().client(&server);
    let get = github::get_issue::Params::new().owner("acme").repo("widgets").issue_number(1);
    let one: Issue = github::get_issue(get).with(&client).await.unwrap().into_output();
    let list = github::list_issues::Params::new().owner("acme").repo("widgets");
    let listed: Vec<Issue> = github::list_issues(list).with(&client).await.unwrap().into_output();
    let search = github::search_issues::Params::new().query("A");
    let searched: Vec<Issue> = github::search_issues(search).with(&client).await.unwrap().into_output().items;
    assert_eq!([&listed[0], &searched[0]], [&one; 2]);
    assert_eq!((one.number, one.state, &*one.labels[0].name, one.user), (1, State::Closed, "bug", None));
}

#[tokio::test]
async fn a_repository_whose_reply_does_not_fit_is_known_to_exist() {
    let server = Server::replying([Reply::json(json!({"id": 7})).status(201)]);
    let call = github::create_repository(github::create_repository::Params::new().name("widgets")).approved();
    let error = call.with(&service().client(&server)).await.unwrap_err();
    assert_eq!((error.code(), error.effect()), (ErrorCode::UnexpectedReply, Effect::Applied));
}

#[tokio::test]
async fn a_spent_rate_limit_is_not_a_bad_token() {
    let spent = Reply::json(json!({"message": "API rate limit exceeded"})).status(403);
    let server =
        Server::replying([spent.header("x-ratelimit-remaining", "0").header("x-ratelimit-reset", "9999999999")]);
    let params = github::get_repository::Params::new().owner("acme").repo("widgets");
    let error = github::get_repository(params).with(&service().client(&server)).await.unwrap_err();
    assert_eq!((error.code(), error.retry_after().is_some()), (ErrorCode::RateLimitExceeded, true));
    server.only();
}

#[tokio::test]
async fn a_search_that_github_cut_short_does_not_pass_for_the_whole() {
    for kind in ["code", "issues", "repositories", "users"] {
        for (total, found, timed_out, words) in [(2500, 1000, false, "1000"), (3, 3, true, "incomplete")] {
            let page = json!({"total_count": total, "incomplete_results": timed_out, "items": vec![json!({}); found]});
            let server = Server::replying([Reply::json(page)]);
            let call = github::toolset().execute(&format!("github-search-{kind}"), json!({"query": "a"}));
            let error = all_items(call.with(&service().client(&server))).await.1.unwrap();
            assert!(error.code() == ErrorCode::UnexpectedReply && error.message().contains(words), "{kind}: {error}");
        }
    }
}
