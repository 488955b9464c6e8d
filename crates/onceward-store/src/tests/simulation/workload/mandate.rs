//! A mandate that the usual proposals run under, and the person who renews, resumes or kills it.

use std::collections::BTreeSet;

use onceward_core::{
    Uuid,
    profiles::mandate::{Control, MandateTerms},
};
use serde_json::json;

use super::Workload;
use crate::tests::{
    lab::{caller, from},
    simulation::{targets::Kind, world::Short},
};

impl Workload<'_> {
    pub(super) async fn issue_mandate(&mut self) -> Uuid {
        let dice = &self.world.dice;
        let operations = BTreeSet::from(self.kinds.map(Kind::operation));
        let terms: MandateTerms = from(json!({
            "agent": "helper", "events": ["dev.onceward.operation.*"],
            "permitted": { "operations": operations, "target": { "site": "main", "object": "*" } },
            "prohibited": [{ "target": { "object": "c" } }],
            "rate": { "count": dice.roll(1..3), "per": "1s" }, "notifications": { "count": 1, "per": "1s" },
            "quiet": { "timeZone": "UTC", "periods": [] },
            "budget": { "money": { "cents": 30 }, "compute": {} },
            "data": { "fields": ["/data"], "retention": "500ms" },
            "renewal": { "every": "900ms" }, "lifetime": "3s",
            "escalation": { "to": "alice", "on": ["unknown"] }, "approvals": [],
        }));
        let issuer = &caller("bob");
        let mandate = loop {
            if let Some(issued) =
                self.ask(issuer, async |node| node.issue_mandate(issuer, terms.clone()).await).await
            {
                break issued;
            }
        };
        self.grants.extend([("helper", mandate.grants[0]); 4]);
        mandate.id
    }

    pub(super) async fn steer_mandate(&self, id: Uuid) -> Option<()> {
        let (world, person) = (self.world, &caller("bob"));
        for _ in 0..4 {
            world.pass(200..950).await;
            if world.dice.percent(15) {
                let killed = self
                    .ask(person, async |node| node.kill_mandate(person, id, "stop".into()).await)
                    .await?;
                world.note(format_args!("bob hears that {} is killed", Short(id)));
                world.audit(|auditor, _| {
                    auditor.revoked(killed.mandate.grants[0], &killed.in_flight)
                });
                break;
            }
            for control in [Control::Renew, Control::Resume("looked".into())] {
                self.ask(person, async |node| {
                    node.control_mandate(person, id, control.clone()).await
                })
                .await;
            }
        }
        Some(())
    }
}
