use matimo::mcp::Server;
use tempfile::TempDir;

use super::peer::Peer;
use super::*;

fn write_skill(root: &TempDir, name: &str, body: &str) {
    let folder = root.path().join(name);
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("SKILL.md"), format!("---\nname: {name}\ndescription: A skill.\n---\n{body}")).unwrap();
    std::fs::write(folder.join(".env"), "TOKEN=1").unwrap();
}

#[tokio::test]
async fn skills_are_listed_read_and_reloaded() {
    let roots = [TempDir::new().unwrap(), TempDir::new().unwrap()];
    write_skill(&roots[0], "refunds", "Check the order first.");
    write_skill(&roots[1], "refunds", "Hidden by the first root.");
    write_skill(&roots[1], "triage", "Sort by age.");
    let server = roots.iter().try_fold(Server::new(Toolset::new()), Server::skills).unwrap();
    let (reloader, mut peer) = (server.reloader(), Peer::connect(server, OLD).await);

    let listed = peer.request("skills/list", json!({})).await;
    let uris: Vec<_> = listed["result"]["skills"].as_array().unwrap().iter().map(|skill| &skill["uri"]).collect();
    assert_eq!(uris, ["skill://refunds/SKILL.md", "skill://triage/SKILL.md"]);
    assert_eq!(peer.request("skills/get", json!({"uri": uris[1]})).await["result"]["skill"]["uri"], *uris[1]);
    let read = async |peer: &mut Peer, uri: &str| peer.request("resources/read", json!({"uri": uri})).await.to_string();
    assert!(read(&mut peer, "skill://refunds/SKILL.md").await.contains("Check the order first."));
    assert!(read(&mut peer, "skill://refunds/.env").await.contains("no skill has"));

    write_skill(&roots[0], "refunds", "Ask a person.");
    reloader.replace(Toolset::new()).unwrap();
    let notified = [peer.receive().await, peer.receive().await];
    assert!(notified.iter().any(|message| message["method"] == "notifications/resources/list_changed"));
    assert!(read(&mut peer, "skill://refunds/SKILL.md").await.contains("Ask a person."));
}

#[tokio::test]
async fn without_skills_there_are_no_resources_and_a_missing_folder_is_an_error() {
    let empty = TempDir::new().unwrap();
    let mut peer = Peer::connect(Server::new(Toolset::new()).skills(&empty).unwrap(), OLD).await;
    assert_eq!(peer.request("resources/list", json!({})).await["error"]["code"], -32601);
    let error = Server::new(Toolset::new()).skills(empty.path().join("absent")).unwrap_err();
    assert!(error.message().contains("absent"), "{error}");
}
