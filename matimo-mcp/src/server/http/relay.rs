//! Carrying an answer, through the store, from the replica that got it to the one that asked.

use std::time::Duration;

use futures_channel::mpsc::UnboundedSender;
use matimo_runtime::{Result, Storage};
use rmcp::model::{ClientJsonRpcMessage, ClientResult, ElicitResult, ElicitationAction, JsonRpcMessage, RequestId};
use rmcp::transport::streamable_http_server::session::SessionId;
use uuid::Uuid;

const POLL_INTERVAL: Duration = Duration::from_millis(250);
const KEEP_FOR: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Relay(pub Storage);

impl Relay {
    /// Leaves an answer that matches no question here. If it only came late, it expires unread.
    pub async fn leave(&self, session: &SessionId, answer: &ClientJsonRpcMessage) -> Result<()> {
        let (id, action) = match answer {
            JsonRpcMessage::Response(response) => match &response.result {
                ClientResult::ElicitResult(result) => (Some(&response.id), &result.action),
                _ => (Some(&response.id), &ElicitationAction::Cancel),
            },
            JsonRpcMessage::Error(error) => (error.id.as_ref(), &ElicitationAction::Cancel),
            _ => return Ok(()),
        };
        match id.filter(|id| Uuid::try_parse(&id.to_string()).is_ok()) {
            Some(id) => self.0.insert(&key(session, id), action, Some(KEEP_FOR)).await.map(drop),
            None => Ok(()),
        }
    }

    /// Waits for an answer to `public_id`, and gives it to the call under rmcp's own id.
    pub async fn listen(
        self,
        session: SessionId,
        public_id: RequestId,
        own_id: RequestId,
        inbox: UnboundedSender<ClientJsonRpcMessage>,
    ) {
        let key = key(&session, &public_id);
        let action = loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            // While the store is down, an answer can still come to this replica.
            if let Ok(Some(action)) = self.0.get(&key).await {
                break action;
            }
        };
        // It fails only if the call has just ended.
        let _ = inbox
            .unbounded_send(JsonRpcMessage::response(ClientResult::ElicitResult(ElicitResult::new(action)), own_id));
    }
}

fn key(session: &SessionId, question: &RequestId) -> String {
    Storage::key("mcp-answer-v1", &[session, &question.to_string()])
}
