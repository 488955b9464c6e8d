//! Brings a database's schema up to date.

use onceward_runtime::StoreError;

use crate::sql::{Result, Session, Statement};

/// A released migration never changes; add another.
pub(crate) const MIGRATIONS: [&str; 4] = [
    include_str!("../migrations/001_initial.sql"),
    include_str!("../migrations/002_waits_for.sql"),
    include_str!("../migrations/003_records.sql"),
    include_str!("../migrations/004_retention.sql"),
];

/// Runs inside a transaction that keeps other nodes out. `prelude` prepares an empty database.
pub(crate) async fn migrate<S: Session>(session: &S, prelude: &str) -> Result<()> {
    session
        .run_script("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)")
        .await?;
    let (_, rows) = session.run(&[Statement::new("SELECT version FROM migrations")]).await?;
    let applied = rows.iter().flatten().count();
    if applied > MIGRATIONS.len() {
        return Err(StoreError(format!(
            "a later release wrote this store (schema {applied}; this one reads up to {}); use that release",
            MIGRATIONS.len()
        )));
    }
    if applied == 0 {
        session.run_script(prelude).await?;
    }
    for (version, script) in (1..).zip(MIGRATIONS).skip(applied) {
        session.run_script(script).await?;
        for (_, tuning) in S::TUNING.iter().filter(|(with, _)| *with == version) {
            session.run_script(tuning).await?;
        }
        session.run(&[Statement::new("INSERT INTO migrations VALUES ($1)").bind(version)]).await?;
    }
    Ok(())
}
