//! Where the paths that a child process depends on lead. Each answer comes from a single walk, so
//! a link that is swapped meanwhile cannot make its parts disagree.

use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::Stat;
use rustix::io::Errno;

use super::place::{Found, Place};
use super::{FileError, Files, Fit};
use crate::permits::{Access, Location, PathGlob};

/// What the literal prefix of a grant leads to.
#[derive(Debug)]
pub struct Held {
    /// Absolute, and with no link in it.
    pub path: PathBuf,
    pub exists: bool,
}

/// The way to a path that no grant need cover.
#[derive(Debug)]
pub struct Route {
    /// Absolute, and with no link in it.
    pub path: PathBuf,
    /// Where each link on the way is.
    pub links: Vec<PathBuf>,
    /// The workflow, or one that called it, could have made one of those links.
    pub strayed: bool,
    pub end: End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Directory,
    File(FileId),
    Nothing,
    Obstacle(Errno),
}

/// Tells a file from any other that takes its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileId {
    device: i128,
    inode: i128,
}

impl FileId {
    pub fn of(stat: &Stat) -> Self {
        Self { device: stat.st_dev.into(), inode: stat.st_ino.into() }
    }
}

impl Files<'_> {
    /// The path to hand to the kernel for a grant. Refused if a link leads out of the boundary.
    pub fn hold(&self, access: Access, grant: &PathGlob) -> Result<Held, FileError> {
        let prefix = grant.prefix();
        let above = self.above(access, |grants| grants.enclosing(grant));
        let Place { path, found, .. } = self.follow(access, prefix, above, Fit::Within)?;
        match found {
            Found::Obstacle(errno) => Err(FileError::at(prefix)(errno.into())),
            _ => Ok(Held { path, exists: !matches!(found, Found::Nothing { .. }) }),
        }
    }

    /// A working directory. It needs no grant, but the program is looked for in it, so a link that
    /// the workflow could have made must not lead out of the boundary.
    pub fn enter(&self, location: &Location) -> Result<PathBuf, FileError> {
        let failed = FileError::at(location);
        let place = Place::along(self.boundary, &location.to_path()).map_err(&failed)?;
        if place.strayed && !self.admits(Access::Write, &place.path, Fit::Within) {
            self.judge_detour(Access::Read, location, &place, Fit::Within)?;
        }
        let errno = match place.found {
            Found::Directory(_) => return Ok(place.path),
            Found::File { .. } => Errno::NOTDIR,
            Found::Nothing { .. } => Errno::NOENT,
            Found::Obstacle(errno) => errno,
        };
        Err(failed(errno.into()))
    }

    /// Judges nothing. A relative `path` begins at the start directory.
    pub fn route(&self, path: &Path) -> io::Result<Route> {
        let Place { path, links, strayed, found, .. } = Place::along(self.boundary, path)?;
        let end = match found {
            Found::Directory(_) => End::Directory,
            Found::File { stat, .. } => End::File(FileId::of(&stat)),
            Found::Nothing { .. } => End::Nothing,
            Found::Obstacle(errno) => End::Obstacle(errno),
        };
        Ok(Route { path, links, strayed, end })
    }
}
