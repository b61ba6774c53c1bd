//! A server's program, together with everything that it starts.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use matimo_runtime::__private::unpoisoned;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

/// How long a server has to exit once its input is closed, and again after `SIGTERM`.
const GRACE: Duration = Duration::from_secs(1);
const MAX_STDERR_BYTES: usize = 2_000;

pub struct Process {
    child: Child,
    #[cfg(unix)]
    group: group::Group,
    stderr: Arc<Mutex<Vec<u8>>>,
    reading_stderr: JoinHandle<()>,
}

/// What became of a server's program.
pub struct Exit {
    /// `None` if it had to be stopped.
    pub status: Option<ExitStatus>,
    /// The last lines that it printed as errors.
    pub stderr: String,
}

impl Process {
    pub fn spawn(mut command: Command) -> io::Result<(Self, ChildStdout, ChildStdin)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.spawn()?;
        let (Some(stdout), Some(stdin), Some(errors)) = (child.stdout.take(), child.stdin.take(), child.stderr.take())
        else {
            return Err(io::Error::other("it has no pipes"));
        };
        let stderr = Arc::<Mutex<Vec<u8>>>::default();
        let process = Self {
            #[cfg(unix)]
            group: group::Group::of(&child),
            child,
            reading_stderr: tokio::spawn(keep_last_lines(errors, stderr.clone())),
            stderr,
        };
        Ok((process, stdout, stdin))
    }

    /// Waits until the program exits. Its output may stay open, if a program that it started has it.
    pub async fn exited(&mut self) {
        let _ = self.child.wait().await;
    }

    /// Ends the program, whose input has been closed, and whatever it has started.
    pub async fn end(mut self) -> Exit {
        let status = timeout(GRACE, self.child.wait()).await.ok().and_then(Result::ok);
        #[cfg(unix)]
        self.group.end(&mut self.child).await;
        // It fails only if the program is gone.
        let _ = self.child.kill().await;
        let _ = timeout(GRACE, &mut self.reading_stderr).await;
        self.reading_stderr.abort();
        let stderr = String::from_utf8_lossy(&unpoisoned(self.stderr.lock())).trim().to_owned();
        Exit { status, stderr }
    }
}

/// A server that is not read blocks. Lines are dropped whole, since half of a secret can't be masked.
async fn keep_last_lines(mut pipe: ChildStderr, kept: Arc<Mutex<Vec<u8>>>) {
    let (mut buffer, mut is_in_dropped_line) = (vec![0; 64 << 10], false);
    while let Ok(count @ 1..) = pipe.read(&mut buffer).await {
        let mut text = unpoisoned(kept.lock());
        text.extend_from_slice(&buffer[..count]);
        let excess = text.len().saturating_sub(MAX_STDERR_BYTES);
        if excess > 0 || is_in_dropped_line {
            let line_end = text[excess..].iter().position(|byte| *byte == b'\n');
            let end = line_end.map_or(text.len(), |offset| excess + offset + 1);
            text.drain(..end);
            is_in_dropped_line = line_end.is_none();
        }
    }
}

#[cfg(unix)]
mod group {
    use std::process::Stdio;

    use rustix::process::{Pid, Signal, kill_process_group};
    use tokio::process::{Child, Command};

    use super::{GRACE, timeout};

    /// Reads a pipe that closes however this process ends, even by `SIGKILL`, and then ends its group.
    const WATCHDOG: &str = "trap '' TERM; read line; kill -s TERM 0; sleep 1; kill -s KILL 0";

    pub struct Group {
        leader: Option<Pid>,
        /// `None` where there is no shell. As a member, it also keeps the group's id from being reused.
        watchdog: Option<Child>,
    }

    impl Group {
        pub fn of(leader: &Child) -> Self {
            let id = leader.id().map(u32::cast_signed);
            let watchdog = id.and_then(|id| {
                let mut shell = Command::new("/bin/sh");
                shell.args(["-c", WATCHDOG]).env_clear().env("PATH", "/usr/bin:/bin").process_group(id);
                shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
            });
            Self { leader: id.and_then(Pid::from_raw), watchdog }
        }

        pub async fn end(&mut self, leader: &mut Child) {
            self.signal(leader, Signal::TERM);
            let _ = timeout(GRACE, leader.wait()).await;
            self.signal(leader, Signal::KILL);
            if let Some(watchdog) = &mut self.watchdog {
                let _ = watchdog.kill().await;
            }
        }

        fn signal(&self, leader: &Child, signal: Signal) {
            if let Some(id) = self.leader.filter(|_| self.watchdog.is_some() || leader.id().is_some()) {
                // It fails only when nothing is left of the group.
                let _ = kill_process_group(id, signal);
            }
        }
    }
}
