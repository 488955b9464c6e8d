//! Globs over tool ids, as in `permits.tools` and an agent's `tools`.

use std::fmt;
use std::str::FromStr;

use super::wildcard::{self, Element};
use super::{EntryError, check_entry};

/// One entry. `*` stops at `/` and `:`, `**` does not, and a lone `*` is every tool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolGlob {
    pattern: String,
    excludes: bool,
    tokens: Vec<Token>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Token {
    Character(char),
    Star,
    Deep,
}

impl Element<Token> for Token {
    fn repeats(&self) -> bool {
        !matches!(self, Self::Character(_))
    }

    fn takes(&self, subject: &Token) -> bool {
        match self {
            Self::Character(_) => self == subject,
            Self::Star => !matches!(subject, Self::Deep | Self::Character('/' | ':')),
            Self::Deep => true,
        }
    }
}

impl ToolGlob {
    /// Whether it began with `!`.
    pub fn excludes(&self) -> bool {
        self.excludes
    }

    /// The one id that it names, if it has no wildcard.
    pub fn literal(&self) -> Option<&str> {
        (!self.pattern.contains('*')).then_some(&self.pattern)
    }

    pub fn matches(&self, id: &str) -> bool {
        match self.literal() {
            Some(literal) => literal == id,
            None => wildcard::matches(&self.tokens, id.chars().map(Token::Character)),
        }
    }

    /// Whether it matches every id that `other` does. A `true` is always right.
    pub fn covers(&self, other: &Self) -> bool {
        wildcard::matches(&self.tokens, other.tokens.iter().copied())
    }

    /// Whether any id that begins with `prefix` can match.
    pub fn reaches(&self, prefix: &str) -> bool {
        wildcard::continues(&self.tokens, prefix.chars().map(Token::Character))
    }
}

impl FromStr for ToolGlob {
    type Err = EntryError;

    fn from_str(entry: &str) -> Result<Self, EntryError> {
        let pattern = entry.strip_prefix('!').unwrap_or(entry);
        check_entry(pattern)?;
        let mut tokens = Vec::new();
        for character in if pattern == "*" { "**" } else { pattern }.chars() {
            match (character, tokens.last_mut()) {
                ('*', Some(last @ (Token::Star | Token::Deep))) => *last = Token::Deep,
                ('*', _) => tokens.push(Token::Star),
                _ => tokens.push(Token::Character(character)),
            }
        }
        Ok(Self { pattern: pattern.to_owned(), excludes: entry.starts_with('!'), tokens })
    }
}

impl fmt::Display for ToolGlob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.excludes { "!" } else { "" }, self.pattern)
    }
}

/// A list of entries. An exclusion wins wherever it stands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolSet(Vec<ToolGlob>);

impl ToolSet {
    /// Every entry, in the order written.
    pub fn iter(&self) -> impl Iterator<Item = &ToolGlob> {
        self.0.iter()
    }

    /// The entries that are not exclusions.
    pub fn grants(&self) -> impl Iterator<Item = &ToolGlob> {
        self.iter().filter(|entry| !entry.excludes)
    }

    /// The entry that admits `id`.
    pub fn granting(&self, id: &str) -> Option<&ToolGlob> {
        let excluded = self.iter().any(|entry| entry.excludes && entry.matches(id));
        self.grants().find(|grant| !excluded && grant.matches(id))
    }

    pub fn allows(&self, id: &str) -> bool {
        self.granting(id).is_some()
    }

    /// Whether one entry covers `glob` and no exclusion removes all of it. An exclusion that removes
    /// a part is met when that tool is called.
    pub fn covers(&self, glob: &ToolGlob) -> bool {
        !self.removes(glob) && self.grants().any(|grant| grant.covers(glob))
    }

    /// Whether an exclusion removes all of `glob`.
    pub fn removes(&self, glob: &ToolGlob) -> bool {
        self.iter().any(|entry| entry.excludes && entry.covers(glob))
    }

    /// Whether it may admit some id that begins with `prefix`, such as `mcp:`.
    pub fn reaches(&self, prefix: &str) -> bool {
        let is_excluded = format!("{prefix}**").parse().is_ok_and(|all| self.removes(&all));
        !is_excluded && self.grants().any(|grant| grant.reaches(prefix) && !self.removes(grant))
    }
}

impl FromIterator<ToolGlob> for ToolSet {
    fn from_iter<I: IntoIterator<Item = ToolGlob>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}
