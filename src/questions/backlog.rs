//! Recorded and detected questions as one list, the most important first.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use chrono::TimeDelta;

use super::listing::{Listing, spelt_out};
use crate::detect::QuestionGist;
use crate::error::Result;
use crate::model::{Confidence, Guess, Id, Item, Kind, Message, Recorded, Role, Status, Time};
use crate::standing::Here;
use crate::store::{Among, Selection};
use crate::workspace::Workspace;

/// A question that nobody has touched for this long has usually been overtaken by events.
pub const STALE_AFTER: TimeDelta = TimeDelta::days(14);

/// More than this would crowd everything else out of what a sweep is shown.
const SWEEP_QUESTIONS: usize = 30;

/// How many questions apart two may be and still be folded, which keeps a long session linear.
const REPEAT_REACH: usize = 200;

/// Listed questions first: the recorded, the sure, the doubtful and the minor, each newest first.
pub struct Backlog {
    pub items: Vec<Item>,
    /// The open ones that nobody has touched for [`STALE_AFTER`].
    pub stale: HashSet<Id>,
}

/// A question for display, standing for each time that its session asked it.
pub struct Listed<'a> {
    pub item: &'a Item,
    pub times: usize,
}

impl Backlog {
    pub fn open(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.status == Status::Open)
    }

    /// The listed questions, with repeats folded into the worthiest.
    pub fn entries(&self) -> Vec<Listed<'_>> {
        let mut entries: Vec<Listed> = Vec::new();
        let mut by_session: HashMap<_, Vec<(usize, QuestionGist)>> = HashMap::new();
        for item in self.open().filter(|item| item.listed == Some(true)) {
            let (gist, earlier) = (gist(item), by_session.entry(&item.session).or_default());
            match earlier
                .iter()
                .rev()
                .take(REPEAT_REACH)
                .find(|(_, other)| item.guess.is_some() && gist.is_same(other))
            {
                Some(&(index, _)) => entries[index].times += 1,
                None => {
                    earlier.push((entries.len(), gist));
                    entries.push(Listed { item, times: 1 });
                }
            }
        }
        entries
    }

    fn listed(&self) -> Vec<Item> {
        self.entries().iter().map(|entry| entry.item.clone()).collect()
    }
}

/// Every question that has not ended, or with `with_ended` every question.
pub fn backlog(workspace: &Workspace, with_ended: bool) -> Result<Backlog> {
    let ledger = &workspace.ledger;
    let is_wanted = |item: &Item| with_ended || !item.status.has_ended();
    let recorded = Here::of(workspace)
        .select(&Selection { with_ended, ..questions(Among::All) }, is_wanted)?;
    gather(workspace, recorded, ledger.guesses(Kind::Question, with_ended)?, with_ended)
}

/// The listed questions, with the latest `most` of the recorded ones. Unlike [`backlog`], it does
/// not read the guesses that were left behind.
pub fn listed(workspace: &Workspace, most: Option<usize>) -> Result<Vec<Item>> {
    let latest = Selection { limit: most, ..questions(Among::All) };
    let recorded = Here::of(workspace).select(&latest, |item| item.listed == Some(true))?;
    let found = waiting_guesses(workspace, None, Time::FIRST)?;
    Ok(gather(workspace, recorded, found, false)?.listed())
}

/// The guessed questions that the talk has not moved on from: first those of `session`, then
/// those of the sessions that were active after a time.
fn waiting_guesses(
    workspace: &Workspace,
    session: Option<&str>,
    since: Time,
) -> Result<Vec<Guess>> {
    let listing = Listing::new(workspace);
    let moved_on = listing.cutoff(None)?;
    let recent = workspace.ledger.sessions(since)?.into_iter();
    let recent = recent.filter(|one| one.last_at >= moved_on || one.is_live(Time::now()));
    let sessions: BTreeSet<_> =
        recent.map(|session| session.name).chain(session.map(str::to_owned)).collect();

    let mut found = Vec::new();
    for session in &sessions {
        found.extend(workspace.ledger.open_questions_of(session, listing.cutoff(Some(session))?)?);
    }
    found.retain(|guess| guess.confidence != Confidence::Minor);
    found.sort_by_key(|guess| Some(guess.session.as_str()) != session);
    Ok(found)
}

/// The listed questions that one session asked or recorded.
pub fn of_session(workspace: &Workspace, session: &str) -> Result<Vec<Item>> {
    let recorded = Here::of(workspace).unended(&questions(Among::Session(session)))?;
    let found = workspace.ledger.open_questions_of(session, Time::FIRST)?;
    Ok(gather(workspace, recorded, found, false)?.listed())
}

/// The listed questions worth an agent's tokens, one session's first: none stale or twice.
pub fn for_brief(workspace: &Workspace, session: Option<&str>) -> Result<Vec<Item>> {
    let fresh_since = Time::now() + -STALE_AFTER;
    let found = waiting_guesses(workspace, session, fresh_since)?;

    // Stale questions pile up over the years, so they are not so much as read.
    let fresh = [Among::StatedSince(fresh_since), Among::MarkedSince(fresh_since)];
    let (mut recorded, mut seen) = (Vec::new(), HashSet::new());
    for among in session.map(Among::Session).into_iter().chain(fresh) {
        recorded.extend(Here::of(workspace).unended(&questions(among))?);
    }
    recorded.retain(|item| seen.insert(item.id));

    let mut backlog = gather(workspace, recorded, found, false)?;
    backlog.items.retain(|item| is_from(session, item) || !backlog.stale.contains(&item.id));
    let mut items = backlog.listed();
    items.sort_by_key(|item| !is_from(session, item));
    Ok(items)
}

/// The open questions that a sweep should settle. It cannot judge another session's guesses.
pub fn to_settle(workspace: &Workspace) -> Result<Vec<Item>> {
    let session = workspace.session.as_deref();
    let mut items = for_brief(workspace, session)?;
    items.retain(|item| item.guess.is_none() || is_from(session, item));
    items.truncate(SWEEP_QUESTIONS);
    Ok(items)
}

/// The message that asked, with the person's words before and after it.
pub fn exchange(workspace: &Workspace, question: &Item) -> Result<Vec<Message>> {
    let Some(session) = &question.session else { return Ok(Vec::new()) };
    let messages = workspace.ledger.thread(session)?.messages;
    let asks = |message: &Recorded<Message>| {
        message.role == Role::Reply && (message.line, message.at) == (question.line, question.at)
    };
    let Some(asking) = messages.iter().position(asks) else {
        return Ok(Vec::new());
    };
    let before = messages[..asking].iter().rfind(|message| message.role == Role::Prompt);
    let after = messages[asking..].iter().find(|message| message.role == Role::Prompt);
    Ok([before, Some(&messages[asking]), after]
        .into_iter()
        .flatten()
        .map(|m| m.body.clone())
        .collect())
}

/// Reopening a question makes it fresh again, and so does the end of a snooze.
fn is_stale(workspace: &Workspace, item: &Item, now: Time) -> Result<bool> {
    Ok(now - item.last_at > STALE_AFTER
        && now - workspace.ledger.last_marked(item.id)? > STALE_AFTER)
}

fn is_from(session: Option<&str>, item: &Item) -> bool {
    session.is_some() && item.session.as_deref() == session
}

fn gist(item: &Item) -> QuestionGist {
    QuestionGist::of(&item.text, &item.details.why, &item.details.options)
}

fn questions(among: Among) -> Selection {
    Selection { kinds: &[Kind::Question], among, ..Selection::default() }
}

/// Adds the guesses to the recorded `items`.
fn gather(
    workspace: &Workspace,
    mut items: Vec<Item>,
    guesses: Vec<Guess>,
    with_ended: bool,
) -> Result<Backlog> {
    let (listing, mut settled) = (Listing::new(workspace), HashMap::new());
    // A fork has the questions that it inherited under the same ids.
    let mut seen = HashSet::new();
    for guess in guesses.iter().filter(|guess| seen.insert(guess.identity.id())) {
        let mut item = guess.to_item();
        if item.status == Status::Open {
            if !settled.contains_key(&guess.session) {
                settled.insert(&guess.session, settled_in(workspace, &guess.session)?);
            }
            follow(&mut item, &settled[&guess.session]);
        }
        if with_ended || !item.status.has_ended() {
            let item = listing.judged(item)?;
            items.push(if item.listed == Some(true) { spelt_out(item) } else { item });
        }
    }
    items.sort_by_key(|item| {
        let worth = item.guess.filter(|_| item.status == Status::Open).map(Reverse);
        (
            item.status.has_ended(),
            item.status != Status::Open,
            item.listed != Some(true),
            worth,
            Reverse(item.last_at),
        )
    });
    let (now, mut stale) = (Time::now(), HashSet::new());
    for item in items.iter().filter(|item| item.status == Status::Open) {
        if is_stale(workspace, item, now)? {
            stale.insert(item.id);
        }
    }
    Ok(Backlog { items, stale })
}

/// A recorded question that someone has answered, dropped or snoozed.
struct Settled {
    item: Item,
    gist: QuestionGist,
    at: Time,
}

fn settled_in(workspace: &Workspace, session: &str) -> Result<Vec<Settled>> {
    let recorded = workspace.ledger.questions_settled_in(session)?.into_iter();
    let settled = |item: Item| {
        Ok(Settled { gist: gist(&item), at: workspace.ledger.last_marked(item.id)?, item })
    };
    recorded.filter(|item| item.status != Status::Open).map(settled).collect()
}

/// Settling a question settles the times that it had been asked before, so they do not resurface.
fn follow(guess: &mut Item, settled: &[Settled]) {
    if settled.is_empty() {
        return;
    }
    let own = gist(guess);
    if let Some(Settled { item, .. }) =
        settled.iter().find(|s| guess.at <= s.at && own.is_same(&s.gist))
    {
        (guess.status, guess.answer, guess.until) = (item.status, item.answer.clone(), item.until);
    }
}

/// The open questions that nobody has touched for [`STALE_AFTER`].
pub fn stale_ids(workspace: &Workspace) -> Result<Vec<String>> {
    let backlog = backlog(workspace, false)?;
    let stale = backlog.open().filter(|question| backlog.stale.contains(&question.id));
    Ok(stale.map(|question| question.id.hex()).collect())
}
