//! Conversations with a provider are tested end to end.

use std::sync::atomic::{AtomicUsize, Ordering};

use async_trait::async_trait;
use uuid::Uuid;

use super::*;
use crate::run::governed::{self, Governor, Setback};
use crate::run::testing::{services, step_with};
use crate::run::{Args, Services, Standing};

/// Ends every operation with one setback.
struct Failing {
    setback: fn() -> Setback,
    proposals: AtomicUsize,
}

#[async_trait]
impl Governor for Failing {
    async fn caller(&self) -> Result<String, Setback> {
        Ok("agent".into())
    }

    async fn offers(&self) -> Result<Vec<governed::Offer>, Setback> {
        let (name, description) = ("scale".into(), String::new());
        Ok(vec![governed::Offer { name, description, schema: json!({}) }])
    }

    async fn propose(&self, _: &str, _: Args, _: &str) -> Result<Uuid, Setback> {
        self.proposals.fetch_add(1, Ordering::Relaxed);
        Ok(Uuid::nil())
    }

    async fn outcome(
        &self,
        _: Uuid,
        _: &(dyn for<'a> Fn(&'a str) + Sync),
    ) -> Result<Value, Setback> {
        Err((self.setback)())
    }
}

/// How three turns of the mock end, and how many proposals it makes.
async fn against(setback: fn() -> Setback) -> (Failure, usize) {
    let governor = Arc::new(Failing { setback, proposals: 0.into() });
    let glob = "mcp:onceward/*";
    let tools = [glob.parse().unwrap()].into_iter().collect();
    let permits = onceward_sandbox::Permits { tools, ..Default::default() };
    let services = Services { governor: Ok(governor.clone()), ..services() };
    let (step, _) = step_with(permits, &std::env::temp_dir(), services);
    let (model, tools) = ("mock/echo".into(), vec![glob.into()]);
    let failure = run(&step, Call { model, tools, max_turns: Some(3), ..Call::default() }).await;
    (failure.unwrap_err(), governor.proposals.load(Ordering::Relaxed))
}

#[tokio::test]
async fn an_unknown_outcome_ends_the_task_and_the_model_gets_no_further_turn() {
    let (failure, proposals) = against(|| Setback::Unknown("the reply was lost".into())).await;
    assert_eq!((failure.standing, proposals), (Standing::Unknown, 1));

    let (failure, proposals) = against(|| Setback::Invalid("no such target".into())).await;
    assert_eq!((failure.code.as_str(), proposals), ("NIKA-AGENT-001", 3));
}
