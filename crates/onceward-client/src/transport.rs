//! One request, within a deadline. It is sent again only if it was turned away for load.

use std::time::Duration;

use onceward_core::agents::is_plain_url;
use reqwest::{
    Certificate, Method, RequestBuilder,
    header::{AUTHORIZATION, HeaderMap, HeaderValue, RETRY_AFTER},
    redirect, retry,
};
use serde::{Serialize, de::DeserializeOwned};
use url::Url;

use crate::{Error, SetupError, error::root_cause};

const CONNECT_LIMIT: Duration = Duration::from_secs(10);
/// Beyond any time for which the server is asked to hold its reply.
const REPLY_LIMIT: Duration = Duration::from_secs(90);
const MAX_REPLY_BYTES: usize = 64 << 20;
const TRIES_UNDER_LOAD: usize = 4;
/// Told to stay away for longer, the client gives up rather than come back early.
pub(crate) const LONGEST_PAUSE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    /// The server's origin, and its path if a gateway serves it under one.
    pub url: &'a str,
    /// Only [`Client::keys`] works without one.
    pub token: Option<&'a str>,
    /// PEM certificates to trust beside the system's.
    pub extra_authorities: Option<&'a [u8]>,
}

#[derive(Clone, Debug)]
pub struct Client {
    pub(crate) http: reqwest::Client,
    base: Url,
}

pub(crate) struct Reply {
    status: u16,
    pub(crate) retry_after: Option<Duration>,
    pub(crate) body: Vec<u8>,
}

impl Client {
    pub fn new(settings: Settings<'_>) -> Result<Self, SetupError> {
        let base = Url::parse(settings.url).ok().filter(is_plain_url).ok_or(SetupError::Url)?;
        let authorization = settings.token.map(bearer).transpose()?;
        let authorities = settings.extra_authorities.map(certificates).transpose()?;
        let builder = reqwest::Client::builder()
            .retry(retry::never())
            .redirect(redirect::Policy::none())
            .no_proxy()
            // On a fresh connection, failing to connect is proof that nothing was sent.
            .pool_max_idle_per_host(0)
            .connect_timeout(CONNECT_LIMIT)
            .default_headers(HeaderMap::from_iter(authorization.map(|v| (AUTHORIZATION, v))));
        let builder = match base.scheme() {
            "https" => builder.tls_certs_merge(authorities.unwrap_or_default()),
            // Plain HTTP must work on a system that has no certificates.
            _ => builder.tls_certs_only([]),
        };
        let http = builder.build().map_err(|error| SetupError::Tls(root_cause(&error)))?;
        Ok(Self { http, base })
    }

    /// The server's URL, without a final slash.
    pub fn url(&self) -> &str {
        self.base.as_str().trim_end_matches('/')
    }

    /// A request that the server may hold for up to `wait`.
    pub(crate) fn request(&self, method: Method, route: &str, wait: Duration) -> RequestBuilder {
        let request = self.http.request(method, format!("{}/v1/{route}", self.url()));
        match wait.as_secs() {
            0 => request,
            seconds => request.header("prefer", format!("wait={seconds}")),
        }
        .timeout(REPLY_LIMIT.saturating_add(wait))
    }

    pub(crate) fn get(&self, route: &str) -> RequestBuilder {
        self.request(Method::GET, route, Duration::ZERO)
    }

    pub(crate) fn post(&self, route: &str, body: &impl Serialize) -> RequestBuilder {
        self.request(Method::POST, route, Duration::ZERO).json(body)
    }

    pub(crate) async fn call<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
    ) -> Result<T, Error> {
        self.decode(&self.send(request).await?)
    }

    /// Succeeds only for a 2xx reply.
    pub(crate) async fn send(&self, request: RequestBuilder) -> Result<Reply, Error> {
        self.accept(self.receive(request).await?)
    }

    pub(crate) fn accept(&self, reply: Reply) -> Result<Reply, Error> {
        if (200..300).contains(&reply.status) { Ok(reply) } else { Err(self.refusal(&reply)) }
    }

    pub(crate) async fn receive(&self, request: RequestBuilder) -> Result<Reply, Error> {
        for _ in 1..TRIES_UNDER_LOAD {
            let Some(copy) = request.try_clone() else { break };
            let reply = self.exchange(copy).await?;
            match reply.retry_after.filter(|pause| *pause <= LONGEST_PAUSE) {
                Some(pause) if self.refusal(&reply).is_overload() => {
                    tokio::time::sleep(pause).await
                }
                _ => return Ok(reply),
            }
        }
        self.exchange(request).await
    }

    async fn exchange(&self, request: RequestBuilder) -> Result<Reply, Error> {
        self.read(request.send().await.map_err(|error| self.broken(&error))?).await
    }

    pub(crate) async fn read(&self, mut response: reqwest::Response) -> Result<Reply, Error> {
        let seconds =
            response.headers().get(RETRY_AFTER).and_then(|v| v.to_str().ok()?.parse().ok());
        let retry_after = seconds.map(Duration::from_secs);
        let mut reply = Reply { status: response.status().as_u16(), retry_after, body: Vec::new() };
        while let Some(chunk) = response.chunk().await.map_err(|error| self.broken(&error))? {
            if reply.body.len() + chunk.len() > MAX_REPLY_BYTES {
                return Err(self.unexpected(&reply, "the reply is over 64 MiB".into()));
            }
            reply.body.extend(chunk);
        }
        Ok(reply)
    }

    pub(crate) fn refusal(&self, reply: &Reply) -> Error {
        match serde_json::from_slice(&reply.body) {
            Ok(problem) => Error::Problem(problem),
            Err(_) => self.unexpected(reply, "there is no problem document".into()),
        }
    }

    pub(crate) fn decode<T: DeserializeOwned>(&self, reply: &Reply) -> Result<T, Error> {
        serde_json::from_slice(&reply.body).map_err(|why| self.unexpected(reply, why.to_string()))
    }

    pub(crate) fn broken(&self, error: &reqwest::Error) -> Error {
        let (origin, cause) = (self.url().to_owned(), root_cause(error));
        if error.is_connect() {
            Error::Connect { origin, cause }
        } else {
            Error::Transport { origin, cause }
        }
    }

    fn unexpected(&self, reply: &Reply, cause: String) -> Error {
        Error::Unexpected { origin: self.url().to_owned(), status: reply.status, cause }
    }
}

fn bearer(token: &str) -> Result<HeaderValue, SetupError> {
    let is_word = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
    let header = HeaderValue::try_from(format!("Bearer {token}")).ok().filter(|_| is_word);
    let mut header = header.ok_or(SetupError::Token)?;
    header.set_sensitive(true);
    Ok(header)
}

fn certificates(pem: &[u8]) -> Result<Vec<Certificate>, SetupError> {
    Certificate::from_pem_bundle(pem)
        .ok()
        .filter(|all| !all.is_empty())
        .ok_or(SetupError::Authority)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn client(url: &str, token: &str) -> Result<Client, SetupError> {
        Client::new(Settings { url, token: Some(token), extra_authorities: None })
    }

    #[test]
    fn debug_hides_the_token() {
        let shown = format!("{:?}", client("http://127.0.0.1:7420", "hunter2").unwrap());
        assert!(shown.contains("authorization") && !shown.contains("hunter2"), "{shown}");
    }

    #[test]
    fn a_url_that_could_carry_a_secret_is_refused() {
        for url in ["http://me:pw@host", "http://me@host", "http://host/?t=1", "host:7420", ""] {
            assert!(matches!(client(url, "token"), Err(SetupError::Url)), "{url}");
        }
        assert_eq!(client("http://host/onceward/", "token").unwrap().url(), "http://host/onceward");
    }

    #[test]
    fn a_token_cannot_add_a_header() {
        for token in ["", "a\r\nCookie: b", "Bearer a", "é"] {
            assert!(matches!(client("http://host", token), Err(SetupError::Token)), "{token:?}");
        }
    }
}
