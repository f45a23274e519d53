//! `sweep begin`, `sweep record` and the receipt.

use crate::assert_has;
use crate::support::Sandbox;

const BILLING: &str = include_str!("../../examples/billing.sweep");

#[test]
fn a_sweep_lands_in_both_views() {
    let project = Sandbox::new();
    project.sweep(BILLING);
    assert_has!(project.read("RESUME.md"), "Queue events in Postgres");
    assert_has!(project.notepad(), "Decision: Event queue");
}
