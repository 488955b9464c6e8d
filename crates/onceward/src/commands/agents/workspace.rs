//! Creating and listing workspaces.

use clap::Args;
use onceward_core::agents::{Members, Workspace, WorkspaceRequest};

use super::id;
use crate::commands::{
    describe,
    output::{Exit, Outcome, Report, Text, Tone},
    paging::{Paging, listing},
    session::Session,
};

#[derive(Args)]
pub(crate) struct Create {
    #[arg(value_parser = id)]
    id: String,
    /// An identity that may call its agents; repeat for more
    #[arg(long, value_name = "NAME")]
    member: Vec<String>,
    /// The person who answers for its agents, if you are an admin [default: you, or your owner]
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
}

#[derive(Args)]
pub(crate) struct SetMembers {
    #[arg(value_parser = id)]
    id: String,
    /// Every identity that may call its agents, beside those who manage it
    #[arg(required_unless_present = "none")]
    members: Vec<String>,
    /// Remove them all
    #[arg(long, conflicts_with = "members")]
    none: bool,
}

#[derive(Args)]
pub(crate) struct List {
    #[command(flatten)]
    paging: Paging<String>,
}

pub(super) async fn create(Create { id, member, owner }: Create, session: &Session) -> Outcome {
    let request = WorkspaceRequest { id, owner, members: member.into_iter().collect() };
    Ok(sheet(&session.client.create_workspace(&request).await?))
}

pub(super) async fn set_members(
    SetMembers { id, members, .. }: SetMembers,
    session: &Session,
) -> Outcome {
    Ok(sheet(
        &session
            .client
            .set_members(&id, &Members { members: members.into_iter().collect() })
            .await?,
    ))
}

pub(super) async fn list(List { paging }: List, session: &Session) -> Outcome {
    let page = session.client.workspaces(&paging.into()).await?;
    let row = |it: &Workspace| {
        [
            it.id.clone(),
            it.owner.clone(),
            describe::join(&it.members, ", "),
            describe::join(it.installed.keys(), ", "),
        ]
    };
    Ok(listing(&page, ["ID", "OWNER", "MEMBERS", "AGENTS"], row))
}

fn sheet(workspace: &Workspace) -> Report {
    let mut text = Text::saying(Tone::Good, format!("Workspace {}", workspace.id));
    text.field("owner", &workspace.owner);
    text.fields("members", &workspace.members);
    Report::new(workspace, text, Exit::Done)
}
