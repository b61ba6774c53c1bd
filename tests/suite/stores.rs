//! One suite for every store. Redis's tests need `.ci/redis-server`.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use matimo::store::RedisStore;
use matimo::{Client, Entry, ErrorCode, MemoryStore, Storage, Store, Tool, json};
use tokio::task::JoinSet;

use crate::support::{Server, failure};

/// Opens the same store again each time, as another process would.
type Opener = Box<dyn Fn() -> Arc<dyn Store> + Send + Sync>;

fn memory() -> Opener {
    let store = MemoryStore::new();
    Box::new(move || Arc::new(store.clone()))
}

fn sqlite() -> Opener {
    let folder = tempfile::tempdir().unwrap();
    Box::new(move || matimo::store::open_in(folder.path(), "sqlite:state/matimo.db").unwrap())
}

fn redis_url() -> String {
    std::env::var("TEST_REDIS_URL").expect("run this under .ci/redis-server")
}

fn redis() -> Opener {
    Box::new(|| matimo::store::open(&redis_url()).unwrap())
}

/// Tests share the Redis server, so each has names of its own.
fn unique() -> String {
    format!("n{}", fastrand::u64(..))
}

macro_rules! on_every_store {
    ($($test:ident),* $(,)?) => {
        mod memory { $(#[tokio::test] async fn $test() { super::$test(super::memory()).await })* }
        mod sqlite { $(#[tokio::test] async fn $test() { super::$test(super::sqlite()).await })* }
        mod redis { $(#[tokio::test] #[ignore = "needs Redis"] async fn $test() { super::$test(super::redis()).await })* }
    };
}

on_every_store! {
    a_swap_needs_the_expected_value,
    keys_and_values_are_kept_exactly,
    values_expire,
    racing_updates_all_count,
    one_of_many_takes_a_value,
    clients_share_a_rate_limit,
    a_store_outlives_the_runtime_that_first_used_it,
}

async fn a_swap_needs_the_expected_value(open: Opener) {
    let (store, key) = (open(), unique());
    let swap = async |expected: Option<&str>, new: Option<&str>| {
        store.compare_and_swap(&key, expected.map(str::as_bytes), new.map(str::as_bytes), None).await.unwrap()
    };
    assert!(!swap(Some(""), Some("a")).await, "an empty value is not an absent one");
    assert!(swap(None, None).await && swap(None, Some("")).await);
    assert!(!swap(None, Some("a")).await && swap(Some(""), Some("a")).await);
    assert!(!swap(Some("b"), None).await && !swap(Some("A"), Some("c")).await);
    assert_eq!(open().get(&key).await.unwrap().unwrap(), b"a");
    assert!(swap(Some("a"), None).await);
    assert_eq!(open().get(&key).await.unwrap(), None);
}

async fn keys_and_values_are_kept_exactly(open: Opener) {
    let (store, start) = (open(), unique());
    let keys = ["", "a", "A", "a\0b", "a\0c", "é 🦀\r\n", "'; --", "*", &"k".repeat(10_000)]
        .map(|end| format!("{start}{end}"));
    let value = |index: usize| (0..=255).cycle().skip(index).take(1 + index * 200_000).collect::<Vec<u8>>();
    for (index, key) in keys.iter().enumerate() {
        assert!(store.compare_and_swap(key, None, Some(&value(index)), None).await.unwrap(), "{index}");
    }
    for (index, key) in keys.iter().enumerate() {
        assert!(store.get(key).await.unwrap() == Some(value(index)), "{index}");
    }
}

async fn values_expire(open: Opener) {
    let (storage, start) = (Storage::new(open()), unique());
    let key = |name: &str| format!("{start}{name}");
    let short = Duration::from_millis(50);
    let lives =
        [("zero", Duration::ZERO), ("tiny", Duration::from_nanos(1)), ("short", short), ("endless", Duration::MAX)];
    for (name, ttl) in lives.into_iter().chain([("long", Duration::from_secs(600)), ("renewed", short)]) {
        assert!(storage.insert(&key(name), &1, Some(ttl)).await.unwrap());
    }
    storage.set(&key("renewed"), &2, None).await.unwrap();
    tokio::time::sleep(short * 2).await;
    for (name, left) in [("zero", None), ("tiny", None), ("long", Some(1)), ("endless", Some(1)), ("renewed", Some(2))]
    {
        assert_eq!(storage.get::<u8>(&key(name)).await.unwrap(), left, "{name}");
    }
    assert!(storage.insert(&key("short"), &3, None).await.unwrap());
}

async fn racing_updates_all_count(open: Opener) {
    let (storages, key) = ([open(), open(), open()].map(Storage::new), unique());
    let add = |storage: Storage| {
        let key = key.clone();
        let next = |count: Option<u32>| count.unwrap_or(0) + 1;
        async move { storage.update(&key, |count| (Entry::Set(next(count), None), next(count))).await.unwrap() }
    };
    let mut counts = storages.iter().cloned().cycle().take(150).map(add).collect::<JoinSet<_>>().join_all().await;
    counts.sort_unstable();
    assert_eq!(counts, Vec::from_iter(1..=150));
}

async fn one_of_many_takes_a_value(open: Opener) {
    let key = unique();
    Storage::new(open()).set(&key, &7, None).await.unwrap();
    let take = |_| {
        let (storage, key) = (Storage::new(open()), key.clone());
        async move { storage.take::<u8>(&key).await.unwrap() }
    };
    let taken = (0..8).map(take).collect::<JoinSet<_>>().join_all().await;
    assert_eq!(taken.into_iter().flatten().collect::<Vec<_>>(), [7]);
}

fn limited(server: &Server, quota: u32) -> Tool {
    let yaml =
        format!("rate_limiting: {{quota_per_hour: {quota}}}\nexecution: {{type: http, method: POST, url: MOCK}}");
    Tool::from_yaml(&format!("name: {}\ndescription: A tool.\n{}", unique(), yaml.replace("MOCK", &server.origin)))
        .unwrap()
}

fn client_on(store: impl Store) -> Client {
    Client::builder().environment(false).store(store).build().unwrap()
}

async fn clients_share_a_rate_limit(open: Opener) {
    let server = Server::start();
    let tool = limited(&server, 2);
    let call = || tool.execute(json!({})).with(&client_on(open()));
    call().await.unwrap();
    call().await.unwrap();
    failure(call().await, ErrorCode::RateLimitExceeded);
    assert_eq!(server.take().len(), 2);
}

async fn a_store_outlives_the_runtime_that_first_used_it(open: Opener) {
    let (storage, key) = (Storage::new(open()), unique());
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    std::thread::scope(|scope| drop(scope.spawn(|| runtime().block_on(storage.set(&key, &1, None)).unwrap())));
    assert_eq!(storage.get(&key).await.unwrap(), Some(1));
}

#[test]
fn a_bad_url_is_refused_without_its_password() {
    for url in [
        "",
        "matimo.db",
        "sqlite:",
        "sqlite::memory:",
        "sqlite:~/matimo.db",
        "sqlite://matimo.db?mode=rwc",
        "postgres://u:hunter2@h",
        "redis://u:hunter2@h:x",
        "redis://:hunter2@h/x",
    ] {
        let error = matimo::store::open(url).err().unwrap_or_else(|| panic!("{url}"));
        assert!(error.message().starts_with("the store's URL") && !format!("{error:?}").contains("hunter2"), "{error}");
    }
    assert_eq!(
        format!("{:?}", RedisStore::new("redis://u:hunter2@127.0.0.1:1").unwrap()),
        r#"RedisStore("Redis at 127.0.0.1:1")"#
    );
}

#[test]
fn many_can_create_one_sqlite_file_at_once() {
    let open = sqlite();
    std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(&open))));
}

const UP: u8 = 0;
const DOWN: u8 = 1;
const SILENT: u8 = 2;

/// Stands before the Redis server, to make it go away.
struct Proxy {
    url: String,
    state: Arc<AtomicU8>,
    connections: Arc<Mutex<Vec<TcpStream>>>,
}

impl Proxy {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("redis://{}", listener.local_addr().unwrap());
        let (state, connections) = (Arc::<AtomicU8>::default(), Arc::<Mutex<Vec<_>>>::default());
        let proxy = Self { url, state: state.clone(), connections: connections.clone() };
        std::thread::spawn(move || {
            for client in listener.incoming().flatten().filter(|_| state.load(Ordering::SeqCst) != DOWN) {
                let server = TcpStream::connect(redis_url().trim_start_matches("redis://")).unwrap();
                for (from, to) in [(&client, &server), (&server, &client)] {
                    let (mut from, mut to, state) = (from.try_clone().unwrap(), to.try_clone().unwrap(), state.clone());
                    std::thread::spawn(move || {
                        let mut buffer = [0; 4096];
                        while let Ok(length @ 1..) = from.read(&mut buffer) {
                            if state.load(Ordering::SeqCst) == UP && to.write_all(&buffer[..length]).is_err() {
                                break;
                            }
                        }
                    });
                }
                connections.lock().unwrap().push(client);
            }
        });
        proxy
    }

    fn set(&self, state: u8) {
        self.state.store(state, Ordering::SeqCst);
        if state == DOWN {
            self.connections.lock().unwrap().drain(..).for_each(|client| drop(client.shutdown(Shutdown::Both)));
        }
    }
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn while_redis_is_away_calls_fail_quickly_and_then_they_recover() {
    let (proxy, server) = (Proxy::start(), Server::start());
    let tool = limited(&server, 10).with(&client_on(RedisStore::new(&proxy.url).unwrap()));
    for outage in [DOWN, SILENT] {
        tool.execute(json!({})).await.unwrap();
        server.only();
        proxy.set(outage);
        let started = Instant::now();
        for outcome in (0..200).map(|_| tool.execute(json!({}))).collect::<JoinSet<_>>().join_all().await {
            let error = failure(outcome, ErrorCode::NetworkError);
            assert!(error.message().starts_with("the store is not available: Redis at 127.0.0.1:"), "{error}");
        }
        // One timeout for each call would be 400 s.
        assert!(started.elapsed() < Duration::from_secs(20));
        assert_eq!(server.take(), []);
        proxy.set(UP);
        tokio::time::sleep(Duration::from_millis(1100)).await;
    }
    tool.execute(json!({})).await.unwrap();

    // A restart between two calls costs neither of them.
    proxy.set(DOWN);
    proxy.set(UP);
    tokio::time::sleep(Duration::from_millis(600)).await;
    tool.execute(json!({})).await.unwrap();
}
