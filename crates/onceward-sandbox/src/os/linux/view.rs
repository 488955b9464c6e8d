//! The file system as a confined process sees it: what is granted, at its usual path, and nothing
//! else. What is not there cannot be examined, changed or connected to, whatever Landlock's version.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CString, OsStr};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::mount::MountAttrFlags;

use super::kernel::{self, Rights};
use super::step::{DEVICES, Fresh, SEALED, Show, Step, WRITABLE};
use crate::files::FileId;
use crate::os::TMPDIR;
use crate::permits::Access;

const HOSTS: &str = "/etc/hosts";
const SHARED_MEMORY: &str = "/dev/shm";

/// Every path in it is absolute, and only a [`Role::Link`] is, or lies behind, a link on the host.
#[derive(Default)]
pub(super) struct View {
    nodes: BTreeMap<PathBuf, Node>,
}

#[derive(Default)]
struct Node {
    read: bool,
    write: bool,
    role: Role,
    only: Option<FileId>,
}

#[derive(Default, PartialEq)]
enum Role {
    /// The host's own if it can be read or written, or else an empty directory.
    #[default]
    Plain,
    Link(PathBuf),
    /// Read-only, though it is beneath a writable directory.
    Guarded,
    /// Above something guarded. A mount point cannot be renamed, so nothing can take its place.
    Pinned,
    /// Empty, though it is beneath a system directory.
    Veiled,
}

/// What a path is beneath.
#[derive(Clone, Copy, PartialEq)]
enum Cover {
    Nothing,
    Link,
    Mount(MountAttrFlags),
}

impl View {
    pub(super) fn show(&mut self, access: Access, path: &Path) {
        if path.parent().is_none() {
            return self.show_everything(access);
        }
        let Some(node) = self.node(path) else { return };
        match access {
            Access::Read => node.read = true,
            Access::Write => node.write = true,
        }
    }

    /// Makes `file` readable at `path`, and nothing that takes its place there.
    pub(super) fn show_alone(&mut self, path: &Path, file: FileId) {
        if !self.allows(Access::Read, path)
            && let Some(node) = self.node(path)
        {
            node.read = true;
            node.only = Some(file);
        }
    }

    /// The root stays the sandbox's own, with its own `/proc` and `/dev`.
    fn show_everything(&mut self, access: Access) {
        for entry in Path::new("/").read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            match path.read_link() {
                Ok(target) => self.link(&path, &target),
                Err(_) => self.show(access, &path),
            }
        }
    }

    /// Makes `written`, which crosses a link on the host, lead to `real` inside too.
    pub(super) fn link(&mut self, written: &Path, real: &Path) {
        if written != real {
            self.cast(written, Role::Link(real.to_owned()));
        }
    }

    pub(super) fn make_room(&mut self, directory: &Path) {
        self.node(directory);
    }

    pub(super) fn veil(&mut self, directory: &Path) {
        self.cast(directory, Role::Veiled);
    }

    /// Makes `path`, which a write grant covers, read-only.
    pub(super) fn guard(&mut self, path: &Path) {
        self.pin(path);
        self.cast(path, Role::Guarded);
    }

    /// Keeps `path`, and each directory above it, from being renamed.
    pub(super) fn pin(&mut self, path: &Path) {
        for step in path.ancestors() {
            if self.allows(Access::Write, step) {
                self.cast(step, Role::Pinned);
            }
        }
    }

    pub(super) fn allows(&self, access: Access, path: &Path) -> bool {
        let mut above = path.ancestors().filter_map(|path| self.nodes.get(path));
        above.any(|node| if access == Access::Read { node.read } else { node.write })
    }

    fn cast(&mut self, path: &Path, role: Role) {
        if let Some(node) = self.node(path).filter(|node| node.role != Role::Guarded) {
            node.role = role;
        }
    }

    /// `None` where no grant applies: the host's processes and devices are never shown.
    fn node(&mut self, path: &Path) -> Option<&mut Node> {
        let is_device = path.starts_with("/dev") && !path.starts_with(SHARED_MEMORY);
        let is_reserved = is_device || path.starts_with("/proc") || path.parent().is_none();
        (!is_reserved).then(|| self.nodes.entry(path.to_owned()).or_default())
    }

    /// From [`Step::Root`] to [`Step::Pivot`]. `alias` is a name for 127.0.0.1.
    pub(super) fn steps(&self, terminal: &Terminal, alias: Option<&str>) -> io::Result<Vec<Step>> {
        let mut steps = vec![Step::Root];
        furnish(&mut steps, terminal)?;
        // Its rights would reach whatever was mounted beneath it.
        if !self.nodes.keys().any(|path| path.starts_with(SHARED_MEMORY)) {
            steps.extend(scratch(SHARED_MEMORY)?);
        }
        let mut made = BTreeSet::from(["/", "/dev", "/etc"].map(Path::new));
        let mut covers: Vec<(&Path, Cover)> = Vec::new();
        // Paths sort with each directory just before all that is beneath it.
        for (path, node) in &self.nodes {
            while covers.pop_if(|(top, _)| !path.starts_with(top)).is_some() {}
            let cover = covers.last().map_or(Cover::Nothing, |(_, cover)| *cover);
            if cover == Cover::Nothing {
                let missing = path.ancestors().skip(1).take_while(|above| made.insert(above));
                for directory in Vec::from_iter(missing).into_iter().rev() {
                    steps.push(Step::Directory(inside(directory)?));
                }
            }
            if let Some((step, beneath)) = node.step(path, cover)? {
                steps.push(step);
                covers.push((path, beneath));
            }
        }
        if alias.is_some() || !self.allows(Access::Read, HOSTS.as_ref()) {
            self.name_hosts(&mut steps, alias.unwrap_or_default())?;
        }
        steps.push(Step::Pivot(if self.may_list() { kernel::LIST } else { Rights::EMPTY }));
        Ok(steps)
    }

    fn name_hosts(&self, steps: &mut Vec<Step>, alias: &str) -> io::Result<()> {
        let source = inside("/dev/.hosts")?;
        let system = rustix::system::uname();
        let machine = system.nodename().to_string_lossy();
        let content = format!("127.0.0.1 localhost {alias}\n127.0.0.1 {machine}\n::1 localhost\n");
        steps.push(Step::Text { at: source.clone(), content });
        let is_shown = |access| self.allows(access, HOSTS.as_ref());
        let is_new = !is_shown(Access::Read) && !is_shown(Access::Write);
        let (at, mount) = (inside(HOSTS)?, Some(SEALED));
        steps.push(Step::Show(Show {
            source,
            only: None,
            at,
            mount,
            is_new,
            is_guard: false,
            rights: kernel::READ,
        }));
        Ok(())
    }

    /// The right to list the root reaches all that is beneath it, so it is withheld when it would
    /// reveal the names in a directory that may only be written.
    fn may_list(&self) -> bool {
        let mut written = self.nodes.iter().filter(|(_, node)| node.write);
        written.all(|(path, _)| self.allows(Access::Read, path) || !path.is_dir())
    }
}

impl Node {
    /// The step that this node needs, if any, and what then covers all that is beneath it.
    fn step(&self, path: &Path, cover: Cover) -> io::Result<Option<(Step, Cover)>> {
        let at = inside(path)?;
        let is_new = cover == Cover::Nothing;
        let mount = match &self.role {
            _ if cover == Cover::Link => return Ok(None),
            Role::Link(target) if is_new => {
                return Ok(Some((Step::Link { at, target: c_string(target)? }, Cover::Link)));
            }
            Role::Link(_) => return Ok(None),
            Role::Veiled => {
                let (attributes, rights) = (WRITABLE, Rights::EMPTY);
                let veil = Fresh { kind: c"tmpfs", options: &[], at, attributes, rights };
                return Ok(Some((Step::Fresh(veil), Cover::Nothing)));
            }
            Role::Guarded => Some(SEALED),
            Role::Pinned => Some(WRITABLE),
            Role::Plain if self.write => (cover != Cover::Mount(WRITABLE)).then_some(WRITABLE),
            Role::Plain if self.read => is_new.then_some(SEALED),
            Role::Plain => return Ok(is_new.then_some((Step::Directory(at), cover))),
        };
        let granted = [(self.read, kernel::READ), (self.write, kernel::WRITE)];
        let rights =
            granted.into_iter().filter_map(|(has, rights)| has.then_some(rights)).collect();
        let is_guard = self.role != Role::Plain;
        let show =
            Show { source: c_string(path)?, only: self.only, at, mount, is_new, is_guard, rights };
        Ok(Some((Step::Show(show), mount.map_or(cover, Cover::Mount))))
    }
}

/// Whether the program shares the parent's standard streams.
pub(super) enum Terminal {
    None,
    /// With the device that they are on, if they are on a terminal.
    Shared(Option<PathBuf>),
}

/// `/dev` and `/proc`, which are the sandbox's own.
fn furnish(steps: &mut Vec<Step>, terminal: &Terminal) -> io::Result<()> {
    for directory in ["/dev", "/dev/pts", "/etc", "/proc"] {
        steps.push(Step::Directory(inside(directory)?));
    }
    steps.extend(scratch(TMPDIR)?);
    let usual = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];
    let mut devices = Vec::from(usual.map(|device| (Path::new(device), device)));
    if let Terminal::Shared(device) = terminal {
        steps.push(Step::Streams);
        devices.push(("/dev/tty".as_ref(), "/dev/tty"));
        // The sandbox has its own `/dev/pts`, so `ttyname` needs to find the terminal elsewhere.
        devices.extend(device.as_deref().map(|device| (device, "/dev/console")));
    }
    for (source, at) in devices {
        let (source, at, mount, rights) =
            (c_string(source)?, inside(at)?, Some(DEVICES), kernel::DEVICE);
        steps.push(Step::Show(Show {
            source,
            only: None,
            at,
            mount,
            is_new: true,
            is_guard: false,
            rights,
        }));
    }
    for (at, target) in [
        (c"dev/fd", c"/proc/self/fd"),
        (c"dev/stdin", c"/proc/self/fd/0"),
        (c"dev/stdout", c"/proc/self/fd/1"),
        (c"dev/stderr", c"/proc/self/fd/2"),
        (c"dev/ptmx", c"pts/ptmx"),
    ] {
        steps.push(Step::Link { at: at.into(), target: target.into() });
    }
    let mut fresh = |kind, options, at, attributes, rights| {
        let fresh = |at| Step::Fresh(Fresh { kind, options, at, attributes, rights });
        inside(at).map(|at| steps.push(fresh(at)))
    };
    let terminals = MountAttrFlags::MOUNT_ATTR_NOSUID;
    fresh(
        c"devpts",
        &[(c"ptmxmode", c"666"), (c"max", c"256")],
        "/dev/pts",
        terminals,
        kernel::DEVICE,
    )?;
    // The first process is hidden, since its command line is the parent's.
    fresh(c"proc", &[(c"hidepid", c"ptraceable")], "/proc", SEALED, kernel::READ)
}

/// A directory in memory, for this sandbox alone.
fn scratch(at: &str) -> io::Result<[Step; 2]> {
    let fresh = Fresh {
        kind: c"tmpfs",
        options: &[(c"mode", c"700"), (c"size", c"1g")],
        at: inside(at)?,
        attributes: WRITABLE,
        rights: kernel::READ | kernel::WRITE,
    };
    Ok([Step::Directory(inside(at)?), Step::Fresh(fresh)])
}

/// `path` from the new root.
fn inside(path: impl AsRef<Path>) -> io::Result<CString> {
    c_string(path.as_ref().strip_prefix("/").unwrap_or(path.as_ref()))
}

pub(super) fn c_string(text: impl AsRef<OsStr>) -> io::Result<CString> {
    CString::new(text.as_ref().as_bytes())
        .map_err(|_| io::Error::new(io::ErrorKind::InvalidInput, "it was given a NUL character"))
}
