//! The configurations that nodes start with, each as plain facts and as compiled rules.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
};

use onceward_core::{Digest, Span, policy::PolicySource, rules::*};
use serde_json::{Value, json};
use ssh_key::{PrivateKey, private::Ed25519Keypair};

use super::targets::Kind as TargetKind;
use crate::tests::lab::from;

/// Both are configured alike, and enroll the same objects.
pub(super) const TENANTS: [&str; 2] = ["acme", "rival"];
/// All are admins.
pub(super) const PEOPLE: [&str; 3] = ["alice", "bob", CAROL];
/// She alone may break the glass, or freeze every tenant.
pub(super) const CAROL: &str = "carol";
pub(super) const DISPATCH: Dispatch =
    Dispatch { timeout: Span::millis(800), lease: Span::millis(1200) };
pub(super) const REVIEW_TTL: Span = Span::seconds(4);
pub(super) const PREPARE_TTL: Span = Span::millis(600);

/// Where there is a policy, it forbids this amount to any chain with the planner in it,
pub(super) const FORBIDDEN_AMOUNT: u64 = 3;
/// and cannot be evaluated for this one.
pub(super) const OVERFLOWING_AMOUNT: u64 = 2;
const POLICY: &str = r#"
    forbid(principal == Agent::"planner", action, resource) when { context.input.amount == 3 };
    forbid(principal, action, resource)
    when { context.input.amount == 2 && context.input.amount * 9223372036854775807 < 0 };"#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Edition {
    pub(super) number: usize,
    /// The least amounts that take one approval, and two.
    review_from: [u64; 2],
    pub(super) approvers: &'static [&'static str],
    pub(super) agents: &'static [&'static str],
    /// The robot's standing grant: so many commits in so many milliseconds.
    standing: Option<(u64, i64)>,
    pub(super) has_policy: bool,
}

const USUAL: Edition = Edition {
    number: 0,
    review_from: [7, 9],
    approvers: &PEOPLE,
    agents: &["planner", "helper", "robot"],
    standing: Some((1, 700)),
    has_policy: false,
};

pub(super) const STRICT: Edition = Edition {
    number: 1,
    review_from: [5, 7],
    approvers: &["alice", "bob"],
    standing: Some((2, 3000)),
    ..USUAL
};

pub(super) const EDITIONS: [Edition; 4] = [
    USUAL,
    STRICT,
    Edition { number: 2, agents: &["planner", "robot"], standing: None, ..USUAL },
    Edition { number: 3, has_policy: true, ..USUAL },
];

pub(super) fn key_of(person: &str) -> PrivateKey {
    Ed25519Keypair::from_seed(&[person.as_bytes()[0]; 32]).into()
}

impl Edition {
    pub(super) fn approvals_for(&self, amount: u64) -> usize {
        self.review_from.iter().filter(|least| amount >= **least).count()
    }

    pub(super) fn registers(&self, name: &str) -> bool {
        PEOPLE.iter().chain(self.agents).any(|known| *known == name)
    }

    pub(super) fn rules(&self) -> Arc<Rules> {
        static COMPILED: LazyLock<[Arc<Rules>; 4]> = LazyLock::new(|| {
            EDITIONS.map(|edition| {
                let tenants = TENANTS.map(|name| (name.into(), edition.tenant())).into();
                let digest = Digest::of_bytes(edition.number.to_be_bytes());
                Arc::new(Rules { digest, dispatch: DISPATCH, tenants })
            })
        });
        COMPILED[self.number].clone()
    }

    fn tenant(&self) -> Tenant {
        let rule =
            |(count, min)| from(json!({ "when": { "amount": { "min": min } }, "count": count }));
        let enrollment = Enrollment {
            owner: "alice".into(),
            scope: from(json!({
                "operations": TargetKind::ALL.map(TargetKind::operation),
                "target": { "site": "main", "object": "*" }, "allow": {}, "compensates": "own",
            })),
            approvals: Approvals::When((1..).zip(self.review_from).map(rule).collect()),
            approvers: None,
            review_ttl: REVIEW_TTL,
            staging: StagingRule { required: false, ttl: PREPARE_TTL },
            shadow: false,
            observe_for: Span::millis(200),
            repeat_window: Enrollment::REPEAT_WINDOW,
            spends: BTreeMap::new(),
            assumptions: Vec::new(),
            options: Value::Null,
        };
        let types = OperationTypes::compile(TargetKind::ALL.map(TargetKind::declaration)).unwrap();
        let (enrollments, connections) = ([("all".into(), enrollment)], [("main".into(), "fake")]);
        let tenant = Tenant::new(self.identities(), enrollments.into(), types, &connections.into());
        let policy = PolicySource { name: "fake.cedar".into(), text: POLICY.into() };
        tenant.unwrap().with_policy(Vec::from_iter(self.has_policy.then_some(policy))).unwrap()
    }

    fn identities(&self) -> BTreeMap<String, Identity> {
        let people = PEOPLE.iter().map(|name| {
            let approver = self.approvers.contains(name).then_some(Role::Approver);
            let special = (*name == CAROL).then_some([Role::BreakGlass, Role::Operator]);
            let roles = approver
                .into_iter()
                .chain([Role::Admin])
                .chain(special.into_iter().flatten())
                .collect();
            let keys = vec![key_of(name).public_key().to_openssh().unwrap().parse().unwrap()];
            (name, Identity { keys, ..Identity::new(Kind::Human, roles, None) })
        });
        let agents = self.agents.iter().map(|name| {
            let standing = self.standing.filter(|_| *name == "robot").map(|(commits, per)| {
                let limits = json!({ "commits": commits, "per": Span::millis(per) });
                ("routine".into(), from(json!({ "enrollment": "all", "limits": limits })))
            });
            let (owner, grants) = (Some("alice".into()), standing.into_iter().collect());
            (name, Identity { grants, ..Identity::new(Kind::Agent, [].into(), owner) })
        });
        people.chain(agents).map(|(name, identity)| (name.to_string(), identity)).collect()
    }
}
