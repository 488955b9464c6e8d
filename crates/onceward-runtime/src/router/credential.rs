//! The credential that an agent gets with each call, and shows in order to act within it.

use std::time::{Duration, UNIX_EPOCH};

use onceward_core::{
    Code, Reason, Time,
    agents::{Hosting, Invocation, Origin},
    rules::Principal,
};
use onceward_evidence::Jwt;
use serde::{Deserialize, Serialize};

use super::AgentRouter;

const KIND: &str = "onceward-invocation+jwt";
/// How far this node's clock may be ahead of the store's.
const CLOCK_SKEW: Duration = Duration::from_secs(300);

/// The registered claims are for the agent, which checks them against `/v1/keys`. The server goes
/// by the record, which is stricter.
#[derive(Deserialize, Serialize)]
struct Claims {
    iss: String,
    sub: String,
    aud: String,
    exp: i64,
    tenant: String,
    #[serde(flatten)]
    origin: Origin,
}

impl AgentRouter {
    pub(super) fn credential(
        &self,
        invocation: &Invocation,
        hosting: &Hosting,
        until: Time,
    ) -> String {
        let claims = Claims {
            iss: "onceward".into(),
            sub: invocation.holder(),
            aud: hosting.endpoint.clone(),
            exp: until.unix_millis() / 1000 + 1,
            tenant: invocation.tenant.clone(),
            origin: invocation.origin(),
        };
        Jwt::sign(KIND, &claims, &self.runtime.signing_key)
    }

    /// The installed agent that `token` was made for, or `None` if it is no such credential. The
    /// agent is not authenticated until [`Self::check_caller`] has passed.
    pub async fn identify(&self, token: &str) -> Result<Option<Principal>, Reason> {
        let Some(jwt) = Jwt::read(KIND, token) else { return Ok(None) };
        let forged = || Code::Unauthenticated.because("this server did not sign that credential");
        let Claims { tenant, origin, exp, .. } =
            self.runtime.claims(&jwt).await?.ok_or_else(forged)?;
        // So that an old credential does not use up the agent's rate limit.
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(CLOCK_SKEW);
        if now.as_secs() > exp.unsigned_abs() {
            return Err(Code::Unauthenticated.because("that credential has expired"));
        }
        Ok(Some(origin.principal(tenant)))
    }

    /// Succeeds if the caller's credential still holds.
    pub async fn check_caller(&self, caller: &Principal) -> Result<(), Reason> {
        let Some(origin) = &caller.origin else { return self.runtime.check_caller(caller).await };
        let snapshot = self.runtime.store.read(origin.reads(&caller.tenant)).await?;
        self.runtime.rules.check_active(snapshot.configuration)?;
        let running = origin.check_running(&snapshot.records, self.tenant(caller)?, snapshot.now);
        running.map_err(|why| match why.code {
            Code::InvocationEnded => Code::Unauthenticated.because(why.message),
            _ => why,
        })
    }
}
