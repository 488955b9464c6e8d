//! How a task or an iteration ended, in the shape that a trace has it.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Failure;
use crate::graph::State;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Cause {
    Normal,
    Recovered,
    VerbError,
    Timeout,
    RetryExhausted,
    Gate,
    ErrorSkip,
    Upstream,
    Operator,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Payload {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) value: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) error: Option<Failure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) attempts: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) recovered_from: Option<Failure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reason: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Period {
    pub(super) started: SystemTime,
    pub(super) took: Duration,
}

impl Period {
    /// A virtual clock can run past what this holds.
    pub(super) fn millis(self) -> u64 {
        u64::try_from(self.took.as_millis()).unwrap_or(u64::MAX)
    }
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Outcome {
    pub(super) cause: Cause,
    pub(super) payload: Payload,
    #[serde(skip)]
    pub(super) extracts: Map<String, Value>,
    /// `None` if it never started.
    #[serde(skip)]
    pub(super) period: Option<Period>,
    /// It comes of a final failure, so nothing that depends on it may run.
    #[serde(skip)]
    pub(super) bars: bool,
    /// A resume took it over from the trace.
    #[serde(skip)]
    pub(super) kept: bool,
}

impl Outcome {
    pub(super) fn new(cause: Cause, payload: Payload) -> Self {
        let bars = payload.error.as_ref().is_some_and(Failure::is_final);
        Self { cause, payload, extracts: Map::new(), period: None, bars, kept: false }
    }

    pub(super) fn success(value: Value, attempts: u32) -> Self {
        let payload =
            Payload { value: Some(value), attempts: Some(attempts), ..Payload::default() };
        Self::new(Cause::Normal, payload)
    }

    pub(super) fn failure(cause: Cause, error: Failure, attempts: u32) -> Self {
        let payload =
            Payload { error: Some(error), attempts: Some(attempts), ..Payload::default() };
        Self::new(cause, payload)
    }

    pub(super) fn skipped() -> Self {
        Self::new(Cause::Gate, Payload::default())
    }

    pub(super) fn cancelled(cause: Cause, reason: impl Into<String>) -> Self {
        Self::new(cause, Payload { reason: Some(reason.into()), ..Payload::default() })
    }

    pub(super) fn stopped() -> Self {
        Self::cancelled(Cause::Operator, "it was told to stop")
    }

    /// The same step, failed after all by something that came after its verb.
    pub(super) fn spoilt_by(self, error: Failure) -> Self {
        let attempts = self.payload.attempts.unwrap_or(1);
        Self { period: self.period, ..Self::failure(Cause::VerbError, error, attempts) }
    }

    pub(super) fn state(&self) -> State {
        match self.cause {
            Cause::Normal | Cause::Recovered => State::Success,
            Cause::VerbError | Cause::Timeout | Cause::RetryExhausted => State::Failure,
            Cause::Gate | Cause::ErrorSkip => State::Skipped,
            Cause::Upstream | Cause::Operator => State::Cancelled,
        }
    }

    /// The error that made it a failure.
    pub(super) fn failed_with(&self) -> Option<&Failure> {
        self.payload.error.as_ref().filter(|_| self.state() == State::Failure)
    }

    /// The JSON text of the `outcome` field, with `value` in place of the real one.
    pub(super) fn text(&self, value: Option<Value>) -> String {
        let Payload { error, attempts, recovered_from, reason, .. } = &self.payload;
        let (error, recovered_from, reason) =
            (error.clone(), recovered_from.clone(), reason.clone());
        let payload = Payload { value, error, attempts: *attempts, recovered_from, reason };
        json!({ "class": self.state().as_str(), "cause": self.cause, "payload": payload })
            .to_string()
    }

    /// A few words for a person, if there is more to say than the state.
    pub(super) fn detail(&self) -> String {
        match &self.payload {
            Payload { error: Some(error), .. } => error.to_string(),
            Payload { recovered_from: Some(error), .. } => format!("recovered from {error}"),
            Payload { reason, .. } => reason.clone().unwrap_or_default(),
        }
    }
}

/// A failure before the verb was tried.
impl From<Failure> for Outcome {
    fn from(error: Failure) -> Self {
        Self::failure(Cause::VerbError, error, 1)
    }
}
