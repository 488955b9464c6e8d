//! The sandbox's first process. It builds the sandbox, starts the program, and reaps orphans. When
//! it ends, the kernel ends everything else in its PID namespace; and it ends when the parent's end
//! of the wire closes, however the parent died.
//!
//! It is a copy of a process that had threads, so nothing here may allocate or take a lock.

#![expect(unsafe_code, reason = "forking, and closing the descriptors that a fork inherits")]

use std::ffi::CString;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, Result};
use rustix::process::{self, DumpableBehavior, Pid, Signal, WaitOptions};
use rustix::thread::{self, CapabilitiesSecureBits, CapabilitySet, CapabilitySets};
use rustix::{stdio, termios};
use seccompiler::BpfProgram;

use super::kernel::Ruleset;
use super::step::{Builder, Step};
use super::sys::{self, Disposition, Strings};
use super::wire::{self, Message};

const NAMESPACES: i32 = libc::CLONE_NEWUSER
    | libc::CLONE_NEWNS
    | libc::CLONE_NEWPID
    | libc::CLONE_NEWNET
    | libc::CLONE_NEWIPC;
const STACK_BYTES: usize = 128 << 10;

pub(super) struct Init<'a> {
    pub(super) wire: OwnedFd,
    pub(super) streams: Streams,
    pub(super) steps: &'a [Step],
    pub(super) ruleset: Ruleset,
    pub(super) filter: &'static BpfProgram,
    /// With none, a process is restricted all the same, and then ends.
    pub(super) program: Option<Program>,
}

pub(super) enum Streams {
    /// In a session of its own, which has no terminal.
    Given([OwnedFd; 3]),
    /// The parent's, in a process group of its own.
    Inherited { takes_terminal: bool },
}

pub(super) struct Program {
    pub(super) path: CString,
    pub(super) argv: Strings,
    pub(super) env: Strings,
}

impl Init<'_> {
    pub(super) fn start(self) -> Result<Pid> {
        let mut stack = Box::new_uninit_slice(STACK_BYTES / size_of::<u128>());
        let body = || _ = wire::send(&self.wire, self.run(&mut stack), &[]);
        // SAFETY: nothing that `run` calls allocates.
        unsafe { sys::fork(NAMESPACES, body) }
    }

    /// Returns its last word.
    fn run(&self, stack: &mut [MaybeUninit<u128>]) -> Message {
        if let Err(errno) = self.separate() {
            return Message::NotRestricted(errno);
        }
        let mut builder = Builder { wire: self.wire.as_fd(), ruleset: &self.ruleset, root: None };
        for (index, step) in self.steps.iter().enumerate() {
            if let Err(errno) = builder.perform(step) {
                return Message::StepFailed(index, errno);
            }
        }
        drop(builder);
        self.launch(stack).unwrap_or_else(Message::NotRestricted)
    }

    fn separate(&self) -> Result<()> {
        Disposition::reset_all();
        match &self.streams {
            Streams::Given([input, output, errors]) => {
                process::setsid()?;
                stdio::dup2_stdin(input)?;
                stdio::dup2_stdout(output)?;
                stdio::dup2_stderr(errors)?;
            }
            Streams::Inherited { takes_terminal } => {
                process::setpgid(None, None)?;
                if *takes_terminal {
                    // If this fails, the parent lends the terminal when the program first uses it.
                    _ = termios::tcsetpgrp(stdio::stdin(), process::getpid());
                }
            }
        }
        // SAFETY: this process ends without dropping anything that it inherited.
        unsafe { sys::close_from(3, &self.own_descriptors()) }
    }

    fn own_descriptors(&self) -> [u32; 2] {
        let mut own = [self.wire.as_fd(), self.ruleset.as_fd()].map(|fd| fd.as_raw_fd() as u32);
        own.sort_unstable();
        own
    }

    fn launch(&self, stack: &mut [MaybeUninit<u128>]) -> Result<Message> {
        // This process holds a copy of the parent's memory, and the run's secrets are in that.
        process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        let mut failure = None;
        // SAFETY: the stack is ample, and `failure` is all that the new process writes.
        let program = unsafe { sys::vfork(stack, || failure = self.become_program())? };
        if let Some(failure) = failure {
            return Ok(failure);
        }
        // SAFETY: the standard streams are not used again.
        unsafe { sys::close_from(0, &self.own_descriptors())? };
        let children = sys::watch_children()?;
        wire::send(&self.wire, Message::Started, &[])?;
        let status = supervise(self.wire.as_fd(), children.as_fd(), program)?;

        // Process group 1 is, to `kill`, everything in the namespace.
        _ = process::kill_process_group(Pid::INIT, Signal::KILL);
        while process::wait(WaitOptions::empty()).is_ok() {}
        Ok(Message::Ended { status })
    }

    /// Returns only if there is no program, or if it could not be started.
    fn become_program(&self) -> Option<Message> {
        if let Err(errno) = self.restrict() {
            return Some(Message::NotRestricted(errno));
        }
        let Program { path, argv, env } = self.program.as_ref()?;
        sys::unblock_signals();
        Some(Message::NotExecuted(sys::execute(path, argv, env)))
    }

    fn restrict(&self) -> Result<()> {
        // Root would otherwise get its capabilities back with the next program that it runs.
        let no_root = CapabilitiesSecureBits::NO_ROOT | CapabilitiesSecureBits::NO_ROOT_LOCKED;
        thread::set_capabilities_secure_bits(no_root)?;
        let none = CapabilitySet::empty();
        let sets = CapabilitySets { effective: none, permitted: none, inheritable: none };
        thread::set_capabilities(None, sets)?;
        thread::set_no_new_privs(true)?;
        sys::landlock_enforce(self.ruleset.as_fd())?;
        seccompiler::apply_filter(self.filter).map_err(|error| match error {
            seccompiler::Error::Seccomp(error) => Errno::from_io_error(&error).unwrap_or(Errno::IO),
            _ => Errno::INVAL,
        })
    }
}

/// Returns the program's wait status, or an error once the parent is gone.
fn supervise(wire: BorrowedFd<'_>, children: BorrowedFd<'_>, program: Pid) -> Result<i32> {
    loop {
        let mut ready = [&wire, &children].map(|fd| PollFd::new(fd, PollFlags::IN));
        rustix::io::retry_on_intr(|| poll(&mut ready, None))?;
        let [parent_spoke, child_changed] = ready.map(|fd| !fd.revents().is_empty());
        if parent_spoke && let (Message::Pass { signal }, _) = wire::receive(wire)? {
            _ = Signal::from_named_raw(signal).map(|signal| pass(signal, program));
        }
        if !child_changed {
            continue;
        }
        rustix::io::read(children, &mut [0; size_of::<libc::signalfd_siginfo>()])?;
        while let Some((pid, status)) = process::wait(WaitOptions::NOHANG | WaitOptions::UNTRACED)?
        {
            match status.stopping_signal() {
                _ if pid != program => {}
                Some(signal) => wire::send(wire, Message::Stopped { signal }, &[])?,
                None => return Ok(status.as_raw()),
            }
        }
    }
}

/// The signals that a terminal sends go to the program's whole group, as they would from one.
fn pass(signal: Signal, program: Pid) -> Result<()> {
    if matches!(signal, Signal::TERM | Signal::USR1 | Signal::USR2 | Signal::ALARM) {
        return process::kill_process(program, signal);
    }
    match process::getpgid(Some(program))? {
        Pid::INIT => process::kill_current_process_group(signal),
        group => process::kill_process_group(group, signal),
    }
}
