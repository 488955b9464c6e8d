//! The `onceward` program: its command line, and the wiring of store and adapters to the runtime.

mod commands;
mod completions;
mod config;
mod dev;
mod doctor;
mod files;
mod interrupts;
mod recovery;
mod schema;
mod serve;
mod workflow;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Records are allocated on one thread and freed on another, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The argument that makes this program a process that runs jq programs and converts pages.
const WORKER: &str = "flow-worker";

#[derive(Parser)]
#[command(version, about)]
enum Command {
    /// Create a starter project if there is none, and serve it on loopback
    Dev(dev::Dev),
    /// Run the server
    Serve(serve::Serve),
    /// Test each connection and this host, and print the least RBAC that each enrollment needs
    Doctor(doctor::Doctor),
    /// Copy a SQLite store to a file, even while it is being served
    Backup(recovery::Backup),
    /// Put a backup in place, frozen and with every grant revoked, and state what it has forgotten
    Restore(recovery::Restore),
    /// Work with the server's configuration
    #[command(subcommand)]
    Config(ConfigCommand),
    /// Print a script that makes a shell complete this program's commands
    Completions(completions::Completions),
    #[command(flatten)]
    Workflow(workflow::WorkflowCommand),
    #[command(flatten)]
    Client(commands::ClientCommand),
}

#[derive(Subcommand)]
enum ConfigCommand {
    /// Validate the configuration and its policies, touching neither store nor network
    Check(config::Check),
    /// Print the JSON Schema of the configuration, for editors
    Schema,
}

/// Why a server did not start, or did not stop in good order.
#[derive(Debug, thiserror::Error)]
enum ServerError {
    #[error(transparent)]
    Config(#[from] config::ConfigError),
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Other(String),
}

impl ServerError {
    fn report(self) -> ExitCode {
        eprintln!("error: {self}");
        match self {
            Self::Config(_) | Self::Usage(_) => ExitCode::from(2),
            Self::Other(_) => ExitCode::FAILURE,
        }
    }
}

fn main() -> ExitCode {
    // The program's own child processes start here, before there is a second thread.
    if std::env::args_os().nth(1).is_some_and(|first| first == WORKER) {
        return onceward_flow::worker::serve();
    }
    match Command::try_parse() {
        Ok(command) => run(command),
        Err(error) => commands::refuse_usage(&error),
    }
}

#[tokio::main]
async fn run(command: Command) -> ExitCode {
    // This fails only if a provider is installed already.
    _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    let outcome = match command {
        Command::Client(command) => return command.run().await,
        Command::Workflow(command) => return command.run().await,
        Command::Doctor(doctor) => return doctor.run().await,
        Command::Completions(completions) => return completions.print(Command::command()),
        Command::Config(ConfigCommand::Schema) => return schema::print(),
        Command::Dev(dev) => dev.run().await,
        Command::Serve(serve) => serve.run().await,
        Command::Backup(backup) => backup.run().await,
        Command::Restore(restore) => restore.run().await,
        Command::Config(ConfigCommand::Check(check)) => check.run().await,
    };
    outcome.map_or_else(ServerError::report, |()| ExitCode::SUCCESS)
}
