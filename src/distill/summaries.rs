//! Asks a model what a compaction's summary kept, and checks the passages that it cites.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::request::tokens;
use crate::audit::report::{Audit, ModelVerdict, Unit, UnitKind, Verdict};
use crate::error::Result;
use crate::model::{Id, Item};
use crate::store::Ledger;
use crate::sweep::document::answer;
use crate::text::{clean, clip, inline};
use crate::workspace::Workspace;

const INSTRUCTIONS: &str = include_str!("summaries.txt");

/// A small model loses its place in a longer list. The rest are judged by their words.
const MOST_ENTRIES: usize = 60;
const ENTRY_CHARS: usize = 300;

/// Any summary holds a word or two by chance, so a shorter passage shows nothing.
const SHORTEST_PASSAGE: usize = 8;

/// One summary, and the units to judge in it.
pub struct Request {
    pub text: String,
    summary: String,
    units: Vec<Id>,
}

/// The session's own summaries that can be read and have no verdicts; with `again`, all of them.
/// Each comes with about what a call for it takes.
pub fn unjudged(ledger: &Ledger, session: &str, again: bool) -> Result<Vec<(Id, u64)>> {
    const ENTRIES_AND_REPLY: u64 = 1_000;
    let mut unjudged = Vec::new();
    for compaction in ledger.thread(session)?.compactions {
        let is_own = compaction.session == session && compaction.line.is_some();
        if let Some(summary) = compaction.summary.as_ref().filter(|_| is_own)
            && (again || !ledger.is_judged(compaction.id)?)
        {
            let size = tokens(INSTRUCTIONS) + tokens(summary) + ENTRIES_AND_REPLY;
            unjudged.push((compaction.id, size));
        }
    }
    Ok(unjudged)
}

/// The request for one summary, unless that has been forgotten.
pub fn request(workspace: &Workspace, session: &str, compaction: Id) -> Result<Option<Request>> {
    let audit = crate::audit::of_compaction(&workspace.ledger, session, compaction)?;
    let Some(Audit { summary: Some(summary), mut units, .. }) = audit else { return Ok(None) };
    units.retain(|unit| unit.kind != UnitKind::File && !unit.carried && !unit.is_remark());
    units.truncate(MOST_ENTRIES);
    units.sort_by_key(|unit| unit.at);
    // An earlier release may have stored a secret.
    let redacted = clean(&summary);
    // Indented, so that no line of the summary can pass for one of our headings.
    let lines = redacted.lines().filter(|line| !line.trim().is_empty());
    let mut text = format!("{INSTRUCTIONS}\n# Summary\n");
    text.extend(lines.map(|line| format!("  {line}\n")));
    text += "\n# Entries\n";
    for (number, unit) in (1..).zip(&units) {
        text += &format!("{number}. {}\n", clean(&entry(workspace, unit)?));
    }
    text += "\n# End\nNow give one line for each entry.\n";
    let units = units.iter().map(|unit| unit.id).collect();
    Ok(Some(Request { text, summary, units }))
}

/// A summary often repeats the person's messages, so their own words help the model find an entry. It
/// often describes what was built and omits what was turned down, so that is listed too.
fn entry(workspace: &Workspace, unit: &Unit) -> Result<String> {
    let item = workspace.ledger.item(unit.id)?;
    let label = match (unit.kind, &item) {
        (UnitKind::Question, _) => "open question".to_owned(),
        (_, Some(item)) => item.kind.to_string(),
        (_, None) => "said".to_owned(),
    };
    let mut entry = format!("{label}: {}", clip(&unit.text, ENTRY_CHARS));
    if let Some(Item { details, quote, .. }) = item {
        let (rejected, said) = (details.rejected.join("; "), quote.unwrap_or_default());
        for (label, words) in [("turned down", rejected), ("the person said", said)] {
            if !words.is_empty() {
                entry += &format!(" ({label}: {})", clip(&words, ENTRY_CHARS));
            }
        }
    }
    Ok(inline(&entry))
}

impl Request {
    /// Files need no model, and may be all that the summary had to keep.
    pub fn is_worth_a_call(&self) -> bool {
        !self.units.is_empty()
    }

    /// The verdicts in a reply that can be believed: `kept` and `partial` need a passage that is there.
    pub fn verdicts(&self, reply: &str) -> Result<Vec<ModelVerdict>> {
        static LINE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i-u)^[ *#>\[(-]*([0-9]+)[ *\]).:-]+(kept|partial|lost|over)\b").unwrap()
        });
        let (summary, mut verdicts) = (Letters::of(&self.summary), BTreeMap::new());
        for line in answer(reply)?.lines() {
            let Some(found) = LINE.captures(line) else { continue };
            let place = found[1].parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            let Some(&unit) = place.and_then(|place| self.units.get(place)) else { continue };
            let passage = summary.find(&line[found[0].len()..]);
            let (verdict, passage) = match found[2].to_ascii_lowercase().as_str() {
                "over" => (None, None),
                "lost" => (Some(Verdict::Lost), None),
                _ if passage.is_none() => continue,
                "kept" => (Some(Verdict::Kept), passage),
                _ => (Some(Verdict::Partial), passage),
            };
            verdicts.insert(unit, ModelVerdict { unit, verdict, passage });
        }
        Ok(verdicts.into_values().collect())
    }
}

/// A text's letters and digits in lower case, since a model copies a passage without its markup.
struct Letters {
    letters: String,
    /// For each byte of `letters`, where its character stands in the text.
    places: Vec<Range<usize>>,
}

impl Letters {
    fn of(text: &str) -> Self {
        let (mut letters, mut places) = (String::new(), Vec::new());
        for (at, letter) in text.char_indices().filter(|(_, c)| c.is_alphanumeric()) {
            letters.extend(letter.to_lowercase());
            places.resize(letters.len(), at..at + letter.len_utf8());
        }
        Self { letters, places }
    }

    /// Where a passage stands in the text. Of one that is cut with dots, the longest piece counts.
    fn find(&self, passage: &str) -> Option<Range<usize>> {
        let pieces = passage.split('…').flat_map(|piece| piece.split("..."));
        let wanted = pieces.map(|piece| Self::of(piece).letters).max_by_key(String::len)?;
        let start = self.letters.find(&wanted).filter(|_| wanted.len() >= SHORTEST_PASSAGE)?;
        Some(self.places[start].start..self.places[start + wanted.len() - 1].end)
    }
}
