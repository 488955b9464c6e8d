//! How fast each identity may ask, and how many requests it may have open.

use std::{collections::HashMap, num::NonZeroU32, time::Duration};

use onceward_core::{Code, Reason, rules::Principal};
use onceward_runtime::{Place, Places};
use parking_lot::Mutex;
use tokio::time::Instant;

const SECOND: Duration = Duration::from_secs(1);

/// Each holds for one node.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// For each identity, which may send a second's worth at once.
    pub requests_per_second: NonZeroU32,
    /// Held waits included. Identities share them as [`Places`] says.
    pub open_requests: NonZeroU32,
    /// Connections on which no admitted request is open.
    pub idle_connections: NonZeroU32,
}

impl Default for Limits {
    fn default() -> Self {
        let limit = |limit| NonZeroU32::new(limit).unwrap_or(NonZeroU32::MIN);
        Self {
            requests_per_second: limit(20_000),
            open_requests: limit(2048),
            idle_connections: limit(4096),
        }
    }
}

pub(crate) struct Gate {
    rate: NonZeroU32,
    /// When each identity's requests so far would have ended, had they been evenly spaced. Only
    /// configured identities and installed agents get here, so it stays small.
    paid_until: Mutex<HashMap<String, Instant>>,
    open: Places<()>,
}

impl Gate {
    pub(crate) fn new(limits: Limits) -> Self {
        Self {
            rate: limits.requests_per_second,
            paid_until: Mutex::default(),
            open: Places::new(limits.open_requests),
        }
    }

    /// The request is open until its place is dropped. A refused one is not counted.
    pub(crate) fn admit(&self, caller: &Principal, now: Instant) -> Result<Place<()>, Reason> {
        let name = caller.under.as_ref().map_or(&caller.name, |under| &under.by);
        let identity = format!("{} {name}", caller.tenant);
        let place = self.open.take((), identity.clone()).ok_or_else(|| {
            let limit = self.open.limit();
            let message = format!("you have your share of this node's {limit} open requests");
            Code::TooManyRequests.because(message)
        })?;
        let mut paid_until = self.paid_until.lock();
        let paid_until = paid_until.entry(identity).or_insert(now);
        let with_this_one = now.max(*paid_until) + SECOND / self.rate.get();
        if with_this_one > now + SECOND {
            let message = format!("an identity may send {} requests a second", self.rate);
            return Err(Code::RateLimited.because(message));
        }
        *paid_until = with_this_one;
        Ok(place)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As many places as `name` can get at one moment.
    fn flood(gate: &Gate, name: &str, now: Instant) -> Vec<Place<()>> {
        let caller = Principal::new("acme", name);
        (0..1000).filter_map(|_| gate.admit(&caller, now).ok()).collect()
    }

    #[test]
    fn each_identity_earns_its_rate_and_saves_up_one_second() {
        let requests_per_second = 10.try_into().unwrap();
        let (gate, start) =
            (Gate::new(Limits { requests_per_second, ..<_>::default() }), Instant::now());
        let admitted =
            |name, millis| flood(&gate, name, start + Duration::from_millis(millis)).len();
        assert_eq!([0, 99, 100, 450, 60_000].map(|at| admitted("agent", at)), [10, 0, 1, 3, 10]);
        assert_eq!(admitted("ops", 60_000), 10);
    }

    #[test]
    fn a_full_node_still_gives_each_newcomer_an_equal_share() {
        let open_requests = 12.try_into().unwrap();
        let (gate, now) = (Gate::new(Limits { open_requests, ..<_>::default() }), Instant::now());
        let held = Vec::from_iter(('a'..='n').map(|name| flood(&gate, &name.to_string(), now)));
        assert_eq!(
            Vec::from_iter(held.iter().map(Vec::len)),
            [12, 6, 4, 3, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1]
        );
        drop(held);
        assert_eq!(flood(&gate, "n", now).len(), 12);
    }
}
