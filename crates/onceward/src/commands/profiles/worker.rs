//! `onceward worker`: leases tasks, keeps each lease alive while its program runs, and reports.

use std::{
    env,
    ffi::OsString,
    io,
    path::PathBuf,
    process::{ExitCode, ExitStatus},
    time::Duration,
};

use clap::Args;
use onceward_client::{Client, Error};
use onceward_core::{
    Code, Span,
    profiles::{
        task::{Task, TaskStatus},
        wire::{
            Assignment, Completion, DEFAULT_LEASE, LeaseRenewal, LeaseRequest, ProfileFilter,
            Setback,
        },
    },
};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, sleep_until, timeout_at};

use super::{program::Program, task::headline};
use crate::{
    commands::{
        input,
        output::{Console, Exit, Failure, Outcome, Report, Text, Tone},
        session::{connect, token},
    },
    interrupts::Interrupts,
    workflow::load_valid,
};

const LONG_POLL: Duration = Duration::from_secs(20);
const PAUSE: Duration = Duration::from_millis(500);
const MAX_QUOTED_BYTES: usize = 2048;
const AFTER_HELP: &str = "\
The program gets the task's input as JSON on standard input, and:
  ONCEWARD_TOKEN   The lease's proof, with which it acts in the task's name
  ONCEWARD_TASK    The task's id
  ONCEWARD_EPOCH   The attempt, from 1
  ONCEWARD_RESUME  What the last checkpoint gave as --resume

Exit code 0 completes the task, with standard output as its result. 3 fails it with
OPERATION_REFUSED, 4 with LEFT_WAITING, 5 with OUTCOME_UNKNOWN, and any other with WORKER_FAILED,
which alone is retried.

A first SIGTERM or interrupt lets the task at hand finish. A second hands it back.";

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Worker {
    /// The queue to take tasks from
    #[arg(long, value_parser = input::id)]
    queue: String,
    /// How long a task stays with this worker if it stops renewing, from 1s to 15m
    #[arg(long, value_name = "DURATION", default_value_t = DEFAULT_LEASE, value_parser = lease)]
    lease: Span,
    /// Exit once all your tasks in the queue have settled, instead of waiting for more
    #[arg(long)]
    drain: bool,
    /// Run this workflow, with the task's input as its inputs
    #[arg(long, value_name = "FILE", conflicts_with = "command")]
    workflow: Option<PathBuf>,
    /// Read your token from this file
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    #[command(flatten)]
    console: Console,
    /// The program and its arguments
    #[arg(required_unless_present = "workflow", trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// A shorter one would lapse before it is renewed, and use up every task's attempts.
fn lease(text: &str) -> Result<Span, String> {
    let span = text.parse::<Span>().map_err(|why| why.to_string())?;
    (span >= Span::seconds(1)).then_some(span).ok_or_else(|| "at least 1s".into())
}

/// What there is to tell the server of an attempt.
enum Ending {
    Completed(Value),
    Failed(&'static str, String),
}

impl Worker {
    pub(super) async fn run(self) -> ExitCode {
        // A file that cannot run would fail every task in the queue.
        if let Some(Err(exit)) = self.workflow.as_deref().map(|file| load_valid(file, false)) {
            return exit;
        }
        self.console.finish(self.work().await)
    }

    async fn work(&self) -> Outcome {
        let unable =
            |error: io::Error| Failure::failed("NOT_STARTED", error.to_string(), "Run it again.");
        let argv = match &self.workflow {
            None => self.command.clone(),
            Some(file) => {
                let own = env::current_exe().map_err(unable)?.into();
                vec![own, "run".into(), "--vars=-".into(), "--".into(), file.into()]
            }
        };
        let console = self.console;
        let notice = move || {
            console
                .progress(&Text::saying(Tone::Caution, "Stopping once the task at hand is done."));
        };
        let (interrupts, mut attempts) = (Interrupts::listen(notice).map_err(unable)?, 0);
        while let Some(next) = interrupts.stop.run_until_cancelled(self.next_task()).await {
            let Some(assignment) = next? else { break };
            attempts += 1;
            self.attempt(&argv, &assignment, &interrupts).await?;
        }
        Ok(Report::new(&json!({ "attempts": attempts }), Text::default(), Exit::Done))
    }

    /// Waits through an outage or a freeze. The token is read for each try, as it may be rotated.
    async fn next_task(&self) -> Result<Option<Assignment>, Failure> {
        let request = LeaseRequest { duration: Some(self.lease), task_id: None };
        let (wait, mut is_waiting) = (if self.drain { Duration::ZERO } else { LONG_POLL }, false);
        loop {
            let client = connect(Some(&token(self.token_file.as_deref())?))?;
            match client.lease(&self.queue, &request, wait).await {
                Ok(None) if !self.drain || self.has_work_left(&client).await? => is_waiting = false,
                Ok(leased) => return Ok(leased),
                Err(error) if !self.drain && (error.is_transient() || error.is(Code::Frozen)) => {
                    if !std::mem::replace(&mut is_waiting, true) {
                        self.console.progress(&Text::saying(Tone::Caution, &error));
                    }
                }
                Err(error) => return Err(error.into()),
            }
            sleep(PAUSE).await;
        }
    }

    /// Whether a task that is backing off, or leased by a worker that may be dead, could come to it.
    async fn has_work_left(&self, client: &Client) -> Result<bool, Failure> {
        let name = client.me().await?.name;
        for status in [TaskStatus::Leased, TaskStatus::Queued] {
            let (status, queue) = (Some(status.to_string()), Some(self.queue.clone()));
            let mut filter = ProfileFilter { status, queue, ..<_>::default() };
            loop {
                let page = client.tasks(&filter).await?;
                if page.items.iter().any(|task| task.check_worker(&name).is_ok()) {
                    return Ok(true);
                } else if page.next_cursor.is_none() {
                    break;
                }
                filter.cursor = page.items.last().map(|task| task.id);
            }
        }
        Ok(false)
    }

    /// Fails only if the program cannot be started, since that would use up every task's attempts.
    async fn attempt(
        &self,
        argv: &[OsString],
        assignment: &Assignment,
        interrupts: &Interrupts,
    ) -> Result<(), Failure> {
        let Assignment { task_id, epoch, proof, .. } = assignment;
        self.console
            .progress(&Text::saying(Tone::Plain, format!("Task {task_id}, attempt {epoch}")));
        let lease = Held { client: connect(Some(proof))?, assignment, duration: self.lease };
        let mut program = match Program::start(argv, assignment) {
            Ok(program) => program,
            Err(error) => {
                let why = format!("the program cannot be started: {error}");
                self.show(lease.report(Ending::Failed("WORKER_FAILED", why.clone())).await);
                return Err(Failure::failed("NOT_STARTED", why, "Check the command and PATH."));
            }
        };
        let ending = tokio::select! {
            status = program.exited() => Ok(Ending::of(status, program.result().await)),
            lost = lease.keep() => {
                program.stop().await;
                Err(lost)
            }
            () = interrupts.abort.cancelled() => {
                program.stop().await;
                Ok(Ending::Failed("WORKER_STOPPED", "the worker was told to stop".into()))
            }
        };
        if let Ok(Ending::Failed(code, message)) = &ending {
            self.console.progress(&Text::saying(Tone::Caution, format!("{code}: {message}")));
        }
        self.show(async { lease.report(ending?).await }.await);
        Ok(())
    }

    fn show(&self, reported: Result<Task, String>) {
        let over = |why| Text::saying(Tone::Caution, format!("The lease is over: {why}"));
        self.console.progress(&reported.map_or_else(over, |task| headline(&task)));
    }
}

impl Ending {
    fn of(status: io::Result<ExitStatus>, result: Value) -> Self {
        let code = match status.as_ref().ok().and_then(ExitStatus::code) {
            Some(0) => return Self::Completed(result),
            Some(3) => "OPERATION_REFUSED",
            Some(4) => "LEFT_WAITING",
            Some(5) => "OUTCOME_UNKNOWN",
            _ => "WORKER_FAILED",
        };
        let how = status.map_or_else(|error| error.to_string(), |status| status.to_string());
        let said = match result {
            Value::Null => String::new(),
            Value::String(text) => format!(": {}", last_words(&text)),
            other => format!(": {}", last_words(&other.to_string())),
        };
        Self::Failed(code, format!("the program ended with {how}{said}"))
    }
}

fn last_words(output: &str) -> &str {
    let start = output.ceil_char_boundary(output.len().saturating_sub(MAX_QUOTED_BYTES));
    output.get(start..).unwrap_or_default()
}

/// A lease, and a client that calls with its proof. Each error says why the lease is over.
struct Held<'a> {
    client: Client,
    assignment: &'a Assignment,
    duration: Span,
}

impl Held<'_> {
    async fn keep(&self) -> String {
        let said = LeaseRenewal { duration: Some(self.duration), ..LeaseRenewal::default() };
        let mut renewed = Instant::now();
        loop {
            sleep_until(renewed + self.duration.duration() / 3).await;
            let renew = async || self.client.renew_lease(self.assignment.task_id, &said).await;
            renewed = Instant::now();
            if let Err(why) = self.insist(renew).await {
                return why;
            }
        }
    }

    async fn report(&self, ending: Ending) -> Result<Task, String> {
        let id = self.assignment.task_id;
        match ending {
            Ending::Completed(result) => {
                let said = Completion { result, ..Completion::default() };
                self.insist(async || self.client.complete_task(id, &said).await).await
            }
            Ending::Failed(code, message) => {
                let said = Setback {
                    code: Some(code.into()),
                    message: Some(message),
                    ..Setback::default()
                };
                self.insist(async || self.client.fail_attempt(id, &said).await).await
            }
        }
    }

    /// Tries until the server answers, or the lease cannot be live any more.
    async fn insist(&self, call: impl AsyncFn() -> Result<Task, Error>) -> Result<Task, String> {
        let tries = async {
            loop {
                match call().await {
                    Err(error) if error.is_transient() => sleep(PAUSE).await,
                    answer => return answer.map_err(|error| error.to_string()),
                }
            }
        };
        let answer = timeout_at(Instant::now() + self.duration.duration(), tries).await;
        answer.unwrap_or_else(|_| Err("the server did not answer in time".into()))
    }
}
