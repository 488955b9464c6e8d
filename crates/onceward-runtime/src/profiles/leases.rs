//! Leasing tasks, and the proof with which a worker acts.

use std::time::Duration;

use onceward_core::{
    Code, Reads, Reason, Span, Time, Uuid,
    agents::{Origin, check_id},
    profiles::{
        Bond, Under,
        task::{self, Task},
        wire::{Assignment, DEFAULT_LEASE, LeaseRequest, Proven},
    },
    record::Kind,
    rules::{Principal, Rules},
};
use onceward_evidence::Jwt;
use serde::{Deserialize, Serialize};

use crate::{RecordQuery, Runtime};

const PROOF: &str = "onceward-lease+jwt";
/// How many ready tasks each pass tries. A later one gets past those that are frozen.
const PASSES: [u32; 3] = [8, 64, 512];

/// The server goes by the task's record, so a proof outlasts `expires_at` if its lease is renewed.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Proof {
    tenant: String,
    task_id: Uuid,
    worker: String,
    epoch: u64,
    issued_at: Time,
    expires_at: Time,
    allowed_checkpoint: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    origin: Option<Origin>,
}

impl Runtime {
    /// Leases the task that has been ready for longest, waiting up to `wait` for one.
    pub async fn lease(
        &self,
        caller: &Principal,
        queue: &str,
        request: LeaseRequest,
        wait: Duration,
    ) -> Result<Option<Assignment>, Reason> {
        let duration = request.duration.unwrap_or(DEFAULT_LEASE);
        check_id("queue", queue).and_then(|()| task::check_duration(duration))?;
        let leased = match request.task_id {
            Some(id) => {
                let known = self.stored::<Task>(caller, id).await?;
                let task = known.get::<Task>(id).filter(|task| task.queue == queue);
                let reads = task.map(Task::reads_to_lease).unwrap_or_default();
                Some(self.lease_one(caller, id, reads, duration).await?)
            }
            None => {
                let look = || self.lease_any(caller, queue, duration);
                self.await_in((&caller.tenant, queue), wait, look, Option::is_some).await?
            }
        };
        Ok(leased.and_then(|task| self.assignment(task)))
    }

    async fn lease_any(
        &self,
        caller: &Principal,
        queue: &str,
        duration: Span,
    ) -> Result<Option<Task>, Reason> {
        let mut frozen = None;
        for limit in PASSES {
            let query = RecordQuery {
                kind: Task::KIND,
                tenant: Some(caller.tenant.clone()),
                folder: Some(queue.into()),
                words: Some(vec![Task::open_to(&caller.name)]),
                ready_by: Some(self.now().await?),
                limit,
                ..RecordQuery::default()
            };
            let ready = self.store.records(query).await?;
            for task in ready.all::<Task>() {
                match self.lease_one(caller, task.id, task.reads_to_lease(), duration).await {
                    Ok(leased) => return Ok(Some(leased)),
                    Err(why) if why.code == Code::Frozen => frozen = Some(why),
                    Err(why)
                        if [Code::StoreUnavailable, Code::ConfigurationStale]
                            .contains(&why.code) =>
                    {
                        return Err(why);
                    }
                    // Another worker was quicker, or it has ended.
                    Err(_) => {}
                }
            }
            if ready.0.len() < limit as usize {
                break;
            }
        }
        frozen.map_or(Ok(None), Err)
    }

    async fn lease_one(
        &self,
        caller: &Principal,
        id: Uuid,
        reads: Reads,
        duration: Span,
    ) -> Result<Task, Reason> {
        let worker = caller.clone();
        self.transact(reads, move |rules, snapshot| {
            task::lease(rules, &snapshot, &worker, id, duration)
        })
        .await?
    }

    fn assignment(&self, task: Task) -> Option<Assignment> {
        let Task { id: task_id, tenant, origin, lease, checkpoints, input, checkpoint, .. } = task;
        let task::WorkLease { worker, issued_at, lease } = lease?;
        let (epoch, expires_at, allowed_checkpoint) =
            (lease.epoch, lease.expires_at, checkpoints + 1);
        let claims = Proof {
            tenant,
            task_id,
            worker,
            epoch,
            issued_at,
            expires_at,
            allowed_checkpoint,
            origin,
        };
        let (proof, worker) = (Jwt::sign(PROOF, &claims, &self.signing_key), claims.worker);
        Some(Assignment {
            task_id,
            worker,
            epoch,
            issued_at,
            expires_at,
            allowed_checkpoint,
            proof,
            input,
            checkpoint,
        })
    }

    /// Takes a worker's report. Its proof is in `proven`, or else is how the caller authenticated.
    pub async fn report(
        &self,
        caller: &Principal,
        id: Uuid,
        proven: Proven,
    ) -> Result<Task, Reason> {
        let Proven { epoch, proof, report } = proven;
        let known = self.stored::<Task>(caller, id).await?;
        let reads = known.get::<Task>(id).map(Task::reads_to_lease).unwrap_or_default();
        let prover = match &proof {
            Some(proof) => self.prover(proof).await?.filter(|it| it.tenant == caller.tenant),
            None => Some(caller.clone()),
        };
        let is_ours = |under: &Under| {
            let is_callers =
                caller.under.as_deref().map_or(under.by == caller.name, |own| own == under);
            is_callers
                && under.bond == Bond::Task(id)
                && epoch.is_none_or(|epoch| epoch == under.epoch)
        };
        let Some(under) = prover.and_then(|prover| prover.under).filter(|under| is_ours(under))
        else {
            self.task(caller, id, Duration::ZERO).await?;
            return Err(Code::StaleEpoch
                .because("`epoch` and `proof` are not those of a lease of yours on this task"));
        };
        let tenant = caller.tenant.clone();
        let report =
            move |rules: &Rules, snapshot| task::report(rules, &snapshot, &tenant, &under, report);
        let task = self.try_transact(reads, report).await?;
        self.clear_after(&task.clone().into()).await;
        Ok(task)
    }

    /// The task in whose name `token` acts, or `None` if it is no lease's proof. The worker is not
    /// authenticated until [`Self::check_caller`] has passed.
    pub async fn prover(&self, token: &str) -> Result<Option<Principal>, Reason> {
        let Some(jwt) = Jwt::read(PROOF, token) else { return Ok(None) };
        Ok(self.claims(&jwt).await?.map(
            |Proof { tenant, task_id, worker, epoch, origin, .. }| {
                Under {
                    bond: Bond::Task(task_id),
                    by: worker,
                    epoch,
                    lock: None,
                    queued_in: origin,
                }
                .principal(tenant)
            },
        ))
    }

    /// [`Self::check_current`], and for a worker, that its lease is the live one.
    pub async fn check_caller(&self, caller: &Principal) -> Result<(), Reason> {
        let Some(under) = &caller.under else { return self.check_current().await };
        let snapshot =
            self.store.read(Reads::records([Task::key(&caller.tenant, under.bond.id())])).await?;
        self.rules.check_active(snapshot.configuration)?;
        let gone =
            || Code::Unauthenticated.because(format!("{} is no longer registered", under.by));
        self.rules.tenant(&caller.tenant)?.identity(&under.by).ok_or_else(gone)?;
        under.check_current(&snapshot.records, snapshot.now)
    }
}
