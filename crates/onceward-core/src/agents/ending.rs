//! How an invocation ends. **First terminal outcome stands.**

use serde_json::json;
use uuid::Uuid;

use super::{Invocation, InvocationStatus};
use crate::{
    Code, Reads, Reason, Snapshot, Span, Time, Writes,
    record::Kind,
    rules::{Principal, Role, Rules},
};

/// What the node that made the call saw.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Why it did not succeed.
    pub reason: Option<Reason>,
    pub output: Output,
    pub agent_task: Option<String>,
    pub agent_context: Option<String>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Output {
    pub bytes: u64,
    pub chunks: u64,
}

impl InvocationStatus {
    pub fn after(reason: Option<&Reason>) -> Self {
        match reason.map(|reason| reason.code) {
            None => Self::Succeeded,
            Some(Code::InputRequired | Code::AuthRequired) => Self::Paused,
            Some(Code::InvocationCanceled) => Self::Canceled,
            Some(Code::InvocationTimedOut) => Self::TimedOut,
            Some(Code::InvocationInterrupted | Code::StoreUnavailable) => Self::Interrupted,
            Some(_) => Self::Failed,
        }
    }
}

impl Invocation {
    /// What [`end`] needs: itself, its root, its task's first turn, and its parent.
    pub fn reads(&self) -> Reads {
        let key = |id| Self::key(&self.tenant, id);
        let consults = Vec::from_iter(self.ancestors.last().copied().map(key));
        Reads { consults, ..Reads::records([self.id, self.root_id(), self.task_id].map(key)) }
    }

    /// Cancels the first turn along with a later one, which voids what any turn proposed.
    fn close_task(&self, snapshot: &Snapshot, by: Option<&str>, writes: &mut Writes) {
        let follows = self.status == InvocationStatus::Canceled && self.task_id != self.id;
        let first = snapshot.records.get::<Self>(self.task_id).filter(|_| follows);
        if let Some(mut first) = first.cloned() {
            first.close(snapshot.now, self.reason.clone(), by, writes);
            writes.records.push(first.into());
        }
    }

    fn close(&mut self, now: Time, reason: Option<Reason>, by: Option<&str>, writes: &mut Writes) {
        self.status = InvocationStatus::after(reason.as_ref());
        let data = json!({
            "code": reason.as_ref().map(|reason| reason.code), "outputBytes": self.output_bytes,
            "chunks": self.chunks,
        });
        (self.reason, self.ended_at) = (reason, Some(now));
        self.record(now, &self.status.to_string(), by, data, writes);
    }
}

/// Gives the invocation as it then stands, which is not by `outcome` if another came first.
pub fn end(snapshot: &Snapshot, id: Uuid, outcome: Outcome) -> (Writes, Option<Invocation>) {
    let (mut writes, stored) = (Writes::default(), snapshot.records.get::<Invocation>(id));
    let Some(mut invocation) = stored.filter(|it| it.output_bytes.is_none()).cloned() else {
        return (writes, stored.cloned());
    };
    let Outcome { reason, output, agent_task, agent_context } = outcome;
    (invocation.output_bytes, invocation.chunks) = (Some(output.bytes), Some(output.chunks));
    invocation.agent_context_id = agent_context.or(invocation.agent_context_id);

    // A child is stopped whenever its parent ends. Only a cancellation may pass for one, since
    // that also voids what the child proposed.
    let parent = invocation.ancestors.last().and_then(|id| snapshot.records.get::<Invocation>(id));
    let reason = reason.map(|reason| match (reason.code, parent.map(|parent| parent.status)) {
        (Code::InvocationCanceled, _) if invocation.deadline <= snapshot.now => {
            Code::InvocationTimedOut.because("its time ran out")
        }
        (Code::InvocationCanceled, Some(InvocationStatus::TimedOut)) => {
            Code::InvocationTimedOut.because("its parent's time ran out")
        }
        (Code::InvocationCanceled, Some(InvocationStatus::Interrupted)) => {
            Code::InvocationInterrupted.because("its parent was interrupted")
        }
        _ => reason,
    });
    if invocation.is_running() {
        invocation.close(snapshot.now, reason, None, &mut writes);
        invocation.close_task(snapshot, None, &mut writes);
    }
    invocation.agent_task_id = agent_task.filter(|_| invocation.status == InvocationStatus::Paused);

    let unused = invocation.output_limit.saturating_sub(output.bytes);
    let mut root =
        invocation.ancestors.first().and_then(|id| snapshot.records.get::<Invocation>(id)).cloned();
    if let Some(tree) = &mut root.as_mut().unwrap_or(&mut invocation).tree {
        tree.bytes = tree.bytes.saturating_sub(unused);
    }
    writes.records.extend(root.into_iter().chain([invocation.clone()]).map(Into::into));
    (writes, Some(invocation))
}

/// A request to cancel the task of which an invocation is a turn.
pub struct Cancellation {
    pub caller: Principal,
    pub id: Uuid,
}

impl Cancellation {
    pub fn reads(&self, known: &Snapshot) -> Reads {
        let find = |id| known.records.get::<Invocation>(id);
        let first = find(self.id).map(|named| named.task_id);
        let latest = first.and_then(|first| find(first)?.latest_turn);
        let ids = [self.id].into_iter().chain(first).chain(latest);
        Reads::records(ids.map(|id| Invocation::key(&self.caller.tenant, id)))
    }

    /// Gives the task's latest turn, as it was and as it is.
    pub fn decide(
        &self,
        rules: &Rules,
        snapshot: &Snapshot,
    ) -> Result<(Writes, [Invocation; 2]), Reason> {
        rules.check_active(snapshot.configuration)?;
        let Self { caller, id } = self;
        let (tenant, name) = (rules.tenant(&caller.tenant)?, &caller.name);
        let find = |id| snapshot.records.get::<Invocation>(id);
        // An installed agent serves many people, and acts here for one of them.
        let is_caller = |it: &Invocation| match &caller.origin {
            Some(from) => {
                it.ancestors.contains(&from.invocation_id) || it.callers == caller.callers()
            }
            None => it.callers.contains(name),
        };
        let named = find(*id).filter(|it| is_caller(it) || it.is_visible_to(caller, tenant));
        let first = named.and_then(|named| find(named.task_id));
        let before = (first.and_then(|first| find(first.latest_turn.unwrap_or(first.id))))
            .ok_or_else(|| Code::NotFound.because("you can see no invocation with that id"))?;
        let mut behind = before.callers.iter().chain([&before.owner]);
        let answers_for_it = behind.any(|one| tenant.person_behind(one) == Some(name));
        if !(named.is_some_and(is_caller) || answers_for_it || tenant.has_role(name, Role::Admin)) {
            let message = "an invocation is canceled by its callers, their owners, or an admin";
            return Err(Code::Forbidden.because(message));
        }

        let (mut writes, mut after) = (Writes::default(), before.clone());
        match before.status {
            InvocationStatus::Running | InvocationStatus::Paused => {
                let reason = Code::InvocationCanceled.because(format!("{name} canceled it"));
                after.close(snapshot.now, Some(reason), Some(name), &mut writes);
                after.close_task(snapshot, Some(name), &mut writes);
                writes.records.push(after.clone().into());
            }
            InvocationStatus::Canceled => {}
            status => {
                let message = format!("invocation {} has already ended: {status}", before.id);
                return Err(Code::InvocationEnded.because(message));
            }
        }
        Ok((writes, [before.clone(), after]))
    }
}

/// Extends the lease of each invocation in the snapshot that still runs.
pub fn renew(snapshot: &Snapshot, lease: Span) -> Writes {
    let running = snapshot.records.all::<Invocation>().filter(|stored| stored.is_running());
    let lease_expires_at = snapshot.now + lease;
    let renewed = running.map(|stored| Invocation { lease_expires_at, ..stored.clone() }.into());
    Writes { records: renewed.collect(), ..Writes::default() }
}

/// Closes each running invocation in the snapshot whose lease ends by `time`.
pub fn close_orphans(snapshot: &Snapshot, time: Time) -> Writes {
    let mut writes = Writes::default();
    let is_orphan = |stored: &&Invocation| stored.is_running() && stored.lease_expires_at <= time;
    for mut orphan in snapshot.records.all().filter(is_orphan).cloned() {
        let reason = Code::InvocationInterrupted.because("the node that made the call stopped");
        orphan.close(snapshot.now, Some(reason), None, &mut writes);
        writes.records.push(orphan.into());
    }
    writes
}
