//! Writes to one path whose order the graph does not settle.

use std::collections::HashMap;

use onceward_sandbox::permits::{Access, Location};

use super::masks::BATCH;
use super::needs::Need;
use super::precedence::Precedence;
use super::{Audit, Profile};
use crate::builtin::Builtin;
use crate::code::Code;
use crate::diagnostic::{Diagnostics, Span};
use crate::radius::{Basis, Effect};
use crate::syntax::TaskIndex;

/// Two writers of `path` that are neighbours in the order of tasks. If every such pair is ordered,
/// all the path's writers are.
struct Pair<'a> {
    earlier: TaskIndex,
    later: TaskIndex,
    path: &'a Location,
    span: Span,
}

pub(super) fn check(audit: &Audit<'_>, found: &mut Diagnostics) {
    let (mut last_writers, mut pairs) = (HashMap::new(), Vec::new());
    let precedence = Precedence::new(audit.graph, &audit.order);
    for (task, profile) in audit.each(&precedence.tasks()) {
        let Some((path, span)) = written_path(profile) else { continue };
        if profile.task.for_each.is_some() {
            let message = format!("every iteration of `{}` writes `{path}`", audit.id(task));
            let remedy = "put `item` or `index` in the path, or gather the results and write once";
            found.report(Code::RACING_WRITES, span, message, remedy);
        }
        if let Some(earlier) = last_writers.insert(path, task) {
            pairs.push(Pair { earlier, later: task, path, span });
        }
    }
    for batch in pairs.chunks(BATCH) {
        let follows = precedence.followers(batch.iter().map(|pair| pair.earlier).collect());
        for (position, Pair { earlier, later, path, span }) in batch.iter().enumerate() {
            if follows(*later) & 1 << position == 0 {
                let (earlier, later) = (audit.id(*earlier), audit.id(*later));
                found.report(
                    Code::RACING_WRITES,
                    *span,
                    format!("tasks `{earlier}` and `{later}` both write `{path}`, in no set order"),
                    format!("give `{later}` its own path, or `after: {{ {earlier}: terminal }}`"),
                );
            }
        }
    }
}

fn written_path<'a>(profile: &'a Profile<'_>) -> Option<(&'a Location, Span)> {
    let (Builtin::Write | Builtin::Edit | Builtin::RemoveFile, _) = profile.task.verb.builtin()?
    else {
        return None;
    };
    profile.needs.effects.iter().find_map(|need| match need {
        Need { effect: Effect::Path(Access::Write, path), basis: Basis::Written, span, .. } => {
            Some((path, *span))
        }
        _ => None,
    })
}
