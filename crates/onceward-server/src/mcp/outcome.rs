//! An operation as a tool result or a task: what happened, and what the model should do next.

use onceward_core::{
    Code, Reason,
    api::OperationView,
    operation::{Commit, Integrity, Lifecycle, Next, Observation, Operation},
    rules::Offer,
};
use rmcp::model::{CallToolResult, ContentBlock, DetailedTask, JsonObject, Task, TaskPayload};
use serde::Deserialize;
use serde_json::json;

use super::{
    arguments::Arguments,
    description::people,
    profiles::COMMIT,
    reading::{FOLLOW, GRANTS, TARGETS},
};

const META_KEY: &str = "onceward/operation";
const POLL_INTERVAL_MS: u64 = 1000;

pub(super) struct Outcome<'a> {
    pub(super) view: OperationView,
    /// Absent if the operation's type has left the configuration.
    pub(super) offer: Option<&'a Offer<'a>>,
    /// Whether the call found an earlier operation, rather than making one.
    pub(super) attached: bool,
}

impl Outcome<'_> {
    pub(super) fn result(&self) -> CallToolResult {
        let mut result = self.upstream_result().unwrap_or_else(|| self.own_result());
        result.content.push(ContentBlock::text(self.note()));
        let failed = matches!(self.view.next, Next::Refused | Next::DoNotRetry);
        result.is_error = Some(failed || result.is_error == Some(true));
        let meta = &mut result.meta.get_or_insert_default().0;
        // These describe the upstream's own exchange with Onceward.
        meta.retain(|key, _| !key.starts_with("io.modelcontextprotocol/"));
        meta.insert(META_KEY.into(), self.facts().into());
        result
    }

    /// A refusal and an UNKNOWN complete the task too, with a result that is an error.
    pub(super) fn task(&self) -> DetailedTask {
        let operation = &self.view.operation;
        let is_open =
            matches!(self.view.next, Next::Wait | Next::AskPerson) || operation.is_newly_unknown();
        let payload = if is_open {
            TaskPayload::Working
        } else {
            TaskPayload::Completed { result: rmcp::model::object(json!(self.result())) }
        };
        let task =
            Task::new(operation.id, payload.status(), operation.created_at, operation.updated_at);
        let task = task.with_status_message(self.note()).with_poll_interval_ms(POLL_INTERVAL_MS);
        DetailedTask::new(task, payload)
    }

    fn upstream_result(&self) -> Option<CallToolResult> {
        self.offer.filter(|offer| offer.kind.connection_type == "mcp")?;
        let upstream = CallToolResult::deserialize(self.view.operation.result.as_ref()?).ok()?;
        let mut result = CallToolResult::success(upstream.content);
        result.structured_content = upstream.structured_content;
        result.is_error = upstream.is_error;
        Some(result.with_meta(upstream.meta))
    }

    /// Some clients show a model only the text, and some only the structure, so each has it all.
    fn own_result(&self) -> CallToolResult {
        let returned = &self.view.operation.result;
        let text = returned.iter().map(|value| ContentBlock::text(value.to_string()));
        let mut facts = self.facts();
        facts.extend([("result".into(), json!(returned)), ("note".into(), self.note().into())]);
        let mut result = CallToolResult::success(text.collect());
        result.structured_content = Some(facts.into());
        result
    }

    fn facts(&self) -> JsonObject {
        let Operation { id, state, reason, .. } = &self.view.operation;
        let mut facts = rmcp::model::object(json!({
            "id": id, "next": self.view.next, "reason": reason, "attached": self.attached,
        }));
        facts.extend(rmcp::model::object(json!(state)));
        facts
    }

    fn note(&self) -> String {
        let operation = &self.view.operation;
        let standing = match self.view.next {
            Next::Done => done(operation),
            Next::Wait => in_flight(operation),
            Next::AskPerson => awaiting_review(operation),
            Next::Commit => format!(
                "PENDING, not done: it is prepared, and nothing has been sent. If the change is still \
                 wanted, call {COMMIT} with this id soon, before the preparation lapses."
            ),
            Next::Refused => refused(&self.view),
            Next::DoNotRetry => unknown(operation),
        };
        let expiry = operation.result_expires_at.filter(|_| operation.result.is_none());
        let expired = expiry.map(|at| format!("Its result expired at {at} and is no longer kept."));
        let parts = [Some(standing), expired, self.attached.then(|| self.attachment())];
        let parts = Vec::from_iter(parts.into_iter().flatten());
        format!("Onceward operation {}: {}", operation.id, parts.join(" "))
    }

    fn attachment(&self) -> String {
        let Operation { created_at, state, .. } = &self.view.operation;
        let told = format!("This call repeats one made at {created_at}, and started nothing new.");
        // Nothing that may still happen should be offered a way to happen twice.
        match self.offer.filter(|_| state.is_settled()).map(|o| Arguments::of(o).key_name()) {
            Some(key) => format!("{told} To do it again on purpose, pass a new `{key}`."),
            None => told,
        }
    }
}

/// A call that made no operation.
pub(super) fn refusal(reason: &Reason, is_repeatable: bool) -> CallToolResult {
    let advice = match reason.code {
        Code::StoreUnavailable if !is_repeatable => {
            "The call may have taken effect, and repeating \
            it could do so twice. Tell your user."
                .into()
        }
        Code::StoreUnavailable => "The call may have been recorded. Repeating the identical call \
            is safe: do that before any other change."
            .into(),
        Code::InvalidRequest | Code::MalformedJson => {
            "This call did nothing. Correct its arguments and call again.".into()
        }
        code => format!("This call did nothing. {}", for_a_model(code.next_step())),
    };
    CallToolResult::error(vec![ContentBlock::text(format!("Onceward: {reason}. {advice}"))])
}

fn done(operation: &Operation) -> String {
    let state = operation.state;
    let what = match state.commit {
        _ if !operation.writes() => "It only read.",
        Commit::Committed => "The target carried it out.",
        _ => "The target already had this value, so nothing was sent.",
    };
    let altered = match state.integrity {
        Integrity::Mismatch => " The target stored something other than what was sent.",
        _ => "",
    };
    let since = match state.observation {
        Observation::NotApplicable | Observation::Converged => "",
        Observation::Pending => " It has not yet been seen to take effect.",
        Observation::Degraded => " The target has been unhealthy since.",
        Observation::Superseded => " A later change has replaced it.",
        Observation::Unobserved => " Whether it took effect could not be seen.",
    };
    format!("DONE. {what}{altered}{since}")
}

fn in_flight(operation: &Operation) -> String {
    let why = match &operation.waiting {
        _ if operation.state.lifecycle == Lifecycle::Pending => {
            "The target has accepted it and has not finished".into()
        }
        Some(waiting) => format!("It is waiting: {}", waiting.reason.message),
        None => "It is under way".into(),
    };
    format!("PENDING, not done yet. {why}. {}", how_to_follow())
}

fn awaiting_review(operation: &Operation) -> String {
    let Operation { id, review, approvals, expires_at, .. } = operation;
    let given = u8::try_from(approvals.len()).unwrap_or(u8::MAX);
    let who = people(review.required.saturating_sub(given));
    let among = match &review.approvers {
        Some(names) => format!("among {}", json!(names)),
        None => "with the approver role".into(),
    };
    let deadline = expires_at.map(|at| format!(" before {at}")).unwrap_or_default();
    format!(
        "PENDING, not done: nothing has been sent. {who} {among} must run \
         `onceward approve {id}`{deadline}. You cannot approve it, so tell your user. {}",
        how_to_follow()
    )
}

fn how_to_follow() -> String {
    format!(
        "To get the outcome, call {FOLLOW} with this id, or repeat the identical call before any \
         other change: both are safe. Do not call again under a new key."
    )
}

fn refused(view: &OperationView) -> String {
    format!("REFUSED. {}{}", cause(&view.operation), for_a_model(&view.next_step))
}

fn unknown(operation: &Operation) -> String {
    let owner = operation.enrollment.as_ref().map_or("its owner", |enrolled| &enrolled.owner);
    format!(
        "UNKNOWN: it may or may not have happened. {}Do NOT try again, under a new key or by \
         another route. Tell your user; {owner} answers for it. {FOLLOW} shows whether it has \
         settled since.",
        cause(operation)
    )
}

fn cause(operation: &Operation) -> String {
    let sentence = |reason: &Reason| format!("{}. ", reason.to_string().trim_end_matches('.'));
    operation.reason.as_ref().map(sentence).unwrap_or_default()
}

/// The codes' advice names commands, where a model has tools.
fn for_a_model(advice: &str) -> String {
    advice.replace("`onceward me`", GRANTS).replace("`onceward targets`", TARGETS)
}
