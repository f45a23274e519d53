//! The project's sweeps and compactions, in one list.

use serde::Serialize;

use crate::error::Result;
use crate::model::{Id, Time};
use crate::workspace::Workspace;

#[derive(Serialize)]
pub struct LogEntry {
    #[serde(serialize_with = "Id::short")]
    pub id: Id,
    pub at: Time,
    pub session: Option<String>,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Event {
    Sweep {
        goal: String,
        saved_count: usize,
        updated_count: usize,
        ended_count: usize,
        partial: bool,
        closed: Option<String>,
    },
    Compaction {
        trigger: Option<String>,
        tokens_before: Option<u64>,
        line: Option<u64>,
    },
}

/// Newest first.
pub fn entries(workspace: &Workspace, limit: Option<usize>) -> Result<Vec<LogEntry>> {
    let sweeps = workspace.ledger.sweeps(limit)?.into_iter().map(|sweep| LogEntry {
        id: sweep.id,
        at: sweep.at,
        session: sweep.body.origin.session,
        event: Event::Sweep {
            goal: sweep.body.handoff.goal,
            saved_count: sweep.body.outcome.saved.len(),
            updated_count: sweep.body.outcome.updated.len(),
            ended_count: sweep.body.outcome.ended.len(),
            partial: sweep.body.partial,
            closed: Some(sweep.body.closed).filter(|closed| !closed.is_empty()),
        },
    });
    let compactions = workspace.ledger.compactions(limit)?.into_iter().map(|compaction| LogEntry {
        id: compaction.id,
        at: compaction.at,
        session: Some(compaction.body.session),
        event: Event::Compaction {
            trigger: compaction.body.trigger,
            tokens_before: compaction.body.tokens_before,
            line: compaction.body.line,
        },
    });
    let mut entries: Vec<_> = sweeps.chain(compactions).collect();
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.at));
    entries.truncate(limit.unwrap_or(usize::MAX));
    Ok(entries)
}
