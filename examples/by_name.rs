//! Tools that are known only at run time, called by name with JSON.
//!
//! `cargo run -p matimo --example by_name`

#[path = "support/notes_server.rs"]
mod notes_server;

use matimo::{Client, Toolset, json};

#[tokio::main]
async fn main() -> matimo::Result<()> {
    let client = Client::builder()
        .base_url("https://notes.example", notes_server::start().await?)
        .credential("NOTES_TOKEN", "example-token")
        .build()?;
    let tools = Toolset::load(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/tools"))?.with(&client);

    for tool in tools.search("write a note") {
        println!("found {}: {}", tool.name(), tool.description());
    }
    let created = tools.execute("notes_create", json!({"title": "Buy milk"})).await?;
    println!("created {}", created.raw());

    let mistakes = [
        ("notes_craete", json!({})),
        ("notes_create", json!({"titel": "Buy milk", "priority": "urgent"})),
        ("notes_delete", json!({"id": 1})),
    ];
    for (name, arguments) in mistakes {
        if let Err(error) = tools.execute(name, arguments).await {
            println!("{error}");
        }
    }
    Ok(())
}
