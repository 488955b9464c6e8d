//! Installing agents, and changing what is installed.

use std::collections::BTreeSet;

use clap::Args;
use onceward_client::Error;
use onceward_core::{
    Code, Uuid,
    agents::{InstallRequest, Installation, InstallationStatus, Pin, UpgradeRequest},
};

use super::{Within, agent_and_rest, id};
use crate::commands::{
    describe,
    output::{Exit, Failure, Outcome, Report},
    paging::{Paging, listing},
    session::Session,
};

#[derive(Args)]
pub(crate) struct Install {
    /// The range is resolved once, to its highest published version [default: *]
    #[arg(value_name = "AGENT[@RANGE]", value_parser = agent_and_rest)]
    agent: (String, Option<String>),
    #[command(flatten)]
    within: Within,
    /// A permission to accept; repeat for more. The agent gets no others
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    accept: Vec<String>,
    /// Accept no permission at all
    #[arg(long, conflicts_with = "accept")]
    accept_none: bool,
    /// An identity for which it may queue tasks; repeat for more. --accept drops any not named
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    worker: Vec<String>,
    /// A delegable grant of yours, or of a mandate that you issued, that accepted operations come
    /// out of; an admin needs none
    #[arg(long, value_name = "ID")]
    parent_grant: Option<Uuid>,
}

#[derive(Args)]
pub(crate) struct Installed {
    #[arg(value_parser = id)]
    agent: String,
    #[command(flatten)]
    within: Within,
}

#[derive(Args)]
pub(crate) struct List {
    #[command(flatten)]
    within: Within,
    #[command(flatten)]
    paging: Paging<String>,
}

pub(super) async fn install(arguments: Install, session: &Session) -> Outcome {
    let Install { agent: (agent_id, range), within, accept, worker, parent_grant, .. } = arguments;
    let (version, accepted_permissions) =
        (range.unwrap_or_else(|| "*".into()), BTreeSet::from_iter(accept));
    let workers = BTreeSet::from_iter(worker);
    let request = InstallRequest { agent_id, version, accepted_permissions, workers, parent_grant };
    report(session.client.install(&within.workspace, &request).await, session).await
}

pub(super) async fn upgrade(arguments: Install, session: &Session) -> Outcome {
    let Install { agent: (agent, range), within, accept, accept_none, worker, parent_grant } =
        arguments;
    let installed = Installed { agent, within };
    let accepted_permissions =
        (accept_none || !accept.is_empty()).then(|| BTreeSet::from_iter(accept));
    let request = UpgradeRequest {
        version: range.unwrap_or_else(|| "*".into()),
        accepted_permissions,
        workers: (!worker.is_empty()).then(|| BTreeSet::from_iter(worker)),
        parent_grant,
    };
    let id = installed.pin(session).await?.installation;
    report(session.client.upgrade(&installed.within.workspace, id, &request).await, session).await
}

impl Installed {
    pub(super) async fn switch(self, status: InstallationStatus, session: &Session) -> Outcome {
        let id = self.pin(session).await?.installation;
        report(session.client.switch(&self.within.workspace, id, status).await, session).await
    }

    async fn pin(&self, session: &Session) -> Result<Pin, Failure> {
        let Self { agent, within: Within { workspace } } = self;
        let pin = session.client.workspace(workspace).await?.installed.remove(agent);
        let message = || format!("{agent} is not installed in workspace {workspace}");
        pin.ok_or_else(|| Code::AgentNotInstalled.because(message()).into())
    }
}

async fn report(changed: Result<Installation, Error>, session: &Session) -> Outcome {
    let check = "See how it stands with `onceward agent list`.";
    let installation = changed.map_err(|error| Failure::of_write(error, check))?;
    // The change is made, so failing to describe its permissions must not hide that.
    let release = session.client.version(&installation.agent_id, &installation.version).await;
    let asked = release.map(|release| release.listing.permissions).unwrap_or_default();
    let mut text = describe::agent::installation(&installation, &asked);
    text.fields("workers", &installation.workers);
    Ok(Report::new(&installation, text, Exit::Done))
}

pub(super) async fn list(List { within, paging }: List, session: &Session) -> Outcome {
    let page = session.client.installations(&within.workspace, &paging.into()).await?;
    let row = |it: &Installation| {
        let (agent, accepted) = (
            format!("{}@{}", it.agent_id, it.version),
            describe::join(&it.accepted_permissions, ", "),
        );
        [
            it.id.to_string(),
            agent,
            it.status.to_string(),
            describe::relative(it.updated_at),
            accepted,
        ]
    };
    Ok(listing(&page, ["ID", "AGENT", "STATUS", "CHANGED", "ACCEPTED"], row))
}
