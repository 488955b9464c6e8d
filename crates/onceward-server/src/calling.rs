//! What every way of calling an agent shares: its headers, its message, and streaming back.

use std::{convert::Infallible, sync::Arc, time::Duration};

use a2a::{Message, SendMessageRequest, StreamResponse};
use axum::{
    body::{Body, Bytes},
    extract::FromRequestParts,
    http::request::Parts,
    response::{
        IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures_util::{Stream, StreamExt, stream};
use onceward_core::{
    Code, Reason,
    agents::{Invocation, MAX_VALUES, Route, Traceparent},
    json::count_values,
};
use onceward_runtime::router::{Call, Delivery, Ending, Outgoing, Passed};
use serde_json::{Map, Value};

use crate::{extract, lobby::Visit, routes::App};

const MAX_HEADER_BYTES: usize = 1024;
const MESSAGE_KEYS: [&str; 9] = [
    "messageId",
    "contextId",
    "taskId",
    "role",
    "parts",
    "metadata",
    "extensions",
    "referenceTaskIds",
    "kind",
];
const CONTENT_KEYS: [&str; 4] = ["text", "raw", "url", "data"];
/// The official Python client gives up after five silent seconds.
const KEEP_ALIVE: Duration = Duration::from_secs(3);

/// What a call takes from the head of its request. It comes before `Caller`, which takes the visit.
#[derive(Clone)]
pub(crate) struct Carried {
    traceparent: Option<Traceparent>,
    passed: Passed,
    visit: Option<Arc<Visit>>,
}

/// One event of a stream.
pub(crate) enum Step {
    Event(Box<StreamResponse>),
    End(Result<Box<Ending>, Reason>),
}

impl<S: Sync> FromRequestParts<S> for Carried {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let header = |name| {
            let values = parts.headers.get_all(name).iter().filter_map(|value| value.to_str().ok());
            Some(Vec::from_iter(values).join(","))
                .filter(|it| (1..=MAX_HEADER_BYTES).contains(&it.len()))
        };
        let traceparent = header("traceparent").and_then(|text| Traceparent::parse(&text));
        let passed = Passed {
            tracestate: traceparent.and(header("tracestate")),
            extensions: header("a2a-extensions"),
        };
        Ok(Self { traceparent, passed, visit: parts.extensions.get().cloned() })
    }
}

impl Carried {
    /// For a call that ends with its handler, and so need not keep the request's place.
    pub(crate) fn without_visit(self) -> Self {
        Self { visit: None, ..self }
    }

    pub(crate) fn outgoing(
        &self,
        route: Route,
        request: SendMessageRequest,
        delivery: Delivery,
    ) -> Outgoing {
        let (traceparent, passed) = (self.traceparent, self.passed.clone());
        Outgoing { route, request, delivery, timeout: None, budget: None, traceparent, passed }
    }

    /// Answers with the events that `encode` makes of the call's steps.
    pub(crate) fn stream<S: Stream<Item = Event> + Send + 'static>(
        self,
        call: Call,
        encode: impl FnOnce(stream::BoxStream<'static, Step>) -> S,
    ) -> Response {
        // It counts as an open request while the agent works, and not for as long as the reader dawdles.
        let (over, ids) = (call.over.clone(), ids(&call.invocation));
        tokio::spawn(async move {
            over.cancelled().await;
            drop(self.visit);
        });
        let steps = stream::unfold(Some(call), |call| async {
            let mut call = call?;
            Some(match call.next_event().await {
                Some(event) => (Step::Event(event.into()), Some(call)),
                None => (Step::End(call.ending().await.map(Box::new)), None),
            })
        });
        let events = Sse::new(encode(steps.boxed()).map(Ok::<_, Infallible>));
        let unbuffered = [("x-accel-buffering", "no")];
        (ids, unbuffered, events.keep_alive(KeepAlive::new().interval(KEEP_ALIVE))).into_response()
    }
}

/// The headers that name the invocation in a reply.
pub(crate) fn ids(invocation: &Invocation) -> [(&'static str, String); 2] {
    [("onceward-invocation", invocation.id), ("onceward-trace", invocation.trace_id)]
        .map(|(name, id)| (name, id.into()))
}

/// Leaves room for what surrounds the message.
pub(crate) async fn read(app: &App, body: Body) -> Result<Bytes, Reason> {
    let message = usize::try_from(app.agents.limits.input_bytes).unwrap_or(usize::MAX);
    let whole = extract::read_up_to(body, message.saturating_add(extract::MAX_BODY_BYTES)).await?;
    if count_values(&whole) > MAX_VALUES {
        let message = format!("a message has at most {MAX_VALUES} JSON values");
        return Err(Code::BodyTooLarge.because(message));
    }
    Ok(whole)
}

/// Refuses what the official types would drop without a word. `at` is where the message is.
pub(crate) fn check_nothing_is_lost(message: &Value, at: &str) -> Result<(), Reason> {
    let refuse = |why: String| Err(Code::InvalidInput.because(format!("{at}.{why}")));
    let plain = |key: &str| key.replace(['_', '-'], "").to_lowercase();
    for key in message.as_object().into_iter().flat_map(Map::keys) {
        if let Some(meant) = MESSAGE_KEYS.iter().find(|it| *it != key && plain(it) == plain(key)) {
            return refuse(format!("{key}: write {meant}"));
        }
    }
    let parts = message.get("parts").and_then(Value::as_array).into_iter().flatten();
    for (index, part) in parts.enumerate() {
        if CONTENT_KEYS.iter().filter(|key| part.get(key).is_some()).count() > 1 {
            return refuse(format!("parts[{index}]: a part has one of text, raw, url and data"));
        }
    }
    Ok(())
}

/// Reads a message that someone wrote by hand, so it fills in what only a machine would miss.
pub(crate) fn message(input: Value) -> Result<SendMessageRequest, Reason> {
    check_nothing_is_lost(&input, "input")?;
    let mut fields = match input {
        Value::Null => return Err(Code::MissingInput.because("input: there is none")),
        Value::Object(fields) => fields,
        _ => {
            return Err(
                Code::InvalidInput.because("input: a message is an object that has `parts`")
            );
        }
    };
    if let Some(key) = fields.keys().find(|key| !MESSAGE_KEYS.contains(&key.as_str())) {
        return Err(Code::InvalidInput.because(format!("input: a message has no field {key:?}")));
    }
    fields.entry("messageId").or_insert_with(|| a2a::new_message_id().into());
    fields.entry("parts").or_insert(Value::Array(Vec::new()));
    if fields.get("role").is_none_or(|role| role == "user") {
        fields.insert("role".into(), "ROLE_USER".into());
    }
    let message: Message = serde_path_to_error::deserialize(Value::Object(fields))
        .map_err(|why| Code::InvalidInput.because(format!("input.{why}")))?;
    Ok(SendMessageRequest { message, configuration: None, metadata: None, tenant: None })
}
