//! `onceward policy`: what a policy decides, would have decided, and did decide.

mod cases;
mod explain;
mod replay;

use std::{path::PathBuf, process::ExitCode};

use clap::{Args, Subcommand};
use onceward_core::rules::{Judgement, Tenant};

pub(super) use self::explain::{Explain, explain};
use super::{describe::join, output::Failure, session::Remote};
use crate::config;

#[derive(Subcommand)]
pub(crate) enum PolicyCommand {
    /// Check files of cases against the enrollments and policy; needs no server and no secret
    Test(cases::Test),
    /// Show the past operations that the configuration at hand would have decided otherwise
    Replay(Remote<replay::Replay>),
    /// Show why an operation was allowed, held or refused
    Explain(Remote<Explain>),
}

impl PolicyCommand {
    pub(super) async fn run(self) -> ExitCode {
        match self {
            Self::Test(command) => command.console.finish(cases::test(&command).await),
            Self::Replay(command) => command.run(replay::replay).await,
            Self::Explain(command) => command.run(explain).await,
        }
    }
}

/// The rules on trial.
#[derive(Args)]
struct Candidate {
    /// The configuration file
    #[arg(long, value_name = "FILE", default_value = config::FILE_NAME)]
    config: PathBuf,
    /// A Cedar file to use in place of the configuration's; repeat for more
    #[arg(long, value_name = "FILE")]
    policy: Vec<PathBuf>,
}

impl Candidate {
    async fn load(&self, tenant: Option<&str>) -> Result<Tenant, Failure> {
        let loaded = config::load_tenant(&self.config, tenant, &self.policy).await;
        loaded.map_err(|error| Failure::usage(error.to_string(), "Correct the file that is named."))
    }
}

fn gist(judgement: &Judgement) -> String {
    let Judgement { refusal, approvals, staged, no_standing, rules } = judgement;
    if let Some(refusal) = refusal {
        return format!("denied: {}", refusal.message);
    }
    let review = match approvals {
        0 => "allowed".into(),
        1 => "1 approval".into(),
        count => format!("{count} approvals"),
    };
    let more =
        [staged.then_some("staged".into()), no_standing.then_some("no standing approvals".into())];
    let by = (!rules.is_empty()).then(|| format!("by {}", join(rules, " and ")));
    join([review].into_iter().chain(more.into_iter().flatten()).chain(by), ", ")
}
