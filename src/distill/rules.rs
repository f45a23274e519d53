//! The standing rules, and telling the person when one has risen to Priority.

use std::cmp::Reverse;

use crate::error::Result;
use crate::model::{By, Item, Kind, Tier};
use crate::standing::Here;
use crate::store::Selection;
use crate::text::{clip, counted};
use crate::workspace::{Workspace, Writable};

/// The rules in Priority, and the person's others; the most repeated first.
pub fn standing(workspace: &Workspace) -> Result<Vec<Item>> {
    let all = Selection { kinds: &Kind::RULES, ..Selection::default() };
    let mut rules = Here::of(workspace).items(&all)?;
    rules.retain(|rule| {
        rule.tier == Tier::Priority
            || rule.details.states_guards()
            || (rule.tier == Tier::Working && rule.by == By::Person)
    });
    rules.sort_by_key(|rule| (Reverse(rule.sessions), rule.tier));
    Ok(rules)
}

/// The rules that have risen since this was last asked. Nearly always none, and then it takes no lock.
pub fn take_risen(workspace: &Writable) -> Result<Vec<Item>> {
    let risen = workspace.ledger.unannounced_rules()?;
    if !risen.is_empty() {
        workspace.transaction(|writer| {
            risen.iter().try_for_each(|rule| writer.ledger.set_announced(rule.id))
        })?;
    }
    Ok(risen)
}

/// A hook's line for the person about those rules, which is given once.
pub fn take_notice(workspace: &Writable) -> Result<Option<String>> {
    Ok(match &take_risen(workspace)?[..] {
        [] => None,
        [rule] => Some(format!(
            "ledger: you have said this in {}, so it is now in Priority: {} (`ledger unpin {}` undoes that)",
            counted(rule.sessions as usize, "session"),
            clip(&rule.text, 160),
            rule.id
        )),
        rules => Some(format!(
            "ledger: {} rules that you have repeated are now in Priority; `ledger rules` lists them",
            rules.len()
        )),
    })
}
