//! Chooses the known items to list in a request, so that the model can restate, replace or answer
//! them and does not record them again.

use std::collections::HashSet;

use crate::error::Result;
use crate::items::related::nearest;
use crate::model::{By, Item, Kind, Tier};
use crate::standing::Here;
use crate::store::{Among, Selection};
use crate::workspace::Workspace;

const OWN: usize = 25;
const NEAREST: usize = 20;
const QUESTIONS: usize = 8;
const SETUP: usize = 12;

/// A rule may be repeated in words that no search finds, so this many are listed on any subject.
const PRIORITY_RULES: usize = 30;
const OTHER_RULES: usize = 40;
const DELETED_RULES: usize = 10;

/// Rules first, then the rest by kind.
pub fn choose(workspace: &Workspace, session: &str, conversation: &str) -> Result<Vec<Item>> {
    let ledger = &workspace.ledger;
    let latest = |limit, selection| {
        Here::of(workspace).unended(&Selection { limit: Some(limit), ..selection })
    };
    let rules = |tier| Selection { kinds: &Kind::RULES, tier: Some(tier), ..Selection::default() };

    let mut items = latest(PRIORITY_RULES, rules(Tier::Priority))?;
    let (near_rules, near): (Vec<_>, Vec<_>) = nearest(workspace, conversation, 5 * NEAREST)?
        .into_iter()
        .partition(|item| item.kind.is_rule());
    let mut others = latest(2 * OTHER_RULES, rules(Tier::Working))?;
    others.splice(..0, near_rules.into_iter().take(OTHER_RULES / 2));
    others.retain(|rule| rule.by == By::Person || rule.tier == Tier::Priority);
    others.retain(|rule| !items.contains(rule));
    items.extend(distinct(others).into_iter().take(OTHER_RULES));

    items.extend(latest(SETUP, Selection { kinds: &[Kind::Setup], ..Selection::default() })?);
    items.extend(near.into_iter().take(NEAREST));
    items
        .extend(latest(OWN, Selection { among: Among::Session(session), ..Selection::default() })?);
    items
        .extend(latest(QUESTIONS, Selection { kinds: &[Kind::Question], ..Selection::default() })?);
    // Said again in new words, a deleted rule would otherwise come back as a new one.
    let deleted = ledger.deleted_items(10 * DELETED_RULES)?.into_iter();
    items.extend(deleted.filter(|item| item.kind.is_rule()).take(DELETED_RULES));

    let mut items = distinct(items);
    items.sort_by_key(|item| item.kind);
    Ok(items)
}

fn distinct(mut items: Vec<Item>) -> Vec<Item> {
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(item.id));
    items
}
