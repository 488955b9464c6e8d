//! A workflow that passed the check, with everything that a run needs from files.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use onceward_sandbox::Permits;

use crate::builtin::{Builtin, RUNNABLE_FETCH_MODES};
use crate::graph::Graph;
use crate::syntax::{SecretSource, Task, TaskIndex, Verb, Workflow};

/// Outside the check, only a workflow with no error, in it or in any child, comes in this form.
#[derive(Debug)]
pub struct Checked {
    /// As given, or for a child, joined to its caller's directory. `-` for standard input.
    pub(crate) path: PathBuf,
    /// The file's text, exactly as it was read.
    pub(crate) source: Arc<str>,
    /// Of the file as data, so that comments, layout and the order of keys play no part.
    pub(crate) semantic_hash: String,
    pub(crate) workflow: Workflow,
    pub(crate) graph: Graph,
    pub(crate) permits: Permits,
    /// By calling task. A file that is called twice is here once, shared.
    pub(crate) children: BTreeMap<TaskIndex, Arc<Checked>>,
    /// By agent task, in the order written.
    pub(crate) skills: BTreeMap<TaskIndex, Vec<Arc<Skill>>>,
}

#[derive(Debug)]
pub(crate) struct Skill {
    pub(crate) name: String,
    pub(crate) description: String,
    /// All that follows the front matter.
    pub(crate) body: String,
}

/// Something valid that this engine does not carry out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unrunnable {
    pub file: PathBuf,
    /// Such as ``task `draw` ``.
    pub place: String,
    /// Such as `` `nika:chart` ``.
    pub feature: String,
}

impl fmt::Display for Unrunnable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, place, feature } = self;
        write!(f, "{place} of {} uses {feature}, which Onceward does not run", file.display())
    }
}

impl Checked {
    pub fn name(&self) -> &str {
        &self.workflow.name
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// This workflow and every one that it calls, directly or not, once each.
    pub(crate) fn with_descendants(&self) -> Vec<&Self> {
        let (mut all, mut seen, mut next) = (vec![self], HashSet::new(), 0);
        while let Some(caller) = all.get(next).copied() {
            let unseen = caller.children.values().filter(|child| seen.insert(Arc::as_ptr(child)));
            all.extend(unseen.map(Arc::as_ref));
            next += 1;
        }
        all
    }

    /// What a run must refuse before it starts, here or in a child. A fetch mode that is computed
    /// is not known yet, and an agent's tool glob simply leaves out what cannot run.
    pub fn unrunnable(&self) -> Vec<Unrunnable> {
        let mut all = Vec::new();
        for Self { path, workflow, .. } in self.with_descendants() {
            let mut note =
                |place, feature| all.push(Unrunnable { file: path.clone(), place, feature });
            for (name, secret) in &workflow.secrets {
                if matches!(secret.source, SecretSource::Vault) {
                    note(format!("secret `{name}`"), "`source: vault`".to_owned());
                }
            }
            for (id, task) in &workflow.tasks {
                let features = unrunnable_features(task).into_iter();
                for feature in features.chain(missing_model(workflow, task)) {
                    note(format!("task `{id}`"), feature);
                }
            }
        }
        all
    }
}

fn missing_model(workflow: &Workflow, task: &Task) -> Option<String> {
    let verb = match task.verb {
        Verb::Infer(_) => "infer",
        Verb::Agent(_) => "agent",
        _ => return None,
    };
    workflow.model_of(&task.verb).is_none().then(|| format!("`{verb}` with no `model`"))
}

fn unrunnable_features(task: &Task) -> Vec<String> {
    let named = |builtin: Builtin| (!builtin.can_run()).then(|| format!("`{}`", builtin.id()));
    if let Verb::Agent(agent) = &task.verb {
        return agent.tools.iter().filter_map(|id| named(Builtin::from_id(id)?)).collect();
    }
    let feature = task.verb.builtin().and_then(|(builtin, call)| match builtin {
        Builtin::Fetch if call.arg("traverse").is_some() => {
            Some("`nika:fetch` with `traverse`".to_owned())
        }
        Builtin::Fetch => {
            let mode = call.arg("mode")?.as_str()?;
            (!RUNNABLE_FETCH_MODES.contains(&mode))
                .then(|| format!("`nika:fetch` in mode `{mode}`"))
        }
        _ => named(builtin),
    });
    feature.into_iter().collect()
}
