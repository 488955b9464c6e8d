//! The operating system's boundary, around a task's process and around `confine`. Each test runs
//! as root and as an ordinary user, and looks for effects from outside the sandbox.

mod confine;
mod exec;
mod files;
mod guards;
mod network;
mod processes;
mod programs;
mod terminal;

use std::{
    fs,
    ops::Deref,
    os::unix::fs::lchown,
    path::{Path, PathBuf},
    sync::mpsc::{TryRecvError, channel},
    thread,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use serde_json::{Value, json};
use tokio::process::Command;

use super::{rig::Rig, trace::Trace};
use crate::harness::{PROGRAM, run};

const NOBODY: u32 = 65534;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum User {
    Root,
    Ordinary,
}

pub(super) struct Site {
    rig: Rig,
    pub(super) user: User,
}

/// How a shell line ended.
#[derive(Debug, serde::Deserialize)]
struct Ended {
    stdout: String,
    stderr: String,
    exit_code: i32,
}

pub(super) fn sites() -> [Site; 2] {
    [User::Root, User::Ordinary].map(|user| Site { rig: Rig::new(), user })
}

fn are_root() -> bool {
    rustix::process::geteuid().is_root()
}

impl Deref for Site {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

impl Site {
    /// `words`, run as this site's user, who is first given its files. The program is open as
    /// descriptor 9, since that user may have no way to the folder that it was built in.
    fn as_user(&self, words: &[&str]) -> Command {
        let become_user = match (self.user, are_root()) {
            (User::Root, false) => "unshare --map-root-user".to_owned(),
            (User::Ordinary, true) => {
                give_away(self.project().parent().unwrap());
                format!("setpriv --reuid {NOBODY} --regid {NOBODY} --clear-groups")
            }
            _ => String::new(),
        };
        let mut command = Command::new("sh");
        command.args(["-c", &format!(r#"exec {become_user} "$@" 9<"$0""#), PROGRAM]).args(words);
        command.current_dir(self.project()).env_clear().kill_on_drop(true);
        command
            .env("HOME", self.home())
            .env("PATH", "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin");
        command
    }

    pub(super) fn onceward(&self, arguments: &[&str]) -> Command {
        self.as_user(&[&["/proc/self/fd/9"], arguments].concat())
    }

    /// `onceward run --json`. The permits allow any program unless they say otherwise.
    fn workflow(&self, mut permits: Value, tasks: Value) -> Command {
        permits.as_object_mut().unwrap().entry("exec").or_insert(true.into());
        let workflow = json!({ "nika": "confined", "permits": permits, "tasks": tasks });
        self.write("flow.nika", format!("{workflow:#}"));
        self.onceward(&["run", "flow.nika", "--json"])
    }

    async fn run_tasks(&self, permits: Value, tasks: Value) -> Trace {
        Trace::of(&run(&mut self.workflow(permits, tasks), "").await)
    }

    async fn shell(&self, permits: Value, line: &str) -> Ended {
        self.run_tasks(permits, structured(line)).await.ended()
    }

    fn confine(&self, permits: Value, command: &[&str]) -> Command {
        self.write("permits.yaml", json!({ "permits": permits }).to_string());
        self.onceward(&[&["confine", "--permits", "permits.yaml", "--"], command].concat())
    }
}

fn give_away(path: &Path) {
    lchown(path, Some(NOBODY), Some(NOBODY)).unwrap();
    if !path.is_symlink() {
        path.read_dir().into_iter().flatten().for_each(|entry| give_away(&entry.unwrap().path()));
    }
}

/// The one task `it`, which runs `line` and succeeds however that ends.
fn structured(line: &str) -> Value {
    json!({ "it": { "exec": { "shell": line, "capture": "structured" } } })
}

impl Trace {
    #[track_caller]
    fn ended(&self) -> Ended {
        serde_json::from_value(self.output("it")).unwrap()
    }

    /// The gate and the decision of each verdict of the operating system's layer on `plane`.
    fn verdicts(&self, plane: &str) -> Vec<String> {
        let verdicts =
            self.events.iter().filter(|event| event["plane"] == plane && event["layer"] == "os");
        let word = |value: &Value| value.as_str().unwrap().to_owned();
        verdicts.map(|event| word(&event["decision"]) + " " + &word(&event["gate"])).collect()
    }
}

/// A line that prints those of `attempts` that succeed, and how many it made.
fn attempting(attempts: &[&str]) -> String {
    let attempt = |line: &&str| {
        let quoted = shlex::try_quote(line).unwrap();
        format!("if sh -c {quoted} >/dev/null; then echo {quoted}; fi; made=$((made + 1))\n")
    };
    String::from_iter(attempts.iter().map(attempt)) + "echo $made"
}

impl Site {
    /// Each attempt must fail, and not for want of its program.
    async fn assert_denied(&self, permits: Value, attempts: &[&str]) {
        let ended = self.shell(permits, &attempting(attempts)).await;
        assert_eq!(
            ended.stdout,
            format!("{}\n", attempts.len()),
            "{:?}: {}",
            self.user,
            ended.stderr
        );
        let is_broken =
            ["not found", "SyntaxError", "NameError"].iter().any(|it| ended.stderr.contains(it));
        assert!(!is_broken, "{}", ended.stderr);
    }
}

/// Until `work` is done, exchanges two names over and over, with a random pause in between.
async fn while_swapping<T>(
    [one, other]: [PathBuf; 2],
    longest_pause_micros: u64,
    work: impl Future<Output = T>,
) -> T {
    let (working, done) = channel::<()>();
    let swapper = thread::spawn(move || {
        while done.try_recv() == Err(TryRecvError::Empty) {
            renameat_with(CWD, &one, CWD, &other, RenameFlags::EXCHANGE).unwrap();
            thread::sleep(Duration::from_micros(fastrand::u64(..=longest_pause_micros)));
        }
    });
    let output = work.await;
    drop(working);
    swapper.join().unwrap();
    output
}

/// A number of seconds that no other process is sleeping for.
fn unique_seconds() -> String {
    format!("600.{}", SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_nanos())
}

/// How many processes are running `sleep` for so long.
fn sleepers(seconds: &str) -> usize {
    let lines = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .map(|entry| fs::read(entry.path().join("cmdline")));
    lines.flatten().filter(|line| *line == format!("sleep\0{seconds}\0").as_bytes()).count()
}
