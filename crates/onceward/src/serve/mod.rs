//! `onceward serve`: starts a node, reloads it on SIGHUP, and stops it on a signal.

mod generation;
mod storage;

use std::{
    io,
    net::SocketAddr,
    path::{Path, PathBuf},
};

use futures_util::future::OptionFuture;
use tokio::{
    net::TcpListener,
    signal::unix::{Signal, SignalKind, signal},
    sync::watch,
    task::JoinSet,
};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::{
    filter::{LevelFilter, Targets},
    prelude::*,
};

use self::generation::Host;
pub(crate) use self::storage::open;
use crate::{
    ServerError,
    config::{self, Config, LogFormat, LogLevel, Logs},
};

#[derive(clap::Args)]
pub(crate) struct Serve {
    /// The configuration file, which is read again on SIGHUP
    #[arg(long, value_name = "FILE", default_value = config::FILE_NAME)]
    config: PathBuf,
}

impl Serve {
    pub(crate) async fn run(self) -> Result<(), ServerError> {
        serve(Config::load_to_serve(&self.config).await?, Some(&self.config), |_| ()).await
    }
}

/// Well above the sockets that the default limits allow.
const OPEN_FILES: u64 = 65_536;

/// Serves until SIGINT or SIGTERM. `announce` gets the URL once requests are answered.
pub(crate) async fn serve(
    config: Config,
    reload_from: Option<&Path>,
    announce: impl FnOnce(&str),
) -> Result<(), ServerError> {
    let Config { listen, limits, logs, .. } = config;
    start_logging(logs);
    // With the usual 1,024, one hanging target could take every socket from the others.
    let files = rlimit::increase_nofile_limit(OPEN_FILES).unwrap_or_default();
    if files < u64::from(limits.idle_connections.get()) + 2 * u64::from(limits.open_requests.get())
    {
        tracing::warn!("only {files} files may be open; raise `ulimit -Hn`, or lower `limits`");
    }

    // Activating a configuration retires the nodes that have another, so only a node that can
    // take their place may do it.
    let (listener, address) = bind(listen).await.map_err(|error| {
        ServerError::Other(format!("cannot listen on {listen}: {error}; choose another address"))
    })?;
    let mut signals = Signals::listen(reload_from.is_some())
        .map_err(|error| ServerError::Other(format!("cannot listen for signals: {error}")))?;
    if config.tls.is_none() && !address.ip().to_canonical().is_loopback() {
        tracing::warn!("tokens will cross the network in plain HTTP; set `tls`, or use a proxy");
    }
    let url = format!("{}://{address}", if config.tls.is_some() { "https" } else { "http" });
    let mut host = Host::new(&config);
    let (mut current, front) = host.start(config).await?;
    let ((fronts, front), stop) = (watch::channel(front), CancellationToken::new());
    let serving = tokio::spawn(onceward_server::serve(listener, front, stop.clone()));
    tracing::info!(configuration = %current.digest, "listening on {url}");
    announce(&url);

    let mut retiring = JoinSet::new();
    while let (Asked::Reload, Some(path)) = (signals.next().await, reload_from) {
        match host.reload(path).await {
            Ok((next, front)) => {
                fronts.send_replace(front);
                tracing::info!(configuration = %next.digest, "reloaded");
                retiring.spawn(std::mem::replace(&mut current, next).stop());
            }
            Err(why) => tracing::error!(%why, "not reloaded; the configuration stays as it was"),
        }
    }
    tracing::info!("stopping once the work in flight has its replies");
    stop.cancel();
    drop((host, fronts));
    retiring.spawn(current.stop());
    // The server waits for its requests, and those that are held end when their runtime stops.
    tokio::select! {
        (drained, _) = async { tokio::join!(retiring.join_all(), serving) } => match drained.into_iter().all(|is_drained| is_drained) {
            true => Ok(()),
            false => Err(ServerError::Other(
                "stopped with replies that the store has not taken; their operations will be recovered as UNKNOWN".into(),
            )),
        },
        () = async { while signals.next().await == Asked::Reload {} } => Err(ServerError::Other(
            "stopped by a second signal; work in flight will be recovered as UNKNOWN".into(),
        )),
    }
}

fn start_logging(Logs { format, level }: Logs) {
    let level = match level {
        LogLevel::Info => LevelFilter::INFO,
        LogLevel::Warn => LevelFilter::WARN,
    };
    // rmcp quotes its peers, whose text may hold anything.
    let shown = Targets::new().with_default(level).with_target("rmcp", LevelFilter::OFF);
    let lines = tracing_subscriber::fmt().with_writer(io::stderr).with_target(false);
    match format {
        LogFormat::Text => lines.finish().with(shown).init(),
        LogFormat::Json => lines.json().flatten_event(true).finish().with(shown).init(),
    }
}

async fn bind(address: SocketAddr) -> io::Result<(TcpListener, SocketAddr)> {
    let listener = TcpListener::bind(address).await?;
    listener.local_addr().map(|bound| (listener, bound))
}

#[derive(PartialEq)]
enum Asked {
    Stop,
    Reload,
}

struct Signals {
    interrupt: Signal,
    terminate: Signal,
    hangup: Option<Signal>,
}

impl Signals {
    fn listen(reloads: bool) -> io::Result<Self> {
        Ok(Self {
            interrupt: signal(SignalKind::interrupt())?,
            terminate: signal(SignalKind::terminate())?,
            hangup: reloads.then(|| signal(SignalKind::hangup())).transpose()?,
        })
    }

    async fn next(&mut self) -> Asked {
        tokio::select! {
            _ = self.interrupt.recv() => Asked::Stop,
            _ = self.terminate.recv() => Asked::Stop,
            Some(_) = OptionFuture::from(self.hangup.as_mut().map(Signal::recv)) => Asked::Reload,
        }
    }
}
