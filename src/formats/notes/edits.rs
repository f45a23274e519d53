//! What a person added to a file that we generated.

use super::outline;
use super::{Notes, Passage, notepad, resume};
use crate::model::{Draft, Kind, Tier};

/// Lines in a row that someone added, and what the place where they stand makes of them.
struct Run {
    tier: Tier,
    kind: Kind,
    /// The heading of the entry that they were added to.
    under: Option<String>,
    text: String,
}

/// The items in the lines that are not ours. Every such line with a word in it is in one of them.
pub fn added(text: &str, is_ours: impl Fn(&str) -> bool) -> Vec<Draft> {
    runs(text, is_ours).iter().flat_map(Run::drafts).collect()
}

fn runs(text: &str, is_ours: impl Fn(&str) -> bool) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    let (mut tier, mut kind, mut under) = (Tier::Working, Kind::Note, None);
    let (mut in_run, mut in_new_entry) = (false, false);
    for line in text.lines() {
        let is_heading = line.starts_with("##");
        if let Some(next) = notepad::tier_named(line).filter(|_| line.starts_with("## ")) {
            (tier, kind, under, in_run, in_new_entry) = (next, Kind::Note, None, false, false);
            if !line.contains('(') {
                continue;
            }
        }
        if let Some((next, value)) =
            resume::label(line).filter(|_| !in_new_entry && under.is_none())
        {
            (kind, in_run) = (next, false);
            // The kind says all that a bare `Open:` does.
            if value.is_empty() && kind != Kind::Note {
                continue;
            }
        }
        if is_heading {
            in_new_entry = !is_ours(line);
            under = (!in_new_entry).then(|| notepad::heading_words(line).to_owned());
        }
        // A line of a new entry may happen to be the same as one of ours.
        let is_added = in_new_entry || !is_ours(line);
        match runs.last_mut().filter(|_| in_run) {
            Some(run) if is_added || line.trim().is_empty() => run.text.extend(["\n", line]),
            _ if is_added && !line.trim().is_empty() => {
                runs.push(Run { tier, kind, under: under.clone(), text: line.to_owned() });
                in_run = true;
            }
            _ => in_run = false,
        }
    }
    runs
}

impl Run {
    fn drafts(&self) -> Vec<Draft> {
        let note = |text: &str| Draft { tier: Some(self.tier), ..Draft::new(Kind::Note, text) };
        let text = outline::tidy(&self.text);
        let mut notes = Notes::default();
        notepad::read_tier(&outline::sections(&text), self.tier, self.kind, &mut notes);

        let sources = notes.entries.iter().flat_map(|entry| entry.source.lines());
        let read = Passage::of(sources);
        let is_read = |line: &str| {
            let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
            read.has(line) || read.has(unnumbered)
        };
        let unread: Vec<_> = text.lines().filter(|line| !is_read(line)).collect();

        let mut drafts: Vec<_> = notes.entries.into_iter().map(|entry| entry.draft).collect();
        // `Reason: …` means nothing away from its entry.
        if let Some((first, heading)) = drafts.first_mut().zip(self.under.as_ref())
            && super::take_field(&first.text, &mut Draft::default())
        {
            first.text = format!("{heading}\n{}", first.text);
        }
        drafts.extend((!unread.is_empty()).then(|| note(&unread.join("\n"))));
        drafts
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Each `@` becomes a word of its own.
    const TYPED: &[&str] = &[
        "@",
        "",
        "### @",
        "### Constraint: @",
        "### [2026-03-02 09:00] @",
        "### 2026-03-02",
        "# @",
        "## @",
        "## Scratch (@)",
        "#### @",
        "- @",
        "1. @",
        "  - Failed: @ (@)",
        "Reason: @",
        "Options: (a) @; (b) @",
        "Scope: @",
        "Open: @",
        "Open:",
        "Next: @",
        "<!-- @ -->",
        "<!--",
        "```",
        "    @",
        "---",
        "| @ | @ |",
        "|-|-|",
        "[@]: @",
        "> @",
        "@ more: ledger @",
    ];
    const OURS: &[&str] =
        &["## Priority Notes", "### [2026-03-01 08:00] Note: Ours", "Key context:"];

    proptest! {
        #[test]
        fn no_typed_word_is_lost(lines in prop::collection::vec(prop::sample::select([TYPED, OURS].concat()), 0..12)) {
            let text = lines.join("\n");
            let words: Vec<_> = (0..text.matches('@').count()).map(|n| format!("w{n}x")).collect();
            let text = words.iter().fold(text, |text, word| text.replacen('@', word, 1));
            let kept = format!("{:?}", added(&text, |line| OURS.contains(&line)));
            prop_assert!(words.iter().all(|word| kept.contains(word)), "{}\n{}", text, kept);
        }
    }
}
