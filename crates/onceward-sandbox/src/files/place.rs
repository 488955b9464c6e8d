//! Follows a path one name at a time. The kernel is never left to follow a link, so the handles
//! that come out are those of the path that comes out, whatever is swapped meanwhile.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, FileType, Mode, OFlags, Stat, fstat, openat, readlinkat, statat};
use rustix::io::Errno;

use crate::Boundary;
use crate::os::is_placeholder;
use crate::permits::{Access, Location};

/// As in the kernel.
const MAX_LINKS: usize = 40;
/// How often one name is looked at while it keeps changing.
const MAX_LOOKS: usize = 256;

/// A handle that needs no right to read, where the system has such a thing.
#[cfg(target_os = "linux")]
const HANDLE: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const HANDLE: OFlags = OFlags::RDONLY.union(OFlags::NONBLOCK);

pub(super) const NO_LINK: OFlags = OFlags::NOFOLLOW.union(OFlags::CLOEXEC);

/// Where a path leads. Finding that out changes nothing, and reads no file.
pub(super) struct Place {
    /// Absolute, and with no link in it.
    pub(super) path: PathBuf,
    /// The last directory on the way.
    pub(super) parent: OwnedFd,
    pub(super) found: Found,
    /// Where each link on the way is.
    pub(super) links: Vec<PathBuf>,
    /// It crossed a link that is not tolerated, so `path` has yet to be judged.
    pub(super) strayed: bool,
}

pub(super) enum Found {
    Directory(OwnedFd),
    /// Anything else that is not a link.
    File {
        name: OsString,
        stat: Stat,
    },
    /// `directories` would have to be made beneath the parent, and `name` in the last of them.
    Nothing {
        directories: Vec<OsString>,
        name: OsString,
    },
    /// Kept until the path has been judged, so that a refusal tells nothing of what is outside.
    Obstacle(Errno),
}

pub(super) enum Entry {
    Directory(OwnedFd),
    Link(PathBuf),
    File(Stat),
}

struct Name {
    text: OsString,
    is_above_grant: bool,
}

fn names(path: &Path, is_above_grant: bool) -> impl DoubleEndedIterator<Item = Name> {
    let names = path.iter().filter(|name| *name != ".");
    names.map(move |name| Name { text: name.to_owned(), is_above_grant })
}

impl Place {
    /// Links in the first `above` names of `location` are tolerated, unless the workflow could have
    /// made them.
    pub(super) fn of(boundary: &Boundary, location: &Location, above: usize) -> io::Result<Self> {
        let mut ahead: VecDeque<_> = names(&location.truncated(above).to_path(), true).collect();
        let beneath = location.names().iter().skip(above);
        ahead.extend(beneath.map(|name| Name { text: name.into(), is_above_grant: false }));
        Self::walk(boundary, ahead)
    }

    /// Every link in `path` is tolerated, unless the workflow could have made it.
    pub(super) fn along(boundary: &Boundary, path: &Path) -> io::Result<Self> {
        Self::walk(boundary, names(path, true).collect())
    }

    fn walk(boundary: &Boundary, mut ahead: VecDeque<Name>) -> io::Result<Self> {
        let start = boundary.start_fd().try_clone_to_owned()?;
        let mut place = Self {
            path: boundary.start().to_owned(),
            parent: start.try_clone()?,
            found: Found::Directory(start),
            links: Vec::new(),
            strayed: false,
        };
        while let Some(Name { text, is_above_grant }) = ahead.pop_front() {
            let Some(target) = place.step(text)? else { continue };
            let is_tolerated = is_above_grant && !is_writable(boundary, &place.path);
            place.links.push(place.path.clone());
            place.strayed |= !is_tolerated;
            if place.links.len() > MAX_LINKS {
                place.found = Found::Obstacle(Errno::LOOP);
                continue;
            }
            place.path.pop();
            names(&target, is_tolerated).rev().for_each(|name| ahead.push_front(name));
        }
        Ok(place)
    }

    /// Moves on by one name. At a link only `path` moves, and the link's target is returned.
    fn step(&mut self, name: OsString) -> io::Result<Option<PathBuf>> {
        if name == "/" {
            self.path = name.into();
            self.found = Found::Directory(open_directory(rustix::fs::CWD, self.path.as_ref())?);
            return Ok(None);
        }
        if name == ".." {
            self.path.pop();
            self.found = match self.found {
                // A held directory may have been moved, so its own `..` is not to be trusted.
                Found::Directory(_) => {
                    reopen(&self.path).map_or_else(Found::Obstacle, Found::Directory)
                }
                Found::File { .. } => Found::Obstacle(Errno::NOTDIR),
                Found::Nothing { .. } => Found::Obstacle(Errno::NOENT),
                Found::Obstacle(errno) => Found::Obstacle(errno),
            };
            return Ok(None);
        }
        self.path.push(&name);
        let found = match &mut self.found {
            Found::Directory(directory) => match look(directory, &name) {
                Ok(Entry::Link(target)) => return Ok(Some(target)),
                Ok(Entry::Directory(inner)) => Found::Directory(inner),
                Ok(Entry::File(stat)) => Found::File { name, stat },
                Err(Errno::NOENT) => Found::Nothing { directories: Vec::new(), name },
                Err(errno) => Found::Obstacle(errno),
            },
            Found::File { .. } => Found::Obstacle(Errno::NOTDIR),
            Found::Nothing { directories, name: last } => {
                directories.push(std::mem::replace(last, name));
                return Ok(None);
            }
            Found::Obstacle(_) => return Ok(None),
        };
        if let Found::Directory(left) = std::mem::replace(&mut self.found, found) {
            self.parent = left;
        }
        Ok(None)
    }

    /// The name and status of the regular file that is here.
    pub(super) fn file(&self) -> io::Result<(&OsStr, &Stat)> {
        match &self.found {
            Found::File { name, stat } => require_regular(stat).map(|()| (name.as_os_str(), stat)),
            Found::Directory(_) => Err(Errno::ISDIR.into()),
            Found::Nothing { .. } => Err(Errno::NOENT.into()),
            Found::Obstacle(errno) => Err((*errno).into()),
        }
    }

    pub(super) fn open(&self) -> io::Result<File> {
        open_regular(&self.parent, self.file()?.0, OFlags::RDONLY)
    }
}

pub(super) fn open_regular(directory: &OwnedFd, name: &OsStr, access: OFlags) -> io::Result<File> {
    // What was a regular file a moment ago may be a FIFO or a terminal now.
    let flags = access | OFlags::NONBLOCK | OFlags::NOCTTY | NO_LINK;
    let file = openat(directory, name, flags, Mode::empty()).map_err(swapped)?;
    require_regular(&fstat(&file)?)?;
    Ok(file.into())
}

/// Whether a process under `boundary` could have made a link at `path`.
fn is_writable(boundary: &Boundary, path: &Path) -> bool {
    let mut grants = boundary.blocks().flat_map(|block| block.paths(Access::Write).iter());
    grants.any(|grant| {
        let prefix = boundary.absolute(grant.prefix());
        path.starts_with(&prefix) || prefix.canonicalize().is_ok_and(|real| path.starts_with(real))
    })
}

pub(super) fn look(directory: &OwnedFd, name: &OsStr) -> Result<Entry, Errno> {
    for _ in 0..MAX_LOOKS {
        let stat = statat(directory, name, AtFlags::SYMLINK_NOFOLLOW)?;
        let entry = match FileType::from_raw_mode(stat.st_mode) {
            FileType::Directory => open_directory(directory, name).map(Entry::Directory),
            FileType::Symlink => readlinkat(directory, name, Vec::new())
                .map(|target| Entry::Link(OsString::from_vec(target.into_bytes()).into())),
            _ if is_placeholder(&stat) => Err(Errno::NOENT),
            _ => Ok(Entry::File(stat)),
        };
        if !matches!(entry, Err(Errno::NOTDIR | Errno::LOOP | Errno::INVAL)) {
            return entry;
        }
    }
    Err(Errno::AGAIN)
}

pub(super) fn open_directory(parent: impl AsFd, name: &OsStr) -> Result<OwnedFd, Errno> {
    openat(parent, name, HANDLE | OFlags::DIRECTORY | NO_LINK, Mode::empty())
}

fn reopen(path: &Path) -> Result<OwnedFd, Errno> {
    let root = open_directory(rustix::fs::CWD, "/".as_ref())?;
    path.iter().skip(1).try_fold(root, open_directory)
}

fn require_regular(stat: &Stat) -> io::Result<()> {
    let kind = match FileType::from_raw_mode(stat.st_mode) {
        FileType::RegularFile => return Ok(()),
        FileType::Directory => "a directory",
        FileType::Fifo => "a FIFO",
        FileType::Socket => "a socket",
        _ => "a device",
    };
    Err(io::Error::new(io::ErrorKind::InvalidInput, format!("it is {kind}, not a regular file")))
}

fn swapped(errno: Errno) -> io::Error {
    match errno {
        Errno::LOOP => io::Error::other("it was replaced by a link while it was being opened"),
        _ => errno.into(),
    }
}
