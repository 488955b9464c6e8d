//! Files that are granted to a child alone, without their directory.
//!
//! The kernel grants the file and not its name, so nothing may take that name while the child runs.
//! And it can grant only a file that exists. So one that may be written, and is not there yet, is
//! made empty as a placeholder, and removed again if nothing wrote to it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rustix::fs::{self, AtFlags, Mode, OFlags, Stat, Timespec, Timestamps};
use rustix::io::{Errno, Result};

/// A placeholder's time of modification, in January 1980. Any write or `touch` replaces it.
const MARK: Timespec = Timespec { tv_sec: 315_619_246, tv_nsec: 0 };

static IN_USE: Mutex<BTreeMap<PathBuf, Use>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct Use {
    children: usize,
    /// The file's directory, if the file began as a placeholder.
    placed_in: Option<OwnedFd>,
}

/// What has a name now.
pub(crate) struct Occupant {
    pub(crate) is_placeholder: bool,
    /// A child has this very file, and would never see another that took its name.
    pub(crate) is_in_use: bool,
}

/// Whether the file only stands in for one that does not exist.
pub(crate) fn is_placeholder(stat: &Stat) -> bool {
    stat.st_size == 0 && stat.st_mtime == MARK.tv_sec
}

/// Lets `change` put new content at `path`, which is in `directory`. What it is told stays true
/// until it returns: no child is given the file, and no placeholder is made or removed.
pub(crate) fn with_occupant<T>(
    directory: &OwnedFd,
    path: &Path,
    change: impl FnOnce(Occupant) -> T,
) -> T {
    let in_use = IN_USE.lock();
    let is_placeholder = path.file_name().is_some_and(|name| is_untouched(directory, name));
    change(Occupant { is_placeholder, is_in_use: in_use.contains_key(path) })
}

/// One child's use of a file. Take it before the file is mounted.
pub(super) struct LoneFile(PathBuf);

impl LoneFile {
    pub(super) fn existing(path: &Path) -> Self {
        IN_USE.lock().entry(path.to_owned()).or_default().children += 1;
        Self(path.to_owned())
    }

    /// Makes a placeholder if nothing is at `path`, which is in `directory`. One that a killed run
    /// left behind is taken over.
    pub(super) fn or_placeholder(directory: OwnedFd, path: &Path) -> Result<Self> {
        let name = path.file_name().ok_or(Errno::ISDIR)?;
        let mut in_use = IN_USE.lock();
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        match fs::openat(&directory, name, flags, Mode::from_raw_mode(0o666)) {
            Ok(file) => {
                fs::futimens(file, &Timestamps { last_access: MARK, last_modification: MARK })?;
            }
            Err(Errno::EXIST) => {}
            Err(errno) => return Err(errno),
        }
        let entry = in_use.entry(path.to_owned()).or_default();
        entry.children += 1;
        entry.placed_in = is_untouched(&directory, name).then_some(directory);
        Ok(Self(path.to_owned()))
    }
}

impl Drop for LoneFile {
    fn drop(&mut self) {
        let mut in_use = IN_USE.lock();
        if let Some(Use { children: children @ 2.., .. }) = in_use.get_mut(&self.0) {
            *children -= 1;
        } else if let Some(Use { placed_in: Some(directory), .. }) = in_use.remove(&self.0)
            && let Some(name) = self.0.file_name().filter(|name| is_untouched(&directory, name))
        {
            _ = fs::unlinkat(&directory, name, AtFlags::empty());
        }
    }
}

fn is_untouched(directory: &OwnedFd, name: &OsStr) -> bool {
    fs::statat(directory, name, AtFlags::SYMLINK_NOFOLLOW).is_ok_and(|stat| is_placeholder(&stat))
}
