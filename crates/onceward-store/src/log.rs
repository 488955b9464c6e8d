//! [`LogStore`] over either backend.

use std::collections::BTreeSet;

use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_STANDARD as BASE64};
use onceward_core::{Digest, Time, Uuid};
use onceward_evidence::log::{LogEntry, Tile, TileId};
use onceward_runtime::{Extension, LogStore, Unlogged};
use serde::Deserialize;

use crate::{
    queries::SqlStore,
    sql::{Backend, Cell, Result, Row, Statement, failure},
};

/// Steps from each tenant to the next. `DISTINCT` would read the whole backlog for every batch.
pub(crate) const SELECT_BEHIND: &str = "WITH RECURSIVE behind (name) AS (
        SELECT (SELECT tenant FROM events WHERE log_index IS NULL ORDER BY tenant LIMIT 1)
        UNION ALL
        SELECT (SELECT tenant FROM events WHERE log_index IS NULL AND tenant > name
                ORDER BY tenant LIMIT 1)
        FROM behind WHERE name IS NOT NULL)
    SELECT name FROM behind WHERE name IS NOT NULL";

impl<B: Backend> SqlStore<B> {
    async fn rows<T>(
        &self,
        statements: impl IntoIterator<Item = Statement>,
        read: fn(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.0.query(Vec::from_iter(statements)).await?.1.iter().map(read).collect()
    }
}

#[async_trait]
impl<B: Backend> LogStore for SqlStore<B> {
    async fn tenants_behind(&self) -> Result<Vec<String>> {
        self.rows([Statement::new(SELECT_BEHIND)], text).await
    }

    async fn unlogged(&self, tenant: &str, limit: u32) -> Result<Vec<Unlogged>> {
        self.rows([select_unlogged(tenant, limit)], unlogged).await
    }

    async fn checkpoint(&self, tenant: &str) -> Result<Option<String>> {
        let select = of_tenant("SELECT checkpoint FROM logs WHERE tenant = $1", tenant);
        Ok(self.rows([select], text).await?.pop())
    }

    async fn tiles(&self, tenant: &str, ids: BTreeSet<TileId>) -> Result<Vec<Tile>> {
        let sql = "SELECT level, number, hashes FROM tiles
                   WHERE tenant = $1 AND level = $2 AND number = $3";
        let select = |id: TileId| of_tenant(sql, tenant).bind(id.level).bind(integer(id.number));
        self.rows(Vec::from_iter(ids.into_iter().map(select)), tile).await
    }

    async fn extend(&self, tenant: &str, extension: Extension) -> Result<bool> {
        let Extension { after, checkpoint, first, events, tiles } = extension;
        // On PostgreSQL this waits for a rival's transaction, and then sees its checkpoint.
        let advance = of_tenant(
            "INSERT INTO logs VALUES ($1, $2)
             ON CONFLICT (tenant) DO UPDATE SET checkpoint = excluded.checkpoint
             WHERE logs.checkpoint = $3 RETURNING tenant",
            tenant,
        );
        let mut writes = number::<B>(&events, first);
        writes.extend(tiles.iter().map(|tile| put_tile(tenant, tile)));
        self.0.write_if(advance.bind(checkpoint).bind(after), writes).await
    }

    async fn indexes(&self, events: &[(Uuid, u32)]) -> Result<Vec<u64>> {
        let sql = "SELECT log_index FROM events
                   WHERE subject = $1 AND sequence = $2 AND log_index IS NOT NULL";
        let select = |&(id, sequence): &(Uuid, u32)| Statement::new(sql).bind(id).bind(sequence);
        self.rows(Vec::from_iter(events.iter().map(select)), |row| unsigned(row, 0)).await
    }

    async fn entries(&self, tenant: &str, from: u64, limit: u32) -> Result<Vec<LogEntry>> {
        self.rows([select_entries(tenant, from, limit)], entry).await
    }

    async fn record_key(&self, public_key: String) -> Result<()> {
        let sql =
            "INSERT INTO signing_keys VALUES ($1) ON CONFLICT DO NOTHING RETURNING public_key";
        self.0.write_if(Statement::new(sql).bind(public_key), Vec::new()).await.map(drop)
    }

    async fn recorded_keys(&self) -> Result<Vec<String>> {
        let select = Statement::new("SELECT public_key FROM signing_keys ORDER BY public_key");
        self.rows([select], text).await
    }
}

pub(crate) fn select_unlogged(tenant: &str, limit: u32) -> Statement {
    let sql = "SELECT subject, sequence, record FROM events
               WHERE tenant = $1 AND log_index IS NULL ORDER BY subject, sequence LIMIT $2";
    of_tenant(sql, tenant).bind(limit)
}

pub(crate) fn select_entries(tenant: &str, from: u64, limit: u32) -> Statement {
    let sql = "SELECT log_index, subject, sequence, record FROM events
               WHERE tenant = $1 AND log_index >= $2 ORDER BY log_index LIMIT $3";
    of_tenant(sql, tenant).bind(integer(from)).bind(limit)
}

/// One statement for each run of a subject's events, which is most often one transaction's.
fn number<B: Backend>(events: &[Unlogged], first: u64) -> Vec<Statement> {
    let follows = |one: &Unlogged, next: &Unlogged| {
        one.subject == next.subject && one.sequence.checked_add(1) == Some(next.sequence)
    };
    let mut index = first;
    let update = |run: &[Unlogged]| {
        let (from, to) = (run.first()?, run.last()?);
        let update = Statement::new(format!(
            "{} events SET log_index = $1 + sequence - $2
             WHERE subject = $3 AND sequence BETWEEN $2 AND $4",
            B::UPDATE
        ));
        let update = update.bind(integer(index)).bind(from.sequence).bind(from.subject);
        index += run.len() as u64;
        Some(update.bind(to.sequence))
    };
    events.chunk_by(follows).filter_map(update).collect()
}

fn put_tile(tenant: &str, (id, hashes): &Tile) -> Statement {
    let sql = "INSERT INTO tiles VALUES ($1, $2, $3, $4)
               ON CONFLICT (tenant, level, number) DO UPDATE SET hashes = excluded.hashes";
    let bytes = Vec::from_iter(hashes.iter().map(Digest::as_ref)).concat();
    of_tenant(sql, tenant).bind(id.level).bind(integer(id.number)).bind(BASE64.encode(bytes))
}

// A row that has been damaged is passed on as far as it can be read. An audit then says where it
// is, which an error here could not.

fn unlogged(row: &Row) -> Result<Unlogged> {
    #[derive(Deserialize)]
    struct Record {
        at: Time,
        hash: Digest,
    }
    let unreadable = Record { at: Time::default(), hash: Digest::ZERO };
    let Record { at, hash } = serde_json::from_str(row.text(2)?).unwrap_or(unreadable);
    Ok(Unlogged { subject: row.id(0)?, sequence: unsigned(row, 1)?, at, hash })
}

fn entry(row: &Row) -> Result<LogEntry> {
    let record = row.text(3)?;
    Ok(LogEntry {
        index: unsigned(row, 0)?,
        subject: row.text(1)?.into(),
        sequence: row.integer(2)?,
        leaf: None,
        event: serde_json::from_str(record).unwrap_or_else(|_| record.into()),
    })
}

fn tile(row: &Row) -> Result<Tile> {
    let bytes = BASE64.decode(row.text(2)?).unwrap_or_default();
    let hashes = bytes.as_chunks::<32>().0.iter().copied().map(Digest::from).collect();
    Ok((TileId { level: unsigned(row, 0)?, number: unsigned(row, 1)? }, hashes))
}

fn text(row: &Row) -> Result<String> {
    row.text(0).map(Into::into)
}

fn unsigned<T: TryFrom<i64, Error: std::error::Error>>(row: &Row, column: usize) -> Result<T> {
    row.integer(column)?.try_into().map_err(failure)
}

fn integer(value: u64) -> Cell {
    Cell::Integer(Some(value.try_into().unwrap_or(i64::MAX)))
}

fn of_tenant(sql: &'static str, tenant: &str) -> Statement {
    Statement::new(sql).bind(tenant.to_owned())
}
