//! Changes to Deployments on a real control plane, with a fault proxy in between.
//!
//! Writes are counted at the proxy and in the cluster's audit log.

mod authority;
mod baseline;
mod credentials;
mod fence;
mod gitops;
mod history;
mod kubectl;
mod outcome;
mod restart;
mod review;
mod rollback;
mod scale;
mod shop;
mod targets;
mod uncertainty;
mod workflow;

use onceward_testkit::{Answer, ControlPlane, Exchange, Fault, eventually};
use serde_json::{Value, json};

use self::shop::{Shop, image, merged};
use crate::harness::{Config, Operation, Store, on_both_stores};

const SET_IMAGE: &str = "kubernetes.deployment.set_image.v1";
const ROLLBACK_IMAGE: &str = "kubernetes.deployment.rollback_image.v1";
const SCALE: &str = "kubernetes.deployment.scale.v1";
const RESTART: &str = "kubernetes.deployment.restart.v1";
const IMAGE_POINTER: &str = "/spec/template/spec/containers/0/image";

const AWAITING: &str = "AWAITING_APPROVAL not_dispatched not_applicable none unchecked";
const COMMITTED: &str = "RESOLVED committed * consumed matched";
const ALTERED: &str = "RESOLVED committed * consumed mismatch";
const REJECTED: &str = "RESOLVED rejected not_applicable released unchecked";
const UNKNOWN: &str = "UNKNOWN unknown not_applicable reserved unchecked";

#[track_caller]
fn assert_says(operation: &Operation, words: &str) {
    assert!(says(operation, words), "expected {words:?} in the reason of {operation}");
}

fn says(operation: &Operation, words: &str) -> bool {
    operation["reason"]["message"].as_str().is_some_and(|message| message.contains(words))
}
