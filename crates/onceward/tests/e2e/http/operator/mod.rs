//! An operator's tools, against an API that offers no evidence at all.

mod freeze;
mod old_stores;
mod restore;
mod ways_out;
mod workflows;

use onceward_testkit::Rule;

use super::*;
use crate::harness::on_both_stores;

const UNKNOWN: &str = "UNKNOWN unknown * reserved";
const COMMITTED: &str = "RESOLVED committed * consumed";

impl Billing {
    /// Refunds above 100 cents take an approval.
    async fn bare(store: Store, edit: impl FnOnce(Config) -> Config) -> Self {
        let operations = json!({ REFUND: refund_without(&["idempotency", "lookup"]) });
        let approvals = json!([{ "when": { "amount": { "min": 101 } }, "count": 1 }]);
        Self::start_with(store, operations, |config| {
            let key = ["tenants", "acme", "enrollments", "refunds", "approvals"];
            edit(config.with_operators().set(&key, approvals))
        })
        .await
    }

    async fn run_as(&self, identity: &str, proposal: Value) -> Operation {
        let caller = self.node.caller(identity);
        caller.at_rest(&caller.propose(proposal).await).await
    }

    /// A refund whose request the returned rule holds.
    async fn in_flight(&self, charge: &str, amount: u64) -> (Operation, Rule) {
        let held = self.proxy.once(is_post, Fault::HoldRequest);
        let operation = self.agent().propose(refund(charge, amount)).await;
        held.arrived().await;
        (operation, held)
    }

    /// A refund that applied, and whose reply was lost.
    async fn lost(&self, proposal: Value, identity: &str) -> Operation {
        self.proxy.once(is_post, Fault::DropReply);
        self.run_as(identity, proposal).await.assert_state(UNKNOWN).clone()
    }
}

fn with(mut proposal: Value, key: &str, value: impl Into<Value>) -> Value {
    proposal[key] = value.into();
    proposal
}

fn because(reason: &str) -> Value {
    json!({ "reason": reason })
}
