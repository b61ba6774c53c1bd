//! The answers to a client's requests, on any transport.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use matimo_runtime::{Error, ErrorCode, Result};
use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::Semaphore;
use tracing::Instrument;

use super::approval::Approvals;
use super::catalog::Target;
use super::http::Handshake;
use super::reload::Content;
use super::result::{self, Stop};
use super::seal::Seal;
use super::{Server, telemetry, verbatim};

/// The most calls that may run, or wait for approval, at once. Further ones wait their turn.
const MAX_CALLS: usize = 4096;
/// rmcp has no signal for the end of a connection, so a task that serves one has to look.
const CLOSED_CHECK_INTERVAL: Duration = Duration::from_secs(5);

pub struct Handler {
    pub seal: Arc<Seal>,
    pub content: Arc<Content>,
    pub can_change: bool,
    info: ServerConfig,
    search_mode: bool,
    approvals: Approvals,
    calls: Semaphore,
}

impl Handler {
    pub fn new(server: &Server) -> Result<Arc<Self>> {
        let (seal, content) = (Arc::new(Seal::new(server.sealing_key.clone())?), server.content.clone());
        content.catalog().check()?;
        let mut info = ServerConfig::new(capabilities(&content));
        info.server_info = Implementation::new(&server.name, &server.version);
        info.instructions.clone_from(&server.instructions);
        Ok(Arc::new(Self {
            info,
            search_mode: server.search_mode,
            approvals: Approvals::new(seal.clone(), server.approval_timeout),
            calls: Semaphore::new(MAX_CALLS),
            can_change: content.can_change(),
            content,
            seal,
        }))
    }

    async fn call(
        &self,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResult, Stop> {
        let _running = self.calls.acquire().await.map_err(Error::failed)?;
        let arguments = request.arguments.unwrap_or_default().into();
        let rounded = verbatim::rounded_number(&arguments, &context.extensions);
        let visible = self.content.catalog().tools.clone();
        let Target { tools, tool, arguments, fields } =
            Target::find(visible, self.search_mode, &request.name, arguments)?;
        let name = tool.name();
        if let Some(complaint) = rounded {
            return Err(Error::new(ErrorCode::ValidationFailed, format!("an argument for `{name}` {complaint}")).into());
        }
        let ticket = self.approvals.redeem(request.request_state, request.input_responses)?;
        let reply = match tools.execute_for_model(name, arguments).await {
            Ok(reply) => reply,
            Err(error) => {
                let Some(shown) = error.approval_request() else { return Err(error.into()) };
                Box::pin(self.approvals.obtain(name, shown, ticket, context)).await?;
                tools.execute_for_model(name, shown.arguments.clone()).approved().await?
            }
        };
        Ok(result::success(&reply, fields.as_deref(), context))
    }

    /// Skills are the only resources.
    #[cfg(feature = "skills")]
    fn skills<Method: ConstString>(&self) -> Result<&super::skills::Skills, ErrorData> {
        let is_offered = self.info.capabilities.resources.is_some();
        is_offered.then_some(&self.content.skills).ok_or_else(ErrorData::method_not_found::<Method>)
    }
}

fn capabilities(content: &Content) -> ServerCapabilities {
    let (builder, list_changed) = (ServerCapabilities::builder().enable_tools(), content.can_change().then_some(true));
    let mut capabilities = match () {
        #[cfg(feature = "skills")]
        () if !content.skills.list().is_empty() || (content.skills.has_roots() && content.can_change()) => {
            builder.enable_resources().enable_skills_with_directory_read().build()
        }
        () => builder.build(),
    };
    capabilities.tools.iter_mut().for_each(|tools| tools.list_changed = list_changed);
    capabilities.resources.iter_mut().for_each(|resources| resources.list_changed = list_changed);
    capabilities
}

fn refuse_cursor(page: Option<PaginatedRequestParams>) -> Result<(), ErrorData> {
    match page.and_then(|page| page.cursor).is_some_and(|cursor| !cursor.is_empty()) {
        true => Err(ErrorData::invalid_params("unknown cursor: the whole list is on one page", None)),
        false => Ok(()),
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        self.info.clone()
    }

    async fn initialize(
        &self,
        client: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        let agreed = self.negotiate_initialize(&client)?;
        Handshake::record(&context.extensions, &client, &agreed.protocol_version);
        Ok(agreed)
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let _span = telemetry::request_span("tools/list", None, &context).entered();
        refuse_cursor(page)?;
        self.content.refresh();
        let catalog = self.content.catalog();
        let listed = catalog.list(&catalog.tools, self.search_mode);
        Ok(ListToolsResult::with_all_items(listed.map_err(|error| ErrorData::internal_error(error.to_string(), None))?))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let span = telemetry::request_span("tools/call", Some(&request.name), &context);
        // It is boxed, as rmcp moves this future several times.
        let call = Box::pin(self.call(request, &context)).instrument(span.clone());
        // rmcp only signals a cancellation. Dropping the call is what stops its request or command.
        let cancelled = || Err(Error::failed("the call was cancelled, and may have taken effect").into());
        match context.ct.run_until_cancelled(call).await.unwrap_or_else(cancelled) {
            Ok(result) => Ok(result.into()),
            Err(stop) => {
                telemetry::record_stop(&span, &stop);
                stop.into_response()
            }
        }
    }

    /// Before 2026-07-28, a client is told of changes without asking.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let mut changes = pin!(self.content.changes());
        while self.can_change && !context.peer.is_transport_closed() {
            if let Ok(Some(change)) = tokio::time::timeout(CLOSED_CHECK_INTERVAL, changes.next()).await {
                // It fails only if the client has gone.
                let _ = context.peer.send_notification(change).await;
            }
        }
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        // rmcp narrows this to the capabilities.
        self.can_change.then(|| requested.clone())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = pin!(self.content.changes().take_until(subscription.cancelled()));
        while let Some(change) = changes.next().await {
            // It fails for a kind that the client did not ask for.
            let _ = subscription.sink().send(change).await;
        }
        Ok(())
    }

    #[cfg(feature = "skills")]
    async fn list_skills(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListSkillsResult, ErrorData> {
        refuse_cursor(page).map(|()| ListSkillsResult::with_all_items(self.content.skills.list()))
    }

    #[cfg(feature = "skills")]
    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetSkillResult, ErrorData> {
        self.content.skills.find(&request.uri, |catalog, uri| catalog.get_skill(uri).ok())
    }

    #[cfg(feature = "skills")]
    async fn read_resource_directory(
        &self,
        request: ReadResourceDirectoryRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceDirectoryResult, ErrorData> {
        self.content.skills.find(&request.uri, |catalog, uri| catalog.read_resource_directory(uri).ok())
    }

    #[cfg(feature = "skills")]
    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let skills = self.skills::<ListResourcesRequestMethod>()?;
        refuse_cursor(page).map(|()| ListResourcesResult::with_all_items(skills.resources()))
    }

    #[cfg(feature = "skills")]
    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let found =
            self.skills::<ReadResourceRequestMethod>()?.find(&request.uri, |catalog, uri| catalog.read_resource(uri));
        found.map(Into::into).map_err(|missing| ErrorData::resource_not_found(missing.message, missing.data))
    }
}
