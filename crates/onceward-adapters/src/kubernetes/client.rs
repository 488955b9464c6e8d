//! HTTP to the API server: each request is sent once, and each reply is bounded.

use std::{error::Error, iter::successors, time::Duration};

use bytes::Bytes;
use http::{HeaderMap, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Limited};
use hyper_util::{
    client::legacy::{self, connect::HttpConnector},
    rt::{TokioExecutor, TokioTimer},
};
use kube::client::{AuthError, Body, ConfigExt};
use onceward_core::{Code, Reason};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};
use tower::{BoxError, ServiceBuilder};
use url::form_urlencoded;

use super::{
    ConnectError,
    change::Patch,
    credentials::describe_auth_error,
    deployment::{Deployment, Listing, Name},
    status::Status,
    token::Token,
};

/// etcd stores objects of up to 1.5 MiB, which grow as JSON.
const MAX_REPLY_BYTES: usize = 8 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A watch is asked only for an event that has already happened.
const WATCH_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Client {
    http: kube::Client,
    endpoint: String,
    token: Option<Token>,
}

pub(super) struct Reply {
    pub(super) status: StatusCode,
    pub(super) headers: HeaderMap,
    pub(super) body: Bytes,
}

/// Why a request has no reply.
#[derive(Debug, thiserror::Error)]
pub(super) enum Silence {
    /// No byte of it can have been written.
    #[error("{0}")]
    NotSent(String),
    #[error("{0}")]
    Lost(String),
}

#[derive(Debug, thiserror::Error)]
pub(super) enum ReadError {
    #[error(transparent)]
    Silence(#[from] Silence),
    #[error("the cluster no longer has that version")]
    Expired,
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    Unusable(String),
}

impl From<ReadError> for Reason {
    fn from(error: ReadError) -> Self {
        let code = match error {
            ReadError::Forbidden(_) => Code::TargetRefused,
            _ => Code::TargetUnreachable,
        };
        code.because(format!("the Deployment cannot be read: {error}"))
    }
}

impl Client {
    /// **Recovery only reads**: kube's default stack resends a write after a 429, 503 or 504. This
    /// one has no layer that retries, follows a redirect or uses a proxy.
    pub(super) async fn new(mut config: kube::Config) -> Result<Self, ConnectError> {
        let unusable = |error: kube::Error| {
            ConnectError::Unusable(match error {
                kube::Error::Auth(error) => describe_auth_error(&error),
                other => other.to_string(),
            })
        };
        let token = Token::take_from(&mut config).await.map_err(ConnectError::Unusable)?;
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
        let transport = legacy::Client::builder(TokioExecutor::new())
            .retry_canceled_requests(false)
            .pool_timer(TokioTimer::new())
            .build::<_, Body>(config.rustls_https_connector_with_connector(tcp).map_err(unusable)?);
        let service = ServiceBuilder::new()
            .layer(config.base_uri_layer())
            .option_layer(config.auth_layer().map_err(unusable)?)
            .layer(config.extra_headers_layer().map_err(unusable)?)
            .map_err(BoxError::from)
            .service(transport);
        let endpoint = config.cluster_url.to_string().trim_end_matches('/').to_owned();
        Ok(Self { http: kube::Client::new(service, config.default_namespace), endpoint, token })
    }

    pub(super) fn endpoint(&self) -> &str {
        &self.endpoint
    }

    /// Sends a stored request, whose body goes out byte for byte.
    pub(super) async fn transmit(&self, stored: &str) -> Result<Reply, Silence> {
        let patch: Patch<&RawValue> = serde_json::from_str(stored).map_err(|error| {
            Silence::NotSent(format!("the stored request is unreadable: {error}"))
        })?;
        let query =
            form_urlencoded::Serializer::new(String::new()).extend_pairs(patch.query).finish();
        let mut request = Request::builder().method(&*patch.method).uri(patch.path + "?" + &query);
        for (name, value) in patch.headers {
            request = request.header(name, value);
        }
        Reply::read(self.start(request, patch.body.get()).await?).await
    }

    /// The Deployment as it is now.
    pub(super) async fn list(&self, name: Name<'_>) -> Result<Listing, ReadError> {
        self.list_with(name, &[]).await
    }

    /// The Deployment as it was when the cluster was at `version`.
    pub(super) async fn list_at(&self, name: Name<'_>, version: u64) -> Result<Listing, ReadError> {
        let version = version.to_string();
        let query = [("resourceVersion", &*version), ("resourceVersionMatch", "Exact")];
        let listing = self.list_with(name, &query).await?;
        let inexact = || ReadError::Unusable("the list is not at the version asked for".into());
        (listing.version == version).then_some(listing).ok_or_else(inexact)
    }

    /// What the first write after `anchor` made of the Deployment: nothing, if it deleted it.
    pub(super) async fn watch_once(
        &self,
        name: Name<'_>,
        anchor: &str,
    ) -> Result<Option<Deployment>, ReadError> {
        #[derive(Deserialize)]
        #[serde(tag = "type", content = "object", rename_all = "UPPERCASE")]
        enum Event {
            Modified(Box<Deployment>),
            Deleted {},
            Error(Status),
        }

        let watch = async {
            let events = self.get(name, &[("watch", "true"), ("resourceVersion", anchor)]).await?;
            Ok::<_, ReadError>(first_line(events.into_body()).await?)
        };
        let silent = |_| ReadError::Unusable("the watch gave no event".into());
        let line = tokio::time::timeout(WATCH_TIMEOUT, watch).await.map_err(silent)??;
        match serde_json::from_slice(&line) {
            Ok(Event::Modified(deployment)) => Ok(Some(*deployment)),
            Ok(Event::Deleted {}) => Ok(None),
            Ok(Event::Error(status)) => Err(refused(&status)),
            Err(_) => Err(ReadError::Unusable("the watch gave no usable event".into())),
        }
    }

    /// Puts a question to the API server, in an object that it answers and does not store.
    pub(super) async fn review(&self, path: &str, question: &Value) -> Result<Value, ReadError> {
        let request = Request::post(path).header(header::CONTENT_TYPE, "application/json");
        Reply::read(self.start(request, &question.to_string()).await?).await?.into_json()
    }

    /// A list whose items have no spec, which could be large and hold secrets.
    pub(super) async fn list_metadata(&self, path_and_query: &str) -> Result<Value, ReadError> {
        let wanted = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
        let request = Request::get(path_and_query).header(header::ACCEPT, wanted);
        Reply::read(self.start(request, "").await?).await?.into_json()
    }

    async fn list_with(
        &self,
        name: Name<'_>,
        query: &[(&str, &str)],
    ) -> Result<Listing, ReadError> {
        let reply = Reply::read(self.get(name, query).await?).await?;
        let unusable = || ReadError::Unusable("the reply is not a list of this Deployment".into());
        Listing::parse(&reply.body, name).ok_or_else(unusable)
    }

    /// Selects by name, which is all that a Role with `resourceNames` lets a list or watch do.
    async fn get(
        &self,
        name: Name<'_>,
        query: &[(&str, &str)],
    ) -> Result<Response<Body>, ReadError> {
        let query = form_urlencoded::Serializer::new(String::new())
            .append_pair("fieldSelector", &format!("metadata.name={}", name.deployment))
            .extend_pairs(query)
            .finish();
        let response = self.start(Request::get(name.collection() + "?" + &query), "").await?;
        if response.status() == StatusCode::OK {
            return Ok(response);
        }
        Err(Reply::read(response).await?.refusal())
    }

    async fn start(
        &self,
        request: http::request::Builder,
        body: &str,
    ) -> Result<Response<Body>, Silence> {
        let mut request = request
            .header(header::ACCEPT, "application/json")
            .header(header::USER_AGENT, concat!("onceward/", env!("CARGO_PKG_VERSION")));
        if let Some(token) = &self.token {
            let bearer = token.header().await.map_err(Silence::NotSent)?;
            request = request.header(header::AUTHORIZATION, bearer);
        }
        let request = request.body(Body::from(body.as_bytes().to_vec()));
        let request = request.map_err(|error| Silence::NotSent(error.to_string()))?;
        self.http.send(request).await.map_err(|error| Silence::from_error(&error))
    }
}

fn refused(status: &Status) -> ReadError {
    match status.code {
        401 | 403 => ReadError::Forbidden(status.summary()),
        410 => ReadError::Expired,
        _ => ReadError::Unusable(status.summary()),
    }
}

async fn first_line(body: Body) -> Result<Vec<u8>, Silence> {
    let (mut body, mut line) = (Limited::new(body, MAX_REPLY_BYTES), Vec::new());
    while let Some(frame) = body.frame().await {
        let data =
            frame.map_err(|error| Silence::from_error(&*error))?.into_data().unwrap_or_default();
        line.extend(data.iter().take_while(|&&byte| byte != b'\n'));
        if data.contains(&b'\n') {
            break;
        }
    }
    Ok(line)
}

impl Reply {
    async fn read(response: Response<Body>) -> Result<Self, Silence> {
        let (head, body) = response.into_parts();
        let body = Limited::new(body, MAX_REPLY_BYTES).collect().await;
        let body = body.map_err(|error| Silence::from_error(&*error))?.to_bytes();
        Ok(Self { status: head.status, headers: head.headers, body })
    }

    fn refusal(&self) -> ReadError {
        let foreign = || ReadError::Unusable(format!("the reply was HTTP {}", self.status));
        Status::of(self).as_ref().map_or_else(foreign, refused)
    }

    fn into_json(self) -> Result<Value, ReadError> {
        if !self.status.is_success() {
            return Err(self.refusal());
        }
        let unusable = |_| ReadError::Unusable("the reply is not JSON".into());
        serde_json::from_slice(&self.body).map_err(unusable)
    }
}

impl Silence {
    fn from_error(error: &(dyn Error + 'static)) -> Self {
        let causes = || successors(Some(error), |&error| error.source());
        if let Some(auth) = causes().find_map(|cause| cause.downcast_ref::<AuthError>()) {
            return Self::NotSent(describe_auth_error(auth));
        }
        let root = causes().last().unwrap_or(error);
        if causes().any(|cause| cause.downcast_ref().is_some_and(legacy::Error::is_connect)) {
            Self::NotSent(format!("no connection could be made: {root}"))
        } else {
            Self::Lost(format!("no whole reply came: {root}"))
        }
    }
}
