//! Parses what is new in a transcript, a batch at a time. Nothing here touches the ledger, so it
//! can be done on another thread, and while others hold the write lock.

use std::path::{Path, PathBuf};

use chrono::TimeDelta;

use super::lineage::Lineage;
use super::{Extent, kept_out};
use crate::clients;
use crate::clients::shared::jsonl::Opening;
use crate::clients::shared::{Client, Cursor, Reader, Stamp};
use crate::error::Result;
use crate::model::{Body, Fact, Message, Task, Time, Undone};
use crate::store::{Bookmark, Ledger};

/// A batch ends at either size. Each takes some tens of milliseconds.
const BATCH_FACTS: usize = 250;
const BATCH_BYTES: u64 = 8 << 20;

/// After this long without a new line, no tool call is going to follow the last words.
const QUIET: TimeDelta = TimeDelta::minutes(15);

/// A transcript that has changed since its bookmark.
pub struct Unread {
    pub path: PathBuf,
    pub changed: Time,
    pub bookmark: Option<Bookmark>,
}

pub struct Batch {
    pub facts: Vec<Fact>,
    /// In the first batch, what the reading starts from.
    pub lineage: Option<Lineage>,
    pub is_last: bool,
    /// Whether the transcript is not expected to grow.
    pub is_over: bool,
    /// Whether its session or its parent ran under `LEDGER_OFF`, so that none of it may be stored.
    pub is_kept_out: bool,
    /// Whether the batch before it ended with words that might have closed a turn.
    pub follows_reply: bool,
    /// Lines that could not be read, and rows of unknown types.
    pub damaged: u64,
    pub unknown: u64,
    /// This field and those below describe the state at the end of the batch.
    pub client: &'static str,
    pub session: String,
    pub trailing_reply: Option<(Time, Message)>,
    pub tasks: Option<Vec<Task>>,
    pub pending_undo: Option<Undone>,
    /// Whether the transcript has lost its beginning, so that facts may come again under new keys.
    pub is_cut: bool,
    pub cursor: Cursor,
}

pub struct Batches {
    client: &'static dyn Client,
    reader: Box<dyn Reader>,
    lineage: Option<Lineage>,
    extent: Extent,
    is_done: bool,
}

impl Unread {
    /// None also where the client has not written it yet, or has deleted it.
    pub fn of(ledger: &Ledger, path: &Path) -> Result<Option<Self>> {
        let Some(Stamp { size, changed }) = clients::stamp(path) else { return Ok(None) };
        let path = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let bookmark = ledger.bookmark(&path)?;
        let is_read = |mark: &Bookmark| (mark.offset, mark.settled) == (size, Some(changed));
        Ok((!bookmark.as_ref().is_some_and(is_read)).then_some(Self { path, changed, bookmark }))
    }

    /// Starts over on any doubt, such as a replaced file or another release's bookmark, since that
    /// is always safe. None if the file is not, or not yet, recognisable as a client's transcript.
    pub fn open(&self, worktrees: &[PathBuf], extent: Extent) -> Result<Option<Batches>> {
        if kept_out::has_transcript(&self.path) {
            return Ok(None);
        }
        let resume = |mark: &Bookmark| {
            let (client, state, lineage): (&str, _, _) = serde_json::from_str(&mark.state).ok()?;
            let client = clients::named(client)?;
            let cursor =
                Cursor { position: mark.offset, fingerprint: mark.fingerprint.clone(), state };
            Some((client, client.resume(&self.path, &cursor, worktrees)?, lineage))
        };
        let (client, reader, lineage) = match self.bookmark.as_ref().and_then(resume) {
            Some(resumed) => resumed,
            None => match clients::identify(&self.path)? {
                Opening::Known(client) => {
                    (client, client.open(&self.path, worktrees)?, Lineage::default())
                }
                Opening::Blank | Opening::Foreign => return Ok(None),
            },
        };
        let has_ended = extent.has_ended || Time::now() - self.changed > QUIET;
        let extent = Extent { has_ended, ..extent };
        Ok(Some(Batches { client, reader, lineage: Some(lineage), extent, is_done: false }))
    }
}

impl Iterator for Batches {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Result<Batch>> {
        (!self.is_done).then(|| self.read())
    }
}

impl Batches {
    fn read(&mut self) -> Result<Batch> {
        let unknown_in = |reader: &dyn Reader| reader.state().unknown.values().sum::<u64>();
        let reader = &mut *self.reader;
        let (damaged, unknown) = (reader.state().damaged, unknown_in(reader));
        let follows_reply = reader.state().trailing_reply().is_some();
        let (mut facts, end) = (Vec::new(), reader.position() + BATCH_BYTES);
        while !self.is_done && facts.len() < BATCH_FACTS && reader.position() < end {
            match reader.next()? {
                Some(found) => facts.extend(found),
                None => self.is_done = true,
            }
        }
        let is_over = self.is_done && self.extent.has_ended;
        if is_over {
            facts.extend(reader.finish());
        }
        if let Some(trigger) = self.extent.trigger.filter(|_| self.is_done) {
            name_trigger(&mut facts, trigger);
        }
        let state = reader.state();
        let is_foreign = |fact: &&Fact| {
            matches!(fact.body, Body::Session(_)) || fact.body.session() != Some(&state.session)
        };
        let is_kept_out = kept_out::has_session(&state.session)
            || facts.iter().filter(is_foreign).any(kept_out::has_fact);
        self.is_done |= is_kept_out;
        Ok(Batch {
            facts,
            lineage: self.lineage.take(),
            is_last: self.is_done,
            is_over,
            is_kept_out,
            follows_reply,
            damaged: state.damaged - damaged,
            unknown: unknown_in(reader) - unknown,
            client: self.client.about().id,
            session: state.session.clone(),
            trailing_reply: state.reply.clone(),
            tasks: state.tasks.clone(),
            pending_undo: state.pending_undo.clone(),
            is_cut: state.is_cut,
            cursor: reader.cursor()?,
        })
    }
}

fn name_trigger(facts: &mut [Fact], trigger: &str) {
    let latest = facts.iter_mut().rev().find_map(|fact| match &mut fact.body {
        Body::Compaction(compaction) => Some(compaction),
        _ => None,
    });
    if let Some(compaction) = latest {
        compaction.trigger.get_or_insert_with(|| trigger.to_owned());
    }
}
