//! The blast radius: what a workflow declares, what it visibly does, and what cannot be known.

mod effect;
mod exclusions;
mod proposal;
#[cfg(test)]
mod tests;
mod unknown;

use std::collections::{BTreeMap, BTreeSet};

use onceward_sandbox::Permits;
use onceward_sandbox::permits::{Access, PathGlob};

pub use self::effect::List;
pub(crate) use self::effect::{Basis, Effect};
pub(crate) use self::proposal::quoted;
pub use self::unknown::Unknown;
pub(crate) use self::unknown::{Gap, Target};
use crate::authority::Conduct;
use crate::expr::Template;
use crate::syntax::{SecretSource, Workflow};

/// Entries in the form of a block's. A list that would be empty is left out.
pub type Entries = BTreeMap<List, BTreeSet<String>>;

/// Of one workflow and all that it calls. Its texts quote the files.
#[derive(Clone, Debug, Default)]
pub struct Radius {
    name: String,
    declared: Permits,
    pub(crate) effects: BTreeMap<Effect, Basis>,
    /// The effects that come of this file's defaults, each with the inputs behind it.
    defaults: BTreeSet<(Effect, BTreeSet<String>)>,
    /// The `glob` patterns that no grant matches exactly.
    pub(crate) widened: BTreeSet<String>,
    /// The `tools` of each agent, exclusions included.
    pub(crate) agent_lists: BTreeSet<Vec<String>>,
    pub(crate) conduct: Conduct,
    unknowns: BTreeSet<Unknown>,
    /// Those of called workflows that a child process there is given.
    inner_process_grants: BTreeSet<(Access, PathGlob)>,
    models: BTreeSet<String>,
    secrets: BTreeSet<String>,
}

impl Radius {
    /// The file's own block, which bounds the workflows that it calls too.
    pub fn declared(&self) -> &Permits {
        &self.declared
    }

    /// All that the tasks visibly use, granted or not.
    pub fn visible(&self) -> Entries {
        entries(self.effects.keys())
    }

    /// The entries of [`Self::proposal`].
    pub fn needed(&self) -> Entries {
        let granted = self.effects.iter().filter(|(it, basis)| why_withheld(it, **basis).is_none());
        let mut needed = entries(granted.map(|(effect, _)| effect));
        if let Some(tools) = needed.get_mut(&List::Tools) {
            tools.extend(self.exclusions());
        }
        needed
    }

    /// The reason for each visible effect that the block does not admit.
    pub fn escapes(&self) -> Vec<String> {
        let verdicts = self.effects.keys().map(|effect| effect.judge(&self.declared));
        verdicts.filter(|verdict| !verdict.is_allowed()).map(|verdict| verdict.why).collect()
    }

    pub fn unknowns(&self) -> impl Iterator<Item = &Unknown> {
        self.unknowns.iter()
    }

    /// The path grants that the operating system is given, or `None` if no process can start.
    pub fn process_grants(&self) -> Option<BTreeSet<(Access, PathGlob)>> {
        let own = [Access::Read, Access::Write].into_iter().flat_map(|access| {
            self.declared.paths(access).iter().map(move |grant| (access, grant.clone()))
        });
        self.starts_processes().then(|| own.chain(self.inner_process_grants.clone()).collect())
    }

    /// The models that are sent prompts. No block governs that traffic.
    pub fn models(&self) -> &BTreeSet<String> {
        &self.models
    }

    /// Where the secrets are read from. No block governs those reads.
    pub fn secrets(&self) -> &BTreeSet<String> {
        &self.secrets
    }

    /// With no task's effects yet.
    pub(crate) fn new(workflow: &Workflow, declared: &Permits) -> Self {
        let verbs = workflow.tasks.values().map(|task| &task.verb);
        let models = verbs.filter(|verb| verb.asks_a_model()).map(|verb| {
            workflow
                .model_of(verb)
                .and_then(Template::literal)
                .unwrap_or("one that the run chooses")
        });
        let secrets = workflow.secrets.values().filter_map(|secret| match &secret.source {
            SecretSource::Env { key } => Some(format!("variable {key}")),
            SecretSource::File { path } => Some(format!("file {}", path.value)),
            SecretSource::Vault | SecretSource::Invalid => None,
        });
        Self {
            name: workflow.name.value.clone(),
            declared: declared.clone(),
            models: models.collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect(),
            secrets: secrets.collect(),
            ..Self::default()
        }
    }

    pub(crate) fn add(&mut self, effect: &Effect, basis: Basis) {
        let known = self.effects.entry(effect.clone()).or_insert(basis);
        *known = basis.max(*known);
    }

    pub(crate) fn add_default(&mut self, effect: &Effect, inputs: BTreeSet<String>) {
        self.defaults.insert((effect.clone(), inputs));
    }

    pub(crate) fn add_gap(&mut self, task: &str, gap: Gap) {
        self.unknowns.insert(Unknown { child: None, task: task.to_owned(), gap });
    }

    pub(crate) fn add_child(&mut self, child: &Self) {
        for (effect, basis) in child.effects_for_caller() {
            self.add(effect, basis);
        }
        self.unknowns.extend(child.unknowns.iter().cloned().map(|mut unknown| {
            unknown.child.get_or_insert_with(|| child.name.clone());
            unknown
        }));
        let grants = child.process_grants().into_iter().flatten();
        let given = grants.filter(|(access, grant)| self.declared.paths(*access).covers(grant));
        self.inner_process_grants.extend(given);
        self.widened.extend(child.widened.iter().cloned());
        self.agent_lists.extend(child.agent_lists.iter().cloned());
        self.models.extend(child.models.iter().cloned());
        self.secrets.extend(child.secrets.iter().cloned());
    }

    /// A pure tool concerns only its own file, and a default may be replaced by the call.
    pub(crate) fn effects_for_caller(&self) -> impl Iterator<Item = (&Effect, Basis)> {
        self.effects.iter().map(|(effect, basis)| (effect, *basis)).filter(|(effect, basis)| {
            *basis != Basis::Default && !matches!(effect, Effect::PureTool(_))
        })
    }

    /// The effects of the defaults that stay in force when a call gives only these inputs.
    pub(crate) fn defaults_left_by(&self, given: &BTreeSet<&str>) -> impl Iterator<Item = &Effect> {
        let is_given = |input: &String| given.contains(input.as_str());
        let left = self.defaults.iter().filter(move |(_, inputs)| !inputs.iter().any(is_given));
        left.map(|(effect, _)| effect)
    }

    pub(crate) fn starts_processes(&self) -> bool {
        self.unknowns().any(|it| matches!(it.gap, Gap::Shell | Gap::Process | Gap::Server))
    }

    pub(crate) fn may_use(&self, target: Target) -> bool {
        self.unknowns().any(|unknown| unknown.gap.may_use(target))
    }
}

/// Why the proposal does not grant `effect`.
fn why_withheld(effect: &Effect, basis: Basis) -> Option<&'static str> {
    effect.objection().or((basis == Basis::Default).then_some("it is only an input's default"))
}

fn entries<'a>(effects: impl Iterator<Item = &'a Effect>) -> Entries {
    let mut entries = Entries::new();
    for (list, entry) in effects.filter_map(Effect::entry) {
        entries.entry(list).or_default().insert(entry);
    }
    entries
}
