//! `onceward dev`, as a newcomer meets it.

use std::{
    env, fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use onceward_testkit::{Daemon, Scratch};
use serde_json::json;
use tokio::process::Command;

use crate::{
    console::Browser,
    harness::{Output, PROGRAM, onceward, run},
};

/// Names that a careless quoting would break.
const PROJECT: &str = "my \"agent's\" $folder";
const STATE: &str = "it's \"my\" $state \\ #1";

/// A machine with Git, but no Git identity and no `onceward` on the `PATH`.
struct Newcomer(Scratch);

impl Newcomer {
    fn new() -> Self {
        Self(Scratch::create())
    }

    fn project(&self) -> PathBuf {
        self.0.path().join(PROJECT)
    }

    fn private(&self) -> PathBuf {
        let [only] = entries(&self.0.path().join(STATE).join("onceward/dev")).try_into().unwrap();
        only
    }

    async fn start(&self) -> Daemon {
        let dev = Daemon::spawn(&self.0, PROGRAM, |dev| {
            dev.args(["dev", "--dir", PROJECT, "--listen", "127.0.0.1:0"]);
            dev.env("XDG_STATE_HOME", self.0.path().join(STATE))
        });
        dev.wait_until("it prints the tour", async || dev.log().contains("another machine")).await;
        dev
    }

    /// Pastes the printed commands into a shell, and answers yes.
    async fn follow(&self, dev: &Daemon) -> Output {
        let log = dev.log();
        let commands = Vec::from_iter(log.lines().filter_map(|line| line.strip_prefix("    ")));
        // Exit code 4 says that a proposal waits for a person.
        let script = commands.iter().map(|line| format!("{line} || [ $? = 4 ] || exit\n"));
        self.shell(&String::from_iter(script), "y\n").await
    }

    async fn shell(&self, script: &str, input: &str) -> Output {
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).current_dir(self.0.path()).env_clear();
        shell.env("HOME", self.0.path()).env("PATH", env::var_os("PATH").unwrap());
        run(shell.env("REPOSITORY", self.private().join("shop.git")), input).await.expect(0)
    }

    async fn git(&self, arguments: &str) -> String {
        self.shell(&format!("git --git-dir \"$REPOSITORY\" {arguments}"), "").await.stdout
    }

    /// Runs `onceward dev` where it must refuse, and gives its complaint.
    async fn refusal(&self) -> String {
        let mut dev =
            onceward(self.0.path(), &["dev", "--dir", PROJECT, "--listen", "127.0.0.1:0"]);
        run(&mut dev, "").await.expect(2).stderr
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[tokio::test]
async fn the_printed_commands_lead_to_verified_evidence_and_a_second_run_loses_nothing() {
    let newcomer = Newcomer::new();
    let dev = newcomer.start().await;
    let first = newcomer.git("show main:values.yaml").await;

    assert!(newcomer.follow(&dev).await.stdout.contains("Verified"));
    assert_eq!(newcomer.git("show main:values.yaml").await, first.replace("tag: v1", "tag: v2"));
    assert_eq!(newcomer.git("rev-list --count main").await, "2\n");
    let keys = fs::read(newcomer.project().join("keys.json")).unwrap();

    dev.signal("INT").await;
    assert!(dev.exited().await.success());
    let dev = newcomer.start().await;

    assert!(newcomer.follow(&dev).await.stdout.contains("Verified"));
    assert_eq!(newcomer.git("show main:values.yaml").await, first.replace("tag: v1", "tag: v3"));
    assert_eq!(fs::read(newcomer.project().join("keys.json")).unwrap(), keys);
    assert!(!dev.log().contains("WARN"), "{}", dev.log());

    let log = dev.log();
    let url = log.split_whitespace().find(|word| word.starts_with("http://")).unwrap();
    let mut list =
        onceward(&newcomer.project(), &["list", "--json", "--token-file=deployer.token"]);
    let operations = run(list.env("ONCEWARD_URL", url), "").await.expect(0).json();
    assert_eq!(operations["items"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn the_printed_link_signs_in_once_and_the_console_leads_to_verified_evidence() {
    let newcomer = Newcomer::new();
    let dev = newcomer.start().await;
    let (log, project) = (dev.log(), newcomer.project());
    let link = log.split_whitespace().find(|word| word.contains("/console#")).unwrap();
    let url = link.split_once("/console#").unwrap().0;
    let token = fs::read_to_string(project.join("deployer.token")).unwrap();

    let job = json!({ "url": url, "link": link, "tokens": { "deployer": token.trim() }, "folder": project });
    Browser::start("reviews.mts", "newcomer", job).finish().await;

    assert!(newcomer.git("show main:values.yaml").await.contains("tag: v2"));
    assert_eq!(newcomer.git("rev-list --count main").await, "2\n");
    let mut verify = onceward(&project, &["verify", "evidence.json", "--keys", "keys.json"]);
    let verdict = run(&mut verify, "").await.expect(0).stdout;
    assert!(verdict.contains("Verified") && verdict.contains("reviewer"), "{verdict}");
}

#[tokio::test]
async fn the_project_holds_no_secret_but_the_agents_own_and_none_is_printed() {
    let newcomer = Newcomer::new();
    let dev = newcomer.start().await;

    let mut files = entries(&newcomer.project());
    files.sort();
    let expected = [".gitignore", ".onceward-dev", "deployer.token", "onceward.yaml"];
    assert_eq!(files, expected.map(|name| newcomer.project().join(name)));

    let config = fs::read_to_string(newcomer.project().join("onceward.yaml")).unwrap();
    let people = ["ops.token", "reviewer.token"].map(|name| newcomer.private().join(name));
    for path in people.into_iter().chain([newcomer.project().join("deployer.token")]) {
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
        let token = fs::read_to_string(path).unwrap();
        assert!(!dev.log().contains(token.trim()) && !config.contains(token.trim()));
    }
}

#[tokio::test]
async fn rules_that_changed_between_runs_are_pointed_out() {
    let newcomer = Newcomer::new();
    drop(newcomer.start().await);
    let path = newcomer.project().join("onceward.yaml");
    let edited = fs::read_to_string(&path).unwrap().replace("approvals: 1", "approvals: 0");
    fs::write(path, edited).unwrap();

    assert!(newcomer.start().await.log().contains("have changed since the last run"));
}

#[tokio::test]
async fn a_foreign_or_half_made_folder_is_refused_and_left_alone() {
    let newcomer = Newcomer::new();
    let own = newcomer.0.write(&format!("{PROJECT}/onceward.yaml"), "mine");

    assert!(newcomer.refusal().await.contains("is not a finished starter project"));
    assert_eq!(fs::read_to_string(&own).unwrap(), "mine");
    assert_eq!(entries(&newcomer.project()), [own]);
}

#[tokio::test]
async fn a_project_without_its_private_folder_says_what_is_missing() {
    let newcomer = Newcomer::new();
    drop(newcomer.start().await);

    // This run has another state folder.
    let complaint = newcomer.refusal().await;
    assert!(complaint.contains("has lost") && complaint.contains("shop.git"), "{complaint}");
}

#[tokio::test]
async fn without_git_it_says_so_and_creates_no_project() {
    let home = Scratch::create();
    let mut dev = onceward(home.path(), &["dev", "--listen", "127.0.0.1:0"]);
    let output = run(dev.env("PATH", home.path()), "").await.expect(1);
    assert!(output.stderr.contains("install Git"), "{output:?}");
    assert!(!home.path().join("onceward-dev").exists());
}
