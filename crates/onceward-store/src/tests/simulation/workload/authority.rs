//! People who give authority and take it away.

use onceward_core::{
    Digest, Span, Uuid,
    freeze::{Extent, FreezeRequest},
    grant::GrantRequest,
    operation::{Binding, Endorsement, Operation},
    rules::Principal,
    signature::NAMESPACE,
};
use serde_json::{Value, json};
use ssh_key::{HashAlg, LineEnding};

use super::Workload;
use crate::tests::{
    lab::{caller, from},
    simulation::{
        edition::{CAROL, key_of},
        schedule::STORM,
        targets::Kind,
        world::Short,
    },
};

impl Workload<'_> {
    /// Tries terms until some fit inside the last grant.
    pub(super) async fn issue(&self, holder: &str) -> Uuid {
        let (dice, parent) = (&self.world.dice, self.grants.last());
        let issuer = caller(parent.map_or("bob", |(holder, _)| holder));
        let mut request = json!({
            "holder": holder, "parent": parent.map(|(_, id)| id), "delegable": true,
            "operations": [self.kinds[0].operation()], "target": { "site": "main", "object": "*" },
        });
        if self.kinds[0] != self.kinds[1] {
            request["operations"] = json!(self.kinds.map(Kind::operation));
        }
        loop {
            let mut request: GrantRequest = from(request.clone());
            request.limits = from(self.limits());
            request.expires_in = dice.percent(10).then(|| Span::millis(dice.pick(&[1500, 2500])));
            if dice.percent(15) {
                request.allow = from(json!({ "amount": { "max": dice.roll(6..9) } }));
            }
            let issued =
                self.cluster.ask(async |node| node.issue_grant(&issuer, request.clone()).await);
            if let Some(Ok(view)) = issued.await {
                return view.grant.id;
            }
        }
    }

    pub(super) fn limits(&self) -> Value {
        let dice = &self.world.dice;
        let limits = [
            ("commits", json!(dice.roll(1..5))),
            ("concurrent", json!(dice.roll(1..3))),
            ("spend", json!({ "cents": dice.roll(8..25) })),
            ("per", json!(Span::millis(dice.pick(&[500, 1500])))),
        ];
        limits.into_iter().filter(|_| dice.percent(20)).collect()
    }

    pub(super) async fn review(&self, name: &str, shown: &Operation) -> Option<Operation> {
        let (world, id) = (self.world, shown.id);
        let person = &Principal::new(shown.tenant.clone(), name);
        world.pass(world.dice.pick(&[0..10, 0..800])).await;
        let binding = match world.dice.roll(0..20) {
            0..2 => return None,
            2 => {
                world.auditor.lock().rejects(id);
                let rejected =
                    self.cluster.ask(async |node| node.reject(person, id, "no".into()).await);
                return self.hear(person, rejected.await?);
            }
            3 => Binding { dispatch_hash: Digest::of_bytes("another"), ..shown.binding()? },
            _ => shown.binding()?,
        };
        let signer =
            shown.staging.as_ref().map(|_| if world.dice.percent(90) { name } else { "forger" });
        if signer.is_none_or(|signer| signer == name) {
            world.auditor.lock().approves(name, id, binding);
        }
        let statement = binding.statement(&shown.tenant, id, name);
        let sign =
            |signer| key_of(signer).sign(NAMESPACE, HashAlg::Sha512, statement.as_bytes()).unwrap();
        let signature = signer.map(|signer| sign(signer).to_pem(LineEnding::LF).unwrap());
        let given = Endorsement { signature, ..binding.into() };
        let wait = self.patience();
        let approved =
            self.cluster.ask(async |node| node.approve(person, id, given.clone(), wait).await);
        self.hear(person, approved.await?)
    }

    /// In time or not, and for what was prepared or for something else.
    pub(super) async fn commit(
        &self,
        actor: &Principal,
        prepared: &Operation,
    ) -> Option<Operation> {
        let (world, id, mut request) = (self.world, prepared.id, prepared.commit_request());
        world.pass(world.dice.pick(&[0..10, 0..1000])).await;
        match world.dice.percent(20) {
            true => request.command_hash = Digest::of_bytes("another"),
            false => world.auditor.lock().commits(id),
        }
        let wait = self.patience();
        let committed =
            self.cluster.ask(async |node| node.commit(actor, id, request.clone(), wait).await);
        self.hear(actor, committed.await?)
    }

    pub(super) async fn revoke(&self) {
        let world = self.world;
        if world.dice.percent(30) {
            world.pass(0..STORM).await;
            let ((_, grant), admin) = (world.dice.pick(&self.grants), &caller("bob"));
            let revoked = self.cluster.ask(async |node| node.revoke_grant(admin, grant).await);
            if let Some(Ok(revoked)) = revoked.await {
                world.note(format_args!("bob hears that {} is revoked", Short(grant)));
                world.audit(|auditor, _| auditor.revoked(grant, &revoked.in_flight));
            }
        }
    }

    pub(super) async fn freeze(&self) -> Option<()> {
        let (world, operator) = (self.world, &caller(CAROL));
        world.dice.percent(25).then_some(())?;
        world.pass(0..STORM).await;
        let scope = world.dice.pick(&[
            Extent::Agent(world.dice.pick(&self.grants).0.into()),
            Extent::Target([("object".into(), world.dice.pick(self.objects).into())].into()),
            Extent::Tenant,
            Extent::Everything,
        ]);
        let request = FreezeRequest { scope, reason: "an incident".into() };
        let frozen = self.cluster.ask(async |node| node.freeze(operator, request.clone()).await);
        let frozen = frozen.await?.ok()?;
        world.note(format_args!("{CAROL} hears that {} is frozen", frozen.freeze.scope));
        world.audit(|auditor, _| auditor.frozen(&frozen));

        world.pass(100..1500).await;
        let id = frozen.freeze.id;
        world.auditor.lock().lifts(id);
        let lifted =
            self.cluster.ask(async |node| node.lift_freeze(operator, id, "over".into()).await);
        lifted.await.map(drop)
    }
}
