use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use matimo::mcp::Server;
use matimo::{CallInfo, Decision, Ending, Outcome};

use super::peer::Peer;
use super::*;

#[tokio::test]
async fn the_old_form_asks_while_the_call_waits() {
    let mock = Mock::start();
    for revision in ["2025-06-18", OLD] {
        let mut peer = Peer::connect(Server::new(things(&mock)), revision).await;
        for action in ["decline", "cancel", "approve", "accept"] {
            let question = peer.call(deletion(1)).await;
            let message = question["params"]["message"].as_str().unwrap();
            assert!(message.contains(&format!("DELETE {}/things/1", mock.origin)), "{message}");
            assert!(mock.take().is_empty());
            peer.send(answer(&question, action)).await;
            assert_eq!(peer.receive().await["result"]["isError"], action != "accept");
        }
        assert_eq!(mock.only().method, "DELETE");
    }
}

#[tokio::test]
async fn an_answer_past_the_limit_ends_the_wait() {
    let mock = Mock::start();
    let mut peer = Peer::connect(Server::new(things(&mock)).max_message_bytes(2000), OLD).await;
    let mut long = answer(&peer.call(deletion(1)).await, "accept");
    long["result"]["content"] = json!({"note": "x".repeat(5000)});
    peer.send(long).await;
    assert_fails(&peer.receive().await, "over the limit");
    assert!(mock.take().is_empty());
}

#[tokio::test]
async fn an_unanswered_question_is_withdrawn() {
    let mock = Mock::start();
    let mut peer = Peer::connect(Server::new(things(&mock)).approval_timeout(Duration::from_millis(50)), OLD).await;
    let question = peer.call(deletion(1)).await;
    let mut next = [peer.receive().await, peer.receive().await];
    next.sort_by_key(|message| message.get("result").is_some());
    assert_eq!(next[0]["params"]["requestId"], question["id"]);
    assert_fails(&next[1], "in time");
    peer.send(answer(&question, "accept")).await;
    text(&peer.call(json!({"name": "get"})).await);
    assert_eq!(mock.only().method, "GET");
}

#[tokio::test]
async fn a_ticket_works_once() {
    let mock = Mock::start();
    let mut peer = Peer::connect(Server::new(things(&mock)), NEW).await;
    for (action, is_refused) in [("decline", true), ("accept", false)] {
        let question = peer.call(deletion(1)).await;
        assert_eq!(peer.call(answered(deletion(1), &question, action)).await["result"]["isError"], is_refused);
        assert_fails(&peer.call(answered(deletion(1), &question, "accept")).await, "already answered");
        assert_eq!(mock.take().len(), usize::from(!is_refused));
    }
}

#[tokio::test]
async fn a_ticket_is_for_one_tool_and_its_arguments() {
    let mock = Mock::start();
    let tools = toolset(&mock, [named("delete", DELETE), named("twin", DELETE)]);
    let mut peer = Peer::connect(Server::new(tools), NEW).await;
    for other in [deletion(2), json!({"name": "twin", "arguments": {"id": 1}})] {
        let question = peer.call(deletion(1)).await;
        assert!(is_question(&peer.call(answered(other, &question, "accept")).await));
    }
    assert!(mock.take().is_empty());
}

#[tokio::test]
async fn a_yes_needs_its_ticket_and_a_ticket_its_yes() {
    let mock = Mock::start();
    let mut peer = Peer::connect(Server::new(things(&mock)), NEW).await;
    let approved = answered(deletion(1), &peer.call(deletion(1)).await, "accept");
    for missing in ["requestState", "inputResponses"] {
        let mut partial = approved.clone();
        partial.as_object_mut().unwrap().remove(missing);
        assert!(is_question(&peer.call(partial).await));
    }
    let mut altered = approved.clone();
    altered["requestState"] = approved["requestState"].as_str().unwrap().replacen(".A", ".B", 1).into();
    assert_eq!(peer.call(altered).await["error"]["code"], -32602);
    assert!(mock.take().is_empty());

    let mut with_extras = approved;
    with_extras["inputResponses"]["unknown"] = json!({"action": "decline"});
    text(&peer.call(with_extras).await);
}

#[tokio::test]
async fn an_expired_ticket_brings_the_question_again() {
    let mock = Mock::start();
    let mut peer = Peer::connect(Server::new(things(&mock)).approval_timeout(Duration::from_millis(10)), NEW).await;
    let question = peer.call(deletion(1)).await;
    tokio::time::sleep(Duration::from_millis(30)).await;
    assert!(is_question(&peer.call(answered(deletion(1), &question, "accept")).await));
    assert!(mock.take().is_empty());
}

#[tokio::test]
async fn another_server_honours_a_ticket_if_it_has_the_key_and_would_send_the_same() {
    let (mock, elsewhere) = (Mock::start(), Mock::start());
    let mut issuer = Peer::connect(Server::new(things(&mock)).sealing_key(KEY), NEW).await;
    let approved = answered(deletion(1), &issuer.call(deletion(1)).await, "accept");
    let ask = async |server| Peer::connect(server, NEW).await.call(approved.clone()).await;
    assert_eq!(ask(Server::new(things(&mock))).await["error"]["code"], -32602);
    assert!(is_question(&ask(Server::new(things(&elsewhere)).sealing_key(KEY)).await));
    assert!(mock.take().is_empty() && elsewhere.take().is_empty());
    text(&ask(Server::new(things(&mock)).sealing_key(KEY)).await);
    assert_eq!(mock.only().method, "DELETE");
}

#[tokio::test]
async fn a_client_without_forms_is_told_what_the_operator_can_do() {
    let mock = Mock::start();
    let links_only = json!({"elicitation": {"url": {}}});
    for (revision, capabilities) in
        [(OLD, json!({})), (NEW, json!({})), (NEW, links_only), ("2025-03-26", with_forms())]
    {
        let mut peer = Peer::silent(Server::new(things(&mock)), revision, capabilities).greeted().await;
        assert_fails(&peer.call(deletion(1)).await, "MATIMO_APPROVED_PATTERNS=delete");
    }
    assert!(mock.take().is_empty());
}

#[tokio::test]
async fn a_handler_may_ask_midway_and_is_held_to_its_reason() {
    let (files, effects) = (Arc::new(AtomicUsize::new(3)), Arc::new(AtomicUsize::new(0)));
    let (seen, done) = (files.clone(), effects.clone());
    let purge = move |_: Value, context: Context| {
        context.require_approval(format!("it removes {seen:?} files"))?;
        Ok(done.fetch_add(1, Ordering::Relaxed))
    };
    let (mock, call) = (Mock::start(), json!({"name": "purge"}));
    let mut peer =
        Peer::connect(Server::new(toolset(&mock, [named("purge", FUNCTION).bind(purge).unwrap()])), NEW).await;
    let first = peer.call(call.clone()).await;
    files.store(3000, Ordering::Relaxed);
    let second = peer.call(answered(call.clone(), &first, "accept")).await;
    assert!(first.to_string().contains("removes 3 files") && second.to_string().contains("removes 3000 files"));
    text(&peer.call(answered(call, &second, "accept")).await);
    assert_eq!(effects.load(Ordering::Relaxed), 1);
}

#[tokio::test]
async fn a_handler_is_not_started_again_for_the_approval_of_a_step() {
    let steps = async |_: Value, context: Context| {
        context.call(named("get", GET).execute(json!({}))).await?;
        context.call(named("delete", DELETE).execute(json!({"id": 1}))).await.map(drop)
    };
    let mock = Mock::start();
    let tools = toolset(&mock, [named("tidy", FUNCTION).bind(steps).unwrap()]);
    let mut peer = Peer::connect(Server::new(tools.clone()), NEW).await;
    assert_fails(&peer.call(json!({"name": "tidy"})).await, "it is a step of `tidy`");
    assert_eq!(mock.only().method, "GET");

    let mut peer = Peer::connect(Server::new(tools), OLD).await;
    let question = peer.call(json!({"name": "tidy"})).await;
    peer.send(answer(&question, "accept")).await;
    text(&peer.receive().await);
    assert_eq!(mock.take().iter().map(|request| &*request.method).collect::<Vec<_>>(), ["GET", "DELETE"]);
}

#[tokio::test]
async fn a_call_is_a_models_and_its_question_shows_what_an_approver_would_see() {
    let yaml = "
requires_approval: model
execution: {type: http, method: POST, url: 'https://api.example/things', body: {op: drop_all}}";
    let mock = Mock::start();
    let tools = toolset(&mock, [named("wipe", yaml)]);
    let unanswered = tools.execute_for_model("wipe", json!({})).await.unwrap_err();
    let shown = unanswered.approval_request().unwrap().to_string();
    let wipe = json!({"name": "wipe"});
    for (search_mode, call) in [(false, wipe.clone()), (true, json!({"name": "call_tool", "arguments": wipe}))] {
        let mut peer = Peer::connect(Server::new(tools.clone()).search_mode(search_mode), OLD).await;
        assert_eq!(peer.call(call).await["params"]["message"], shown);
    }
    assert!(mock.take().is_empty());
    tools.execute("wipe", json!({})).await.unwrap();
}

#[tokio::test]
async fn hooks_see_one_call_with_its_answer() {
    for revision in [OLD, NEW] {
        for (action, ending) in [("accept", Ending::Succeeded), ("decline", Ending::Denied)] {
            let (mock, began, ended) =
                (Mock::start(), Arc::new(Mutex::new(Vec::new())), Arc::new(Mutex::new(Vec::new())));
            let (before, after) = (began.clone(), ended.clone());
            let client = support::client(&mock)
                .before(move |call: CallInfo| {
                    before.lock().unwrap().push(call.id().to_owned());
                    std::future::ready(Decision::Allow)
                })
                .after(move |call: &CallInfo, outcome: &Outcome| {
                    let is_granted = call.approval().map(|approval| approval.is_granted());
                    after.lock().unwrap().push((call.id().to_owned(), outcome.ending, is_granted));
                });
            let mut peer = Peer::connect(Server::new(things(&mock).with(&client.build().unwrap())), revision).await;
            let question = peer.call(deletion(1)).await;
            assert!(ended.lock().unwrap().is_empty());
            match revision {
                NEW => drop(peer.start("tools/call", answered(deletion(1), &question, action)).await),
                _ => peer.send(answer(&question, action)).await,
            }
            assert_eq!(peer.receive().await["result"]["isError"], action == "decline");
            let mut ids = began.lock().unwrap().clone();
            ids.dedup();
            let [id] = &ids[..] else { panic!("{ids:?}") };
            assert_eq!(*ended.lock().unwrap(), [(id.clone(), ending, Some(action == "accept"))]);
        }
    }
}

#[tokio::test]
async fn a_no_stops_a_call_that_would_no_longer_ask() {
    let runs = Arc::new(AtomicUsize::new(0));
    let counter = runs.clone();
    let asks_once = move |_: Value, context: Context| match counter.fetch_add(1, Ordering::Relaxed) {
        0 => context.require_approval("it overwrites a file"),
        _ => Ok(()),
    };
    let tools = toolset(&Mock::start(), [named("save", FUNCTION).bind(asks_once).unwrap()]);
    let (mut peer, call) = (Peer::connect(Server::new(tools), NEW).await, json!({"name": "save"}));
    let question = peer.call(call.clone()).await;
    assert_fails(&peer.call(answered(call, &question, "decline")).await, "APPROVAL_DENIED");
    assert_eq!(runs.load(Ordering::Relaxed), 1);
}

#[tokio::test]
async fn the_clients_own_approver_is_asked_instead() {
    let mock = Mock::start();
    let client = support::client(&mock).approver(async |_| false).build().unwrap();
    let mut peer = Peer::connect(Server::new(things(&mock).with(&client)), NEW).await;
    assert_fails(&peer.call(deletion(1)).await, "APPROVAL_DENIED");
}

#[tokio::test]
async fn a_ticket_is_for_what_the_handler_said_it_would_do() {
    let (version, writes) = (Arc::new(AtomicUsize::new(1)), Arc::new(AtomicUsize::new(0)));
    let (seen, done) = (version.clone(), writes.clone());
    let overwrite = move |_: Value, context: Context| {
        context.confirm(format!("replaces version {seen:?}"))?;
        Ok(done.fetch_add(1, Ordering::Relaxed))
    };
    let tool = named("save", "requires_approval: true\nexecution: {type: function, code: handler, confirms: true}");
    let mut peer = Peer::connect(Server::new(toolset(&Mock::start(), [tool.bind(overwrite).unwrap()])), NEW).await;
    let call = json!({"name": "save"});
    let first = peer.call(call.clone()).await;
    version.store(2, Ordering::Relaxed);
    let second = peer.call(answered(call.clone(), &first, "accept")).await;
    assert!(second.to_string().contains("replaces version 2") && writes.load(Ordering::Relaxed) == 0, "{second}");
    text(&peer.call(answered(call, &second, "accept")).await);
    assert_eq!(writes.load(Ordering::Relaxed), 1);
}
