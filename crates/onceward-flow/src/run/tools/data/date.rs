//! `nika:date`: reading, writing and moving times.

use jiff::{
    Span, Timestamp, ZonedDateTime,
    civil::DateTime,
    fmt::{strtime, temporal::Pieces},
    tz::TimeZone,
};
use serde::Deserialize;
use serde_json::Value;

use crate::run::{Args, Failure, Step, parse_args};

#[derive(Deserialize)]
struct Date {
    /// The zone of the result, and of any time that is written without an offset.
    tz: Option<String>,
    #[serde(flatten)]
    op: Op,
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase")]
enum Op {
    Now,
    Add { base: String, duration: String },
    Subtract { base: String, duration: String },
    Format { input: String, format: String },
    Parse { input: String, format: Option<String> },
    Diff { start: String, end: String, unit: Option<Unit> },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Unit {
    #[serde(alias = "ms")]
    Milliseconds = 1,
    #[serde(alias = "s")]
    Seconds = 1000,
    #[serde(alias = "m")]
    Minutes = 60_000,
    #[serde(alias = "h")]
    Hours = 3_600_000,
    #[serde(alias = "d")]
    Days = 86_400_000,
    #[serde(alias = "w")]
    Weeks = 604_800_000,
}

pub(crate) async fn date(step: &Step, args: Args) -> Result<Value, Failure> {
    evaluate(step, parse_args("nika:date", args)?).map_err(|why| Failure::builtin("date", 1, why))
}

fn evaluate(step: &Step, Date { tz, op }: Date) -> Result<Value, jiff::Error> {
    let zone = tz.as_deref().map(TimeZone::get).transpose()?;
    let read = |text: &str| read(text, zone.as_ref());
    Ok(match op {
        Op::Now => {
            written(&Timestamp::try_from(step.now())?.to_zoned_datetime(or_utc(zone.as_ref())))
        }
        Op::Add { base, duration } => {
            written(&read(&base)?.checked_add(duration.parse::<Span>()?)?)
        }
        Op::Subtract { base, duration } => {
            written(&read(&base)?.checked_sub(duration.parse::<Span>()?)?)
        }
        Op::Format { input, format } => strtime::format(format, &read(&input)?)?.into(),
        Op::Parse { input, format: None } => written(&read(&input)?),
        Op::Parse { input, format: Some(format) } => {
            let parts = strtime::parse(format, input)?;
            let time = match parts.offset().is_some() || parts.timestamp().is_some() {
                true => parts.to_timestamp()?.to_zoned_datetime(or_utc(zone.as_ref())),
                false => parts.to_datetime()?.to_zoned_datetime(or_utc(zone.as_ref()))?,
            };
            written(&time)
        }
        Op::Diff { start, end, unit } => {
            let [start, end] =
                [read(&start)?, read(&end)?].map(|at| at.timestamp().as_millisecond());
            ((end - start) / unit.unwrap_or(Unit::Seconds) as i64).into()
        }
    })
}

/// ISO 8601, in which the time and the offset are optional. Without a `zone` it keeps its offset.
fn read(text: &str, zone: Option<&TimeZone>) -> Result<ZonedDateTime, jiff::Error> {
    let Some(offset) = Pieces::parse(text)?.to_numeric_offset() else {
        return text.parse::<DateTime>()?.to_zoned_datetime(or_utc(zone));
    };
    Ok(text
        .parse::<Timestamp>()?
        .to_zoned_datetime(zone.cloned().unwrap_or(TimeZone::fixed(offset))))
}

fn or_utc(zone: Option<&TimeZone>) -> TimeZone {
    zone.cloned().unwrap_or(TimeZone::UTC)
}

fn written(time: &ZonedDateTime) -> Value {
    match time.offset().is_zero() {
        true => time.timestamp().to_string().into(),
        false => time.timestamp().display_with_offset(time.offset()).to_string().into(),
    }
}
