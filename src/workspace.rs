//! A project, its ledger and the session at work in it: what every operation starts from.

use std::cell::RefCell;
use std::fs;
use std::ops::Deref;
use std::time::Duration;

use crate::error::{Error, OnPath, Result};
use crate::model::{Body, Fact, Origin, Time};
use crate::project::{Project, registry};
use crate::store::Ledger;

/// A function that takes only this reads, and records nothing.
pub struct Workspace {
    pub project: Project,
    /// Empty and in memory until the project has something to keep.
    pub ledger: Ledger,
    pub session: Option<String>,
    /// How long to wait for another process's lock.
    pub lock_timeout: Duration,
    warnings: RefCell<Vec<Error>>,
}

impl Workspace {
    /// Long enough to sit out any other command.
    pub const LOCK_TIMEOUT: Duration = Duration::from_secs(30);

    /// Creates nothing.
    pub fn open(project: Project, session: Option<String>, lock_timeout: Duration) -> Result<Self> {
        let ledger =
            Ledger::open(&project.ledger_dir, lock_timeout)?.map_or_else(Ledger::in_memory, Ok)?;
        Ok(Self { project, ledger, session, lock_timeout, warnings: RefCell::default() })
    }

    /// Only a hook is so impatient with a lock, and its agent is waiting.
    pub fn is_hook(&self) -> bool {
        self.lock_timeout < Self::LOCK_TIMEOUT
    }

    pub fn origin(&self) -> Origin {
        self.project.origin(self.session.as_deref())
    }

    /// Commits all of `edit` or none of it. The generated files are left to `App`.
    pub fn transaction<T>(&self, edit: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        self.ledger.transaction(|| edit(&Writer(self)))
    }

    /// Does `edit`, and then takes it all back.
    pub fn rehearse<T>(&self, edit: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        self.ledger.rehearse(|| edit(&Writer(self)))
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
            self.ledger = Ledger::create(&self.project.ledger_dir, self.lock_timeout)?;
        }
        registry::add(&self.project);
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

/// A workspace within a transaction. A function that records something takes this.
pub struct Writer<'a>(&'a Workspace);

impl Writer<'_> {
    /// Records something that happens now; says whether it was new.
    pub fn append(&self, body: Body) -> Result<bool> {
        self.ledger.append(&Fact::new(body, Time::now()))
    }
}

impl Deref for Writer<'_> {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        self.0
    }
}
