//! What an operator sets a node up with: `doctor`, completions, the schema, and all in `deploy/`.

mod completions;
mod doctor;
mod manifests;
mod rbac;
mod schema;
mod systemd;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::harness::{Config, Node, Output, onceward, run};

const SET_IMAGE: &str = "kubernetes.deployment.set_image.v1";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path).canonicalize().unwrap()
}

fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

async fn doctor(config: &Config, arguments: &[&str]) -> Output {
    let mut command = onceward(config.folder.path(), &["doctor", "--config"]);
    run(command.arg(Node::new(config.clone()).write_config()).args(arguments), "").await
}

/// The JSON of a `doctor` that exits with `code`.
async fn examined(config: &Config, code: i32) -> Value {
    doctor(config, &["--json"]).await.expect(code).json()
}

fn section<'a>(report: &'a Value, name: &str) -> &'a Value {
    let mut sections = report["sections"].as_array().unwrap().iter();
    sections.find(|it| it["name"] == name).unwrap_or_else(|| panic!("no {name} in {report:#}"))
}

/// `expected` is the start of `STATUS CHECK: DETAIL`, with `…` for what does not matter.
#[track_caller]
fn assert_found(report: &Value, name: &str, expected: &str) {
    let checks = section(report, name)["checks"].as_array().unwrap().iter();
    let lines = Vec::from_iter(checks.map(|it| {
        let [status, check, detail] =
            ["status", "check", "detail"].map(|key| it[key].as_str().unwrap());
        format!("{status} {check}: {detail}")
    }));
    let fits = |line: &String| {
        let mut parts = expected.split('…');
        let rest = line.strip_prefix(parts.next().unwrap());
        rest.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)))
            .is_some()
    };
    assert!(lines.iter().any(fits), "expected {expected:?} among {lines:#?}");
}
