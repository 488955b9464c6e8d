//! A server that is a child process.

use std::{
    collections::{BTreeMap, HashMap},
    env, io,
    path::PathBuf,
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use async_trait::async_trait;
use onceward_core::Digest;
use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command},
    sync::{mpsc, oneshot},
    time::{Instant, timeout, timeout_at},
};

use super::link::{Fault, Inbox, Link, MAX_MESSAGE_BYTES, request_id};
use crate::secrets::Secrets;

/// All that a program inherits, so that it never sees the node's secrets.
const INHERITED: [&str; 9] =
    ["PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "TZ", "TMPDIR"];
/// An oversized line is read this far to learn whose reply it is, so that it fails that call alone.
const MAX_LINE_BYTES: u64 = 64 << 20;
const MAX_QUEUED_LINES: usize = 16;
/// Leads the program's process group. Its input closes however the node ends, even by SIGKILL; the
/// program, whose input closes too, has two seconds to leave by itself.
const WARDEN: &str = "read -r _; sleep 2; kill -s KILL 0";

pub struct Program {
    pub program: String,
    pub arguments: Vec<String>,
    /// Where it runs, and where a relative path to it starts.
    pub folder: PathBuf,
    pub env: BTreeMap<String, String>,
    pub secret_env: BTreeMap<String, SecretString>,
}

impl Program {
    /// People put passwords in arguments, so only a digest of them is shown.
    pub(super) fn endpoint(&self) -> String {
        let settings = Digest::of("onceward/program/v1", &(&self.arguments, &self.env));
        format!("stdio:{}#{settings}", self.program)
    }

    pub(super) fn secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        self.secret_env.values().for_each(|value| secrets.add_variable(value.expose_secret()));
        secrets
    }

    pub(super) fn start(&self, inbox: Inbox) -> Result<Arc<dyn Link>, Fault> {
        let unstarted = |name, error| Fault::NotSent(format!("cannot start {name}: {error}"));
        let warden = clean("/bin/sh".into(), 0).args(["-c", WARDEN]).stdout(Stdio::null()).spawn();
        let warden = warden.map_err(|error| unstarted("/bin/sh", error))?;
        let (child, input, output) =
            self.spawn_beside(&warden).map_err(|error| unstarted(&self.program, error))?;

        let (queue, queued) = mpsc::channel(MAX_QUEUED_LINES);
        let calls = Arc::new(Mutex::new(Calls::default()));
        tokio::spawn(write_lines(input, queued, inbox.clone(), calls.clone()));
        tokio::spawn(read_lines(output, child, inbox, calls.clone()));
        Ok(Arc::new(Pipes { queue, calls, _warden: warden }))
    }

    fn spawn_beside(&self, warden: &Child) -> io::Result<(Child, ChildStdin, ChildStdout)> {
        let group = warden.id().and_then(|id| id.try_into().ok());
        let group = group.ok_or_else(|| io::Error::other("its process group is gone"))?;
        let is_path = self.program.contains('/');
        let path = if is_path { self.folder.join(&self.program) } else { (&self.program).into() };
        let secrets = self.secret_env.iter().map(|(name, value)| (name, value.expose_secret()));
        let mut child = (clean(path, group).args(&self.arguments).current_dir(&self.folder))
            .envs(&self.env)
            .envs(secrets)
            .stdout(Stdio::piped())
            .spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.ok_or_else(|| io::Error::other("it has no pipes"))?;
        Ok((child, input, output))
    }
}

/// Standard error is discarded, since a server may print its secrets there.
fn clean(program: PathBuf, group: i32) -> Command {
    let inherited = INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?)));
    let mut command = Command::new(program);
    command.env_clear().envs(inherited).process_group(group);
    command.stdin(Stdio::piped()).stderr(Stdio::null());
    command
}

/// Dropping it ends the program.
struct Pipes {
    queue: mpsc::Sender<Line>,
    calls: Arc<Mutex<Calls>>,
    _warden: Child,
}

struct Line {
    request: Option<u64>,
    text: String,
}

#[derive(Default)]
struct Calls {
    waiting: HashMap<u64, Waiter>,
    /// Why no more replies will come.
    ended: Option<Fault>,
}

struct Waiter {
    reply: oneshot::Sender<Result<Value, Fault>>,
    /// Set before its first byte is written, which happens only while it is still waiting.
    is_begun: bool,
    /// Whether an unreadable line, which may have been its reply, has gone by.
    saw_garbage: bool,
}

impl Calls {
    /// False if the request has given up, and must not be written.
    fn begin(&mut self, id: u64) -> bool {
        self.waiting.get_mut(&id).map(|waiter| waiter.is_begun = true).is_some()
    }

    fn answer(&mut self, id: u64, reply: Result<Value, Fault>) {
        if let Some(waiter) = self.waiting.remove(&id) {
            _ = waiter.reply.send(reply);
        }
    }
}

#[async_trait]
impl Link for Pipes {
    async fn exchange(&self, message: &Value, deadline: Instant) -> Result<Option<Value>, Fault> {
        let (request, (reply, replied)) = (request_id(message), oneshot::channel());
        {
            let mut calls = self.calls.lock();
            if let Some(fault) = &calls.ended {
                return Err(Fault::NotSent(fault.to_string()));
            }
            let waiter = Waiter { reply, is_begun: false, saw_garbage: false };
            calls.waiting.extend(request.map(|id| (id, waiter)));
        }
        // The writer lasts as long as the queue.
        let line = Line { request, text: format!("{message}\n") };
        _ = timeout_at(deadline, self.queue.send(line)).await;
        let Some(id) = request else { return Ok(None) };
        if let Ok(Ok(reply)) = timeout_at(deadline, replied).await {
            return reply.map(Some);
        }
        match self.calls.lock().waiting.remove(&id) {
            Some(Waiter { is_begun: false, .. }) => {
                Err(Fault::NotSent("the program is not reading its input".into()))
            }
            Some(Waiter { saw_garbage: true, .. }) => Err(Fault::Malformed("is not JSON-RPC")),
            _ => Err(Fault::Timeout),
        }
    }
}

/// In a task of its own, so that a call which gives up cannot leave half a line.
async fn write_lines(
    mut input: ChildStdin,
    mut queued: mpsc::Receiver<Line>,
    inbox: Inbox,
    calls: Arc<Mutex<Calls>>,
) {
    while let Some(Line { request, text }) = queued.recv().await {
        if request.is_some_and(|id| !calls.lock().begin(id)) {
            continue;
        }
        let mut unwritten = text.as_bytes();
        if let (Err(_), Some(id)) = (input.write_all_buf(&mut unwritten).await, request) {
            inbox.outdate();
            let fault = if unwritten.len() == text.len() { Fault::NotSent } else { Fault::Lost };
            calls.lock().answer(id, Err(fault("the program exited or closed its input".into())));
        }
    }
}

async fn read_lines(output: ChildStdout, mut child: Child, inbox: Inbox, calls: Arc<Mutex<Calls>>) {
    let mut output = BufReader::with_capacity(1 << 16, output);
    let fault = loop {
        let (mut line, mut bounded) = (Vec::new(), (&mut output).take(MAX_LINE_BYTES));
        match bounded.read_until(b'\n', &mut line).await {
            _ if bounded.limit() == 0 => break Fault::TooLarge,
            Ok(1..) if line.trim_ascii().is_empty() => {}
            Ok(1..) => deliver(&line, &inbox, &calls),
            _ => break Fault::Lost(how_it_ended(&mut child).await),
        }
    };
    inbox.outdate();
    let mut calls = calls.lock();
    for (_, Waiter { reply, is_begun, .. }) in calls.waiting.drain() {
        _ = reply.send(Err(if is_begun {
            fault.clone()
        } else {
            Fault::NotSent(fault.to_string())
        }));
    }
    calls.ended = Some(fault);
}

async fn how_it_ended(child: &mut Child) -> String {
    match timeout(Duration::from_millis(200), child.wait()).await {
        Ok(Ok(status)) => format!("the program ended ({status})"),
        _ => "the program closed its output".into(),
    }
}

/// Servers do print their logs among their replies, so an unreadable line fails nobody at once.
fn deliver(line: &[u8], inbox: &Inbox, calls: &Mutex<Calls>) {
    #[derive(Deserialize)]
    struct Addressed {
        id: u64,
    }

    let addressed = || serde_json::from_slice(line).ok().map(|Addressed { id }| id);
    let (id, reply) = match (line.len() <= MAX_MESSAGE_BYTES).then(|| serde_json::from_slice(line))
    {
        None => (addressed(), Err(Fault::TooLarge)),
        Some(Err(_)) => (addressed(), Err(Fault::Malformed("cannot be read as JSON"))),
        Some(Ok(message)) => match inbox.sift(message) {
            Some(reply) => (reply.get("id").and_then(Value::as_u64), Ok(reply)),
            None => return,
        },
    };
    match id {
        Some(id) => calls.lock().answer(id, reply),
        None => calls.lock().waiting.values_mut().for_each(|waiter| waiter.saw_garbage = true),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Makes two calls to `script`, of which the first is too long to fit in its pipe.
    async fn two_calls(script: &str, limit: Duration) -> [Fault; 2] {
        let program = Program {
            program: "sh".into(),
            arguments: vec!["-c".into(), script.into()],
            folder: env::temp_dir(),
            env: BTreeMap::new(),
            secret_env: BTreeMap::new(),
        };
        let inbox = Inbox { messages: mpsc::channel(1).0, is_outdated: Arc::default() };
        let (link, deadline) = (program.start(inbox).unwrap(), Instant::now() + limit);
        let call = async |id: u64, bytes| {
            let message = json!({ "id": id, "method": "tools/call", "params": "x".repeat(bytes) });
            link.exchange(&message, deadline).await.unwrap_err()
        };
        tokio::join!(call(1, 2 << 20), call(2, 1)).into()
    }

    #[tokio::test]
    async fn a_call_that_never_left_the_queue_was_not_sent() {
        let stalled = two_calls("exec sleep 60", Duration::from_secs(1)).await;
        assert!(matches!(stalled, [Fault::Timeout, Fault::NotSent(_)]), "{stalled:?}");

        let mute = two_calls("head -c 1 >&2; exec sleep 60 >&-", Duration::from_secs(30)).await;
        assert!(matches!(mute, [Fault::Lost(_), Fault::NotSent(_)]), "{mute:?}");
    }
}
