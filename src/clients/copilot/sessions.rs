//! Where Copilot keeps its sessions: a folder for each, those of every project together.

use std::path::{Path, PathBuf};

use super::Copilot;
use super::transcript::Transcript;
use crate::clients::shared::json::Raw;
use crate::clients::shared::{Client, Cursor, Reader, Sessions, jsonl, rewind};
use crate::error::Result;
use crate::project::disk;

const EVENTS: &str = "events.jsonl";

impl Sessions for Copilot {
    fn transcripts(&self, _worktrees: &[PathBuf]) -> Vec<PathBuf> {
        let folders = sessions().map(|folder| disk::entries(&folder)).unwrap_or_default();
        folders
            .into_iter()
            .map(|folder| folder.join(EVENTS))
            .filter(|file| file.is_file())
            .collect()
    }

    fn transcript_of(&self, session: &str, _read_from: &[PathBuf]) -> Option<PathBuf> {
        Some(folder_of(session)?.join(EVENTS)).filter(|file| file.is_file())
    }

    fn wrote(&self, row: Raw) -> bool {
        row.get("type").name() == "session.start" && row.get("data").get("sessionId").exists()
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
            .or_else(|| rewind::start_over(cursor, || self.open(transcript, worktrees)))
    }
}

/// The session's folder. It exists from the start, while the transcript appears only after the
/// first turn.
pub fn folder_of(session: &str) -> Option<PathBuf> {
    let name = Path::new(session).file_name()?;
    Some(sessions()?.join(name)).filter(|folder| folder.is_dir())
}

fn sessions() -> Option<PathBuf> {
    Some(Copilot.home()?.join("session-state"))
}
