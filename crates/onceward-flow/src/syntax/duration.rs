//! Durations such as `1h30m` and `1.5s`.

use std::time::Duration;

/// In the order that they must be written, with their lengths in nanoseconds.
const UNITS: [(&str, u128); 6] = [
    ("h", 3_600_000_000_000),
    ("m", 60_000_000_000),
    ("s", 1_000_000_000),
    ("ms", 1_000_000),
    ("us", 1_000),
    ("ns", 1),
];

/// The error is a clause that says what is wrong.
pub(crate) fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let (mut rest, mut total, mut previous) = (text, 0_u128, u128::MAX);
    while !rest.is_empty() {
        let (number, tail) = rest.split_at(rest.find(|c| !is_numeric(c)).unwrap_or(rest.len()));
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        let unit = if unit == "µs" { "us" } else { unit };
        let known = UNITS.iter().find(|(name, _)| *name == unit);
        let (_, length) = known.ok_or("each number needs a unit: h, m, s, ms, us or ns")?;
        if *length >= previous {
            return Err("the units must go from the largest to the smallest");
        }
        total += scale(number, *length).ok_or("a number is missing, malformed or too large")?;
        (rest, previous) = (tail, *length);
    }
    match u64::try_from(total) {
        Ok(0) => Err("it must be longer than zero"),
        Ok(nanoseconds) => Ok(Duration::from_nanos(nanoseconds)),
        Err(_) => Err("it is too long"),
    }
}

fn scale(number: &str, unit: u128) -> Option<u128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, "0"));
    let places = 10_u128.checked_pow(fraction.len().try_into().ok()?)?;
    let [whole, fraction] = [whole, fraction].map(|digits| digits.parse::<u64>().ok());
    Some(u128::from(whole?) * unit + u128::from(fraction?) * unit / places)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::check::testing::{cases, soup};

    #[test]
    fn parts_add_up_exactly() {
        for (text, nanoseconds) in
            [("1h30m", 5_400_000_000_000), ("0.1s", 100_000_000), ("0m1ms2µs3ns", 1_002_003)]
        {
            assert_eq!(parse_duration(text), Ok(Duration::from_nanos(nanoseconds)), "{text}");
        }
    }

    #[test]
    fn these_are_not_durations() {
        let texts =
            ["", "5", "s", "0s", "2d", "1m1h", "1s1s", "1us1µs", "1 s", "-1s", ".5s", "1.s"];
        for text in texts.into_iter().chain(["1.2.3s", "0.1ns", "9999999999h"]) {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(cases(2_000))]

        #[test]
        fn whatever_is_accepted_agrees_with_another_parser(
            text in soup(&["0", "1", "25", "9999999999", ".5", ".", "h", "m", "s", "ms", "é"], 6),
        ) {
            if let (Ok(ours), Ok(theirs)) = (parse_duration(&text), humantime::parse_duration(&text)) {
                prop_assert_eq!(ours, theirs);
            }
        }
    }
}
