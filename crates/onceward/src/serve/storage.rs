//! Opens the store, and finds or makes the signing key.

use std::{io, path::Path, sync::Arc};

use onceward_evidence::SigningKey;
use onceward_runtime::Store;

use crate::{
    ServerError,
    config::{self, Storage},
    files::Draft,
};

/// `in_place_of` stands in for the SQLite file that `storage` names.
pub(crate) async fn open(
    storage: Storage,
    in_place_of: Option<&Path>,
) -> Result<(Arc<dyn Store>, SigningKey), ServerError> {
    let unopened = |error| ServerError::Other(format!("cannot open the store: {error}"));
    match storage {
        Storage::Postgres { server, signing_key } => {
            Ok((server.open().await.map_err(unopened)?, signing_key))
        }
        Storage::Sqlite { path, signing_key } => {
            // The store's lock also keeps a second process from making a key of its own.
            let store =
                onceward_store::open_sqlite(in_place_of.unwrap_or(&path)).map_err(unopened)?;
            let key_path = config::default_key_path(&path);
            let signing_key = signing_key.map_or_else(|| create_key(&key_path), Ok);
            let uncreated = |error| format!("cannot create {}: {error}", key_path.display());
            Ok((store, signing_key.map_err(uncreated).map_err(ServerError::Other)?))
        }
    }
}

fn create_key(path: &Path) -> io::Result<SigningKey> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed).map_err(io::Error::other)?;
    let key = SigningKey::from_seed(&seed);

    let mut draft = Draft::private(path)?;
    draft.append(key.to_pem().map_err(io::Error::other)?.as_bytes())?;
    draft.create()?;
    tracing::info!("created the signing key {}", path.display());
    Ok(key)
}
