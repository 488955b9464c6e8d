//! [`Store`] over either backend.

use std::collections::BTreeMap;

use async_trait::async_trait;
use onceward_core::{
    Digest, Reads, Snapshot, Time, Uuid, Writes,
    ledger::Event,
    operation::{Lifecycle, Operation},
    policy::PolicySnapshot,
    record::Records,
};
use onceward_runtime::{
    ConnectionName, Decision, Due, GrantQuery, LogStore, OperationQuery, Order, RecordQuery, Store,
};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::sql::{Backend, Result, Row, Statement, records};

pub(crate) struct SqlStore<B>(pub(crate) B);

impl<B: Backend> SqlStore<B> {
    async fn select<T: DeserializeOwned>(&self, statements: Vec<Statement>) -> Result<Vec<T>> {
        records(&self.0.query(statements).await?.1)
    }
}

#[async_trait]
impl<B: Backend> Store for SqlStore<B> {
    async fn transact(&self, reads: Reads, decide: Decision) -> Result<Writes> {
        self.0.transact(reads, decide).await
    }

    async fn read(&self, reads: Reads) -> Result<Snapshot> {
        self.0.read(reads).await
    }

    async fn operations(&self, query: OperationQuery) -> Result<Vec<Operation>> {
        self.select(vec![select_operations(query)]).await
    }

    async fn grant_ids(&self, query: GrantQuery) -> Result<Vec<Uuid>> {
        self.0.query(vec![select_grants(query)]).await?.1.iter().map(|row| row.id(0)).collect()
    }

    async fn records(&self, query: RecordQuery) -> Result<Records> {
        self.select(vec![select_records(query)]).await.map(Records)
    }

    async fn events(&self, subjects: Vec<Uuid>) -> Result<Vec<Event>> {
        let sql = "SELECT record FROM events WHERE subject = $1 ORDER BY sequence";
        self.select(subjects.into_iter().map(|id| Statement::new(sql).bind(id)).collect()).await
    }

    async fn events_after(&self, subject: Uuid, after: u32, limit: u32) -> Result<Vec<Event>> {
        let sql = "SELECT record FROM events WHERE subject = $1 AND sequence > $2
                   ORDER BY sequence LIMIT $3";
        self.select(vec![Statement::new(sql).bind(subject).bind(after).bind(limit)]).await
    }

    async fn result(&self, operation: Uuid) -> Result<Option<Value>> {
        let select =
            Statement::new("SELECT record, expires_at FROM results WHERE operation_id = $1");
        let (now, mut rows) = self.0.query(vec![select.bind(operation)]).await?;
        rows.retain(|row| row.integer(1).is_ok_and(|expiry| expiry > now.unix_millis()));
        Ok(records(&rows)?.pop())
    }

    async fn policies(&self, digests: Vec<Digest>) -> Result<Vec<PolicySnapshot>> {
        let sql = "SELECT record FROM policies WHERE digest = $1";
        self.select(digests.into_iter().map(|key| Statement::new(sql).bind(key)).collect()).await
    }

    async fn agenda(
        &self,
        until: Time,
        except: Vec<ConnectionName>,
        limit: u32,
    ) -> Result<Vec<Due>> {
        let (_, rows) = self.0.query(vec![select_agenda(until, &except, limit)]).await?;
        let entry = |row: &Row| {
            let connection =
                ConnectionName { tenant: row.text(2)?.into(), name: row.text(3)?.into() };
            Ok(Due { id: row.id(0)?, at: Time::from_unix_millis(row.integer(1)?), connection })
        };
        rows.iter().map(entry).collect()
    }

    async fn defer(&self, entries: Vec<(Uuid, Time)>, until: Time) -> Result<Vec<Uuid>> {
        if B::IS_EXCLUSIVE {
            return Ok(entries.into_iter().map(|(id, _)| id).collect());
        }
        self.0.defer(entries, until).await
    }

    async fn backlog(&self, connection: ConnectionName) -> Result<BTreeMap<String, u32>> {
        let (_, rows) = self.0.query(vec![select_backlog(connection)]).await?;
        rows.iter().map(count_by_actor).collect()
    }

    async fn target_backlog(&self, target: Digest) -> Result<BTreeMap<String, u32>> {
        let (_, rows) = self.0.query(vec![select_target_backlog(target)]).await?;
        rows.iter().map(count_by_actor).collect()
    }

    fn log(&self) -> &dyn LogStore {
        self
    }

    fn is_exclusive(&self) -> bool {
        B::IS_EXCLUSIVE
    }
}

pub(crate) fn select_operations(query: OperationQuery) -> Statement {
    // A key selects a row or two. Sorting on an expression keeps the planner from walking the
    // tenant's whole index to spare itself that sort.
    let order = match (&query.idempotency_key, &query.wrote_on) {
        _ if query.retained_by.is_some() => "ORDER BY retained_since LIMIT $",
        (Some(_), _) => "ORDER BY id || '' DESC LIMIT $",
        (None, Some(_)) => "AND wrote_at IS NOT NULL ORDER BY wrote_at DESC, id DESC LIMIT $",
        (None, None) => "ORDER BY id DESC LIMIT $",
    };
    let settled = if query.unsettled { "unsettled_under IS NOT NULL" } else { "TRUE" };
    // Nearly all are RESOLVED, so then any other index is a better start than that of lifecycles.
    let is_narrowed = query.actor.is_some() || query.enrollment.is_some();
    let lifecycle = match query.lifecycle {
        Some(Lifecycle::Resolved) if is_narrowed => "AND lifecycle || '' = $",
        _ => "AND lifecycle = $",
    };
    Statement::new(format!("SELECT record FROM operations WHERE {settled}"))
        .with("AND call_digest = $", query.call)
        .with("AND connection = $", query.wrote_on)
        .with("AND tenant = $", query.tenant)
        .with("AND actor = $", query.actor)
        .with("AND enrollment = $", query.enrollment)
        .with("AND idempotency_key = $", query.idempotency_key)
        .with(lifecycle, query.lifecycle.map(|lifecycle| lifecycle.to_string()))
        .with("AND unsettled_under = $", query.unsettled_under)
        .with("AND trace = $", query.trace)
        .with("AND fences = $", query.fences)
        .with("AND unacknowledged = $", query.unacknowledged_in)
        .with("AND retained_since <= $", query.retained_by)
        .with("AND id < $", query.before)
        .with(order, Some(query.limit))
}

pub(crate) fn select_grants(query: GrantQuery) -> Statement {
    Statement::new("SELECT id FROM grants WHERE TRUE")
        .with("AND tenant = $", query.tenant)
        .with("AND holder = $", query.holder)
        .with("AND (holder = $ OR issuer = $)", query.involving)
        .with("AND id < $", query.before)
        .with("ORDER BY id DESC LIMIT $", Some(query.limit))
}

pub(crate) fn select_records(query: RecordQuery) -> Statement {
    let (beyond, order) = match query.order {
        _ if query.due_by.is_some() => ("", "ORDER BY due_at LIMIT $"),
        _ if query.ready_by.is_some() => ("", "ORDER BY ready_at LIMIT $"),
        Order::Ascending => ("AND name > $", "ORDER BY name LIMIT $"),
        Order::Descending => ("AND name < $", "ORDER BY name DESC LIMIT $"),
    };
    let searchable = if query.words.is_some() { "words IS NOT NULL" } else { "TRUE" };
    let select = Statement::new(format!("SELECT record FROM records WHERE {searchable}"))
        .with("AND kind = $", Some(query.kind).filter(|kind| !kind.is_empty()))
        .with("AND tenant = $", query.tenant)
        .with("AND folder = $", query.folder)
        .with("AND trace = $", query.trace)
        .with("AND due_at <= $", query.due_by)
        .with("AND ready_at <= $", query.ready_by)
        .with(beyond, query.cursor);
    // Unlike LIKE, this gives no character of a word a meaning.
    let containing =
        |select: Statement, word| select.with("AND replace(words, $, '') <> words", Some(word));
    query.words.into_iter().flatten().fold(select, containing).with(order, Some(query.limit))
}

pub(crate) fn select_agenda(until: Time, except: &[ConnectionName], limit: u32) -> Statement {
    let sql =
        "SELECT id, next_check_at, tenant, connection FROM operations WHERE next_check_at <= $1";
    let leave_out = |select: Statement, ConnectionName { tenant, name }: &ConnectionName| {
        select.with("AND tenant || ' ' || connection <> $", Some(format!("{tenant} {name}")))
    };
    (except.iter().fold(Statement::new(sql).bind(until), leave_out))
        .with("ORDER BY next_check_at LIMIT $", Some(limit))
}

pub(crate) fn select_backlog(ConnectionName { tenant, name }: ConnectionName) -> Statement {
    // Grouping on an expression keeps the planner from walking the tenant's index of actors.
    Statement::new(
        "SELECT actor || '', count(*) FROM operations
         WHERE lifecycle = $1 AND tenant = $2 AND connection = $3 GROUP BY 1",
    )
    .bind(Lifecycle::Proposed.to_string())
    .bind(tenant)
    .bind(name)
}

pub(crate) fn select_target_backlog(target: Digest) -> Statement {
    Statement::new("SELECT actor, count(*) FROM operations WHERE waits_for = $1 GROUP BY 1")
        .bind(target)
}

fn count_by_actor(row: &Row) -> Result<(String, u32)> {
    Ok((row.text(0)?.into(), row.integer(1)?.try_into().unwrap_or(u32::MAX)))
}
