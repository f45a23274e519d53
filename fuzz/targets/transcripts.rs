//! Any bytes as a transcript: reading it as it grows gives what reading it at once does.

#![no_main]

use std::fs;
use std::path::Path;

use ledger_fuzz::{assert_inert, assert_storable};
use session_ledger::detect;
use session_ledger::model::{Body, Fact};
use session_ledger::transcripts::{Reader, State, context_fill, threads};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    let whole = read(file.path(), &[bytes]);
    // Between lines only: a line cut short may be a sound record although the whole line is not.
    let cut = bytes[..bytes.len() / 2].iter().rposition(|&byte| byte == b'\n').map_or(0, |n| n + 1);
    let bodies = |facts: &[Fact]| facts.iter().map(|fact| fact.body.clone()).collect::<Vec<_>>();
    assert_eq!(bodies(&whole), bodies(&read(file.path(), &[&bytes[..cut], bytes])));

    for fact in &whole {
        assert_storable(fact);
        if let Body::Message(message) = &fact.body {
            assert_inert(&message.text);
        }
    }
    context_fill(file.path()).unwrap();
    for thread in threads(file.path()).unwrap_or_default() {
        for guess in detect::guesses(&thread) {
            assert_inert(&guess.identity.text);
            assert!(!guess.identity.text.trim().is_empty());
        }
    }
});

/// Reads each version of the file from where the last left off, through the state's stored form.
fn read(path: &Path, versions: &[&[u8]]) -> Vec<Fact> {
    let (mut state, mut facts) = (State::default(), Vec::new());
    for version in versions {
        fs::write(path, version).unwrap();
        let mut reader = Reader::open(path, state, &[]).unwrap();
        while let Some(settled) = reader.next_line().unwrap() {
            facts.extend(settled);
        }
        assert!(reader.state().offset <= version.len() as u64);
        state = serde_json::from_str(&serde_json::to_string(reader.state()).unwrap()).unwrap();
    }
    facts.extend(Reader::open(path, state, &[]).unwrap().finish());
    facts
}
