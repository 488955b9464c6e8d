//! Deployments, changed by conditional JSON patch.
//!
//! `change` makes any edit conditional on the version that was read, and `reply` and `history` work
//! out whether it applied. Only `field` knows what is being edited.

mod change;
mod checkup;
mod client;
mod credentials;
mod declarations;
mod deployment;
mod fence;
mod field;
mod gitops;
mod history;
mod reply;
mod rollout;
mod status;
#[cfg(test)]
mod tests;
mod token;

use async_trait::async_trait;
use onceward_core::{
    Code, Reason, Uuid,
    operation::{Attempt, Draft, Finding, Operation, Plan, Report, Sighting},
    scope::Target,
};
use onceward_runtime::{
    Adapter, Claim, Reading, Subject,
    checkup::{Brief, Findings},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::{
    change::Guards,
    client::Client,
    deployment::{Deployment, Name},
    field::Field,
};
pub use self::{
    checkup::least_rbac,
    credentials::{ConnectError, Credentials},
    declarations::declarations,
};

/// What an enrollment says about its Deployments.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Options {
    /// Change them even if Argo CD or Flux manages them.
    pub accept_managed: bool,
}

/// Loads the credentials, and makes no request to the cluster.
pub async fn connect(credentials: Credentials) -> Result<impl Adapter + use<>, ConnectError> {
    Ok(Kubernetes { client: Client::new(credentials.load().await?).await? })
}

struct Kubernetes {
    client: Client,
}

/// What one read saw. The Deployment's spec may hold secrets, so this is never stored.
struct Baseline {
    deployment: Deployment,
    /// The list's version. A watch can start there even when the object's own has expired.
    anchor: String,
}

impl Baseline {
    fn of(reading: &Reading) -> Result<&Self, Reason> {
        let foreign = || Code::TargetUnsupported.because("the reading is not of a Deployment");
        reading.private.downcast_ref().ok_or_else(foreign)
    }
}

#[async_trait]
impl Adapter for Kubernetes {
    fn endpoint(&self) -> &str {
        self.client.endpoint()
    }

    /// Leaves out the container: all of a Deployment's containers share its version, and its slot.
    fn address(&self, Subject { target, .. }: Subject<'_>) -> String {
        format!("{}{}", self.endpoint(), Name::of(target).path())
    }

    async fn read(&self, Subject { kind, target, .. }: Subject<'_>) -> Result<Reading, Reason> {
        let name = Name::of(target);
        let listing = self.client.list(name).await?;
        let missing = || Code::TargetNotFound.because(format!("there is no Deployment {name}"));
        let deployment = listing.deployment.ok_or_else(missing)?;
        Ok(Reading {
            slot: format!("kubernetes:{}", deployment.metadata.uid),
            value: Field::of(kind, target).headline(&deployment)?,
            native: json!(deployment.version()),
            rollout: Some(rollout::progress(&deployment).observation.to_string()),
            private: Box::new(Baseline { deployment, anchor: listing.version }),
        })
    }

    fn plan(
        &self,
        operation: &Operation,
        options: &Value,
        reading: &Reading,
    ) -> Result<Plan, Reason> {
        let Operation { id, target, input, .. } = operation;
        let deployment = &Baseline::of(reading)?.deployment;
        // **Fail closed**: options that cannot be read accept nothing.
        let options = Options::deserialize(options).unwrap_or_default();
        let edit = Field::changed_by(operation).edit(deployment, input, *id)?;
        change::plan(self.endpoint(), Name::of(target), deployment, input, options, edit)
    }

    async fn prepare(
        &self,
        _operation: &Operation,
        plan: &Plan,
        reading: &Reading,
        attempt: Uuid,
    ) -> Result<Draft, Reason> {
        change::draft(plan, Baseline::of(reading)?, attempt).map_err(|error| {
            Code::TargetUnsupported.because(format!("the planned request is not a patch: {error}"))
        })
    }

    async fn send(&self, claim: Claim) -> Report {
        let field = Field::changed_by(claim.operation());
        let outcome = self.client.transmit(&claim.attempt().request).await;
        match Guards::of(claim.attempt()) {
            Ok(guards) => reply::judge(&guards, outcome, |stored| field.value(stored)).into(),
            Err(reason) => Finding::unknown(reason).into(),
        }
    }

    async fn reconcile(&self, operation: &Operation, attempt: &Attempt) -> Report {
        let guards = match Guards::of(attempt) {
            Ok(guards) => guards,
            Err(reason) => return Finding::unknown(reason).into(),
        };
        let evidence = history::gather(&self.client, Name::of(&operation.target), &guards).await;
        let field = Field::changed_by(operation);
        history::judge(&guards, &evidence, |stored| field.value(stored)).into()
    }

    async fn fence(
        &self,
        fenced: &Operation,
        attempt: &Attempt,
        _fence: &Operation,
        id: Uuid,
    ) -> Result<(Plan, Draft), Reason> {
        Ok(fence::plan(
            self.endpoint(),
            Name::of(&fenced.target),
            attempt,
            Guards::of(attempt)?,
            id,
        ))
    }

    async fn observe(&self, operation: &Operation) -> Result<Sighting, Reason> {
        let committed = operation.attempts.last().zip(operation.committed_value());
        let (attempt, value) = committed.ok_or_else(|| {
            Code::EvidenceMissing.because("the operation has no committed attempt to observe")
        })?;
        let now = self.client.list(Name::of(&operation.target)).await?.deployment;
        let field = Field::changed_by(operation);
        let uid = Guards::of(attempt)?.baseline.uid;
        Ok(rollout::observe(&uid, value, now.as_ref(), |stored| field.value(stored)))
    }

    async fn examine(&self, brief: &Brief<'_>, findings: &mut Findings) {
        checkup::examine(&self.client, brief, findings).await;
    }
}

/// The core has checked that a target has every key.
fn part<'a>(target: &'a Target, key: &str) -> &'a str {
    target.get(key).map_or("", String::as_str)
}
