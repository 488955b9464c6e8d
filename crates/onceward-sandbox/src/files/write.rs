//! Changing files. New content is written beside the old and then takes its name, so a write that
//! fails leaves the old content, and no reader sees half a file. Only a file that a running child
//! was granted alone is written in place.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::fchown;
use std::path::Path;

use parking_lot::Mutex;
use rustix::fs::{self, AtFlags, Mode, OFlags, Stat};
use rustix::io::Errno;

use super::place::{Found, NO_LINK, Place, open_directory, open_regular};
use super::{FileError, Files, Fit, MAX_FILE_BYTES, too_large};
use crate::os::{Occupant, with_occupant};
use crate::permits::Access;

/// Held from an edit's read to its write, so that parallel edits of one file all count.
static EDITING: Mutex<()> = Mutex::new(());

/// What a write does about a file that is already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    Replace,
    /// Fail with [`io::ErrorKind::AlreadyExists`].
    Keep,
}

impl Files<'_> {
    /// Makes any missing directories. A file that is replaced keeps its mode and, if the system
    /// lets it, its owner.
    pub fn write(&self, path: &str, content: &[u8], existing: Existing) -> Result<(), FileError> {
        let location = self.boundary.locate(path);
        let place = self.reach(Access::Write, &location)?;
        place.write(content, existing).map_err(FileError::at(&location))
    }

    /// Replaces a file's content with what `change` makes of it. If that fails, nothing is written.
    pub fn edit<E>(
        &self,
        path: &str,
        change: impl FnOnce(Vec<u8>) -> Result<Vec<u8>, E>,
    ) -> Result<Result<(), E>, FileError> {
        let location = self.boundary.locate(path);
        let failed = FileError::at(&location);
        let _turn = EDITING.lock();
        let (source, target) =
            (self.reach(Access::Read, &location)?, self.reach(Access::Write, &location)?);
        if source.path != target.path {
            return Err(failed(io::Error::other("it moved while it was being opened")));
        }
        match change(target.read().map_err(&failed)?) {
            Ok(content) => target.write(&content, Existing::Replace).map(Ok).map_err(failed),
            Err(error) => Ok(Err(error)),
        }
    }

    /// Removes a file, or a link itself. Never a directory.
    pub fn remove(&self, path: &str) -> Result<(), FileError> {
        let location = self.boundary.locate(path);
        let failed = FileError::at(&location);
        self.boundary.judge_path(Access::Write, &location).enforce(self.witness)?;
        let Some((name, directories)) = location.names().split_last() else {
            return Err(failed(Errno::ISDIR.into()));
        };
        let above = self.above(Access::Write, |grants| grants.covering(&location));
        let holder = Place::of(self.boundary, &location.truncated(directories.len()), above);
        let mut holder = holder.map_err(&failed)?;
        holder.path.push(name);
        self.judge_detour(Access::Write, &location, &holder, Fit::Matching)?;
        self.spare(Access::Write, &location, &holder.path)?;
        let removed = match holder.found {
            Found::Directory(directory) => fs::unlinkat(directory, name, AtFlags::empty()),
            Found::File { .. } => Err(Errno::NOTDIR),
            Found::Nothing { .. } => Err(Errno::NOENT),
            Found::Obstacle(errno) => Err(errno),
        };
        removed.map_err(|errno| failed(errno.into()))
    }
}

impl Place {
    fn write(&self, content: &[u8], existing: Existing) -> io::Result<()> {
        if content.len() > MAX_FILE_BYTES {
            return Err(too_large(MAX_FILE_BYTES));
        }
        if let Found::Nothing { directories, .. } = &self.found {
            let put = |directory: &OwnedFd| put(directory, &self.path, content, None, existing);
            return within_new(&self.parent, directories, &put);
        }
        let (name, old) = self.file()?;
        if existing == Existing::Keep {
            return Err(Errno::EXIST.into());
        }
        // A rename asks only the directory, and would replace a file that was made read-only.
        fs::accessat(&self.parent, name, fs::Access::WRITE_OK, AtFlags::empty())?;
        put(&self.parent, &self.path, content, Some(old), existing)
    }
}

/// Makes `directories` beneath `parent` and acts in the last. On failure they are removed again.
fn within_new(
    parent: &OwnedFd,
    directories: &[OsString],
    act: &dyn Fn(&OwnedFd) -> io::Result<()>,
) -> io::Result<()> {
    let Some((name, deeper)) = directories.split_first() else { return act(parent) };
    let is_ours = match fs::mkdirat(parent, name, Mode::from_raw_mode(0o777)) {
        Ok(()) => true,
        Err(Errno::EXIST) => false,
        Err(errno) => return Err(errno.into()),
    };
    let directory = open_directory(parent, name).map_err(io::Error::from);
    directory.and_then(|directory| within_new(&directory, deeper, act)).inspect_err(|_| {
        if is_ours {
            _ = fs::unlinkat(parent, name, AtFlags::REMOVEDIR);
        }
    })
}

fn put(
    directory: &OwnedFd,
    path: &Path,
    content: &[u8],
    old: Option<&Stat>,
    existing: Existing,
) -> io::Result<()> {
    let name = path.file_name().ok_or(Errno::ISDIR)?;
    let draft = format!(".onceward-{:016x}.tmp", fastrand::u64(..));
    let mode = Mode::from_raw_mode(if old.is_some() { 0o600 } else { 0o666 });
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | NO_LINK;
    let mut file = File::from(fs::openat(directory, &draft, flags, mode)?);
    let mut finish = || {
        file.write_all(content)?;
        if let Some(old) = old {
            // Only root may give a file away, but anyone may choose among their own groups.
            _ = fchown(&file, Some(old.st_uid), Some(old.st_gid))
                .or_else(|_| fchown(&file, None, Some(old.st_gid)));
            fs::fchmod(&file, Mode::from_raw_mode(old.st_mode & 0o777))?;
        }
        file.sync_all()?;
        with_occupant(directory, path, |Occupant { is_placeholder, is_in_use }| {
            if existing == Existing::Keep && !is_placeholder {
                fs::linkat(directory, &draft, directory, name, AtFlags::empty())?;
            } else if !(is_in_use && overwrite(directory, name, content)?) {
                fs::renameat(directory, &draft, directory, name)?;
            }
            io::Result::Ok(())
        })
    };
    let finished = finish();
    // The draft is still there unless it was renamed.
    _ = fs::unlinkat(directory, &draft, AtFlags::empty());
    finished?;
    // The write has happened, whether or not this user and file system can flush a directory.
    _ = sync_directory(directory);
    Ok(())
}

/// Returns whether there was a file to write to.
fn overwrite(directory: &OwnedFd, name: &OsStr, content: &[u8]) -> io::Result<bool> {
    let mut file = match open_regular(directory, name, OFlags::WRONLY) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
        file => file?,
    };
    file.write_all(content)?;
    file.set_len(content.len() as u64)?;
    file.sync_all().map(|()| true)
}

fn sync_directory(directory: &OwnedFd) -> io::Result<()> {
    Ok(fs::fsync(fs::openat(directory, ".", OFlags::RDONLY | NO_LINK, Mode::empty())?)?)
}
