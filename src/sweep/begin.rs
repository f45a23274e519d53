//! The first step of a sweep: what the agent need not say again.

use super::known::Known;
use super::own_last_sweep;
use crate::app::{App, Fresh};
use crate::error::Result;
use crate::model::{Handoff, Kind, Sweep, Tier, Time};
use crate::store::{Among, Selection};
use crate::workspace::Workspace;
use crate::{handoff, questions, views};

/// More items than `sweep begin` has room for.
const ENOUGH: Option<usize> = Some(60);

/// Writes the stub, and gathers what the agent need not say again.
pub fn begin(app: &App, goal: &str) -> Result<Known> {
    app.read(Fresh::SESSION, |workspace| mark_and_gather(workspace, goal))
}

fn mark_and_gather(workspace: &Workspace, goal: &str) -> Result<Known> {
    let ledger = &workspace.ledger;
    let handoff = last_handoff(workspace)?;
    let known_goal = handoff.as_ref().map(|handoff| handoff.goal.as_str());
    let goal = [Some(goal), known_goal].into_iter().flatten().find(|goal| !goal.trim().is_empty());
    workspace.tolerate(views::stub::write(
        workspace,
        &goal.map_or_else(|| workspace.project.name(), crate::text::clean),
    ));

    let all = Selection { limit: ENOUGH, ..Selection::default() };
    let priority = Selection { tier: Some(Tier::Priority), ..all };
    let worktree = workspace.project.worktree();
    let mut items = ledger.items(&match workspace.session.as_deref() {
        Some(session) => Selection { among: Among::Session(session), ..all },
        None => Selection { among: Among::LiveIn(&worktree, Time::now()), ..all },
    })?;
    items.retain(|item| item.kind != Kind::Question);
    // What an earlier session left unfinished can only be marked done by its id.
    let unfinished = Selection {
        kinds: &[Kind::Task, Kind::Blocker],
        tier: Some(Tier::Working),
        limit: Some(5),
        ..all
    };
    let branch = workspace.project.branch();
    let rules = handoff::working_rules(workspace, branch.as_deref())?;
    let mut earlier = [ledger.items(&unfinished)?, rules, ledger.items(&priority)?].concat();
    let unlisted = ledger.count_items(&priority)?.saturating_sub(ENOUGH.unwrap_or_default());
    earlier
        .retain(|item| item.kind != Kind::Question && !items.iter().any(|own| own.id == item.id));

    let changes =
        workspace.project.git.as_ref().and_then(|git| git.changes(&[])).unwrap_or_default();
    let uncommitted = changes.into_iter().map(|change| change.path);
    Ok(Known {
        handoff,
        items,
        questions: questions::to_settle(workspace)?,
        earlier,
        unlisted,
        branch,
        uncommitted: uncommitted
            .filter(|path| !views::RESUME_PATHS.contains(&path.as_str()))
            .collect(),
    })
}

/// This session's handoff, or else the one here, unless its session is still at work on it.
fn last_handoff(workspace: &Workspace) -> Result<Option<Handoff>> {
    let last = match own_last_sweep(workspace)? {
        Some(own) => Some(own),
        None => match handoff::current(workspace)? {
            Some(other) if workspace.session.is_some() && is_at_work(workspace, &other)? => None,
            other => other,
        },
    };
    Ok(last.filter(|sweep| sweep.closed.is_empty()).map(|sweep| sweep.body.handoff))
}

fn is_at_work(workspace: &Workspace, sweep: &Sweep) -> Result<bool> {
    let Some(name) = &sweep.origin.session else { return Ok(false) };
    Ok(workspace.ledger.session(name)?.is_some_and(|session| session.is_live(Time::now())))
}
