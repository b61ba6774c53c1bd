//! One client over a pair of streams, a message to a line.

mod connection;
mod lines;
mod queue;
#[cfg(target_os = "linux")]
pub mod socket;
mod writer;

use std::sync::Arc;
use std::time::Duration;

use matimo_runtime::{Error, Result};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::sync::CancellationToken;

use self::connection::Connection;
use self::lines::Lines;
use self::writer::Writer;
use super::handler::Handler;

pub type Input = Box<dyn AsyncRead + Send + Unpin>;
pub type Output = Box<dyn AsyncWrite + Send + Unpin>;

/// How long calls may go on once input has ended. Clients kill a server that lingers for two
/// seconds, which would orphan its commands.
const GRACE: Duration = Duration::from_secs(1);

pub async fn serve(handler: Arc<Handler>, input: Input, output: Output, max_message_bytes: usize) -> Result<()> {
    let (hung_up, stop) = (CancellationToken::new(), CancellationToken::new());
    let connection = Connection::new(Lines::new(input, max_message_bytes), Writer::new(output), hung_up.clone());
    let running = match handler.serve_with_ct(connection, stop.clone()).await {
        Ok(running) => running,
        Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
        Err(error) => return Err(Error::failed(error)),
    };
    let stop_after_grace = async {
        hung_up.cancelled().await;
        tokio::time::sleep(GRACE).await;
        stop.cancel();
        std::future::pending().await
    };
    tokio::select! {
        ended = running.waiting() => ended.map(drop).map_err(Error::failed),
        never = stop_after_grace => never,
    }
}
