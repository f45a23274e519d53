//! The two basic writes: stating an item, and changing its status.

use super::lookup;
use crate::error::{Error, Result};
use crate::model::{
    Body, Draft, Fact, Guards, Id, Item, Kind, Mark, Origin, Session, Sighting, Status, Time, Via,
};
use crate::standing::Here;
use crate::store::History;
use crate::workspace::{Workspace, Writer};

/// The circumstances in which items are stated.
#[derive(Clone)]
pub struct Statement {
    pub via: Via,
    pub origin: Origin,
    pub at: Time,
    /// Set for what may have been recorded before: it revives nothing and undoes no later update.
    pub is_replay: bool,
    /// The captured message that the words come from, and its line.
    pub message: Option<Id>,
    pub line: Option<u64>,
    /// The person's words there, if a model reported them, and the reasons that they gave too.
    pub quote: String,
    pub quoted_details: Vec<String>,
    pub disputes: Vec<Id>,
    /// The file of instructions or of memory that says it.
    pub source: String,
    pub commit: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Saved,
    Updated,
    Known,
}

pub struct Stated {
    pub item: Item,
    pub effect: Effect,
    pub superseded: Vec<Id>,
}

impl Effect {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Saved => "Saved",
            Self::Updated => "Updated",
            Self::Known => "Already known:",
        }
    }
}

impl Statement {
    /// Made now, in the workspace's session.
    pub fn new(workspace: &Workspace, via: Via) -> Self {
        let (origin, commit) = (workspace.origin(), workspace.project.head());
        Self { origin, commit, ..Self::unplaced(via, Time::now()) }
    }

    /// With no session, branch, author or commit.
    pub fn unplaced(via: Via, at: Time) -> Self {
        let is_replay = matches!(via, Via::Import | Via::Summary | Via::Distill);
        Self {
            via,
            origin: Origin::default(),
            at,
            is_replay,
            message: None,
            line: None,
            quote: String::new(),
            quoted_details: Vec::new(),
            disputes: Vec::new(),
            source: String::new(),
            commit: None,
        }
    }

    /// Records a draft, within the caller's transaction. Returns None if it has been forgotten.
    pub fn record(&self, writer: &Writer, draft: &Draft) -> Result<Option<Stated>> {
        let ledger = &writer.ledger;
        let draft = placed(writer, draft);
        let identity =
            Fact::new(Body::Item(draft.identity(self.origin.session.as_deref())), self.at);
        let id = identity.id;
        if ledger.is_forgotten(id)? {
            return Ok(None);
        }
        // A global rule is overridden in this project alone, so it gets no mark.
        let (mut replaced, mut overridden) = (Vec::new(), Vec::new());
        for typed in &draft.supersedes {
            match lookup::global_rule(writer, typed)? {
                Some(rule) => overridden.push(rule.id),
                None => replaced.push(adopt(writer, lookup::item(writer, typed)?)?),
            }
        }
        let replaces_itself = replaced.iter().any(|old| old.id == id);
        replaced.retain(|old| old.id != id);

        let before = Here::of(writer).item(id)?;
        // A retried sweep has done its replacing already, and that may have been undone since.
        let is_retry = self.is_replay && self.via == Via::Sweep;
        let live: Vec<_> =
            replaced.iter().filter(|old| !old.status.has_ended() && !is_retry).collect();
        // If two items superseded each other, neither is live. Restating one decides between them.
        let settles = !self.is_replay
            && replaced.iter().any(|old| old.supersedes.contains(&id))
            && Here::of(writer).successors(id)?.is_empty();
        // One that was superseded on another branch holds here, but its mark must be undone too.
        let replaces = settles || !live.is_empty();
        let marked = if replaces { ledger.item(id)? } else { before.clone() };
        let revived = marked.as_ref().filter(|item| self.revives(item.status, replaces));
        // The hash ignores letter case, so a plain restatement keeps the current spelling.
        let is_spelt_otherwise = before.as_ref().is_some_and(|item| item.text != draft.text);
        let respells = is_spelt_otherwise && (replaces_itself || revived.is_some());
        // Words that were detected first stay anchored to their message.
        let (message, line) = ledger
            .guess(id)?
            .map_or((self.message, self.line), |guess| (guess.message, guess.line));
        let sighting = Sighting {
            item: id,
            revision: 0,
            details: draft.details,
            tier: draft.tier,
            supersedes: replaced
                .iter()
                .map(|old| old.id)
                .chain(overridden)
                .filter(|old| *old != id)
                .collect(),
            by: draft.by,
            via: self.via,
            origin: self.origin.clone(),
            message,
            line,
            quote: self.quote.clone(),
            quoted_details: self.quoted_details.clone(),
            source: self.source.clone(),
            disputes: self.disputes.iter().copied().filter(|old| *old != id).collect(),
            commit: self.commit.clone(),
            spelling: if respells { draft.text } else { String::new() },
        };
        let history = ledger.history(id)?;
        let known = before.as_ref().zip(history.as_ref());
        ledger.append(&identity)?;
        if let Some(sighting) = self.if_it_adds(sighting, known, replaces) {
            ledger.append(&Fact::new(Body::Sighting(Box::new(sighting)), self.at))?;
        }

        if let Some(ended) = revived {
            self.mark(writer, ended, ended.kind.live_status(), "")?;
        }
        for old in &live {
            self.mark(writer, old, Status::Superseded, "")?;
        }

        let Some(item) = Here::of(writer).item(id)? else { return Ok(None) };
        let state = |item: &Item| {
            let Item { text, details, tier, status, by, supersedes, .. } = item.clone();
            (text, details, tier, status, by, supersedes)
        };
        let effect = match before {
            None => Effect::Saved,
            Some(before) if state(&before) == state(&item) => Effect::Known,
            Some(_) => Effect::Updated,
        };
        Ok(Some(Stated { item, effect, superseded: live.iter().map(|old| old.id).collect() }))
    }

    /// [`mark`], as part of this statement.
    pub fn mark(&self, writer: &Writer, item: &Item, status: Status, answer: &str) -> Result<Item> {
        let session = self.origin.session.as_deref().filter(|_| self.via.is_found());
        let (answer, found_in) = (answer.to_owned(), session.map(Session::id));
        append_mark(writer, item, Mark { answer, found_in, ..Mark::new(item.id, status, 0) })
    }

    /// The sighting with its revision set, unless the ledger already has all that it says.
    fn if_it_adds(
        &self,
        sighting: Sighting,
        known: Option<(&Item, &History)>,
        replaces: bool,
    ) -> Option<Sighting> {
        let Some((item, history)) = known else { return Some(sighting) };
        let earlier = || history.sightings.iter().map(|earlier| &earlier.body);
        let was_said = earlier().any(|earlier| {
            *earlier
                == Sighting {
                    revision: earlier.revision,
                    commit: earlier.commit.clone(),
                    ..sighting.clone()
                }
        });
        let was_said_here = earlier().any(|earlier| {
            (&earlier.origin, &earlier.source) == (&sighting.origin, &sighting.source)
                && earlier.by >= sighting.by
                && (self.via.is_found() || !earlier.via.is_found())
        });

        let mut details = item.details.clone();
        details.update(&sighting.details);
        let changes = details != item.details
            || sighting.sets_the_persons_ask() && details.ask != Guards::derive(&history.sightings).ask
            || !sighting.spelling.is_empty()
            || sighting.by > item.by
            || (!sighting.disputes.is_empty() && !was_said)
            || replaces
            || sighting.supersedes.iter().any(|old| !item.supersedes.contains(old))
            // Asking again for a tier that a pin has overruled adds nothing.
            || sighting.tier.is_some_and(|tier| tier != item.tier && (!was_said || !is_pinned(history) || self.via.is_deliberate()));
        let is_correction = self.via == Via::Hand && !sighting.spelling.is_empty();
        if (self.is_replay && was_said && !is_correction) || (was_said_here && !changes) {
            return None;
        }
        let highest = earlier().map(|earlier| earlier.revision).max().unwrap_or(0);
        Some(Sighting { revision: highest.saturating_add(changes.into()), ..sighting })
    }

    fn revives(&self, status: Status, replaces_a_live_item: bool) -> bool {
        match status {
            _ if replaces_a_live_item => status.has_ended(),
            Status::Cleared | Status::Done => !self.is_replay,
            Status::Deleted => self.via == Via::Hand && !self.is_replay,
            _ => false,
        }
    }
}

/// The draft as it is stored: cleaned, and with its paths relative to the worktree.
pub fn placed(workspace: &Workspace, draft: &Draft) -> Draft {
    let (project, mut draft) = (&workspace.project, draft.clone().cleaned());
    draft.details.files.iter_mut().for_each(|path| *path = project.relative(path));
    // Cleaning has taken the slash off the front of an absolute scope.
    if !project.root.join(&draft.scope).is_dir() {
        draft.scope = project.relative(&format!("/{}", project.relative(&draft.scope)));
    }
    draft.cleaned()
}

/// Rejects an invalid draft. A valid one may be added even if it was once forgotten.
pub fn prepare_to_add(writer: &Writer, draft: &Draft) -> Result<()> {
    let faults = draft.faults();
    if !faults.is_empty() {
        return Err(Error::input(faults.join("\n")));
    }
    check_session(writer)?;
    let id = placed(writer, draft).identity(writer.session.as_deref()).id();
    lift(writer, id, draft.kind)
}

/// Nothing more is recorded of a forgotten session, so a write there is refused rather than lost.
pub fn check_session(workspace: &Workspace) -> Result<()> {
    match &workspace.session {
        Some(session) if workspace.ledger.is_forgotten(Session::id(session))? => {
            Err(Error::input("this session has been forgotten")
                .hint("record it in a new one, or from a terminal"))
        }
        _ => Ok(()),
    }
}

fn is_pinned(history: &History) -> bool {
    history.sightings.iter().any(|sighting| sighting.tier.is_some() && sighting.via.is_deliberate())
}

/// Gives an item or a guess a status, unless it has it already; returns it as it then stands.
pub fn mark(writer: &Writer, item: &Item, status: Status) -> Result<Item> {
    mark_with(writer, item, status, "", None)
}

/// [`mark`], with a question's answer or the end of its snooze.
pub fn mark_with(
    writer: &Writer,
    item: &Item,
    status: Status,
    answer: &str,
    until: Option<Time>,
) -> Result<Item> {
    // Only a sweep sets `done`, so that is an agent. Superseding was already checked by the gate.
    let is_agents = writer.session.is_some() || status == Status::Done;
    if is_agents && matches!(status, Status::Deleted | Status::Cleared | Status::Done) {
        super::guards::check_agent_may_end(writer, item)?;
    }
    if status == Status::Deleted && !item.status.has_ended() {
        for old in Here::of(writer).displaced_by(item.id)? {
            writer.append(next_mark(writer, old.id, old.kind.live_status())?)?;
        }
    }
    let answer = crate::text::clean(answer);
    append_mark(writer, item, Mark { answer, until, ..Mark::new(item.id, status, 0) })
}

/// Gives the mark its counter.
fn append_mark(writer: &Writer, item: &Item, mark: Mark) -> Result<Item> {
    let item = adopt(writer, item.clone())?;
    if (item.status, item.answer.as_deref().unwrap_or_default(), item.until)
        != (mark.status, &mark.answer, mark.until)
    {
        writer.append(Body::Mark(Mark { counter: next_counter(writer, item.id)?, ..mark }))?;
    }
    writer
        .ledger
        .item(item.id)?
        .ok_or_else(|| Error::input(format!("{} has been forgotten", item.id)))
}

pub fn next_counter(workspace: &Workspace, id: Id) -> Result<u32> {
    let highest = workspace.ledger.marks(id)?.iter().map(|mark| mark.counter).max();
    Ok(highest.unwrap_or(0).saturating_add(1))
}

/// Records a guess as an item with the same id, anchored to its message. It starts out live,
/// since only a person or an agent may end a recorded item. A real item is returned as it is.
pub fn adopt(writer: &Writer, item: Item) -> Result<Item> {
    let ledger = &writer.ledger;
    let Some(guess) = ledger.guess(item.id)? else { return Ok(item) };
    let origin = Origin { session: Some(guess.session), branch: guess.branch, ..writer.origin() };
    let sighting = Sighting {
        details: guess.details,
        tier: Some(item.tier),
        by: item.by,
        message: guess.message,
        line: guess.line,
        ..Sighting::bare(item.id, Via::Guess, origin)
    };
    ledger.append(&Fact::new(Body::Item(guess.identity), guess.at))?;
    ledger.append(&Fact::new(Body::Sighting(Box::new(sighting)), guess.at))?;
    Ok(ledger.item(item.id)?.unwrap_or(item))
}

/// Lets an item that was forgotten be stated again.
pub fn lift(writer: &Writer, item: Id, kind: Kind) -> Result<()> {
    if writer.ledger.is_forgotten(item)? {
        writer.append(Body::Tombstone(writer.ledger.next_tombstone(item, true)?))?;
        writer.append(next_mark(writer, item, kind.live_status())?)?;
    }
    Ok(())
}

/// A mark that outranks all that the item has.
pub fn next_mark(workspace: &Workspace, item: Id, status: Status) -> Result<Body> {
    let counter = next_counter(workspace, item)?;
    Ok(Body::Mark(Mark::new(item, status, counter)))
}
