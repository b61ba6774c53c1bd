//! A program together with everything that it starts: a process group, or on Windows a job.

use std::io;
use std::process::ExitStatus;

use tokio::process::{ChildStderr, ChildStdout, Command};

/// Dropping it kills them all, unless the program has ended by itself.
pub(super) struct Group {
    #[cfg(unix)]
    child: tokio::process::Child,
    #[cfg(windows)]
    child: Box<dyn process_wrap::tokio::ChildWrapper>,
    ended: bool,
}

#[cfg(unix)]
impl Group {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        Ok(Self { child: command.process_group(0).spawn()?, ended: false })
    }

    pub fn pipes(&mut self) -> (Option<ChildStdout>, Option<ChildStderr>) {
        (self.child.stdout.take(), self.child.stderr.take())
    }

    fn kill(&mut self) -> io::Result<()> {
        // The leader has an id only until it is reaped, and no other group can take it till then.
        let Some(leader) = self.child.id() else { return Ok(()) };
        Ok(nix::sys::signal::killpg(nix::unistd::Pid::from_raw(leader.cast_signed()), nix::sys::signal::SIGKILL)?)
    }
}

#[cfg(windows)]
impl Group {
    pub fn spawn(command: Command) -> io::Result<Self> {
        use process_wrap::tokio::{CommandWrap, JobObject};
        Ok(Self { child: CommandWrap::from(command).wrap(JobObject).spawn()?, ended: false })
    }

    pub fn pipes(&mut self) -> (Option<ChildStdout>, Option<ChildStderr>) {
        (self.child.stdout().take(), self.child.stderr().take())
    }

    fn kill(&mut self) -> io::Result<()> {
        self.child.start_kill()
    }
}

impl Group {
    pub async fn wait(mut self) -> io::Result<ExitStatus> {
        let status = self.child.wait().await?;
        self.ended = true;
        Ok(status)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if !self.ended {
            // It fails only when nothing is left to kill.
            let _ = self.kill();
        }
    }
}
