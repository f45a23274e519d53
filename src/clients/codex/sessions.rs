//! Where Codex keeps its rollouts: those of every project together, by day.

use std::path::{Path, PathBuf};

use super::Codex;
use super::transcript::{ROW_TYPES, Transcript};
use crate::clients::shared::json::Raw;
use crate::clients::shared::{Client, Cursor, Reader, Sessions, jsonl};
use crate::error::Result;

impl Sessions for Codex {
    fn transcripts(&self, _worktrees: &[PathBuf]) -> Vec<PathBuf> {
        let under = |home: PathBuf| {
            ["sessions", "archived_sessions"].map(|name| jsonl::below(&home.join(name)))
        };
        self.home().map(under).unwrap_or_default().concat()
    }

    fn transcript_of(&self, session: &str, read_from: &[PathBuf]) -> Option<PathBuf> {
        let ending = format!("-{session}.jsonl");
        let is_it = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.starts_with("rollout-") && name.ends_with(&ending) && path.is_file()
        };
        let search = || self.transcripts(&[]).into_iter().find(is_it);
        read_from.iter().find(|path| is_it(path)).cloned().or_else(search)
    }

    fn wrote(&self, row: Raw) -> bool {
        ROW_TYPES.contains(&row.get("type").name()) && row.get("payload").exists()
    }

    fn open(&self, transcript: &Path, worktrees: &[PathBuf]) -> Result<Box<dyn Reader>> {
        jsonl::open::<Transcript>(transcript, worktrees)
    }

    fn resume(
        &self,
        transcript: &Path,
        cursor: &Cursor,
        worktrees: &[PathBuf],
    ) -> Option<Box<dyn Reader>> {
        jsonl::resume::<Transcript>(transcript, cursor, worktrees)
    }
}
