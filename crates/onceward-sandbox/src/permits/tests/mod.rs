//! The matcher's rules as tables, and its algorithms against plain models.

mod boundary;
mod hosts;
mod paths;
mod programs;
mod shell;
mod tools;

use std::fmt::Debug;
use std::str::FromStr;

/// How many cases each property tries. A failure prints its seed.
const SEEDS: u64 = 4000;

fn entries<T: FromStr<Err: Debug>, C: FromIterator<T>>(entries: &[&str]) -> C {
    entries.iter().map(|entry| entry.parse().unwrap()).collect()
}

/// Up to `most` of `pieces`, joined by `separator`.
fn draw(random: &mut fastrand::Rng, pieces: &[&str], most: usize, separator: &str) -> String {
    let count = random.usize(1..=most);
    (0..count).map(|_| *random.choice(pieces).unwrap()).collect::<Vec<_>>().join(separator)
}
