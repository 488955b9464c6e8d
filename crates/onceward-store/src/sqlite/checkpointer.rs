//! Copies the write-ahead log into the database beside the writer.
//!
//! In a large store those pages are scattered, and slow to flush. The writer still makes the last
//! checkpoint before the log starts over, and finds little left to do. No promise rests on this.

use std::{
    fs::File,
    sync::{
        Arc,
        mpsc::{self, SyncSender},
    },
    thread,
    time::Duration,
};

use onceward_runtime::StoreError;

use super::{
    Joined,
    session::{Connection, at_once},
};
use crate::sql::{Result, Session, Statement, failure};

/// With fewer, the same few pages would be copied again and again.
const ENOUGH_PAGES: i64 = 1500;
const PAUSE: Duration = Duration::from_millis(20);

pub(super) struct Checkpointer {
    commits: SyncSender<()>,
    /// After `commits`, whose closing ends the thread.
    _thread: Joined,
}

impl Checkpointer {
    pub(super) fn spawn(connection: Connection, database: Arc<File>) -> Result<Self> {
        let (commits, committed) = mpsc::sync_channel(1);
        let thread = Joined::spawn("sqlite-copier", move || {
            for () in committed {
                // The writer's own checkpoint meets whatever fails here.
                _ = catch_up(&connection, &database);
                thread::sleep(PAUSE);
            }
        });
        Ok(Self { commits, _thread: thread? })
    }

    pub(super) fn note_commit(&self) {
        _ = self.commits.try_send(());
    }
}

fn catch_up(connection: &Connection, database: &File) -> Result<()> {
    if checkpoint(connection, "PRAGMA wal_checkpoint(NOOP)")? < ENOUGH_PAGES {
        return Ok(());
    }
    checkpoint(connection, "PRAGMA wal_checkpoint(PASSIVE)")?;
    // SQLite flushes only after a checkpoint that reaches the end of the log.
    database.sync_data().map_err(failure)
}

/// Gives the number of pages that are still to be copied.
fn checkpoint(connection: &Connection, pragma: &'static str) -> Result<i64> {
    let (_, rows) = at_once(connection.run(&[Statement::new(pragma)]))?;
    let row = rows.into_iter().flatten().next();
    let row = row.ok_or_else(|| StoreError("a checkpoint gave no report".into()))?;
    Ok(row.integer(1)? - row.integer(2)?)
}
