//! One step, from its start to its recorded outcome: a whole task, or one iteration of it.

use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::fingerprint::Fingerprint;
use super::outcome::{Cause, Outcome, Payload};
use super::resume::Precedent;
use super::scope::Names;
use super::task::Job;
use super::{Category, Failure, call};
use crate::code::Code;
use crate::diagnostic::{Diagnostics, Span};
use crate::expr::{Data, Template};
use crate::graph::State;
use crate::syntax::{Law, Recovery};
use crate::trace::{Event, Unit, sha256};

impl Job<'_> {
    pub(super) async fn perform(
        &self,
        unit: &Unit,
        names: Names<'_>,
        stop: &CancellationToken,
    ) -> Outcome {
        let definition = self.definition_hash().to_owned();
        let print = Fingerprint { definition, input: self.frame.input_hash(self.task, names) };
        let outcome = match self.frame.precedent((self.index, self.task), unit, &print) {
            Precedent::Hold(failure) => failure.into(),
            // Nothing reads it, and what the trace has in its place must not pass for it.
            Precedent::Keep { mut outcome, withheld: true } => {
                outcome.payload.value = None;
                *outcome
            }
            Precedent::Keep { outcome, .. } => self.extract(*outcome).await,
            Precedent::Run => self.carry_out(unit, names, stop).await.unwrap_or_else(Outcome::from),
        };
        self.frame.end(unit, outcome, Some(print))
    }

    async fn carry_out(
        &self,
        unit: &Unit,
        names: Names<'_>,
        stop: &CancellationToken,
    ) -> Result<Outcome, Failure> {
        let slots = (!call::only_waits(&self.task.verb)).then_some(&self.frame.run.slots);
        let slot = stop.run_until_cancelled(async { slots?.acquire().await.ok() }).await;
        if stop.is_cancelled() {
            return Ok(Outcome::stopped());
        }
        // What was cleaned up before a resume is about to need it again.
        for cleanup in self.schedule.graph().cleanups(self.index) {
            self.frame.reset(*cleanup)?;
        }
        let started = self.frame.start(unit, &call::note(&self.task.verb))?;
        self.frame.resume.note_start(unit);
        self.record_lifts(unit, names)?;
        let outcome = self.attempt(unit, names, stop).await;
        drop(slot);
        let outcome = self.extract(self.recover(unit, outcome, names).await).await;
        Ok(Outcome { period: Some(self.frame.period_since(started)), ..outcome })
    }

    fn record_lifts(&self, unit: &Unit, names: Names<'_>) -> Result<(), Failure> {
        self.task.lift.iter().try_for_each(|lift| {
            let event = match &lift.law {
                Law::Taint { from } => Event::about("lift", unit)
                    .fact("law", "taint")
                    .field("from", from.as_str())
                    .fact("value_sha256", self.digest(from, names)),
                Law::DataAsCode => Event::about("lift", unit).fact("law", "data-as-code"),
            };
            self.frame.record(event.field("because", lift.because.as_str()))
        })
    }

    /// Of the value that a dotted `name` has. It is masked first, or a weak secret could be guessed.
    fn digest(&self, name: &str, names: Names<'_>) -> Option<String> {
        let text = format!("${{{{ {name} }}}}");
        let span = Span { start: 0, end: text.len() };
        let template = Template::parse(&text, &text, span, &mut Diagnostics::default());
        let value = template.render(&names).ok()?;
        Some(sha256(self.frame.run.masker.value(&value).to_string()))
    }

    /// Applies `on_error`.
    async fn recover(&self, unit: &Unit, outcome: Outcome, names: Names<'_>) -> Outcome {
        let (Some(on_error), Some(error)) = (&self.task.on_error, outcome.failed_with()) else {
            return outcome;
        };
        if error.is_final()
            || on_error.on_codes.as_ref().is_some_and(|it| !it.contains(&error.code))
        {
            return outcome;
        }
        let Recovery::Recover(fallback) = &on_error.action else {
            return Outcome { cause: Cause::ErrorSkip, ..outcome };
        };
        let event = Event::about("task_recovered", unit).fact("code", error.code.as_str());
        let value = self.fallback(fallback, error, names).await;
        match value.and_then(|value| self.frame.record(event).map(|()| value)) {
            Ok(value) => {
                let Payload { error: recovered_from, attempts, .. } = outcome.payload;
                let payload =
                    Payload { value: Some(value), recovered_from, attempts, ..Payload::default() };
                Outcome::new(Cause::Recovered, payload)
            }
            Err(failure) => outcome.spoilt_by(failure),
        }
    }

    async fn fallback(
        &self,
        data: &Data,
        error: &Failure,
        names: Names<'_>,
    ) -> Result<Value, Failure> {
        for source in self.schedule.graph().recovers_from(self.index) {
            let record = self.schedule.wait_for(self.index, *source).await;
            if record.is_none_or(|record| record.state != State::Success) {
                let name = self.schedule.task(*source).map_or("", |task| &task.id.value);
                let message =
                    format!("`recover` reads `{name}`, which did not succeed, after {error}");
                return Err(Failure::new(Code::UNDECLARED.as_str(), Category::Variable, message));
            }
        }
        self.frame.run.budget.admit(data.render(&names)?)
    }

    async fn extract(&self, mut outcome: Outcome) -> Outcome {
        if outcome.state() != State::Success {
            return outcome;
        }
        // A null is read back from a trace as no value at all.
        let output = outcome.payload.value.get_or_insert_default();
        for (name, program) in &self.task.extract {
            match self.extracted(name, program, output).await {
                Ok(value) => _ = outcome.extracts.insert(name.clone(), value),
                Err(failure) => return outcome.spoilt_by(failure),
            }
        }
        outcome
    }

    async fn extracted(&self, name: &str, program: &str, output: &Value) -> Result<Value, Failure> {
        let failure = |code: &str, why: String| {
            Failure::new(code, Category::Variable, format!("extract `{name}` {why}"))
        };
        let run = &self.frame.run;
        let values = run.services.worker.jq(program, output, self.frame.started).await;
        let values =
            values.map_err(|why| failure(Code::JQ_FAILED.as_str(), format!("failed: {why}")))?;
        match <[Value; 1]>::try_from(values) {
            Ok([value]) => run.budget.admit(value),
            Err(all) => Err(failure("NIKA-VAR-002", format!("gave {} values, not one", all.len()))),
        }
    }
}
