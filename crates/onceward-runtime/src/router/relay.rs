//! Passes an agent's replies on under the gateway's ids, and sees how they end.

use std::collections::HashMap;

use a2a::{Message, StreamResponse, Task, TaskState, TaskStatus};
use futures_util::StreamExt;
use onceward_core::{
    Code, Reason,
    agents::{Invocation, MAX_VALUES, Output},
};
use tokio::sync::mpsc;

use super::{Replies, Reply};

const MAX_ID_BYTES: usize = 256;
/// The JSON values around a chunk of text, which folding does not keep.
const VALUES_AROUND_A_CHUNK: usize = 16;

pub(super) struct Relay {
    task_id: String,
    context_id: String,
    /// Takes each event but the last. Without it they are folded into one.
    events: Option<mpsc::Sender<StreamResponse>>,
    /// The agent's own id for the task, which the caller never sees.
    pub(super) agent_task: Option<String>,
    pub(super) agent_context: Option<String>,
    pub(super) output: Output,
    /// What is held back until the outcome is on record.
    held: Option<StreamResponse>,
    held_values: usize,
    /// Where each artifact is in the task that is held.
    places: HashMap<String, usize>,
    /// Whether the agent has ended or paused the task.
    pub(super) is_concluded: bool,
}

impl Relay {
    pub(super) fn new(
        invocation: &Invocation,
        agent_task: Option<String>,
        events: Option<mpsc::Sender<StreamResponse>>,
    ) -> Self {
        Self {
            task_id: invocation.task_id.to_string(),
            context_id: invocation.context_id.clone(),
            events,
            agent_task,
            agent_context: None,
            output: Output::default(),
            held: None,
            held_values: 0,
            places: HashMap::new(),
            is_concluded: false,
        }
    }

    /// Succeeds only if the agent says that it has, however much it sent before.
    pub(super) async fn run(&mut self, mut replies: Replies, streamed: bool) -> Result<(), Reason> {
        let (is_resumed, mut recap) = (self.agent_task.is_some(), None);
        while let Some(reply) = replies.next().await {
            let Reply { mut event, bytes, values } = reply?;
            let is_first = self.output.chunks == 0;
            self.output.chunks += 1;
            self.output.bytes += bytes as u64;
            self.rename(&mut event)?;
            let mut verdict = match &event {
                StreamResponse::Message(_) => is_first.then_some(Ok(())),
                StreamResponse::Task(task) => verdict_on(&task.status),
                StreamResponse::StatusUpdate(update) => verdict_on(&update.status),
                StreamResponse::ArtifactUpdate(_) => None,
            };
            // The answer to a pause may open with the task as it stood, which is still paused.
            let is_paused =
                matches!(&event, StreamResponse::Task(it) if !it.status.state.is_terminal());
            recap = verdict.take_if(|_| streamed && is_resumed && is_first && is_paused);
            match &self.events {
                // A slow reader holds up its own stream here, and through it the agent.
                Some(events) if verdict.is_none() => _ = events.send(event).await,
                Some(_) => self.held = Some(event),
                None => {
                    self.make_room(values)?;
                    self.fold(event, verdict.is_some());
                }
            }
            if let Some(verdict) = verdict {
                self.is_concluded = true;
                return verdict;
            }
        }
        self.is_concluded = recap.is_some();
        recap.unwrap_or_else(|| {
            Err(match streamed {
                true => Code::InvocationInterrupted
                    .because("the agent's stream ended before its task did"),
                false => {
                    Code::AgentProtocolError.because("the agent answered with an unfinished task")
                }
            })
        })
    }

    /// Ends the stream of events, and gives what was held back.
    pub(super) fn finish(self) -> Option<StreamResponse> {
        self.held
    }

    fn rename(&mut self, event: &mut StreamResponse) -> Result<(), Reason> {
        let (task, context, messages) = match event {
            StreamResponse::Message(message) => {
                self.note_context(message.context_id.take().unwrap_or_default())?;
                self.rename_message(message);
                return Ok(());
            }
            StreamResponse::Task(Task { id, context_id, status, history, .. }) => (
                id,
                context_id,
                Vec::from_iter(history.iter_mut().flatten().chain(&mut status.message)),
            ),
            StreamResponse::StatusUpdate(update) => (
                &mut update.task_id,
                &mut update.context_id,
                Vec::from_iter(&mut update.status.message),
            ),
            StreamResponse::ArtifactUpdate(update) => {
                (&mut update.task_id, &mut update.context_id, Vec::new())
            }
        };
        let theirs = std::mem::replace(task, self.task_id.clone());
        if theirs.len() > MAX_ID_BYTES {
            return Err(Code::AgentProtocolError.because("the agent's task id is over 256 bytes"));
        }
        if *self.agent_task.get_or_insert_with(|| theirs.clone()) != theirs {
            return Err(Code::AgentProtocolError.because("the agent answered about another task"));
        }
        self.note_context(std::mem::replace(context, self.context_id.clone()))?;
        messages.into_iter().for_each(|message| self.rename_message(message));
        Ok(())
    }

    fn note_context(&mut self, theirs: String) -> Result<(), Reason> {
        if theirs.len() > MAX_ID_BYTES {
            let message = "the agent's context id is over 256 bytes";
            return Err(Code::AgentProtocolError.because(message));
        }
        self.agent_context = self.agent_context.take().or((!theirs.is_empty()).then_some(theirs));
        Ok(())
    }

    fn rename_message(&self, message: &mut Message) {
        message.task_id.iter_mut().for_each(|task| task.clone_from(&self.task_id));
        message.context_id = Some(self.context_id.clone());
        message.reference_task_ids = None;
    }

    fn make_room(&mut self, values: usize) -> Result<(), Reason> {
        self.held_values += values.saturating_sub(VALUES_AROUND_A_CHUNK);
        if self.held_values > MAX_VALUES {
            let message = format!("the agent's events have over {MAX_VALUES} JSON values in all");
            return Err(Code::AgentReplyTooLarge.because(message));
        }
        Ok(())
    }

    /// Builds the task that a blocking call would have returned.
    fn fold(&mut self, event: StreamResponse, is_last: bool) {
        let mut task = match self.held.take() {
            Some(StreamResponse::Task(task)) => task,
            _ => Task {
                id: self.task_id.clone(),
                context_id: self.context_id.clone(),
                status: TaskStatus { state: TaskState::Working, message: None, timestamp: None },
                artifacts: None,
                history: None,
                metadata: None,
            },
        };
        match event {
            StreamResponse::Message(_) if is_last => return self.held = Some(event),
            StreamResponse::Message(message) => task.history.get_or_insert_default().push(message),
            StreamResponse::Task(newer) => {
                if let Some(all) = &newer.artifacts {
                    self.places = all.iter().map(|it| it.artifact_id.clone()).zip(0..).collect();
                }
                task = Task { artifacts: newer.artifacts.or(task.artifacts), ..newer };
            }
            StreamResponse::StatusUpdate(update) => task.status = update.status,
            StreamResponse::ArtifactUpdate(update) => {
                let (all, new) = (task.artifacts.get_or_insert_default(), update.artifact);
                let place = *self.places.entry(new.artifact_id.clone()).or_insert(all.len());
                match all.get_mut(place) {
                    Some(old) if update.append == Some(true) => old.parts.extend(new.parts),
                    Some(old) => *old = new,
                    None => all.push(new),
                }
            }
        }
        self.held = Some(StreamResponse::Task(task));
    }
}

/// `None` while the task goes on.
fn verdict_on(status: &TaskStatus) -> Option<Result<(), Reason>> {
    let (code, why) = match status.state {
        TaskState::Unspecified | TaskState::Submitted | TaskState::Working => return None,
        TaskState::Completed => return Some(Ok(())),
        TaskState::InputRequired => (Code::InputRequired, "the agent waits for input"),
        TaskState::AuthRequired => (Code::AuthRequired, "the agent waits for authorisation"),
        TaskState::Failed => (Code::AgentFailed, "the agent says that the task failed"),
        TaskState::Rejected => (Code::AgentFailed, "the agent rejected the task"),
        TaskState::Canceled => (Code::InvocationCanceled, "the agent canceled the task"),
    };
    Some(Err(code.because(why)))
}
