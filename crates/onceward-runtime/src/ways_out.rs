//! What people can do about an UNKNOWN, and about a break-glass afterwards.

use std::time::Duration;

use onceward_core::{
    Reads, Reason, Snapshot, Uuid, Writes,
    api::OperationView,
    operation::{self, Commit, Operation, Seen, Work},
    rules::{Principal, Rules},
};

use crate::{OperationQuery, Runtime, claim::Case};

impl Runtime {
    /// Makes a fence for the operation `id`, and waits up to `wait` for it. Once the fence has an
    /// outcome, the fenced operation shows what follows from it.
    pub async fn fence(
        &self,
        caller: &Principal,
        id: Uuid,
        wait: Duration,
    ) -> Result<OperationView, Reason> {
        let fenced = self.find(caller, id).await?;
        let operation = fenced.fence((self.new_id)(), caller, &self.rules)?;
        let case = Case::new(operation, Some(fenced.into()));
        let fence = self.follow(self.advance(case).await?.operation, None, wait).await?;
        if fence.operation.state.is_settled() {
            let fenced = self.load(id).await?.filter(|fenced| fenced.work() == Work::Reconcile);
            if let Some(fenced) = fenced
                && let Err(reason) = self.reconcile(&fenced).await
            {
                tracing::warn!(operation = %id, %reason, "left for the scheduler");
            }
        }
        Ok(fence)
    }

    /// Adds the caller's signature to the release of an UNKNOWN's slot.
    pub async fn release(
        &self,
        caller: &Principal,
        id: Uuid,
        reason: String,
    ) -> Result<OperationView, Reason> {
        self.remark_on(caller, id, reason, operation::sign_release).await
    }

    /// Records the caller's review of a break-glass operation.
    pub async fn acknowledge(
        &self,
        caller: &Principal,
        id: Uuid,
        reason: String,
    ) -> Result<OperationView, Reason> {
        self.remark_on(caller, id, reason, operation::acknowledge).await
    }

    async fn remark_on(
        &self,
        caller: &Principal,
        id: Uuid,
        reason: String,
        decide: fn(&Rules, Snapshot, &Principal, String) -> Result<Writes, Reason>,
    ) -> Result<OperationView, Reason> {
        let (reads, person) = (self.find(caller, id).await?.reads(), caller.clone());
        let decide =
            move |rules: &Rules, snapshot| Ok((decide(rules, snapshot, &person, reason)?, ()));
        self.try_transact(reads, decide).await?;
        self.operation(caller, id, Duration::ZERO).await
    }

    pub(crate) async fn see_fence(
        &self,
        fence: &Operation,
        fenced: &Operation,
    ) -> Result<Seen, Reason> {
        let (adapter, attempt) = (self.witness_of(fenced)?, fenced.attempt_to_fence()?);
        let (plan, draft) = adapter.fence(fenced, attempt, fence, (self.new_id)()).await?;
        let slot = fenced.command.as_ref().map(|command| command.slot.clone());
        Ok(Seen { slot: slot.unwrap_or_default(), plan: Ok(plan), draft: Some(draft) })
    }

    /// Tells `operation` of a fence that has committed, and says whether there was one. It looks
    /// on every reconciliation, so a crash after a fence's commit loses nothing.
    pub(crate) async fn heed_fences(&self, operation: &Operation) -> Result<bool, Reason> {
        if operation.attempt_to_fence().is_err() {
            return Ok(false);
        }
        let query = OperationQuery { fences: Some(operation.id), ..OperationQuery::default() };
        let mut fences = self.all_operations(query).await?.into_iter();
        let Some(fence) = fences.find(|fence| fence.state.commit == Commit::Committed) else {
            return Ok(false);
        };
        let heed = move |_: &Rules, snapshot| {
            let writes = operation::heed_fence(snapshot, &fence);
            let is_news = writes.operation.is_some();
            (writes, is_news)
        };
        Ok(self.transact(operation.reads(), heed).await?)
    }

    /// Once work on a fence has settled it, has the operation that it fences looked at again.
    pub(crate) async fn wake_fenced(&self, fence: &Operation) -> Result<(), Reason> {
        let Some(fenced) = fence.fences else { return Ok(()) };
        if !self.load(fence.id).await?.is_some_and(|fence| fence.state.is_settled()) {
            return Ok(());
        }
        let wake = |snapshot| operation::request_check(snapshot, None);
        Ok(self.apply(Reads::operation(fenced), wake).await?)
    }
}
