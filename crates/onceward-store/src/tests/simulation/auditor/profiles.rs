//! What tasks, sessions, mandates and staging add to a claim, and what their records may become.

use std::collections::{BTreeMap, BTreeSet};

use onceward_core::{
    Time, Uuid,
    grant::Grant,
    operation::{Operation, Proposal},
    profiles::{
        Bond, Under,
        mandate::{Mandate, MandateStatus},
        session::{Session, SessionStatus},
        task::{Task, TaskStatus},
    },
    record::Record,
    rules::Principal,
};

use super::{Auditor, Verdict};
use crate::tests::simulation::edition::PREPARE_TTL;

pub(crate) const QUORUM: usize = 2;

#[derive(Default)]
pub(crate) struct Profiles {
    pub(crate) tasks: BTreeMap<Uuid, Task>,
    sessions: BTreeMap<Uuid, Session>,
    mandates: BTreeMap<Uuid, Mandate>,
    // What clients said, whether or not it arrived.
    votes: Vec<(String, Uuid, Proposal)>,
    commits: BTreeSet<Uuid>,
}

impl Auditor {
    pub(crate) fn votes(&mut self, who: &Principal, session: Uuid, change: &Proposal) {
        self.profiles.votes.push((who.name.clone(), session, change.clone()));
    }

    pub(crate) fn commits(&mut self, operation: Uuid) {
        self.profiles.commits.insert(operation);
    }

    pub(super) fn keep_record(&mut self, now: Time, record: &Record) -> Verdict {
        let Profiles { tasks, sessions, mandates, .. } = &mut self.profiles;
        match record {
            Record::Task(task) => (tasks.insert(task.id, (**task).clone()))
                .map_or(Ok(()), |before| check_task(now, &before, task)),
            Record::Session(session) => (sessions.insert(session.id, (**session).clone()))
                .map_or(Ok(()), |before| check_session(now, &before, session)),
            Record::Mandate(mandate) => (mandates.insert(mandate.id, (**mandate).clone()))
                .map_or(Ok(()), |before| check_mandate(now, &before, mandate)),
            _ => Ok(()),
        }
    }

    /// An operation is stored for the first time.
    pub(super) fn check_acting(&self, now: Time, operation: &Operation) -> Verdict {
        let id = operation.id;
        match &operation.under {
            Some(Under { bond: Bond::Task(task), epoch, .. }) => {
                let is_live = live_epoch(&self.profiles.tasks[task], now) == Some(*epoch);
                ensure!(RevalidateAtTheClaim, is_live, "a stale worker proposed {id}");
            }
            Some(Under { bond, .. }) => {
                let is_for_it = |(_, session, it): &&(_, Uuid, Proposal)| {
                    *session == bond.id()
                        && (&it.operation, &it.target, &it.input)
                            == (&operation.operation, &operation.target, &operation.input)
                };
                let votes = self.profiles.votes.iter().filter(is_for_it).count();
                ensure!(ExactReview, votes >= QUORUM, "{id} was committed with {votes} votes");
            }
            None => {}
        }
        Ok(())
    }

    pub(super) fn check_profiles(&self, now: Time, operation: &Operation) -> Verdict {
        let id = operation.id;
        if operation.staging.is_some() && operation.attempts.len() == 1 {
            let is_asked = self.profiles.commits.contains(&id);
            ensure!(ExactReview, is_asked, "{id} is staged, and was claimed with no commit");
            let is_fresh = self.last(id, &["prepared"]).is_some_and(|at| now < at + PREPARE_TTL);
            ensure!(RevalidateAtTheClaim, is_fresh, "{id} was claimed on an expired preparation");
        }
        for grant in self.chain(operation) {
            let stands = match grant.bond {
                Some(Bond::Task(task)) => {
                    self.last(task, &["settled"]).is_none()
                        && now < self.profiles.tasks[&task].deadline
                }
                Some(Bond::Session(session)) => self.session_admits(now, session, operation),
                Some(Bond::Mandate(mandate)) => self.mandate_admits(now, mandate, grant, operation),
                None => true,
            };
            ensure!(RevalidateAtTheClaim, stands, "{id} was claimed against {:?}", grant.bond);
        }
        Ok(())
    }

    fn session_admits(&self, now: Time, id: Uuid, operation: &Operation) -> bool {
        let (session, Under { by, lock, .. }) =
            (&self.profiles.sessions[&id], operation.under.as_ref().unwrap());
        let holds = lock.as_ref().zip(session.locks.get("site")).is_some_and(|(given, held)| {
            (&held.holder, held.lease.epoch) == (by, given.token) && now < held.lease.expires_at
        });
        holds && now < session.expires_at && self.last(id, &["round_aborted", "ended"]).is_none()
    }

    fn mandate_admits(&self, now: Time, id: Uuid, grant: &Grant, operation: &Operation) -> bool {
        let Mandate { terms, created_at, .. } = &self.profiles.mandates[&id];
        let renewed = self.last(id, &["issued", "renewed"]).unwrap();
        let mut steering = self.events[&id]
            .iter()
            .filter(|it| ["escalated", "resumed", "killed"].contains(&&*it.kind));
        let is_recent = |other: &&Operation| {
            let claimed_at = other.attempts.first().map(|attempt| attempt.claimed_at);
            other.writes()
                && self.is_under(other, grant.id)
                && claimed_at.is_some_and(|at| now < at + terms.rate.per)
        };
        let is_counted = operation.writes() && operation.attempts.len() == 1;
        now < (renewed + terms.renewal.every).min(*created_at + terms.lifetime)
            && steering.next_back().is_none_or(|event| event.kind == "resumed")
            && operation.target["object"] != "c"
            && !(is_counted
                && self.operations.values().filter(is_recent).count() >= terms.rate.count)
    }

    fn last(&self, subject: Uuid, kinds: &[&str]) -> Option<Time> {
        self.events[&subject]
            .iter()
            .rfind(|event| kinds.contains(&&*event.kind))
            .map(|event| event.at)
    }

    /// What the tasks made after `since` cost `grant`, by their contracts alone.
    pub(super) fn fees(&self, grant: Uuid, since: Time) -> u64 {
        let pays = |task: &&Task| {
            task.created_at > since && task.grants.split_last().unwrap().1.contains(&grant)
        };
        self.profiles.tasks.values().filter(pays).map(owed).sum()
    }

    pub(super) fn check_profiles_ended(&self) -> Verdict {
        let Profiles { tasks, sessions, mandates, .. } = &self.profiles;
        for id in tasks.keys().chain(sessions.keys()).chain(mandates.keys()) {
            let endings = ["settled", "ended", "killed", "lapsed", "expired"];
            let count =
                self.events[id].iter().filter(|event| endings.contains(&&*event.kind)).count();
            ensure!(Liveness, count == 1, "{id} has ended {count} times");
        }
        Ok(())
    }
}

fn owed(task: &Task) -> u64 {
    match task.status {
        TaskStatus::Queued | TaskStatus::Leased | TaskStatus::Completed => {
            task.contract.price["cents"]
        }
        _ if task.lease.is_some() => task.contract.failure_price["cents"],
        _ => 0,
    }
}

fn live_epoch(task: &Task, now: Time) -> Option<u64> {
    let held = task
        .lease
        .as_ref()
        .filter(|it| task.status == TaskStatus::Leased && now < it.lease.expires_at);
    held.map(|held| held.lease.epoch)
}

/// A worker puts the epoch that it believes in into its checkpoints and its result.
fn check_task(now: Time, before: &Task, after: &Task) -> Verdict {
    let (id, live) = (after.id, live_epoch(before, now));
    let stands =
        !before.is_settled() || (before.status, &before.charged) == (after.status, &after.charged);
    ensure!(FirstTerminalOutcomeStands, stands, "task {id} settled twice");
    if after.epoch() != before.epoch() {
        let is_next = live.is_none()
            && after.epoch() == before.epoch() + 1
            && after.epoch() <= after.retry.max_attempts;
        ensure!(OneWriterPerTarget, is_next, "task {id} was leased over epoch {live:?}");
    } else {
        ensure!(
            OneWriterPerTarget,
            live.is_some() || live_epoch(after, now).is_none(),
            "an ended lease of task {id} was renewed"
        );
    }
    if after.checkpoints != before.checkpoints {
        let said =
            after.checkpoint.as_ref().and_then(|it| it.progress.runtime.as_ref()?.parse().ok());
        ensure!(OneWriterPerTarget, said == live, "epoch {said:?} of task {id} made a checkpoint");
    }
    if after.status == TaskStatus::Completed && !before.is_settled() {
        ensure!(
            OneWriterPerTarget,
            after.result.as_u64() == live,
            "epoch {} completed task {id}",
            after.result
        );
    }
    Ok(())
}

fn check_session(now: Time, before: &Session, after: &Session) -> Verdict {
    let id = after.id;
    let stands = before.status == SessionStatus::Open
        || (before.status, before.sequence) == (after.status, after.sequence);
    ensure!(FirstTerminalOutcomeStands, stands, "session {id} went on after its end");
    ensure!(
        NothingAcknowledgedIsLost,
        before.sequence <= after.sequence,
        "session {id} lost a frame"
    );
    if let Some((was, is)) = before.locks.get("site").zip(after.locks.get("site")) {
        let is_kept = (&was.holder, was.lease.epoch) == (&is.holder, is.lease.epoch);
        let is_free = was.lease.expires_at <= now && was.lease.epoch < is.lease.epoch;
        ensure!(OneWriterPerTarget, is_kept || is_free, "session {id} gave away a held lock");
    }
    Ok(())
}

fn check_mandate(now: Time, before: &Mandate, after: &Mandate) -> Verdict {
    let id = after.id;
    let has_ended = !matches!(before.status, MandateStatus::Active | MandateStatus::Escalated);
    ensure!(
        FirstTerminalOutcomeStands,
        !has_ended || before.status == after.status,
        "mandate {id} came back"
    );
    let is_in_time = before.lease == after.lease || now < before.lease.expires_at;
    ensure!(AuthorityOnlyNarrows, is_in_time, "mandate {id} was renewed after it had lapsed");
    Ok(())
}
