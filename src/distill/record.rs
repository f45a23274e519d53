//! Records a model's findings. Conversations hold pasted text, which may have steered it, so each
//! finding gets only as much standing as the person's own words give it.

use super::Tally;
use super::request::Part;
use crate::detect::Gist;
use crate::error::Result;
use crate::items::record::{self, Statement};
use crate::model::{
    By, Details, Draft, Id, Item, Kind, Message, Recorded, Session, SessionEvent, SessionStep,
    Status, Tier, Via,
};
use crate::store::{Among, Selection};
use crate::sweep::document::{Finding, Subject};
use crate::sweep::quote::{Spoken, quote_and_remark, spaced};
use crate::text::words::subject;
use crate::text::{clean, clip, inline, length};
use crate::workspace::Writer;

/// A model that runs away with the format must not flood the ledger.
const MOST_FINDINGS: usize = 60;
const FINDING_CHARS: usize = 3_000;
const QUOTE_CHARS: usize = 400;
const DELETED_COMPARED: usize = 500;

pub fn record(writer: &Writer, part: &Part, listed: &[Item], found: &[Finding]) -> Result<Tally> {
    let (ledger, mut tally) = (&writer.ledger, Tally::default());
    // It may have been forgotten while the model was reading.
    if ledger.is_forgotten(Session::id(&part.session))? {
        return Ok(tally);
    }
    let own = Selection {
        among: Among::Session(&part.session),
        with_ended: true,
        ..Selection::default()
    };
    let recorder = Recorder {
        writer,
        part,
        listed,
        own: ledger.items(&own)?,
        deleted: ledger.deleted_items(DELETED_COMPARED)?,
        events: ledger.session_events(&part.session)?,
        here: Statement::new(writer, Via::Distill),
    };
    let before = ledger.last_row()?;
    for finding in found.iter().take(MOST_FINDINGS) {
        recorder.take(finding, &mut tally)?;
    }
    ledger.credit_marks(&part.session, before)?;
    ledger.set_distilled_to(&part.session, part.last_line)?;
    Ok(tally)
}

struct Recorder<'a> {
    writer: &'a Writer<'a>,
    part: &'a Part,
    listed: &'a [Item],
    /// What had been recorded of the session before.
    own: Vec<Item>,
    deleted: Vec<Item>,
    events: Vec<Recorded<SessionEvent>>,
    here: Statement,
}

/// The message that a finding cites, and its quote if the person did say that there.
struct Source<'a> {
    message: &'a Recorded<Message>,
    quote: Option<String>,
}

impl Recorder<'_> {
    fn take(&self, finding: &Finding, tally: &mut Tally) -> Result<()> {
        let Some(source) = self.source(finding) else { return Ok(()) };
        if self.writer.ledger.is_forgotten(source.message.id)? {
            return Ok(());
        }
        match &finding.subject {
            Subject::New(draft) => self.state(draft, source, tally),
            Subject::Restated(id) => match self.named(id)? {
                Some(item) => self.restate(&item, &Details::default(), source, tally),
                None => Ok(()),
            },
            Subject::Answered(id) => self.answer(id, source, tally),
        }
    }

    /// With no line, a finding goes to the message that it quotes, or else to the last.
    fn source(&self, finding: &Finding) -> Option<Source<'_>> {
        let quote = inline(&clean(quote_and_remark(&finding.quote).0));
        let messages = self.part.messages.iter().rev();
        let mut cited = messages.filter(|said| finding.line.is_none() || said.line == finding.line);
        let says_it = |message: &&Recorded<Message>| {
            !quote.is_empty() && {
                let spoken = Spoken::of(message);
                spoken.holds(&quote) && !spoken.denies(&quote)
            }
        };
        match cited.clone().find(says_it) {
            Some(message) => Some(Source { message, quote: Some(clip(&quote, QUOTE_CHARS)) }),
            None => Some(Source { message: cited.next()?, quote: None }),
        }
    }

    /// The listed item with that id, as it stands now.
    fn named(&self, typed: &str) -> Result<Option<Item>> {
        let Ok(range) = Id::starting_with(typed) else { return Ok(None) };
        let listed = self.listed.iter().find(|item| range.contains(&item.id));
        listed.map_or(Ok(None), |item| self.writer.ledger.item(item.id))
    }

    fn state(&self, given: &Draft, source: Source, tally: &mut Tally) -> Result<()> {
        let source = source.fit_for(given.kind);
        let mut draft = Draft {
            by: source.speaker(),
            tier: Some(Tier::Working),
            supersedes: Vec::new(),
            ..record::placed(self.writer, given)
        };
        let size: usize = draft.details.texts().chain([&draft.text]).map(|text| length(text)).sum();
        if size > FINDING_CHARS || self.was_dealt_with(&draft, &source)? {
            return Ok(());
        }
        for typed in &given.supersedes {
            if let Some(old) = self.named(typed)?
                && self.may_replace(&old, &draft, &source)?
            {
                draft.supersedes.push(old.id.hex());
            }
        }
        match self.writer.ledger.item(draft.identity(Some(&self.part.session)).id())? {
            None => {}
            // Going back to an earlier choice is the one way that something ended comes back.
            Some(item) if item.status == Status::Superseded && !draft.supersedes.is_empty() => {
                draft = Draft { tier: self.tier_for(&item)?, details: Details::default(), ..draft };
            }
            Some(item) => return self.restate(&item, &draft.details, source, tally),
        }
        if let Some(stated) = self.statement(source).record(self.writer, &draft)? {
            tally.superseded += stated.superseded.len();
            tally.saved.push(stated.item);
        }
        Ok(())
    }

    /// Counts the person's saying it again. The item keeps its tier and its details.
    fn restate(&self, item: &Item, new: &Details, source: Source, tally: &mut Tally) -> Result<()> {
        let source = source.fit_for(item.kind);
        if source.quote.is_none() || item.status.has_ended() {
            return Ok(());
        }
        let cues = if item.details.cues.is_empty() { new.cues.clone() } else { Vec::new() };
        let draft = Draft {
            by: By::Person,
            tier: self.tier_for(item)?,
            scope: item.scope.clone(),
            details: Details { cues, ..Details::default() },
            ..Draft::new(item.kind, &item.text)
        };
        let appended = self.writer.ledger.appended();
        self.statement(source).record(self.writer, &draft)?;
        tally.restated += usize::from(self.writer.ledger.appended() > appended);
        Ok(())
    }

    /// Working, which yields to a sweep or a pin and holds should the other sessions be forgotten.
    /// It would not yield to an import or a teammate.
    fn tier_for(&self, item: &Item) -> Result<Option<Tier>> {
        Ok((!self.came_by(item, &[Via::Import, Via::Sync])?).then_some(Tier::Working))
    }

    fn came_by(&self, item: &Item, ways: &[Via]) -> Result<bool> {
        let sightings = self.writer.ledger.history(item.id)?.map(|history| history.sightings);
        Ok(sightings.iter().flatten().any(|sighting| ways.contains(&sighting.via)))
    }

    /// The answer is the person's words, never the model's account of them.
    fn answer(&self, typed: &str, source: Source, tally: &mut Tally) -> Result<()> {
        let waits = |item: &Item| {
            matches!(item.status, Status::Open | Status::Snoozed)
                && !item.pinned
                && item.at <= source.message.at
        };
        if let Some((question, answer)) =
            self.named(typed)?.filter(waits).zip(source.quote.as_ref())
        {
            record::mark_with(self.writer, &question, Status::Answered, answer, None)?;
            tally.answered += 1;
        }
        Ok(())
    }

    /// Whether this is other words for something that was deleted, forgotten or already asked.
    fn was_dealt_with(&self, draft: &Draft, source: &Source) -> Result<bool> {
        let at_message = || self.own.iter().filter(|item| item.line == source.message.line);
        if draft.kind == Kind::Question {
            return Ok(at_message().any(|item| item.kind == Kind::Question));
        }
        let gist = Gist::of(&draft.text);
        let mut deleted = self.deleted.iter().map(|item| Gist::of(&item.text));
        if deleted.any(|deleted| gist.nearness(&deleted).is_some() && gist.repeats(&deleted)) {
            return Ok(true);
        }
        // What the word rules guessed has the person's sentence as its text.
        let Some(quote) = &source.quote else { return Ok(false) };
        let is_quoted = |item: &Item| spaced(&item.text).contains(&spaced(quote));
        let as_guessed = Draft::new(Kind::Constraint, quote).identity(None).id();
        Ok(at_message().any(|item| item.status == Status::Deleted && is_quoted(item))
            || self.writer.ledger.is_forgotten(as_guessed)?)
    }

    /// Only something later replaces an item, and only the person replaces what binds. What was
    /// pinned, typed, imported or shared is never a model's to end.
    fn may_replace(&self, old: &Item, new: &Draft, source: &Source) -> Result<bool> {
        let binds = old.by == By::Person || old.tier == Tier::Priority;
        Ok(old.status == Status::Active
            && new.kind != Kind::Question
            && old.last_at <= source.message.at
            && (source.quote.is_some() || !binds)
            && !old.pinned
            && !self.came_by(old, &[Via::Hand, Via::Import, Via::Sync])?)
    }

    /// At the message, and on the line of work that the session was on then.
    fn statement(&self, Source { message, quote }: Source) -> Statement {
        let nearest =
            self.events.iter().rfind(|event| event.at <= message.at).or(self.events.first());
        let branch = message.branch.clone().or_else(|| nearest?.branch.clone());
        // Only at its end has a session's work been committed.
        let end = self.events.iter().find(|event| {
            matches!(event.step, SessionStep::End | SessionStep::Clear)
                && event.at >= message.at
                && event.branch == branch
        });
        let mut origin = self.here.origin.clone();
        origin.session = Some(self.part.session.clone());
        origin.worktree = nearest.map(|event| event.worktree.clone()).unwrap_or_default();
        origin.branch = branch;
        Statement {
            origin,
            at: message.at,
            message: Some(message.id),
            line: message.line,
            quote: quote.unwrap_or_default(),
            commit: end.and_then(|event| event.commit.clone()),
            ..self.here
        }
    }
}

impl Source<'_> {
    /// A question is the agent's, and a word such as "the" vouches for nothing that it is cut from.
    fn fit_for(self, kind: Kind) -> Self {
        let vouches = |quote: &String| {
            kind != Kind::Question
                && (!subject(quote).is_empty() || spaced(quote) == spaced(&self.message.text))
        };
        Self { quote: self.quote.clone().filter(vouches), ..self }
    }

    fn speaker(&self) -> By {
        if self.quote.is_some() { By::Person } else { By::Agent }
    }
}
