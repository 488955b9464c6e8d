//! The process sink: it judges a command, and starts it inside the operating system's boundary.

mod direct;
mod output;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::sync::Arc;
use std::{env, io};

use tokio::net::unix::pipe;

use self::direct::Direct;
pub use self::output::{Capture, Output};
use crate::files::{FileError, Files};
use crate::os::{self, Jail, Launch};
use crate::{Boundary, Refusal, SinkError, Witness};

/// Starts child processes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Launcher {
    /// Inside the operating system's boundary, or not at all.
    #[default]
    Confined,
    /// The operator has opted out. The command is still judged and its environment is still clean,
    /// but nothing holds the process to the permits.
    Unconfined,
}

#[derive(Clone, Debug)]
pub enum Program {
    Argv(Vec<String>),
    /// A line for `/bin/sh -c`.
    Shell(String),
}

#[derive(Clone, Debug)]
pub struct Command {
    pub program: Program,
    /// As the user wrote it; the start directory if there is none. It grants nothing.
    pub cwd: Option<String>,
    /// Set over the inherited variables. See [`Boundary::environment`].
    pub env: Vec<(String, String)>,
}

/// A program that has started, and the other ends of its standard streams.
pub struct Child {
    pub stdin: pipe::Sender,
    pub stdout: pipe::Receiver,
    pub stderr: pipe::Receiver,
    pub tree: Tree,
}

/// A program and all that it started. They end when the program does, or when this is dropped.
pub struct Tree(Held);

enum Held {
    Jail(Jail),
    Direct(Direct),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Sink(#[from] SinkError),
    /// This machine cannot confine a process. Nothing was started.
    #[error("no sandbox is available: {0}")]
    NoSandbox(String),
    /// Nothing was started.
    #[error("cannot {action}: {source}")]
    Start { action: String, source: io::Error },
    #[error("the process wrote more than {limit} bytes to its {stream}, and was ended")]
    TooMuchOutput { stream: &'static str, limit: usize },
    #[error("lost track of the process: {0}")]
    Lost(io::Error),
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Sink(refusal.into())
    }
}

impl Error {
    pub(crate) fn cannot(action: impl Into<String>, source: impl Into<io::Error>) -> Self {
        Self::Start { action: action.into(), source: source.into() }
    }
}

impl Launcher {
    /// Its name in a trace.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Confined => "landlock",
            Self::Unconfined => "noop",
        }
    }

    /// Builds an empty sandbox, to learn before a run whether its processes could start.
    pub async fn probe(self) -> Result<(), Error> {
        match self {
            Self::Confined => os::probe().await,
            Self::Unconfined => Ok(()),
        }
    }

    /// Judges the command and starts it. `witness` also takes down each connection that it asks for.
    pub async fn spawn(
        self,
        boundary: &Boundary,
        witness: Arc<dyn Witness>,
        command: &Command,
    ) -> Result<Child, Error> {
        let (tree, stdin, stdout, stderr) = self.start(boundary, witness, command, false).await?;
        Ok(Child { stdin, stdout, stderr, tree })
    }

    /// With `merged`, the standard error goes down the standard output's pipe.
    async fn start(
        self,
        boundary: &Boundary,
        witness: Arc<dyn Witness>,
        command: &Command,
        merged: bool,
    ) -> Result<(Tree, pipe::Sender, pipe::Receiver, pipe::Receiver), Error> {
        let mut launch = command.judge(boundary, &*witness)?;
        let failed = |error| Error::cannot("make pipes for the process", error);
        let (input, stdin) = io::pipe().map_err(failed)?;
        let (stdout, output) = io::pipe().map_err(failed)?;
        let (stderr, errors) = io::pipe().map_err(failed)?;
        let errors = if merged { output.try_clone().map_err(failed)? } else { errors };
        let stdin = pipe::Sender::from_owned_fd(stdin.into()).map_err(failed)?;
        let stdout = pipe::Receiver::from_owned_fd(stdout.into()).map_err(failed)?;
        let stderr = pipe::Receiver::from_owned_fd(stderr.into()).map_err(failed)?;
        let streams = [input.into(), output.into(), errors.into()];

        let held = match self {
            Self::Confined => {
                launch.own_tmpdir = command.env.iter().any(|(name, _)| name == "TMPDIR");
                Held::Jail(Jail::piped(boundary, witness, launch, streams).await?)
            }
            Self::Unconfined => Held::Direct(Direct::start(launch, streams)?),
        };
        Ok((Tree(held), stdin, stdout, stderr))
    }
}

impl Command {
    pub fn new(program: Program) -> Self {
        Self { program, cwd: None, env: Vec::new() }
    }

    fn judge(&self, boundary: &Boundary, witness: &dyn Witness) -> Result<Launch, Error> {
        let (verdict, argv) = match &self.program {
            Program::Argv(argv) => {
                (boundary.judge_argv(argv), argv.iter().map(Into::into).collect())
            }
            Program::Shell(line) => {
                (boundary.judge_shell(line), ["/bin/sh", "-c", line].map(OsString::from).into())
            }
        };
        verdict.enforce(witness)?;
        let env: BTreeMap<_, _> =
            boundary.environment(|name| env::var_os(name), self.env.clone(), witness)?;
        Ok(Launch { argv, env, cwd: self.directory(boundary, witness)?, own_tmpdir: false })
    }

    fn directory(&self, boundary: &Boundary, witness: &dyn Witness) -> Result<PathBuf, Error> {
        let Some(cwd) = &self.cwd else { return Ok(boundary.start().to_owned()) };
        Files::new(boundary, witness).enter(&boundary.locate(cwd)).map_err(|error| match error {
            FileError::Sink(error) => error.into(),
            FileError::Io { cause, .. } => Error::cannot(format!("enter `{cwd}`"), cause),
        })
    }
}

impl Tree {
    /// How the program ended. By then nothing that it started is left. Safe to cancel.
    pub async fn wait(&mut self) -> Result<ExitStatus, Error> {
        match &mut self.0 {
            Held::Jail(jail) => jail.wait().await,
            Held::Direct(direct) => direct.wait().await,
        }
        .map_err(Error::Lost)
    }
}
