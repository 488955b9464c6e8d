//! Where this program keeps files, and how it replaces one.

use std::{
    env,
    fs::{File, Permissions},
    io::{self, Write},
    os::unix::fs::PermissionsExt,
    path::{self, Path, PathBuf},
};

use tempfile::NamedTempFile;

/// The user's folder for state, as XDG has it.
pub(crate) fn state_home() -> Option<PathBuf> {
    let absolute = |path: &PathBuf| path.is_absolute();
    let chosen = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(absolute);
    chosen.or_else(|| Some(env::home_dir().filter(absolute)?.join(".local/state")))
}

/// A file that appears whole or not at all, even across a power cut.
pub(crate) struct Draft {
    file: NamedTempFile,
    path: PathBuf,
}

impl Draft {
    /// Only its owner can read it.
    pub(crate) fn private(path: &Path) -> io::Result<Self> {
        Self::new(path, 0o600)
    }

    pub(crate) fn public(path: &Path) -> io::Result<Self> {
        Self::new(path, 0o644)
    }

    fn new(path: &Path, mode: u32) -> io::Result<Self> {
        let (path, permissions) = (path::absolute(path)?, Permissions::from_mode(mode));
        let file =
            tempfile::Builder::new().permissions(permissions).tempfile_in(folder_of(&path))?;
        Ok(Self { file, path })
    }

    pub(crate) fn append(&mut self, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        self.file.write_all(bytes.as_ref())
    }

    /// Takes the place of any file at its path.
    pub(crate) fn replace(self) -> io::Result<File> {
        self.finish(|file, path| Ok(file.persist(path)?))
    }

    /// Fails if there is a file at its path.
    pub(crate) fn create(self) -> io::Result<File> {
        self.finish(|file, path| Ok(file.persist_noclobber(path)?))
    }

    fn finish(self, name: fn(NamedTempFile, &Path) -> io::Result<File>) -> io::Result<File> {
        self.file.as_file().sync_all()?;
        let file = name(self.file, &self.path)?;
        File::open(folder_of(&self.path))?.sync_all().map(|()| file)
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
