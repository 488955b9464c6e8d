//! The kernel can grant only a file that exists. So a file that may be written, and is not there
//! yet, is made empty for as long as a child runs, and removed again if nothing wrote to it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rustix::fs::{self, AtFlags, Mode, OFlags, Stat, Timespec, Timestamps};
use rustix::io::{Errno, Result};

/// A placeholder's time of modification, in January 1980. Any write or `touch` replaces it.
const MARK: Timespec = Timespec { tv_sec: 315_619_246, tv_nsec: 0 };

/// How many children rely on each placeholder.
static USERS: Mutex<BTreeMap<PathBuf, usize>> = Mutex::new(BTreeMap::new());

/// Whether the file only stands in for one that does not exist.
pub(crate) fn is_placeholder(stat: &Stat) -> bool {
    stat.st_size == 0 && stat.st_mtime == MARK.tv_sec
}

/// Lets a real file take `name`, and tells it whether a placeholder has that name now. Meanwhile none
/// is made or removed, so the real file is never removed in one's stead.
pub(crate) fn take_name<T>(directory: &OwnedFd, name: &OsStr, take: impl FnOnce(bool) -> T) -> T {
    let _users = USERS.lock();
    take(is_untouched(directory, name))
}

pub(super) struct Placeholder {
    path: PathBuf,
    directory: OwnedFd,
}

impl Placeholder {
    /// `None` if something real is at `path`, which is in `directory`. One that a killed run left
    /// behind is taken over.
    pub(super) fn claim(directory: OwnedFd, path: &Path) -> Result<Option<Self>> {
        let name = path.file_name().ok_or(Errno::ISDIR)?;
        let mut users = USERS.lock();
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        match fs::openat(&directory, name, flags, Mode::from_raw_mode(0o666)) {
            Ok(file) => {
                fs::futimens(file, &Timestamps { last_access: MARK, last_modification: MARK })?;
            }
            Err(Errno::EXIST) if is_untouched(&directory, name) => {}
            Err(Errno::EXIST) => return Ok(None),
            Err(errno) => return Err(errno),
        }
        *users.entry(path.to_owned()).or_default() += 1;
        Ok(Some(Self { path: path.to_owned(), directory }))
    }
}

impl Drop for Placeholder {
    fn drop(&mut self) {
        let mut users = USERS.lock();
        if let Some(count @ 2..) = users.get_mut(&self.path) {
            *count -= 1;
            return;
        }
        users.remove(&self.path);
        if let Some(name) = self.path.file_name().filter(|name| is_untouched(&self.directory, name))
        {
            _ = fs::unlinkat(&self.directory, name, AtFlags::empty());
        }
    }
}

fn is_untouched(directory: &OwnedFd, name: &OsStr) -> bool {
    fs::statat(directory, name, AtFlags::SYMLINK_NOFOLLOW).is_ok_and(|stat| is_placeholder(&stat))
}
