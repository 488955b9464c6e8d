//! Opening a session.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Round, Session, SessionBudget, SessionContract, SessionStatus};
use crate::{
    Code, Reason, Snapshot, Span, Writes,
    agents::check_id,
    ledger::Head,
    profiles::{Bond, at_most, borrowed, check_units, end_within, ledgered::Edit, lender},
    reason::invalid,
    rules::{Principal, Rules},
};

/// Also the WebSocket's subprotocol.
pub const PROTOCOL: &str = "onceward.session.v1";

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SessionRequest {
    /// The grant that its changes come out of. With other participants, it must be delegable.
    pub grant_ref: Uuid,
    pub participants: BTreeSet<String>,
    /// The versions that the participants speak. Any by default.
    #[serde(default)]
    pub protocols: Vec<String>,
    /// An hour by default, and at most a day.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_in: Option<Span>,
    #[serde(default)]
    pub contract: SessionContract,
    #[serde(default)]
    pub budget: SessionBudget,
}

impl SessionRequest {
    /// The snapshot holds the chain of `grant_ref`.
    pub fn open(
        self,
        rules: &Rules,
        snapshot: &Snapshot,
        caller: &Principal,
        [id, grant]: [Uuid; 2],
    ) -> Result<(Writes, Session), Reason> {
        rules.check_active(snapshot.configuration)?;
        let Self { mut participants, protocols, expires_in, contract, budget, .. } = self;
        let tenant = rules.tenant(&caller.tenant)?;
        let parent = lender(snapshot, caller, tenant, ("participants", &mut participants))?;
        check_units("budget.limits.spend", &budget.limits.spend, &snapshot.grants, tenant)?;
        if !protocols.is_empty() && !protocols.iter().any(|offered| offered == PROTOCOL) {
            return Err(Code::ProtocolUnsupported.because(format!("this server speaks {PROTOCOL}")));
        }
        let (all, lifetime, now) =
            (participants.len(), expires_in.unwrap_or(Span::hours(1)), snapshot.now);
        if contract.quorum.is_some_and(|quorum| quorum <= all / 2 || quorum > all) {
            return Err(invalid(
                "contract.quorum",
                format!("more than half of the {all} participants, and at most all"),
            ));
        }
        contract.lock.iter().try_for_each(|resource| check_id("contract.lock", resource))?;
        at_most("contract.replayFor", contract.replay_for, Span::hours(1))?;
        at_most("expiresIn", lifetime, Span::hours(24))?;
        at_most("budget.frames", budget.frames, 1_000_000)?;
        at_most("budget.bytes", budget.bytes, 1 << 30)?;

        let expires_at = end_within(Some(parent), now, lifetime);
        let grant = borrowed(
            grant,
            Bond::Session(id),
            caller,
            parent,
            budget.limits.clone(),
            [now, expires_at],
        );
        let data = json!({ "participants": participants, "grant": grant.id, "contract": contract, "budget": budget });
        let session = Session {
            id,
            tenant: caller.tenant.clone(),
            convener: caller.name.clone(),
            participants: participants.into_iter().map(|name| (name, 1)).collect(),
            protocol: PROTOCOL.into(),
            grants: grant.lineage(),
            contract,
            budget,
            status: SessionStatus::Open,
            sequence: 0,
            bytes: 0,
            round: Round { epoch: 1, ..Round::default() },
            aborted: BTreeSet::new(),
            locks: BTreeMap::new(),
            token: 0,
            finals: BTreeMap::new(),
            deltas: BTreeMap::new(),
            result: None,
            created_at: now,
            expires_at,
            ended_at: None,
            head: Head::default(),
        };
        let mut edit = Edit::create(session, grant, snapshot);
        edit.record("opened", Some(&caller.name), data);
        Ok(edit.finish())
    }
}
