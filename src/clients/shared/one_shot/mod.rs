//! Sends one request to a client's model, by the route that a session took: no tools, no hooks, and
//! no saved session.

pub mod process;
mod route;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::json::{Raw, each_record};
use super::jsonl;
use crate::error::{OnPath, Result};
pub use route::{Noted, Route, Variables, digest, environment, host, is_plain_url, is_proxy};

/// Takes the place of the client's own instructions, which are about writing code.
pub const ROLE: &str =
    "You take notes on a conversation. Reply in the form asked for, and use no tools.";

pub trait OneShot: Sync {
    fn vendor(&self) -> &'static Vendor;

    /// The route of a session in `folder`, as far as it shows from this process.
    fn route(&self, folder: &Path, transcript: Option<&Path>, seen: Seen) -> Result<Route>;

    /// Adds what one row of a transcript says of the route.
    fn trace(&self, row: Raw, trace: &mut Trace);

    /// Why the session cannot have taken this route all along, if its transcript shows that.
    fn contradiction(&self, route: &Route, trace: &Trace) -> Option<String>;

    /// Begins the client's command so that it takes that route and no other, or says why it cannot.
    fn follow(&self, command: &mut Command, route: &Route, folder: &Path) -> Result<()>;

    /// Adds all else that makes the command read a request on stdin, answer it and exit. Files
    /// that this takes go in `scratch`, which is removed afterwards.
    fn prepare(&self, command: &mut Command, model: Option<&str>, scratch: &Path) -> Result<()>;

    /// What the command printed. None if that says neither a reply nor what went wrong.
    fn completion(&self, stdout: &str) -> Option<Result<Completion, String>>;
}

/// The maker of a client, whose own endpoint it uses by default.
pub struct Vendor {
    pub name: &'static str,
    /// Asked for only at that endpoint: another may not have it, or may pass it on to the vendor.
    pub small_model: &'static str,
    /// About how many tokens the client adds to each request.
    pub overhead: u64,
}

/// When a route is worked out, which decides what can be known of it.
#[derive(Clone, Copy, PartialEq)]
pub enum Seen {
    /// In a hook of the session itself, which has the client's environment.
    InHook,
    /// Later, from today's environment and settings.
    Afterwards,
}

/// What a session's transcripts say of its route, in the client's own terms.
#[derive(Default)]
pub struct Trace {
    pub providers: BTreeSet<String>,
    pub sign_ins: BTreeSet<String>,
    pub models: BTreeSet<String>,
    pub last_model: Option<String>,
}

impl Trace {
    pub fn of(client: &dyn OneShot, transcripts: &[PathBuf]) -> Result<Self> {
        let mut trace = Self::default();
        for path in transcripts {
            let mut lines = jsonl::lines(path, 0)?;
            while let Some(line) = lines.next().on_path("read", path)? {
                let text = line.text.unwrap_or_default();
                // Most of a transcript is tool output, which need not be parsed.
                if text.contains("\"model") || text.contains("\"provider\"") {
                    each_record(&text, |row: Raw| client.trace(row, &mut trace));
                }
            }
        }
        Ok(trace)
    }

    pub fn add_model(&mut self, name: &str) {
        // Claude Code writes `<synthetic>` on replies of its own.
        if !name.is_empty() && !name.starts_with('<') {
            self.models.insert(name.to_owned());
            self.last_model = Some(name.to_owned());
        }
    }
}

pub struct Completion {
    pub text: String,
    /// Read and written, if the program says.
    pub tokens: Option<u64>,
}
