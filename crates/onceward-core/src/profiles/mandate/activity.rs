//! What happens under a mandate. All of it is written to the feed, in the transaction that does
//! it, so the agent can leave nothing out.

use serde_json::{Value, json};
use uuid::Uuid;

use super::{Mandate, MandateStatus, Rate, Trouble};
use crate::{
    Code, Reason, Remark, Snapshot, Span, Time, Writes,
    grant::{Spend, check_live},
    operation::{Commit, Integrity, Lifecycle, Observation, Operation, State},
    profiles::{Post, ledgered::Edit, task::Task},
    reason::invalid,
    rules::{Principal, Rules},
};

/// How long after the mandate's lifetime the agent's words stay in the feed.
const NOTICES_KEPT: Span = Span::hours(30 * 24);

/// What the agent tells of itself.
#[derive(Clone, Debug)]
pub enum Activity {
    Notify(String),
    /// Stops the mandate until a person resumes it.
    Escalate(String),
    /// Adds to the compute that it has used.
    Used(Spend),
}

impl Activity {
    pub fn apply(
        self,
        rules: &Rules,
        snapshot: &Snapshot,
        caller: &Principal,
        id: Uuid,
    ) -> Result<(Writes, Mandate), Reason> {
        rules.check_active(snapshot.configuration)?;
        let mandate = Mandate::entrusted(rules, snapshot, caller, id)?;
        let (mut edit, by, terms) =
            (Edit::of(mandate, snapshot), Some(caller.name.as_str()), &mandate.terms);
        match self {
            Self::Notify(text) => {
                Remark::check("text", &text).and_then(|()| terms.quiet.check_outside(edit.now))?;
                if !terms.notifications.has_room(&mandate.notices, edit.now) {
                    let Rate { count, per } = terms.notifications;
                    return Err(Code::NotificationLimit
                        .because(format!("mandate {id} allows {count} notifications per {per}")));
                }
                terms.notifications.count_one(&mut edit.it.notices, edit.now);
                edit.record("notified", by, json!({}));
                edit.quote(text);
            }
            Self::Escalate(text) => {
                Remark::check("text", &text)
                    .and_then(|()| mandate.reason.clone().map_or(Ok(()), Err))?;
                edit.escalate("the agent asked for that".into(), by);
                edit.quote(text);
            }
            Self::Used(compute) => edit.count_compute(&compute, by)?,
        }
        Ok(edit.finish())
    }
}

impl Mandate {
    /// The mandate, if the caller is its agent and it still stands.
    pub fn entrusted<'a>(
        rules: &Rules,
        snapshot: &'a Snapshot,
        caller: &Principal,
        id: Uuid,
    ) -> Result<&'a Self, Reason> {
        let tenant = rules.tenant(&caller.tenant)?;
        let mandate = Self::visible(&snapshot.records, id, caller, tenant)?;
        if mandate.terms.agent != caller.name {
            return Err(Code::Forbidden.because("this is for the mandate's agent"));
        }
        mandate.check_live(snapshot.now)?;
        check_live(&snapshot.grants, tenant, snapshot.now).map(|()| mandate)
    }

    /// Holds a new task under it to the terms on money and escalation, and notes it.
    pub(crate) fn lend_to(
        &self,
        task: &Task,
        snapshot: &Snapshot,
        writes: &mut Writes,
    ) -> Result<(), Reason> {
        let Task { id, queue, workers, contract, created_by, .. } = task;
        self.check_active(snapshot.now).and_then(|()| self.check_units(&contract.price))?;
        let mut edit = Edit::of(self, snapshot);
        let data =
            json!({ "taskId": id, "queue": queue, "workers": workers, "price": contract.price });
        edit.record("task_queued", Some(created_by), data);
        edit.finish_into(writes);
        Ok(())
    }

    /// Notes what a transaction has done to an operation under it.
    pub(crate) fn witness(
        &self,
        before: Option<&Operation>,
        after: &Operation,
        now: Time,
        writes: &mut Writes,
    ) {
        if before.is_some_and(|before| before.state == after.state) {
            return;
        }
        let mut edit = Edit::of(self, &Snapshot { now, ..Snapshot::default() });
        let is_first_claim =
            before.is_none_or(|it| it.attempts.is_empty()) && !after.attempts.is_empty();
        if is_first_claim && after.writes() {
            self.terms.rate.count_one(&mut edit.it.claims, now);
        }
        let State { lifecycle, commit, observation, .. } = after.state;
        let data = json!({
            "operationId": after.id, "operation": after.operation, "target": after.target,
            "lifecycle": lifecycle, "commit": commit, "observation": observation,
            "code": after.reason.as_ref().map(|reason| reason.code),
        });
        edit.record("operation", Some(&after.actor), data);

        // A refusal that the escalation itself caused must not bring it back after a resume.
        let is_echo =
            after.reason.as_ref().is_some_and(|reason| reason.code == Code::MandateEscalated);
        let is_new = |it: &&Trouble| {
            it.is_in(after.state) && !before.is_some_and(|before| it.is_in(before.state))
        };
        let trouble = self.terms.escalation.on.iter().find(is_new);
        if let Some(trouble) = trouble.filter(|_| self.status == MandateStatus::Active && !is_echo)
        {
            edit.escalate(format!("operation {} is {}", after.id, json!(trouble)), None);
        }
        edit.finish_into(writes);
    }
}

impl Trouble {
    fn is_in(self, state: State) -> bool {
        match self {
            Self::Denied => state.lifecycle == Lifecycle::Denied,
            Self::Rejected => state.commit == Commit::Rejected,
            Self::Unknown => state.lifecycle == Lifecycle::Unknown,
            Self::Degraded => state.observation == Observation::Degraded,
            Self::Mismatch => state.integrity == Integrity::Mismatch,
        }
    }
}

impl Edit<Mandate> {
    /// The feed gets each tenth of a budget, so that small reports cannot bury the rest of it.
    fn count_compute(&mut self, compute: &Spend, by: Option<&str>) -> Result<(), Reason> {
        let mut is_news = false;
        for (unit, amount) in compute {
            let unlisted = || invalid("compute", format!("the mandate has no budget of {unit:?}"));
            let most = *self.it.terms.budget.compute.get(unit).ok_or_else(unlisted)?;
            let tenths = |used: u64| (used.min(most) * 10).checked_div(most);
            let total = self.it.compute_used.entry(unit.clone()).or_default();
            let before = std::mem::replace(total, total.saturating_add(*amount).min(1 << 53));
            is_news |= tenths(before) != tenths(*total);
        }
        if is_news {
            self.record("compute_reported", by, json!({ "used": self.it.compute_used }));
        }
        Ok(())
    }

    fn escalate(&mut self, why: String, by: Option<&str>) {
        let (id, to) = (self.it.id, self.it.terms.escalation.to.clone());
        let reason =
            Code::MandateEscalated.because(format!("mandate {id} waits for {to}, since {why}"));
        (self.it.status, self.it.reason) = (MandateStatus::Escalated, Some(reason));
        self.record("escalated", by, json!({ "to": to, "reason": why }));
    }

    /// Keeps the agent's words beside the latest entry of the feed, and out of the ledger.
    fn quote(&mut self, text: String) {
        self.post(
            Mandate::outbox(self.it.id),
            self.it.head.sequence.into(),
            text.into(),
            self.it.ends_at + NOTICES_KEPT,
        );
    }

    pub(super) fn post(&mut self, board: String, sequence: u64, body: Value, expires_at: Time) {
        let tenant = self.it.tenant.clone();
        self.writes.records.push(Post { tenant, board, sequence, body, expires_at }.into());
    }
}
