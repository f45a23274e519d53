//! Carries one transcript's facts into the ledger, in batches that each end with a bookmark.
//!
//! A batch is read before the write lock is taken, so that hooks get in between batches.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use chrono::TimeDelta;

use super::lineage::Lineage;
use super::{Extent, Tally, early};
use crate::error::{OnPath, Result};
use crate::model::{Body, Fact, Session, Time};
use crate::store::{Bookmark, Ledger};
use crate::transcripts::{Reader, State};

/// A batch ends at either size. Each takes some tens of milliseconds.
const BATCH_FACTS: usize = 250;
const BATCH_BYTES: u64 = 8 << 20;

/// After this long without a new line, no tool call is going to follow the last words.
const QUIET: TimeDelta = TimeDelta::minutes(15);

/// Bytes hashed at each end of what was read.
const SAMPLE: u64 = 1024;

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
        let path = &dunce::canonicalize(path).on_path("read", path)?;
        let (size, changed) = size_and_time(path).on_path("read", path)?;
        let is_quiet = self.extent.has_ended || Time::now() - changed > QUIET;
        loop {
            let before = self.ledger.bookmark(path)?;
            if before
                .as_ref()
                .is_some_and(|mark| (mark.offset, mark.settled) == (size, Some(changed)))
            {
                return Ok(true);
            }
            let (state, mut lineage) = resume(path, before.as_ref());
            let damaged = state.damaged;
            let mut reader = Reader::open(path, state, self.worktrees)?;
            let batch = Batch::read(&mut reader, is_quiet)?;
            let state = reader.state();
            // Its facts would all be refused, and a bookmark could keep some of its words.
            if self.ledger.is_forgotten(Session::id(state.session()))? {
                return Ok(true);
            }
            let fingerprint = fingerprint(path, state.offset).on_path("read", path)?;

            let is_stored = self.ledger.transaction(|| {
                // Another process has read on in the meantime; follow its bookmark instead.
                if self.ledger.bookmark(path)? != before {
                    return Ok(false);
                }
                self.store(&batch, state, &mut lineage, tally)?;
                let is_undecided = state.trailing_reply().is_some() || lineage.is_copying();
                let after = Bookmark {
                    session: state.session().to_owned(),
                    offset: state.offset,
                    settled: (batch.is_last && !is_undecided).then_some(changed),
                    fingerprint,
                    state: serde_json::to_string(&(state, &lineage))?,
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
            progress(state.offset);
            let is_done = is_stored && batch.is_last;
            if is_done || self.extent.is_spent() {
                return Ok(is_done);
            }
        }
    }

    fn store(
        &self,
        batch: &Batch,
        state: &State,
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
            lineage.settle(self.ledger, state.session())?;
        }
        if let Some(tasks) = state.tasks() {
            self.ledger.set_tasks(state.session(), tasks)?;
        }
        early::set_trailing_reply(self.ledger, state, batch.follows_reply)
    }
}

impl Batch {
    fn read(reader: &mut Reader, is_quiet: bool) -> Result<Self> {
        let (mut facts, end) = (Vec::new(), reader.state().offset + BATCH_BYTES);
        let follows_reply = reader.state().trailing_reply().is_some();
        while let Some(found) = reader.next_line()? {
            facts.extend(found);
            if facts.len() >= BATCH_FACTS || reader.state().offset >= end {
                return Ok(Self { facts, is_last: false, is_over: false, follows_reply });
            }
        }
        if is_quiet {
            facts.extend(reader.finish());
        }
        Ok(Self { facts, is_last: true, is_over: is_quiet, follows_reply })
    }
}

/// Where to carry on. Starting over is always safe, so that is what any doubt comes to: a file that
/// was replaced, or a bookmark that another release wrote.
fn resume(path: &Path, bookmark: Option<&Bookmark>) -> (State, Lineage) {
    let fits =
        |mark: &&Bookmark| fingerprint(path, mark.offset).is_ok_and(|now| now == mark.fingerprint);
    bookmark
        .filter(fits)
        .and_then(|mark| serde_json::from_str(&mark.state).ok())
        .unwrap_or_default()
}

fn fingerprint(path: &Path, offset: u64) -> io::Result<String> {
    let (mut file, mut hasher) = (File::open(path)?, blake3::Hasher::new());
    let mut sample = vec![0; SAMPLE.min(offset) as usize];
    for start in [0, offset.saturating_sub(SAMPLE)] {
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut sample)?;
        hasher.update(&sample);
    }
    Ok(hasher.finalize().to_hex()[..16].to_owned())
}

fn size_and_time(path: &Path) -> io::Result<(u64, Time)> {
    let metadata = path.metadata()?;
    let since_epoch = metadata.modified()?.duration_since(std::time::UNIX_EPOCH);
    Ok((metadata.len(), Time(since_epoch.unwrap_or_default().as_millis() as i64)))
}
