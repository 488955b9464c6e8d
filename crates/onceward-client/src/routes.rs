//! The routes that are never replayed. A `wait` lets the server hold its reply, in whole seconds, until
//! the operation settles or needs a person.

use std::time::Duration;

use onceward_core::{
    Uuid,
    api::{
        Frozen, GrantFilter, GrantView, Justification, Me, OperationFilter, OperationView, Page,
        Revoked, TargetFilter, TargetView,
    },
    freeze::{Freeze, FreezeRequest},
    grant::GrantRequest,
    operation::{CommitRequest, Endorsement},
    profiles::wire::Receipts,
};
use onceward_evidence::{Envelope, KeySet};
use reqwest::Method;
use serde_json::json;

use crate::{Client, Error};

impl Client {
    pub async fn me(&self) -> Result<Me, Error> {
        self.call(self.get("me")).await
    }

    pub async fn targets(&self, filter: &TargetFilter) -> Result<Page<TargetView>, Error> {
        self.call(self.get("targets").query(filter)).await
    }

    pub async fn create_grant(&self, request: &GrantRequest) -> Result<GrantView, Error> {
        self.call(self.post("grants", request)).await
    }

    pub async fn grants(&self, filter: &GrantFilter) -> Result<Page<GrantView>, Error> {
        self.call(self.get("grants").query(filter)).await
    }

    pub async fn revoke_grant(&self, id: Uuid) -> Result<Revoked, Error> {
        self.call(self.post(&format!("grants/{id}/revoke"), &json!({}))).await
    }

    pub async fn revoke_standing_approval(
        &self,
        grant: Uuid,
        id: Uuid,
    ) -> Result<GrantView, Error> {
        self.call(self.post(&format!("grants/{grant}/standing-approvals/{id}/revoke"), &json!({})))
            .await
    }

    pub async fn operation(&self, id: Uuid, wait: Duration) -> Result<OperationView, Error> {
        self.call(self.request(Method::GET, &format!("operations/{id}"), wait)).await
    }

    pub async fn operations(&self, filter: &OperationFilter) -> Result<Page<OperationView>, Error> {
        self.call(self.get("operations").query(filter)).await
    }

    /// `given` comes from the reading that the approver saw, never from a later one.
    pub async fn approve(
        &self,
        id: Uuid,
        given: impl Into<Endorsement>,
        wait: Duration,
    ) -> Result<OperationView, Error> {
        let route = format!("operations/{id}/approve");
        self.call(self.request(Method::POST, &route, wait).json(&given.into())).await
    }

    pub async fn commit(
        &self,
        id: Uuid,
        request: &CommitRequest,
        wait: Duration,
    ) -> Result<OperationView, Error> {
        let route = format!("operations/{id}/commit");
        self.call(self.request(Method::POST, &route, wait).json(request)).await
    }

    pub async fn receipts(&self, id: Uuid) -> Result<Receipts, Error> {
        self.call(self.get(&format!("operations/{id}/receipts"))).await
    }

    pub async fn reject(&self, id: Uuid, reason: String) -> Result<OperationView, Error> {
        self.call(self.post(&format!("operations/{id}/reject"), &Justification { reason })).await
    }

    pub async fn reconcile(&self, id: Uuid) -> Result<OperationView, Error> {
        self.call(self.post(&format!("operations/{id}/reconcile"), &json!({}))).await
    }

    /// Gives the fence, which is an operation of its own.
    pub async fn fence(&self, id: Uuid, wait: Duration) -> Result<OperationView, Error> {
        let route = format!("operations/{id}/fence");
        self.call(self.request(Method::POST, &route, wait).json(&json!({}))).await
    }

    pub async fn release(&self, id: Uuid, reason: String) -> Result<OperationView, Error> {
        self.call(self.post(&format!("operations/{id}/release"), &Justification { reason })).await
    }

    pub async fn acknowledge(&self, id: Uuid, reason: String) -> Result<OperationView, Error> {
        let route = format!("operations/{id}/acknowledge");
        self.call(self.post(&route, &Justification { reason })).await
    }

    pub async fn freeze(&self, request: &FreezeRequest) -> Result<Frozen, Error> {
        self.call(self.post("freezes", request)).await
    }

    pub async fn freezes(&self) -> Result<Page<Freeze>, Error> {
        self.call(self.get("freezes")).await
    }

    pub async fn lift_freeze(&self, id: Uuid, reason: String) -> Result<Freeze, Error> {
        self.call(self.post(&format!("freezes/{id}/lift"), &Justification { reason })).await
    }

    /// The signed envelope, byte for byte as the server sent it.
    pub async fn evidence(&self, id: Uuid) -> Result<Vec<u8>, Error> {
        let reply = self.send(self.get(&format!("operations/{id}/evidence"))).await?;
        self.decode::<Envelope>(&reply).map(|_| reply.body)
    }

    pub async fn keys(&self) -> Result<KeySet, Error> {
        self.call(self.get("keys")).await
    }
}
