//! A session's WebSocket, across nodes.

use futures_util::{SinkExt, StreamExt, future::join_all};
use tokio::{net::TcpStream, time::timeout};
use tokio_tungstenite::{
    WebSocketStream, client_async,
    tungstenite::{Error, Message, client::IntoClientRequest},
};

use super::*;

on_both_stores!(more_busy_sockets_than_the_store_has_connections_all_go_on);

const PROTOCOL: &str = "onceward.session.v1";

struct Seat {
    socket: WebSocketStream<TcpStream>,
    welcome: Value,
    seq: u64,
    /// The `sequence` of each frame that it has been sent.
    seen: Vec<u64>,
}

/// Gives the status with which it was refused.
async fn connect(node: &Node, name: &str, path: &str, protocol: &str) -> Result<Seat, u16> {
    let address = node.url().replace("http://", "");
    let mut request = format!("ws://{address}{path}").into_client_request().unwrap();
    let token = node.config.tokens.get(name).map_or("none", String::as_str);
    request.headers_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
    request.headers_mut().insert("sec-websocket-protocol", protocol.parse().unwrap());
    let socket = match client_async(request, TcpStream::connect(address).await.unwrap()).await {
        Err(Error::Http(refusal)) => return Err(refusal.status().as_u16()),
        other => other.unwrap().0,
    };
    let mut seat = Seat { socket, welcome: Value::Null, seq: 0, seen: Vec::new() };
    seat.welcome = seat.until(|message| message["type"] == "WELCOME").await;
    seat.seq = seat.welcome["nextSeq"].as_u64().unwrap();
    Ok(seat)
}

async fn join(node: &Node, name: &str, path: &str) -> Seat {
    connect(node, name, &format!("{path}/socket"), PROTOCOL).await.unwrap()
}

impl Seat {
    async fn send(&mut self, frame: Value) {
        let numbered = with(json!({ "seq": self.seq }), frame);
        self.seq += 1;
        self.socket.send(Message::text(numbered.to_string())).await.unwrap();
    }

    async fn until(&mut self, is_awaited: impl Fn(&Value) -> bool) -> Value {
        loop {
            let next = timeout(Duration::from_secs(120), self.socket.next()).await.unwrap();
            let Message::Text(text) = next.unwrap().unwrap() else { continue };
            let message: Value = serde_json::from_str(&text).unwrap();
            self.seen.extend(message["sequence"].as_u64().filter(|_| message["type"] == "FRAME"));
            if is_awaited(&message) {
                return message;
            }
            assert_ne!(message["type"], "ERROR", "{message}");
        }
    }

    async fn refusal(&mut self) -> Value {
        let error = self.until(|message| message["type"] == "ERROR").await;
        self.seq = error["nextSeq"].as_u64().unwrap();
        error["code"].clone()
    }
}

#[tokio::test]
async fn three_participants_on_two_nodes_commit_one_change_and_a_split_vote_none() {
    let office = Office::open(Store::Postgres).await;
    let second = office.node.config.clone().start().await;
    let path = office.convene(json!({ "contract": { "quorum": 2 } })).await;
    let mut seats = Vec::new();
    for (name, node) in PANEL.into_iter().zip([&office.node, &second, &second]) {
        seats.push(join(node, name, &path).await);
    }

    for (epoch, votes) in [(1, [1, 2, 3]), (2, [4, 4, 5])] {
        for seat in &mut seats {
            seat.send(
                json!({ "type": "BARRIER", "epoch": epoch, "name": "ready", "among": PANEL }),
            )
            .await;
        }
        for (seat, cents) in seats.iter_mut().zip(votes) {
            seat.until(|message| message["outcome"]["released"] == true).await;
            seat.send(json!({ "type": "QUORUM", "epoch": epoch, "proposal": payment("a", cents) }))
                .await;
        }
        let commit =
            json!({ "type": "COMMIT", "epoch": epoch, "proposal": payment("a", votes[0]) });
        for seat in &mut seats {
            for _ in PANEL {
                seat.until(|message| message["frame"]["type"] == "QUORUM").await;
            }
            seat.send(commit.clone()).await;
            if epoch == 1 {
                assert_eq!(seat.refusal().await, "NO_QUORUM");
            }
        }
        if epoch == 1 {
            seats[0].send(json!({ "type": "EPOCH", "epoch": 2 })).await;
            seats[0].until(|message| message["frame"]["type"] == "EPOCH").await;
        }
    }

    let mut made = Vec::new();
    for seat in &mut seats {
        for _ in PANEL {
            made.push(seat.until(|message| message["frame"]["type"] == "OPERATION").await["outcome"]["operationId"].take());
        }
        assert_eq!(seat.seen, Vec::from_iter(1..=19));
    }
    made.dedup();
    let [id] = made.try_into().unwrap();
    let operation = second.caller("third").settled(&json!({ "id": id }).into()).await;
    office.caller("ops").verify(operation.assert_state(COMMITTED)).await;
    assert_eq!(office.paid(), ["a 4"]);
}

#[tokio::test]
async fn a_bad_frame_harms_nobody_and_a_reconnect_learns_where_it_stands() {
    let mut office = Office::open(Store::Sqlite).await;
    let path = office.convene(json!({})).await;
    let socket = format!("{path}/socket");
    for (name, protocol, status) in [
        ("nobody", PROTOCOL, 401),
        ("ops", PROTOCOL, 403),
        ("other-ops", PROTOCOL, 404),
        ("helper", "onceward.session.v9", 422),
    ] {
        assert_eq!(connect(&office.node, name, &socket, protocol).await.err(), Some(status));
    }
    let (mut speaker, mut listener) =
        (join(&office.node, "helper", &path).await, join(&office.node, "third", &path).await);
    let delta = |seq: u64, content: &str| {
        json!({ "seq": seq, "type": "DELTA", "content": content }).to_string()
    };
    speaker.send(json!({ "type": "DELTA", "content": "hush-one" })).await;
    for (frame, code) in [
        ("{".into(), "MALFORMED_JSON"),
        ("[".repeat(10_000), "MALFORMED_JSON"),
        (r#"{"seq":2,"type":"SHOUT"}"#.into(), "INVALID_REQUEST"),
        (r#"{"seq":2,"type":"DELTA","content":1,"from":"third"}"#.into(), "INVALID_REQUEST"),
        (delta(1, "again"), "SEQUENCE_REPEAT"),
        (delta(3, "early"), "SEQUENCE_GAP"),
        (delta(2, &"x".repeat(70_000)), "BODY_TOO_LARGE"),
    ] {
        speaker.socket.send(Message::text(frame)).await.unwrap();
        assert_eq!(speaker.refusal().await, code);
    }
    speaker.send(json!({ "type": "FINAL", "content": "hush-two" })).await;
    listener.until(|message| message["frame"]["content"] == "hush-two").await;
    assert_eq!(listener.seen, [1, 2]);

    office.node.restart().await;
    let mut back =
        connect(&office.node, "helper", &format!("{socket}?after=1"), PROTOCOL).await.unwrap();
    assert_eq!((&back.welcome["sequence"], back.seq), (&json!(2), 3));
    post(&office.caller("ops"), &path, "cancel", json!({})).await.expect(200);
    assert_eq!(
        back.until(|message| message["frame"]["type"] == "ENDED").await["outcome"]["status"],
        "canceled"
    );
    assert_eq!(back.seen, [2, 3]);
    assert!(back.socket.next().await.unwrap().unwrap().is_close());
    assert!(
        !office.caller("ops").cli(&["ledger", "export"]).await.expect(0).stdout.contains("hush")
    );
}

async fn more_busy_sockets_than_the_store_has_connections_all_go_on(store: Store) {
    const FRAMES: u64 = 8;
    let office = Office::open_with(store, async |config| {
        config.set(&["limits"], json!({ "requestsPerSecond": 100_000 }))
    })
    .await;
    let mut seats = Vec::new();
    for _ in 0..10 {
        let path = office.convene(json!({})).await;
        seats.extend(join_all(PANEL.map(|name| join(&office.node, name, &path))).await);
    }
    let stream = async |mut seat: Seat| {
        for _ in 0..FRAMES {
            seat.send(json!({ "type": "DELTA", "content": "more" })).await;
        }
        seat.until(|message| message["sequence"] == 3 * FRAMES).await;
        assert_eq!(seat.seen, Vec::from_iter(1..=3 * FRAMES));
    };
    join_all(seats.into_iter().map(stream)).await;
}

#[tokio::test]
async fn a_latecomer_is_told_how_many_frames_it_has_missed() {
    let office = Office::open(Store::Sqlite).await;
    let path = office.convene(json!({ "contract": { "replayFor": "1ms" } })).await;
    let (helper, frame) =
        (office.caller("helper"), json!({ "seq": 1, "type": "DELTA", "content": 1 }));
    post(&helper, &path, "frames", frame).await.expect(200);
    let is_gone = async || helper.get(&format!("{path}/frames")).await.body["missed"] == 1;
    eventually("it is no longer kept", async || is_gone().await.then_some(())).await;
    let mut late = join(&office.node, "third", &path).await;
    assert_eq!(late.until(|message| message["type"] == "MISSED").await["count"], 1);
}
