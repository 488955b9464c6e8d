//! Cancelling an invocation, on record and at its agent.

use onceward_core::{
    Reason, Span, Time, Uuid,
    agents::{Cancellation, Hosting, Invocation, InvocationStatus, Release},
    rules::Principal,
};
use tokio::time::timeout;

use super::{AgentRouter, Hop, Passed};
use crate::records::or_nothing;

const PATIENCE: Span = Span::seconds(2);
/// Allows for an agent whose clock is ahead.
const CREDENTIAL_LIFETIME: Span = Span::seconds(60);

impl AgentRouter {
    /// Once this returns, nothing more is called, proposed or claimed in the name of the
    /// invocation's task or beneath it. Their agents are told within moments.
    pub async fn cancel(&self, caller: &Principal, id: Uuid) -> Result<Invocation, Reason> {
        let decided = self.runtime.decide_on(
            Cancellation { caller: caller.clone(), id },
            Cancellation::reads,
            |it, rules, snapshot| or_nothing(it.decide(rules, snapshot)),
        );
        let [before, after] = decided.await?;
        self.flights.stop(after.id);

        // No relay is left to tell the agent of a paused task.
        let awaits_answer = before.status == InvocationStatus::Paused;
        if let Some((task, now)) =
            before.agent_task_id.filter(|_| awaits_answer).zip(after.ended_at)
        {
            let key = Release::key_of(&after.tenant, &after.agent_id, &after.version);
            for release in self.runtime.fetch([key]).await?.all::<Release>() {
                self.call_off(&after, &release.hosting, &task, now).await;
            }
        }
        Ok(after)
    }

    /// Tries once. What the agent makes of it changes no record.
    pub(super) async fn call_off(
        &self,
        invocation: &Invocation,
        hosting: &Hosting,
        task: &str,
        now: Time,
    ) {
        let hop = Hop {
            invocation,
            hosting,
            // The first may have expired. This one only shows the agent who is asking.
            credential: self.credential(invocation, hosting, now + CREDENTIAL_LIFETIME),
            public_url: self.public_url.as_deref(),
            passed: &Passed::default(),
        };
        if !matches!(timeout(PATIENCE.into(), self.link.cancel(hop, task)).await, Ok(Ok(()))) {
            tracing::info!(subject = %invocation.id, "the agent did not confirm the cancellation");
        }
    }
}
