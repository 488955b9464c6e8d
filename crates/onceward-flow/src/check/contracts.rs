//! Where one field of a task must agree with another, or with the envelope.

use crate::builtin::{self, Builtin};
use crate::code::Code;
use crate::diagnostic::{Diagnostics, Span};
use crate::syntax::{Capture, Decode, Entropy, Exec, Task, Verb, Workflow};
use crate::types::Type;

pub(super) fn check(workflow: &Workflow, found: &mut Diagnostics) {
    let lacks_entropy = workflow.entropy.as_ref().is_some_and(|it| it.value == Entropy::None);
    for task in workflow.tasks.values() {
        if let Some((builtin, call)) = task.verb.builtin() {
            builtin::check_call(builtin, call, found);
        }
        check_returns(task, found);
        if lacks_entropy {
            check_needs_no_entropy(task, found);
        }
    }
}

fn check_returns(task: &Task, found: &mut Diagnostics) {
    let Some(returns) = &task.returns else { return };
    if task.verb.schema().is_some() {
        let message = "the task has both `returns` and `schema`";
        found.report(Code::RETURNS_AND_SCHEMA, returns.span, message, "keep one of them");
    }
    let Verb::Exec(exec) = &task.verb else { return };
    let (gives, can_be) = yield_of(exec);
    if !returns.may_be(can_be) {
        let message = format!("the command gives {gives}, never {}", returns.value);
        let remedy = "change `returns`, or how the output is read, as with `decode: json`";
        found.report(Code::UNDECODABLE_RETURNS, returns.span, message, remedy);
    }
}

fn yield_of(exec: &Exec) -> (&'static str, fn(&Type) -> bool) {
    match (exec.capture, exec.decode) {
        (Capture::Structured, _) => ("an object", Type::is_keyed),
        (_, Decode::Text) => ("text", Type::is_text),
        (_, Decode::Json) => ("JSON", |ty| *ty != Type::Bytes),
        (_, Decode::Jsonl) => ("a list", |ty| matches!(ty, Type::Array(_))),
        (_, Decode::Bytes) => ("bytes", |ty| *ty == Type::Bytes),
    }
}

fn check_needs_no_entropy(task: &Task, found: &mut Diagnostics) {
    let mut refuse = |span: Span, what: &str, remedy: &str| {
        let message = format!("{what} needs randomness, and the workflow has `entropy: none`");
        let remedy = format!("{remedy}, or write `entropy: {{seeded: 1}}`");
        found.report(Code::NEEDS_ENTROPY, span, message, remedy);
    };
    if let Some((Builtin::Uuid, call)) = task.verb.builtin() {
        refuse(call.target.span, "`nika:uuid`", "take the id as an input");
    }
    if let Some(retry) = &task.retry
        && retry.jitter
        && retry.max_attempts > 1
        && !retry.backoff.is_zero()
    {
        refuse(retry.span, "a retry's jitter", "add `jitter: false`");
    }
}
