//! The `store`, `signingKey` and `trustedKeys` settings.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use onceward_core::scope::Mistake;
use onceward_evidence::SigningKey;
use onceward_store::PostgresServer;

use super::{
    at,
    files::{Folder, Secret, UrlEntry},
};

pub(crate) enum Storage {
    /// A key that is absent is yet to be created at [`default_key_path`].
    Sqlite {
        path: PathBuf,
        signing_key: Option<SigningKey>,
    },
    Postgres {
        server: Box<PostgresServer>,
        signing_key: SigningKey,
    },
}

/// Where the signing key of a SQLite store is, unless the configuration names one.
pub(crate) fn default_key_path(database: &Path) -> PathBuf {
    database.with_added_extension("key")
}

impl Storage {
    pub(crate) fn into_signing_key(self) -> Option<SigningKey> {
        match self {
            Self::Sqlite { signing_key, .. } => signing_key,
            Self::Postgres { signing_key, .. } => Some(signing_key),
        }
    }

    pub(super) fn load(
        url: &str,
        signing_key: Option<Secret>,
        folder: &Folder,
    ) -> Result<Self, Mistake> {
        let load_key = |secret: Secret| {
            let pem = secret.reveal(folder).map_err(at(&["signingKey"]))?;
            SigningKey::from_pem(&pem).map_err(at(&["signingKey"]))
        };
        match url.split_once("://") {
            Some(("sqlite", path)) => {
                let path = sqlite_path(path, folder).map_err(at(&["store"]))?;
                let created = Some(default_key_path(&path)).filter(|key| key.exists());
                let signing_key = signing_key.or(created.map(Secret::File)).map(load_key);
                Ok(Self::Sqlite { path, signing_key: signing_key.transpose()? })
            }
            Some(("postgres" | "postgresql", _)) => {
                let remedy = "nodes on PostgreSQL must share one signing key; make it with \
                    `openssl genpkey -algorithm ed25519` and add signingKey: { file: PATH }";
                let signing_key = signing_key.ok_or_else(|| Mistake::at(&["store"], remedy))?;
                let server = PostgresServer::at(url, |path| folder.read(path));
                let server = Box::new(server.map_err(at(&["store"]))?);
                Ok(Self::Postgres { server, signing_key: load_key(signing_key)? })
            }
            _ => Err(Mistake::at(
                &["store"],
                "expected sqlite://PATH or postgres://USER@HOST:PORT/DATABASE",
            )),
        }
    }
}

/// A mistyped id would silently withdraw its key.
pub(super) fn key_ids(written: Vec<String>) -> Result<BTreeSet<String>, Mistake> {
    let is_base64_url = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    if written.iter().all(|id| id.len() == 43 && id.chars().all(is_base64_url)) {
        return Ok(written.into_iter().collect());
    }
    Err(Mistake::at(&["trustedKeys"], "each is the 43-character `kid` that `onceward keys` prints"))
}

pub(super) fn url(store: Option<UrlEntry>, folder: &Folder) -> Result<String, Mistake> {
    match store {
        None => Ok("sqlite://onceward.db".into()),
        Some(UrlEntry::Secret(secret)) => secret.reveal(folder).map_err(at(&["store"])),
        Some(UrlEntry::Inline(url)) if !url.starts_with("sqlite:") && has_password(&url) => {
            let remedy =
                "a password is never written here; put the URL in { env: NAME } or { file: PATH }";
            Err(Mistake::at(&["store"], remedy))
        }
        Some(UrlEntry::Inline(url)) => Ok(url),
    }
}

/// A PostgreSQL URL may list several hosts, which a URL parser refuses.
fn has_password(url: &str) -> bool {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let query = rest.split_once('?').map_or("", |(_, query)| query);
    rest.split_once('@').is_some_and(|(user, _)| user.contains(':'))
        || url::form_urlencoded::parse(query.as_bytes()).any(|(key, _)| key == "password")
}

fn sqlite_path(written: &str, folder: &Folder) -> Result<PathBuf, String> {
    let path = folder.join(written);
    if path.is_dir() || written.contains('?') || written == ":memory:" {
        return Err("expected the path of a file after sqlite://, with no options".into());
    }
    match path.parent().filter(|parent| !parent.is_dir()) {
        Some(parent) => Err(format!("there is no folder {}; create it", parent.display())),
        None => Ok(path),
    }
}
