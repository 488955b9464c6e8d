//! Keeps one session with a server alive, and knows which tools it lists.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use tokio::{
    sync::{Mutex, watch},
    time::{Instant, timeout},
};

use super::{
    Listed, Program, Remote,
    link::Fault,
    session::{Failure, Session},
    wire::LISTING_LIMIT,
};
use crate::secrets::Secrets;

/// How long one answer to `tools/list`, or one failure to get it, stands for all who ask.
const FRESH_FOR: Duration = Duration::from_millis(200);

/// A server's tools, by name.
pub type Listing = BTreeMap<String, Listed>;

pub enum Location {
    Program(Program),
    Remote(Remote),
}

/// Starts or connects on first use, and again after any failure.
pub struct Server {
    location: Location,
    pub(super) endpoint: String,
    /// The credentials that it was given, which it may echo.
    pub(super) secrets: Secrets,
    /// How long a call, or a look before one, may take.
    pub(super) patience: Duration,
    /// Held by the one task that is looking.
    turn: Arc<Mutex<()>>,
    latest: watch::Sender<Option<(Instant, Sight)>>,
}

/// What a look found, or why it failed.
pub(super) type Sight = Result<Live, String>;

#[derive(Clone)]
pub(super) struct Live {
    pub(super) session: Arc<Session>,
    pub(super) tools: Arc<Listing>,
}

impl Server {
    /// Starts nothing and sends nothing.
    pub fn new(location: Location, dispatch_timeout: Duration) -> Arc<Self> {
        let (endpoint, secrets) = match &location {
            Location::Program(program) => (program.endpoint(), program.secrets()),
            Location::Remote(remote) => (remote.url.clone(), remote.secrets.clone()),
        };
        // Just ahead of the runtime's own deadline, which could not say what went wrong.
        let patience = dispatch_timeout - (dispatch_timeout / 10).min(Duration::from_millis(250));
        let (turn, latest) = Default::default();
        Arc::new(Self { location, endpoint, secrets, patience, turn, latest })
    }

    /// The error says why the server cannot be reached, and never quotes it.
    pub async fn tools(self: &Arc<Self>) -> Result<Arc<Listing>, String> {
        self.look().await.map(|live| live.tools)
    }

    /// What the last look found, without waiting for one that is under way.
    pub(super) fn last_sight(&self) -> Option<Sight> {
        self.latest.borrow().as_ref().map(|(_, sight)| sight.clone())
    }

    pub(super) async fn look(self: &Arc<Self>) -> Sight {
        let (asked, turn) = (Instant::now(), self.turn.clone().lock_owned().await);
        let known = self.latest.borrow().clone().filter(|(seen, sight)| {
            asked < *seen + FRESH_FOR && !sight.as_ref().is_ok_and(|it| it.session.is_outdated())
        });
        if let Some((_, sight)) = known {
            return sight;
        }
        // In a task of its own, so that a slow start outlasts a caller that gives up.
        let server = self.clone();
        let looking = tokio::spawn(async move {
            let sight = server.list_or_reconnect().await.map_err(|failure| failure.to_string());
            server.latest.send_replace(Some((Instant::now(), sight.clone())));
            drop(turn);
            sight
        });
        looking.await.unwrap_or_else(|_| Err("the node is stopping".into()))
    }

    /// A session that is given up lasts until the calls that it carries have ended.
    async fn list_or_reconnect(&self) -> Result<Live, Failure> {
        if let Some(Ok(Live { session, .. })) = self.last_sight()
            && let Ok(Ok(tools)) = timeout(LISTING_LIMIT, session.list()).await
        {
            return Ok(Live { session, tools: tools.into() });
        }
        let anew = async {
            let session = Session::open(&self.location, self.patience).await?;
            Ok(Live { tools: session.list().await?.into(), session: session.into() })
        };
        timeout(LISTING_LIMIT, anew).await.unwrap_or(Err(Fault::Timeout.into()))
    }
}
