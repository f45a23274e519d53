//! What a summary might have had to keep: all that was said or recorded in a session, and until when.

use std::collections::{HashMap, HashSet};

use super::report::UnitKind;
use crate::capture::guesses;
use crate::detect::{Claim, Statement, Summary, Verdict};
use crate::error::Result;
use crate::model::{By, Confidence, Guess, Item, Kind, Mark, Status, Thread, Tier, Time};
use crate::store::Ledger;
use crate::text::inline;

/// An item or a guess, with the time and line at which this session met it.
pub struct Candidate {
    pub item: Item,
    pub kind: UnitKind,
    pub statement: Statement,
    pub ended_at: Option<Time>,
}

/// Oldest first. What the person deleted is no loss at any compaction, so it is left out.
pub fn gather(ledger: &Ledger, thread: &Thread) -> Result<Vec<Candidate>> {
    let mut candidates = Vec::new();
    let guesses = guesses::of_thread(ledger, thread)?;
    for guess in &guesses {
        if !ledger.is_forgotten(guess.identity.id())? {
            candidates.push(Candidate::guessed(ledger, guess)?);
        }
    }
    let guessed: HashSet<_> = candidates.iter().map(|candidate| candidate.item.id).collect();
    for item in ledger.items_during(&thread.session)? {
        if !guessed.contains(&item.id) {
            candidates.push(Candidate::recorded(ledger, item)?);
        }
    }
    end_corrected(&mut candidates, &guesses);
    hand_over_to_items(&mut candidates);
    candidates.retain(|candidate| candidate.item.status != Status::Deleted);
    candidates.sort_by_key(|candidate| candidate.item.at);
    Ok(candidates)
}

/// A quote that a summariser recorded ends when the person corrects those words. A pinned one stays.
fn end_corrected(candidates: &mut [Candidate], guesses: &[Guess]) {
    for guess in guesses.iter().filter(|guess| guess.status == Status::Superseded) {
        for candidate in candidates.iter_mut().filter(|it| is_quote_of(&it.item, guess)) {
            candidate.ended_at = candidate.ended_at.or(guess.ended_at);
        }
    }
}

/// Whether the person corrected the words that the item quotes, later in the same session.
pub fn was_corrected(ledger: &Ledger, item: &Item) -> Result<bool> {
    let Some(session) = &item.session else { return Ok(false) };
    let corrected = ledger.corrected_quotes_before(session, Time::LAST)?;
    Ok(corrected.iter().any(|guess| is_quote_of(item, guess)))
}

fn is_quote_of(item: &Item, guess: &Guess) -> bool {
    item.guess.is_none()
        && item.tier != Tier::Priority
        && item.message.is_some()
        && item.message == guess.message
        && Claim::new(&guess.identity.text).covers(&Claim::new(&item.text))
}

/// A guess that a recorded item restates gives way to that item, so that nothing counts twice.
fn hand_over_to_items(candidates: &mut [Candidate]) {
    let is_question = |candidate: &Candidate| candidate.kind == UnitKind::Question;
    for questions in [true, false] {
        let items =
            candidates.iter().filter(|s| s.item.guess.is_none() && is_question(s) == questions);
        let lines: Vec<_> =
            items.map(|s| (inline(&s.item.text), (s.item.at, s.item.status))).collect();
        let text = lines.iter().map(|(line, _)| line.as_str()).collect::<Vec<_>>().join("\n");
        let (recorded, by_line) = (Summary::new(&text), HashMap::<_, _>::from_iter(lines));
        for candidate in
            candidates.iter_mut().filter(|s| s.item.guess.is_some() && is_question(s) == questions)
        {
            let found = recorded.statement(&candidate.statement);
            let restated = found.evidence.filter(|_| found.verdict == Verdict::Kept);
            match restated.and_then(|line| by_line.get(line)) {
                Some((_, Status::Deleted)) => candidate.item.status = Status::Deleted,
                Some(&(at, status)) if at >= candidate.item.at || !status.has_ended() => {
                    candidate.ended_at = Some(candidate.ended_at.map_or(at, |ended| ended.min(at)));
                }
                _ => {}
            }
        }
    }
}

impl Candidate {
    fn guessed(ledger: &Ledger, guess: &Guess) -> Result<Self> {
        let found = guess.to_item();
        let Some(item) = ledger.item(found.id)? else {
            let ended_at = found.status.has_ended().then(|| guess.ended_at.unwrap_or(guess.at));
            return Ok(Self::new(found, ended_at));
        };
        let Item { at, line, message, session, .. } = found;
        Self::recorded(
            ledger,
            Item { at, line, message, session, by: item.by.max(found.by), ..item },
        )
    }

    fn recorded(ledger: &Ledger, item: Item) -> Result<Self> {
        let mut ended_at = None;
        if item.status.has_ended() {
            let marks = ledger.marks(item.id)?;
            ended_at = Mark::winner(&marks).map(|mark| mark.at);
        }
        Ok(Self::new(item, ended_at))
    }

    fn new(item: Item, ended_at: Option<Time>) -> Self {
        let is_quote = item.guess.is_some() || item.message.is_some();
        let kind = match item.kind {
            Kind::Question => UnitKind::Question,
            // These tell how things are, and ask nothing of the agent.
            Kind::Setup | Kind::Fact | Kind::Failed | Kind::Worked => UnitKind::Item,
            _ if is_quote && item.by == By::Person => UnitKind::Instruction,
            _ => UnitKind::Item,
        };
        Self { statement: Statement::new(&item.text), item, kind, ended_at }
    }

    pub fn is_guessed_instruction(&self) -> bool {
        self.kind == UnitKind::Instruction && self.item.guess.is_some()
    }

    /// A guess is surer if the summary stressed it, and less sure if a careful summary left it out.
    pub fn reconsider(&mut self, is_stressed: bool, is_passed_over: bool) {
        self.item.guess = self.item.guess.map(|confidence| match confidence {
            Confidence::Minor if is_stressed => Confidence::Doubtful,
            Confidence::Doubtful if is_stressed => Confidence::Sure,
            Confidence::Doubtful if is_passed_over => Confidence::Minor,
            unchanged => unchanged,
        });
    }
}
