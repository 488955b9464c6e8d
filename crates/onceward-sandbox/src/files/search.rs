//! Walking a tree for the files that a pattern names and the boundary admits.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;

use rustix::fs::{Dir, Mode, OFlags, openat};
use rustix::io::Errno;
use tokio_util::sync::CancellationToken;

use super::place::{Entry, Found, NO_LINK, look};
use super::{FileError, Files, Fit, STATE_DIRECTORY};
use crate::permits::{Access, Location, PathGlob};
use crate::{SinkError, Verdict};

/// How many directory entries one search may look at.
const MAX_ENTRIES: usize = 1_000_000;
const MAX_DEPTH: usize = 128;

/// What to look for.
pub struct Search<'a> {
    pub pattern: &'a PathGlob,
    /// Files and whole directories to leave out.
    pub skip: &'a dyn Fn(&Location) -> bool,
    pub stop: &'a CancellationToken,
}

struct Walk<'a> {
    files: Files<'a>,
    search: &'a Search<'a>,
    /// A link led to the root, so a name alone does not show that a file is admitted.
    is_linked: bool,
    entries: usize,
    found: Vec<Location>,
}

/// For the many files of one search, whose verdict is already on record.
fn unrecorded(_: &Verdict) -> io::Result<()> {
    Ok(())
}

impl Files<'_> {
    /// The readable regular files that match, in no particular order. The walk enters no linked
    /// directory, and no `.nika` that the pattern does not begin in.
    pub fn glob(&self, search: &Search<'_>) -> Result<Vec<Location>, FileError> {
        self.boundary.judge_search(search.pattern).enforce(self.witness)?;
        match self.walk(search) {
            Err(error) if error.kind() == Some(io::ErrorKind::NotFound) => Ok(Vec::new()),
            found => found,
        }
    }

    /// Opens the file at `path`, or each readable file beneath it in order of path, for `visit`.
    pub fn scan(
        &self,
        path: &str,
        stop: &CancellationToken,
        mut visit: impl FnMut(&Location, File) -> io::Result<()>,
    ) -> Result<(), FileError> {
        let root = self.boundary.locate(path);
        let place = self.reach(Access::Read, &root)?;
        if !matches!(place.found, Found::Directory(_)) {
            return place.open().and_then(|file| visit(&root, file)).map_err(FileError::at(&root));
        }
        let pattern = PathGlob::tree(root.clone());
        if !self.boundary.reaches_beneath(Access::Read, &root) {
            let why = format!("permits.fs.read grants nothing beneath `{root}`");
            Verdict::deny(crate::Plane::Fs, &pattern, why).enforce(self.witness)?;
        }
        let mut found = self.walk(&Search { pattern: &pattern, skip: &|_| false, stop })?;
        found.sort_by_cached_key(Location::to_string);
        for location in found {
            let Some(file) = self.open_if_admitted(&location)? else { continue };
            visit(&location, file).map_err(FileError::at(&location))?;
        }
        Ok(())
    }

    fn walk(&self, search: &Search<'_>) -> Result<Vec<Location>, FileError> {
        let root = search.pattern.prefix();
        let above = self.above(Access::Read, |grants| {
            grants.enclosing(search.pattern).or_else(|| grants.covering(root))
        });
        let place = self.follow(Access::Read, root, above, Fit::Within)?;
        self.spare(Access::Read, root, &place.path)?;
        let mut walk = Walk {
            files: *self,
            search,
            is_linked: !place.links.is_empty(),
            entries: 0,
            found: Vec::new(),
        };
        match place.found {
            Found::Directory(directory) => walk.enter(&directory, root, 0)?,
            Found::File { .. } if !(search.skip)(root) => walk.consider(root.clone(), false),
            Found::File { .. } | Found::Obstacle(Errno::NOTDIR) | Found::Nothing { .. } => {}
            Found::Obstacle(errno) => return Err(FileError::at(root)(errno.into())),
        }
        Ok(walk.found)
    }

    /// `None` if it has gone, or now leads out of the boundary.
    fn open_if_admitted(&self, location: &Location) -> Result<Option<File>, FileError> {
        match Files::new(self.boundary, &unrecorded).reach(Access::Read, location) {
            Ok(place) if place.file().is_ok() => {
                place.open().map(Some).map_err(FileError::at(location))
            }
            Ok(_) | Err(FileError::Sink(SinkError::Refused(_))) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

impl Walk<'_> {
    fn enter(&mut self, directory: &OwnedFd, at: &Location, depth: usize) -> Result<(), FileError> {
        let (Files { boundary, .. }, pattern) = (self.files, self.search.pattern);
        if !pattern.reaches_beneath(at) || !boundary.reaches_beneath(Access::Read, at) {
            return Ok(());
        }
        let failed = FileError::at(at);
        if depth > MAX_DEPTH {
            return Err(failed(io::Error::other(format!(
                "it is over {MAX_DEPTH} directories deep"
            ))));
        }
        for name in self.list(directory).map_err(&failed)? {
            let location = at.join(&name);
            if name == STATE_DIRECTORY || (self.search.skip)(&location) {
                continue;
            }
            match look(directory, name.as_ref()) {
                Ok(Entry::Directory(inner)) => self.enter(&inner, &location, depth + 1)?,
                Ok(Entry::File(stat)) => {
                    let is_regular = rustix::fs::FileType::from_raw_mode(stat.st_mode).is_file();
                    self.consider(location, is_regular && !self.is_linked);
                }
                Ok(Entry::Link(_)) => self.consider(location, false),
                Err(Errno::NOENT) => {}
                Err(errno) => return Err(FileError::at(&location)(errno.into())),
            }
        }
        Ok(())
    }

    /// A name that is not UTF-8 is left out: no workflow could write it.
    fn list(&mut self, directory: &OwnedFd) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in Dir::new(openat(directory, ".", OFlags::RDONLY | NO_LINK, Mode::empty())?)? {
            self.entries += 1;
            if self.entries > MAX_ENTRIES {
                let why = format!("the search passed its limit of {MAX_ENTRIES} directory entries");
                return Err(io::Error::other(why));
            }
            if self.search.stop.is_cancelled() {
                return Err(io::ErrorKind::Interrupted.into());
            }
            let entry = entry?;
            let name = entry.file_name().to_str().ok().filter(|name| !matches!(*name, "." | ".."));
            names.extend(name.map(str::to_owned));
        }
        Ok(names)
    }

    /// `is_plain` says that it is known to be a regular file, at the very path that it is named by.
    fn consider(&mut self, location: Location, is_plain: bool) {
        let files = Files::new(self.files.boundary, &unrecorded);
        let leads_to_file =
            || files.reach(Access::Read, &location).is_ok_and(|it| it.file().is_ok());
        if self.search.pattern.matches(&location)
            && files.boundary.allows(Access::Read, &location)
            && (is_plain || leads_to_file())
        {
            self.found.push(location);
        }
    }
}
