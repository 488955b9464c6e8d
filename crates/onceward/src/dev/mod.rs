//! `onceward dev`: a starter project that needs no cluster, account or configuration.

mod project;
mod repository;
mod tour;

use std::{net::SocketAddr, path::PathBuf};

use onceward_core::rules::Principal;

use self::project::Project;
use crate::{ServerError, config::Config, serve::serve};

#[derive(clap::Args)]
pub(crate) struct Dev {
    /// The project's folder, created if it is missing or empty
    #[arg(long, default_value = "onceward-dev")]
    dir: PathBuf,
    /// A loopback address [default: the project's `listen`, at first 127.0.0.1:7420]
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,
}

impl Dev {
    pub(crate) async fn run(self) -> Result<(), ServerError> {
        self.listen.map(require_loopback).transpose()?;
        let project = Project::open_or_create(&self.dir)?;
        let mut config = Config::load_to_serve(&project.config()).await?;
        config.listen = require_loopback(self.listen.unwrap_or(config.listen))?;

        let unreadable = |error| ServerError::Other(format!("cannot read the project: {error}"));
        let tour = tour::Tour::of(&project).map_err(unreadable)?;
        let digest = config.rules.digest;
        let invitation = config.credentials.invite(&Principal::new("acme", "reviewer"));
        serve(config, None, |url| {
            match project.note_rules(digest) {
                Ok(false) => {}
                Ok(true) => tracing::warn!(
                    "the rules in {} have changed since the last run; check that no agent did it",
                    project.config().display()
                ),
                Err(error) => tracing::warn!(%error, "cannot tell whether the rules have changed"),
            }
            println!("{}", tour.text(url, invitation));
        })
        .await
    }
}

fn require_loopback(address: SocketAddr) -> Result<SocketAddr, ServerError> {
    if address.ip().is_loopback() {
        return Ok(address);
    }
    Err(ServerError::Usage(format!(
        "`onceward dev` serves only on loopback, and {address} is not; use `onceward serve`"
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_addresses_are_served() {
        let is_served = |address: &str| require_loopback(address.parse().unwrap()).is_ok();
        assert!(is_served("127.0.0.1:7420") && is_served("[::1]:0"));
        assert!(!is_served("0.0.0.0:7420") && !is_served("[::]:0") && !is_served("192.0.2.1:80"));
    }
}
