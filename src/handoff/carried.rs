//! What a sweep does not repeat, yet whoever takes up the work needs.

use chrono::TimeDelta;

use super::branch_names;
use crate::error::Result;
use crate::model::{Item, Kind, Tier, Time, Via};
use crate::store::{Among, Selection};
use crate::workspace::Workspace;

/// More of one kind than a handoff could use, even in full.
const ENOUGH: Option<usize> = Some(50);

/// Any more, and a trunk's handoff would be a history of the project.
const EARLIER_DECISIONS: usize = 5;

/// Work is not always closed, and a rule that was meant for it must not bind for ever.
const WORKING_RULES_LAST: TimeDelta = TimeDelta::days(14);

/// This work's [`working_rules`], and its latest lasting decisions.
pub fn carried(workspace: &Workspace) -> Result<Vec<Item>> {
    let decisions = Selection {
        kinds: &[Kind::Decision],
        tier: Some(Tier::Priority),
        limit: Some(EARLIER_DECISIONS),
        ..Selection::default()
    };
    Ok([working_rules(workspace)?, of_open_work(workspace, decisions)?].concat())
}

/// The rules that were set for the present work alone.
pub fn working_rules(workspace: &Workspace) -> Result<Vec<Item>> {
    let tier = Some(Tier::Working);
    let working = Selection { kinds: &Kind::RULES, tier, limit: ENOUGH, ..Selection::default() };
    let mut rules = Vec::new();
    for rule in of_open_work(workspace, working)? {
        if Time::now() - rule.last_at < WORKING_RULES_LAST && was_recorded(workspace, &rule)? {
            rules.push(rule);
        }
    }
    Ok(rules)
}

/// Those of the selection that were stated on this line of work since it was last closed.
pub fn of_open_work(workspace: &Workspace, selection: Selection) -> Result<Vec<Item>> {
    let (ledger, names) = (&workspace.ledger, branch_names(workspace)?);
    let worktree = workspace.project.worktree();
    let mut closings = Vec::new();
    for branch in names.iter().map(|name| Some(name.as_str())).chain([None]) {
        if branch.is_some() || workspace.project.branch().is_none() {
            closings.extend(ledger.last_closing_on(&worktree, branch)?);
        }
    }
    let closing = closings.into_iter().max_by_key(|sweep| sweep.counter);
    let mut open = Vec::new();
    for item in ledger.items(&Selection { among: Among::Branches(&names), ..selection })? {
        let is_later = closing.as_ref().map(|closing| ledger.is_stated_after(item.id, closing.id));
        if is_later.transpose()? != Some(false) {
            open.push(item);
        }
    }
    Ok(open)
}

/// What only a summariser or a word rule found may have been taken back later in its session.
fn was_recorded(workspace: &Workspace, item: &Item) -> Result<bool> {
    let sightings = workspace.ledger.history(item.id)?.map(|history| history.sightings);
    Ok(sightings.iter().flatten().any(|sighting| matches!(sighting.via, Via::Sweep | Via::Hand)))
}
