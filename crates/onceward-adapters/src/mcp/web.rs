//! A server behind streamable HTTP.

use std::{error::Error, sync::Arc};

use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::StreamExt;
use http::{
    HeaderMap, HeaderName, HeaderValue, StatusCode,
    header::{ACCEPT, CONTENT_TYPE},
};
use http_body_util::{BodyExt, LengthLimitError, Limited, combinators::BoxBody};
use onceward_core::{Code, Reason, scope::Mistake};
use parking_lot::Mutex;
use reqwest::Client;
use serde_json::Value;
use sse_stream::SseStream;
use tokio::time::{Instant, timeout_at};

use super::link::{Fault, Inbox, Link, MAX_MESSAGE_BYTES, request_id};
use crate::{
    client,
    http::{Connection, Settings},
    secrets::Secrets,
};

const SESSION: &str = "mcp-session-id";
const VERSION: &str = "mcp-protocol-version";
/// Only the generation without a handshake puts this in each request.
const INLINE_VERSION: &str = "/params/_meta/io.modelcontextprotocol~1protocolVersion";

type Body = BoxBody<bytes::Bytes, Fault>;

#[derive(Clone)]
pub struct Remote {
    pub(super) url: String,
    pub(super) secrets: Secrets,
    headers: HeaderMap,
    client: Client,
}

impl Remote {
    /// Makes no request. A mistake's path starts inside the connection's entry.
    pub fn new(settings: Settings) -> Result<Self, Mistake> {
        let url = settings.url.clone();
        let (client, headers, secrets) = Connection::new(settings)?.into_parts();
        Ok(Self { url, secrets, headers, client })
    }

    pub(super) fn open(&self, inbox: Inbox) -> Arc<dyn Link> {
        Arc::new(Posts { remote: self.clone(), inbox, learned: Mutex::default() })
    }
}

struct Posts {
    remote: Remote,
    inbox: Inbox,
    learned: Mutex<Learned>,
}

/// What earlier replies ask of later requests.
#[derive(Default)]
struct Learned {
    /// The id and version of a session that began with `initialize`.
    session: HeaderMap,
    /// Input schemas by tool, which may ask for arguments to be repeated in headers.
    schemas: serde_json::Map<String, Value>,
}

#[async_trait]
impl Link for Posts {
    async fn exchange(&self, message: &Value, deadline: Instant) -> Result<Option<Value>, Fault> {
        let reply = timeout_at(deadline, self.post(message)).await.unwrap_or(Err(Fault::Timeout));
        // The server may be gone, or may have forgotten the session.
        reply.inspect_err(|_| self.inbox.outdate())
    }
}

impl Posts {
    async fn post(&self, message: &Value) -> Result<Option<Value>, Fault> {
        let Remote { url, client, .. } = &self.remote;
        let request = client.post(url).headers(self.headers_for(message)).json(message);
        let response = request.send().await.map_err(unanswered)?;
        let (head, body) = http::Response::from(response).into_parts();
        let body = Limited::new(body, MAX_MESSAGE_BYTES).map_err(broken).boxed();
        let id = match (head.status, request_id(message)) {
            (status, None) if status.is_success() => return Ok(None),
            (StatusCode::OK, Some(id)) => id,
            // The newer generation sends some of its JSON-RPC errors under this status.
            (status @ StatusCode::BAD_REQUEST, Some(id)) => {
                let error = read_json(body, id).await.ok().filter(|r| r.get("error").is_some());
                return error.map(Some).ok_or(Fault::Status(status));
            }
            (status, _) => return Err(Fault::Status(status)),
        };
        let media_type = head.headers.get(CONTENT_TYPE).map(|t| t.as_bytes().to_ascii_lowercase());
        let reply = match media_type.is_some_and(|t| t.starts_with(b"text/event-stream")) {
            true => self.read_events(body, id).await?,
            false => read_json(body, id).await?,
        };
        self.learned.lock().note(message, &head.headers, &reply);
        Ok(Some(reply))
    }

    fn headers_for(&self, message: &Value) -> HeaderMap {
        let (learned, mut headers) = (self.learned.lock(), self.remote.headers.clone());
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        headers.extend(learned.session.clone());
        if message.pointer(INLINE_VERSION).is_none() {
            return headers;
        }
        let mirrored =
            [(VERSION, INLINE_VERSION), ("mcp-method", "/method"), ("mcp-name", "/params/name")];
        for (name, pointer) in mirrored {
            headers.extend(message.pointer(pointer).and_then(|value| header(name, value)));
        }
        let tool = message.pointer("/params/name").and_then(Value::as_str);
        let schema = tool.and_then(|tool| learned.schemas.get(tool));
        if let Some((schema, arguments)) = schema.zip(message.pointer("/params/arguments")) {
            mirror_arguments(schema, arguments, &mut headers);
        }
        headers
    }

    async fn read_events(&self, body: Body, id: u64) -> Result<Value, Fault> {
        let mut events = SseStream::new(body);
        while let Some(event) = events.next().await {
            let event = event.map_err(|error| match error {
                sse_stream::Error::Body(cause) => Fault::within(&*cause),
                _ => Fault::Malformed("is not a stream of events"),
            })?;
            let Some(data) = event.data.filter(|data| !data.trim().is_empty()) else { continue };
            if let Some(reply) = self.inbox.sift(parse(data.as_bytes())?) {
                return answering(id, reply);
            }
        }
        Err(Fault::Lost("the server ended its stream before the reply".into()))
    }
}

impl Learned {
    fn note(&mut self, request: &Value, headers: &HeaderMap, reply: &Value) {
        match request.get("method").and_then(Value::as_str) {
            Some("initialize") => {
                let id =
                    headers.get(SESSION).map(|id| (HeaderName::from_static(SESSION), id.clone()));
                let version = reply.pointer("/result/protocolVersion");
                self.session =
                    id.into_iter().chain(version.and_then(|v| header(VERSION, v))).collect();
            }
            Some("tools/list") => {
                if request.pointer("/params/cursor").is_none() {
                    self.schemas.clear();
                }
                let tools = reply.pointer("/result/tools").and_then(Value::as_array);
                self.schemas.extend(tools.into_iter().flatten().filter_map(|tool| {
                    Some((tool.get("name")?.as_str()?.into(), tool.get("inputSchema")?.clone()))
                }));
            }
            _ => {}
        }
    }
}

fn mirror_arguments(schema: &Value, value: &Value, headers: &mut HeaderMap) {
    if let Some(name) = schema.get("x-mcp-header").and_then(Value::as_str) {
        headers.extend(header(&format!("mcp-param-{name}"), value));
    }
    for (field, schema) in schema.get("properties").and_then(Value::as_object).into_iter().flatten()
    {
        if let Some(value) = value.get(field) {
            mirror_arguments(schema, value, headers);
        }
    }
}

/// Text that a header could not carry unchanged goes in MCP's Base64 wrapper.
fn header(name: &str, value: &Value) -> Option<(HeaderName, HeaderValue)> {
    let is_plain = |text: &str| {
        text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
            && text.trim() == text
            && !text.starts_with("=?base64?")
    };
    let text = match value {
        Value::String(text) if is_plain(text) => text.clone(),
        Value::String(text) => format!("=?base64?{}?=", BASE64_STANDARD.encode(text)),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        _ => return None,
    };
    Some((name.parse().ok()?, text.parse().ok()?))
}

async fn read_json(body: Body, id: u64) -> Result<Value, Fault> {
    answering(id, parse(&body.collect().await?.to_bytes())?)
}

fn parse(bytes: &[u8]) -> Result<Value, Fault> {
    serde_json::from_slice(bytes).map_err(|_| Fault::Malformed("cannot be read as JSON"))
}

fn answering(id: u64, reply: Value) -> Result<Value, Fault> {
    let is_its_own = reply.get("id").is_some_and(|echoed| *echoed == id);
    is_its_own.then_some(reply).ok_or(Fault::Malformed("does not name the request"))
}

fn unanswered(error: reqwest::Error) -> Fault {
    match client::failure(&error) {
        Reason { code: Code::NotSent, message, .. } => Fault::NotSent(message),
        Reason { code: Code::ReplyMalformed, .. } => Fault::Malformed("is not HTTP"),
        Reason { message, .. } => Fault::Lost(message),
    }
}

fn broken(cause: Box<dyn Error + Send + Sync>) -> Fault {
    match cause.is::<LengthLimitError>() {
        true => Fault::TooLarge,
        false => Fault::Lost("the connection broke in the middle of the reply".into()),
    }
}
