//! What happens under a mandate. All of it is written to the feed, in the transaction that does
//! it, so the agent can leave nothing out.

use serde_json::{Value, json};
use uuid::Uuid;

use super::{Mandate, MandateStatus, Rate, Trouble};
use crate::{
    Code, Reason, Remark, Snapshot, Span, Time, Writes,
    grant::{Spend, check_live},
    ledger::Event,
    operation::{Commit, Integrity, Lifecycle, Observation, Operation, State},
    profiles::{CloudEvent, KeyUse, Post, ledgered::Edit},
    reason::invalid,
    record::{Kind, RecordKey},
    rules::{Principal, Rules},
};

/// How long an event's source and id are remembered.
const REPEAT_WINDOW: Span = Span::hours(24);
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
            Self::Used(compute) => {
                for (unit, amount) in &compute {
                    if !terms.budget.compute.contains_key(unit) {
                        return Err(invalid(
                            "compute",
                            format!("the mandate has no budget of {unit:?}"),
                        ));
                    }
                    let total = edit.it.compute_used.entry(unit.clone()).or_default();
                    *total = total.saturating_add(*amount).min(1 << 53);
                }
                edit.record("compute_reported", by, json!({ "compute": compute }));
            }
        }
        Ok(edit.finish())
    }
}

impl CloudEvent {
    pub fn key(&self, tenant: &str) -> RecordKey {
        KeyUse::key(tenant, self.identity)
    }
}

/// Gives `event` to each mandate in the snapshot that subscribes to it, unless it is a repeat.
/// Says how many got it.
pub fn deliver(
    rules: &Rules,
    snapshot: &Snapshot,
    tenant: String,
    event: &CloudEvent,
) -> Result<(Writes, usize), Reason> {
    rules.check_active(snapshot.configuration)?;
    let (mut writes, mut count) = (Writes::default(), 0);
    if snapshot.records.get::<KeyUse>(event.identity).is_some() {
        return Ok((writes, count));
    }
    for mandate in snapshot.records.all::<Mandate>() {
        let mut edit = Edit::of(mandate, snapshot);
        if edit.offer(event) {
            count += 1;
            edit.finish_into(&mut writes);
        }
    }
    let expires_at = Some(snapshot.now + REPEAT_WINDOW);
    writes.records.push(KeyUse { tenant, key: event.identity, made: None, expires_at }.into());
    Ok((writes, count))
}

/// Moves each mandate in the snapshot past `entries` of its tenant's log, which have no gap. One
/// that another node has moved skips what it has had.
pub fn follow_ledger(snapshot: &Snapshot, entries: &[(u64, Event)]) -> Writes {
    let mut writes = Writes::default();
    for mandate in snapshot.records.all::<Mandate>() {
        let mut edit = Edit::of(mandate, snapshot);
        for (index, event) in entries
            .iter()
            .filter(|(index, _)| mandate.ledger_cursor.is_some_and(|next| next <= *index))
        {
            edit.it.ledger_cursor = Some(index + 1);
            if let Some(event) =
                CloudEvent::of_ledger(event).filter(|_| event.at >= mandate.created_at)
            {
                edit.offer(&event);
            }
        }
        edit.finish_into(&mut writes);
    }
    writes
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
    /// Only what the data policy allows is stored, so nothing else can ever reach the agent.
    fn offer(&mut self, event: &CloudEvent) -> bool {
        let terms = &self.it.terms;
        let wants_it = terms.events.include(&event.kind)
            && self.it.check_live(self.now).and(self.it.check_compute()).is_ok();
        if wants_it {
            let (body, expires_at) =
                (event.showing(&terms.data.fields), self.now + terms.data.retention);
            self.it.delivered += 1;
            self.post(Mandate::inbox(self.it.id), self.it.delivered, body, expires_at);
            self.record("event", None, json!({ "type": event.kind, "number": self.it.delivered }));
        }
        wants_it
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

    fn post(&mut self, board: String, sequence: u64, body: Value, expires_at: Time) {
        let tenant = self.it.tenant.clone();
        self.writes.records.push(Post { tenant, board, sequence, body, expires_at }.into());
    }
}
