//! jq programs: compiled at check, and run where they can be stopped.

mod library;
mod program;
#[cfg(test)]
mod tests;
mod value;

use std::{
    ffi::OsString,
    path::PathBuf,
    process::ExitCode,
    sync::Arc,
    time::{Duration, SystemTime},
};

use onceward_sandbox::worker::{self, WorkerError, Workers};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) use self::program::compile;

const TIME_LIMIT: Duration = Duration::from_secs(5);
const MEMORY_GIB: u64 = 2;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Error(String);

/// Runs jq programs. Clones share their processes.
#[derive(Clone)]
pub struct Jq(Place);

#[derive(Clone)]
enum Place {
    Child(Arc<Workers>),
    #[cfg(test)]
    Here,
}

impl Jq {
    /// `program`, given `arguments`, must call [`serve`].
    pub fn in_child(
        program: impl Into<PathBuf>,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        let arguments = arguments.into_iter().map(Into::into).collect();
        Self(Place::Child(Arc::new(Workers::new(program.into(), arguments))))
    }

    /// Without limits on time and memory.
    #[cfg(test)]
    pub(crate) fn in_process() -> Self {
        Self(Place::Here)
    }

    /// Every value that `program` gives. To the program, the time is always `now`.
    pub(crate) async fn run(
        &self,
        program: &str,
        input: &Value,
        now: SystemTime,
    ) -> Result<Vec<Value>, Error> {
        let now = now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs_f64();
        let request = format!("[{},{input},{}]", json!(program), json!(now));
        let reply = match &self.0 {
            Place::Child(workers) => workers.ask(&request, TIME_LIMIT).await?,
            #[cfg(test)]
            Place::Here => answer(&request),
        };
        serde_json::from_str(&reply).map_err(|error| Error(format!("jq's reply: {error}")))?
    }
}

/// The whole life of a process that [`Jq::in_child`] starts.
pub fn serve() -> ExitCode {
    worker::serve(MEMORY_GIB << 30, answer)
}

fn answer(request: &str) -> String {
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
