//! A confined process's way to the network: an HTTP proxy that resolves names itself, and judges
//! and records each host, port and address before it connects.

use std::convert::Infallible;
use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{self, HeaderMap, HeaderValue};
use http::uri::{Authority, Scheme};
use http::{Method, Request, StatusCode, Uri};
use http_body_util::{Either, Full};
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper::upgrade::OnUpgrade;
use hyper::{client, server};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream, lookup_host};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::http::{ResolveError, resolve};
use crate::os::Endpoint;
use crate::permits::judge_port;
use crate::{Boundary, Layer, Plane, SinkError, Verdict, Witness};

/// For each listener. Further connections wait their turn.
const MAX_CONNECTIONS: usize = 256;
/// For each address that a name has.
const CONNECT_LIMIT: Duration = Duration::from_secs(10);
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);
/// These concern one connection, and are not passed on to the next.
const HOP_BY_HOP: [&str; 6] =
    ["connection", "keep-alive", "proxy-authorization", "proxy-connection", "te", "upgrade"];

type Response = http::Response<Either<Incoming, Full<Bytes>>>;
type Tunnel = Mutex<Option<(OnUpgrade, TcpStream)>>;

pub(crate) struct Proxy {
    pub(crate) boundary: Boundary,
    pub(crate) witness: Arc<dyn Witness>,
    pub(crate) runtime: Option<Endpoint>,
}

/// What a listener is for.
#[derive(Clone, Copy)]
pub(crate) enum Door {
    Proxy,
    /// Leads straight to the runtime, for clients that use no proxy.
    Runtime,
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("this proxy takes CONNECT host:port, or a request for a whole http:// URL")]
    Malformed,
    #[error(transparent)]
    Sink(#[from] SinkError),
    #[error("{0}")]
    Unreachable(Box<dyn Error + Send + Sync>),
}

impl Failure {
    fn unreachable(cause: impl Error + Send + Sync + 'static) -> Self {
        Self::Unreachable(Box::new(cause))
    }

    fn into_response(self) -> Response {
        let (status, text) = match &self {
            Self::Malformed => (StatusCode::BAD_REQUEST, self.to_string()),
            Self::Sink(SinkError::Refused(refusal)) => {
                (StatusCode::FORBIDDEN, format!("{}: {refusal}", refusal.code()))
            }
            Self::Sink(_) => (StatusCode::SERVICE_UNAVAILABLE, self.to_string()),
            Self::Unreachable(_) => (StatusCode::BAD_GATEWAY, self.to_string()),
        };
        let mut response = Response::new(Either::Right(format!("onceward: {text}\n").into()));
        *response.status_mut() = status;
        let plain = HeaderValue::from_static("text/plain; charset=utf-8");
        response.headers_mut().insert(header::CONTENT_TYPE, plain);
        response
    }
}

impl Proxy {
    /// Runs until it is dropped, which closes every connection.
    pub(crate) async fn serve(self: Arc<Self>, listener: TcpListener, door: Door) {
        let mut connections = JoinSet::new();
        loop {
            tokio::select! {
                Some(_) = connections.join_next() => {}
                accepted = listener.accept(), if connections.len() < MAX_CONNECTIONS => match accepted {
                    Ok((near, _)) => drop(connections.spawn(Arc::clone(&self).attend(near, door))),
                    Err(_) => sleep(ACCEPT_PAUSE).await,
                },
            }
        }
    }

    async fn attend(self: Arc<Self>, mut near: TcpStream, door: Door) {
        _ = near.set_nodelay(true);
        if let (Door::Runtime, Some(runtime)) = (door, &self.runtime) {
            if let Ok(mut far) = self.dial(runtime).await {
                _ = copy_bidirectional(&mut near, &mut far).await;
            }
            return;
        }
        let tunnel = Tunnel::default();
        let (proxy, slot) = (&*self, &tunnel);
        let service = service_fn(|request| async move {
            let answer = proxy.answer(request, slot).await;
            Ok::<_, Infallible>(answer.unwrap_or_else(Failure::into_response))
        });
        let mut http = server::conn::http1::Builder::new();
        http.half_close(true).preserve_header_case(true);
        _ = http.serve_connection(TokioIo::new(near), service).with_upgrades().await;
        if let Some((upgrade, mut far)) = tunnel.into_inner()
            && let Ok(near) = upgrade.await
        {
            _ = copy_bidirectional(&mut TokioIo::new(near), &mut far).await;
        }
    }

    /// Every request is judged, not just a connection's first.
    async fn answer(
        &self,
        mut request: Request<Incoming>,
        tunnel: &Tunnel,
    ) -> Result<Response, Failure> {
        let is_tunnel = request.method() == Method::CONNECT;
        let authority = request.uri().authority().ok_or(Failure::Malformed)?.clone();
        let endpoint = match request.uri().scheme() {
            None if is_tunnel => endpoint(&authority, None),
            Some(scheme) if *scheme == Scheme::HTTP && !is_tunnel => endpoint(&authority, Some(80)),
            _ => None,
        };
        let far = self.dial(&endpoint.ok_or(Failure::Malformed)?).await?;
        if is_tunnel {
            *tunnel.lock() = Some((hyper::upgrade::on(&mut request), far));
            return Ok(Response::new(Either::Right(Full::default())));
        }
        // A server that hosts many names must be asked for the one that was judged.
        let host = HeaderValue::from_str(authority.as_str()).map_err(|_| Failure::Malformed)?;
        request.headers_mut().insert(header::HOST, host);
        forward(request, far).await.map_err(Failure::unreachable)
    }

    async fn dial(&self, endpoint: &Endpoint) -> Result<TcpStream, Failure> {
        let addresses = self.admit(endpoint).await?;
        let mut cause = io::Error::other("it has no address");
        for address in addresses {
            match timeout(CONNECT_LIMIT, TcpStream::connect(address)).await {
                Ok(Ok(far)) => {
                    return far.set_nodelay(true).map(|()| far).map_err(Failure::unreachable);
                }
                Ok(Err(error)) => cause = error,
                Err(elapsed) => cause = elapsed.into(),
            }
        }
        let Endpoint { host, port } = endpoint;
        Err(Failure::Unreachable(
            format!("cannot connect to port {port} of `{host}`: {cause}").into(),
        ))
    }

    async fn admit(&self, endpoint: &Endpoint) -> Result<Vec<SocketAddr>, Failure> {
        let (Endpoint { host, port }, witness) = (endpoint, &*self.witness);
        if self.runtime.as_ref() == Some(endpoint) {
            let why = format!("port {port} of `{host}` is the runtime");
            Verdict::allow(Plane::Net, host, why).at(Layer::Os).enforce(witness)?;
            let found = lookup_host((host.to_string(), *port)).await;
            return found.map(Iterator::collect).map_err(Failure::unreachable);
        }
        let verdict = judge_port(host, *port);
        if !verdict.is_allowed() {
            verdict.at(Layer::Os).enforce(witness)?;
        }
        // A verdict on a host says nothing of the port, and the trace should.
        let with_port = |verdict: &Verdict| {
            let why = format!("{} (port {port})", verdict.why);
            witness.record(&Verdict { why, ..verdict.clone() })
        };
        resolve(&self.boundary, &with_port, Layer::Os, host, *port).await.map_err(|error| {
            match error {
                ResolveError::Sink(error) => error.into(),
                ResolveError::Lookup { .. } => Failure::unreachable(error),
            }
        })
    }
}

fn endpoint(authority: &Authority, default_port: Option<u16>) -> Option<Endpoint> {
    // Whatever is not the host must be a port: no user name, and no number out of range.
    let port = match authority.as_str().strip_prefix(authority.host())? {
        "" => default_port?,
        rest => rest.strip_prefix(':')?.parse().ok()?,
    };
    Some(Endpoint { host: authority.host().parse().ok()?, port })
}

async fn forward(mut request: Request<Incoming>, far: TcpStream) -> hyper::Result<Response> {
    *request.uri_mut() =
        request.uri().path_and_query().cloned().map_or_else(Uri::default, Uri::from);
    strip(request.headers_mut());
    let mut http = client::conn::http1::Builder::new();
    let (mut sender, connection) =
        http.preserve_header_case(true).handshake(TokioIo::new(far)).await?;
    // It ends when the response has been read or dropped.
    tokio::spawn(connection);
    let mut response = sender.send_request(request).await?;
    strip(response.headers_mut());
    Ok(response.map(Either::Left))
}

fn strip(headers: &mut HeaderMap) {
    for name in HOP_BY_HOP {
        headers.remove(name);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_authority_is_a_host_and_a_port_and_nothing_else() {
        let read = |text: &str| {
            let found = endpoint(&text.parse().ok()?, Some(80))?;
            Some(format!("{} {}", found.host, found.port))
        };
        assert_eq!(read("Example.COM.").unwrap(), "example.com 80");
        assert_eq!(read("[::1]:8443").unwrap(), "::1 8443");
        assert_eq!(read("0x7f.1:81").unwrap(), "127.0.0.1 81");
        for bad in
            ["a.example@b.example", "a.example:1@a.example", "a.example:65616", "a..b", ":80"]
        {
            assert_eq!(read(bad), None, "{bad}");
        }
    }
}
