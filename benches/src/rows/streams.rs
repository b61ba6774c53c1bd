//! Events and downloads, beside reqwest with sse-stream and serde derives.

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use matimo::{Client, json};
use sse_stream::SseByteStream;

use super::calls::{Issue, list_issues, toolset, watch_issues};
use crate::measure::{Unit, alternate, row, seconds};
use crate::{Result, mock};

const BY_HAND: usize = 0;
const TYPED: usize = 1;
const BY_NAME: usize = 2;
const ROUNDS: usize = 21;

pub fn run(mock: &str) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let client = Client::builder().credential("MOCK_URL", mock).credential("MOCK_TOKEN", mock::TOKEN).build()?;
    let (tools, http) = (toolset().with(&client), reqwest::Client::new());
    let chunks = async |path: String| {
        let response = http.get(format!("{mock}/{path}")).bearer_auth(mock::TOKEN).send().await?.error_for_status()?;
        Result::Ok(stream::try_unfold(response, async |mut response| {
            response.chunk().await.map(|chunk| Some((chunk?, response)))
        }))
    };
    for (size, bytes) in [("100 kB", 100_000), ("10 MB", 10_000_000)] {
        let events = async |way| match way {
            TYPED => drain(watch_issues(watch_issues::Params::new().bytes(bytes)).with(&client).events()).await,
            BY_NAME => drain(tools.execute("watch_issues", json!({"bytes": bytes})).events()).await,
            _ => {
                let events = SseByteStream::new(chunks(format!("events/{bytes}")).await?.boxed());
                drain(events.map(|event| Result::Ok(serde_json::from_str::<Issue>(&event?.data.unwrap_or_default())?)))
                    .await
            }
        };
        let download = async |way| match way {
            TYPED => drain(list_issues(list_issues::Params::new().bytes(bytes)).with(&client).bytes_stream()).await,
            BY_NAME => drain(tools.execute("list_issues", json!({"bytes": bytes})).bytes_stream()).await,
            _ => drain(chunks(format!("issues/{bytes}")).await?).await,
        };
        let timings = [
            ("Events", alternate(ROUNDS, 3, |way| seconds(|| runtime.block_on(events(way))))?),
            ("Download", alternate(ROUNDS, 3, |way| seconds(|| runtime.block_on(download(way))))?),
        ];
        for (work, times) in timings {
            for (way, name) in [(TYPED, "typed"), (BY_NAME, "by name")] {
                row(&format!("{work} of {size}, {name}; by hand"), Unit::Seconds, &times[way], &times[BY_HAND], None);
            }
        }
    }
    Ok(())
}

async fn drain<T, E: Into<Box<dyn std::error::Error>>>(
    items: impl Stream<Item = std::result::Result<T, E>>,
) -> Result<()> {
    let count = items.map_err(Into::into).try_fold(0, async |count, _| Ok(count + 1)).await?;
    if count > 0 { Ok(()) } else { Err("the stream is empty".into()) }
}
