//! The patterns of `nika:glob`. Beyond a grant's `*` and `**` they have `?`, `[a-z]` and `{a,b}`.

use onceward_sandbox::Boundary;
use onceward_sandbox::permits::{Location, PathGlob};
use regex::Regex;

const SPECIAL: [char; 4] = ['*', '?', '[', '{'];

pub(crate) struct Pattern {
    /// What is judged and walked: the pattern, with a `*` for each wildcard that a grant lacks.
    pub(crate) widened: PathGlob,
    /// Over the names beneath the prefix, each ended by `/`.
    exact: Regex,
}

/// One name of a pattern.
#[derive(Default)]
struct Name {
    widened: String,
    exact: String,
}

impl Pattern {
    pub(crate) fn new(boundary: &Boundary, text: &str) -> Result<Self, String> {
        let bad = |why: &dyn std::fmt::Display| format!("{text:?} is not a pattern: {why}");
        let location = Location::parse(text);
        let wild = location.names().iter().skip_while(|name| !name.contains(SPECIAL));
        let exact: Result<String, _> =
            wild.map(|name| Name::read(name).map(|it| it.exact)).collect();
        let exact = Regex::new(&format!("^{}$", exact.map_err(|why| bad(&why))?));
        Ok(Self {
            widened: boundary.locate_glob(widen(text).parse().map_err(|why| bad(&why))?),
            exact: exact.map_err(|_| bad(&"a `[..]` in it is empty or runs backwards"))?,
        })
    }

    pub(crate) fn matches(&self, location: &Location) -> bool {
        location.beneath(self.widened.prefix()).is_some_and(|names| self.matches_names(names))
    }

    pub(crate) fn matches_names(&self, names: &[String]) -> bool {
        self.exact.is_match(&names.iter().flat_map(|name| [name, "/"]).collect::<String>())
    }
}

/// The narrowest grant that covers `pattern`. A name that is malformed stays as it is.
pub(crate) fn widen(pattern: &str) -> String {
    let name = |name: &str| Name::read(name).map_or_else(|_| name.to_owned(), |it| it.widened);
    pattern.split('/').map(name).collect::<Vec<_>>().join("/")
}

impl Name {
    fn read(text: &str) -> Result<Self, &'static str> {
        if text == "**" {
            return Ok(Self { widened: text.into(), exact: "(?:[^/]+/)*".into() });
        }
        if text == "${HOME}" {
            return Ok(Self { widened: text.into(), exact: regex::escape(text) + "/" });
        }
        let mut name = Self::piece(text)?;
        name.exact.push('/');
        Ok(name)
    }

    fn piece(text: &str) -> Result<Self, &'static str> {
        let (mut name, mut rest) = (Self::default(), text.chars());
        while let Some(character) = rest.next() {
            let mut until = |end, unclosed| {
                let (inside, after) = rest.as_str().split_once(end).ok_or(unclosed)?;
                rest = after.chars();
                Ok::<_, &'static str>(inside)
            };
            name.exact.push_str(&match character {
                '*' => "[^/]*".to_owned(),
                '?' => "[^/]".to_owned(),
                '[' => class(until(']', "a `[` has no `]` in its name")?),
                '{' => {
                    let choices = until('}', "a `{` has no `}` in its name")?.split(',');
                    let choices = choices.map(|choice| Self::piece(choice).map(|it| it.exact));
                    format!("(?:{})", choices.collect::<Result<Vec<_>, _>>()?.join("|"))
                }
                literal => regex::escape(&literal.to_string()),
            });
            if !SPECIAL.contains(&character) {
                name.widened.push(character);
            } else if !name.widened.ends_with('*') {
                name.widened.push('*');
            }
        }
        Ok(name)
    }
}

fn class(inside: &str) -> String {
    let (opening, members) =
        inside.strip_prefix(['!', '^']).map_or(("[", inside), |it| ("[^/", it));
    format!("{opening}{}]", members.split('-').map(regex::escape).collect::<Vec<_>>().join("-"))
}
