//! `onceward serve`: starts a node, and stops it on a signal.

use std::{
    fs,
    io::{self, Write},
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::Arc,
};

use onceward_evidence::SigningKey;
use onceward_runtime::{Runtime, Setup, Store, router::AgentRouter};
use tempfile::NamedTempFile;
use tokio::{
    net::TcpListener,
    signal::unix::{Signal, SignalKind, signal},
};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::{
    filter::{LevelFilter, Targets},
    prelude::*,
};
use uuid::Uuid;

use crate::{
    Failure,
    config::{self, Config, Storage},
};

#[derive(clap::Args)]
pub(crate) struct Serve {
    /// The configuration file
    #[arg(long, value_name = "FILE", default_value = config::FILE_NAME)]
    config: PathBuf,
}

impl Serve {
    pub(crate) async fn run(self) -> Result<(), Failure> {
        serve(Config::load_to_serve(&self.config).await?, |_| ()).await
    }
}

/// Well above the sockets that the default limits allow.
const OPEN_FILES: u64 = 65_536;

/// Serves until SIGINT or SIGTERM. `announce` gets the URL once requests are answered.
pub(crate) async fn serve(config: Config, announce: impl FnOnce(&str)) -> Result<(), Failure> {
    let Config {
        listen,
        tls,
        storage,
        trusted_keys,
        rules,
        adapters,
        credentials,
        limits,
        backlog,
        router,
        warnings,
    } = config;
    // rmcp quotes its peers, whose text may hold anything.
    let shown =
        Targets::new().with_default(LevelFilter::INFO).with_target("rmcp", LevelFilter::OFF);
    tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_target(false)
        .finish()
        .with(shown)
        .init();
    warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    // With the usual 1,024, one hanging target could take every socket from the others.
    let files = rlimit::increase_nofile_limit(OPEN_FILES).unwrap_or_default();
    if files < u64::from(limits.idle_connections.get()) + 2 * u64::from(limits.open_requests.get())
    {
        tracing::warn!("only {files} files may be open; raise `ulimit -Hn`, or lower `limits`");
    }

    // Activating a configuration retires the nodes that have another, so only a node that can
    // take their place may do it.
    let (listener, address) = bind(listen).await.map_err(|error| {
        Failure::Other(format!("cannot listen on {listen}: {error}; choose another address"))
    })?;
    let (store, signing_key) = open(storage, None).await?;
    let mut signals = Signals::listen()
        .map_err(|error| Failure::Other(format!("cannot listen for signals: {error}")))?;
    let (digest, rules) = (rules.digest, Arc::new(rules));
    let new_id = Arc::new(Uuid::now_v7);
    let setup = Setup { rules, store, adapters, signing_key, trusted_keys, new_id, backlog };
    let runtime = Runtime::start(setup)
        .await
        .map_err(|reason| Failure::Other(format!("cannot activate the configuration: {reason}")))?;
    let agents = AgentRouter::start(runtime.clone(), router)
        .await
        .map_err(|reason| Failure::Other(format!("cannot recover the invocations: {reason}")))?;

    if tls.is_none() && !address.ip().to_canonical().is_loopback() {
        tracing::warn!("tokens will cross the network in plain HTTP; set `tls`, or use a proxy");
    }
    let url = format!("{}://{address}", if tls.is_some() { "https" } else { "http" });
    tracing::info!(configuration = %digest, "listening on {url}");
    announce(&url);

    let stop = CancellationToken::new();
    let serving = onceward_server::serve(
        listener,
        tls,
        runtime.clone(),
        agents,
        credentials,
        limits,
        stop.clone(),
    );
    let serving = tokio::spawn(serving);
    signals.next().await;
    tracing::info!("stopping once the work in flight has its replies");
    stop.cancel();
    // The server waits for its requests, and those that are held end when the runtime stops.
    tokio::select! {
        (is_drained, _) = async { tokio::join!(runtime.stop(), serving) } => match is_drained {
            true => Ok(()),
            false => Err(Failure::Other(
                "stopped with replies that the store has not taken; their operations will be recovered as UNKNOWN".into(),
            )),
        },
        () = signals.next() => Err(Failure::Other(
            "stopped by a second signal; work in flight will be recovered as UNKNOWN".into(),
        )),
    }
}

async fn bind(address: SocketAddr) -> io::Result<(TcpListener, SocketAddr)> {
    let listener = TcpListener::bind(address).await?;
    listener.local_addr().map(|bound| (listener, bound))
}

/// `in_place_of` stands in for the SQLite file that `storage` names.
pub(crate) async fn open(
    storage: Storage,
    in_place_of: Option<&Path>,
) -> Result<(Arc<dyn Store>, SigningKey), Failure> {
    let unopened = |error| Failure::Other(format!("cannot open the store: {error}"));
    match storage {
        Storage::Postgres { server, signing_key } => {
            Ok((server.open().await.map_err(unopened)?, signing_key))
        }
        Storage::Sqlite { path, signing_key } => {
            // The store's lock also keeps a second process from making a key of its own.
            let store =
                onceward_store::open_sqlite(in_place_of.unwrap_or(&path)).map_err(unopened)?;
            let key_path = config::default_key_path(&path);
            let signing_key = signing_key.map_or_else(|| create_key(&key_path), Ok);
            let uncreated = |error| format!("cannot create {}: {error}", key_path.display());
            Ok((store, signing_key.map_err(uncreated).map_err(Failure::Other)?))
        }
    }
}

/// The file appears whole or not at all, and only its owner can read it.
fn create_key(path: &Path) -> io::Result<SigningKey> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed).map_err(io::Error::other)?;
    let key = SigningKey::from_seed(&seed);

    let folder = path.parent().unwrap_or(path);
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(key.to_pem().map_err(io::Error::other)?.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path)?;
    fs::File::open(folder)?.sync_all()?;
    tracing::info!("created the signing key {}", path.display());
    Ok(key)
}

struct Signals {
    interrupt: Signal,
    terminate: Signal,
}

impl Signals {
    fn listen() -> io::Result<Self> {
        let interrupt = signal(SignalKind::interrupt())?;
        Ok(Self { interrupt, terminate: signal(SignalKind::terminate())? })
    }

    async fn next(&mut self) {
        tokio::select! {
            _ = self.interrupt.recv() => {}
            _ = self.terminate.recv() => {}
        }
    }
}
