//! Running an approved statement. Inside a transaction, it takes effect only if we are still there
//! to commit it.

use matimo::{Error, Result};
use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;
use tokio_postgres::{Client, Statement};

use super::super::Output;
use super::failure::explain;
use super::rows::{self, Window};
use super::tokens::{self, Token};
use super::values::Argument;

/// Whether the text in $1, or a procedure that it names in $2, may end a transaction or call one that does.
const MAY_COMMIT: &str = r"
    SELECT WHERE $1 ~* '\m(commit|rollback|call)\M' OR EXISTS (
        SELECT FROM pg_catalog.pg_proc
        WHERE prokind = 'p' AND proname = ANY ($2::name[]) AND prosrc ~* '\m(commit|rollback|call)\M')";

pub async fn run(
    client: &mut Client,
    sql: &str,
    statement: &Statement,
    arguments: &[Argument],
    window: Window,
) -> Result<Output> {
    let has_rows = !statement.columns().is_empty();
    if has_rows || !commits_by_itself(client, sql).await.map_err(explain)? {
        let transaction = client.transaction().await.map_err(explain)?;
        match rows::fetch(&transaction, statement, arguments, window, true).await {
            // VACUUM and its like refuse a transaction block before they do anything.
            Err(error) if !has_rows && error.code() == Some(&SqlState::ACTIVE_SQL_TRANSACTION) => {
                transaction.rollback().await.map_err(explain)?;
            }
            outcome => {
                let mut output = outcome.map_err(explain)?;
                if (window.offset > 0 || output.next_offset.is_some()) && has_written(transaction.client()).await? {
                    if window.offset > 0 {
                        return Err(offset_on_a_write());
                    }
                    output.next_offset = None;
                }
                transaction.commit().await.map_err(explain)?;
                return Ok(output);
            }
        }
    }
    if window.offset > 0 {
        return Err(offset_on_a_write());
    }
    // Has the server give up if this process is killed. Old servers and those on Windows refuse it.
    let _ = client.batch_execute("SET client_connection_check_interval = 100").await;
    rows::count(client, statement, arguments).await.map_err(explain)
}

/// Trying such a statement in a transaction first would run its start twice.
async fn commits_by_itself(client: &Client, sql: &str) -> Result<bool, tokio_postgres::Error> {
    let mut names = tokens::of(sql).filter_map(|token| if let Token::Name(name) = token { Some(name) } else { None });
    let (block, procedures) = match names.next().as_deref() {
        Some("do") => (sql, Vec::new()),
        Some("call") => ("", names.collect()),
        _ => return Ok(false),
    };
    let found = client.query_typed(MAY_COMMIT, &[(&block, Type::TEXT), (&procedures, Type::TEXT_ARRAY)]).await?;
    Ok(!found.is_empty())
}

/// A transaction gets its id at its first write.
async fn has_written(client: &Client) -> Result<bool> {
    let rows = client.query_typed("SELECT WHERE pg_catalog.txid_current_if_assigned() IS NOT NULL", &[]).await;
    Ok(!rows.map_err(explain)?.is_empty())
}

fn offset_on_a_write() -> Error {
    Error::invalid_parameter("offset", "is only for reading on, but this statement writes; nothing was changed")
}
