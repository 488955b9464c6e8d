//! A workflow's governed steps, carried out through the API.

mod arguments;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use onceward_client::{Client, Error, FrozenProposal, ProposeError};
use onceward_core::{
    Code, Reason, Uuid,
    api::{Me, OperationFilter, OperationView},
    operation::{Next, Operation, Proposal},
    scope::Input,
};
use onceward_flow::run::{Governor, Offer, Setback};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use self::arguments::Call;
use super::{
    follow::{LINGER, OUTAGE},
    session::{connect, token},
};

const POLL: Duration = Duration::from_millis(500);
/// How long the server may hold a reply for an operation that is under way.
const HOLD: Duration = Duration::from_secs(2);

/// The server and the identity of the client commands' environment.
pub(crate) fn governor() -> Result<Arc<dyn Governor>, String> {
    client().map_err(|setback| setback.to_string())?;
    Ok(Arc::new(Server))
}

struct Server;

/// Made afresh for each use, since a token's file may be rotated during a long run.
fn client() -> Result<Client, Setback> {
    let client = token(None).and_then(|token| connect(Some(&token)));
    client.map_err(|failure| Setback::NotTaken { message: failure.sentence(), transient: false })
}

#[async_trait]
impl Governor for Server {
    async fn caller(&self) -> Result<String, Setback> {
        let Me { tenant, name, .. } = client()?.me().await.map_err(not_taken)?;
        Ok(format!("{tenant}/{name}"))
    }

    async fn offers(&self) -> Result<Vec<Offer>, Setback> {
        let me = client()?.me().await.map_err(not_taken)?;
        Ok(me.operations.iter().map(|(name, kind)| arguments::offer(name, kind)).collect())
    }

    async fn propose(&self, name: &str, arguments: Input, key: &str) -> Result<Uuid, Setback> {
        let client = client()?;
        let me = client.me().await.map_err(not_taken)?;
        let (actor, idempotency_key) = (Some(me.name.clone()), Some(key.into()));
        let filter = OperationFilter { actor, idempotency_key, ..OperationFilter::default() };
        let earlier = client.operations(&filter).await.map_err(not_taken)?.items.pop();
        let call = Call { name, arguments, key };
        let Some(OperationView { operation: earlier, .. }) = earlier else {
            return send(&client, &call.anew(&client, &me).await?).await;
        };
        // The server judges whether the request is the same. If not, the earlier one still stands.
        let replayed = async { send(&client, &call.repeating(&earlier)?).await };
        replayed.await.map_err(|setback| {
            let id = earlier.id;
            Setback::Unknown(format!("this step has already proposed operation {id}; {setback}"))
        })
    }

    async fn outcome(
        &self,
        id: Uuid,
        say: &(dyn for<'a> Fn(&'a str) + Sync),
    ) -> Result<Value, Setback> {
        let (mut client, mut said, mut unknown_since) = (None, None, None);
        loop {
            let OperationView { operation, next, .. } = read(&mut client, id).await?;
            let is_news = said.replace(next) != Some(next);
            match next {
                Next::Done => return Ok(output(&operation)),
                Next::Refused => return Err(refused(operation)),
                Next::DoNotRetry
                    if unknown_since.get_or_insert_with(Instant::now).elapsed() >= LINGER =>
                {
                    return Err(Setback::Unknown(format!(
                        "operation {id} is UNKNOWN: it may or may not have happened. See \
                         `onceward show {id}`, and resume the run when it has settled"
                    )));
                }
                Next::AskPerson if is_news => {
                    say(&format!("waits for a person to run `onceward approve {id}`"));
                }
                Next::Commit => {
                    // The next reading says what came of it.
                    if let Some(client) = &client {
                        _ = client.commit(id, &operation.commit_request(), Duration::ZERO).await;
                    }
                }
                _ => {}
            }
            sleep(POLL).await;
        }
    }
}

async fn send(client: &Client, proposal: &Proposal) -> Result<Uuid, Setback> {
    let proposal = FrozenProposal::new(proposal).map_err(invalid)?;
    match client.propose(&proposal, Duration::ZERO).await {
        Ok(view) => Ok(view.operation.id),
        Err(ProposeError::Invalid(error)) => Err(invalid(error)),
        Err(ProposeError::NotTaken(error)) => Err(not_taken(error)),
        Err(error @ ProposeError::Unconfirmed(_)) => {
            Err(Setback::Unknown(format!("{error}; resume the run to attach to it")))
        }
    }
}

/// Reads through an outage or a token's rotation, for which it drops `kept`.
async fn read(kept: &mut Option<Client>, id: Uuid) -> Result<OperationView, Setback> {
    let mut failing_since = None;
    loop {
        let attempt = async {
            let client = kept.take().map_or_else(client, Ok)?;
            let view = client.operation(id, HOLD).await.map_err(|error| unreadable(id, error))?;
            *kept = Some(client);
            Ok::<_, Setback>(view)
        };
        match attempt.await {
            Ok(view) => return Ok(view),
            Err(over @ Setback::Unknown(_)) => return Err(over),
            Err(setback) if failing_since.get_or_insert_with(Instant::now).elapsed() >= OUTAGE => {
                return Err(Setback::Unknown(format!(
                    "operation {id} goes on, but cannot be followed: {setback}; resume the run to \
                     attach to it"
                )));
            }
            Err(_) => sleep(POLL).await,
        }
    }
}

fn output(operation: &Operation) -> Value {
    let Operation { id, operation: kind, target, state, result, .. } = operation;
    json!({
        "id": id, "operation": kind, "target": target, "result": result,
        "commit": state.commit, "integrity": state.integrity, "observation": state.observation,
    })
}

fn refused(Operation { id, reason, state, .. }: Operation) -> Setback {
    let (reason, why) = match reason {
        Some(Reason { code, message, .. }) => (code.to_string(), message),
        None => (state.lifecycle.to_string(), "the target refused it".into()),
    };
    Setback::Refused { reason, message: format!("operation {id} did not happen: {why}") }
}

/// A lease that is over never comes back, so there is nothing to wait for.
fn unreadable(id: Uuid, error: Error) -> Setback {
    match error.is(Code::StaleEpoch) {
        true => {
            Setback::Unknown(format!("operation {id} is left to the task's next worker: {error}"))
        }
        false => not_taken(error),
    }
}

fn not_taken(error: Error) -> Setback {
    Setback::NotTaken { message: error.to_string(), transient: error.is_transient() }
}

fn invalid(why: impl ToString) -> Setback {
    Setback::Invalid(why.to_string())
}
