//! Connections: accepting them, bounding their silences, and ending them.

use std::{
    error::Error,
    pin::{Pin, pin},
    sync::Arc,
    time::Duration,
};

use axum::Router;
use hyper::{
    Request,
    body::Incoming,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use onceward_runtime::{Runtime, router::AgentRouter};
use tokio::{
    io::{self, AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    sync::{Mutex, OwnedMutexGuard, watch},
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use crate::{
    Credentials, Limits, Metrics, Tls,
    lobby::{Lobby, Visit, Visitor},
    routes,
};

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(10);
/// Also how long a connection may idle between requests.
const HEAD_LIMIT: Duration = Duration::from_secs(30);
const MAX_HEAD_BYTES: usize = 64 * 1024;
const LINGER: Duration = Duration::from_secs(2);
const ACCEPT_PAUSE: Duration = Duration::from_millis(250);
const STOP_GRACE: Duration = Duration::from_secs(5);

/// What answers the requests.
pub struct Node {
    pub runtime: Arc<Runtime>,
    pub agents: Arc<AgentRouter>,
    pub credentials: Credentials,
    pub metrics: Arc<Metrics>,
    pub limits: Limits,
}

/// A node behind its routes.
#[derive(Clone)]
pub struct Front {
    router: Router,
    tls: Option<Tls>,
    lobby: Arc<parking_lot::Mutex<Lobby>>,
}

impl Front {
    pub fn new(node: Node, tls: Option<Tls>) -> Self {
        let lobby = Lobby::new(node.limits.idle_connections);
        Self { router: routes::router(node, tls.is_some()), tls, lobby }
    }
}

/// Serves until `stop`, then gives open requests five seconds to finish. Call [`Runtime::stop`]
/// at the same moment, so that replies held by `Prefer: wait` go out rather than being cut off.
///
/// Each request goes to the front that is current when it arrives, so a reload ends no connection.
pub async fn serve(listener: TcpListener, front: watch::Receiver<Front>, stop: CancellationToken) {
    let site = Site { front, stop };
    let mut connections = JoinSet::new();
    while let Some(accepted) = site.stop.run_until_cancelled(listener.accept()).await {
        while connections.try_join_next().is_some() {}
        match accepted {
            Ok((socket, _)) => {
                let visitor = Visitor::arrive(site.front.borrow().lobby.clone());
                let evicted = visitor.evicted.clone();
                connections
                    .spawn(evicted.run_until_cancelled_owned(site.clone().attend(socket, visitor)));
            }
            // Usually the process is out of file descriptors, which only time cures.
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(ACCEPT_PAUSE).await;
            }
        }
    }
    drop(listener);
    let finished = async { while connections.join_next().await.is_some() {} };
    if timeout(STOP_GRACE, finished).await.is_err() {
        tracing::warn!(connections = connections.len(), "stopping with requests unanswered");
    }
}

#[derive(Clone)]
struct Site {
    front: watch::Receiver<Front>,
    stop: CancellationToken,
}

impl Site {
    async fn attend(self, socket: TcpStream, visitor: Arc<Visitor>) {
        // It is only lent, and a WebSocket keeps it for longer than HTTP does.
        let socket = Arc::new(Mutex::new(socket));
        if let Err(error) =
            self.converse(Pin::new(socket.clone().lock_owned().await), &visitor).await
        {
            tracing::debug!(%error, "a connection broke");
        }
        let mut socket = socket.lock().await;
        // Closing with input unread resets the connection, and a client that is still sending a
        // refused body would never see the refusal.
        let mut nowhere = io::sink();
        let drained = timeout(LINGER, io::copy(&mut *socket, &mut nowhere));
        self.stop.run_until_cancelled(drained).await;
    }

    async fn converse(
        &self,
        socket: Pin<OwnedMutexGuard<TcpStream>>,
        visitor: &Arc<Visitor>,
    ) -> Result<(), Box<dyn Error + Send + Sync>> {
        socket.set_nodelay(true)?;
        let tls = self.front.borrow().tls.clone();
        let Some(Tls(acceptor)) = tls else {
            return Ok(self.answer(socket, visitor).await?);
        };
        let handshake = timeout(HANDSHAKE_LIMIT, acceptor.accept(socket));
        if let Some(stream) = self.stop.run_until_cancelled(handshake).await {
            self.answer(stream??, visitor).await?;
        }
        Ok(())
    }

    async fn answer(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        visitor: &Arc<Visitor>,
    ) -> hyper::Result<()> {
        let service = service_fn(|mut request: Request<Incoming>| {
            let visit = Visit::begin(visitor.clone());
            request.extensions_mut().insert(visit.clone());
            let reply = TowerToHyperService::new(self.front.borrow().router.clone()).call(request);
            async move {
                let _until_the_reply = visit;
                reply.await
            }
        });
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEAD_LIMIT)
            .max_buf_size(MAX_HEAD_BYTES)
            .serve_connection(TokioIo::new(stream), service)
            .with_upgrades();
        let mut connection = pin!(connection);
        if let Some(ended) = self.stop.run_until_cancelled(connection.as_mut()).await {
            return ended;
        }
        connection.as_mut().graceful_shutdown();
        connection.await
    }
}
