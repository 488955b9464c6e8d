//! What this kernel can enforce, and the Landlock rules for one process.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::LazyLock;

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, RulesetAttr, RulesetError, Scope,
    make_bitflags,
};
use rustix::io::Errno;
use seccompiler::BpfProgram;

use super::{filter, sys};
use crate::os::Capabilities;
use crate::process::Error;

pub(super) type Rights = BitFlags<AccessFs>;

pub(super) const LIST: Rights = make_bitflags!(AccessFs::{ReadDir});
pub(super) const READ: Rights = make_bitflags!(AccessFs::{ReadFile | ReadDir | Execute});
pub(super) const DEVICE: Rights = make_bitflags!(AccessFs::{ReadFile | WriteFile | IoctlDev});
/// No right here or above is `ResolveUnix`, which a socket made inside the sandbox does not need.
pub(super) const WRITE: Rights = make_bitflags!(AccessFs::{
    WriteFile | Truncate | RemoveDir | RemoveFile | MakeDir | MakeReg | MakeSock | MakeFifo
        | MakeSym | Refer
});

pub(super) struct Kernel {
    pub(super) landlock: i32,
    pub(super) filter: BpfProgram,
}

impl Kernel {
    pub(super) fn get() -> Result<&'static Self, Error> {
        static KERNEL: LazyLock<Result<Kernel, String>> = LazyLock::new(Kernel::examine);
        KERNEL.as_ref().map_err(|why| Error::NoSandbox(why.clone()))
    }

    fn examine() -> Result<Self, String> {
        let landlock = sys::landlock_version().map_err(|errno| match errno {
            Errno::OPNOTSUPP => "Landlock is not in the kernel's `lsm=` list".to_owned(),
            _ => format!("the kernel offers no Landlock, which came with Linux 5.13: {errno}"),
        })?;
        let guards_sockets = AccessFs::from_all(landlock.into()).contains(AccessFs::ResolveUnix);
        let filter = filter::compile(guards_sockets)
            .map_err(|error| format!("there is no seccomp filter for this machine: {error}"))?;
        Ok(Self { landlock, filter })
    }

    pub(super) fn capabilities(&self) -> Capabilities {
        let known = AccessFs::from_all(self.landlock.into());
        Capabilities {
            landlock_abi: self.landlock,
            moves_files: known.contains(AccessFs::Refer),
            has_own_sockets: known.contains(AccessFs::ResolveUnix),
        }
    }

    /// Denies all that this kernel's Landlock knows how to deny.
    pub(super) fn ruleset(&self) -> Result<Ruleset, Error> {
        let abi = ABI::from(self.landlock);
        let create = || -> Result<Option<OwnedFd>, RulesetError> {
            let strict =
                landlock::Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
            let mut ruleset = strict.handle_access(AccessFs::from_all(abi))?;
            if !Scope::from_all(abi).is_empty() {
                ruleset = ruleset.scope(Scope::from_all(abi))?;
            }
            Ok(ruleset.create()?.into())
        };
        match create() {
            Ok(Some(fd)) => Ok(Ruleset { fd, abi }),
            Ok(None) => Err(Error::NoSandbox("Landlock made no ruleset".into())),
            Err(error) => Err(Error::NoSandbox(format!("Landlock made no ruleset: {error}"))),
        }
    }
}

/// Made in the parent and filled in the sandbox, with the very objects that are mounted there.
pub(super) struct Ruleset {
    fd: OwnedFd,
    abi: ABI,
}

impl Ruleset {
    pub(super) fn allow(
        &self,
        object: impl AsFd,
        is_directory: bool,
        rights: Rights,
    ) -> Result<(), Errno> {
        let known = if is_directory { AccessFs::from_all } else { AccessFs::from_file };
        match (rights & known(self.abi)).bits() {
            0 => Ok(()),
            rights => sys::landlock_allow(self.as_fd(), object.as_fd(), rights),
        }
    }
}

impl AsFd for Ruleset {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.fd.as_fd()
    }
}
