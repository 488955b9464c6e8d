//! A store and a target in memory, around the real decisions.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::{
    Code, Digest, GrantKey, OperationKey, Reads, Reason, SlotKey, Snapshot, Span, Time, Writes,
    freeze::Freeze,
    grant::{self, Charge, Grant},
    ledger::Event,
    operation::{self, *},
    policy::{PolicyError, PolicySource},
    rules::*,
    scope::Scope,
};

pub(super) const PAY: &str = "bank.pay.v1";
pub(super) const CLOSE: &str = "bank.close.v1";

pub(super) fn from<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

pub(super) fn caller(name: &str) -> Principal {
    Principal::new("acme", name)
}

pub(super) fn code<T>(answer: Result<T, Reason>) -> Option<Code> {
    answer.err().map(|reason| reason.code)
}

pub(super) fn types(behavior: Behavior) -> OperationTypes {
    let declare = |name: &str, properties| Declaration {
        name: name.into(),
        description: String::new(),
        tool_name: None,
        connection_type: "bank",
        connection_key: "bank",
        target: from(json!({ "bank": {}, "account": {} })),
        ignored_keys: &[],
        input: json!({ "type": "object", "properties": properties, "additionalProperties": false }),
        behavior,
        spends: BTreeMap::new(),
        compensation: None,
        assurance: from(json!({})),
    };
    let fields = json!({ "amount": { "type": "integer" }, "memo": {} });
    OperationTypes::compile([declare(PAY, fields), declare(CLOSE, json!({}))]).unwrap()
}

/// A tenant's configuration, for a test to edit.
#[derive(Clone)]
pub(super) struct Setup {
    pub(super) identities: BTreeMap<String, Identity>,
    pub(super) enrollment: Enrollment,
    pub(super) policy: &'static str,
    pub(super) behavior: Behavior,
}

impl Setup {
    pub(super) fn approvals(count: u8) -> Self {
        let identity = |name: &str, kind, roles: &[Role]| {
            let owner = (kind == Kind::Agent).then(|| "ops".into());
            let roles = BTreeSet::from_iter(roles.iter().copied());
            (name.into(), Identity::new(kind, roles, owner))
        };
        let identities = BTreeMap::from([
            identity("ops", Kind::Human, &[Role::Admin]),
            identity("first", Kind::Human, &[Role::Approver]),
            identity("second", Kind::Human, &[Role::Approver]),
            identity("parent", Kind::Agent, &[]),
            identity("child", Kind::Agent, &[]),
        ]);
        let scope: Scope = from(json!({
            "operations": [PAY, CLOSE], "target": { "bank": "main", "account": "*" },
            "allow": {}, "compensates": "own",
        }));
        let enrollment = Enrollment {
            owner: "ops".into(),
            scope,
            approvals: Approvals::Always(count),
            approvers: None,
            review_ttl: Span::seconds(900),
            staging: StagingRule::default(),
            shadow: false,
            observe_for: Span::seconds(600),
            repeat_window: Enrollment::REPEAT_WINDOW,
            spends: [("cents".into(), 0)].into(),
            assumptions: Vec::new(),
            options: Value::Null,
        };
        Self {
            identities,
            enrollment,
            policy: "",
            behavior: Behavior { observed: true, ..Behavior::ACTS },
        }
    }

    pub(super) fn with_policy(self, policy: &'static str) -> Self {
        Self { policy, ..self }
    }

    pub(super) fn standing(mut self, grant: Option<Value>) -> Self {
        let grants = grant.map(|grant| ("daily".into(), from(grant))).into_iter().collect();
        self.identities.get_mut("parent").unwrap().grants = grants;
        self
    }

    pub(super) fn tenant(&self) -> Result<Tenant, Box<PolicyError>> {
        let enrollments = [("accounts".into(), self.enrollment.clone())].into();
        let connections = [("main".into(), "bank")].into();
        let tenant =
            Tenant::new(self.identities.clone(), enrollments, types(self.behavior), &connections);
        let source = PolicySource { name: "test.cedar".into(), text: self.policy.into() };
        tenant.unwrap().with_policy(Vec::from_iter((!self.policy.is_empty()).then_some(source)))
    }

    fn rules(&self) -> Rules {
        let digest =
            Digest::of("test", &(&self.identities, &self.enrollment, self.policy, self.behavior));
        let tenants = [("acme".into(), self.tenant().unwrap())].into();
        Rules { digest, dispatch: Dispatch::default(), tenants }
    }
}

pub(super) struct World {
    pub(super) rules: Rules,
    pub(super) now: Time,
    pub(super) active: Option<Digest>,
    pub(super) operations: BTreeMap<Uuid, Operation>,
    pub(super) grants: BTreeMap<Uuid, Grant>,
    pub(super) events: Vec<Event>,
    /// Why the target cannot be read, if it cannot.
    pub(super) outage: Option<Code>,
    /// Part of every baseline.
    pub(super) generation: u32,
    freezes: Vec<Freeze>,
    charges: Vec<Charge>,
    slots: BTreeMap<String, Slot>,
    ids: u128,
}

impl World {
    pub(super) fn new(setup: &Setup) -> Self {
        let mut world = Self {
            rules: setup.rules(),
            now: Time::from_unix_millis(1_800_000_000_000),
            active: None,
            operations: BTreeMap::new(),
            grants: BTreeMap::new(),
            events: Vec::new(),
            outage: None,
            generation: 1,
            freezes: Vec::new(),
            charges: Vec::new(),
            slots: BTreeMap::new(),
            ids: 0,
        };
        world.configure(setup);
        world
    }

    pub(super) fn configure(&mut self, setup: &Setup) {
        self.rules = setup.rules();
        let snapshot = self.read(Reads { grants: GrantKey::Standing, ..Reads::default() });
        let id = self.new_id();
        self.write(grant::activate(&self.rules, snapshot, || id));
    }

    pub(super) fn pass(&mut self, seconds: i64) {
        self.now = self.now + Span::seconds(seconds);
    }

    pub(super) fn new_id(&mut self) -> Uuid {
        self.ids += 1;
        Uuid::from_u128(self.ids)
    }

    pub(super) fn read(&self, reads: Reads) -> Snapshot {
        let mut grants: Vec<Grant> = match reads.grants {
            GrantKey::Ids(ids) => ids.iter().map(|id| self.grants[id].clone()).collect(),
            GrantKey::HeldBy { .. } => panic!("no decision asks for this"),
            GrantKey::Standing => {
                self.grants.values().filter(|grant| grant.standing.is_some()).cloned().collect()
            }
        };
        for grant in &mut grants {
            if let Some((after, until)) = grant.window_shift(self.now) {
                let passed = |c: &&Charge| c.grant == grant.id && after < c.at && c.at <= until;
                let passed = Vec::from_iter(self.charges.iter().filter(passed).cloned());
                grant.move_window(self.now, &passed);
            }
        }
        let operation = match reads.operation {
            Some(OperationKey::Id(id)) => self.operations.get(&id).cloned(),
            _ => None,
        };
        let slot = reads.slot.and_then(|(SlotKey::Identity(key) | SlotKey::Address(key))| {
            self.slots.get(&key).cloned()
        });
        Snapshot {
            now: self.now,
            configuration: self.active,
            freezes: self.freezes.clone(),
            operation,
            records: <_>::default(),
            grants,
            slot,
            compensations: Vec::new(),
        }
    }

    pub(super) fn write(&mut self, writes: Writes) {
        self.active = writes.configuration.or(self.active);
        if let Some(freezes) = writes.freezes {
            self.freezes = freezes;
        }
        self.operations.extend(writes.operation.map(|operation| (operation.id, operation)));
        self.grants.extend(writes.grants.into_iter().map(|grant| (grant.id, grant)));
        self.charges.extend(writes.charged);
        self.charges.retain(|charge| !writes.refunded.contains(charge));
        self.slots.extend(writes.slot.map(|slot| (slot.identity.clone(), slot)));
        self.events.extend(writes.events);
    }

    pub(super) fn chain(&self, grant: Uuid) -> Snapshot {
        self.read(Reads::grants(self.grants[&grant].lineage()))
    }

    /// Issues a delegable grant over every account, with the fields of `changes` replaced.
    pub(super) fn try_grant(&mut self, issuer: &str, changes: Value) -> Result<Uuid, Reason> {
        let mut request = json!({
            "holder": "parent", "operations": [PAY], "target": { "bank": "main", "account": "*" },
            "delegable": true,
        });
        request.as_object_mut().unwrap().extend(from::<serde_json::Map<_, _>>(changes));
        let request: grant::GrantRequest = from(request);
        let snapshot = request.parent.map_or(self.read(Reads::default()), |id| self.chain(id));
        let id = self.new_id();
        self.write(grant::issue(&self.rules, &snapshot, &caller(issuer), id, request)?);
        Ok(id)
    }

    pub(super) fn root(&mut self, changes: Value) -> Uuid {
        self.try_grant("ops", changes).unwrap()
    }

    pub(super) fn child_of(&mut self, parent: Uuid) -> Uuid {
        let holder = self.grants[&parent].holder.clone();
        self.try_grant(&holder, json!({ "holder": "child", "parent": parent })).unwrap()
    }

    pub(super) fn revoke(&mut self, who: &str, id: Uuid) -> Result<(), Reason> {
        grant::revoke(&self.rules, &self.chain(id), &caller(who)).map(|writes| self.write(writes))
    }

    /// The grant's holder proposes a payment, which goes as far as it can.
    pub(super) fn pay(&mut self, grant: Uuid, account: &str, input: Value) -> Operation {
        let proposal: Proposal = from(json!({
            "operation": PAY, "target": { "bank": "main", "account": account }, "input": input,
            "idempotencyKey": "key",
        }));
        let (ids, chain) = ([self.new_id(), self.new_id()], self.chain(grant).grants);
        let tenant = self.rules.tenant("acme").unwrap();
        let kind = proposal.validate(tenant).unwrap();
        let operation =
            proposal.open(ids, &caller(&self.grants[&grant].holder), tenant, kind, &chain);
        self.try_advance(operation).unwrap()
    }

    pub(super) fn pay_one(&mut self, grant: Uuid) -> Operation {
        self.pay(grant, "a", json!({ "amount": 1 }))
    }

    pub(super) fn advance(&mut self, id: Uuid) -> Operation {
        self.try_advance(self.operations[&id].clone()).unwrap()
    }

    pub(super) fn try_advance(&mut self, operation: Operation) -> Result<Operation, Reason> {
        let (id, look) = (operation.id, self.look(&operation));
        let snapshot = self.read(Reads { slot: look.slot_key(&operation), ..operation.reads() });
        let (writes, _) =
            operation::advance(&self.rules, snapshot, operation, None, Some(look), None)?;
        self.write(writes);
        Ok(self.operations[&id].clone())
    }

    pub(super) fn look(&mut self, operation: &Operation) -> Look {
        let address = operation.target["account"].clone();
        let plan = from(json!({
            "baseline": { "generation": self.generation }, "endpoint": "bank",
            "change": { "before": null, "after": operation.input }, "request": operation.input,
        }));
        let draft = Some(Draft { id: self.new_id(), guards: Value::Null, request: "pay".into() });
        let seen = Seen { slot: address.clone(), plan: Ok(plan), draft };
        let seen = self.outage.map_or(Ok(seen), |code| Err(code.because("the bank is shut")));
        Look { since: self.now, address, seen }
    }

    pub(super) fn change(
        &mut self,
        id: Uuid,
        decide: impl FnOnce(Snapshot) -> Writes,
    ) -> Operation {
        self.write(decide(self.read(self.operations[&id].reads())));
        self.operations[&id].clone()
    }

    pub(super) fn approve_as_shown(&mut self, who: &str, shown: &Operation) -> Result<(), Reason> {
        let (snapshot, binding) = (self.read(shown.reads()), shown.binding().unwrap());
        let (writes, answer) =
            operation::approve(&self.rules, snapshot, None, &caller(who), binding);
        self.write(writes);
        answer
    }

    pub(super) fn reply(&mut self, id: Uuid, verdict: Verdict) -> Operation {
        self.settle(id, Source::Reply, verdict)
    }

    pub(super) fn history(&mut self, id: Uuid, verdict: Verdict) -> Operation {
        self.settle(id, Source::History { due: self.operations[&id].next_check_at }, verdict)
    }

    fn settle(&mut self, id: Uuid, source: Source, verdict: Verdict) -> Operation {
        let attempt = self.operations[&id].attempts.last().unwrap().id;
        let finding = Finding { verdict, evidence: Value::Null };
        self.change(id, |snapshot| operation::settle(snapshot, attempt, source, finding.into()))
    }
}

pub(super) fn committed() -> Verdict {
    Verdict::Committed { value: json!("paid"), integrity: Integrity::Matched }
}

pub(super) fn rejected() -> Verdict {
    Verdict::Rejected { reason: Code::TargetRefused.because("no") }
}

pub(super) fn outrun() -> Verdict {
    Verdict::Outrun { reason: Code::TargetConflict.because("moved") }
}

pub(super) fn lost() -> Verdict {
    Verdict::Unknown { reason: Code::ReplyLost.because("silence") }
}

impl Operation {
    /// Lifecycle, commit and reservation, then the reason's code if there is one.
    pub(super) fn summary(&self) -> String {
        let State { lifecycle, commit, reservation, .. } = self.state;
        let code = self.reason.as_ref().map(|reason| format!(" {}", reason.code));
        format!("{lifecycle} {commit} {reservation}{}", code.unwrap_or_default())
    }
}

pub(super) const IN_FLIGHT: &str = "DISPATCH_RECORDED unknown reserved";
pub(super) const UNDER_REVIEW: &str = "AWAITING_APPROVAL not_dispatched none";

pub(super) fn denied(code: Code) -> String {
    format!("DENIED not_dispatched none {code}")
}
