//! A child's connections, counted at listeners of the test's own.

use std::{
    io::{BufRead, BufReader, Write},
    net::{TcpListener, UdpSocket},
    os::{
        linux::net::SocketAddrExt,
        unix::net::{SocketAddr, UnixDatagram, UnixListener},
    },
    sync::mpsc::{Receiver, channel},
    thread,
};

use serde_json::json;

use super::{sites, structured, unique_seconds};

/// Answers `served` to every request.
pub(super) struct Server {
    pub(super) port: u16,
    heads: Receiver<String>,
}

impl Server {
    pub(super) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let (sender, heads) = channel();
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
                _ = sender.send(head);
                _ = stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 7\r\n\r\nserved\n");
            }
        });
        Self { port, heads }
    }

    /// The head of each request since the last call.
    pub(super) fn requests(&self) -> Vec<String> {
        self.heads.try_iter().collect()
    }
}

#[tokio::test]
async fn the_proxy_admits_the_permitted_host_and_records_every_verdict() {
    for site in sites() {
        let server = Server::start();
        let (permitted, other) =
            ["localhost", "127.0.0.1"].map(|host| format!("{host}:{}", server.port)).into();
        // The second request of each `curl` is made on the same connection to the proxy.
        let line = format!(
            "curl -s -H 'Host: another.example' 'http://{permitted}/plain?a=1' http://{other}/
             curl -s --proxytunnel http://{permitted}/tunnel http://{other}/ -w '%{{http_connect}}\\n'"
        );
        let trace =
            site.run_tasks(json!({ "net": { "http": ["localhost"] } }), structured(&line)).await;

        let refusal =
            "NIKA-SEC-005: `127.0.0.1` is this machine, and permits.net.http does not name it";
        assert_eq!(
            trace.ended().stdout,
            format!("served\nonceward: {refusal}\nserved\n200\n403\n")
        );
        assert_eq!(trace.verdicts("net"), ["allow localhost", "deny 127.0.0.1"].repeat(2));
        let port = format!("(port {})", server.port);
        for verdict in trace.events.iter().filter(|event| event["plane"] == "net") {
            assert!(verdict["why"].as_str().unwrap().ends_with(&port), "{verdict}");
        }
        let [plain, tunnelled] = server.requests().try_into().unwrap();
        assert!(
            plain.starts_with(&format!("GET /plain?a=1 HTTP/1.1\nHost: {permitted}\n")),
            "{plain}"
        );
        assert!(!plain.contains("Proxy-") && tunnelled.starts_with("GET /tunnel "), "{plain}");
    }
}

#[tokio::test]
async fn a_task_that_fails_after_a_refusal_names_it() {
    for site in sites() {
        // Both names are reserved and never resolve, and neither is looked up.
        let fetch = |url| json!({ "exec": { "command": ["curl", "-sf", url] } });
        let tasks = json!({ "host": fetch("https://other.invalid"), "port": fetch("http://ours.invalid:22") });
        let trace = site.run_tasks(json!({ "net": { "http": ["ours.invalid"] } }), tasks).await;
        trace.assert_failed("host", "EXEC-001", "`other.invalid` is outside permits.net.http");
        trace.assert_failed("port", "EXEC-001", "port 22 of `ours.invalid` is a service port");
    }
}

#[tokio::test]
async fn nothing_leaves_except_through_the_proxy() {
    for site in sites() {
        let server = Server::start();
        let datagrams = UdpSocket::bind("127.0.0.1:0").unwrap();
        let direct = format!("curl -s --noproxy '*' http://127.0.0.1:{}/", server.port);
        let udp = format!(
            "python3 -Sc 'from socket import *; s = socket(AF_INET, SOCK_DGRAM); s.settimeout(5); \
             s.connect((\"127.0.0.1\", {})); s.send(b\"x\"); s.recv(1)'",
            datagrams.local_addr().unwrap().port()
        );
        site.assert_denied(json!({ "net": { "http": ["127.0.0.1"] } }), &[&direct, &udp]).await;
        site.assert_denied(json!({}), &[&format!("curl -s http://127.0.0.1:{}/", server.port)])
            .await;
        assert_eq!(server.requests(), [""; 0]);
        datagrams.set_nonblocking(true).unwrap();
        datagrams.recv(&mut [0]).unwrap_err();
    }
}

#[tokio::test]
async fn no_outside_unix_socket_can_be_reached_even_in_a_granted_folder() {
    for site in sites() {
        site.write("ws/a", "");
        let name = unique_seconds();
        let listeners = [
            UnixListener::bind(site.path("hidden.sock")).unwrap(),
            UnixListener::bind(site.path("ws/stream.sock")).unwrap(),
            UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap(),
        ];
        let datagrams = UnixDatagram::bind(site.path("ws/datagram.sock")).unwrap();
        let python = |code: &str| format!("python3 -Sc 'from socket import *; {code}'");
        let attempts = [
            r#"socket(AF_UNIX).connect("hidden.sock")"#,
            r#"socket(AF_UNIX).connect("ws/stream.sock")"#,
            &format!(r#"socket(AF_UNIX).connect(chr(0) + "{name}")"#),
            r#"s = socketpair()[0]; s.connect("ws/stream.sock")"#,
            r#"socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b"x", "ws/datagram.sock")"#,
            r#"socketpair(AF_UNIX, SOCK_RAW)[0].sendto(b"x", "ws/datagram.sock")"#,
        ]
        .map(python);
        let permits = json!({ "fs": { "read": ["ws/**"], "write": ["ws/**"] } });
        site.assert_denied(permits.clone(), &attempts.each_ref().map(String::as_str)).await;
        for listener in listeners {
            listener.set_nonblocking(true).unwrap();
            listener.accept().unwrap_err();
        }
        datagrams.set_nonblocking(true).unwrap();
        datagrams.recv(&mut [0]).unwrap_err();

        let own = python(r#"a, b = socketpair(); a.send(b"x"); print(b.recv(1))"#);
        assert_eq!(site.shell(permits, &own).await.stdout, "b'x'\n");
    }
}

#[tokio::test]
async fn a_child_has_unix_sockets_of_its_own_where_landlock_can_tell_them_apart() {
    let line = r#"python3 -Sc '
from socket import *
for name in "ws/own.sock", "/dev/tmp/own.sock", chr(0) + "own":
    server = socket(AF_UNIX); server.bind(name); server.listen(); socket(AF_UNIX).connect(name)
'"#;
    for site in sites() {
        let trace = site.run_tasks(json!({ "fs": { "write": ["ws/**"] } }), structured(line)).await;
        let start = trace.events.iter().find(|event| event["gate"] == "sandbox").unwrap();
        let (_, abi) = start["why"].as_str().unwrap().split_once("ABI ").unwrap();
        let ended = trace.ended();
        match abi.trim_end_matches(')').parse::<u8>().unwrap() {
            9.. => assert_eq!(ended.exit_code, 0, "{ended:?}"),
            _ => assert!(ended.stderr.contains("Operation not permitted"), "{ended:?}"),
        }
    }
}

#[tokio::test]
async fn a_child_reaches_its_own_server_and_knows_its_own_names() {
    const SCRIPT: &str = r#"
import http.server as http, socket, threading, urllib.request as web
server = http.HTTPServer(("127.0.0.1", 0), http.SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(web.urlopen(f"http://localhost:{server.server_port}/").status)
print(socket.gethostbyname(socket.gethostname()))
print(socket.getaddrinfo("localhost", 80, socket.AF_INET6)[0][4][0])
"#;
    for site in sites() {
        let tasks = json!({
            "serve": { "exec": { "command": ["python3", "-Sc", SCRIPT] } },
            "own": { "exec": { "shell": "echo $no_proxy $NO_PROXY", "env": { "NO_PROXY": "mine" } } },
        });
        let trace = site.run_tasks(json!({ "net": { "http": ["ours.invalid"] } }), tasks).await;
        assert_eq!(trace.output("serve"), "200\n127.0.0.1\n::1");
        assert_eq!(trace.output("own"), "mine");
    }
}
