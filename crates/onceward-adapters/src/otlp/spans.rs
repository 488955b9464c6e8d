//! What a span says. Like the ledger, it has names and codes, and no input or result.

use onceward_core::{
    Digest, Time, Uuid, Writes,
    agents::{Invocation, InvocationStatus},
    operation::{Next, Operation},
    record::Kind,
};
use serde_json::{Value, json};

const INTERNAL: u8 = 1;
const CLIENT: u8 = 3;
const ERROR: u8 = 2;

pub(super) fn ended_by(writes: &Writes) -> Vec<Value> {
    let mut spans = Vec::new();
    for event in &writes.events {
        let operation = writes.operation.as_ref().filter(|it| it.id == event.subject);
        match (operation, event.kind.as_str()) {
            (Some(it), "committed" | "rejected" | "denied" | "already_satisfied") => {
                spans.extend(settled(it))
            }
            // It may never settle, so this cannot wait for its parent.
            (Some(it), "unknown") => {
                let start = it.wrote_at().unwrap_or(event.at);
                spans.push(described(part(it, "UNKNOWN", start, event.at), it, true));
            }
            _ => {}
        }
    }
    let has_just_ended = |it: &&Invocation| {
        writes.events.iter().any(|event| event.subject == it.id && Some(event.at) == it.ended_at)
    };
    spans.extend(
        writes.records.iter().filter_map(Invocation::within).filter(has_just_ended).map(call),
    );
    spans
}

struct Span<'a> {
    trace: Uuid,
    id: u64,
    parent: Option<u64>,
    name: &'a str,
    kind: u8,
    start: Time,
    end: Time,
}

impl Span<'_> {
    fn with(self, attributes: Value, failure: Option<String>) -> Value {
        let nanos = |time: Time| format!("{}000000", time.unix_millis());
        let status =
            failure.map_or(json!({}), |message| json!({ "code": ERROR, "message": message }));
        json!({
            "traceId": self.trace.simple().to_string(), "spanId": format!("{:016x}", self.id),
            "parentSpanId": self.parent.map(|id| format!("{id:016x}")).unwrap_or_default(),
            "name": self.name, "kind": self.kind, "attributes": attributes, "status": status,
            "startTimeUnixNano": nanos(self.start), "endTimeUnixNano": nanos(self.end),
        })
    }
}

/// The same bits go into the `traceparent` that an agent is sent, so its own spans hang beneath.
fn span_id(id: Uuid) -> u64 {
    id.as_u64_pair().1
}

fn settled(operation: &Operation) -> Vec<Value> {
    let (start, end) = (operation.created_at, operation.updated_at);
    let whole = Span {
        id: span_id(operation.id),
        parent: operation.origin.as_ref().map(|origin| span_id(origin.invocation_id)),
        ..part(operation, &operation.operation, start, end)
    };
    let review = operation.approvals.last().map(|last| part(operation, "review", start, last.at));
    let sending = operation
        .attempts
        .first()
        .map(|first| Span { kind: CLIENT, ..part(operation, "send", first.claimed_at, end) });
    let parts = review.into_iter().chain(sending).map(|span| span.with(json!([]), None));
    let has_failed = operation.state.next() == Next::Refused;
    [described(whole, operation, has_failed)].into_iter().chain(parts).collect()
}

fn part<'a>(operation: &Operation, name: &'a str, start: Time, end: Time) -> Span<'a> {
    let salt = u64::from(Digest::of_bytes(name).prefix());
    let parent = span_id(operation.id);
    Span {
        trace: operation.trace_id,
        id: parent ^ salt,
        parent: Some(parent),
        name,
        kind: INTERNAL,
        start,
        end,
    }
}

fn described(span: Span<'_>, operation: &Operation, has_failed: bool) -> Value {
    let enrollment = operation.enrollment.as_ref().map_or("", |enrolled| &enrolled.name);
    let facts = attributes([
        ("onceward.operation.id", &operation.id.to_string()),
        ("onceward.tenant", &operation.tenant),
        ("onceward.actor", &operation.actor),
        ("onceward.enrollment", enrollment),
        ("onceward.lifecycle", &operation.state.lifecycle.to_string()),
        ("onceward.commit", &operation.state.commit.to_string()),
    ]);
    let code = operation.reason.as_ref().map(|reason| reason.code.to_string());
    span.with(facts, code.filter(|_| has_failed))
}

fn call(invocation: &Invocation) -> Value {
    let Invocation { id, agent_id, version, status, started_at: start, .. } = invocation;
    let span = Span {
        trace: invocation.trace_id,
        id: span_id(*id),
        parent: invocation.ancestors.last().copied().map(span_id),
        name: &format!("invoke_agent {agent_id}"),
        kind: CLIENT,
        start: *start,
        end: invocation.ended_at.unwrap_or(*start),
    };
    let facts = attributes([
        ("onceward.invocation.id", &id.to_string()),
        ("onceward.tenant", &invocation.tenant),
        ("onceward.workspace", &invocation.workspace_id),
        ("onceward.agent.version", version),
        ("onceward.traceparent", &invocation.traceparent),
    ]);
    let has_failed = !matches!(status, InvocationStatus::Succeeded | InvocationStatus::Paused);
    span.with(facts, has_failed.then(|| status.to_string()))
}

pub(super) fn attributes<const N: usize>(pairs: [(&str, &str); N]) -> Value {
    pairs
        .into_iter()
        .map(|(key, value)| json!({ "key": key, "value": { "stringValue": value } }))
        .collect()
}
