//! A client that answers calls by itself.

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::{Arc, Mutex};

use matimo_types::json_text;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::recording::{self, Exchange};
use crate::call_info::CallInfo;
use crate::client::{Client, ClientBuilder};
use crate::error::{Error, ErrorCode, Result};
use crate::preview::Preview;
use crate::reply::Output;
use crate::rule::ToolRef;
use crate::util::unpoisoned;

/// Stubs for tools, and a record of their calls.
///
/// A tool is named by its generated function, or by its name as text. Several stubs for one tool
/// answer in turn, and the last one repeats.
///
/// ```no_run
/// # use matimo_runtime::{Result, Toolset, json, testing::Mock};
/// # async fn example(tools: Toolset) -> Result<()> {
/// let mock = Mock::new();
/// mock.returns("notes_create", json!({"id": 7}));
///
/// let note = tools.with(mock.client()).execute("notes_create", json!({"title": "Buy milk"})).await?;
/// assert_eq!(note["id"], 7);
/// assert_eq!(mock.calls()[0].arguments["title"], "Buy milk");
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Mock {
    stubs: Arc<Stubs>,
    client: Client,
}

/// A call that a [`Mock`] received.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RecordedCall {
    /// The tool's name.
    pub tool: String,
    /// The valid arguments, with their defaults.
    pub arguments: Value,
    /// What would have been sent or run.
    pub request: Preview,
}

type Answer = Arc<dyn Fn(Value) -> Result<String> + Send + Sync>;

#[derive(Default)]
struct Stubs {
    answers: Mutex<HashMap<String, VecDeque<Answer>>>,
    /// The recorded exchanges that have not been replayed.
    recorded: Mutex<Vec<Exchange>>,
    calls: Mutex<Vec<RecordedCall>>,
}

impl Mock {
    /// A mock whose client has no approver and ignores the environment.
    pub fn new() -> Self {
        Self::with(Client::builder()).expect("the default settings are valid")
    }

    /// A mock whose client is configured by `builder`, with an approver for instance. It ignores
    /// the environment.
    ///
    /// # Errors
    /// As for [`ClientBuilder::build`].
    pub fn with(builder: ClientBuilder) -> Result<Self> {
        let (stubs, mut builder) = (Arc::<Stubs>::default(), builder.environment(false));
        let answering = stubs.clone();
        builder.0.stub = Some(Box::new(move |call, request| answering.answer(call, request)));
        Ok(Self { stubs, client: builder.build()? })
    }

    /// The client to give to the code under test.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Answers a tool with this output.
    pub fn returns<P, O: Serialize, Kind>(&self, tool: impl ToolRef<P, O, Kind>, output: O) -> &Self {
        let json = serde_json::to_string(&output).map_err(Error::from);
        self.stub(tool.tool_name(), Arc::new(move |_| json.clone()))
    }

    /// Answers a tool with this error, which is not retried.
    pub fn fails<P, O, Kind>(&self, tool: impl ToolRef<P, O, Kind>, error: Error) -> &Self {
        self.stub(tool.tool_name(), Arc::new(move |_| Err(error.clone())))
    }

    /// Answers a tool with what `answer` makes of its arguments.
    pub fn answers<P: DeserializeOwned, O: Serialize, Kind>(
        &self,
        tool: impl ToolRef<P, O, Kind>,
        answer: impl Fn(P) -> Result<O> + Send + Sync + 'static,
    ) -> &Self {
        let erased = move |arguments| Ok(serde_json::to_string(&answer(serde_json::from_value(arguments)?)?)?);
        self.stub(tool.tool_name(), Arc::new(erased))
    }

    /// Answers the tools that have no stub from a file that a [`Recorder`](super::Recorder) saved. A
    /// call gets the first exchange with its tool and arguments, and each exchange answers once.
    ///
    /// # Errors
    /// If the file can't be read, is no recording, or has a version that this release doesn't know.
    pub fn replay(&self, path: impl AsRef<Path>) -> Result<&Self> {
        unpoisoned(self.stubs.recorded.lock()).extend(recording::read(path.as_ref())?);
        Ok(self)
    }

    /// The tool's name for each recorded exchange that no call has asked for.
    pub fn unreplayed(&self) -> Vec<String> {
        unpoisoned(self.stubs.recorded.lock()).iter().map(|exchange| exchange.tool.clone()).collect()
    }

    fn stub(&self, tool: String, answer: Answer) -> &Self {
        unpoisoned(self.stubs.answers.lock()).entry(tool).or_default().push_back(answer);
        self
    }

    /// Every call so far, stubbed or not, in order.
    pub fn calls(&self) -> Vec<RecordedCall> {
        unpoisoned(self.stubs.calls.lock()).clone()
    }

    /// The arguments of each call to one tool, with their defaults.
    ///
    /// # Panics
    /// If a call by name had an argument that the tool's `Params` can't hold.
    pub fn calls_to<P: DeserializeOwned, O, Kind>(&self, tool: impl ToolRef<P, O, Kind>) -> Vec<P> {
        let name = tool.tool_name();
        let calls = self.calls().into_iter().filter(|call| call.tool == name);
        calls.map(|call| serde_json::from_value(call.arguments).expect("arguments that fit `Params`")).collect()
    }
}

impl Default for Mock {
    fn default() -> Self {
        Self::new()
    }
}

impl Stubs {
    fn answer(&self, call: &CallInfo, request: Preview) -> Result<Output> {
        let (tool, arguments) = (call.tool(), call.arguments().clone());
        let recorded = RecordedCall { tool: tool.to_owned(), arguments: arguments.clone(), request: request.clone() };
        unpoisoned(self.calls.lock()).push(recorded);
        let answer = unpoisoned(self.answers.lock())
            .get_mut(tool)
            .and_then(|queue| if queue.len() > 1 { queue.pop_front() } else { queue.front().cloned() });
        let mut output = match answer {
            Some(answer) => stubbed_output(call, answer(arguments)?),
            None => self.replay(tool, &arguments)?,
        };
        if let Preview::Http { url, .. } = request {
            output.url = url.parse().ok();
        }
        Ok(output)
    }

    fn replay(&self, tool: &str, arguments: &Value) -> Result<Output> {
        let mut recorded = unpoisoned(self.recorded.lock());
        if let Some(position) = recorded.iter().position(|exchange| exchange.is_for(tool, arguments)) {
            return recorded.remove(position).into_outcome();
        }
        let message = match recorded.iter().find(|exchange| exchange.tool == tool) {
            Some(next) => format!("`{tool}` was called with {arguments}, but was recorded with {}", next.arguments),
            None => format!("`{tool}` has no stub on this mock, nor a recording left, so it was not called"),
        };
        Err(Error::new(ErrorCode::ToolNotFound, message))
    }
}

/// A stub gives the typed output, which for some commands is what they print.
fn stubbed_output(call: &CallInfo, json: String) -> Output {
    if !call.definition().describes_stdout() {
        return Output::json(json);
    }
    let printed = serde_json::json!({"stdout": json_text::unquote(&json), "stderr": "", "exitCode": 0, "duration": 0});
    Output::json(printed.to_string())
}
