//! Calling another workflow.

use std::sync::Arc;

use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::resume::{HELD, Rerun};
use super::workflow::{Launch, Opened};
use super::{Args, Category, Ending, Failure, Standing, Step, inputs};
use crate::Checked;
use crate::check::MAX_CALL_DEPTH;
use crate::trace::{Event, Kind};

pub(super) async fn call(
    step: &Step,
    child: &Arc<Checked>,
    args: Args,
    rerun: Option<Rerun>,
    stop: &CancellationToken,
) -> Result<Value, Failure> {
    let (frame, name) = (step.frame(), child.name());
    if frame.prefix.matches('/').count() >= MAX_CALL_DEPTH {
        let message = format!("workflows call each other more than {MAX_CALL_DEPTH} deep");
        return Err(Failure::new("NIKA-SEC-003", Category::Security, message));
    }
    let inputs = inputs::bind(&child.workflow, args).map_err(|problems| {
        let message = format!("cannot call `{name}`: {}", problems.join("; "));
        Failure::new("NIKA-COMP-004", Category::Validation, message)
    })?;

    let opened = open(step)?;
    let trace = opened.name().to_owned();
    let event = |kind| Event::about(kind, step.unit()).fact("trace", trace.as_str());
    // Durable before the child does anything, or a resume could not find what it had done.
    frame.record(event(Kind::CHILD_STARTED).field("workflow", name))?;
    frame.sync()?;

    let tasks = child.workflow.tasks.keys().chain(opened.history.tasks());
    let launch = Launch {
        run: Arc::clone(&frame.run),
        checked: Arc::clone(child),
        boundary: frame.boundary.narrowed(child.permits.clone()),
        prefix: format!("{}/", step.path()),
        settings: (frame.clock.clone(), frame.entropy),
        from: rerun.map(|_| tasks.cloned().collect()).unwrap_or_default(),
        everything: rerun == Some(Rerun::Everything),
    };
    let ended = Box::pin(launch.run(opened, inputs, stop)).await;
    let ending =
        event("child_ended").fact("head", ended.head).fact("ending", ended.ending.as_str());
    let recorded = frame.record(ending);
    match ended.failures.into_iter().next() {
        Some((place, failure)) => {
            Err(Failure { message: format!("{place}: {}", failure.message), ..failure })
        }
        None if ended.ending == Ending::Cancelled => Err(Failure::new(
            "NIKA-CANCEL-001",
            Category::Cancelled,
            format!("`{name}` was stopped"),
        )),
        None => recorded.map(|()| ended.outputs.into()),
    }
}

/// A resumed call goes on with the child's trace. A retry starts the child afresh.
fn open(step: &Step) -> Result<Opened, Failure> {
    let store = step.frame().run.store.as_ref();
    let earlier = step.earlier(Kind::CHILD_STARTED).pop().filter(|_| step.attempt() == 1);
    let Some(name) = earlier.as_ref().and_then(|event| event.get("trace")?.as_str()) else {
        return Opened::create(store).map_err(|error| Failure::unrecorded(&error));
    };
    Opened::reopen(store, name, true).map_err(|why| {
        let message = format!("the child's trace {name} cannot be resumed: {why}");
        Failure::new(HELD, Category::Validation, message).standing(Standing::Unknown)
    })
}
