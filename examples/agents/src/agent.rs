//! A rig agent with a set of tools.

use matimo::Toolset;
use rig_agent::AgentBuilder;
use rig_core::providers::openai::OpenAI;

const MAX_TURNS: usize = 12;

/// Lets an agent work on a task until it answers.
pub async fn ask(model: &str, role: &str, tools: &Toolset, task: &str) -> crate::Result<String> {
    // Without its default features, rig's HTTP client uses the process's TLS provider. An error only
    // means that an earlier agent has installed it.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = AgentBuilder::new(OpenAI::from_env()?.chat(model)).preamble(role);
    let agent = matimo::rig::equip(builder, tools).build();
    Ok(agent.prompt(task).max_turns(MAX_TURNS).await?.output().to_string())
}
