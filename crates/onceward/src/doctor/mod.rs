//! `onceward doctor`: tests what a node would depend on, and changes nothing.

mod connections;
mod issuers;
mod report;
mod sandbox;
mod store;

use std::{path::PathBuf, process::ExitCode};

use onceward_runtime::checkup::Findings;

use self::report::Section;
use crate::{
    commands::output::{Console, Outcome},
    config::{self, Config},
};

#[derive(clap::Args)]
pub(crate) struct Doctor {
    /// The configuration file
    #[arg(long, value_name = "FILE", default_value = config::FILE_NAME)]
    config: PathBuf,
    #[command(flatten)]
    console: Console,
}

impl Doctor {
    pub(crate) async fn run(self) -> ExitCode {
        self.console.finish(self.examine().await)
    }

    async fn examine(&self) -> Outcome {
        let config = Config::load(&self.config).await?;
        let sandbox = sandbox::examine().await;
        let (store, issuers, connections) = tokio::join!(
            store::examine(&config.storage),
            issuers::examine(&config),
            connections::examine(&config),
        );
        let mut sections = vec![Section::of_node("store", store)];
        sections.extend(connections);
        sections.push(Section::of_node("issuers", issuers));
        sections.push(Section::of_node("outbound", outbound(&config)));
        sections.push(Section::of_node("sandbox", sandbox));
        sections.retain(|section| !section.checks.is_empty());
        Ok(report::conclude(&sections))
    }
}

/// The only test of a receiver is a message to it.
fn outbound(config: &Config) -> Findings {
    let mut findings = Findings::default();
    for (tenant, channel) in config.channels.keys() {
        findings.unchecked(
            "notifications",
            format!("{tenant}/{channel}, since nothing was sent to it"),
        );
    }
    if config.collector.is_some() {
        findings.unchecked("otlp", "the collector, since nothing was sent to it");
    }
    findings
}
