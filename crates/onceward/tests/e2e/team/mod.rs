//! What a team runs Onceward with. Effects are counted at the payment API.

mod notifications;
mod policy;
mod reload;
mod retention;
mod shadow;
mod standing;
mod telemetry;

use std::path::Path;

use onceward_testkit::{Answer, Exchange, Fault, ScriptedServer, eventually};
use serde_json::{Value, json};
use tokio::process::Command;

pub(crate) use self::notifications::Receiver;
use crate::{
    harness::{Config, Operation, PAY, Store, on_both_stores, run},
    profiles::{COMMITTED, Office, grant, outcome, payment, post, text, with, with_key},
};

const IN_REVIEW: &str = "AWAITING_APPROVAL";

fn is_post(exchange: &Exchange) -> bool {
    exchange.method == "POST"
}

fn enrolled(config: Config, key: &str, value: Value) -> Config {
    config.set(&["tenants", "acme", "enrollments", "payments", key], value)
}

impl Office {
    async fn pay(&self, account: &str, cents: u64) -> Operation {
        outcome(&self.caller("deployer"), payment(account, cents)).await
    }

    /// A payment that applied, and whose reply was lost.
    async fn lose(&self, account: &str) -> Operation {
        self.proxy.once(is_post, Fault::DropReply);
        self.pay(account, 1).await.assert_state("UNKNOWN").clone()
    }
}

/// Has a format's own library read what was sent, and gives what that found.
async fn decoded(format: &str, sent: Value) -> Value {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut python = Command::new(root.join("../../.tools/venv/bin/python"));
    python.arg(root.join("tests/e2e/team/decode.py")).arg(format);
    run(&mut python, &sent.to_string()).await.expect(0).json()
}
