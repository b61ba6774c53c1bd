//! Tools for agents built with [rig](https://docs.rs/rig-core/0.44).

use rig_agent::agent::{
    DispatchAction, DispatchEvent, InvalidToolCallAction, InvalidToolCallContext, InvalidToolCallReason,
    ModelTurnAction, ModelTurnFinished, WithBuilderTools,
};
use rig_agent::{AgentBuilder, AgentHook, HookContext};
use rig_core::completion::FinishReason;
use rig_core::message::{ImageMediaType, MimeType, ToolName, ToolResultContent};
use rig_core::tool::{DynamicTool, ToolErrorKind, ToolExecutionError, ToolOutput};

use crate::{Dialect, Error, ErrorCode, Response, Tool, Toolset};

/// Gives an agent the set's [offered](Toolset::offered) tools. Others may be added afterwards.
///
/// Calls go through the set's client, with its credentials and approver. The model is shown
/// [`Response::for_model`](crate::Response::for_model), or [`Error::for_model`] as feedback, also
/// when it makes up a tool's name. No call runs from a turn that was cut off or filtered.
pub fn equip(agent: AgentBuilder, toolset: &Toolset) -> AgentBuilder<WithBuilderTools> {
    agent.dynamic_tools(tools(toolset)).add_hook(UnknownNames(toolset.clone())).add_hook(UnfinishedTurns)
}

/// The tools alone, for a `ToolServer` or a loop of your own. An agent that gets them this way ends
/// its run at an unknown name, and runs the calls of a turn that was cut off, so prefer [`equip`].
pub fn tools(toolset: &Toolset) -> Vec<DynamicTool> {
    let offered = toolset.offered();
    offered.list().filter_map(|tool| dynamic(&offered, tool)).collect()
}

/// Any provider may be behind the agent, so the name must suit the two narrowest.
fn portable_name(tool: &Tool) -> String {
    let mut names = [Dialect::OpenAiChat, Dialect::Gemini].into_iter().map(|dialect| tool.name_for_model(dialect));
    names.find(|name| name != tool.name()).map_or_else(|| tool.name().to_owned(), Into::into)
}

/// Rig refuses only an empty name, and that would have an alias.
fn dynamic(toolset: &Toolset, tool: &Tool) -> Option<DynamicTool> {
    let (toolset, name) = (toolset.clone(), tool.name().to_owned());
    let (description, parameters) = (tool.description_for_model(), tool.input_schema_for_model());
    Some(DynamicTool::new(ToolName::new(portable_name(tool)).ok()?, description, parameters, move |arguments| {
        let call = toolset.execute_for_model(&name, arguments);
        Box::pin(async { call.await.map(|reply| output(&reply)).map_err(feedback) })
    }))
}

fn output(reply: &Response) -> ToolOutput {
    // Rig moves an image to where its provider takes one.
    match reply.image_for_model() {
        Some(image) => {
            let media_type = ImageMediaType::from_mime_type(image.media_type);
            ToolOutput::one(ToolResultContent::image_base64(image.base64, media_type, None))
        }
        None => ToolOutput::text(reply.for_model().to_string()),
    }
}

fn feedback(error: Error) -> ToolExecutionError {
    let of_kind = |kind| ToolExecutionError::new(kind, error.message());
    let failure = match error.code() {
        ErrorCode::ApprovalRequired | ErrorCode::ApprovalDenied | ErrorCode::PolicyDenied => {
            ToolExecutionError::refused(error.message())
        }
        ErrorCode::ValidationFailed | ErrorCode::InvalidParameter => of_kind(ToolErrorKind::InvalidArgs),
        ErrorCode::AuthFailed => of_kind(ToolErrorKind::PermissionDenied),
        ErrorCode::ToolNotFound | ErrorCode::FileNotFound => of_kind(ToolErrorKind::NotFound),
        ErrorCode::RateLimitExceeded => of_kind(ToolErrorKind::RateLimited),
        ErrorCode::Timeout => of_kind(ToolErrorKind::Timeout),
        ErrorCode::NetworkError => of_kind(ToolErrorKind::Network),
        _ => of_kind(ToolErrorKind::Other),
    };
    failure
        .with_model_feedback(error.for_model())
        .with_code(error.code().as_str())
        // Rig would take any timeout for retryable, even that of a write.
        .with_retryable(error.is_retryable())
        .with_source(error)
}

/// Answers a call to a name that the agent doesn't have, for which rig would end the run.
struct UnknownNames(Toolset);

impl AgentHook for UnknownNames {
    async fn on_invalid_tool_call(
        &self,
        _: &HookContext,
        call: &InvalidToolCallContext,
    ) -> Option<InvalidToolCallAction> {
        (call.reason == InvalidToolCallReason::UnknownTool).then(|| match self.0.find_for_model(&call.tool_name) {
            Ok(tool) => InvalidToolCallAction::skip(format!("That tool is called `{}` here.", portable_name(tool))),
            Err(error) => InvalidToolCallAction::skip(error.for_model()),
        })
    }
}

/// Skips the calls of a turn that the model didn't finish, since their arguments may be incomplete.
struct UnfinishedTurns;

/// Why the calls of a run's latest turn must not run.
#[derive(Clone)]
struct Refusal(Option<Error>);

impl AgentHook for UnfinishedTurns {
    async fn on_model_turn_finished(&self, context: &HookContext, turn: ModelTurnFinished<'_>) -> ModelTurnAction {
        let reason = match turn.finish_reason {
            Some(FinishReason::Length) => "length",
            Some(FinishReason::ContentFilter) => "content_filter",
            Some(FinishReason::Other(reason)) => reason,
            _ => "stop",
        };
        context.scratchpad().insert(Refusal(Error::for_stop_reason(reason)));
        ModelTurnAction::Continue
    }

    async fn on_dispatch(&self, context: &HookContext, event: DispatchEvent<'_>) -> DispatchAction {
        match (event.tool_name(), context.scratchpad().get()) {
            (Some(_), Some(Refusal(Some(error)))) => DispatchAction::skip(error.for_model()),
            _ => DispatchAction::Proceed,
        }
    }
}
