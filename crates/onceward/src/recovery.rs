//! `onceward backup` and `onceward restore`, which work on the store itself and need no server.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use onceward_core::api::Restored;
use onceward_runtime::{Runtime, Setup, StoreError};
use serde_json::json;
use uuid::Uuid;

use crate::{
    ServerError,
    config::{self, Config, Storage},
    serve,
};

#[derive(clap::Args)]
pub(crate) struct Backup {
    /// The file to create
    file: PathBuf,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub(crate) struct Restore {
    /// A backup of a SQLite store. Leave it out for PostgreSQL, which its own tools restore first
    file: Option<PathBuf>,
    /// The SQLite file was already put back by other means, such as a disk snapshot
    #[arg(long, conflicts_with = "file")]
    in_place: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Common {
    /// The configuration file
    #[arg(long, value_name = "FILE", default_value = config::FILE_NAME)]
    config: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Backup {
    pub(crate) async fn run(self) -> Result<(), ServerError> {
        let Storage::Sqlite { path, .. } = Config::load(&self.common.config).await?.storage else {
            return Err(ServerError::Usage(
                "back PostgreSQL up with pg_dump or its own archiving".into(),
            ));
        };
        onceward_store::back_up_sqlite(&path, &self.file).map_err(failed("back up"))?;
        if self.common.json {
            println!("{}", json!({ "backup": self.file }));
        } else {
            println!("Wrote {}. It has no signing key: keep that too.", self.file.display());
        }
        Ok(())
    }
}

impl Restore {
    pub(crate) async fn run(self) -> Result<(), ServerError> {
        let config = Config::load(&self.common.config).await?;
        let (restored, replaced) = match (&config.storage, &self.file) {
            (Storage::Sqlite { .. }, None) if !self.in_place => {
                return Err(ServerError::Usage(
                    "name the backup to restore, or give --in-place".into(),
                ));
            }
            (_, None) => (make_safe(config, None).await?, None),
            (Storage::Sqlite { path, .. }, Some(backup)) => {
                // A link stays a link, so that the store stays on its volume.
                let store = path.canonicalize().unwrap_or_else(|_| path.clone());
                replace(store, backup, config).await?
            }
            (Storage::Postgres { .. }, Some(_)) => {
                let remedy = "restore PostgreSQL with its own tools, then run this with no file";
                return Err(ServerError::Usage(remedy.into()));
            }
        };
        if self.common.json {
            println!("{}", json!({ "restored": restored, "replaced": replaced }));
        } else {
            report(&restored, replaced.as_deref());
        }
        Ok(())
    }
}

/// The copy is made safe before it becomes the store, so no failure leaves an unsafe one to serve.
async fn replace(
    store: PathBuf,
    backup: &Path,
    config: Config,
) -> Result<(Restored, Option<PathBuf>), ServerError> {
    let folder = tempfile::tempdir_in(store.parent().unwrap_or(&store));
    let folder = folder.map_err(|error| ServerError::Other(format!("cannot restore: {error}")))?;
    let staged = folder.path().join("restored.db");
    onceward_store::stage_sqlite(backup, &staged).map_err(failed("restore"))?;
    let restored = make_safe(config, Some(&staged)).await?;

    let aside = store.with_added_extension(format!("replaced-{}", Uuid::now_v7()));
    onceward_store::replace_sqlite(&store, &staged, &aside).map_err(failed("restore"))?;
    Ok((restored, Some(aside).filter(|aside| aside.exists())))
}

async fn make_safe(config: Config, staged: Option<&Path>) -> Result<Restored, ServerError> {
    let Config { storage, trusted_keys, rules, adapters, backlog, channels, .. } = config;
    if matches!(storage, Storage::Sqlite { signing_key: None, .. }) {
        eprintln!("warning: the signing key is missing, so a new one will be made");
    }
    let (store, signing_key) = serve::open(storage, staged).await?;
    let new_id = Arc::new(Uuid::now_v7);
    let rules = Arc::new(rules);
    let setup = Setup {
        rules,
        store,
        adapters,
        signing_key,
        trusted_keys,
        new_id,
        backlog,
        channels,
        watchers: Vec::new(),
        is_successor: false,
    };
    Runtime::restore(setup).await.map_err(|reason| {
        ServerError::Other(format!("the restore is unfinished, so run it again: {reason}"))
    })
}

fn failed(verb: &str) -> impl FnOnce(StoreError) -> ServerError {
    move |error| ServerError::Other(format!("cannot {verb}: {error}"))
}

fn report(restored: &Restored, replaced: Option<&Path>) {
    let Restored { gap, freezes, grants_revoked, unsettled, halted_logs, .. } = restored;
    println!("Restored, and frozen.\n\nThe gap: {gap}.\n");
    println!("Grants revoked: {grants_revoked}");
    println!("Operations that may have been sent: {} (`onceward list --unknown`)", unsettled.len());
    println!("Every approval that was open is void, and each sound log has a new one after it.");
    for (tenant, why) in halted_logs {
        println!("The log of {tenant} is damaged and stays halted: {why}");
    }
    if let Some(replaced) = replaced {
        println!("The store that was there is now {}.", replaced.display());
    }
    println!("A break-glass passes the freeze: do not rerun one from the gap.");
    println!("\nCheck the targets and issue new grants. Then an admin of each tenant runs:");
    for freeze in freezes {
        println!("  {}: onceward unfreeze {} --reason WHY", freeze.tenant, freeze.id);
    }
}
