//! The permits in force for one run, tied to the directories that their paths start from.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::net::IpAddr;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use url::Url;

use crate::permits::{
    self, Access, Anchor, Host, HostGrant, Location, PathGlob, Permits, Programs,
};
use crate::verdict::{Plane, SinkError, Verdict, Witness};

/// What a sink asks before an effect. Cheap to clone.
///
/// A child workflow's boundary holds its callers' blocks as well as its own, and admits only what
/// every one of them admits. Every answer here is about text: links are the file sink's concern.
#[derive(Clone, Debug)]
pub struct Boundary {
    own: Arc<Permits>,
    callers: Vec<Arc<Permits>>,
    origin: Arc<Origin>,
    guarded: Arc<[PathBuf]>,
}

#[derive(Debug)]
struct Origin {
    start: PathBuf,
    held: File,
    home: Option<PathBuf>,
}

impl Boundary {
    /// Relative paths begin at `start`, which is opened now and held. Without a `home`, which must
    /// be absolute and UTF-8, grants under `~` admit nothing.
    pub fn new(permits: Permits, start: &Path, home: Option<&Path>) -> io::Result<Self> {
        let start = start.canonicalize()?;
        let held = File::open(&start)?;
        if !held.metadata()?.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        let home = home.filter(|home| home.is_absolute() && home.to_str().is_some());
        let origin = Arc::new(Origin { start, held, home: home.map(Path::to_owned) });
        Ok(Self {
            own: origin.settle(permits),
            callers: Vec::new(),
            origin,
            guarded: Arc::default(),
        })
    }

    /// The same, but no grant makes `files` writable. Relative ones begin at the start directory.
    #[must_use]
    pub fn guarding(self, files: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { guarded: self.guarded.iter().cloned().chain(files).collect(), ..self }
    }

    /// The boundary of a child workflow whose own block is `child`.
    pub fn narrowed(&self, child: Permits) -> Self {
        Self {
            own: self.origin.settle(child),
            callers: self.callers.iter().chain([&self.own]).cloned().collect(),
            ..self.clone()
        }
    }

    /// The boundary of an MCP server, which may be any program and may also read its `code`. The
    /// blocks stay apart, since a link that any one of them could have made is suspect.
    pub(crate) fn for_server(&self, code: &[PathGlob]) -> Self {
        let widen = |block: &Arc<Permits>| {
            let read = block.read.iter().chain(code).cloned().collect();
            self.origin.settle(Permits { read, programs: Programs::Any, ..Permits::clone(block) })
        };
        Self {
            own: widen(&self.own),
            callers: self.callers.iter().map(widen).collect(),
            ..self.clone()
        }
    }

    /// The canonical path that the start directory had when it was opened.
    pub fn start(&self) -> &Path {
        &self.origin.start
    }

    pub fn start_fd(&self) -> BorrowedFd<'_> {
        self.origin.held.as_fd()
    }

    pub fn home(&self) -> Option<&Path> {
        self.origin.home.as_deref()
    }

    pub(crate) fn guarded(&self) -> &[PathBuf] {
        &self.guarded
    }

    /// Every block in force, the innermost first, with `~` expanded.
    pub fn blocks(&self) -> impl Iterator<Item = &Permits> {
        [&self.own].into_iter().chain(self.callers.iter().rev()).map(Arc::as_ref)
    }

    /// Reads a path as a user wrote it. Use the result, never the text, for the effect.
    pub fn locate(&self, path: &str) -> Location {
        let location = Location::parse(path);
        match self.origin.home() {
            Some(home) => location.with_home(&home),
            None => location,
        }
    }

    /// Reads a search pattern as a user wrote it.
    pub fn locate_glob(&self, pattern: PathGlob) -> PathGlob {
        match self.origin.home() {
            Some(home) => pattern.with_home(&home),
            None => pattern,
        }
    }

    /// Where a location from [`Self::locate`] or from a grant's prefix is, links unresolved.
    pub fn absolute(&self, location: &Location) -> PathBuf {
        self.start().join(location.to_path()).components().collect()
    }

    pub fn judge_path(&self, access: Access, location: &Location) -> Verdict {
        self.judge(|block| block.judge_path(access, location))
    }

    /// See [`Permits::judge_search`].
    pub fn judge_search(&self, pattern: &PathGlob) -> Verdict {
        self.judge(|block| block.judge_search(pattern))
    }

    /// [`Self::judge_path`] without the words, for filtering a directory walk.
    pub fn allows(&self, access: Access, location: &Location) -> bool {
        self.blocks().all(|block| block.paths(access).covering(location).is_some())
    }

    /// Whether a walk has any reason to enter `directory`.
    pub fn reaches_beneath(&self, access: Access, directory: &Location) -> bool {
        self.blocks().all(|block| block.paths(access).reaches_beneath(directory))
    }

    /// The grants to give the operating system: those that lie wholly inside every block. Where two
    /// blocks' globs only overlap, a child process gets neither.
    pub fn grants(&self, access: Access) -> Vec<&PathGlob> {
        let mut grants = Vec::new();
        for grant in self.blocks().flat_map(|block| block.paths(access).iter()) {
            if self.blocks().all(|block| block.paths(access).covers(grant))
                && !grants.contains(&grant)
            {
                grants.push(grant);
            }
        }
        grants
    }

    /// Whether a child process could be admitted to any host, and so needs a proxy.
    pub fn has_network(&self) -> bool {
        self.blocks().all(|block| !block.hosts.is_empty())
    }

    /// Whether any name or address of this machine is admitted.
    pub fn has_loopback(&self) -> bool {
        self.own.hosts.iter().any(|grant| match grant {
            HostGrant::Exactly(host) => host.is_loopback() && self.judge_host(host).is_allowed(),
            HostGrant::AnyPublic => false,
        })
    }

    /// See [`Permits::judge_url`].
    pub fn judge_url(&self, url: &Url) -> Verdict {
        self.judge(|block| block.judge_url(url))
    }

    pub fn judge_host(&self, host: &Host) -> Verdict {
        self.judge(|block| block.judge_host(host))
    }

    /// See [`Permits::judge_address`].
    pub fn judge_address(&self, host: &Host, address: IpAddr) -> Verdict {
        self.judge(|block| block.judge_address(host, address))
    }

    /// See [`Permits::judge_argv`].
    pub fn judge_argv(&self, argv: &[impl AsRef<str>]) -> Verdict {
        self.judge(|block| block.judge_argv(argv))
    }

    pub fn judge_shell(&self, line: &str) -> Verdict {
        self.judge(|block| block.judge_shell(line))
    }

    /// See [`Permits::judge_untrusted_argument`].
    pub fn judge_untrusted_argument(&self, argument: &str) -> Verdict {
        self.judge(|block| block.judge_untrusted_argument(argument))
    }

    pub fn judge_tool(&self, id: &str) -> Verdict {
        self.judge(|block| block.judge_tool(id))
    }

    /// A tool that touches nothing concerns only the file that calls it.
    pub fn judge_pure_tool(&self, id: &str) -> Verdict {
        self.own.judge_pure_tool(id)
    }

    /// The whole environment of a child process: the base names and the granted ones, as `inherited`
    /// gives them; then `own`; less the forbidden names. Values never reach the witness.
    pub fn environment(
        &self,
        inherited: impl Fn(&str) -> Option<OsString>,
        own: impl IntoIterator<Item = (String, String)>,
        witness: &dyn Witness,
    ) -> Result<BTreeMap<String, OsString>, SinkError> {
        let record = |verdict: Verdict| witness.record(&verdict).map_err(SinkError::Unrecorded);
        let inherit = |name: &str| Some((name.to_owned(), inherited(name)?));

        let mut variables: BTreeMap<_, _> =
            permits::BASE_VARIABLES.into_iter().filter_map(inherit).collect();
        for name in &self.own.env {
            let verdict = self.judge(|block| block.judge_variable(name.as_str()));
            if verdict.is_allowed() {
                variables.extend(inherit(name.as_str()));
            }
            record(verdict)?;
        }
        for (name, value) in own {
            match permits::why_withheld(&name) {
                Some(why) => {
                    record(Verdict::deny(
                        Plane::Env,
                        &name,
                        format!("{name:?} is withheld: {why}"),
                    ))?;
                }
                None => drop(variables.insert(name, value.into())),
            }
        }
        Ok(variables)
    }

    fn judge(&self, ask: impl Fn(&Permits) -> Verdict) -> Verdict {
        let own = ask(&self.own);
        if !own.is_allowed() {
            return own;
        }
        match self.callers.iter().map(|block| ask(block)).find(|verdict| !verdict.is_allowed()) {
            Some(refusal) => {
                Verdict { why: format!("in a calling workflow, {}", refusal.why), ..refusal }
            }
            None => own,
        }
    }
}

impl Origin {
    fn home(&self) -> Option<Location> {
        self.home.as_deref().and_then(Path::to_str).map(Location::parse)
    }

    /// Expands `~` in the path grants, or drops those that have it if there is no home.
    fn settle(&self, mut permits: Permits) -> Arc<Permits> {
        let home = self.home();
        for grants in [&mut permits.read, &mut permits.write] {
            let settled = grants.iter().cloned().filter_map(|grant| match &home {
                Some(home) => Some(grant.with_home(home)),
                None => (grant.prefix().anchor() != Anchor::Home).then_some(grant),
            });
            *grants = settled.collect();
        }
        Arc::new(permits)
    }
}
