//! The ignored tests need the server that `.ci/postgres` starts.

mod approval;
mod connections;
mod values;

use matimo::tools::postgres;
use matimo::tools::postgres::execute_sql::{Output, Params};
use matimo::{Call, Client, Value};

fn variable(name: &str) -> String {
    std::env::var(name).expect("run this through .ci/postgres")
}

/// The server's own folder, which holds its socket, certificates and password.
fn folder() -> String {
    variable("TEST_POSTGRES_FOLDER")
}

fn password() -> String {
    std::fs::read_to_string(format!("{}/password", folder())).unwrap().trim().to_owned()
}

fn url(user: &str, host: &str, rest: &str) -> String {
    format!("postgres://{user}:{}@{host}:{}/{rest}", password(), variable("TEST_POSTGRES_PORT"))
}

struct Database(Client);

impl Database {
    /// With these values for the variables that start with `MATIMO_POSTGRES_`.
    fn with(settings: &[(&str, &str)]) -> Self {
        let set = |builder: matimo::ClientBuilder, (name, value): &(&str, &str)| {
            builder.credential(format!("MATIMO_POSTGRES_{name}"), *value)
        };
        Self(settings.iter().fold(Client::builder().environment(false), set).build().unwrap())
    }

    fn at(url: &str) -> Self {
        Self::with(&[("URL", url)])
    }

    /// A new database, in which these statements have run.
    async fn create(name: &str, setup: &[&str]) -> Self {
        Self::at(&url("admin", "localhost", "postgres")).run(&format!("CREATE DATABASE {name}")).await;
        let database = Self::at(&url("admin", "localhost", name));
        for sql in setup {
            database.run(sql).await;
        }
        database
    }

    fn call(&self, params: Params) -> Call<Output> {
        postgres::execute_sql(params).with(&self.0)
    }

    fn query(&self, sql: &str) -> Call<Output> {
        self.call(Params::new().sql(sql))
    }

    async fn run(&self, sql: &str) -> Output {
        self.query(sql).approved().await.unwrap_or_else(|error| panic!("{sql}: {error}")).into_output()
    }

    /// The value of an expression, which must need no approval.
    async fn value(&self, expression: &str) -> Value {
        let reply = self.query(&format!("SELECT ({expression}) AS v")).await;
        reply.unwrap_or_else(|error| panic!("{expression}: {error}")).rows[0]["v"].clone()
    }
}

#[tokio::test]
async fn unusable_settings_and_statements_are_refused_before_connecting() {
    let url = |rest: &str| format!("postgres://u:hunter2hunter2@127.0.0.1:1/d{rest}");
    for (database, sql, words) in [
        (Database::with(&[]), "SELECT 1", "set MATIMO_POSTGRES_URL"),
        (Database::with(&[("URL", &url("")), ("DB", "other")]), "SELECT 1", "both set"),
        (Database::with(&[("HOST", "127.0.0.1"), ("USER", "u"), ("PORT", "x")]), "SELECT 1", "not a port"),
        (Database::at("host=127.0.0.1 password=hunter2hunter2"), "SELECT 1", "must start with"),
        (Database::at("postgres://u:hunter2@127.0.0.1:1/x@127.0.0.1:1/d"), "SELECT 1", "%40"),
        (Database::at(&url("?sslmod=require")), "SELECT 1", "sslmod"),
        (Database::at(&url("?sslmode=on")), "SELECT 1", "sslmode must be"),
        (Database::at(&url("?sslmode=verify-ca")), "SELECT 1", "sslrootcert"),
        (Database::at(&url("?sslrootcert=missing.pem")), "SELECT 1", "missing.pem"),
        (Database::at(&url("")), "/* first */ Begin", "own session"),
        (Database::at(&url("")), "; -- nothing", "no statement"),
    ] {
        let error = database.query(sql).approved().await.unwrap_err();
        assert!(error.message().contains(words) && !format!("{error:?}").contains("hunter2"), "{error:?}");
    }
}
