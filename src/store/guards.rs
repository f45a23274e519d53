//! The rules that have guards, and the sieve: a small file that says quickly whether any may match.
//!
//! The hook before a tool call has no time to open a database. The sieve has a line for each
//! pattern, with the words that any call which matches it must hold. Nearly every call fails that
//! test, and only the others open the ledger.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::Ledger;
use super::items::{ITEM, read_item};
use crate::error::Result;
use crate::model::{Body, Item, Pattern};
use crate::project::disk;

const SIEVE: &str = "guards";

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
        let rules = self.guarded_rules()?;
        let texts =
            rules.iter().flat_map(|rule| rule.details.before.iter().chain(&rule.details.ask));
        let patterns = texts.filter_map(|text| text.parse::<Pattern>().ok());
        let lines: BTreeSet<_> =
            patterns.map(|pattern| pattern.action.signs().join(" ") + "\n").collect();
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

/// Whether the ledger in `dir` may have a guard for the call whose
/// [`outline`](crate::model::ToolCall::outline) this is.
pub fn may_guard(dir: &Path, outline: &str) -> bool {
    let sieve = fs::read_to_string(dir.join(SIEVE)).unwrap_or_default();
    sieve.lines().any(|signs| signs.split(' ').all(|sign| outline.contains(sign)))
}
