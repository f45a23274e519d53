//! Where Codex keeps its rollouts: those of every project together, by day.

use std::path::{Path, PathBuf};

use super::Codex;
use super::transcript::{ROW_TYPES, Transcript};
use crate::clients::shared::json::Raw;
use crate::clients::shared::{Client, Cursor, Reader, Sessions, jsonl};
use crate::error::Result;

pub const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];

impl Sessions for Codex {
    fn transcripts(&self, _worktrees: &[PathBuf]) -> Vec<PathBuf> {
        let under = |home: PathBuf| FOLDERS.map(|name| jsonl::below(&home.join(name)));
        self.home().map(under).unwrap_or_default().concat()
    }

    /// Each revert starts another file, whose name sorts after those before it.
    fn transcript_of(&self, session: &str, read_from: &[PathBuf]) -> Option<PathBuf> {
        let newest = |paths: Vec<PathBuf>| {
            let own = paths.into_iter().filter(|path| is_of(path, session) && path.is_file());
            own.max_by_key(|path| jsonl::stem(path).map(str::to_owned))
        };
        newest(read_from.to_vec()).or_else(|| newest(self.transcripts(&[])))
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

pub fn is_of(rollout: &Path, session: &str) -> bool {
    let name = jsonl::stem(rollout).and_then(|stem| stem.strip_prefix("rollout-"));
    let thread = name.map(|name| name.split_once('_').map_or(name, |(thread, _)| thread));
    thread.and_then(|name| name.strip_suffix(session)).is_some_and(|time| time.ends_with('-'))
}
