//! One repository, as the runtime sees it.

use async_trait::async_trait;
use onceward_core::{
    Code, Reason, Uuid,
    operation::{Attempt, Draft, Finding, Operation, Plan, Report, Sighting},
};
use onceward_runtime::{
    Adapter, Claim, Reading, Subject,
    checkup::{Brief, Findings},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Options,
    cache::Cache,
    checkup, commit, fence,
    file::{File, Place},
    observation,
    verdict::Inquiry,
};

pub(super) struct GitAdapter {
    pub(super) cache: Cache,
}

#[async_trait]
impl Adapter for GitAdapter {
    fn endpoint(&self) -> &str {
        &self.cache.git.remote.url
    }

    /// The file rather than the value, since a review binds the whole file.
    fn address(&self, subject: Subject<'_>) -> String {
        format!("{}:{}", self.lane(subject), Place::of(subject.target).path)
    }

    /// A branch's name has no space or colon, so this and the address can be read only one way.
    fn lane(&self, subject: Subject<'_>) -> String {
        format!("git {} {}", json!(self.endpoint()), Place::of(subject.target).branch)
    }

    async fn read(&self, subject: Subject<'_>) -> Result<Reading, Reason> {
        let file = File::read(&self.cache, &Place::of(subject.target)).await?;
        Ok(Reading {
            slot: self.address(subject),
            value: file.document.value().clone(),
            native: json!({ "head": file.head, "blob": file.blob }),
            rollout: None,
            private: Box::new(file),
        })
    }

    fn plan(
        &self,
        operation: &Operation,
        options: &Value,
        reading: &Reading,
    ) -> Result<Plan, Reason> {
        commit::plan(operation, None, parse(options)?, file_in(reading)?, self.endpoint())
    }

    fn plan_compensation(
        &self,
        operation: &Operation,
        original: &Operation,
        options: &Value,
        reading: &Reading,
    ) -> Result<Plan, Reason> {
        commit::plan(operation, Some(original), parse(options)?, file_in(reading)?, self.endpoint())
    }

    async fn prepare(
        &self,
        operation: &Operation,
        plan: &Plan,
        reading: &Reading,
        attempt: Uuid,
    ) -> Result<Draft, Reason> {
        commit::prepare(&self.cache, operation, plan, file_in(reading)?, attempt).await
    }

    async fn send(&self, claim: Claim) -> Report {
        match Inquiry::new(&self.cache, claim.operation(), claim.attempt()) {
            Ok(inquiry) => inquiry.send().await.into(),
            Err(reason) => Finding::unknown(reason).into(),
        }
    }

    async fn reconcile(&self, operation: &Operation, attempt: &Attempt) -> Report {
        match Inquiry::new(&self.cache, operation, attempt) {
            Ok(inquiry) => inquiry.reconcile(attempt).await.into(),
            Err(reason) => Finding::unknown(reason).into(),
        }
    }

    async fn fence(
        &self,
        fenced: &Operation,
        attempt: &Attempt,
        fence: &Operation,
        id: Uuid,
    ) -> Result<(Plan, Draft), Reason> {
        fence::plan(&self.cache, fenced, attempt, fence, id).await
    }

    async fn observe(&self, operation: &Operation) -> Result<Sighting, Reason> {
        observation::observe(&self.cache, operation).await
    }

    async fn examine(&self, brief: &Brief<'_>, findings: &mut Findings) {
        checkup::examine(&self.cache.git.remote, brief, findings).await;
    }
}

fn parse(options: &Value) -> Result<Options, Reason> {
    Option::deserialize(options).map(Option::unwrap_or_default).map_err(|error| {
        Code::TargetUnsupported.because(format!("the enrollment's options are not Git's: {error}"))
    })
}

fn file_in(reading: &Reading) -> Result<&File, Reason> {
    let foreign = || Code::TargetUnsupported.because("the reading is not of a Git file");
    reading.private.downcast_ref().ok_or_else(foreign)
}
