//! **Claim before send**: the only place that makes a [`Claim`], and the only one that spends it.

use std::{sync::Arc, time::Duration};

use onceward_core::{
    Code, OperationKey, Reason, Writes,
    operation::{self, Attempt, Finding, Look, Operation, Source, Step},
};
use tokio::time::{Instant, sleep, timeout};

use crate::{Adapter, Runtime};

/// The right to send one attempt once.
///
/// Only a committed transaction yields one, nothing can clone it, and
/// [`Adapter::send`](crate::Adapter::send) consumes it.
#[derive(Debug)]
pub struct Claim {
    operation: Arc<Operation>,
    attempt: Box<Attempt>,
}

impl Claim {
    fn on_last_attempt(operation: Arc<Operation>) -> Option<Self> {
        Some(Self { attempt: operation.attempts.last()?.clone().into(), operation })
    }

    pub fn operation(&self) -> &Operation {
        &self.operation
    }

    /// Its `request` is what the store holds, and what must be sent.
    pub fn attempt(&self) -> &Attempt {
        &self.attempt
    }
}

/// What [`Runtime::advance`] is asked to decide. It travels in a box, as operations do here: each is
/// over a kilobyte, and a future has room for every copy that it ever holds.
pub(crate) struct Case {
    /// As it was last read; the transaction reads it again, unless it is new.
    pub(crate) operation: Operation,
    pub(crate) original: Option<Box<Operation>>,
    pub(crate) look: Option<Look>,
    /// Why no grant could be chosen for a new operation.
    pub(crate) refusal: Option<Reason>,
}

impl Case {
    pub(crate) fn new(operation: Operation, original: Option<Box<Operation>>) -> Box<Self> {
        Box::new(Self { operation, original, look: None, refusal: None })
    }
}

pub(crate) struct Advanced {
    /// As it now stands. For a new operation whose key was taken meanwhile, the one that took it.
    pub(crate) operation: Arc<Operation>,
    pub(crate) claim: Option<Claim>,
}

impl Runtime {
    /// Runs the transaction that may claim. If the store does not confirm it, there is no claim
    /// and nobody sends; should it have committed after all, its lease makes it UNKNOWN.
    pub(crate) async fn advance(&self, case: Box<Case>) -> Result<Advanced, Reason> {
        let Case { operation: known, look, .. } = &*case;
        let mut reads = known.reads();
        reads.slot = look.as_ref().and_then(|look| look.slot_key(known)).or(reads.slot);
        if known.head.sequence == 0 {
            reads.operation = Some(key_of(known));
        }
        let decided = self.transact(reads, move |rules, snapshot| {
            let Case { operation: known, original, look, refusal } = *case;
            // The look and the slot were chosen for `known`, so a moved operation is left as it is.
            let (read_at, stored) = ((known.id, known.head), snapshot.operation.clone());
            let current = stored.unwrap_or(known);
            if (current.id, current.head) != read_at {
                return (Writes::default(), Ok((Arc::new(current), Step::Rest)));
            }
            let original = original.as_deref();
            match operation::advance(rules, snapshot, current.clone(), original, look, refusal) {
                Ok((writes, step)) => {
                    let operation = writes.operation.clone().unwrap_or(current);
                    (writes, Ok((Arc::new(operation), step)))
                }
                Err(reason) => (Writes::default(), Err(reason)),
            }
        });
        let (operation, step) = decided.await??;
        let claim =
            (step == Step::Send).then(|| operation.clone()).and_then(Claim::on_last_attempt);
        Ok(Advanced { operation, claim })
    }

    /// Claims and sends an UNKNOWN operation's request again, if the core allows that now.
    pub(crate) async fn resend(&self, operation: &Operation) -> Result<(), Reason> {
        let Ok(adapter) = self.witness_of(operation) else { return Ok(()) };
        if self.stopping.is_cancelled() {
            return Ok(());
        }
        let (original, id) = (self.original_of(operation).await?, (self.new_id)());
        let decided = self.transact(operation.reads(), move |rules, snapshot| {
            let (writes, claimed) = operation::resend(rules, snapshot, original.as_deref(), id);
            let operation = writes.operation.as_ref().filter(|_| claimed).cloned();
            (writes, operation.map(Arc::new))
        });
        if let Some(claim) = decided.await?.and_then(Claim::on_last_attempt) {
            self.send(claim, adapter.as_ref()).await;
        }
        Ok(())
    }

    /// Sends the claimed attempt and records what came of it.
    pub(crate) async fn send(&self, claim: Claim, adapter: &dyn Adapter) {
        let (reads, attempt) = (claim.operation.reads(), claim.attempt.id);
        let limit = self.rules.dispatch.timeout;
        let report = timeout(limit.into(), adapter.send(claim)).await.unwrap_or_else(|_| {
            Finding::unknown(
                Code::ReplyTimeout.because(format!("the target gave no reply in {limit}")),
            )
            .into()
        });

        // The reply may be the only evidence there will ever be, so it outwaits a store's restart.
        let give_up = Instant::now() + Duration::from_secs(600);
        loop {
            let report = report.clone();
            let settle =
                move |snapshot| operation::settle(snapshot, attempt, Source::Reply, report);
            let Err(error) = self.apply(reads.clone(), settle).await else { return };
            tracing::error!(%attempt, %error, "cannot record a reply");
            if Instant::now() > give_up {
                return;
            }
            sleep(Duration::from_secs(1)).await;
        }
    }
}

fn key_of(operation: &Operation) -> OperationKey {
    let Operation { tenant, actor, idempotency_key: key, .. } = operation;
    OperationKey::Idempotency { tenant: tenant.clone(), actor: actor.clone(), key: key.clone() }
}
