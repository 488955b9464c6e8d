//! Traces as files. Whoever writes one holds its lock, which a killed process gives up.

use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io::{self, BufRead, BufReader, Seek, Write},
    os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt},
    path::{Path, PathBuf},
    time::SystemTime,
};

use onceward_flow::trace::{Medium, Store};
use onceward_sandbox::files::STATE_DIRECTORY;

pub(super) struct Traces {
    directory: PathBuf,
}

struct TraceFile {
    name: String,
    file: File,
}

impl Traces {
    /// A resumed trace has its children's beside it.
    pub(super) fn new(resumed: Option<&Path>) -> Self {
        let usual = || Path::new(STATE_DIRECTORY).join("traces");
        Self { directory: resumed.and_then(Path::parent).map_or_else(usual, Path::to_owned) }
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.directory.join(name)
    }

    fn create_file(&self, name: &str) -> io::Result<File> {
        let directory = Path::new(".").join(&self.directory);
        // No grant reaches into the state directory, but a link could lead to where one does.
        if self.directory.starts_with(STATE_DIRECTORY)
            && self.directory.ancestors().any(Path::is_symlink)
        {
            return Err(io::Error::other("its directory is a link"));
        }
        let missing = directory.ancestors().take_while(|it| !it.exists()).count();
        DirBuilder::new().recursive(true).mode(0o700).create(&directory)?;
        let mut options = File::options();
        let file =
            options.read(true).append(true).create_new(true).mode(0o600).open(self.path(name))?;
        file.lock()?;
        for changed in directory.ancestors().take(missing + 1) {
            File::open(changed)?.sync_all()?;
        }
        Ok(file)
    }
}

impl Store for Traces {
    fn create(&self) -> io::Result<Box<dyn Medium>> {
        let time =
            humantime::format_rfc3339_seconds(SystemTime::now()).to_string().replace(':', "-");
        let name = format!("{time}-{:08x}.ndjson", getrandom::u32().map_err(io::Error::other)?);
        let file = self.create_file(&name).map_err(|error| {
            io::Error::new(error.kind(), format!("{}: {error}", self.path(&name).display()))
        })?;
        Ok(Box::new(TraceFile { name, file }))
    }

    fn reopen(&self, name: &str) -> io::Result<Box<dyn Medium>> {
        let path = self.path(name);
        if name.contains('/') || !fs::metadata(&path)?.is_file() {
            return Err(io::Error::other("it is not a trace file"));
        }
        let file = File::options().read(true).append(true).open(path)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => io::Error::other("another run is writing it"),
            TryLockError::Error(error) => error,
        })?;
        Ok(Box::new(TraceFile { name: name.to_owned(), file }))
    }
}

impl Medium for TraceFile {
    fn name(&self) -> &str {
        &self.name
    }

    fn read(&mut self) -> io::Result<Box<dyn BufRead + '_>> {
        self.file.rewind()?;
        Ok(Box::new(BufReader::new(&self.file)))
    }

    fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.file.set_len(length)
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)
    }

    fn sync(&mut self) -> io::Result<()> {
        if self.file.metadata()?.nlink() == 0 {
            return Err(io::Error::other("it has been deleted"));
        }
        self.file.sync_data()
    }
}
