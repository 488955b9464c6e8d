//! Deciding on an operation.

use super::{Bank, Browser, needing_two_approvals};

#[tokio::test]
async fn a_late_reviewer_is_told_who_decided_first() {
    let bank = Bank::open().await;
    bank.play("reviews.mts", "late").await;
    assert_eq!(bank.paid(), ["first 7"]);
}

#[tokio::test]
async fn a_stale_page_cannot_approve() {
    let mut bank = Bank::open().await;
    let browser = Browser::start("reviews.mts", "stale", bank.job());
    browser.take_turn(bank.node.restart_with(needing_two_approvals)).await;
    browser.finish().await;
    assert_eq!(bank.paid(), [""; 0]);
}

#[tokio::test]
async fn an_agents_text_stays_text_and_an_update_spares_what_is_being_typed() {
    let bank = Bank::open().await;
    bank.play("reviews.mts", "markup").await;
    assert_eq!(bank.paid(), [""; 0]);
}

#[tokio::test]
async fn a_standing_approval_holds_within_its_bounds_until_it_is_revoked() {
    let bank = Bank::open().await;
    bank.play("reviews.mts", "standing").await;
    assert_eq!(bank.paid(), ["rent 7", "rent 8"]);
}

#[tokio::test]
async fn policy_staging_and_shadow_mode_change_what_a_review_offers() {
    let policy = "@id(\"in-person\") @noStanding forbid (principal, action, resource == Enrollment::\"payments\");";
    let bank = Bank::open_with(|config, _| config.policy(policy)).await;
    bank.play("reviews.mts", "special").await;
    assert_eq!(bank.paid(), [""; 0]);
}
