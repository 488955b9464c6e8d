//! The registry, workspaces and invocations. Names must have passed `agents::check_id`, since they
//! go into paths.

use std::time::Duration;

use futures_util::StreamExt;
use onceward_core::{
    Uuid,
    agents::{
        AgentFilter, InstallRequest, Installation, InstallationStatus, Invocation,
        InvocationFilter, InvocationReport, InvocationRequest, InvocationStatus, Listing, Members,
        PageFilter, Registration, ReleaseView, StatusChange, TraceItem, UpgradeRequest, Workspace,
        WorkspaceRequest,
    },
    api::{Page, Problem},
};
use reqwest::{Method, RequestBuilder};
use serde::Serialize;
use serde_json::json;
use sse_stream::SseStream;

use crate::{Client, Error};

/// Longer than any server lets an invocation take.
pub(crate) const INVOCATION_LIMIT: Duration = Duration::from_secs(25 * 3600);

impl Client {
    pub async fn register(&self, registration: &Registration) -> Result<ReleaseView, Error> {
        self.call(self.post("agents", registration)).await
    }

    /// `verb` is `publish`, `suspend`, `resume` or `revoke`.
    pub async fn shift_version(
        &self,
        agent: &str,
        version: &str,
        verb: &str,
        body: &impl Serialize,
    ) -> Result<ReleaseView, Error> {
        self.call(self.post(&format!("agents/{agent}/versions/{version}/{verb}"), body)).await
    }

    pub async fn version(&self, agent: &str, version: &str) -> Result<ReleaseView, Error> {
        self.call(self.get(&format!("agents/{agent}/versions/{version}"))).await
    }

    pub async fn versions(&self, agent: &str, page: &PageFilter) -> Result<Page<Listing>, Error> {
        self.call(self.get(&format!("agents/{agent}/versions")).query(page)).await
    }

    pub async fn search(&self, filter: &AgentFilter) -> Result<Page<Listing>, Error> {
        self.call(self.get("agents").query(filter)).await
    }

    pub async fn create_workspace(&self, request: &WorkspaceRequest) -> Result<Workspace, Error> {
        self.call(self.post("workspaces", request)).await
    }

    pub async fn workspace(&self, id: &str) -> Result<Workspace, Error> {
        self.call(self.get(&format!("workspaces/{id}"))).await
    }

    pub async fn workspaces(&self, page: &PageFilter) -> Result<Page<Workspace>, Error> {
        self.call(self.get("workspaces").query(page)).await
    }

    pub async fn set_members(&self, id: &str, members: &Members) -> Result<Workspace, Error> {
        self.call(
            self.request(Method::PATCH, &format!("workspaces/{id}"), Duration::ZERO).json(members),
        )
        .await
    }

    pub async fn install(
        &self,
        workspace: &str,
        request: &InstallRequest,
    ) -> Result<Installation, Error> {
        self.call(self.post(&format!("workspaces/{workspace}/installations"), request)).await
    }

    pub async fn installations(
        &self,
        workspace: &str,
        page: &PageFilter,
    ) -> Result<Page<Installation>, Error> {
        self.call(self.get(&format!("workspaces/{workspace}/installations")).query(page)).await
    }

    pub async fn upgrade(
        &self,
        workspace: &str,
        id: Uuid,
        request: &UpgradeRequest,
    ) -> Result<Installation, Error> {
        self.call(self.post(&format!("workspaces/{workspace}/installations/{id}/upgrade"), request))
            .await
    }

    pub async fn switch(
        &self,
        workspace: &str,
        id: Uuid,
        status: InstallationStatus,
    ) -> Result<Installation, Error> {
        let request = |method| {
            self.request(
                method,
                &format!("workspaces/{workspace}/installations/{id}"),
                Duration::ZERO,
            )
        };
        self.call(match status {
            InstallationStatus::Uninstalled => request(Method::DELETE),
            status => request(Method::PATCH).json(&StatusChange { status }),
        })
        .await
    }

    /// Gives how the invocation ended, well or not. `on_event` gets each earlier event of a stream.
    pub async fn invoke(
        &self,
        workspace: &str,
        request: &InvocationRequest,
        on_event: impl FnMut(InvocationReport),
    ) -> Result<InvocationReport, Error> {
        let sent = self
            .post(&format!("workspaces/{workspace}/invocations"), request)
            .timeout(INVOCATION_LIMIT);
        if request.stream {
            return self.follow_stream(sent, on_event).await;
        }
        self.call(sent).await.or_else(|error| match &error {
            Error::Problem(problem) => report_in(problem).ok_or(error),
            _ => Err(error),
        })
    }

    async fn follow_stream(
        &self,
        request: RequestBuilder,
        mut on_event: impl FnMut(InvocationReport),
    ) -> Result<InvocationReport, Error> {
        let response = request.send().await.map_err(|error| self.broken(&error))?;
        if !response.status().is_success() {
            return Err(self.refusal(&self.read(response).await?));
        }
        let broken = |cause: String| Error::Transport { origin: self.url().into(), cause };
        let mut events = SseStream::new(reqwest::Body::from(response));
        while let Some(event) = events.next().await {
            let Some(data) = event.map_err(|why| broken(why.to_string()))?.data else { continue };
            let report: InvocationReport =
                serde_json::from_str(&data).map_err(|why| broken(why.to_string()))?;
            if report.status != InvocationStatus::Running {
                return Ok(report);
            }
            on_event(report);
        }
        Err(broken("the stream ended before the invocation did".into()))
    }

    pub async fn invocation(&self, id: Uuid) -> Result<Invocation, Error> {
        self.call(self.get(&format!("invocations/{id}"))).await
    }

    pub async fn invocations(
        &self,
        workspace: &str,
        filter: &InvocationFilter,
    ) -> Result<Page<Invocation>, Error> {
        self.call(self.get(&format!("workspaces/{workspace}/invocations")).query(filter)).await
    }

    pub async fn cancel_invocation(&self, id: Uuid) -> Result<Invocation, Error> {
        self.call(self.post(&format!("invocations/{id}/cancel"), &json!({}))).await
    }

    /// Every page of it.
    pub async fn trace(&self, id: Uuid) -> Result<Vec<TraceItem>, Error> {
        let (mut items, mut page) = (Vec::new(), PageFilter::default());
        loop {
            let next: Page<TraceItem> =
                self.call(self.get(&format!("traces/{id}")).query(&page)).await?;
            items.extend(next.items);
            page.cursor = next.next_cursor;
            if page.cursor.is_none() {
                return Ok(items);
            }
        }
    }
}

fn report_in(problem: &Problem) -> Option<InvocationReport> {
    let reason = problem.code.because(&problem.detail);
    Some(InvocationReport {
        invocation_id: problem.invocation_id?,
        trace_id: problem.trace_id?,
        status: InvocationStatus::after(Some(&reason)),
        reason: Some(reason),
        result: problem.result.clone(),
        sequence: None,
    })
}
