//! Tests that each issuer's keys can be read.

use std::{collections::BTreeSet, io};

use futures_util::future::join_all;
use onceward_core::Code;
use onceward_evidence::{Jwt, SigningKey};
use onceward_runtime::checkup::Findings;
use serde_json::json;
use tracing_subscriber::{
    filter::{LevelFilter, Targets},
    prelude::*,
};

use crate::config::Config;

pub(super) async fn examine(config: &Config) -> Findings {
    show_why_a_fetch_fails();
    let issuers = BTreeSet::from_iter(config.workloads.iter().map(|(_, jwt)| &jwt.issuer));
    // A token that no known key signed makes the node's own code fetch the keys. It goes nowhere.
    let stranger = &SigningKey::from_seed(&[0; 32]);
    let refusals = join_all(issuers.iter().map(|issuer| async move {
        let token = Jwt::sign("JWT", &json!({ "iss": issuer }), stranger);
        config.credentials.authenticate(&token).await.err().map(|reason| reason.code)
    }));

    let mut findings = Findings::default();
    for (issuer, refusal) in issuers.iter().zip(refusals.await) {
        match refusal {
            Some(Code::Unauthenticated) => {
                findings.passed("keys", format!("{issuer}: its key set can be read"))
            }
            _ => findings.failed(
                "keys",
                format!("{issuer}: its key set cannot be read; standard error says why"),
            ),
        }
    }
    findings.unchecked("sign-in", "a tenant's `signIn`, if it has one, since that takes a person");
    findings
}

/// The cause is kept from callers, and only logged.
fn show_why_a_fetch_fails() {
    let shown = Targets::new().with_target("onceward_server", LevelFilter::WARN);
    let lines = tracing_subscriber::fmt().with_writer(io::stderr).with_target(false).without_time();
    _ = lines.finish().with(shown).try_init();
}
