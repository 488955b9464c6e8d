//! The runtime's answers, as A2A has them.

use a2a::{
    JsonRpcError, JsonRpcId, JsonRpcResponse, StreamResponse, Task, TaskState, TaskStatus,
    TaskStatusUpdateEvent, error_code, methods,
};
use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use onceward_core::{
    Code, Reason,
    agents::{Invocation, InvocationStatus},
};
use onceward_runtime::router::Ending;
use serde_json::{Value, json};

use crate::problem::{Reply, status_of};

const ERROR_INFO: &str = "type.googleapis.com/google.rpc.ErrorInfo";

type Answer = Result<Value, Box<JsonRpcError>>;

pub(super) enum Fault {
    /// A2A leaves access to the endpoint, and load, to HTTP.
    Http(Reason),
    Rpc(Box<JsonRpcError>),
}

impl From<Reason> for Fault {
    fn from(reason: Reason) -> Self {
        match status_of(reason.code) {
            StatusCode::CONFLICT | StatusCode::UNPROCESSABLE_ENTITY => {
                Self::refusal(number(reason.code), &reason, None)
            }
            _ => Self::Http(reason),
        }
    }
}

impl Fault {
    pub(super) fn rpc(code: i32, message: impl ToString) -> Self {
        let info = json!([{ "@type": ERROR_INFO, "reason": a2a::error_reason(code), "domain": "a2a-protocol.org" }]);
        Self::Rpc(JsonRpcError { code, message: message.to_string(), data: Some(info) }.into())
    }

    pub(super) fn refusal(code: i32, reason: &Reason, about: Option<&Invocation>) -> Self {
        Self::Rpc(error(code, reason, about))
    }

    pub(super) fn about_task(reason: Reason) -> Self {
        match reason.code {
            Code::NotFound => Self::rpc(error_code::TASK_NOT_FOUND, reason),
            _ => reason.into(),
        }
    }

    pub(super) fn unserved(method: &str) -> Self {
        let (code, why) = match method {
            methods::GET_EXTENDED_AGENT_CARD => {
                (error_code::UNSUPPORTED_OPERATION, "there is no extended card")
            }
            methods::LIST_TASKS | methods::SUBSCRIBE_TO_TASK => (
                error_code::UNSUPPORTED_OPERATION,
                "the gateway keeps no results; GetTask gives a task's state",
            ),
            _ if methods::is_valid(method) => {
                (error_code::PUSH_NOTIFICATION_NOT_SUPPORTED, "the gateway sends no notifications")
            }
            _ => (error_code::METHOD_NOT_FOUND, "A2A 1.0 has no such method"),
        };
        Self::rpc(code, why)
    }

    pub(super) fn respond(self, id: JsonRpcId) -> Reply<Response> {
        match self {
            Self::Http(reason) => Err(reason.into()),
            Self::Rpc(error) => Ok(Json(reply(id, Err(error))).into_response()),
        }
    }
}

fn number(code: Code) -> i32 {
    match code {
        Code::MissingInput | Code::InvalidInput | Code::InvalidRequest => {
            error_code::INVALID_PARAMS
        }
        Code::AgentProtocolError | Code::AgentReplyTooLarge => error_code::INVALID_AGENT_RESPONSE,
        Code::InvocationEnded => error_code::UNSUPPORTED_OPERATION,
        _ => error_code::INTERNAL_ERROR,
    }
}

/// A2A has few numbers, so Onceward's own code starts the message and is the `reason`.
fn error(code: i32, reason: &Reason, about: Option<&Invocation>) -> Box<JsonRpcError> {
    let ids =
        about.map_or(json!({}), |it| json!({ "invocationId": it.id, "traceId": it.trace_id }));
    let info = json!([{ "@type": ERROR_INFO, "reason": reason.code, "domain": "onceward", "metadata": ids }]);
    JsonRpcError { code, message: reason.to_string(), data: Some(info) }.into()
}

pub(super) fn reply(id: JsonRpcId, answer: Answer) -> JsonRpcResponse {
    match answer {
        Ok(result) => JsonRpcResponse::success(id, result),
        Err(error) => JsonRpcResponse::error(id, *error),
    }
}

/// The agent's last word, if that is how the call ended. A cancellation or a pause is otherwise a
/// state, and anything else an error: a stock client takes a stream that just stops for a success.
pub(super) fn ending(begun: &Invocation, ending: Result<Ending, Reason>, has_task: bool) -> Answer {
    let failure = |reason: &Reason| error(number(reason.code), reason, Some(begun));
    let Ending { invocation, result } = ending.map_err(|reason| failure(&reason))?;
    let is_state =
        matches!(invocation.status, InvocationStatus::Canceled | InvocationStatus::Paused);
    match (result, &invocation.reason) {
        (Some(last), _) => Ok(json!(last)),
        (None, Some(reason)) if !is_state => Err(failure(reason)),
        (None, _) if has_task => {
            let Task { id: task_id, context_id, status, metadata, .. } = task(&invocation);
            Ok(json!(StreamResponse::StatusUpdate(TaskStatusUpdateEvent {
                task_id,
                context_id,
                status,
                metadata
            })))
        }
        (None, _) => Ok(json!(StreamResponse::Task(task(&invocation)))),
    }
}

/// A task's state, from the record of its latest turn. Results are not kept.
pub(super) fn task(turn: &Invocation) -> Task {
    let code = turn.reason.as_ref().map(|reason| reason.code);
    let state = match turn.status {
        InvocationStatus::Running => TaskState::Working,
        InvocationStatus::Succeeded => TaskState::Completed,
        InvocationStatus::Paused if code == Some(Code::AuthRequired) => TaskState::AuthRequired,
        InvocationStatus::Paused => TaskState::InputRequired,
        InvocationStatus::Canceled => TaskState::Canceled,
        InvocationStatus::Failed | InvocationStatus::TimedOut | InvocationStatus::Interrupted => {
            TaskState::Failed
        }
    };
    Task {
        id: turn.task_id.into(),
        context_id: turn.context_id.clone(),
        status: TaskStatus { state, message: None, timestamp: None },
        artifacts: None,
        history: None,
        metadata: Some([("onceward".into(), json!(turn.report(None)))].into()),
    }
}
