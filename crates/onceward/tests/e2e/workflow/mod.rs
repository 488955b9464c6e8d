//! Workflows and confinement, through the command line.

mod check;
mod jq;
mod permits;
mod confinement;
mod rig;
mod run;
