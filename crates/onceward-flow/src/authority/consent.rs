//! What a confirming prompt holds back. Answered "no", it still succeeds, with the output `false`.

use std::collections::{BTreeMap, HashMap};

use super::masks::{BATCH, Mask, Masks, positions};
use super::truth::Answers;
use super::{Audit, Profile};
use crate::builtin::Builtin;
use crate::code::Code;
use crate::diagnostic::Diagnostics;
use crate::graph::{EdgeKind, State};
use crate::syntax::{Condition, TaskIndex, Verb};

/// What becomes of a task, in a bit for each gate of a batch that is answered "no".
#[derive(Clone, Copy, Default)]
struct Fate {
    /// It runs, on a route from the gate.
    runs: Mask,
    /// It runs, on a route through the value of a skipped stage.
    leaks: Mask,
    /// A route reaches it, and it is skipped.
    skipped: Mask,
    /// Its `when` is false.
    declined: Mask,
    cancelled: Mask,
}

/// What the walk finds, by task.
#[derive(Default)]
struct Findings {
    /// A gate that the task ignores, and whether it does so through a skipped stage.
    ignored: BTreeMap<TaskIndex, (TaskIndex, bool)>,
    /// The last gate whose "no" makes the task's `when` false.
    guards: HashMap<TaskIndex, TaskIndex>,
}

pub(super) fn check(audit: &Audit<'_>, found: &mut Diagnostics) {
    let gates = audit.each(audit.graph.order()).filter(|(_, profile)| is_gate(profile));
    let gates: Vec<_> = gates.map(|(task, _)| task).collect();
    let mut findings = Findings::default();
    for batch in gates.chunks(BATCH) {
        walk(audit, batch, &mut findings);
    }
    for (&task, &(gate, through_a_stage)) in &findings.ignored {
        let Some(profile) = audit.profile(task) else { continue };
        let (id, gate) = (audit.id(task), audit.id(gate));
        let cause = if through_a_stage {
            "reading a skipped task gives null and stops nothing"
        } else {
            "a refused prompt still succeeds"
        };
        found.report(
            Code::RUNS_AFTER_NO,
            profile.task.verb_span,
            format!("task `{id}` runs even if `{gate}` is answered \"no\": {cause}"),
            format!(
                "give it `with: {{ ok: \"${{{{ tasks.{gate}.output }}}}\" }}` \
                 and `when: \"${{{{ with.ok == true }}}}\"`"
            ),
        );
    }
    check_releases(audit, findings.guards, found);
}

fn is_gate(Profile { task, foresight, .. }: &Profile<'_>) -> bool {
    let Some((Builtin::Prompt, call)) = task.verb.builtin() else { return false };
    call.arg("mode").is_none_or(|mode| foresight.argument(mode).whole() == Some("confirm"))
}

fn walk(audit: &Audit<'_>, batch: &[TaskIndex], findings: &mut Findings) {
    let bits = Masks::of(batch.iter().copied(), audit.profiles.len());
    let bit_of = |id: &str| audit.workflow.tasks.get_index_of(id).map_or(0, |task| bits.get(task));
    let gates = |mask| positions(mask).filter_map(|position| batch.get(position).copied());
    let mut fates = vec![Fate::default(); audit.profiles.len()];
    for (task, profile) in audit.each(audit.graph.order()) {
        let arrival = arrive(audit, task, &fates);
        let reached = arrival.runs | arrival.leaks;
        let mut fate = Fate { cancelled: arrival.cancelled, ..Fate::default() };
        // Where no route arrives, no name is bound to a gate, and `when` has nothing to tell.
        if reached != 0 {
            let answers = Answers::new(profile.task, bit_of);
            let when = answers.decide(profile.task.when.as_deref());
            fate.runs = arrival.runs & when.holds;
            fate.leaks = arrival.leaks & when.holds & !fate.cancelled;
            fate.skipped = reached & when.fails & !fate.cancelled;
            fate.declined = when.fails;
            findings.guards.extend(gates(when.fails & answers.gates()).map(|gate| (task, gate)));
        }
        if is_gate(profile) {
            (fate.runs, fate.leaks) = (bits.get(task), 0);
        } else if profile.conduct.is_outward
            && let Some(gate) = gates(fate.runs | fate.leaks).next()
        {
            findings.ignored.entry(task).or_insert((gate, fate.runs & bits.get(gate) == 0));
        }
        if let Some(slot) = fates.get_mut(task) {
            *slot = fate;
        }
    }
}

/// What a task's edges bring it, before its own `when`.
fn arrive(audit: &Audit<'_>, task: TaskIndex, fates: &[Fate]) -> Fate {
    let mut arrival = Fate::default();
    for edge in audit.graph.incoming(task) {
        let Some(producer) = fates.get(edge.producer) else { continue };
        if !matches!(edge.kind, EdgeKind::Control(Condition::Failure | Condition::Skipped)) {
            arrival.runs |= producer.runs;
            arrival.leaks |= producer.leaks;
        }
        if matches!(edge.kind, EdgeKind::Value | EdgeKind::FanIn) {
            arrival.leaks |= producer.skipped;
        }
        if !edge.kind.admits(State::Cancelled) {
            arrival.cancelled |= producer.cancelled;
        }
        if !edge.kind.admits(State::Skipped) {
            arrival.cancelled |= producer.declined;
        }
    }
    arrival
}

/// One answer may release one kind of effect. A task is released by the gate that guards it, or
/// else by the latest of those that release the tasks it depends on.
fn check_releases(
    audit: &Audit<'_>,
    mut released_by: HashMap<TaskIndex, TaskIndex>,
    found: &mut Diagnostics,
) {
    if released_by.is_empty() {
        return;
    }
    let mut releases = BTreeMap::<TaskIndex, BTreeMap<&str, TaskIndex>>::new();
    for (task, profile) in audit.each(audit.graph.order()) {
        if is_gate(profile) {
            released_by.remove(&task);
            continue;
        }
        let inherited = (audit.graph.incoming(task).iter())
            .filter(|edge| {
                matches!(edge.kind, EdgeKind::Value | EdgeKind::Control(Condition::Success))
            })
            .filter_map(|edge| released_by.get(&edge.producer).copied())
            .max_by_key(|&gate| audit.graph.wave(gate));
        let Some(gate) = released_by.get(&task).copied().or(inherited) else { continue };
        released_by.insert(task, gate);
        if let Some(kind) = kind_of_effect(profile) {
            releases.entry(gate).or_default().entry(kind).or_insert(task);
        }
    }
    for (gate, kinds) in releases.into_iter().filter(|(_, kinds)| kinds.len() > 1) {
        let Some(profile) = audit.profile(gate) else { continue };
        let kinds = kinds.iter().map(|(kind, &task)| format!("{kind} (`{}`)", audit.id(task)));
        let kinds = kinds.collect::<Vec<_>>().join(" and ");
        let message = format!("one answer to `{}` releases {kinds}", audit.id(gate));
        let remedy = "ask once for each kind of effect";
        found.report(Code::APPROVAL, profile.task.verb_span, message, remedy);
    }
}

/// An agent or a called workflow has none: it is one step, which no second prompt could divide.
fn kind_of_effect(Profile { task, conduct, .. }: &Profile<'_>) -> Option<&'static str> {
    match (&task.verb, task.verb.builtin()) {
        (Verb::Exec(_), _) => Some("a program"),
        (_, Some(_)) if conduct.writes_files => Some("a write"),
        (_, Some(_)) if conduct.uses_network => Some("a request"),
        _ => None,
    }
}
