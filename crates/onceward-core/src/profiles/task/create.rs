//! Creating a task, once for each key.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use uuid::Uuid;

use super::{Task, TaskRequest, TaskStatus};
use crate::{
    Code, Digest, GrantKey, Reads, Reason, Snapshot, Writes,
    agents::{Installation, Origin},
    grant::{self, Charge, Grant, Spend},
    ledger::Head,
    profiles::{
        Bond, KeyUse, borrowed, check_parties, check_units, end_within, find, ledgered::Edit,
        lender, mandate::Mandate,
    },
    record::Kind,
    rules::{Principal, Rules, Tenant},
};

impl TaskRequest {
    /// An installed agent has its keys apart for each chain of callers that it serves.
    fn key(&self, caller: &Principal) -> Digest {
        Digest::of(
            "onceward/task-key/v1",
            &[caller.callers(), vec![self.idempotency_key.clone()]].concat(),
        )
    }

    /// What the decision needs, going by what has been read so far.
    pub fn reads(&self, caller: &Principal, known: &Snapshot) -> Reads {
        let made = known.records.get::<KeyUse>(self.key(caller)).and_then(|used| used.made);
        let named = known.grants.iter().find(|grant| grant.id == self.grant_ref);
        let mandates = known.grants.iter().filter_map(|grant| match grant.bond {
            Some(Bond::Mandate(id)) => Some(Mandate::key(&caller.tenant, id)),
            _ => None,
        });
        let mut reads =
            caller.origin.as_ref().map(|it| it.reads(&caller.tenant)).unwrap_or_default();
        reads.records.extend(mandates.chain([KeyUse::key(&caller.tenant, self.key(caller))]));
        reads.consults.extend(made.map(|(id, _)| Task::key(&caller.tenant, id)));
        reads.grants = GrantKey::Ids(named.map_or(vec![self.grant_ref], |grant| grant.lineage()));
        reads
    }

    /// Makes the task and its grant, or gives the task that the key has made.
    pub fn create(
        &self,
        rules: &Rules,
        snapshot: &Snapshot,
        caller: &Principal,
        [id, grant]: [Uuid; 2],
    ) -> Result<(Writes, Task), Reason> {
        rules.check_active(snapshot.configuration)?;
        self.check()?;
        let (key, digest, now) =
            (self.key(caller), Digest::of("onceward/task/v1", self), snapshot.now);
        if let Some((earlier, asked)) =
            snapshot.records.get::<KeyUse>(key).and_then(|used| used.made)
        {
            if asked != digest {
                let message = format!("the key belongs to task {earlier}, whose request differs");
                return Err(Code::IdempotencyConflict.because(message));
            }
            return Ok((Writes::default(), find::<Task>(&snapshot.records, earlier)?.clone()));
        }

        let (tenant, mut workers) = (rules.tenant(&caller.tenant)?, self.workers.clone());
        let origin = caller.origin.as_deref();
        let parent = match origin {
            Some(origin) => installed_lender(snapshot, caller, origin, tenant, &mut workers)?,
            None => lender(snapshot, caller, tenant, ("workers", &mut workers))?,
        };
        check_units("limits.spend", &self.limits.spend, &snapshot.grants, tenant)?;
        check_units("contract.price", &self.contract.price, &snapshot.grants, tenant)?;
        let deadline = end_within(Some(parent), now, self.retry.deadline);
        let grant =
            borrowed(grant, Bond::Task(id), caller, parent, self.limits.clone(), [now, deadline]);
        let task = Task {
            id,
            tenant: caller.tenant.clone(),
            queue: self.queue.clone(),
            created_by: caller.name.clone(),
            origin: origin.cloned(),
            idempotency_key: self.idempotency_key.clone(),
            workers,
            grants: grant.lineage(),
            lenders: snapshot.grants.iter().map(|grant| grant.holder.clone()).collect(),
            retry: self.retry.clone(),
            contract: self.contract.clone(),
            status: TaskStatus::Queued,
            lease: None,
            ready_at: now,
            checkpoints: 0,
            checkpoint: None,
            last_failure: None,
            reason: None,
            charged: None,
            input: self.input.clone(),
            result: Value::Null,
            message: None,
            created_at: now,
            deadline,
            settled_at: None,
            erase_at: None,
            head: Head::default(),
        };
        let data = json!({
            "queue": task.queue, "workers": task.workers, "grant": grant.id, "retry": task.retry,
            "contract": task.contract,
        });
        let mut edit = Edit::create(task, grant, snapshot);
        edit.hold_price()?;
        for mandate in snapshot.records.all::<Mandate>() {
            mandate.lend_to(&edit.it, snapshot, &mut edit.writes)?;
        }
        edit.record("created", Some(&caller.name), data);
        if let Some(origin) = origin {
            edit.writes.records.push(origin.root(&snapshot.records)?.with_another_task()?.into());
            edit.record("traced", Some(&caller.name), json!({ "origin": origin }));
        }
        let used = KeyUse {
            tenant: caller.tenant.clone(),
            key,
            made: Some((id, digest)),
            expires_at: None,
        };
        edit.writes.records.push(used.into());
        Ok(edit.finish())
    }
}

/// The last grant of the snapshot's chain, if an installed agent may have `workers` work under it.
/// The agent cannot delegate, so they are among those that its installation names.
fn installed_lender<'a>(
    snapshot: &'a Snapshot,
    caller: &Principal,
    origin: &Origin,
    tenant: &Tenant,
    workers: &mut BTreeSet<String>,
) -> Result<&'a Grant, Reason> {
    let Snapshot { records, grants: chain, now, .. } = snapshot;
    origin.check_running(records, tenant, *now)?;
    let parent = grant::visible(chain, caller, tenant)?;
    if parent.holder != caller.name || parent.terms.scope.operations.is_empty() {
        return Err(Code::Forbidden.because("grantRef: name a grant of yours that has operations"));
    }
    let bonds = || chain.iter().filter_map(|grant| grant.bond);
    origin.cause.iter().try_for_each(|cause| cause.check_within(bonds()))?;
    if workers.is_empty() {
        workers.clone_from(&find::<Installation>(records, origin.callee.installation_id)?.workers);
    }
    if workers.is_empty() {
        let message =
            format!("{} was installed with no workers, so it queues no task", caller.name);
        return Err(Code::DelegationForbidden.because(message));
    }
    workers.iter().try_for_each(|worker| origin.check_worker(worker, records))?;
    check_parties("workers", workers, tenant)?;
    grant::check_live(chain, tenant, *now).map(|()| parent)
}

impl Edit<Task> {
    /// The task's own limits are for its operations, so only the grants above it pay.
    fn fees(&self, spend: &Spend) -> Vec<Charge> {
        let (operation, at) = (self.it.id, self.it.created_at);
        let payers = self.it.grants.split_last().map_or(&[][..], |(_, above)| above);
        let fee = |&grant| Charge { grant, operation, at, spend: spend.clone(), is_fee: true };
        payers.iter().filter(|_| !self.it.contract.price.is_empty()).map(fee).collect()
    }

    /// Held from the start, so that no number of tasks can pass a budget.
    fn hold_price(&mut self) -> Result<(), Reason> {
        self.writes.charged = self.fees(&self.it.contract.price);
        for (grant, fee) in self.chain.iter_mut().zip(&self.writes.charged) {
            grant.charge_fee(fee)?;
            self.writes.grants.push(grant.clone());
        }
        Ok(())
    }

    /// Keeps `owed` of the price that is held, and returns the rest.
    pub(super) fn charge(&mut self, owed: Spend) {
        if owed != self.it.contract.price {
            (self.writes.refunded, self.writes.charged) =
                (self.fees(&self.it.contract.price), self.fees(&owed));
            for (grant, (fee, less)) in
                self.chain.iter_mut().zip(self.writes.refunded.iter().zip(&self.writes.charged))
            {
                grant.reduce_fee(fee, less);
                self.writes.grants.push(grant.clone());
            }
        }
        self.it.charged = Some(owed);
    }
}
