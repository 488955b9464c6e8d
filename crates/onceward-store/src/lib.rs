//! The store, on SQLite and PostgreSQL.
//!
//! Both run the same schema and the same statements. A backend supplies only connections,
//! transactions, locks and a clock.

mod batches;
mod log;
mod migrate;
mod postgres;
mod queries;
mod snapshot;
mod sql;
mod sqlite;
mod together;
mod writes;

#[cfg(test)]
mod tests;

use std::{path::Path, sync::Arc};

use onceward_runtime::{Store, StoreError};

pub use crate::postgres::PostgresServer;
pub use crate::sqlite::backup::{back_up_sqlite, replace_sqlite, stage_sqlite};
use crate::{postgres::Postgres, queries::SqlStore, sqlite::Sqlite};

/// Rises with each migration.
pub const FORMAT: usize = migrate::MIGRATIONS.len();

/// Opens the file, creating and migrating it as needed. Fails if another process has it open.
pub fn open_sqlite(path: &Path) -> Result<Arc<dyn Store>, StoreError> {
    Ok(Arc::new(SqlStore(Sqlite::open(path)?)))
}

/// [`PostgresServer::open`], for a URL whose paths start at the working directory.
pub async fn open_postgres(url: &str) -> Result<Arc<dyn Store>, StoreError> {
    let read = |path: &Path| std::fs::read_to_string(path).map_err(|error| error.to_string());
    PostgresServer::at(url, read).map_err(StoreError)?.open().await
}

impl PostgresServer {
    /// Connects, and migrates the database as needed.
    pub async fn open(self) -> Result<Arc<dyn Store>, StoreError> {
        Ok(Arc::new(SqlStore(Postgres::open(self).await?)))
    }
}
