//! What the schedules came to.

use std::{collections::BTreeMap, fmt};

use onceward_core::{
    Code, Time,
    operation::{Commit, Lifecycle, Operation},
    profiles::Bond,
};

use super::{
    auditor::Auditor,
    fault::Fault,
    targets::{Kind, Targets},
};

/// What the slice in CI must reach, beside every fault. Each is the start of some row.
const EXPECTED: &[&str] = &[
    "schedules: one node",
    "schedules: several nodes",
    "outcomes: RESOLVED committed",
    "outcomes: RESOLVED not_dispatched",
    "outcomes: RESOLVED rejected NOT_SENT",
    "outcomes: RESOLVED rejected TARGET_CONFLICT",
    "outcomes: RESOLVED rejected TARGET_REFUSED",
    "outcomes: RESOLVED rejected FENCED",
    "outcomes: UNKNOWN",
    "outcomes: DENIED not_dispatched FROZEN",
    "outcomes: DENIED not_dispatched BUDGET_EXHAUSTED",
    "outcomes: DENIED not_dispatched GRANT_EXPIRED",
    "outcomes: DENIED not_dispatched GRANT_REVOKED",
    "outcomes: DENIED not_dispatched IDENTITY_REMOVED",
    "outcomes: DENIED not_dispatched OUT_OF_SCOPE",
    "outcomes: DENIED not_dispatched POLICY_DENIED",
    "outcomes: DENIED not_dispatched RESOURCE_BUSY",
    "outcomes: DENIED not_dispatched REVIEW_EXPIRED",
    "outcomes: DENIED not_dispatched REVIEW_REJECTED",
    "outcomes: DENIED not_dispatched ACTION_PROHIBITED",
    "outcomes: DENIED not_dispatched ACTION_RATE_EXCEEDED",
    "outcomes: DENIED not_dispatched LOCK_STALE",
    "outcomes: DENIED not_dispatched MANDATE_KILLED",
    "outcomes: DENIED not_dispatched MANDATE_LAPSED",
    "outcomes: DENIED not_dispatched PREPARATION_EXPIRED",
    "refused requests: LEASE_HELD",
    "refused requests: LOCK_HELD",
    "refused requests: NO_QUORUM",
    "refused requests: PREPARATION_MISMATCH",
    "refused requests: ROUND_ABORTED",
    "refused requests: SIGNATURE_INVALID",
    "refused requests: STALE_EPOCH",
    "tasks: completed",
    "tasks: failed",
    "paths: claimed after its commit",
    "paths: claimed for a session",
    "paths: claimed for a task",
    "paths: claimed under a mandate",
    "refused requests: APPROVAL_MISMATCH",
    "refused requests: IDEMPOTENCY_CONFLICT",
    "refused requests: NOT_FOUND",
    "refused requests: REVIEW_CLOSED",
    "refused requests: SELF_APPROVAL",
    "paths: arrived after a break-glass",
    "paths: arrived after a fence",
    "paths: arrived after a release",
    "paths: fence freed only the slot",
    "paths: settled after a release",
    "paths: baseline moved",
    "paths: claimed after review",
    "paths: claimed and never sent",
    "paths: review changed",
    "paths: several attempts, keyed",
    "paths: several attempts, versioned",
    "paths: reply recorded after its lease",
    "UNKNOWNs that settled without a person: blind",
    "UNKNOWNs that settled without a person: job",
    "UNKNOWNs that settled without a person: keyed",
    "UNKNOWNs that settled without a person: lookup",
    "UNKNOWNs that settled without a person: versioned",
];

const UNKNOWNS: &str = "UNKNOWNs";
const SETTLED: &str = "UNKNOWNs that settled without a person";

/// Counts by heading, then by row.
#[derive(Default)]
pub(super) struct Totals(BTreeMap<&'static str, BTreeMap<String, u64>>);

impl Totals {
    fn count(&mut self, heading: &'static str, row: impl ToString) {
        *self.0.entry(heading).or_default().entry(row.to_string()).or_default() += 1;
    }

    pub(super) fn count_fault(&mut self, fault: Fault) {
        self.count("faults", format_args!("{fault:?}"));
    }

    pub(super) fn count_refusal(&mut self, code: Code) {
        self.count("refused requests", code);
    }

    pub(super) fn count_schedule(&mut self, exclusive: bool, auditor: &Auditor, targets: &Targets) {
        self.count("schedules", if exclusive { "one node" } else { "several nodes" });
        for operation in auditor.operations.values() {
            self.count_operation(operation, auditor, targets);
        }
        auditor.profiles.tasks.values().for_each(|task| self.count("tasks", task.status));
    }

    fn count_operation(&mut self, operation: &Operation, auditor: &Auditor, targets: &Targets) {
        let Operation { id, operation: kind, state, reason, attempts, .. } = operation;
        let event = |kind| auditor.events[id].iter().position(|event| event.kind == kind);
        self.count("operations", kind);
        let code = reason.as_ref().filter(|_| state.is_settled()).map(|reason| reason.code);
        let code = code.map(|code| format!(" {code}")).unwrap_or_default();
        self.count("outcomes", format_args!("{} {}{code}", state.lifecycle, state.commit));
        (0..targets.effects_of(*id)).for_each(|_| self.count("effects at the targets", kind));

        let lapsed = attempts.first().map(|attempt| attempt.lease_expires_at);
        let late_reply = (auditor.events[id].iter())
            .any(|event| event.kind == "reply_judged" && Some(event.at) > lapsed);
        let landed_after = |time: Option<Time>| {
            time.is_some_and(|time| targets.arrivals.iter().any(|(of, at)| of == id && *at > time))
        };
        let released_at =
            operation.vacated.as_ref().filter(|it| it.fence.is_none()).map(|it| it.at);
        let fenced_at = auditor.fence_of(*id, targets).and_then(|fence| fence.settled_at);
        let mut emergencies = auditor.operations.values().filter(|other| {
            other.break_glass.is_some()
                && other.id != *id
                && (&other.operation, &other.target) == (kind, &operation.target)
        });
        let passed_at = emergencies.find_map(|other| Some(other.attempts.first()?.claimed_at));
        let was_claimed_by =
            |time: &Time| attempts.first().is_some_and(|first| first.claimed_at < *time);
        let bond =
            operation.chain.last().and_then(|link| link.bond).filter(|_| !attempts.is_empty());
        let paths = [
            ("claimed after its commit", !attempts.is_empty() && operation.staging.is_some()),
            ("claimed for a session", matches!(bond, Some(Bond::Session(_)))),
            ("claimed for a task", matches!(bond, Some(Bond::Task(_)))),
            ("claimed under a mandate", matches!(bond, Some(Bond::Mandate(_)))),
            ("arrived after a fence", landed_after(fenced_at)),
            ("arrived after a release", landed_after(released_at)),
            ("arrived after a break-glass", landed_after(passed_at.filter(was_claimed_by))),
            (
                "fence freed only the slot",
                operation.vacated.as_ref().is_some_and(|it| it.fence.is_some()),
            ),
            ("settled after a release", released_at.is_some() && state.is_settled()),
            ("baseline moved", reason.as_ref().is_some_and(|it| it.code == Code::StaleBaseline)),
            ("claimed after review", !attempts.is_empty() && !operation.approvals.is_empty()),
            ("claimed and never sent", attempts.iter().any(|a| !targets.fates.contains_key(&a.id))),
            ("review changed", event("review_changed").is_some()),
            (&format!("several attempts, {kind}"), attempts.len() > 1),
            ("reply recorded after its lease", attempts.len() == 1 && late_reply),
        ];
        paths.iter().filter(|(_, taken)| *taken).for_each(|(path, _)| self.count("paths", path));

        let is_fenced = auditor.fence_of(*id, targets).is_some();
        let was_helped =
            is_fenced || released_at.or(passed_at).is_some() || event("check_requested").is_some();
        if event("unknown").is_some() && operation.fences.is_none() {
            self.count(UNKNOWNS, kind);
            if state.lifecycle != Lifecycle::Unknown && !was_helped {
                self.count(SETTLED, kind);
            }
            if Kind::of(kind) == Some(Kind::Versioned) && targets.effects_of(*id) > 0 {
                let row = match state.commit {
                    Commit::Committed => "settled",
                    _ => "left UNKNOWN, its history lost",
                };
                self.count("versioned UNKNOWNs that had applied", row);
            }
        }
    }

    pub(super) fn absorb(&mut self, other: Self) {
        for (heading, rows) in other.0 {
            let ours = self.0.entry(heading).or_default();
            rows.into_iter().for_each(|(row, count)| *ours.entry(row).or_default() += count);
        }
    }

    pub(super) fn never_reached(&self) -> Vec<String> {
        let rows =
            self.0.iter().flat_map(|(h, rows)| rows.keys().map(move |r| format!("{h}: {r}")));
        let rows = Vec::from_iter(rows);
        let faults = Fault::ALL.iter().map(|(fault, _)| format!("faults: {fault:?}"));
        let kinds = Kind::ALL.map(|kind| format!("operations: {}", kind.operation()));
        let expected = EXPECTED.iter().map(ToString::to_string).chain(faults).chain(kinds);
        expected.filter(|wanted| !rows.iter().any(|row| row.starts_with(wanted))).collect()
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sum = |heading| self.0.get(heading).map_or(0, |rows| rows.values().sum::<u64>());
        for (heading, rows) in &self.0 {
            writeln!(f, "{:>9} {heading}", sum(*heading))?;
            rows.iter().try_for_each(|(row, count)| writeln!(f, "{count:>13} {row}"))?;
        }
        let share = 100.0 * sum(SETTLED) as f64 / sum(UNKNOWNS).max(1) as f64;
        write!(f, "No invariant was broken. {share:.1}% of UNKNOWNs settled without a person.")
    }
}
