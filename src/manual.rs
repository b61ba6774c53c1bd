//! The manual's pages, so that their Rust snippets are compiled as doctests.

macro_rules! pages {
    ($($(#[$gate:meta])* $name:ident $file:literal,)*) => {$(
        $(#[$gate])*
        #[doc = include_str!($file)]
        mod $name {}
    )*};
}

pages! {
    #[cfg(feature = "mcp")] readme "../README.md",
    approval "../docs/approval.md",
    http "../docs/http.md",
    rules "../docs/rules.md",
    #[cfg(feature = "policy")] policy "../docs/policy.md",
    calling "../docs/calling.md",
    #[cfg(feature = "streaming")] streaming "../docs/streaming.md",
    credentials "../docs/credentials.md",
    generated_code "../docs/generated-code.md",
    #[cfg(feature = "testing")] testing "../docs/testing.md",
    #[cfg(feature = "mcp")] mcp "../docs/mcp.md",
    #[cfg(feature = "mcp-oauth")] mcp_users "../docs/mcp-users.md",
    #[cfg(feature = "mcp-client")] mcp_client "../docs/mcp-client.md",
    #[cfg(feature = "builtin")] builtin "../docs/builtin.md",
    #[cfg(feature = "postgres")] postgres "../docs/postgres.md",
    agents "../docs/agents.md",
    oauth "../docs/oauth.md",
    #[cfg(feature = "discover")] publishing_packs "../docs/publishing-packs.md",
    #[cfg(all(feature = "bound", feature = "functions"))] rust_tools "../docs/rust-tools.md",
    #[cfg(feature = "audit")] audit "../docs/audit.md",
    #[cfg(feature = "budget")] budgets "../docs/budgets.md",
    #[cfg(feature = "redis")] stores "../docs/stores.md",
    waiting_approvals "../docs/waiting-approvals.md",
    packs "../docs/packs.md",
}
