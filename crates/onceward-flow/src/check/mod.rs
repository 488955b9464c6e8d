//! The static check: everything that can be known about a workflow before it runs.

mod checked;
mod children;
mod contracts;
mod cycles;
mod liveness;
mod references;
mod report;
mod skills;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use onceward_sandbox::Permits;

pub(crate) use self::checked::Skill;
pub use self::checked::{Checked, Unrunnable};
use self::children::Callee;
pub(crate) use self::children::MAX_CALL_DEPTH;
pub use self::report::{Findings, Report};
use crate::authority;
use crate::code::Code;
use crate::diagnostic::{Diagnostics, Span};
use crate::graph::Graph;
use crate::syntax::{self, Workflow};
use crate::trace::sha256;
use crate::yaml::{self, Node};

/// The files that a workflow names. The check reads nothing in any other way.
pub trait Files {
    /// One name for a directory, by whatever path it is reached.
    fn identify(&self, directory: &Path) -> io::Result<PathBuf>;

    /// A child workflow. It is enough to read one byte past [`crate::MAX_SOURCE_BYTES`].
    fn read_workflow(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// A skill of a workflow in `directory`. `permits` admit `path` as text; links are for the
    /// implementation to judge.
    fn read_skill(&self, directory: &Path, path: &str, permits: &Permits) -> io::Result<Vec<u8>>;
}

/// Checks `source`, and every workflow that it calls. Their paths start from `path`'s directory.
pub fn check(path: &Path, source: &[u8], files: &dyn Files) -> Report {
    let mut session = Session { files, callees: HashMap::new(), depth: 0, findings: Vec::new() };
    if let Ok(identity) = session.identify(path) {
        session.callees.insert(identity, Visit::Open);
    }
    let mut found = Diagnostics::default();
    let (text, root) = yaml::read(source, &mut found);
    match root {
        Some(root) => {
            let Callee { checked, radius, .. } = session.check_file(path, text, &root, found);
            // A caller is finished after its children, and is read about before them.
            session.findings.rotate_right(1);
            Report::new(session.findings, Some((checked, radius)))
        }
        None => Report::new(vec![Findings::new(path, text.into(), found)], None),
    }
}

/// Reads the `permits:` key of a YAML document, and looks at no other.
pub fn check_permits(path: &Path, source: &[u8]) -> Result<Permits, Findings> {
    let mut found = Diagnostics::default();
    let (text, root) = yaml::read(source, &mut found);
    let block = root.and_then(|root| syntax::read_permits(&root, &mut found));
    if block.is_none() && !found.has_errors() {
        let (message, remedy) =
            ("there is no `permits:` block", "write one; `permits: {}` grants nothing");
        found.report(Code::NO_PERMITS, Span::default(), message, remedy);
    }
    let permits =
        authority::permits(&Workflow { permits: block, ..Workflow::default() }, &mut found);
    if found.has_errors() {
        return Err(Findings::new(path, text.into(), found));
    }
    Ok(permits)
}

/// The check of one workflow and its descendants.
struct Session<'a> {
    files: &'a dyn Files,
    callees: HashMap<PathBuf, Visit>,
    /// How many calls lead to the file that is being checked.
    depth: usize,
    findings: Vec<Findings>,
}

enum Visit {
    /// Being checked, so that to call it is to close a cycle.
    Open,
    Done(Rc<Callee>),
    /// With a clause that says why.
    Unusable(String),
}

impl Session<'_> {
    fn check_file(
        &mut self,
        path: &Path,
        text: &str,
        root: &Node<'_>,
        mut all: Diagnostics,
    ) -> Callee {
        let found = &mut all;
        let workflow = syntax::read(root, found);
        let graph = Graph::new(&workflow);
        references::check(&workflow, &graph, found);
        cycles::check(&workflow, &graph, found);
        liveness::check(&workflow, &graph, found);
        contracts::check(&workflow, found);

        let permits = authority::permits(&workflow, found);
        let skills = skills::load(&workflow, directory_of(path), &permits, self.files, found);
        let callees = self.check_calls(path, &workflow, found);
        let radius_of = |task| callees.get(&task).map(|callee| &callee.radius);
        let radius = authority::audit(&workflow, &graph, &permits, &radius_of, found);

        let height = callees.values().map(|callee| callee.height + 1).max().unwrap_or(0);
        let children = callees.iter().map(|(task, it)| (*task, Arc::clone(&it.checked))).collect();
        let (path, source) = (path.to_owned(), Arc::from(text));
        self.findings.push(Findings::new(&path, Arc::clone(&source), all));
        let semantic_hash = semantic_hash(root);
        Callee::new(
            Checked { path, source, semantic_hash, workflow, graph, permits, children, skills },
            radius,
            height,
        )
    }

    /// The file's own name is not resolved: its children start from where it was reached.
    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        let name = path.file_name().ok_or(io::ErrorKind::IsADirectory)?;
        Ok(self.files.identify(directory_of(path))?.join(name))
    }
}

fn semantic_hash(root: &Node<'_>) -> String {
    let mut document = root.to_json();
    document.sort_all_objects();
    sha256(document.to_string())
}

fn directory_of(file: &Path) -> &Path {
    file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
