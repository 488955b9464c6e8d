//! The steps that build a sandbox. The parent lists them, and the sandbox's first process, which
//! may not allocate, performs them.
//!
//! Until [`Step::Pivot`], an absolute path is the host's and a relative one is in the new root.

use std::ffi::{CStr, CString};
use std::net::{IpAddr, SocketAddr};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::fs::{self, CWD, FileType, Mode, OFlags, ResolveFlags};
use rustix::io::{Errno, Result};
use rustix::mount::{
    self, FsMountFlags, FsOpenFlags, MountAttrFlags, MoveMountFlags, OpenTreeFlags, UnmountFlags,
};
use rustix::net::{self, AddressFamily, SocketFlags, SocketType, sockopt};
use rustix::{process, stdio};

use super::kernel::{self, Rights, Ruleset};
use super::sys;
use super::wire::{self, Message};
use crate::files::FileId;

const BACKLOG: i32 = 1024;
/// How often a file is opened again when it is replaced before it can be mounted.
const MOUNT_TRIES: usize = 8;

pub(super) const SEALED: MountAttrFlags = WRITABLE.union(MountAttrFlags::MOUNT_ATTR_RDONLY);
pub(super) const WRITABLE: MountAttrFlags =
    MountAttrFlags::MOUNT_ATTR_NOSUID.union(MountAttrFlags::MOUNT_ATTR_NODEV);
/// A device on a read-only mount can still be written to, but its mode cannot be changed.
pub(super) const DEVICES: MountAttrFlags = SEALED.difference(MountAttrFlags::MOUNT_ATTR_NODEV);

pub(super) enum Step {
    /// Maps the user and the group to themselves.
    Identity {
        users: String,
        groups: String,
    },
    Loopback,
    Address(IpAddr),
    /// Listens inside, and hands the socket to the parent.
    Listen(SocketAddr),
    /// Makes the new root, an empty file system in memory.
    Root,
    Directory(CString),
    Link {
        at: CString,
        target: CString,
    },
    Text {
        at: CString,
        content: String,
    },
    Show(Show),
    Fresh(Fresh),
    /// Lets the program open its inherited streams again, as `/dev/stdout` does.
    Streams,
    /// Seals the new root, gives it these rights, and lets go of the host's.
    Pivot(Rights),
    Enter(CString),
}

/// Something of the host's, made visible.
pub(super) struct Show {
    /// No link in it is followed.
    pub(super) source: CString,
    /// Any other file at `source` counts as gone.
    pub(super) only: Option<FileId>,
    pub(super) at: CString,
    /// `None` if a mount above it shows it already.
    pub(super) mount: Option<MountAttrFlags>,
    /// Whether `at` is in the new root's own file system, and so has to be made.
    pub(super) is_new: bool,
    /// Whether the sandbox is unsafe without it. Anything else is left out if it is gone.
    pub(super) is_guard: bool,
    pub(super) rights: Rights,
}

/// A new file system.
pub(super) struct Fresh {
    pub(super) kind: &'static CStr,
    pub(super) options: &'static [(&'static CStr, &'static CStr)],
    pub(super) at: CString,
    pub(super) attributes: MountAttrFlags,
    pub(super) rights: Rights,
}

pub(super) struct Builder<'a> {
    pub(super) wire: BorrowedFd<'a>,
    pub(super) ruleset: &'a Ruleset,
    pub(super) root: Option<OwnedFd>,
}

impl Builder<'_> {
    pub(super) fn perform(&mut self, step: &Step) -> Result<()> {
        match step {
            Step::Identity { users, groups } => {
                write(CWD, c"/proc/self/setgroups", OFlags::empty(), "deny")?;
                write(CWD, c"/proc/self/uid_map", OFlags::empty(), users)?;
                write(CWD, c"/proc/self/gid_map", OFlags::empty(), groups)
            }
            Step::Loopback => sys::raise_loopback(),
            Step::Address(address) => sys::add_loopback_address(*address),
            Step::Listen(address) => {
                wire::send(self.wire, Message::Listening, &[listen(address)?.as_fd()])
            }
            Step::Root => {
                // Mounted over the host's root, it hides nothing: absolute paths start beneath it.
                let root = self.root.insert(create(c"tmpfs", &[(c"mode", c"755")], WRITABLE)?);
                mount::move_mount(root, c"", CWD, c"/", MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)
            }
            Step::Directory(at) => self.make(at, true),
            Step::Link { at, target } => {
                fs::symlinkat(target.as_c_str(), self.root()?, at.as_c_str())
            }
            Step::Text { at, content } => write(self.root()?, at, OFlags::CREATE, content),
            Step::Show(show) => self.show(show),
            Step::Fresh(fresh) => self.fresh(fresh),
            Step::Streams => self.streams(),
            Step::Pivot(rights) => self.pivot(*rights),
            Step::Enter(directory) => process::chdir(directory.as_c_str()),
        }
    }

    fn root(&self) -> Result<BorrowedFd<'_>> {
        self.root.as_ref().map(AsFd::as_fd).ok_or(Errno::BADF)
    }

    fn open(&self, path: &CStr) -> Result<OwnedFd> {
        let flags = OFlags::PATH | OFlags::CLOEXEC;
        fs::openat2(self.root()?, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)
    }

    fn make(&self, at: &CStr, is_directory: bool) -> Result<()> {
        let made = if is_directory {
            fs::mkdirat(self.root()?, at, Mode::from_raw_mode(0o755))
        } else {
            fs::mknodat(self.root()?, at, FileType::RegularFile, Mode::empty(), 0)
        };
        made.or_else(|errno| if errno == Errno::EXIST { Ok(()) } else { Err(errno) })
    }

    fn attach(&self, mount: &OwnedFd, at: &CStr) -> Result<()> {
        let flags =
            MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH | MoveMountFlags::MOVE_MOUNT_T_EMPTY_PATH;
        mount::move_mount(mount, c"", self.open(at)?, c"", flags)
    }

    fn show(&self, show: &Show) -> Result<()> {
        for _ in 0..MOUNT_TRIES {
            match self.show_once(show) {
                Err(Errno::NOENT | Errno::NOTDIR) => {}
                shown => return shown,
            }
        }
        if show.is_guard { Err(Errno::NOENT) } else { Ok(()) }
    }

    /// One descriptor is both mounted and named in the rule, whatever its path has become.
    fn show_once(&self, show: &Show) -> Result<()> {
        let source = self.open(&show.source)?;
        let stat = fs::fstat(&source)?;
        if show.only.is_some_and(|file| file != FileId::of(&stat)) {
            return Err(Errno::NOENT);
        }
        let is_directory = FileType::from_raw_mode(stat.st_mode).is_dir();
        if let Some(attributes) = show.mount {
            let flags = OpenTreeFlags::OPEN_TREE_CLONE
                | OpenTreeFlags::OPEN_TREE_CLOEXEC
                | OpenTreeFlags::AT_EMPTY_PATH
                | OpenTreeFlags::AT_RECURSIVE;
            let copy = mount::open_tree(&source, c"", flags)?;
            sys::restrict_mount(copy.as_fd(), attributes, true)?;
            if show.is_new {
                self.make(&show.at, is_directory)?;
            }
            self.attach(&copy, &show.at)?;
        }
        self.ruleset.allow(source, is_directory, show.rights)
    }

    fn fresh(&self, fresh: &Fresh) -> Result<()> {
        let mount = match create(fresh.kind, fresh.options, fresh.attributes) {
            // A container that masks parts of its `/proc` is refused another. The sandbox holds
            // without one.
            Err(Errno::PERM) if fresh.kind == c"proc" => return Ok(()),
            mount => mount?,
        };
        self.attach(&mount, &fresh.at)?;
        self.ruleset.allow(mount, true, fresh.rights)
    }

    fn streams(&self) -> Result<()> {
        for stream in [stdio::stdin(), stdio::stdout(), stdio::stderr()] {
            let rights = match fs::fcntl_getfl(stream)? & OFlags::ACCMODE {
                OFlags::RDONLY => kernel::READ,
                OFlags::WRONLY => kernel::WRITE,
                _ => kernel::READ | kernel::WRITE,
            };
            match FileType::from_raw_mode(fs::fstat(stream)?.st_mode) {
                // Paths from a directory's descriptor lead into the host's tree.
                FileType::Directory => return Err(Errno::ISDIR),
                // A pipe or a socket takes no rule, and needs none.
                _ => _ = self.ruleset.allow(stream, false, rights),
            }
        }
        Ok(())
    }

    fn pivot(&self, rights: Rights) -> Result<()> {
        let root = self.root()?;
        self.ruleset.allow(root, true, rights)?;
        sys::restrict_mount(root, SEALED, false)?;
        process::fchdir(root)?;
        process::pivot_root(c".", c".")?;
        mount::unmount(c".", UnmountFlags::DETACH)
    }
}

fn write(directory: BorrowedFd<'_>, path: &CStr, flags: OFlags, content: &str) -> Result<()> {
    let flags = flags | OFlags::WRONLY | OFlags::CLOEXEC;
    let file = fs::openat(directory, path, flags, Mode::from_raw_mode(0o644))?;
    rustix::io::write(file, content.as_bytes()).map(drop)
}

fn create(kind: &CStr, options: &[(&CStr, &CStr)], attributes: MountAttrFlags) -> Result<OwnedFd> {
    let context = mount::fsopen(kind, FsOpenFlags::FSOPEN_CLOEXEC)?;
    for &(key, value) in options {
        mount::fsconfig_set_string(&context, key, value)?;
    }
    mount::fsconfig_create(&context)?;
    mount::fsmount(context, FsMountFlags::FSMOUNT_CLOEXEC, attributes)
}

fn listen(address: &SocketAddr) -> Result<OwnedFd> {
    let family = if address.is_ipv4() { AddressFamily::INET } else { AddressFamily::INET6 };
    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    let socket = net::socket_with(family, SocketType::STREAM, flags, None)?;
    // An IPv6 address that was just added is tentative for a moment.
    sockopt::set_ip_freebind(&socket, true)?;
    net::bind(&socket, address)?;
    net::listen(&socket, BACKLOG)?;
    Ok(socket)
}
