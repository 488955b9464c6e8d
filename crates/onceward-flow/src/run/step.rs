//! What a verb or a tool sees of the run.
//!
//! A verb is `async fn(&Step, ..) -> Result<Value, Failure>`, given rendered values. A timeout or
//! a cancel drops its future, which must stop the work.

use std::io;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use onceward_sandbox::{Boundary, Verdict, Witness};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use uuid::Uuid;

use super::clock::{Deadline, Random};
use super::frame::Frame;
use super::{Failure, Services};
use crate::authority::lifts_fetched_code;
use crate::trace::{Event, Kind, Unit};

/// A tool's rendered `args`.
pub(crate) type Args = Map<String, Value>;

/// Reads `args` into a tool's own type. A misfit is `NIKA-INVOKE-002`.
pub(crate) fn parse_args<T: DeserializeOwned>(tool: &str, args: Args) -> Result<T, Failure> {
    serde_json::from_value(Value::Object(args))
        .map_err(|error| Failure::bad_arguments(format!("bad arguments for `{tool}`: {error}")))
}

/// One attempt at one task, or at one iteration of it. Cheap to clone, and it is the [`Witness`]
/// to hand to a sink.
#[derive(Clone)]
pub(crate) struct Step {
    frame: Arc<Frame>,
    unit: Unit,
    attempt: u32,
    shared: Arc<Shared>,
}

/// Lasts through all attempts.
struct Shared {
    deadline: Deadline,
    doubt: Mutex<Option<Failure>>,
    random: Mutex<Random>,
}

impl Step {
    /// The `timeout` runs from now.
    pub(super) fn new(frame: Arc<Frame>, unit: Unit, timeout: Option<Duration>) -> Self {
        let shared = Arc::new(Shared {
            deadline: Deadline::after(timeout),
            doubt: Mutex::default(),
            random: Mutex::new(frame.entropy.stream(&frame.path(&unit))),
        });
        Self { frame, unit, attempt: 1, shared }
    }

    pub(super) fn nth_attempt(&self, attempt: u32) -> Self {
        Self { attempt, ..self.clone() }
    }

    pub(super) fn deadline(&self) -> &Deadline {
        &self.shared.deadline
    }

    pub(super) fn frame(&self) -> &Arc<Frame> {
        &self.frame
    }

    pub(super) fn unit(&self) -> &Unit {
        &self.unit
    }

    pub(crate) fn boundary(&self) -> &Boundary {
        &self.frame.boundary
    }

    /// The sinks, the jq runner and the governor.
    pub(crate) fn services(&self) -> &Services {
        &self.frame.run.services
    }

    /// Counted from 1.
    pub(crate) fn attempt(&self) -> u32 {
        self.attempt
    }

    /// The outermost run. A resumed run keeps it, and it is random whatever `run.entropy` says.
    pub(crate) fn run_id(&self) -> Uuid {
        self.frame.run.id
    }

    /// The calling tasks, this task and their iterations, as in `deploy[2]/scale`. It is unique in
    /// the run, and the same for every attempt and after a resume.
    pub(crate) fn path(&self) -> String {
        self.frame.path(&self.unit)
    }

    /// Whether the task lifts the rule against fetching code.
    pub(crate) fn lifts_data_as_code(&self) -> bool {
        self.frame.checked.workflow.tasks.get(&self.unit.task).is_some_and(lifts_fetched_code)
    }

    /// When the run began, by its own clock. This is jq's `now`.
    pub(crate) fn run_started(&self) -> SystemTime {
        self.frame.started
    }

    /// The time by the run's clock, which `run.clock` may have made virtual.
    pub(crate) fn now(&self) -> SystemTime {
        self.frame.clock.now()
    }

    /// Waits by the run's clock. To wait for the outside world, use tokio's.
    pub(crate) async fn sleep(&self, duration: Duration) {
        self.frame.clock.sleep(duration, self.deadline()).await;
    }

    /// Random bits, which `run.entropy` may have seeded. Not for keys.
    pub(crate) fn random(&self) -> u128 {
        self.shared.random.lock().next()
    }

    /// `text` without the run's secrets. The engine masks all that it writes; call this only
    /// before cutting or re-encoding text, after which a secret could not be recognised.
    pub(crate) fn mask(&self, text: &str) -> String {
        self.frame.run.masker.text(text).into_owned()
    }

    /// Writes an event of `kind` about this step, durably. `fields` is a JSON object.
    pub(crate) fn event(&self, kind: &'static str, fields: Value) -> Result<(), Failure> {
        self.frame.record(Event::about(kind, &self.unit).fields(fields))?;
        self.frame.sync()
    }

    /// The fields of the events of `kind` that were written about this step before the run was
    /// resumed, oldest first. Only the `operation_`, `approval_` and `child_` kinds are remembered.
    pub(crate) fn earlier(&self, kind: &str) -> Vec<Value> {
        self.frame.resume.history.lock().earlier(&self.unit, kind)
    }

    /// Tells the person watching something, such as where an approval waits.
    pub(crate) fn say(&self, text: &str) {
        self.frame.say(&self.unit, text);
    }

    /// Counts a model call, for `nika:inspect` and the trace.
    pub(crate) fn spent(&self, model: &str, input: u64, output: u64) -> Result<(), Failure> {
        self.frame.ledger.lock().spend(input, output);
        let event = Event::about(Kind::COST_INCURRED, &self.unit).field("model", model);
        self.frame.record(event.field("input_tokens", input).field("output_tokens", output))
    }

    /// Names the failure to report, in place of a plain timeout or cancel, if the step is cut
    /// short from now on. `None` withdraws it.
    pub(crate) fn if_cut_short(&self, failure: Option<Failure>) {
        *self.shared.doubt.lock() = failure;
    }

    pub(super) fn take_doubt(&self) -> Option<Failure> {
        self.shared.doubt.lock().take()
    }
}

impl Witness for Step {
    fn record(&self, verdict: &Verdict) -> io::Result<()> {
        self.frame.witness(&self.unit, verdict)
    }
}
