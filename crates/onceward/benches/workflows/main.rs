//! What workflows cost, as ratios from one run. `scripts/bench workflows` runs it.

#![expect(clippy::expect_used, reason = "a benchmark that cannot run has no figures to give")]

mod authority;
mod checking;
mod confinement;

use std::process::ExitCode;

fn main() -> ExitCode {
    let targets_met = [checking::run(), authority::run(), confinement::run()];
    if targets_met.contains(&false) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
