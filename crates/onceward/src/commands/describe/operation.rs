//! How an operation stands.

use onceward_core::{
    api::OperationView,
    operation::{Commit, Integrity, Lifecycle, Next, Observation, Operation, State},
    rules::Effect,
};

use super::{facts, history, join, moment, relative, request, review, target, ways_out};
use crate::commands::output::{Report, Text, Tone};

/// The outcome in a few lines, with the exit code that goes with it.
pub(crate) fn outcome(view: &OperationView) -> Report {
    Report::new(view, brief(view), view.next.into())
}

pub(crate) fn brief(view: &OperationView) -> Text {
    let mut text = headline(&view.operation);
    text.field("id", view.operation.id);
    ways_out::emergency(&mut text, &view.operation);
    change(&mut text, &view.operation);
    standing(&mut text, &view.operation);
    next_step(&mut text, view);
    text
}

pub(crate) fn full(view: &OperationView) -> Text {
    let operation = &view.operation;
    let mut text = headline(operation);
    text.field("id", operation.id);
    review::authority(&mut text, operation);
    ways_out::emergency(&mut text, operation);
    change(&mut text, operation);
    text.field("key", &operation.idempotency_key);
    if operation.review.required > 0 {
        text.field("approvals", review::approvals(operation));
    }
    text.fields("commandHash", operation.command_hash);
    text.heading("History");
    for event in &view.events {
        history::step(&mut text, event, operation);
    }
    text.heading("Now");
    standing(&mut text, operation);
    next_step(&mut text, view);
    text
}

pub(crate) fn table(text: &mut Text, views: &[OperationView]) {
    let row = |OperationView { operation, .. }: &OperationView| {
        let State { lifecycle, commit, observation, integrity, .. } = operation.state;
        let details = [
            operation.compensates.map(|_| "rollback".into()),
            operation.fences.map(|_| "fence".into()),
            operation.break_glass.as_ref().map(|_| "BREAK-GLASS".into()),
            (commit != Commit::NotDispatched).then(|| commit.to_string()),
            operation.reason.as_ref().map(|reason| reason.code.to_string()),
            (observation != Observation::NotApplicable).then(|| observation.to_string()),
            (integrity == Integrity::Mismatch).then(|| integrity.to_string()),
        ];
        [
            operation.id.to_string(),
            relative(operation.created_at),
            operation.actor.clone(),
            operation.enrollment.as_ref().map_or("-", |enrolled| &enrolled.name).into(),
            lifecycle.to_string(),
            join(details.into_iter().flatten(), ", "),
        ]
    };
    text.table(["ID", "WHEN", "BY", "ENROLLMENT", "LIFECYCLE", "DETAIL"], views.iter().map(row));
}

fn headline(operation: &Operation) -> Text {
    let State { lifecycle, commit, observation, integrity, .. } = operation.state;
    let (tone, sentence) = match (lifecycle, commit) {
        (_, Commit::Committed) if !operation.writes() => (Tone::Good, "Read: the target answered."),
        (_, Commit::Rejected) if !operation.writes() => (Tone::Bad, "The read failed."),
        (Lifecycle::Pending, _) => (Tone::Caution, "Pending: the target is working on it."),
        (_, Commit::Committed) if integrity == Integrity::Mismatch => {
            (Tone::Caution, "Committed, but the target altered the change.")
        }
        (_, Commit::Committed) if observation == Observation::Degraded => {
            (Tone::Caution, "Committed, but the target is degraded.")
        }
        (_, Commit::Committed) => (Tone::Good, "Committed: the target accepted the change."),
        (_, Commit::Rejected) => (Tone::Bad, "Rejected: the change did not apply, and cannot."),
        (Lifecycle::Resolved, _) => {
            (Tone::Good, "Nothing to do: the target already has this value.")
        }
        (Lifecycle::Denied, _) if operation.enrollment.as_ref().is_some_and(|it| it.shadow) => {
            (Tone::Bad, "Denied, in shadow mode: nothing was sent.")
        }
        (Lifecycle::Denied, _) => (Tone::Bad, "Denied: nothing was sent."),
        (Lifecycle::AwaitingApproval, _) => {
            (Tone::Caution, "Awaiting approval: nothing is sent yet.")
        }
        (Lifecycle::Admitted, _) => {
            (Tone::Caution, "Prepared: nothing is sent until its actor commits it.")
        }
        (Lifecycle::Unknown, _) => (Tone::Caution, "UNKNOWN: the change may have applied."),
        _ => (Tone::Caution, "In progress: there is no outcome yet."),
    };
    Text::saying(tone, sentence)
}

pub(crate) fn change(text: &mut Text, operation: &Operation) {
    text.field("operation", &operation.operation);
    text.field("target", target(&operation.target));
    text.fields("compensates", operation.compensates);
    let plan = operation.command.as_ref().map(|command| &command.plan);
    let Some(plan) = plan.filter(|_| operation.behavior.effect == Effect::SetsValue) else {
        text.fields("input", facts(&operation.input));
        return text.fields("request", plan.and_then(|plan| request::line(&plan.request)));
    };
    let change = &plan.change;
    text.field("before", &change.before);
    text.toned("after", Tone::Strong, &change.after);
    if let Some(taken) = operation.committed_value().filter(|taken| **taken != change.after) {
        text.toned("target took", Tone::Caution, taken);
    }
}

/// All five dimensions, and the reasons for them.
pub(crate) fn standing(text: &mut Text, operation: &Operation) {
    let State { lifecycle, commit, observation, reservation, integrity } = operation.state;
    text.field("lifecycle", format!("{lifecycle} (commit {commit}, reservation {reservation})"));
    if commit == Commit::Committed && operation.behavior.observed {
        let detail =
            operation.observations.last().map(|seen| format!(": {}", seen.sighting.detail));
        text.field("integrity", integrity);
        text.field("observation", format!("{observation}{}", detail.unwrap_or_default()));
    }
    text.fields("why", &operation.reason);
    // A type that sets a value has a result too, which only repeats the change.
    if let Some(result) = operation.result.as_ref().filter(|_| operation.result_digest.is_some()) {
        text.fields("result", format!("{result:#}").lines());
    }
    text.fields("waiting for", operation.waiting.as_ref().map(|waiting| &waiting.reason));
}

fn next_step(text: &mut Text, view: &OperationView) {
    let (operation, id) = (&view.operation, &view.operation.id.to_string());
    match view.next {
        Next::Done if operation.state.commit == Commit::Committed => {
            text.command("evidence", &["evidence", id]);
        }
        Next::Done => {}
        Next::AskPerson => ask_approver(text, operation),
        Next::Commit => {
            text.fields(
                "commit by",
                operation.staging.as_ref().and_then(|it| it.commit_by).map(moment),
            );
            text.field("next", format!("As {}, run:", operation.actor));
            text.command("", &["commit", id]);
        }
        Next::Wait => {
            text.field("next", &view.next_step);
            text.command("follow", &["show", id, "--wait"]);
        }
        Next::Refused => text.field("next", &view.next_step),
        Next::DoNotRetry => {
            text.fields("owner", operation.enrollment.as_ref().map(|enrolled| &enrolled.owner));
            text.field("next", &view.next_step);
            if operation.next_check_at.is_some() {
                text.command("read again", &["reconcile", id, "--wait"]);
            }
            ways_out::next_step(text, view);
        }
    }
}

pub(crate) fn ask_approver(text: &mut Text, operation: &Operation) {
    let missing = usize::from(operation.review.required).saturating_sub(operation.approvals.len());
    let who = match (missing, operation.approvals.is_empty()) {
        (1, true) => "an approver".into(),
        (1, false) => "one more approver".into(),
        _ => format!("{missing} approvers"),
    };
    let named = operation.review.approvers.as_ref().map(|all| format!(" of {}", join(all, ", ")));
    text.field("next", format!("Ask {who}{} to run:", named.unwrap_or_default()));
    let id = operation.id.to_string();
    let key = operation.staging.as_ref().map_or(&[][..], |_| &["--key", "FILE"]);
    text.command("", &[&["approve", &id], key].concat());
}
