//! Tests a repository's connection, and reads the enrolled values.

use onceward_runtime::checkup::{Brief, Enrolled, Findings};
use tempfile::TempDir;

use super::{
    cache::Cache,
    file::{File, Place},
    program::Git,
    remote::Remote,
};

/// Matches no ref, so a push of it logs in as a writer and has nothing to send.
const NO_REFS: &str = "refs/onceward-none/*:refs/onceward-none/*";

pub(super) async fn examine(remote: &Remote, brief: &Brief<'_>, findings: &mut Findings) {
    // A running node takes the locks in its own cache for leftovers.
    let folder = match TempDir::new() {
        Ok(folder) => folder,
        Err(error) => {
            return findings
                .unchecked("connection", format!("there is no temporary folder: {error}"));
        }
    };
    let cache = Cache::new(Git { folder: folder.path().into(), remote: remote.clone() });
    if let Err(why) = cache.advertised("refs/heads/main").await {
        return findings.failed("connection", why.message);
    }
    findings.passed("connection", "the repository lists its branches");

    if brief.enrolled.iter().any(|enrolled| !enrolled.enrollment.shadow) {
        match cache.git.call(&["push", "--dry-run", "--", &remote.url, NO_REFS]).stdout().await {
            Ok(_) => findings.passed("rights", "the remote lets this credential begin a push"),
            Err(error) => findings.failed("rights", format!("a push cannot begin: {error}")),
        }
        findings.unchecked(
            "rights",
            "branch protection, hooks and `appendOnly`, since nothing was pushed",
        );
    }
    for enrolled in &brief.enrolled {
        read_targets(&cache, enrolled, findings).await;
    }
}

async fn read_targets(cache: &Cache, enrolled: &Enrolled<'_>, findings: &mut Findings) {
    let mut reads = Vec::new();
    for target in enrolled.targets(findings) {
        let place = Place::of(&target);
        if [place.branch, place.path, place.pointer].contains(&"*") {
            let detail = format!("{}: `*` names no one value to read", enrolled.name);
            return findings.unchecked("targets", detail);
        }
        reads.push(File::read(cache, &place).await.map(drop).map_err(|why| why.message));
    }
    findings.targets(enrolled.name, reads);
}
