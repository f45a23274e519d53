//! Lists the project's rules, and tells the person when one has risen to Priority.

use std::cmp::Reverse;

use crate::detect::Relation;
use crate::error::Result;
use crate::items::upkeep::gist;
use crate::model::{By, Id, Item, Kind, Tier};
use crate::project::registry;
use crate::standing::Here;
use crate::store::Selection;
use crate::text::{clip, counted};
use crate::workspace::{Caller, Workspace, Writable};

/// The rules that `ledger rules` lists, the most repeated first: those that are in Priority, have
/// guards or were imported, and the person's in Working.
pub fn in_force(workspace: &Workspace) -> Result<Vec<Item>> {
    let all = Selection { kinds: &Kind::RULES, ..Selection::default() };
    let mut rules = Here::of(workspace).items(&all)?;
    rules.retain(|rule| {
        rule.tier == Tier::Priority
            || rule.details.states_guards()
            || (rule.tier == Tier::Working && rule.by == By::Person)
            || !rule.sources.is_empty()
    });
    rules.sort_by_key(|rule| (Reverse(rule.sessions), rule.tier));
    Ok(rules)
}

/// Those of the person's `rules` that they have also set in another project, and not yet made global.
pub fn worth_making_global(workspace: &Workspace, rules: &[Item]) -> Vec<Id> {
    let is_theirs =
        |rule: &Item| rule.by == By::Person && rule.synced_from.is_none() && rule.scope.is_empty();
    let all = Selection { kinds: &Kind::RULES, ..Selection::default() };
    // A rule that they deleted from the global ledger is not suggested again.
    let ever = Selection { with_ended: true, ..all };
    let global = workspace
        .global()
        .and_then(|global| Here::of(global).select(&ever, |_| true).ok())
        .unwrap_or_default();
    let local = rules.iter().filter(|rule| !rule.global && is_theirs(rule));
    let (_, open) = split_by_sameness(local, &global);
    if open.is_empty() {
        return Vec::new();
    }
    // This is only a hint, so it neither waits for another project's lock nor warns of its errors.
    let rules_of = |project| {
        Here::without_git(&Workspace::open(project, None, Caller::Hook).ok()?).items(&all).ok()
    };
    let elsewhere = registry::others(&workspace.project).into_iter().filter_map(rules_of).flatten();
    let elsewhere: Vec<_> = elsewhere.filter(is_theirs).collect();
    split_by_sameness(open.into_iter(), &elsewhere).0.iter().map(|rule| rule.id).collect()
}

/// The rules that one of the `others` says too, and the rest.
fn split_by_sameness<'a>(
    rules: impl Iterator<Item = &'a Item>,
    others: &[Item],
) -> (Vec<&'a Item>, Vec<&'a Item>) {
    let others: Vec<_> = others.iter().map(gist).collect();
    rules.partition(|rule| {
        let own = gist(rule);
        others.iter().any(|other| own.compare(other) == Relation::Same)
    })
}

/// The rules that have risen to Priority since the last call. Takes no lock if there are none.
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
