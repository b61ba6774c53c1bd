//! Sending a request, running a command or calling a handler, and trying again.

use std::pin::pin;
use std::sync::Mutex;

use matimo_spec::{Authentication, Execution, Http};
use reqwest::header::{HeaderName, HeaderValue};

use super::job::{Job, Setup};
use crate::context::Review;
use crate::error::{Effect, Error, ErrorCode, Question, Result};
use crate::execute::{self, Exchange, Outgoing, Signer};
use crate::render;
use crate::reply::Output;
use crate::secret::Secret;
use crate::util::unpoisoned;

impl Job {
    pub async fn send_with_retries(&mut self) -> Result<Output> {
        self.settle_idempotency_key();
        let (mut retries, mut may_renew) = (0, true);
        let mut effect = Effect::None;
        loop {
            let mut error = match self.attempt().await {
                Ok(output) => return Ok(output),
                Err(error) => error,
            };
            self.record.end_attempt(&error);
            if let Some(Question::Wanted(reason)) = error.0.question.as_deref()
                && !matches!(self.review, Review::Approved(_))
            {
                self.record.effect = effect;
                Box::pin(self.approve(reason.clone())).await?;
                continue;
            }
            // A later attempt that is turned away says nothing of an earlier one that timed out.
            effect = if error.effect() == Effect::None { effect } else { error.effect() };
            (self.record.effect, error) = (effect, error.with_effect(effect));
            if may_renew
                && self.was_unauthorized(&error)
                && self.credentials.report_rejected(&self.setup.lookup(), &mut error).await
            {
                may_renew = false;
                self.fetch_secrets().await.map_err(|error| error.with_effect(effect))?;
                continue;
            }
            let Some(delay) = execute::retry_delay(self.setup.tool.definition(), &error, retries) else {
                return Err(if retries == 0 { error } else { error.with_detail("attempts", retries + 1) });
            };
            tracing::warn!(code = %error.code(), status = error.status(), ?delay, "retrying");
            tokio::time::sleep(delay).await;
            retries += 1;
        }
    }

    /// A generated key is masked like a secret, so that no model sees it echoed.
    fn settle_idempotency_key(&mut self) {
        if self.setup.tool.definition().idempotency_header().is_some() && self.setup.options.idempotency_key.is_none() {
            let key = uuid::Uuid::new_v4().to_string();
            self.credentials.keep_secrets(vec![Secret::from(&key).named("IDEMPOTENCY_KEY")]);
            self.setup.options.idempotency_key = Some(key);
        }
    }

    /// Whether the service refused this call's own credentials before doing anything.
    fn was_unauthorized(&self, error: &Error) -> bool {
        let definition = self.setup.tool.definition();
        let is_one_request =
            matches!(definition.execution, Execution::Http(_) | Execution::Mcp(_)) && !error.0.redirected;
        error.0.unauthorized && (is_one_request || definition.idempotent)
    }

    async fn attempt(&mut self) -> Result<Output> {
        let tool = self.setup.tool.clone();
        match &tool.definition().execution {
            Execution::Http(http) => self.send_request(http).await,
            #[cfg(feature = "commands")]
            Execution::Command(template) => {
                let line = render::command(template, &self.values(false))?;
                self.wait_for_rate_limit().await?;
                self.record.begin_attempt();
                let (timeout, redactor) = (self.setup.timeout(), self.credentials.redactor());
                Box::pin(execute::command::run(line, timeout, redactor, execute::command::without_final_line_end)).await
            }
            #[cfg(feature = "handlers")]
            Execution::Function { .. } | Execution::Mcp(_) => {
                self.wait_for_rate_limit().await?;
                self.record.begin_attempt();
                Box::pin(self.call_handler()).await
            }
            #[cfg(not(all(feature = "commands", feature = "handlers")))]
            _ => unreachable!("`features::check` refuses the tool"),
        }
    }

    async fn wait_for_rate_limit(&self) -> Result<()> {
        #[cfg(feature = "store")]
        if let Some(limit) = &self.setup.tool.definition().rate_limit {
            let Setup { client, call, .. } = &self.setup;
            Box::pin(crate::store::rate_limit::wait(client.storage(), call, limit, self.setup.timeout())).await?;
        }
        Ok(())
    }

    async fn send_request(&mut self, http: &Http) -> Result<Output> {
        let request = self.outgoing(http)?;
        self.wait_for_rate_limit().await?;
        let _room = execute::wait_for_room(1).await;
        let retries = self.record.begin_attempt();
        let (Setup { tool, client, call, .. }, signatures) = (&self.setup, Mutex::default());
        let config = client.config();
        let outcome = {
            let (definition, signatures) = (tool.definition(), &signatures);
            #[cfg(feature = "aws")]
            let values = self.credentials.values();
            let sign: &Signer<'_> = &move |request| {
                Box::pin(async move {
                    let request = config.hooks.sign(call, request, signatures).await?;
                    // A definition's signature comes last, so that it covers what the hooks add.
                    #[cfg(feature = "aws")]
                    let request = crate::auth::aws::sign(request, definition, values, signatures)?;
                    Ok(request)
                })
            };
            let is_signed = matches!(definition.authentication, Some(Authentication::AwsSigV4(_)));
            let exchange = Exchange {
                definition: Some(definition),
                signer: (!config.hooks.signers.is_empty() || is_signed).then_some(sign),
                is_repeatable: definition.is_repeatable(),
                retries,
                keeps_open: self.setup.options.keeps_open,
                decoder: self.setup.options.decoders.output,
                ..Exchange::new(&config.network, self.credentials.redactor(), self.setup.timeout())
            };
            tokio::time::timeout_at(exchange.deadline, pin!(exchange.run(request))).await
        };
        self.credentials.keep_secrets(unpoisoned(signatures.into_inner()));
        outcome.unwrap_or_else(|_| Err(self.setup.timed_out()))
    }

    fn outgoing(&self, http: &Http) -> Result<Outgoing> {
        let (values, addressing) = (self.values(false), &self.setup.client.config().network.addressing);
        let render::Request { method, url, caller_picks_host, mut headers, body } = render::request(http, &values)?;
        let mut target = addressing.target(&url, caller_picks_host)?;
        if let Some(link) = &self.setup.options.page_url {
            let next = addressing.target(&render::with_credential_pairs(link, http, &values), false)?;
            if next.url.origin() != target.url.origin() {
                let origin = next.url.origin().ascii_serialization();
                return Err(Error::failed(format!("the link to the next page leads to another origin, {origin}")));
            }
            target.url = next.url;
        }
        if let (Some(header), Some(key)) = (&http.idempotency_header, &self.setup.options.idempotency_key) {
            let invalid = || Error::invalid_parameter(header, "must be a key that is not empty and fits in a header");
            let key = HeaderValue::try_from(key).ok().filter(|_| !key.trim().is_empty()).ok_or_else(invalid)?;
            let header = HeaderName::try_from(header).map_err(|_| invalid())?;
            // The definition may let a caller give the key as an argument.
            if headers.get(&header).is_none_or(HeaderValue::is_empty) {
                headers.insert(header, key);
            }
        }
        Ok(Outgoing { method, target, headers, body: body.map(Into::into) })
    }
}

impl Setup {
    pub fn timed_out(&self) -> Error {
        Error::new(
            ErrorCode::Timeout,
            format!("`{}` timed out after {} ms", self.tool.name(), self.timeout().as_millis()),
        )
    }
}
