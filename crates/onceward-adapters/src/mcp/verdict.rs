//! What the reply to a call proves. **The ledger holds metadata**: whatever the server said goes
//! into the result, and never into a finding.

use http::StatusCode;
use onceward_core::{
    Code, Reason,
    operation::{Attempt, Finding, Integrity, Report, Verdict},
};
use rmcp::model::{CallToolResult, ErrorCode, ErrorData};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{link::Fault, session::Failure};
use crate::depth::{MAX_DEPTH, depth};

/// Answers of the gate in front of a server, which a tool has no way to give.
const TURNED_AWAY: [StatusCode; 4] = [
    StatusCode::UNAUTHORIZED,
    StatusCode::FORBIDDEN,
    StatusCode::PAYLOAD_TOO_LARGE,
    StatusCode::TOO_MANY_REQUESTS,
];

/// What is known of the tool and its server, beside the reply.
#[derive(Clone, Copy)]
pub(super) struct Judge {
    pub(super) errors_change_nothing: bool,
    /// Whether the server speaks the older generation, in which -32020 and -32022 mean nothing.
    pub(super) has_handshake: bool,
}

impl Judge {
    pub(super) fn report(self, reply: Result<Value, Failure>) -> Report {
        match reply {
            Ok(result) => self.of_result(result),
            Err(Failure::Error(error)) => self.of_error(error),
            Err(Failure::Fault(fault)) => of_fault(&fault).into(),
        }
    }

    fn of_result(self, mut result: Value) -> Report {
        if result.get("resultType").is_some_and(|kind| kind == "input_required" || kind == "task") {
            let message = "the tool asked for input or began a task, which Onceward does not offer";
            return Finding::unknown(Code::ReplyInconclusive.because(message)).into();
        }
        let is_shallow = depth(&result) <= MAX_DEPTH;
        let (Ok(read), Some(fields), true) =
            (CallToolResult::deserialize(&result), result.as_object_mut(), is_shallow)
        else {
            return of_fault(&Fault::Malformed("is not a tool's result")).into();
        };
        fields.shift_remove("resultType");
        fields.entry("content").or_insert(json!([]));
        let is_error = read.is_error == Some(true);
        let verdict = match is_error {
            false => Verdict::Committed { value: Value::Null, integrity: Integrity::Unchecked },
            true => failed("the tool reported an error", self.errors_change_nothing),
        };
        let finding = Finding { verdict, evidence: json!({ "isError": is_error }) };
        Report { finding, result: Some(result) }
    }

    /// A tool can raise any of JSON-RPC's own codes half way through, or pass on those of a service
    /// behind it, and some SDKs answer "invalid params" when the *output* fails its schema.
    fn of_error(self, error: ErrorData) -> Report {
        let is_proof = match error.code {
            ErrorCode::HEADER_MISMATCH | ErrorCode::UNSUPPORTED_PROTOCOL_VERSION => {
                !self.has_handshake
            }
            ErrorCode::INVALID_PARAMS => self.errors_change_nothing,
            _ => false,
        };
        let code = error.code.0;
        let verdict = failed(&format!("the server answered with the error {code}"), is_proof);
        let data = error.data.filter(|data| depth(data) <= MAX_DEPTH);
        let result = json!({
            "content": [{ "type": "text", "text": error.message }],
            "structuredContent": { "code": code, "data": data },
            "isError": true,
        });
        Report {
            finding: Finding { verdict, evidence: json!({ "code": code }) },
            result: Some(result),
        }
    }
}

fn failed(what: &str, changed_nothing: bool) -> Verdict {
    let because = |code: Code, meaning| code.because(format!("{what}, {meaning}; see the result"));
    match changed_nothing {
        true => Verdict::Rejected { reason: because(Code::TargetRefused, "so nothing changed") },
        false => Verdict::Unknown {
            reason: because(Code::ToolFailed, "which does not show how far it got"),
        },
    }
}

pub(super) fn of_fault(fault: &Fault) -> Finding {
    let because = |code: Code| code.because(fault.to_string());
    let rejected = |code| Verdict::Rejected { reason: because(code) };
    let unknown = |code| Verdict::Unknown { reason: because(code) };
    let verdict = match fault {
        Fault::NotSent(_) => rejected(Code::NotSent),
        Fault::Status(status) if TURNED_AWAY.contains(status) => rejected(Code::TargetRefused),
        Fault::Status(_) => unknown(Code::ReplyInconclusive),
        Fault::Lost(_) => unknown(Code::ReplyLost),
        Fault::Timeout => unknown(Code::ReplyTimeout),
        Fault::TooLarge => unknown(Code::ReplyTooLarge),
        Fault::Malformed(_) => unknown(Code::ReplyMalformed),
    };
    Finding { verdict, evidence: Value::Null }
}

/// Keeps the cause in view, since looking again can add nothing to it.
pub(super) fn of_history(attempt: &Attempt) -> Finding {
    let Reason { code, message, .. } = match attempt.reply.as_ref().map(|reply| &reply.verdict) {
        Some(Verdict::Unknown { reason }) => reason.clone(),
        _ => Code::Interrupted.because("the worker stopped after the claim"),
    };
    let missing = "An MCP server keeps no record of calls to read, so a person must check.";
    Finding::unknown(code.because(format!("{message}. {missing}")))
}
