//! What an adapter is told, and what it finds, when an operator has its connection tested.

use std::collections::BTreeMap;

use onceward_core::{
    rules::Enrollment,
    scope::{Target, TargetPattern},
};
use serde::Serialize;
use serde_json::Value;

/// Lists multiply, so an enrollment can name millions.
pub const MAX_TARGETS: usize = 100;

pub struct Brief<'a> {
    /// The enrollments that name the connection.
    pub enrolled: Vec<Enrolled<'a>>,
    /// Of every tenant, since any of them may have a way of its own to the target.
    pub agents: &'a [Workload],
}

pub struct Enrolled<'a> {
    pub name: &'a str,
    pub enrollment: &'a Enrollment,
    /// The part of its targets that is on this connection.
    pub pattern: TargetPattern,
}

/// An agent that proves itself with a JWT.
pub struct Workload {
    pub name: String,
    /// What its tokens must have, `sub` included. A key that starts with `/` is a JSON Pointer.
    pub claims: BTreeMap<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    Passed,
    /// It works, but perhaps not as meant.
    Warning,
    Failed,
    Unchecked,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub check: &'static str,
    pub status: Status,
    /// Holds no credential.
    pub detail: String,
}

#[derive(Default)]
pub struct Findings {
    pub checks: Vec<Check>,
    /// Who the target takes Onceward to be, if it says.
    pub user: Option<String>,
}

impl Findings {
    pub fn passed(&mut self, check: &'static str, detail: impl Into<String>) {
        self.note(check, Status::Passed, detail.into());
    }

    pub fn warning(&mut self, check: &'static str, detail: impl Into<String>) {
        self.note(check, Status::Warning, detail.into());
    }

    pub fn failed(&mut self, check: &'static str, detail: impl Into<String>) {
        self.note(check, Status::Failed, detail.into());
    }

    pub fn unchecked(&mut self, check: &'static str, detail: impl Into<String>) {
        self.note(check, Status::Unchecked, detail.into());
    }

    /// Sums up the reads of an enrollment's targets. Not every combination of its lists need exist,
    /// so it fails only if none can be used.
    pub fn targets(&mut self, enrollment: &str, reads: Vec<Result<(), String>>) {
        let (all, usable) = (reads.len(), reads.iter().flatten().count());
        if usable > 0 {
            self.passed("targets", format!("{enrollment}: read {usable} of {all}"));
        }
        for why in reads.into_iter().filter_map(Result::err) {
            let status = if usable == 0 { Status::Failed } else { Status::Warning };
            self.note("targets", status, format!("{enrollment}: {why}"));
        }
    }

    fn note(&mut self, check: &'static str, status: Status, detail: String) {
        self.checks.push(Check { check, status, detail });
    }
}

impl Enrolled<'_> {
    /// With `*` left standing where any value will do. Says so if there are too many to give.
    pub fn targets(&self, findings: &mut Findings) -> Vec<Target> {
        let mut all = self.pattern.clone().expand();
        let first = all.by_ref().take(MAX_TARGETS).collect();
        if all.next().is_some() {
            findings
                .unchecked("targets", format!("{}: all but the first {MAX_TARGETS}", self.name));
        }
        first
    }
}
