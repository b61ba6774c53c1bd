use std::time::Duration;

use matimo::tools::postgres;
use matimo::{ErrorCode, json};

use super::{Database, folder, password, url, variable};

const SESSION: &str = "pg_backend_pid()";

#[tokio::test]
#[ignore = "needs .ci/postgres"]
async fn a_connection_is_reused_with_none_of_its_session() {
    let database = Database::create("reuse", &["CREATE TYPE a AS ENUM ('x')", "CREATE TYPE b AS ENUM ('x')"]).await;
    database.value("'x'::a").await;
    let state = "ARRAY[current_user::text, current_setting('work_mem'), to_regclass('mine')::text, (SELECT count(*) \
                 FROM pg_locks WHERE locktype = 'advisory')::text, (SELECT count(*) FROM pg_listening_channels())::text]";
    let (session, fresh) = (database.value(SESSION).await, database.value(state).await);
    let changes =
        "CREATE TEMP TABLE mine (); SET work_mem = '77MB'; PERFORM pg_advisory_lock(5); LISTEN c; SET ROLE pg_monitor";
    database.run(&format!("DO $$BEGIN {changes}; END$$")).await;
    assert_eq!((database.value(SESSION).await, database.value(state).await), (session.clone(), fresh));
    // The driver looks a new type up with statements that it prepared earlier.
    assert_eq!(database.value("'x'::b").await, "x");

    database.run("DO $$BEGIN EXECUTE 'PREPARE kept AS SELECT 1'; END$$").await;
    let next = database.value(SESSION).await;
    assert_ne!(next, session);
    let other = Database::at(&url("admin", "localhost", "reuse?application_name=other"));
    other.run(&format!("SELECT pg_terminate_backend({next}, 5000)")).await;
    assert_ne!(database.value(SESSION).await, next);
}

#[tokio::test]
#[ignore = "needs .ci/postgres"]
async fn a_pool_is_bounded_and_serves_only_its_own_settings() {
    let database = Database::create("tenants", &[]).await;
    let calls = (0..24).map(|_| tokio::spawn(database.query("SELECT pg_backend_pid(), pg_sleep(0.05)")));
    let mut sessions = std::collections::BTreeSet::new();
    for call in calls.collect::<Vec<_>>() {
        sessions.insert(call.await.unwrap().unwrap().raw().to_owned());
    }
    assert!((2..=8).contains(&sessions.len()), "{sessions:?}");
    let wrong = Database::at(&url("admin", "localhost", "tenants").replace(&password(), "guess"));
    assert_eq!(wrong.query("SELECT 1").await.unwrap_err().code(), ErrorCode::AuthFailed);
}

#[test]
#[ignore = "needs .ci/postgres"]
fn runtimes_come_and_go() {
    let database = Database::at(&url("admin", "localhost", "postgres?application_name=runtimes"));
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let paused = runtime();
    let first = paused.block_on(database.value(SESSION));
    for _ in 0..2 {
        assert_eq!(runtime().block_on(database.value(SESSION)), first);
    }
    database.query("SELECT 1").blocking().unwrap();
    assert_eq!(paused.block_on(database.value(SESSION)), first);
}

#[tokio::test]
#[ignore = "needs .ci/postgres"]
async fn a_timeout_or_a_dropped_call_ends_the_query_on_the_server() {
    let database = Database::create("cancel", &["CREATE TABLE t (n text)"]).await;
    let await_sleepers = async |wanted: i64| {
        let sleepers = "SELECT count(*) FROM pg_stat_activity WHERE datname = 'cancel' AND wait_event = 'PgSleep'";
        let watch = async {
            while database.value(sleepers).await != wanted {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(10), watch).await.unwrap();
    };
    let slow = || database.query("INSERT INTO t SELECT pg_sleep(25)::text").approved();
    let running = tokio::spawn(slow());
    await_sleepers(1).await;
    running.abort();
    await_sleepers(0).await;
    assert_eq!(slow().timeout(Duration::from_millis(300)).await.unwrap_err().code(), ErrorCode::Timeout);
    await_sleepers(0).await;
    assert_eq!(database.value("SELECT count(*) FROM t").await, 0);

    assert_eq!(database.value("current_setting('statement_timeout')").await, "30100ms");
    let stricter = Database::at(&url("admin", "localhost", "cancel?options=-c%20statement_timeout%3D9s"));
    assert_eq!(stricter.value("current_setting('statement_timeout')").await, "9s");
}

#[tokio::test]
#[ignore = "needs .ci/postgres"]
async fn sslmode_means_what_it_does_in_libpq() {
    let roles = ["CREATE ROLE by_certificate LOGIN", &format!("CREATE ROLE only_tls LOGIN PASSWORD '{}'", password())];
    Database::create("tls", &roles).await;
    let (encrypted, plain) = (Ok(true), Ok(false));
    for (user, host, options, expected) in [
        ("admin", "localhost", "", encrypted),
        ("admin", "localhost", "sslmode=disable", plain),
        ("admin", "localhost", "sslmode=allow", plain),
        ("only_tls", "localhost", "sslmode=allow", encrypted),
        ("admin", "localhost", "sslmode=prefer&sslrootcert=~stranger.crt", plain),
        ("admin", "127.0.0.1", "sslmode=require&channel_binding=require", encrypted),
        ("admin", "localhost", "sslmode=require&sslrootcert=~stranger.crt", Err("UnknownIssuer")),
        ("admin", "127.0.0.1", "sslmode=verify-ca&sslrootcert=~authority.crt", encrypted),
        ("admin", "127.0.0.1", "sslmode=verify-full&sslrootcert=~authority.crt", Err("not valid for name")),
        ("admin", "localhost", "sslrootcert=~authority.crt", encrypted),
        ("admin", "localhost", "sslmode=verify-full", Err("UnknownIssuer")),
        // A remote name, though the address that is dialled is loopback.
        ("admin", "db.test", "hostaddr=127.0.0.1", Err("UnknownIssuer")),
        ("by_certificate", "localhost", "sslmode=require", Err("certificate")),
        ("by_certificate", "localhost", "sslmode=require&sslcert=~client.crt&sslkey=~client.key", encrypted),
    ] {
        let database = Database::at(&url(user, host, &format!("tls?{}", options.replace('~', &(folder() + "/")))));
        match (database.query("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()").await, expected) {
            (Ok(reply), Ok(ssl)) => assert_eq!(reply.rows, vec![json!({"ssl": ssl})], "{options}"),
            (Err(error), Err(words)) => assert!(error.message().contains(words), "{options}: {error}"),
            (outcome, _) => panic!("{options}: {outcome:?}"),
        }
    }
}

#[tokio::test]
#[ignore = "needs .ci/postgres"]
async fn separate_variables_work_and_only_the_password_is_hidden() {
    let (port, password) = (variable("TEST_POSTGRES_PORT"), password());
    for host in ["127.0.0.1", &folder()] {
        let settings =
            [("HOST", host), ("PORT", &port), ("USER", "admin"), ("PASSWORD", &password), ("DB", "postgres")];
        let sql =
            format!("SELECT current_user::text a, current_database() b, current_setting('port') c, '{password}' d");
        let call = postgres::toolset().execute("postgres-execute-sql", json!({"sql": sql}));
        let reply = call.with(&Database::with(&settings).0).await.unwrap();
        let row = &reply["rows"][0];
        assert!(row["a"] == "admin" && row["b"] == "postgres" && row["c"] == port && row["d"] != password, "{row}");
    }
}
