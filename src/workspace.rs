//! A project, its ledger and the session at work in it: what every operation starts from.

use std::cell::{OnceCell, RefCell};
use std::fs;
use std::ops::Deref;
use std::time::Duration;

use crate::branches::Branches;
use crate::error::{Error, OnPath, Result};
use crate::model::{Body, Fact, Origin, Time};
use crate::project::{Project, registry};
use crate::store::Ledger;

/// Who is running us, which decides how long anything may take.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Caller {
    /// A client's hook: an agent is waiting.
    Hook,
    /// A command, or an MCP tool.
    Command,
}

impl Caller {
    /// How long to wait for another process's lock. An ordinary write holds it for a few
    /// milliseconds; a command waits out even the slowest.
    pub fn lock_timeout(self) -> Duration {
        match self {
            Self::Hook => Duration::from_millis(250),
            Self::Command => Duration::from_secs(30),
        }
    }
}

/// A project, its ledger and the current session. A function that takes only this records nothing.
pub struct Workspace {
    pub project: Project,
    /// Empty and in memory until the project has something to keep.
    pub ledger: Ledger,
    pub session: Option<String>,
    pub caller: Caller,
    branches: OnceCell<Branches>,
    global: OnceCell<Option<Box<Workspace>>>,
    warnings: RefCell<Vec<Error>>,
}

impl Workspace {
    /// Creates nothing.
    pub fn open(project: Project, session: Option<String>, caller: Caller) -> Result<Self> {
        let ledger = Ledger::open(&project.ledger_dir, caller.lock_timeout())?
            .map_or_else(Ledger::in_memory, Ok)?
            .of(&project);
        if caller == Caller::Command {
            // Most searches work without it, and the next command goes on from where this one stopped.
            ledger.rebuild_search().ok();
        }
        Ok(Self {
            project,
            ledger,
            session,
            caller,
            branches: OnceCell::new(),
            global: OnceCell::new(),
            warnings: RefCell::default(),
        })
    }

    /// What git says of the project's branches. To know whether an item holds, ask `standing::Here`.
    pub fn branches(&self) -> &Branches {
        let allowance = (self.caller == Caller::Hook).then_some(Duration::from_millis(1500));
        self.branches.get_or_init(|| Branches::new(&self.project, &self.ledger, allowance))
    }

    /// The person's global ledger, if they have one. For the rules that hold here, ask `standing::Here`.
    pub fn global(&self) -> Option<&Self> {
        let open = || {
            let global =
                Project::global().ok().filter(|it| it.has_ledger() && !self.project.is_global())?;
            let opened = Self::open(global, self.session.clone(), self.caller).map_err(|error| {
                let message = format!("your global rules are left out: {}", error.message);
                Error::failed(message).hint("`ledger doctor` names the mend")
            });
            let opened = self.tolerate(opened)?;
            if self.caller == Caller::Hook {
                opened.ledger.leave_short_log().ok();
            }
            Some(Box::new(opened))
        };
        self.global.get_or_init(open).as_deref()
    }

    pub fn origin(&self) -> Origin {
        self.project.origin(self.session.as_deref())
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

/// A workspace that can start a transaction. `App` has one, and lends it to the few steps that
/// commit by themselves.
pub struct Writable(pub Workspace);

impl Writable {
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
        let Workspace { project, ledger, caller, .. } = &mut self.0;
        if let Some(dir) = project.adoptive_dir() {
            // An open database must not be moved.
            *ledger = Ledger::in_memory()?;
            match fs::rename(&project.ledger_dir, &dir) {
                Err(_) if dir.exists() => {}
                moved => moved.on_path("move", &project.ledger_dir)?,
            }
            project.ledger_dir = dir;
        }
        if !ledger.is_stored() {
            project.create_ledger_dir()?;
            *ledger = Ledger::create(&project.ledger_dir, caller.lock_timeout())?.of(project);
        }
        // Seals a ledger that an earlier release made. If that fails, the registry still vouches
        // for it.
        project.seal_ledger_dir().ok();
        registry::add(project);
        Ok(())
    }
}

impl Deref for Writable {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        &self.0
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
