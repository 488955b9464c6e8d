//! Whether what the tasks visibly need fits the block.

use std::collections::{BTreeSet, HashMap};
use std::ptr;

use onceward_sandbox::Rule;
use onceward_sandbox::permits::{Programs, blocked_argv, blocked_line};

use super::needs::Need;
use super::taint::command;
use super::{Audit, Profile};
use crate::code::Code;
use crate::diagnostic::{Diagnostics, Span};
use crate::radius::{Basis, Effect, Radius, quoted};
use crate::syntax::{Exec, Program, Verb};

const STAY_INSIDE: &str = "use a path inside the workspace";

/// How many of a child's refusals are spelled out at a call.
const REFUSALS_SHOWN: usize = 3;

pub(super) fn check(audit: &Audit<'_>, radius: &Radius, found: &mut Diagnostics) {
    let mut children = HashMap::new();
    // Given once: at every task, it would grow with the square of their number.
    let mut proposal = Some(radius).filter(|_| audit.permits.absent);
    for profile in &audit.profiles {
        let Profile { task, .. } = profile;
        let mut lacks_a_block = None;
        for need in profile.needs.effects.iter().filter(|need| need.basis != Basis::Deferred) {
            if !judge(audit, profile, need, found) && audit.permits.absent {
                lacks_a_block.get_or_insert(need.span);
            }
        }
        check_command(audit, profile, found);

        if let Some(child) = profile.child
            && let Some((message, remedy)) = children
                .entry((ptr::from_ref(child), profile.arguments()))
                .or_insert_with_key(|(_, given)| judge_child(audit, child, given))
        {
            found.report(Code::CHILD_PERMITS, task.verb_span, &*message, *remedy);
            lacks_a_block = audit.permits.absent.then_some(task.verb_span);
        }
        if let Some(span) = lacks_a_block {
            report_no_block(profile, span, proposal.take(), found);
        }
    }
}

fn report_no_block(
    profile: &Profile<'_>,
    span: Span,
    whole: Option<&Radius>,
    found: &mut Diagnostics,
) {
    let effects = profile.needs.effects.iter().map(|need| &need.effect);
    let grants = effects.filter(|effect| effect.objection().is_none()).filter_map(Effect::entry);
    let grants: Vec<_> =
        grants.map(|(list, entry)| format!("{list}: {}", quoted(&entry))).collect();
    let needs = if grants.is_empty() { "a grant".to_owned() } else { grants.join(", ") };
    let message =
        format!("there is no `permits:` block, and task `{}` needs {needs}", *profile.task.id);
    let remedy = match whole.map(Radius::proposed_block) {
        Some(block) => format!("write one; what is visible needs\n{}", block.join("\n")),
        None => "write one: `onceward check --infer-permits` proposes it".to_owned(),
    };
    found.report(Code::NO_PERMITS, span, message, remedy);
}

/// Whether the need is met. If it is not, says so, unless the want of a block is all that is wrong.
fn judge(
    audit: &Audit<'_>,
    profile: &Profile<'_>,
    need: &Need<'_>,
    found: &mut Diagnostics,
) -> bool {
    let verdict = need.effect.judge(audit.permits);
    let Some(rule) = verdict.refused_by else { return true };
    let is_untrusted = need.template.is_some_and(|template| profile.taint.marks(template));
    if rule == Rule::Floor {
        let remedy = match &need.effect {
            Effect::Host(host) if host.is_loopback() => {
                format!(
                    "if this machine is meant, name {} in permits.net.http",
                    quoted(&verdict.gate)
                )
            }
            _ => "use a public host: no grant opens this one".to_owned(),
        };
        found.report(Code::NOT_PUBLIC, need.span, &verdict.why, remedy);
    }
    if audit.permits.absent {
        return false;
    }
    if is_untrusted && need.basis == Basis::Default {
        let message = format!("an input's default leaves the boundary: {}", verdict.why);
        found.report(
            Code::UNTRUSTED_ESCAPE,
            need.span,
            message,
            "give the input a default inside it, or grant this one",
        );
    } else if rule != Rule::Floor {
        // A written host and a path from an input break both of the format's rules.
        let codes = [Some(Code::OUTSIDE_PERMITS), is_untrusted.then_some(Code::UNTRUSTED_ESCAPE)];
        for code in codes.into_iter().flatten() {
            found.report(code, need.span, &verdict.why, remedy(audit, &need.effect));
        }
    }
    false
}

fn remedy(audit: &Audit<'_>, effect: &Effect) -> String {
    if effect.leaves_workspace() {
        return STAY_INSIDE.to_owned();
    }
    let is_excluded = |id: &str| id.parse().is_ok_and(|glob| audit.permits.tools.removes(&glob));
    match (effect, effect.entry(), effect.objection()) {
        (Effect::Shell, ..) => {
            "write it as a `command`, and list its program in permits.exec".into()
        }
        (Effect::ComputedProgram, ..) => "list the programs that it may be in permits.exec".into(),
        (Effect::Tool(id) | Effect::PureTool(id) | Effect::ToolGlob(id), ..) if is_excluded(id) => {
            "do without it: an exclusion wins over every other entry".into()
        }
        (_, Some(_), Some(objection)) => format!("use another name: {objection}"),
        (_, Some((list, entry)), None) => {
            format!("if that is meant, add {} to permits.{list}", quoted(&entry))
        }
        (_, None, _) => "use an HTTP or HTTPS URL with a well-formed host".into(),
    }
}

/// The blocklist, and the arguments that an input's default would turn into code.
fn check_command(audit: &Audit<'_>, profile: &Profile<'_>, found: &mut Diagnostics) {
    let Verb::Exec(Exec { program, .. }) = &profile.task.verb else { return };
    let words = command(profile.task);
    let seen: Vec<_> = words.iter().map(|word| profile.foresight.text(word)).collect();
    let blocked = match program {
        Program::Shell(line) => {
            profile.foresight.text(line).fixed().and_then(blocked_line).zip(Some(line.span))
        }
        Program::Command(_) => {
            let argv: Vec<_> = seen.iter().map(|word| word.fixed().unwrap_or_default()).collect();
            blocked_argv(&argv).zip(words.first().map(|program| program.span))
        }
    };
    if let Some((why, span)) = blocked {
        found.report(
            Code::BLOCKED_COMMAND,
            span,
            why,
            "do without it: no grant opens the blocklist",
        );
    }

    if !matches!(audit.permits.programs, Programs::Listed(_)) {
        return;
    }
    for (word, seen) in
        words.iter().zip(&seen).skip(1).filter(|(word, _)| profile.taint.marks(word))
    {
        let verdict = seen.whole().map(|text| audit.permits.judge_untrusted_argument(text));
        if let Some(refusal) = verdict.filter(|verdict| !verdict.is_allowed()) {
            let remedy = "write that argument into the command, or give the input another default";
            found.report(Code::UNTRUSTED_ESCAPE, word.span, refusal.why, remedy);
        }
    }
}

/// What is wrong with calling `child`, and the remedy. It must fit its own block and this one.
fn judge_child(
    audit: &Audit<'_>,
    child: &Radius,
    given: &BTreeSet<&str>,
) -> Option<(String, &'static str)> {
    let mut refusals = Vec::new();
    let mut leaves_workspace = false;
    let written = child.effects_for_caller().filter(|(_, basis)| *basis == Basis::Written);
    let certain = written.map(|(effect, _)| effect).chain(child.defaults_left_by(given));
    for effect in certain.collect::<BTreeSet<_>>() {
        let refusal = [("there", child.declared()), ("here", audit.permits)]
            .into_iter()
            .map(|(place, permits)| (place, effect.judge(permits)))
            .find(|(_, verdict)| !verdict.is_allowed());
        if let Some((place, verdict)) = refusal {
            refusals.push(format!("{place}, {}", verdict.why));
            leaves_workspace |= effect.leaves_workspace();
        }
    }
    let unshown = refusals.len().saturating_sub(REFUSALS_SHOWN);
    refusals.truncate(REFUSALS_SHOWN);
    refusals.extend((unshown > 0).then(|| format!("and {unshown} more")));
    let message =
        format!("the called workflow needs more than both blocks grant: {}", refusals.join("; "));
    let both = "grant it in both files: a called workflow has only what each block has";
    (!refusals.is_empty()).then_some((message, if leaves_workspace { STAY_INSIDE } else { both }))
}
