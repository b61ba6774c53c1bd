//! The answers to a client's requests, on any transport.

use std::sync::Arc;

use matimo_runtime::{Error, ErrorCode, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, InitializeRequestParams, InitializeResult,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::Semaphore;

use super::approval::Approvals;
use super::catalog::{Catalog, Target};
use super::http::Handshake;
use super::result::{self, Stop};
use super::seal::Seal;
use super::{Server, verbatim};

/// The most calls that may run, or wait for approval, at once. Further ones wait their turn.
const MAX_CALLS: usize = 4096;

pub struct Handler {
    pub seal: Arc<Seal>,
    info: ServerConfig,
    catalog: Catalog,
    approvals: Approvals,
    calls: Semaphore,
}

impl Handler {
    pub fn new(server: &Server) -> Result<Self> {
        let seal = Arc::new(Seal::new(server.sealing_key.clone())?);
        let mut info = ServerConfig::new(ServerCapabilities::builder().enable_tools().build());
        info.server_info = Implementation::new(&server.name, &server.version);
        info.instructions.clone_from(&server.instructions);
        Ok(Self {
            info,
            catalog: Catalog::new(server.tools.clone(), server.search_mode)?,
            approvals: Approvals::new(seal.clone(), server.approval_timeout),
            calls: Semaphore::new(MAX_CALLS),
            seal,
        })
    }

    async fn call(
        &self,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResult, Stop> {
        let _running = self.calls.acquire().await.map_err(Error::failed)?;
        let arguments = request.arguments.unwrap_or_default().into();
        let rounded = verbatim::rounded_number(&arguments, &context.extensions);
        let Target { tools, name, arguments, fields } = self.catalog.target(&request.name, arguments)?;
        if let Some(complaint) = rounded {
            return Err(Error::new(ErrorCode::ValidationFailed, format!("an argument for `{name}` {complaint}")).into());
        }
        let ticket = self.approvals.redeem(request.request_state, request.input_responses)?;
        let reply = match tools.execute(name, arguments).await {
            Ok(reply) => reply,
            Err(error) => {
                let Some(shown) = error.approval_request() else { return Err(error.into()) };
                Box::pin(self.approvals.obtain(name, shown, ticket, context)).await?;
                tools.execute(name, shown.arguments.clone()).approved().await?
            }
        };
        Ok(result::success(&reply, fields.as_deref(), context))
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
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if page.and_then(|page| page.cursor).is_some_and(|cursor| !cursor.is_empty()) {
            return Err(ErrorData::invalid_params("unknown cursor: all the tools are on one page", None));
        }
        let listed = self.catalog.list().map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(ListToolsResult::with_all_items(listed))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        // rmcp only signals a cancellation. Dropping the call is what stops its request or command.
        // It is boxed, as rmcp moves this future several times.
        match context.ct.run_until_cancelled(Box::pin(self.call(request, &context))).await {
            Some(Ok(result)) => Ok(result.into()),
            Some(Err(stop)) => stop.into_response(),
            None => Stop::from(Error::failed("the call was cancelled, and may have taken effect")).into_response(),
        }
    }
}
