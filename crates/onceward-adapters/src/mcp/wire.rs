//! What rmcp's client sends and receives through.

use std::{sync::Arc, time::Duration};

use rmcp::{
    RoleClient,
    model::{ClientJsonRpcMessage, CustomResult, ErrorData, ServerJsonRpcMessage, ServerResult},
    transport::Transport,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    sync::{Mutex, Semaphore, mpsc},
    time::Instant,
};

use super::{
    Location,
    link::{Fault, Inbox, Link},
};

/// How long a server has to start, shake hands and list its tools.
pub(super) const LISTING_LIMIT: Duration = Duration::from_secs(20);
/// How many answers to a server's own requests, such as pings, may be on their way.
const MAX_ANSWERS: usize = 8;

/// Makes a [`Link`] an rmcp transport. Sending a request lasts until its reply, so that a fault
/// reaches the one request that it concerns.
#[derive(Clone)]
pub(super) struct Wire {
    link: Arc<dyn Link>,
    call_limit: Duration,
    answers: Arc<Semaphore>,
    pub(super) inbox: Inbox,
    received: Arc<Mutex<mpsc::Receiver<ServerJsonRpcMessage>>>,
}

impl Wire {
    pub(super) fn to(location: &Location, call_limit: Duration) -> Result<Self, Fault> {
        let (messages, received) = mpsc::channel(64);
        let inbox = Inbox { messages, is_outdated: Arc::default() };
        let link = match location {
            Location::Program(program) => program.start(inbox.clone())?,
            Location::Remote(remote) => remote.open(inbox.clone()),
        };
        let answers = Arc::new(Semaphore::new(MAX_ANSWERS));
        Ok(Self { link, call_limit, answers, inbox, received: Arc::new(received.into()) })
    }
}

impl Transport<RoleClient> for Wire {
    type Error = Fault;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Fault>> + Send + 'static {
        let (link, messages, message) =
            (self.link.clone(), self.inbox.messages.clone(), json!(message));
        let method = message.get("method").and_then(Value::as_str).unwrap_or_default();
        let limit = if method == "tools/call" { self.call_limit } else { LISTING_LIMIT };
        let is_handshake = !method.starts_with("tools/");
        let turn = method.is_empty().then(|| self.answers.clone().try_acquire_owned());
        async move {
            // A server that asks faster than it takes the answers goes without.
            let Ok(_turn) = turn.transpose() else { return Ok(()) };
            if let Some(reply) = link.exchange(&message, Instant::now() + limit).await? {
                _ = messages.send(decode(reply, is_handshake)?).await;
            }
            Ok(())
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.received.lock().await.recv().await
    }

    async fn close(&mut self) -> Result<(), Fault> {
        Ok(())
    }
}

/// A tool's result stays plain JSON, since rmcp's types would drop what they do not know.
fn decode(reply: Value, is_handshake: bool) -> Result<ServerJsonRpcMessage, Fault> {
    #[derive(Deserialize)]
    struct Reply {
        id: rmcp::model::RequestId,
        result: Option<Value>,
        error: Option<ErrorData>,
    }

    let malformed = || Fault::Malformed("is neither a result nor an error");
    match Reply::deserialize(reply).map_err(|_| malformed())? {
        Reply { id, result: Some(result), error: None } => {
            let result = match is_handshake {
                true => ServerResult::deserialize(result).map_err(|_| malformed())?,
                false => ServerResult::CustomResult(CustomResult(result)),
            };
            Ok(ServerJsonRpcMessage::response(result, id))
        }
        Reply { id, result: None, error: Some(error) } => {
            Ok(ServerJsonRpcMessage::error(error, Some(id)))
        }
        _ => Err(malformed()),
    }
}
