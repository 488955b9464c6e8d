//! Bringing events to a mandate's inbox.

use serde_json::json;

use super::Mandate;
use crate::{
    Digest, Reason, Snapshot, Span, Writes,
    ledger::Event,
    profiles::{CloudEvent, KeyUse, ledgered::Edit},
    record::{Kind, RecordKey},
    rules::{Principal, Rules},
};

/// How long an event's source and id are remembered.
const REPEAT_WINDOW: Span = Span::hours(24);

impl Mandate {
    /// What [`deliver`] needs in order to give it `event`.
    pub fn keys_for(&self, publisher: &Principal, event: &CloudEvent) -> [RecordKey; 2] {
        [Self::key(&self.tenant, self.id), KeyUse::key(&self.tenant, self.mark(publisher, event))]
    }

    /// No publisher can use up another's ids, and a new mandate has missed nothing.
    fn mark(&self, publisher: &Principal, event: &CloudEvent) -> Digest {
        Digest::of("onceward/delivery/v1", &(self.id, &publisher.name, event.identity))
    }
}

/// Gives `event` to each mandate in the snapshot that subscribes to it and has not had it. Says how
/// many got it.
pub fn deliver(
    rules: &Rules,
    snapshot: &Snapshot,
    publisher: &Principal,
    event: &CloudEvent,
) -> Result<(Writes, usize), Reason> {
    rules.check_active(snapshot.configuration)?;
    let (mut writes, mut count, now) = (Writes::default(), 0, snapshot.now);
    for mandate in snapshot.records.all::<Mandate>() {
        let (key, mut edit) = (mandate.mark(publisher, event), Edit::of(mandate, snapshot));
        let remembered = snapshot.records.get::<KeyUse>(key).and_then(|used| used.expires_at);
        if remembered.is_some_and(|until| now < until) || !edit.offer(event) {
            continue;
        }
        // An alert that still fires when its copy has left the inbox is news again.
        let kept = if event.is_alert() { mandate.terms.data.retention } else { REPEAT_WINDOW };
        let (tenant, expires_at) = (mandate.tenant.clone(), Some(now + kept.min(REPEAT_WINDOW)));
        writes.records.push(KeyUse { tenant, key, made: None, expires_at }.into());
        edit.finish_into(&mut writes);
        count += 1;
    }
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
}
