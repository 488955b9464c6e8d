//! What a task is asked to do, and what its workers say.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    Digest, Reason, Span, Time,
    agents::check_id,
    grant::{Limits, Spend},
    operation::check_key,
    profiles::at_most,
    reason::invalid,
};

pub(super) const LEASE_EXPIRED: &str = "LEASE_EXPIRED";
const MAX_TEXT_BYTES: usize = 4096;
const MAX_NAME_BYTES: usize = 255;
const MAX_CODES: usize = 64;
const MAX_UNITS: usize = 32;

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TaskRequest {
    /// The grant that its operations and its price come out of.
    pub grant_ref: Uuid,
    pub queue: String,
    #[serde(default)]
    pub input: Value,
    pub idempotency_key: String,
    /// Who may lease it: the grant's holder by default. Naming others delegates the grant.
    /// For an installed agent, some or by default all of its installation's workers.
    #[serde(default)]
    pub workers: BTreeSet<String>,
    /// For all its attempts together, beside the grant's.
    #[serde(default)]
    pub limits: Limits,
    #[serde(default)]
    pub retry: Retry,
    #[serde(default)]
    pub contract: TaskContract,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Retry {
    pub max_attempts: u64,
    /// The pause after the first failure. It doubles, up to `maxBackoff`.
    pub backoff: Span,
    pub max_backoff: Span,
    /// The codes of failure after which it is tried again.
    pub on: BTreeSet<String>,
    /// From its creation. It also ends when its grant does.
    pub deadline: Span,
    /// Whether an identity other than the first worker may lease it.
    pub takeover: bool,
    /// Whether a later attempt gets the last checkpoint.
    pub reuse_artifacts: bool,
}

impl Default for Retry {
    fn default() -> Self {
        Self {
            max_attempts: 5,
            backoff: Span::seconds(1),
            max_backoff: Span::minutes(5),
            on: [LEASE_EXPIRED, "WORKER_FAILED", "WORKER_STOPPED"].map(String::from).into(),
            deadline: Span::hours(24),
            takeover: true,
            reuse_artifacts: true,
        }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct TaskContract {
    /// Held from its creation, and charged once if it completes.
    #[schema(value_type = BTreeMap<String, u64>)]
    pub price: Spend,
    /// The part of that which is charged if it was attempted and did not complete.
    #[schema(value_type = BTreeMap<String, u64>)]
    pub failure_price: Spend,
    pub privacy: Privacy,
    /// How long its content is kept after it has settled.
    pub retention: Span,
}

impl Default for TaskContract {
    fn default() -> Self {
        Self {
            price: Spend::new(),
            failure_price: Spend::new(),
            privacy: Privacy::Open,
            retention: Span::hours(7 * 24),
        }
    }
}

/// Who sees a task's content: its input, its result, and its checkpoint's texts.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Privacy {
    /// Whoever sees the task.
    Open,
    /// Only its creator and its workers.
    Parties,
    /// The same, and only what a successor needs is stored: no plan, message or result.
    Minimal,
}

/// All of it is the worker's own report.
#[derive(Clone, Debug, Default, Deserialize, Serialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Progress {
    /// The step that was completed.
    pub step: Option<String>,
    pub output_digest: Option<Digest>,
    /// The budget consumed so far.
    #[schema(value_type = BTreeMap<String, u64>)]
    pub consumed: Spend,
    /// A summary of the plan that remains.
    pub remaining: Option<String>,
    /// What a successor needs in order to go on from here.
    pub resume: Option<String>,
    pub runtime: Option<String>,
    pub model: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Checkpoint {
    /// Counts from 1, over all attempts.
    pub sequence: u64,
    pub epoch: u64,
    pub at: Time,
    #[serde(flatten)]
    pub progress: Progress,
}

/// What a worker does under its lease.
#[derive(Clone, Debug)]
pub enum Report {
    Renew(Span),
    /// With the sequence number that the worker believes it to have.
    Checkpoint(Option<u64>, Box<Progress>),
    Complete(Value),
    Fail {
        code: String,
        message: Option<String>,
    },
}

impl TaskRequest {
    pub(super) fn check(&self) -> Result<(), Reason> {
        let (Retry { max_attempts, on, deadline, .. }, contract) = (&self.retry, &self.contract);
        check_id("queue", &self.queue)?;
        check_key(&self.idempotency_key)?;
        if !(1..=1000).contains(max_attempts) {
            return Err(invalid("retry.maxAttempts", "from 1 to 1000"));
        }
        at_most("the codes in retry.on", on.len(), MAX_CODES)?;
        on.iter().try_for_each(|code| check_id("retry.on", code))?;
        at_most("retry.deadline", *deadline, Span::hours(90 * 24))?;
        at_most("contract.retention", contract.retention, Span::hours(366 * 24))?;
        contract.failure_price.iter().try_for_each(|(unit, amount)| {
            let field = format!("contract.failurePrice.{unit}");
            let price =
                contract.price.get(unit).ok_or_else(|| invalid(&field, "it has no price"))?;
            at_most(&field, amount, price)
        })
    }
}

impl Progress {
    pub(super) fn check(&self) -> Result<(), Reason> {
        let names = [("step", &self.step), ("runtime", &self.runtime), ("model", &self.model)];
        let texts = [("remaining", &self.remaining), ("resume", &self.resume)];
        names.into_iter().try_for_each(|(field, text)| check_text(field, text, MAX_NAME_BYTES))?;
        texts.into_iter().try_for_each(|(field, text)| check_text(field, text, MAX_TEXT_BYTES))?;
        if self.resume.as_ref().is_some_and(|text| text.contains('\0')) {
            return Err(invalid(
                "resume",
                "it goes into an environment variable, so it has no NUL",
            ));
        }
        at_most("the units in consumed", self.consumed.len(), MAX_UNITS)?;
        self.consumed.keys().try_for_each(|unit| check_id("consumed", unit))
    }

    pub(super) fn erase_texts(&mut self) {
        (self.step, self.remaining, self.resume) = (None, None, None);
    }
}

pub(super) fn check_message(message: &Option<String>) -> Result<(), Reason> {
    check_text("message", message, MAX_TEXT_BYTES)
}

fn check_text(field: &str, text: &Option<String>, most: usize) -> Result<(), Reason> {
    at_most(&format!("the bytes in {field}"), text.as_ref().map_or(0, String::len), most)
}
