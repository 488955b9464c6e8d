//! From the arguments of a fetch to a request.

use std::path::Path;

use onceward_sandbox::http::{self, Body, HttpError, MAX_BODY_BYTES, Method, Request};
use serde::Deserialize;
use serde_json::Value;

use super::{Fetch, failed, unanswered};
use crate::builtin::MAX_PARTS;
use crate::expr::bytes;
use crate::run::tools::files::{failure, text_of, with_files};
use crate::run::{Failure, Step};

const METHODS: [Method; 6] =
    [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Part {
    name: String,
    value: Option<Value>,
    path: Option<String>,
    filename: Option<String>,
    content_type: Option<String>,
}

fn bad<T>(why: impl std::fmt::Display) -> Result<T, Failure> {
    Err(Failure::bad_arguments(format!("bad arguments for `nika:fetch`: {why}")))
}

impl Fetch {
    pub(super) fn method(&self) -> Result<Method, Failure> {
        let name = self.method.as_deref().unwrap_or("GET");
        let method = METHODS.into_iter().find(|method| name.eq_ignore_ascii_case(method.as_str()));
        method.map_or_else(|| bad(format!("{name:?} is not one of {METHODS:?}")), Ok)
    }

    pub(super) async fn into_request(self, step: &Step) -> Result<Request, Failure> {
        let invalid = |error: HttpError| unanswered(error, true, failed);
        let method = self.method()?;
        if self.form.is_some() || self.multipart.is_some() {
            if !matches!(method, Method::POST | Method::PUT | Method::PATCH) {
                return bad("`form` and `multipart` need POST, PUT or PATCH");
            }
            if self.headers.keys().any(|name| name.eq_ignore_ascii_case("content-type")) {
                return bad("`form` and `multipart` set their own content type");
            }
        }
        let mut request = Request::new(method, &self.url).map_err(invalid)?;
        for (name, value) in &self.headers {
            request = request.header(name, &scalar(name, value)?).map_err(invalid)?;
        }
        let request = request.admitting_code(step.lifts_data_as_code());
        let body = match (self.body, self.form, self.multipart) {
            (None, None, None) => return Ok(request),
            (Some(body), None, None) => whole(body),
            (None, Some(form), None) => {
                let fields =
                    form.iter().map(|(name, value)| Ok((name.clone(), scalar(name, value)?)));
                Body::Form(fields.collect::<Result<_, Failure>>()?)
            }
            (None, None, Some(parts)) => multipart(step, parts).await?,
            _ => return bad("give at most one of `body`, `form` and `multipart`"),
        };
        request.body(body).map_err(invalid)
    }
}

fn scalar(name: &str, value: &Value) -> Result<String, Failure> {
    match value {
        Value::String(_) | Value::Number(_) | Value::Bool(_) => text_of(value),
        _ => bad(format!("the value of {name:?} is not a string, a number or a boolean")),
    }
}

fn whole(body: Value) -> Body {
    let (content, content_type) = match (bytes::from_value(&body), body) {
        (Some(bytes), _) => (bytes, "application/octet-stream"),
        (None, Value::String(text)) => (text.into(), "text/plain; charset=utf-8"),
        (None, other) => (other.to_string().into(), "application/json"),
    };
    Body::Whole { content: content.into(), content_type }
}

async fn multipart(step: &Step, parts: Vec<Part>) -> Result<Body, Failure> {
    if parts.len() > MAX_PARTS {
        return bad(format!("`multipart` has more than {MAX_PARTS} parts"));
    }
    let (mut loaded, mut size) = (Vec::new(), 0);
    for part in parts {
        let part = part.load(step).await?;
        size += part.content.len();
        if size > MAX_BODY_BYTES {
            return bad(format!("`multipart` passes the limit of {} MiB", MAX_BODY_BYTES >> 20));
        }
        loaded.push(part);
    }
    Ok(Body::Multipart(loaded))
}

impl Part {
    async fn load(self, step: &Step) -> Result<http::Part, Failure> {
        let Self { name, value, path, mut filename, mut content_type } = self;
        let content = match (value, path) {
            (Some(value), None) => match bytes::from_value(&value) {
                Some(bytes) => bytes,
                None => text_of(&value)?.into(),
            },
            (None, Some(path)) => {
                filename =
                    filename.or_else(|| Some(Path::new(&path).file_name()?.to_str()?.into()));
                content_type.get_or_insert_with(|| "application/octet-stream".into());
                with_files(step, move |files, _| {
                    files.read(&path).map_err(|error| failure("fetch", error, |_| 1))
                })
                .await?
            }
            _ => return bad(format!("the part {name:?} needs exactly one of `value` and `path`")),
        };
        Ok(http::Part { name, content: content.into(), filename, content_type })
    }
}
