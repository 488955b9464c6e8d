//! The rules, driven through an in-memory world whose clock moves only when a test says so.

mod behaviors;
mod budget;
mod canonical;
mod grants;
mod input;
mod narrowing;
mod policy;
mod review;
mod settlement;
mod ways_out;
mod world;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
