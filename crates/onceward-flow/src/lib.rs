//! The workflow language: parse, check, infer and run.

pub mod jq;
