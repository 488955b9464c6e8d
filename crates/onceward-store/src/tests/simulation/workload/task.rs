//! Workers who race for one task, stand still past their leases, and go on as if they had not.

use std::time::Duration;

use futures_util::future::{join, join_all};
use onceward_core::{
    Span, Uuid,
    operation::Proposal,
    profiles::{
        task::{Progress, Report, TaskRequest},
        wire::{LeaseRequest, Proven},
    },
    rules::Principal,
};
use serde_json::json;

use super::Workload;
use crate::tests::{
    lab::{caller, from},
    simulation::{auditor::SECRET, schedule::STORM},
};

const QUEUE: &str = "chores";

impl Workload<'_> {
    pub(super) async fn see_a_task_through(&self) -> Option<()> {
        let dice = &self.world.dice;
        let ((holder, grant), workers) = (dice.pick(&self.grants), ["helper", "robot"]);
        let mut limits = self.limits();
        limits.as_object_mut().unwrap().remove("per");
        let request: TaskRequest = from(json!({
            "grantRef": grant, "queue": QUEUE, "input": SECRET, "idempotencyKey": "task", "workers": workers,
            "limits": limits,
            "retry": { "maxAttempts": dice.roll(2..5), "backoff": "100ms", "deadline": "4s", "takeover": dice.percent(80) },
            "contract": { "price": { "cents": 3 }, "failurePrice": { "cents": 1 } },
        }));
        let creator = &caller(holder);
        let (task, _) = self
            .ask(creator, async |node| node.create_task(creator, request.clone()).await)
            .await?;
        let steps = [0, 1].map(|step| self.change(format!("step-{step}")));
        let cancel = async {
            dice.percent(15).then_some(())?;
            self.world.pass(0..STORM).await;
            self.ask(creator, async |node| node.cancel_task(creator, task.id).await).await
        };
        let work = async |name| {
            for _ in 0..3 {
                self.world.pass(0..700).await;
                self.attempt(&caller(name), task.id, &steps).await;
            }
        };
        join(join_all(workers.map(work)), cancel).await;
        Some(())
    }

    /// It never asks whether its lease is live, so only the transactions can stop it.
    async fn attempt(&self, worker: &Principal, id: Uuid, steps: &[Proposal]) -> Option<()> {
        let (world, duration) = (self.world, Span::millis(self.world.dice.pick(&[400, 900])));
        let request = LeaseRequest {
            duration: Some(duration),
            task_id: world.dice.percent(50).then_some(id),
        };
        let lease = self.ask(worker, async |node| {
            node.lease(worker, QUEUE, request.clone(), Duration::ZERO).await
        });
        let lease = lease.await??;
        let task = &self.ask(worker, async |node| node.prover(&lease.proof).await).await??;
        let report = async |report: Report| {
            world.pass(world.dice.pick(&[0..20, 0..20, 0..20, 300..1200])).await;
            let proven = || Proven { epoch: None, proof: None, report: report.clone() };
            self.ask(worker, async |node| node.report(task, id, proven()).await).await
        };
        let done = lease.checkpoint.map_or(0, |it| it.progress.resume.unwrap().parse().unwrap());
        for (step, proposal) in steps.iter().enumerate().skip(done) {
            report(Report::Renew(duration)).await;
            let operation = self.propose(task, proposal).await?;
            self.follow(task, proposal, operation).await;
            let (resume, runtime) = (Some((step + 1).to_string()), Some(lease.epoch.to_string()));
            report(Report::Checkpoint(None, Progress { resume, runtime, ..<_>::default() }.into()))
                .await;
        }
        report(match world.dice.percent(80) {
            true => Report::Complete(lease.epoch.into()),
            false => Report::Fail { code: "WORKER_FAILED".into(), message: None },
        })
        .await
        .map(drop)
    }
}
