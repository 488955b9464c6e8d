//! The hash chain of events that every grant, operation and record has.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    Digest, Time,
    canonical::{Canonical, Plain},
};

/// One thing that happened to a subject.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    /// Whose log it goes into.
    pub tenant: String,
    /// The grant, operation, freeze or record.
    pub subject: Uuid,
    /// Counts from 1 within the subject.
    pub sequence: u32,
    pub at: Time,
    pub kind: String,
    /// Who did it; absent when Onceward did.
    pub by: Option<String>,
    /// **The ledger holds metadata**: codes and digests, never credentials, inputs or results.
    pub data: Value,
    pub previous: Option<Digest>,
    pub hash: Digest,
}

impl Event {
    /// What `hash` must be: the digest of every other field.
    pub fn digest(&self) -> Digest {
        let Self { tenant, subject, sequence, at, kind, by, data, previous, hash: _ } = self;
        Digest::of_object(
            "onceward/event/v1",
            [
                ("at", &Plain(at) as &dyn Canonical),
                ("by", &Plain(by)),
                ("data", data),
                ("kind", &Plain(kind)),
                ("previous", &Plain(previous)),
                ("sequence", &Plain(sequence)),
                ("subject", &Plain(subject)),
                ("tenant", &Plain(tenant)),
            ],
        )
    }

    /// The head of a chain that ends with this event.
    pub fn head(&self) -> Head {
        Head { sequence: self.sequence, hash: Some(self.hash) }
    }
}

/// Where a subject's chain ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct Head {
    pub sequence: u32,
    pub hash: Option<Digest>,
}

impl Head {
    pub(crate) fn append(
        &mut self,
        tenant: &str,
        subject: Uuid,
        at: Time,
        kind: &str,
        by: Option<&str>,
        data: Value,
    ) -> Event {
        let mut event = Event {
            tenant: tenant.into(),
            subject,
            sequence: self.sequence.saturating_add(1),
            at,
            kind: kind.into(),
            by: by.map(Into::into),
            data,
            previous: self.hash,
            hash: Digest::ZERO,
        };
        event.hash = event.digest();
        *self = event.head();
        event
    }

    /// Whether `event` claims to come right after this head.
    pub fn leads_to(self, event: &Event) -> bool {
        self.sequence.checked_add(1) == Some(event.sequence) && self.hash == event.previous
    }

    /// Checks that `events` are the whole chain of `subject` up to this head. The error is the
    /// sequence number at which they stop being so.
    pub fn check(self, tenant: &str, subject: Uuid, events: &[Event]) -> Result<(), u32> {
        let mut head = Self::default();
        for event in events {
            let belongs = event.tenant == tenant && event.subject == subject;
            if !(belongs && head.leads_to(event) && event.digest() == event.hash) {
                return Err(head.sequence.saturating_add(1));
            }
            head = event.head();
        }
        if head == self { Ok(()) } else { Err(head.sequence.saturating_add(1)) }
    }
}
