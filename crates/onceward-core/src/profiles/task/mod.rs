//! Tasks: work that outlives connections and processes, and is done under one lease at a time.

mod create;
mod terms;
mod work;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use uuid::Uuid;

pub use self::{
    terms::{Checkpoint, Privacy, Progress, Report, Retry, TaskContract, TaskRequest},
    work::{cancel, check_duration, lease, report},
};
use super::{Bond, Lease, involving, ledgered::Ledgered, not_found, resting_on, with_status};
use crate::{
    Code, GrantKey, Reads, Reason, Time,
    agents::Origin,
    grant::Spend,
    ledger::Head,
    record::{Filed, Filing, Kind, Records, label},
    rules::{Principal, Tenant},
};

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    /// Without an `origin`, also the id of the trace that has its operations.
    pub id: Uuid,
    pub tenant: String,
    pub queue: String,
    pub created_by: String,
    /// The invocation in which an installed agent queued it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    pub idempotency_key: String,
    pub workers: BTreeSet<String>,
    /// Root first. The last is its own.
    pub grants: Vec<Uuid>,
    /// The holders of the others, whose budgets it spends.
    pub lenders: BTreeSet<String>,
    pub retry: Retry,
    pub contract: TaskContract,

    pub status: TaskStatus,
    /// The latest. Its epoch counts the attempts.
    pub lease: Option<WorkLease>,
    /// When it may next be leased, if it is queued.
    pub ready_at: Time,
    pub checkpoints: u64,
    /// The latest.
    pub checkpoint: Option<Checkpoint>,
    /// The code with which the last attempt failed.
    pub last_failure: Option<String>,
    /// Why it did not complete.
    pub reason: Option<Reason>,
    /// What settling it has cost.
    #[schema(value_type = Option<BTreeMap<String, u64>>)]
    pub charged: Option<Spend>,

    /// These three are null for those who may not see them, and once they are erased.
    pub input: Value,
    pub result: Value,
    /// What the worker said of the last failure.
    pub message: Option<String>,

    pub created_at: Time,
    pub deadline: Time,
    pub settled_at: Option<Time>,
    /// When its content will be erased.
    pub erase_at: Option<Time>,
    pub head: Head,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    Queued,
    Leased,
    Completed,
    Failed,
    Canceled,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkLease {
    pub worker: String,
    pub issued_at: Time,
    #[serde(flatten)]
    pub lease: Lease,
}

impl Filed for Task {
    fn tenant(&self) -> &str {
        &self.tenant
    }

    fn name(&self) -> String {
        self.id.to_string()
    }

    fn filing(&self) -> Filing {
        let lease_end = self.lease.as_ref().map(|held| held.lease.expires_at);
        let (ready_at, due_at) = match self.status {
            TaskStatus::Queued => (Some(self.ready_at), Some(self.deadline)),
            TaskStatus::Leased => (lease_end, lease_end),
            _ => (None, self.erase_at),
        };
        let workers = self.workers.iter().filter(|name| self.check_worker(name).is_ok());
        let grants = self.grants.iter().filter(|_| !self.is_settled());
        let words = (self.workers.iter().chain(self.backers()).map(|name| involving(name)))
            .chain(workers.map(|name| Self::open_to(name)))
            .chain(grants.copied().map(resting_on));
        let words = Some(words.chain([with_status(self.status)]).collect());
        let trace = self.origin.as_ref().map(|origin| origin.trace_id);
        Filing { folder: Some(self.queue.clone()), trace, due_at, ready_at, words }
    }
}

impl Ledgered for Task {
    fn id(&self) -> Uuid {
        self.id
    }

    fn head(&mut self) -> &mut Head {
        &mut self.head
    }
}

impl Task {
    /// The word that finds the tasks which `worker` may lease.
    pub fn open_to(worker: &str) -> String {
        label("W", worker)
    }

    pub fn reads(&self) -> Reads {
        let grants = GrantKey::Ids(self.grants.clone());
        Reads { grants, ..Reads::records([Self::key(&self.tenant, self.id)]) }
    }

    /// What [`lease`] needs: also the standing of everyone behind it.
    pub fn reads_to_lease(&self) -> Reads {
        let behind = self.origin.as_ref().map(|it| it.reads(&self.tenant)).unwrap_or_default();
        Reads { consults: [behind.records, behind.consults].concat(), ..self.reads() }
    }

    pub fn trace_id(&self) -> Uuid {
        self.origin.as_ref().map_or(self.id, |origin| origin.trace_id)
    }

    pub fn is_settled(&self) -> bool {
        !matches!(self.status, TaskStatus::Queued | TaskStatus::Leased)
    }

    pub fn epoch(&self) -> u64 {
        self.lease.as_ref().map_or(0, |held| held.lease.epoch)
    }

    fn parties(&self) -> impl Iterator<Item = &String> {
        self.workers.iter().chain([&self.created_by])
    }

    /// Those on whose word or budget it runs.
    fn backers(&self) -> impl Iterator<Item = &String> {
        let sponsors = self.origin.iter().flat_map(Origin::sponsors);
        self.lenders.iter().chain([&self.created_by]).chain(sponsors)
    }

    /// An installed agent serves many people. It sees the tasks that it queued for its present
    /// callers, and those that its present invocation led to.
    pub fn is_visible_to(&self, caller: &Principal, tenant: &Tenant) -> bool {
        if let Some((its, present)) = self.origin.as_ref().zip(caller.origin.as_ref()) {
            return its.ancestors.contains(&present.invocation_id)
                || (self.created_by == caller.name && its.callers == present.callers);
        }
        self.is_party(caller)
            || tenant
                .sees(&caller.name, self.workers.iter().chain(self.backers()).map(String::as_str))
    }

    fn is_party(&self, caller: &Principal) -> bool {
        self.parties().any(|name| *name == caller.name)
            || caller.name == Bond::Task(self.id).to_string()
    }

    pub fn visible<'a>(
        records: &'a Records,
        id: Uuid,
        caller: &Principal,
        tenant: &Tenant,
    ) -> Result<&'a Self, Reason> {
        let may_see = |task: &&Self| task.is_visible_to(caller, tenant);
        records.get(id).filter(may_see).ok_or_else(not_found::<Self>)
    }

    /// Without the content that its contract keeps from the caller.
    pub fn shown_to(mut self, caller: &Principal) -> Self {
        if self.contract.privacy != Privacy::Open && !self.is_party(caller) {
            self.erase_content();
        }
        self
    }

    fn erase_content(&mut self) {
        (self.input, self.result, self.message) = (Value::Null, Value::Null, None);
        self.checkpoint.iter_mut().for_each(|checkpoint| checkpoint.progress.erase_texts());
    }

    /// Only the highest epoch counts, and only until it expires, whether or not it has a successor.
    pub(crate) fn check_lease(&self, epoch: u64, worker: &str, now: Time) -> Result<(), Reason> {
        let why = match &self.lease {
            _ if self.is_settled() => format!("the task is {}", self.status),
            Some(held) if (held.lease.epoch, held.worker.as_str()) != (epoch, worker) => {
                format!("the latest lease is epoch {}, of {}", held.lease.epoch, held.worker)
            }
            Some(held) if self.status == TaskStatus::Leased && held.lease.holds(epoch, now) => {
                return Ok(());
            }
            _ => "that lease has ended".into(),
        };
        Err(Code::StaleEpoch
            .because(format!("epoch {epoch} of task {} is not live: {why}", self.id)))
    }

    /// What a live lease proposed may be claimed in a later attempt, but not after the task's end.
    pub(super) fn check_open(&self, now: Time) -> Result<(), Reason> {
        if self.is_settled() {
            Err(Code::TaskSettled.because(format!("task {} is {}", self.id, self.status)))
        } else if self.deadline <= now {
            Err(Code::DeadlineExceeded
                .because(format!("task {} had until {}", self.id, self.deadline)))
        } else {
            Ok(())
        }
    }

    /// Succeeds if `name` may lease it, once it is ready.
    pub fn check_worker(&self, name: &String) -> Result<(), Reason> {
        match &self.lease {
            _ if !self.workers.contains(name) => {
                Err(Code::Forbidden.because("you are not among the task's workers"))
            }
            Some(held) if held.worker != *name && !self.retry.takeover => {
                Err(Code::TakeoverForbidden
                    .because(format!("only {} may go on with it", held.worker)))
            }
            _ => Ok(()),
        }
    }
}
