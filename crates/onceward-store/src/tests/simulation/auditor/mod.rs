//! Judges a schedule. It sees every commit, send, effect and answer, and trusts none of the
//! runtime's counters, slots or guards: it works those out again, the slow and obvious way.

/// Fails with the invariant's name unless the condition holds.
macro_rules! ensure {
    ($invariant:ident, $holds:expr, $($detail:tt)+) => {
        if !$holds {
            return Err($crate::tests::simulation::auditor::Violation::of(
                $crate::tests::simulation::auditor::Invariant::$invariant,
                format!($($detail)+),
            ));
        }
    };
}

mod answers;
mod budgets;
mod claims;
mod effects;
mod freezes;
mod log;
mod profiles;
mod records;
mod ways_out;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use onceward_core::{
    Time, Uuid, Writes,
    freeze::Freeze,
    grant::Grant,
    ledger::Event,
    operation::{Binding, Operation, Proposal},
    rules::Principal,
};
use tokio_util::sync::CancellationToken;

use self::profiles::Profiles;
pub(super) use self::profiles::QUORUM;
use super::{
    edition::Edition,
    targets::{Kind, Targets},
};

/// It is in every input and every result, and must never be in the ledger.
pub(super) const SECRET: &str = "hunter2";

/// The eleven of `docs/guarantees.md`, then two that go without saying there.
#[derive(Clone, Copy, Debug)]
pub(super) enum Invariant {
    ClaimBeforeSend,
    RecoveryOnlyReads,
    UnknownIsAnAnswer,
    ExactReview,
    AuthorityOnlyNarrows,
    RevalidateAtTheClaim,
    OneWriterPerTarget,
    TheCallerNamesNothingTrusted,
    FailClosed,
    TheLedgerHoldsMetadata,
    FirstTerminalOutcomeStands,
    NothingAcknowledgedIsLost,
    Liveness,
}

#[derive(Debug)]
pub(super) struct Violation {
    invariant: Invariant,
    detail: String,
}

impl Violation {
    pub(super) fn of(invariant: Invariant, detail: String) -> Self {
        Self { invariant, detail }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.invariant, self.detail)
    }
}

pub(super) type Verdict = Result<(), Violation>;

#[derive(Default)]
pub(super) struct Auditor {
    // What the store committed.
    pub(super) active: Option<Edition>,
    freezes: Vec<Freeze>,
    grants: BTreeMap<Uuid, Grant>,
    pub(super) operations: BTreeMap<Uuid, Operation>,
    pub(super) events: BTreeMap<Uuid, Vec<Event>>,
    pub(super) profiles: Profiles,
    checkpoints: BTreeSet<String>,
    /// Operations whose slot a break-glass has claimed since they did.
    overtaken: BTreeSet<Uuid>,

    // What clients said, whether or not it arrived.
    proposals: Vec<(Principal, Proposal)>,
    approvals: Vec<(String, Uuid, Binding)>,
    rejections: BTreeSet<Uuid>,
    fence_requests: Vec<(Principal, Uuid)>,
    release_signatures: BTreeSet<(Uuid, String)>,

    // What clients were told.
    acknowledged: BTreeSet<Uuid>,
    revocations: BTreeSet<Uuid>,
    /// Until someone asks to lift them.
    acknowledged_freezes: Vec<Freeze>,

    // What nodes did with their claims.
    /// Attempts that are not yet sent, by the process that was told that it had claimed them.
    unspent_claims: BTreeMap<Uuid, Uuid>,
    /// Attempts whose reply reached a process, with the token that says whether that has ended.
    replies: BTreeMap<Uuid, CancellationToken>,
}

impl Auditor {
    /// A node that runs `edition` has committed `writes`.
    pub(super) fn committed(
        &mut self,
        now: Time,
        edition: Edition,
        writes: &Writes,
        targets: &Targets,
    ) -> Verdict {
        if writes.configuration.is_some() {
            self.active = Some(edition);
        }
        if let Some(standing) = &writes.freezes {
            self.freezes.clone_from(standing);
        }
        let change = writes.operation.as_ref().map(|operation| {
            let verdict = self.check_change(now, edition, operation, targets);
            self.note_overtaken(operation);
            self.operations.insert(operation.id, operation.clone());
            verdict
        });
        let appended = self.append(&writes.events);
        let records = writes.records.iter().try_for_each(|record| self.keep_record(now, record));
        let grants = writes.grants.iter().try_for_each(|grant| self.keep_grant(grant));
        change.unwrap_or(Ok(())).and(appended).and(records).and(grants)
    }

    /// The model still has the operation as it was.
    fn check_change(
        &self,
        now: Time,
        edition: Edition,
        operation: &Operation,
        targets: &Targets,
    ) -> Verdict {
        let before = self.operations.get(&operation.id);
        match before {
            None if operation.fences.is_some() => self.check_fence_origin(operation)?,
            None => self.check_origin(operation).and(self.check_acting(now, operation))?,
            Some(before) => records::check_successor(before, operation)?,
        }
        if operation.attempts.len() > before.map_or(0, |before| before.attempts.len()) {
            self.check_claim(now, edition, operation, targets)?;
        }
        if operation.state.is_settled() && !before.is_some_and(|before| before.state.is_settled()) {
            self.check_cause(now, edition, operation, targets)?;
        }
        self.check_vacancy(operation, targets)?;
        effects::check_verdict(operation, targets)
    }

    /// The operation's grants, root first, by their own account of their ancestry.
    fn chain(&self, operation: &Operation) -> Vec<&Grant> {
        let grant = operation.grant_ref.and_then(|id| self.grants.get(&id));
        grant.iter().flat_map(|grant| grant.lineage()).map(|id| &self.grants[&id]).collect()
    }

    /// The holders of its grants, with whoever acted in the place of a task or a session.
    fn answerable<'a>(&'a self, operation: &'a Operation) -> Vec<&'a String> {
        let holders = self.chain(operation).into_iter().map(|grant| &grant.holder);
        let acting = operation.under.as_ref().map(|under| &under.by);
        let committers = operation.staging.iter().flat_map(|staging| &staging.committers);
        holders.filter(|holder| !holder.contains(':')).chain(acting).chain(committers).collect()
    }

    fn is_under(&self, operation: &Operation, grant: Uuid) -> bool {
        self.chain(operation).iter().any(|link| link.id == grant)
    }
}

/// Reads and fences take no slot and no budget.
fn takes_a_slot(operation: &Operation) -> bool {
    Kind::of(&operation.operation).is_some_and(|kind| kind != Kind::Read)
}

fn slot(operation: &Operation) -> Option<&String> {
    operation.command.as_ref().map(|command| &command.slot)
}

/// Whether it must hold its slot, and count as concurrent.
fn is_open(operation: &Operation) -> bool {
    let is_unsettled = !operation.attempts.is_empty() && !operation.state.is_settled();
    takes_a_slot(operation) && is_unsettled && operation.vacated.is_none()
}
