//! Path globs: anchored, case-sensitive, and with `*` and `**` as their only wildcards.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use super::location::Location;
use super::wildcard::{self, Element};
use super::{EntryError, check_entry};

/// A set of paths: a literal prefix, and the segments from the first wildcard on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PathGlob {
    prefix: Location,
    rest: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Segment {
    /// `**`: any number of names.
    Deep,
    /// One name, in which `*` is any run of characters.
    Name(String),
}

/// What a segment is matched against. A glob is covered by matching it as if it were a path whose
/// wildcards only a wildcard as wide can take.
#[derive(Clone, Copy)]
enum Subject<'a> {
    Deep,
    Name(&'a str),
}

impl Element<Subject<'_>> for Segment {
    fn repeats(&self) -> bool {
        *self == Self::Deep
    }

    fn takes(&self, subject: &Subject<'_>) -> bool {
        match (self, subject) {
            (Self::Deep, _) => true,
            (Self::Name(_), Subject::Deep) => false,
            (Self::Name(pattern), Subject::Name(name)) => name_matches(pattern, name),
        }
    }
}

/// Taking each piece between two stars at its first occurrence never loses a match.
fn name_matches(pattern: &str, name: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(rest) = pieces.next().and_then(|first| name.strip_prefix(first)) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    rest.strip_suffix(last)
        .and_then(|middle| pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1)))
        .is_some()
}

fn subjects(names: &[String]) -> impl Iterator<Item = Subject<'_>> {
    names.iter().map(|name| Subject::Name(name))
}

impl PathGlob {
    /// Exactly `location`, even if it holds a `*`. Such a glob has no written form.
    pub fn exactly(location: Location) -> Self {
        Self { prefix: location, rest: Vec::new() }
    }

    /// `location` and everything beneath it.
    pub fn tree(location: Location) -> Self {
        Self { prefix: location, rest: vec![Segment::Deep] }
    }

    /// The part before the first wildcard: a directory, or the whole of a literal grant.
    pub fn prefix(&self) -> &Location {
        &self.prefix
    }

    /// Whether it names one path only.
    pub fn is_literal(&self) -> bool {
        self.rest.is_empty()
    }

    /// Whether it is its prefix and everything beneath: `dir/**`.
    pub fn is_tree(&self) -> bool {
        self.rest == [Segment::Deep]
    }

    pub fn matches(&self, location: &Location) -> bool {
        let names = location.beneath(&self.prefix);
        names.is_some_and(|names| wildcard::matches(&self.rest, subjects(names)))
    }

    /// Whether any path strictly beneath `directory` can match.
    pub fn reaches_beneath(&self, directory: &Location) -> bool {
        match directory.beneath(&self.prefix) {
            Some(names) => wildcard::continues(&self.rest, subjects(names)),
            None => self.prefix.beneath(directory).is_some(),
        }
    }

    /// Whether every path that `other` matches is matched by this. A `true` is always right; a few
    /// odd pairs, such as `*/**` and `**/*`, are the same set and still get `false`.
    pub fn covers(&self, other: &Self) -> bool {
        let rest = other.rest.iter().map(|segment| match segment {
            Segment::Deep => Subject::Deep,
            Segment::Name(pattern) => Subject::Name(pattern),
        });
        let names = other.prefix.beneath(&self.prefix);
        names.is_some_and(|names| wildcard::matches(&self.rest, subjects(names).chain(rest)))
    }

    /// Expands a leading `~` to `home`, in which a `*` is no wildcard.
    #[must_use]
    pub fn with_home(self, home: &Location) -> Self {
        Self { prefix: self.prefix.with_home(home), ..self }
    }
}

impl FromStr for PathGlob {
    type Err = EntryError;

    fn from_str(pattern: &str) -> Result<Self, EntryError> {
        check_entry(pattern)?;
        let whole = Location::parse(pattern);
        let literal = whole.names().iter().take_while(|name| !name.contains('*')).count();
        let segment = |name: &String| match name.as_str() {
            "**" => Segment::Deep,
            _ => Segment::Name(name.clone()),
        };
        let mut rest: Vec<_> = whole.names().iter().skip(literal).map(segment).collect();
        rest.dedup_by(|a, b| (&*a, &*b) == (&Segment::Deep, &Segment::Deep));
        Ok(Self { prefix: whole.truncated(literal), rest })
    }
}

impl fmt::Display for PathGlob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut whole = self.prefix.clone();
        for segment in &self.rest {
            whole.step(match segment {
                Segment::Deep => "**",
                Segment::Name(pattern) => pattern,
            });
        }
        whole.fmt(f)
    }
}

/// One side of `fs`. Grants are found by their prefixes, so a long list costs no more to ask.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PathGrants {
    grants: Vec<PathGlob>,
    by_prefix: HashMap<Location, Vec<usize>>,
    deepest_prefix: usize,
}

impl PathGrants {
    /// The grants, in the order written.
    pub fn iter(&self) -> impl Iterator<Item = &PathGlob> {
        self.grants.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.grants.is_empty()
    }

    /// The grant that matches `location`; of several, the one with the longest prefix.
    pub fn covering(&self, location: &Location) -> Option<&PathGlob> {
        self.above(location).find(|grant| grant.matches(location))
    }

    /// A grant that covers the whole of `glob`.
    pub fn enclosing(&self, glob: &PathGlob) -> Option<&PathGlob> {
        self.above(&glob.prefix).find(|grant| grant.covers(glob))
    }

    pub fn covers(&self, glob: &PathGlob) -> bool {
        self.enclosing(glob).is_some()
    }

    pub fn reaches_beneath(&self, directory: &Location) -> bool {
        self.iter().any(|grant| grant.reaches_beneath(directory))
    }

    /// The grants whose prefix is `location` or an ancestor of it, the nearest first.
    pub fn above(&self, location: &Location) -> impl Iterator<Item = &PathGlob> {
        (0..=location.names().len().min(self.deepest_prefix))
            .rev()
            .filter_map(|depth| self.by_prefix.get(&location.truncated(depth)))
            .flatten()
            .filter_map(|&index| self.grants.get(index))
    }
}

impl FromIterator<PathGlob> for PathGrants {
    fn from_iter<I: IntoIterator<Item = PathGlob>>(grants: I) -> Self {
        let mut all = Self::default();
        for (index, grant) in grants.into_iter().enumerate() {
            all.deepest_prefix = all.deepest_prefix.max(grant.prefix.names().len());
            all.by_prefix.entry(grant.prefix.clone()).or_default().push(index);
            all.grants.push(grant);
        }
        all
    }
}
