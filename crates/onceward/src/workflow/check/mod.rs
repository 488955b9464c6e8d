//! `onceward check`, and the same check for the commands that need a valid file.

mod disk;
mod json;
mod place;
mod text;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use clap::Args;
use onceward_flow::{Checked, Diagnostic, Radius, Report, Severity};
use onceward_sandbox::Permits;

use self::disk::Disk;
use crate::commands::output::{self, Console, Exit, Failure, Outcome, Text, Tone};

/// The errors that come of a block that is missing or too narrow.
const UNGRANTED: [&str; 4] = ["NIKA-AUTH-006", "NIKA-AUTH-008", "NIKA-SEC-004", "NIKA-COMP-002"];

#[derive(Args)]
pub(crate) struct Check {
    /// The workflow, or - for standard input
    file: PathBuf,
    /// Print the narrowest `permits:` block for what the tasks visibly need
    #[arg(long)]
    infer_permits: bool,
    #[command(flatten)]
    console: Console,
}

impl Check {
    pub(super) fn run(self) -> ExitCode {
        self.console.finish(load(&self.file).and_then(|report| {
            if self.infer_permits && !self.console.wants_json() {
                self.propose(&report)
            } else {
                Ok(verdict(&report, self.console, self.infer_permits))
            }
        }))
    }

    /// Asking for a block is no failure when all that is wrong is the lack of one.
    fn propose(&self, report: &Report) -> Outcome {
        let remains =
            |found: &Diagnostic| is_error(found) && !UNGRANTED.contains(&found.code.as_str());
        self.console.progress(&text::excerpts(report.findings(), remains));
        let mut block = Text::default();
        for line in report.radius().map(Radius::proposal).unwrap_or_default().lines() {
            block.verbatim("", Tone::Plain, line);
        }
        let exit =
            if report.errors().any(|(_, it)| remains(it)) { Exit::Usage } else { Exit::Done };
        Ok(output::Report::new(&(), block, exit))
    }
}

/// The workflow in `file`, if it is valid. If not, its errors have been printed.
pub(crate) fn load_valid(file: &Path, json: bool) -> Result<Arc<Checked>, ExitCode> {
    let console = Console::new(json);
    let report = load(file).map_err(|failure| console.finish(Err(failure)))?;
    report.checked().cloned().ok_or_else(|| console.finish(Ok(verdict(&report, console, false))))
}

/// The `permits:` block of the YAML in `file`. If it is not valid, its errors have been printed.
pub(super) fn load_permits(file: &Path) -> Result<Permits, ExitCode> {
    let console = Console::default();
    let source = read(file).map_err(|failure| console.finish(Err(failure)))?;
    onceward_flow::check_permits(file, &source).map_err(|findings| {
        console.progress(&text::excerpts(&[findings], is_error));
        Exit::Usage.into()
    })
}

fn read(file: &Path) -> Result<Vec<u8>, Failure> {
    disk::read_argument(file).map_err(|error| {
        let detail = format!("cannot read {}: {error}", file.display());
        Failure::usage(detail, "Give a file's path, or - for standard input.")
    })
}

fn load(file: &Path) -> Result<Report, Failure> {
    Ok(onceward_flow::check(file, &read(file)?, &Disk))
}

fn is_error(diagnostic: &Diagnostic) -> bool {
    diagnostic.code.severity() == Severity::Error
}

/// For people, the findings go to standard error, and only a valid workflow has a result.
fn verdict(report: &Report, console: Console, with_proposal: bool) -> output::Report {
    let exit = if report.checked().is_some() { Exit::Done } else { Exit::Usage };
    if console.wants_json() {
        let json = json::document(report, with_proposal);
        return output::Report::Either { json, text: Text::default(), exit };
    }
    console.progress(&text::excerpts(report.findings(), |it| exit == Exit::Done || is_error(it)));
    let text = match report.checked().zip(report.radius()) {
        Some((checked, radius)) => text::summary(checked, radius),
        None => {
            console.progress(&text::refusal(report));
            Text::default()
        }
    };
    output::Report::new(&(), text, exit)
}
