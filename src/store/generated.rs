//! Which lines we wrote to each generated file, so that any other line is known to be a person's.
//! Only hashes are kept, which leaves nothing here for `forget` to erase.

use std::collections::HashSet;

use rusqlite::params;

use super::Ledger;
use crate::error::Result;
use crate::model::Time;

const HASH_BYTES: usize = 8;

/// How many lines that have left a file are still known as ours: weeks of rewrites, since an
/// editor may save a copy that it read long ago.
const EARLIER_LINES: usize = 2_000;

/// A set of lines, ignoring leading and trailing spaces.
pub struct Lines(HashSet<[u8; HASH_BYTES]>);

impl Lines {
    pub fn add(&mut self, text: &str) {
        self.0.extend(text.lines().map(hash));
    }

    pub fn contains(&self, line: &str) -> bool {
        self.0.contains(&hash(line))
    }

    /// Whether every line of the text that is not blank is here.
    pub fn cover(&self, text: &str) -> bool {
        text.lines().all(|line| line.trim().is_empty() || self.contains(line))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Ledger {
    pub fn has_generated(&self, name: &str) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM generated WHERE name = ?", [name])? > 0)
    }

    /// When we last wrote the file.
    pub fn generated_at(&self, name: &str) -> Result<Time> {
        let at = self.row("SELECT at FROM generated WHERE name = ?", [name], |row| row.get(0))?;
        Ok(at.unwrap_or_default())
    }

    pub fn generated_lines(&self, name: &str) -> Result<Lines> {
        Ok(Lines(self.generated_hashes(name)?.into_iter().collect()))
    }

    /// Called before `previous` is replaced by `text`: after a crash, the file may hold either.
    pub fn remember_generated(&self, name: &str, text: &str, previous: &str) -> Result<()> {
        let lines: Vec<_> = text.lines().map(hash).collect();
        let mut seen: HashSet<_> = lines.iter().copied().collect();
        let mut left: Vec<_> =
            previous.lines().map(hash).filter(|line| seen.insert(*line)).collect();
        let earlier = self.generated_hashes(name)?.into_iter().filter(|line| seen.insert(*line));
        left.extend(earlier.take(EARLIER_LINES));
        self.execute(
            "REPLACE INTO generated VALUES (?, ?, ?, ?)",
            params![name, lines.as_flattened(), left.as_flattened(), Time::now()],
        )?;
        Ok(())
    }

    /// The latest first.
    fn generated_hashes(&self, name: &str) -> Result<Vec<[u8; HASH_BYTES]>> {
        let stored =
            self.row("SELECT lines, previous FROM generated WHERE name = ?", [name], |row| {
                Ok([row.get::<_, Vec<u8>>(0)?, row.get(1)?].concat())
            })?;
        Ok(stored.unwrap_or_default().as_chunks().0.to_vec())
    }
}

fn hash(line: &str) -> [u8; HASH_BYTES] {
    let full = blake3::hash(line.trim().as_bytes());
    std::array::from_fn(|index| full.as_bytes()[index])
}
