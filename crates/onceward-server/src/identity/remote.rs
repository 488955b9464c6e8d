//! Requests to an issuer, and what it says of itself by OpenID Connect discovery.

use std::{
    error::Error,
    iter,
    path::{Path, PathBuf},
    time::Duration,
};

use http_body_util::{BodyExt, Limited};
use hyper::{Response, StatusCode, body::Bytes};
use reqwest::{Certificate, Client, RequestBuilder, redirect};
use serde::Deserialize;
use url::{Host, Url};

use super::keys;

const MAX_DOCUMENT_BYTES: usize = 1024 * 1024;
const REQUEST_LIMIT: Duration = Duration::from_secs(5);

/// A bearer token for an issuer that does not show its keys to everyone.
#[derive(Clone)]
pub enum IssuerToken {
    Fixed(String),
    /// Read for each fetch, since Kubernetes replaces it as it nears expiry.
    File(PathBuf),
}

pub(super) struct Remote {
    /// The configured address. Only its origin ever gets the token.
    pub(super) url: Url,
    pub(super) client: Client,
    token: Option<IssuerToken>,
}

impl Remote {
    pub(super) fn new(
        url: &str,
        ca: Option<PathBuf>,
        token: Option<IssuerToken>,
    ) -> Result<Self, String> {
        let url = secure_url(url)?;
        let mut client = Client::builder()
            .user_agent(concat!("onceward/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .timeout(REQUEST_LIMIT);
        if is_loopback(&url) {
            client = client.no_proxy();
        }
        if let Some(path) = ca {
            let pem = std::fs::read(&path).map_err(about(&path))?;
            let roots = Certificate::from_pem_bundle(&pem).ok().filter(|all| !all.is_empty());
            client =
                client.tls_certs_only(roots.ok_or("no PEM certificate").map_err(about(&path))?);
        }
        Ok(Self { url, client: client.build().map_err(|error| causes(&error))?, token })
    }

    pub(super) fn for_discovery(
        issuer: &str,
        ca: Option<PathBuf>,
        token: Option<IssuerToken>,
    ) -> Result<Self, String> {
        Self::new(
            &format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/')),
            ca,
            token,
        )
    }

    pub(super) async fn discover(&self, expected: &str) -> Result<Discovered, String> {
        let discovered: Discovered = keys::document(&self.get(&self.url).await?)
            .map_err(|why| format!("{} is not a discovery document: {why}", self.url))?;
        if discovered.issuer != expected {
            return Err(format!("{} describes another issuer, {:?}", self.url, discovered.issuer));
        }
        Ok(discovered)
    }

    /// An address that the issuer has given.
    pub(super) fn endpoint(&self, given: &str) -> Result<Url, String> {
        let url = secure_url(given)?;
        if is_loopback(&url) && !is_loopback(&self.url) {
            return Err("a remote issuer's endpoints cannot be on loopback".into());
        }
        Ok(url)
    }

    pub(super) async fn get(&self, url: &Url) -> Result<Bytes, String> {
        let mut request = self.client.get(url.clone());
        if let Some(token) = self.token.as_ref().filter(|_| url.origin() == self.url.origin()) {
            request = request.bearer_auth(token.read().await?.trim());
        }
        Self::send(request).await
    }

    pub(super) async fn send(request: RequestBuilder) -> Result<Bytes, String> {
        let response = request.send().await.map_err(|error| causes(&error))?;
        let (url, status) = (response.url().clone(), response.status());
        if status != StatusCode::OK {
            return Err(format!("{url} answered {status}"));
        }
        match Limited::new(Response::from(response).into_body(), MAX_DOCUMENT_BYTES).collect().await
        {
            Ok(body) => Ok(body.to_bytes()),
            Err(error) => Err(format!("{url}: {}", causes(&*error))),
        }
    }
}

/// An issuer of workloads' tokens has only the first two.
#[derive(Deserialize)]
pub(super) struct Discovered {
    issuer: String,
    pub(super) jwks_uri: String,
    pub(super) authorization_endpoint: Option<String>,
    pub(super) token_endpoint: Option<String>,
    pub(super) userinfo_endpoint: Option<String>,
    pub(super) token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

impl IssuerToken {
    async fn read(&self) -> Result<String, String> {
        match self {
            Self::Fixed(token) => Ok(token.clone()),
            Self::File(path) => tokio::fs::read_to_string(path).await.map_err(about(path)),
        }
    }
}

/// Whoever can change a key set on its way can be anyone, so it travels by TLS or not at all.
fn secure_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).map_err(|error| format!("the address is not a URL: {error}"))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err("the URL must not hold a user name or password".into());
    }
    match url.scheme() {
        "https" => Ok(url),
        "http" if is_loopback(&url) => Ok(url),
        _ => Err("the URL must be https, or http on loopback".into()),
    }
}

fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    })
}

pub(super) fn about<E: std::fmt::Display>(path: &Path) -> impl Fn(E) -> String {
    move |why| format!("{}: {why}", path.display())
}

/// A client error names its cause, such as an untrusted certificate, only in its sources.
fn causes(error: &(dyn Error + 'static)) -> String {
    let chain = iter::successors(Some(error), |&error| error.source());
    Vec::from_iter(chain.map(ToString::to_string)).join(": ")
}

#[cfg(test)]
mod tests {
    use super::secure_url;

    #[test]
    fn keys_travel_by_tls_or_stay_on_this_host() {
        let cases = [
            ("https://ci.example.com/keys", true),
            ("http://127.0.0.1:8080/keys", true),
            ("http://[::1]/keys", true),
            ("http://localhost/keys", true),
            ("http://ci.example.com/keys", false),
            ("http://localhost.example.com/keys", false),
            ("http://127.0.0.1@example.com/keys", false),
            ("https://user:password@example.com/keys", false),
            ("file:///keys.json", false),
            ("kubernetes/serviceaccount", false),
        ];
        for (url, allowed) in cases {
            assert_eq!(secure_url(url).is_ok(), allowed, "{url}");
        }
    }
}
