//! `--credential-command`, which gets credentials from a vault's or a password manager's own program.

use std::collections::HashMap;
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use matimo::{BoxFuture, CredentialRequest, CredentialSource, Error, ErrorCode, Result};
use tokio::process::Command;
use tokio::sync::{Mutex, OwnedMutexGuard};

/// Long enough for a person to unlock a password manager.
const TIMEOUT: Duration = Duration::from_secs(120);
const CACHE_TIME: Duration = Duration::from_secs(300);

/// The credential's name and the principal's id.
type Key = (String, Option<String>);

/// What the command last printed for a key, and when.
#[derive(Default)]
struct Answer {
    value: Option<String>,
    received: Option<Instant>,
}

impl Answer {
    fn is_fresh(&self) -> bool {
        self.received.is_some_and(|received| received.elapsed() < CACHE_TIME)
    }
}

pub struct CredentialCommand {
    names: glob::Pattern,
    command: String,
    answers: Mutex<HashMap<Key, Arc<Mutex<Answer>>>>,
}

impl CredentialCommand {
    /// From `COMMAND`, or from `NAME: COMMAND` where the name may have a `*`. No shell command starts
    /// that way, whereas one may start with `NAME=`.
    pub fn new(flag: &str) -> Self {
        let is_name =
            |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_*".contains(c));
        let named = flag.split_once(": ").filter(|(name, _)| is_name(name));
        let named = named.and_then(|(name, command)| Some((glob::Pattern::new(name).ok()?, command)));
        let (names, command) = named.unwrap_or_else(|| (glob::Pattern::new("*").unwrap_or_default(), flag));
        Self { names, command: command.to_owned(), answers: Mutex::default() }
    }

    /// Locks one key's answer. It is held while the command runs, so that calls that need the same
    /// credential don't each ask for a passphrase.
    async fn lock(&self, key: &Key) -> OwnedMutexGuard<Answer> {
        let mut answers = self.answers.lock().await;
        if !answers.contains_key(key) {
            answers.retain(|_, answer| Arc::get_mut(answer).is_none_or(|unused| unused.get_mut().is_fresh()));
        }
        let answer = answers.entry(key.clone()).or_default().clone();
        drop(answers);
        answer.lock_owned().await
    }

    /// The name and the user reach the shell as variables, and so never as code.
    async fn run(&self, (name, principal): &Key) -> Result<Option<String>> {
        let failed = |problem: String| {
            Error::new(ErrorCode::AuthFailed, format!("the credential command for {name} {problem}"))
                .with_detail("credential", &**name)
        };
        let mut shell = shell(&self.command, name);
        shell.env("MATIMO_CREDENTIAL", name).env("MATIMO_PRINCIPAL", principal.as_deref().unwrap_or_default());
        // Under `matimo mcp`, stdin is the protocol's.
        let started = shell.stdin(Stdio::null()).stdout(Stdio::piped()).kill_on_drop(true).spawn();
        let ended = tokio::time::timeout(TIMEOUT, async { started?.wait_with_output().await }).await;
        let output = ended.map_err(|_| failed(format!("did not end within {} s", TIMEOUT.as_secs())))?;
        let output = output.map_err(|error| failed(format!("can't be run: {error}")))?;
        if !output.status.success() {
            return Err(failed(format!("failed ({})", output.status)));
        }
        let value =
            String::from_utf8(output.stdout).map_err(|_| failed("printed text that is not UTF-8".to_owned()))?;
        Ok(Some(value.trim().to_owned()).filter(|value| !value.is_empty()))
    }
}

#[cfg(not(windows))]
fn shell(command: &str, name: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", command, "credential-command", name]);
    shell
}

#[cfg(windows)]
fn shell(command: &str, _name: &str) -> Command {
    let mut shell = Command::new("cmd");
    shell.arg("/C").raw_arg(command);
    shell
}

fn key(request: CredentialRequest) -> Key {
    (request.name, request.principal.map(|user| user.id().to_owned()))
}

impl CredentialSource for CredentialCommand {
    fn get(&self, request: CredentialRequest) -> BoxFuture<'_, Result<Option<String>>> {
        Box::pin(async move {
            if !self.names.matches(&request.name) {
                return Ok(None);
            }
            let key = key(request);
            let mut answer = self.lock(&key).await;
            if !answer.is_fresh() {
                let value = self.run(&key).await?;
                *answer = Answer { value, received: Some(Instant::now()) };
            }
            Ok(answer.value.clone())
        })
    }

    fn rejected<'a>(&'a self, request: CredentialRequest, value: &'a str) -> BoxFuture<'a, bool> {
        Box::pin(async move {
            let is_stale = |answer: &Option<String>| answer.as_deref() == Some(value);
            let mut cached = self.lock(&key(request.clone())).await;
            if is_stale(&cached.value) {
                *cached = Answer::default();
            }
            drop(cached);
            self.get(request).await.is_ok_and(|answer| answer.is_some() && !is_stale(&answer))
        })
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_slow_command_blocks_only_its_own_credential() {
        let source = CredentialCommand::new("[ $1 = SLOW ] && exec sleep 30; echo $$");
        let get = |name: &str| source.get(CredentialRequest::new("t", name));
        let (first, second) = tokio::join!(get("QUICK"), get("QUICK"));
        let process_id = first.unwrap();
        assert_eq!(second.unwrap(), process_id, "calls for one credential share one run");
        tokio::select! {
            biased;
            _ = get("SLOW") => panic!("the cached lookup waited for the slow one"),
            cached = get("QUICK") => assert_eq!(cached.unwrap(), process_id),
        }
    }
}
