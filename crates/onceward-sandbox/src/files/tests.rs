use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use secrecy::ExposeSecret;
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use super::*;
use crate::Permits;

/// A start directory, `work`, beside `private`, which no test grants.
struct Site {
    root: PathBuf,
    boundary: Boundary,
    verdicts: Mutex<Vec<Verdict>>,
    _removal: TempDir,
}

fn permits(read: &[&str], write: &[&str]) -> Permits {
    let grants = |grants: &[&str]| grants.iter().map(|grant| grant.parse().unwrap()).collect();
    Permits { read: grants(read), write: grants(write), ..Permits::default() }
}

impl Witness for Site {
    fn record(&self, verdict: &Verdict) -> io::Result<()> {
        self.verdicts.lock().push(verdict.clone());
        Ok(())
    }
}

impl Site {
    fn new(read: &[&str], write: &[&str]) -> Self {
        let removal = TempDir::new().unwrap();
        let root = removal.path().canonicalize().unwrap();
        fs::create_dir(root.join("work")).unwrap();
        let boundary = Boundary::new(permits(read, write), &root.join("work"), None).unwrap();
        let site = Self { root, boundary, verdicts: Mutex::default(), _removal: removal };
        site.put("../private/key", "private");
        site
    }

    fn files(&self) -> Files<'_> {
        Files::new(&self.boundary, self)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.join("work").join(name)
    }

    fn prepared(&self, name: &str) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn put(&self, name: &str, content: &str) -> &Self {
        fs::write(self.prepared(name), content).unwrap();
        self
    }

    fn link(&self, name: &str, target: impl AsRef<Path>) -> &Self {
        symlink(target, self.prepared(name)).unwrap();
        self
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn names(&self, directory: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(directory)).unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn write(&self, path: &str) -> Result<(), FileError> {
        self.files().write(path, b"new", Existing::Replace)
    }

    fn glob(&self, pattern: &str) -> Result<Vec<String>, FileError> {
        let (pattern, stop) = (&pattern.parse().unwrap(), &CancellationToken::new());
        let found = self.files().glob(&Search { pattern, skip: &|_| false, stop })?;
        let mut found: Vec<_> = found.iter().map(ToString::to_string).collect();
        found.sort();
        Ok(found)
    }
}

#[track_caller]
fn refusal<T: std::fmt::Debug>(result: Result<T, FileError>) -> String {
    match result {
        Err(FileError::Sink(SinkError::Refused(refusal))) if refusal.code() == "NIKA-SEC-004" => {
            refusal.why
        }
        other => panic!("not refused: {other:?}"),
    }
}

#[test]
fn a_refused_write_leaves_no_file_and_no_directory() {
    let site = Site::new(&[], &["out/*.md"]);
    refusal(site.write("out/sub/a.sh"));
    refusal(site.write("out/../a.md"));
    assert_eq!(site.names("."), [""; 0]);

    site.write("out/a.md").unwrap();
    assert_eq!(site.names("out"), ["a.md"]);
    refusal(site.files().read("out/a.md"));
}

#[test]
fn nothing_happens_if_the_verdict_cannot_be_recorded() {
    let site = Site::new(&[], &["**"]);
    let broken = |_: &Verdict| Err(io::Error::other("the disk is full"));
    let result = Files::new(&site.boundary, &broken).write("a/b", b"", Existing::Replace);
    assert!(matches!(result, Err(FileError::Sink(SinkError::Unrecorded(_)))));
    assert_eq!(site.names("."), [""; 0]);
}

#[test]
fn a_link_that_leaves_the_grants_is_refused_with_both_paths() {
    let site = Site::new(&["data/**"], &["data/**"]);
    site.link("data/file", "../../private/key")
        .link("data/directory", site.root.join("private"))
        .link("data/dangling", "../../private/absent/file")
        .link("data/chain", "file");
    for path in
        ["data/file", "data/directory/key", "data/directory/absent", "data/dangling", "data/chain"]
    {
        refusal(site.files().read(path));
        refusal(site.write(path));
        let Verdict { gate, why, .. } = site.verdicts.lock().pop().unwrap();
        assert_eq!(gate, PATH_MISMATCH);
        assert!(
            why.contains(path) && why.contains(site.root.join("private").to_str().unwrap()),
            "{why}"
        );
    }
    refusal(site.files().remove("data/directory/key"));
    refusal(site.glob("data/directory/*"));
    assert_eq!(site.glob("data/**").unwrap(), [""; 0]);
    assert_eq!(site.names("../private"), ["key"]);
    assert_eq!(site.text("../private/key"), "private");
}

#[test]
fn a_link_that_stays_inside_the_grants_is_followed() {
    let site = Site::new(&["data/*.csv", "old/**"], &["data/*.csv"]);
    site.put("data/1.csv", "one").put("old/0.csv", "zero").put("data/key.pem", "key");
    site.link("data/latest.csv", "1.csv")
        .link("data/first.csv", site.path("old/0.csv"))
        .link("data/key.csv", "key.pem")
        .link("data/loop.csv", "loop.csv");

    assert_eq!(site.files().read("data/first.csv").unwrap(), b"zero");
    refusal(site.write("data/first.csv"));
    refusal(site.files().read("data/key.csv"));
    assert!(site.files().read("data/loop.csv").unwrap_err().to_string().contains("symbolic links"));
    assert_eq!(
        site.glob("data/*.csv").unwrap(),
        ["./data/1.csv", "./data/first.csv", "./data/latest.csv"]
    );

    site.write("data/latest.csv").unwrap();
    assert_eq!(site.text("data/1.csv"), "new");
    site.files().remove("data/latest.csv").unwrap();
    assert!(site.path("data/1.csv").exists() && !site.path("data/latest.csv").is_symlink());
}

#[test]
fn a_link_is_tolerated_above_the_grant_but_not_at_its_last_name() {
    let site = Site::new(&["checkout/src/**", "data/**", "note"], &[]);
    site.put("../real/src/a", "a").link("checkout", "../real");
    site.link("data", "../private").link("note", "../private/key");

    assert_eq!(site.files().read("checkout/src/a").unwrap(), b"a");
    assert!(site.verdicts.lock().pop().unwrap().why.contains("real/src/a"));
    assert_eq!(site.glob("checkout/src/*").unwrap(), ["./checkout/src/a"]);
    refusal(site.files().read("data/key"));
    refusal(site.files().read("note"));
}

#[test]
fn a_link_above_the_grant_is_refused_if_the_workflow_could_have_made_it() {
    let site = Site::new(&["ws/door/key", "current/key"], &["ws/**"]);
    site.link("ws/door", "../../private").link("current", "ws/door");
    refusal(site.files().read("ws/door/key"));
    refusal(site.files().read("current/key"));
}

#[test]
fn a_link_is_tolerated_only_for_the_grant_that_it_is_above() {
    let site = Site::new(&["**", "door/logs/*.txt"], &[]);
    site.put("../real/logs/a.txt", "").put("../real/logs/key", "").link("door", "../real");
    assert_eq!(site.glob("door/logs/*.txt").unwrap(), ["./door/logs/a.txt"]);
    refusal(site.files().read("door/logs/key"));
}

#[test]
fn a_child_workflow_cannot_tolerate_a_link_that_its_caller_would_not() {
    let site = Site::new(&["**"], &[]);
    site.link("door", "../private");
    let child = site.boundary.narrowed(permits(&["door/key"], &[]));
    refusal(Files::new(&child, &site).read("door/key"));
    refusal(Files::new(&child, &site).hold(Access::Read, &"door/key".parse().unwrap()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_link_swapped_in_a_loop_never_leads_outside() {
    use rustix::fs::{CWD, RenameFlags, renameat_with};

    let site = Site::new(&["data/**"], &["data/**"]);
    site.put("data/directory/key", "public").link("data/other-directory", "../../private");
    site.put("data/file", "public").link("data/other-file", "../../private/key");
    let (is_done, mut served, mut refused) = (AtomicBool::new(false), 0, 0);
    let mut leaked = false;
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for name in ["directory", "file"]
                .iter()
                .cycle()
                .take_while(|_| !is_done.load(Ordering::Relaxed))
            {
                let [one, other] = ["", "other-"].map(|it| site.path(&format!("data/{it}{name}")));
                renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE).unwrap();
            }
        });
        for round in 0..1_000_000 {
            match site.files().read(["data/directory/key", "data/file"][round % 2]) {
                Ok(content) => (served, leaked) = (served + 1, leaked || content != b"public"),
                Err(error) => refused += usize::from(error.kind().is_none()),
            }
            if round % 64 == 0 {
                _ = site.write("data/directory/made");
            }
            if served.min(refused) > 2000 {
                break;
            }
        }
        is_done.store(true, Ordering::Relaxed);
    });
    assert!(!leaked && served.min(refused) > 2000, "{leaked} {served} {refused}");
    assert_eq!(site.names("../private"), ["key"]);
}

#[test]
fn a_replaced_file_keeps_its_mode_and_spares_its_other_names() {
    let site = Site::new(&[], &["*"]);
    fs::hard_link(site.path("../private/key"), site.path("a")).unwrap();
    fs::set_permissions(site.path("a"), fs::Permissions::from_mode(0o4750)).unwrap();

    let kept = site.files().write("a", b"new", Existing::Keep).unwrap_err();
    assert_eq!(kept.kind(), Some(io::ErrorKind::AlreadyExists));
    site.write("a").unwrap();
    site.files().write("b", b"new", Existing::Keep).unwrap();

    assert_eq!(site.path("a").metadata().unwrap().mode() & 0o7777, 0o750);
    assert_eq!(
        [site.text("a"), site.text("b"), site.text("../private/key")],
        ["new", "new", "private"]
    );
    assert_eq!(site.names("."), ["a", "b"]);
}

#[test]
fn a_failed_write_takes_back_the_directories_that_it_made() {
    let site = Site::new(&[], &["**"]);
    site.write(&format!("a/b/{}", "x".repeat(300))).unwrap_err();
    assert_eq!(site.names("."), [""; 0]);
}

#[test]
fn parallel_edits_all_count() {
    let site = Site::new(&["a"], &["a"]);
    site.put("a", "");
    let append = |content: Vec<u8>| Ok::<_, ()>([content, b"x".into()].concat());
    std::thread::scope(|scope| {
        (0..8).for_each(|_| drop(scope.spawn(|| site.files().edit("a", append).unwrap())));
    });
    assert_eq!(site.text("a"), "xxxxxxxx");
}

#[cfg(target_os = "linux")]
#[test]
fn a_fifo_or_a_device_is_an_error_and_not_a_wait() {
    use rustix::fs::{CWD, Mode, mkfifoat};

    let site = Site::new(&["**", "/dev/zero"], &["**"]);
    mkfifoat(CWD, site.path("pipe"), Mode::RWXU).unwrap();
    assert!(site.files().read("pipe").unwrap_err().to_string().contains("a FIFO"));
    assert!(site.write("pipe").unwrap_err().to_string().contains("a FIFO"));
    assert!(site.files().read("/dev/zero").unwrap_err().to_string().contains("a device"));
    assert!(read_secret(&site.boundary, "pipe").is_err());
    assert_eq!(site.glob("*").unwrap(), [""; 0]);
}

#[test]
fn a_file_past_the_limit_is_neither_read_nor_written() {
    let site = Site::new(&["*"], &["*"]);
    File::create(site.path("big")).unwrap().set_len(MAX_FILE_BYTES as u64 + 1).unwrap();
    let too_large = Some(io::ErrorKind::FileTooLarge);
    assert_eq!(site.files().read("big").unwrap_err().kind(), too_large);
    let content = vec![0; MAX_FILE_BYTES + 1];
    assert_eq!(site.files().write("a", &content, Existing::Replace).unwrap_err().kind(), too_large);
}

#[test]
fn no_grant_lets_a_workflow_change_a_trace() {
    let site = Site::new(&["**"], &["**", "/**"]);
    site.put(".nika/traces/a", "trace").link("alias", ".nika/traces");
    let absolute = site.path(".nika/traces/a");
    for path in
        [".nika/traces/a", ".nika/mcp.json", "alias/a", "sub/.nika/a", absolute.to_str().unwrap()]
    {
        assert!(refusal(site.write(path)).contains("no grant"));
        refusal(site.files().remove(path));
    }
    assert_eq!(site.files().read(".nika/traces/a").unwrap(), b"trace");
    assert_eq!(site.glob("**").unwrap(), [""; 0]);
    assert_eq!(site.glob(".nika/*/*").unwrap(), ["./.nika/traces/a"]);
}

#[cfg(target_os = "linux")]
#[test]
fn no_grant_opens_the_environment_of_the_engine() {
    refusal(Site::new(&["/**"], &[]).files().read("/proc/self/environ"));
}

#[test]
fn a_search_finds_only_what_may_be_read() {
    let site = Site::new(&["logs", "logs/*.txt", "bare"], &[]);
    site.put("logs/b.txt", "").put("logs/a.txt", "").put("logs/key", "").put("bare/a", "");
    let scan = |path| {
        let mut seen = Vec::new();
        let visit = |at: &Location, _| {
            seen.push(at.to_string());
            Ok(())
        };
        site.files().scan(path, &CancellationToken::new(), visit).map(|()| seen)
    };
    assert_eq!(scan("logs").unwrap(), ["./logs/a.txt", "./logs/b.txt"]);
    assert_eq!(site.glob("logs/**").unwrap(), ["./logs/a.txt", "./logs/b.txt"]);
    refusal(scan("bare"));
    refusal(site.glob("*"));
}

#[test]
fn a_secret_reads_the_same_however_it_was_saved() {
    let site = Site::new(&[], &[]);
    for saved in ["hunter 2", "hunter 2\n", "\u{feff}hunter 2\r\n"] {
        site.put("token", saved);
        assert_eq!(read_secret(&site.boundary, "token").unwrap().expose_secret(), "hunter 2");
    }
}
