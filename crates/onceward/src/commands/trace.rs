//! `onceward trace`: who called whom, and what they proposed.

use std::collections::{BTreeMap, BTreeSet};

use clap::Args;
use onceward_client::{Client, Error};
use onceward_core::{
    Code, Uuid,
    agents::{TraceItem, TraceKind},
};
use serde_json::json;

use super::{
    describe::join,
    output::{Exit, Outcome, Report, Text, Tone},
    session::Session,
};

#[derive(Args)]
pub(crate) struct Trace {
    /// The trace, or an invocation, task or operation in it
    id: Uuid,
}

pub(super) async fn trace(Trace { id }: Trace, session: &Session) -> Outcome {
    let client = &session.client;
    let (id, items) = match client.trace(id).await {
        Err(Error::Problem(problem)) if problem.code == Code::NotFound => {
            let id = trace_of(client, id).await.ok_or(Error::Problem(problem))?;
            (id, client.trace(id).await?)
        }
        found => (id, found?),
    };
    // An item whose parent the caller cannot see is drawn as a root.
    let (known, mut children) =
        (BTreeSet::from_iter(items.iter().map(|it| it.id)), BTreeMap::<_, Vec<_>>::new());
    for item in &items {
        children.entry(item.parent_id.filter(|id| known.contains(id))).or_default().push(item);
    }
    children.values_mut().for_each(|siblings| siblings.sort_by_key(|it| (it.started_at, it.id)));
    let mut text = Text::saying(Tone::Strong, format!("Trace {id}"));
    for root in children.remove(&None).unwrap_or_default() {
        text.line(Tone::Plain, &root.by);
        draw(&mut text, &mut children, root, "", true);
    }
    Ok(Report::new(&json!({ "traceId": id, "items": items }), text, Exit::Done))
}

async fn trace_of(client: &Client, id: Uuid) -> Option<Uuid> {
    if let Ok(task) = client.task(id, <_>::default()).await {
        return Some(task.trace_id());
    }
    match client.invocation(id).await {
        Ok(invocation) => Some(invocation.trace_id),
        Err(_) => Some(client.operation(id, <_>::default()).await.ok()?.operation.trace_id),
    }
}

fn draw(
    text: &mut Text,
    children: &mut BTreeMap<Option<Uuid>, Vec<&TraceItem>>,
    item: &TraceItem,
    margin: &str,
    is_last: bool,
) {
    let (branch, trunk) = if is_last { ("└─ ", "   ") } else { ("├─ ", "│  ") };
    let took = item
        .ended_at
        .map(|end| format!("{:.2}s", end.since(item.started_at).duration().as_secs_f64()));
    let facts = [
        Some(item.name.clone()),
        Some(item.status.clone()),
        item.commit.map(|commit| commit.to_string()),
        item.code.map(|code| code.to_string()),
        took.filter(|_| item.kind == TraceKind::Invocation),
        Some(item.id.to_string()),
    ];
    let tone = if item.code.is_some() { Tone::Caution } else { Tone::Plain };
    text.verbatim(&format!("{margin}{branch}"), tone, join(facts.into_iter().flatten(), "  "));

    let (margin, own) =
        (format!("{margin}{trunk}"), children.remove(&Some(item.id)).unwrap_or_default());
    let mut left = own.len() + item.refused_calls.len();
    for child in own {
        left -= 1;
        draw(text, children, child, &margin, left == 0);
    }
    for refused in &item.refused_calls {
        left -= 1;
        let (branch, line) = (
            if left == 0 { "└─ " } else { "├─ " },
            format!("{}  refused  {}", refused.agent_id, refused.code),
        );
        text.verbatim(&format!("{margin}{branch}"), Tone::Caution, line);
    }
}
