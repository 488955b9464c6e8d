//! PostgreSQL: a pool, row and advisory locks, and two round trips for most transactions.

mod bulk;
mod connection;
mod server;
mod tls;

use std::sync::Arc;

use async_trait::async_trait;
use onceward_core::{GrantKey, Reads, Snapshot, Time, Uuid, Writes};
use onceward_runtime::{Decision, StoreError};

use self::connection::{Connection, Connections};
pub use self::server::PostgresServer;
use crate::{
    batches::Batches,
    migrate::migrate,
    snapshot::{self, Lock, Locking},
    sql::{Backend, Result, Row, Session, Statement},
    together::{self, Job, Rows},
};

/// Each statement must see what was committed while it waited for a lock.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED";

pub(crate) struct Postgres {
    connections: Connections,
    decisions: Batches<Uuid, Job, Writes>,
    reads: Batches<GrantKey, Reads, Snapshot>,
}

impl Postgres {
    pub(crate) async fn open(server: PostgresServer) -> Result<Self> {
        let address = server.address();
        let connections = Connections::to(server)?;
        let connection = connections.in_time(connections.connect()).await.map_err(|error| {
            StoreError(format!("cannot connect to PostgreSQL at {address}: {error}"))
        })?;
        // Another node's migration may take any time.
        let patient = Statement::new("SET LOCAL lock_timeout = 0");
        connection.run(&[Statement::new(BEGIN), patient, Lock::Migration.advisory(false)]).await?;
        migrate(&connection, r#"CREATE DOMAIN key_text AS text COLLATE "C""#).await?;
        connection.run_script("COMMIT").await?;
        connection.give_back();
        Ok(Self { connections, decisions: Batches::default(), reads: Batches::default() })
    }
}

impl Connections {
    /// Takes a connection and runs `statements` on it, perhaps more than once.
    async fn start_with(&self, statements: &[Statement]) -> Result<(Connection, Time, Vec<Row>)> {
        let mut connection = self.connect().await?;
        loop {
            match connection.run(statements).await {
                Ok((now, rows)) => {
                    return Ok((connection, now, rows.into_iter().flatten().collect()));
                }
                Err(error) => connection = self.recover(connection, error).await?,
            }
        }
    }

    async fn read_together(&self, all: Vec<Reads>) -> Result<Vec<Result<Snapshot>>> {
        let mut connection = self.connect().await?;
        let snapshots = loop {
            match together::read(&connection, &all).await {
                Ok(snapshots) => break snapshots,
                Err(error) => connection = self.recover(connection, error).await?,
            }
        };
        connection.give_back();
        Ok(snapshots)
    }

    async fn transact_together(&self, jobs: Vec<Job>) -> Result<Vec<Result<Writes>>> {
        let (reads, decisions): (Vec<_>, Vec<_>) = jobs.into_iter().unzip();
        let mut connection = self.connect().await?;
        // Only what comes before the decisions is ever repeated.
        let loaded = loop {
            let begin = Some(Statement::new(BEGIN));
            match snapshot::load_together(&connection, begin, &reads, Locking::Postgres).await {
                Ok(loaded) => break loaded,
                Err(error) => connection = self.recover(connection, error).await?,
            }
        };

        let (outcomes, mut statements) =
            together::decide(reads.into_iter().zip(decisions), loaded)?;

        // If a write fails, the COMMIT behind it rolls back.
        statements.push(Statement::new("COMMIT"));
        connection.pipeline(statements.iter()).await?;
        connection.give_back();
        Ok(outcomes)
    }
}

#[async_trait]
impl Backend for Postgres {
    const IS_EXCLUSIVE: bool = false;

    /// Every use of a grant locks its root, so transactions under one root can only run one after
    /// another. Those that queue up on a node therefore share one transaction, and one flush.
    async fn transact(&self, reads: Reads, decide: Decision) -> Result<Writes> {
        let pool = self.connections.clone();
        let run = move |jobs| {
            let pool = pool.clone();
            async move { pool.in_time(pool.transact_together(jobs)).await }
        };
        match together::root_of(&reads) {
            Some(root) => {
                // A batch can outwait its callers, and a claim that nobody takes would never be sent.
                let waiting = Arc::new(());
                let caller = Arc::downgrade(&waiting);
                let decide: Decision = Box::new(move |snapshot| {
                    caller.upgrade().map(|_| decide(snapshot)).unwrap_or_default()
                });
                self.connections
                    .in_time(self.decisions.submit::<Rows, _>(root, (reads, decide), run))
                    .await
            }
            None => together::only(run(vec![(reads, decide)]).await),
        }
    }

    async fn read(&self, reads: Reads) -> Result<Snapshot> {
        let pool = self.connections.clone();
        let run = move |all| {
            let pool = pool.clone();
            async move { pool.in_time(pool.read_together(all)).await }
        };
        match together::is_routine(&reads) {
            true => {
                self.connections
                    .in_time(self.reads.submit::<(), _>(reads.grants.clone(), reads, run))
                    .await
            }
            false => together::only(run(vec![reads]).await),
        }
    }

    async fn query(&self, statements: Vec<Statement>) -> Result<(Time, Vec<Row>)> {
        let reading = async {
            let (connection, now, rows) = self.connections.start_with(&statements).await?;
            connection.give_back();
            Ok((now, rows))
        };
        self.connections.in_time(reading).await
    }

    async fn write_if(&self, condition: Statement, writes: Vec<Statement>) -> Result<bool> {
        let writing = async {
            let opening = [Statement::new(BEGIN), condition];
            let (connection, _, rows) = self.connections.start_with(&opening).await?;
            let holds = !rows.is_empty();
            let commit = Statement::new("COMMIT");
            connection.pipeline(writes.iter().filter(|_| holds).chain([&commit])).await?;
            connection.give_back();
            Ok(holds)
        };
        self.connections.in_time(writing).await
    }

    async fn defer(&self, entries: Vec<(Uuid, Time)>, until: Time) -> Result<Vec<Uuid>> {
        self.query(vec![deferral(&entries, until)]).await?.1.iter().map(|row| row.id(0)).collect()
    }
}

/// Changes the column and not the record, so the operation's next write undoes it. Since it waits
/// for no lock, it can take them in any order; and run twice, it moves nothing more.
fn deferral(entries: &[(Uuid, Time)], until: Time) -> Statement {
    let (ids, times): (Vec<_>, Vec<_>) =
        entries.iter().map(|(id, at)| (id.to_string(), at.unix_millis().to_string())).unzip();
    Statement::new(
        "UPDATE operations SET next_check_at = $1 WHERE id = ANY (ARRAY(
             SELECT id FROM operations
             JOIN unnest(string_to_array($2, ','), string_to_array($3, ',')::bigint[])
                 AS seen (seen_id, seen_at) ON id = seen_id AND next_check_at = seen_at
             FOR UPDATE OF operations SKIP LOCKED))
         RETURNING id",
    )
    .bind(until)
    .bind(ids.join(","))
    .bind(times.join(","))
}
