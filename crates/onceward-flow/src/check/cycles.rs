//! Tasks that would wait for each other for ever.

use std::collections::HashSet;

use crate::code::Code;
use crate::diagnostic::Diagnostics;
use crate::graph::{Graph, MAX_EDGES};
use crate::suggest::{listed, quoted};
use crate::syntax::{TaskIndex, Workflow};

pub(super) fn check(workflow: &Workflow, graph: &Graph, found: &mut Diagnostics) {
    if graph.is_truncated() {
        let message = format!("the tasks are joined by more than {MAX_EDGES} edges");
        let remedy = "fold each large group in one task, and read that task instead";
        found.report(Code::TOO_LARGE, workflow.name.span, message, remedy);
    }
    check_edges(workflow, graph, found);
    check_recoveries(workflow, graph, found);
    check_cleanups(workflow, graph, found);
}

fn producers(graph: &Graph, task: TaskIndex) -> impl Iterator<Item = TaskIndex> {
    graph.incoming(task).iter().map(|edge| edge.producer)
}

fn check_edges(workflow: &Workflow, graph: &Graph, found: &mut Diagnostics) {
    let knots = Knots::new(workflow, |task| producers(graph, task).collect());
    for members in &knots.members {
        let mut edges = members.iter().flat_map(|task| graph.incoming(*task));
        let Some(edge) = edges.find(|edge| knots.join(edge.producer, edge.consumer)) else {
            continue;
        };
        let ids = listed(members.iter().filter_map(|task| Some(&workflow.task(*task)?.id.value)));
        let message = match members.len() {
            1 => format!("the task {ids} waits for itself"),
            _ => format!("these tasks wait for each other: {ids}"),
        };
        found.report(Code::CYCLE, edge.span, message, "remove this, or another link of the cycle");
    }
}

/// Two tasks that recover from each other are caught as well: should both fail, neither could end.
fn check_recoveries(workflow: &Workflow, graph: &Graph, found: &mut Diagnostics) {
    let knots = Knots::new(workflow, |task| {
        let awaited = graph.recovers_from(task).iter().chain(graph.cleans_up_after(task));
        producers(graph, task).chain(awaited.copied()).collect()
    });
    for (index, task) in workflow.tasks.values().enumerate() {
        let Some(fallback) = task.recover() else { continue };
        for source in graph.recovers_from(index).iter().filter(|it| knots.join(index, **it)) {
            let Some(source) = workflow.task(*source) else { continue };
            let message =
                format!("`recover` reads {}, which waits for this task", quoted(&source.id));
            let remedy = "recover from a task that does not depend on this one";
            found.report(Code::RECOVER_DOWNSTREAM, fallback.span, message, remedy);
        }
    }
}

fn check_cleanups(workflow: &Workflow, graph: &Graph, found: &mut Diagnostics) {
    let knots = Knots::new(workflow, |task| graph.cleans_up_after(task).to_vec());
    for (index, task) in workflow.tasks.values().enumerate() {
        if graph.cleans_up_after(index).iter().any(|producer| knots.join(index, *producer)) {
            let message = format!("the task {} cleans up after itself", quoted(&task.id));
            found.report(Code::CYCLE, task.id.span, message, "unwind after another task");
        }
    }
}

/// The strongly connected components of a relation between tasks, by Kosaraju's two passes.
struct Knots {
    /// Each in source order.
    members: Vec<Vec<TaskIndex>>,
    knot_of: Vec<TaskIndex>,
}

impl Knots {
    fn new(workflow: &Workflow, waits_for: impl Fn(TaskIndex) -> Vec<TaskIndex>) -> Self {
        let forward: Vec<_> = (0..workflow.tasks.len()).map(waits_for).collect();
        let mut backward = vec![Vec::new(); forward.len()];
        for (task, awaited) in forward.iter().enumerate() {
            for other in awaited {
                backward.get_mut(*other).into_iter().for_each(|waiting| waiting.push(task));
            }
        }
        let mut seen = HashSet::new();
        let order: Vec<_> =
            (0..forward.len()).flat_map(|it| finish(&forward, it, &mut seen)).collect();

        seen.clear();
        let mut knots = Self { members: Vec::new(), knot_of: vec![0; forward.len()] };
        for start in order.into_iter().rev() {
            let mut members = finish(&backward, start, &mut seen);
            members.sort_unstable();
            for task in &members {
                if let Some(knot) = knots.knot_of.get_mut(*task) {
                    *knot = start;
                }
            }
            knots.members.push(members);
        }
        knots
    }

    /// Whether each of two tasks leads to the other.
    fn join(&self, one: TaskIndex, other: TaskIndex) -> bool {
        self.knot_of.get(one) == self.knot_of.get(other)
    }
}

/// The unseen tasks that `start` leads to, in the order that a depth-first search leaves them.
fn finish(
    next: &[Vec<TaskIndex>],
    start: TaskIndex,
    seen: &mut HashSet<TaskIndex>,
) -> Vec<TaskIndex> {
    let enter = |task: TaskIndex| (task, next.get(task).into_iter().flatten());
    let mut finished = Vec::new();
    let mut stack = Vec::from_iter(seen.insert(start).then(|| enter(start)));
    while let Some((task, neighbours)) = stack.last_mut() {
        match neighbours.find(|neighbour| seen.insert(**neighbour)) {
            Some(neighbour) => stack.push(enter(*neighbour)),
            None => {
                finished.push(*task);
                stack.pop();
            }
        }
    }
    finished
}
