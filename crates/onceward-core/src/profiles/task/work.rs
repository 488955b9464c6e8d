//! Leasing a task, reporting on it, trying it again and settling it.

use serde_json::json;
use uuid::Uuid;

use super::{
    Checkpoint, Privacy, Progress, Report, Task, TaskStatus, WorkLease,
    terms::{LEASE_EXPIRED, check_message},
};
use crate::{
    Code, Reason, Snapshot, Span, Time, Writes,
    agents::check_id,
    grant::{Spend, check_live},
    profiles::{Bond, Lease, Under, answers_for, at_most, find, ledgered::Edit},
    rules::{Principal, Rules},
};

const LONGEST_LEASE: Span = Span::minutes(15);

pub fn check_duration(lease: Span) -> Result<(), Reason> {
    at_most("duration", lease, LONGEST_LEASE)
}

/// Gives the caller the next epoch. What the passing of time has done to the task is written even
/// if the lease is refused.
pub fn lease(
    rules: &Rules,
    snapshot: &Snapshot,
    caller: &Principal,
    id: Uuid,
    duration: Span,
) -> (Writes, Result<Task, Reason>) {
    let found = rules.check_active(snapshot.configuration).and_then(|()| {
        let tenant = rules.tenant(&caller.tenant)?;
        check_duration(duration)?;
        Ok((Task::visible(&snapshot.records, id, caller, tenant)?, tenant))
    });
    let (task, tenant) = match found {
        Ok(found) => found,
        Err(reason) => return (Writes::default(), Err(reason)),
    };
    let mut edit = Edit::of(task, snapshot);
    edit.catch_up();
    let (origin, records) = (task.origin.as_ref(), &snapshot.records);
    let stands = check_live(&edit.chain, tenant, edit.now)
        .and_then(|()| origin.map_or(Ok(()), |origin| origin.check_stands(records, tenant)));
    if let (false, Err(reason)) = (edit.it.is_settled(), stands) {
        edit.settle(TaskStatus::Failed, Some(reason), None);
    }
    let callers = origin.into_iter().flat_map(|origin| &origin.callers);
    let parties = Vec::from_iter(
        callers.chain(&task.lenders).chain([&task.created_by, &caller.name]).cloned(),
    );
    let answer = match snapshot.freezes.iter().find(|it| it.stops_call(&caller.tenant, &parties)) {
        Some(freeze) => Err(freeze.refusal(&caller.tenant)),
        None => (origin.map_or(Ok(()), |origin| origin.check_worker(&caller.name, records)))
            .and_then(|()| edit.lease(&caller.name, duration)),
    };
    let is_changed = edit.it.head != task.head;
    let (writes, task) = edit.finish();
    (if is_changed { writes } else { Writes::default() }, answer.map(|()| task))
}

/// Takes a report from the lease that `under` proves.
pub fn report(
    rules: &Rules,
    snapshot: &Snapshot,
    tenant: &str,
    under: &Under,
    report: Report,
) -> Result<(Writes, Task), Reason> {
    rules.check_active(snapshot.configuration)?;
    let mut edit = Edit::of(find::<Task>(&snapshot.records, under.bond.id())?, snapshot);
    edit.it.check_lease(under.epoch, &under.by, edit.now)?;
    let (by, keeps_all) = (Some(under.by.as_str()), edit.it.contract.privacy != Privacy::Minimal);
    match report {
        Report::Renew(duration) => {
            check_duration(duration)?;
            let (tenant, records) = (rules.tenant(tenant)?, &snapshot.records);
            check_live(&edit.chain, tenant, edit.now)?;
            if let Some(origin) = &edit.it.origin {
                origin.check_stands(records, tenant)?;
                origin.check_worker(&under.by, records)?;
            }
            let end = edit.it.deadline.min(edit.now + duration);
            edit.it.lease.iter_mut().for_each(|held| held.lease.expires_at = end);
        }
        Report::Checkpoint(sequence, progress) => edit.checkpoint(sequence, *progress, by)?,
        Report::Complete(result) => {
            edit.it.result = if keeps_all { result } else { <_>::default() };
            edit.settle(TaskStatus::Completed, None, by);
        }
        Report::Fail { code, message } => {
            check_id("code", &code).and_then(|()| check_message(&message))?;
            edit.it.message = message.filter(|_| keeps_all);
            let retry = &edit.it.retry;
            let pause = retry.backoff.doubled(under.epoch.saturating_sub(1)).min(retry.max_backoff);
            edit.end_attempt(code, edit.now + pause, by);
        }
    }
    Ok(edit.finish())
}

/// Cancelling it again changes nothing.
pub fn cancel(
    rules: &Rules,
    snapshot: &Snapshot,
    caller: &Principal,
    id: Uuid,
) -> Result<(Writes, Task), Reason> {
    rules.check_active(snapshot.configuration)?;
    let (tenant, name) = (rules.tenant(&caller.tenant)?, &caller.name);
    let task = Task::visible(&snapshot.records, id, caller, tenant)?;
    if !answers_for(tenant, name, task.backers()) {
        return Err(Code::Forbidden.because(
            "a task is canceled by its creator, the first caller behind it, a holder of its grants, \
            their owners or an admin",
        ));
    } else if task.status == TaskStatus::Canceled {
        return Ok((Writes::default(), task.clone()));
    } else if task.is_settled() {
        return Err(Code::TaskSettled.because(format!("task {id} is {}", task.status)));
    }
    let mut edit = Edit::of(task, snapshot);
    edit.settle(
        TaskStatus::Canceled,
        Some(Code::TaskCanceled.because(format!("{name} canceled it"))),
        Some(name),
    );
    Ok(edit.finish())
}

impl Task {
    pub(crate) fn tend(&self, snapshot: &Snapshot, writes: &mut Writes) {
        let mut edit = Edit::of(self, snapshot);
        edit.catch_up();
        edit.finish_into(writes);
    }

    pub(crate) fn lose_grant(&self, reason: Reason, snapshot: &Snapshot, writes: &mut Writes) {
        if !self.is_settled() {
            let mut edit = Edit::of(self, snapshot);
            edit.settle(TaskStatus::Failed, Some(reason), None);
            edit.finish_into(writes);
        }
    }
}

impl Edit<Task> {
    fn catch_up(&mut self) {
        let lease_end = self.it.lease.as_ref().map(|held| held.lease.expires_at);
        if self.it.erase_at.take_if(|at| *at <= self.now).is_some() {
            self.it.erase_content();
            self.record("erased", None, json!({}));
        } else if let (false, Err(late)) = (self.it.is_settled(), self.it.check_open(self.now)) {
            self.settle(TaskStatus::Failed, Some(late), None);
        } else if let Some(end) =
            lease_end.filter(|end| self.it.status == TaskStatus::Leased && *end <= self.now)
        {
            // It has waited out a whole lease, so there is no backoff.
            self.it.message = None;
            self.end_attempt(LEASE_EXPIRED.into(), end, None);
        }
    }

    fn lease(&mut self, worker: &String, duration: Span) -> Result<(), Reason> {
        let (task, now) = (&mut self.it, self.now);
        task.check_open(now).and_then(|()| task.check_worker(worker))?;
        if let Some(held) = task.lease.as_ref().filter(|_| task.status == TaskStatus::Leased) {
            return Err(Code::LeaseHeld
                .because(format!("{} has it until {}", held.worker, held.lease.expires_at)));
        } else if task.epoch() > 0 && now < task.ready_at {
            return Err(
                Code::BackingOff.because(format!("it may be tried again at {}", task.ready_at))
            );
        }
        let lease =
            Lease { epoch: task.epoch() + 1, expires_at: task.deadline.min(now + duration) };
        (task.status, task.lease) =
            (TaskStatus::Leased, Some(WorkLease { worker: worker.clone(), issued_at: now, lease }));
        task.checkpoint.take_if(|_| !task.retry.reuse_artifacts);
        self.record("leased", Some(worker), json!(lease));
        Ok(())
    }

    fn checkpoint(
        &mut self,
        asked: Option<u64>,
        mut progress: Progress,
        by: Option<&str>,
    ) -> Result<(), Reason> {
        progress.check()?;
        let (sequence, epoch) = (self.it.checkpoints + 1, self.it.epoch());
        if let Some(asked) = asked.filter(|asked| *asked != sequence) {
            return Err(Code::CheckpointOutOfOrder
                .because(format!("the lease allows checkpoint {sequence}, not {asked}")));
        }
        progress.remaining.take_if(|_| self.it.contract.privacy == Privacy::Minimal);
        let data = json!({ "sequence": sequence, "epoch": epoch, "outputDigest": progress.output_digest, "consumed": progress.consumed });
        (self.it.checkpoints, self.it.checkpoint) =
            (sequence, Some(Checkpoint { sequence, epoch, at: self.now, progress }));
        self.record("checkpointed", by, data);
        Ok(())
    }

    fn end_attempt(&mut self, code: String, ready_at: Time, by: Option<&str>) {
        let (epoch, retry) = (self.it.epoch(), &self.it.retry);
        let last = if !retry.on.contains(&code) {
            Some(
                Code::TaskFailed
                    .because(format!("attempt {epoch} ended with {code}, which is not retried")),
            )
        } else if epoch >= retry.max_attempts {
            Some(
                Code::AttemptsExhausted
                    .because(format!("the last of {epoch} attempts ended with {code}")),
            )
        } else {
            None
        };
        self.record("attempt_ended", by, json!({ "epoch": epoch, "code": code }));
        (self.it.status, self.it.ready_at, self.it.last_failure) =
            (TaskStatus::Queued, ready_at, Some(code));
        if last.is_some() {
            self.settle(TaskStatus::Failed, last, None);
        }
    }

    /// The one place where a task ends and is charged, however many attempts it took.
    fn settle(&mut self, status: TaskStatus, reason: Option<Reason>, by: Option<&str>) {
        let contract = &self.it.contract;
        self.it.erase_at = Some(self.now + contract.retention);
        self.charge(match status {
            TaskStatus::Completed => contract.price.clone(),
            _ if self.it.epoch() > 0 => contract.failure_price.clone(),
            _ => Spend::new(),
        });
        let data = json!({
            "status": status, "code": reason.as_ref().map(|reason| reason.code),
            "attempts": self.it.epoch(), "charged": self.it.charged,
        });
        (self.it.status, self.it.reason, self.it.settled_at) = (status, reason, Some(self.now));
        self.record("settled", by, data);
        self.revoke_grant(&Bond::Task(self.it.id).to_string());
    }
}
