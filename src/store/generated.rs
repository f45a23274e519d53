//! Which lines we wrote to each generated file, so that any other line is known to be a person's.
//! Only hashes are kept, which leaves nothing here for `forget` to erase.

use std::collections::HashSet;

use rusqlite::params;

use super::Ledger;
use crate::error::Result;

const HASH_BYTES: usize = 8;

/// A set of lines, blind to spacing at their ends.
pub struct Lines(HashSet<[u8; HASH_BYTES]>);

impl Lines {
    pub fn add(&mut self, text: &str) {
        self.0.extend(text.lines().map(hash));
    }

    pub fn contains(&self, line: &str) -> bool {
        self.0.contains(&hash(line))
    }
}

impl Ledger {
    pub fn has_generated(&self, name: &str) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM generated WHERE name = ?", [name])? > 0)
    }

    pub fn generated_lines(&self, name: &str) -> Result<Lines> {
        let stored =
            self.row("SELECT lines, previous FROM generated WHERE name = ?", [name], |row| {
                Ok([row.get::<_, Vec<u8>>(0)?, row.get(1)?].concat())
            })?;
        Ok(Lines(stored.unwrap_or_default().as_chunks().0.iter().copied().collect()))
    }

    /// Called before `previous` is replaced by `text`: after a crash, the file may hold either.
    pub fn remember_generated(&self, name: &str, text: &str, previous: &str) -> Result<()> {
        let hashes = |text: &str| text.lines().flat_map(hash).collect::<Vec<u8>>();
        self.execute(
            "REPLACE INTO generated VALUES (?, ?, ?)",
            params![name, hashes(text), hashes(previous)],
        )?;
        Ok(())
    }
}

fn hash(line: &str) -> [u8; HASH_BYTES] {
    let full = blake3::hash(line.trim_start_matches('\u{feff}').trim().as_bytes());
    std::array::from_fn(|index| full.as_bytes()[index])
}
