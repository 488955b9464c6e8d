//! The commands that check and run workflows, and confine programs. None needs a server.

mod check;

use std::process::ExitCode;

use clap::Subcommand;

#[derive(Subcommand)]
pub(crate) enum WorkflowCommand {
    /// Find every error in a workflow, and show all that it can touch
    Check(check::Check),
}

impl WorkflowCommand {
    pub(crate) async fn run(self) -> ExitCode {
        match self {
            Self::Check(check) => check.run(),
        }
    }
}
