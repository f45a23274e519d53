//! Passes a model's findings through the gate. Each takes its time and branch from the message that
//! it cites.

use super::Tally;
use super::earlier::Asked;
use super::request::{Part, Request};
use crate::error::Result;
use crate::gate::{self, Conversation, Quote, Speaker, spaced};
use crate::items::record::{Effect, Statement};
use crate::model::{
    Body, By, Draft, Fact, Id, Item, Kind, Message, Recorded, Session, SessionStep, Status, Via,
};
use crate::store::{Among, Selection};
use crate::sweep::document::{Finding, Subject};
use crate::text::length;
use crate::workspace::Writer;

/// Limits what a runaway reply can add to the ledger.
const MOST_FINDINGS: usize = 60;
const FINDING_CHARS: usize = 3_000;

pub fn record(writer: &Writer, part: &Part, request: &Request, found: &[Finding]) -> Result<Tally> {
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
        request,
        conversation: Conversation::of(part.messages.clone()),
        own: ledger.items(&own)?,
        here: Statement::new(writer, Via::Distill),
    };
    for finding in found.iter().take(MOST_FINDINGS) {
        recorder.take(finding, &mut tally)?;
    }
    ledger.set_distilled_to(&part.session, part.last_line)?;
    Ok(tally)
}

struct Recorder<'a> {
    writer: &'a Writer<'a>,
    part: &'a Part,
    request: &'a Request,
    conversation: Conversation,
    /// What had been recorded of the session before.
    own: Vec<Item>,
    here: Statement,
}

impl Recorder<'_> {
    fn take(&self, finding: &Finding, tally: &mut Tally) -> Result<()> {
        match &finding.subject {
            Subject::New(draft) => {
                // It can replace only what it was shown.
                let replaced = draft.supersedes.iter().filter_map(|typed| self.listed(typed));
                let supersedes = replaced.map(|old| old.id.hex()).collect();
                let draft = Draft { supersedes, ..Draft::clone(draft) };
                self.state(&draft, finding, &draft.text, tally)
            }
            Subject::Restated(typed) => {
                let Some(item) = self.listed(typed) else { return Ok(()) };
                // An item that is already the person's needs no check for pastes.
                let in_doubt = if item.by == By::Person { "" } else { &item.text };
                self.state(&Draft::naming(item), finding, in_doubt, tally)
            }
            Subject::Answered(typed) => self.answer(typed, finding, tally),
        }
    }

    fn listed(&self, typed: &str) -> Option<&Item> {
        let range = Id::starting_with(typed).ok()?;
        self.request.listed.iter().find(|item| range.contains(&item.id))
    }

    /// The line where the finding's quote must be. One that falls between two messages is ignored.
    fn line(&self, finding: &Finding) -> Option<u64> {
        let is_shown = self.part.messages.iter().any(|message| message.line == finding.line);
        finding.line.filter(|line| is_shown || *line > self.part.last_line)
    }

    /// With no line, a finding goes to the message that it quotes, or else to the last.
    fn message(
        &self,
        finding: &Finding,
        quote: Option<&Quote>,
    ) -> Result<Option<&Recorded<Message>>> {
        let message = self.part.messages.iter().rfind(|message| match quote {
            Some(quote) => message.id == quote.message,
            None => finding.line.is_none() || message.line == finding.line,
        });
        let is_forgotten =
            message.map(|said| self.writer.ledger.is_forgotten(said.id)).transpose()?;
        Ok(message.filter(|_| is_forgotten == Some(false)))
    }

    /// `text` is the statement that the finding's quote must support.
    fn state(&self, draft: &Draft, finding: &Finding, text: &str, tally: &mut Tally) -> Result<()> {
        let speaker = match draft.kind {
            Kind::Question => Speaker::Agent(None),
            _ => self.conversation.speaker(text, &finding.quote, self.line(finding)),
        };
        let Some(message) = self.message(finding, speaker.quote())? else { return Ok(()) };
        let size: usize = draft.details.texts().chain([&draft.text]).map(|text| length(text)).sum();
        if size > FINDING_CHARS || self.was_dealt_with(draft, message, &speaker)? {
            return Ok(());
        }
        let appended = self.writer.ledger.appended();
        let admitted = gate::admit(self.writer, self.statement(message)?, draft, &speaker)?;
        let Some(stated) = admitted.map_or(Ok(None), |it| it.record(self.writer))? else {
            return Ok(());
        };
        let item = match speaker.quote() {
            Some(_) => self.count_earlier_sayings(stated.item, &finding.also)?,
            None => stated.item,
        };
        tally.superseded += stated.superseded.len();
        if stated.effect == Effect::Saved || !stated.superseded.is_empty() {
            tally.saved.push(item);
        } else if self.writer.ledger.appended() > appended {
            tally.restated += 1;
        }
        Ok(())
    }

    /// Records that the person had asked for the same in those earlier messages.
    fn count_earlier_sayings(&self, mut item: Item, ids: &[String]) -> Result<Item> {
        for typed in ids {
            let Some(Asked { sentence, message }) = self.earlier(typed)? else { continue };
            let speaker = Conversation::of([message.clone()]).speaker("", &sentence, None);
            let admitted = gate::admit(
                self.writer,
                self.statement(&message)?,
                &Draft::naming(&item),
                &speaker,
            )?;
            if let Some(stated) = admitted.map_or(Ok(None), |it| it.record(self.writer))? {
                item = stated.item;
            }
        }
        Ok(item)
    }

    /// An earlier request that the model was shown, or the one behind a known item.
    fn earlier(&self, typed: &str) -> Result<Option<Asked>> {
        let Ok(range) = Id::starting_with(typed) else { return Ok(None) };
        let shown = self.request.earlier.iter().find(|asked| range.contains(&asked.message.id));
        let behind_item = self.listed(typed).and_then(|item| item.quote.clone().zip(item.message));
        let shown = shown.map(|asked| (asked.sentence.clone(), asked.message.id));
        let Some((sentence, id)) = shown.or(behind_item) else { return Ok(None) };
        // Read again, as it may have been forgotten since.
        Ok(match self.writer.ledger.fact(id)? {
            Some(Fact { at, body: Body::Message(body), .. }) => {
                Some(Asked { sentence, message: Recorded { id, at, body } })
            }
            _ => None,
        })
    }

    /// The answer is the person's words, never the model's account of them.
    fn answer(&self, typed: &str, finding: &Finding, tally: &mut Tally) -> Result<()> {
        let quote = self.conversation.find(&finding.quote, self.line(finding));
        let (Some(listed), Some(message), Some(quote)) =
            (self.listed(typed), self.message(finding, quote.as_ref())?, quote)
        else {
            return Ok(());
        };
        let waits = |item: &Item| {
            matches!(item.status, Status::Open | Status::Snoozed)
                && !item.pinned
                && item.at <= message.at
        };
        if let Some(question) = self.writer.ledger.item(listed.id)?.filter(waits) {
            self.statement(message)?.mark(
                self.writer,
                &question,
                Status::Answered,
                &quote.words,
            )?;
            tally.answered += 1;
        }
        Ok(())
    }

    /// Whether the word rules found the same in that message, and someone has acted on it since.
    fn was_dealt_with(&self, draft: &Draft, message: &Message, speaker: &Speaker) -> Result<bool> {
        let mut at_message = self.own.iter().filter(|item| item.line == message.line);
        if draft.kind == Kind::Question {
            return Ok(at_message.any(|item| item.kind == Kind::Question));
        }
        // A guess has the person's own sentence as its text, so it is looked up by the quote.
        let Some(quote) = speaker.quote() else { return Ok(false) };
        let is_quoted = |item: &Item| spaced(&item.text).contains(&spaced(&quote.words));
        let as_guessed = Draft::new(Kind::Constraint, &quote.words).identity(None).id();
        Ok(at_message.any(|item| item.status == Status::Deleted && is_quoted(item))
            || self.writer.ledger.is_forgotten(as_guessed)?)
    }

    /// A statement with the message's time, on the branch that the session was on then.
    fn statement(&self, message: &Recorded<Message>) -> Result<Statement> {
        let events = self.writer.ledger.session_events(&message.session)?;
        let nearest = events.iter().rfind(|event| event.at <= message.at).or(events.first());
        // A transcript names git's branch even while the work is a change of jj's, and on no branch.
        let has_jj = self.writer.project.git.as_ref().is_some_and(|git| git.jj.is_some());
        let is_change = has_jj && nearest.is_some_and(|event| event.branch.is_none());
        let said_on = message.branch.clone().filter(|_| !is_change);
        let branch = said_on.or_else(|| nearest?.branch.clone());
        // The session's work is known to be committed only at its end.
        let end = events.iter().find(|event| {
            matches!(event.step, SessionStep::End | SessionStep::Clear)
                && event.at >= message.at
                && event.branch == branch
        });
        let mut origin = self.here.origin.clone();
        origin.session = Some(message.session.clone());
        origin.worktree = nearest.map(|event| event.worktree.clone()).unwrap_or_default();
        origin.branch = branch;
        Ok(Statement {
            origin,
            at: message.at,
            message: Some(message.id),
            line: message.line,
            commit: end.and_then(|event| event.commit.clone()),
            ..self.here.clone()
        })
    }
}
