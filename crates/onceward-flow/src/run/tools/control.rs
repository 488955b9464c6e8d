//! The builtins that steer a run or report on it.

use std::time::{Duration, SystemTime};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::builtin::is_event_name;
use crate::expr::to_text;
use crate::run::{Args, Failure, Step, parse_args};
use crate::syntax::parse_duration;
use crate::trace::Event;

/// Fails only if the trace does, so it takes whatever it is given.
pub(super) fn log(step: &Step, mut args: Args) -> Result<Value, Failure> {
    let frame = step.frame();
    let mut take = |key| args.remove(key).unwrap_or_default();
    let (level, message, data) = (take("level"), take("message"), take("data"));
    let level = level.as_str().unwrap_or("info");
    if level != "debug" {
        let text = |value| to_text(&frame.run.masker.value(value)).unwrap_or_default().into_owned();
        let parts = [&message, &data].into_iter().filter(|part| !part.is_null()).map(text);
        step.say(&format!("{level}: {}", Vec::from_iter(parts).join(" ")));
    }
    let event = Event::about("log", step.unit()).field("level", level);
    frame.record(event.field("message", message).field("data", data))?;
    Ok(Value::Null)
}

pub(super) fn emit(step: &Step, mut args: Args) -> Result<Value, Failure> {
    let payload = args.remove("payload").unwrap_or_default();
    let name = args.get("event_type").and_then(Value::as_str);
    let Some(name) = name.filter(|name| is_event_name(name)) else {
        return Err(Failure::builtin("emit", 1, "`event_type` must match ^[a-z][a-z0-9_.-]*$"));
    };
    let event = Event::about("event_emitted", step.unit()).field("event_type", name);
    step.frame().record(event.field("payload", payload))?;
    Ok(Value::Null)
}

pub(super) fn assert(args: Args) -> Result<Value, Failure> {
    #[derive(Deserialize)]
    struct Assert {
        condition: bool,
        message: Option<Value>,
    }
    let Assert { condition, message } = parse_args("nika:assert", args)?;
    if condition {
        return Ok(true.into());
    }
    let message = message.unwrap_or_else(|| "the condition is false".into());
    Err(Failure::builtin("assert", 1, to_text(&message)?))
}

pub(super) async fn wait(step: &Step, args: Args) -> Result<Value, Failure> {
    #[derive(Deserialize)]
    struct Wait {
        duration: Option<String>,
        until: Option<String>,
        timeout: Option<String>,
    }
    let Wait { duration, until, timeout } = parse_args("nika:wait", args)?;
    let wanted = match (duration, until) {
        (Some(duration), None) => span("duration", &duration)?,
        (None, Some(until)) => {
            let time = until.parse::<jiff::Timestamp>().and_then(SystemTime::try_from);
            let time = time.map_err(|why| Failure::bad_arguments(format!("`until`: {why}")))?;
            let left = time.duration_since(step.now());
            left.map_err(|_| Failure::builtin("wait", 2, format!("{until} is in the past")))?
        }
        _ => return Err(Failure::builtin("wait", 3, "give one of `duration` and `until`")),
    };
    let limit = timeout.map(|timeout| span("timeout", &timeout)).transpose()?.unwrap_or(wanted);
    step.sleep(wanted.min(limit)).await;
    if limit < wanted {
        return Err(Failure::builtin("wait", 1, "the timeout came first"));
    }
    Ok(Value::Null)
}

fn span(name: &str, text: &str) -> Result<Duration, Failure> {
    parse_duration(text).map_err(|why| Failure::bad_arguments(format!("`{name}`: {why}")))
}

pub(super) fn inspect(step: &Step, args: &Args) -> Result<Value, Failure> {
    let frame = step.frame();
    let (tasks, graph) = (&frame.checked.workflow.tasks, &frame.checked.graph);
    match args.get("view").and_then(Value::as_str) {
        Some("cost") => Ok(frame.ledger.lock().cost()),
        Some("records") => Ok(frame.ledger.lock().records()),
        Some("threads") => Ok(frame.ledger.lock().threads(tasks.len())),
        Some("dag_info") => {
            let id = |task: &usize| tasks.get_index(*task).map(|(id, _)| id);
            let edges = (0..tasks.len()).flat_map(|task| graph.incoming(task));
            let edges =
                edges.map(|edge| json!({ "from": id(&edge.producer), "to": id(&edge.consumer) }));
            let waves = graph.order().chunk_by(|a, b| graph.wave(*a) == graph.wave(*b));
            Ok(json!({
                "nodes": Vec::from_iter(tasks.keys()),
                "edges": Vec::from_iter(edges),
                "waves": Vec::from_iter(waves.map(|wave| Vec::from_iter(wave.iter().map(id)))),
            }))
        }
        _ => Err(Failure::builtin("inspect", 1, "`view` is cost, records, dag_info or threads")),
    }
}
