//! Every page, and the operator's controls.

use super::Bank;

#[tokio::test]
async fn every_page_draws_empty_and_full_and_fits_a_phone() {
    Bank::open().await.play("pages.mts", "tour").await;
}

#[tokio::test]
async fn each_control_takes_effect() {
    let bank = Bank::open().await;
    bank.play("pages.mts", "controls").await;
    // All but the last are from the seed. Nothing was paid under what had been stopped, or sent again.
    assert_eq!(
        bank.paid(),
        ["payroll 3", "wire 1", "outage 9", "refunds 4", "hosting 2", "thawed 1"]
    );
}
