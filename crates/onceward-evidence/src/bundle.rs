//! Everything that is known about one operation.

use onceward_core::{
    Digest, Time,
    grant::Grant,
    ledger::Event,
    operation::{Commit, Integrity, Observation, Operation},
    policy::PolicySnapshot,
    profiles::Bond,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Envelope, SigningKey, log::Inclusion};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Bundle {
    pub exported_at: Time,
    /// Holds the identities, command, reviews, attempts and observations.
    pub operation: Operation,
    pub events: Vec<Event>,
    /// The chain of authority, root first.
    pub grants: Vec<GrantRecord>,
    /// Each policy that ruled on the operation.
    pub policies: Vec<PolicySnapshot>,
    pub log: Inclusion,
    pub not_established: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct GrantRecord {
    pub grant: Grant,
    pub events: Vec<Event>,
}

impl Bundle {
    pub fn new(
        exported_at: Time,
        operation: Operation,
        events: Vec<Event>,
        mut grants: Vec<GrantRecord>,
        policies: Vec<PolicySnapshot>,
        log: Inclusion,
    ) -> Self {
        // Those that voted are in the operation, and the others are not its reader's business.
        grants.iter_mut().for_each(|record| record.grant.standing_approvals.clear());
        let not_established = not_established(&operation);
        Self { exported_at, operation, events, grants, policies, log, not_established }
    }

    /// The operation's events, then each grant's, root first: the order of the proofs.
    pub fn all_events<'a>(
        events: &'a [Event],
        grants: &'a [GrantRecord],
    ) -> impl Iterator<Item = &'a Event> {
        events.iter().chain(grants.iter().flat_map(|record| &record.events))
    }

    /// The policies that a bundle with these events must carry.
    pub fn policies_named_by(events: &[Event]) -> Vec<Digest> {
        let named = events.iter().filter_map(|e| e.data.get("snapshot")?.as_str()?.parse().ok());
        let mut digests = Vec::from_iter(named);
        digests.sort_unstable();
        digests.dedup();
        digests
    }

    pub fn sign(&self, key: &SigningKey) -> Envelope {
        Envelope::seal(json!(self).to_string().as_bytes(), key)
    }
}

fn not_established(operation: &Operation) -> Vec<String> {
    let state = operation.state;
    let committed = state.commit == Commit::Committed;
    let assumed = operation.enrollment.iter().any(|enrolled| !enrolled.assumptions.is_empty());
    let limits = [
        (
            true,
            "that the signer is honest: the target's replies are reported by it, not signed by the target",
        ),
        (true, "that nobody changed the target by another path"),
        (true, "anything that happened after this bundle was exported"),
        (
            assumed,
            "the enrollment's assumptions, which its owner stated and Onceward did not check",
        ),
        (
            !operation.approvals.is_empty(),
            "that an approver understood the change, only that their credential approved it",
        ),
        (
            operation.approvals.iter().any(|approval| approval.standing.is_some()),
            "that each approver saw this operation: a standing approval, given earlier, voted for it",
        ),
        (
            operation.chain.iter().any(|link| matches!(link.bond, Some(Bond::Mandate(_)))),
            "a mandate's terms beyond its grant, or the events that its agent was sent: its feed has those",
        ),
        (
            operation.purged_at.is_some(),
            "its input, its command or the target's replies: retention has left only their digests",
        ),
        (
            operation.break_glass.is_some(),
            "that anyone but its actor allowed it: it broke the glass, with no grant or approval",
        ),
        (
            operation.restored_at.is_some(),
            "what was approved or sent between a backup and its restore",
        ),
        (state.commit == Commit::Unknown, "whether the target applied the request"),
        (
            committed && operation.writes() && state.observation != Observation::Converged,
            "that the change is in effect and healthy",
        ),
        (
            state.integrity == Integrity::Mismatch,
            "that the target holds what was approved: it altered the request",
        ),
    ];
    limits.into_iter().filter(|(applies, _)| *applies).map(|(_, limit)| limit.into()).collect()
}
