use std::io;

use onceward_testkit::{Answer, Fault, ScriptedServer};

use super::resolve::judge_addresses;
use super::*;
use crate::{Permits, Verdict};

fn boundary(hosts: &[&str]) -> Boundary {
    let hosts = hosts.iter().map(|host| host.parse().unwrap()).collect();
    Boundary::new(Permits { hosts, ..Permits::default() }, &std::env::temp_dir(), None).unwrap()
}

fn ignore(_: &Verdict) -> io::Result<()> {
    Ok(())
}

async fn send(hosts: &[&str], request: Request) -> Result<Response, HttpError> {
    static HTTP: std::sync::LazyLock<Http> = std::sync::LazyLock::new(Http::default);
    _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    HTTP.send(&boundary(hosts), &ignore, request).await
}

const LOOPBACK: &[&str] = &["127.0.0.1"];

fn get(url: &str) -> Request {
    Request::new(Method::GET, url).unwrap()
}

fn post(url: &str) -> Request {
    let body = Body::Whole { content: "payload".into(), content_type: "text/plain" };
    Request::new(Method::POST, url).unwrap().body(body).unwrap()
}

fn redirect(status: u16, to: &str) -> Answer {
    Answer::status(status).header("location", to)
}

#[track_caller]
fn code(result: Result<Response, HttpError>) -> &'static str {
    match result {
        Err(HttpError::Sink(SinkError::Refused(refusal))) => refusal.code(),
        other => panic!("not refused: {other:?}"),
    }
}

#[tokio::test]
async fn a_grant_opens_only_its_own_spelling_of_loopback() {
    let server = ScriptedServer::start();
    let by_address = server.serve("/", Answer::status(200));
    let by_name = by_address.replace("127.0.0.1", "localhost");
    assert_eq!(code(send(&["*"], get(&by_address)).await), "NIKA-SEC-005");
    assert_eq!(code(send(&["localhost"], get(&by_address)).await), "NIKA-SEC-005");
    assert_eq!(code(send(LOOPBACK, get(&by_name)).await), "NIKA-SEC-005");
    assert_eq!(code(send(&["*"], get("file:///absent")).await), "NIKA-SEC-004");
    assert_eq!(server.exchanges().len(), 0);

    assert_eq!(send(&["localhost"], get(&by_name)).await.unwrap().status, 200);
}

#[test]
fn one_address_below_the_floor_refuses_a_name() {
    let (boundary, host) = (boundary(&["api.example.com"]), "api.example.com".parse().unwrap());
    let judge = |addresses: &[&str]| {
        let addresses: Vec<_> = addresses.iter().map(|it| it.parse().unwrap()).collect();
        judge_addresses(&boundary, &ignore, Layer::Sink, &host, &addresses)
    };
    judge(&["93.184.215.14:443"]).unwrap();
    for below in ["10.0.0.1:443", "127.0.0.1:443", "[::ffff:192.168.0.1]:443"] {
        assert!(judge(&["93.184.215.14:443", below]).is_err(), "{below}");
    }
}

#[tokio::test]
async fn a_name_that_was_not_admitted_does_not_resolve() {
    assert!(Admitted.resolve("localhost".parse().unwrap()).await.is_err());
}

#[tokio::test]
async fn each_hop_is_judged_before_it_is_sent() {
    let (first, second) = (ScriptedServer::start(), ScriptedServer::start());
    let other_host = second.serve("/", Answer::status(200)).replace("127.0.0.1", "localhost");
    let script = second.serve("/install.sh", Answer::status(200));
    let (to_host, to_code) = (
        first.serve("/host", redirect(302, &other_host)),
        first.serve("/code", redirect(302, &script)),
    );

    assert_eq!(code(send(LOOPBACK, get(&to_host)).await), "NIKA-SEC-005");
    assert_eq!(code(send(LOOPBACK, get(&to_code)).await), "NIKA-SEC-004");
    assert_eq!(second.exchanges().len(), 0);

    send(LOOPBACK, get(&to_code).admitting_code(true)).await.unwrap();
    assert_eq!(second.exchanges().len(), 1);
}

#[tokio::test]
async fn credentials_and_bodies_stay_with_their_origin() {
    let (first, second) = (ScriptedServer::start(), ScriptedServer::start());
    let elsewhere = second.serve("/", Answer::status(200));
    first.serve("/next", redirect(307, &elsewhere));
    let start = first.serve("/", redirect(307, "/next"));

    let request =
        get(&start.replace("://", "://user:password@")).header("x-api-key", "key").unwrap();
    send(LOOPBACK, request.header("accept", "text/csv").unwrap()).await.unwrap();
    let (home, away) = (&first.exchanges()[1], &second.exchanges()[0]);
    assert!(home.header("authorization").is_some() && home.header("x-api-key").is_some());
    assert_eq!(["authorization", "x-api-key", "referer"].map(|name| away.header(name)), [None; 3]);
    assert_eq!(away.header("accept"), Some("text/csv"));

    assert!(matches!(send(LOOPBACK, post(&start)).await, Err(HttpError::Redirect(_))));
    assert_eq!(first.exchanges()[3].body, "payload");
    assert_eq!(second.exchanges().len(), 1);
}

#[tokio::test]
async fn see_other_turns_a_post_into_a_get_unless_the_body_must_arrive() {
    let server = ScriptedServer::start();
    server.serve("/receipt", Answer::status(200));
    let url = server.serve("/", redirect(303, "/receipt"));
    send(LOOPBACK, post(&url)).await.unwrap();
    assert!(server.exchanges()[1].is_get() && server.exchanges()[1].body.is_empty());
    assert!(matches!(
        send(LOOPBACK, post(&url).keeping_method()).await,
        Err(HttpError::Redirect(_))
    ));
}

#[test]
fn a_redirect_does_not_leave_https() {
    let plain = "http://example.com/".parse().unwrap();
    assert!(get("https://example.com/").redirected(StatusCode::FOUND, plain).is_err());
}

#[tokio::test]
async fn a_request_is_sent_once_and_its_url_is_not_quoted() {
    let server = ScriptedServer::start();
    server.always(|_| true, Fault::DropRequest);
    let error =
        send(LOOPBACK, post(&format!("{}/hook?token=hunter2", server.url()))).await.unwrap_err();
    assert!(matches!(&error, HttpError::Lost(why) if !why.contains("hunter2")), "{error}");
    assert_eq!(server.exchanges().len(), 1);

    server.stop_listening().await;
    assert!(matches!(send(LOOPBACK, post(server.url())).await, Err(HttpError::NotSent(_))));
}

#[tokio::test]
async fn hops_and_size_are_limited() {
    let server = ScriptedServer::start();
    let circle = server.serve("/circle", redirect(302, "/circle"));
    assert!(matches!(send(LOOPBACK, get(&circle)).await, Err(HttpError::Redirect(_))));
    assert_eq!(server.exchanges().len(), MAX_REDIRECTS + 1);

    let large = Answer::status(200).body(vec![0; MAX_BODY_BYTES + 1]);
    let unannounced = large.clone().header("transfer-encoding", "chunked");
    for url in [server.serve("/large", large), server.serve("/unannounced", unannounced)] {
        assert!(matches!(send(LOOPBACK, get(&url)).await, Err(HttpError::TooLarge)));
    }
}

#[test]
fn a_header_cannot_name_another_host_or_add_a_line() {
    for (name, value) in
        [("Host", "other.example.com"), ("x-note", "a\r\nx-admin: 1"), ("a b", "c")]
    {
        assert!(get("https://example.com/").header(name, value).is_err(), "{name}");
    }
}
