//! A server that is a child process, inside the workflow's own boundary.

use std::collections::VecDeque;
use std::fmt::Display;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::net::unix::pipe;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::config::Program;
use super::{Caller, McpError};
use crate::permits::PathGlob;
use crate::process::{self, Child, Command, Tree};
use crate::{Boundary, Layer, Plane, Verdict, Witness};

/// How long a program has to leave once its input has closed.
const GRACE: Duration = Duration::from_secs(2);
/// How much of the standard error is kept, to say why a program failed.
const LAST_LINES: usize = 12;
const MAX_LINE_BYTES: u64 = 1024;

/// Dropping it kills the program.
pub(super) struct Running {
    tree: Tree,
    last_words: AbortOnDropHandle<String>,
}

/// A program outlives the task that started it, so its connections are put down to its latest caller.
pub(super) struct LatestCaller(pub(super) Mutex<Arc<dyn Witness>>);

impl Witness for LatestCaller {
    fn record(&self, verdict: &Verdict) -> io::Result<()> {
        let witness = Arc::clone(&self.0.lock());
        if verdict.is_allowed() && (verdict.plane, verdict.layer) == (Plane::Exec, Layer::Sink) {
            return witness.record(&by_operator(Plane::Exec, &verdict.gate, "starts"));
        }
        witness.record(verdict)
    }
}

/// The trace must not credit the workflow's permits with what they do not grant.
fn by_operator(plane: Plane, gate: &dyn Display, verb: &str) -> Verdict {
    Verdict::allow(plane, gate, format!("the MCP configuration {verb} `{gate}`"))
}

impl Program {
    pub(super) async fn start(
        &self,
        caller: &Caller<'_>,
        witness: Arc<LatestCaller>,
    ) -> Result<(Running, pipe::Receiver, pipe::Sender), McpError> {
        let code: Vec<_> = self.read.iter().cloned().chain(self.script(caller.boundary)).collect();
        for grant in &code {
            by_operator(Plane::Fs, grant, "lets its server read").enforce(&*witness)?;
        }
        let boundary = caller.boundary.for_server(&code);
        let program = process::Program::Argv(self.argv.clone());
        let command = Command { program, cwd: self.cwd.clone(), env: self.env.clone() };
        match caller.launcher.spawn(&boundary, witness, &command).await {
            Ok(Child { stdin, stdout, stderr, tree }) => {
                let last_words = AbortOnDropHandle::new(tokio::spawn(last_lines(stderr)));
                Ok((Running { tree, last_words }, stdout, stdin))
            }
            Err(process::Error::Sink(error)) => Err(error.into()),
            Err(error) => Err(McpError::Unreachable(error.to_string())),
        }
    }

    /// The first argument, if it is a file: what an interpreter is to run.
    fn script(&self, caller: &Boundary) -> Option<PathGlob> {
        let argument = self.argv.get(1)?;
        let location = match &self.cwd {
            Some(cwd) if !argument.starts_with('/') => caller.locate(cwd).join(argument),
            _ => caller.locate(argument),
        };
        let is_file = caller.absolute(&location).symlink_metadata().is_ok_and(|it| it.is_file());
        is_file.then(|| PathGlob::exactly(location))
    }
}

impl Running {
    /// Waits a moment for the program to end, and says how it did.
    pub(super) async fn ending(mut self) -> Option<String> {
        let status = timeout(GRACE, self.tree.wait()).await.ok()?.ok()?;
        let said = timeout(GRACE, self.last_words).await.ok()?.ok()?;
        let colon = if said.is_empty() { "" } else { ": " };
        Some(format!("the program ended ({status}){colon}{said}"))
    }
}

/// Reads to the end, so that the program never waits on a full pipe. A line that is too long is
/// left out whole, since a secret that is cut in two would escape masking.
async fn last_lines(stream: pipe::Receiver) -> String {
    let (mut stream, mut lines, mut is_fresh) = (BufReader::new(stream), VecDeque::new(), true);
    loop {
        let mut line = Vec::new();
        let Ok(1..) = (&mut stream).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await else {
            return String::from_iter(lines).trim().to_owned();
        };
        let is_ended = line.ends_with(b"\n") || (line.len() as u64) < MAX_LINE_BYTES;
        if std::mem::replace(&mut is_fresh, is_ended) && is_ended {
            lines.push_back(String::from_utf8_lossy(&line).into_owned());
            lines.drain(..lines.len().saturating_sub(LAST_LINES));
        }
    }
}
