//! Workflows and confinement, through the command line.

mod check;
mod jq;
mod rig;
mod run;
