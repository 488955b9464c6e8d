use std::io;
use std::path::Path;

use parking_lot::Mutex;

use super::entries;
use crate::permits::{Access, Permits, Programs};
use crate::{Boundary, SinkError, Verdict};

fn boundary(permits: Permits, home: Option<&str>) -> Boundary {
    Boundary::new(permits, tempfile::tempdir().unwrap().path(), home.map(Path::new)).unwrap()
}

fn reading(grants: &[&str]) -> Permits {
    Permits { read: entries(grants), ..Permits::default() }
}

fn reads(boundary: &Boundary, path: &str) -> bool {
    boundary.judge_path(Access::Read, &boundary.locate(path)).is_allowed()
}

#[test]
fn a_home_grant_follows_the_home_and_a_star_in_it_is_no_wildcard() {
    let at_home = boundary(reading(&["~/notes/*"]), Some("/home/*"));
    assert!(reads(&at_home, "~/notes/a") && reads(&at_home, "/home/*/notes/a"));
    assert!(!reads(&at_home, "/home/other/notes/a") && !reads(&at_home, "~/.ssh/config"));
    assert!(!at_home.allows(Access::Write, &at_home.locate("~/notes/a")));
    assert!(!reads(&boundary(reading(&["~/**", "./**"]), None), "~/notes/a"));
}

#[test]
fn a_child_has_only_what_it_and_all_its_callers_have() {
    let caller = Permits { programs: Programs::Any, ..reading(&["a/**", "b/x"]) };
    let child = boundary(caller, None).narrowed(reading(&["a/x", "b/**", "c"]));
    for (path, allowed) in [("a/x", true), ("b/x", true), ("a/y", false), ("b/y", false)] {
        assert_eq!(reads(&child, path), allowed, "{path}");
    }
    assert!(!child.judge_argv(&["true"]).is_allowed());
    let grants: Vec<_> = child.grants(Access::Read).iter().map(ToString::to_string).collect();
    assert_eq!(grants, ["./a/x", "./b/x"]);
    assert!(!reads(&child.narrowed(reading(&["c"])), "c"));
}

#[test]
fn an_environment_is_the_base_then_the_grants_then_the_tasks_own() {
    let permits = Permits { env: entries(&["TOKEN", "UNSET", "REGION"]), ..Permits::default() };
    let inherited = |name: &str| {
        ["PATH", "TOKEN", "REGION", "OTHER"].contains(&name).then(|| "inherited".into())
    };
    let own = ["REGION", "LD_PRELOAD", "LD_PRELOAD=x"].map(|name| (name.into(), "own".into()));
    let seen = Mutex::new(Vec::new());
    let witness = |verdict: &Verdict| {
        seen.lock().push(verdict.clone());
        Ok(())
    };
    let variables = boundary(permits, None).environment(inherited, own, &witness).unwrap();
    let variables: Vec<_> =
        variables.iter().map(|(name, value)| format!("{name}={}", value.display())).collect();
    assert_eq!(variables, ["PATH=inherited", "REGION=own", "TOKEN=inherited"]);
    assert_eq!(seen.lock().iter().filter(|verdict| !verdict.is_allowed()).count(), 2);
    assert!(!format!("{:?}", seen.lock()).contains("inherited"));
}

#[test]
fn an_allowed_effect_is_stopped_if_its_verdict_cannot_be_recorded() {
    let boundary = boundary(reading(&["a"]), None);
    let verdict = boundary.judge_path(Access::Read, &boundary.locate("a"));
    assert!(verdict.is_allowed());
    let full = |_: &Verdict| Err(io::ErrorKind::StorageFull.into());
    assert!(matches!(verdict.enforce(&full), Err(SinkError::Unrecorded(_))));
}
