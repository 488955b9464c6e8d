//! **Exact review**, and the waits that come before a claim.

use serde_json::json;

use super::world::*;
use crate::{
    Code, Digest, Reads, Span,
    operation::{self, Look, Operation, Step},
    rules::{Approvals, Role},
};

fn under_review(setup: &Setup) -> (World, Operation) {
    let mut world = World::new(setup);
    let grant = world.root(json!({}));
    let shown = world.pay_one(grant);
    assert_eq!(shown.summary(), UNDER_REVIEW);
    (world, shown)
}

#[test]
fn nobody_in_the_chain_approves() {
    let mut world = World::new(&Setup::approvals(1));
    let root = world.root(json!({ "holder": "first" }));
    let child = world.child_of(root);
    let shown = world.pay_one(child);
    assert_eq!(code(world.approve_as_shown("first", &shown)), Some(Code::SelfApproval));
    assert_eq!(code(world.approve_as_shown("child", &shown)), Some(Code::SelfApproval));
    assert_eq!(code(world.approve_as_shown("ops", &shown)), Some(Code::Forbidden));
    assert_eq!(code(world.approve_as_shown("parent", &shown)), Some(Code::NotFound));
    assert_eq!(world.advance(shown.id).summary(), UNDER_REVIEW);
}

#[test]
fn named_approvers_replace_the_role_and_may_own_the_agent() {
    let mut setup = Setup::approvals(1);
    setup.enrollment.approvers = Some(["ops".into()].into());
    let (mut world, shown) = under_review(&setup);
    assert_eq!(code(world.approve_as_shown("first", &shown)), Some(Code::Forbidden));
    world.approve_as_shown("ops", &shown).unwrap();
    assert_eq!(world.advance(shown.id).summary(), IN_FLIGHT);
}

#[test]
fn a_stricter_review_voids_earlier_approvals() {
    let (mut world, shown) = under_review(&Setup::approvals(1));
    world.approve_as_shown("first", &shown).unwrap();
    world.configure(&Setup::approvals(2));
    let again = world.advance(shown.id);
    assert_eq!(
        (again.summary().as_str(), again.version, again.approvals.len()),
        (UNDER_REVIEW, 2, 0)
    );
    assert_eq!(code(world.approve_as_shown("second", &shown)), Some(Code::ApprovalMismatch));
    world.approve_as_shown("second", &again).unwrap();
    world.approve_as_shown("first", &again).unwrap();
    assert_eq!(world.advance(shown.id).summary(), IN_FLIGHT);
}

#[test]
fn a_looser_review_starts_nothing_by_itself() {
    let (mut world, shown) = under_review(&Setup::approvals(1));
    world.configure(&Setup::approvals(0));
    assert_eq!(world.advance(shown.id), shown);
}

#[test]
fn an_approval_lapses_with_its_approvers_role() {
    let mut setup = Setup::approvals(1);
    let (mut world, shown) = under_review(&setup);
    world.approve_as_shown("first", &shown).unwrap();
    setup.identities.get_mut("first").unwrap().roles = [Role::Admin].into();
    world.configure(&setup);
    let again = world.advance(shown.id);
    assert_eq!(
        (again.summary().as_str(), again.version, again.approvals.len()),
        (UNDER_REVIEW, 1, 0)
    );
}

#[test]
fn an_unanswered_review_expires_and_is_nobodys_refusal() {
    let (mut world, shown) = under_review(&Setup::approvals(1));
    assert_eq!(shown.next_check_at, Some(world.now + Span::seconds(900)));
    world.pass(900);
    assert_eq!(code(world.approve_as_shown("first", &shown)), Some(Code::ReviewClosed));
    let expired = &world.operations[&shown.id];
    assert_eq!(expired.summary(), denied(Code::ReviewExpired));
    assert_eq!((&expired.review.rejection, &world.events.last().unwrap().by), (&None, &None));
}

#[test]
fn an_approval_expires_too() {
    let (mut world, shown) = under_review(&Setup::approvals(1));
    world.approve_as_shown("first", &shown).unwrap();
    world.pass(900);
    assert_eq!(world.advance(shown.id).summary(), denied(Code::ReviewExpired));
}

#[test]
fn the_claim_sees_what_changed_after_the_approval() {
    let cases: [(fn(&mut World), _); 2] = [
        (|world| world.generation += 1, Code::StaleBaseline),
        (
            |world| world.revoke("ops", *world.grants.keys().next().unwrap()).unwrap(),
            Code::GrantRevoked,
        ),
    ];
    for (meddle, refusal) in cases {
        let (mut world, shown) = under_review(&Setup::approvals(1));
        world.approve_as_shown("first", &shown).unwrap();
        meddle(&mut world);
        assert_eq!(world.advance(shown.id).summary(), denied(refusal));
    }
}

#[test]
fn a_node_with_a_replaced_configuration_decides_nothing() {
    let (mut world, shown) = under_review(&Setup::approvals(1));
    world.approve_as_shown("first", &shown).unwrap();
    world.active = Some(Digest::of_bytes("another"));
    let approved = world.operations[&shown.id].clone();
    assert_eq!(code(world.try_advance(approved)), Some(Code::ConfigurationStale));
}

#[test]
fn leaving_a_field_out_is_no_way_around_its_review() {
    let mut setup = Setup::approvals(0);
    let rule = json!([{ "when": { "amount": { "min": 101 } }, "count": 1 }]);
    setup.enrollment.approvals = Approvals::When(from(rule));
    let mut world = World::new(&setup);
    let grant = world.root(json!({}));
    assert_eq!(world.pay(grant, "a", json!({ "amount": 101 })).summary(), UNDER_REVIEW);
    assert_eq!(world.pay(grant, "b", json!({})).summary(), UNDER_REVIEW);
    assert_eq!(world.pay(grant, "c", json!({ "amount": 100 })).summary(), IN_FLIGHT);
}

#[test]
fn another_spelling_is_no_way_around_a_review() {
    let cases = [
        (json!({ "min": 10 }), json!("50"), json!(5)),
        (json!({ "oneOf": [0] }), json!("0"), json!("1")),
        (json!({ "like": "5*" }), json!(50), json!("60")),
        (json!({ "pathUnder": "keys" }), json!("notes/../keys/a"), json!("notes/a")),
        (json!({ "pathUnder": "keys" }), json!("/srv/keys/a"), json!("keysake")),
    ];
    for (constraint, doubtful, clear) in cases {
        let mut setup = Setup::approvals(0);
        let rule = json!([{ "when": { "memo": constraint }, "count": 1 }]);
        setup.enrollment.approvals = Approvals::When(from(rule));
        let mut world = World::new(&setup);
        let grant = world.root(json!({}));
        assert_eq!(world.pay(grant, "a", json!({ "memo": doubtful })).summary(), UNDER_REVIEW);
        assert_eq!(world.pay(grant, "b", json!({ "memo": clear })).summary(), IN_FLIGHT);
    }
}

#[test]
fn nobody_reviews_what_cannot_run() {
    let mut world = World::new(&Setup::approvals(1));
    let grant = world.root(json!({ "limits": { "commits": 0 } }));
    assert_eq!(world.pay_one(grant).summary(), denied(Code::BudgetExhausted));
}

#[test]
fn an_unreadable_baseline_is_tried_until_the_proposal_expires() {
    let mut world = World::new(&Setup::approvals(0));
    let grant = world.root(json!({}));
    world.outage = Some(Code::TargetUnreachable);
    let (early, late) = (world.pay(grant, "a", json!({})), world.pay(grant, "b", json!({})));
    world.pass(899);
    assert_eq!(world.advance(late.id).summary(), "PROPOSED not_dispatched none");
    world.outage = None;
    assert_eq!(world.advance(early.id).summary(), IN_FLIGHT);
    world.pass(1);
    assert_eq!(world.advance(late.id).summary(), denied(Code::TargetUnreachable));
}

#[test]
fn one_writer_per_target() {
    let mut world = World::new(&Setup::approvals(0));
    let grant = world.root(json!({}));
    let [holder, patient, impatient] = [(); 3].map(|()| world.pay_one(grant));
    assert_eq!(patient.waiting.unwrap().reason.operation_id, Some(holder.id));
    world.pass(30);
    assert_eq!(world.advance(impatient.id).summary(), denied(Code::ResourceBusy));
    world.reply(holder.id, committed());
    assert_eq!(world.advance(patient.id).summary(), IN_FLIGHT);
}

#[test]
fn a_baseline_read_while_the_slot_was_held_is_read_again() {
    let mut world = World::new(&Setup::approvals(0));
    let grant = world.root(json!({}));
    let [holder, waiter] = [(); 2].map(|()| world.pay_one(grant));
    let look: Look = world.look(&waiter);
    world.pass(1);
    world.reply(holder.id, committed());
    let snapshot = world.read(Reads { slot: look.slot_key(&waiter), ..waiter.reads() });
    let (_, step) =
        operation::advance(&world.rules, snapshot, waiter, None, Some(look), None).unwrap();
    assert_eq!(step, Step::Look { claimable: true });
}

#[test]
fn a_members_vote_ends_when_that_person_is_declared() {
    let (mut world, shown) = under_review(&Setup::approvals(2));
    for tenant in world.rules.tenants.values_mut() {
        tenant.groups.insert("sre".into(), [Role::Approver].into());
    }
    world.approve_as_shown("first@example.com (sre)", &shown).unwrap();
    for tenant in world.rules.tenants.values_mut() {
        tenant.usernames.insert("first@example.com".into());
    }
    world.approve_as_shown("first", &shown).unwrap();
    assert_eq!(world.advance(shown.id).summary(), UNDER_REVIEW);
}
