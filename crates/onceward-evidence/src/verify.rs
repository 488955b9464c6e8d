//! Checks a bundle with nothing but a key set.

use std::collections::BTreeSet;

use onceward_core::{
    Digest,
    ledger::Event,
    operation::{Approval, Attempt, Commit, Operation, Verdict},
    policy::PolicySnapshot,
    rules::person_of,
};
use serde_json::{Value, json};

use crate::{Bundle, Envelope, GrantRecord, IssuedMandate, KeySet, authority, log::Checkpoint};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    #[error("not an evidence bundle: {0}")]
    Malformed(String),
    #[error("no key in the key set signed it; it names {0:?}")]
    UnknownKey(Vec<String>),
    #[error("the signature does not match: the bundle was changed after it was signed")]
    BadSignature,
    #[error("the signature is good, but the record contradicts itself: {0}")]
    Inconsistent(String),
    #[error("its approvals are not signed by the approvers that were given: {0}")]
    Unapproved(String),
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Verified {
    pub bundle: Bundle,
    pub key_id: String,
    /// The log at this checkpoint holds every event of the bundle.
    pub checkpoint: Checkpoint,
    /// Those that its grants come out of, root first.
    pub mandates: Vec<IssuedMandate>,
}

/// Checks the signature, then that the record agrees with its hash chains, its own digests
/// and the log.
pub fn verify(envelope: &[u8], keys: &KeySet) -> Result<Verified, Flaw> {
    let envelope: Envelope =
        onceward_core::json::parse(envelope).map_err(|reason| Flaw::Malformed(reason.message))?;
    let (payload, key_id) = envelope.open(keys)?;
    let bundle: Bundle =
        serde_json::from_slice(&payload).map_err(|error| Flaw::Malformed(error.to_string()))?;
    check_chains(&bundle)?;
    let is_purged = bundle.operation.purged_at.is_some();
    require(
        is_purged == has_event(&bundle, "purged", None),
        "it and its events disagree on a purge",
    )?;
    if is_purged {
        check_remains(&bundle)?;
    } else {
        check_command(&bundle)?;
        check_attempts(&bundle)?;
    }
    check_review(&bundle)?;
    check_standing(&bundle)?;
    check_staging(&bundle)?;
    check_ways_out(&bundle)?;
    let mandates = authority::mandates(&bundle)?;
    let events = Bundle::all_events(&bundle.events, &bundle.grants);
    let checkpoint = bundle.log.check(&bundle.operation.tenant, events, keys)?;
    Ok(Verified { bundle, key_id, checkpoint, mandates })
}

fn require(holds: bool, otherwise: &str) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(Flaw::Inconsistent(otherwise.into())) }
}

/// Whether some event has `value` under `field`.
fn in_ledger(bundle: &Bundle, field: &str, value: &Value) -> bool {
    bundle.events.iter().any(|event| event.data.get(field) == Some(value))
}

/// Whether an event of this kind happened, and was the act of `by` if that is given.
fn has_event(bundle: &Bundle, kind: &str, by: Option<&String>) -> bool {
    let mut events = bundle.events.iter().filter(|event| event.kind == kind);
    events.any(|event| by.is_none() || event.by.as_ref() == by)
}

fn check_chains(bundle: &Bundle) -> Result<(), Flaw> {
    let operation = &bundle.operation;
    let grants =
        bundle.grants.iter().map(|GrantRecord { grant, events }| (grant.id, grant.head, events));
    for (subject, head, events) in grants.chain([(operation.id, operation.head, &bundle.events)]) {
        head.check(&operation.tenant, subject, events).map_err(|sequence| {
            Flaw::Inconsistent(format!("the events of {subject} break at number {sequence}"))
        })?;
    }
    let last_state = bundle.events.last().and_then(|event| event.data.get("state"));
    require(last_state == Some(&json!(operation.state)), "its state is not its last event's")?;

    let carried = bundle.grants.iter().map(|record| (record.grant.id, &record.grant.holder));
    let named = operation.chain.iter().map(|link| (link.grant, &link.holder));
    let same_chain = carried.eq(named) && in_ledger(bundle, "chain", &json!(operation.chain));
    require(same_chain, "its grants are not the ones that it ran under")?;

    let traced = bundle.events.iter().find_map(|event| event.data.get("origin"));
    let origin = operation.origin.as_ref().map(|origin| json!(origin));
    require(traced == origin.as_ref(), "it and its events disagree on the call that led to it")?;

    let attributed = bundle.events.iter().find_map(|event| event.data.get("under"));
    let under = operation.under.as_ref().map(|under| json!(under));
    require(attributed == under.as_ref(), "it and its events disagree on who acted for its actor")?;

    let carried = BTreeSet::from_iter(bundle.policies.iter().map(PolicySnapshot::digest));
    let named = Bundle::policies_named_by(&bundle.events);
    require(carried.iter().eq(&named), "its policies are not the ones that decided")
}

fn check_command(bundle: &Bundle) -> Result<(), Flaw> {
    let operation = &bundle.operation;
    let command = operation.command.as_ref();
    let digests = [
        ("commandHash", command.map(|c| c.command_hash(operation)), operation.command_hash),
        ("dispatchHash", command.map(|c| c.dispatch_hash(operation)), operation.dispatch_hash),
    ];
    digests.into_iter().try_for_each(|(name, computed, stated)| {
        let recorded = stated.is_none_or(|digest| in_ledger(bundle, name, &json!(digest)));
        require(computed == stated && recorded, &format!("its command does not give its {name}"))
    })
}

/// Retention leaves digests, which the events still vouch for, and nothing that they would not.
fn check_remains(bundle: &Bundle) -> Result<(), Flaw> {
    let Operation { input, command, attempts, command_hash, dispatch_hash, .. } = &bundle.operation;
    let is_bare = |it: &Attempt| it.request.is_empty() && it.findings().next().is_none();
    let is_empty = input.is_empty() && command.is_none() && attempts.iter().all(is_bare);
    require(is_empty, "it was purged, and yet has content")?;
    let sent = attempts.iter().map(|attempt| ("requestDigest", Some(attempt.request_digest)));
    let mut digests =
        sent.chain([("commandHash", *command_hash), ("dispatchHash", *dispatch_hash)]);
    let claims = bundle.events.iter().filter(|event| event.kind == "claimed").count();
    let recorded =
        digests.all(|(name, it)| it.is_none_or(|it| in_ledger(bundle, name, &json!(it))));
    require(recorded && claims == attempts.len(), "its digests are not those of its events")
}

fn check_attempts(bundle: &Bundle) -> Result<(), Flaw> {
    let Operation { attempts, state, .. } = &bundle.operation;
    let claims = bundle.events.iter().filter(|event| event.kind == "claimed");
    let claimed = claims.map(|event| event.data.get("requestDigest").cloned());
    let sent = attempts.iter().map(|attempt| Some(json!(Digest::of_bytes(&attempt.request))));
    require(claimed.eq(sent), "its attempts are not the requests that were claimed")?;

    let findings = || attempts.iter().flat_map(Attempt::findings);
    let recorded = findings().all(|found| in_ledger(bundle, "finding", &json!(found.digest())));
    require(recorded, "it has a finding that its events do not")?;

    let result = bundle.operation.result_digest;
    require(
        result.is_none_or(|digest| in_ledger(bundle, "result", &json!(digest))),
        "its events do not have its result",
    )?;

    let supported = match state.commit {
        Commit::NotDispatched => attempts.is_empty(),
        Commit::Committed => findings().any(|f| matches!(f.verdict, Verdict::Committed { .. })),
        Commit::Rejected => !attempts.is_empty() && bundle.operation.is_disproved(),
        Commit::Unknown => !attempts.is_empty() || has_event(bundle, "restored", None),
    };
    require(supported, "its attempts do not support its `commit`")
}

fn check_review(bundle: &Bundle) -> Result<(), Flaw> {
    let operation = &bundle.operation;
    let mut seen = BTreeSet::from_iter(operation.chain.iter().map(|link| person_of(&link.holder)));
    let callers = operation.origin.iter().flat_map(|origin| &origin.callers);
    let behind = BTreeSet::from_iter(callers.chain(operation.under.as_ref().map(|it| &it.by)));
    for approval in &operation.approvals {
        require(!behind.contains(&approval.approver), "an approver is among those behind it")?;
        let recorded = has_event(bundle, "approved", Some(&approval.approver));
        require(recorded, "it has an approval that its events do not")?;
        require(
            Some(approval.binding()) == operation.binding(),
            "an approval binds another command",
        )?;
        require(
            seen.insert(person_of(&approval.approver)),
            "an approver counts twice or holds one of its grants",
        )?;
    }
    require(operation.attempts.is_empty() || operation.has_quorum(), "it was sent without a quorum")
}

/// A vote that nobody gave in person must be one that its approver issued on the actor's grant.
fn check_standing(bundle: &Bundle) -> Result<(), Flaw> {
    let operation = &bundle.operation;
    operation.approvals.iter().try_for_each(|Approval { approver, at, standing, .. }| {
        let is_vote =
            |event: &&Event| event.kind == "approved" && event.by.as_ref() == Some(approver);
        let named = bundle.events.iter().rfind(is_vote).and_then(|vote| vote.data.get("standing"));
        let id = standing.as_ref().map(|terms| json!(terms.id));
        require(named == id.as_ref(), "it and its events disagree on a standing approval")?;
        let Some(terms) = standing else { return Ok(()) };
        let mut events = bundle.grants.last().into_iter().flat_map(|record| &record.events);
        let was_issued = events.any(|event| {
            event.by.as_ref() == Some(approver)
                && event.data.get("terms") == Some(&json!(terms.digest()))
        });
        require(was_issued, "it has a standing approval that its grant's events do not")?;
        require(
            (operation.purged_at.is_some() || terms.covers(operation)) && *at < terms.expires_at,
            "a standing approval does not cover it",
        )
    })
}

fn check_staging(bundle: &Bundle) -> Result<(), Flaw> {
    let operation = &bundle.operation;
    let is_staged = operation.staging.as_ref().is_some_and(|staging| staging.ttl.is_some());
    require(
        is_staged == has_event(bundle, "staged", None),
        "it and its events disagree on its staging",
    )?;
    let workers = bundle.events.iter().filter(|event| event.kind == "commit_requested");
    let workers = workers.filter_map(|event| event.data.get("worker")?.as_str());
    let committers = operation.staging.iter().flat_map(|staging| &staging.committers);
    let agree = committers.eq(BTreeSet::from_iter(workers));
    require(agree, "it and its events disagree on who committed it")?;
    if !is_staged || operation.attempts.is_empty() {
        return Ok(());
    }
    let is_signed = operation.approvals.iter().all(|approval| approval.signature.is_some());
    require(is_signed, "it is staged, and was sent on an approval that is not signed")?;
    let is_committed =
        operation.is_of_session() || has_event(bundle, "commit_requested", Some(&operation.actor));
    require(is_committed, "it is staged, and was sent though its actor had not committed it")
}

fn check_ways_out(bundle: &Bundle) -> Result<(), Flaw> {
    let Operation { actor, chain, attempts, fences, break_glass, release, vacated, .. } =
        &bundle.operation;
    let is_fence = fences.is_some_and(|fenced| in_ledger(bundle, "fences", &json!(fenced)));
    let is_emergency = break_glass.is_some();
    let recorded = has_event(bundle, "glass_broken", Some(actor));
    require(is_emergency == recorded, "it and its events disagree on a break-glass")?;
    let has_authority = !chain.is_empty() || is_fence || is_emergency;
    require(attempts.is_empty() || has_authority, "it was sent under no grant")?;

    let review = break_glass.iter().flat_map(|broken| &broken.review).map(|r| ("acknowledged", r));
    let mut remarks = release.iter().map(|signed| ("release_signed", signed)).chain(review);
    let recorded = remarks.all(|(kind, remark)| has_event(bundle, kind, Some(&remark.by)));
    require(recorded, "it has a signature that its events do not")?;
    let signers = BTreeSet::from_iter(release.iter().map(|signed| person_of(&signed.by)));
    let was_released = vacated.as_ref().is_some_and(|vacated| vacated.fence.is_none());
    require(!was_released || signers.len() > 1, "it was released by fewer than two people")
}
