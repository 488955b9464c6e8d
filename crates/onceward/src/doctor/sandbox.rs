//! Reports what this host can hold a child process to.

use onceward_runtime::checkup::Findings;
use onceward_sandbox::os::{Capabilities, capabilities};

pub(super) async fn examine() -> Findings {
    let mut findings = Findings::default();
    let Capabilities { landlock_abi, moves_files, has_own_sockets } = match capabilities().await {
        Ok(found) => found,
        // The server confines nothing, so it works without.
        Err(why) => {
            let effect = "`confine`, and workflows that start a process, are refused here";
            findings.warning("confinement", format!("{why}; {effect}"));
            return findings;
        }
    };
    findings
        .passed("files", format!("held to the grants, by mounts and Landlock ABI {landlock_abi}"));
    if !moves_files {
        findings
            .warning("files", "before Linux 5.19, a child cannot move a file to another directory");
    }
    findings.passed("network", "held to the granted hosts, by a network namespace and the proxy");
    findings.passed("processes", "kept from all others, by namespaces and seccomp");
    findings.passed(
        "sockets",
        match has_own_sockets {
            true => "a child can use Unix sockets of its own, and no others",
            false => "a child can make connected pairs of Unix sockets, and no others",
        },
    );
    findings
}
