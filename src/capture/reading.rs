//! Carries one transcript's facts into the ledger, in batches that each end with a bookmark.
//!
//! A batch is read before the write lock is taken, so that hooks get in between batches.

use std::path::{Path, PathBuf};

use chrono::TimeDelta;

use super::lineage::Lineage;
use super::{Extent, Tally, early};
use crate::clients;
use crate::clients::shared::jsonl::Opening;
use crate::clients::shared::parse_state::ParseState;
use crate::clients::shared::{Client, Cursor, Reader, Stamp};
use crate::error::Result;
use crate::model::{Body, Fact, Session, Time};
use crate::store::{Bookmark, Ledger};

/// A batch ends at either size. Each takes some tens of milliseconds.
const BATCH_FACTS: usize = 250;
const BATCH_BYTES: u64 = 8 << 20;

/// After this long without a new line, no tool call is going to follow the last words.
const QUIET: TimeDelta = TimeDelta::minutes(15);

pub struct Reading<'a> {
    pub ledger: &'a Ledger,
    pub worktrees: &'a [PathBuf],
    pub extent: Extent,
}

struct Batch {
    facts: Vec<Fact>,
    is_last: bool,
    /// Whether the transcript is not expected to grow.
    is_over: bool,
    /// Whether the batch before it ended with words that might have closed a turn.
    follows_reply: bool,
}

impl Reading<'_> {
    /// Says whether it got to the end. `progress` is told each new offset.
    pub fn catch_up(
        &self,
        path: &Path,
        tally: &mut Tally,
        progress: &mut dyn FnMut(u64),
    ) -> Result<bool> {
        // The client may not have written it yet, or may have deleted it.
        let Some(Stamp { size, changed }) = clients::stamp(path) else { return Ok(true) };
        let path = &dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let is_quiet = self.extent.has_ended || Time::now() - changed > QUIET;
        loop {
            let before = self.ledger.bookmark(path)?;
            if before
                .as_ref()
                .is_some_and(|mark| (mark.offset, mark.settled) == (size, Some(changed)))
            {
                return Ok(true);
            }
            let opened = Opened::at(path, before.as_ref(), self.worktrees)?;
            let Some(Opened { client, mut reader, mut lineage }) = opened else { return Ok(true) };
            let damaged = reader.state().damaged;
            let batch = Batch::read(&mut *reader, is_quiet)?;
            let state = reader.state();
            // Its facts would all be refused, and a bookmark could keep some of its words.
            if self.ledger.is_forgotten(Session::id(&state.session))? {
                return Ok(true);
            }
            let cursor = reader.cursor()?;

            let is_stored = self.ledger.transaction(|| {
                // Another process has read on in the meantime; follow its bookmark instead.
                if self.ledger.bookmark(path)? != before {
                    return Ok(false);
                }
                self.store(&batch, state, &mut lineage, tally)?;
                let is_undecided = state.trailing_reply().is_some() || lineage.is_copying();
                let after = Bookmark {
                    session: state.session.clone(),
                    offset: cursor.position,
                    settled: (batch.is_last && !is_undecided).then_some(changed),
                    fingerprint: cursor.fingerprint,
                    state: serde_json::to_string(&(client.about().id, &cursor.state, &lineage))?,
                };
                // The bookmark would hold the words of a last reply that has been forgotten.
                let reply =
                    state.trailing_reply().map(|(_, reply)| Body::Message(reply.clone()).id());
                if !(batch.is_last && reply.map_or(Ok(false), |id| self.ledger.is_forgotten(id))?) {
                    self.ledger.set_bookmark(path, &after)?;
                }
                tally.damaged += state.damaged - damaged;
                Ok(true)
            })?;
            progress(reader.position());
            let is_done = is_stored && batch.is_last;
            if is_done || self.extent.is_spent() {
                return Ok(is_done);
            }
        }
    }

    fn store(
        &self,
        batch: &Batch,
        state: &ParseState,
        lineage: &mut Lineage,
        tally: &mut Tally,
    ) -> Result<()> {
        for fact in &batch.facts {
            let is_new = self.ledger.append(fact)?;
            lineage.follow(self.ledger, fact, is_new)?;
            if is_new {
                tally.count(fact);
            }
        }
        if batch.is_over {
            lineage.settle(self.ledger, &state.session)?;
        }
        if let Some(tasks) = &state.tasks {
            self.ledger.set_tasks(&state.session, tasks)?;
        }
        early::set_trailing_reply(self.ledger, state, batch.follows_reply)
    }
}

impl Batch {
    fn read(reader: &mut dyn Reader, is_quiet: bool) -> Result<Self> {
        let (mut facts, end) = (Vec::new(), reader.position() + BATCH_BYTES);
        let follows_reply = reader.state().trailing_reply().is_some();
        while let Some(found) = reader.next()? {
            facts.extend(found);
            if facts.len() >= BATCH_FACTS || reader.position() >= end {
                return Ok(Self { facts, is_last: false, is_over: false, follows_reply });
            }
        }
        if is_quiet {
            facts.extend(reader.finish());
        }
        Ok(Self { facts, is_last: true, is_over: is_quiet, follows_reply })
    }
}

/// A transcript that is open where the last reading left it.
struct Opened {
    client: &'static dyn Client,
    reader: Box<dyn Reader>,
    lineage: Lineage,
}

impl Opened {
    /// Starting over is always safe, so that is what any doubt comes to: a file that was replaced,
    /// or a bookmark that another release wrote. None for a file that is no client's, or not yet.
    fn at(path: &Path, bookmark: Option<&Bookmark>, worktrees: &[PathBuf]) -> Result<Option<Self>> {
        let resume = |mark: &Bookmark| {
            let (client, state, lineage): (&str, _, _) = serde_json::from_str(&mark.state).ok()?;
            let client = clients::named(client)?;
            let cursor =
                Cursor { position: mark.offset, fingerprint: mark.fingerprint.clone(), state };
            Some(Self { client, reader: client.resume(path, &cursor, worktrees)?, lineage })
        };
        if let Some(opened) = bookmark.and_then(resume) {
            return Ok(Some(opened));
        }
        let Opening::Known(client) = clients::identify(path)? else { return Ok(None) };
        Ok(Some(Self {
            client,
            reader: client.open(path, worktrees)?,
            lineage: Lineage::default(),
        }))
    }
}
