//! What a rewritten line says of its item: new words, a new reason, an answer, or that it is over.

use std::collections::BTreeSet;

use super::corrections::{LIKENESS, Shown};
use crate::model::{Details, Item, Kind};
use crate::text::inline;
use crate::text::words::{likeness, words};
use crate::views::notepad::read::heading_words;
use crate::views::notes::{labelled, outline};

/// Only what was changed is set.
#[derive(Default)]
pub struct Correction {
    pub kind: Option<Kind>,
    pub text: Option<String>,
    pub details: Details,
    /// For an item that is no question, what was typed beside its struck words.
    pub answer: String,
    pub is_struck: bool,
}

impl Correction {
    /// A line is a head, the item's words, and then perhaps `(an aside)` and `[tags]`.
    pub fn read(&mut self, shown: &Shown, typed: &str) {
        let Shown { item, line, is_title, span } = shown;
        let (words, mut tail) = (&line[span.clone()], &line[span.end..]);
        let strike = shown.struck_from(typed);
        let typed = strike.as_ref().map_or(typed, |(left, _)| left);
        let (kind, typed) = without_head(typed, &line[..span.start]);
        self.kind = self.kind.or(kind.filter(|kind| *kind != item.kind));

        let mut typed = typed.to_owned();
        while let Some(at) = tail.rfind(" [").filter(|_| tail.ends_with(']')) {
            typed = typed.replacen(tail[at..].trim_start(), "", 1).trim_end().to_owned();
            tail = &tail[..at];
        }
        if let Some(at) = typed.rfind(tail.trim_start()).filter(|_| !tail.is_empty()) {
            typed.replace_range(at..at + tail.trim_start().len(), "");
        } else if let Some((at, _)) = typed.match_indices(" (").nth(words.matches(" (").count())
            && let Some((old, new)) = aside(tail).zip(aside(&typed[at..]))
        {
            self.read_aside(item, old, new);
            typed.truncate(at);
        }

        let typed = &*inline(&typed);
        if strike.is_some_and(|(_, struck)| is_struck_out(words, &struck, typed)) {
            self.is_struck = true;
            return self.answer(if typed.contains(char::is_alphanumeric) { typed } else { "" });
        }
        let added = typed.strip_prefix(words).filter(|added| !added.ends_with(['?', '？']));
        match added.filter(|_| item.kind == Kind::Question) {
            Some(answer) => self.answer(answer),
            None if typed == words || typed.is_empty() => {}
            None if *is_title => self.details.title = uncut(typed, words, item.title()),
            None => self.text = Some(uncut(typed, words, &item.text)),
        }
    }

    /// Adds a line to the answer, less the marks that set it off from its question.
    pub fn answer(&mut self, line: &str) {
        let is_mark = |word: &str| word.chars().all(|c| "-–—>→:=*".contains(c));
        let mut line = line.trim();
        while let Some((_, rest)) = line.split_once(' ').filter(|(word, _)| is_mark(word)) {
            line = rest;
        }
        let labelled = outline::field(line).filter(|(label, _)| label == "answer" || label == "a");
        let gap = if self.answer.is_empty() { "" } else { "\n" };
        self.answer.extend([gap, labelled.map_or(line, |(_, answer)| answer)]);
    }

    fn read_aside(&mut self, item: &Item, old: &str, new: &str) {
        let (known, details) = (&item.details, &mut self.details);
        let has_options = !known.options.is_empty();
        let (old, new) = (parts(old, has_options), parts(new, has_options));
        let changed = |part: usize, whole: &str| match old[part] == new[part] {
            true => String::new(),
            false => uncut(new[part], old[part], whole),
        };
        let list = |part, known: &[String], separator: &str| {
            let values = changed(part, &known.join(separator));
            values.split(separator).filter(|it| !it.is_empty()).map(str::to_owned).collect()
        };
        details.options = list(0, &known.options, " / ");
        match item.kind {
            Kind::Worked => details.evidence = changed(1, &known.evidence),
            _ => details.why = changed(1, &known.why),
        }
        details.rejected = list(2, &known.rejected, ", ");
    }
}

/// Whether all of the words are struck, and what is left is not a new wording of them.
fn is_struck_out(shown: &str, struck: &str, left: &str) -> bool {
    let [shown, struck, left] = [shown, struck, left].map(|text| BTreeSet::from_iter(words(text)));
    shown.is_subset(&struck) && likeness(&shown, &left) < LIKENESS
}

/// The line after `head`; or if that was changed too, after its marks and whatever label it has.
pub fn without_head<'a>(line: &'a str, head: &str) -> (Option<Kind>, &'a str) {
    if let Some(rest) = line.strip_prefix(head) {
        return (None, rest);
    }
    let rest = line.strip_prefix("- ").unwrap_or_else(|| heading_words(line));
    labelled(rest).map_or((None, rest), |(kind, rest)| (Some(kind), rest))
}

fn aside(tail: &str) -> Option<&str> {
    tail.strip_prefix(" (")?.strip_suffix(')')
}

/// The options, the reason and what was rejected, as in `a / b; why; rejected: c, d`.
fn parts(aside: &str, has_options: bool) -> [&str; 3] {
    let (rest, rejected) = aside.rsplit_once("rejected: ").unwrap_or((aside, ""));
    let rest = rest.trim_end_matches("; ");
    let (options, why) =
        if has_options { rest.split_once("; ").unwrap_or((rest, "")) } else { ("", rest) };
    [options, why, rejected]
}

/// The typed words, with what the view had cut from `whole` put back in place of its `…`.
pub fn uncut(typed: &str, shown: &str, whole: &str) -> String {
    let whole = inline(whole);
    let cut = shown.strip_suffix('…').and_then(|kept| whole.strip_prefix(kept));
    match typed.rsplit_once('…').zip(cut) {
        Some(((before, after), cut)) => [before, cut, after].concat(),
        None => typed.to_owned(),
    }
}
