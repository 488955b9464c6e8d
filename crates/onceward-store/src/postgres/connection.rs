//! Pooled connections, and what becomes of one that fails.

use std::{borrow::Cow, sync::OnceLock, time::Duration};

use deadpool_postgres::{Hook, HookError, Manager, Object, Pool};
use futures_util::future::join_all;
use onceward_core::Time;
use onceward_runtime::StoreError;
use tokio_postgres::{
    config::TargetSessionAttrs,
    error::SqlState,
    types::{ToSql, Type},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{
    PostgresServer,
    bulk::{self, Parameter},
};
use crate::sql::{Cell, Result, Row, Session, Statement, failure};

const CONNECTIONS: usize = 16;
const PATIENCE: Duration = Duration::from_secs(15);
/// A host that has vanished is given up in time to try another within [`PATIENCE`].
const SILENCE: Duration = Duration::from_secs(5);

/// A node that is paused must lose its locks well within the others' [`PATIENCE`]. The server ends
/// a transaction that idles or reads no answers. `lock_timeout` takes the node's other transactions
/// out of the queue, or each would get the lock in turn and idle as long; a live node asks again.
const SESSION: &str =
    "-c idle_in_transaction_session_timeout=5s -c tcp_user_timeout=5s -c lock_timeout=2s";

#[derive(Clone)]
pub(super) struct Connections(Pool);

impl Connections {
    pub(super) fn to(PostgresServer { mut config, tls }: PostgresServer) -> Result<Self> {
        config.options(format!("{SESSION} {}", config.get_options().unwrap_or_default()));
        // A standby's answers may be old, and it is the next host that has taken over.
        config.application_name("onceward").target_session_attrs(TargetSessionAttrs::ReadWrite);
        config.connect_timeout(config.get_connect_timeout().copied().unwrap_or(SILENCE));
        config.tcp_user_timeout(config.get_tcp_user_timeout().copied().unwrap_or(SILENCE));
        config.keepalives_idle(SILENCE).keepalives_interval(SILENCE);
        let manager = Manager::new(config, MakeRustlsConnect::new(tls));
        let pool = Pool::builder(manager).max_size(CONNECTIONS).post_create(require_durability());
        pool.build().map(Self).map_err(failure)
    }

    pub(super) async fn connect(&self) -> Result<Connection> {
        let client = self.0.get().await.map_err(|error| match error {
            deadpool_postgres::PoolError::Backend(cause) => failure(cause),
            other => failure(other),
        })?;
        Ok(Connection { client: Some(client), trouble: OnceLock::new() })
    }

    /// Gives a connection on which to repeat reads that failed, if repeating them can help.
    pub(super) async fn recover(
        &self,
        mut failed: Connection,
        error: StoreError,
    ) -> Result<Connection> {
        match failed.trouble.take() {
            Some(Trouble::LockHeld) => failed.run_script("ROLLBACK").await.map(|()| failed),
            Some(Trouble::Stale) => {
                drop(failed);
                self.close_idle();
                self.connect().await
            }
            None => Err(error),
        }
    }

    pub(super) async fn in_time<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::time::timeout(PATIENCE, work).await.unwrap_or_else(|_| {
            self.close_idle();
            Err(StoreError(format!("PostgreSQL gave no answer in {PATIENCE:?}")))
        })
    }

    /// What ended one connection without a word has probably ended the rest.
    fn close_idle(&self) {
        self.0.retain(|_, _| false);
    }
}

/// Asks on each connection, since the next may be to another server.
fn require_durability() -> Hook {
    Hook::async_fn(|client, _| {
        Box::pin(async {
            let shown = client.query_one("SHOW synchronous_commit", &[]).await;
            match shown.and_then(|row| row.try_get::<_, String>(0)).map_err(HookError::Backend)? {
                setting if setting == "off" => Err(HookError::message(
                    "synchronous_commit is off, so a crash could forget a claim; turn it on",
                )),
                _ => Ok(()),
            }
        })
    })
}

/// Closed when dropped, unless it is given back: after an error or a cancellation it may be in
/// the middle of a transaction.
pub(super) struct Connection {
    client: Option<Object>,
    trouble: OnceLock<Trouble>,
}

enum Trouble {
    LockHeld,
    /// It came from the pool, and has been lost.
    Stale,
}

impl Drop for Connection {
    fn drop(&mut self) {
        drop(self.client.take().map(Object::take));
    }
}

impl Connection {
    pub(super) fn give_back(mut self) {
        drop(self.client.take());
    }

    fn client(&self) -> Result<&Object> {
        self.client.as_ref().ok_or_else(|| StoreError("the connection was given back".into()))
    }

    /// Sends every statement before reading any answer. They go out in order, because each is
    /// already prepared and is sent when it is first polled.
    pub(super) async fn pipeline(
        &self,
        statements: impl Iterator<Item = &Statement>,
    ) -> Result<Vec<Vec<Row>>> {
        let client = self.client()?;
        let fail = |error| self.diagnose(client, error);
        let (statements, mut prepared) = (Vec::from_iter(statements), Vec::new());
        for run in statements.chunk_by(|one, next| bulk::are_alike(one, next)) {
            let (sql, parameters) = match run {
                [] => continue,
                [one] => (Cow::from(&*one.sql), one.parameters.iter().map(parameter).collect()),
                [first, ..] => {
                    let (sql, parameters) = bulk::merge(run, first);
                    (sql.into(), parameters)
                }
            };
            let (types, values): (Vec<_>, Vec<_>) = parameters.into_iter().unzip();
            let handle = client.prepare_typed_cached(&sql, &types).await;
            prepared.push((handle.map_err(fail)?, values, run.len()));
        }
        let queries = prepared.iter().map(|(handle, values, count)| async move {
            let values = Vec::from_iter(values.iter().map(|value| &**value as &(dyn ToSql + Sync)));
            (client.query(handle, &values).await, *count)
        });
        let mut answers = Vec::new();
        // Only the first error has the cause; the rest say that the transaction was aborted.
        for (rows, count) in join_all(Vec::from_iter(queries)).await {
            let rows = rows.map_err(fail)?.iter().map(row).collect::<Result<_>>()?;
            answers.extend(if count == 1 { vec![rows] } else { bulk::split(rows, count) });
        }
        Ok(answers)
    }

    fn diagnose(&self, client: &Object, error: tokio_postgres::Error) -> StoreError {
        let is_lost = error.is_closed()
            || client.is_closed()
            || error.code() == Some(&SqlState::ADMIN_SHUTDOWN);
        if error.code() == Some(&SqlState::LOCK_NOT_AVAILABLE) {
            _ = self.trouble.set(Trouble::LockHeld);
        } else if is_lost && Object::metrics(client).recycle_count > 0 {
            _ = self.trouble.set(Trouble::Stale);
        }
        failure(error)
    }
}

impl Session for Connection {
    /// Nodes' clocks may disagree, so leases and expiry go by the database's.
    const NOW: &str = "SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint";
    /// An operation's record is a little over the size at which PostgreSQL would compress it, at
    /// each of its writes.
    const TUNING: &[(u32, &str)] = &[(4, "ALTER TABLE operations SET (toast_tuple_target = 8160)")];

    async fn run(&self, statements: &[Statement]) -> Result<(Time, Vec<Vec<Row>>)> {
        let mut answers =
            self.pipeline(statements.iter().chain([&Statement::new(Self::NOW)])).await?;
        let clock = answers.pop().and_then(|mut rows| rows.pop());
        let now = clock.ok_or_else(|| StoreError("PostgreSQL gave no time".into()))?.integer(0)?;
        Ok((Time::from_unix_millis(now), answers))
    }

    async fn run_script(&self, script: &str) -> Result<()> {
        self.client()?.batch_execute(script).await.map_err(failure)
    }
}

fn parameter(cell: &Cell) -> Parameter<'_> {
    match cell {
        Cell::Integer(integer) => (Type::INT8, Box::new(integer)),
        Cell::Text(text) => (Type::TEXT, Box::new(text)),
    }
}

fn row(row: &tokio_postgres::Row) -> Result<Row> {
    let cells = row.columns().iter().enumerate().map(|(index, column)| match *column.type_() {
        Type::INT8 => row.try_get(index).map(Cell::Integer),
        _ => row.try_get(index).map(Cell::Text),
    });
    cells.map(|cell| cell.map_err(failure)).collect::<Result<_>>().map(Row)
}
