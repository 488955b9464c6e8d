//! Runs workflows against traces that are held in memory.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, BufRead, Cursor};
use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use onceward_sandbox::{Boundary, Permits};
use parking_lot::Mutex;
use serde_json::Value;

use super::secrets::Secrets;
use super::workflow::Opened;
use super::{Console, Ended, NotStarted, Options, Progress, Services, Step, preflight};
use crate::check::testing::checked;
use crate::trace::{Medium, Reader, Store, Unit};
use crate::worker::Worker;

/// The store and the console of a run. Traces are named `0`, `1` and so on.
#[derive(Clone, Default)]
pub(crate) struct Recorded(Arc<Mutex<Memory>>);

#[derive(Default)]
pub(crate) struct Memory {
    pub(crate) traces: Vec<Vec<u8>>,
    /// How much of the first trace is durable.
    pub(crate) synced: usize,
    /// A line that holds this cannot be written.
    pub(crate) refuses: Option<&'static str>,
    /// What a person will type.
    pub(crate) typed: VecDeque<&'static str>,
    pub(crate) shown: String,
}

impl Recorded {
    pub(crate) fn memory(&self) -> parking_lot::MutexGuard<'_, Memory> {
        self.0.lock()
    }

    /// Those of the first trace, each as one object of `kind` and its fields.
    pub(crate) fn events(&self) -> Vec<Value> {
        self.events_of(0)
    }

    pub(crate) fn events_of(&self, trace: usize) -> Vec<Value> {
        let mut reader = Reader::new(Cursor::new(self.memory().traces[trace].clone()));
        let flatten = |entry: crate::trace::Entry| {
            let mut event = entry.to_object();
            event["kind"] = entry.kind.into();
            event
        };
        std::iter::from_fn(|| reader.next().unwrap()).map(flatten).collect()
    }

    /// The `outcome` of the last event about `task` that has one.
    pub(crate) fn outcome(&self, task: &str) -> Value {
        let ends = |it: &Value| it["task"] == task && it["outcome"].is_string();
        let event = self.events().into_iter().rfind(ends).expect(task);
        serde_json::from_str(event["outcome"].as_str().unwrap()).unwrap()
    }

    pub(crate) fn options(&self, start: &Path) -> Options {
        Options {
            start: start.to_owned(),
            guarded: Vec::new(),
            home: None,
            environment: Box::new(|_| None),
            inputs: BTreeMap::new(),
            values: Default::default(),
            id: None,
            answers: BTreeMap::new(),
            resume: None,
            from: Vec::new(),
            services: services(),
            store: Arc::new(self.clone()),
            console: Arc::new(self.clone()),
            stop: Default::default(),
        }
    }

    /// Runs the first of `files`, in a directory that it must not touch unless `adjust` changes it.
    pub(crate) async fn run(
        &self,
        files: &[(&str, &str)],
        adjust: impl FnOnce(&mut Options),
    ) -> Result<Ended, NotStarted> {
        let empty = tempfile::tempdir().unwrap();
        let mut options = self.options(empty.path());
        adjust(&mut options);
        super::run(&checked(files), options).await
    }
}

pub(crate) fn services() -> Services {
    Services {
        worker: Worker::in_process(),
        launcher: Default::default(),
        http: Default::default(),
        models: Default::default(),
        mcp: Default::default(),
        governor: Err("there is no server".to_owned()),
    }
}

/// A step of the task `task`, under `permits`.
pub(crate) fn step(permits: Permits, start: &Path) -> (Step, Recorded) {
    step_with(permits, start, services())
}

pub(crate) fn step_with(permits: Permits, start: &Path, services: Services) -> (Step, Recorded) {
    let source = "{nika: test, model: mock/echo, tasks: {task: {infer: {prompt: unused}}}}";
    let recorded = Recorded::default();
    let options = Options { services, ..recorded.options(start) };
    let boundary = Boundary::new(permits, start, None).unwrap();
    let (checked, opened) = (checked(&[("test.nika", source)]), Opened::create(&recorded).unwrap());
    let launch = preflight::launch(&checked, options, boundary, Secrets::default(), &opened);
    (Step::new(launch.frame(opened), Unit::whole("task"), None), recorded)
}

struct Held {
    store: Recorded,
    index: usize,
    name: String,
}

impl Store for Recorded {
    fn create(&self) -> io::Result<Box<dyn Medium>> {
        self.memory().traces.push(Vec::new());
        let last = self.memory().traces.len() - 1;
        self.reopen(&last.to_string())
    }

    fn reopen(&self, name: &str) -> io::Result<Box<dyn Medium>> {
        Ok(Box::new(Held { store: self.clone(), index: name.parse().unwrap(), name: name.into() }))
    }
}

impl Medium for Held {
    fn name(&self) -> &str {
        &self.name
    }

    fn read(&mut self) -> io::Result<Box<dyn BufRead + '_>> {
        Ok(Box::new(Cursor::new(self.store.memory().traces[self.index].clone())))
    }

    fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.store.memory().traces[self.index].truncate(length as usize);
        Ok(())
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        let mut memory = self.store.memory();
        let refused = memory.refuses.is_some_and(|it| String::from_utf8_lossy(bytes).contains(it));
        let written = if refused { bytes.len() / 2 } else { bytes.len() };
        memory.traces[self.index].extend(&bytes[..written]);
        if refused { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }

    fn sync(&mut self) -> io::Result<()> {
        let mut memory = self.store.memory();
        if self.index == 0 {
            memory.synced = memory.traces[0].len();
        }
        Ok(())
    }
}

#[async_trait]
impl Console for Recorded {
    fn show(&self, progress: Progress<'_>) {
        if !matches!(progress, Progress::Line(_)) {
            self.memory().shown += &format!("{progress:?}\n");
        }
    }

    async fn ask(&self, step: &str, question: &str, hint: &str) -> Option<String> {
        let mut memory = self.memory();
        memory.shown += &format!("{step} asks {question} {hint}\n");
        memory.typed.pop_front().map(str::to_owned)
    }
}
