//! A project, its ledger and the session at work in it: what every operation starts from.

use std::cell::RefCell;
use std::fs;
use std::time::Duration;

use super::{backup, lookup, views};
use crate::error::{Error, OnPath, Result};
use crate::model::{Body, Fact, Origin, Time};
use crate::project::Project;
use crate::store::Ledger;

pub struct Workspace {
    pub project: Project,
    /// Empty and in memory until the project has something to keep.
    pub ledger: Ledger,
    pub session: Option<String>,
    /// How long to wait for another process's lock.
    pub patience: Duration,
    warnings: RefCell<Vec<Error>>,
}

impl Workspace {
    /// A command's patience: long enough to sit out any other command.
    pub const PATIENCE: Duration = Duration::from_secs(30);

    /// Creates nothing.
    pub fn open(project: Project, session: Option<String>, patience: Duration) -> Result<Self> {
        let ledger =
            Ledger::open(&project.ledger_dir, patience)?.map_or_else(Ledger::in_memory, Ok)?;
        Ok(Self::on(project, ledger, session, patience))
    }

    pub fn on(
        project: Project,
        ledger: Ledger,
        session: Option<String>,
        patience: Duration,
    ) -> Self {
        Self { project, ledger, session, patience, warnings: RefCell::default() }
    }

    pub fn origin(&self) -> Origin {
        self.project.origin(self.session.as_deref())
    }

    /// Records something that happens now; says whether it was new.
    pub fn append(&self, body: Body) -> Result<bool> {
        self.ledger.append(&Fact::new(body, Time::now()))
    }

    /// Commits `edit` in one transaction, then brings the generated files up to date.
    ///
    /// Where there is no ledger yet, `edit` is first tried in memory, so that one which fails or
    /// changes nothing leaves nothing behind.
    pub fn change<T>(&mut self, edit: impl Fn(&Self) -> Result<T>) -> Result<T> {
        self.change_naming(&[], edit)
    }

    /// [`change`](Self::change), for an edit that looks up ids as someone typed them.
    pub fn change_naming<T>(
        &mut self,
        ids: &[String],
        edit: impl Fn(&Self) -> Result<T>,
    ) -> Result<T> {
        if !self.ledger.is_stored() {
            lookup::prepare(self, ids)?;
            let before = self.ledger.appended();
            let value = self.ledger.transaction(|| edit(self))?;
            if self.ledger.appended() == before {
                return Ok(value);
            }
        }
        self.create_ledger()?;
        lookup::prepare(self, ids)?;
        views::take_edits(self);
        let start = self.ledger.last_row()?;
        let value = self.ledger.transaction(|| edit(self))?;
        views::refresh_since(self, start);
        backup::if_due(self);
        Ok(value)
    }

    /// Makes sure that the ledger is on disk, and where it belongs.
    pub fn create_ledger(&mut self) -> Result<()> {
        if let Some(dir) = self.project.adoptive_dir() {
            // An open database must not be moved.
            self.ledger = Ledger::in_memory()?;
            match fs::rename(&self.project.ledger_dir, &dir) {
                Err(_) if dir.exists() => {}
                moved => moved.on_path("move", &self.project.ledger_dir)?,
            }
            self.project.ledger_dir = dir;
        }
        if !self.ledger.is_stored() {
            self.project.create_ledger_dir()?;
            self.ledger = Ledger::create(&self.project.ledger_dir, self.patience)?;
        }
        Ok(())
    }

    /// The value of a step that the operation can do without. Its failure becomes a warning.
    pub fn tolerate<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.warn(error)).ok()
    }

    pub fn warn(&self, warning: Error) {
        self.warnings.borrow_mut().push(warning);
    }

    pub fn take_warnings(&self) -> Vec<Error> {
        self.warnings.take()
    }
}
