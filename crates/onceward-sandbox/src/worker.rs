//! Child processes for computing that a file's author controls. A thread cannot be stopped when it
//! runs too long, and takes the whole program with it when it runs out of memory or stack.
//!
//! A request and its reply are one line each.

use std::{
    ffi::OsString,
    io::{self, Write},
    num::NonZeroUsize,
    path::PathBuf,
    process::{self, ExitCode, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use parking_lot::Mutex;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command},
    sync::Semaphore,
    time::timeout,
};

/// Processes that run [`serve`]: started when needed, at most one for each core, and used again.
pub struct Workers {
    program: PathBuf,
    arguments: Vec<OsString>,
    idle: Mutex<Vec<Worker>>,
    turns: Semaphore,
}

#[derive(Debug)]
pub enum WorkerError {
    NotStarted(io::Error),
    TimedOut,
    /// As it does when it runs out of memory or stack.
    Died,
}

impl Workers {
    pub fn new(program: PathBuf, arguments: Vec<OsString>) -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Self { program, arguments, idle: Mutex::default(), turns: Semaphore::new(cores) }
    }

    /// The wait for a free worker does not count against `patience`. Dropping the future kills the
    /// worker.
    pub async fn ask(&self, request: &str, patience: Duration) -> Result<String, WorkerError> {
        let _turn = self.turns.acquire().await;
        let idle = self.idle.lock().pop();
        let mut worker = idle.map_or_else(|| self.start(), Ok).map_err(WorkerError::NotStarted)?;
        let reply = timeout(patience, worker.ask(request)).await;
        let reply = reply.map_err(|_| WorkerError::TimedOut)?.ok_or(WorkerError::Died)?;
        self.idle.lock().push(worker);
        Ok(reply)
    }

    fn start(&self) -> io::Result<Worker> {
        let mut process = Command::new(&self.program)
            .args(&self.arguments)
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            // Out of Ctrl-C's reach, because cleanup tasks run after it.
            .process_group(0)
            .kill_on_drop(true)
            .spawn()?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (requests, replies) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Worker { requests, replies: BufReader::new(replies), _process: process })
    }
}

struct Worker {
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    _process: Child,
}

impl Worker {
    async fn ask(&mut self, request: &str) -> Option<String> {
        self.requests.write_all(request.as_bytes()).await.ok()?;
        self.requests.write_all(b"\n").await.ok()?;
        let mut reply = String::new();
        self.replies.read_line(&mut reply).await.ok()?;
        (reply.pop() == Some('\n')).then_some(reply)
    }
}

/// The worker's side: answers each line of standard input, within `memory_bytes` of address space.
pub fn serve(memory_bytes: u64, answer: impl Fn(&str) -> String) -> ExitCode {
    if lower(Resource::As, memory_bytes).and(lower(Resource::Core, 0)).is_err() {
        return ExitCode::FAILURE;
    }
    // Input ends when the parent does, and that must also end an answer that never would.
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        _ = io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line));
        process::exit(0)
    });
    let answered = requests.iter().try_for_each(|line| writeln!(io::stdout(), "{}", answer(&line)));
    answered.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn lower(resource: Resource, most: u64) -> rustix::io::Result<()> {
    let limit = Some(getrlimit(resource).current.map_or(most, |current| current.min(most)));
    setrlimit(resource, Rlimit { current: limit, maximum: limit })
}
