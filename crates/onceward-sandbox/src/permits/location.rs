//! A path, normalised as text.

use std::fmt;
use std::iter;
use std::path::PathBuf;

/// Where a path begins. A grant admits only paths that begin where it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Anchor {
    /// The directory that the run starts in.
    Start,
    /// `~`, `$HOME` or `${HOME}`, not yet expanded.
    Home,
    Root,
}

/// A path with no empty or `.` segment, and with `..` only at its beginning.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    anchor: Anchor,
    ups: usize,
    names: Vec<String>,
}

impl Location {
    pub fn parse(path: &str) -> Self {
        let (first, rest) = path.split_once('/').unwrap_or((path, ""));
        let (anchor, rest) = match first {
            "" if !path.is_empty() => (Anchor::Root, rest),
            "~" | "$HOME" | "${HOME}" => (Anchor::Home, rest),
            _ => (Anchor::Start, path),
        };
        Self { anchor, ups: 0, names: Vec::new() }.join(rest)
    }

    /// The location that `relative` leads to from here. A `~` or a leading `/` in it is not special.
    #[must_use]
    pub fn join(&self, relative: &str) -> Self {
        let mut joined = self.clone();
        relative.split('/').for_each(|segment| joined.step(segment));
        joined
    }

    pub fn anchor(&self) -> Anchor {
        self.anchor
    }

    /// The segments after the anchor and the `..`s.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether it is anywhere but at or beneath the start directory.
    pub fn leaves_workspace(&self) -> bool {
        self.anchor != Anchor::Start || self.ups > 0
    }

    /// The names that lead down from `ancestor` to here, if any do.
    pub fn beneath(&self, ancestor: &Self) -> Option<&[String]> {
        let same_top = (self.anchor, self.ups) == (ancestor.anchor, ancestor.ups);
        self.names.strip_prefix(ancestor.names.as_slice()).filter(|_| same_top)
    }

    /// The same, cut off after `depth` names.
    #[must_use]
    pub fn truncated(&self, depth: usize) -> Self {
        Self { names: self.names.iter().take(depth).cloned().collect(), ..*self }
    }

    /// Expands a leading `~` to `home`.
    #[must_use]
    pub fn with_home(self, home: &Self) -> Self {
        if self.anchor != Anchor::Home {
            return self;
        }
        let mut expanded = home.clone();
        self.segments().for_each(|segment| expanded.step(segment));
        expanded
    }

    /// Absolute, or relative to the start directory. An unexpanded home stays `~`.
    pub fn to_path(&self) -> PathBuf {
        self.to_string().into()
    }

    pub(super) fn step(&mut self, segment: &str) {
        match segment {
            "" | "." => {}
            ".." if self.names.pop().is_some() || self.anchor == Anchor::Root => {}
            ".." => self.ups += 1,
            name => self.names.push(name.to_owned()),
        }
    }

    fn segments(&self) -> impl Iterator<Item = &str> {
        iter::repeat_n("..", self.ups).chain(self.names.iter().map(String::as_str))
    }
}

/// A form that parses back to the same location: `./a`, `../a`, `~/a` or `/a`.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut segments = self.segments();
        f.write_str(match self.anchor {
            Anchor::Start if self.ups > 0 => segments.next().unwrap_or_default(),
            Anchor::Start => ".",
            Anchor::Home => "~",
            Anchor::Root if self.names.is_empty() => "/",
            Anchor::Root => "",
        })?;
        segments.try_for_each(|segment| write!(f, "/{segment}"))
    }
}
