//! The `exec` entry: which programs may start.

use std::fmt;

use super::Permits;
use super::blocklist::{blocked_argv, blocked_line};
use crate::verdict::{Plane, Rule, Verdict};

/// Arguments after which common programs read the next one as code.
const REENTRY_TOKENS: [&str; 6] = ["-c", "eval", "-exec", "--exec", "-execdir", "--execdir"];

/// The gate of a shell line, whose text can hold secrets.
const SHELL: &str = "/bin/sh";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Programs {
    #[default]
    None,
    /// `exec: true`: any program, and any shell line.
    Any,
    /// Compared with the command's first word as text: `git` is not `/usr/bin/git`.
    Listed(Vec<String>),
}

impl Programs {
    pub fn is_none(&self) -> bool {
        match self {
            Self::None => true,
            Self::Any => false,
            Self::Listed(programs) => programs.is_empty(),
        }
    }

    fn lists(&self, word: &str) -> bool {
        matches!(self, Self::Listed(programs) if programs.iter().any(|listed| listed == word))
    }
}

impl Permits {
    /// Judges the program alone, for a caller that cannot know the arguments yet.
    pub fn judge_program(&self, program: &str) -> Verdict {
        let grant = match self.programs {
            Programs::Any => Some("true"),
            _ => self.programs.lists(program).then_some(program),
        };
        self.conclude(Plane::Exec, program, "exec", grant)
    }

    /// Judges the program against the permits, and then the whole command against the blocklist.
    pub fn judge_argv(&self, argv: &[impl AsRef<str>]) -> Verdict {
        let program = argv.first().map_or("", AsRef::as_ref);
        unless_blocked(self.judge_program(program), blocked_argv(argv))
    }

    pub fn judge_shell(&self, line: &str) -> Verdict {
        let why = "a shell line can start any program, so only `exec: true` admits one";
        let verdict = match self.programs {
            Programs::Any => {
                Verdict::allow(Plane::Exec, SHELL, "permits.exec grants any shell line")
            }
            _ => Verdict::deny(Plane::Exec, SHELL, why),
        };
        unless_blocked(verdict, blocked_line(line))
    }

    /// Judges an argument that came from an input or a tool. Under a list of programs it may not be
    /// one that makes the program run its next argument, unless the list names that too.
    pub fn judge_untrusted_argument(&self, argument: &str) -> Verdict {
        if !REENTRY_TOKENS.contains(&argument) {
            return Verdict::allow(Plane::Taint, "argument", "the untrusted argument is only data");
        }
        if self.programs == Programs::Any || self.programs.lists(argument) {
            return Verdict::allow(
                Plane::Taint,
                argument,
                format!("permits.exec grants `{argument}`"),
            );
        }
        let why = format!("an untrusted argument is `{argument}`, which makes a program run code");
        Verdict::deny(Plane::Taint, argument, why)
    }
}

fn unless_blocked(verdict: Verdict, blocked: Option<impl fmt::Display>) -> Verdict {
    match blocked {
        Some(why) if verdict.is_allowed() => {
            Verdict { why: why.to_string(), ..verdict }.by(Rule::Blocklist)
        }
        _ => verdict,
    }
}
