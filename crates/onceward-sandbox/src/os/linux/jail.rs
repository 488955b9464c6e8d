//! The parent's hold on a sandbox.

use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::Arc;
use std::{io, mem, thread};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{self, Pid, PidfdFlags, Signal, WaitOptions};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::init::{Init, Program, Streams};
use super::kernel::Kernel;
use super::step::Step;
use super::sys;
use super::wire::{self, Message};
use crate::files::PATH_MISMATCH;
use crate::os::Launch;
use crate::os::lone::LoneFile;
use crate::process::Error;
use crate::proxy::{Door, Proxy};
use crate::{Layer, Plane, Verdict, Witness};

/// How long a drop waits for killed processes to go. Only one stuck in the kernel takes so long.
const DYING: Timespec = Timespec { tv_sec: 2, tv_nsec: 0 };
const RESTRICTED: &str = "AppArmor, a container's seccomp profile or a sysctl may forbid it";

pub(super) struct Plan<'a> {
    pub(super) steps: Vec<Step>,
    pub(super) streams: Streams,
    pub(super) lone_files: Vec<LoneFile>,
    pub(super) program: Option<(&'a Path, &'a Launch)>,
}

/// Dropping it ends every process in the sandbox, and every connection out of it.
pub(crate) struct Jail {
    init: Pid,
    wire: AsyncFd<OwnedFd>,
    status: Option<ExitStatus>,
    listeners: Vec<OwnedFd>,
    doors: JoinSet<()>,
    lone_files: Vec<LoneFile>,
}

pub(super) enum Event {
    Stopped(Signal),
    Ended(ExitStatus),
}

impl Jail {
    /// Returns once the program has started.
    pub(super) async fn build(plan: Plan<'_>, witness: &dyn Witness) -> Result<Self, Error> {
        let Plan { steps, streams, lone_files, program } = plan;
        let (init, wire) = fork(&steps, streams, program)?;
        let (listeners, doors) = (Vec::new(), JoinSet::new());
        let mut jail = Self { init, wire, status: None, listeners, doors, lone_files };
        loop {
            match (jail.receive().await.map_err(Error::Lost)?, program) {
                ((Message::Started, _), _) => return Ok(jail),
                ((Message::Listening, Some(listener)), _) => jail.listeners.push(listener),
                ((Message::StepFailed(index, errno), _), _)
                    if let Some(step) = steps.get(index) =>
                {
                    return Err(explain(step, errno, witness));
                }
                ((Message::NotRestricted(errno), _), _) => {
                    return Err(Error::NoSandbox(format!(
                        "a process cannot be restricted: {errno}"
                    )));
                }
                ((Message::NotExecuted(errno), _), Some((_, launch))) => {
                    return Err(launch.not_started(why_not_executed(errno)));
                }
                _ => return Err(Error::Lost(Errno::PROTO.into())),
            }
        }
    }

    pub(super) fn serve(&mut self, proxy: Proxy) -> Result<(), Error> {
        let proxy = Arc::new(proxy);
        for (socket, door) in
            mem::take(&mut self.listeners).into_iter().zip([Door::Proxy, Door::Runtime])
        {
            let listener = TcpListener::from_std(socket.into()).map_err(Error::Lost)?;
            self.doors.spawn(Arc::clone(&proxy).serve(listener, door));
        }
        Ok(())
    }

    /// The process group that the program starts in.
    pub(super) fn group(&self) -> Pid {
        self.init
    }

    /// Does nothing if the program has ended.
    pub(super) fn pass(&self, signal: Signal) {
        _ = wire::send(&self.wire, Message::Pass { signal: signal.as_raw() }, &[]);
    }

    pub(crate) async fn wait(&mut self) -> io::Result<ExitStatus> {
        loop {
            if let Event::Ended(status) = self.next().await? {
                return Ok(status);
            }
        }
    }

    /// Safe to cancel.
    pub(super) async fn next(&mut self) -> io::Result<Event> {
        if let Some(status) = self.status {
            return Ok(Event::Ended(status));
        }
        match self.receive().await?.0 {
            Message::Stopped { signal } => {
                Ok(Event::Stopped(Signal::from_named_raw(signal).unwrap_or(Signal::STOP)))
            }
            Message::Ended { status } => {
                self.lone_files.clear();
                Ok(Event::Ended(*self.status.insert(ExitStatus::from_raw(status))))
            }
            _ => Err(Errno::PROTO.into()),
        }
    }

    async fn receive(&self) -> io::Result<(Message, Option<OwnedFd>)> {
        let receive = |wire: &OwnedFd| match wire::receive(wire) {
            Err(Errno::PIPE) => Err(io::Error::other("its sandbox was killed")),
            received => Ok(received?),
        };
        self.wire.async_io(Interest::READABLE, receive).await
    }
}

impl Drop for Jail {
    fn drop(&mut self) {
        let init = self.init;
        if self.status.is_none() {
            // It is not reaped yet, so the id is still its own. It is the last in its namespace to
            // go, and what follows a timeout must not meet a process that is still writing.
            _ = process::kill_process(init, Signal::KILL);
            if let Ok(gone) = process::pidfd_open(init, PidfdFlags::empty()) {
                _ = retry_on_intr(|| poll(&mut [PollFd::new(&gone, PollFlags::IN)], Some(&DYING)));
            }
        }
        // Taking the namespaces down is slow, and nothing needs to wait for that.
        let reap = move || _ = retry_on_intr(|| process::waitpid(Some(init), WaitOptions::empty()));
        if thread::Builder::new().spawn(reap).is_err() {
            reap();
        }
    }
}

fn fork(
    steps: &[Step],
    streams: Streams,
    program: Option<(&Path, &Launch)>,
) -> Result<(Pid, AsyncFd<OwnedFd>), Error> {
    let program = program
        .map(|(path, launch)| Program::new(path, launch).map_err(|error| launch.not_started(error)))
        .transpose()?;
    let kernel = Kernel::get()?;
    let failed = |error| Error::cannot("make a sandbox", error);
    let (ours, wire) = wire::pair().map_err(io::Error::from).map_err(failed)?;
    let ours = sys::watch(ours).map_err(failed)?;
    let init =
        Init { wire, streams, steps, ruleset: kernel.ruleset()?, filter: &kernel.filter, program };
    let why = match init.start() {
        Ok(init) => return Ok((init, ours)),
        Err(errno @ (Errno::AGAIN | Errno::NOMEM)) => return Err(failed(errno.into())),
        Err(Errno::NOSPC) => "a limit in /proc/sys/user is zero, or has been reached".to_owned(),
        Err(errno) => format!("{errno}; {RESTRICTED}"),
    };
    Err(Error::NoSandbox(format!("a user namespace cannot be made: {why}")))
}

fn explain(step: &Step, errno: Errno, witness: &dyn Witness) -> Error {
    let action = match step {
        Step::Identity { .. } | Step::Loopback | Step::Root | Step::Pivot(_) => {
            return Error::NoSandbox(format!(
                "a user namespace cannot be used: {errno}; {RESTRICTED}"
            ));
        }
        Step::Show(show) if errno == Errno::LOOP => {
            let path = show.source.to_string_lossy();
            let why = format!("`{path}` became a link while the sandbox was being built");
            match Verdict::deny(Plane::Fs, PATH_MISMATCH, why).at(Layer::Os).enforce(witness) {
                Err(refusal) => return refusal.into(),
                Ok(()) => format!("show `{path}` in the sandbox"),
            }
        }
        Step::Show(show) => format!("show `{}` in the sandbox", show.source.to_string_lossy()),
        Step::Address(address) => format!("give the sandbox the address {address}"),
        Step::Listen(address) => format!("listen on {address} in the sandbox"),
        Step::Directory(at) | Step::Link { at, .. } | Step::Text { at, .. } => {
            format!("make `/{}` in the sandbox", at.to_string_lossy())
        }
        Step::Fresh(fresh) => format!("mount `/{}` in the sandbox", fresh.at.to_string_lossy()),
        Step::Streams => "pass on the standard streams".to_owned(),
        Step::Enter(directory) => format!("enter `{}`", directory.to_string_lossy()),
    };
    Error::cannot(action, errno)
}

/// The program was there a moment ago, so the kernel's own words would mislead.
fn why_not_executed(errno: Errno) -> io::Error {
    match errno {
        Errno::NOENT | Errno::ACCESS => io::Error::new(
            io::ErrorKind::PermissionDenied,
            "it, or its interpreter, is outside the system's directories and permits.fs.read",
        ),
        _ => errno.into(),
    }
}
