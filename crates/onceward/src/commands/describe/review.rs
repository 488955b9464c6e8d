//! What an approver reads before answering.

use onceward_core::{
    grant::StandingRequest,
    operation::{Approval, Binding, Command, Operation},
    profiles::Bond,
    rules::{Assurance, Effect},
};

use super::{facts, join, moment, request, target};
use crate::commands::output::{Text, Tone};

/// The change itself comes last, next to the question.
pub(crate) fn sheet(operation: &Operation, command: &Command, binding: Binding) -> Text {
    let mut text = Text::saying(Tone::Strong, format!("Review of operation {}", operation.id));
    authority(&mut text, operation);
    text.field("policy", policy(operation));
    text.field("approvals", approvals(operation));
    text.fields("staged", operation.staging.as_ref().map(|_| "you sign it with your own key"));
    text.fields("expires", operation.expires_at.map(moment));

    text.heading("What Onceward can promise");
    match operation.behavior.effect {
        Effect::Reads => text.field("read-only", "its owner declares that it changes nothing"),
        Effect::SetsValue | Effect::Acts => assurance(&mut text, &operation.assurance),
    }
    text.fields("assumed", operation.enrollment.iter().flat_map(|enrolled| &enrolled.assumptions));

    text.heading("What your approval binds");
    text.field("version", binding.version);
    text.field("commandHash", binding.command_hash);
    text.field("dispatchHash", binding.dispatch_hash);
    text.field("endpoint", &command.plan.endpoint);
    text.fields("baseline", facts(&command.plan.baseline));
    text.fields("agent's input", facts(&operation.input));

    text.heading("The change");
    text.field("operation", &operation.operation);
    text.field("target", target(&operation.target));
    text.fields("compensates", operation.compensates);
    if operation.behavior.effect == Effect::SetsValue {
        text.field("before", &command.plan.change.before);
        text.toned("after", Tone::Strong, &command.plan.change.after);
    } else {
        request::whole(&mut text, &command.plan.request);
    }
    text
}

pub(crate) fn standing(text: &mut Text, operation: &Operation, request: &StandingRequest) {
    let StandingRequest { times, expires_in, allow } = request;
    text.heading("Your standing approval");
    let reach = format!(
        "up to {times} more like it by {}, within {expires_in}, without asking you",
        operation.actor
    );
    text.toned("covers", Tone::Caution, reach);
    text.fields("may differ", allow.iter().map(|(field, rule)| format!("{field}: {rule}")));
}

/// Who asks, and by what right.
pub(crate) fn authority(text: &mut Text, operation: &Operation) {
    let Operation { actor, actor_owner, tenant, chain, enrollment, .. } = operation;
    let owner = actor_owner.as_ref().map(|owner| format!(", an agent that {owner} answers for"));
    text.field("proposed by", format!("{actor} of {tenant}{}", owner.unwrap_or_default()));
    text.fields(
        "acting",
        operation.under.as_ref().map(|it| format!("{}, in epoch {}", it.by, it.epoch)),
    );
    text.fields("set up by", chain.iter().filter_map(|link| link.creator.as_ref()));
    text.fields("committed by", operation.staging.iter().flat_map(|it| &it.committers));
    if let Some(origin) = &operation.origin {
        text.field("called by", join(origin.callers.iter().rev(), ", called by "));
        text.field("version", &origin.callee.version);
        text.command("trace", &["trace", &origin.trace_id.to_string()]);
    }
    for (depth, link) in chain.iter().enumerate() {
        let label = if depth == 0 { "granted to" } else { "delegated to" };
        text.field(label, format!("{} (grant {})", link.holder, link.grant));
        text.fields("under", link.bond.filter(|bond| matches!(bond, Bond::Mandate(_))));
    }
    if let Some(enrolled) = enrollment {
        text.field("enrollment", format!("{}, owned by {}", enrolled.name, enrolled.owner));
        text.fields(
            "spends",
            enrolled.spends.iter().map(|(unit, count)| format!("{count} {unit}")),
        );
    }
}

pub(crate) fn approvals(operation: &Operation) -> String {
    let count = format!("{} of {}", operation.approvals.len(), operation.review.required);
    let name = |Approval { approver, standing, .. }: &Approval| match standing {
        Some(terms) => format!("{approver}, by standing approval {}", terms.id),
        None => approver.clone(),
    };
    let names = join(operation.approvals.iter().map(name), ", ");
    if names.is_empty() { count } else { format!("{count} ({names})") }
}

pub(crate) fn policy(operation: &Operation) -> String {
    let Some(ruling) = &operation.policy else {
        return match operation.command {
            Some(_) => "none is configured; the grant and the enrollment decide".into(),
            None => "none was applied".into(),
        };
    };
    match (&ruling.refusal, ruling.approvals) {
        (Some(why), _) => format!("forbids it: {why}"),
        (None, 0) => "allows it".into(),
        (None, count) => format!("requires {count} to approve, by {}", join(&ruling.rules, ", ")),
    }
}

fn assurance(text: &mut Text, assurance: &Assurance) {
    for (label, given, lacking) in [
        ("identity", &assurance.native_identity, "a target replaced under its name goes unnoticed"),
        ("precondition", &assurance.precondition, "it applies even if the target has just changed"),
        ("lost reply", &assurance.reconciliation, "the operation would stay UNKNOWN"),
        ("rollback", &assurance.compensation_restores, "Onceward cannot undo this"),
    ] {
        match given {
            Some(promise) => text.field(label, promise),
            None => text.toned(label, Tone::Caution, format!("NOT ASSURED: {lacking}")),
        }
    }
    text.fields("not undone", &assurance.compensation_leaves);
}
