//! A confined program in this process's place: its streams, its terminal, its signals.
//!
//! The program has a process group of its own, so that it cannot signal ours. This process then
//! does for it what a shell does for a job: lends it the terminal, and stops when it stops.

use std::ffi::OsString;
use std::fs::File;
use std::future::poll_fn;
use std::io::{self, IsTerminal};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{ExitCode, ExitStatus};
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use rustix::io::Errno;
use rustix::process::{self, DumpableBehavior, Pid, Signal};
use rustix::{stdio, termios};
use tokio::signal::unix::{self, SignalKind};

use super::init::Streams;
use super::jail::{Event, Jail};
use super::sys::{self, Disposition};
use crate::os::{Extras, Launch};
use crate::process::Error;
use crate::{Boundary, Witness};

const PASSED: [Signal; 9] = [
    Signal::HUP,
    Signal::INT,
    Signal::QUIT,
    Signal::TERM,
    Signal::USR1,
    Signal::USR2,
    Signal::ALARM,
    Signal::TSTP,
    Signal::WINCH,
];
/// What Ctrl-C and `Ctrl-\` send.
const INTERRUPTS: [Signal; 2] = [Signal::INT, Signal::QUIT];
/// A job whose shell is gone cannot stop, and must not spin on a terminal that it cannot have.
const BACKGROUND_PAUSE: Duration = Duration::from_millis(100);

/// Runs `launch` inside `boundary`, unjudged, until it ends. It takes over this process's signals.
pub async fn confine(
    boundary: &Boundary,
    witness: Arc<dyn Witness>,
    launch: Launch,
    extras: &Extras,
) -> Result<ExitStatus, Error> {
    let mut signals =
        Signals::listen().map_err(|error| Error::cannot("listen for signals", error))?;
    let mut terminal = Terminal { device: File::open("/dev/tty").ok(), borrower: None };
    // In a pipeline another program may want the terminal, so there it is lent only on demand.
    let takes_terminal =
        terminal.is_ours() && io::stdin().is_terminal() && io::stdout().is_terminal();
    let streams = Streams::Inherited { takes_terminal };
    let started = super::start(boundary, witness, launch, extras, streams).await;
    // From the background, this process still reports refusals and takes the terminal back.
    Disposition::ignore().install(Signal::TTOU.as_raw());
    let mut jail = started.inspect_err(|_| terminal.take_back_if(takes_terminal))?;
    terminal.borrower = takes_terminal.then_some(jail.group());

    let mut passed_interrupt = None;
    let ended = loop {
        tokio::select! {
            signal = signals.next() => {
                if INTERRUPTS.contains(&signal) {
                    passed_interrupt = Some(signal);
                }
                jail.pass(signal);
            }
            event = jail.next() => match event {
                Ok(Event::Stopped(signal)) => terminal.follow_stop(&jail, signal).await,
                Ok(Event::Ended(status)) => break Ok(status),
                Err(error) => break Err(Error::Lost(error)),
            },
        }
    };
    let is_gone = |group| process::test_kill_process_group(group) == Err(Errno::SRCH);
    let is_lent = terminal.foreground().is_some_and(|it| it == jail.group() || is_gone(it));
    terminal.take_back_if(is_lent);
    let died_of = ended.as_ref().ok().and_then(|status| Signal::from_named_raw(status.signal()?));
    if let Some(signal) = died_of.filter(|signal| INTERRUPTS.contains(signal))
        && is_lent
        && died_of != passed_interrupt
    {
        // The key reached the program alone, and was meant for the whole job.
        _ = process::kill_current_process_group(signal);
    }
    ended
}

/// Ends this process as `status` says that another ended: by the same signal, if by one.
pub fn exit_like(status: ExitStatus) -> ExitCode {
    if let Some(signal) = status.signal() {
        // A core of this process would be no use to anyone, and would overwrite the program's.
        _ = process::set_dumpable_behavior(DumpableBehavior::NotDumpable);
        Disposition::default().install(signal);
        sys::raise(signal);
    }
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    code.map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8))
}

/// The terminal that the standard streams are on.
pub(super) fn device() -> Option<PathBuf> {
    let streams = [stdio::stdin(), stdio::stdout(), stdio::stderr()];
    let name = streams.into_iter().find_map(|stream| termios::ttyname(stream, Vec::new()).ok())?;
    Some(OsString::from_vec(name.into_bytes()).into())
}

struct Terminal {
    device: Option<File>,
    /// The program's process group that has the terminal whenever this job does.
    borrower: Option<Pid>,
}

impl Terminal {
    fn foreground(&self) -> Option<Pid> {
        termios::tcgetpgrp(self.device.as_ref()?).ok()
    }

    fn is_ours(&self) -> bool {
        self.foreground() == Some(process::getpgrp())
    }

    fn give(&self, group: Pid) {
        if let Some(device) = &self.device {
            _ = termios::tcsetpgrp(device, group);
        }
    }

    fn take_back_if(&self, is_lent: bool) {
        if is_lent {
            self.give(process::getpgrp());
        }
    }

    async fn follow_stop(&mut self, jail: &Jail, signal: Signal) {
        let wants_terminal = matches!(signal, Signal::TTIN | Signal::TTOU);
        if wants_terminal {
            self.borrower = Some(jail.group());
            if !self.is_ours() {
                stop(Signal::TTIN, false);
            }
        } else if self.borrower.is_some() && self.is_with(jail) {
            // Ctrl-Z reached the program alone, and was meant for the whole job.
            self.borrower = self.foreground();
            self.take_back_if(true);
            stop(Signal::TSTP, true);
        } else if signal == Signal::TSTP {
            stop(signal, false);
        } else {
            // Whoever sent `SIGSTOP` will send `SIGCONT` the same way.
            return;
        }
        match self.borrower {
            Some(group) if self.is_ours() => self.give(group),
            _ if wants_terminal => tokio::time::sleep(BACKGROUND_PAUSE).await,
            _ => {}
        }
        jail.pass(Signal::CONT);
    }

    /// Whether the foreground is the program's: its first group, or one that it made.
    fn is_with(&self, jail: &Jail) -> bool {
        let namespace = |process: Pid| std::fs::read_link(format!("/proc/{process}/ns/pid")).ok();
        let ours = namespace(process::getpid());
        self.foreground().is_some_and(|group| {
            group == jail.group() || namespace(group).is_some_and(|it| Some(it) != ours)
        })
    }
}

/// Stops this process, and with `whole_job` its group. Returns when it is continued.
fn stop(signal: Signal, whole_job: bool) {
    let before = Disposition::ignore().install(signal.as_raw());
    if whole_job {
        _ = process::kill_current_process_group(signal);
    }
    Disposition::default().install(signal.as_raw());
    sys::raise(signal.as_raw());
    before.install(signal.as_raw());
}

struct Signals(Vec<(Signal, unix::Signal)>);

impl Signals {
    /// A signal that is ignored is left so, for the program to inherit.
    fn listen() -> io::Result<Self> {
        let heard = PASSED.into_iter().filter(|signal| !Disposition::is_ignored(signal.as_raw()));
        let listen =
            |signal: Signal| Ok((signal, unix::signal(SignalKind::from_raw(signal.as_raw()))?));
        heard.map(listen).collect::<io::Result<_>>().map(Self)
    }

    async fn next(&mut self) -> Signal {
        poll_fn(|context| {
            let mut streams = self.0.iter_mut();
            let arrived = streams.find_map(|(signal, stream)| {
                stream.poll_recv(context).is_ready().then_some(*signal)
            });
            arrived.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}
