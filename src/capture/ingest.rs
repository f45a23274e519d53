//! Reads many transcripts at once, and counts what they added.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::reading::Reading;
use super::{Extent, locate};
use crate::clients::identify;
use crate::clients::not_a_transcript;
use crate::clients::shared::jsonl::{self, Opening};
use crate::error::{Error, Result};
use crate::model::{Body, Fact, Role};
use crate::progress::Progress;
use crate::text::counted;
use crate::workspace::Workspace;

/// The files to read, in order, each with its size.
pub struct Ingest(Vec<(PathBuf, u64)>);

/// How many files were looked at, and what in them was new.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    pub transcripts: usize,
    pub prompts: usize,
    pub replies: usize,
    pub writes: usize,
    pub compactions: usize,
    /// Lines that could not be read.
    pub damaged: u64,
    /// Rows of a type that this release does not know.
    pub unknown: u64,
}

impl Ingest {
    /// All of a project's past.
    pub fn of_project(workspace: &Workspace) -> Self {
        let read = workspace.ledger.bookmarked().unwrap_or_default();
        let was_read = |path: &Path| read.contains(path.as_os_str());
        Self::of(locate::of_project(&workspace.project, was_read))
    }

    /// The named transcripts, and those in the named folders.
    pub fn of_paths(paths: &[PathBuf]) -> Result<Self> {
        let files = paths.iter().map(|path| named(path)).collect::<Result<Vec<_>>>()?;
        let files = locate::oldest_first(files.concat());
        Ok(Self::of(files.iter().flat_map(|file| crate::clients::with_subagents(file)).collect()))
    }

    fn of(files: Vec<PathBuf>) -> Self {
        let mut seen = HashSet::new();
        let sized = |path: PathBuf| crate::clients::stamp(&path).map(|stamp| (path, stamp.size));
        Self(files.into_iter().filter(|path| seen.insert(path.clone())).filter_map(sized).collect())
    }

    pub fn bytes(&self) -> u64 {
        self.0.iter().map(|(_, size)| size).sum()
    }

    pub fn read(&self, workspace: &Workspace) -> Result<Tally> {
        let mut progress = Progress::new("Reading sessions", self.bytes());
        let mut tally = Tally { transcripts: self.0.len(), ..Tally::default() };
        let worktrees = workspace.project.worktree_roots();
        let reading = Reading::new(&workspace.ledger, &worktrees, Extent::default());
        let before = |done: &mut u64, size| Some(std::mem::replace(done, *done + size));
        let starts: Vec<_> = self.0.iter().map(|(_, size)| *size).scan(0, before).collect();
        let paths = self.0.iter().map(|(path, _)| path.as_path());
        reading
            .catch_up_with_all(paths, &mut tally, |at, offset| progress.set(starts[at] + offset))?;
        Ok(tally)
    }
}

fn named(path: &Path) -> Result<Vec<PathBuf>> {
    if path.is_dir() {
        let is_transcript =
            |file: &PathBuf| !matches!(identify(file), Err(_) | Ok(Opening::Foreign));
        return Ok(jsonl::below(path).into_iter().filter(is_transcript).collect());
    }
    if !path.is_file() {
        return Err(Error::input(format!("{} is not a file or a folder", path.display()))
            .hint("name a transcript, or nothing to read all of this project's"));
    }
    match identify(path)? {
        Opening::Foreign => Err(not_a_transcript(path)),
        _ => Ok(vec![path.to_owned()]),
    }
}

impl Tally {
    pub(super) fn count(&mut self, fact: &Fact) {
        match &fact.body {
            Body::Message(message) if message.role == Role::Prompt => self.prompts += 1,
            Body::Message(_) => self.replies += 1,
            Body::Write(_) => self.writes += 1,
            Body::Compaction(_) => self.compactions += 1,
            _ => {}
        }
    }

    /// `12 messages, 3 file writes, 1 compaction`, or `nothing new`.
    pub fn found(&self) -> String {
        let counts = [
            (self.prompts + self.replies, "message"),
            (self.writes, "file write"),
            (self.compactions, "compaction"),
        ];
        let found = counts.into_iter().filter(|(count, _)| *count > 0);
        let found: Vec<_> = found.map(|(count, noun)| counted(count, noun)).collect();
        if found.is_empty() { "nothing new".to_owned() } else { found.join(", ") }
    }
}
