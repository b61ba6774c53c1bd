//! What a handler can do through its context.

use std::any::Any;
use std::sync::atomic::Ordering;
use std::time::Duration;

use matimo_spec::DEFAULT_TIMEOUT_MS;

use crate::client::Client;
use crate::context::{Context, Inner, Progress, Review};
use crate::error::{Error, ErrorCode, Question, Result};
use crate::execute::{self, Exchange, Request, Signer};
use crate::reply::{Output, Reply, Response};
use crate::secret::{Redactor, Secret};
use crate::tool::Tool;
use crate::util::unpoisoned;
use crate::variables::same_name;

impl Context {
    /// The value of this type that the client was built with.
    pub fn state<T: Any>(&self) -> Option<&T> {
        self.0.client.state()
    }

    /// A credential that the definition lists under `credentials`.
    ///
    /// # Errors
    /// `AUTH_FAILED` if it is not listed, or is optional and not set.
    pub fn credential(&self, name: &str) -> Result<&str> {
        let tool = self.0.tool.name();
        let declared = &self.0.tool.definition().credentials;
        let Some(index) = declared.iter().position(|credential| same_name(&credential.name, name)) else {
            return Err(Error::credential(name, format!("`{tool}` does not list {name} under `credentials`")));
        };
        let found = self.0.credentials.values()[index].as_ref().map(Secret::as_str);
        found.ok_or_else(|| Error::credential(name, format!("`{tool}` needs {name}, which is not set")))
    }

    /// For a risk that only the handler can see. Call it before doing anything that has an effect.
    ///
    /// # Errors
    /// Unless the call is approved. Return the error at once: the approver is then asked, and the
    /// handler runs again from its start. After a step that is not idempotent, the call fails instead.
    pub fn require_approval(&self, reason: impl Into<String>) -> Result<()> {
        let reason = reason.into();
        if self.is_approved() { Ok(()) } else { Err(Error::asking(reason.clone(), Question::Wanted(reason))) }
    }

    /// Whether an approver will see, or has seen, what [`confirm`](Self::confirm) is given. If not,
    /// the handler can skip the work of describing.
    pub fn needs_confirmation(&self) -> bool {
        matches!(self.0.review, Review::Describing | Review::Approved(Some(_)))
    }

    /// Describes what the call will do, such as a diff or a message's recipients, for a tool with
    /// `confirms: true`. Call it before doing anything that has an effect.
    ///
    /// If the call requires approval, the handler runs once up to here, with steps that may only
    /// read. The approver is shown the description, and the handler runs again from its start.
    ///
    /// # Errors
    /// On the first run, and on the second if the description is no longer the one that was
    /// approved. Return the error at once.
    pub fn confirm(&self, description: impl Into<String>) -> Result<()> {
        let mut description = description.into();
        self.mask(&mut description);
        match &self.0.review {
            Review::Describing => {
                Err(Error::asking("the call needs approval".into(), Question::Described(description)))
            }
            Review::Approved(Some(approved)) if *approved != description => Err(Error::failed(
                "what the call would do changed while it waited for approval, so nothing was done; look again, and call again",
            )),
            _ => Ok(()),
        }
    }

    /// Tells the caller how far the call has come, if it [listens](crate::Call::on_progress).
    pub fn progress(&self, done: f64, total: Option<f64>, message: Option<&str>) {
        let Some(listener) = &self.0.on_progress else { return };
        let mut message = message.map(str::to_owned);
        message.iter_mut().for_each(|message| self.mask(message));
        listener(Progress { done, total, message });
    }

    /// Says that the result is stored data, such as a database's rows, which echoes no credential.
    /// A secret of under 16 bytes may be an ordinary word there, so it is masked only in errors.
    pub fn returns_stored_data(&self) {
        self.0.state.is_stored_data.store(true, Ordering::Relaxed);
    }

    /// How long this attempt may take.
    pub fn timeout(&self) -> Duration {
        self.0.timeout
    }

    /// Whether the call has timed out or been dropped. A sync handler can't be stopped from
    /// outside, so a long one should look now and then.
    pub fn is_cancelled(&self) -> bool {
        self.0.state.cancelled.load(Ordering::Relaxed)
    }

    /// Sends a request that no definition describes, under the same rules for base URLs,
    /// redirects, reply size and failures. It reaches public addresses only, unless the client or
    /// the request says otherwise.
    ///
    /// # Errors
    /// As for an HTTP tool.
    pub async fn send(&self, request: Request) -> Result<Response> {
        let writes = !request.is_read();
        if writes {
            self.permit_write("a request that writes")?;
        }
        let (config, Inner { call, state, .. }) = (self.0.client.config(), &*self.0);
        let _room = execute::wait_for_room(1).await;
        let sign: &Signer<'_> = &|request| Box::pin(config.hooks.sign(call, request, &state.step_secrets));
        let mut exchange = Exchange::new(&config.network, self.0.credentials.redactor(), self.remaining());
        exchange.signer = (!config.hooks.signers.is_empty()).then_some(sign);
        let outcome = request.send(exchange).await;
        if writes {
            self.note_write(&outcome, false);
        }
        self.respond(outcome?)
    }

    /// Runs a program as a command tool does: with no shell, no stdin and a minimal environment,
    /// in a process group that is killed if the future is dropped. The reply and the errors are a
    /// command tool's too, but the output is not trimmed. No one is asked, so the tool must do that.
    ///
    /// # Errors
    /// As for a command tool.
    #[cfg(feature = "commands")]
    pub async fn run(&self, program: &str, args: &[String], cwd: Option<&str>) -> Result<Response> {
        // Just ahead of the call's own timeout, whose error would lack the output.
        self.run_with_timeout(program, args, cwd, self.remaining().saturating_sub(Duration::from_millis(10))).await
    }

    /// Like [`run`](Self::run), but the program is killed after `timeout`. The error has its output so far.
    #[cfg(feature = "commands")]
    pub async fn run_with_timeout(
        &self,
        program: &str,
        args: &[String],
        cwd: Option<&str>,
        timeout: Duration,
    ) -> Result<Response> {
        self.permit_write("a program")?;
        let argv = [&[program.to_owned()], args].concat();
        let line = crate::render::CommandLine { argv, cwd: cwd.map(str::to_owned), env: Vec::new() };
        let outcome = execute::command::run(line, timeout, self.0.credentials.redactor(), |text| text).await;
        self.note_write(&outcome, false);
        self.respond(outcome?)
    }

    fn remaining(&self) -> Duration {
        self.0.timeout.saturating_sub(self.0.started.elapsed())
    }

    fn respond(&self, output: Output) -> Result<Response> {
        response_without_tool(output, self.0.credentials.secrets().to_vec())
    }

    fn mask(&self, text: &mut String) {
        let secrets = [self.0.credentials.secrets(), &unpoisoned(self.0.state.step_secrets.lock())].concat();
        Redactor::for_data(&secrets).text(text);
    }
}

impl Client {
    /// Sends a request that belongs to no call, such as one for an issuer's keys, with this client's
    /// HTTP settings and base URLs. No rule or hook sees it.
    ///
    /// # Errors
    /// As for an HTTP tool, with a timeout of 30 s.
    pub async fn send(&self, request: Request) -> Result<Response> {
        let (timeout, _room) = (Duration::from_millis(DEFAULT_TIMEOUT_MS), execute::wait_for_room(1).await);
        let sent = request.send(Exchange::new(&self.config().network, Redactor::for_errors(&[]), timeout));
        let timed_out =
            |_| Error::new(ErrorCode::Timeout, format!("the request timed out after {DEFAULT_TIMEOUT_MS} ms"));
        response_without_tool(tokio::time::timeout(timeout, sent).await.map_err(timed_out)??, Vec::new())
    }
}

/// The reply to a request or command that no definition describes.
fn response_without_tool(output: Output, secrets: Vec<Secret>) -> Result<Response> {
    Reply::new(output, Tool::new(Default::default()), &[], secrets).checked().map(Response::new)
}
