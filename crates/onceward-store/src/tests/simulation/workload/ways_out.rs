//! People who find an UNKNOWN, often while its request is still on its way.

use futures_util::future::join;
use onceward_core::{
    operation::{Operation, Proposal},
    rules::Principal,
};

use super::Workload;
use crate::tests::simulation::edition::{CAROL, PEOPLE, TENANTS};

impl Workload<'_> {
    pub(super) async fn deal_with(&self, unknown: &Operation, proposal: &Proposal) {
        let dice = &self.world.dice;
        self.world.pass(dice.pick(&[0..10, 0..500])).await;
        match dice.roll(0..10) {
            0 => _ = self.look_into(unknown).await,
            1..3 => self.break_glass(unknown, proposal).await,
            3..7 if unknown.assurance.fence.is_some() => _ = self.fence(unknown).await,
            // Sometimes it is the same admin twice.
            3..9 => _ = join(self.sign_release(unknown), self.sign_release(unknown)).await,
            _ => _ = join(self.fence(unknown), self.fence(unknown)).await,
        }
        // Whoever wanted the target tries again, which tests whether it is really free.
        if dice.percent(40) {
            let agent = Principal::new(unknown.tenant.clone(), unknown.actor.clone());
            self.propose(&agent, &self.another(proposal, "again")).await;
        }
    }

    /// The admin may be another tenant's.
    async fn look_into(&self, unknown: &Operation) -> Option<Operation> {
        let admin = &Principal::new(self.world.dice.pick(&TENANTS), "bob");
        let asked = self.cluster.ask(async |node| node.request_check(admin, unknown.id).await);
        self.hear(admin, asked.await?)
    }

    async fn fence(&self, unknown: &Operation) -> Option<Operation> {
        let (admin, wait) = (&self.admin_over(unknown), self.patience());
        self.world.auditor.lock().fences(admin, unknown.id);
        let fence = self.cluster.ask(async |node| node.fence(admin, unknown.id, wait).await);
        self.hear(admin, fence.await?)
    }

    async fn sign_release(&self, unknown: &Operation) -> Option<Operation> {
        let admin = &self.admin_over(unknown);
        self.world.auditor.lock().signs_release(&admin.name, unknown.id);
        let signed =
            self.cluster.ask(async |node| node.release(admin, unknown.id, "stuck".into()).await);
        self.hear(admin, signed.await?)
    }

    async fn break_glass(&self, unknown: &Operation, proposal: &Proposal) {
        let person = Principal::new(unknown.tenant.clone(), CAROL);
        let break_glass = Some("an outage".into());
        let proposal = Proposal {
            grant_ref: None,
            break_glass,
            staged: false,
            ..self.another(proposal, "glass")
        };
        self.propose(&person, &proposal).await;
    }

    fn admin_over(&self, operation: &Operation) -> Principal {
        Principal::new(operation.tenant.clone(), self.world.dice.pick(&PEOPLE))
    }

    /// Another change to the same target.
    fn another(&self, proposal: &Proposal, suffix: &str) -> Proposal {
        let idempotency_key = format!("{}-{suffix}", proposal.idempotency_key);
        let mut another = Proposal { idempotency_key, ..proposal.clone() };
        another.input["amount"] = self.world.dice.roll(1..7).into();
        another
    }
}
