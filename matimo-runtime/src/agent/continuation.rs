//! The argument `_continue`, with which a model asks for the next part of a result that the tool's
//! own parameters can't reach. It holds no state of ours and no URL: the call is made again, and
//! the value says how many pages to pass and where in the reply to start.

use std::sync::Arc;

use futures_util::StreamExt;
use matimo_spec::{Definition, validate};
use serde_json::Value;

use crate::call::Call;
use crate::error::{Error, Result};
use crate::paging::pager::Pager;
use crate::pipeline::{self, Invocation};
use crate::reply::{Continuation, Reply};

pub(super) const ARGUMENT: &str = "_continue";
/// Each page is reached by requesting all those before it.
pub(super) const MAX_PAGES: usize = 100;

/// Only a call that is safe to make again can be continued.
pub(super) fn is_accepted_by(definition: &Definition) -> bool {
    (definition.read_only || definition.pagination().is_some())
        && definition.parameters.iter().all(|parameter| parameter.name != ARGUMENT)
}

/// As in `2:0.52`, for item 52 of the first field, two pages on.
pub(super) fn token(pages: usize, position: &[usize]) -> Value {
    format!("{pages}:{}", position.iter().map(usize::to_string).collect::<Vec<_>>().join(".")).into()
}

fn parse(token: &Value) -> Option<Continuation> {
    let (pages, position) = token.as_str()?.split_once(':')?;
    Some(Continuation {
        pages: pages.parse().ok().filter(|pages| *pages <= MAX_PAGES)?,
        position: position.split_terminator('.').map(|index| index.parse().ok()).collect::<Option<_>>()?,
    })
}

/// The call that `execute` makes of the other arguments, continued as they ask.
pub(super) fn call<O, P>(
    definition: &Definition,
    mut arguments: Value,
    execute: impl FnOnce(Value) -> Call<O, P>,
) -> Call<O, P> {
    if let Some(Ok(parsed)) = arguments.as_str().filter(|text| text.contains(ARGUMENT)).map(validate::parse_exact) {
        arguments = parsed;
    }
    let given = arguments.as_object_mut().filter(|_| is_accepted_by(definition)).and_then(|all| all.remove(ARGUMENT));
    match given.filter(|token| !token.is_null() && token != "").as_ref().map(parse) {
        None => execute(arguments),
        Some(None) => Call::new(Err(Error::invalid_parameter(ARGUMENT, "must be a value that a note gave you"))),
        Some(Some(continuation)) => execute(arguments).configure(|options| {
            options.runner = Some(Arc::new(move |invocation| Box::pin(run(invocation, continuation.clone()))));
        }),
    }
}

async fn run(invocation: Invocation, continuation: Continuation) -> Result<Reply> {
    let mut reply = match continuation.pages {
        0 => pipeline::run(invocation).await?,
        _ => {
            let mut pager = Pager::new(Ok(invocation));
            let mut pages = futures_util::stream::poll_fn(|context| pager.poll(context)).enumerate();
            loop {
                let gone = || Error::invalid_parameter(ARGUMENT, "is past the end of the listing; leave it out");
                let (index, page) = pages.next().await.ok_or_else(gone)?;
                if page.is_err() || index == continuation.pages {
                    break page?;
                }
            }
        }
    };
    reply.continuation = continuation;
    Ok(reply)
}
