//! Compares one compaction's summary with the candidates and the files of its session.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::candidates::Candidate;
use super::report::{JudgedBy, ModelVerdict, Unit, UnitKind};
use crate::detect::{Finding, Summary, Verdict};
use crate::model::{Compaction, FileWrite, Id, Recorded, Thread, Time};

/// A summary that keeps this many of the person's sentences, and most of them, was recording them
/// carefully. If it leaves one out, that one is probably no instruction.
const ATTENTIVE: usize = 2;

pub struct Judge<'a> {
    thread: &'a Thread,
    /// The compaction's place in the thread.
    number: usize,
    compaction: &'a Recorded<Compaction>,
    summary: Option<Summary<'a>>,
}

impl<'a> Judge<'a> {
    pub fn new(thread: &'a Thread, number: usize) -> Self {
        let compaction = &thread.compactions[number];
        Self {
            thread,
            number,
            compaction,
            summary: compaction.summary.as_deref().map(Summary::new),
        }
    }

    /// Adjusts the confidence of the instructions guessed since the previous compaction. A summary
    /// keeps nearly every new rule, so it is a better judge of them than the word rules are.
    pub fn adjust_confidence(&self, candidates: &mut [Candidate]) {
        let Some(summary) = &self.summary else { return };
        let is_new = |candidate: &&mut Candidate| {
            let Candidate { item, .. } = candidate;
            candidate.is_guessed_instruction()
                && precedes(item.session.as_deref(), item.line, item.at, self.compaction)
                && !self.previous().is_some_and(|earlier| {
                    precedes(item.session.as_deref(), item.line, item.at, earlier)
                })
        };
        let judged = |candidate: &'_ Candidate| summary.statement(&candidate.statement).verdict;
        let new: Vec<_> = candidates.iter_mut().filter(is_new).map(|s| (judged(s), s)).collect();
        let kept = new.iter().filter(|(verdict, _)| *verdict == Verdict::Kept).count();
        let is_attentive = kept >= ATTENTIVE && kept * 2 >= new.len();
        for (verdict, candidate) in new {
            candidate.reconsider(
                summary.stresses(&candidate.statement),
                is_attentive && verdict.is_loss(),
            );
        }
    }

    /// All that the summary had to keep. A model's verdict goes before that of the words.
    pub fn units(&self, candidates: &[Candidate], by_model: &[ModelVerdict]) -> Vec<Unit> {
        let holds = |candidate: &&Candidate| {
            precedes(
                candidate.item.session.as_deref(),
                candidate.item.line,
                candidate.item.at,
                self.compaction,
            ) && candidate.ended_at.is_none_or(|ended| ended > self.compaction.at)
        };
        let preserved = self.preserved();
        let by_model: HashMap<_, _> = by_model.iter().map(|given| (given.unit, given)).collect();
        let said = candidates.iter().filter(holds).filter_map(|candidate| {
            let given = match by_model.get(&candidate.item.id) {
                Some(given) => {
                    Some(Finding { verdict: given.verdict?, evidence: self.passage(given) })
                }
                None => None,
            };
            Some(self.said(candidate, &preserved, given))
        });
        let mut units: Vec<_> = said.chain(self.files()).collect();
        units.sort_by_key(|unit| unit.kind);
        units
    }

    pub fn previous(&self) -> Option<&'a Recorded<Compaction>> {
        self.thread.compactions[..self.number].last()
    }

    fn said(
        &self,
        candidate: &Candidate,
        preserved: &HashSet<Id>,
        by_model: Option<Finding<'a>>,
    ) -> Unit {
        let Candidate { item, kind, statement, .. } = candidate;
        let carried = item.message.is_some_and(|message| preserved.contains(&message));
        let found = self.finding(carried, |summary| match (by_model, kind) {
            (Some(given), _) => given,
            (None, UnitKind::Question) => summary.question(statement),
            (None, _) => summary.statement(statement),
        });
        Unit {
            id: item.id,
            kind: *kind,
            text: item.text.clone(),
            why: item.details.why.clone(),
            line: item.line,
            at: item.at,
            verdict: found.verdict,
            judged_by: by_model.map_or(JudgedBy::Words, |_| JudgedBy::Model),
            evidence: found.evidence.map(str::to_owned),
            carried,
            guess: item.guess,
            restored: false,
        }
    }

    fn passage(&self, given: &ModelVerdict) -> Option<&'a str> {
        self.compaction.summary.as_deref()?.get(given.passage.clone()?)
    }

    fn files(&self) -> Vec<Unit> {
        let mut written: BTreeMap<&str, (Id, &Recorded<FileWrite>)> = BTreeMap::new();
        let line_of = |write: &FileWrite| write.line.filter(|_| !write.subagent);
        for write in &self.thread.writes {
            let first = written.get(write.path.as_str()).map_or(write.id, |(first, _)| *first);
            if precedes(Some(&write.session), line_of(write), write.at, self.compaction) {
                written.insert(&write.path, (first, write));
            }
        }
        let mut by_name: HashMap<_, Vec<&str>> = HashMap::new();
        for path in written.keys() {
            by_name.entry(path.rsplit('/').next()).or_default().push(path);
        }
        let put_back = self.put_back();
        let judged = written.iter().map(|(&path, &(id, write))| {
            let carried = put_back.contains(path);
            let found = self
                .finding(carried, |summary| summary.file(path, &by_name[&path.rsplit('/').next()]));
            Unit {
                id,
                kind: UnitKind::File,
                text: path.to_owned(),
                why: String::new(),
                line: line_of(write),
                at: write.at,
                verdict: found.verdict,
                judged_by: JudgedBy::Words,
                evidence: found.evidence.map(str::to_owned),
                carried,
                guess: None,
                restored: false,
            }
        });
        let mut units: Vec<_> = judged.collect();
        units.sort_by_key(|unit| unit.at);
        units
    }

    fn finding(&self, carried: bool, look: impl Fn(&Summary<'a>) -> Finding<'a>) -> Finding<'a> {
        let found = self.summary.as_ref().map_or(Finding::UNKNOWN, look);
        if carried && found.verdict != Verdict::Kept { Finding::CARRIED } else { found }
    }

    /// The messages that the client kept word for word.
    fn preserved(&self) -> HashSet<Id> {
        let kept = self.thread.messages.iter().filter(|message| self.compaction.keeps(message));
        kept.map(|message| message.id).collect()
    }

    /// The files that the client put back after this compaction.
    fn put_back(&self) -> HashSet<&'a str> {
        let next = self.thread.compactions.get(self.number + 1);
        let restores = self.thread.restores.iter().filter(|restore| {
            !precedes(Some(&restore.session), restore.line, restore.at, self.compaction)
                && next.is_none_or(|next| {
                    precedes(Some(&restore.session), restore.line, restore.at, next)
                })
        });
        restores.map(|restore| restore.path.as_str()).collect()
    }
}

/// Clocks step backwards within a transcript, so lines decide where both have one. An early copy
/// of a compaction comes after every line that has been read.
pub fn precedes(
    session: Option<&str>,
    line: Option<u64>,
    at: Time,
    compaction: &Recorded<Compaction>,
) -> bool {
    // What a fork inherited has its lines in another file.
    match (line.filter(|_| session == Some(&compaction.session)), compaction.line) {
        (Some(line), Some(summary)) => line < summary,
        (Some(_), None) => true,
        (None, _) => at <= compaction.at,
    }
}
