//! The rules that have guards, and the sieve: a small file that lists their patterns.
//!
//! The hook before a tool call has no time to open a database. Each line of the sieve starts with
//! the words that any call which matches its pattern must hold. Nearly every call fails that test,
//! and only one that matches the pattern itself opens the ledger.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Ledger;
use super::items::{ITEM, read_item};
use crate::error::Result;
use crate::model::{Body, Id, Item, Pattern};
use crate::project::disk;

const SIEVE: &str = "guards";

/// One pattern of one rule. Only the ledger knows whether it is in force.
#[derive(Serialize, Deserialize)]
pub struct SieveEntry {
    pub rule: Id,
    pub pattern: String,
    pub scope: String,
}

impl Ledger {
    /// The rules that have guards, whatever their status.
    pub fn guarded_rules(&self) -> Result<Vec<Item>> {
        let sql = format!(
            "SELECT {ITEM} FROM item INDEXED BY item_guarded
             WHERE details ->> '$.before[0]' IS NOT NULL OR details ->> '$.ask[0]' IS NOT NULL"
        );
        self.rows(&sql, [], read_item)
    }

    /// Makes the sieve agree with the rules. Those that have ended stay in it, so that it need not
    /// change when one is revived, or holds on another branch.
    pub fn update_sieve(&self) -> Result<()> {
        let Some(file) = self.dir().map(|dir| dir.join(SIEVE)) else { return Ok(()) };
        let mut lines = Vec::new();
        for Item { id, details, scope, .. } in self.guarded_rules()? {
            for pattern in details.before.into_iter().chain(details.ask) {
                let Ok(Pattern { action, .. }) = pattern.parse() else { continue };
                let entry = SieveEntry { rule: id, pattern, scope: scope.clone() };
                let (signs, entry) = (action.signs().join(" "), serde_json::to_string(&entry)?);
                lines.push(format!("{signs}\t{entry}\n"));
            }
        }
        let text = String::from_iter(lines);
        if fs::read_to_string(&file).unwrap_or_default() != text {
            disk::replace(&file, text.as_bytes())?;
        }
        Ok(())
    }
}

pub(super) fn may_change_guards(body: &Body) -> bool {
    match body {
        Body::Sighting(sighting) => sighting.details.states_guards(),
        Body::Tombstone(_) => true,
        _ => false,
    }
}

/// The patterns of the ledger in `dir` that may match the call whose
/// [`outline`](crate::model::ToolCall::outline) this is.
pub fn sift(dir: &Path, outline: &str) -> Vec<SieveEntry> {
    let sieve = fs::read_to_string(dir.join(SIEVE)).unwrap_or_default();
    let lines = sieve.lines().filter_map(|line| line.split_once('\t'));
    let passing = lines.filter(|(signs, _)| signs.split(' ').all(|sign| outline.contains(sign)));
    passing.filter_map(|(_, entry)| serde_json::from_str(entry).ok()).collect()
}
