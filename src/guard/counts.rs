//! How often each guard has stopped a call on this machine.
//!
//! Each guard has its own file, and a stop appends one byte to it, so no lock is needed.

use std::cmp::Reverse;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::error::{OnPath, Result};
use crate::items::guards;
use crate::model::{Id, Item, Strength};
use crate::project::disk;
use crate::workspace::Workspace;

const FOLDER: &str = "stops";

pub struct Tally {
    pub pattern: String,
    pub strength: Strength,
    /// Whether it is an `ask` that the person has yet to confirm.
    pub is_proposed: bool,
    pub stops: u64,
}

/// A rule's guards, those with the most stops first.
pub fn tallies(workspace: &Workspace, rule: &Item) -> Result<Vec<Tally>> {
    if !rule.details.states_guards() {
        return Ok(Vec::new());
    }
    let (guards, dir) = (guards::of(workspace, rule.id)?, &workspace.project.ledger_dir);
    let mut tallies = Vec::from_iter(guards.in_force().map(|(pattern, strength)| Tally {
        pattern: pattern.clone(),
        strength,
        is_proposed: strength == Strength::Before && guards.proposed.contains(pattern),
        stops: file(dir, rule.id, pattern).metadata().map_or(0, |file| file.len()),
    }));
    tallies.sort_by_key(|tally| Reverse(tally.stops));
    Ok(tallies)
}

/// `dir` is the folder of the ledger that holds the rule.
pub fn note_stop(dir: &Path, rule: Id, pattern: &str) -> Result<()> {
    disk::create_private_dir(&dir.join(FOLDER))?;
    let file = file(dir, rule, pattern);
    let opened = disk::private_file().append(true).open(&file);
    opened.and_then(|mut counter| counter.write_all(b"\n")).on_path("write", &file)
}

fn file(dir: &Path, rule: Id, pattern: &str) -> PathBuf {
    dir.join(FOLDER).join(&Id::of("guard", &(rule, pattern)).hex()[..16])
}
