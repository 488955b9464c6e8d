//! The static rules of authority: what a workflow may touch, and in what order.
//!
//! Nothing here recurses over tasks, and every rule tolerates a file that has other errors.

mod block;
mod conduct;
mod consent;
mod drift;
mod fit;
mod flow;
mod foresight;
mod lifts;
mod masks;
mod needs;
mod order;
mod precedence;
mod races;
mod secrets;
mod taint;
#[cfg(test)]
pub(crate) mod tests;
mod truth;
mod way_out;

use std::collections::{BTreeSet, HashSet};
use std::ptr;

use onceward_sandbox::Permits;
use onceward_sandbox::permits::{Access, Location};

pub(crate) use self::block::permits;
pub(crate) use self::conduct::Conduct;
use self::foresight::Foresight;
pub(crate) use self::lifts::lifts_fetched_code;
use self::needs::Needs;
use self::taint::Taint;
pub(crate) use self::taint::untrusted_arguments;
use crate::diagnostic::Diagnostics;
use crate::expr::{Root, Template};
use crate::graph::Graph;
use crate::radius::{Basis, Radius};
use crate::syntax::{Task, TaskIndex, Verb, Workflow};

/// One workflow, with what every rule needs to know of it.
struct Audit<'a> {
    workflow: &'a Workflow,
    graph: &'a Graph,
    permits: &'a Permits,
    /// By task index.
    profiles: Vec<Profile<'a>>,
    /// See [`order::with_cleanups`].
    order: Vec<TaskIndex>,
}

/// One task, with what can be told from it alone.
struct Profile<'a> {
    task: &'a Task,
    child: Option<&'a Radius>,
    foresight: Foresight<'a>,
    taint: Taint<'a>,
    needs: Needs<'a>,
    conduct: Conduct,
}

/// Whether a skill's file may be opened. [`audit`] reports it if not.
pub(crate) fn admits_skill(permits: &Permits, path: &str) -> bool {
    permits.judge_path(Access::Read, &Location::parse(path)).is_allowed()
}

/// Applies every rule. `child` gives the radius of the workflow that a task calls.
pub(crate) fn audit<'a>(
    workflow: &'a Workflow,
    graph: &'a Graph,
    permits: &'a Permits,
    child: &dyn Fn(TaskIndex) -> Option<&'a Radius>,
    found: &mut Diagnostics,
) -> Radius {
    let tasks = workflow.tasks.values().enumerate();
    let profiles = tasks.map(|(index, task)| Profile::of(workflow, task, child(index))).collect();
    let order = order::with_cleanups(graph, workflow.tasks.len());
    let audit = Audit { workflow, graph, permits, profiles, order };
    let radius = audit.radius();

    fit::check(&audit, &radius, found);
    lifts::check(&audit, found);
    order::check(&audit, found);
    consent::check(&audit, found);
    races::check(&audit, found);
    way_out::check(&audit, found);
    secrets::check(&audit, found);
    // A task that could not be read may be the one that uses a grant.
    if !found.has_errors() {
        drift::check(&audit, &radius, found);
    }
    radius
}

impl<'a> Audit<'a> {
    fn profile(&self, task: TaskIndex) -> Option<&Profile<'a>> {
        self.profiles.get(task)
    }

    fn id(&self, task: TaskIndex) -> &'a str {
        self.workflow.task(task).map_or("", |task| &task.id)
    }

    /// The profiles of `tasks`, each with its index.
    fn each(&self, tasks: &[TaskIndex]) -> impl Iterator<Item = (TaskIndex, &Profile<'a>)> {
        tasks.iter().filter_map(|&task| Some((task, self.profile(task)?)))
    }

    /// The tasks that `task` names in `with` or `after`, with `unwind` too.
    fn producers(&self, task: TaskIndex) -> impl Iterator<Item = TaskIndex> {
        let scheduled = self.graph.incoming(task).iter().map(|edge| edge.producer);
        scheduled.chain(self.graph.cleans_up_after(task).iter().copied())
    }

    fn radius(&self) -> Radius {
        let mut radius = Radius::new(self.workflow, self.permits);
        let mut children = HashSet::new();
        let mut calls = HashSet::new();
        for profile @ Profile { task, child, needs, conduct, .. } in &self.profiles {
            radius.conduct = radius.conduct.or(*conduct);
            for need in &needs.effects {
                radius.add(&need.effect, need.basis);
                if let Some(template) = need.template.filter(|_| need.basis == Basis::Default) {
                    radius.add_default(&need.effect, inputs_behind(task, template));
                }
            }
            needs.gaps.iter().for_each(|gap| radius.add_gap(&task.id, gap.clone()));
            radius.widened.extend(needs.widened.clone());
            if let Verb::Agent(agent) = &task.verb {
                radius.agent_lists.insert(agent.tools.iter().map(|it| it.value.clone()).collect());
            }
            let Some(child) = *child else { continue };
            if children.insert(ptr::from_ref(child)) {
                radius.add_child(child);
            }
            let given = profile.arguments();
            if calls.insert((ptr::from_ref(child), given.clone())) {
                child.defaults_left_by(&given).for_each(|it| radius.add(it, Basis::Written));
            }
        }
        radius
    }
}

impl<'a> Profile<'a> {
    fn of(workflow: &'a Workflow, task: &'a Task, child: Option<&'a Radius>) -> Self {
        let foresight = Foresight::new(workflow, task);
        Self {
            needs: Needs::of(task, &foresight, child.is_some()),
            conduct: child.map_or_else(|| Conduct::of(&task.verb), |child| child.conduct),
            taint: Taint::after_lifts(task),
            task,
            child,
            foresight,
        }
    }

    /// The names in an `invoke`'s `args`.
    fn arguments(&self) -> BTreeSet<&'a str> {
        let Verb::Invoke(call) = &self.task.verb else { return BTreeSet::new() };
        call.args.keys().map(String::as_str).collect()
    }
}

/// The inputs that `template` reads, itself or through `with`.
fn inputs_behind(task: &Task, template: &Template) -> BTreeSet<String> {
    let own = template.references();
    let bound = own.iter().filter(|it| it.root == Root::With);
    let bound = bound.filter_map(|it| task.with.get(it.name()?)).flat_map(|data| data.references());
    let all = bound.chain(template.references()).filter(|it| it.root == Root::Inputs);
    all.filter_map(|it| it.name().map(str::to_owned)).collect()
}
