//! Any bytes as a transcript: reading it as it grows gives what reading it at once does.

#![no_main]

use std::fs;
use std::path::Path;

use ledger_fuzz::{assert_inert, assert_storable};
use session_ledger::detect;
use session_ledger::model::{Body, Fact};
use session_ledger::clients::shared::Client;
use session_ledger::clients::shared::jsonl::Opening;
use session_ledger::clients::{identify, threads};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(file.path(), bytes).unwrap();
let Opening::Known(client) = identify(file.path()).unwrap() else { return };
let whole = read(client, file.path(), &[bytes]);
    // Between lines only: a line cut short may be a sound record although the whole line is not.
    let cut = bytes[..bytes.len() / 2].iter().rposition(|&byte| byte == b'\n').map_or(0, |n| n + 1);
    let bodies = |facts: &[Fact]| facts.iter().map(|fact| fact.body.clone()).collect::<Vec<_>>();
    assert_eq!(bodies(&whole), bodies(&read(client, file.path(), &[&bytes[..cut], bytes])));

    for fact in &whole {
        assert_storable(fact);
        if let Body::Message(message) = &fact.body {
            assert_inert(&message.text);
        }
    }
    client.fill(file.path(), 0).unwrap();
    for thread in threads(file.path()).unwrap_or_default() {
        for guess in detect::guesses(&thread) {
            assert_inert(&guess.identity.text);
            assert!(!guess.identity.text.trim().is_empty());
        }
    }
});

/// Reads each version of the file from where the last left off, through a cursor.
fn read(client: &dyn Client, path: &Path, versions: &[&[u8]]) -> Vec<Fact> {
    let (mut reader, mut facts) = (client.open(path, &[]).unwrap(), Vec::new());
    for version in versions {
        let cursor = reader.cursor().unwrap();
        fs::write(path, version).unwrap();
        reader = client.resume(path, &cursor, &[]).unwrap();
        while let Some(settled) = reader.next().unwrap() {
            facts.extend(settled);
        }
        assert!(reader.position() <= version.len() as u64);
    }
    facts.extend(reader.finish());
    facts
}
