//! The little that the two databases must have in common.

use std::{
    borrow::Cow,
    error::Error,
    panic::{AssertUnwindSafe, catch_unwind},
};

use async_trait::async_trait;
use onceward_core::{Digest, Reads, Snapshot, Time, Uuid, Writes};
use onceward_runtime::{Decision, StoreError};
use serde::{Serialize, de::DeserializeOwned};

pub(crate) type Result<T> = std::result::Result<T, StoreError>;

/// A database, as a source of sessions.
#[async_trait]
pub(crate) trait Backend: Send + Sync {
    const IS_EXCLUSIVE: bool;
    /// Begins a statement that changes several rows.
    const UPDATE: &str = "UPDATE";

    async fn transact(&self, reads: Reads, decide: Decision) -> Result<Writes>;
    async fn read(&self, reads: Reads) -> Result<Snapshot>;
    /// Runs statements that only read, and gives the time as well.
    async fn query(&self, statements: Vec<Statement>) -> Result<(Time, Vec<Row>)>;
    /// [`Session::run_if`], in a durable transaction.
    async fn write_if(&self, condition: Statement, writes: Vec<Statement>) -> Result<bool>;
    /// [`Store::defer`](onceward_runtime::Store::defer). Never called if the store is exclusive.
    async fn defer(&self, _entries: Vec<(Uuid, Time)>, _until: Time) -> Result<Vec<Uuid>> {
        Err(StoreError("this store is not shared".into()))
    }
}

/// One connection.
pub(crate) trait Session {
    /// Selects the time in Unix milliseconds.
    const NOW: &str;
    /// What only this database adds to a migration, by the migration's number.
    const TUNING: &[(u32, &str)] = &[];

    /// Runs the statements in order, in one round trip, and gives the rows of each and the time
    /// after the last.
    async fn run(&self, statements: &[Statement]) -> Result<(Time, Vec<Vec<Row>>)>;

    /// Runs statements that take no parameters.
    async fn run_script(&self, script: &str) -> Result<()>;

    /// Runs `condition` and, if that gives a row, `writes`. Says whether it did.
    async fn run_if(&self, condition: Statement, writes: &[Statement]) -> Result<bool> {
        let (_, rows) = self.run(&[condition]).await?;
        if rows.iter().all(Vec::is_empty) {
            return Ok(false);
        }
        self.run(writes).await.map(|_| true)
    }
}

/// SQL in which `$1`, `$2` and so on first appear in that order, as SQLite needs.
#[derive(Debug)]
pub(crate) struct Statement {
    pub(crate) sql: Cow<'static, str>,
    pub(crate) parameters: Vec<Cell>,
    /// See [`Self::repeatable`].
    pub(crate) is_repeatable: bool,
}

impl Statement {
    pub(crate) fn new(sql: impl Into<Cow<'static, str>>) -> Self {
        Self { sql: sql.into(), parameters: Vec::new(), is_repeatable: false }
    }

    /// A backend may send a run of these, that differ only in their parameters, as one statement.
    /// Each is a SELECT, or an INSERT of one row of plain parameters that none of the others has.
    pub(crate) fn repeatable(sql: &'static str) -> Self {
        Self { is_repeatable: true, ..Self::new(sql) }
    }

    pub(crate) fn bind(mut self, value: impl Into<Cell>) -> Self {
        self.parameters.push(value.into());
        self
    }

    pub(crate) fn bind_record(self, record: &impl Serialize) -> Result<Self> {
        let mut json = Vec::with_capacity(1024);
        serde_json::to_writer(&mut json, record).map_err(failure)?;
        Ok(self.bind(String::from_utf8(json).map_err(failure)?))
    }

    /// Appends `clause` if there is a value, with each `$` in it standing for that value.
    pub(crate) fn with(mut self, clause: &str, value: Option<impl Into<Cell>>) -> Self {
        let Some(value) = value else { return self };
        let clause = clause.replace('$', &format!("${}", self.parameters.len() + 1));
        self.sql.to_mut().extend([" ", &clause]);
        self.bind(value)
    }
}

/// A null keeps its type, which PostgreSQL needs to know.
#[derive(Debug)]
pub(crate) enum Cell {
    Integer(Option<i64>),
    Text(Option<String>),
}

macro_rules! cells {
    ($($from:ty => $variant:ident by $convert:expr,)*) => {$(
        impl From<$from> for Cell {
            fn from(value: $from) -> Self {
                Some(value).into()
            }
        }

        impl From<Option<$from>> for Cell {
            fn from(value: Option<$from>) -> Self {
                Self::$variant(value.map($convert))
            }
        }
    )*};
}

cells! {
    u32 => Integer by i64::from,
    Time => Integer by Time::unix_millis,
    String => Text by String::from,
    &String => Text by String::from,
    &str => Text by String::from,
    Uuid => Text by String::from,
    Digest => Text by String::from,
}

#[derive(Debug)]
pub(crate) struct Row(pub(crate) Vec<Cell>);

impl Row {
    pub(crate) fn text(&self, column: usize) -> Result<&str> {
        match self.0.get(column) {
            Some(Cell::Text(Some(text))) => Ok(text),
            _ => Err(StoreError(format!("column {column} holds no text"))),
        }
    }

    pub(crate) fn id(&self, column: usize) -> Result<Uuid> {
        self.text(column)?.parse().map_err(failure)
    }

    pub(crate) fn integer(&self, column: usize) -> Result<i64> {
        match self.0.get(column) {
            Some(Cell::Integer(Some(integer))) => Ok(*integer),
            _ => Err(StoreError(format!("column {column} holds no integer"))),
        }
    }
}

/// A panic is a bug, but it must not take down the task that everyone's transactions wait on.
pub(crate) fn decide_safely(decide: Decision, snapshot: Snapshot) -> Result<Writes> {
    catch_unwind(AssertUnwindSafe(|| decide(snapshot)))
        .map_err(|_| StoreError("a decision panicked".into()))
}

/// Reads the first column of each row as a JSON record.
pub(crate) fn records<T: DeserializeOwned>(rows: &[Row]) -> Result<Vec<T>> {
    rows.iter().map(|row| serde_json::from_str(row.text(0)?).map_err(failure)).collect()
}

/// Keeps the causes, since the outermost message is often just "db error".
pub(crate) fn failure(error: impl Error) -> StoreError {
    let mut message = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| (*cause).source()) {
        let cause = cause.to_string();
        if !message.contains(&cause) {
            message.extend([": ", &cause]);
        }
    }
    StoreError(message)
}
