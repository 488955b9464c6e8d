//! What a check found.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Checked;
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::radius::Radius;

#[derive(Debug)]
pub struct Report {
    findings: Vec<Findings>,
    /// Absent if the file is not YAML.
    read: Option<(Arc<Checked>, Radius)>,
}

/// The errors and hints of one file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Findings {
    pub path: PathBuf,
    /// What the spans point into. Empty if the file is not text.
    pub source: Arc<str>,
    /// In source order.
    pub diagnostics: Vec<Diagnostic>,
}

impl Findings {
    pub(super) fn new(path: &Path, source: Arc<str>, found: Diagnostics) -> Self {
        Self { path: path.to_owned(), source, diagnostics: found.into_sorted() }
    }
}

impl Report {
    pub(super) fn new(findings: Vec<Findings>, read: Option<(Arc<Checked>, Radius)>) -> Self {
        Self { findings, read }
    }

    /// One for each file, starting with the one that was asked about.
    pub fn findings(&self) -> &[Findings] {
        &self.findings
    }

    pub fn errors(&self) -> impl Iterator<Item = (&Findings, &Diagnostic)> {
        let all =
            self.findings.iter().flat_map(|file| file.diagnostics.iter().map(move |d| (file, d)));
        all.filter(|(_, diagnostic)| diagnostic.code.severity() == Severity::Error)
    }

    /// The workflow, if there is no error in it or in any that it calls.
    pub fn checked(&self) -> Option<&Arc<Checked>> {
        self.read.as_ref().map(|(checked, _)| checked).filter(|_| self.errors().next().is_none())
    }

    /// What the workflow can touch, as far as it could be read; valid or not.
    pub fn radius(&self) -> Option<&Radius> {
        self.read.as_ref().map(|(_, radius)| radius)
    }
}
