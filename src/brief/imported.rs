//! The brief's section of what was imported from files that this agent's client does not read.

use std::cmp::Reverse;

use super::Sources;
use super::layout::Section;
use crate::error::Result;
use crate::instructions::are_in_folders;
use crate::model::{Kind, Tier};

/// The rest is counted, and left to recall.
const SHOWN: usize = 30;

/// Past this many, what is no rule only fills up a short brief.
const FACTS: usize = 3;

/// The corrections that an agent remembered come first, then the other rules. A rule for certain
/// folders waits until a file there is touched. One that the person has said is among their own.
pub fn section(sources: &Sources, with_facts: bool) -> Result<Section> {
    let mut items = sources.workspace.ledger.items_with_sources()?;
    items.retain(|item| {
        (item.kind.is_rule() || with_facts && item.kind != Kind::Note)
            && item.tier == Tier::Working
            && item.origin_file().is_some()
            && !are_in_folders(&item.details.files)
            && !sources.is_already_read(item)
    });
    items.sort_by_key(|item| {
        (
            item.kind != Kind::Feedback,
            !item.kind.is_rule(),
            !item.scope.is_empty(),
            Reverse(item.last_at),
        )
    });
    let more = items.split_off(items.len().min(SHOWN)).len();
    let mut items =
        items.into_iter().map(|item| sources.here.judge(item)).collect::<Result<Vec<_>>>()?;
    items.retain(|item| item.standing.applies());
    Ok(Section {
        heading: "From other agents' instructions and memory".to_owned(),
        lines: items.iter().map(|item| sources.line(item)).collect(),
        spare: items.iter().filter(|item| !item.kind.is_rule()).count().saturating_sub(FACTS),
        more,
        command: "ledger query WORDS",
        ..Section::default()
    })
}
