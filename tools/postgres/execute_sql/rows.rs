//! Running a prepared statement, and keeping as many of its rows as are wanted.

use std::collections::{HashMap, HashSet};
use std::pin::pin;

use futures_util::TryStreamExt;
use matimo::Value;
use tokio_postgres::types::Kind;
use tokio_postgres::{Column, Error, GenericClient, SimpleQueryMessage, Statement, Transaction};

use super::super::{Output, OutputColumnsItem};
use super::values::{self, Argument};
use crate::reply_size::json_size;

/// Which of a statement's rows go into the reply.
#[derive(Clone, Copy)]
pub struct Window {
    pub offset: u64,
    pub max_rows: u64,
    /// Of the columns and rows as JSON. The first row is kept whatever its size.
    pub max_bytes: usize,
}

/// For a statement that gives no columns.
pub async fn count(
    client: &impl GenericClient,
    statement: &Statement,
    arguments: &[Argument],
) -> Result<Output, Error> {
    let row_count = client.execute_raw(statement, arguments).await?.try_into().ok();
    Ok(Output { row_count, truncated: false, next_offset: None, columns: Vec::new(), rows: Vec::new() })
}

/// With `to_the_end`, the rows past the window are still made, since making them may have effects.
pub async fn fetch(
    transaction: &Transaction<'_>,
    statement: &Statement,
    arguments: &[Argument],
    window: Window,
    to_the_end: bool,
) -> Result<Output, Error> {
    if statement.columns().is_empty() {
        return count(transaction, statement, arguments).await;
    }
    // The driver asks for binary values, which some types lack and others need their own decoder
    // for. A bound statement is also a cursor, and FETCH gives its rows as text.
    let _portal = transaction.bind_raw(statement, arguments).await?;
    let naming = "SELECT pg_catalog.quote_ident(name) FROM pg_catalog.pg_cursors WHERE name <> ''";
    let cursor: String = transaction.query_typed_one(naming, &[]).await?.try_get(0)?;
    let skipped = if window.offset > 0 { skip(transaction, &window.offset.to_string(), &cursor).await? } else { 0 };

    let names = distinct_names(statement.columns());
    let columns: Vec<_> = names.iter().zip(statement.columns()).map(describe).collect();
    let command = format!("FETCH {} FROM {cursor}", window.max_rows + 1);
    let mut messages = pin!(transaction.client().simple_query_raw(&command).await?);
    let (mut rows, mut made, mut bytes) = (Vec::new(), 0, json_size(&columns));
    while let Some(message) = messages.try_next().await? {
        let SimpleQueryMessage::Row(row) = message else { continue };
        made += 1;
        if made > window.max_rows || (made > 1 && bytes > window.max_bytes) {
            continue;
        }
        let cell = |(index, column): (usize, &Column)| {
            let value = row.try_get(index)?.map_or(Value::Null, |text| values::from_text(text, column.type_()));
            Ok((names[index].clone(), value))
        };
        let row = statement.columns().iter().enumerate().map(cell).collect::<Result<Value, Error>>()?;
        bytes += json_size(&row) + ",".len();
        if made == 1 || bytes <= window.max_bytes {
            rows.push(row);
        }
    }
    let has_ended = made <= window.max_rows;
    if !has_ended && to_the_end {
        made += skip(transaction, "ALL", &cursor).await?;
    }
    let kept = rows.len() as u64;
    Ok(Output {
        row_count: (skipped + made).try_into().ok().filter(|_| has_ended || to_the_end),
        truncated: kept < made,
        next_offset: (skipped + kept).try_into().ok().filter(|_| kept < made),
        columns,
        rows,
    })
}

/// Moves the cursor past this many rows, and says how many there were.
async fn skip(transaction: &Transaction<'_>, how_many: &str, cursor: &str) -> Result<u64, Error> {
    let messages = transaction.simple_query(&format!("MOVE FORWARD {how_many} IN {cursor}")).await?;
    Ok(messages.iter().map(|it| if let SimpleQueryMessage::CommandComplete(rows) = it { *rows } else { 0 }).sum())
}

fn describe((name, column): (&String, &Column)) -> OutputColumnsItem {
    let kind = match column.type_().kind() {
        Kind::Array(item) => format!("{}[]", item.name()),
        _ => column.type_().name().to_owned(),
    };
    OutputColumnsItem { name: name.clone(), r#type: kind }
}

/// A repeated name gets the first number that makes it no other column's.
fn distinct_names(columns: &[Column]) -> Vec<String> {
    let written: HashSet<_> = columns.iter().map(Column::name).collect();
    let mut uses = HashMap::new();
    let distinct = |name| loop {
        let number = *uses.entry(name).and_modify(|number| *number += 1).or_insert(1);
        match format!("{name}_{number}") {
            _ if number == 1 => return String::from(name),
            numbered if !written.contains(numbered.as_str()) => return numbered,
            _ => {}
        }
    };
    columns.iter().map(Column::name).map(distinct).collect()
}
