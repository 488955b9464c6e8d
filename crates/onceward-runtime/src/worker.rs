//! The next piece of work on one operation.

use std::{sync::Arc, time::Duration};

use onceward_core::{
    Code, OperationKey, Reads, Reason, Snapshot,
    operation::{self, Finding, Lifecycle, Look, Operation, Seen, Source, Step, Work},
};
use serde_json::Value;
use tokio::sync::Mutex;

use crate::{Adapter, OperationQuery, Runtime, Subject, claim::Case};

impl Runtime {
    pub(crate) async fn work_on(&self, operation: Operation) -> Result<(), Reason> {
        match operation.work() {
            Work::Advance => self.carry_forward(operation).await,
            Work::Interrupt => self.interrupt(&operation, false).await,
            Work::Reconcile => self.reconcile(&operation).await,
            Work::Observe => self.observe(&operation).await,
            Work::Nothing => Ok(()),
        }
    }

    async fn carry_forward(&self, mut operation: Operation) -> Result<(), Reason> {
        let is_resting = operation.awaits_someone();
        let adapter = self.adapter_of(&operation).ok();
        let turn = match self.lane_of(&operation).filter(|_| !is_resting) {
            Some(lane) => {
                Some(self.in_time(Duration::MAX, async { Ok(lane.lock_owned().await) }).await)
            }
            None => None,
        };
        // Without its turn it reads nothing, but the guards, the slot and its expiry still decide.
        let has_turn = !matches!(turn, Some(Err(_)));
        // It keeps its turn from one attempt to the next, since it still holds the slot.
        while !self.stopping.is_cancelled() {
            let (id, original) = (operation.id, self.original_of(&operation).await?);
            let snapshot = Box::new(self.store.read(operation.reads()).await?);
            let mut case = Case::new(operation.clone(), original);
            self.take_look(&mut case, snapshot, has_turn, Duration::MAX).await?;
            let Some((claim, adapter)) = self.advance(case).await?.claim.zip(adapter) else {
                break;
            };
            self.send(claim, adapter.as_ref()).await;
            match self.load(id).await?.filter(|sent| sent.work() == Work::Advance) {
                Some(outrun) => operation = outrun,
                None => break,
            }
        }
        self.wake_fenced(&operation).await
    }

    /// Reads the target for `case`, unless a rehearsal of the decision shows that it will not get
    /// that far: what the guards refuse causes no request at all.
    pub(crate) async fn take_look(
        &self,
        case: &mut Case,
        snapshot: Box<Snapshot>,
        has_turn: bool,
        limit: Duration,
    ) -> Result<(), Reason> {
        let Case { operation, original, refusal, .. } = &*case;
        let since = snapshot.now;
        let (original, refusal) = (original.as_deref(), refusal.clone());
        let step =
            operation::rehearse(&self.rules, *snapshot, operation.clone(), original, refusal)?;
        let Step::Look { claimable } = step else { return Ok(()) };

        let adapter = self.adapter_of(operation)?;
        let seen = if has_turn {
            self.in_time(limit, Box::pin(self.see(case, adapter.as_ref(), claimable))).await
        } else {
            Err(Code::ResourceBusy.because("it is queued behind another operation on this target"))
        };
        case.look =
            Some(Look { since, address: adapter.address(self.subject_of(operation)), seen });
        Ok(())
    }

    async fn see(
        &self,
        Case { operation, original, .. }: &Case,
        adapter: &dyn Adapter,
        claimable: bool,
    ) -> Result<Seen, Reason> {
        if let Some(fenced) = original.as_ref().filter(|_| operation.fences.is_some()) {
            return self.see_fence(operation, fenced).await;
        }
        let subject = self.subject_of(operation);
        let (reading, options) = (adapter.read(subject).await?, subject.options);
        let plan = match original {
            Some(original) => adapter.plan_compensation(operation, original, options, &reading),
            None => adapter.plan(operation, options, &reading),
        };

        // **Exact review**: an attempt is only ever made from a plan that equals the stored one.
        let sendable = plan.as_ref().ok().filter(|plan| {
            let unmoved = operation.command.as_ref().is_none_or(|fixed| fixed.plan == **plan);
            claimable && unmoved && !operation.is_satisfied_by(plan)
        });
        let draft = match sendable {
            Some(plan) => Some(adapter.prepare(operation, plan, &reading, (self.new_id)()).await?),
            None => None,
        };
        Ok(Seen { slot: reading.slot, plan, draft })
    }

    async fn interrupt(&self, operation: &Operation, worker_is_gone: bool) -> Result<(), Reason> {
        let interrupt = move |snapshot| operation::interrupt(snapshot, worker_is_gone);
        Ok(self.apply(operation.reads(), interrupt).await?)
    }

    /// With the store to itself, a starting node need not wait for its predecessor's leases while
    /// the targets' history runs out.
    pub(crate) async fn interrupt_orphans(&self) -> Result<(), Reason> {
        let lifecycle = Some(Lifecycle::DispatchRecorded);
        for orphan in self.all_operations(OperationQuery { lifecycle, ..<_>::default() }).await? {
            self.interrupt(&orphan, true).await?;
        }
        Ok(())
    }

    pub(crate) async fn reconcile(&self, operation: &Operation) -> Result<(), Reason> {
        let Some(attempt) = operation.attempt_in_doubt() else { return Ok(()) };
        if self.heed_fences(operation).await? {
            return Ok(());
        }
        let read = async { Ok(self.witness_of(operation)?.reconcile(operation, attempt).await) };
        let report = self.in_time(Duration::MAX, read).await.unwrap_or_else(|reason| {
            let message = format!("the target's history cannot be read: {}", reason.message);
            Finding::unknown(Code::EvidenceMissing.because(message)).into()
        });
        let (attempt, source) = (attempt.id, Source::History { due: operation.next_check_at });
        let settle = move |snapshot| operation::settle(snapshot, attempt, source, report);
        self.apply(operation.reads(), settle).await?;
        if operation.behavior.resend_within.is_some() {
            self.resend(operation).await?;
        }
        self.wake_fenced(operation).await
    }

    async fn observe(&self, operation: &Operation) -> Result<(), Reason> {
        let read = async { self.witness_of(operation)?.observe(operation).await };
        let seen = self.in_time(Duration::MAX, read).await;
        let due = operation.next_check_at;
        let reads =
            Reads { operation: Some(OperationKey::Id(operation.id)), ..operation.record_reads() };
        Ok(self.apply(reads, move |snapshot| operation::observe(snapshot, due, seen)).await?)
    }

    pub(crate) fn subject_of<'a>(&'a self, operation: &'a Operation) -> Subject<'a> {
        let Operation { tenant, operation: kind, target, input, .. } = operation;
        let enrolled =
            self.rules.tenants.get(tenant).and_then(|tenant| tenant.enrollment(kind, target));
        let options = enrolled.map_or(&Value::Null, |(_, enrollment)| &enrollment.options);
        Subject { kind, target, input: Some(input), options }
    }

    /// What does not wait for a slot takes no turn.
    pub(crate) fn lane_of(&self, operation: &Operation) -> Option<Arc<Mutex<()>>> {
        let adapter = self.adapter_of(operation).ok().filter(|_| operation.yields())?;
        Some(self.lanes.get(adapter.lane(self.subject_of(operation))))
    }

    pub(crate) fn adapter_of(&self, operation: &Operation) -> Result<&Arc<dyn Adapter>, Reason> {
        match operation.fences {
            Some(_) => self.connection(&operation.tenant, &operation.connection),
            None => self.adapter(&operation.tenant, &operation.operation, &operation.target),
        }
    }

    /// Only the endpoint that was sent to can say what happened there.
    pub(crate) fn witness_of(&self, operation: &Operation) -> Result<&Arc<dyn Adapter>, Reason> {
        let adapter = self.adapter_of(operation)?;
        match &operation.command {
            Some(command) if command.plan.endpoint != adapter.endpoint() => {
                let (then, now) = (&command.plan.endpoint, adapter.endpoint());
                let message =
                    format!("it was sent to {then}, and the connection now leads to {now}");
                Err(Code::TargetUnreachable.because(message))
            }
            _ => Ok(adapter),
        }
    }
}
