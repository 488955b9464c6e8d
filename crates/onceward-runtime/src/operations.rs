//! Reading, following and reviewing operations.

use std::{collections::HashMap, time::Duration};

use onceward_core::{
    Reads, Reason, Snapshot, Uuid, Writes,
    api::{OperationFilter, OperationView, Page},
    ledger::Event,
    operation::{self, CommitRequest, Endorsement, Operation},
    rules::{Principal, Rules},
};

use crate::{OperationQuery, Runtime, StoreError, paging};

impl Runtime {
    /// Waits up to `wait` for the operation to settle or to need a person.
    pub async fn operation(
        &self,
        caller: &Principal,
        id: Uuid,
        wait: Duration,
    ) -> Result<OperationView, Reason> {
        self.follow(self.find(caller, id).await?.into(), None, wait).await
    }

    /// Overseers list the tenant's operations; everyone else lists their own.
    pub async fn operations(
        &self,
        caller: &Principal,
        filter: OperationFilter,
    ) -> Result<Page<OperationView>, Reason> {
        let OperationFilter {
            lifecycle, actor, enrollment, idempotency_key, cursor, limit, ..
        } = filter;
        let texts =
            [("actor", &actor), ("enrollment", &enrollment), ("idempotencyKey", &idempotency_key)];
        let size = paging::size(limit, &texts)?;
        let actor = match actor {
            _ if self.rules.tenant(&caller.tenant)?.is_overseer(&caller.name) => actor,
            Some(other) if other != caller.name => {
                return Ok(Page { items: Vec::new(), next_cursor: None });
            }
            _ => Some(caller.name.clone()),
        };
        let query = OperationQuery {
            tenant: Some(caller.tenant.clone()),
            unacknowledged_in: (filter.unacknowledged == Some(true)).then(|| caller.tenant.clone()),
            actor,
            enrollment,
            idempotency_key,
            lifecycle,
            before: cursor,
            limit: size + 1,
            ..OperationQuery::default()
        };
        let operations = self.store.operations(query).await?;
        let mut events = self.events_of(operations.iter().map(|operation| operation.id)).await?;
        let views = operations.into_iter().map(|operation| {
            let events = events.remove(&operation.id).unwrap_or_default();
            OperationView::new(operation, events)
        });
        Ok(paging::page(views.collect(), size, |view| view.operation.id.to_string()))
    }

    /// Adds the caller's approval of what it was shown, then waits as [`Self::operation`] does.
    pub async fn approve(
        &self,
        caller: &Principal,
        id: Uuid,
        given: impl Into<Endorsement>,
        wait: Duration,
    ) -> Result<OperationView, Reason> {
        self.review(caller, id, given.into(), operation::approve).await?;
        self.operation(caller, id, wait).await
    }

    /// Lets a prepared operation go on, then waits as [`Self::operation`] does.
    pub async fn commit(
        &self,
        caller: &Principal,
        id: Uuid,
        request: CommitRequest,
        wait: Duration,
    ) -> Result<OperationView, Reason> {
        self.review(caller, id, request, operation::commit).await?;
        self.operation(caller, id, wait).await
    }

    pub async fn reject(
        &self,
        caller: &Principal,
        id: Uuid,
        reason: String,
    ) -> Result<OperationView, Reason> {
        self.review(caller, id, reason, operation::reject).await?;
        self.operation(caller, id, Duration::ZERO).await
    }

    /// Queues a reading of the target: of its history for an UNKNOWN, of its state after a commit.
    pub async fn request_check(
        &self,
        caller: &Principal,
        id: Uuid,
    ) -> Result<OperationView, Reason> {
        self.find(caller, id).await?;
        let asker = caller.clone();
        self.apply(Reads::operation(id), move |snapshot| {
            operation::request_check(snapshot, Some(&asker))
        })
        .await?;
        self.operation(caller, id, Duration::ZERO).await
    }

    async fn review<T: Send + 'static>(
        &self,
        caller: &Principal,
        id: Uuid,
        said: T,
        decide: fn(&Rules, Snapshot, Option<&Operation>, &Principal, T) -> Reviewed,
    ) -> Result<(), Reason> {
        let operation = self.find(caller, id).await?;
        let (original, caller) = (self.original_of(&operation).await?, caller.clone());
        let decide = move |rules: &Rules, snapshot| {
            decide(rules, snapshot, original.as_deref(), &caller, said)
        };
        self.transact(operation.reads(), decide).await?
    }

    pub(crate) async fn find(&self, caller: &Principal, id: Uuid) -> Result<Operation, Reason> {
        let found = self.load(id).await?;
        match &found {
            Some(operation) if self.is_party_to(caller, operation).await? => Ok(operation.clone()),
            _ => Operation::visible(found, caller, &self.rules),
        }
    }

    pub(crate) async fn events_of(
        &self,
        subjects: impl Iterator<Item = Uuid>,
    ) -> Result<HashMap<Uuid, Vec<Event>>, StoreError> {
        let mut by_subject = HashMap::<_, Vec<_>>::new();
        for event in self.store.events(subjects.collect()).await? {
            by_subject.entry(event.subject).or_default().push(event);
        }
        Ok(by_subject)
    }

    /// Every page of `query`, which should select only unsettled operations.
    pub(crate) async fn all_operations(
        &self,
        query: OperationQuery,
    ) -> Result<Vec<Operation>, StoreError> {
        let mut all = Vec::<Operation>::new();
        loop {
            let before = all.last().map(|operation| operation.id);
            let query = OperationQuery { before, limit: paging::BATCH, ..query.clone() };
            let batch = self.store.operations(query).await?;
            let is_last = batch.len() < paging::BATCH as usize;
            all.extend(batch);
            if is_last {
                return Ok(all);
            }
        }
    }
}

type Reviewed = (Writes, Result<(), Reason>);
