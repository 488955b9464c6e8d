//! Programs and folders that cannot outlive the test process.
//!
//! Statics are never dropped and SIGKILL runs no destructor, so cleaning up is left to small
//! shells. Each waits for the end of a pipe, which the kernel closes however the test ends.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::{env, io};

use parking_lot::Mutex;

use crate::{eventually, unique};

/// Removes the folder `$0` once every holder of its input has gone.
const JANITOR: &str = r#"read -r _; rm -rf -- "$0""#;

/// Becomes the program `$@`, leaving a watcher that sends the signal `$0` to their process group
/// when its input ends. The program holds the janitor's pipe as descriptor 4, so that its folder
/// is not removed under it.
const SUPERVISOR: &str = r#"
    exec 3<&0 4>&1 </dev/null >&2
    { read -r _ <&3; kill -s "$0" 0; } &
    exec "$@" 3<&-
"#;

/// A temporary folder, removed when its last clone and its last [`Daemon`] have gone.
#[derive(Clone)]
pub struct Scratch(Arc<Folder>);

struct Folder {
    path: PathBuf,
    janitor: Supervised,
}

impl Scratch {
    pub fn create() -> Self {
        Self::create_in(&env::temp_dir(), "onceward-test-")
    }

    pub(crate) fn create_in(parent: &Path, prefix: &str) -> Self {
        let path = tempfile::Builder::new()
            .prefix(prefix)
            .permissions(fs::Permissions::from_mode(0o700))
            .tempdir_in(parent)
            .expect("the temporary folder is writable")
            .keep();
        let janitor =
            Supervised::spawn(shell(JANITOR, &path).stdout(Stdio::null()).stderr(Stdio::null()));
        Self(Arc::new(Folder { path, janitor }))
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// Writes a file in this folder, and returns its path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        write_file(&path, contents.as_ref());
        path
    }

    fn janitor_pipe(&self) -> Stdio {
        let pipe = self.0.janitor.0.stdin.as_ref().expect("the janitor's input is a pipe");
        pipe.as_fd().try_clone_to_owned().expect("a descriptor is free").into()
    }
}

/// A background program. Dropping this kills it and its process group with SIGKILL.
pub struct Daemon {
    process: Mutex<Supervised>,
    log: PathBuf,
    _folder: Scratch,
}

impl Daemon {
    /// Starts `program` in `folder`, which is also its `HOME`. It inherits only `PATH`;
    /// `configure` adds arguments and variables.
    pub fn spawn(
        folder: &Scratch,
        program: impl AsRef<Path>,
        configure: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Self {
        Self::spawn_stopped_by("KILL", folder, program.as_ref(), configure)
    }

    pub(crate) fn spawn_stopped_by(
        signal: &str,
        folder: &Scratch,
        program: &Path,
        configure: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Self {
        let name = program.file_name().expect("a program has a name").to_string_lossy();
        let log = folder.path().join(unique(&name)).with_added_extension("log");
        let mut command = shell(SUPERVISOR, signal);
        command
            .arg(program)
            .current_dir(folder.path())
            .env("HOME", folder.path())
            .stdout(folder.janitor_pipe())
            .stderr(File::create(&log).expect("the scratch folder is writable"));
        let process = Mutex::new(Supervised::spawn(configure(&mut command)));
        Self { process, log, _folder: folder.clone() }
    }

    /// All that the program has written to its standard output and error.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).expect("the log is readable")).into_owned()
    }

    /// Waits for `ready`, and panics with the program's log if it exits first.
    pub async fn wait_until<F: Future<Output = bool>>(
        &self,
        description: &str,
        ready: impl Fn() -> F,
    ) {
        eventually(description, async || {
            if let Some(status) = self.status() {
                panic!(
                    "waiting until {description}, the program ended ({status}):\n{}",
                    self.log()
                );
            }
            ready().await.then_some(())
        })
        .await;
    }

    pub fn id(&self) -> u32 {
        self.process.lock().0.id()
    }

    /// Sends a signal such as `TERM` to the program alone, unless it has exited.
    pub async fn signal(&self, name: &str) {
        if self.status().is_none() {
            let mut kill = shell(r#"kill -s "$0" "$1""#, name);
            kill.arg(self.id().to_string());
            run(kill).await;
        }
    }

    /// Waits for the program to exit by itself.
    pub async fn exited(&self) -> ExitStatus {
        eventually("the program exits", async || self.status()).await
    }

    fn status(&self) -> Option<ExitStatus> {
        self.process.lock().0.try_wait().expect("a child can be waited for")
    }
}

/// A shell that cleans up when its input ends, which dropping this brings about and waits for.
struct Supervised(Child);

impl Supervised {
    fn spawn(shell: &mut Command) -> Self {
        // In a group of its own, Ctrl-C does not end it before it has done its job.
        Self(shell.stdin(Stdio::piped()).process_group(0).spawn().expect("sh starts"))
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        drop(self.0.stdin.take());
        let _: io::Result<ExitStatus> = self.0.wait();
    }
}

fn shell(script: &str, zeroth_argument: impl AsRef<OsStr>) -> Command {
    let mut shell = isolated("sh");
    shell.args(["-c", script]).arg(zeroth_argument);
    shell
}

/// A command that sees none of the machine's proxies, credentials or settings.
pub(crate) fn isolated(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
    command
}

/// Runs a short command to its end, and returns its output. It must succeed.
pub(crate) async fn run(command: Command) -> Vec<u8> {
    let shown = format!("{command:?}");
    let mut command = tokio::process::Command::from(command);
    let output = command.stdin(Stdio::null()).kill_on_drop(true).output().await;
    let output = output.unwrap_or_else(|error| panic!("cannot run {shown}: {error}"));
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{shown} failed ({}):\n{complaint}", output.status);
    output.stdout
}

/// Like [`run`], for output that is text. Leaves off the last line's ending.
pub(crate) async fn run_for_text(command: Command) -> String {
    String::from_utf8_lossy(&run(command).await).trim_end_matches('\n').to_owned()
}

/// The path of something that `scripts/test` installs.
pub(crate) fn tool(path_in_tools: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools").join(path_in_tools);
    path.canonicalize()
        .unwrap_or_else(|error| panic!(".tools/{path_in_tools}: {error}; run scripts/test"))
}

/// A `PATH` that has `first`, then the Python and Node.js that `scripts/test` installs, then the usual.
pub fn path_with_tools(first: &Path) -> OsString {
    let usual = env::var_os("PATH").unwrap_or_default();
    let ours = [first.to_owned(), tool("venv/bin"), tool("node/bin")];
    env::join_paths(ours.into_iter().chain(env::split_paths(&usual)))
        .expect("no folder has a colon")
}

/// Writes a file, and any folders above it.
pub(crate) fn write_file(path: &Path, contents: &[u8]) {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, contents))
        .unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Starts a program with a child, and returns their entries in /proc.
    async fn family(folder: &Scratch) -> (Daemon, Vec<String>) {
        let script = "sleep 600 & echo /proc/$$ /proc/$!; wait";
        let daemon = Daemon::spawn(folder, "sh", |sh| sh.args(["-c", script]));
        let log =
            eventually("it reports", async || Some(daemon.log()).filter(|log| log.ends_with('\n')))
                .await;
        (daemon, log.split_whitespace().map(str::to_owned).collect())
    }

    /// A zombie, which an init that never reaps would keep, has no working folder either.
    fn is_running(entry: &str) -> bool {
        fs::read_link(format!("{entry}/cwd")).is_ok()
    }

    #[tokio::test]
    async fn dropping_ends_the_process_group_and_removes_the_folder() {
        let folder = Scratch::create();
        let path = folder.path().to_owned();
        let (daemon, entries) = family(&folder).await;

        drop(folder);
        assert!(path.exists() && entries.iter().all(|entry| is_running(entry)));

        drop(daemon);
        assert!(!path.exists());
        eventually("both end", async || entries.iter().all(|e| !is_running(e)).then_some(())).await;
    }

    #[tokio::test]
    async fn nothing_outlives_a_killed_test_process() {
        const REPORT_TO: &str = "TESTKIT_REPORT_TO";
        if let Some(report) = env::var_os(REPORT_TO) {
            let folder = Scratch::create();
            let (_daemon, entries) = family(&folder).await;
            fs::write(report, format!("{}\n{}\n", folder.path().display(), entries[1])).unwrap();
            std::future::pending::<()>().await;
        }

        let folder = Scratch::create();
        let report = folder.write("report", "");
        let victim = Daemon::spawn(&folder, env::current_exe().unwrap(), |test| {
            test.arg("nothing_outlives_a_killed_test_process").env(REPORT_TO, &report)
        });
        let read = || fs::read_to_string(&report).unwrap();
        victim.wait_until("it has started a daemon", async || read().ends_with('\n')).await;
        let report = read();
        let (its_folder, its_grandchild) = report.trim().split_once('\n').unwrap();
        assert!(Path::new(its_folder).exists() && is_running(its_grandchild));

        drop(victim);
        eventually("its daemon and folder go", async || {
            (!Path::new(its_folder).exists() && !is_running(its_grandchild)).then_some(())
        })
        .await;
    }

    #[test]
    #[should_panic(expected = "run scripts/test")]
    fn a_missing_tool_names_the_remedy() {
        tool("kubernetes/bin/absent");
    }
}
