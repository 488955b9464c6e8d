//! What `check --json` prints.

use onceward_flow::{Radius, Report, Severity, Unrunnable};
use serde_json::{Value, json};

use super::place::{Place, placed};
use crate::workflow::radius;

pub(super) fn document(report: &Report, with_proposal: bool) -> Value {
    let unrunnable = report.checked().map(|checked| checked.unrunnable()).unwrap_or_default();
    let unrunnable = unrunnable.iter().map(|Unrunnable { file, place, feature, .. }| {
        json!({ "file": file.to_string_lossy(), "place": place, "feature": feature })
    });
    let proposal = report.radius().filter(|_| with_proposal).map(Radius::proposal);
    let members = [
        ("valid", report.checked().is_some().into()),
        ("errors", findings(report, Severity::Error)),
        ("hints", findings(report, Severity::Hint)),
        ("unrunnable", unrunnable.collect()),
        ("certificate", report.radius().map(radius::certificate).into()),
    ];
    members.into_iter().chain(proposal.map(|block| ("proposal", block.into()))).collect()
}

fn findings(report: &Report, severity: Severity) -> Value {
    let all =
        report.findings().iter().flat_map(|file| placed(file).map(move |found| (file, found)));
    all.filter(|(_, (_, found))| found.code.severity() == severity)
        .map(|(file, (Place { line, column }, found))| {
            json!({
                "code": found.code.as_str(),
                "namespace": found.code.namespace(),
                "category": found.code.category(),
                "detail": found.message,
                "remedy": found.remedy,
                "file": file.path.to_string_lossy(),
                "span": { "line": line, "column": column, "start": found.span.start, "end": found.span.end },
            })
        })
        .collect()
}
