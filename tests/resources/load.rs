//! Mixed calls under faults and cancellation, for many tenants at once. `LOAD_CALLS` and
//! `LOAD_AT_ONCE` set the size, which by default fits the usual limit on open files.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::Poll;
use std::time::{Duration, Instant};

use fastrand::Rng;
use matimo::{BoxFuture, Client, Context, Result, Tool, Toolset, Value, json};

use crate::faulty_service::{FAULTS, Service, token};
use crate::{ALLOCATOR, alone};

/// Makes the call `(tenant, tool, arguments)`, and gives the text that a model would be shown.
type Caller = Arc<dyn Fn(usize, &'static str, Value) -> Shown + Send + Sync>;
type Shown = BoxFuture<'static, Result<String, String>>;

fn caller(call: impl Fn(usize, &'static str, Value) -> Shown + Send + Sync + 'static) -> Caller {
    Arc::new(call)
}

fn tools(origin: &str) -> Toolset {
    let define = |name: &str, rest: String| {
        let parameters = "{fault: {type: string, required: true}, tenant: {type: integer, required: true}, call: {type: integer, required: true}}";
        Tool::from_yaml(&format!(
            "name: {name}\ndescription: A tool.\nrequires_approval: false\nparameters: {parameters}\n{rest}"
        ))
        .unwrap()
    };
    let http = |name, method: &str| {
        let url = format!("{origin}/{{fault}}/{{tenant}}/{{call}}");
        let execution = json!({"type": "http", "method": method, "url": url, "timeout": 1500, "headers": {"Authorization": "Bearer {API_TOKEN}"}});
        define(name, format!("execution: {execution}\nerror_handling: {{retry: 2, initial_delay_ms: 5}}"))
    };
    let write = http("write", "POST");
    let step = write.clone();
    let handler = move |arguments: Value, context: Context| {
        let call = context.call(step.execute(arguments));
        async { Ok(call.await?.into_output()) }
    };
    let function = define("function", "execution: {type: function, code: f}\nerror_handling: {retry: 2}".into());
    let script = r#"case $1 in stall) sleep 60 & sleep 60;; none) echo "call $2 $KEY";; *) exit 1;; esac"#;
    let execution = json!({"type": "command", "command": "sh", "args": ["-c", script, "sh", "{fault}", "{call}"], "env": {"KEY": "{API_TOKEN}"}, "timeout": 1500});
    let mut tools = Toolset::new();
    for tool in [
        http("read", "GET"),
        write,
        function.bind(handler).unwrap(),
        define("command", format!("execution: {execution}")),
    ] {
        tools.register(tool).unwrap();
    }
    tools
}

fn tenant_client(tenant: usize) -> Client {
    Client::builder().environment(false).credential("API_TOKEN", token(tenant)).build().unwrap()
}

#[test]
fn direct_calls_hold_up() {
    hold_up(1000, async |tools: Toolset| {
        // Half of the tenants have a client of their own, and half share one.
        let shared = tools.clone().with(&tenant_client(usize::MAX));
        caller(move |tenant, name, arguments| {
            let call = match tenant % 2 {
                0 => tools.execute(name, arguments).with(&tenant_client(tenant)),
                _ => shared.execute(name, arguments).credential("API_TOKEN", token(tenant)),
            };
            Box::pin(async {
                call.await.map(|reply| reply.raw().to_owned()).map_err(|error| format!("{error} {error:?}"))
            })
        })
    });
}

#[cfg(feature = "mcp")]
#[test]
fn calls_through_two_mcp_replicas_hold_up() {
    const TENANTS: usize = 4;
    hold_up(TENANTS, async |tools: Toolset| {
        let mut replicas = Vec::new();
        for tenant in (0..TENANTS * 2).map(|replica| replica / 2) {
            let server = matimo::mcp::Server::new(tools.clone().with(&tenant_client(tenant))).sealing_key([7; 32]);
            let listener = server.allow_unauthenticated().bind(([127, 0, 0, 1], 0)).await.unwrap();
            replicas.push(mcp_client(&listener.url()));
            tokio::spawn(listener.serve());
        }
        caller(move |tenant, name, arguments| {
            let replica = &replicas[tenant * 2 + arguments["call"].as_u64().unwrap() as usize % 2];
            let call = replica.execute(json!({"name": name, "arguments": arguments}));
            Box::pin(async {
                let reply = call.await.unwrap();
                let text =
                    reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply:?}")).to_owned();
                if reply["result"]["isError"] == true { Err(text) } else { Ok(text) }
            })
        })
    });
}

/// Each request closes its connection, so that none is left idle to hide a leak behind.
#[cfg(feature = "mcp")]
fn mcp_client(url: &str) -> Tool {
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let headers = json!({
        "Accept": "application/json, text/event-stream", "Connection": "close",
        "MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "{name}",
    });
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "{name}", "arguments": "{arguments}", "_meta": meta}});
    let definition = json!({
        "name": "client",
        "description": "An MCP client.",
        "parameters": {"name": {"type": "string"}, "arguments": {"type": "object"}},
        "execution": {"type": "http", "method": "POST", "url": url, "headers": headers, "body": body, "timeout": 120_000},
    });
    Tool::from_yaml(&definition.to_string()).unwrap()
}

fn hold_up(tenants: usize, caller: impl AsyncFnOnce(Toolset) -> Caller) {
    let _alone = alone();
    let size = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (calls, at_once) = (size("LOAD_CALLS", 1000), size("LOAD_AT_ONCE", 100));
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let service = Service::start(calls);
        let caller = caller(tools(&service.origin)).await;
        // The first calls set up what lasts: the runtime's signal pipe, pools and tables.
        let first = calls / 5;
        caller(0, if cfg!(unix) { "command" } else { "read" }, json!({"fault": "none", "tenant": 0, "call": 0}))
            .await
            .unwrap();
        tokio::time::sleep(Duration::from_secs(1)).await;
        let handles = open_handles();
        run(&caller, &service, 1..first, at_once, tenants).await;
        let memory = settled(handles).await;
        let outcomes = run(&caller, &service, first..calls, at_once, tenants).await;
        let growth = settled(handles).await.saturating_sub(memory);

        println!(
            "{} calls after {first} to warm up, {at_once} at a time: {outcomes:?}; memory grew by {growth} bytes",
            calls - first
        );
        assert_eq!(service.stray_tokens.load(SeqCst), 0);
        assert_eq!(outcomes.len(), 3, "each outcome should occur");
        assert!(growth < 2 << 20, "memory grew by {growth} bytes");
        for call in (1..calls).filter(|call| matches!(Plan::new(*call, tenants).tool, "write" | "function")) {
            assert!(service.performed[call].load(SeqCst) <= 1, "write {call} was repeated");
        }
    });
}

struct Plan {
    tool: &'static str,
    fault: &'static str,
    tenant: usize,
    /// The call is dropped once it has been polled this often, which reaches each of its awaits.
    polls: usize,
}

impl Plan {
    fn new(call: usize, tenants: usize) -> Self {
        let mut rng = Rng::with_seed(call as u64);
        let tool = match rng.u8(..100) {
            0 if cfg!(unix) => "command",
            0..15 => "function",
            15..60 => "write",
            _ => "read",
        };
        let fault = if rng.bool() { "none" } else { FAULTS[rng.usize(..FAULTS.len())] };
        Self {
            tool,
            fault,
            tenant: rng.usize(..tenants),
            polls: if rng.u8(..5) == 0 { rng.usize(..8) } else { usize::MAX },
        }
    }
}

async fn run(
    caller: &Caller,
    service: &Arc<Service>,
    calls: std::ops::Range<usize>,
    at_once: usize,
    tenants: usize,
) -> BTreeMap<&'static str, usize> {
    let next = Arc::new(AtomicUsize::new(calls.start));
    let mut workers = tokio::task::JoinSet::new();
    for _ in 0..at_once {
        let (caller, service, next) = (caller.clone(), service.clone(), next.clone());
        workers.spawn(async move {
            let mut outcomes = Vec::new();
            while let Some(call) = Some(next.fetch_add(1, SeqCst)).filter(|call| *call < calls.end) {
                outcomes.push(make(&caller, &service, call, Plan::new(call, tenants)).await);
            }
            outcomes
        });
    }
    let mut counts = BTreeMap::new();
    workers.join_all().await.into_iter().flatten().for_each(|outcome| *counts.entry(outcome).or_default() += 1);
    counts
}

async fn make(caller: &Caller, service: &Service, call: usize, plan: Plan) -> &'static str {
    let mut future = caller(plan.tenant, plan.tool, json!({"fault": plan.fault, "tenant": plan.tenant, "call": call}));
    let mut polls = 0..plan.polls;
    let limited = std::future::poll_fn(|context| match polls.next() {
        Some(_) => future.as_mut().poll(context).map(Some),
        None => Poll::Ready(None),
    });
    let Some(outcome) = limited.await else { return "cancelled" };
    let (Ok(shown) | Err(shown)) = &outcome;
    assert!(!shown.contains("s3cret"), "{shown}");
    if outcome.is_err() {
        return "failed";
    }
    assert!(matches!(plan.fault, "none" | "throttle"), "{} passed as a success: {shown}", plan.fault);
    assert!(
        [format!("\"call\":{call},"), format!("call {call} ")].iter().any(|own| shown.contains(own)),
        "call {call} got {shown}"
    );
    assert!(plan.tool == "command" || service.performed[call].load(SeqCst) > 0);
    "succeeded"
}

/// Open files and sockets, and child processes, where the system can say.
fn open_handles() -> (usize, usize) {
    let entries = |folder| std::fs::read_dir(folder).into_iter().flatten().flatten();
    let children = entries("/proc/self/task").flat_map(|task| std::fs::read_to_string(task.path().join("children")));
    (entries("/proc/self/fd").count(), children.map(|ids| ids.split_whitespace().count()).sum())
}

/// Waits until no more is open than at the start, and returns the bytes in use.
async fn settled(start: (usize, usize)) -> usize {
    let deadline = Instant::now() + Duration::from_secs(30);
    loop {
        tokio::time::sleep(Duration::from_millis(700)).await;
        let now = open_handles();
        if now.0 <= start.0 && now.1 <= start.1 {
            let stats = ALLOCATOR.stats();
            return stats.bytes_allocated - stats.bytes_deallocated;
        }
        assert!(Instant::now() < deadline, "{now:?} files and children are open, and {start:?} were at the start");
    }
}
