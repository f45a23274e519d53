//! The brief's opening: where the work stood, and the newest request.

use super::{Occasion, Sources};
use crate::branches::Reach;
use crate::detect::answered;
use crate::error::Result;
use crate::handoff::{self, parallel};
use crate::items::wording::{self, joined};
use crate::model::{Form, Origin, Recorded, Role, Sweep, TaskStatus};
use crate::text::clip;
use crate::text::markup;

const WIDTH: usize = 400;

#[derive(Default)]
pub struct Opening {
    pub lines: Vec<String>,
    /// How many of the last lines a long brief can do without.
    pub spare: usize,
    /// Where the work stands and how old the handoff is, for the person.
    pub headline: Option<String>,
}

pub fn lines(sources: &Sources) -> Result<Opening> {
    let mut opening = match &sources.handoffs[..] {
        [] => Opening::default(),
        [sweep] => describe(sources, sweep)?,
        several => list(several),
    };
    if let Some(unswept) = &sources.unswept {
        // The first line has the person's request. What came of it can be seen in git too.
        let lines = unswept.lines();
        opening.spare = lines.len() - 1;
        opening.lines.extend(lines);
        opening.headline.get_or_insert(format!("last time: {}", clip(&unswept.request, 100)));
    }
    if sources.has_lost_the_conversation() {
        opening.lines.extend(newest_request(sources).filter(|_| !sources.request.is_behind));
        opening.lines.extend(open_tasks(sources)?);
    }
    Ok(opening)
}

/// The session's own handoff; else the one that it took up, or the several that it might mean.
pub fn handoffs(sources: &Sources) -> Result<Vec<Recorded<Sweep>>> {
    let ledger = &sources.workspace.ledger;
    let latest = handoff::on_this_branch(sources.workspace)?;
    if latest.as_ref().is_none_or(|sweep| !sweep.closed.is_empty()) && sources.session().is_none() {
        return Ok(Vec::new());
    }
    let mut found = match (sources.session(), latest) {
        (Some(session), latest) => Vec::from_iter(own_or_inherited(sources, session, latest)?),
        (None, Some(latest)) => {
            [parallel::beside(sources.workspace, &latest)?, vec![latest]].concat()
        }
        (None, None) => Vec::new(),
    };
    if let Some(Origin { worktree, branch, .. }) = found.first().map(|sweep| &sweep.origin)
        && let Some(closing) = ledger.last_closing_on(worktree, branch.as_deref())?
    {
        found.retain(|sweep| sweep.counter > closing.counter);
    }
    found.retain(|sweep| sweep.closed.is_empty() && sweep.handoff.has_progress());
    found.retain(|sweep| sources.here.reach(&sweep.spot()) != Reach::Merged);
    found.sort_by_key(|sweep| std::cmp::Reverse(sweep.counter));
    Ok(found)
}

/// A session with no sweep of its own carries on from the one that it cleared or forked, or from
/// the handoff of a session that was over before it began: never from a parallel one.
fn own_or_inherited(
    sources: &Sources,
    session: &str,
    latest: Option<Recorded<Sweep>>,
) -> Result<Option<Recorded<Sweep>>> {
    /// Only a ledger from elsewhere could hold a longer chain, or a loop.
    const GENERATIONS: usize = 20;
    let ledger = &sources.workspace.ledger;
    let mut session = session.to_owned();
    for _ in 0..GENERATIONS {
        let own = ledger.last_sweep_of(&session)?;
        if own.as_ref().is_some_and(|own| own.handoff.has_progress() || !own.closed.is_empty()) {
            return Ok(own);
        }
        match ledger.session_events(&session)?.into_iter().find_map(|event| event.body.follows) {
            Some(earlier) => session = earlier,
            None => break,
        }
    }
    let began = ledger.session(&session)?.map_or(sources.now, |session| session.first_at);
    let Some(latest) = latest else { return Ok(None) };
    let author =
        latest.origin.session.as_deref().map(|name| ledger.session(name)).transpose()?.flatten();
    let is_parallel = author.is_some_and(|author| author.outlasts(began, sources.now));
    Ok((!is_parallel).then_some(latest))
}

fn describe(sources: &Sources, sweep: &Recorded<Sweep>) -> Result<Opening> {
    let (handoff, kept) = (&sweep.handoff, sources.kept());
    let age = sweep.as_of().ago(sources.now);
    let is_own = sources.session().is_none_or(|session| {
        sweep.origin.session.as_deref().is_none_or(|author| author == session)
    });
    let moved = handoff::has_work_since(sources.workspace, sweep, sweep.as_of())?
        || sources.unswept.as_ref().is_some_and(|later| !later.files.is_empty())
        || (!is_own && sources.thread.messages.iter().any(|message| message.role == Role::Prompt));
    let stale = handoff::staleness(sources.workspace, sweep)?;
    let when =
        joined(&[format!("{}, {age}", sweep.as_of().date()), stale.unwrap_or_default()], "; ");
    let state = wording::state(handoff, WIDTH);
    let goal = clip(&handoff.goal, 100);

    let mut lines = Vec::new();
    if !(moved && kept.says(&handoff.state)) {
        let moved_on = if moved { "; work has gone on since" } else { "" };
        lines.push(format!(
            "Last sweep ({when}{moved_on}): {}",
            joined(&[goal.clone(), state.clone()], " - ")
        ));
    }
    if !moved && !handoff.next.is_empty() {
        lines.push(format!("Next: {}", clip(&handoff.next, WIDTH)));
    }
    if !moved && !handoff.read_first.is_empty() {
        let paths: Vec<_> = handoff.read_first.iter().map(|reading| reading.path.clone()).collect();
        lines.push(format!("Read first: {}", clip(&paths.join(", "), WIDTH)));
    }
    let headline = format!("{}; handoff from {age}", clip(&joined(&[goal, state], ": "), 120));
    Ok(Opening { lines, spare: 0, headline: Some(headline) })
}

fn list(sweeps: &[Recorded<Sweep>]) -> Opening {
    let opening = "Several sessions left work here; `ledger show ID` gives one in full:".to_owned();
    Opening {
        lines: [opening].into_iter().chain(sweeps.iter().map(parallel::list_line)).collect(),
        spare: 0,
        headline: Some(format!("{} handoffs on this branch; say which to take up", sweeps.len())),
    }
}

/// A slash command that has had its reply is finished, and is not offered again.
fn newest_request(sources: &Sources) -> Option<String> {
    let messages = &sources.thread.messages;
    let is_replied = |index: usize| {
        messages[index..].iter().any(|later| later.role == Role::Reply && later.form == Form::Plain)
    };
    let is_housekeeping =
        |text: &str| ["/compact", "/clear", "/save-"].iter().any(|name| text.starts_with(name));
    let (index, request) = messages.iter().enumerate().rfind(|(index, message)| {
        match (message.role, message.form) {
            (Role::Prompt, Form::Command) => !is_replied(*index) && !is_housekeeping(&message.text),
            (role, form) => role == Role::Prompt && form != Form::Choice,
        }
    })?;
    let is_carried = sources.request.occasion == Occasion::Compacted
        && sources.thread.compactions.last().is_some_and(|last| last.keeps(request));
    if is_carried || (is_replied(index) && sources.kept().says(&request.text)) {
        return None;
    }
    let reply_before = messages[..index].last().filter(|message| message.role == Role::Reply);
    let context = reply_before.and_then(|reply| answered(&request.text, &reply.text));
    Some(format!(
        "The person's newest request ({}): \"{}\"{}",
        if is_replied(index) { "already replied to" } else { "no reply yet" },
        clip(&markup::without(&request.text, "[pasted]", |part| part.has_compound_name()), WIDTH),
        context.map(|question| format!(" (in answer to: {question})")).unwrap_or_default(),
    ))
}

/// What is left on the agent's own task list.
fn open_tasks(sources: &Sources) -> Result<Option<String>> {
    let kept = sources.kept();
    let tasks = sources.workspace.ledger.tasks(&sources.thread.session)?.into_iter();
    let open = tasks.filter(|task| task.status != TaskStatus::Completed && !kept.says(&task.text));
    let open: Vec<_> = open.map(|task| task.text).collect();
    Ok((!open.is_empty())
        .then(|| format!("Left on the task list: {}", clip(&joined(&open, "; "), WIDTH))))
}
