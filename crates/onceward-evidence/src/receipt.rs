//! Short signed statements of what came of an operation. A bundle has the proof behind them.

use std::collections::BTreeSet;

use onceward_core::{
    Code, Digest, Reason, Time, Uuid,
    ledger::Head,
    operation::{Approval, Operation, State},
    scope::{Input, Target},
};
use serde::{Deserialize, Serialize};

use crate::{Flaw, Jwt, KeySet, SigningKey};

const EFFECT: &str = "onceward-effect-receipt+jwt";
const EXECUTION: &str = "onceward-execution-receipt+jwt";

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    pub tenant: String,
    pub operation_id: Uuid,
    pub operation: String,
    pub target: Target,
    pub input: Input,
    pub command_hash: Option<Digest>,
    pub dispatch_hash: Option<Digest>,
    #[serde(flatten)]
    pub state: State,
    pub reason: Option<Reason>,
    pub settled_at: Time,
    /// Where the operation's events stood.
    pub head: Head,
    /// With this it is an execution receipt, and without it an effect receipt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub execution: Option<Execution>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Execution {
    pub actor: String,
    pub approvals: Vec<Approval>,
    pub committed_at: Option<Time>,
    /// When each attempt was claimed.
    pub claimed_at: Vec<Time>,
}

impl Receipt {
    pub fn of(operation: &Operation) -> Result<Self, Reason> {
        operation.check_not_purged()?;
        let Operation {
            id,
            tenant,
            actor,
            target,
            input,
            state,
            reason,
            approvals,
            staging,
            attempts,
            ..
        } = operation.clone();
        let unsettled = || Code::NotSettled.because(format!("it is {}", state.lifecycle));
        Ok(Self {
            tenant,
            operation_id: id,
            operation: operation.operation.clone(),
            target,
            input,
            command_hash: operation.command_hash,
            dispatch_hash: operation.dispatch_hash,
            state,
            reason,
            settled_at: operation
                .settled_at
                .filter(|_| state.is_settled())
                .ok_or_else(unsettled)?,
            head: operation.head,
            execution: Some(Execution {
                actor,
                approvals,
                committed_at: staging.and_then(|staging| staging.committed_at),
                claimed_at: attempts.iter().map(|attempt| attempt.claimed_at).collect(),
            }),
        })
    }

    pub fn sign(&self, key: &SigningKey) -> String {
        Jwt::sign(if self.execution.is_some() { EXECUTION } else { EFFECT }, self, key)
    }

    /// `None` unless `token` says that it is a receipt.
    pub fn verify(token: &str, keys: &KeySet) -> Option<Result<Self, Flaw>> {
        let jwt = Jwt::read(EFFECT, token).or_else(|| Jwt::read(EXECUTION, token))?;
        let receipt = jwt.claims(keys).ok_or_else(|| match keys.get(&jwt.key_id) {
            Some(_) => Flaw::BadSignature,
            None => Flaw::UnknownKey(vec![jwt.key_id]),
        });
        Some(receipt.and_then(Self::consistent))
    }

    fn consistent(self) -> Result<Self, Flaw> {
        let mut approvers = BTreeSet::new();
        let counts = self.execution.iter().flat_map(|it| &it.approvals).all(|approval| {
            let bound = Some((approval.command_hash, approval.dispatch_hash));
            bound == self.command_hash.zip(self.dispatch_hash)
                && approvers.insert(&approval.approver)
        });
        let flaw =
            || Flaw::Inconsistent("an approval counts twice, or binds another command".into());
        counts.then_some(self).ok_or_else(flaw)
    }
}
