//! One SQLite connection.

use std::{path::Path, time::SystemTime};

use futures_util::FutureExt;
use onceward_core::Time;
use onceward_runtime::StoreError;
use rusqlite::{
    ToSql,
    types::{Assign, ValueRef},
};

use crate::sql::{Cell, Result, Row, Session, Statement, failure};

pub(crate) struct Connection {
    sqlite: rusqlite::Connection,
}

impl Connection {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let sqlite = rusqlite::Connection::open(path).map_err(failure)?;
        // A claim must survive a power cut, and in WAL mode anything less than FULL may lose it.
        sqlite
            .execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")
            .map_err(failure)?;
        sqlite.set_prepared_statement_cache_capacity(64);
        Ok(Self { sqlite })
    }

    fn answers(&self, statements: &[Statement]) -> rusqlite::Result<Vec<Vec<Row>>> {
        let mut answers = Vec::with_capacity(statements.len());
        for run in statements.chunk_by(|one, next| one.sql == next.sql) {
            let Some(first) = run.first() else { continue };
            let mut prepared = self.sqlite.prepare_cached(&first.sql)?;
            for statement in run {
                answers.push(rows(&mut prepared, &statement.parameters)?);
            }
        }
        Ok(answers)
    }
}

fn rows(prepared: &mut rusqlite::Statement<'_>, parameters: &[Cell]) -> rusqlite::Result<Vec<Row>> {
    let columns = prepared.column_count();
    let cell = |row: &rusqlite::Row<'_>, column| match row.get_ref(column)? {
        ValueRef::Integer(integer) => Ok(Cell::Integer(Some(integer))),
        _ => row.get(column).map(Cell::Text),
    };
    let rows = prepared.query_map(rusqlite::params_from_iter(parameters), |row| {
        (0..columns).map(|column| cell(row, column)).collect::<rusqlite::Result<_>>().map(Row)
    });
    rows?.collect()
}

impl Session for Connection {
    const NOW: &str = "SELECT CAST(unixepoch('subsec') * 1000 AS INTEGER)";

    async fn run(&self, statements: &[Statement]) -> Result<(Time, Vec<Vec<Row>>)> {
        let rows = self.answers(statements).map_err(failure)?;
        let now = SystemTime::UNIX_EPOCH.elapsed().map_err(failure)?.as_millis();
        Ok((Time::from_unix_millis(now.try_into().map_err(failure)?), rows))
    }

    async fn run_script(&self, script: &str) -> Result<()> {
        self.sqlite.execute_batch(script).map_err(failure)
    }
}

impl ToSql for Cell {
    fn to_sql(&self, parameter: Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Self::Integer(integer) => integer.to_sql(parameter),
            Self::Text(text) => text.to_sql(parameter),
        }
    }
}

/// Runs logic that is async for PostgreSQL's sake. A [`Connection`] blocks rather than waits, so
/// one poll finishes it.
pub(crate) fn at_once<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    work.now_or_never().unwrap_or_else(|| Err(StoreError("SQLite work was left waiting".into())))
}
