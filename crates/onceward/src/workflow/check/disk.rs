//! The files that a check reads.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use onceward_flow::{Files, MAX_SOURCE_BYTES};
use onceward_sandbox::{Boundary, Permits, Verdict, files};

pub(super) struct Disk;

impl Files for Disk {
    fn identify(&self, directory: &Path) -> io::Result<PathBuf> {
        directory.canonicalize()
    }

    fn read_workflow(&self, path: &Path) -> io::Result<Vec<u8>> {
        // Opening a pipe or a device might never return.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        read_enough(File::open(path)?)
    }

    fn read_skill(&self, directory: &Path, path: &str, permits: &Permits) -> io::Result<Vec<u8>> {
        let boundary = Boundary::new(permits.clone(), directory, std::env::home_dir().as_deref())?;
        let unrecorded = |_: &Verdict| Ok(());
        files::Files::new(&boundary, &unrecorded).read(path).map_err(|error| match error {
            files::FileError::Io { cause, .. } => cause,
            refusal => io::Error::other(refusal),
        })
    }
}

/// What the user names may well be a pipe.
pub(super) fn read_argument(file: &Path) -> io::Result<Vec<u8>> {
    if file == Path::new("-") { read_enough(io::stdin()) } else { read_enough(File::open(file)?) }
}

/// One byte past the limit is enough to be refused for it.
fn read_enough(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
