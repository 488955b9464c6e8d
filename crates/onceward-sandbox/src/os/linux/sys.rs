//! The system calls that have no safe wrapper. None that a forked copy uses allocates or locks.

#![expect(unsafe_code, reason = "the system calls that rustix does not wrap")]

use std::ffi::{CStr, CString, c_char, c_int, c_long, c_void};
use std::mem::{self, MaybeUninit};
use std::net::{IpAddr, Ipv4Addr};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{io, ptr};

use rustix::io::{Errno, Result};
use rustix::mount::MountAttrFlags;
use rustix::net::{AddressFamily, SocketType, socket};
use rustix::process::{Pid, Signal};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

const LANDLOCK_CREATE_RULESET_VERSION: c_int = 1;
const LANDLOCK_RULE_PATH_BENEATH: c_int = 1;
const LOOPBACK_INDEX: c_int = 1;
const LAST_SIGNAL: c_int = 64;

fn checked(result: impl Into<c_long>) -> Result<c_long> {
    match result.into() {
        -1 => Err(Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO)),
        value => Ok(value),
    }
}

fn child(result: impl Into<c_long>) -> Result<Pid> {
    Pid::from_raw(checked(result)? as i32).ok_or(Errno::CHILD)
}

/// Runs `body` in a copy of this process, in new `namespaces`, with every signal blocked.
///
/// # Safety
/// The copy has one thread, and every lock that another held stays held: `body` may not allocate.
pub(super) unsafe fn fork(namespaces: c_int, body: impl FnOnce()) -> Result<Pid> {
    let before = set_signal_mask(&signal_set(libc::sigfillset));
    let flags = c_long::from(namespaces | libc::SIGCHLD);
    // SAFETY: with no new stack and nothing shared, this is `fork`.
    let result = unsafe { libc::syscall(libc::SYS_clone, flags, 0usize, 0usize, 0usize, 0usize) };
    if result == 0 {
        body();
        // SAFETY: the copy ends here, and runs none of the original's destructors.
        unsafe { libc::_exit(0) }
    }
    let forked = child(result);
    set_signal_mask(&before);
    forked
}

/// Runs `body` in a new process that borrows this one's memory, and returns once that process has
/// ended or become another program. It spares a second copy of the page tables.
///
/// # Safety
/// `stack` must be enough for `body`, which must leave no memory that the caller uses half changed.
pub(super) unsafe fn vfork<F: FnMut()>(
    stack: &mut [MaybeUninit<u128>],
    mut body: F,
) -> Result<Pid> {
    extern "C" fn enter<F: FnMut()>(body: *mut c_void) -> c_int {
        // SAFETY: it points to `body`, whose owner is suspended meanwhile.
        unsafe { (*body.cast::<F>())() };
        1
    }
    let top = stack.as_mut_ptr_range().end.cast();
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the stack is aligned and otherwise unused, and it outlives the call.
    child(unsafe { libc::clone(enter::<F>, top, flags, (&raw mut body).cast()) })
}

/// Has the async runtime watch for something to read.
pub(super) fn watch(fd: OwnedFd) -> io::Result<AsyncFd<OwnedFd>> {
    // SAFETY: it is owned, so it stays open and the same.
    Ok(unsafe { AsyncFd::register_with_interest(fd, Interest::READABLE) }?)
}

/// The null-terminated array of strings that `execve` takes.
pub(super) struct Strings {
    pointers: Vec<*const c_char>,
    _owned: Vec<CString>,
}

impl Strings {
    pub(super) fn new(owned: Vec<CString>) -> Self {
        let pointers = owned.iter().map(|string| string.as_ptr()).chain([ptr::null()]).collect();
        Self { pointers, _owned: owned }
    }
}

/// Returns only if it fails.
pub(super) fn execute(path: &CStr, argv: &Strings, env: &Strings) -> Errno {
    // SAFETY: both arrays end in a null, and own the strings that they point to.
    let result =
        unsafe { libc::execve(path.as_ptr(), argv.pointers.as_ptr(), env.pointers.as_ptr()) };
    checked(result).err().unwrap_or(Errno::IO)
}

/// Closes every descriptor from `first` on, but those in `kept`, which is in ascending order.
///
/// # Safety
/// Whatever owns the others must never use or close them.
pub(super) unsafe fn close_from(mut first: u32, kept: &[u32]) -> Result<()> {
    for &end in kept.iter().chain(&[u32::MAX]) {
        if first < end {
            // SAFETY: the caller's promise.
            checked(unsafe { libc::syscall(libc::SYS_close_range, first, end - 1, 0) })?;
        }
        first = end.saturating_add(1);
    }
    Ok(())
}

/// What can be done for a child with no sandbox: no terminal, no stray descriptor, and an end with
/// its parent.
pub(crate) fn set_apart(command: &mut Command) {
    let apart = || {
        rustix::process::setsid()?;
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        // SAFETY: it closes nothing before `execve`. A kernel too old for it is let off.
        unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
        Ok(())
    };
    // SAFETY: `apart` only makes system calls.
    unsafe { command.pre_exec(apart) };
}

/// Adds `attributes` to a mount, and cuts it off from mounts made elsewhere later.
pub(super) fn restrict_mount(
    mount: BorrowedFd<'_>,
    attributes: MountAttrFlags,
    recursive: bool,
) -> Result<()> {
    let change = libc::mount_attr {
        attr_set: attributes.bits().into(),
        attr_clr: 0,
        propagation: libc::MS_PRIVATE,
        userns_fd: 0,
    };
    let flags = libc::AT_EMPTY_PATH | if recursive { libc::AT_RECURSIVE } else { 0 };
    let (mount, path, size) = (mount.as_raw_fd(), c"".as_ptr(), size_of_val(&change));
    // SAFETY: the kernel reads the empty path and `size` bytes of `change`.
    checked(unsafe { libc::syscall(libc::SYS_mount_setattr, mount, path, flags, &change, size) })
        .map(drop)
}

pub(super) fn landlock_version() -> Result<i32> {
    let flags = LANDLOCK_CREATE_RULESET_VERSION;
    // SAFETY: with this flag the kernel reads no memory.
    checked(unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, flags) })
        .map(|version| version as i32)
}

pub(super) fn landlock_allow(
    ruleset: BorrowedFd<'_>,
    beneath: BorrowedFd<'_>,
    rights: u64,
) -> Result<()> {
    #[repr(C, packed)]
    struct Rule(u64, c_int);
    let rule = Rule(rights, beneath.as_raw_fd());
    let (ruleset, kind) = (ruleset.as_raw_fd(), LANDLOCK_RULE_PATH_BENEATH);
    // SAFETY: `Rule` is laid out as `landlock_path_beneath_attr`.
    checked(unsafe { libc::syscall(libc::SYS_landlock_add_rule, ruleset, kind, &rule, 0) })
        .map(drop)
}

pub(super) fn landlock_enforce(ruleset: BorrowedFd<'_>) -> Result<()> {
    // SAFETY: it takes no pointer.
    checked(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) })
        .map(drop)
}

pub(super) fn raise_loopback() -> Result<()> {
    let mut request = interface(b"lo");
    request.ifr_ifru.ifru_flags = libc::IFF_UP as i16;
    // SAFETY: this request takes an `ifreq`.
    unsafe { configure(AddressFamily::INET, libc::SIOCSIFFLAGS, &request) }
}

pub(super) fn add_loopback_address(address: IpAddr) -> Result<()> {
    match address {
        IpAddr::V4(address) => {
            let mut request = interface(b"lo:1");
            request.ifr_ifru.ifru_addr = socket_address(address);
            // SAFETY: for IPv4 this request takes an `ifreq`.
            unsafe { configure(AddressFamily::INET, libc::SIOCSIFADDR, &request) }
        }
        IpAddr::V6(address) => {
            let request = libc::in6_ifreq {
                ifr6_addr: libc::in6_addr { s6_addr: address.octets() },
                ifr6_prefixlen: 128,
                ifr6_ifindex: LOOPBACK_INDEX,
            };
            // SAFETY: for IPv6 this request takes an `in6_ifreq`.
            unsafe { configure(AddressFamily::INET6, libc::SIOCSIFADDR, &request) }
        }
    }
}

fn interface(name: &[u8]) -> libc::ifreq {
    // SAFETY: all zeroes is a valid `ifreq`.
    let mut request: libc::ifreq = unsafe { mem::zeroed() };
    request.ifr_name.iter_mut().zip(name).for_each(|(slot, byte)| *slot = *byte as c_char);
    request
}

fn socket_address(address: Ipv4Addr) -> libc::sockaddr {
    let mut sa_data = [0; 14];
    let after_port = sa_data.iter_mut().skip(2);
    after_port.zip(address.octets()).for_each(|(slot, byte)| *slot = byte as c_char);
    libc::sockaddr { sa_family: libc::AF_INET as libc::sa_family_t, sa_data }
}

/// # Safety
/// `T` must be what `request` reads.
unsafe fn configure<T>(family: AddressFamily, request: libc::c_ulong, argument: &T) -> Result<()> {
    let socket = socket(family, SocketType::DGRAM, None)?;
    // SAFETY: the caller's promise.
    checked(unsafe { libc::ioctl(socket.as_raw_fd(), request as _, argument) }).map(drop)
}

fn signal_set(fill: unsafe extern "C" fn(*mut libc::sigset_t) -> c_int) -> libc::sigset_t {
    // SAFETY: all zeroes is a valid set, and `fill` is `sigemptyset` or `sigfillset`.
    unsafe {
        let mut set = mem::zeroed();
        fill(&mut set);
        set
    }
}

fn set_signal_mask(mask: &libc::sigset_t) -> libc::sigset_t {
    let mut before = signal_set(libc::sigemptyset);
    // SAFETY: both sets are valid.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, mask, &mut before) };
    before
}

pub(super) fn unblock_signals() {
    set_signal_mask(&signal_set(libc::sigemptyset));
}

/// Readable when a child has changed state. `SIGCHLD` must be blocked.
pub(super) fn watch_children() -> Result<OwnedFd> {
    let mut set = signal_set(libc::sigemptyset);
    // SAFETY: the set is valid, and the descriptor that comes back is new.
    unsafe {
        libc::sigaddset(&mut set, libc::SIGCHLD);
        let watch = checked(libc::signalfd(-1, &set, libc::SFD_CLOEXEC))?;
        Ok(OwnedFd::from_raw_fd(watch as c_int))
    }
}

/// What a signal does to this process.
pub(super) struct Disposition(libc::sigaction);

impl Disposition {
    pub(super) fn default() -> Self {
        // SAFETY: all zeroes is `SIG_DFL`, with no flags.
        Self(unsafe { mem::zeroed() })
    }

    pub(super) fn ignore() -> Self {
        let mut ignore = Self::default();
        ignore.0.sa_sigaction = libc::SIG_IGN;
        ignore
    }

    pub(super) fn is_ignored(signal: c_int) -> bool {
        let mut present = Self::default();
        // SAFETY: it only fills in `present`.
        unsafe { libc::sigaction(signal, ptr::null(), &mut present.0) };
        present.0.sa_sigaction == libc::SIG_IGN
    }

    /// Returns the one that it replaces.
    pub(super) fn install(&self, signal: c_int) -> Self {
        let mut before = Self::default();
        // SAFETY: the only handler that a `Disposition` can hold is one that was installed before.
        unsafe { libc::sigaction(signal, &self.0, &mut before.0) };
        before
    }

    /// Drops every handler. What was ignored stays so, as under `nohup`, but for `SIGPIPE`, which
    /// Rust ignores on its own behalf, and `SIGCHLD`, without which there is no exit status.
    pub(super) fn reset_all() {
        for signal in 1..=LAST_SIGNAL {
            if matches!(signal, libc::SIGPIPE | libc::SIGCHLD) || !Self::is_ignored(signal) {
                Self::default().install(signal);
            }
        }
    }
}

/// Sends a signal to this very thread, so it has had its effect when this returns.
pub(super) fn raise(signal: c_int) {
    // SAFETY: it takes no pointer.
    unsafe { libc::raise(signal) };
}
