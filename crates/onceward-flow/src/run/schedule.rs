//! Starts each task once its producers have ended and been cleaned up after.
//!
//! All of a run is one future. Dropping it stops every step, and nothing outlives it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::sync::SetOnce;
use tokio_util::sync::CancellationToken;

use super::frame::Frame;
use super::outcome::{Cause, Outcome};
use super::scope::Record;
use super::task::Job;
use crate::graph::Graph;
use crate::syntax::{Task, TaskIndex};
use crate::trace::Unit;

pub(super) struct Schedule {
    pub(super) frame: Arc<Frame>,
    pub(super) inputs: Map<String, Value>,
    records: Vec<SetOnce<Record>>,
    /// Who has waited for whom, where no edge says so.
    awaits: Mutex<HashMap<TaskIndex, HashSet<TaskIndex>>>,
}

/// A point that a task reaches.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mark {
    Ended(TaskIndex),
    /// Its cleanups have run too.
    Settled(TaskIndex),
}

impl Schedule {
    pub(super) fn new(frame: Arc<Frame>, inputs: Map<String, Value>) -> Self {
        let records = frame.checked.workflow.tasks.values().map(|_| SetOnce::new()).collect();
        Self { frame, inputs, records, awaits: Mutex::default() }
    }

    pub(super) fn graph(&self) -> &Graph {
        &self.frame.checked.graph
    }

    pub(super) fn task(&self, index: TaskIndex) -> Option<&Task> {
        self.frame.checked.workflow.task(index)
    }

    /// `None` until the task has ended.
    pub(super) fn record(&self, index: TaskIndex) -> Option<&Record> {
        self.records.get(index)?.get()
    }

    /// Every task has a record when this returns.
    pub(super) async fn run(&self, stop: &CancellationToken) {
        let (graph, tasks) = (self.graph(), 0..self.records.len());
        let is_scheduled = |task: TaskIndex| graph.cleans_up_after(task).is_empty();
        let mut waiting = Vec::from_iter(tasks.clone().map(|task| graph.incoming(task).len()));
        let roots =
            tasks.clone().filter(|task| graph.incoming(*task).is_empty() && is_scheduled(*task));
        let mut running: FuturesUnordered<_> = roots.map(|task| self.settle(task, stop)).collect();
        while let Some(settled) = running.next().await {
            for edge in settled.into_iter().flat_map(|task| graph.outgoing(task)) {
                let Some(count) = waiting.get_mut(edge.consumer) else { continue };
                *count -= 1;
                if *count == 0 && is_scheduled(edge.consumer) {
                    running.push(self.settle(edge.consumer, stop));
                }
            }
        }
        // The check's search for cycles leaves `unwind` out.
        for index in tasks.filter(|task| self.record(*task).is_none()) {
            let Some(task) = self.task(index) else { continue };
            let outcome =
                Outcome::cancelled(Cause::Upstream, "it waits for a cleanup that waits for it");
            self.conclude(index, task, self.frame.end(&Unit::whole(&task.id), outcome, None));
        }
    }

    /// The record of `target`, unless that could come only after `waiter`'s own.
    pub(super) async fn wait_for(&self, waiter: TaskIndex, target: TaskIndex) -> Option<&Record> {
        if self.record(target).is_none() {
            let is_new = self.awaits.lock().entry(waiter).or_default().insert(target);
            if is_new && self.is_stuck(waiter) {
                self.awaits.lock().entry(waiter).or_default().remove(&target);
                return None;
            }
        }
        Some(self.records.get(target)?.wait().await)
    }

    /// Runs `first`, then its cleanups and theirs. Returns them all.
    async fn settle(&self, first: TaskIndex, stop: &CancellationToken) -> Vec<TaskIndex> {
        let (graph, never) = (self.graph(), CancellationToken::new());
        let (mut settled, mut pending) = (Vec::new(), vec![first]);
        while let Some(index) = pending.pop() {
            let Some(task) = self.task(index) else { continue };
            let job = Job::new(self, index, task);
            self.conclude(index, task, job.run(if index == first { stop } else { &never }).await);
            settled.push(index);
            // A cleanup of several tasks runs once, after the last of them.
            let is_due = |cleanup: &&TaskIndex| {
                graph.cleans_up_after(**cleanup).iter().all(|task| self.record(*task).is_some())
            };
            pending.extend(graph.cleanups(index).iter().rev().filter(is_due));
        }
        settled
    }

    fn conclude(&self, index: TaskIndex, task: &Task, outcome: Outcome) {
        if let Some(record) = self.records.get(index) {
            _ = record.set(Record::new(task, outcome));
        }
    }

    /// Whether what `task` waits for comes round in a circle.
    fn is_stuck(&self, task: TaskIndex) -> bool {
        let mut on_path = HashMap::new();
        let mut pending = vec![(Mark::Ended(task), true)];
        while let Some((mark, entering)) = pending.pop() {
            match on_path.get(&mark) {
                _ if !entering => _ = on_path.insert(mark, false),
                Some(true) => return true,
                Some(false) => {}
                None => {
                    on_path.insert(mark, true);
                    pending.push((mark, false));
                    pending.extend(self.needs(mark).into_iter().map(|need| (need, true)));
                }
            }
        }
        false
    }

    fn needs(&self, mark: Mark) -> Vec<Mark> {
        let graph = self.graph();
        let task = match mark {
            Mark::Ended(task) if self.record(task).is_some() => return Vec::new(),
            Mark::Ended(task) => task,
            Mark::Settled(task) => {
                let cleanups = graph.cleanups(task).iter().copied().map(Mark::Settled);
                return cleanups.chain([Mark::Ended(task)]).collect();
            }
        };
        let awaits = self.awaits.lock();
        let mut needs =
            Vec::from_iter(awaits.get(&task).into_iter().flatten().copied().map(Mark::Ended));
        if graph.cleans_up_after(task).is_empty() {
            needs.extend(graph.incoming(task).iter().map(|edge| Mark::Settled(edge.producer)));
        }
        for producer in graph.cleans_up_after(task) {
            let earlier = graph.cleanups(*producer).iter().take_while(|other| **other != task);
            needs.extend(earlier.copied().map(Mark::Settled).chain([Mark::Ended(*producer)]));
        }
        needs
    }
}
