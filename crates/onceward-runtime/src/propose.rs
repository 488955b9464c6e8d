//! Takes in a proposal.

use std::{sync::Arc, time::Duration};

use onceward_core::{
    Code, Digest, GrantKey, OperationKey, Reads, Reason, Snapshot, Uuid,
    api::OperationView,
    grant,
    operation::{Choice, Operation, Proposal},
    rules::Principal,
};
use tokio::sync::{Mutex, OwnedMutexGuard, oneshot};

use crate::{
    Runtime,
    claim::{Advanced, Case},
};

/// Reading the baseline before storing anything lets an unreviewed operation be admitted and
/// claimed in one commit. A target slower than this is left to a worker.
const FIRST_LOOK: Duration = Duration::from_secs(2);

pub struct Proposed {
    pub operation: OperationView,
    /// False for a replay.
    pub is_new: bool,
}

type Answer = Result<(Arc<Operation>, bool), Reason>;

impl Runtime {
    /// Stores the proposal, or finds the operation that its key already names. Then waits up to
    /// `wait` for it to settle or to need a person.
    pub async fn propose(
        self: &Arc<Self>,
        caller: &Principal,
        proposal: Proposal,
        wait: Duration,
    ) -> Result<Proposed, Reason> {
        self.submit(caller, proposal, Choice::Refuse, wait).await
    }

    pub(crate) async fn submit(
        self: &Arc<Self>,
        caller: &Principal,
        proposal: Proposal,
        choice: Choice,
        wait: Duration,
    ) -> Result<Proposed, Reason> {
        let started = tokio::time::Instant::now();
        let (id, drain_waits) = ((self.new_id)(), self.tasks.token());
        let signal = self.signals.get(id);
        let key = (caller.tenant.clone(), caller.name.clone(), proposal.idempotency_key.clone());
        let key_turn = self.keys.get(key).lock_owned().await;
        let (operation, is_new) = match self.open(id, caller, proposal, choice).await? {
            Opened::Replay(operation) => {
                drop((key_turn, drain_waits));
                (operation, false)
            }
            // A caller who hangs up ends what has only read, but must not strand a claim.
            Opened::New(case, snapshot) => {
                let (sender, answered) = oneshot::channel();
                let answer = |answer| _ = sender.send(answer);
                self.tasks.spawn(self.clone().take_in(case, snapshot, key_turn, answer));
                drop(drain_waits);
                let lost = |_| Code::StoreUnavailable.because("the proposal's worker stopped");
                answered.await.map_err(lost)??
            }
        };
        let operation = self
            .follow(operation, is_new.then_some(signal), wait.saturating_sub(started.elapsed()))
            .await?;
        Ok(Proposed { operation, is_new })
    }

    async fn take_in(
        self: Arc<Self>,
        mut case: Box<Case>,
        snapshot: Box<Snapshot>,
        key_turn: OwnedMutexGuard<()>,
        answer: impl FnOnce(Answer),
    ) {
        let Operation { id, request_digest, .. } = case.operation;
        let _places = match self.join_backlog(&case.operation) {
            Ok(places) => places,
            Err(reason) => return answer(Err(reason)),
        };
        let _running = self.mark_running(id);
        let adapter = self.adapter_of(&case.operation).ok();
        let turn = self.lane_of(&case.operation).map(Mutex::try_lock_owned);
        let is_queued = matches!(turn, Some(Err(_)));

        let advanced = async {
            self.take_look(&mut case, snapshot, !is_queued, FIRST_LOOK).await?;
            self.check_stored_backlog(&case).await?;
            self.advance(case).await
        };
        let Advanced { operation, claim } = match advanced.await {
            Ok(advanced) => advanced,
            Err(reason) => return answer(Err(reason)),
        };
        drop(key_turn);
        let is_new = operation.id == id;
        let waiting = (is_new && operation.waiting.is_some()).then(|| operation.clone());
        answer(match is_new {
            true => Ok((operation, true)),
            false => replay(Arc::unwrap_or_clone(operation), request_digest).map(|it| (it, false)),
        });

        if let Some((claim, adapter)) = claim.zip(adapter) {
            self.send(claim, adapter.as_ref()).await;
        }
        drop(turn);
        // It joins the lane's queue at once, so that waiting operations keep their order.
        if let Some(operation) = waiting
            && let Err(reason) = Box::pin(self.work_on(Arc::unwrap_or_clone(operation))).await
        {
            tracing::warn!(operation = %id, %reason, "left for the scheduler");
        }
    }

    async fn open(
        &self,
        id: Uuid,
        caller: &Principal,
        proposal: Proposal,
        choice: Choice,
    ) -> Result<Opened, Reason> {
        let tenant = self.rules.tenant(&caller.tenant)?;
        proposal.check_key()?;
        let (tenant_name, name) = (caller.tenant.clone(), caller.name.clone());
        let grants = match proposal.grant_ref {
            Some(id) => GrantKey::Ids(vec![id]),
            None => GrantKey::HeldBy { tenant: tenant_name.clone(), holder: name.clone() },
        };
        let key = proposal.idempotency_key.clone();
        let operation = Some(OperationKey::Idempotency { tenant: tenant_name, actor: name, key });
        let reads = Reads { operation, grants, ..Reads::default() };
        let mut snapshot = Box::new(self.store.read(reads).await?);
        if let Some(operation) = snapshot.operation.take() {
            return replay(operation, proposal.digest()).map(Opened::Replay);
        }

        proposal.check_emergency(caller, tenant)?;
        let kind = proposal.validate(tenant)?;

        // Another's grant leaves no trace on the operation, and the guards refuse an empty chain.
        snapshot
            .grants
            .retain(|grant| grant.tenant == caller.tenant && grant.holder == caller.name);
        let mut chains = self.with_ancestors(std::mem::take(&mut snapshot.grants)).await?;
        let chosen = match proposal.grant_ref {
            _ if proposal.break_glass.is_some() => Ok(Vec::new()),
            Some(_) => Ok(chains.pop().unwrap_or_default()),
            None => {
                chains.retain(|chain| grant::check_live(chain, tenant, snapshot.now).is_ok());
                let witness = proposal.nearest_mandate(&chains);
                proposal.choose(kind, chains, choice).inspect_err(|why| {
                    // Or an agent could keep its overreach out of its feed, by naming no grant.
                    snapshot.grants =
                        witness.filter(|_| why.code == Code::OutOfScope).unwrap_or_default();
                })
            }
        };
        let refusal = chosen.map(|chain| snapshot.grants = chain).err();
        let operation =
            proposal.open([id, (self.new_id)()], caller, tenant, kind, &snapshot.grants);
        let mut case = Box::new(Case { operation, original: None, look: None, refusal });
        let records = case.operation.record_reads();
        if records != Reads::default() {
            snapshot.records = self.store.read(records).await?.records;
        }
        case.original = self.original_of(&case.operation).await?;
        Ok(Opened::New(case, snapshot))
    }
}

enum Opened {
    /// With the snapshot that it was opened on.
    New(Box<Case>, Box<Snapshot>),
    Replay(Arc<Operation>),
}

fn replay(found: Operation, request: Digest) -> Result<Arc<Operation>, Reason> {
    found.replayed_by(request).map(Arc::new)
}
