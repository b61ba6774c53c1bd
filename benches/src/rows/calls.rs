//! Typed calls and calls by name, beside hand-written reqwest with a timeout and a token.

use std::time::Duration;

use matimo::{Client, Decision, Toolset, json};
use serde::{Deserialize, Serialize};
use tokio::runtime::Runtime;

use super::TEN_TIMES;
use crate::measure::{Unit, alternate, row, seconds};
use crate::{Result, mock};

matimo::matimo_tools!("tools");

#[derive(Serialize)]
struct Message {
    channel: String,
    text: Option<String>,
}

#[derive(Deserialize)]
#[allow(dead_code, reason = "decoded like the generated type")]
pub struct Sent {
    ok: Option<bool>,
    channel: Option<String>,
    pub ts: Option<String>,
}

#[derive(Deserialize)]
struct Issues {
    issues: Option<Vec<Issue>>,
}

#[derive(Deserialize)]
#[allow(dead_code, reason = "decoded like the generated type")]
pub struct Issue {
    id: Option<i64>,
    title: Option<String>,
    body: Option<String>,
    state: Option<State>,
    locked: Option<bool>,
    score: Option<f64>,
    labels: Option<Vec<String>>,
    user: Option<User>,
    source: Option<Source>,
    milestone: Option<Milestone>,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[allow(dead_code, reason = "decoded like the generated type")]
enum Source {
    Mail { address: String },
    Form { form_id: i64, page: String },
}

#[derive(Deserialize)]
#[serde(untagged)]
#[allow(dead_code, reason = "decoded like the generated type")]
enum Milestone {
    Name(String),
    Number(i64),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Open,
    Closed,
}

#[derive(Deserialize)]
#[allow(dead_code, reason = "decoded like the generated type")]
pub struct User {
    id: Option<i64>,
    login: Option<String>,
}

const BY_HAND: usize = 0;
const TYPED: usize = 1;
const BY_NAME: usize = 2;
const WITH_RULES: usize = 3;

struct Callers {
    runtime: Runtime,
    origin: String,
    http: reqwest::Client,
    client: Client,
    /// The same with ten rules, all for the tool that is called.
    ruled: Client,
    tools: Toolset,
}

pub fn run(mock: &str) -> Result<()> {
    let callers = Callers::new(mock)?;
    let sizes = [("100 B", 100), ("100 kB", 100_000), ("1 MB", 1_000_000), ("10 MB", 10_000_000)];
    let mut sending = Vec::new();
    for (size, bytes, at_once) in
        sizes.map(|(size, bytes)| (size, bytes, 1)).into_iter().chain([("100 B", 100, 64), ("100 B", 100, 1000)])
    {
        let text = "All work and \"no\" play. ".repeat(bytes / 24);
        let times = callers.time(4, at_once, bytes, async |way| callers.post(way, &text).await)?;
        let is_headline = (bytes, at_once) == (100, 1);
        let work = format!("POST of {size}, {at_once} at a time");
        row(
            &format!("{work}, typed; reqwest"),
            Unit::Seconds,
            &times[TYPED],
            &times[BY_HAND],
            is_headline.then_some(1.15),
        );
        row(&format!("{work}, by name; reqwest"), Unit::Seconds, &times[BY_NAME], &times[BY_HAND], None);
        let target = is_headline.then_some(1.02);
        row(
            &format!("{work}, typed with ten rules; with none"),
            Unit::Seconds,
            &times[WITH_RULES],
            &times[TYPED],
            target,
        );
        sending.push(times);
    }
    let mut receiving = Vec::new();
    for (size, bytes) in sizes {
        let times = callers.time(3, 1, bytes, async |way| callers.list(way, bytes).await)?;
        let target = (bytes == 1_000_000).then_some(1.0);
        row(&format!("Reply of {size}, typed; serde derives"), Unit::Seconds, &times[TYPED], &times[BY_HAND], target);
        row(
            &format!("Reply of {size}, by name as text; serde derives"),
            Unit::Seconds,
            &times[BY_NAME],
            &times[BY_HAND],
            None,
        );
        receiving.push(times);
    }
    for (work, times) in [("POST", sending), ("Reply", receiving)] {
        for (way, name) in [(TYPED, "typed"), (BY_NAME, "by name"), (BY_HAND, "by hand")] {
            let target = TEN_TIMES.filter(|_| way != BY_HAND);
            row(&format!("{work} of 10 MB, {name}; of 1 MB"), Unit::Seconds, &times[3][way], &times[2][way], target);
        }
    }
    Ok(())
}

impl Callers {
    fn new(mock: &str) -> Result<Self> {
        let builder = || Client::builder().credential("MOCK_URL", mock).credential("MOCK_TOKEN", mock::TOKEN);
        let client = builder().build()?;
        let ruled = (0..10).map(|number| format!("private-{number}")).fold(builder(), |builder, private| {
            builder.rule(post_message, move |params, _| match params.channel == private {
                true => Decision::Deny("a private channel".into()),
                false => Decision::Allow,
            })
        });
        Ok(Self {
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()?,
            origin: mock.to_owned(),
            http: reqwest::Client::builder().timeout(Duration::from_secs(30)).build()?,
            tools: toolset().with(&client),
            client,
            ruled: ruled.build()?,
        })
    }

    /// The seconds for one call, each way, in each of many short rounds.
    fn time(
        &self,
        ways: usize,
        at_once: usize,
        bytes: usize,
        call: impl AsyncFn(usize) -> Result<()>,
    ) -> Result<Vec<Vec<f64>>> {
        let each = (2_000_000 / bytes).clamp(1, 500).div_ceil(at_once).max(if at_once > 1 { 4 } else { 1 });
        let batch = |way| {
            let worker = async |_| {
                for _ in 0..each {
                    call(way).await?;
                }
                Result::Ok(())
            };
            let all = futures_util::future::try_join_all((0..at_once).map(worker));
            Ok(seconds(|| self.runtime.block_on(all))? / (each * at_once) as f64)
        };
        // The first round opens the connections.
        alternate(1, ways, batch)?;
        alternate(if at_once == 1 && bytes < 1000 { 150 } else { 30 }, ways, batch)
    }

    async fn post(&self, way: usize, text: &str) -> Result<()> {
        let arrived = match way {
            TYPED | WITH_RULES => post_message(post_message::Params::new().channel("general").text(text))
                .with(if way == TYPED { &self.client } else { &self.ruled })
                .await?
                .ts
                .is_some(),
            BY_NAME => self
                .tools
                .execute("post_message", json!({"channel": "general", "text": text}))
                .await?
                .raw()
                .contains("ts"),
            _ => {
                let message = Message { channel: "general".to_owned(), text: Some(text.to_owned()) };
                let request = self.http.post(format!("{}/post", self.origin)).bearer_auth(mock::TOKEN).json(&message);
                request.send().await?.error_for_status()?.json::<Sent>().await?.ts.is_some()
            }
        };
        if arrived { Ok(()) } else { Err("the reply has no `ts`".into()) }
    }

    async fn list(&self, way: usize, bytes: usize) -> Result<()> {
        let count = match way {
            TYPED => {
                let reply = list_issues(list_issues::Params::new().bytes(bytes.try_into()?)).with(&self.client).await?;
                reply.issues.as_ref().map_or(0, Vec::len)
            }
            BY_NAME => self.tools.execute("list_issues", json!({"bytes": bytes})).await?.raw().len(),
            _ => {
                let request = self.http.get(format!("{}/issues/{bytes}", self.origin)).bearer_auth(mock::TOKEN);
                request
                    .send()
                    .await?
                    .error_for_status()?
                    .json::<Issues>()
                    .await?
                    .issues
                    .map_or(0, |issues| issues.len())
            }
        };
        if count > 0 { Ok(()) } else { Err("the reply has no issues".into()) }
    }
}
