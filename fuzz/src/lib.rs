//! The product's pure modules as a library, for the fuzz targets, and the checks that they share.

#[path = "../../src/error.rs"]
pub mod error;
#[path = "../../src/model/mod.rs"]
pub mod model;
#[path = "../../src/text/mod.rs"]
pub mod text;
#[path = "../../src/transcripts/mod.rs"]
pub mod transcripts;

#[path = "../../src/formats"]
pub mod formats {
    pub mod notes;
    pub mod phrases;
    pub mod resume;
    pub mod session_file;
    pub mod summary_block;
    pub mod sweep;
}

#[path = "../../src/work"]
pub mod work {
    pub mod instructions;
    #[path = "questions/detect.rs"]
    pub mod questions;
}

use model::{Body, Fact};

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
