//! Opening sessions, and relaying their frames through the store, so any node serves anyone.

use std::{sync::Arc, time::Duration};

use onceward_core::{
    Code, Reads, Reason, Uuid,
    api::Page,
    profiles::{
        session::{self, Frame, Relayed, Sent, Session, SessionRequest, SessionStatus},
        wire::{Frames, ProfileFilter},
    },
    record::Kind,
    rules::{Principal, Rules},
};
use serde_json::Value;

use super::waiting::Unread;
use crate::{RecordQuery, Runtime};

impl Runtime {
    pub async fn open_session(
        &self,
        caller: &Principal,
        request: SessionRequest,
    ) -> Result<Session, Reason> {
        let open = RecordQuery {
            kind: Session::KIND,
            tenant: Some(caller.tenant.clone()),
            folder: Some(Session::opened_by(&caller.name)),
            limit: Session::MAX_OPEN,
            ..RecordQuery::default()
        };
        if self.store.records(open).await?.0.len() >= Session::MAX_OPEN as usize {
            let message = format!("a convener has at most {} open sessions", Session::MAX_OPEN);
            return Err(Code::InvalidRequest.because(message));
        }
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
        self.list_for::<_, SessionStatus>(caller, filter).await
    }

    /// Once this returns, nothing more is claimed in the session's name.
    pub async fn cancel_session(&self, caller: &Principal, id: Uuid) -> Result<Session, Reason> {
        let (reads, person) = (self.reads_of::<Session>(caller, id).await?, caller.clone());
        let cancel = move |rules: &Rules, snapshot| session::cancel(rules, &snapshot, &person, id);
        let session = self.try_transact(reads, cancel).await?;
        self.clear_after(&session.clone().into()).await;
        Ok(session)
    }

    /// The outcome of a COMMIT, or of an ABORT that follows one, also tells of the operation.
    pub async fn send_frame(
        self: &Arc<Self>,
        caller: &Principal,
        id: Uuid,
        sent: Sent,
    ) -> Result<Relayed, Reason> {
        let (reads, sender) = (self.reads_of::<Session>(caller, id).await?, caller.clone());
        let send = move |rules: &Rules, snapshot| {
            let (writes, taken) = session::send(rules, &snapshot, &sender, id, &sent)?;
            Ok((writes, (taken, sent.frame)))
        };
        let ((session, mut relayed), frame) = self.try_transact(reads, send).await?;
        let told = self.act_on(caller, session, frame).await.map_err(|why| Reason {
            message: format!("{}; the frame was taken, and has used its number", why.message),
            ..why
        })?;
        if let (Value::Object(outcome), Some(Value::Object(told))) = (&mut relayed.outcome, told) {
            outcome.extend(told);
        }
        Ok(relayed)
    }

    /// Gives what the participants were told of the round's operation, if the frame bears on one.
    async fn act_on(
        self: &Arc<Self>,
        caller: &Principal,
        session: Session,
        frame: Frame,
    ) -> Result<Option<Value>, Reason> {
        let id = session.id;
        let operation = if let Frame::Abort { epoch } = frame {
            // Nothing of the round is claimed from now on, so this reading is final.
            let (actor, key) = Session::operation_key(id, epoch);
            let Some(made) = self.keyed(&caller.tenant, &actor, &key).await? else {
                return Ok(None);
            };
            self.guard_again(made).await?
        } else if let Some((actor, proposal)) = session.proposal_of(caller, frame) {
            self.propose(&actor, proposal, Duration::ZERO).await?.operation.operation
        } else {
            self.clear_after(&session.into()).await;
            return Ok(None);
        };
        let announce = move |_: &Rules, snapshot| session::announce(&snapshot, id, &operation);
        let reads = Reads::records([Session::key(&caller.tenant, id)]);
        self.try_transact(reads, announce).await.map(Some)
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
