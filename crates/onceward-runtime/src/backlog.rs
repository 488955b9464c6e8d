//! Refuses a proposal, before anything is stored, if too many are ahead of it.

use std::num::NonZeroU32;

use onceward_core::{Code, Reason, operation::Operation, profiles::is_actor};

use crate::{
    ConnectionName, Place, Places, Runtime,
    claim::Case,
    places::{Shares, has_room},
};

#[derive(Clone, Copy, Debug)]
pub struct BacklogLimits {
    pub per_connection: NonZeroU32,
    pub per_target: NonZeroU32,
}

impl Default for BacklogLimits {
    fn default() -> Self {
        let limit = |limit| NonZeroU32::new(limit).unwrap_or(NonZeroU32::MIN);
        Self { per_connection: limit(1024), per_target: limit(256) }
    }
}

/// The proposals that this node has taken in and is still carrying.
pub(crate) struct Backlog {
    connections: Places<ConnectionName>,
    lanes: Places<String>,
}

impl Backlog {
    pub(crate) fn new(limits: BacklogLimits) -> Self {
        Self {
            connections: Places::new(limits.per_connection),
            lanes: Places::new(limits.per_target),
        }
    }
}

impl Runtime {
    /// Holds the new operation's places until the result is dropped.
    pub(crate) fn join_backlog(
        &self,
        operation: &Operation,
    ) -> Result<(Place<ConnectionName>, Option<Place<String>>), Reason> {
        let Backlog { connections, lanes } = &self.backlog;
        let acting = operation.under.as_ref().map_or(&operation.actor, |under| &under.by);
        let actor = format!("{} {acting}", operation.tenant);
        let adapter = self.adapter_of(operation).ok().filter(|_| operation.yields());
        let in_lane = adapter.map(|adapter| {
            let place = lanes.take(adapter.lane(self.subject_of(operation)), actor.clone());
            place.ok_or_else(|| full("this target", lanes.limit()))
        });
        let in_lane = in_lane.transpose()?;
        let on_connection = connections.take(ConnectionName::of(operation), actor);
        Ok((on_connection.ok_or_else(|| full("this connection", connections.limit()))?, in_lane))
    }

    /// An operation whose target cannot be read yet waits in the store, where no node holds a place
    /// for it. So those are counted there, which costs the others nothing.
    pub(crate) async fn check_stored_backlog(&self, case: &Case) -> Result<(), Reason> {
        let setback = case.look.as_ref().and_then(|look| look.seen.as_ref().err());
        if !setback
            .is_some_and(|why| matches!(why.code, Code::TargetUnreachable | Code::ResourceBusy))
        {
            return Ok(());
        }
        let (operation, Backlog { connections, lanes }) = (&case.operation, &self.backlog);
        let own = sharer(&operation.actor);
        let admit = |waiting, what, limit| match has_room(&shares(waiting), own, limit) {
            true => Ok(()),
            false => Err(full(what, limit)),
        };
        let for_target = self.store.target_backlog(operation.target_digest()).await?;
        admit(for_target, "this target", lanes.limit())?;
        let for_connection = self.store.backlog(ConnectionName::of(operation)).await?;
        admit(for_connection, "this connection", connections.limit())
    }
}

/// Anyone can make more tasks and sessions, so they all have one share.
fn sharer(actor: &str) -> &str {
    if is_actor(actor) { "" } else { actor }
}

fn shares(by_actor: Shares) -> Shares {
    let mut shares = Shares::new();
    for (actor, count) in by_actor {
        *shares.entry(sharer(&actor).into()).or_default() += count;
    }
    shares
}

fn full(what: &str, limit: NonZeroU32) -> Reason {
    Code::BacklogFull.because(format!("{limit} operations are already waiting for {what}"))
}
