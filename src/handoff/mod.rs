//! Where the work stands in this worktree: what RESUME.md and `resume` show.

use chrono::TimeDelta;

use crate::error::{Error, Result};
use crate::items::wording;
use crate::model::{Body, Item, Kind, Recorded, Sweep, Tier, Time, Via};
use crate::store::{Among, Selection};
use crate::text::clean;
use crate::workspace::{Workspace, Writer};

/// More of one kind than a handoff could use, even in full.
const ENOUGH: Option<usize> = Some(50);

/// Any more, and a trunk's handoff would be a history of the project.
const EARLIER_DECISIONS: usize = 5;

/// Work is not always closed, and a rule that was meant for it must not bind for ever.
const WORKING_RULES_LAST: TimeDelta = TimeDelta::days(14);

/// The sweep that says where the work stands: this branch's latest, or else this worktree's.
pub fn current(workspace: &Workspace) -> Result<Option<Recorded<Sweep>>> {
    match on_this_branch(workspace)? {
        None => workspace.ledger.last_sweep_in(&workspace.project.worktree()),
        sweep => Ok(sweep),
    }
}

pub fn on_this_branch(workspace: &Workspace) -> Result<Option<Recorded<Sweep>>> {
    let (worktree, branch) = (workspace.project.worktree(), workspace.project.branch());
    let last = |decisive| workspace.ledger.last_sweep_on(&worktree, branch.as_deref(), decisive);
    let Some(latest) = last(false)? else { return Ok(None) };
    // A sweep that only added items does not wipe out the state that an earlier session left.
    let Some(mut decisive) =
        last(true)?.filter(|sweep| sweep.closed.is_empty() && sweep.id != latest.id)
    else {
        return Ok(Some(latest));
    };
    decisive.body.outcome = latest.body.outcome;
    Ok(Some(decisive))
}

/// What a sweep does not repeat, yet whoever takes up a branch's work needs: its
/// [`working_rules`], and its latest lasting decisions.
pub fn carried(workspace: &Workspace, branch: Option<&str>) -> Result<Vec<Item>> {
    let decisions = Selection {
        kinds: &[Kind::Decision],
        tier: Some(Tier::Priority),
        limit: Some(EARLIER_DECISIONS),
        ..Selection::default()
    };
    Ok([working_rules(workspace, branch)?, of_open_work(workspace, branch, decisions)?].concat())
}

/// The rules that were set for a branch's present work alone.
pub fn working_rules(workspace: &Workspace, branch: Option<&str>) -> Result<Vec<Item>> {
    let tier = Some(Tier::Working);
    let working = Selection { kinds: &Kind::RULES, tier, limit: ENOUGH, ..Selection::default() };
    let mut rules = Vec::new();
    for rule in of_open_work(workspace, branch, working)? {
        if Time::now() - rule.last_at < WORKING_RULES_LAST && was_recorded(workspace, &rule)? {
            rules.push(rule);
        }
    }
    Ok(rules)
}

/// Those of the selection that were stated on the branch since its work was last closed.
fn of_open_work(
    workspace: &Workspace,
    branch: Option<&str>,
    selection: Selection,
) -> Result<Vec<Item>> {
    let branches = Vec::from_iter(branch.map(str::to_owned));
    let mut items =
        workspace.ledger.items(&Selection { among: Among::Branches(&branches), ..selection })?;
    let closed_at = closed_at(workspace, branch)?;
    items.retain(|item| item.last_at > closed_at);
    Ok(items)
}

/// When the work on a branch of this worktree was last closed. What it had left to do ended with it.
pub fn closed_at(workspace: &Workspace, branch: Option<&str>) -> Result<Time> {
    let closing = workspace.ledger.last_closing_on(&workspace.project.worktree(), branch)?;
    Ok(closing.map(|sweep| sweep.at).unwrap_or_default())
}

/// What only a summariser or a word rule found may have been taken back later in its session.
fn was_recorded(workspace: &Workspace, item: &Item) -> Result<bool> {
    let sightings = workspace.ledger.history(item.id)?.map(|history| history.sightings);
    Ok(sightings.iter().flatten().any(|sighting| matches!(sighting.via, Via::Sweep | Via::Hand)))
}

/// How many turns and commits have passed since the sweep, in words; nothing if it is current.
pub fn staleness(workspace: &Workspace, sweep: &Recorded<Sweep>) -> Result<Option<String>> {
    if sweep.handoff.next.is_empty() {
        return Ok(None);
    }
    let turns = sweep
        .origin
        .session
        .as_deref()
        .map(|session| workspace.ledger.turns_since(session, sweep.as_of()));
    let git = workspace.project.git.as_ref().zip(sweep.commit.as_deref());
    let commits = git.and_then(|(git, commit)| git.commits_since(commit));
    Ok(wording::staleness(turns.transpose()?.unwrap_or(0), commits.unwrap_or(0)))
}

/// Whether the sweep's session has had a prompt, or written a file, after `since`.
pub fn has_work_since(workspace: &Workspace, sweep: &Sweep, since: Time) -> Result<bool> {
    let (ledger, Some(session)) = (&workspace.ledger, &sweep.origin.session) else {
        return Ok(false);
    };
    Ok(ledger.turns_since(session, since)? > 0 || !ledger.paths_written(session, since)?.is_empty())
}

/// Says that the work is finished, so that no later session is handed it.
pub fn close(writer: &Writer, what_happened: &str) -> Result<()> {
    let closed = clean(what_happened);
    if closed.is_empty() {
        return Err(Error::input("say what happened")
            .hint("for example: ledger resume --close \"merged to main\""));
    }
    if current(writer)?.is_some_and(|sweep| sweep.closed == closed) {
        return Ok(());
    }
    let counter = writer.ledger.next_sweep_counter()?;
    let sweep =
        Sweep { origin: writer.origin(), closed: closed.clone(), counter, ..Sweep::default() };
    writer.append(Body::Sweep(Box::new(sweep))).map(drop)
}
