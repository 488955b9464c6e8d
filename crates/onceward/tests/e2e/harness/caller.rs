//! One identity's requests, by HTTP and by command line.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    time::Duration,
};

use onceward_core::Digest;
use onceward_testkit::{Daemon, Scratch, path_with_tools, secret};
use reqwest::{Client, RequestBuilder, header::HeaderMap};
use serde_json::{Value, json};
use tokio::{
    process::Command,
    time::{Instant, sleep},
};

use super::{Config, Operation, Output, PROGRAM, onceward, run};

/// Only a failing test waits this long.
const DEADLINE: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub(crate) struct Caller {
    url: String,
    token: String,
    client: Client,
    home: PathBuf,
}

#[derive(Clone, Debug)]
pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) text: String,
    /// Null if `text` is not JSON.
    pub(crate) body: Value,
}

impl Caller {
    pub(super) fn new(url: String, token: &str, config: &Config) -> Self {
        let home = config
            .folder
            .path()
            .join("homes")
            .join(Digest::of_bytes(token).to_string().replace(':', "-"));
        Self { url, token: token.into(), client: config.pki.client(), home }
    }

    /// A request with the token, to add to and pass to [`Reply::to`].
    pub(crate) fn request(&self, method: &str, path: &str) -> RequestBuilder {
        let request = self.client.request(method.parse().unwrap(), format!("{}{path}", self.url));
        let request = request.timeout(DEADLINE);
        if self.token.is_empty() { request } else { request.bearer_auth(&self.token) }
    }

    pub(crate) async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request("GET", path)).await
    }

    pub(crate) async fn post(&self, path: &str, body: &Value) -> Reply {
        Reply::to(self.request("POST", path).json(body)).await
    }

    /// Issues a grant, which lasts an hour unless it says otherwise, and returns its id.
    pub(crate) async fn grant(&self, mut grant: Value) -> String {
        grant.as_object_mut().unwrap().entry("expiresIn").or_insert("1h".into());
        self.post("/v1/grants", &grant).await.expect(201)["id"].as_str().unwrap().into()
    }

    /// Makes a new operation, under a fresh key unless one is given. It may be in any state.
    pub(crate) async fn propose(&self, mut proposal: Value) -> Operation {
        proposal.as_object_mut().unwrap().entry("idempotencyKey").or_insert(secret().into());
        self.post("/v1/operations", &proposal).await.expect(202).into()
    }

    /// Waits until the operation asks for a person, and approves what it then shows.
    pub(crate) async fn approve(&self, operation: &Operation) -> Operation {
        let shown = self.at_rest(operation).await;
        shown.assert_state("AWAITING_APPROVAL not_dispatched * none *");
        self.post(&shown.path("/approve"), &shown.binding()).await.expect(200).into()
    }

    /// Asks for reconciliation, and does not wait for it.
    pub(crate) async fn reconcile(&self, operation: &Operation) -> Operation {
        self.post(&operation.path("/reconcile"), &json!({})).await.expect(202).into()
    }

    /// Fences the operation from the command line, which must exit with `code`. Gives the fence.
    pub(crate) async fn fence(&self, operation: &Operation, code: i32) -> Operation {
        self.cli(&["fence", operation.id(), "--json"]).await.expect(code).json().into()
    }

    /// Exports the operation's evidence, verifies it offline, and gives what `verify` printed.
    pub(crate) async fn verify(&self, operation: &Operation) -> String {
        let keys = self.home.with_added_extension("jwks");
        std::fs::create_dir_all(&self.home).unwrap();
        std::fs::write(&keys, self.get("/v1/keys").await.text).unwrap();
        let bundle = self.get(&operation.path("/evidence")).await.text;
        let mut verify = self.command(&["verify", "-", "--keys", keys.to_str().unwrap()]);
        run(&mut verify, &bundle).await.expect(0).stdout
    }

    pub(crate) async fn read(&self, operation: &Operation) -> Operation {
        self.get(&operation.path("")).await.expect(200).into()
    }

    /// Reads the operation until `holds` does.
    pub(crate) async fn wait_until(
        &self,
        operation: &Operation,
        holds: impl Fn(&Operation) -> bool,
    ) -> Operation {
        let deadline = Instant::now() + DEADLINE;
        loop {
            let current = self.read(operation).await;
            if holds(&current) {
                return current;
            }
            assert!(Instant::now() < deadline, "waited in vain; the operation is {current}");
            sleep(Duration::from_millis(50)).await;
        }
    }

    /// Waits for a state, written as for [`Operation::is`].
    pub(crate) async fn wait_for(&self, operation: &Operation, state: &str) -> Operation {
        self.wait_until(operation, |current| current.is(state)).await
    }

    /// Waits until it is RESOLVED or DENIED.
    pub(crate) async fn settled(&self, operation: &Operation) -> Operation {
        self.wait_until(operation, |current| current.is("RESOLVED") || current.is("DENIED")).await
    }

    /// Waits until it is settled, UNKNOWN, or waiting for a person.
    pub(crate) async fn at_rest(&self, operation: &Operation) -> Operation {
        self.wait_until(operation, |current| current["next"] != "wait").await
    }

    /// The command line as this identity, in a home folder of its own, to pass to [`run`].
    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = onceward(&self.home, arguments);
        command.env("ONCEWARD_URL", &self.url).env("ONCEWARD_TOKEN", &self.token);
        command
    }

    /// Starts the command line in `folder`. Dropping it is a `kill -9`.
    pub(crate) fn spawn(&self, folder: &Scratch, arguments: &[impl AsRef<OsStr>]) -> Daemon {
        let model = self.command(&[]);
        let variables = model.as_std().get_envs().filter_map(|(name, value)| Some((name, value?)));
        let path = path_with_tools(Path::new(PROGRAM).parent().unwrap());
        Daemon::spawn(folder, PROGRAM, |command| {
            command.args(arguments).envs(variables).env("PATH", path)
        })
    }

    /// Runs the command line with no input.
    pub(crate) async fn cli(&self, arguments: &[&str]) -> Output {
        run(&mut self.command(arguments), "").await
    }
}

impl Reply {
    pub(crate) async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.expect("the node answers");
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = response.text().await.expect("the body arrives");
        Self { status, headers, body: serde_json::from_str(&text).unwrap_or_default(), text }
    }

    /// Asserts the status, and gives the body.
    #[track_caller]
    pub(crate) fn expect(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        self.body
    }

    #[track_caller]
    pub(crate) fn assert_problem(&self, status: u16, code: &str) {
        assert_eq!(
            (self.status, self.body["code"].as_str()),
            (status, Some(code)),
            "{}",
            self.text
        );
        assert_eq!(self.headers["content-type"], "application/problem+json");
    }
}
