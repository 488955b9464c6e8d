//! One workflow's part in a run, and all that it writes down.
//!
//! VERDICT_BEFORE_EFFECT: a sink acts only once [`Frame::witness`] has returned `Ok`, and by then
//! the verdict, and every line before it, is on the disk.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::io;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use onceward_sandbox::{Boundary, Plane, Verdict};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::Semaphore;
use uuid::Uuid;

use super::clock::{Clock, Entropy, Random};
use super::fingerprint::Fingerprint;
use super::ledger::Ledger;
use super::limits::{self, Budget};
use super::mask::Masker;
use super::outcome::{Outcome, Period};
use super::resume::Resume;
use super::secrets::Secrets;
use super::{Console, Failure, Progress, Services};
use crate::Checked;
use crate::graph::State;
use crate::trace::{Event, Kind, MAX_TRACE_BYTES, Stamp, Store, Unit, Writer, nanoseconds};

/// An output is in its line twice, once escaped, and the line must stay under 1 MiB.
const VALUE_ROOM: usize = 256 << 10;
/// Once a trace is half as long as it may be, what is left goes to verdicts and outcomes.
const TIGHT_VALUE_ROOM: usize = 256;
const DETAILS_ROOM: usize = 64 << 10;
const MESSAGE_ROOM: usize = 8 << 10;

/// What a workflow shares with those that it calls.
pub(super) struct Run {
    pub(super) id: Uuid,
    /// A seeded trace leaves the id out, to be repeatable, unless something may be keyed by it.
    pub(super) records_id: bool,
    pub(super) services: Services,
    pub(super) store: Arc<dyn Store>,
    pub(super) console: Arc<dyn Console>,
    pub(super) secrets: Secrets,
    pub(super) masker: Masker,
    /// By step.
    pub(super) answers: BTreeMap<String, String>,
    /// The hashes of the questions put so far.
    pub(super) questions: Mutex<HashSet<String>>,
    /// Held while a person is being asked.
    pub(super) attention: tokio::sync::Mutex<()>,
    pub(super) slots: Semaphore,
    pub(super) budget: Budget,
}

pub(super) struct Frame {
    pub(super) run: Arc<Run>,
    pub(super) checked: Arc<Checked>,
    pub(super) boundary: Boundary,
    /// The calling steps, each followed by `/`.
    pub(super) prefix: String,
    pub(super) clock: Clock,
    pub(super) entropy: Entropy,
    /// A resumed run keeps the time of its first start.
    pub(super) started: SystemTime,
    pub(super) resume: Resume,
    pub(super) ledger: Mutex<Ledger>,
    pub(super) writer: Mutex<Writer>,
    pub(super) event_ids: Mutex<Random>,
}

impl Frame {
    pub(super) fn path(&self, unit: &Unit) -> String {
        format!("{}{unit}", self.prefix)
    }

    pub(super) fn period_since(&self, started: SystemTime) -> Period {
        let took = self.clock.now().duration_since(started).unwrap_or_default();
        // To the millisecond, as the trace has it, so that a resumed run sees the same.
        Period { started, took: Duration::new(took.as_secs(), took.subsec_millis() * 1_000_000) }
    }

    pub(super) fn record(&self, event: Event) -> Result<(), Failure> {
        self.write(event).map_err(|error| Failure::unrecorded(&error))
    }

    pub(super) fn sync(&self) -> Result<(), Failure> {
        self.writer.lock().sync().map_err(|error| Failure::unrecorded(&error))
    }

    pub(super) fn witness(&self, unit: &Unit, verdict: &Verdict) -> io::Result<()> {
        let event = Event::about(Kind::PERMIT_CHECKED, unit)
            .fact("plane", verdict.plane.as_str())
            .fact("decision", verdict.decision())
            .fact("layer", verdict.layer.as_str())
            .fact("code", verdict.refused_by.map(|rule| rule.code()));
        self.write(event.field("gate", &*verdict.gate).field("why", &*verdict.why))?;
        // A verdict on another plane releases nothing by itself: one of these, or a sync, follows.
        if verdict.is_allowed() && matches!(verdict.plane, Plane::Fs | Plane::Net | Plane::Exec) {
            self.writer.lock().sync()?;
        }
        Ok(())
    }

    pub(super) fn say(&self, unit: &Unit, text: &str) {
        let text = self.message(text);
        self.run.console.show(Progress::Said { step: &self.path(unit), text: &text });
    }

    pub(super) fn start(&self, unit: &Unit, note: &str) -> Result<SystemTime, Failure> {
        self.run.budget.take_step()?;
        let kind =
            if unit.iteration.is_some() { Kind::ITERATION_STARTED } else { Kind::TASK_STARTED };
        self.record(Event::about(kind, unit).fact("note", note))?;
        self.ledger.lock().start(unit);
        self.run.console.show(Progress::Started { step: &self.path(unit), note });
        Ok(self.clock.now())
    }

    /// Puts `outcome` on record. If that fails, the step has failed, whatever it did.
    pub(super) fn end(
        &self,
        unit: &Unit,
        mut outcome: Outcome,
        print: Option<Fingerprint>,
    ) -> Outcome {
        outcome.payload.error = outcome.payload.error.map(|error| self.scrub(error));
        let cache_hit = outcome.kept.then(|| Event::about("task_cache_hit", unit));
        let mut events = cache_hit.into_iter().chain([self.end_event(unit, &outcome, print)]);
        let outcome = match events.try_for_each(|event| self.record(event)) {
            Err(failure) if !outcome.bars => Outcome { period: outcome.period, ..failure.into() },
            _ => outcome,
        };
        self.ledger.lock().end(unit, outcome.state());
        self.run.console.show(Progress::Ended {
            step: &self.path(unit),
            status: if outcome.kept { "kept" } else { outcome.state().as_str() },
            detail: &outcome.detail(),
            took: outcome.period.filter(|_| !outcome.kept).map(|period| period.took),
        });
        outcome
    }

    /// `failure` as anyone may see it, later tasks included.
    pub(super) fn scrub(&self, failure: Failure) -> Failure {
        let details = failure.details.as_deref().map(|it| self.fit(it, DETAILS_ROOM).0.into());
        Failure { message: self.message(&failure.message), details, ..failure }
    }

    fn end_event(&self, unit: &Unit, outcome: &Outcome, print: Option<Fingerprint>) -> Event {
        let kind = match (unit.iteration, outcome.state()) {
            (None, State::Success) => Kind::TASK_COMPLETED,
            (None, State::Failure) => "task_failed",
            (None, State::Skipped) => "task_skipped",
            (None, State::Cancelled) => "task_cancelled",
            (Some(_), State::Success) => "iteration_completed",
            (Some(_), State::Failure) => "iteration_failed",
            (Some(_), State::Skipped) => "iteration_skipped",
            (Some(_), State::Cancelled) => "iteration_cancelled",
        };
        let (value, withheld) = outcome.payload.value.as_ref().map(|it| self.stored(it)).unzip();
        let (definition, input) = print.map(|print| (print.definition, print.input)).unzip();
        Event::about(kind, unit)
            .fact("outcome", outcome.text(value.clone()))
            .fact("output", value)
            .fact("withheld", withheld.flatten())
            .fact("started", outcome.period.map(|period| nanoseconds(period.started)))
            .fact("duration_ms", outcome.period.map(Period::millis))
            .fact("def_hash", definition)
            .fact("input_hash", input)
    }

    fn write(&self, mut event: Event) -> io::Result<()> {
        for value in event.fields.values_mut() {
            *value = self.stored(value).0;
        }
        let run = self.run.records_id.then_some(self.run.id);
        let mut writer = self.writer.lock();
        let stamp = Stamp { at: self.clock.now(), random: self.event_ids.lock().next(), run };
        let line = writer.append(event, &stamp)?;
        if self.prefix.is_empty() {
            self.run.console.show(Progress::Line(&line));
        }
        Ok(())
    }

    /// `value` as a trace may hold it, and how that differs from the real one, if it does.
    fn stored(&self, value: &Value) -> (Value, Option<&'static str>) {
        let is_tight = self.writer.lock().length() > MAX_TRACE_BYTES / 2;
        self.fit(value, if is_tight { TIGHT_VALUE_ROOM } else { VALUE_ROOM })
    }

    fn fit(&self, value: &Value, room: usize) -> (Value, Option<&'static str>) {
        // Nested too deep, it would make a line that no reader could parse.
        if let Err(excess) = limits::check_size(value) {
            return (format!("[{}, not recorded]", excess.message).into(), Some("cut"));
        }
        let masked = self.run.masker.value(value);
        let length = masked.to_string().len();
        match masked {
            _ if length > room => (format!("[{length} bytes, not recorded]").into(), Some("cut")),
            Cow::Owned(masked) => (masked, Some("masked")),
            Cow::Borrowed(whole) => (whole.clone(), None),
        }
    }

    fn message(&self, text: &str) -> String {
        let mut text = self.run.masker.text(text).into_owned();
        if text.len() > MESSAGE_ROOM {
            text.truncate(text.floor_char_boundary(MESSAGE_ROOM));
            text.push('…');
        }
        text
    }
}
