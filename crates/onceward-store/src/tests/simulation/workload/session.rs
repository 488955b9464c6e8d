//! Three participants who vote, lock, commit and abort, each in its own time.

use futures_util::future::join_all;
use onceward_core::{
    Uuid,
    operation::Proposal,
    profiles::{
        Bond,
        session::{Relayed, Sent, SessionRequest},
    },
    rules::Principal,
};
use serde_json::{Value, json};

use super::Workload;
use crate::tests::{
    lab::{caller, from},
    simulation::auditor::{QUORUM, SECRET},
};

const PARTICIPANTS: [&str; 3] = ["planner", "helper", "robot"];

impl Workload<'_> {
    pub(super) async fn hold_a_session(&self) -> Option<()> {
        let (holder, grant) = self.world.dice.pick(&self.grants);
        let request: SessionRequest = from(json!({
            "grantRef": grant, "participants": PARTICIPANTS, "expiresIn": "3500ms",
            "contract": { "quorum": QUORUM, "lock": "site", "replayFor": "500ms" },
        }));
        let convener = &caller(holder);
        let session = self
            .ask(convener, async |node| node.open_session(convener, request.clone()).await)
            .await?;
        let changes = [(); 2].map(|()| self.change("round-1".into()));
        join_all(
            PARTICIPANTS
                .map(async |name| self.take_part(&caller(name), session.id, &changes).await),
        )
        .await;
        Some(())
    }

    async fn take_part(&self, who: &Principal, id: Uuid, changes: &[Proposal; 2]) -> Option<()> {
        let (world, actor) = (self.world, caller(&Bond::Session(id).to_string()));
        let change = &changes[usize::from(world.dice.percent(25))];
        let motion = json!({ "operation": change.operation, "target": change.target, "input": change.input });
        self.send(who, id, json!({ "type": "DELTA", "content": SECRET })).await;
        world.auditor.lock().votes(who, id, change);
        self.send(who, id, json!({ "type": "QUORUM", "epoch": 1, "proposal": motion })).await;
        if world.dice.percent(15) {
            world.pass(0..1200).await;
            return self.send(who, id, json!({ "type": "ABORT", "epoch": 1 })).await.map(drop);
        }
        let duration = world.dice.pick(&["300ms", "1500ms"]);
        let locked = self
            .send(who, id, json!({ "type": "LOCK", "resource": "site", "duration": duration }))
            .await?;
        let lock = json!({ "resource": "site", "token": locked.outcome["token"] });
        world.auditor.lock().proposes(&actor, change);
        let commit = json!({ "type": "COMMIT", "epoch": 1, "proposal": motion, "lock": lock });
        let made = from(self.send(who, id, commit).await?.outcome["operationId"].take());
        self.follow(who, change, self.show(who, made).await?).await
    }

    async fn send(&self, who: &Principal, id: Uuid, mut frame: Value) -> Option<Relayed> {
        self.world.pass(0..250).await;
        let session = self.ask(who, async |node| node.session(who, id).await).await?;
        frame["seq"] = session.participants[&who.name].into();
        let sent: Sent = from(frame);
        self.ask(who, async |node| node.send_frame(who, id, sent.clone()).await).await
    }
}
