//! The blast radius, for people and for programs. What is declared, what the sinks enforce and
//! what the operating system enforces are kept apart, because they are not equally narrow.

use onceward_flow::{Entries, List, Radius};
use onceward_sandbox::Permits;
use onceward_sandbox::os::{Reach, reach};
use onceward_sandbox::permits::Programs;
use serde_json::{Value, json};

use crate::commands::output::{Text, Tone};

pub(super) fn summary(radius: &Radius) -> Text {
    let mut text = Text::default();
    text.heading("Declared");
    declared(radius.declared(), &mut text);

    text.heading("Enforced at the sink, before each effect");
    let visible = radius.visible();
    if visible.is_empty() {
        text.field("uses", "nothing that can be named before the run");
    }
    for (list, entries) in visible {
        text.fields(&list.to_string(), entries);
    }
    for escape in radius.escapes() {
        text.toned("refused", Tone::Bad, escape);
    }

    text.heading("Enforced by the OS, around each child process");
    confinement(radius, &mut text);

    if radius.unknowns().next().is_some() {
        text.heading("Unknown before the run");
        radius.unknowns().for_each(|unknown| text.bullet(unknown));
    }
    if !radius.models().is_empty() || !radius.secrets().is_empty() {
        text.heading("Not governed by the block");
        text.fields("models", radius.models());
        text.fields("secrets", radius.secrets());
    }
    text
}

pub(super) fn certificate(radius: &Radius) -> Value {
    let refused = radius.escapes();
    let wider =
        reaches(radius).map(|(grant, reach)| json!({"grant": grant, "reach": reach.to_string()}));
    json!({"effects": {
        "boundary_declared": !radius.declared().absent,
        "needed": block(&radius.needed()),
        "escapes": refused.len(),
        "refused": refused,
        "unknown": Value::from_iter(radius.unknowns().map(ToString::to_string)),
        "wider_for_processes": Value::from_iter(wider),
        "models": radius.models(),
        "secrets": radius.secrets(),
    }})
}

fn declared(permits: &Permits, text: &mut Text) {
    if permits.absent {
        text.field("nothing", "there is no `permits:` block, so every effect is refused");
    } else if *permits == Permits::default() {
        text.field("nothing", "every effect is refused");
    }
    text.fields("fs.read", permits.read.iter());
    text.fields("fs.write", permits.write.iter());
    text.fields("net.http", &permits.hosts);
    match &permits.programs {
        Programs::None => {}
        Programs::Any => text.toned("exec", Tone::Caution, "any program, and any shell line"),
        Programs::Listed(programs) => text.fields("exec", programs),
    }
    text.fields("tools", permits.tools.iter());
    text.fields("env", &permits.env);
}

fn confinement(radius: &Radius, text: &mut Text) {
    if radius.process_grants().is_none() {
        return text.field("none", "no task starts a process");
    }
    text.field("files", "the declared paths, a private $TMPDIR, and system programs and libraries");
    let mut has_literals = false;
    for (grant, reach) in reaches(radius) {
        match reach {
            Reach::FileOrTree(..) => has_literals = true,
            _ => text.toned("wider", Tone::Caution, format!("for `{grant}`, {reach}")),
        }
    }
    if has_literals {
        text.field("", "a grant that names a directory gives all that is beneath it");
    }
    let permits = radius.declared();
    let network = if permits.hosts.is_empty() { "none" } else { "the declared hosts, by proxy" };
    text.field("network", network);
    if matches!(permits.programs, Programs::Listed(_)) {
        text.field(
            "programs",
            "not limited: a listed program can start others, in the same boundary",
        );
    }
}

/// Each grant that a child process is not held to exactly.
fn reaches(radius: &Radius) -> impl Iterator<Item = (String, Reach)> {
    let grants = radius.process_grants().into_iter().flatten();
    let reaches = grants.map(|(access, grant)| (grant.to_string(), reach(access, &grant)));
    reaches.filter(|(_, reach)| *reach != Reach::Exact)
}

/// In the shape of a `permits:` block, with every key.
fn block(entries: &Entries) -> Value {
    let list = |list| Value::from_iter(entries.get(&list).into_iter().flatten().cloned());
    json!({
        "fs": {"read": list(List::Read), "write": list(List::Write)},
        "net": {"http": list(List::Hosts)},
        "exec": list(List::Programs),
        "tools": list(List::Tools),
    })
}
