//! The server's records, put into words.

pub(super) mod agent;
pub(super) mod grant;
pub(super) mod history;
pub(super) mod operation;
mod request;
pub(super) mod review;
pub(super) mod ways_out;

use std::time::SystemTime;

use onceward_core::{Time, Uuid, scope::Target};
use serde_json::Value;

use super::output::{Text, Tone};

pub(super) fn join(items: impl IntoIterator<Item: ToString>, separator: &str) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(separator)
}

/// `branch=main path=values.yaml`. A value is quoted if it could pass for more than itself.
pub(super) fn target(target: &Target) -> String {
    let pair = |(key, value): (&String, &String)| {
        if value.contains([' ', '=', '"', '\\']) {
            format!("{key}={}", Value::from(value.as_str()))
        } else {
            format!("{key}={value}")
        }
    };
    join(target.iter().map(pair), " ")
}

/// `name: "value"` for each. Values are always JSON, so that `3` and `"3"` look different.
pub(super) fn facts<'a>(
    entries: impl IntoIterator<Item = (&'a String, &'a Value)>,
) -> impl Iterator<Item = String> {
    entries.into_iter().map(|(name, value)| format!("{name}: {value}"))
}

/// `in 59m` or `3h ago`, by this machine's clock.
pub(super) fn relative(time: Time) -> String {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let ahead = (time.unix_millis() / 1000).saturating_sub_unsigned(now);
    let units = [(86_400, "d"), (3600, "h"), (60, "m")];
    let fitting = units.into_iter().find(|(seconds, _)| ahead.abs() >= 2 * seconds);
    let (seconds, unit) = fitting.unwrap_or((1, "s"));
    let amount = ahead.abs() / seconds;
    if ahead > 0 { format!("in {amount}{unit}") } else { format!("{amount}{unit} ago") }
}

pub(super) fn moment(time: Time) -> String {
    format!("{time} ({})", relative(time))
}

/// What a revocation or a freeze came too late for.
pub(super) fn in_flight(text: &mut Text, operations: &[Uuid], if_none: &str) {
    match operations.len() {
        0 => text.field("in flight", if_none),
        count => {
            let warning = format!("{count} claimed before now, which may still apply:");
            text.toned("in flight", Tone::Caution, warning);
        }
    }
    for operation in operations {
        text.command("", &["show", &operation.to_string(), "--wait"]);
    }
}

/// Says how to get the page after this one, if there is one.
pub(super) fn next_page(text: &mut Text, cursor: Option<&String>) {
    if let Some(cursor) = cursor.and_then(|cursor| shlex::try_quote(cursor).ok()) {
        text.gap();
        text.field("more", format!("run it again with --cursor {cursor}"));
    }
}
