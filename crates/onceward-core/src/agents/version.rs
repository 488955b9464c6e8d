//! Versions, and the ranges that people write.

use semver::{Version, VersionReq};

use super::invalid;
use crate::Reason;

const MAX_BYTES: usize = 128;

/// Build metadata is refused, since two versions that differ only in it have no order.
pub fn check(version: &str) -> Result<(), Reason> {
    let parsed = Version::parse(version).ok().filter(|_| version.len() <= MAX_BYTES);
    let rule = "expected a SemVer version such as 1.4.0 or 2.0.0-rc.1, with no `+` part";
    parsed.filter(|it| it.build.is_empty()).map(drop).ok_or_else(|| invalid("version", rule))
}

/// As npm reads it: `1.2.3` is that version alone, where Cargo would take it for `^1.2.3`.
pub(super) struct Range(Vec<VersionReq>);

impl Range {
    pub(super) fn parse(text: &str) -> Result<Self, Reason> {
        let alternatives = text.split("||").map(|one| VersionReq::parse(&for_cargo(one)).ok());
        let all = alternatives.collect::<Option<_>>().filter(|_| text.len() <= MAX_BYTES);
        let rule = "expected a version or a range, such as 1.4.0, ^1.4, 1.x or >=1.2 <2";
        all.map(Self).ok_or_else(|| invalid("version", rule))
    }

    /// The highest of `versions` that is in the range.
    pub(super) fn highest<'a>(&self, versions: impl Iterator<Item = &'a str>) -> Option<&'a str> {
        let parsed = versions.filter_map(|text| Some((Version::parse(text).ok()?, text)));
        let fitting = parsed.filter(|(version, _)| self.0.iter().any(|one| one.matches(version)));
        fitting.max().map(|(_, text)| text)
    }
}

/// Separates comparators with commas, and gives each an operator.
fn for_cargo(range: &str) -> String {
    let (mut comparators, mut operator) = (Vec::new(), None);
    for word in range.split([' ', ',']).filter(|word| !word.is_empty()) {
        if word.chars().all(|c| "<>=^~".contains(c)) && operator.is_none() {
            operator = Some(word);
        } else {
            let bare = word.starts_with(|c: char| c.is_ascii_digit());
            let operator = operator.take().unwrap_or(if bare { "=" } else { "" });
            comparators.push(format!("{operator}{word}"));
        }
    }
    comparators.extend(operator.map(String::from));
    comparators.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_picks_the_highest_version_as_npm_would() {
        let versions = ["1.2.0", "1.2.3", "1.10.0", "2.0.0", "3.0.0-rc.1"];
        for (range, highest) in [
            ("1.2.0", Some("1.2.0")),
            ("1.2", Some("1.2.3")),
            ("1.x", Some("1.10.0")),
            ("^1.2.0", Some("1.10.0")),
            ("~1.2.0", Some("1.2.3")),
            (">=1.0.0 <1.10.0", Some("1.2.3")),
            (">= 1.0.0, < 2", Some("1.10.0")),
            ("1.2.0 || ^2", Some("2.0.0")),
            ("*", Some("2.0.0")),
            ("3.0.0-rc.1", Some("3.0.0-rc.1")),
            ("1.2.1", None),
        ] {
            assert_eq!(
                Range::parse(range).unwrap().highest(versions.into_iter()),
                highest,
                "{range}"
            );
        }
        for range in ["", "latest", "1.2 <", "1 ||", "1.0.0 - 2.0.0"] {
            assert!(Range::parse(range).is_err(), "{range}");
        }
    }
}
