//! What a person changed in a file that we generated.

use super::progress::{self, Progress};
use crate::items::remarks::{is_remark, without_tags};
use crate::model::{Details, Draft, Kind, Tier};
use crate::views::notepad::read as notepad;
use crate::views::notes::{Entry, Notes, Passage, labelled, outline, struck, take_field};
use crate::views::resume::{is_handoff, read as resume};

/// Everything that someone else's lines say.
pub struct Edits<T> {
    pub progress: Vec<Progress>,
    /// Each item under whose heading details were rewritten, with those as they now stand.
    pub amended: Vec<(T, Details)>,
    pub added: Vec<Entry>,
}

impl<T> Edits<T> {
    /// `item_at` gives the item that a heading line stands for.
    pub fn read(
        text: &str,
        is_ours: impl Fn(&str) -> bool,
        item_at: impl Fn(&str) -> Option<T>,
    ) -> Self {
        let (mut lines, mut amended) = (Vec::from_iter(text.lines()), Vec::new());
        let mut progress = progress::find(&lines);
        let is_resume = lines.iter().any(|line| is_handoff(line));
        progress.retain(|found| is_resume && !is_ours(lines[found.line]));
        progress.iter().for_each(|found| lines[found.line] = "");
        // Struck-through text is ignored. A heading is kept, since it ends the entry above it.
        let said = |line: &&str| match is_ours(line) || line.starts_with('#') {
            true => Some(line.to_string()),
            false => (!struck::is_all(line)).then(|| struck::left(line)),
        };
        let lines: Vec<_> = lines.iter().filter_map(said).collect();
        let lines: Vec<_> = lines.iter().map(String::as_str).collect();
        let is_ours = |line: &str| is_ours(line) || is_remark(line);
        let mut rest = Vec::new();
        for entry in lines.chunk_by(|_, next| !next.starts_with('#')) {
            let mut taken = 0;
            if let Some(item) = item_at(entry[0].trim_end()).filter(|_| is_ours(entry[0])) {
                let details;
                (details, taken) = amendment(entry, is_ours);
                amended.extend((details != Details::default()).then_some((item, details)));
            }
            rest.push(entry[0]);
            rest.extend(&entry[1 + taken..]);
        }
        Self { progress, amended, added: added(&rest.join("\n"), is_ours) }
    }
}

/// The details of an entry that someone touched, and how many lines below its heading are its own.
fn amendment(entry: &[&str], is_ours: impl Fn(&str) -> bool) -> (Details, usize) {
    let (heading, body) = (notepad::heading_words(entry[0]), &entry[1..]);
    let details_in = |line: &str| {
        let mut draft = Draft::default();
        take_field(line, &mut draft);
        Some(draft.details).filter(|details| *details != Details::default())
    };
    let (mut current, mut typed) = (Draft::default(), Draft::default());
    // A constraint's reason stands bare, as its only line of prose.
    let paragraph = || body.iter().take_while(|line| !line.trim().is_empty());
    let is_prose = |line: &str| !take_field(line, &mut Draft::default());
    let has_bare_reason = matches!(labelled(heading), Some((Kind::Constraint, _)))
        && paragraph().skip(1).all(|line| !is_prose(line))
        && paragraph().filter_map(|line| details_in(line)).all(|details| details.why.is_empty())
        && paragraph().next().is_some_and(|first| {
            is_prose(first) && labelled(first).is_none() && !first.starts_with(['-', '*'])
        });
    let mut taken = 0;
    for &line in body {
        let is_bare = has_bare_reason && taken == 0;
        let field = if is_bare { format!("Reason: {line}") } else { line.to_owned() };
        if !is_ours(line) && !line.trim().is_empty() {
            if details_in(&field).is_none() {
                break;
            }
            take_field(&field, &mut typed);
        }
        take_field(&field, &mut current);
        taken += 1;
    }
    (touched(current.details, &typed.details), taken)
}

/// Only the fields that were typed in. The others may be shown shortened, and must not be stored
/// so.
fn touched(current: Details, typed: &Details) -> Details {
    fn pick<T: Default + PartialEq>(current: T, typed: &T) -> T {
        if *typed == T::default() { T::default() } else { current }
    }
    Details {
        why: pick(current.why, &typed.why),
        rejected: pick(current.rejected, &typed.rejected),
        options: pick(current.options, &typed.options),
        evidence: pick(current.evidence, &typed.evidence),
        files: pick(current.files, &typed.files),
        ..Details::default()
    }
}

/// Consecutive lines that someone added, and what their position implies about them.
struct Run {
    tier: Tier,
    kind: Kind,
    /// The heading of the entry that they were added to.
    under: Option<String>,
    text: String,
}

/// The items in the lines that are not ours. Every such line with a word in it is in one of them.
pub fn added(text: &str, is_ours: impl Fn(&str) -> bool) -> Vec<Entry> {
    runs(text, is_ours).iter().flat_map(Run::entries).collect()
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
    fn entries(&self) -> Vec<Entry> {
        let note = |text: &str| Entry {
            draft: Draft { tier: Some(self.tier), ..Draft::new(Kind::Note, text) },
            ..Entry::default()
        };
        let text = outline::tidy(&without_tags(&self.text));
        let mut notes = Notes::default();
        notepad::read_tier(&outline::sections(&text), self.tier, self.kind, &mut notes);

        let sources = notes.entries.iter().flat_map(|entry| entry.source.lines());
        let read = Passage::of(sources);
        let is_read = |line: &str| {
            let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
            read.has(line) || read.has(unnumbered) || is_remark(line)
        };
        let unread: Vec<_> = text.lines().filter(|line| !is_read(line)).collect();

        let mut entries = notes.entries;
        // `Reason: …` means nothing away from its entry.
        if let Some((Entry { draft: first, .. }, heading)) =
            entries.first_mut().zip(self.under.as_ref())
            && take_field(&first.text, &mut Draft::default())
        {
            first.text = format!("{heading}\n{}", first.text);
        }
        entries.extend((!unread.is_empty()).then(|| note(&unread.join("\n"))));
        entries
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
        "Read first:",
        "- Tests: @",
        "RESUME - @ - 2026-03-02",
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
    const OURS: &[&str] = &[
        "RESUME - ours",
        "## Priority Notes",
        "### [2026-03-01 08:00] Note: Ours",
        "### [2026-03-01 08:00] Constraint: Ours",
        "Key context:",
    ];

    proptest! {
        #[test]
        fn no_typed_word_is_lost(lines in prop::collection::vec(prop::sample::select([TYPED, OURS].concat()), 0..12)) {
            let text = lines.join("\n");
            let words: Vec<_> = (0..text.matches('@').count()).map(|n| format!("w{n}x")).collect();
            let text = words.iter().fold(text, |text, word| text.replacen('@', word, 1));
            let edits = Edits::read(&text, |line| OURS.contains(&line), |line| line.starts_with("###").then_some(()));
            let drafts: Vec<_> = edits.added.iter().map(|entry| &entry.draft).collect();
            let kept = format!("{:?}", (edits.progress, edits.amended, drafts));
            prop_assert!(words.iter().all(|word| kept.contains(word)), "{}\n{}", text, kept);
        }
    }
}
