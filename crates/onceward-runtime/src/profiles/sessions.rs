//! Opening sessions, and relaying their frames through the store, so any node serves anyone.

use std::{sync::Arc, time::Duration};

use onceward_core::{
    Code, Reads, Reason, Uuid,
    api::Page,
    operation::Proposal,
    profiles::{
        session::{self, Relayed, Sent, Session, SessionRequest, SessionStatus},
        wire::{Frames, ProfileFilter},
    },
    record::Kind,
    rules::{Principal, Rules},
};
use serde_json::json;

use super::waiting::Unread;
use crate::Runtime;

impl Runtime {
    pub async fn open_session(
        &self,
        caller: &Principal,
        request: SessionRequest,
    ) -> Result<Session, Reason> {
        let reads = Reads::grants(self.lineage(request.grant_ref).await?);
        let (convener, ids) = (caller.clone(), self.two_ids());
        self.try_transact(reads, move |rules, snapshot| {
            request.open(rules, &snapshot, &convener, ids)
        })
        .await
    }

    pub async fn session(&self, caller: &Principal, id: Uuid) -> Result<Session, Reason> {
        let known = self.stored::<Session>(caller, id).await?;
        Session::visible(&known, id, caller, self.rules.tenant(&caller.tenant)?).cloned()
    }

    /// The session, if the caller is a participant.
    pub async fn join_session(&self, caller: &Principal, id: Uuid) -> Result<Session, Reason> {
        let known = self.stored::<Session>(caller, id).await?;
        Session::joined(&known, id, caller, self.rules.tenant(&caller.tenant)?).cloned()
    }

    pub async fn sessions(
        &self,
        caller: &Principal,
        filter: ProfileFilter,
    ) -> Result<Page<Session>, Reason> {
        self.list_for(caller, filter).await
    }

    /// Once this returns, nothing more is claimed in the session's name.
    pub async fn cancel_session(&self, caller: &Principal, id: Uuid) -> Result<Session, Reason> {
        let (reads, person) = (self.reads_of::<Session>(caller, id).await?, caller.clone());
        let cancel = move |rules: &Rules, snapshot| session::cancel(rules, &snapshot, &person, id);
        let session = self.try_transact(reads, cancel).await?;
        self.sweep_under(&session.grants).await.map(|_| session)
    }

    /// The outcome of a COMMIT also has the `operationId` that it became.
    pub async fn send_frame(
        self: &Arc<Self>,
        caller: &Principal,
        id: Uuid,
        sent: Sent,
    ) -> Result<Relayed, Reason> {
        let (reads, sender) = (self.reads_of::<Session>(caller, id).await?, caller.clone());
        let send = move |rules: &Rules, snapshot| {
            let (writes, (session, relayed)) = session::send(rules, &snapshot, &sender, id, &sent)?;
            Ok((writes, (relayed, session.proposal_of(&sender, sent.frame))))
        };
        let (mut relayed, proposal) = self.try_transact(reads, send).await?;
        if let Some((actor, proposal)) = proposal {
            let operation =
                self.carry_out_commit(id, &actor, proposal).await.map_err(|why| Reason {
                    message: format!(
                        "{}; the COMMIT took its number, so send another",
                        why.message
                    ),
                    ..why
                })?;
            relayed
                .outcome
                .as_object_mut()
                .map(|it| it.insert("operationId".into(), json!(operation)));
        }
        Ok(relayed)
    }

    async fn carry_out_commit(
        self: &Arc<Self>,
        id: Uuid,
        actor: &Principal,
        proposal: Proposal,
    ) -> Result<Uuid, Reason> {
        let operation = self.propose(actor, proposal, Duration::ZERO).await?.operation.operation;
        let (reads, made) = (Reads::records([Session::key(&actor.tenant, id)]), operation.id);
        let announce = move |_: &Rules, snapshot| session::announce(&snapshot, id, &operation);
        self.try_transact(reads, announce).await.map(|()| made)
    }

    /// The frames that follow `after`, waiting up to `wait` for one.
    pub async fn frames(
        &self,
        caller: &Principal,
        id: Uuid,
        after: u64,
        wait: Duration,
    ) -> Result<Frames, Reason> {
        let board = (caller.tenant.as_str(), &*Session::board(id));
        let look = || async {
            let session = self.join_session(caller, id).await?;
            let Unread { posts, missed, cursor } =
                self.unread(board, after, session.sequence).await?;
            let items = posts.into_iter().map(|post| serde_json::from_value(post.body));
            let items = items
                .collect::<Result<_, _>>()
                .map_err(|_| Code::StoreUnavailable.because("a stored frame is damaged"))?;
            let next_seq = session.participants.get(&caller.name).copied().unwrap_or(1);
            // An ended session is reported only with its last frames.
            let status =
                if cursor < session.sequence { SessionStatus::Open } else { session.status };
            Ok(Frames { items, missed, cursor, next_seq, status })
        };
        let has_news =
            |it: &Frames| !it.items.is_empty() || it.missed > 0 || it.status != SessionStatus::Open;
        self.await_in(board, wait, look, has_news).await
    }
}
