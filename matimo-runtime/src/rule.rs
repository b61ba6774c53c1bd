//! Rules over one tool's typed arguments.

use matimo_types::Data;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::call::Call;
use crate::call_info::{CallInfo, Decision};
use crate::client::ClientBuilder;

/// A way to name a tool, which sets the types of its rules and stubs: a generated function has its own
/// `Params` and `Output`, and a name has JSON.
pub trait ToolRef<P, O, Kind> {
    /// The tool's name.
    fn tool_name(self) -> String;
}

impl ToolRef<Value, Value, ()> for &str {
    fn tool_name(self) -> String {
        self.to_owned()
    }
}

impl<F: FnOnce(P) -> Call<O, Paging>, P: Data, O, Paging> ToolRef<P, O, (Paging,)> for F {
    fn tool_name(self) -> String {
        P::TOOL_NAME.to_owned()
    }
}

impl ClientBuilder {
    /// Decides the calls to one tool by their arguments, however they are made. The tool is its
    /// generated function, which makes the arguments its `Params`, or its name, which makes them JSON.
    ///
    /// The rule follows a tool that is renamed. If the arguments don't fit `Params`, the call is denied.
    ///
    /// ```
    /// use matimo_runtime::{Client, Decision};
    ///
    /// let builder = Client::builder().rule("billing_refund", |arguments, _call| match arguments["amount"].as_i64() {
    ///     Some(..=100) => Decision::Allow,
    ///     _ => Decision::Ask("a refund over 100".into()),
    /// });
    /// ```
    pub fn rule<P: DeserializeOwned + 'static, O, Kind>(
        mut self,
        tool: impl ToolRef<P, O, Kind>,
        rule: impl Fn(&P, &CallInfo) -> Decision + Send + Sync + 'static,
    ) -> Self {
        self.0.hooks.add_rule(tool.tool_name(), Box::new(rule));
        self
    }
}
