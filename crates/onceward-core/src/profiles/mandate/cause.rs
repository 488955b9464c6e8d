//! Calls that an agent makes under its mandate.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;
use uuid::Uuid;

use super::Mandate;
use crate::{
    Code, GrantKey, Reads, Reason, Snapshot, Writes,
    agents::Invocation,
    profiles::{Bond, Post, find, ledgered::Edit},
    record::{Kind, Records},
    rules::{Principal, Rules},
};

/// The mandate that holds for a tree of calls, and the event that its agent was answering.
#[derive(Clone, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cause {
    pub mandate: Uuid,
    /// The event's number in the mandate's inbox. That it led to the call is the agent's word.
    pub event: Option<u64>,
    /// Absent if the event had left the inbox.
    pub event_type: Option<String>,
}

impl Cause {
    /// Where a message's `metadata` names one.
    pub const METADATA_KEY: &str = "oncewardCause";

    /// Reads `{mandate, event}`, as a caller wrote it.
    pub fn named(written: &Value) -> Result<Self, Reason> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Named {
            mandate: Uuid,
            // A client that is built on protobuf sends every number as a float.
            event: Option<f64>,
        }
        let flawed = |why: String| {
            Code::InvalidInput.because(format!("metadata.{}: {why}", Self::METADATA_KEY))
        };
        let Named { mandate, event } =
            Named::deserialize(written).map_err(|why| flawed(why.to_string()))?;
        let event = event.map(|number| number.to_string().parse()).transpose();
        let event = event.map_err(|_| flawed("an event's number is a whole one".into()))?;
        Ok(Self { mandate, event, event_type: None })
    }

    fn post_name(&self) -> Option<String> {
        self.event.map(|number| Post::name_of(&Mandate::inbox(self.mandate), number))
    }

    /// Adds what [`Self::confirmed`] needs, going by what has been read so far.
    pub(crate) fn add_to(&self, reads: &mut Reads, tenant: &str, known: &Records) {
        reads.records.push(Mandate::key(tenant, self.mandate));
        reads.consults.extend(self.post_name().map(|name| Post::key(tenant, name)));
        let grants = known.get::<Mandate>(self.mandate).map(|mandate| mandate.grants.clone());
        reads.grants = GrantKey::Ids(grants.unwrap_or_default());
    }

    /// The cause as it goes on record, if the mandate is the caller's and was sent that event.
    pub(crate) fn confirmed(
        &self,
        rules: &Rules,
        snapshot: &Snapshot,
        caller: &Principal,
    ) -> Result<Self, Reason> {
        let Mandate { id, delivered, .. } =
            Mandate::entrusted(rules, snapshot, caller, self.mandate)?;
        if let Some(number) = self.event.filter(|number| !(1..=*delivered).contains(number)) {
            let message = format!("mandate {id} has been sent no event {number}");
            return Err(Code::InvalidInput.because(message));
        }
        let post = self.post_name().and_then(|name| snapshot.records.get::<Post>(name));
        let event_type = post.and_then(|post| post.body.get("type")?.as_str()).map(Into::into);
        Ok(Self { event_type, ..self.clone() })
    }

    /// A call is an act, so none is made while the mandate's own agent could not act.
    pub(crate) fn check_call(&self, snapshot: &Snapshot) -> Result<(), Reason> {
        let mandate = find::<Mandate>(&snapshot.records, self.mandate)?;
        mandate.check_active(snapshot.now)?;
        mandate.terms.quiet.check_outside(snapshot.now).and_then(|()| mandate.check_compute())
    }

    /// **Authority only narrows**: an agent that is called under a mandate uses no grant from
    /// outside it. `bonds` are those of the chain that it would use.
    pub(crate) fn check_within(&self, mut bonds: impl Iterator<Item = Bond>) -> Result<(), Reason> {
        let id = self.mandate;
        if bonds.any(|bond| bond == Bond::Mandate(id)) {
            return Ok(());
        }
        Err(Code::OutOfScope.because(format!(
            "the call was made under mandate {id}, and this grant does not come out of it"
        )))
    }

    /// Puts the first call of a tree in the mandate's feed.
    pub(crate) fn note(&self, call: &Invocation, snapshot: &Snapshot, writes: &mut Writes) {
        let Some(mandate) = snapshot.records.get::<Mandate>(self.mandate) else { return };
        let mut edit = Edit::of(mandate, snapshot);
        let data = json!({
            "agent": call.holder(), "event": self.event, "invocationId": call.id,
            "traceId": call.trace_id,
        });
        edit.record("called", Some(&mandate.terms.agent), data);
        edit.finish_into(writes);
    }
}
