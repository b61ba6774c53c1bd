//! Typed calls to a local service, one of which needs approval.
//!
//! `cargo run -p matimo --example notes`

#[path = "support/notes_server.rs"]
mod notes_server;

use matimo::Client;
use notes::{create, delete, list};

matimo::matimo_tools!("examples/tools/");

#[tokio::main]
async fn main() -> matimo::Result<()> {
    let client = Client::builder()
        .base_url("https://notes.example", notes_server::start().await?)
        .credential("NOTES_TOKEN", "example-token")
        .approver(|request| async move {
            // A real program would ask a person here.
            println!("{request}\napproved");
            true
        })
        .build()?;
    Client::set_default(client);

    for title in ["Buy milk", "Water the plants", "Return the ladder"] {
        let note = create(create::Params::new().title(title).priority(create::Priority::High).tags(["home"])).await?;
        println!("created note {} (HTTP {})", note.id.unwrap_or_default(), note.status());
    }

    // A DELETE asks before anything is sent.
    delete(delete::Params::new().id(1)).await?;

    let mut remaining = list(list::Params::new()).items();
    while let Some(note) = remaining.next().await {
        println!("left: {}", note?.title.unwrap_or_default());
    }
    Ok(())
}
