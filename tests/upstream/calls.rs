//! Typed calls to real MCP servers. `check.py` imports their tools, and compiles this beside them.

#![deny(warnings)]

use std::sync::mpsc;

matimo::matimo_tools!("tools");

fn main() -> matimo::Result<()> {
    let folder = std::env::current_dir()?.join("data").display().to_string();

    let echoed = everything::echo(everything::echo::Params::new().message("hello")).blocking()?;
    assert_eq!(echoed.content[0].text.as_deref(), Some("Echo: hello"));
    let picture = everything::get_tiny_image(everything::get_tiny_image::Params::new()).blocking()?;
    assert!(picture.content.iter().any(|block| block.data.as_ref().is_some_and(|png| png.starts_with("iVBOR"))));

    let path = format!("{folder}/note.txt");
    files::write_file(files::write_file::Params::new().path(&path).content("naïve\n")).blocking()?;
    let read = files::read_text_file(files::read_text_file::Params::new().path(&path)).blocking()?;
    assert_eq!(read.content, "naïve\n");
    let missing = files::read_text_file::Params::new().path(format!("{folder}/missing.txt"));
    assert!(files::read_text_file(missing).blocking().unwrap_err().message().contains("ENOENT"));

    let entities = matimo::json!({"entities": [{"name": "Rust", "entityType": "language", "observations": []}]});
    toolset().execute("memory_create_entities", entities).blocking()?;
    let found = memory::search_nodes(memory::search_nodes::Params::new().query("rust")).blocking()?;
    assert_eq!(found.entities[0].entity_type, "language");

    let status = git::status(git::status::Params::new().repo_path(&folder)).blocking()?;
    assert!(status.content[0].text.as_ref().is_some_and(|text| text.contains("note.txt")));

    let (report, reports) = mpsc::channel();
    let order = shop::total::Params::new().lines(vec![shop::total::LinesItem::new().price(4).count(3)]);
    let receipt = shop::total(order).on_progress(move |progress| report.send(progress.done).unwrap()).blocking()?;
    assert_eq!((receipt.total, receipt.note.as_deref(), reports.try_recv()), (12, None, Ok(1.0)));

    assert_eq!(remote::split(remote::split::Params::new().text("a b")).blocking()?.result, ["a", "b"]);
    let error = remote::split(remote::split::Params::new().text("")).blocking().unwrap_err();
    assert!(error.message().contains("there is no text"), "{error}");
    Ok(())
}
