//! The commands that call a server, and `verify` and `tools`, which need none.
//!
//! Each is a function from its arguments to a [`Report`](output::Report) or a
//! [`Failure`](output::Failure). Only [`output`] writes to the terminal.

mod agents;
mod caller;
mod choice;
mod describe;
mod evidence;
mod follow;
mod freeze;
mod governed;
mod grants;
pub(crate) mod input;
mod ledger;
mod mcp;
mod operations;
mod outbox;
pub(crate) mod output;
mod paging;
mod policy;
mod profiles;
mod propose;
mod review;
mod rollback;
pub(crate) mod session;
mod signing;
mod staged;
mod tools;
mod trace;
mod verify;
mod ways_out;

use std::process::ExitCode;

use clap::Subcommand;

pub(crate) use self::{governed::governor, output::refuse_usage};
use self::{output::Console, session::Remote};

#[derive(Subcommand)]
pub(crate) enum ClientCommand {
    /// Show who you are and what you may propose
    Me(Remote<caller::Whoami>),
    /// Show the targets that your grants reach, as they are now
    Targets(Remote<caller::Targets>),
    /// Propose one change
    Propose(Remote<propose::Propose>),
    /// Propose to restore the value that an operation replaced
    Rollback(Remote<rollback::Rollback>),
    /// Review an operation, and approve exactly what is shown
    Approve(Remote<review::Approve>),
    /// Refuse an operation that awaits review
    Reject(Remote<review::Reject>),
    /// Carry out a staged operation of yours that is prepared
    Commit(Remote<staged::Commit>),
    /// Print a settled operation's signed receipt
    Receipt(Remote<staged::Fetch>),
    /// Show an operation and its history
    Show(Remote<operations::Show>),
    /// List operations, newest first
    List(Remote<operations::List>),
    /// Have the target read again for evidence about an operation; nothing is resent
    Reconcile(Remote<operations::Reconcile>),
    /// Stop an UNKNOWN operation's request from ever landing
    Fence(Remote<ways_out::Fence>),
    /// Sign, as one of two admins, to free the target that an UNKNOWN operation holds
    Release(Remote<ways_out::Justified>),
    /// Run an enrolled operation now, with no grant or approval, past a held target or a freeze
    BreakGlass(Remote<propose::BreakGlass>),
    /// Record that you have reviewed another person's break-glass operation
    Acknowledge(Remote<ways_out::Justified>),
    /// Stop all new work of an agent, on targets, in the tenant or everywhere
    Freeze(Remote<freeze::Impose>),
    /// Lift a freeze
    Unfreeze(Remote<ways_out::Justified>),
    /// Serve the agent's tools to an MCP client, over standard input and output
    Mcp(mcp::Bridge),
    /// Issue, list and revoke grants
    #[command(subcommand)]
    Grant(GrantCommand),
    /// Register, publish, find, install and call agents
    #[command(subcommand)]
    Agent(agents::AgentCommand),
    /// Create workspaces, and choose who may call their agents
    #[command(subcommand)]
    Workspace(agents::WorkspaceCommand),
    #[command(flatten)]
    Profile(profiles::ProfileCommand),
    /// Draw the tree of calls and operations in a trace
    Trace(Remote<trace::Trace>),
    /// Export an operation's signed evidence
    Evidence(Remote<evidence::Export>),
    /// Print the server's public signing keys, as a JWKS
    Keys(Console),
    /// Check exported evidence, a receipt or a workflow run's trace, offline
    Verify(verify::Verify),
    /// Take checkpoints of the ledger, export it, and audit it
    #[command(subcommand)]
    Ledger(ledger::LedgerCommand),
    /// Test a policy against cases, or against past operations
    #[command(subcommand)]
    Policy(policy::PolicyCommand),
    /// Show why an operation was allowed, held or refused
    Explain(Remote<policy::Explain>),
    /// Compare MCP servers' tools with their pins, and accept changes
    Tools(tools::Tools),
}

#[derive(Subcommand)]
pub(crate) enum GrantCommand {
    /// Issue a grant, or delegate part of one that you hold
    Create(Box<Remote<grants::Create>>),
    /// List grants, newest first
    List(Remote<grants::List>),
    /// Revoke a grant and all that were delegated from it
    Revoke(Remote<grants::Revoke>),
}

impl ClientCommand {
    pub(crate) async fn run(self) -> ExitCode {
        match self {
            Self::Me(command) => command.run(caller::me).await,
            Self::Targets(command) => command.run(caller::targets).await,
            Self::Propose(command) => command.run(propose::propose).await,
            Self::Rollback(command) => command.run(rollback::rollback).await,
            Self::Approve(command) => command.run(review::approve).await,
            Self::Reject(command) => command.run(review::reject).await,
            Self::Commit(command) => command.run(staged::commit).await,
            Self::Receipt(command) => command.run(staged::receipt).await,
            Self::Profile(command) => command.run().await,
            Self::Show(command) => command.run(operations::show).await,
            Self::List(command) => command.run(operations::list).await,
            Self::Reconcile(command) => command.run(operations::reconcile).await,
            Self::Fence(command) => command.run(ways_out::fence).await,
            Self::Release(command) => command.run(ways_out::release).await,
            Self::BreakGlass(command) => command.run(propose::break_glass).await,
            Self::Acknowledge(command) => command.run(ways_out::acknowledge).await,
            Self::Freeze(command) => command.run(freeze::freeze).await,
            Self::Unfreeze(command) => command.run(freeze::unfreeze).await,
            Self::Mcp(bridge) => bridge.run().await,
            Self::Grant(GrantCommand::Create(command)) => command.run(grants::create).await,
            Self::Grant(GrantCommand::List(command)) => command.run(grants::list).await,
            Self::Grant(GrantCommand::Revoke(command)) => command.run(grants::revoke).await,
            Self::Agent(command) => command.run().await,
            Self::Workspace(command) => command.run().await,
            Self::Trace(command) => command.run(trace::trace).await,
            Self::Evidence(command) => command.run(evidence::export).await,
            Self::Keys(console) => console.finish(evidence::keys().await),
            Self::Verify(command) => command.console.finish(verify::verify(&command)),
            Self::Ledger(command) => command.run().await,
            Self::Policy(command) => command.run().await,
            Self::Explain(command) => command.run(policy::explain).await,
            Self::Tools(command) => command.run().await,
        }
    }
}
