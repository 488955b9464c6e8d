//! Proposals from callers that know no grant ids and may bring no key, such as MCP clients.

use std::{sync::Arc, time::Duration};

use onceward_core::{
    Digest, OperationKey, Reads, Reason,
    operation::{self, Choice, Operation, Proposal},
    rules::{Offer, Principal},
    scope::{Input, Target},
};

use crate::{OperationQuery, Proposed, Runtime};

pub struct Call {
    pub operation: String,
    pub target: Target,
    pub input: Input,
    pub idempotency_key: Option<String>,
}

impl Runtime {
    /// Every type of operation, with what the caller's live grants allow of it.
    pub async fn offers(&self, caller: &Principal) -> Result<Vec<Offer<'_>>, Reason> {
        let (_, chains) = self.live_chains(caller).await?;
        Ok(self.rules.tenant(&caller.tenant)?.offers(&chains))
    }

    /// Whether an operation of the caller's may be staged although it did not ask for that.
    pub fn may_stage(&self, caller: &Principal) -> bool {
        self.rules.tenant(&caller.tenant).is_ok_and(|tenant| tenant.may_stage())
    }

    /// Like [`Self::propose`], under whichever grant fits and has room. Without a key, a call that
    /// repeats an earlier one attaches to it, and comes back as not new.
    pub async fn call(
        self: &Arc<Self>,
        caller: &Principal,
        call: Call,
        wait: Duration,
    ) -> Result<Proposed, Reason> {
        let Call { operation, target, input, idempotency_key } = call;
        let digest = operation::call_digest(&operation, &target, &input);
        let idempotency_key = match idempotency_key {
            Some(key) => key,
            None if caller.under.is_some() => self.key_in_task(caller, digest).await?,
            None => {
                let last = self.last_identical(caller, digest).await?;
                if let Some(earlier) = self.absorbing(last.as_ref()).await? {
                    let operation = self.follow(earlier.into(), None, wait).await?;
                    return Ok(Proposed { operation, is_new: false });
                }
                operation::derived_key(digest, last.as_ref())
            }
        };
        let proposal = Proposal::new(operation, target, input, idempotency_key);
        self.submit(caller, proposal, Choice::AnyWithRoom, wait).await
    }

    async fn key_in_task(&self, caller: &Principal, call: Digest) -> Result<String, Reason> {
        let key = operation::derived_key(call, None);
        let earlier = self.keyed(&caller.tenant, &caller.name, &key).await?;
        let stands = earlier.as_ref().is_none_or(Operation::stands_for_its_task);
        Ok(if stands { key } else { (self.new_id)().to_string() })
    }

    pub(crate) async fn keyed(
        &self,
        tenant: &str,
        actor: &str,
        key: &str,
    ) -> Result<Option<Operation>, Reason> {
        let (tenant, actor, key) = (tenant.into(), actor.into(), key.into());
        let operation = Some(OperationKey::Idempotency { tenant, actor, key });
        Ok(self.store.read(Reads { operation, ..Reads::default() }).await?.operation)
    }

    /// One that is unsettled comes first: a later one may only have been refused because of it.
    async fn last_identical(
        &self,
        caller: &Principal,
        call: Digest,
    ) -> Result<Option<Operation>, Reason> {
        let query = OperationQuery {
            tenant: Some(caller.tenant.clone()),
            actor: Some(caller.name.clone()),
            call: Some(call),
            limit: 1,
            ..OperationQuery::default()
        };
        let unsettled = OperationQuery { unsettled: true, ..query.clone() };
        match self.store.operations(unsettled).await?.pop() {
            Some(operation) => Ok(Some(operation)),
            None => Ok(self.store.operations(query).await?.pop()),
        }
    }

    /// The operation that a repeat of `last` attaches to.
    async fn absorbing(&self, last: Option<&Operation>) -> Result<Option<Operation>, Reason> {
        let Some(operation) = last else { return Ok(None) };
        let query = OperationQuery {
            tenant: Some(operation.tenant.clone()),
            actor: Some(operation.actor.clone()),
            wrote_on: Some(operation.connection.clone()),
            limit: 1,
            ..OperationQuery::default()
        };
        let latest_write = self.store.operations(query).await?.pop();
        let now = self.now().await?;
        Ok(operation.repeat_attaches_to(latest_write.as_ref(), now).cloned())
    }
}
