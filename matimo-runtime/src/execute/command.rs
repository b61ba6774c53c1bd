//! Running a program, without a shell.

use std::ffi::OsStr;
use std::process::Stdio;
use std::time::Instant;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;

use super::group::Group;
use super::{MAX_OUTPUT_BYTES, Output};
use crate::credentials::Credentials;
use crate::error::shortened;
use crate::render::CommandLine;
use crate::{Error, ErrorCode, Result};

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

/// How much of a failed command's output its error keeps.
const ERROR_BYTES: usize = 32_000;

/// `tidy` picks the part of each stream that is kept.
pub(crate) async fn run(line: CommandLine, credentials: &Credentials, tidy: fn(&str) -> &str) -> Result<Output> {
    let start = Instant::now();
    let mut group = spawn(&line)?;
    let pipes = group.pipes();
    let (mut stdout, mut stderr) = futures_util::future::try_join(read(pipes.0, tidy), read(pipes.1, tidy)).await?;
    let status = group.wait().await?;
    let duration = u64::try_from(start.elapsed().as_millis()).unwrap_or(u64::MAX);
    if status.success() {
        let data = serde_json::json!({"stdout": stdout, "stderr": stderr, "exitCode": 0, "duration": duration});
        return Ok(Output::json(data.to_string()));
    }
    let redactor = credentials.redactor();
    redactor.text(&mut stdout);
    redactor.text(&mut stderr);
    let said = shortened(if stderr.is_empty() { &stdout } else { &stderr }.trim(), 1_000);
    let message = format!("`{}` failed ({status}): {said}", line.argv[0]);
    Err(Error::failed(message.trim_end_matches([':', ' ']))
        .with_detail("exitCode", status.code())
        .with_detail("stdout", shortened(&stdout, ERROR_BYTES))
        .with_detail("stderr", shortened(&stderr, ERROR_BYTES))
        .with_detail("duration", duration))
}

fn spawn(line: &CommandLine) -> Result<Group> {
    let program = &line.argv[0];
    if let Some(cwd) = line.cwd.as_ref().filter(|cwd| !std::path::Path::new(cwd).is_dir()) {
        return Err(Error::new(ErrorCode::FileNotFound, format!("the working folder `{cwd}` does not exist")));
    }
    let mut command = Command::new(program);
    command.args(&line.argv[1..]).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.env_clear().envs(std::env::vars_os().filter(|(name, _)| is_inherited(name))).envs(line.env.clone());
    if let Some(cwd) = &line.cwd {
        command.current_dir(cwd);
    }
    Group::spawn(command)
        .map_err(|error| std::io::Error::new(error.kind(), format!("can't run `{program}`: {error}")).into())
}

fn is_inherited(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b"LC_")
        || INHERITED.iter().any(|inherited| name.eq_ignore_ascii_case(inherited))
}

async fn read(pipe: Option<impl AsyncRead + Unpin>, tidy: fn(&str) -> &str) -> Result<String> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        pipe.take(MAX_OUTPUT_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
    }
    if bytes.len() > MAX_OUTPUT_BYTES {
        let limit = MAX_OUTPUT_BYTES >> 20;
        return Err(Error::failed(format!("the command was stopped, as its output is over the limit of {limit} MiB")));
    }
    Ok(tidy(&String::from_utf8_lossy(&bytes)).to_owned())
}
