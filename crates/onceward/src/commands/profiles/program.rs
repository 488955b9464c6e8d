//! One run of a worker's program, in a process group of its own.

use std::{
    ffi::OsString,
    io,
    process::{ExitStatus, Stdio},
    time::Duration,
};

use onceward_core::{json, profiles::wire::Assignment};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::{Child, ChildStdout, Command},
    task::JoinHandle,
    time::timeout,
};

use crate::commands::session::LEASE_VARIABLES;

/// However it is escaped, this fits a request.
const MAX_RESULT_BYTES: usize = 32 * 1024;
/// Between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(10);
/// A process that has left the group may hold the output open for good.
const LAST_WORDS: Duration = Duration::from_secs(2);

pub(super) struct Program {
    child: Child,
    group: Option<Pid>,
    output: JoinHandle<Vec<u8>>,
}

impl Program {
    /// Its token is the lease's proof, so it can do nothing once the lease is over.
    pub(super) fn start(argv: &[OsString], assignment: &Assignment) -> io::Result<Self> {
        let (name, arguments) = argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let Assignment { task_id, epoch, proof, input, checkpoint, .. } = assignment;
        let resume = checkpoint.as_ref().and_then(|it| it.progress.resume.clone());
        let told = [task_id.to_string(), epoch.to_string(), resume.unwrap_or_default()];
        let mut child = Command::new(name)
            .args(arguments)
            .envs(LEASE_VARIABLES.into_iter().zip(told))
            .env("ONCEWARD_TOKEN", proof)
            .env_remove("ONCEWARD_TOKEN_FILE")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .process_group(0)
            .spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            let line = format!("{input}\n");
            // It need not read its input.
            tokio::spawn(async move { stdin.write_all(line.as_bytes()).await });
        }
        let group = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        Ok(Self { output: tokio::spawn(tail(child.stdout.take())), child, group })
    }

    pub(super) async fn exited(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    pub(super) async fn stop(mut self) {
        self.signal(Signal::TERM);
        _ = timeout(GRACE, self.exited()).await;
        self.signal(Signal::KILL);
    }

    /// Ends what it left running, and gives its output: as JSON if it is that, or else as text.
    pub(super) async fn result(mut self) -> Value {
        self.signal(Signal::KILL);
        let output = timeout(LAST_WORDS, &mut self.output).await.ok().and_then(Result::ok);
        let output = output.unwrap_or_default();
        match output.trim_ascii() {
            [] => Value::Null,
            // It is read inside a list, so that it is not too deep for the request that carries it.
            said => json::parse(&[b"[", said, b"]"].concat())
                .map_or_else(|_| String::from_utf8_lossy(said).into(), |[result]: [_; 1]| result),
        }
    }

    fn signal(&self, signal: Signal) {
        // This fails only if none of them is left.
        _ = self.group.map(|group| kill_process_group(group, signal));
    }
}

async fn tail(stdout: Option<ChildStdout>) -> Vec<u8> {
    let (mut kept, Some(mut stdout)) = (Vec::new(), stdout) else { return Vec::new() };
    while stdout.read_buf(&mut kept).await.is_ok_and(|count| count > 0) {
        kept.drain(..kept.len().saturating_sub(MAX_RESULT_BYTES));
    }
    kept
}
