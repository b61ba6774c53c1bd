//! The bot's three typed calls, and the two layouts of its notes.

use matimo::tools::github::list_issues;
use matimo::tools::gmail::send_email;
use matimo::tools::slack::send_channel_message;
use matimo::{Client, Result, Value, json};

/// Slack takes 50 blocks, and the heading and the last line need one each.
const MAX_SLACK_LINES: usize = 48;

pub struct Release<'a> {
    pub owner: &'a str,
    pub repo: &'a str,
    pub version: &'a str,
    pub milestone: u32,
    pub channel: &'a str,
    pub recipients: &'a str,
}

/// An issue, escaped. Anyone can write a title, so none may become markup or a mention.
struct Change {
    number: i64,
    title: String,
    url: String,
}

/// Returns how many issues the release closed.
pub async fn announce(release: &Release<'_>, client: &Client) -> Result<usize> {
    let changes = closed_issues(release, client).await?;
    let heading = format!("{} {} is out", release.repo, release.version);

    let post = send_channel_message::Params::new().channel(release.channel).text(escape(&heading));
    send_channel_message(post.blocks(blocks(&heading, &changes))).with(client).await?;

    let mail = send_email::Params::new().to(release.recipients).subject(&heading).body(html(&heading, &changes));
    // A mail can't be taken back, so the tool requires approval. Whoever started the bot has already decided.
    send_email(mail.is_html(true)).approved().with(client).await?;
    Ok(changes.len())
}

async fn closed_issues(release: &Release<'_>, client: &Client) -> Result<Vec<Change>> {
    let query = list_issues::Params::new()
        .owner(release.owner)
        .repo(release.repo)
        .milestone(release.milestone.to_string())
        .state(list_issues::State::Closed)
        .per_page(100);
    let mut issues = list_issues(query).with(client).items();
    let mut changes = Vec::new();
    while let Some(issue) = issues.next().await {
        let issue = issue?;
        let was_dropped = matches!(issue.state_reason.as_deref(), Some("not_planned" | "duplicate"));
        if issue.pull_request.is_none() && !was_dropped {
            changes.push(Change { number: issue.number, title: escape(&issue.title), url: escape(&issue.html_url) });
        }
    }
    Ok(changes)
}

fn blocks(heading: &str, changes: &[Change]) -> Vec<Value> {
    // Without `verbatim`, Slack would turn a plain `@here` into a mention.
    let line = |text: String| json!({"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": true}});
    let (shown, rest) = changes.split_at(changes.len().min(MAX_SLACK_LINES));
    let mut blocks = vec![json!({"type": "header", "text": {"type": "plain_text", "text": heading}})];
    blocks.extend(shown.iter().map(|Change { number, title, url }| line(format!("<{url}|#{number}> {title}"))));
    blocks.extend((!rest.is_empty()).then(|| line(format!("and {} more", rest.len()))));
    blocks
}

fn html(heading: &str, changes: &[Change]) -> String {
    let item = |Change { number, title, url }: &Change| format!(r#"<li><a href="{url}">#{number}</a> {title}</li>"#);
    format!("<h1>{}</h1><ul>{}</ul>", escape(heading), changes.iter().map(item).collect::<String>())
}

/// Slack and HTML text reserve the same three characters.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
