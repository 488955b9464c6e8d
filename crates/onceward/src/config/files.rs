//! The files and secrets that a configuration names.

use std::{
    env,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use onceward_core::scope::Mistake;
use serde::Deserialize;
use serde_json::Value;

use super::at;

pub(super) const MAX_FILE_MIB: u64 = 4;

/// Reads UTF-8 text, the same with or without a byte-order mark and CRLF line endings.
pub(super) fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    let mut file = File::open(path)?.take((MAX_FILE_MIB << 20) + 1);
    file.read_to_end(&mut bytes)?;
    if file.limit() == 0 {
        return Err(io::Error::other(format!("it is larger than {MAX_FILE_MIB} MiB")));
    }
    let text = String::from_utf8(bytes)
        .map_err(|_| io::Error::other("it is not UTF-8 text; save it as UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

/// The absolute path of the folder where a configuration's relative paths start.
pub(super) struct Folder {
    path: PathBuf,
    /// Whether secrets and certificates are passed over, for those who need only the rules.
    pub(super) is_blind: bool,
}

impl Folder {
    pub(super) fn of(file: &Path) -> io::Result<Self> {
        // Without links and `..`, a repository has one endpoint however the file was named.
        let parent = file.parent().filter(|parent| !parent.as_os_str().is_empty());
        parent.unwrap_or(Path::new(".")).canonicalize().map(|path| Self { path, is_blind: false })
    }

    pub(super) fn join(&self, path: impl AsRef<Path>) -> PathBuf {
        self.path.join(path).components().collect()
    }

    pub(super) fn read(&self, path: &Path) -> Result<String, String> {
        read_text(&self.join(path)).map_err(|error| self.unreadable(path, &error))
    }

    /// The full path of a file that something else will read, if that can succeed.
    pub(super) fn readable(&self, path: &Path) -> Result<PathBuf, String> {
        let full = self.join(path);
        let probed = File::open(&full).and_then(|mut file| file.read(&mut [0]));
        probed.map(|_| full).map_err(|error| self.unreadable(path, &error))
    }

    /// [`Self::readable`], for the file that `key` may name.
    pub(super) fn optional(
        &self,
        key: &str,
        path: Option<PathBuf>,
    ) -> Result<Option<PathBuf>, Mistake> {
        path.filter(|_| !self.is_blind)
            .map(|path| self.readable(&path))
            .transpose()
            .map_err(at(&[key]))
    }

    fn unreadable(&self, path: &Path, error: &io::Error) -> String {
        format!("cannot read {}: {error}", self.join(path).display())
    }
}

/// Where a secret is kept.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub(super) enum Secret {
    Env(String),
    File(PathBuf),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a URL, { env: NAME } or { file: PATH }")]
pub(super) enum UrlEntry {
    Inline(String),
    Secret(Secret),
}

/// Anything else may be the secret itself, which serde's own errors would quote.
impl TryFrom<Value> for Secret {
    type Error = &'static str;

    fn try_from(written: Value) -> Result<Self, Self::Error> {
        let only = |key| written.as_object().filter(|map| map.len() == 1)?.get(key)?.as_str();
        (only("env").map(|name| Self::Env(name.into())))
            .or_else(|| only("file").map(|path| Self::File(path.into())))
            .ok_or("a secret is never written here; use { env: NAME } or { file: PATH }")
    }
}

impl Secret {
    pub(super) fn reveal(&self, folder: &Folder) -> Result<String, String> {
        let (text, origin) = match self {
            _ if folder.is_blind => return Ok("unread".into()),
            Self::File(path) => (folder.read(path)?, folder.join(path).display().to_string()),
            Self::Env(name) => {
                // What does not look like a variable's name may be its value, put here in error.
                let is_usual = name.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'));
                let origin = match is_usual {
                    true => format!("the environment variable {name}"),
                    false => "the environment variable named here".into(),
                };
                (env::var(name).map_err(|_| format!("{origin} is not set; export it"))?, origin)
            }
        };
        match text.trim() {
            "" => Err(format!("{origin} is empty; put the secret in it")),
            secret => Ok(secret.into()),
        }
    }
}
