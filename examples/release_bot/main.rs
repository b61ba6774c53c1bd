//! Announces a release: reads a milestone's closed issues from GitHub, posts them to Slack and mails them.
//!
//! It needs `GITHUB_TOKEN`, `SLACK_BOT_TOKEN` and `GMAIL_ACCESS_TOKEN`, and really sends both messages.
//!
//! `cargo run -p matimo --example release_bot --features github,gmail,slack -- acme/widgets 1.4.0 7 '#releases' team@example.com`

mod bot;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let usage = "usage: release_bot OWNER/REPO VERSION MILESTONE_NUMBER CHANNEL RECIPIENTS";
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [repository, version, milestone, channel, recipients] = &arguments[..] else {
        return Err(usage.into());
    };
    let (owner, repo) = repository.split_once('/').ok_or(usage)?;
    let milestone = milestone.parse().map_err(|_| usage)?;
    let release = bot::Release { owner, repo, version, milestone, channel, recipients };
    let count = bot::announce(&release, &matimo::Client::new()).await?;
    println!("announced {version} with {count} issues");
    Ok(())
}
