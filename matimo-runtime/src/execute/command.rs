//! Running a program, without a shell.

use std::ffi::OsStr;
use std::io;
use std::process::Stdio;
use std::time::{Duration, Instant};

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;

use super::capacity::wait_for_room;
use super::group::Group;
use crate::error::{Effect, Error, ErrorCode, Result};
use crate::render::CommandLine;
use crate::reply::Output;
use crate::secret::Redactor;

/// The most that is read of each of a command's streams.
const MAX_OUTPUT_BYTES: usize = 50 << 20;

/// What a program needs to find other programs, its home, its locale and temporary space. The
/// rest of the environment may hold other tools' tokens.
const INHERITED: [&str; 24] = [
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "SHELL",
    "TERM",
    "TZ",
    "LANG",
    "LANGUAGE",
    "TMPDIR",
    "TEMP",
    "TMP",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "SYSTEMROOT",
    "SYSTEMDRIVE",
    "WINDIR",
    "COMSPEC",
    "PATHEXT",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "PROGRAMDATA",
    "PROGRAMFILES",
];

/// How much of each stream a failed command's error keeps, and how much goes into its message.
const MAX_DETAIL_BYTES: usize = 32_000;
const MAX_MESSAGE_BYTES: usize = 1_000;

/// Why a command has no exit status.
enum Stop {
    Timeout,
    TooMuchOutput,
    Io(io::Error),
}

/// Runs the command for at most `timeout`. `tidy` picks the part of each stream that is kept.
pub(crate) async fn run(
    line: CommandLine,
    timeout: Duration,
    redactor: Redactor<'_>,
    tidy: fn(&str) -> &str,
) -> Result<Output> {
    // Two pipes, and a handle on the process.
    let _room = wait_for_room(3).await;
    let start = Instant::now();
    let mut group = spawn(&line)?;
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let ending = async {
        let pipes = group.pipes();
        futures_util::future::try_join(read(pipes.0, &mut stdout), read(pipes.1, &mut stderr)).await?;
        group.wait().await.map_err(Stop::Io)
    };
    let ending = tokio::time::timeout(timeout, ending).await.unwrap_or(Err(Stop::Timeout));
    let duration = u64::try_from(start.elapsed().as_millis()).unwrap_or(u64::MAX);
    let [mut stdout, mut stderr] = [stdout, stderr].map(|bytes| tidy(&String::from_utf8_lossy(&bytes)).to_owned());
    let (code, what_happened) = match &ending {
        Ok(status) if status.success() => {
            let data = serde_json::json!({"stdout": stdout, "stderr": stderr, "exitCode": 0, "duration": duration});
            return Ok(Output::json(data.to_string()));
        }
        Ok(status) => (ErrorCode::ExecutionFailed, format!("failed ({status})")),
        Err(Stop::Timeout) => (ErrorCode::Timeout, format!("timed out after {} ms", timeout.as_millis())),
        Err(Stop::TooMuchOutput) => {
            let limit = MAX_OUTPUT_BYTES >> 20;
            (ErrorCode::ExecutionFailed, format!("was stopped, as its output is over the limit of {limit} MiB"))
        }
        Err(Stop::Io(error)) => (ErrorCode::ExecutionFailed, format!("was stopped, as it can't be watched ({error})")),
    };
    // Before the cut, which could split a secret.
    redactor.text(&mut stdout);
    redactor.text(&mut stderr);
    let said = both_ends(if stderr.trim().is_empty() { &stdout } else { &stderr }.trim(), MAX_MESSAGE_BYTES);
    let separator = if said.is_empty() { "" } else { ": " };
    let exit_code = ending.ok().and_then(|status| status.code());
    Err(Error::new(code, format!("`{}` {what_happened}{separator}{said}", line.argv[0]))
        // Whatever its exit code, the program may have done part of its work.
        .with_effect(Effect::Unknown)
        .with_detail("exitCode", exit_code)
        .with_detail("stdout", both_ends(&stdout, MAX_DETAIL_BYTES))
        .with_detail("stderr", both_ends(&stderr, MAX_DETAIL_BYTES))
        .with_detail("duration", duration))
}

/// What a command tool returns of a stream. Other white space may be data, as in `git status --short`.
pub(crate) fn without_final_line_end(text: &str) -> &str {
    text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n')).unwrap_or(text)
}

/// At most `bytes` of the text. A compiler's first error is at the start, and most programs' at the end.
fn both_ends(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    let (start, end) = (text.floor_char_boundary(bytes / 2), text.ceil_char_boundary(text.len() - bytes / 2));
    format!("{}\n… ({} bytes left out) …\n{}", &text[..start], end - start, &text[end..])
}

fn spawn(line: &CommandLine) -> Result<Group> {
    let mut command = prepare(line)?;
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Group::spawn(command)
        .map_err(|error| io::Error::new(error.kind(), format!("can't run `{}`: {error}", line.argv[0])).into())
}

/// The program, with a minimal environment.
pub(crate) fn prepare(line: &CommandLine) -> Result<Command> {
    if let Some(cwd) = line.cwd.as_ref().filter(|cwd| !std::path::Path::new(cwd).is_dir()) {
        return Err(Error::new(ErrorCode::FileNotFound, format!("the working folder `{cwd}` does not exist")));
    }
    let mut command = Command::new(&line.argv[0]);
    command.args(&line.argv[1..]);
    command.env_clear().envs(std::env::vars_os().filter(|(name, _)| is_inherited(name))).envs(line.env.clone());
    if let Some(cwd) = &line.cwd {
        command.current_dir(cwd);
    }
    Ok(command)
}

fn is_inherited(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b"LC_")
        || INHERITED.iter().any(|inherited| name.eq_ignore_ascii_case(inherited))
}

/// What has been read stays in `bytes` if the future is dropped.
async fn read(pipe: Option<impl AsyncRead + Unpin>, bytes: &mut Vec<u8>) -> Result<(), Stop> {
    let Some(mut pipe) = pipe else { return Ok(()) };
    while pipe.read_buf(bytes).await.map_err(Stop::Io)? > 0 {
        if bytes.len() > MAX_OUTPUT_BYTES {
            return Err(Stop::TooMuchOutput);
        }
    }
    Ok(())
}
