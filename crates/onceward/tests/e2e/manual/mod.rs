//! The manual, as it is written. `scripts/follow.py` runs a page's commands and holds them to the
//! exit codes and output that it shows; these tests then look at what they changed.
//!
//! `ONCEWARD_PROGRAM` names another binary to follow the pages with, by its absolute path.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use onceward_testkit::{Daemon, Port, Scratch};
use tokio::process::Command;

use crate::harness::{PROGRAM, finished, run};

const QUICK_START: &str = "docs/quick-start.md";

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Gives the folder that has the reader's `home`.
async fn follow(pages: &[&str]) -> Scratch {
    let folder = Scratch::create();
    let ports = [Port::reserve(), Port::reserve()];
    let program = env::var("ONCEWARD_PROGRAM").unwrap_or_else(|_| PROGRAM.to_owned());
    let reader = Daemon::spawn(&folder, "python3", |python| {
        python.arg(in_checkout("scripts/follow.py")).args(["--home", "home"]).arg(&program);
        python.args(pages.iter().copied().map(in_checkout));
        python.env("FOLLOW_PORTS", format!("{} {}", ports[0].number(), ports[1].number()))
    });
    finished(&reader).await;
    folder
}

/// The image tag at each commit of the starter project's repository, oldest first.
async fn tags_after(pages: &[&str]) -> String {
    let folder = follow(pages).await;
    let script = "cd .local/state/onceward/dev/*/shop.git
        for commit in $(git rev-list --reverse main); do git show $commit:values.yaml; done";
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).current_dir(folder.path().join("home")).env_clear();
    let output = run(shell.env("PATH", env::var_os("PATH").unwrap()), "").await.expect(0);
    let tags = output.stdout.lines().filter_map(|line| line.trim().strip_prefix("tag: "));
    Vec::from_iter(tags).join(" ")
}

#[tokio::test]
async fn the_readme_serves_a_project_and_runs_its_workflow() {
    let folder = follow(&["README.md"]).await;
    let home = folder.path().join("home");
    assert!(home.join("onceward-dev/onceward.yaml").exists());
    assert_eq!(fs::read_to_string(home.join("summary.md")).unwrap(), "Rain.\n");
}

#[tokio::test]
async fn the_quick_start_pushes_one_commit() {
    assert_eq!(tags_after(&[QUICK_START]).await, "v1 v2");
}

#[tokio::test]
async fn each_guide_makes_its_change_once() {
    let pages = [
        QUICK_START,
        "docs/guides/http.md",
        "docs/guides/mcp.md",
        "docs/guides/agents.md",
        "docs/guides/workflows.md",
    ];
    assert_eq!(tags_after(&pages).await, "v1 v2 v3 v2 v5 v6 v7");
}

#[tokio::test]
async fn every_link_path_command_and_flag_exists() {
    let mut python = Command::new("python3");
    python.arg(in_checkout("crates/onceward/tests/e2e/manual/references.py"));
    run(python.arg(PROGRAM).arg(in_checkout(".")), "").await.expect(0);
}
