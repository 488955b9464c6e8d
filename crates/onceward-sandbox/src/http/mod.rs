//! The HTTP sink. Each hop's URL and each address that it resolves to is judged, and the connection
//! goes to those very addresses.

pub(crate) mod client;
mod request;
mod resolve;
#[cfg(test)]
mod tests;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use http::header::{CONTENT_TYPE, LOCATION};
pub use http::{Method, StatusCode};
use reqwest::Client;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use tokio::sync::OnceCell;
use url::Url;

pub use self::request::{Body, Part, Request};
pub use self::resolve::{ResolveError, resolve};
use crate::permits::{Host, judge_fetched_code};
use crate::{Boundary, Layer, SinkError, Witness};

/// For a request's body, and for a response's.
pub const MAX_BODY_BYTES: usize = 32 << 20;
const MAX_REDIRECTS: usize = 10;
/// For all hops together.
const TIME_LIMIT: Duration = Duration::from_secs(120);

tokio::task_local! {
    /// The addresses that the hop under way was admitted to.
    static ADMITTED: Vec<SocketAddr>;
}

/// Cheap to clone. The system's root certificates are loaded on first use.
#[derive(Clone, Default)]
pub struct Http {
    client: Arc<OnceCell<Client>>,
}

#[derive(Debug)]
pub struct Response {
    pub status: StatusCode,
    /// In lowercase. Empty if the server gave none.
    pub content_type: String,
    pub body: Vec<u8>,
}

/// No message quotes more of a URL than its host.
#[derive(Debug, thiserror::Error)]
pub enum HttpError {
    #[error(transparent)]
    Sink(#[from] SinkError),
    #[error("{0}")]
    Invalid(String),
    /// No byte of the request was sent.
    #[error("{0}")]
    NotSent(String),
    /// The server may have acted on the request.
    #[error("{0}")]
    Lost(String),
    #[error("the response passes the limit of {} MiB", MAX_BODY_BYTES >> 20)]
    TooLarge,
    #[error("the redirect was not followed: {0}")]
    Redirect(String),
}

impl From<ResolveError> for HttpError {
    fn from(error: ResolveError) -> Self {
        match error {
            ResolveError::Sink(error) => error.into(),
            ResolveError::Lookup { .. } => Self::NotSent(error.to_string()),
        }
    }
}

impl Http {
    /// Sends `request` once, and follows its redirects. Any status is a response.
    pub async fn send(
        &self,
        boundary: &Boundary,
        witness: &dyn Witness,
        request: Request,
    ) -> Result<Response, HttpError> {
        let late = |_| HttpError::Lost(format!("no whole response came in {TIME_LIMIT:?}"));
        tokio::time::timeout(TIME_LIMIT, self.follow(boundary, witness, request))
            .await
            .map_err(late)?
    }

    async fn follow(
        &self,
        boundary: &Boundary,
        witness: &dyn Witness,
        mut request: Request,
    ) -> Result<Response, HttpError> {
        let mut addresses = admit(boundary, witness, &request.url, request.admits_code).await?;
        let mut response = self.hop(&request, addresses).await?;
        // The first server has had the request, whatever becomes of a later hop.
        let after_first = |error| match error {
            HttpError::NotSent(why) => HttpError::Lost(format!("after a redirect, {why}")),
            other => other,
        };
        for redirects in 0.. {
            let Some(target) = redirect_target(&response, &request.url)? else { break };
            if redirects == MAX_REDIRECTS {
                return Err(HttpError::Redirect(format!("it follows {MAX_REDIRECTS} others")));
            }
            let admitted = admit(boundary, witness, &target, request.admits_code).await;
            addresses = admitted.map_err(after_first)?;
            request = request.redirected(response.status(), target)?;
            response = self.hop(&request, addresses).await.map_err(after_first)?;
        }
        let content_type = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
        let content_type = content_type.unwrap_or_default().to_ascii_lowercase();
        let status = response.status();
        let body = client::read_body(response, MAX_BODY_BYTES).await;
        let body = body.map_err(|error| failed(&request.url, error))?.ok_or(HttpError::TooLarge)?;
        Ok(Response { status, content_type, body })
    }

    async fn hop(
        &self,
        request: &Request,
        addresses: Vec<SocketAddr>,
    ) -> Result<reqwest::Response, HttpError> {
        let build = || async { client::once_only().dns_resolver(Arc::new(Admitted)).build() };
        let client = self.client.get_or_try_init(build).await;
        let built = request.build(client.map_err(|error| failed(&request.url, error))?)?;
        let sent = ADMITTED.scope(addresses, async { built.send().await }).await;
        sent.map_err(|error| failed(&request.url, error))
    }
}

async fn admit(
    boundary: &Boundary,
    witness: &dyn Witness,
    url: &Url,
    admits_code: bool,
) -> Result<Vec<SocketAddr>, HttpError> {
    let Some((host, port)) = Host::of(url).zip(url.port_or_known_default()) else {
        boundary.judge_url(url).enforce(witness)?;
        return Err(HttpError::Invalid("the URL has no host".into()));
    };
    // A host that is refused is the graver finding, and `resolve` reports it.
    if !admits_code && boundary.judge_host(&host).is_allowed() {
        let mut verdict = judge_fetched_code(url);
        if !verdict.is_allowed() {
            verdict.why.push_str("; only a `data-as-code` lift on the task admits it");
        }
        verdict.enforce(witness)?;
    }
    Ok(resolve(boundary, witness, Layer::Sink, &host, port).await?)
}

fn redirect_target(response: &reqwest::Response, from: &Url) -> Result<Option<Url>, HttpError> {
    let redirects = matches!(response.status().as_u16(), 301..=303 | 307 | 308);
    let Some(location) = response.headers().get(LOCATION).filter(|_| redirects) else {
        return Ok(None);
    };
    let target = from.join(&String::from_utf8_lossy(location.as_bytes()));
    target.map(Some).map_err(|error| HttpError::Redirect(format!("its target is no URL: {error}")))
}

fn failed(url: &Url, error: reqwest::Error) -> HttpError {
    let (host, is_unsent) =
        (url.host_str().unwrap_or_default(), error.is_connect() || error.is_builder());
    let cause = client::root_cause(error);
    match is_unsent {
        true => HttpError::NotSent(format!("no connection to `{host}` could be made: {cause}")),
        false => HttpError::Lost(format!("`{host}` gave no whole response: {cause}")),
    }
}

/// Stands in for DNS, so that a name cannot resolve one way when judged and another when used.
struct Admitted;

impl Resolve for Admitted {
    fn resolve(&self, _: Name) -> Resolving {
        let addresses = ADMITTED.try_with(Vec::clone);
        Box::pin(async move { Ok(Box::new(addresses?.into_iter()) as Addrs) })
    }
}

impl Response {
    pub fn is_html(&self) -> bool {
        ["text/html", "application/xhtml+xml"].iter().any(|it| self.content_type.starts_with(it))
    }

    /// The body in its declared charset, or else UTF-8, and whether all of it was valid.
    pub fn text(&self) -> (String, bool) {
        let mut parameters = self.content_type.split(';').map(str::trim);
        let label = parameters.find_map(|parameter| parameter.strip_prefix("charset="));
        let encoding = label.and_then(|it| Encoding::for_label(it.trim_matches('"').as_bytes()));
        let (text, _, had_errors) = encoding.unwrap_or(UTF_8).decode(&self.body);
        (text.into_owned(), !had_errors)
    }
}
