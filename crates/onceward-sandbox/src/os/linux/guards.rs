//! What no grant lets a child change, since a later run obeys it.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{self, Mode};
use rustix::io::Errno;
use rustix::process::geteuid;

use super::grants::make_directory;
use super::view::View;
use crate::files::{End, Files, PATH_MISMATCH, Route, STATE_DIRECTORY};
use crate::permits::Access;
use crate::process::Error;
use crate::{Boundary, Layer, Plane, Verdict, Witness};

pub(super) struct Guard {
    route: Route,
    /// It is made if it is missing, or else the child could make it.
    is_state: bool,
}

impl Guard {
    pub(super) fn all(boundary: &Boundary, files: Files<'_>) -> Result<Vec<Self>, Error> {
        let tops = [Some(boundary.start()), boundary.home()].into_iter().flatten();
        let states = tops.map(|top| (top.join(STATE_DIRECTORY), true));
        let others = boundary.guarded().iter().map(|path| (path.clone(), false));
        let guards = states.chain(others).map(|(path, is_state)| {
            let route = files.route(&path).map_err(|error| cannot_guard(&path, error))?;
            Ok(Self { route, is_state })
        });
        guards.collect()
    }

    pub(super) fn covers(&self, path: &Path) -> bool {
        path.starts_with(&self.route.path)
    }

    /// Nothing can be mounted on a link, so nothing keeps a child from pointing one elsewhere.
    pub(super) fn judge_links(&self, view: &View, witness: &dyn Witness) -> Result<(), Error> {
        let is_loose = |link: &Path| link.parent().is_some_and(|it| view.allows(Access::Write, it));
        let Some(link) = self.route.links.iter().find(|link| is_loose(link)) else { return Ok(()) };
        let why = format!(
            "`{}` must not change, but is reached through the link `{}`, which permits.fs.write \
             lets a process replace",
            self.route.path.display(),
            link.display()
        );
        Ok(Verdict::deny(Plane::Fs, PATH_MISMATCH, why).at(Layer::Os).enforce(witness)?)
    }

    /// Call it once every write grant is shown.
    pub(super) fn post(&self, view: &mut View) -> Result<(), Error> {
        let path = &self.route.path;
        let found = match self.route.end {
            _ if !view.allows(Access::Write, path) => return Ok(()),
            End::Directory | End::File(_) => Ok(()),
            End::Nothing if self.is_state => make_private(path),
            End::Nothing => return Ok(()),
            End::Obstacle(errno) => Err(errno),
        };
        match found {
            Ok(()) => view.guard(path),
            Err(errno) => {
                view.pin(lasting_obstacle(path, errno).ok_or_else(|| cannot_guard(path, errno))?);
            }
        }
        Ok(())
    }
}

/// If a link has taken the name meanwhile, the mount refuses it.
fn make_private(path: &Path) -> Result<(), Errno> {
    let (parent, name) = path.parent().zip(path.file_name()).ok_or(Errno::INVAL)?;
    match fs::mkdirat(make_directory(parent)?, name, Mode::RWXU) {
        Err(Errno::EXIST) => Ok(()),
        made => made,
    }
}

/// The directory that stops a child too. One of the user's own does not: its mode can be changed.
fn lasting_obstacle(path: &Path, errno: Errno) -> Option<&Path> {
    let (directory, metadata) =
        path.ancestors().find_map(|it| Some((it, it.symlink_metadata().ok()?)))?;
    let is_anothers = metadata.uid() != geteuid().as_raw();
    (errno == Errno::ROFS || errno == Errno::ACCESS && is_anothers).then_some(directory)
}

fn cannot_guard(path: &Path, cause: impl Into<io::Error>) -> Error {
    Error::cannot(format!("keep `{}` from being changed", path.display()), cause)
}
