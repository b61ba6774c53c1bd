//! The audit log and its verifier.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use matimo::audit::{AuditExt, AuditFile, AuditLog, AuditSink, Key, Verification, Verifier};
use matimo::{Approval, Client, ClientBuilder, Decision, Dialect, ErrorCode, Principal, Toolset, Value, json};
use tempfile::TempDir;

use crate::support::{Reply, Server, failure, parse, tool};

const POST: &str = "
parameters:
  text: {type: string, description: What to say.}
  extra: {type: object, description: Anything.}
execution: {type: http, method: POST, url: MOCK, body: {text: '{text}', extra: '{extra}'}}";
const GET: &str = "execution: {type: http, method: GET, url: MOCK}";

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("audit.jsonl")
    }

    fn log(&self, key: Option<Key>) -> AuditLog {
        AuditLog::new(AuditFile::open(self.path(), key).unwrap()).unwrap()
    }

    /// As a process that makes this many reads, each of which is one entry, and ends.
    fn append(&self, key: Option<Key>, entries: usize) {
        let server = Server::start();
        let tool = tool(&server, GET).with(&client(self.log(key)).build().unwrap());
        (0..entries).for_each(|_| drop(tool.execute(json!({})).blocking().unwrap()));
    }

    fn text(&self) -> String {
        std::fs::read_to_string(self.path()).unwrap()
    }

    fn events(&self) -> Vec<Value> {
        self.text().lines().map(|line| parse(line)["event"].take()).collect()
    }

    fn verify(&self, key: Option<Key>) -> matimo::Result<Verification> {
        Verifier::new(key).verify(&[self.path()])
    }
}

pub fn log_files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        paths.filter(|path| path.file_name().unwrap().to_str().unwrap().starts_with("audit")).collect();
    files.sort();
    files
}

fn client(log: AuditLog) -> ClientBuilder {
    Client::builder().environment(false).audit(log)
}

fn key(letter: &str) -> Option<Key> {
    Some(Key::new(letter.repeat(16)).unwrap())
}

#[tokio::test]
async fn every_decision_and_ending_is_recorded() {
    let replies = [
        Reply::json("{}"),
        Reply::json(r#"{"error": "private words"}"#).status(400),
        Reply::json("{}").after(Duration::from_secs(60)),
    ];
    let (folder, server) = (Folder::new(), Server::replying(replies));
    let log = folder.log(None);
    let client = client(log.clone()).rule("t", |arguments, call| {
        call.annotate("policies", json!(["desk"]));
        match arguments["text"].as_str() {
            Some("ask") => Decision::Ask("a person should look".into()),
            Some("deny") => Decision::Deny("not here".into()),
            _ => Decision::Allow,
        }
    });
    let client = client.build().unwrap().for_principal(Principal::new("ada").role("support"));
    let tools = Toolset::from_iter([tool(&server, POST)]).with(&client);
    let ask = json!({"name": "t", "arguments": {"text": "ask"}});
    let pending =
        tools.answer_or_defer(Dialect::Mcp, &ask, Duration::from_secs(600)).await.unwrap().pending().remove(0);
    tools.resume(&pending, Approval::granted().by("grace").because("fine")).await.unwrap();
    for arguments in
        [json!({"text": "private words"}), json!({"text": "deny"}), json!({"text": "ask"}), json!({"extra": 1})]
    {
        tools.execute("t", arguments).await.unwrap_err();
    }
    server.take();
    tokio::select! {
        _ = tools.execute("t", json!({})) => panic!("it should hang"),
        () = async { while server.take().is_empty() { tokio::time::sleep(Duration::from_millis(5)).await } } => {}
    }
    log.flush().await.unwrap();

    let events = folder.events();
    let summary: Vec<_> =
        events.iter().map(|it| json!([it["type"], it["decision"], it["errorCode"], it["effect"]])).collect();
    let expected = json!([
        ["tool:approval_pending", "ask", null, null],
        ["tool:started", "ask", null, null],
        ["tool:executed", "ask", null, "applied"],
        ["tool:started", "allow", null, null],
        ["tool:execution_failed", "allow", "EXECUTION_FAILED", "none"],
        ["tool:execution_denied", "deny", "POLICY_DENIED", "none"],
        ["tool:approval_denied", "ask", "APPROVAL_REQUIRED", "none"],
        ["tool:execution_failed", null, "VALIDATION_FAILED", "none"],
        ["tool:started", "allow", null, null],
        ["tool:execution_failed", "allow", "DROPPED", "unknown"],
    ]);
    assert_eq!(json!(summary), expected);
    let mut executed = events[2].as_object().unwrap().clone();
    assert!(executed.remove("durationMs").unwrap().is_u64() && executed.remove("timestamp").unwrap().is_string());
    let expected = json!({
        "version": 1, "type": "tool:executed", "toolName": "t", "traceId": pending.id(), "riskLevel": "medium",
        "agentId": "ada", "roles": ["support"], "caller": "model", "argumentsDigest": "cad921794888a60fc9513d1ee97349cd359116cb6332a6cddfe83626f5fc2e0a",
        "decision": "ask", "reason": "a person should look", "policies": ["desk"],
        "approved": true, "approver": "grace", "approvalReason": "fine",
        "outcome": "succeeded", "success": true, "status": 200, "effect": "applied", "attempts": 1,
    });
    assert_eq!(json!(executed), expected);
    assert_eq!((&events[0]["traceId"], &events[1]["approver"]), (&json!(pending.id()), &json!("grace")));
    assert!(!folder.text().contains("private words"));
    assert_eq!(folder.verify(None).unwrap().entries, 10);
}

#[tokio::test]
async fn arguments_are_kept_on_request_but_never_secrets() {
    let (folder, server) =
        (Folder::new(), Server::replying([Reply::json(r#"{"error": "bad the-real-token"}"#).status(400)]));
    let log = folder.log(None).keep_arguments(true);
    let tool = tool(&server, &POST.replace("url: MOCK", "url: MOCK, headers: {Authorization: '{DESK_TOKEN}'}"));
    let client = client(log.clone()).credential("DESK_TOKEN", "the-real-token").build().unwrap();
    let arguments = json!({"text": "a\n\"é", "extra": {"z": [2.0, 1e-7, -1.5e-5, 10.00001, 924399979792138.2], "X-Auth-Token": "hunter2", "privateKey": 1}});
    tool.with(&client).execute(arguments).await.unwrap_err();
    log.flush().await.unwrap();
    let expected = r#""arguments":{"extra":{"X-Auth-Token":"[REDACTED]","privateKey":"[REDACTED]","z":[2,1e-07,-1.5e-05,10.00001,924399979792138.2]},"text":"a\n\"é"}"#;
    assert!(folder.text().contains(expected) && !folder.text().contains("the-real-token"), "{}", folder.text());
    assert!(folder.events()[1]["error"].as_str().unwrap().contains("bad"));
}

#[tokio::test]
async fn an_error_does_not_bring_back_a_secret_argument() {
    let (folder, server) =
        (Folder::new(), Server::replying([Reply::json(r#"{"error": "weak hunter%212"}"#).status(400)]));
    let log = folder.log(None).keep_arguments(true);
    let yaml = "parameters: {password: {type: string}, token: {type: integer}}
execution: {type: http, method: POST, url: MOCK, body: {password: '{password}', token: '{token}'}}";
    let tool = tool(&server, yaml).with(&client(log.clone()).build().unwrap());
    for arguments in [json!({"password": "hunter!2"}), json!({"token": "hunter3"})] {
        tool.execute(arguments).await.unwrap_err();
    }
    log.flush().await.unwrap();
    let text = folder.text();
    assert!(text.contains("weak ***") && !text.contains("hunter"), "{text}");
    assert_eq!(folder.events()[2]["error"], "VALIDATION_FAILED");
}

/// Keeps apart what has been written and what has been synced.
#[derive(Clone, Default)]
struct Sink {
    written: Vec<Value>,
    synced: Arc<Mutex<Vec<Value>>>,
    refuses_writes: Arc<AtomicBool>,
    refuses_syncs: Arc<AtomicBool>,
}

fn unless(refuses: &AtomicBool) -> std::io::Result<()> {
    if refuses.load(Ordering::SeqCst) { Err(std::io::Error::other("the disk is full")) } else { Ok(()) }
}

impl AuditSink for Sink {
    fn write(&mut self, events: &[&str]) -> std::io::Result<()> {
        unless(&self.refuses_writes)
            .map(|()| self.written.extend(events.iter().map(|event| parse(event)["type"].take())))
    }

    fn sync(&mut self) -> std::io::Result<()> {
        std::thread::sleep(Duration::from_millis(20));
        unless(&self.refuses_syncs).map(|()| self.synced.lock().unwrap().append(&mut self.written))
    }
}

#[tokio::test]
async fn a_write_is_sent_only_once_its_entry_is_durable() {
    let sink = Sink::default();
    let synced = sink.synced.clone();
    let server = Server::answering(move |_| Reply::json(json!(*synced.lock().unwrap())));
    let log = AuditLog::new(sink.clone()).unwrap();
    let client = client(log.clone()).build().unwrap();
    let call = |yaml| tool(&server, yaml).with(&client).execute(json!({}));
    assert_eq!(call(POST).await.unwrap().raw(), r#"["tool:started"]"#);
    server.only();
    for fault in [&sink.refuses_writes, &sink.refuses_syncs] {
        fault.store(true, Ordering::SeqCst);
        let error = failure(call(POST).await, ErrorCode::ExecutionFailed);
        assert_eq!(error.message(), "`t` was not sent, since the audit log can't be written: the disk is full");
        call(GET).await.unwrap();
        assert_eq!(server.only().method, "GET");
        fault.store(false, Ordering::SeqCst);
    }
    call(POST).await.unwrap();
    log.flush().await.unwrap();
    let [started, executed, failed] = ["tool:started", "tool:executed", "tool:execution_failed"];
    let outage = [started, failed, executed];
    assert_eq!(
        *sink.synced.lock().unwrap(),
        [&[started, executed][..], &outage, &outage, &[started, executed]].concat()
    );
}

#[tokio::test]
async fn a_sink_that_stays_down_stops_reads_too() {
    let (sink, server) = (Sink::default(), Server::start());
    sink.refuses_writes.store(true, Ordering::SeqCst);
    let log = AuditLog::new(sink.clone()).unwrap();
    let tool = tool(&server, GET).with(&client(log.clone()).build().unwrap());
    for _ in 0..10_000 {
        tool.execute(json!([])).await.unwrap_err();
    }
    log.flush().await.unwrap_err();
    assert!(failure(tool.execute(json!({})).await, ErrorCode::ExecutionFailed).message().contains("too many events"));
    sink.refuses_writes.store(false, Ordering::SeqCst);
    log.flush().await.unwrap();
    assert_eq!(sink.synced.lock().unwrap().len(), 10_001);
    tool.execute(json!({})).await.unwrap();
}

#[test]
fn the_first_bad_line_is_named() {
    let folder = Folder::new();
    folder.append(None, 4);
    let text = folder.text();
    let lines: Vec<_> = text.lines().collect();
    let edited = lines[2].replace("\"t\"", "\"u\"");
    let extended = lines[1].replacen('{', r#"{"approver":"grace","#, 1);
    for (changed, line) in [
        (vec![lines[0], lines[1], &edited, lines[3]], 3),
        (vec![lines[0], lines[2], lines[3]], 2),
        (vec![lines[0], lines[1], lines[3], lines[2]], 3),
        (vec![lines[1], lines[2]], 1),
        (vec![lines[0], "", lines[0]], 3),
        (vec![lines[0], &lines[1][..50], lines[2]], 2),
        (vec![lines[0], &extended], 2),
        (vec!["Some other file"], 1),
    ] {
        std::fs::write(folder.path(), changed.join("\n")).unwrap();
        assert_eq!(failure(folder.verify(None), ErrorCode::ValidationFailed).details()["line"], line, "{changed:#?}");
    }
    std::fs::write(folder.path(), lines.join("\r\n")).unwrap();
    assert_eq!(folder.verify(None).unwrap().entries, 4);
}

#[test]
fn a_keyed_chain_cannot_be_rebuilt_or_continued_without_the_key() {
    let (keyed, plain) = (Folder::new(), Folder::new());
    keyed.append(key("a"), 2);
    plain.append(None, 2);
    assert_eq!(keyed.verify(key("a")).unwrap().entries, 2);
    for (folder, key) in [(&keyed, None), (&keyed, key("b")), (&plain, key("a"))] {
        assert_eq!(failure(folder.verify(key.clone()), ErrorCode::ValidationFailed).details()["line"], 1);
        assert!(AuditFile::open(folder.path(), key).unwrap_err().message().contains("key"));
    }
    failure(Key::new("short"), ErrorCode::InvalidParameter);
}

#[tokio::test]
async fn a_crash_at_any_byte_of_a_line_is_survived() {
    let (folder, server) = (Folder::new(), Server::start());
    let log = folder.log(None).keep_arguments(true);
    let arguments = json!({"text": "é\u{1}🦀\"", "extra": {"a": [-1.5e-7, true, null]}});
    tool(&server, POST).with(&client(log.clone()).build().unwrap()).execute(arguments).await.unwrap();
    log.flush().await.unwrap();
    let whole = folder.text().into_bytes();
    let second = folder.text().find('\n').unwrap() + 1;
    let cuts = (second + 1..whole.len() - 1).map(|end| whole[..end].to_vec());
    for (index, torn) in cuts.chain([[&whole[..second + 9], &[0; 500]].concat()]).enumerate() {
        let crashed = Folder::new();
        std::fs::write(crashed.path(), &torn).unwrap();
        let checked =
            crashed.verify(None).unwrap_or_else(|error| panic!("{error}: {}", String::from_utf8_lossy(&torn)));
        assert_eq!((checked.entries, checked.warnings.len()), (1, 1));
        if index % 100 == 0 || torn.ends_with(&[0]) {
            crashed.append(None, 1);
            assert_eq!(crashed.events()[1]["discardedBytes"], torn.len() - second);
            let checked = crashed.verify(None).unwrap();
            assert_eq!((checked.entries, checked.warnings.len()), (3, 0));
        }
    }
    std::fs::write(folder.path(), &whole[..whole.len() - 1]).unwrap();
    folder.append(None, 1);
    assert_eq!(folder.verify(None).unwrap().entries, 3);
}

#[test]
fn a_file_that_is_no_log_is_left_alone() {
    for text in ["notes", "notes\n", r#"{"event":"party"}"#, "a\n{\"event\":", "{", "\0\0binary"] {
        let folder = Folder::new();
        std::fs::write(folder.path(), text).unwrap();
        assert_eq!(AuditFile::open(folder.path(), None).is_ok(), text == "{", "{text}");
        assert_eq!(folder.text(), text);
    }
}

#[tokio::test]
async fn rotated_files_verify_alone_and_together_and_a_gap_shows() {
    let (folder, server) = (Folder::new(), Server::start());
    let log = AuditLog::new(AuditFile::open(folder.path(), key("a")).unwrap().rotate_at(2000)).unwrap();
    let tool = tool(&server, GET).with(&client(log.clone()).build().unwrap());
    for call in 0..20 {
        tool.execute(json!({})).await.unwrap();
        log.flush().await.unwrap();
        if call == 18 {
            std::fs::rename(folder.path(), folder.0.path().join("audit.old")).unwrap();
        }
    }
    let (files, verifier) = (log_files(folder.0.path()), Verifier::new(key("a")));
    let checked = verifier.verify(&files).unwrap();
    assert!(files.len() >= 5 && checked.warnings.is_empty(), "{files:?} {checked:?}");
    assert_eq!(checked.entries as usize, 20 + files.len() - 1);
    let newest = folder.verify(key("a")).unwrap();
    assert_eq!((&newest.last_hash, newest.warnings.len()), (&checked.last_hash, 1));

    failure(verifier.verify(&[&files[..2], &files[3..]].concat()), ErrorCode::ValidationFailed);
    let text = std::fs::read_to_string(&files[2]).unwrap();
    std::fs::write(&files[2], text.trim_end().rsplit_once('\n').unwrap().0).unwrap();
    assert!(failure(verifier.verify(&files), ErrorCode::ValidationFailed).message().contains("is missing"));
}

#[test]
fn a_log_that_was_cut_off_lacks_its_last_hash_and_the_next_writer_says_so() {
    let folder = Folder::new();
    folder.append(None, 3);
    let anchored = Verifier::new(None).require(folder.verify(None).unwrap().last_hash);
    anchored.verify(&[folder.path()]).unwrap();
    std::fs::write(folder.path(), folder.text().split_inclusive('\n').next().unwrap()).unwrap();
    failure(anchored.verify(&[folder.path()]), ErrorCode::ValidationFailed);
    folder.append(None, 1);
    assert!(
        folder.verify(None).unwrap().warnings[0]
            .ends_with(":2: the log had reached entry 3, so its end was lost or removed here")
    );
}
