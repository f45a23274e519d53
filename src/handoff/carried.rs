//! The items that a sweep does not repeat, but that whoever continues the work needs.

use crate::error::Result;
use crate::model::{Item, Kind, Tier};
use crate::standing::Here;
use crate::store::Selection;
use crate::workspace::Workspace;

/// More of one kind than a handoff could use, even in full.
const ENOUGH: Option<usize> = Some(50);

/// Any more, and a trunk's handoff would be a history of the project.
const EARLIER_DECISIONS: Option<usize> = Some(5);

/// This work's [`working_rules`], and its latest lasting decisions.
pub fn carried(workspace: &Workspace) -> Result<Vec<Item>> {
    let (kinds, tier) = (&[Kind::Decision], Some(Tier::Priority));
    let decisions = Selection { kinds, tier, limit: EARLIER_DECISIONS, ..Selection::default() };
    Ok([working_rules(workspace)?, Here::of(workspace).of_open_work(decisions)?].concat())
}

/// The rules that were set for the present work alone.
pub fn working_rules(workspace: &Workspace) -> Result<Vec<Item>> {
    let (here, tier, mut rules) = (Here::of(workspace), Some(Tier::Working), Vec::new());
    let working = Selection { kinds: &Kind::RULES, tier, limit: ENOUGH, ..Selection::default() };
    for rule in here.of_this_work(working)? {
        rules.extend(here.is_for_its_work(&rule)?.then_some(rule));
    }
    Ok(rules)
}
