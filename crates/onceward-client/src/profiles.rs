//! The routes of tasks, sessions and mandates.

use std::time::Duration;

use onceward_core::{
    Uuid,
    api::{Justification, Page},
    profiles::{
        mandate::{Mandate, MandateTerms},
        session::{Relayed, Sent, Session, SessionRequest},
        task::{Task, TaskRequest},
        wire::{
            After, Assignment, CheckpointRequest, Completion, ComputeReport, Cursor, FeedItem,
            Frames, Inbox, Killed, LeaseRenewal, LeaseRequest, Notice, ProfileFilter, Published,
            Setback,
        },
    },
};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{Client, Error};

impl Client {
    pub async fn create_task(&self, request: &TaskRequest) -> Result<Task, Error> {
        self.call(self.post("tasks", request)).await
    }

    pub async fn task(&self, id: Uuid, wait: Duration) -> Result<Task, Error> {
        self.call(self.request(Method::GET, &format!("tasks/{id}"), wait)).await
    }

    pub async fn tasks(&self, filter: &ProfileFilter) -> Result<Page<Task>, Error> {
        self.call(self.get("tasks").query(filter)).await
    }

    pub async fn cancel_task(&self, id: Uuid) -> Result<Task, Error> {
        self.call(self.post(&format!("tasks/{id}/cancel"), &json!({}))).await
    }

    /// `queue` must be an id, since it goes into the path.
    pub async fn lease(
        &self,
        queue: &str,
        request: &LeaseRequest,
        wait: Duration,
    ) -> Result<Option<Assignment>, Error> {
        let request =
            self.request(Method::POST, &format!("queues/{queue}/lease"), wait).json(request);
        let reply = self.send(request).await?;
        (!reply.body.is_empty()).then(|| self.decode(&reply)).transpose()
    }

    pub async fn renew_lease(&self, id: Uuid, said: &LeaseRenewal) -> Result<Task, Error> {
        self.call(self.post(&format!("tasks/{id}/renew"), said)).await
    }

    pub async fn checkpoint(&self, id: Uuid, said: &CheckpointRequest) -> Result<Task, Error> {
        self.call(self.post(&format!("tasks/{id}/checkpoints"), said)).await
    }

    pub async fn complete_task(&self, id: Uuid, said: &Completion) -> Result<Task, Error> {
        self.call(self.post(&format!("tasks/{id}/complete"), said)).await
    }

    pub async fn fail_attempt(&self, id: Uuid, said: &Setback) -> Result<Task, Error> {
        self.call(self.post(&format!("tasks/{id}/fail"), said)).await
    }

    pub async fn open_session(&self, request: &SessionRequest) -> Result<Session, Error> {
        self.call(self.post("sessions", request)).await
    }

    pub async fn session(&self, id: Uuid) -> Result<Session, Error> {
        self.call(self.get(&format!("sessions/{id}"))).await
    }

    pub async fn sessions(&self, filter: &ProfileFilter) -> Result<Page<Session>, Error> {
        self.call(self.get("sessions").query(filter)).await
    }

    pub async fn cancel_session(&self, id: Uuid) -> Result<Session, Error> {
        self.call(self.post(&format!("sessions/{id}/cancel"), &json!({}))).await
    }

    pub async fn send_frame(&self, id: Uuid, sent: &Sent) -> Result<Relayed, Error> {
        self.call(self.post(&format!("sessions/{id}/frames"), sent)).await
    }

    pub async fn frames(&self, id: Uuid, cursor: Cursor, wait: Duration) -> Result<Frames, Error> {
        self.call(self.request(Method::GET, &format!("sessions/{id}/frames"), wait).query(&cursor))
            .await
    }

    pub async fn issue_mandate(&self, terms: &MandateTerms) -> Result<Mandate, Error> {
        self.call(self.post("mandates", terms)).await
    }

    pub async fn mandate(&self, id: Uuid) -> Result<Mandate, Error> {
        self.call(self.get(&format!("mandates/{id}"))).await
    }

    pub async fn mandates(&self, filter: &ProfileFilter) -> Result<Page<Mandate>, Error> {
        self.call(self.get("mandates").query(filter)).await
    }

    pub async fn renew_mandate(&self, id: Uuid) -> Result<Mandate, Error> {
        self.call(self.post(&format!("mandates/{id}/renew"), &json!({}))).await
    }

    pub async fn resume_mandate(&self, id: Uuid, reason: String) -> Result<Mandate, Error> {
        self.call(self.post(&format!("mandates/{id}/resume"), &Justification { reason })).await
    }

    pub async fn kill_mandate(&self, id: Uuid, reason: String) -> Result<Killed, Error> {
        self.call(self.post(&format!("mandates/{id}/kill"), &Justification { reason })).await
    }

    pub async fn feed(&self, id: Uuid, cursor: Cursor) -> Result<Page<FeedItem>, Error> {
        self.call(self.get(&format!("mandates/{id}/feed")).query(&cursor)).await
    }

    pub async fn inbox(&self, id: Uuid, asked: &After, wait: Duration) -> Result<Inbox, Error> {
        self.call(self.request(Method::GET, &format!("mandates/{id}/events"), wait).query(asked))
            .await
    }

    pub async fn notify(&self, id: Uuid, text: String) -> Result<Mandate, Error> {
        self.call(self.post(&format!("mandates/{id}/notify"), &Notice { text })).await
    }

    pub async fn escalate(&self, id: Uuid, text: String) -> Result<Mandate, Error> {
        self.call(self.post(&format!("mandates/{id}/escalate"), &Notice { text })).await
    }

    pub async fn report_usage(&self, id: Uuid, report: &ComputeReport) -> Result<Mandate, Error> {
        self.call(self.post(&format!("mandates/{id}/usage"), report)).await
    }

    /// One CloudEvent, or a list.
    pub async fn publish_events(&self, events: &Value) -> Result<Published, Error> {
        self.call(self.post("events", events)).await
    }
}
