//! Workflows and confinement, through the command line.

mod check;
mod confinement;
mod jq;
mod permits;
mod rig;
mod run;
mod tools;
mod trace;
