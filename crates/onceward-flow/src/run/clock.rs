//! Time and chance, which a workflow's `run:` block may make repeatable.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio::sync::watch;
use tokio::time::{self, Instant};

use crate::syntax::{self, Workflow};

#[derive(Clone, Default)]
pub(super) enum Clock {
    #[default]
    System,
    /// Starts at the Unix epoch, and moves only when a step waits, which takes no real time.
    Virtual(Arc<Mutex<SystemTime>>),
}

/// A seed, or none for the system's randomness.
#[derive(Clone, Copy, Default)]
pub(super) struct Entropy(pub(super) Option<u64>);

/// What `workflow` asks for. Where it is silent, a child keeps its caller's.
pub(super) fn settings(workflow: &Workflow, clock: &Clock, entropy: Entropy) -> (Clock, Entropy) {
    let entropy = workflow.entropy.as_ref().map_or(entropy, |written| match written.value {
        syntax::Entropy::Ambient => Entropy(None),
        syntax::Entropy::None => Entropy(Some(0)),
        syntax::Entropy::Seeded(seed) => Entropy(Some(seed)),
    });
    let clock = match (workflow.clock.as_ref().map(|written| written.value), clock) {
        (Some(syntax::Clock::System), _) => Clock::System,
        (None, Clock::System) if entropy.0.is_none() => Clock::System,
        (_, Clock::System) => Clock::Virtual(Arc::new(Mutex::new(UNIX_EPOCH))),
        (_, Clock::Virtual(_)) => clock.clone(),
    };
    (clock, entropy)
}

impl Clock {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::System => "system",
            Self::Virtual(_) => "virtual",
        }
    }

    pub(super) fn now(&self) -> SystemTime {
        match self {
            Self::System => SystemTime::now(),
            Self::Virtual(now) => *now.lock(),
        }
    }

    /// A virtual wait counts against `deadline` as a real one would.
    pub(super) async fn sleep(&self, duration: Duration, deadline: &Deadline) {
        let Self::Virtual(now) = self else { return time::sleep(duration).await };
        let waited = deadline.spend(duration);
        let until = self.now().checked_add(waited);
        // Steps that wait side by side must all have read the clock before one moves it.
        tokio::task::yield_now().await;
        if let Some(until) = until {
            let mut now = now.lock();
            *now = until.max(*now);
        }
        if waited < duration {
            deadline.expire();
            std::future::pending().await
        }
    }
}

impl Entropy {
    /// Each name has a stream of its own, so the order in which steps run changes no value.
    pub(super) fn stream(self, name: &str) -> Random {
        Random(self.0.map(|seed| {
            let digest: [u8; 32] = Sha256::digest(format!("{seed}/{name}")).into();
            let [a, b, c, d, e, f, g, h, ..] = digest;
            fastrand::Rng::with_seed(u64::from_le_bytes([a, b, c, d, e, f, g, h]))
        }))
    }
}

pub(super) struct Random(Option<fastrand::Rng>);

impl Random {
    pub(super) fn next(&mut self) -> u128 {
        match &mut self.0 {
            Some(seeded) => seeded.u128(..),
            None => {
                // The hash spreads a UUID's random bits, which are the system's, over all 128.
                let digest = Sha256::digest(uuid::Uuid::now_v7().as_bytes());
                digest.first_chunk().copied().map_or(0, u128::from_le_bytes)
            }
        }
    }
}

/// When a task's `timeout` ends, if it has one.
pub(super) struct Deadline {
    at: watch::Sender<Option<Instant>>,
    /// What virtual waits have left of the timeout. Real time stays out of it, as it would
    /// otherwise reach the virtual clock.
    unspent: Mutex<Option<Duration>>,
}

impl Deadline {
    pub(super) fn after(timeout: Option<Duration>) -> Self {
        let at = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Self { at: watch::Sender::new(at), unspent: Mutex::new(timeout) }
    }

    pub(super) async fn passed(&self) {
        let mut moved = self.at.subscribe();
        loop {
            let Some(at) = *moved.borrow_and_update() else { return std::future::pending().await };
            // A timer would fire on its next tick, and leave the order of events to chance.
            if at <= Instant::now() || time::timeout_at(at, moved.changed()).await.is_err() {
                return;
            }
        }
    }

    /// Takes `duration` off the time left, and says how much of it there was room for.
    fn spend(&self, duration: Duration) -> Duration {
        let mut unspent = self.unspent.lock();
        let Some(left) = *unspent else { return duration };
        *unspent = Some(left.saturating_sub(duration));
        if duration <= left {
            self.at.send_modify(|at| *at = at.map(|at| at - duration));
        }
        duration.min(left)
    }

    fn expire(&self) {
        self.at.send_replace(Some(Instant::now()));
    }
}
