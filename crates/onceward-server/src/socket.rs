//! A session's WebSocket. It holds no state: it only sends and reads frames as `/frames` does.

use std::{convert::Infallible, future::pending, sync::Arc, time::Duration};

use axum::{
    Extension,
    extract::{
        State,
        ws::{
            CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code,
            rejection::WebSocketUpgradeRejection,
        },
    },
    http::HeaderMap,
    response::Response,
};
use onceward_core::{
    Code, Reason, Uuid,
    profiles::{
        session::{MAX_FRAME_BYTES, PROTOCOL, SessionStatus},
        wire::{Cursor, Frames},
    },
    rules::Principal,
};
use serde_json::{Value, json};
use tokio::{
    sync::mpsc,
    time::{Instant, timeout},
};

use crate::{
    extract::{self, Caller, Filter, Id},
    lobby::Visit,
    problem::Reply,
    routes::App,
};

/// How often a silent socket is pinged, and its token checked.
const HEARTBEAT: Duration = Duration::from_secs(15);
/// A reader that takes nothing for this long is dropped. It can reconnect where it stood.
const SEND_LIMIT: Duration = Duration::from_secs(30);

pub(crate) async fn open(
    Extension(visit): Extension<Arc<Visit>>,
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    Filter(Cursor { after }): Filter<Cursor>,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Reply<Response> {
    let session = app.runtime.join_session(&caller, id).await?;
    let upgrade =
        upgrade.map_err(|why| Code::InvalidRequest.because(why.body_text()))?.protocols([PROTOCOL]);
    if upgrade.selected_protocol().is_none() {
        return Err(Code::ProtocolUnsupported
            .because(format!("offer the subprotocol {PROTOCOL}"))
            .into());
    }
    let welcome = json!({
        "type": "WELCOME", "protocol": PROTOCOL, "sequence": session.sequence,
        "nextSeq": session.participants.get(&caller.name), "epoch": session.round.epoch,
    });
    // Above the limit, so that a frame which is merely too large is told so.
    let upgrade = upgrade.max_message_size(4 * MAX_FRAME_BYTES).max_frame_size(4 * MAX_FRAME_BYTES);
    Ok(upgrade.on_upgrade(async move |mut socket| {
        let _counts_as_an_open_request = visit;
        let seat = Seat { app, caller, headers, id };
        if let Some(code) = seat.converse(&mut socket, welcome, after.into()).await {
            send(&mut socket, Message::Close(Some(CloseFrame { code, reason: "".into() }))).await;
        }
    }))
}

type News = Result<Frames, Reason>;

struct Seat {
    app: App,
    caller: Principal,
    headers: HeaderMap,
    id: Uuid,
}

impl Seat {
    /// Gives the code to close with, if the other side is still there.
    async fn converse(&self, socket: &mut WebSocket, welcome: Value, after: u64) -> Option<u16> {
        say(socket, welcome).await?;
        // A read that stood still while a frame is taken would keep the connection which that needs.
        let (reader, news) = mpsc::channel(1);
        tokio::select! {
            never = self.keep_reading(after, reader) => match never {},
            code = self.exchange(socket, news) => code,
        }
    }

    async fn keep_reading(&self, mut after: u64, reader: mpsc::Sender<News>) -> Infallible {
        while let Ok(place) = reader.reserve().await {
            let frames = self.read(after).await;
            after = frames.as_ref().map_or(after, |frames| frames.cursor);
            place.send(frames);
        }
        pending().await
    }

    async fn exchange(
        &self,
        socket: &mut WebSocket,
        mut news: mpsc::Receiver<News>,
    ) -> Option<u16> {
        loop {
            tokio::select! {
                () = self.app.runtime.until_stopping() => return Some(close_code::AWAY),
                heard = socket.recv() => match heard? {
                    Ok(message @ (Message::Text(_) | Message::Binary(_))) => {
                        if let Err(reason) = self.take(&message.into_data()).await {
                            say(socket, self.error(reason).await).await?;
                        }
                    }
                    Ok(_) => {}
                    Err(_) => return Some(close_code::PROTOCOL),
                },
                frames = news.recv() => match frames? {
                    Ok(frames) if frames.status == SessionStatus::Open => relay(socket, frames).await?,
                    Ok(last) => return relay(socket, last).await.map(|()| close_code::NORMAL),
                    Err(reason) => {
                        return say(socket, self.error(reason).await).await.map(|()| close_code::ERROR);
                    }
                },
            }
        }
    }

    /// A socket must not outlive its token, so each use checks that again.
    async fn check_token(&self) -> Result<(), Reason> {
        self.app.agents.check_caller(&extract::identify(&self.app, &self.headers).await?).await
    }

    async fn read(&self, after: u64) -> News {
        let frames = self.app.runtime.frames(&self.caller, self.id, after, HEARTBEAT).await?;
        self.check_token().await.map(|()| frames)
    }

    async fn take(&self, frame: &[u8]) -> Result<(), Reason> {
        let _place = self.app.gate.admit(&self.caller, Instant::now())?;
        self.check_token().await?;
        self.app.runtime.send_frame(&self.caller, self.id, extract::object(frame)?).await.map(drop)
    }

    async fn error(&self, Reason { code, message, .. }: Reason) -> Value {
        let session = self.app.runtime.join_session(&self.caller, self.id).await.ok();
        let next_seq = session.and_then(|it| it.participants.get(&self.caller.name).copied());
        json!({ "type": "ERROR", "code": code, "detail": message, "nextStep": code.next_step(), "nextSeq": next_seq })
    }
}

async fn relay(socket: &mut WebSocket, Frames { items, missed, .. }: Frames) -> Option<()> {
    if missed > 0 {
        say(socket, json!({ "type": "MISSED", "count": missed })).await?;
    } else if items.is_empty() {
        send(socket, Message::Ping(<_>::default())).await?;
    }
    for relayed in items {
        let mut message = json!(relayed);
        message.as_object_mut()?.insert("type".into(), "FRAME".into());
        say(socket, message).await?;
    }
    Some(())
}

async fn say(socket: &mut WebSocket, message: Value) -> Option<()> {
    send(socket, Message::text(message.to_string())).await
}

async fn send(socket: &mut WebSocket, message: Message) -> Option<()> {
    timeout(SEND_LIMIT, socket.send(message)).await.ok()?.ok()
}
