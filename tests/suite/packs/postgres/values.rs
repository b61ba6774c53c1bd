use matimo::{ErrorCode, Value, json};

use super::{Database, Params};
use crate::packs::shown_to_a_model;

#[tokio::test]
#[ignore = "needs .ci/postgres"]
async fn values_come_back_whole_and_go_in_as_they_came() {
    let setup = [
        "CREATE TYPE mood AS ENUM ('so so')",
        "CREATE DOMAIN small AS int",
        "ALTER DATABASE whole SET DateStyle = 'German'",
        "ALTER DATABASE whole SET extra_float_digits = -5",
        "ALTER DATABASE whole SET TimeZone = 'UTC'",
    ];
    Database::create("whole", &setup).await;
    // New settings, and so a new session, which has the database's defaults.
    let database = Database::at(&super::url("admin", "127.0.0.1", "whole"));
    for (kind, literal, expected) in [
        ("numeric", "12345678901234567890.123456789012345678900", json!("12345678901234567890.123456789012345678900")),
        ("int8", "-9223372036854775808", json!(i64::MIN)),
        ("float8", "0.30000000000000004", json!(0.1 + 0.2)),
        ("float4", "-inf", json!("-Infinity")),
        ("bool", "no", json!(false)),
        ("text", "é\"\\ $1'' --", json!("é\"\\ $1' --")),
        ("timestamptz", "2027-01-02T03:04:05.123456+01", json!("2027-01-02 02:04:05.123456+00")),
        ("date", "infinity", json!("infinity")),
        ("interval", "1 year 2 s", json!("1 year 00:00:02")),
        ("bytea", "\\x00ff", json!("\\x00ff")),
        ("jsonb", r#"{"a": [1, null]}"#, json!({"a": [1, null]})),
        ("jsonb", "[0.12345678901234567890123]", json!("[0.12345678901234567890123]")),
        ("int[]", "{{1,NULL},{3,4}}", json!([[1, null], [3, 4]])),
        ("int[]", "[0:1]={1,2}", json!("[0:1]={1,2}")),
        ("text[]", r#"{"NULL",NULL,"","a,\"b\\}"}"#, json!(["NULL", null, "", "a,\"b\\}"])),
        ("jsonb[]", r#"{"{\"a\": 1}","[2]"}"#, json!([{"a": 1}, [2]])),
        ("small[]", "{1}", json!([1])),
        ("uuid[]", "{}", json!([])),
        ("_box", "{(1,1),(0,0);(2,2),(0,0)}", json!("{(1,1),(0,0);(2,2),(0,0)}")),
        ("mood", "so so", json!("so so")),
        ("aclitem", "admin=r/admin", json!("admin=r/admin")),
        ("int4range", "[1,2]", json!("[1,3)")),
    ] {
        assert_eq!(database.value(&format!("'{literal}'::{kind}")).await, expected, "{kind}");
        for value in [expected, Value::Null] {
            let params = Params::new().sql(format!("SELECT $1::{kind} AS v")).params([value.clone()]);
            assert_eq!(database.call(params).await.unwrap().rows, vec![json!({"v": value})], "{kind}");
        }
    }
    assert_eq!(database.value("ROW(1, 'a b')").await, "(1,\"a b\")");
    let repeated = database.query("SELECT 1 a, 2 a, 3 a_2, ARRAY[4] a").await.unwrap();
    assert_eq!(repeated.rows, vec![json!({"a": 1, "a_3": 2, "a_2": 3, "a_4": [4]})]);
    assert_eq!(repeated.columns[3].r#type, "int4[]");
}

#[tokio::test]
#[ignore = "needs .ci/postgres"]
async fn a_capped_reply_says_so_and_a_capped_write_is_still_whole() {
    let database = Database::create("capped", &["CREATE TABLE t (n int)", "CREATE SEQUENCE s"]).await;
    for (sql, approved, expected) in [
        ("SELECT generate_series(1, 3)", false, (3, Some(3), false)),
        ("SELECT generate_series(1, 1000000000000)", false, (3, None, true)),
        ("SELECT repeat('x', 6000000) FROM generate_series(1, 3)", false, (2, Some(3), true)),
        ("INSERT INTO t SELECT generate_series(1, 10) RETURNING n", true, (3, Some(10), true)),
        ("SELECT nextval('s') FROM t", true, (3, Some(10), true)),
        ("UPDATE t SET n = 0 WHERE n > 4", true, (0, Some(6), false)),
        ("VACUUM t", true, (0, Some(0), false)),
        ("SHOW work_mem", false, (1, Some(1), false)),
        ("EXPLAIN SELECT 1", false, (1, Some(1), false)),
    ] {
        let call = database.call(Params::new().sql(sql).max_rows(3));
        let reply = if approved { call.approved() } else { call }.await.unwrap().into_output();
        assert_eq!((reply.rows.len(), reply.row_count, reply.truncated), expected, "{sql}");
    }
    assert_eq!(database.value("SELECT ARRAY[count(*), (SELECT last_value FROM s)] FROM t").await, json!([10, 10]));
}

#[tokio::test]
#[ignore = "needs .ci/postgres"]
async fn a_model_that_follows_next_offset_sees_every_row_once() {
    let setup = ["CREATE TABLE t AS SELECT n, repeat('\"', 300) AS text FROM generate_series(1, 900) AS n"];
    let database = Database::create("offsets", &setup).await;
    let tools = matimo::tools::postgres::toolset().with(&database.0);
    let (mut seen, mut offset) = (Vec::new(), json!(0));
    while !offset.is_null() {
        let arguments = json!({"sql": "SELECT * FROM t ORDER BY n", "offset": offset});
        let page = shown_to_a_model(&tools, "postgres-execute-sql", arguments).await;
        seen.extend(page["rows"].as_array().unwrap().iter().map(|row| row["n"].as_i64().unwrap()));
        offset = page["nextOffset"].clone();
        assert_eq!(page["truncated"], !offset.is_null());
    }
    assert_eq!(seen, Vec::from_iter(1..=900));

    let approved = async |sql: &str, offset: i64| {
        database.call(Params::new().sql(sql).max_rows(2).offset(offset)).approved().await.map(|it| it.next_offset)
    };
    let write = "UPDATE t SET n = n + 1 RETURNING n";
    assert_eq!((approved("TABLE t", 2).await.unwrap(), approved(write, 0).await.unwrap()), (Some(4), None));
    for sql in [write, "DELETE FROM t", "VACUUM t"] {
        assert_eq!(approved(sql, 2).await.unwrap_err().code(), ErrorCode::InvalidParameter, "{sql}");
    }
    assert_eq!(database.value("SELECT min(n) FROM t").await, 2);
}

#[tokio::test]
#[ignore = "needs .ci/postgres"]
async fn a_statement_that_refuses_a_transaction_runs_once_without_one() {
    let body = "BEGIN INSERT INTO t VALUES (nextval('s')); COMMIT; END";
    let procedure = format!("CREATE PROCEDURE p() LANGUAGE plpgsql AS $${body}$$");
    let database = Database::create("unwrapped", &["CREATE TABLE t (n int)", "CREATE SEQUENCE s", &procedure]).await;
    for sql in
        ["CREATE INDEX CONCURRENTLY ON t (n)", "CALL public.p()", &format!("DO $${body}$$"), "DO 'BEGIN CALL p(); END'"]
    {
        database.run(sql).await;
    }
    assert_eq!(database.value("SELECT array_agg(n ORDER BY n) FROM t").await, json!([1, 2, 3]));
}

#[tokio::test]
#[ignore = "needs .ci/postgres"]
async fn arguments_stay_values_and_errors_name_their_cause() {
    let setup =
        ["CREATE TABLE t AS SELECT 1 n", r#"CREATE SCHEMA "a"", B""#, r#"CREATE TABLE "a"", B".t AS SELECT 2 n"#];
    let database = Database::create("arguments", &setup).await;
    let sql = |sql: &str| Params::new().sql(sql);
    assert_eq!(database.call(sql("TABLE t").schema("a\", B")).await.unwrap().rows, vec![json!({"n": 2})]);
    assert_eq!(database.value("TABLE t").await, 1);
    for (params, code, words) in [
        (sql("TABLE t").schema("missing"), ErrorCode::InvalidParameter, "`schema`"),
        (sql("SELECT $1, $2").params([json!(1)]), ErrorCode::InvalidParameter, "takes 2"),
        (sql("SELECT * FROM t WHERE n = $1").params([json!("1 OR true")]), ErrorCode::ExecutionFailed, "22P02"),
        (sql("SELECT nn FROM t"), ErrorCode::ExecutionFailed, "At character 8"),
        (sql("SELECT 1; SELECT 2"), ErrorCode::ExecutionFailed, "multiple commands"),
    ] {
        let error = database.call(params).await.unwrap_err();
        assert!(error.code() == code && error.message().contains(words), "{error}");
    }
    for copy in ["COPY t FROM STDIN", "COPY t TO STDOUT"] {
        assert_eq!(database.query(copy).approved().await.unwrap_err().code(), ErrorCode::ExecutionFailed, "{copy}");
    }
}

#[tokio::test]
#[ignore = "needs .ci/postgres"]
async fn a_password_that_is_a_word_stays_in_rows_and_a_long_one_does_not() {
    let admin = Database::create("words", &["CREATE ROLE shop LOGIN PASSWORD 'shop'"]).await;
    let shop = Database::at(&super::url("shop", "localhost", "words").replace(&super::password(), "shop"));
    let sql = "SELECT current_user AS name, $1::text AS stored";
    for (database, stored, row) in [
        (&shop, "a shop".to_owned(), json!({"name": "shop", "stored": "a shop"})),
        (&admin, super::password(), json!({"name": "admin", "stored": "[redacted:MATIMO_POSTGRES_URL]"})),
    ] {
        let tools = matimo::tools::postgres::toolset().with(&database.0);
        let reply = tools.execute("postgres-execute-sql", json!({"sql": sql, "params": [stored]})).await.unwrap();
        assert_eq!(crate::support::parse(&reply.for_model().data)["rows"], json!([row]));
    }
}
