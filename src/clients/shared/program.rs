//! How a client is told to start this program, given that an accounting tool has the same name.

use std::env;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::project::homes::{abbreviated, slashed};

pub const NAME: &str = "ledger";

pub struct Program {
    /// Absolute. A link on PATH is preferred to the file behind it, whose folder a package
    /// manager names after the version: Codex stops trusting a hook whose text changes.
    pub path: PathBuf,
    pub lookup: Lookup,
}

/// What a shell finds for the bare name.
#[derive(PartialEq)]
pub enum Lookup {
    This,
    Other(PathBuf),
    Nothing,
}

impl Lookup {
    pub fn fault(&self) -> Option<String> {
        match self {
            Self::This => None,
            Self::Other(other) => {
                Some(format!("`ledger` on PATH is another program, {}", abbreviated(other)))
            }
            Self::Nothing => Some("`ledger` is not on PATH".to_owned()),
        }
    }
}

impl Program {
    pub fn current() -> Result<Self> {
        let file = env::current_exe().and_then(dunce::canonicalize).map_err(|error| {
            Error::failed(format!("cannot tell where this program is: {error}"))
        })?;
        let is_this = |path: &PathBuf| dunce::canonicalize(path).is_ok_and(|real| real == file);
        let lookup = match on_path(NAME).next() {
            Some(first) if is_this(&first) => Lookup::This,
            Some(first) => Lookup::Other(first),
            None => Lookup::Nothing,
        };
        Ok(Self { path: on_path(NAME).find(is_this).unwrap_or(file), lookup })
    }

    /// The path as text that every shell on this platform takes.
    pub fn absolute(&self) -> String {
        slashed(&self.path)
    }

    /// A line to add to text that mentions a `ledger` command, if `ledger` on PATH is another
    /// program.
    pub fn footnote(text: &str) -> Option<String> {
        let names_a_command = text.contains("`ledger ") || text.contains(": ledger ");
        let program = names_a_command.then(Self::current)?.ok()?;
        let is_shadowed = matches!(program.lookup, Lookup::Other(_));
        is_shadowed.then(|| format!("\nHere, run `ledger` as {}.", quoted(&program.absolute())))
    }

    /// Whether a command that starts with `word` is meant for this program, in any release or place.
    pub fn is_meant_by(&self, word: &str) -> bool {
        Path::new(word).file_stem().is_some_and(|stem| stem == NAME) || word == self.absolute()
    }

    /// Whether a command that is meant for this program would start it, or another copy of it.
    pub fn is_started_by(&self, word: &str) -> bool {
        if word == NAME { self.lookup == Lookup::This } else { Path::new(word).is_file() }
    }
}

/// Every program of that name on PATH, in the order that a shell tries them.
pub fn on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    which::which_all_global(name).into_iter().flatten().filter(|path| path.is_absolute())
}

/// `word` as one word of a shell command.
pub fn quoted(word: &str) -> String {
    // Only a NUL cannot be quoted, and no path holds one.
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), String::from)
}
