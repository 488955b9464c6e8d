//! From a boundary to a [`View`]. Every grant is judged before anything on the host is changed.

use std::ffi::OsStr;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, io};

use rustix::fs::{self, Mode, OFlags};
use rustix::io::Errno;

use super::view::View;
use crate::files::{FileError, Files, STATE_DIRECTORY};
use crate::os::placeholder::Placeholder;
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
    pub(super) placeholders: Vec<Placeholder>,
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
    let states = [Some(boundary.start()), boundary.home()].into_iter().flatten();
    let guarded = states.map(|top| top.join(STATE_DIRECTORY)).chain(extras.guarded.iter().cloned());
    let guarded: Vec<_> = guarded.map(|path| path.canonicalize().unwrap_or(path)).collect();
    let mut grants = resolve(boundary, witness)?;
    grants.retain(|grant| {
        grant.access == Access::Read || !guarded.iter().any(|path| grant.real.starts_with(path))
    });

    let mut view = View::default();
    grants.iter().filter(|grant| grant.exists).for_each(|grant| grant.show(&mut view));
    show_system(&mut view, boundary.start());
    let program = find_program(&mut view, launch).map_err(|error| launch.not_started(error))?;
    for file in &extras.readable {
        _ = show_file(&mut view, file);
    }
    let placeholders = make_missing(&mut view, grants);
    guarded.iter().filter(|path| path.exists()).for_each(|path| view.guard(path));
    view.make_room(boundary.start());
    view.make_room(&launch.cwd);
    Ok(Layout { view, program, placeholders })
}

/// Where each grant leads, by the file sink's own rules for links.
fn resolve(boundary: &Boundary, witness: &dyn Witness) -> Result<Vec<Grant>, Error> {
    let files = Files::new(boundary, witness);
    let mut grants = Vec::new();
    for access in [Access::Read, Access::Write] {
        for glob in boundary.grants(access) {
            match files.hold(access, glob) {
                Ok(held) => grants.push(Grant {
                    access,
                    is_literal: glob.is_literal(),
                    exists: held.object.is_some(),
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

/// A project beneath a system directory, such as `/usr/src/app`, is not readable for being there.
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
fn find_program(view: &mut View, launch: &Launch) -> io::Result<PathBuf> {
    let name = Path::new(launch.program());
    if name.as_os_str().as_encoded_bytes().contains(&b'/') {
        let path = launch.cwd.join(name);
        let is_allowed = is_program(&path.metadata()?);
        return if is_allowed { show_file(view, &path) } else { Err(Errno::ACCESS.into()) };
    }
    let search = launch.env.get("PATH").map_or(OsStr::new(DEFAULT_PATH), |path| path);
    let mut matches = env::split_paths(search)
        .map(|directory| launch.cwd.join(directory).join(name))
        .filter(|path| path.metadata().is_ok_and(|metadata| is_program(&metadata)))
        .peekable();
    let first = matches.peek().cloned().ok_or(Errno::NOENT)?;
    let is_shown =
        |path: &PathBuf| path.canonicalize().is_ok_and(|real| view.allows(Access::Read, &real));
    let path = matches.find(is_shown).unwrap_or(first);
    show_file(view, &path)
}

fn is_program(metadata: &std::fs::Metadata) -> bool {
    metadata.is_file() && metadata.permissions().mode() & 0o111 != 0
}

/// Returns the file's path inside. A link that a child could have made shows nothing new.
fn show_file(view: &mut View, path: &Path) -> io::Result<PathBuf> {
    let (written, real) = (without_dots(&std::path::absolute(path)?), path.canonicalize()?);
    let mut ways = written.ancestors().filter(|way| way.is_symlink());
    let is_suspect = ways.any(|link| {
        let holder = link.parent().and_then(|parent| parent.canonicalize().ok());
        holder.is_none_or(|holder| view.allows(Access::Write, &holder))
    });
    if !is_suspect && real.is_file() {
        view.show(Access::Read, &real);
    }
    view.link(&written, &real);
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
fn make_missing(view: &mut View, mut grants: Vec<Grant>) -> Vec<Placeholder> {
    // Directories come first and then the deepest files, so that no file is made in the way of one.
    grants.sort_by_key(|grant| {
        let depth = grant.real.iter().count() as isize;
        (
            grant.access == Access::Read,
            grant.is_literal,
            if grant.is_literal { -depth } else { depth },
        )
    });
    let mut placeholders = Vec::new();
    for grant in grants {
        let parent = grant.real.parent().unwrap_or(&grant.real);
        let is_there = match grant.access {
            Access::Read => grant.exists || grant.real.exists(),
            Access::Write if view.allows(Access::Write, parent) => false,
            Access::Write if grant.is_literal => make_directory(parent)
                .and_then(|directory| Placeholder::claim(directory, &grant.real))
                .map(|placeholder| placeholders.extend(placeholder))
                .is_ok(),
            Access::Write => grant.exists || make_directory(&grant.real).is_ok(),
        };
        if is_there {
            grant.show(view);
        }
    }
    placeholders
}

/// Opens `path`, making what is missing of it and following no link.
fn make_directory(path: &Path) -> Result<OwnedFd, Errno> {
    let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    path.iter().skip(1).try_fold(fs::open("/", flags, Mode::empty())?, |parent, name| {
        fs::openat(&parent, name, flags, Mode::empty()).or_else(|_| {
            _ = fs::mkdirat(&parent, name, Mode::from_raw_mode(0o777));
            fs::openat(&parent, name, flags, Mode::empty())
        })
    })
}
