//! What one hook leaves for the next, from one compaction of a session to the following one.
//!
//! It is a small file outside the ledger, since the hook after a tool call has no time to open a
//! database and the project may not have one yet. Losing it costs at most a second nudge.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Call;
use crate::clients::shared::Evidence;
use crate::error::OnPath;
use crate::model::Session;
use crate::project::{disk, homes};

/// A client that crashes leaves its file behind.
const ABANDONED: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cycle {
    /// The model's context window, in tokens.
    pub window: Option<u64>,
    /// Looked up once a cycle.
    pub evidence: Option<Evidence>,
    /// How far the transcript has been searched without finding a count of tokens.
    pub uncounted: u64,
    pub nudged: bool,
    /// How many more events try to hand over what the last brief lacked.
    pub owed: u8,
    /// How many more prompts until the request to record rules is sent, if this may be a script.
    pub prompts_until_asked: u8,
    pub compacting: Option<Compacting>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Compacting {
    pub trigger: Option<String>,
    pub tokens: Option<u64>,
    /// How many compactions the transcript had shown before this one, if it could be read.
    pub earlier: Option<usize>,
}

impl Call {
    pub(super) fn cycle(&self) -> Cycle {
        let stored = self.cycle_file().and_then(|file| fs::read(file).ok());
        stored.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
    }

    pub(super) fn update_cycle(&self, update: impl FnOnce(&mut Cycle)) {
        let before = self.cycle();
        let mut cycle = before.clone();
        update(&mut cycle);
        let Some((dir, file)) = folder().zip(self.cycle_file()).filter(|_| cycle != before) else {
            return;
        };
        let write =
            |()| fs::write(&file, serde_json::json!(cycle).to_string()).on_path("write", &file);
        self.tolerate(disk::create_private_dir(&dir).and_then(write));
    }

    pub(super) fn forget_cycle(&self) {
        let own = self.cycle_file();
        for entry in folder().into_iter().flat_map(fs::read_dir).flatten().flatten() {
            let age = entry
                .metadata()
                .and_then(|file| file.modified())
                .ok()
                .and_then(|at| at.elapsed().ok());
            if Some(entry.path()) == own || age > Some(ABANDONED) {
                fs::remove_file(entry.path()).ok();
            }
        }
    }

    pub(super) fn cycle_file(&self) -> Option<PathBuf> {
        Some(folder()?.join(&Session::id(&self.session).hex()[..16]))
    }
}

fn folder() -> Option<PathBuf> {
    Some(homes::user_state()?.join("sessions"))
}
