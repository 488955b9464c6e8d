//! What the kernel's boundary admits, which is not always what a glob says. No I/O.

use std::fmt;

use crate::permits::{Access, Location, PathGlob};

/// What every child process may read and run with no grant: programs, libraries, and the parts of
/// `/etc` that they need and that hold no secret.
pub const SYSTEM_PATHS: [&str; 33] = [
    // Not all of `/usr`, since projects are kept in such places as `/usr/src/app`.
    "/usr/bin",
    "/usr/sbin",
    "/usr/lib",
    "/usr/lib32",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/include",
    "/usr/local",
    "/usr/share",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/etc/alternatives",
    "/etc/crypto-policies",
    "/etc/group",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/etc/os-release",
    "/etc/passwd",
    "/etc/protocols",
    "/etc/services",
    "/etc/terminfo",
    "/etc/ca-certificates",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/certs",
    "/etc/pki/tls/cert.pem",
    "/etc/ssl/certs",
    "/etc/ssl/cert.pem",
    "/etc/ssl/openssl.cnf",
];

/// How a grant holds for a child process. The kernel knows files and whole directories, no globs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    /// As written.
    Exact,
    /// As written if the path is a file. If it is a directory, all that is beneath it too.
    FileOrTree(Access, Location),
    /// Wider: all that is beneath the directory before the first wildcard.
    Tree(Access, Location),
}

pub fn reach(access: Access, grant: &PathGlob) -> Reach {
    if grant.is_tree() {
        Reach::Exact
    } else if grant.is_literal() {
        Reach::FileOrTree(access, grant.prefix().clone())
    } else {
        Reach::Tree(access, grant.prefix().clone())
    }
}

/// A whole sentence, without its full stop.
impl fmt::Display for Reach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tree = |top: &Location| PathGlob::tree(top.clone());
        match self {
            Self::Exact => f.write_str("a child process is held to the grant as written"),
            Self::FileOrTree(access, path) => {
                write!(
                    f,
                    "if `{path}` is a directory, a child process can {access} `{}`",
                    tree(path)
                )
            }
            Self::Tree(access, top) => {
                write!(f, "a child process can {access} all of `{}`", tree(top))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_tree_is_held_exactly() {
        for (grant, said) in [
            ("data/**", "a child process is held to the grant as written"),
            ("data/*.csv", "a child process can read all of `./data/**`"),
            ("data/*/raw/**", "a child process can read all of `./data/**`"),
            ("*.md", "a child process can read all of `./**`"),
            ("data", "if `./data` is a directory, a child process can read `./data/**`"),
        ] {
            assert_eq!(reach(Access::Read, &grant.parse().unwrap()).to_string(), said);
        }
    }
}
