//! The variables that a child process may have.

use std::fmt;
use std::str::FromStr;

use super::{EntryError, check_entry};

/// Inherited with no grant.
pub const BASE_VARIABLES: [&str; 8] =
    ["PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "TZ", "USER", "LOGNAME"];

/// Why no child process is ever given a variable of this name, if none is.
pub fn why_withheld(name: &str) -> Option<&'static str> {
    Some(match name {
        "LD_PRELOAD"
        | "LD_LIBRARY_PATH"
        | "LD_AUDIT"
        | "GCONV_PATH"
        | "DYLD_INSERT_LIBRARIES"
        | "DYLD_LIBRARY_PATH"
        | "DYLD_FRAMEWORK_PATH"
        | "DYLD_FALLBACK_LIBRARY_PATH"
        | "DYLD_FALLBACK_FRAMEWORK_PATH" => "it chooses the code that the loader runs",
        "BASH_ENV" | "ENV" | "IFS" => "it changes what a shell runs",
        "GIT_SSH" | "GIT_SSH_COMMAND" | "GIT_EXTERNAL_DIFF" | "GIT_PAGER" | "GIT_PROXY_COMMAND"
        | "GIT_CONFIG_GLOBAL" | "GIT_CONFIG_SYSTEM" | "GIT_TEMPLATE_DIR" => {
            "it makes git run another program"
        }
        "PYTHONSTARTUP" | "PYTHONPATH" | "PERL5OPT" | "PERL5LIB" | "RUBYOPT" | "NODE_OPTIONS" => {
            "it makes an interpreter load other code"
        }
        "LESSOPEN" | "HOSTALIASES" | "TERMINFO" | "TERMINFO_DIRS" | "TERMCAP" => {
            "it points a program at commands or tables of the caller's choosing"
        }
        // `A=B` with the value `C` would reach the child as `A` with the value `B=C`.
        _ if name.is_empty() || name.contains(['=', '\0']) => "it is not a variable's name",
        _ => return None,
    })
}

/// An entry of `env`: an exact name that is not withheld.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VariableName(String);

impl VariableName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for VariableName {
    type Err = EntryError;

    fn from_str(name: &str) -> Result<Self, EntryError> {
        check_entry(name)?;
        if name.starts_with(|first: char| first.is_ascii_digit())
            || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        {
            return Err(EntryError::NotAName);
        }
        why_withheld(name).map_or(Ok(Self(name.to_owned())), |why| Err(EntryError::Withheld(why)))
    }
}

impl fmt::Display for VariableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
