//! Instants and lengths of time, to the millisecond.

use std::{fmt, ops, str::FromStr, time::Duration};

use serde::{Deserialize, Serialize, Serializer};
use utoipa::ToSchema;

/// An instant, written as RFC 3339.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(value_type = String, format = DateTime)]
pub struct Time(i64);

impl Time {
    pub const fn from_unix_millis(millis: i64) -> Self {
        Self(millis)
    }

    pub const fn unix_millis(self) -> i64 {
        self.0
    }

    /// Zero if `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Span {
        Span(self.0.saturating_sub(earlier.0).max(0))
    }
}

impl ops::Add<Span> for Time {
    type Output = Self;

    fn add(self, span: Span) -> Self {
        Self(self.0.saturating_add(span.0))
    }
}

impl ops::Sub<Span> for Time {
    type Output = Self;

    fn sub(self, span: Span) -> Self {
        Self(self.0.saturating_sub(span.0))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let instant = jiff::Timestamp::from_millisecond(self.0).unwrap_or(jiff::Timestamp::MAX);
        write!(f, "{instant:.3}")
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl From<Time> for String {
    fn from(time: Time) -> Self {
        time.to_string()
    }
}

impl TryFrom<String> for Time {
    type Error = jiff::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(|instant: jiff::Timestamp| Self(instant.as_millisecond()))
    }
}

/// A length of time, written like `90s`, `15m` or `1h`.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Deserialize, Serialize, ToSchema)]
#[serde(into = "String", try_from = "String")]
#[schema(value_type = String, example = "15m")]
pub struct Span(i64);

impl Span {
    pub(crate) const LONGEST: Self = Self::hours(10 * 366 * 24);

    pub const fn millis(millis: i64) -> Self {
        Self(millis)
    }

    pub const fn seconds(seconds: i64) -> Self {
        Self(seconds * 1000)
    }

    pub const fn minutes(minutes: i64) -> Self {
        Self::seconds(minutes * 60)
    }

    pub const fn hours(hours: i64) -> Self {
        Self::seconds(hours * 3600)
    }

    pub const fn duration(self) -> Duration {
        Duration::from_millis(self.0.unsigned_abs())
    }

    pub(crate) fn doubled(self, times: u64) -> Self {
        Self(self.0.saturating_mul(1 << times.min(40)))
    }

    /// How many of these it takes to cover `whole`.
    pub(crate) fn count_to_cover(self, whole: Self) -> u64 {
        whole.0.unsigned_abs().div_ceil(self.0.unsigned_abs().max(1))
    }

    /// The pause before the next look at something this old: soon at first, then ever less often.
    pub(crate) fn backoff(self, longest: Self) -> Self {
        Self((self.0 / 4).max(250)).min(longest)
    }
}

impl From<Span> for Duration {
    fn from(span: Span) -> Self {
        span.duration()
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [(3_600_000, "h"), (60_000, "m"), (1000, "s")];
        let whole = units.into_iter().find(|(millis, _)| self.0 % millis == 0);
        let (millis, unit) = whole.unwrap_or((1, "ms"));
        write!(f, "{}{unit}", self.0 / millis)
    }
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let duration = humantime::parse_duration(text)
            .map_err(|_| format!("{text:?} is not a duration such as 90s, 15m or 1h"))?;
        match i64::try_from(duration.as_millis()) {
            Ok(millis) if (1..=Self::LONGEST.0).contains(&millis) => Ok(Self(millis)),
            _ => Err(format!("the duration {text:?} must be between 1ms and 10 years")),
        }
    }
}

impl From<Span> for String {
    fn from(span: Span) -> Self {
        span.to_string()
    }
}

impl TryFrom<String> for Span {
    type Error = String;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
