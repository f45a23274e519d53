//! Judges whether a compaction's summary still holds something, by its words alone.

mod paths;

use std::cell::OnceCell;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use super::claim::{Claim, Language, ends_in_denial};
use crate::text::phrases::Phrases;
use crate::text::words::words;

/// Up to this many terms, each is the point, and a passage must hold them all to keep it.
const SHORT_TERMS: usize = 4;

/// Beyond that, it must hold this share: a paraphrase changes about one word in three.
const KEPT_SHARE: f64 = 0.65;

/// With more terms than this, a sentence thinks aloud, and half of it is the gist.
const RAMBLING_TERMS: usize = 9;
const GIST_SHARE: f64 = 0.5;

/// Below this share, a passage is about something else.
const PARTIAL_SHARE: f64 = 0.4;

/// A longer line is judged sentence by sentence, or its words would match by chance.
const PASSAGE_BYTES: usize = 400;

/// A question is kept only as a question. Without these it has become a task or a topic.
static PENDING: Phrases = Phrases::new(
    "asked, asking, whether, awaiting, waiting, unanswered, offered, question, questions, undecided",
);

/// How a summary marks the words that it took for a rule or a correction.
static STRESS: Phrases = Phrases::new(
    "feedback, correction, corrected, preference, prefers, preferred, constraint, requirement, \
     explicitly, important, directive, decision, decided, chose, rejected, clarified, insisted",
);

/// Declared from the best outcome to the worst.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Kept,
    /// The summary cannot be read, or is in another language.
    Unknown,
    /// The subject is there, but not all that was said of it.
    Partial,
    Lost,
}

impl Verdict {
    pub fn is_loss(self) -> bool {
        matches!(self, Self::Partial | Self::Lost)
    }
}

/// A verdict, and the passage of the summary that it rests on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Finding<'a> {
    pub verdict: Verdict,
    pub evidence: Option<&'a str>,
}

impl<'a> Finding<'a> {
    pub const UNKNOWN: Self = Self { verdict: Verdict::Unknown, evidence: None };
    pub const CARRIED: Self = Self { verdict: Verdict::Kept, evidence: None };
    const LOST: Self = Self { verdict: Verdict::Lost, evidence: None };

    fn new(verdict: Verdict, evidence: &'a str) -> Self {
        Self { verdict, evidence: Some(evidence) }
    }
}

/// Something said, read once so that it can be looked for in many summaries.
pub struct Statement {
    words: Vec<String>,
    claim: Claim,
    language: Language,
}

impl Statement {
    pub fn new(text: &str) -> Self {
        let words = words(text);
        Self { language: Language::of(&words), claim: Claim::new(text), words }
    }

    pub fn is_rambling(&self) -> bool {
        self.claim.size() > RAMBLING_TERMS
    }
}

/// A summary, indexed by its terms when it is first asked about a statement.
pub struct Summary<'a> {
    text: &'a str,
    index: OnceCell<Index<'a>>,
}

struct Index<'a> {
    passages: Vec<Passage<'a>>,
    by_term: HashMap<String, Vec<usize>>,
    language: Language,
}

struct Passage<'a> {
    text: &'a str,
    words: Vec<String>,
    claim: Claim,
}

impl<'a> Summary<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, index: OnceCell::new() }
    }

    /// Whether it still says what the statement says.
    pub fn statement(&self, statement: &Statement) -> Finding<'a> {
        self.best(statement, |_| true)
    }

    /// Whether it still shows the question as waiting for an answer.
    pub fn question(&self, question: &Statement) -> Finding<'a> {
        self.best(question, |passage| {
            passage.text.contains(['?', '？']) || PENDING.occurs_in(&passage.words)
        })
    }

    /// Whether it names the file. `namesakes` are the written paths with the same last part.
    pub fn file(&self, path: &str, namesakes: &[&str]) -> Finding<'a> {
        paths::find(self.text, path, namesakes)
    }

    /// Whether it keeps the statement and calls it a rule, a choice or a correction.
    pub fn stresses(&self, statement: &Statement) -> bool {
        self.best(statement, |passage| STRESS.occurs_in(&passage.words)).verdict == Verdict::Kept
    }

    /// Whether a passage says otherwise, rather than only less: it has all of the statement but a
    /// number or a name, or all of it with the opposite sense.
    pub fn alters(&self, statement: &Statement) -> bool {
        let claim = &statement.claim;
        self.index().candidates(claim).any(|(passage, _)| {
            let mut missing = claim.terms().filter(|term| !passage.claim.mentions(term));
            missing.all(|term| claim.exact.contains(term))
        })
    }

    /// The share of the statement's terms that it has anywhere.
    pub fn overlap(&self, statement: &Statement) -> f64 {
        let held = statement.claim.terms().filter(|term| self.index().by_term.contains_key(*term));
        held.count() as f64 / statement.claim.size().max(1) as f64
    }

    fn index(&self) -> &Index<'a> {
        self.index.get_or_init(|| Index::new(self.text))
    }

    /// The passage that does most for the statement. Only one that `may_keep` can keep it.
    fn best(&self, statement: &Statement, may_keep: impl Fn(&Passage) -> bool) -> Finding<'a> {
        let index = self.index();
        let judged = index.candidates(&statement.claim).map(|(passage, shared)| {
            let verdict = match passage.judge(statement, shared) {
                Verdict::Kept if !may_keep(passage) => Verdict::Partial,
                verdict => verdict,
            };
            (verdict, std::cmp::Reverse(shared), passage.text.len(), passage.text)
        });
        let is_comparable = statement.language == index.language;
        match judged.min() {
            Some((Verdict::Kept, .., text)) => Finding::new(Verdict::Kept, text),
            _ if !is_comparable || statement.claim.size() == 0 => Finding::UNKNOWN,
            Some((Verdict::Partial, .., text)) => Finding::new(Verdict::Partial, text),
            _ => Finding::LOST,
        }
    }
}

impl<'a> Index<'a> {
    fn new(summary: &'a str) -> Self {
        let read = |text| Passage { text, words: words(text), claim: Claim::new(text) };
        let passages: Vec<_> = summary.lines().flat_map(split_line).map(read).collect();
        let mut by_term: HashMap<_, Vec<_>> = HashMap::new();
        for (number, passage) in passages.iter().enumerate() {
            for term in passage.claim.terms() {
                by_term.entry(term.clone()).or_default().push(number);
            }
        }
        // Quotations are in the person's language, so the commonest one is the summary's own.
        let mut languages = [Language::OtherScript, Language::OtherLatin, Language::English]
            .map(|language| (language, 0));
        for passage in &passages {
            let spoken = Language::of(&passage.words);
            let tally = languages.iter_mut().find(|(language, _)| *language == spoken);
            tally.into_iter().for_each(|(_, count)| *count += passage.words.len());
        }
        let commonest = languages.into_iter().max_by_key(|(_, count)| *count);
        Self { passages, by_term, language: commonest.map_or(Language::English, |pair| pair.0) }
    }

    /// The passages that may be about the claim, each with the number of terms that it shares.
    fn candidates(&self, claim: &Claim) -> impl Iterator<Item = (&Passage<'a>, usize)> {
        let mut shared = foldhash::HashMap::<usize, usize>::default();
        // Words that are all filler can still be quoted, anywhere.
        shared.extend((0..self.passages.len()).take_while(|_| claim.size() == 0).map(|at| (at, 0)));
        for number in claim.terms().filter_map(|term| self.by_term.get(term)).flatten() {
            *shared.entry(*number).or_default() += 1;
        }
        // One word in common is chance, unless it is the only one.
        let least = (claim.size() as f64 * PARTIAL_SHARE).max(claim.size().min(2) as f64);
        let enough = shared.into_iter().filter(move |(_, shared)| *shared as f64 >= least);
        enough.map(|(number, shared)| (&self.passages[number], shared))
    }
}

impl Passage<'_> {
    fn judge(&self, statement: &Statement, shared: usize) -> Verdict {
        let Statement { words, claim, .. } = statement;
        let quotes_at =
            |at: usize| self.words[at..].starts_with(words) && !ends_in_denial(&self.words[..at]);
        if !words.is_empty() && (0..self.words.len()).any(quotes_at) {
            return Verdict::Kept;
        }
        if claim.size() < 2 {
            return Verdict::Lost;
        }
        let share = match claim.size() {
            ..=SHORT_TERMS => 1.0,
            size if size <= RAMBLING_TERMS => KEPT_SHARE,
            _ => GIST_SHARE,
        };
        let is_faithful = shared as f64 >= claim.size() as f64 * share
            && claim.exact.iter().all(|term| self.claim.mentions(term))
            && (self.claim.has_denial || !claim.has_denial)
            && !claim.contradicts(&self.claim);
        if is_faithful { Verdict::Kept } else { Verdict::Partial }
    }
}

/// A line's passages, without its list marker.
fn split_line(line: &str) -> Vec<&str> {
    let line = line.trim();
    let line = match line.split_once(' ') {
        Some(("-" | "*" | "+", rest)) => rest,
        Some((label, rest)) if label.strip_suffix('.').is_some_and(|n| n.parse::<u8>().is_ok()) => {
            rest
        }
        _ => line,
    };
    match line.len() {
        0 => Vec::new(),
        1..=PASSAGE_BYTES => vec![line],
        _ => line.unicode_sentences().map(str::trim).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Kept, Lost, Partial, Unknown};
    use super::*;

    #[test]
    fn a_paraphrase_is_kept_and_a_changed_number_name_or_negation_is_not() {
        let cases = [
            ("Never use floats for money.", "- \"never use floats for money\"", Kept),
            ("Never use floats for money.", "Money must not be held in a float", Kept),
            ("Never use floats for money.", "Uses floats for money", Partial),
            ("Use floats for money.", "Never use floats for money", Partial),
            ("Never use floats for money.", "The money module is done", Lost),
            ("Retry failed webhooks 3 times", "Failed webhooks are retried three times", Kept),
            ("Retry failed webhooks 3 times", "Failed webhooks are retried 5 times", Partial),
            ("Queue billing events in Postgres", "Billing events queue in Redis", Partial),
            ("use pnpm to install packages", "Packages are installed with npm", Partial),
            ("Postgres, not Redis", "Chose Redis instead of Postgres", Partial),
            ("Deploy on Fridays only if staging passed", "Deploys are on Fridays", Partial),
            ("ok, do nothing", "1. \"ok, do nothing\"", Kept),
            ("Never use floats for money.", "", Lost),
        ];
        for (said, summary, verdict) in cases {
            let found = Summary::new(summary).statement(&Statement::new(said));
            assert_eq!(found.verdict, verdict, "{said} / {summary}");
            assert_eq!(
                found.evidence.is_some_and(|words| summary.contains(words)),
                verdict != Lost
            );
        }
    }

    #[test]
    fn another_language_is_unknown_unless_it_is_quoted() {
        let english = "The user wants all the amounts in cents, and the tests are passing.";
        for said in ["金额不要用浮点数", "nunca uses floats para el dinero"] {
            let verdict = |text: &str| Summary::new(text).statement(&Statement::new(said)).verdict;
            assert_eq!(verdict(english), Unknown);
            assert_eq!(verdict(&format!("{english}\n- \"{said}\"")), Kept);
        }
        let chinese = Summary::new("我们完成了发票模块的测试");
        assert_eq!(chinese.statement(&Statement::new("金额不要用浮点数")).verdict, Lost);
    }

    #[test]
    fn a_question_that_became_a_task_is_partial() {
        let question = Statement::new("Should I drop the old invoices table?");
        let verdict = |summary| Summary::new(summary).question(&question).verdict;
        assert_eq!(verdict("I asked whether to drop the old invoices table."), Kept);
        assert_eq!(verdict("Next: drop the old invoices table."), Partial);
    }
}
