//! `onceward agent` and `onceward workspace`.

mod install;
mod invoke;
mod registry;
mod workspace;

use std::{process::ExitCode, str::FromStr};

use clap::{Args, Subcommand};
use onceward_core::agents::{InstallationStatus, PageFilter, check_version};

use super::{input::id, paging::Paging, session::Remote};

#[derive(Subcommand)]
pub(crate) enum AgentCommand {
    /// Register a version as a draft, from its A2A card
    Register(Remote<registry::Register>),
    /// Publish a draft, by proof of its endpoint or an admin's attestation
    Publish(Remote<registry::Publish>),
    /// Stop a version from being found, installed or called
    Suspend(Remote<registry::Halt>),
    /// End a suspension
    Resume(Remote<registry::Halt>),
    /// Withdraw a version for good
    Revoke(Remote<registry::Halt>),
    /// Search the published versions
    Search(Remote<registry::Search>),
    /// Show a version and what it asks for, or list an agent's versions
    Show(Remote<registry::Show>),
    /// Install an exact version in a workspace
    Install(Remote<install::Install>),
    /// Move an installed agent to another version, or change what is accepted for it
    Upgrade(Remote<install::Install>),
    /// Let an installed agent be called again
    Enable(Remote<install::Installed>),
    /// Stop an installed agent from being called, and from acting
    Disable(Remote<install::Installed>),
    /// Remove an agent from a workspace, and revoke its grants
    Uninstall(Remote<install::Installed>),
    /// List a workspace's installations
    List(Remote<install::List>),
    /// Call an installed agent
    Invoke(Remote<invoke::Invoke>),
    /// List a workspace's invocations, newest first
    Invocations(Remote<invoke::List>),
    /// Cancel an invocation and all beneath it
    Cancel(Remote<invoke::Cancel>),
}

#[derive(Subcommand)]
pub(crate) enum WorkspaceCommand {
    /// Create a workspace
    Create(Remote<workspace::Create>),
    /// Replace a workspace's members
    Members(Remote<workspace::SetMembers>),
    /// List workspaces
    List(Remote<workspace::List>),
}

impl AgentCommand {
    pub(super) async fn run(self) -> ExitCode {
        use InstallationStatus::{Disabled, Enabled, Uninstalled};

        match self {
            Self::Register(it) => it.run(registry::register).await,
            Self::Publish(it) => it.run(registry::publish).await,
            Self::Suspend(it) => it.run(async |halt, at| halt.run("suspend", at).await).await,
            Self::Resume(it) => it.run(async |halt, at| halt.run("resume", at).await).await,
            Self::Revoke(it) => it.run(async |halt, at| halt.run("revoke", at).await).await,
            Self::Search(it) => it.run(registry::search).await,
            Self::Show(it) => it.run(registry::show).await,
            Self::Install(it) => it.run(install::install).await,
            Self::Upgrade(it) => it.run(install::upgrade).await,
            Self::Enable(it) => it.run(async |one, at| one.switch(Enabled, at).await).await,
            Self::Disable(it) => it.run(async |one, at| one.switch(Disabled, at).await).await,
            Self::Uninstall(it) => it.run(async |one, at| one.switch(Uninstalled, at).await).await,
            Self::List(it) => it.run(install::list).await,
            Self::Invoke(it) => it.run(invoke::invoke).await,
            Self::Invocations(it) => it.run(invoke::list).await,
            Self::Cancel(it) => it.run(invoke::cancel).await,
        }
    }
}

impl WorkspaceCommand {
    pub(super) async fn run(self) -> ExitCode {
        match self {
            Self::Create(it) => it.run(workspace::create).await,
            Self::Members(it) => it.run(workspace::set_members).await,
            Self::List(it) => it.run(workspace::list).await,
        }
    }
}

#[derive(Args)]
struct Within {
    /// The workspace
    #[arg(long, short, env = "ONCEWARD_WORKSPACE", value_name = "ID", value_parser = id)]
    workspace: String,
}

/// `AGENT@VERSION`.
#[derive(Clone)]
struct Exact {
    agent: String,
    version: String,
}

impl FromStr for Exact {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (agent, version) = text.split_once('@').ok_or("expected AGENT@VERSION")?;
        check_version(version).map_err(|why| why.message)?;
        Ok(Self { agent: id(agent)?, version: version.into() })
    }
}

/// `AGENT`, or `AGENT@` and anything.
fn agent_and_rest(text: &str) -> Result<(String, Option<String>), String> {
    let (agent, rest) =
        text.split_once('@').map_or((text, None), |(agent, rest)| (agent, Some(rest)));
    Ok((id(agent)?, rest.map(Into::into)))
}

impl From<Paging<String>> for PageFilter {
    fn from(Paging { limit, cursor }: Paging<String>) -> Self {
        Self { cursor, limit }
    }
}
