//! Carries transcripts' facts into the ledger, in batches that each end with a bookmark.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use super::batches::{Batch, Unread};
use super::lineage::Lineage;
use super::{Extent, Tally, early, kept_out};
use crate::error::Result;
use crate::model::{Body, Session};
use crate::store::{Bookmark, Ledger};

/// How many batches the parser may be ahead of the ledger.
const AHEAD: usize = 4;

pub struct Reading<'a> {
    ledger: &'a Ledger,
    worktrees: &'a [PathBuf],
    extent: Extent,
    kept_out: kept_out::Originals,
}

#[derive(PartialEq)]
enum Reached {
    Done,
    OutOfTime,
    /// Another process has read on in the meantime, so its bookmark is the one to follow.
    Overtaken,
}

impl<'a> Reading<'a> {
    pub fn new(ledger: &'a Ledger, worktrees: &'a [PathBuf], extent: Extent) -> Self {
        Self { ledger, worktrees, extent, kept_out: kept_out::Originals::default() }
    }

    /// Says whether it got to the end.
    pub fn catch_up(&self, path: &Path, tally: &mut Tally) -> Result<bool> {
        while let Some(unread) = Unread::of(self.ledger, path)? {
            let batches = unread.open(self.worktrees, self.extent)?.into_iter().flatten();
            match self.store_all(&unread, batches, tally)? {
                Reached::Overtaken if !self.extent.is_spent() => {}
                outcome => return Ok(outcome == Reached::Done),
            }
        }
        Ok(true)
    }

    /// The same for many, which a second thread parses while this one stores. `progress` is told
    /// the place of a transcript among them, and how far into it the reading has come.
    pub fn catch_up_with_all<'p>(
        &self,
        paths: impl Iterator<Item = &'p Path>,
        tally: &mut Tally,
        mut progress: impl FnMut(usize, u64),
    ) -> Result<()> {
        let mut changed = Vec::new();
        for (place, path) in paths.enumerate() {
            changed.extend(Unread::of(self.ledger, path)?.map(|unread| (place, unread)));
        }
        if changed.is_empty() {
            return Ok(());
        }
        let (changed, worktrees, extent) = (&changed, self.worktrees, self.extent);
        thread::scope(|scope| {
            // `None` ends each transcript.
            let (sender, parsed) = mpsc::sync_channel(AHEAD);
            scope.spawn(move || {
                changed.iter().try_for_each(|(_, unread)| {
                    match unread.open(worktrees, extent) {
                        Ok(batches) => {
                            batches
                                .into_iter()
                                .flatten()
                                .try_for_each(|b| sender.send(Some(b)).ok())?;
                        }
                        Err(error) => sender.send(Some(Err(error))).ok()?,
                    }
                    sender.send(None).ok()
                })
            });
            for (place, unread) in changed {
                let mut batches = parsed.iter().map_while(|batch| batch).fuse();
                let told = batches.by_ref().inspect(|batch| {
                    batch.iter().for_each(|batch| progress(*place, batch.cursor.position));
                });
                let outcome = self.store_all(unread, told, tally)?;
                batches.for_each(drop);
                if outcome == Reached::Overtaken {
                    self.catch_up(&unread.path, tally)?;
                }
            }
            Ok(())
        })
    }

    fn store_all(
        &self,
        unread: &Unread,
        batches: impl Iterator<Item = Result<Batch>>,
        tally: &mut Tally,
    ) -> Result<Reached> {
        let (mut bookmark, mut lineage) = (unread.bookmark.clone(), Lineage::default());
        for batch in batches {
            let mut batch = batch?;
            lineage = batch.lineage.take().unwrap_or(lineage);
            // Not even a bookmark is stored, which could keep some of its words.
            if batch.is_kept_out
                || !lineage.is_settled()
                    && self.kept_out.have_fork(self.ledger, &unread.path, &batch.facts)?
            {
                // For a fork's hooks. If a sandbox forbids the mark, the next reading tries again.
                self.kept_out.add(&batch.session, &unread.path).ok();
                break;
            }
            if self.ledger.is_forgotten(Session::id(&batch.session))? {
                break;
            }
            let after = self.ledger.transaction(|| {
                if self.ledger.bookmark(&unread.path)? != bookmark {
                    return Ok(None);
                }
                self.store(&batch, &mut lineage, tally)?;
                self.mark(unread, &batch, &lineage).map(Some)
            })?;
            if after.is_none() {
                return Ok(Reached::Overtaken);
            }
            if !batch.is_last && self.extent.is_spent() {
                return Ok(Reached::OutOfTime);
            }
            bookmark = after;
        }
        Ok(Reached::Done)
    }

    fn store(&self, batch: &Batch, lineage: &mut Lineage, tally: &mut Tally) -> Result<()> {
        for fact in &batch.facts {
            let is_repeated = batch.is_cut && self.ledger.has_captured(fact)?;
            let is_new = !is_repeated && self.ledger.append(fact)?;
            lineage.follow(self.ledger, fact, is_new)?;
            if is_new {
                tally.count(fact);
            }
        }
        tally.damaged += batch.damaged;
        tally.unknown += batch.unknown;
        if batch.is_over {
            lineage.settle(self.ledger, &batch.session)?;
        }
        if let Some(tasks) = &batch.tasks {
            self.ledger.set_tasks(&batch.session, tasks)?;
        }
        if let Some(turns) = &batch.pending_undo {
            self.ledger.set_pending_undo(&batch.session, turns)?;
        }
        early::set_trailing_reply(self.ledger, batch)
    }

    fn mark(&self, unread: &Unread, batch: &Batch, lineage: &Lineage) -> Result<Bookmark> {
        let is_undecided = batch.trailing_reply.is_some() || lineage.is_copying();
        let bookmark = Bookmark {
            session: batch.session.clone(),
            offset: batch.cursor.position,
            settled: (batch.is_last && !is_undecided).then_some(unread.changed),
            fingerprint: batch.cursor.fingerprint.clone(),
            state: serde_json::to_string(&(batch.client, &batch.cursor.state, lineage))?,
        };
        // The bookmark would hold the words of a last reply that has been forgotten.
        let last_words = batch.trailing_reply.as_ref().filter(|_| batch.is_last);
        let id = last_words.map(|(_, reply)| Body::Message(reply.clone()).id());
        if !id.map_or(Ok(false), |id| self.ledger.is_forgotten(id))? {
            self.ledger.set_bookmark(&unread.path, &bookmark)?;
        }
        Ok(bookmark)
    }
}
