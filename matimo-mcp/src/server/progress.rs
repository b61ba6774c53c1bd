//! Passing a handler's progress on to a client that asked for it.

use matimo_runtime::{Call, Paged, Progress, Response, Result, Value};
use rmcp::model::{ProgressNotificationParam, ProgressToken, ProtocolVersion};
use tokio::sync::mpsc;

use super::requester::Requester;

/// Reports past this many unsent ones are dropped, so that a slow client never holds up a handler.
const MAX_UNSENT: usize = 64;

/// Makes the call. Every notification of its progress is sent before its result.
pub async fn report(call: Call<Value, Paged<Value>>, token: ProgressToken, requester: &Requester) -> Result<Response> {
    let (sender, mut reports) = mpsc::channel(MAX_UNSENT);
    let call = call.on_progress(move |progress| drop(sender.try_send(progress)));
    let finished = tokio_util::sync::CancellationToken::new();
    let calling = async {
        let _finished = finished.drop_guard_ref();
        call.await
    };
    let forwarding = async {
        let mut last_done = f64::NEG_INFINITY;
        loop {
            let Progress { done, total, message, .. } = tokio::select! {
                biased;
                Some(progress) = reports.recv(), if !finished.is_cancelled() => progress,
                () = finished.cancelled() => {
                    // A clone of the handler's context may go on reporting.
                    reports.close();
                    let Ok(progress) = reports.try_recv() else { break };
                    progress
                }
            };
            // MCP requires progress to increase, which a retry or a step that counts anew would break.
            if !done.is_finite() || done <= last_done {
                continue;
            }
            last_done = done;
            let mut notification = ProgressNotificationParam::new(token.clone(), done);
            notification.total = total.filter(|total| total.is_finite());
            notification.message = message.filter(|_| requester.revision() >= ProtocolVersion::V_2025_03_26);
            // It fails only if the client has cancelled or gone, which also ends the call.
            let _ = requester.0.peer.notify_progress(notification).await;
        }
    };
    tokio::join!(calling, forwarding).0
}
