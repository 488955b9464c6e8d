//! The findings, for people and for programs.

use onceward_runtime::checkup::{Check, Findings, Status};
use serde::Serialize;
use serde_json::{Value, json};

use crate::commands::output::{Exit, Report, Text, Tone};

const STATUSES: [Status; 4] = [Status::Passed, Status::Warning, Status::Failed, Status::Unchecked];

#[derive(Serialize)]
pub(super) struct Section {
    pub(super) name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) endpoint: Option<String>,
    pub(super) checks: Vec<Check>,
    /// Kubernetes objects.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) rbac: Vec<Value>,
}

impl Section {
    pub(super) fn of_node(name: &str, findings: Findings) -> Self {
        Self { name: name.into(), endpoint: None, checks: findings.checks, rbac: Vec::new() }
    }

    fn describe(&self, text: &mut Text) {
        text.line(Tone::Strong, &self.name);
        text.fields("endpoint", &self.endpoint);
        for Check { check, status, detail } in &self.checks {
            let (label, tone) = match status {
                Status::Passed => ("ok", Tone::Plain),
                Status::Warning => ("warning", Tone::Caution),
                Status::Failed => ("FAILED", Tone::Bad),
                Status::Unchecked => ("not checked", Tone::Plain),
            };
            text.toned(label, tone, format!("{check}: {detail}"));
        }
        if !self.rbac.is_empty() {
            text.heading(format!("least RBAC for {}", self.name));
        }
        for object in &self.rbac {
            // JSON is YAML too.
            let yaml = serde_saphyr::to_string(object).unwrap_or_else(|_| object.to_string());
            ["---"]
                .into_iter()
                .chain(yaml.lines())
                .for_each(|line| text.verbatim("", Tone::Plain, line));
        }
        text.gap();
    }
}

pub(super) fn conclude(sections: &[Section]) -> Report {
    let [passed, warnings, failed, unchecked] = STATUSES.map(|wanted| {
        sections.iter().flat_map(|section| &section.checks).filter(|it| it.status == wanted).count()
    });
    let (tone, exit) = match (failed, warnings) {
        (0, 0) => (Tone::Good, Exit::Done),
        (0, _) => (Tone::Caution, Exit::Done),
        _ => (Tone::Bad, Exit::Failed),
    };
    let mut text = Text::default();
    sections.iter().for_each(|section| section.describe(&mut text));
    text.line(
        tone,
        format!("{failed} failed, {warnings} with a warning, {passed} ok, {unchecked} not checked"),
    );
    let counts =
        json!({ "passed": passed, "warning": warnings, "failed": failed, "unchecked": unchecked });
    Report::new(&json!({ "ok": failed == 0, "counts": counts, "sections": sections }), text, exit)
}
