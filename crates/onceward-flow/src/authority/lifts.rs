//! The rule against fetching code, and lifts that have nothing to lift.

use onceward_sandbox::permits::judge_fetched_code;
use url::Url;

use super::taint::liftable_names;
use super::{Audit, Profile};
use crate::builtin::Builtin;
use crate::code::Code;
use crate::diagnostic::Diagnostics;
use crate::syntax::{Law, Task};

/// Whether the task may fetch a URL that names code.
pub(crate) fn lifts_fetched_code(task: &Task) -> bool {
    task.lift.iter().any(|lift| lift.law == Law::DataAsCode)
}

pub(super) fn check(audit: &Audit<'_>, found: &mut Diagnostics) {
    for profile in &audit.profiles {
        let may_fetch_code = check_fetch(profile, found);
        if profile.task.lift.is_empty() {
            continue;
        }
        let untrusted = liftable_names(profile.task);
        for lift in &profile.task.lift {
            let message = match &lift.law {
                Law::Taint { from } if !untrusted.contains(from) => {
                    format!("`{from}` is not an untrusted value in this task's `args` or `command`")
                }
                Law::DataAsCode if !may_fetch_code => "this task does not fetch code".to_owned(),
                _ => continue,
            };
            found.report(Code::NEEDLESS_LIFT, lift.span, message, "remove the lift");
        }
    }
}

/// Whether the task is a fetch whose URL names code, or is not known.
fn check_fetch(profile: &Profile<'_>, found: &mut Diagnostics) -> bool {
    let Some((Builtin::Fetch, call)) = profile.task.verb.builtin() else { return false };
    let Some(url) = call.arg("url") else { return false };
    let seen = profile.foresight.argument(url);
    let Some(parsed) = seen.whole().and_then(|text| Url::parse(text).ok()) else { return true };
    let Err(refusal) = judge_fetched_code(&parsed).into_result() else { return false };
    if !lifts_fetched_code(profile.task) {
        let remedy = "fetch data, not code; if nothing will load this file, say why in \
            `lift: [{law: data-as-code, because: ...}]`";
        found.report(Code::FETCHED_CODE, url.span, refusal.why, remedy);
    }
    true
}
