//! The one error type: whose fault it is, what happened, and the mend.

use std::fmt::{self, Display};
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The mend for every [`Fault::Damage`].
pub const REPAIR_HINT: &str = "`ledger doctor --repair` sets the file aside and rebuilds it";

pub const SPACE_HINT: &str = "free some space and try again";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// Bad arguments or input. Nothing was changed.
    Input,
    /// The database file is not sound.
    Damage,
    /// The database is from a later release.
    Newer,
    /// The database is from an earlier one, and too large to upgrade while someone waits.
    Older,
    /// The ledger cannot be written from here, as in Codex's sandbox.
    ReadOnly,
    /// Another process holds a lock for longer than the caller can wait.
    Busy,
    Other,
}

#[derive(Debug, Clone)]
pub struct Error {
    pub fault: Fault,
    pub message: String,
    pub hint: Option<String>,
    /// What the system or a library said, where the message puts it in other words.
    pub cause: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    pub fn new(fault: Fault, message: impl Display) -> Self {
        Self { fault, message: message.to_string(), hint: None, cause: None }
    }

    pub fn input(message: impl Display) -> Self {
        Self::new(Fault::Input, message)
    }

    pub fn failed(message: impl Display) -> Self {
        Self::new(Fault::Other, message)
    }

    pub fn read_only(cause: impl Display) -> Self {
        Self::new(Fault::ReadOnly, format!("the ledger cannot be written from here: {cause}")).hint(
            "in a sandbox, use the `ledger` MCP server's tools; elsewhere, check the folder's permissions",
        )
    }

    pub fn busy(message: impl Display) -> Self {
        Self::new(Fault::Busy, message).hint("try again when it has finished")
    }

    pub fn caused_by(self, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { cause: Some(Arc::new(cause)), ..self }
    }

    /// For a log: the error, and its cause unless the message already has that.
    pub fn in_full(&self) -> String {
        let cause = self.cause.as_ref().map(ToString::to_string);
        match cause.filter(|cause| !self.message.contains(cause)) {
            Some(cause) => format!("{self}\ncause: {cause}"),
            None => self.to_string(),
        }
    }

    pub fn hint(self, hint: impl Display) -> Self {
        Self { hint: Some(hint.to_string()), ..self }
    }

    pub fn exit_code(&self) -> u8 {
        if self.fault == Fault::Input { 2 } else { 1 }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, "\nhint: {hint}"))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.as_deref().map(|cause| cause as _)
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::failed(&error).caused_by(error)
    }
}

/// Names the file in an I/O error, which by itself never does.
pub trait OnPath<T> {
    /// `verb` completes "cannot … PATH".
    fn on_path(self, verb: &str, path: &Path) -> Result<T>;

    /// The same, for a write to the ledger's own folder.
    fn on_ledger_path(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T> OnPath<T> for std::io::Result<T> {
    fn on_path(self, verb: &str, path: &Path) -> Result<T> {
        use ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        self.map_err(|error| {
            let failure = Error::failed(format!("cannot {verb} {}: {error}", path.display()));
            let is_full = matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge);
            if is_full { failure.hint(SPACE_HINT) } else { failure }.caused_by(error)
        })
    }

    fn on_ledger_path(self, verb: &str, path: &Path) -> Result<T> {
        let kind = self.as_ref().err().map(std::io::Error::kind);
        let is_refused =
            matches!(kind, Some(ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied));
        self.on_path(verb, path).map_err(|error| {
            if is_refused { Error::read_only(&error).caused_by(error) } else { error }
        })
    }
}
