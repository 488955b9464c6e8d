//! What an agent's answer means. A parser's error quotes its input, so none is passed on.

use std::error::Error;

use a2a::{JsonRpcId, JsonRpcResponse, error_code};
use futures_util::{StreamExt, future::ready, stream};
use http::header::CONTENT_TYPE;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use onceward_core::{
    Code, Reason,
    agents::{MAX_VALUES, Protocol},
    json::count_values,
};
use onceward_runtime::router::{Replies, Reply};
use serde_json::Value;
use sse_stream::SseStream;

use super::legacy;

/// The request that is being answered.
#[derive(Clone)]
pub(super) struct Asked {
    pub(super) id: JsonRpcId,
    pub(super) protocol: Protocol,
    pub(super) max_bytes: u64,
}

impl Asked {
    /// An agent may answer a request for a stream with one document, and does so to refuse it.
    pub(super) async fn replies(self, response: reqwest::Response) -> Result<Replies, Reason> {
        let (head, body) = http::Response::from(response).into_parts();
        let body = Limited::new(body, self.max_bytes.try_into().unwrap_or(usize::MAX));
        let media_type = head.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let is_stream =
            media_type.is_some_and(|it| it.to_ascii_lowercase().starts_with("text/event-stream"));
        if head.status.is_redirection() {
            return Err(malformed("is a redirect, and none is followed"));
        }
        if !(is_stream && head.status.is_success()) {
            let whole = body.collect().await.map_err(|error| self.broken(&*error))?.to_bytes();
            if !head.status.is_success() {
                let refusal = parse(&whole).ok().and_then(|(response, _)| response.error);
                let status = || {
                    Code::AgentUnavailable
                        .because(format!("the agent answered HTTP {}", head.status))
                };
                return Err(refusal.map_or_else(status, |error| refused_with(error.code)));
            }
            return Ok(stream::once(ready(self.read(&whole))).boxed());
        }
        let body = body.map_err(BodyError);
        let replies = SseStream::new(body).filter_map(move |event| {
            ready(match event {
                Ok(event) => event
                    .data
                    .filter(|data| !data.trim().is_empty())
                    .map(|it| self.read(it.as_bytes())),
                Err(sse_stream::Error::Body(error)) => Some(Err(self.broken(&*error))),
                Err(_) => Some(Err(malformed("is not a stream of events"))),
            })
        });
        Ok(replies.boxed())
    }

    fn read(&self, document: &[u8]) -> Result<Reply, Reason> {
        let (JsonRpcResponse { id, result, error, .. }, values) = parse(document)?;
        let result = match (error, result) {
            (Some(error), _) => return Err(refused_with(error.code)),
            (None, Some(result)) if id == self.id => result,
            _ => return Err(malformed("has no result for this request")),
        };
        let mut event =
            if self.protocol == Protocol::Legacy { legacy::upgrade(result) } else { result };
        // ProtoJSON leaves out an empty context, and the official types insist on one.
        for inner in event
            .as_object_mut()
            .into_iter()
            .flat_map(|it| it.values_mut())
            .filter_map(Value::as_object_mut)
        {
            inner.entry("contextId").or_insert("".into());
        }
        let event = serde_json::from_value(event)
            .map_err(|_| malformed("is no A2A task, message or update"))?;
        Ok(Reply { event, bytes: document.len(), values })
    }

    fn broken(&self, error: &(dyn Error + 'static)) -> Reason {
        let mut causes = std::iter::successors(Some(error), |&cause| cause.source());
        if causes.any(<dyn Error>::is::<LengthLimitError>) {
            return Code::AgentReplyTooLarge
                .because(format!("the agent's reply passed {} bytes", self.max_bytes));
        }
        Code::InvocationInterrupted
            .because("the connection to the agent broke before its task ended")
    }
}

/// Also gives how many values it has.
fn parse(document: &[u8]) -> Result<(JsonRpcResponse, usize), Reason> {
    let values = count_values(document);
    if values > MAX_VALUES {
        let message = format!("the agent's reply has over {MAX_VALUES} JSON values");
        return Err(Code::AgentReplyTooLarge.because(message));
    }
    Ok((serde_json::from_slice(document).map_err(|_| malformed("is not JSON-RPC"))?, values))
}

/// A boxed error is no `Error` itself.
#[derive(Debug, thiserror::Error)]
#[error("the body broke off")]
struct BodyError(#[source] Box<dyn Error + Send + Sync>);

pub(super) fn malformed(flaw: &str) -> Reason {
    Code::AgentProtocolError.because(format!("the agent's reply {flaw}"))
}

fn refused_with(error: i32) -> Reason {
    let code = match error {
        error_code::INVALID_PARAMS | error_code::CONTENT_TYPE_NOT_SUPPORTED => Code::InvalidInput,
        error_code::PARSE_ERROR
        | error_code::INVALID_REQUEST
        | error_code::METHOD_NOT_FOUND
        | error_code::VERSION_NOT_SUPPORTED => Code::AgentProtocolError,
        _ => Code::AgentFailed,
    };
    code.because(format!("the agent answered with JSON-RPC error {error}"))
}
