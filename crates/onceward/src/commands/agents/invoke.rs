//! Calling an agent, and listing and cancelling calls.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use onceward_core::{
    Span, Uuid,
    agents::{
        Budget, Invocation, InvocationFilter, InvocationReport, InvocationRequest, InvocationStatus,
    },
    json,
    profiles::mandate::Cause,
};
use serde_json::{Value, json};

use super::{Within, id};
use crate::commands::{
    describe,
    input::{self, Document},
    output::{Exit, Failure, Outcome, Report, Text, Tone},
    paging::{Paging, listing},
    session::Session,
};

#[derive(Args)]
#[command(group(ArgGroup::new("input").required(true).multiple(true)))]
pub(crate) struct Invoke {
    #[arg(value_parser = id)]
    agent: String,
    /// What to tell it
    #[arg(group = "input")]
    text: Option<String>,
    #[command(flatten)]
    within: Within,
    /// A part of structured input
    #[arg(long, value_name = "JSON", group = "input", value_parser = data)]
    data: Option<Value>,
    /// Read the whole A2A message from a JSON or YAML file, or from standard input for -
    #[arg(long, group = "input", conflicts_with_all = ["text", "data", "task", "context", "mandate"])]
    file: Option<PathBuf>,
    /// Show what it sends as it comes
    #[arg(long)]
    stream: bool,
    /// Answer this paused task
    #[arg(long, value_name = "ID")]
    task: Option<Uuid>,
    /// Continue this conversation
    #[arg(long, value_name = "ID")]
    context: Option<String>,
    /// Call under this mandate of yours, which then bounds all beneath the call
    #[arg(long, value_name = "ID")]
    mandate: Option<Uuid>,
    /// The number of the mandate's event that the call answers
    #[arg(long, value_name = "NUMBER", requires = "mandate")]
    event: Option<u64>,
    /// End it, and all beneath it, after this long
    #[arg(long, value_name = "DURATION")]
    timeout: Option<Span>,
    /// The most operations that the whole trace may make
    #[arg(long, value_name = "COUNT")]
    commits: Option<u64>,
    /// The most that the whole trace may spend of a named budget, such as cents=5000
    #[arg(long, value_name = "NAME=AMOUNT", value_parser = input::amount)]
    spend: Vec<(String, u64)>,
}

#[derive(Args)]
pub(crate) struct List {
    #[command(flatten)]
    within: Within,
    /// Only those of this agent
    #[arg(long, value_parser = id)]
    agent: Option<String>,
    #[command(flatten)]
    paging: Paging<Uuid>,
}

#[derive(Args)]
pub(crate) struct Cancel {
    /// The invocation
    id: Uuid,
}

fn data(text: &str) -> Result<Value, String> {
    json::parse(text.as_bytes()).map_err(|why| why.message)
}

pub(super) async fn invoke(arguments: Invoke, session: &Session) -> Outcome {
    let Invoke {
        agent,
        text,
        within,
        data,
        file,
        stream,
        task,
        context,
        timeout,
        commits,
        spend,
        ..
    } = arguments;
    let cause = arguments.mandate.map(|id| json!({ "mandate": id, "event": arguments.event }));
    let parts = text
        .map(|text| json!({ "text": text }))
        .into_iter()
        .chain(data.map(|data| json!({ "data": data })));
    let input = match file {
        Some(path) => Document::read(&path)?.parse()?,
        None => json!({
            "parts": Vec::from_iter(parts), "taskId": task, "contextId": context,
            "metadata": cause.map(|cause| json!({ Cause::METADATA_KEY: cause })),
        }),
    };
    let spend = input::unique("--spend", spend)?;
    let budget = (commits.is_some() || !spend.is_empty()).then_some(Budget { commits, spend });
    let request = InvocationRequest { agent_id: agent, input, stream, timeout, budget };

    let mut chunks = Vec::new();
    let on_event = |event: InvocationReport| {
        let Some(chunk) = event.result else { return };
        if !session.console.wants_json() {
            _ = session.console.present(&describe::agent::said(&chunk));
        }
        chunks.push(chunk);
    };
    let report =
        session.client.invoke(&within.workspace, &request, on_event).await.map_err(|error| {
            Failure::of_write(error, "See whether it ran with `onceward agent invocations`.")
        })?;

    let mut text = report.result.as_ref().map(describe::agent::said).unwrap_or_default();
    let last = report.result.as_ref().or(chunks.last());
    text.append(describe::agent::ending(&report, last));
    let mut document = json!(report);
    if let Some(fields) = document.as_object_mut().filter(|_| stream) {
        fields.insert("chunks".into(), chunks.into());
    }
    let exit = match report.status {
        InvocationStatus::Succeeded => Exit::Done,
        InvocationStatus::Paused => Exit::NeedsPerson,
        InvocationStatus::Failed | InvocationStatus::Canceled => Exit::Failed,
        InvocationStatus::Running | InvocationStatus::TimedOut | InvocationStatus::Interrupted => {
            Exit::Unknown
        }
    };
    Ok(Report::new(&document, text, exit))
}

pub(super) async fn list(List { within, agent, paging }: List, session: &Session) -> Outcome {
    let filter = InvocationFilter { agent, cursor: paging.cursor, limit: paging.limit };
    let page = session.client.invocations(&within.workspace, &filter).await?;
    let row = |it: &Invocation| {
        let (when, by) =
            (describe::relative(it.started_at), it.callers.last().cloned().unwrap_or_default());
        let code = it.reason.as_ref().map(|reason| reason.code.to_string()).unwrap_or_default();
        [
            it.id.to_string(),
            when,
            by,
            format!("{}@{}", it.agent_id, it.version),
            it.status.to_string(),
            code,
        ]
    };
    Ok(listing(&page, ["ID", "WHEN", "BY", "AGENT", "STATUS", "DETAIL"], row))
}

pub(super) async fn cancel(Cancel { id }: Cancel, session: &Session) -> Outcome {
    let canceled = session.client.cancel_invocation(id).await.map_err(|error| {
        Failure::of_write(error, "Run the command again; cancelling twice does no harm.")
    })?;
    let mut text = Text::saying(Tone::Good, "Canceled: nothing more is done in its name.");
    text.command("so far", &["trace", &canceled.trace_id.to_string()]);
    Ok(Report::new(&canceled, text, Exit::Done))
}
