//! Keeps the ledger and its files up to date. Only this module catches up on transcripts, refreshes
//! guesses, records hand edits, rewrites the generated files and starts the backup.
//!
//! A command is a [`read`](App::read) or a [`write`](App::write). One with several steps of its
//! own, such as a sweep, a sync or a hook, takes the `App` and puts them together.

use std::ops::Deref;
use std::path::Path;

use crate::backup;
use crate::capture::{self, Extent, Ingest, Tally, guesses};
use crate::error::Result;
use crate::model::{Body, Id, Time};
use crate::project::Project;
use crate::questions::STALE_AFTER;
use crate::standing::Here;
use crate::store::{Selection, Table};
use crate::views::{self, Refreshed};
use crate::workspace::{Caller, Workspace, Writable, Writer};

pub struct App(Writable);

/// How much must be brought up to date before an operation looks at the ledger.
#[derive(Clone, Copy)]
pub struct Fresh(Transcripts, Guesses);

#[derive(Clone, Copy)]
enum Transcripts {
    None,
    Session,
    /// All of the project's, if it has a ledger.
    IntoLedger,
    /// All of the project's. With no ledger they are read into memory.
    All,
}

/// The sessions whose guesses are wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Guesses {
    None,
    Session,
    /// This one, and those whose questions are not stale yet.
    Recent,
    All,
}

impl Fresh {
    /// For what only adds to the ledger, or does not look at it.
    pub const AS_IT_IS: Self = Self(Transcripts::None, Guesses::None);
    /// For a sweep, which is about one session and must be quick.
    pub const SESSION: Self = Self(Transcripts::Session, Guesses::Recent);
    /// For what shows the ledger, and has nothing to say without one.
    pub const LEDGER: Self = Self(Transcripts::IntoLedger, Guesses::None);
    /// The same, with the questions that may still be open.
    pub const OPEN_WORK: Self = Self(Transcripts::IntoLedger, Guesses::Recent);
    /// For what looks back at conversations, and needs no set-up.
    pub const HISTORY: Self = Self(Transcripts::All, Guesses::None);
    /// The same, with all that the word rules find there.
    pub const EVERYTHING: Self = Self(Transcripts::All, Guesses::All);
}

/// A point in the ledger, before some change.
#[derive(Clone, Copy)]
pub struct Before(i64);

impl App {
    /// Creates nothing.
    pub fn open(project: Project, session: Option<String>, caller: Caller) -> Result<Self> {
        Workspace::open(project, session, caller).map(|workspace| Self(Writable(workspace)))
    }

    /// Catches up, then looks. The answer does not depend on which reads came before.
    pub fn read<T>(&self, fresh: Fresh, look: impl FnOnce(&Workspace) -> Result<T>) -> Result<T> {
        self.catch_up(fresh, &[])?;
        look(self)
    }

    /// Commits `edit`, then brings the generated files up to date. `ids` are those that it looks
    /// up, as someone typed them.
    pub fn write<T>(&mut self, ids: &[String], edit: impl Fn(&Writer) -> Result<T>) -> Result<T> {
        let (value, before) = self.commit(Fresh::AS_IT_IS, ids, edit)?;
        self.publish(before);
        Ok(value)
    }

    /// The first half of a write. Where there is no ledger yet, `edit` is first tried in memory, so
    /// that one which fails or changes nothing leaves nothing behind.
    pub fn commit<T>(
        &mut self,
        fresh: Fresh,
        ids: &[String],
        edit: impl Fn(&Writer) -> Result<T>,
    ) -> Result<(T, Before)> {
        if !self.ledger.is_stored() {
            self.catch_up(fresh, ids)?;
            let (before, appended) = (self.before()?, self.ledger.appended());
            let value = self.transaction(&edit)?;
            if self.ledger.appended() == appended {
                return Ok((value, before));
            }
        }
        self.create_ledger()?;
        self.catch_up(fresh, ids)?;
        let before = self.before()?;
        Ok((self.transaction(edit)?, before))
    }

    pub fn before(&self) -> Result<Before> {
        self.ledger.last_row().map(Before)
    }

    /// The second half of a write: the generated files, and the day's backup.
    pub fn publish(&self, Before(row): Before) -> Refreshed {
        if !self.ledger.is_stored() {
            return Refreshed::default();
        }
        self.take_in(Transcripts::None);
        let refreshed = views::refresh_since(self, row);
        backup::if_due(self);
        refreshed
    }

    /// Rewrites the generated files, but makes none for a person who has never asked for any.
    pub fn refresh_views(&self) {
        views::refresh_if_present(self);
    }

    /// Rewrites the generated files of every worktree that has any, then does `also` there with
    /// the names of those that are now up to date.
    pub fn refresh_every_worktree(&self, mut also: impl FnMut(&Workspace, Vec<String>)) {
        let mut refresh = |there: &Writable| {
            if !views::present(there).is_empty() {
                also(there, views::refresh(there).files);
            }
        };
        refresh(self);
        views::in_other_worktrees(self, refresh);
    }

    /// Records the merges that git shows, before the evidence is pruned. If the ledger cannot be
    /// written now, the next call finds them again.
    pub fn record_merges(&self) {
        let merges = self.ledger.is_stored().then(|| self.branches().new_merges(&self.ledger));
        if let Some(Ok(merges)) = merges
            && !merges.is_empty()
        {
            let mut facts = merges.into_iter().map(Body::Merge);
            self.transaction(|writer| facts.try_for_each(|fact| writer.append(fact).map(drop)))
                .ok();
        }
    }

    /// Notes the commit that this session has come to. Its worktree may be removed, with every
    /// reflog, before the session ends.
    pub fn note_spot(&self) -> Result<()> {
        let Some(spot) = self.branches().checked_out() else { return Ok(()) };
        self.ledger.note_spot(&spot, self.session.as_deref())
    }

    pub fn back_up_if_due(&self) {
        backup::if_due(self);
    }

    pub fn back_up(&self) -> Result<()> {
        backup::take(self)
    }

    /// Reads transcripts on request, whatever the settings. With none, no ledger is made.
    pub fn ingest(&mut self, ingest: &Ingest) -> Result<Tally> {
        if ingest.bytes() > 0 {
            self.create_ledger()?;
        }
        ingest.read(self)
    }

    /// Reads one transcript for a hook, and says whether it got to the end in time.
    pub fn capture(&self, transcript: &Path, extent: Extent) -> bool {
        self.tolerate(capture::transcript(self, transcript, extent)) == Some(true)
    }

    pub fn refresh_guesses(&self, of: Guesses) -> Result<()> {
        let mut wanted = Vec::from_iter(self.session.clone());
        match of {
            Guesses::None => return Ok(()),
            Guesses::All => return guesses::refresh(self, |_| true),
            Guesses::Session => {}
            Guesses::Recent => {
                let recent = self.ledger.sessions(Time::now() + -STALE_AFTER)?;
                wanted.extend(recent.into_iter().map(|session| session.name));
            }
        }
        guesses::refresh(self, |session| wanted.iter().any(|name| name == session))
    }

    /// Makes sure that the ledger is on disk, and where it belongs.
    pub fn create_ledger(&mut self) -> Result<()> {
        self.0.create_ledger()
    }

    /// Runs the user's own SQL. The ledger cannot be used for anything else afterwards.
    pub fn select(&mut self, sql: &str) -> Result<Table> {
        self.catch_up(Fresh::LEDGER, &[])?;
        // Judging every item takes time, which a query of the other views is spared. None of them
        // reads `items`, and SQL has no other way to spell that name.
        let (all, is_needed) = (Selection::default(), sql.to_lowercase().contains("items"));
        let judged = if is_needed { Here::of(self).select(&all, |_| true)? } else { Vec::new() };
        self.0.0.ledger.select(sql, &judged)
    }

    /// For a caller that only learns the session from the ledger.
    pub fn set_session(&mut self, session: Option<String>) {
        self.0.0.session = session;
    }

    /// A transcript that cannot be read now is only a warning: the next call tries again.
    pub fn catch_up(&self, fresh: Fresh, ids: &[String]) -> Result<()> {
        // An id may have been printed from transcripts that were only read, and not stored.
        let Fresh(transcripts, guesses) =
            if self.lacks_any(ids)? { Fresh::EVERYTHING } else { fresh };
        self.record_merges();
        self.take_in(transcripts);
        self.refresh_guesses(guesses)
    }

    /// Reads those transcripts, then records any hand edits.
    fn take_in(&self, transcripts: Transcripts) {
        let (is_stored, is_edited) = (self.ledger.is_stored(), views::is_any_edited(self));
        self.tolerate(match transcripts {
            // They say whether an agent made the edit. A hook has read its own session's by now.
            _ if is_edited && self.caller == Caller::Command => capture::all(self),
            Transcripts::Session if is_stored => capture::current(self),
            Transcripts::IntoLedger if is_stored => capture::all(self),
            Transcripts::All => capture::all(self),
            _ => Ok(()),
        });
        if is_edited {
            views::take_edits(self);
        }
    }

    fn lacks_any(&self, ids: &[String]) -> Result<bool> {
        for range in ids.iter().filter_map(|typed| Id::starting_with(typed).ok()) {
            if self.ledger.ids_in(&range)?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Deref for App {
    type Target = Writable;

    fn deref(&self) -> &Writable {
        &self.0
    }
}
