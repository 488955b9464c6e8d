//! Computing whose cost a stranger decides, done in a process that can be killed.

use std::{
    ffi::OsString, fmt::Display, path::PathBuf, process::ExitCode, sync::Arc, time::Duration,
};

use onceward_sandbox::worker::{self, WorkerError, Workers};

use crate::{jq, page};

pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(5);
pub(crate) const MEMORY_GIB: u64 = 2;

/// Runs jq programs and converts pages. Clones share their processes.
#[derive(Clone)]
pub struct Worker(Place);

#[derive(Clone)]
enum Place {
    Child(Arc<Workers>),
    #[cfg(test)]
    Here,
}

/// Its name is the first word of a request.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Job {
    Jq,
    Page,
}

impl Worker {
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

    /// `request` is one line, and so is the reply.
    pub(crate) async fn ask(&self, job: Job, request: impl Display) -> Result<String, WorkerError> {
        let line = format!("{job:?} {request}");
        match &self.0 {
            Place::Child(workers) => workers.ask(&line, TIME_LIMIT).await,
            #[cfg(test)]
            Place::Here => Ok(answer(&line)),
        }
    }
}

/// The whole life of a process that [`Worker::in_child`] starts.
pub fn serve() -> ExitCode {
    worker::serve(MEMORY_GIB << 30, answer)
}

fn answer(line: &str) -> String {
    match line.split_once(' ') {
        Some(("Jq", request)) => jq::answer(request),
        Some(("Page", request)) => page::answer(request),
        _ => String::new(),
    }
}
