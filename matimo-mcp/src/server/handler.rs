//! The answers to a client's requests, on any transport.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use matimo_runtime::{Error, Result};
use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::Semaphore;
use tracing::Instrument;

use super::approval::Approver;
use super::call::Calls;
use super::http::Handshake;
use super::reload::Content;
use super::requester::Requester;
use super::seal::Seal;
use super::ticket::Tickets;
use super::{Server, telemetry};

/// The most calls that may run, or wait for approval, at once. Further ones wait their turn.
const MAX_CALLS: usize = 4096;
/// rmcp has no signal for the end of a connection, so a task that serves one has to look.
const CLOSED_CHECK_INTERVAL: Duration = Duration::from_secs(5);

pub struct Handler {
    pub content: Arc<Content>,
    pub can_change: bool,
    pub tickets: Arc<Tickets>,
    pub calls: Calls,
    info: ServerConfig,
    room: Semaphore,
}

impl Handler {
    pub fn new(server: &Server) -> Result<Self> {
        let (seal, content) = (Arc::new(Seal::new(server.sealing_key.clone())?), server.content.clone());
        content.catalog().check()?;
        let mut info = ServerConfig::new(capabilities(&content));
        info.server_info = Implementation::new(&server.name, &server.version);
        info.instructions.clone_from(&server.instructions);
        // The first client's store is kept, or a reload could forget which tickets were used.
        let storage = content.catalog().tools.client().storage().clone();
        Ok(Self {
            can_change: content.can_change(),
            tickets: Arc::new(Tickets { seal, storage, lifetime: server.approval_timeout }),
            calls: Calls {
                content: content.clone(),
                search_mode: server.search_mode,
                #[cfg(feature = "oauth")]
                consent: None,
            },
            content,
            info,
            room: Semaphore::new(MAX_CALLS),
        })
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
        let requester = Requester(context);
        let owner = self.tickets.seal.owner(requester.principal());
        Handshake::record(&requester.0.extensions, &client, &agreed.protocol_version, owner);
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
        let listed = self.content.catalog().list(Requester(context).principal(), self.calls.search_mode);
        Ok(ListToolsResult::with_all_items(listed.map_err(|error| ErrorData::internal_error(error.to_string(), None))?))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let span = telemetry::request_span("tools/call", Some(&request.name), &context);
        let approver = Approver::new(Requester(context), self.tickets.clone());
        // It is boxed, as rmcp moves this future several times.
        let call = Box::pin(async {
            let _running = self.room.acquire().await.map_err(Error::failed)?;
            self.calls.answer(request, &approver).await
        });
        // rmcp only signals a cancellation. Dropping the call is what stops its request or command.
        let cancelled = || Err(Error::failed("the call was cancelled, and may have taken effect").into());
        match approver.requester.0.ct.run_until_cancelled(call.instrument(span.clone())).await.unwrap_or_else(cancelled)
        {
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
