//! Turns [`Writes`] into statements.

use onceward_core::{
    Digest, Time, Writes,
    freeze::Freeze,
    grant::{Charge, Grant},
    ledger::Event,
    operation::{Lifecycle, Operation, Slot},
    policy::PolicySnapshot,
    record::{Filing, Record, RecordKey},
};
use serde_json::Value;

use crate::sql::{Result, Statement};

/// `grants` are the last version of each grant that `all` change. The statements come table by
/// table, so that like ones are neighbours.
pub(crate) fn statements<'a>(
    all: impl IntoIterator<Item = &'a Writes>,
    grants: impl IntoIterator<Item = &'a Grant>,
) -> Result<Vec<Statement>> {
    let (all, mut statements) = (Vec::from_iter(all), Vec::new());
    let each = || all.iter().copied();
    statements.extend(each().filter_map(|it| it.configuration).map(activate).map(Ok));
    statements.extend(each().flat_map(|it| &it.freezes).map(put_freezes));
    statements.extend(each().flat_map(|it| &it.policies).map(keep_policy));
    statements.extend(each().flat_map(|it| &it.operation).map(put_operation));
    statements.extend(each().flat_map(|it| it.operation.iter().zip(&it.result)).map(put_result));
    statements.extend(each().flat_map(|it| &it.records).map(put_record));
    statements.extend(each().flat_map(|it| &it.deleted).map(delete_record).map(Ok));
    // A task's price is refunded and a smaller one charged, under one key.
    statements.extend(each().flat_map(|it| &it.refunded).map(refund).map(Ok));
    statements.extend(each().flat_map(|it| &it.charged).map(charge));
    statements.extend(each().flat_map(|it| &it.slot).map(put_slot));
    statements.extend(each().filter_map(|it| it.forget_results).map(forget).map(Ok));
    statements.extend(grants.into_iter().map(put_grant));
    statements.extend(each().flat_map(|it| &it.events).map(append_event));
    statements.into_iter().collect()
}

fn activate(digest: Digest) -> Statement {
    Statement::new(
        "INSERT INTO configuration VALUES (1, $1, '[]')
         ON CONFLICT (only_row) DO UPDATE SET digest = excluded.digest",
    )
    .bind(digest)
}

fn put_freezes(standing: &Vec<Freeze>) -> Result<Statement> {
    Statement::new("UPDATE configuration SET freezes = $1").bind_record(standing)
}

fn keep_policy(policy: &PolicySnapshot) -> Result<Statement> {
    Statement::new("INSERT INTO policies VALUES ($1, $2) ON CONFLICT DO NOTHING")
        .bind(policy.digest())
        .bind_record(policy)
}

fn put_operation(operation: &Operation) -> Result<Statement> {
    let root = operation.chain.first().map(|link| link.grant);
    let is_proposed = operation.state.lifecycle == Lifecycle::Proposed;
    Statement::repeatable(
        "INSERT INTO operations
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)
         ON CONFLICT (id) DO UPDATE SET
             enrollment = excluded.enrollment, lifecycle = excluded.lifecycle,
             unsettled_under = excluded.unsettled_under, next_check_at = excluded.next_check_at,
             wrote_at = excluded.wrote_at, compensates = excluded.compensates,
             unacknowledged = excluded.unacknowledged, record = excluded.record,
             waits_for = excluded.waits_for, retained_since = excluded.retained_since",
    )
    .bind(operation.id)
    .bind(&operation.tenant)
    .bind(&operation.actor)
    .bind(&operation.idempotency_key)
    .bind(operation.enrollment.as_ref().map(|enrolled| &enrolled.name))
    .bind(operation.state.lifecycle.to_string())
    .bind(root.filter(|_| !operation.state.is_settled()))
    .bind(operation.next_check_at)
    .bind(operation.call_digest())
    .bind(&operation.connection)
    .bind(operation.wrote_at())
    .bind(operation.wrote_at().and(operation.compensates))
    .bind(operation.fences)
    .bind(operation.awaits_acknowledgement().then_some(&operation.tenant))
    .bind_record(operation)
    .map(|statement| statement.bind(is_proposed.then(|| operation.target_digest())))
    .map(|statement| statement.bind(operation.trace_id).bind(operation.retained_since()))
}

fn put_record(record: &Record) -> Result<Statement> {
    let (RecordKey { kind, tenant, name }, Filing { folder, trace, due_at, ready_at, words }) =
        record.filed();
    Statement::new(
        "INSERT INTO records VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
         ON CONFLICT (kind, tenant, name) DO UPDATE SET
             folder = excluded.folder, trace = excluded.trace, due_at = excluded.due_at,
             ready_at = excluded.ready_at, words = excluded.words, record = excluded.record",
    )
    .bind(kind)
    .bind(tenant)
    .bind(name)
    .bind(folder)
    .bind(trace)
    .bind(due_at)
    .bind(ready_at)
    .bind(words)
    .bind_record(record)
}

fn delete_record(RecordKey { kind, tenant, name }: &RecordKey) -> Statement {
    let sql = "DELETE FROM records WHERE kind = $1 AND tenant = $2 AND name = $3";
    Statement::new(sql).bind(*kind).bind(tenant).bind(name)
}

fn put_result((operation, result): (&Operation, &Value)) -> Result<Statement> {
    Statement::repeatable(
        "INSERT INTO results VALUES ($1, $2, $3)
         ON CONFLICT (operation_id) DO UPDATE SET expires_at = excluded.expires_at, record = excluded.record",
    )
    .bind(operation.id)
    .bind(operation.result_expires_at)
    .bind_record(result)
}

fn forget(expired_by: Time) -> Statement {
    Statement::new("DELETE FROM results WHERE expires_at <= $1").bind(expired_by)
}

fn put_grant(grant: &Grant) -> Result<Statement> {
    let revoked = grant.revocation.as_ref().map(|_| Time::default());
    Statement::new(
        "INSERT INTO grants VALUES ($1, $2, $3, $4, $5, $6, $7)
         ON CONFLICT (id) DO UPDATE SET ends_at = excluded.ends_at, record = excluded.record",
    )
    .bind(grant.id)
    .bind(&grant.tenant)
    .bind(&grant.holder)
    .bind(grant.issuer.as_ref())
    .bind(grant.standing.as_ref())
    .bind(revoked.or(grant.expires_at).unwrap_or(Time::from_unix_millis(i64::MAX)))
    .bind_record(grant)
}

fn charge(charge: &Charge) -> Result<Statement> {
    keyed(Statement::repeatable("INSERT INTO charges VALUES ($1, $2, $3, $4)"), charge)
        .bind_record(charge)
}

fn refund(charge: &Charge) -> Statement {
    let sql = "DELETE FROM charges WHERE grant_id = $1 AND charged_at = $2 AND operation_id = $3";
    keyed(Statement::new(sql), charge)
}

fn keyed(statement: Statement, charge: &Charge) -> Statement {
    statement.bind(charge.grant).bind(charge.at).bind(charge.operation)
}

fn put_slot(slot: &Slot) -> Result<Statement> {
    Statement::repeatable(
        "INSERT INTO slots VALUES ($1, $2, $3)
         ON CONFLICT (identity) DO UPDATE SET held_at = excluded.held_at, record = excluded.record",
    )
    .bind(Digest::of_bytes(&slot.identity))
    .bind(slot.holds.first().map(|_| Digest::of_bytes(&slot.address)))
    .bind_record(slot)
}

/// The primary key fails the whole transaction if a chain would fork.
fn append_event(event: &Event) -> Result<Statement> {
    let insert = Statement::repeatable("INSERT INTO events VALUES ($1, $2, $3, NULL, $4)");
    insert.bind(event.subject).bind(event.sequence).bind(&event.tenant).bind_record(event)
}
