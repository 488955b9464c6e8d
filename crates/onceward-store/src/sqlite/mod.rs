//! SQLite: one process, one writing thread, and a few readers.

pub(crate) mod backup;
mod checkpointer;
mod readers;
pub(crate) mod session;
mod writer;

use std::{
    fs::{File, OpenOptions, TryLockError},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    sync::Arc,
    thread::{self, JoinHandle},
};

use async_trait::async_trait;
use onceward_core::{GrantKey, Reads, Snapshot, Time, Writes};
use onceward_runtime::{Decision, StoreError};

use self::{
    checkpointer::Checkpointer,
    readers::Readers,
    session::{Connection, at_once},
    writer::Writer,
};
use crate::{
    batches::Batches,
    migrate::migrate,
    sql::{Backend, Result, Row, Session, Statement, failure},
    together,
};

/// Savepoints journal in memory rather than to a file, and the log starts over at about 48 MiB. The
/// cache is 4 MiB: a larger one is slower, since a commit may walk all of it. None of this bears on
/// durability.
const WRITER_SETTINGS: &str = "PRAGMA journal_mode = WAL; PRAGMA temp_store = MEMORY;
    PRAGMA cache_size = -4096; PRAGMA wal_autocheckpoint = 12000";

pub(crate) struct Sqlite {
    readers: Readers,
    reads: Batches<GrantKey, Reads, Snapshot>,
    writer: Writer,
    /// These two go last. Closing the database's file drops the locks of every connection to it.
    _database: Arc<File>,
    _lock: File,
}

/// A thread that is waited for when this is dropped.
struct Joined(Option<JoinHandle<()>>);

impl Joined {
    fn spawn(name: &str, run: impl FnOnce() + Send + 'static) -> Result<Self> {
        Ok(Self(Some(thread::Builder::new().name(name.into()).spawn(run).map_err(failure)?)))
    }
}

impl Drop for Joined {
    fn drop(&mut self) {
        _ = self.0.take().map(JoinHandle::join);
    }
}

impl Sqlite {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        Self::open_locked(path).map_err(|error| StoreError(format!("{}: {error}", path.display())))
    }

    fn open_locked(path: &Path) -> Result<Self> {
        let lock = lock(path)?;
        backup::check_servable(path)?;
        let database = Arc::new(File::open(path).map_err(failure)?);
        let connection = Connection::open(path)?;
        at_once(async {
            connection.run_script(WRITER_SETTINGS).await?;
            connection.run_script("BEGIN IMMEDIATE").await?;
            migrate(&connection, "").await?;
            connection.run_script("COMMIT").await
        })?;
        let checkpointer = Checkpointer::spawn(Connection::open(path)?, database.clone())?;
        Ok(Self {
            readers: Readers::open(path)?,
            reads: Batches::default(),
            writer: Writer::spawn(connection, checkpointer)?,
            _database: database,
            _lock: lock,
        })
    }
}

#[async_trait]
impl Backend for Sqlite {
    const IS_EXCLUSIVE: bool = true;
    /// Or SQLite copies each page first, to undo half a statement. The writer undoes all of its part.
    const UPDATE: &str = "UPDATE OR FAIL";

    async fn transact(&self, reads: Reads, decide: Decision) -> Result<Writes> {
        self.writer.transact(reads, decide).await
    }

    async fn read(&self, reads: Reads) -> Result<Snapshot> {
        let readers = self.readers.clone();
        let read = move |all: Vec<Reads>| {
            readers.clone().with_one(move |reader| at_once(together::read(reader, &all)))
        };
        match together::is_routine(&reads) {
            true => self.reads.submit::<(), _>(reads.grants.clone(), reads, read).await,
            false => together::only(read(vec![reads]).await),
        }
    }

    async fn query(&self, statements: Vec<Statement>) -> Result<(Time, Vec<Row>)> {
        let run = move |reader: &Connection| at_once(reader.run(&statements));
        let (now, rows) = self.readers.clone().with_one(run).await?;
        Ok((now, rows.into_iter().flatten().collect()))
    }

    async fn write_if(&self, condition: Statement, writes: Vec<Statement>) -> Result<bool> {
        self.writer.write_if(condition, writes).await
    }
}

/// Creates the database for its owner alone, and locks a file beside its real path. A starting
/// process takes every unanswered claim for a dead worker's, so there must be no second one.
fn lock(database: &Path) -> Result<File> {
    let create = |path: &Path| {
        OpenOptions::new().create(true).append(true).mode(0o600).open(path).map_err(failure)
    };
    // Closing a descriptor drops this process's SQLite locks on that file, so one in use is not opened.
    if !database.exists() {
        create(database)?;
    }
    let mut name = database.canonicalize().map_err(failure)?.into_os_string();
    name.push("-lock");
    let file = create(&PathBuf::from(name))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(StoreError(
            "another Onceward process is using this store; stop it, or use PostgreSQL for several nodes"
                .into(),
        )),
        Err(TryLockError::Error(error)) => Err(failure(error)),
    }
}
