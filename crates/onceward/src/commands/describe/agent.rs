//! Agents, their installations, and what they say.

use onceward_core::{
    agents::{
        Installation, InvocationReport, InvocationStatus, Permission, ReleaseStatus, ReleaseView,
        holder,
    },
    grant::Limits,
};
use serde_json::{Value, json};

use super::{grant, join};
use crate::commands::output::{Text, Tone};

pub(crate) fn release(ReleaseView { listing, hosting }: &ReleaseView) -> Text {
    let name = format!("{}@{}", listing.agent_id, listing.version);
    let tone = if listing.status == ReleaseStatus::Published { Tone::Good } else { Tone::Caution };
    let mut text = Text::saying(tone, format!("{name}: {}", listing.status));
    text.fields("why", listing.halt.as_ref().map(|halt| format!("{}: {}", halt.by, halt.reason)));
    text.field("name", &listing.name);
    text.field("description", &listing.description);
    text.field("owner", &listing.owner);
    text.fields("skills", listing.skills.iter().map(|it| format!("{}: {}", it.id, it.description)));
    text.fields("asks for", listing.permissions.iter().map(permission));
    text.field("card", listing.card_digest);
    text.fields("revision", &listing.source.revision);
    text.fields("artifact", listing.source.artifact_digest);
    text.fields(
        "attested",
        listing.attestation.as_ref().map(|it| format!("{}: {}", it.by, it.reason)),
    );
    let Some(hosting) = hosting else { return text };
    text.field("endpoint", format!("{} (A2A {})", hosting.endpoint, hosting.protocol));
    if listing.status == ReleaseStatus::Draft {
        text.heading("To publish it");
        text.field("serve", &hosting.challenge);
        text.field("at", &hosting.challenge_url);
        text.command("then run", &["agent", "publish", &name]);
    }
    text
}

/// What it allows comes first, since the description is only the publisher's word.
fn permission(asked: &Permission) -> String {
    let Permission { id, description, calls, operations, target, allow, compensates, limits } =
        asked;
    let terms = [
        (!calls.is_empty()).then(|| format!("call {}", join(calls, ", "))),
        (!operations.is_empty())
            .then(|| format!("{} on {}", join(operations, ", "), grant::pattern(target))),
        (!allow.is_empty())
            .then(|| join(allow.iter().map(|(field, rule)| format!("{field}: {rule}")), ", ")),
        (*compensates != <_>::default()).then(|| "compensates anyone's operations".into()),
        (*limits != Limits::default()).then(|| format!("limits {}", json!(limits))),
        (!description.is_empty()).then(|| json!(description).to_string()),
    ];
    format!("{id}: {}", join(terms.into_iter().flatten(), "; "))
}

pub(crate) fn installation(installation: &Installation, asked: &[Permission]) -> Text {
    let Installation { id, workspace_id, agent_id, version, status, accepted_permissions, .. } =
        installation;
    let mut text =
        Text::saying(Tone::Good, format!("{agent_id}@{version} is {status} in {workspace_id}"));
    text.field("installation", id);
    text.field("acts as", holder(workspace_id, agent_id));
    let (accepted, others): (Vec<_>, Vec<_>) =
        asked.iter().partition(|it| accepted_permissions.contains(&it.id));
    text.fields("accepted", accepted.into_iter().map(permission));
    text.fields("not accepted", others.into_iter().map(permission));
    text
}

/// The parts in one of an agent's events, behind a bar so that none passes for our own words.
pub(crate) fn said(event: &Value) -> Text {
    let inner = inner(event);
    let artifacts = inner.get("artifacts").and_then(Value::as_array).into_iter().flatten();
    let holders = artifacts
        .chain(["", "/artifact", "/status/message"].into_iter().filter_map(|at| inner.pointer(at)));
    let mut text = Text::default();
    for part in holders.filter_map(|holder| holder.get("parts")?.as_array()).flatten() {
        let shown = match (part.get("text").and_then(Value::as_str), part.get("data")) {
            (Some(text), _) => text.into(),
            (None, Some(data)) => format!("{data:#}"),
            (None, None) => "(a file, which --json gives)".into(),
        };
        shown.lines().for_each(|line| text.labelled("│ ", Tone::Plain, line));
    }
    text
}

/// `last` is the agent's last event.
pub(crate) fn ending(report: &InvocationReport, last: Option<&Value>) -> Text {
    let mut text = match (report.status, &report.reason) {
        (_, None) => Text::saying(Tone::Good, "Succeeded."),
        (InvocationStatus::Paused, Some(reason)) => {
            Text::saying(Tone::Caution, format!("Paused: {}.", reason.message))
        }
        (_, Some(reason)) => Text::saying(Tone::Bad, reason),
    };
    let task = last.map(inner).and_then(|last| last.get("taskId").or(last.get("id"))?.as_str());
    match (task.filter(|_| report.status == InvocationStatus::Paused), &report.reason) {
        (Some(task), _) => text.field("next", format!("Call it again with --task {task}")),
        (None, reason) => {
            text.fields("next", reason.as_ref().map(|reason| reason.code.next_step()))
        }
    }
    text.command("trace", &["trace", &report.trace_id.to_string()]);
    text
}

/// An event is an object with one key, which names its kind.
fn inner(event: &Value) -> &Value {
    event.as_object().and_then(|fields| fields.values().next()).unwrap_or(event)
}
