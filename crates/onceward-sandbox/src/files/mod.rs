//! The file sink. A path is judged as text, followed one name at a time beneath held directory
//! handles, and judged again if a link led it elsewhere. The object judged is the object used.
//!
//! Everything here blocks.

mod place;
mod route;
mod search;
mod secret;
#[cfg(test)]
mod tests;
mod write;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use self::place::Place;
pub use self::route::{End, FileId, Held, Route};
pub use self::search::Search;
pub use self::secret::read_secret;
pub use self::write::Existing;
use crate::permits::{Access, Location, PathGlob, PathGrants};
use crate::{Boundary, Plane, SinkError, Verdict, Witness};

/// The most that is read or written as one value.
pub const MAX_FILE_BYTES: usize = 32 << 20;

/// Holds traces and settings. No grant lets a workflow change a directory of this name.
pub const STATE_DIRECTORY: &str = ".nika";

/// The gate of the verdict on a path that a link leads out of the boundary.
pub const PATH_MISMATCH: &str = "fs.path_mismatch";

/// Files, as far as a boundary admits them.
#[derive(Clone, Copy)]
pub struct Files<'a> {
    boundary: &'a Boundary,
    witness: &'a dyn Witness,
}

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error(transparent)]
    Sink(#[from] SinkError),
    #[error("`{path}`: {cause}")]
    Io { path: String, cause: io::Error },
}

impl FileError {
    /// `None` for a refusal.
    pub fn kind(&self) -> Option<io::ErrorKind> {
        match self {
            Self::Sink(_) => None,
            Self::Io { cause, .. } => Some(cause.kind()),
        }
    }

    fn at(path: &impl ToString) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_string(), cause }
    }
}

/// How a place that a link led to must lie to a grant.
#[derive(Clone, Copy)]
enum Fit {
    Matching,
    /// At or beneath its prefix: enough for a directory whose entries are judged in their turn.
    Within,
}

impl<'a> Files<'a> {
    pub fn new(boundary: &'a Boundary, witness: &'a dyn Witness) -> Self {
        Self { boundary, witness }
    }

    /// The whole of a regular file of at most [`MAX_FILE_BYTES`].
    pub fn read(&self, path: &str) -> Result<Vec<u8>, FileError> {
        let location = self.boundary.locate(path);
        let place = self.reach(Access::Read, &location)?;
        place.read().map_err(FileError::at(&location))
    }

    /// Judges `location`, and then what it leads to.
    fn reach(&self, access: Access, location: &Location) -> Result<Place, FileError> {
        self.boundary.judge_path(access, location).enforce(self.witness)?;
        let above = self.above(access, |grants| grants.covering(location));
        let place = self.follow(access, location, above, Fit::Matching)?;
        self.spare(access, location, &place.path)?;
        Ok(place)
    }

    /// How many leading names lie above the grant that `choose` picks, in every block.
    fn above(&self, access: Access, choose: impl Fn(&PathGrants) -> Option<&PathGlob>) -> usize {
        let grants = self.boundary.blocks().map(|block| choose(block.paths(access)));
        grants.map(|grant| grant.map_or(0, grant_depth)).min().unwrap_or(0)
    }

    /// Links in the first `above` names are the operator's business. Any other must lead to a place
    /// that the boundary admits.
    fn follow(
        &self,
        access: Access,
        location: &Location,
        above: usize,
        fit: Fit,
    ) -> Result<Place, FileError> {
        let place = Place::of(self.boundary, location, above).map_err(FileError::at(location))?;
        self.judge_detour(access, location, &place, fit)?;
        Ok(place)
    }

    fn judge_detour(
        &self,
        access: Access,
        location: &Location,
        place: &Place,
        fit: Fit,
    ) -> Result<(), SinkError> {
        if place.links.is_empty() {
            return Ok(());
        }
        let leads = format!("`{location}` leads through a link to `{}`", place.path.display());
        let verdict = if !place.strayed || self.admits(access, &place.path, fit) {
            Verdict::allow(Plane::Fs, location, leads)
        } else {
            Verdict::deny(Plane::Fs, PATH_MISMATCH, format!("{leads}, outside permits.fs.{access}"))
        };
        verdict.enforce(self.witness)
    }

    /// Whether every block has a grant for `path`, which is absolute and has no link in it.
    fn admits(&self, access: Access, path: &Path, fit: Fit) -> bool {
        let fits = |grant: &PathGlob| {
            let prefix = Place::of(self.boundary, grant.prefix(), grant_depth(grant)).ok()?;
            let rest = path.strip_prefix(&prefix.path).ok().filter(|_| !prefix.strayed)?;
            let location = grant.prefix().join(rest.to_str()?);
            (matches!(fit, Fit::Within) || grant.matches(&location)).then_some(())
        };
        self.boundary.blocks().all(|block| block.paths(access).iter().any(|it| fits(it).is_some()))
    }

    /// Refuses what no grant opens: a change to traces and settings, and a look into a process,
    /// where the engine's own environment is.
    fn spare(&self, access: Access, location: &Location, path: &Path) -> Result<(), SinkError> {
        let beneath_start = path.strip_prefix(self.boundary.start()).unwrap_or(path);
        let is_state = beneath_start.iter().any(|name| name.eq_ignore_ascii_case(STATE_DIRECTORY));
        let process = path.strip_prefix("/proc").ok().and_then(|rest| rest.iter().next()?.to_str());
        let why = if access == Access::Write && is_state {
            format!("`{location}` is in `{STATE_DIRECTORY}`, which no grant lets a workflow change")
        } else if access == Access::Write && self.is_guarded(path) {
            format!("`{location}` governs this run, so no grant lets the workflow change it")
        } else if process.is_some_and(|id| id.parse::<u32>().is_ok()) {
            format!("`{location}` belongs to a running process, which no grant opens")
        } else {
            return Ok(());
        };
        Verdict::deny(Plane::Fs, location, why).enforce(self.witness)
    }

    fn is_guarded(&self, path: &Path) -> bool {
        let mut routes = self.boundary.guarded().iter().filter_map(|file| self.route(file).ok());
        routes.any(|route| route.path == path || route.links.iter().any(|link| link == path))
    }
}

/// How many names lead to the last literal name of `grant`.
fn grant_depth(grant: &PathGlob) -> usize {
    grant.prefix().names().len().saturating_sub(1)
}

fn read_at_most(file: File, limit: usize) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    if file.metadata()?.len() > limit as u64
        || file.take(limit as u64 + 1).read_to_end(&mut content)? > limit
    {
        return Err(too_large(limit));
    }
    Ok(content)
}

fn too_large(limit: usize) -> io::Error {
    io::Error::new(
        io::ErrorKind::FileTooLarge,
        format!("it passes the limit of {} MiB", limit >> 20),
    )
}

impl Place {
    fn read(&self) -> io::Result<Vec<u8>> {
        read_at_most(self.open()?, MAX_FILE_BYTES)
    }
}
