//! The checks that the fuzz targets share.

use session_ledger::model::{Body, Fact};

/// Nothing in the text can drive a terminal.
#[track_caller]
pub fn assert_inert(text: &str) {
    assert!(!text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')), "{text:?}");
}

/// The fact comes back from its stored form under the same name, as `doctor` and `import` expect.
#[track_caller]
pub fn assert_storable(fact: &Fact) {
    let stored = serde_json::from_str(&fact.body.json()).unwrap();
    let body = Body::parse(fact.body.type_name(), stored).unwrap();
    assert_eq!(Fact::new(body, fact.at).id, fact.id, "{fact:?}");
}
