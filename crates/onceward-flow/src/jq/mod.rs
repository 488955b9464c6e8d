//! jq programs: compiled at check, and run where they can be stopped.

mod library;
mod program;
#[cfg(test)]
mod tests;
mod value;

use std::time::SystemTime;

use onceward_sandbox::worker::WorkerError;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) use self::program::compile;
use crate::worker::{Job, MEMORY_GIB, TIME_LIMIT, Worker};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Error(String);

impl Worker {
    /// Every value that `program` gives. To the program, the time is always `now`.
    pub(crate) async fn jq(
        &self,
        program: &str,
        input: &Value,
        now: SystemTime,
    ) -> Result<Vec<Value>, Error> {
        let now = now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs_f64();
        let request = format!("[{},{input},{}]", json!(program), json!(now));
        let reply = self.ask(Job::Jq, request).await?;
        serde_json::from_str(&reply).map_err(|error| Error(format!("jq's reply: {error}")))?
    }
}

/// The worker's side of [`Worker::jq`].
pub(crate) fn answer(request: &str) -> String {
    let outputs = serde_json::from_str::<(String, _, _)>(request)
        .map_err(|error| Error(format!("jq cannot read its input: {error}")))
        .and_then(|(text, input, now)| program::run(&text, input, now));
    json!(outputs).to_string()
}

impl From<WorkerError> for Error {
    fn from(error: WorkerError) -> Self {
        Self(match error {
            WorkerError::NotStarted(cause) => {
                format!("no process could be started for jq: {cause}")
            }
            WorkerError::TimedOut => {
                format!("the jq program ran for more than {} seconds", TIME_LIMIT.as_secs())
            }
            WorkerError::Died => {
                format!("the jq program recursed too deep, or needed more than {MEMORY_GIB} GiB")
            }
        })
    }
}
