//! Which task waits for which. Nothing here recurses, so a chain may be as long as a file allows.

use std::collections::VecDeque;

use indexmap::IndexMap;

use crate::diagnostic::Span;
use crate::expr::{Reference, Root};
use crate::syntax::{Condition, Task, TaskIndex, Workflow};

/// How a task ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum State {
    Success,
    Failure,
    Skipped,
    Cancelled,
}

impl State {
    pub(crate) const ALL: [Self; 4] =
        [Self::Success, Self::Failure, Self::Skipped, Self::Cancelled];

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Skipped => "skipped",
            Self::Cancelled => "cancelled",
        }
    }
}

/// The fields of `tasks.X` that can be read whatever became of X.
pub(crate) const OBSERVED_FIELDS: [&str; 5] =
    ["status", "cause", "duration_ms", "started_at", "ended_at"];

/// The most edges in one workflow. Only folding large groups many times comes near it.
pub(crate) const MAX_EDGES: usize = 250_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EdgeKind {
    /// `output` or an extract, in `with`.
    Value,
    /// One of [`OBSERVED_FIELDS`], in `with`.
    Observation,
    /// `error`, in `with`.
    Error,
    /// `group.G` in `with`: one edge for each member.
    FanIn,
    /// `after`. Never [`Condition::Unwind`]: see [`Graph::cleanups`].
    Control(Condition),
}

impl EdgeKind {
    pub(crate) fn admits(self, state: State) -> bool {
        match self {
            Self::Value => matches!(state, State::Success | State::Skipped),
            Self::Error => matches!(state, State::Failure | State::Skipped),
            Self::Control(Condition::Success) => state == State::Success,
            Self::Control(Condition::Failure) => state == State::Failure,
            Self::Control(Condition::Skipped) => state == State::Skipped,
            Self::Observation | Self::FanIn | Self::Control(_) => true,
        }
    }
}

/// Two tasks may be joined by several edges.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub(crate) producer: TaskIndex,
    pub(crate) consumer: TaskIndex,
    pub(crate) kind: EdgeKind,
    /// What declares it.
    pub(crate) span: Span,
}

/// A reference to a task or group that does not exist makes no edge. Nor does a cleanup task's
/// reading of the task that it cleans up after.
#[derive(Debug, Default)]
pub(crate) struct Graph {
    nodes: Vec<Node>,
    groups: IndexMap<String, Vec<TaskIndex>>,
    order: Vec<TaskIndex>,
    edges: usize,
}

#[derive(Debug, Default)]
struct Node {
    incoming: Vec<Edge>,
    outgoing: Vec<Edge>,
    cleanups: Vec<TaskIndex>,
    cleans_up_after: Vec<TaskIndex>,
    recovers_from: Vec<TaskIndex>,
    wave: usize,
}

impl Graph {
    pub(crate) fn new(workflow: &Workflow) -> Self {
        let mut graph = Self::default();
        graph.nodes.resize_with(workflow.tasks.len(), Node::default);
        for (index, task) in workflow.tasks.values().enumerate() {
            if let Some(group) = &task.group {
                graph.groups.entry(group.value.clone()).or_default().push(index);
            }
        }
        for (index, task) in workflow.tasks.values().enumerate() {
            graph.connect(workflow, index, task);
        }
        graph.sort();
        graph
    }

    pub(crate) fn incoming(&self, task: TaskIndex) -> &[Edge] {
        self.nodes.get(task).map_or(&[], |node| &node.incoming)
    }

    pub(crate) fn outgoing(&self, task: TaskIndex) -> &[Edge] {
        self.nodes.get(task).map_or(&[], |node| &node.outgoing)
    }

    /// The tasks with `after: {task: unwind}`, in source order.
    pub(crate) fn cleanups(&self, task: TaskIndex) -> &[TaskIndex] {
        self.nodes.get(task).map_or(&[], |node| &node.cleanups)
    }

    /// The tasks that wait for `task` by an edge, then its cleanups.
    pub(crate) fn consumers(&self, task: TaskIndex) -> impl Iterator<Item = TaskIndex> {
        let scheduled = self.outgoing(task).iter().map(|edge| edge.consumer);
        scheduled.chain(self.cleanups(task).iter().copied())
    }

    /// The tasks that `task` names with `unwind`, in source order.
    pub(crate) fn cleans_up_after(&self, task: TaskIndex) -> &[TaskIndex] {
        self.nodes.get(task).map_or(&[], |node| &node.cleans_up_after)
    }

    /// The tasks that `task`'s `recover` reads. They are awaited, and make no edge.
    pub(crate) fn recovers_from(&self, task: TaskIndex) -> &[TaskIndex] {
        self.nodes.get(task).map_or(&[], |node| &node.recovers_from)
    }

    /// A group's members, in source order.
    pub(crate) fn group(&self, name: &str) -> Option<&[TaskIndex]> {
        self.groups.get(name).map(Vec::as_slice)
    }

    pub(crate) fn group_names(&self) -> impl Iterator<Item = &str> {
        self.groups.keys().map(String::as_str)
    }

    /// Producers before consumers: by wave, then in source order. Tasks on or below a cycle are
    /// left out.
    pub(crate) fn order(&self) -> &[TaskIndex] {
        &self.order
    }

    /// The length of the longest chain of edges that ends at `task`.
    pub(crate) fn wave(&self, task: TaskIndex) -> usize {
        self.nodes.get(task).map_or(0, |node| node.wave)
    }

    /// Whether edges past [`MAX_EDGES`] were dropped.
    pub(crate) fn is_truncated(&self) -> bool {
        self.edges > MAX_EDGES
    }

    fn connect(&mut self, workflow: &Workflow, consumer: TaskIndex, task: &Task) {
        let index_of = |name: &str| workflow.tasks.get_index_of(name);
        let task_read = |reference: &Reference<'_>| {
            reference.name().filter(|_| reference.root == Root::Tasks).and_then(index_of)
        };
        let mut unwound = Vec::new();
        for (name, condition) in &task.after {
            let Some(producer) = index_of(name) else { continue };
            if *condition != Condition::Unwind {
                let kind = EdgeKind::Control(*condition);
                self.add(Edge { producer, consumer, kind, span: name.span });
            } else if let Some(node) = self.nodes.get_mut(producer) {
                node.cleanups.push(consumer);
                unwound.push(producer);
            }
        }
        unwound.sort_unstable();

        for reference in task.with.values().flat_map(|data| data.references()) {
            let span = reference.span;
            if let Some(producer) = task_read(&reference) {
                let kind = match reference.field() {
                    Some("error") => EdgeKind::Error,
                    Some(field) if OBSERVED_FIELDS.contains(&field) => EdgeKind::Observation,
                    _ => EdgeKind::Value,
                };
                if unwound.binary_search(&producer).is_err() {
                    self.add(Edge { producer, consumer, kind, span });
                }
            } else if reference.root == Root::Group && !self.is_truncated() {
                let members = reference.name().and_then(|name| self.group(name));
                for producer in members.map(<[_]>::to_vec).unwrap_or_default() {
                    self.add(Edge { producer, consumer, kind: EdgeKind::FanIn, span });
                }
            }
        }

        let read = task.recover().map(|fallback| fallback.references()).unwrap_or_default();
        if let Some(node) = self.nodes.get_mut(consumer) {
            node.cleans_up_after = unwound;
            node.recovers_from = read.iter().filter_map(task_read).collect();
            node.recovers_from.sort_unstable();
            node.recovers_from.dedup();
        }
    }

    fn add(&mut self, edge: Edge) {
        self.edges += 1;
        if self.is_truncated() {
            return;
        }
        if let Some(producer) = self.nodes.get_mut(edge.producer) {
            producer.outgoing.push(edge);
        }
        if let Some(consumer) = self.nodes.get_mut(edge.consumer) {
            consumer.incoming.push(edge);
        }
    }

    fn sort(&mut self) {
        let mut waiting: Vec<usize> = self.nodes.iter().map(|node| node.incoming.len()).collect();
        let mut ready: VecDeque<(usize, TaskIndex)> = (0..self.nodes.len())
            .filter(|task| self.incoming(*task).is_empty())
            .map(|task| (0, task))
            .collect();
        let mut sorted = Vec::with_capacity(self.nodes.len());
        // Waves leave the queue in order, so a task's last producer is also its deepest.
        while let Some((wave, task)) = ready.pop_front() {
            sorted.push((wave, task));
            let Some(node) = self.nodes.get_mut(task) else { continue };
            node.wave = wave;
            for edge in &node.outgoing {
                let Some(count) = waiting.get_mut(edge.consumer) else { continue };
                *count -= 1;
                if *count == 0 {
                    ready.push_back((wave + 1, edge.consumer));
                }
            }
        }
        sorted.sort_unstable();
        self.order = sorted.into_iter().map(|(_, task)| task).collect();
    }
}
