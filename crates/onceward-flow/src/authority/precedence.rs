//! Which task is sure to have ended before another starts, cleanups included.
//!
//! Each task is two points: it has *ended*, and it has *settled* once its cleanups have too.

use std::collections::VecDeque;

use indexmap::IndexSet;

use super::masks::{Mask, Masks};
use crate::graph::Graph;
use crate::syntax::TaskIndex;

type Point = usize;

pub(super) struct Precedence {
    /// By point, those that come directly after it.
    next: Vec<Vec<Point>>,
    /// Earlier points first. Those on or below a cycle come last.
    order: IndexSet<Point>,
}

fn ended(task: TaskIndex) -> Point {
    2 * task
}

fn settled(task: TaskIndex) -> Point {
    2 * task + 1
}

impl Precedence {
    /// `tasks` is every task, producers first.
    pub(super) fn new(graph: &Graph, tasks: &[TaskIndex]) -> Self {
        let points = || tasks.iter().flat_map(|&task| [ended(task), settled(task)]);
        let mut next = vec![Vec::new(); 2 * tasks.len()];
        let mut waiting = vec![0_usize; next.len()];
        for (earlier, later) in tasks.iter().flat_map(|&task| links(graph, task)) {
            if let Some((next, count)) = next.get_mut(earlier).zip(waiting.get_mut(later)) {
                next.push(later);
                *count += 1;
            }
        }
        let mut ready: VecDeque<_> = points().filter(|it| waiting.get(*it) == Some(&0)).collect();
        let mut order = IndexSet::new();
        while let Some(point) = ready.pop_front() {
            order.insert(point);
            for &later in next.get(point).into_iter().flatten() {
                let Some(count) = waiting.get_mut(later) else { continue };
                *count -= 1;
                ready.extend((*count == 0).then_some(later));
            }
        }
        order.extend(points());
        Self { next, order }
    }

    /// Every task, after all that precede it.
    pub(super) fn tasks(&self) -> Vec<TaskIndex> {
        self.order.iter().filter(|point| point.is_multiple_of(2)).map(|point| point / 2).collect()
    }

    /// Gives, for any task, the members of `batch` that it is or comes after.
    pub(super) fn followers(&self, batch: Vec<TaskIndex>) -> impl Fn(TaskIndex) -> Mask {
        let mut masks = Masks::of(batch.into_iter().map(ended), self.next.len());
        for &point in &self.order {
            for &later in self.next.get(point).into_iter().flatten() {
                masks.add(later, masks.get(point));
            }
        }
        move |task| masks.get(ended(task))
    }
}

/// The pairs of an earlier and a later point that `task` sets up.
fn links(graph: &Graph, task: TaskIndex) -> Vec<(Point, Point)> {
    let unwound = graph.cleans_up_after(task);
    // A cleanup waits for its producers, and not for their cleanups.
    let awaited = if unwound.is_empty() { settled } else { ended };
    let producers = graph.incoming(task).iter().map(|edge| edge.producer);
    let producers = producers.chain(unwound.iter().copied());
    let mut links = Vec::from_iter(producers.map(|producer| (awaited(producer), ended(task))));

    // A cleanup of several tasks runs after whichever ends last, so none is sure to wait for it.
    let is_own = |cleanup: &TaskIndex| graph.cleans_up_after(*cleanup).len() == 1;
    let mut last = ended(task);
    for cleanup in graph.cleanups(task).iter().copied().filter(is_own) {
        links.push((last, ended(cleanup)));
        last = settled(cleanup);
    }
    links.push((last, settled(task)));
    links
}
