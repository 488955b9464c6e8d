//! What comes after what, and the rule that no program runs downstream of the network.

use std::collections::{HashMap, VecDeque};

use indexmap::IndexSet;

use super::Audit;
use crate::code::Code;
use crate::diagnostic::Diagnostics;
use crate::graph::Graph;
use crate::syntax::TaskIndex;

/// Every task, by wave, with each cleanup behind the tasks that it cleans up after. Tasks on or
/// below a cycle come last.
pub(super) fn with_cleanups(graph: &Graph, tasks: usize) -> Vec<TaskIndex> {
    let producers = |task| graph.incoming(task).len() + graph.cleans_up_after(task).len();
    let mut waiting: Vec<_> = (0..tasks).map(producers).collect();
    let mut wave: Vec<_> = (0..tasks).filter(|&task| producers(task) == 0).collect();
    let mut order = IndexSet::with_capacity(tasks);
    while !wave.is_empty() {
        order.extend(wave.iter().copied());
        let is_ready = |task: &TaskIndex| {
            waiting.get_mut(*task).is_some_and(|count| {
                *count -= 1;
                *count == 0
            })
        };
        wave = wave.iter().flat_map(|&task| graph.consumers(task)).filter(is_ready).collect();
        wave.sort_unstable();
    }
    order.extend(graph.order().iter().copied().chain(0..tasks));
    order.into_iter().collect()
}

pub(super) fn check(audit: &Audit<'_>, found: &mut Diagnostics) {
    let origins = audit.each(&audit.order).filter(|(_, profile)| profile.conduct.uses_network);
    let mut pending: VecDeque<_> = origins.map(|(task, _)| (task, task)).collect();
    let mut downstream = HashMap::new();
    while let Some((task, origin)) = pending.pop_front() {
        for consumer in audit.graph.consumers(task) {
            downstream.entry(consumer).or_insert_with(|| {
                pending.push_back((consumer, origin));
                origin
            });
        }
    }
    for (task, profile) in audit.each(&audit.order).filter(|(_, it)| it.conduct.executes) {
        let Some(&origin) = downstream.get(&task) else { continue };
        let (id, origin) = (audit.id(task), audit.id(origin));
        found.report(
            Code::EXEC_AFTER_NETWORK,
            profile.task.verb_span,
            format!("task `{id}` runs a program downstream of `{origin}`, which uses the network"),
            "run the program first, or do this step with a builtin such as `nika:jq`",
        );
    }
}
