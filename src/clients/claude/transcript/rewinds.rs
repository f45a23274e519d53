//! Notices a rewind. The client writes no row for one: the next thing said merely has the same
//! parent as an earlier prompt.

use serde::{Deserialize, Serialize};

use super::Row;
use crate::clients::shared::parse_state::{ParseState, Waiting, digest};
use crate::model::Time;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Rewinds {
    /// When each of the latest prompts was sent, by its parent.
    prompts: Waiting<Time>,
    /// Whether this transcript's rows name their parents. Only then is a row with no parent the
    /// first.
    is_chained: bool,
}

impl Rewinds {
    pub fn see_reply(&mut self, row: &Row) {
        self.is_chained |= row.parent_uuid.is_some_and(|parent| parent.exists());
    }

    /// For a `user` row that starts a turn.
    pub fn see_turn(&mut self, row: &Row, is_prompt: bool, state: &mut ParseState) {
        let Some(parent) = row.parent_uuid else { return };
        // Older clients start a new chain in the same file at `/clear`.
        if !parent.exists() && !is_prompt {
            return self.forget_first(state);
        }
        let name = name(parent.name(), state);
        match self.prompts.get(&name) {
            // A compaction may write old rows again, with their old times.
            Some(&since) if since >= state.at => return,
            Some(&since) if parent.exists() || self.is_chained => state.undo(since),
            _ => {}
        }
        self.prompts.take(&name);
        if is_prompt {
            self.prompts.add(&name, state.at);
        }
    }

    /// After a compaction, a row without a parent no longer stands for the session's start.
    pub fn forget_first(&mut self, state: &ParseState) {
        self.prompts.take(&name("", state));
    }
}

fn name(parent: &str, state: &ParseState) -> String {
    digest(if parent.is_empty() { &state.session } else { parent })
}
