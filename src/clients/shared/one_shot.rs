//! Putting one request to a client's small model: no tools, no hooks, and no saved session.

use std::path::Path;
use std::process::Command;

use crate::error::Result;

/// Takes the place of the client's own instructions, which are about writing code.
pub const ROLE: &str =
    "You take notes on a conversation. Reply in the form asked for, and use no tools.";

pub trait OneShot: Sync {
    /// Adds all that makes the client's command read a request on stdin, answer it and exit. Files
    /// that this takes go in `scratch`, which is removed afterwards.
    fn prepare(&self, command: &mut Command, scratch: &Path) -> Result<()>;

    /// What the command printed. None if that says neither a reply nor what went wrong.
    fn completion(&self, stdout: &str) -> Option<Result<Completion, String>>;

    /// About how many tokens the client adds to each request.
    fn overhead(&self) -> u64;
}

pub struct Completion {
    pub text: String,
    /// Read and written, if the program says.
    pub tokens: Option<u64>,
}
