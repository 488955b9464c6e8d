//! Queuing and following tasks, and what a worker's program says of its own.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use clap::{Args, Subcommand};
use onceward_core::{
    Digest, Uuid,
    profiles::{
        task::{Task, TaskRequest, TaskStatus},
        wire::{CheckpointRequest, ProfileFilter, Setback},
    },
    scope::Input,
};
use serde_json::{Value, json};

use super::{List, One, grant_to_lend, request};
use crate::commands::{
    describe::{join, moment, relative},
    follow::MOMENT,
    input::{self, Document},
    output::{Exit, Failure, Outcome, Report, Text, Tone},
    paging::listing,
    session::{Remote, Session, TASK},
};

#[derive(Subcommand)]
pub(crate) enum TaskCommand {
    /// Queue a task
    Create(Remote<Create>),
    /// Show a task
    Show(Remote<Show>),
    /// List tasks, newest first
    List(Remote<ListTasks>),
    /// Cancel a task; nothing more is claimed in its name
    Cancel(Remote<One>),
    /// As a worker's program, record progress that a successor can go on from
    Checkpoint(Remote<Checkpoint>),
    /// As a worker's program, end this attempt with a code of your own
    Fail(Remote<Fail>),
}

#[derive(Args)]
pub(crate) struct Create {
    /// The queue that its workers take from
    #[arg(long, value_parser = input::id, required_unless_present = "file")]
    queue: Option<String>,
    /// One input field: FIELD=TEXT is always a string, and FIELD:=JSON is any value
    #[arg(long, value_name = "FIELD=TEXT", value_parser = input::typed_pair)]
    input: Vec<(String, Value)>,
    /// Who may lease it; repeat for more [default: the grant's holder]
    #[arg(long, value_name = "NAME")]
    worker: Vec<String>,
    /// The grant that its operations and price come out of [default: your only one]
    #[arg(long, value_name = "ID")]
    grant: Option<Uuid>,
    /// The idempotency key: the same key never makes a second task [default: a new one]
    #[arg(long)]
    key: Option<String>,
    /// Start from this JSON or YAML request, which can also give `retry`, `contract` and `limits`
    #[arg(long)]
    file: Option<PathBuf>,
    /// Wait until it has settled
    #[arg(long)]
    wait: bool,
}

#[derive(Args)]
pub(crate) struct Show {
    /// The task
    #[arg(env = TASK)]
    id: Uuid,
    /// Wait until it has settled
    #[arg(long)]
    wait: bool,
}

#[derive(Args)]
pub(crate) struct ListTasks {
    /// Only those of this queue
    #[arg(long)]
    queue: Option<String>,
    #[command(flatten)]
    list: List,
}

#[derive(Args)]
pub(crate) struct Checkpoint {
    #[arg(long, env = TASK, value_name = "ID")]
    task: Uuid,
    /// The step that is completed
    #[arg(long)]
    step: Option<String>,
    /// The digest of its output
    #[arg(long, value_name = "DIGEST")]
    output_digest: Option<Digest>,
    /// What is consumed so far of a budget, such as tokens=1200
    #[arg(long, value_name = "NAME=AMOUNT", value_parser = input::amount)]
    consumed: Vec<(String, u64)>,
    /// A summary of the plan that remains
    #[arg(long, value_name = "TEXT")]
    remaining: Option<String>,
    /// What a successor needs in order to go on; it gets this as ONCEWARD_RESUME
    #[arg(long, value_name = "TEXT")]
    resume: Option<String>,
    /// The id of the runtime that does the work
    #[arg(long, value_name = "ID")]
    runtime: Option<String>,
    /// The id of its model
    #[arg(long, value_name = "ID")]
    model: Option<String>,
}

#[derive(Args)]
pub(crate) struct Fail {
    #[arg(long, env = TASK, value_name = "ID")]
    task: Uuid,
    /// The task is tried again only if its `retry.on` lists this
    code: String,
    /// What went wrong
    #[arg(long, value_name = "TEXT")]
    message: Option<String>,
}

impl TaskCommand {
    pub(super) async fn run(self) -> ExitCode {
        match self {
            Self::Create(it) => it.run(create).await,
            Self::Show(it) => it.run(show).await,
            Self::List(it) => it.run(list).await,
            Self::Cancel(it) => {
                it.run(async |One { id }, at| Ok(done(&at.client.cancel_task(id).await?))).await
            }
            Self::Checkpoint(it) => it.run(checkpoint).await,
            Self::Fail(it) => it.run(fail).await,
        }
    }
}

async fn create(arguments: Create, session: &Session) -> Outcome {
    let Create { queue, input, worker, grant, key, file, wait } = arguments;
    let mut written = file.as_deref().map_or(Ok(Input::new()), read_request)?;
    if !input.is_empty() {
        let Value::Object(fields) = written.entry("input").or_insert_with(|| json!({})) else {
            return Err(Failure::usage("the file's `input` has no fields", "Leave out --input."));
        };
        fields.extend(input::unique("--input", input)?);
    }
    let flags = [
        ("queue", queue.map(Value::from)),
        ("idempotencyKey", key.map(Value::from)),
        ("workers", (!worker.is_empty()).then(|| json!(worker))),
    ];
    written.extend(flags.into_iter().filter_map(|(name, value)| Some((name.into(), value?))));
    written.entry("idempotencyKey").or_insert_with(|| json!(Uuid::now_v7()));
    if grant.is_some() || !written.contains_key("grantRef") {
        written.insert("grantRef".into(), json!(grant_to_lend(grant, &session.client).await?));
    }
    let request: TaskRequest = request(&written.into())?;
    let task = session.client.create_task(&request).await.map_err(|error| {
        Failure::of_write(error, "Run it again with --key and this key.")
            .under_key(&request.idempotency_key)
    })?;
    if !wait {
        return Ok(done(&task));
    }
    session.console.progress(&Text::saying(Tone::Strong, format!("Task {}", task.id)));
    show(Show { id: task.id, wait }, session).await
}

fn read_request(file: &Path) -> Result<Input, Failure> {
    let document = Document::read(file)?;
    let written: Input = document.parse()?;
    if written.get("input").is_some_and(Value::is_object) {
        document.check_input()?;
    }
    Ok(written)
}

async fn show(Show { id, wait }: Show, session: &Session) -> Outcome {
    let mut task = session.client.task(id, Duration::ZERO).await?;
    while wait && !task.is_settled() {
        task = session.client.task(id, MOMENT).await?;
    }
    let has_failed = wait && task.status != TaskStatus::Completed;
    Ok(Report::new(&task, sheet(&task), if has_failed { Exit::Failed } else { Exit::Done }))
}

async fn list(ListTasks { queue, list }: ListTasks, session: &Session) -> Outcome {
    let page = session.client.tasks(&ProfileFilter { queue, ..list.into() }).await?;
    Ok(listing(&page, ["ID", "WHEN", "QUEUE", "STATUS", "ATTEMPTS", "DETAIL"], |task| {
        let detail = task.reason.as_ref().map(|reason| reason.code.to_string());
        [
            task.id.to_string(),
            relative(task.created_at),
            task.queue.clone(),
            task.status.to_string(),
            task.epoch().to_string(),
            detail.or(task.last_failure.clone()).unwrap_or_default(),
        ]
    }))
}

async fn checkpoint(arguments: Checkpoint, session: &Session) -> Outcome {
    let Checkpoint { task, step, output_digest, consumed, remaining, resume, runtime, model } =
        arguments;
    let consumed = input::unique("--consumed", consumed)?;
    let said = CheckpointRequest {
        step,
        output_digest,
        consumed,
        remaining,
        resume,
        runtime,
        model,
        ..<_>::default()
    };
    let task = session.client.checkpoint(task, &said).await?;
    // Standard output is the program's result, so nothing is added to it unasked.
    Ok(Report::new(&task, Text::default(), Exit::Done))
}

async fn fail(Fail { task, code, message }: Fail, session: &Session) -> Outcome {
    let said = Setback { code: Some(code), message, ..Setback::default() };
    Ok(done(&session.client.fail_attempt(task, &said).await?))
}

fn done(task: &Task) -> Report {
    Report::new(task, sheet(task), Exit::Done)
}

pub(super) fn headline(task: &Task) -> Text {
    let tone = match task.status {
        TaskStatus::Completed => Tone::Good,
        TaskStatus::Queued | TaskStatus::Leased => Tone::Strong,
        TaskStatus::Failed | TaskStatus::Canceled => Tone::Bad,
    };
    Text::saying(tone, format!("Task {} is {}", task.id, task.status))
}

fn sheet(task: &Task) -> Text {
    let mut text = headline(task);
    text.field("queue", &task.queue);
    text.field("created by", &task.created_by);
    text.fields("called by", task.origin.iter().flat_map(|it| it.callers.iter().rev()));
    text.field("workers", join(&task.workers, ", "));
    text.field("attempts", format!("{} of {}", task.epoch(), task.retry.max_attempts));
    if let Some(held) = task.lease.as_ref().filter(|_| task.status == TaskStatus::Leased) {
        text.field(
            "leased",
            format!("by {}, until {}", held.worker, moment(held.lease.expires_at)),
        );
    }
    if let Some(it) = &task.checkpoint {
        let step = it.progress.step.as_ref().map(|step| format!(", after {step}"));
        text.field("checkpoint", format!("{}{}", it.sequence, step.unwrap_or_default()));
        text.fields("remaining", &it.progress.remaining);
    }
    for (label, content) in [("input", &task.input), ("result", &task.result)] {
        text.fields(label, Some(content).filter(|it| !it.is_null()));
    }
    text.fields("last failure", &task.last_failure);
    text.fields("worker said", &task.message);
    text.fields("why", &task.reason);
    text.fields("charged", task.charged.iter().flat_map(amounts));
    if !task.is_settled() {
        text.field("deadline", moment(task.deadline));
    }
    text.command("operations", &["trace", &task.trace_id().to_string()]);
    text
}

pub(super) fn amounts(spend: &BTreeMap<String, u64>) -> impl Iterator<Item = String> {
    spend.iter().map(|(unit, amount)| format!("{amount} {unit}"))
}
