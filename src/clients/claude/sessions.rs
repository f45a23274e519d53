//! Where Claude Code keeps its transcripts: a folder for each folder that it was started in.

use std::path::{Path, PathBuf};

use super::ClaudeCode;
use super::transcript::Transcript;
use crate::clients::shared::json::Raw;
use crate::clients::shared::{Client, Cursor, Reader, Sessions, jsonl};
use crate::error::Result;
use crate::project::disk;

impl Sessions for ClaudeCode {
    fn transcripts(&self, worktrees: &[PathBuf]) -> Vec<PathBuf> {
        let slugs: Vec<_> = worktrees.iter().map(|root| slug(root).to_lowercase()).collect();
        // Different paths can have the same slug, so this only narrows the search.
        let may_be_ours = |folder: &PathBuf| {
            let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            slugs.iter().any(|slug| name.starts_with(&slug[..slug.len().min(SLUG_CHARS)]))
        };
        let files = folders().into_iter().filter(may_be_ours).flat_map(|dir| disk::entries(&dir));
        files.filter(|path| jsonl::is_jsonl(path)).collect()
    }

    fn transcript_of(&self, session: &str, read_from: &[PathBuf]) -> Option<PathBuf> {
        let name = format!("{session}.jsonl");
        let is_it = |path: &PathBuf| path.file_name() == Some(name.as_ref()) && path.is_file();
        let search = || folders().iter().map(|folder| folder.join(&name)).find(is_it);
        read_from.iter().find(|path| is_it(path)).cloned().or_else(search)
    }

    fn subagents(&self, transcript: &Path) -> Vec<PathBuf> {
        let mut files = jsonl::below(&transcript.with_extension("").join("subagents"));
        files.sort();
        files
    }

    fn wrote(&self, row: Raw) -> bool {
        let has = |field| row.get(field).exists();
        has("type")
            && (has("sessionId") || has("leafUuid") || row.get("message").get("role").exists())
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

/// Where the notepad of `dir` goes: with the transcripts and memory of sessions started there.
pub fn project_dir(home: &Path, dir: &Path) -> PathBuf {
    home.join("projects").join(slug(dir))
}

fn folders() -> Vec<PathBuf> {
    ClaudeCode.home().map(|home| disk::entries(&home.join("projects"))).unwrap_or_default()
}

/// Claude Code cuts a longer slug here, and adds a hash.
const SLUG_CHARS: usize = 200;

/// Claude Code's name for a folder. It works in JavaScript, and so in UTF-16 units.
fn slug(dir: &Path) -> String {
    let path = dir.to_string_lossy();
    let plain = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric);
    let slug: String =
        path.encode_utf16().map(|unit| plain(unit).map_or('-', char::from)).collect();
    if slug.len() <= SLUG_CHARS {
        return slug;
    }
    // The client adds a hash of its own here; ours only has to keep projects apart.
    format!("{}-{}", &slug[..SLUG_CHARS], &blake3::hash(path.as_bytes()).to_hex()[..8])
}
