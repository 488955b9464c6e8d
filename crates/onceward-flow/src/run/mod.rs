//! Running a workflow that has passed the check.
//!
//! `preflight` refuses what cannot work. `workflow` opens and ends a trace, around `schedule`, which
//! orders the tasks. Each goes through `task`, `perform`, `attempt` and `call`, down to a verb.

mod agent;
mod attempt;
mod call;
mod child;
mod clock;
mod console;
mod exec;
mod failure;
mod fingerprint;
mod frame;
mod governed;
mod history;
mod infer;
mod inputs;
mod ledger;
mod limits;
mod mask;
mod model;
mod outcome;
mod perform;
mod preflight;
mod resume;
mod schedule;
mod scope;
mod secrets;
mod services;
mod step;
mod task;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod tools;
mod workflow;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

pub use self::console::{Console, Progress};
pub use self::failure::{Category, Failure, Standing};
pub use self::governed::{Governor, Offer, Setback};
pub(crate) use self::limits::MAX_VALUE_BYTES;
pub use self::services::Services;
pub(crate) use self::step::{Args, Step, parse_args};
use crate::Checked;
use crate::trace::Store;

/// Gives the value of an environment variable.
pub type Environment = dyn Fn(&str) -> Option<String>;

pub struct Options {
    /// Where relative paths begin.
    pub start: PathBuf,
    pub home: Option<PathBuf>,
    /// Files that no grant lets the run change.
    pub guarded: Vec<PathBuf>,
    /// For secrets, and for inputs given as `@env:NAME`.
    pub environment: Box<Environment>,
    /// As typed: JSON, or else text.
    pub inputs: BTreeMap<String, String>,
    /// More inputs, which are taken as they are.
    pub values: Map<String, Value>,
    /// The id of a new run. Runs that share one attach to each other's operations.
    pub id: Option<Uuid>,
    /// To prompts, by step.
    pub answers: BTreeMap<String, String>,
    /// The name of a trace in `store` to go on with.
    pub resume: Option<String>,
    /// Tasks that a resume may run again, with all that depends on them.
    pub from: Vec<String>,
    pub services: Services,
    pub store: Arc<dyn Store>,
    pub console: Arc<dyn Console>,
    /// Stops the steps at work. Cleanups still run, and the trace is ended.
    pub stop: CancellationToken,
}

/// Why nothing was started.
#[derive(Debug, thiserror::Error)]
pub enum NotStarted {
    /// A sentence for each thing that is wrong with the request.
    #[error("{}", .0.join("; "))]
    Refused(Vec<String>),
    #[error("{0}")]
    Unable(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Completed,
    Failed,
    /// Nothing is wrong but that a person must answer or decide.
    Waiting,
    /// An effect may or may not have happened.
    Unknown,
    Cancelled,
}

impl Ending {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Waiting => "waiting",
            Self::Unknown => "unknown",
            Self::Cancelled => "cancelled",
        }
    }
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Ended {
    pub ending: Ending,
    /// Empty unless the run completed.
    pub outputs: Map<String, Value>,
    /// By task, the gravest first.
    pub failures: Vec<(String, Failure)>,
    /// The trace's name in the store.
    pub trace: String,
    /// The hash of the trace's last line.
    pub head: String,
}

pub async fn run(checked: &Arc<Checked>, options: Options) -> Result<Ended, NotStarted> {
    let stop = options.stop.clone();
    let (launch, opened, inputs) = preflight::prepare(checked, options).await?;
    let masker = launch.run.secrets.outputs_masker(checked);
    let mut ended = launch.run(opened, inputs, &stop).await;
    for output in ended.outputs.values_mut() {
        *output = masker.value(output).into_owned();
    }
    Ok(ended)
}
