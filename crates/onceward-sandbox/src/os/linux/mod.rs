//! A sandbox of namespaces, Landlock and seccomp, which needs no privilege.
//!
//! The parent works out every [`Step`] and forks once, into new namespaces. That copy ([`init`])
//! performs them and starts the program, so no helper program has to be found or loaded.

mod filter;
mod grants;
mod guards;
mod init;
mod jail;
mod kernel;
mod network;
mod step;
mod sys;
mod terminal;
mod view;
mod wire;

use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::Arc;

use rustix::process::{getegid, geteuid};

use self::grants::Layout;
use self::init::{Program, Streams};
pub(crate) use self::jail::Jail;
use self::jail::Plan;
use self::kernel::Kernel;
use self::step::Step;
use self::sys::Strings;
pub(crate) use self::sys::set_apart;
pub use self::terminal::{confine, exit_like};
use self::view::{Terminal, View, c_string};
use super::{Capabilities, Extras, Launch, TMPDIR};
use crate::process::Error;
use crate::proxy::Proxy;
use crate::{Boundary, Layer, Plane, Verdict, Witness};

impl Jail {
    pub(crate) async fn piped(
        boundary: &Boundary,
        witness: Arc<dyn Witness>,
        launch: Launch,
        streams: [OwnedFd; 3],
    ) -> Result<Self, Error> {
        start(boundary, witness, launch, &Extras::default(), Streams::Given(streams)).await
    }
}

async fn start(
    boundary: &Boundary,
    witness: Arc<dyn Witness>,
    mut launch: Launch,
    extras: &Extras,
    streams: Streams,
) -> Result<Jail, Error> {
    let kernel = Kernel::get()?;
    let why =
        format!("the kernel holds the process to the permits (Landlock ABI {})", kernel.landlock);
    Verdict::allow(Plane::Exec, "sandbox", why).at(Layer::Os).enforce(&*witness)?;
    let Layout { view, program, lone_files } =
        grants::lay_out(boundary, &*witness, &launch, extras)?;

    let terminal = match streams {
        Streams::Given(_) => Terminal::None,
        Streams::Inherited { .. } => Terminal::Shared(terminal::device()),
    };
    let runtime = extras.runtime.as_ref();
    let mut steps = first_steps();
    // A person at a terminal is told what was refused, even if nothing could have been admitted.
    if boundary.has_network() || runtime.is_some() || matches!(terminal, Terminal::Shared(_)) {
        network::open(boundary, runtime, &mut steps, &mut launch.env);
    }
    if !launch.own_tmpdir {
        launch.env.insert("TMPDIR".into(), TMPDIR.into());
    }
    let rest = view.steps(&terminal, network::alias(runtime));
    steps.extend(rest.map_err(|error| launch.not_started(error))?);
    steps.push(Step::Enter(c_string(&launch.cwd).map_err(|error| launch.not_started(error))?));

    let plan = Plan { steps, streams, lone_files, program: Some((&program, &launch)) };
    let mut jail = Jail::build(plan, &*witness).await?;
    jail.serve(Proxy { boundary: boundary.clone(), witness, runtime: runtime.cloned() })?;
    Ok(jail)
}

pub(crate) async fn probe() -> Result<(), Error> {
    let mut steps = first_steps();
    let rest = View::default().steps(&Terminal::None, None);
    steps.extend(rest.map_err(|error| Error::cannot("plan a sandbox", error))?);
    let streams = Streams::Inherited { takes_terminal: false };
    let plan = Plan { steps, streams, lone_files: Vec::new(), program: None };
    let mut jail = Jail::build(plan, &|_: &Verdict| Ok(())).await.map_err(|error| match error {
        Error::NoSandbox(_) => error,
        _ => Error::NoSandbox(error.to_string()),
    })?;
    jail.wait().await.map(drop).map_err(Error::Lost)
}

/// Builds an empty sandbox first, since a host may forbid what its kernel offers.
pub async fn capabilities() -> Result<Capabilities, Error> {
    probe().await?;
    Kernel::get().map(Kernel::capabilities)
}

fn first_steps() -> Vec<Step> {
    let to_itself = |id: u32| format!("{id} {id} 1");
    let (users, groups) = (to_itself(geteuid().as_raw()), to_itself(getegid().as_raw()));
    vec![Step::Identity { users, groups }, Step::Loopback]
}

impl Program {
    fn new(path: &Path, launch: &Launch) -> io::Result<Self> {
        let assignments = launch.env.iter().map(|(name, value)| {
            c_string(OsString::from_iter([name.as_ref(), "=".as_ref(), value.as_os_str()]))
        });
        Ok(Self {
            path: c_string(path)?,
            argv: Strings::new(launch.argv.iter().map(c_string).collect::<Result<_, _>>()?),
            env: Strings::new(assignments.collect::<Result<_, _>>()?),
        })
    }
}
