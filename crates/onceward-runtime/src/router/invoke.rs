//! Makes a call: once, after its record is durable, and with a result that is never stored.

use std::sync::Arc;

use a2a::{Role, SendMessageRequest, StreamResponse};
use onceward_core::{
    Code, Reason, Span,
    agents::{
        self, Accepted, Budget, CallRequest, Invocation, Outcome, Route, Traceparent, check_id,
    },
    profiles::mandate::Cause,
};
use tokio::{
    sync::{mpsc, oneshot},
    time::sleep,
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{AgentRouter, Hop, Passed, flights::Flight, relay::Relay};

/// A caller's message for an agent.
pub struct Outgoing {
    pub route: Route,
    pub request: SendMessageRequest,
    pub delivery: Delivery,
    pub timeout: Option<Span>,
    pub budget: Option<Budget>,
    pub traceparent: Option<Traceparent>,
    pub passed: Passed,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Delivery {
    Whole,
    Stream,
    /// Nobody waits for the result, so it is lost. The call goes on when [`Call`] is dropped.
    Detached,
}

/// An invocation under way. Dropping it cancels the invocation.
pub struct Call {
    /// As it began.
    pub invocation: Invocation,
    /// Cancelled once it has ended.
    pub over: CancellationToken,
    events: mpsc::Receiver<StreamResponse>,
    ending: oneshot::Receiver<Result<Ending, Reason>>,
    _hang_up: Option<DropGuard>,
}

pub struct Ending {
    /// As it is on record.
    pub invocation: Invocation,
    /// The agent's last word, if that is how it ended: a stream's last event, or else the whole
    /// task or message.
    pub result: Option<StreamResponse>,
}

impl Call {
    /// A stream's next event. The last is left for [`Self::ending`].
    pub async fn next_event(&mut self) -> Option<StreamResponse> {
        self.events.recv().await
    }

    /// Fails only if the outcome could not be recorded. It will then be closed as interrupted.
    pub async fn ending(mut self) -> Result<Ending, Reason> {
        (&mut self.ending).await.unwrap_or_else(|_| Err(lost()))
    }
}

impl AgentRouter {
    /// An error means that no agent has heard of the call.
    pub async fn invoke(self: &Arc<Self>, outgoing: Outgoing) -> Result<Call, Reason> {
        let request = self.request_for(&outgoing)?;
        let caller = &outgoing.route.caller;
        let place = self.places.take((), format!("{} {}", caller.tenant, caller.name)).ok_or_else(
            || {
                let limit = self.places.limit();
                Code::TooManyRequests
                    .because(format!("you have your share of this node's {limit} invocations"))
            },
        )?;
        let (router, (answer, answered)) = (self.clone(), oneshot::channel());
        // In a task, so that a caller who hangs up cannot leave a record that nobody ends.
        self.runtime.tasks.spawn(async move {
            let _place = place;
            let accepted =
                router.runtime.decide_on(request, CallRequest::reads, CallRequest::decide);
            match accepted.await {
                Ok(accepted) => {
                    router.carry(accepted, outgoing, |call| _ = answer.send(Ok(call))).await
                }
                Err(reason) => _ = answer.send(Err(reason)),
            }
        });
        answered.await.unwrap_or_else(|_| Err(lost()))
    }

    fn request_for(&self, outgoing: &Outgoing) -> Result<CallRequest, Reason> {
        check_id("agentId", &outgoing.route.agent)?;
        let (message, invalid) = (&outgoing.request.message, |why| Code::InvalidInput.because(why));
        if message.parts.is_empty() {
            return Err(Code::MissingInput.because("the message has no parts"));
        } else if message.role != Role::User {
            return Err(invalid("role: a caller's message has the role ROLE_USER"));
        } else if message.reference_task_ids.iter().flatten().next().is_some() {
            return Err(invalid(
                "referenceTaskIds: finished tasks are not kept, so none can be named",
            ));
        }
        let given = |id: &Option<String>| id.clone().filter(|id| !id.is_empty());
        let task = given(&message.task_id).map(|id| id.parse()).transpose();
        let cause = message.metadata.as_ref().and_then(|it| it.get(Cause::METADATA_KEY));
        Ok(CallRequest {
            route: outgoing.route.clone(),
            trace_id: (self.runtime.new_id)(),
            id: (self.runtime.new_id)(),
            traceparent: outgoing.traceparent,
            input_bytes: serde_json::to_vec(&outgoing.request).map_or(0, |it| it.len() as u64),
            timeout: outgoing.timeout,
            budget: outgoing.budget.clone(),
            cause: cause.map(Cause::named).transpose()?,
            task: task.map_err(|_| Code::NotFound.because("no task has that id"))?,
            context: given(&message.context_id),
            limits: self.limits,
            lease: self.lease,
        })
    }

    async fn carry(&self, accepted: Accepted, outgoing: Outgoing, hand_over: impl FnOnce(Call)) {
        let Accepted { invocation, hosting, agent_task } = accepted;
        let Outgoing { mut request, delivery, passed, .. } = outgoing;
        let flight = self.flights.begin(&invocation);
        let ((sender, events), (conclude, ending)) = (mpsc::channel(1), oneshot::channel());
        let _hang_up =
            (delivery != Delivery::Detached).then(|| flight.entry.stop.clone().drop_guard());
        let over = flight.entry.over.clone();
        hand_over(Call { invocation: invocation.clone(), over, events, ending, _hang_up });

        request.message.task_id.clone_from(&agent_task);
        request.message.context_id.clone_from(&invocation.agent_context_id);
        // Only a stream gives the agent's task id in time to cancel it. A first caller that blocks
        // cancels by hanging up, as it would on the agent itself.
        let is_plain = delivery == Delivery::Whole && invocation.ancestors.is_empty();
        let streamed = hosting.streams && !is_plain;
        let hop = Hop {
            invocation: &invocation,
            hosting: &hosting,
            credential: self.credential(&invocation, &hosting, invocation.deadline),
            public_url: self.public_url.as_deref(),
            passed: &passed,
        };
        let mut relay =
            Relay::new(&invocation, agent_task, (delivery == Delivery::Stream).then_some(sender));
        let relayed =
            async { relay.run(self.link.send(hop, request, streamed).await?, streamed).await };
        let reason = self.watch(&flight, &invocation, relayed).await.err();

        let (agent_task, agent_context) = (relay.agent_task.take(), relay.agent_context.take());
        let (output, is_concluded) = (relay.output, relay.is_concluded);
        let held = relay.finish();
        let seen = reason.as_ref().map(|reason| reason.code);
        let outcome = Outcome { reason, output, agent_task: agent_task.clone(), agent_context };
        let ended = self.end(&invocation, outcome).await;
        let ended_at = ended.as_ref().ok().and_then(|ended| ended.ended_at);
        drop(flight);
        _ = conclude.send(ended.map(|invocation| {
            let is_ours = invocation.reason.as_ref().map(|reason| reason.code) == seen;
            Ending { invocation, result: held.filter(|_| is_concluded && is_ours) }
        }));
        if let Some(task) = agent_task.filter(|_| !is_concluded) {
            self.call_off(&invocation, &hosting, &task, ended_at.unwrap_or(invocation.deadline))
                .await;
        }
    }

    async fn watch(
        &self,
        flight: &Flight,
        invocation: &Invocation,
        relayed: impl Future<Output = Result<(), Reason>>,
    ) -> Result<(), Reason> {
        let allowed = invocation.deadline.since(invocation.started_at);
        tokio::select! {
            biased;
            () = self.runtime.stopping.cancelled() => {
                Err(Code::InvocationInterrupted.because("the node that made the call stopped"))
            }
            () = sleep(allowed.into()) => {
                Err(Code::InvocationTimedOut.because(format!("the agent did not finish in {allowed}")))
            }
            () = flight.entry.stop.cancelled() => {
                Err(Code::InvocationCanceled.because("its caller hung up, or its parent ended"))
            }
            ended = relayed => ended,
        }
    }

    async fn end(&self, invocation: &Invocation, outcome: Outcome) -> Result<Invocation, Reason> {
        let id = invocation.id;
        let end = move |_: &_, snapshot| agents::end(&snapshot, id, outcome);
        self.runtime.transact(invocation.reads(), end).await?.ok_or_else(lost)
    }
}

fn lost() -> Reason {
    Code::StoreUnavailable.because("the invocation's outcome was not recorded")
}
