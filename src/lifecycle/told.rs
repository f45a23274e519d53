//! What each context has been told, so that nothing is handed to it twice.
//!
//! It is a file of ids beside the cycle's. Losing it costs at most a repeated line.

use std::collections::HashSet;
use std::fs;
use std::io::{Read, Write};
use std::path::PathBuf;

use super::Call;
use crate::error::{Error, OnPath, Result};
use crate::model::Id;
use crate::project::disk;

impl Call {
    pub(super) fn told(&self) -> HashSet<Id> {
        let text = self.told_file().and_then(|file| fs::read_to_string(file).ok());
        text.unwrap_or_default().lines().filter_map(Id::from_hex).collect()
    }

    /// Says whether the first of them was news. Hooks of parallel tool calls race to tell the same.
    pub(super) fn note_told(&self, ids: &[Id]) -> bool {
        ids.is_empty() || self.tolerate(self.append_told(ids)).unwrap_or(true)
    }

    /// [`note_told`](Self::note_told), for a caller that must know whether it was noted.
    pub(super) fn append_told(&self, ids: &[Id]) -> Result<bool> {
        let file = self.told_file().ok_or_else(|| Error::failed("there is no home folder"))?;
        file.parent().map(disk::create_private_dir).transpose()?;
        let lines: String = ids.iter().map(|id| id.hex() + "\n").collect();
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
        self.told_file().map(fs::remove_file);
    }

    fn told_file(&self) -> Option<PathBuf> {
        let context = Id::of("context", &self.subagent).to_string();
        Some(self.cycle_file()?.with_extension(context + ".told"))
    }
}
