//! `onceward run`, and `onceward verify` on what it writes.

mod boundary;
mod examples;
mod resume;
mod terminal;
mod trace;

use std::{fs, process::Stdio, time::Duration};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tokio::process::Child;

use super::rig::Rig;
use crate::harness::{self, Output};

/// The project's only trace, as a path under it.
fn trace(rig: &Rig) -> String {
    let files = fs::read_dir(rig.path(".nika/traces")).unwrap();
    let [file] = Vec::from_iter(files.map(Result::unwrap)).try_into().expect("one trace");
    format!(".nika/traces/{}", file.file_name().display())
}

/// The events of `kind` among `lines`, each as an object of its fields.
fn events(lines: &str, kind: &str) -> Vec<Value> {
    let events = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let fields = |event: Value| {
        let fields = event["fields"].as_array().unwrap().iter();
        fields.map(|field| (field["key"].as_str().unwrap(), field["value"].clone())).collect()
    };
    events.filter(|event| event["kind"] == kind).map(fields).collect()
}

fn start(rig: &Rig, arguments: &[&str]) -> Child {
    let mut command = rig.command(arguments);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.kill_on_drop(true).spawn().unwrap()
}

fn send(child: &Child, signal: Signal) {
    kill_process(Pid::from_raw(child.id().unwrap().cast_signed()).unwrap(), signal).unwrap();
}

async fn until(what: &str, holds: impl Fn() -> bool) {
    let poll = async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), poll).await.expect(what);
}

#[track_caller]
fn assert_says(output: &Output, words: &str) {
    assert!(output.stdout.contains(words) || output.stderr.contains(words), "{words}: {output:#?}");
}
