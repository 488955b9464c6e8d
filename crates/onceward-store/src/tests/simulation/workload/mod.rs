//! The agents and people, who propose, repeat themselves, review and revoke, all at once.

mod authority;
mod mandate;
mod session;
mod task;
mod ways_out;

use std::{sync::Arc, time::Duration};

use futures_util::future::{join, join_all, join4};
use onceward_core::{
    Reason, Uuid,
    api::OperationView,
    operation::{Lifecycle, Operation, Proposal},
    rules::Principal,
};
use onceward_runtime::Runtime;
use serde_json::json;

use super::{
    auditor::SECRET,
    cluster::Cluster,
    edition::{PEOPLE, TENANTS},
    network,
    schedule::STORM,
    targets::Kind,
    world::{Short, World},
};
use crate::tests::lab::{caller, from};

pub(super) const OBJECTS: [&str; 3] = ["a", "b", "c"];

pub(super) struct Workload<'a> {
    world: &'a World,
    cluster: &'a Cluster,
    /// Few, so that operations meet.
    kinds: [Kind; 2],
    objects: &'static [&'static str],
    /// A root, its child and its grandchild, each with its holder.
    grants: Vec<(&'static str, Uuid)>,
    profile: Option<Profile>,
}

/// What goes on beside the plain proposals, under the same grants.
#[derive(Clone, Copy)]
enum Profile {
    Task,
    Session,
    Mandate(Uuid),
}

impl<'a> Workload<'a> {
    pub(super) async fn prepare(world: &'a World, cluster: &'a Cluster) -> Self {
        let dice = &world.dice;
        let favoured = dice.pick(&[Kind::Versioned, Kind::Keyed, dice.pick(&Kind::ALL)]);
        let kinds = [favoured, dice.pick(&Kind::ALL)];
        let objects = &OBJECTS[..dice.pick(&[1, 2, 3, 3])];
        let mut workload =
            Self { world, cluster, kinds, objects, grants: Vec::new(), profile: None };
        // An approver who holds the root may not approve anything under it.
        let holders = [dice.pick(&["planner", "planner", "alice"]), "helper", "planner"];
        for holder in holders.into_iter().take(dice.pick(&[2, 2, 3])) {
            let grant = workload.issue(holder).await;
            workload.grants.push((holder, grant));
        }
        workload.profile = match dice.roll(0..8) {
            0 => Some(Profile::Task),
            1 => Some(Profile::Session),
            2 => Some(Profile::Mandate(workload.issue_mandate().await)),
            _ => None,
        };
        workload
    }

    pub(super) async fn run(&self) {
        let intents = (0..self.world.dice.roll(2..6)).map(|number| self.pursue(number));
        let profile = async {
            match self.profile? {
                Profile::Task => self.see_a_task_through().await,
                Profile::Session => self.hold_a_session().await,
                Profile::Mandate(id) => self.steer_mandate(id).await,
            }
        };
        join4(join_all(intents), self.revoke(), self.freeze(), profile).await;
    }

    /// One thing that an agent wants, from its proposal to its outcome.
    async fn pursue(&self, number: u64) {
        let (world, dice) = (self.world, &self.world.dice);
        // Bursts make races.
        tokio::time::sleep(Duration::from_millis(dice.roll(0..4) * STORM / 5)).await;
        world.pass(dice.pick(&[0..10, 0..STORM / 5])).await;
        let (agent, proposal) = self.invent(number);
        let repeat = async {
            if dice.percent(30) {
                world.pass(dice.pick(&[0..5, 0..1500])).await;
                let mut proposal = proposal.clone();
                if dice.percent(25) {
                    proposal.input["amount"] = dice.roll(1..10).into();
                }
                self.propose(&agent, &proposal).await;
            }
        };
        let follow =
            async { self.follow(&agent, &proposal, self.propose(&agent, &proposal).await?).await };
        join(follow, repeat).await;
    }

    async fn follow(
        &self,
        agent: &Principal,
        proposal: &Proposal,
        mut operation: Operation,
    ) -> Option<()> {
        for _ in 0..4 {
            match operation.state.lifecycle {
                Lifecycle::Resolved | Lifecycle::Denied => break,
                Lifecycle::AwaitingApproval => {
                    self.cluster.meddle_in_review();
                    network::meddle_in_review(self.world, &operation);
                    join_all(PEOPLE.map(|name| self.review(name, &operation))).await;
                }
                Lifecycle::Admitted => _ = self.commit(agent, &operation).await,
                Lifecycle::Unknown => {
                    self.deal_with(&operation, proposal).await;
                    break;
                }
                _ => self.world.pass(0..500).await,
            }
            operation = self.show(agent, operation.id).await?;
        }
        Some(())
    }

    fn invent(&self, number: u64) -> (Principal, Proposal) {
        let dice = &self.world.dice;
        let (holder, grant) = dice.pick(&self.grants);
        let (agent, grant) = match dice.roll(0..20) {
            0 => (caller("robot"), Some(grant)),
            1 => (caller(holder), None),
            2..5 => (Principal::new(dice.pick(&TENANTS), "robot"), None),
            _ => (caller(holder), Some(grant)),
        };
        let (proposal, staged) = (self.change(format!("intent-{number}")), dice.percent(12));
        (agent, Proposal { grant_ref: grant, staged, ..proposal })
    }

    fn change(&self, key: String) -> Proposal {
        let dice = &self.world.dice;
        from(json!({
            "operation": dice.pick(&self.kinds).operation(),
            "target": { "site": "main", "object": dice.pick(self.objects) },
            "input": { "amount": dice.roll(1..10), "memo": SECRET }, "idempotencyKey": key,
        }))
    }

    /// Gives the answer, unless it is a refusal or none came.
    async fn ask<T>(
        &self,
        who: &Principal,
        request: impl AsyncFn(&Arc<Runtime>) -> Result<T, Reason>,
    ) -> Option<T> {
        self.unless_refused(who, self.cluster.ask(request).await?)
    }

    fn unless_refused<T>(&self, who: &Principal, answer: Result<T, Reason>) -> Option<T> {
        let refused = |Reason { code, .. }: &Reason| {
            self.world.note(format_args!("{} hears {code}", who.name));
            self.world.totals.lock().count_refusal(*code);
        };
        answer.inspect_err(refused).ok()
    }

    async fn propose(&self, agent: &Principal, proposal: &Proposal) -> Option<Operation> {
        let Proposal { operation, target, input, idempotency_key: key, .. } = proposal;
        let (name, object, amount) = (&agent.name, &target["object"], &input["amount"]);
        self.world.note(format_args!("{name} proposes {key}: {operation} {object} {amount}"));
        self.world.auditor.lock().proposes(agent, proposal);
        let wait = self.patience();
        let proposed =
            self.cluster.ask(async |node| node.propose(agent, proposal.clone(), wait).await);
        let answer = proposed.await?.map(|proposed| proposed.operation);
        self.world.audit(|auditor, _| auditor.acknowledged(agent, proposal, answer.as_ref()));
        self.hear(agent, answer)
    }

    async fn show(&self, who: &Principal, id: Uuid) -> Option<Operation> {
        let wait = self.patience();
        self.hear(who, self.cluster.ask(async |node| node.operation(who, id, wait).await).await?)
    }

    fn patience(&self) -> Duration {
        Duration::from_millis(self.world.dice.pick(&[0, 300, 1500]))
    }

    fn hear(&self, who: &Principal, answer: Result<OperationView, Reason>) -> Option<Operation> {
        let (world, name) = (self.world, &who.name);
        let view = self.unless_refused(who, answer)?;
        let Operation { id, state, .. } = &view.operation;
        world.note(format_args!("{name} hears that {} is {}", Short(*id), state.lifecycle));
        world.audit(|auditor, _| auditor.shown(who, &view));
        Some(view.operation)
    }
}
