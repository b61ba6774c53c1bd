mod access;
mod change;
mod lock;
mod write;

use matimo::{CleanupGuard, Context, Error, Result};

use super::{Operation, Output, Params};
use crate::approval_text::marked_lines;
use crate::builtin::text::{Encoding, Text, lines};
use crate::builtin::{Place, count, read_all, stop_if_cancelled};
use change::Change;
use lock::Locked;

pub fn run(params: Params, context: Context) -> Result<Output> {
    let added = change::added_text(&params)?;
    if params.operation == Operation::Create {
        create(&params, added, &context)
    } else {
        edit(&params, added, &context)
    }
}

fn create(params: &Params, content: &str, context: &Context) -> Result<Output> {
    let _turn = lock::turn();
    let place = Place::find(context, "filePath", &params.file_path)?;
    context.confirm(format!("Create {}:{}", place.describe(), marked_lines('+', content)))?;
    let _writing = start_writing(context)?;
    write::create(&place, content.as_bytes()).map_err(|error| place.error(error))?;
    let line_count = count(lines(content).count());
    Ok(Output {
        file_path: place.to_string(),
        lines_affected: line_count,
        new_line_count: line_count,
        previous_content: None,
        backup_path: None,
    })
}

fn edit(params: &Params, added: &str, context: &Context) -> Result<Output> {
    // Why an edit can't be made says what the file holds, so even that waits for approval.
    let refused = |error: Error| {
        let description =
            format!("Nothing will be changed, but the caller is told this:{}", marked_lines('>', error.message()));
        context.confirm(description).err().unwrap_or(error)
    };
    let Locked { file, place, _turn } = &lock::open(context, &params.file_path).map_err(refused)?;
    let named = |error| place.error(error);
    let bytes = read_all(file).map_err(named).map_err(refused)?;
    let text = Text::decode(bytes.clone(), Encoding::Utf8).map_err(named).map_err(refused)?;
    let change = Change::new(params, &text.content, added).map_err(refused)?;
    if context.needs_confirmation() {
        let links = if write::other_names(file).map_err(named)? > 0 { ", and every hard link to it," } else { "" };
        // An approved addition at the end holds whatever else is added meanwhile.
        let is_append = params.operation == Operation::Append;
        let diff = if is_append { format!("at its end:{}", marked_lines('+', added)) } else { change.describe() };
        context.confirm(format!("Change {}{links} {diff}", place.describe()))?;
    }
    let (removed, edited) = (change.removed(), change.result());

    let _writing = start_writing(context)?;
    let backup =
        (params.backup == Some(true)).then(|| write::backup(place, file, &bytes)).transpose().map_err(named)?;
    write::replace(place, file, &bytes, &text.encode(&edited)).map_err(named)?;
    Ok(Output {
        file_path: place.to_string(),
        lines_affected: count(lines(if removed.is_empty() { change.added } else { removed }).count()),
        previous_content: (!removed.is_empty()).then(|| removed.to_owned()),
        new_line_count: count(lines(&edited).count()),
        backup_path: backup.map(|path| place.spell(&path)),
    })
}

/// The guard comes first, so that a program that exits either waits for the write or prevents it.
fn start_writing(context: &Context) -> Result<CleanupGuard> {
    let guard = CleanupGuard::hold();
    stop_if_cancelled(context).map(|()| guard)
}
