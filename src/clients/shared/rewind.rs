//! Notices turns that were taken back, in clients that simply delete them from the transcript.

use super::json::Raw;
use super::parse_state::ParseState;
use super::{Cursor, Reader};
use crate::error::Result;
use crate::model::{Fact, Time};

/// Reads a transcript again from the start, after it has changed under its cursor. The first fact
/// undoes the turns that were read before and are now gone from its end. The cursor must hold its
/// [`ParseState`] in a field named `state`.
pub fn start_over(
    cursor: &Cursor,
    open: impl Fn() -> Result<Box<dyn Reader>>,
) -> Option<Box<dyn Reader>> {
    let mut before: ParseState = Raw::of(cursor.state.get()).get("state").parse()?;
    let (mut scout, mut last_left) = (open().ok()?, Time::default());
    while scout.next().ok()?.is_some() {
        if scout.state().at <= before.at {
            last_left = last_left.max(scout.state().at);
        }
    }
    if scout.state().session != before.session {
        return None;
    }
    before.at = Time(before.at.0 + 1);
    before.undo(Time(last_left.0 + 1));
    Some(Box::new(Rewound { undone: Some(before.facts), reader: open().ok()? }))
}

struct Rewound {
    undone: Option<Vec<Fact>>,
    reader: Box<dyn Reader>,
}

impl Reader for Rewound {
    fn next(&mut self) -> Result<Option<Vec<Fact>>> {
        self.undone.take().map_or_else(|| self.reader.next(), |facts| Ok(Some(facts)))
    }

    fn finish(&mut self) -> Vec<Fact> {
        self.reader.finish()
    }

    fn state(&self) -> &ParseState {
        self.reader.state()
    }

    fn position(&self) -> u64 {
        self.reader.position()
    }

    fn cursor(&self) -> Result<Cursor> {
        self.reader.cursor()
    }
}
