mod effects;
mod failure;
mod pool;
mod rows;
mod settings;
mod tls;
mod tokens;
mod values;
mod write;

use matimo::{Context, Effect, Error, Result};
use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;
use tokio_postgres::{Client, GenericClient, Statement};

use super::{Output, Params};
use crate::reply_size::room_for_model;
use failure::explain;
use rows::Window;
use tokens::Token;
use values::Argument;

const MAX_REPLY_BYTES: usize = 16 << 20;

/// These would seem to work and then be forgotten, so that a later `ROLLBACK` undid nothing.
const SESSION_STATEMENTS: &str = "abort begin close commit deallocate declare discard end listen lock prepare release \
    reset rollback savepoint set start";

/// Makes values print in full, starts each scan at the table's start so that `offset` means the same
/// rows every time, and has the server give up even if this process is killed.
const CONFIGURE: &str = r"
    SELECT pg_catalog.set_config(name, value, $1) FROM (VALUES
        ('DateStyle', 'ISO'), ('extra_float_digits', '3'), ('bytea_output', 'hex'), ('synchronize_seqscans', 'off'),
        ('statement_timeout', least($2, nullif(
            1000 * extract(epoch FROM pg_catalog.current_setting('statement_timeout')::interval), 0))::int::text),
        ('search_path', pg_catalog.concat_ws(
            ', ', pg_catalog.quote_ident($3), nullif(pg_catalog.current_setting('search_path'), '')))
    ) AS settings (name, value)";

pub async fn run(params: Params, context: Context) -> Result<Output> {
    refuse_unusable(&params)?;
    context.returns_stored_data();
    let had_no_effect = |error: Error| error.with_effect(Effect::None);
    let mut lease = pool::lease(settings::Settings::read(&context)?).await.map_err(had_no_effect)?;
    let client = lease.client();
    let outcome = if context.is_approved() {
        write(client, &params, &context).await
    } else {
        read(client, &params, &context).await.map_err(had_no_effect)
    };
    lease.finish(outcome.is_ok()).await;
    outcome
}

fn refuse_unusable(params: &Params) -> Result<()> {
    if params.sql.contains('\0') {
        return Err(Error::invalid_parameter("sql", "holds a NUL character"));
    }
    match tokens::of(&params.sql).find(|token| *token != Token::Mark(';')) {
        None => Err(Error::invalid_parameter("sql", "holds no statement")),
        Some(Token::Name(word)) if SESSION_STATEMENTS.split(' ').any(|known| known == word) => {
            let problem = "would have no effect, since each call is its own session and transaction; put changes that \
                           belong together in one WITH statement or DO block";
            Err(Error::invalid_parameter("sql", problem))
        }
        Some(_) => Ok(()),
    }
}

/// Runs what no one approved, in a transaction that can't write and is never committed.
async fn read(client: &mut Client, params: &Params, context: &Context) -> Result<Output> {
    let transaction = client.build_transaction().read_only(true).start().await.map_err(explain)?;
    if let Some(reason) = effects::find(&transaction, &params.sql).await.map_err(explain)? {
        context.require_approval(reason)?;
    }
    let (statement, arguments) = prepare(&transaction, params, context).await?;
    let outcome = rows::fetch(&transaction, &statement, &arguments, window(params, context), false).await;
    if outcome.as_ref().is_err_and(|error| error.code() == Some(&SqlState::READ_ONLY_SQL_TRANSACTION)) {
        context.require_approval("`sql` writes or locks rows")?;
    }
    let output = outcome.map_err(explain)?;
    transaction.rollback().await.map_err(explain)?;
    Ok(output)
}

async fn write(client: &mut Client, params: &Params, context: &Context) -> Result<Output> {
    let (statement, arguments) = prepare(client, params, context).await?;
    write::run(client, &params.sql, &statement, &arguments, window(params, context)).await
}

fn window(params: &Params, context: &Context) -> Window {
    Window {
        offset: params.offset.unwrap_or(0).unsigned_abs(),
        max_rows: params.max_rows.unwrap_or(1).unsigned_abs(),
        max_bytes: room_for_model(context).unwrap_or(MAX_REPLY_BYTES),
    }
}

/// The server refuses to prepare more than one statement.
async fn prepare(
    client: &impl GenericClient,
    params: &Params,
    context: &Context,
) -> Result<(Statement, Vec<Argument>)> {
    let in_transaction = !context.is_approved();
    // A little later than our own timeout, whose error says more.
    let timeout = i32::try_from(context.timeout().as_millis() + 100).unwrap_or(i32::MAX);
    client
        .query_typed(CONFIGURE, &[(&in_transaction, Type::BOOL), (&timeout, Type::INT4), (&params.schema, Type::TEXT)])
        .await
        .map_err(explain)?;
    // The server passes over a schema that is missing, and would use another's table of that name.
    if let Some(schema) = &params.schema {
        let usable = "SELECT WHERE $1 = ANY (pg_catalog.current_schemas(true))";
        if client.query_typed(usable, &[(schema, Type::TEXT)]).await.map_err(explain)?.is_empty() {
            return Err(Error::invalid_parameter("schema", "is not a schema that this user may use"));
        }
    }
    let statement = client.prepare(&params.sql).await.map_err(explain)?;
    let (given, types) = (params.params.as_deref().unwrap_or_default(), statement.params());
    if given.len() != types.len() {
        let problem = format!("has {} values, but the statement takes {}", given.len(), types.len());
        return Err(Error::invalid_parameter("params", problem));
    }
    let arguments = given.iter().zip(types).map(|(value, kind)| Argument::new(value, kind)).collect();
    Ok((statement, arguments))
}
