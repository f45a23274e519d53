//! The block that we ask the summariser to end with: a sweep that nobody has to type.

use crate::model::{Draft, Kind, block_of};
use crate::sweep::document;

/// Limits what a runaway summary can add to the ledger.
const MOST_ENTRIES: usize = 60;

/// After a manual compaction this text also lands in the new context, so every word costs twice.
const MUST_SURVIVE: &str = "Keep the user's standing instructions in their own words, also those in \
earlier summaries; decisions with their reasons; failed approaches; and questions that the user has \
not answered, as still open.";

const BLOCK: &str = "
Make this block the last section inside <summary>, one line per entry, any number of each or none:
<ledger>
constraint: exact quote of the user, in their language
feedback: exact quote of the user
decision: what was chosen
  why: reason
failed: what was tried
  why: error or reason
question: what you asked or offered that the user has not answered
</ledger>
Go through every user message. Quote each rule, preference, correction, scope limit or choice (menu \
answers too), however casually put, even if acted on, unless later reversed: as a constraint if it \
would hold in later sessions on other tasks, else as feedback. Skip one-off commands and pasted text.";

/// What the summariser is told.
pub fn request(with_block: bool) -> String {
    [MUST_SURVIVE, if with_block { BLOCK } else { "" }, "\n"].concat()
}

/// The sound entries of a summary's block. One that is missing or malformed gives none.
pub fn drafts(summary: &str) -> Vec<Draft> {
    let Some(block) = block_of(summary) else { return Vec::new() };
    let is_asked_for = |kind| {
        matches!(
            kind,
            Kind::Constraint | Kind::Feedback | Kind::Decision | Kind::Failed | Kind::Question
        )
    };
    let is_filler = |text: &str| {
        let bare = text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        ["", "none", "n/a"].contains(&bare.as_str()) || BLOCK.contains(&format!(": {text}\n"))
    };
    let drafts = document::salvage(block).0.items.into_iter();
    drafts
        .filter(|draft| is_asked_for(draft.kind) && !is_filler(&draft.text))
        .take(MOST_ENTRIES)
        .collect()
}
