//! The first step of a sweep: telling the agent what is already recorded.

use std::collections::HashSet;

use super::known::Known;
use super::own_last_sweep;
use crate::app::{App, Fresh};
use crate::error::Result;
use crate::items::related;
use crate::model::{Handoff, Item, Kind, Role, Sweep, Tier, Time};
use crate::standing::Here;
use crate::store::{Among, Selection};
use crate::text::clip;
use crate::workspace::Workspace;
use crate::{handoff, questions, views};

/// More items than `sweep begin` has room for.
const ENOUGH: Option<usize> = Some(60);

/// How many items that bear on the session are sought, and by how much of its conversation.
const NEARBY: usize = 15;
const TURNS: usize = 30;
const MESSAGE_CHARS: usize = 400;

/// Writes the stub, and gathers what the agent need not say again.
pub fn begin(app: &App, goal: &str) -> Result<Known> {
    app.read(Fresh::SESSION, |workspace| mark_and_gather(workspace, goal))
}

fn mark_and_gather(workspace: &Workspace, goal: &str) -> Result<Known> {
    let (ledger, here) = (&workspace.ledger, Here::of(workspace));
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
    let mut items = here.unended(&match workspace.session.as_deref() {
        Some(session) => Selection { among: Among::Session(session), ..all },
        None => Selection { among: Among::LiveIn(&worktree, Time::now()), ..all },
    })?;
    items.retain(|item| item.kind != Kind::Question);
    // List what earlier sessions left unfinished, since marking it done needs its id.
    let unfinished = Selection {
        kinds: &[Kind::Task, Kind::Blocker],
        tier: Some(Tier::Working),
        limit: Some(5),
        ..all
    };
    let branch = workspace.project.work_branch();
    let rules = handoff::working_rules(workspace)?;
    let nearby = nearby(workspace, handoff.as_ref())?;
    let mut earlier = [here.items(&unfinished)?, rules, nearby, here.items(&priority)?].concat();
    let unlisted = ledger
        .count_others(&priority, &[], u32::MAX as usize)?
        .saturating_sub(ENOUGH.unwrap_or_default());
    let mut seen: HashSet<_> = items.iter().map(|item| item.id).collect();
    earlier.retain(|item| item.kind != Kind::Question && seen.insert(item.id));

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

/// The items that bear on this session, which it is the likeliest to restate or reverse.
fn nearby(workspace: &Workspace, handoff: Option<&Handoff>) -> Result<Vec<Item>> {
    let (ledger, mut items) = (&workspace.ledger, Vec::new());
    let mut about = Vec::from_iter(handoff.map(|handoff| handoff.goal.clone()));
    if let Some(session) = &workspace.session {
        let messages = ledger.last_turns(session, TURNS)?.into_iter().rev();
        let (prompts, replies): (Vec<_>, Vec<_>) =
            messages.partition(|said| said.role == Role::Prompt);
        about.extend(prompts.iter().chain(&replies).map(|said| clip(&said.text, MESSAGE_CHARS)));
        for (path, _) in ledger.paths_written(session, Time(0))?.iter().take(NEARBY) {
            let (here, limit) = (Here::of(workspace), Some(1));
            let among = Among::Naming(&here.names_of(path)?);
            items.extend(here.items(&Selection { among, limit, ..Selection::default() })?);
        }
    }
    items.truncate(NEARBY / 3);
    items.extend(related::nearest(workspace, &about.join("\n"), NEARBY)?);
    items.retain(|item| item.tier != Tier::Scratch && item.standing.applies());
    Ok(items)
}

/// This session's handoff, or else the one here, unless its session is still at work on it.
fn last_handoff(workspace: &Workspace) -> Result<Option<Handoff>> {
    let last = match own_last_sweep(workspace)? {
        Some(own) => Some(own),
        None => match handoff::on_this_branch(workspace)? {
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
