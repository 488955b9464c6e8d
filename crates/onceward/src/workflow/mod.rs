//! The commands that check and run workflows, and confine programs. None needs a server.

mod check;
mod confine;
mod radius;
mod run;
mod settings;
mod verify;

use std::process::ExitCode;

use clap::Subcommand;

pub(crate) use self::{check::load_valid, verify::verify_trace};

#[derive(Subcommand)]
pub(crate) enum WorkflowCommand {
    /// Find every error in a workflow, and show all that it can touch
    Check(check::Check),
    /// Check a workflow, and run it inside its permits
    Run(run::Run),
    /// Run any program inside the `permits:` block of a YAML file
    Confine(confine::Confine),
}

impl WorkflowCommand {
    pub(crate) async fn run(self) -> ExitCode {
        match self {
            Self::Check(check) => check.run(),
            Self::Run(run) => run.run().await,
            Self::Confine(confine) => confine.run().await,
        }
    }
}
