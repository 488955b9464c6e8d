//! The seccomp filter: the ways out that no namespace closes, and the parts of the kernel that a
//! confined program has no business in.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{c_int, c_long};

use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule, sock_filter,
};

const REFUSED: [c_long; 21] = [
    // A ring makes sockets and connections that this filter never sees.
    libc::SYS_io_uring_setup,
    libc::SYS_io_uring_enter,
    libc::SYS_io_uring_register,
    // The session's keyring is inherited, and holds the user's credentials.
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    // These need a capability that the program lacks. This is the second lock.
    libc::SYS_mount,
    libc::SYS_umount2,
    libc::SYS_pivot_root,
    libc::SYS_open_tree,
    libc::SYS_move_mount,
    libc::SYS_mount_setattr,
    libc::SYS_fsopen,
    libc::SYS_fspick,
    libc::SYS_setns,
    libc::SYS_open_by_handle_at,
    // Open to anyone on some machines.
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_syslog,
    libc::SYS_quotactl,
];

const SOCKET_TYPE_MASK: u64 = 0xf;
/// The numbers of x86-64's x32 calls begin here. They would match no rule.
const X32: u32 = 0x4000_0000;

/// Unless Landlock `guards_sockets`, a Unix socket in a granted directory could be connected to.
/// Then the only Unix sockets are pairs that can never be given another address.
pub(super) fn compile(guards_sockets: bool) -> Result<BpfProgram, BackendError> {
    let mut families = vec![libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];
    let mut pairs = vec![when([(0, Ne, libc::AF_UNIX)])?];
    if guards_sockets {
        families.push(libc::AF_UNIX);
    } else {
        // To a Unix socket, a raw one is a datagram one.
        for kind in [libc::SOCK_DGRAM, libc::SOCK_RAW] {
            pairs.push(when([(1, MaskedEq(SOCKET_TYPE_MASK), kind)])?);
        }
    }
    let new_user = when([(0, MaskedEq(libc::CLONE_NEWUSER as u64), libc::CLONE_NEWUSER)])?;
    let typing = [libc::TIOCSTI, libc::TIOCLINUX].map(|request| when([(1, Eq, request as c_int)]));

    let mut rules = BTreeMap::from(REFUSED.map(|call| (call, Vec::new())));
    rules.extend([
        (libc::SYS_socket, vec![when(families.into_iter().map(|family| (0, Ne, family)))?]),
        (libc::SYS_socketpair, pairs),
        (libc::SYS_ioctl, typing.into_iter().collect::<Result<_, _>>()?),
        (libc::SYS_clone, vec![new_user.clone()]),
        (libc::SYS_unshare, vec![new_user]),
    ]);
    let refuse = SeccompAction::Errno(libc::EPERM.cast_unsigned());
    let filter =
        SeccompFilter::new(rules, SeccompAction::Allow, refuse, env::consts::ARCH.try_into()?)?;
    Ok(absent_calls().into_iter().chain(BpfProgram::try_from(filter)?).collect())
}

/// Only the low half of each argument is compared, as that is all that the kernel reads.
fn when(
    conditions: impl IntoIterator<Item = (u8, SeccompCmpOp, c_int)>,
) -> Result<SeccompRule, BackendError> {
    let condition = |(argument, test, value): (u8, SeccompCmpOp, c_int)| {
        SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value.cast_unsigned().into())
    };
    SeccompRule::new(conditions.into_iter().map(condition).collect::<Result<_, _>>()?)
}

/// Answers `ENOSYS` to x32 and to `clone3`, whose flags are out of a filter's sight. The C library
/// then falls back on `clone`.
fn absent_calls() -> [sock_filter; 4] {
    let instruction = |code: u32, k, jt, jf| sock_filter { code: code as u16, jt, jf, k };
    [
        instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0, 0),
        instruction(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, X32, 1, 0),
        instruction(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, libc::SYS_clone3 as u32, 0, 1),
        instruction(
            libc::BPF_RET | libc::BPF_K,
            libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32,
            0,
            0,
        ),
    ]
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::{UnixDatagram, UnixStream};
    use std::thread;

    use rustix::net::{AddressFamily, SocketType, socket};

    use super::*;

    #[test]
    fn unless_landlock_guards_sockets_the_only_unix_ones_are_stream_pairs() {
        let refused = Some(libc::EPERM);
        for (guards_sockets, expected) in [(false, [refused, refused, None]), (true, [None; 3])] {
            // A filter binds only the thread that applies it.
            let filtered = thread::spawn(move || {
                seccompiler::apply_filter(&compile(guards_sockets).unwrap()).unwrap();
                let single = socket(AddressFamily::UNIX, SocketType::STREAM, None);
                [single.err().map(Into::into), UnixDatagram::pair().err(), UnixStream::pair().err()]
                    .map(|error| error?.raw_os_error())
            });
            assert_eq!(filtered.join().unwrap(), expected);
        }
    }
}
