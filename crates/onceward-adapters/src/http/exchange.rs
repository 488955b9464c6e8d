//! One request, and as much of its reply as comes within the limits.

use http::HeaderMap;
use onceward_core::{Code, Reason};
use serde_json::{Map, Value, json};
use tokio::time::{Instant, timeout_at};

use super::{Connection, declared::Method, request::Rendered};
use crate::{
    client,
    depth::{MAX_DEPTH, depth},
};

const MAX_BODY_BYTES: usize = 1024 * 1024;

pub(super) struct Reply {
    pub(super) status: u16,
    pub(super) headers: HeaderMap,
    pub(super) body: Result<Body, Reason>,
}

pub(super) enum Body {
    Json(Value),
    Text(String),
}

impl Connection {
    pub(super) async fn exchange(&self, request: &Rendered) -> Result<Reply, Reason> {
        // Ahead of the runtime's deadline, at which a status that has arrived would be lost too.
        let deadline = Instant::now() + self.timeout.mul_f32(0.9);
        let mut outgoing = self.client.request(request.method.into(), &request.url);
        for (name, value) in &request.headers {
            outgoing = outgoing.header(name, value);
        }
        outgoing = match (&request.body, request.method) {
            (Some(body), _) => outgoing.body(body.clone()),
            (None, Method::Get | Method::Delete) => outgoing,
            // Some servers answer 411 without it.
            (None, _) => outgoing.header(http::header::CONTENT_LENGTH, 0),
        };
        let sent = outgoing.headers(self.secret_headers.clone()).send().await;
        let mut response = sent.map_err(|error| client::failure(&error))?;

        let late = |_| Err(Code::ReplyTimeout.because("the reply's body did not end in time"));
        let body = timeout_at(deadline, read_body(&mut response)).await.unwrap_or_else(late);
        let headers = std::mem::take(response.headers_mut());
        Ok(Reply { status: response.status().as_u16(), headers, body })
    }
}

async fn read_body(response: &mut reqwest::Response) -> Result<Body, Reason> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| client::failure(&error))? {
        if bytes.len() + chunk.len() > MAX_BODY_BYTES {
            return Err(Code::ReplyTooLarge.because("the reply's body is larger than 1 MiB"));
        }
        bytes.extend_from_slice(&chunk);
    }
    let text = String::from_utf8_lossy(&bytes);
    Ok(match serde_json::from_str(text.trim_start_matches('\u{feff}')) {
        Ok(json) if depth(&json) <= MAX_DEPTH => Body::Json(json),
        _ => Body::Text(text.into_owned()),
    })
}

impl Reply {
    pub(super) fn json(&self) -> Result<&Value, Reason> {
        match self.body.as_ref().map_err(Reason::clone)? {
            Body::Json(json) => Ok(json),
            Body::Text(_) => Err(Code::ReplyMalformed.because(format!(
                "the body of the {} is not JSON of at most {MAX_DEPTH} levels",
                self.status
            ))),
        }
    }

    /// The result of an operation that selects none.
    pub(super) fn summary(&self) -> Value {
        match &self.body {
            Ok(Body::Json(body)) => json!({ "status": self.status, "body": body }),
            Ok(Body::Text(body)) => json!({ "status": self.status, "body": body }),
            Err(reason) => json!({ "status": self.status, "bodyError": reason }),
        }
    }

    /// `sources`, with what `${reply.…}` names.
    pub(super) fn among(&self, sources: &Value) -> Value {
        let headers = (self.headers.iter())
            .filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.into())));
        let reply = with(self.summary(), "headers", Map::from_iter(headers).into());
        with(sources.clone(), "reply", reply)
    }
}

pub(super) fn with(mut object: Value, key: &str, value: Value) -> Value {
    if let Value::Object(entries) = &mut object {
        entries.insert(key.into(), value);
    }
    object
}

impl From<Method> for http::Method {
    fn from(method: Method) -> Self {
        match method {
            Method::Get => Self::GET,
            Method::Post => Self::POST,
            Method::Put => Self::PUT,
            Method::Patch => Self::PATCH,
            Method::Delete => Self::DELETE,
        }
    }
}
