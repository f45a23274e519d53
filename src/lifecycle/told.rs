//! What each context has been told, so that nothing is handed to it twice.
//!
//! An item that was only in the brief does not count as told. Forty turns later an agent no longer
//! checks each request against the brief, so recall may still bring the item up.
//!
//! The ids are kept in files beside the cycle's file. Losing one costs at most a repeated line.

use std::collections::HashSet;
use std::fs;
use std::io::{Read, Write};
use std::path::PathBuf;

use super::Call;
use crate::error::{Error, OnPath, Result};
use crate::model::Id;
use crate::project::disk;

const TOLD: &str = "told";
const BRIEFED: &str = "briefed";
/// Each line also has the id of the call that was refused.
const REFUSED: &str = "refused";
/// The rules whose refusal the model has read.
const READ: &str = "read";

impl Call {
    pub(super) fn told(&self) -> HashSet<Id> {
        self.ids_in(TOLD)
    }

    /// What the context has been told, and what its brief held.
    pub(super) fn seen(&self) -> HashSet<Id> {
        &self.ids_in(TOLD) | &self.ids_in(BRIEFED)
    }

    pub(super) fn note_briefed(&self, ids: &[Id]) {
        if !ids.is_empty() {
            self.tolerate(self.append(BRIEFED, ids, ""));
        }
    }

    /// Returns whether the first id was new, since hooks of parallel tool calls race to tell the
    /// same.
    pub(super) fn note_told(&self, ids: &[Id]) -> bool {
        ids.is_empty() || self.tolerate(self.append_told(ids)).unwrap_or(true)
    }

    /// [`note_told`](Self::note_told), for a caller that must know whether it was noted.
    pub(super) fn append_told(&self, ids: &[Id]) -> Result<bool> {
        self.append(TOLD, ids, "")
    }

    pub(super) fn note_refused(&self, rules: &[Id], call_id: &str) -> Result<()> {
        self.append(REFUSED, rules, call_id).map(drop)
    }

    pub(super) fn note_refusals_read(&self, rules: &[Id]) -> Result<()> {
        self.append(READ, rules, "").map(drop)
    }

    /// The ids of the calls at which these rules first stopped the agent, unless it has read that.
    pub(super) fn unread_refusals(&self, rules: &[Id]) -> Vec<String> {
        let (text, read) = (self.text_of(REFUSED), self.ids_in(READ));
        let calls = |rule: &Id| {
            let hex = rule.hex();
            text.lines().filter_map(move |line| Some(line.strip_prefix(&hex)?.to_owned()))
        };
        rules.iter().filter(|rule| !read.contains(rule)).flat_map(calls).collect()
    }

    fn append(&self, list: &str, ids: &[Id], suffix: &str) -> Result<bool> {
        let file = self.file_of(list).ok_or_else(|| Error::failed("there is no home folder"))?;
        file.parent().map(disk::create_private_dir).transpose()?;
        let lines: String = ids.iter().map(|id| id.hex() + suffix + "\n").collect();
        let mut before = String::new();
        let opened = disk::private_file().read(true).append(true).open(&file);
        let written = opened.and_then(|mut told| {
            told.lock()?;
            told.read_to_string(&mut before)?;
            told.write_all(lines.as_bytes())
        });
        written.on_path("write", &file)?;
        Ok(ids.first().is_none_or(|first| !before.contains(&first.hex())))
    }

    /// For a context that starts afresh.
    pub(super) fn forget_told(&self) {
        for list in [TOLD, BRIEFED, REFUSED, READ] {
            self.file_of(list).map(fs::remove_file);
        }
    }

    fn ids_in(&self, list: &str) -> HashSet<Id> {
        self.text_of(list).lines().filter_map(Id::from_hex).collect()
    }

    fn text_of(&self, list: &str) -> String {
        self.file_of(list).and_then(|file| fs::read_to_string(file).ok()).unwrap_or_default()
    }

    fn file_of(&self, list: &str) -> Option<PathBuf> {
        let context = Id::of("context", &self.subagent);
        Some(self.cycle_file()?.with_extension(format!("{context}.{list}")))
    }
}
