//! Ending in good order when the user or the system asks the program to stop.

use std::time::Duration;

use matimo::{Effect, Error, Result, json};
use matimo_spec::Definition;
use tokio::runtime::{Builder, Runtime};

const CLEANUP_TIMEOUT: Duration = Duration::from_secs(10);

/// Runs a future to its end. An interruption is a failure.
pub fn run_until_interrupted<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    run_unless_interrupted(work)?.ok_or_else(|| Error::failed("interrupted"))
}

/// Runs a call to its end. If it is interrupted, a write may have been made.
pub fn run_call<T>(tool: &Definition, call: impl Future<Output = Result<T>>) -> Result<T> {
    run_unless_interrupted(call)?.ok_or_else(|| match tool.read_only {
        true => Error::failed("interrupted"),
        false => {
            Error::failed("interrupted; the outcome is unknown, so check whether it took effect before calling again")
                .with_detail("effect", json!(Effect::Unknown))
        }
    })
}

/// Runs a future to its end, or until a signal interrupts it. Either way it is dropped with all of
/// its tasks, which kills the commands that they started and cancels their database statements.
pub fn run_unless_interrupted<T>(work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
    let runtime = runtime()?;
    matimo::mcp::run_servers_on(runtime.handle().clone());
    let outcome = runtime.block_on(async {
        tokio::select! {
            biased;
            Ok(()) = interruption() => Ok(None),
            outcome = work => outcome.map(Some),
        }
    });
    runtime.block_on(matimo::mcp::stop_servers());
    // A thread that is still reading the terminal must not hold up the exit.
    runtime.shutdown_background();
    wait_for_cleanup()?;
    outcome
}

/// A further signal does not end the wait: supervisors and terminals often send several at once.
fn wait_for_cleanup() -> Result<()> {
    if !runtime()?.block_on(matimo::wait_for_cleanup(CLEANUP_TIMEOUT)) {
        let seconds = CLEANUP_TIMEOUT.as_secs();
        eprintln!("A call did not stop within {seconds} s, and may still take effect.");
    }
    Ok(())
}

fn runtime() -> std::io::Result<Runtime> {
    Builder::new_current_thread().enable_all().build()
}

#[cfg(unix)]
async fn interruption() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut quit = signal(SignalKind::quit())?;
    let mut hangup = if is_hangup_ignored() { None } else { Some(signal(SignalKind::hangup())?) };
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
        _ = quit.recv() => Ok(()),
        Some(()) = async { hangup.as_mut()?.recv().await } => Ok(()),
    }
}

/// `nohup` starts a program with SIGHUP ignored, and installing a handler would undo that.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_hangup_ignored() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with a null new action the call only reads the current one.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(windows)]
async fn interruption() -> std::io::Result<()> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
    let (mut interrupt, mut quit, mut close) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = quit.recv() => Ok(()),
        _ = close.recv() => Ok(()),
    }
}
