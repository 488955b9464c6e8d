//! A request, and what a redirect leaves of it.

use bytes::Bytes;
use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use http::{Method, StatusCode};
use reqwest::{Client, RequestBuilder, multipart};
use url::Url;

use super::{HttpError, MAX_BODY_BYTES};

/// `Host` would reach a site that was never judged, at an address that was. The rest frame the message.
const OURS: [HeaderName; 5] = [
    header::HOST,
    header::CONNECTION,
    header::CONTENT_LENGTH,
    header::TRANSFER_ENCODING,
    header::UPGRADE,
];

/// The headers that follow a redirect to another origin. Any other could be a credential.
const HARMLESS: [HeaderName; 4] =
    [header::ACCEPT, header::ACCEPT_LANGUAGE, header::RANGE, header::USER_AGENT];

pub struct Request {
    method: Method,
    pub(super) url: Url,
    headers: HeaderMap,
    body: Option<Body>,
    pub(super) admits_code: bool,
    keeps_method: bool,
}

pub enum Body {
    /// `content_type` applies unless a header names one.
    Whole {
        content: Bytes,
        content_type: &'static str,
    },
    Form(Vec<(String, String)>),
    Multipart(Vec<Part>),
}

pub struct Part {
    pub name: String,
    pub content: Bytes,
    pub filename: Option<String>,
    pub content_type: Option<String>,
}

impl Request {
    pub fn new(method: Method, url: &str) -> Result<Self, HttpError> {
        let url = url.parse().map_err(|error| HttpError::Invalid(format!("bad URL: {error}")))?;
        let headers = HeaderMap::new();
        Ok(Self { method, url, headers, body: None, admits_code: false, keeps_method: false })
    }

    pub fn header(mut self, name: &str, value: &str) -> Result<Self, HttpError> {
        let invalid = |why| HttpError::Invalid(format!("the header {name:?} {why}"));
        let name: HeaderName =
            name.parse().map_err(|_| invalid("has a name that is not a token"))?;
        if OURS.contains(&name) {
            return Err(invalid("cannot be set"));
        }
        let value = HeaderValue::from_bytes(value.as_bytes())
            .map_err(|_| invalid("holds a line break or another control character"))?;
        self.headers.try_append(name, value).map_err(|_| invalid("is one too many"))?;
        Ok(self)
    }

    pub fn body(self, body: Body) -> Result<Self, HttpError> {
        let size = match &body {
            Body::Whole { content, .. } => content.len(),
            Body::Form(fields) => fields.iter().map(|(name, value)| name.len() + value.len()).sum(),
            Body::Multipart(parts) => parts.iter().map(|part| part.content.len()).sum(),
        };
        if size > MAX_BODY_BYTES {
            let limit = MAX_BODY_BYTES >> 20;
            return Err(HttpError::Invalid(format!("the body passes the limit of {limit} MiB")));
        }
        Ok(Self { body: Some(body), ..self })
    }

    /// Lets the URL, and those that it redirects to, name a file that runs when it is loaded.
    #[must_use]
    pub fn admitting_code(self, admits_code: bool) -> Self {
        Self { admits_code, ..self }
    }

    /// Makes an error of a redirect that would turn the request into a `GET` without its body.
    #[must_use]
    pub fn keeping_method(self) -> Self {
        Self { keeps_method: true, ..self }
    }

    pub(super) fn redirected(mut self, status: StatusCode, url: Url) -> Result<Self, HttpError> {
        let refuse = |why: &str| Err(HttpError::Redirect(why.to_owned()));
        if self.url.scheme() == "https" && url.scheme() != "https" {
            return refuse("it leads from HTTPS to HTTP");
        }
        let becomes_get = match status {
            StatusCode::SEE_OTHER => self.method != Method::HEAD,
            StatusCode::MOVED_PERMANENTLY | StatusCode::FOUND => self.method == Method::POST,
            _ => false,
        };
        if becomes_get {
            if self.keeps_method {
                return refuse("it would drop the body");
            }
            (self.method, self.body) = (Method::GET, None);
            self.headers.remove(header::CONTENT_TYPE);
        }
        if url.origin() != self.url.origin() {
            if self.body.is_some() {
                return refuse("it would take the body to another origin");
            }
            let kept = self.headers.iter().filter(|(name, _)| HARMLESS.contains(name));
            self.headers = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
        }
        Ok(Self { url, ..self })
    }

    pub(super) fn build(&self, client: &Client) -> Result<RequestBuilder, HttpError> {
        let request = client.request(self.method.clone(), self.url.clone());
        let request = match &self.body {
            None => request,
            Some(Body::Whole { content, content_type }) => {
                request.header(header::CONTENT_TYPE, *content_type).body(content.clone())
            }
            Some(Body::Form(fields)) => request.form(fields),
            Some(Body::Multipart(parts)) => {
                request.multipart(parts.iter().try_fold(multipart::Form::new(), Part::add_to)?)
            }
        };
        Ok(request.headers(self.headers.clone()))
    }
}

impl Part {
    fn add_to(form: multipart::Form, this: &Self) -> Result<multipart::Form, HttpError> {
        let Self { name, content, filename, content_type } = this;
        let invalid = |why| HttpError::Invalid(format!("the part {name:?} {why}"));
        if filename.iter().chain([name]).any(|text| text.contains(char::is_control)) {
            return Err(invalid("has a control character in its name or file name"));
        }
        let mut part = multipart::Part::stream_with_length(content.clone(), content.len() as u64);
        if let Some(filename) = filename {
            part = part.file_name(filename.clone());
        }
        if let Some(content_type) = content_type {
            part = part.mime_str(content_type).map_err(|_| invalid("has a bad content type"))?;
        }
        Ok(form.part(name.clone(), part))
    }
}
