//! From a boundary to a [`View`]. Every grant is judged before anything on the host is changed.

use std::ffi::OsStr;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, io};

use rustix::fs::{self, Mode, OFlags};
use rustix::io::Errno;

use super::guards::Guard;
use super::view::View;
use crate::files::{End, FileError, Files};
use crate::os::lone::LoneFile;
use crate::os::{Extras, Launch, SYSTEM_PATHS};
use crate::permits::Access;
use crate::process::Error;
use crate::{Boundary, Witness};

const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
/// A run that starts in a directory of such a name, beneath `/usr`, is not in a project of its own.
const SYSTEM_NAMES: [&str; 7] = ["bin", "sbin", "lib", "lib64", "libexec", "local", "share"];

/// Those of [`SYSTEM_PATHS`] that this machine has, and where each really is.
static SYSTEM: LazyLock<Vec<(&Path, PathBuf)>> = LazyLock::new(|| {
    let paths = SYSTEM_PATHS.map(Path::new).into_iter();
    paths.filter_map(|path| Some((path, path.canonicalize().ok()?))).collect()
});

pub(super) struct Layout {
    pub(super) view: View,
    pub(super) program: PathBuf,
    pub(super) lone_files: Vec<LoneFile>,
}

struct Grant {
    access: Access,
    is_literal: bool,
    exists: bool,
    written: PathBuf,
    real: PathBuf,
}

pub(super) fn lay_out(
    boundary: &Boundary,
    witness: &dyn Witness,
    launch: &Launch,
    extras: &Extras,
) -> Result<Layout, Error> {
    let files = Files::new(boundary, witness);
    let guards = Guard::all(boundary, files)?;
    let mut grants = resolve(boundary, files)?;
    grants.retain(|grant| {
        grant.access == Access::Read || !guards.iter().any(|guard| guard.covers(&grant.real))
    });

    let mut view = View::default();
    grants.iter().filter(|grant| grant.exists).for_each(|grant| grant.show(&mut view));
    guards.iter().try_for_each(|guard| guard.judge_links(&view, witness))?;
    show_system(&mut view, boundary.start());
    let program = find_program(&view, launch)
        .and_then(|program| show_file(&mut view, files, &program))
        .map_err(|error| launch.not_started(error))?;
    for file in &extras.readable {
        _ = show_file(&mut view, files, file);
    }
    let lone_files = make_missing(&mut view, grants);
    guards.iter().try_for_each(|guard| guard.post(&mut view))?;
    view.make_room(boundary.start());
    view.make_room(&launch.cwd);
    Ok(Layout { view, program, lone_files })
}

/// Where each grant leads, by the file sink's own rules for links.
fn resolve(boundary: &Boundary, files: Files<'_>) -> Result<Vec<Grant>, Error> {
    let mut grants = Vec::new();
    for access in [Access::Read, Access::Write] {
        for glob in boundary.grants(access) {
            match files.hold(access, glob) {
                Ok(held) => grants.push(Grant {
                    access,
                    is_literal: glob.is_literal(),
                    exists: held.exists,
                    written: without_dots(&boundary.absolute(glob.prefix())),
                    real: held.path,
                }),
                Err(FileError::Sink(error)) => return Err(error.into()),
                // What this user cannot reach, the child cannot either.
                Err(FileError::Io { .. }) => {}
            }
        }
    }
    Ok(grants)
}

impl Grant {
    fn show(&self, view: &mut View) {
        view.show(self.access, &self.real);
        view.link(&self.written, &self.real);
    }
}

/// A project beneath a system directory, such as `/usr/local/app`, is not readable for being there.
fn show_system(view: &mut View, start: &Path) {
    let is_granted = view.allows(Access::Read, start) || view.allows(Access::Write, start);
    let is_within = SYSTEM.iter().any(|(_, real)| start.starts_with(real) && start != real);
    if is_within && !is_granted && !SYSTEM_NAMES.iter().any(|name| start.ends_with(name)) {
        view.veil(start);
    }
    for (written, real) in SYSTEM.iter() {
        view.show(Access::Read, real);
        view.link(written, real);
    }
}

/// The first match on `PATH` that the sandbox shows, as a shell inside would find it. Failing
/// that, the first match at all, which is then shown, alone.
fn find_program(view: &View, launch: &Launch) -> io::Result<PathBuf> {
    let name = Path::new(launch.program());
    if name.as_os_str().as_encoded_bytes().contains(&b'/') {
        let path = launch.cwd.join(name);
        let is_allowed = is_program(&path.metadata()?);
        return if is_allowed { Ok(path) } else { Err(Errno::ACCESS.into()) };
    }
    let search = launch.env.get("PATH").map_or(OsStr::new(DEFAULT_PATH), |path| path);
    let mut matches = env::split_paths(search)
        .map(|directory| launch.cwd.join(directory).join(name))
        .filter(|path| path.metadata().is_ok_and(|metadata| is_program(&metadata)))
        .peekable();
    let first = matches.peek().cloned().ok_or(Errno::NOENT)?;
    let is_shown =
        |path: &PathBuf| path.canonicalize().is_ok_and(|real| view.allows(Access::Read, &real));
    Ok(matches.find(is_shown).unwrap_or(first))
}

fn is_program(metadata: &std::fs::Metadata) -> bool {
    metadata.is_file() && metadata.permissions().mode() & 0o111 != 0
}

/// Returns the file's path inside. A link that a child could have made shows nothing new.
fn show_file(view: &mut View, files: Files<'_>, path: &Path) -> io::Result<PathBuf> {
    let (written, route) = (without_dots(&std::path::absolute(path)?), files.route(path)?);
    match route.end {
        End::File(file) if !route.strayed => view.show_alone(&route.path, file),
        End::File(_) | End::Directory => {}
        End::Nothing => return Err(Errno::NOENT.into()),
        End::Obstacle(errno) => return Err(errno.into()),
    }
    view.link(&written, &route.path);
    Ok(written)
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for name in path.iter() {
        if name == ".." {
            plain.pop();
        } else {
            plain.push(name);
        }
    }
    plain
}

/// Makes what write grants name. One that cannot be made is left out, and a write to it then fails.
fn make_missing(view: &mut View, mut grants: Vec<Grant>) -> Vec<LoneFile> {
    // Directories come first and then the deepest files, so that no file is made in the way of one.
    grants.sort_by_key(|grant| {
        let depth = grant.real.iter().count() as isize;
        (
            grant.access == Access::Read,
            grant.is_literal,
            if grant.is_literal { -depth } else { depth },
        )
    });
    let mut lone_files = Vec::new();
    for grant in grants {
        let parent = grant.real.parent().unwrap_or(&grant.real);
        let is_there = match grant.access {
            Access::Read => {
                if grant.is_literal && !view.allows(Access::Read, parent) {
                    lone_files.push(LoneFile::existing(&grant.real));
                }
                grant.exists || grant.real.exists()
            }
            Access::Write if view.allows(Access::Write, parent) => false,
            Access::Write if grant.is_literal => make_directory(parent)
                .and_then(|directory| LoneFile::or_placeholder(directory, &grant.real))
                .map(|file| lone_files.push(file))
                .is_ok(),
            Access::Write => grant.exists || make_directory(&grant.real).is_ok(),
        };
        if is_there {
            grant.show(view);
        }
    }
    lone_files
}

/// Opens `path`, making what is missing of it and following no link.
pub(super) fn make_directory(path: &Path) -> Result<OwnedFd, Errno> {
    let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    path.iter().skip(1).try_fold(fs::open("/", flags, Mode::empty())?, |parent, name| {
        fs::openat(&parent, name, flags, Mode::empty()).or_else(|_| {
            _ = fs::mkdirat(&parent, name, Mode::from_raw_mode(0o777));
            fs::openat(&parent, name, flags, Mode::empty())
        })
    })
}
