//! An operation's events, one line each.

use onceward_core::{ledger::Event, operation::Operation};
use serde_json::Value;

use crate::commands::output::Text;

pub(crate) fn step(text: &mut Text, event: &Event, operation: &Operation) {
    let at = event.at.to_string();
    let clock = at.split(['T', '.']).nth(1).unwrap_or(&at);
    text.field(&format!("{clock}Z"), sentence(event, operation));
}

fn sentence(event: &Event, operation: &Operation) -> String {
    let by = event.by.as_deref().unwrap_or("Onceward");
    let fact = |pointer| match event.data.pointer(pointer) {
        Some(Value::String(text)) => text.clone(),
        other => other.map(Value::to_string).unwrap_or_default(),
    };
    match event.kind.as_str() {
        "proposed" => format!("proposed by {by}"),
        "traced" => format!("in invocation {}", fact("/origin/invocationId")),
        "attributed" => format!("by {by}, in epoch {}", fact("/under/epoch")),
        "staged" => "staged: it needs signatures and a commit".into(),
        "prepared" => format!("prepared, to be committed by {}", fact("/commitBy")),
        "commit_requested" => format!("commit asked for by {by}"),
        "policy_applied" => "checked against the policy".into(),
        "planned" => "command fixed".into(),
        "review_requested" => format!("review requested, {} to approve", fact("/required")),
        "review_changed" => format!("review changed, {} to approve", fact("/required")),
        "approved" if event.data.get("standing").is_some() => {
            format!("approved by {by}'s standing approval")
        }
        "purged" => "content removed by retention".into(),
        "approved" => format!("approved by {by}"),
        "waiting" => format!("waiting: {}", fact("/code")),
        "claimed" if operation.attempts.len() > 1 => {
            format!("attempt {} claimed", fact("/attempt"))
        }
        "claimed" => "claimed for sending".into(),
        "accepted" => "accepted by the target, which is still working".into(),
        "reply_judged" => "result of sending recorded".into(),
        "history_read" => "target's history read".into(),
        "check_requested" => format!("another reading requested by {by}"),
        "fence_raised" => format!("as a fence for {}", fact("/fences")),
        "glass_broken" => format!("glass broken by {by}: {}", fact("/reason")),
        "safeguards_passed" => {
            format!("past the holds {} and the freezes {}", fact("/holds"), fact("/freezes"))
        }
        "acknowledged" => format!("reviewed by {by}: {}", fact("/reason")),
        "release_signed" => format!("release signed by {by}: {}", fact("/reason")),
        "vacated" => "target freed".into(),
        "restored" => "found unfinished in a backup".into(),
        "already_satisfied" => "the target already has this value".into(),
        "denied" | "rejected" | "unknown" => format!("{}: {}", event.kind, fact("/code")),
        "observed" => format!("observed: {}", fact("/state/observation")),
        other => other.replace('_', " "),
    }
}
