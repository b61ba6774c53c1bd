use matimo::{Context, Error, Result};

use super::{Output, Params};
use crate::builtin::text::fitting_length;
use crate::builtin::{Place, timeout};
use crate::reply_size::{json_size, room_for_model};

const SHELL: &str = if cfg!(windows) { "powershell" } else { "sh" };

pub async fn run(params: Params, context: Context) -> Result<Output> {
    let (program, args) = match (params.args.filter(|args| !args.is_empty()), params.shell) {
        (Some(_), Some(_)) => return Err(Error::invalid_parameter("shell", "does not apply when there are `args`")),
        (Some(args), None) => (params.command, args),
        (None, shell) => (shell.unwrap_or_else(|| SHELL.to_owned()), vec!["-c".to_owned(), params.command]),
    };
    let place = Place::find(&context, "cwd", params.cwd.as_deref().unwrap_or("."))?;
    context.confirm(format!("Run {program:?} with the arguments {args:?} in {}", place.describe()))?;
    let folder = place.absolute();
    // It holds a file descriptor, and the command may run for minutes.
    drop(place);
    let folder = folder.to_str().ok_or_else(|| Error::invalid_parameter("cwd", "leads to a path that is not UTF-8"))?;
    let ended = context.run_with_timeout(&program, &args, Some(folder), timeout(params.timeout)).await?;
    let mut output: Output = serde_json::from_str(ended.raw())?;
    if let Some(room) = room_for_model(&context) {
        keep_both_ends(&mut output.stderr, room.saturating_sub(json_size(&output.stdout)).max(room / 2));
        keep_both_ends(&mut output.stdout, room.saturating_sub(json_size(&output.stderr)));
    }
    Ok(output)
}

/// A command can't be repeated for the rest of its output, and its summary comes last.
fn keep_both_ends(text: &mut String, room: usize) {
    let (start, end) =
        (fitting_length(text.chars(), room / 2), text.len() - fitting_length(text.chars().rev(), room / 2));
    if start < end && json_size(text) > room {
        text.replace_range(start..end, &format!("\n… ({} bytes left out) …\n", end - start));
    }
}
