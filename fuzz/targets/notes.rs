//! Any text as a notes file, a hand edit, a sweep document and a summariser's block.

#![no_main]

use ledger_fuzz::{assert_inert, assert_storable};
use session_ledger::model::{Body, Draft, Fact, Time};
use session_ledger::sweep::{document, summary_block};
use session_ledger::views::edits::Edits;
use session_ledger::import::formats::read;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let notes = read(text, "0007-notes.md");
    if !text.contains(['\r', '\u{1b}']) {
        let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(notes, read(&from_windows, "0007-notes.md"));
        assert_eq!(document::salvage(text), document::salvage(&from_windows));
    }
    if let Some((_, notes)) = notes {
        for entry in notes.entries.iter().chain(&notes.handoff_note()) {
            check(&entry.draft.clone().cleaned());
        }
    }

    let edits = |is_ours: fn(&str) -> bool| Edits::read(text, is_ours, |_| Some(()));
    assert_eq!(edits(|_| true).added, []);
    for entry in edits(|line| line.len() % 3 == 0).added {
        check(&entry.draft.cleaned());
    }

    let swept = document::parse(text).map(|document| document.items).unwrap_or_default();
    for draft in swept.iter().chain(&summary_block::drafts(&format!("<ledger>{text}"))) {
        assert_eq!(draft.faults(), [""; 0]);
        check(draft);
    }
});

/// The item is stored under the id by which its sighting will name it.
fn check(draft: &Draft) {
    assert_inert(&draft.text);
    let identity = draft.identity(None);
    let fact = Fact::new(Body::Item(identity.clone()), Time::now());
    assert_eq!(fact.id, identity.id(), "{draft:?}");
    assert_storable(&fact);
}
