//! The tools for tasks, sessions, mandates and staged operations. Each takes the body of its route.

mod listing;

use std::{sync::Arc, time::Duration};

use onceward_core::{
    Code, Reason, Uuid,
    profiles::{
        mandate::Activity,
        wire::{
            After, CheckpointRequest, Completion, ComputeReport, Cursor, Notice, ProfileFilter,
            Proven, Setback,
        },
    },
    rules::Principal,
};
use onceward_runtime::Runtime;
use rmcp::model::JsonObject;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

pub(super) use self::listing::tools;
use super::{handler::capped_wait, reading::parse};

pub(super) const COMMIT: &str = "onceward_commit";
const QUEUE_TASK: &str = "onceward_queue_task";
const TASK: &str = "onceward_task";
const CHECKPOINT: &str = "onceward_checkpoint";
const COMPLETE_TASK: &str = "onceward_complete_task";
const FAIL_TASK: &str = "onceward_fail_task";
const OPEN_SESSION: &str = "onceward_open_session";
const SESSIONS: &str = "onceward_sessions";
const SEND_FRAME: &str = "onceward_send_frame";
const READ_FRAMES: &str = "onceward_read_frames";
const EVENTS: &str = "onceward_events";
const NOTIFY: &str = "onceward_notify";
const ESCALATE: &str = "onceward_escalate";
const REPORT_USAGE: &str = "onceward_report_usage";
/// They have no key, so a repeat counts again.
pub(super) const ADD_UP: [&str; 3] = [OPEN_SESSION, NOTIFY, REPORT_USAGE];

/// Gives nothing if there is no such tool.
pub(super) async fn call(
    runtime: &Arc<Runtime>,
    caller: &Principal,
    tool: &str,
    arguments: JsonObject,
) -> Result<Option<Value>, Reason> {
    let own_task = caller.under.as_ref().map(|under| under.bond.id());
    let report = async |proven: Proven| {
        let no_lease =
            || Code::Forbidden.because("this is for a worker whose token is its lease's proof");
        runtime.report(caller, own_task.ok_or_else(no_lease)?, proven).await.map(|task| json!(task))
    };
    let note =
        async |id, activity| runtime.note_activity(caller, id, activity).await.map(|it| json!(it));
    let mut given = Given(arguments);
    Ok(Some(match tool {
        QUEUE_TASK => json!(runtime.create_task(caller, given.rest()?).await?.0),
        TASK => match own_task {
            Some(id) => json!(runtime.task(caller, id, Duration::ZERO).await?),
            None => json!(runtime.task(caller, given.id("taskId")?, given.wait()?).await?),
        },
        CHECKPOINT => report(given.rest::<CheckpointRequest>()?.into()).await?,
        COMPLETE_TASK => report(given.rest::<Completion>()?.into()).await?,
        FAIL_TASK => report(given.rest::<Setback>()?.into()).await?,
        OPEN_SESSION => json!(runtime.open_session(caller, given.rest()?).await?),
        SESSIONS => json!(runtime.sessions(caller, open_ones()).await?),
        SEND_FRAME => {
            json!(runtime.send_frame(caller, given.id("sessionId")?, given.rest()?).await?)
        }
        READ_FRAMES => {
            let (id, wait, Cursor { after }) =
                (given.id("sessionId")?, given.wait()?, given.rest()?);
            json!(runtime.frames(caller, id, after.into(), wait).await?)
        }
        EVENTS => {
            let (id, wait) = (given.id("mandateId")?, given.wait()?);
            json!(runtime.inbox(caller, id, given.rest::<After>()?, wait).await?)
        }
        NOTIFY => {
            note(given.id("mandateId")?, Activity::Notify(given.rest::<Notice>()?.text)).await?
        }
        ESCALATE => {
            note(given.id("mandateId")?, Activity::Escalate(given.rest::<Notice>()?.text)).await?
        }
        REPORT_USAGE => {
            note(given.id("mandateId")?, Activity::Used(given.rest::<ComputeReport>()?.compute))
                .await?
        }
        _ => return Ok(None),
    }))
}

/// Arguments, from which what a route has in its path or a header is taken first.
struct Given(JsonObject);

impl Given {
    fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, Reason> {
        Deserialize::deserialize(self.0.remove(name).unwrap_or_default())
            .map_err(|why| Code::InvalidRequest.because(format!("{name}: {why}")))
    }

    fn id(&mut self, name: &str) -> Result<Uuid, Reason> {
        self.take(name)
    }

    fn wait(&mut self) -> Result<Duration, Reason> {
        self.take("waitSeconds").map(capped_wait)
    }

    fn rest<T: DeserializeOwned>(&mut self) -> Result<T, Reason> {
        parse(std::mem::take(&mut self.0))
    }
}

fn open_ones() -> ProfileFilter {
    ProfileFilter { status: Some("open".into()), ..ProfileFilter::default() }
}
