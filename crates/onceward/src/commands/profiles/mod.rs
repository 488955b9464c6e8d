//! `onceward task`, `worker`, `session`, `mandate` and `publish`.

mod mandate;
mod program;
mod session;
mod task;
mod worker;

use std::process::ExitCode;

use clap::{Args, Subcommand};
use onceward_client::Client;
use onceward_core::{Uuid, profiles::wire::ProfileFilter};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{output::Failure, paging::Paging, session::Remote};

#[derive(Subcommand)]
pub(crate) enum ProfileCommand {
    /// Queue work that outlives its workers, and follow it
    #[command(subcommand)]
    Task(task::TaskCommand),
    /// Lease a queue's tasks one by one, and run a program or a workflow for each
    Worker(worker::Worker),
    /// Let named participants exchange frames, and agree on changes
    #[command(subcommand)]
    Session(session::SessionCommand),
    /// Let an agent watch events and act, for as long as a person renews that
    #[command(subcommand)]
    Mandate(mandate::MandateCommand),
    /// Send CloudEvents to the mandates that subscribe to them
    Publish(Remote<mandate::Publish>),
}

impl ProfileCommand {
    pub(super) async fn run(self) -> ExitCode {
        match self {
            Self::Task(command) => command.run().await,
            Self::Worker(worker) => worker.run().await,
            Self::Session(command) => command.run().await,
            Self::Mandate(command) => command.run().await,
            Self::Publish(command) => command.run(mandate::publish).await,
        }
    }
}

#[derive(Args)]
pub(crate) struct One {
    id: Uuid,
}

#[derive(Args)]
pub(crate) struct List {
    /// Only those with this status
    #[arg(long)]
    status: Option<String>,
    #[command(flatten)]
    paging: Paging<Uuid>,
}

impl From<List> for ProfileFilter {
    fn from(List { status, paging: Paging { limit, cursor } }: List) -> Self {
        Self { status, queue: None, cursor, limit }
    }
}

/// The grant that was named, or else the only one that the caller holds.
async fn grant_to_lend(named: Option<Uuid>, client: &Client) -> Result<Uuid, Failure> {
    if let Some(id) = named {
        return Ok(id);
    }
    match client.me().await?.grants.as_slice() {
        [only] => Ok(only.grant.id),
        held => {
            let detail = format!("you hold {} live grants, and named none", held.len());
            Err(Failure::usage(detail, "Give --grant. `onceward grant list` shows them."))
        }
    }
}

/// Reads a request that was put together from a file and flags, as the server would.
fn request<T: DeserializeOwned>(written: &Value) -> Result<T, Failure> {
    Ok(onceward_core::json::parse(written.to_string().as_bytes())?)
}
