//! The exact thing that a reviewer approves.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use super::Operation;
use crate::{Code, Digest, Reason};

/// An adapter's account of how it would carry out an operation on the target as it is now.
///
/// Revalidation plans again and compares, so a plan holds nothing that may move without voiding a
/// review. What may move is a guard of the [`Attempt`](super::Attempt).
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct Plan {
    /// The native facts that the review binds.
    #[schema(value_type = Object)]
    pub baseline: Map<String, Value>,
    /// If the two are equal, nothing is sent.
    pub change: Change,
    /// Where the request goes, without credentials.
    pub endpoint: String,
    /// The native request, with a `${name}` blank for each per-attempt guard.
    pub request: Value,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct Change {
    pub before: Value,
    pub after: Value,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct Command {
    /// The target's native identity.
    pub slot: String,
    #[serde(flatten)]
    pub plan: Plan,
}

impl Command {
    /// Covers the meaning: who changes what, under which grant, from which state.
    pub fn command_hash(&self, operation: &Operation) -> Digest {
        let meaning = json!({
            "tenant": operation.tenant, "actor": operation.actor, "operation": operation.operation,
            "target": operation.target, "input": operation.input, "grant": operation.grant_ref,
            "slot": self.slot, "baseline": self.plan.baseline, "change": self.plan.change,
        });
        Digest::of_json("onceward/command/v1", &meaning)
    }

    /// Covers the native request. It includes the operation's id, so that an approval cannot be
    /// replayed on a second operation that asks for the same change.
    pub fn dispatch_hash(&self, operation: &Operation) -> Digest {
        let Plan { endpoint, request, .. } = &self.plan;
        let dispatch = json!({ "id": operation.id, "endpoint": endpoint, "request": request });
        Digest::of_json("onceward/dispatch/v1", &dispatch)
    }

    /// Succeeds if planning again gave this same command.
    pub(super) fn check_unmoved(&self, fresh: &Self) -> Result<(), Reason> {
        if self == fresh {
            return Ok(());
        }
        let baselines = [&self.plan.baseline, &fresh.plan.baseline];
        let names = BTreeSet::from_iter(baselines.into_iter().flat_map(Map::keys));
        let moved = names.into_iter().filter_map(|name| {
            let [then, now] = baselines.map(|facts| facts.get(name).unwrap_or(&Value::Null));
            (now != then).then(|| format!("{name} was {then} and is now {now}"))
        });
        let message = match Vec::from_iter(moved).join("; ") {
            none if none.is_empty() => {
                "the connection or the enrollment changed the request".into()
            }
            moved => format!("the target changed after the proposal: {moved}"),
        };
        Err(Code::StaleBaseline.because(message))
    }
}
