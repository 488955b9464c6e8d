//! One workflow from its first event to its last, whether it is the outermost or a child.

use std::io;
use std::sync::Arc;

use onceward_sandbox::Boundary;
use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;

use super::clock::{self, Clock, Entropy};
use super::frame::{Frame, Run};
use super::history::History;
use super::inputs::Inputs;
use super::resume::Resume;
use super::schedule::Schedule;
use super::scope::Names;
use super::{Category, Ended, Ending, Failure, Progress, Standing};
use crate::Checked;
use crate::code::Code;
use crate::graph::State;
use crate::syntax::{ExecPermit, PermitsBlock};
use crate::trace::{Event, Flaw, Kind, Store, Unit, Writer, sha256};

/// A trace that is ready to be written, and what it held before.
pub(super) struct Opened {
    writer: Writer,
    pub(super) history: History,
}

impl Opened {
    pub(super) fn create(store: &dyn Store) -> io::Result<Self> {
        Ok(Self { writer: Writer::new(store.create()?), history: History::default() })
    }

    /// A child's trace `may_be_empty`, as its caller names it before its first event.
    pub(super) fn reopen(store: &dyn Store, name: &str, may_be_empty: bool) -> Result<Self, Flaw> {
        let mut medium = store.reopen(name)?;
        let read = History::read(medium.read()?);
        match read {
            Ok((history, tail)) => Ok(Self { writer: Writer::resume(medium, tail)?, history }),
            Err(Flaw::Empty) if may_be_empty => {
                medium.truncate(0)?;
                Ok(Self { writer: Writer::new(medium), history: History::default() })
            }
            Err(flaw) => Err(flaw),
        }
    }

    pub(super) fn name(&self) -> &str {
        self.writer.name()
    }
}

pub(super) struct Launch {
    pub(super) run: Arc<Run>,
    pub(super) checked: Arc<Checked>,
    pub(super) boundary: Boundary,
    pub(super) prefix: String,
    /// The caller's.
    pub(super) settings: (Clock, Entropy),
    /// The tasks that `--from` names.
    pub(super) from: Vec<String>,
    /// They keep nothing, not even their finished iterations.
    pub(super) everything: bool,
}

impl Launch {
    pub(super) async fn run(
        self,
        opened: Opened,
        inputs: Inputs,
        stop: &CancellationToken,
    ) -> Ended {
        let (everything, resumed) = (self.everything, opened.history.workflow.is_some());
        let frame = self.frame(opened);
        let unsettled = frame.resume.unsettled(&frame.checked).into_iter().map(|unit| {
            let why = "had started, and nothing shows how far it came";
            (unit.to_string(), frame.held(&unit, why, Standing::Unknown))
        });
        let unsettled = Vec::from_iter(unsettled);
        if !unsettled.is_empty() {
            return ended(&frame, Ending::Unknown, Map::new(), unsettled);
        }
        let begun = begin(&frame, inputs.origins, resumed);
        if let Err(failure) = begun.and_then(|()| frame.reset_covered(everything)) {
            return ended(&frame, Ending::Failed, Map::new(), vec![("trace".into(), failure)]);
        }
        let schedule = Schedule::new(frame, inputs.values);
        schedule.run(stop).await;
        if schedule.frame.prefix.is_empty() {
            schedule.frame.run.services.mcp.close().await;
        }
        finish(&schedule, stop.is_cancelled())
    }

    pub(super) fn frame(self, Opened { writer, history }: Opened) -> Arc<Frame> {
        let Self { run, checked, boundary, prefix, settings: (clock, entropy), from, .. } = self;
        let (clock, entropy) = clock::settings(&checked.workflow, &clock, entropy);
        run.questions.lock().extend(history.questions());
        Arc::new(Frame {
            event_ids: Mutex::new(entropy.stream(&format!("{prefix}@{}", writer.head()))),
            started: history.started.unwrap_or_else(|| clock.now()),
            resume: Resume::new(&checked, history, from),
            ledger: Mutex::default(),
            writer: Mutex::new(writer),
            run,
            checked,
            boundary,
            prefix,
            clock,
            entropy,
        })
    }
}

fn begin(frame: &Frame, origins: Map<String, Value>, resumed: bool) -> Result<(), Failure> {
    let Checked { workflow, source, .. } = frame.checked.as_ref();
    let declared = workflow.permits.as_ref();
    let event = Event::new(Kind::WORKFLOW_STARTED)
        .fact("workflow", frame.checked.name())
        .fact("permits", if declared.is_some() { "declared" } else { "absent" })
        .field("permits_json", declared.map_or(Value::Null, permits_json).to_string())
        .fact("workflow_sha256", sha256(source.as_bytes()))
        .fact("workflow_sha256_lf", sha256(source.replace("\r\n", "\n")))
        .fact("semantic_hash", frame.checked.semantic_hash.as_str())
        .fact("sandbox", frame.run.services.launcher.as_str())
        .fact("trace_format", 2)
        .fact("engine_version", concat!("onceward ", env!("CARGO_PKG_VERSION")))
        .fact("platform", format!("{}/{}", std::env::consts::OS, std::env::consts::ARCH))
        .fact("clock", frame.clock.name())
        .fact("seed", frame.entropy.0)
        .fact("inputs", Value::from(origins).to_string())
        .fact("caller", frame.prefix.strip_suffix('/'))
        .fact("resumed", resumed.then_some(true));
    frame.record(event)?;
    if frame.prefix.is_empty() {
        let (workflow, tasks) = (frame.checked.name(), workflow.tasks.len());
        frame.run.console.show(Progress::Began { workflow, tasks, resumed });
    }
    let mut units = workflow.tasks.keys().map(|id| Unit::whole(id));
    units.try_for_each(|unit| frame.record(Event::about("task_scheduled", &unit)))
}

fn permits_json(block: &PermitsBlock) -> Value {
    let list = |entries: &[crate::diagnostic::Spanned<String>]| {
        Value::from_iter(entries.iter().map(|entry| entry.value.as_str()))
    };
    let exec = block.exec.as_deref().map_or(false.into(), |exec| match exec {
        ExecPermit::All(all) => Value::from(*all),
        ExecPermit::Programs(programs) => list(programs),
    });
    json!({
        "fs": { "read": list(&block.read), "write": list(&block.write) },
        "net": { "http": list(&block.http) },
        "exec": exec, "tools": list(&block.tools), "env": list(&block.env),
    })
}

fn finish(schedule: &Schedule, stopped: bool) -> Ended {
    let frame = &schedule.frame;
    let (mut failures, mut cancelled) = (Vec::new(), false);
    for (index, (id, task)) in frame.checked.workflow.tasks.iter().enumerate() {
        let Some(record) = schedule.record(index) else { continue };
        cancelled |= stopped && record.state == State::Cancelled;
        // A cleanup's plain failure is only logged.
        let counts = |failure: &Failure| failure.is_final() || !task.unwinds();
        failures.extend(record.failure.clone().filter(counts).map(|failure| (id.clone(), failure)));
    }
    for unit in frame.resume.left_pending(&frame.checked) {
        let is_told =
            |(id, it): &(String, Failure)| *id == unit.task && it.standing == Standing::Unknown;
        if !failures.iter().any(is_told) {
            let why = "had started, and this run did not come back to learn how it ended";
            failures.push((unit.to_string(), frame.held(&unit, why, Standing::Unknown)));
        }
    }
    failures.sort_by_key(|(_, failure)| failure.rank());
    let mut outputs = Map::new();
    if failures.is_empty() && !cancelled {
        match self::outputs(schedule) {
            Ok(values) => outputs = values,
            Err(failure) => failures.push(("outputs".to_owned(), frame.scrub(failure))),
        }
    }
    let ending = match failures.first().map(|(_, failure)| failure.standing) {
        Some(Standing::Unknown) => Ending::Unknown,
        _ if cancelled => Ending::Cancelled,
        Some(Standing::Failed | Standing::Unsettled | Standing::Unrecorded) => Ending::Failed,
        Some(Standing::Waiting | Standing::Held) => Ending::Waiting,
        None => Ending::Completed,
    };
    let event = match ending {
        Ending::Completed => Event::new(Kind::WORKFLOW_COMPLETED).field("outputs", outputs.clone()),
        Ending::Cancelled => Event::new(Kind::WORKFLOW_CANCELLED),
        _ => Event::new(Kind::WORKFLOW_FAILED)
            .field("error", json!(failures.first().map(|it| &it.1))),
    };
    let event = event.fact("workflow", frame.checked.name()).fact("ending", ending.as_str());
    match frame.record(event).and_then(|()| frame.sync()) {
        Err(failure) if ending == Ending::Completed => {
            ended(frame, Ending::Failed, Map::new(), vec![("trace".into(), failure)])
        }
        _ => ended(frame, ending, outputs, failures),
    }
}

fn outputs(schedule: &Schedule) -> Result<Map<String, Value>, Failure> {
    let mut values = Map::new();
    for (name, output) in &schedule.frame.checked.workflow.outputs {
        let named = |failure: Failure| Failure {
            message: format!("`{name}`: {}", failure.message),
            ..failure
        };
        let value =
            output.value.render(&Names::new(schedule)).map_err(|error| named(error.into()))?;
        output.ty.fit(&value).map_err(|misfit| {
            named(Failure::new(Code::OUTPUT_TYPE.as_str(), Category::Validation, misfit))
        })?;
        values.insert(name.clone(), schedule.frame.run.budget.admit(value).map_err(named)?);
    }
    Ok(values)
}

fn ended(
    frame: &Frame,
    ending: Ending,
    outputs: Map<String, Value>,
    failures: Vec<(String, Failure)>,
) -> Ended {
    let writer = frame.writer.lock();
    Ended { ending, outputs, failures, trace: writer.name().into(), head: writer.head().into() }
}
