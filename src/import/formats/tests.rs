//! Each format as people write it, and the same result however the file was saved.

use super::*;
use crate::import::decision_record::{RecordStatus, Reference};
use crate::model::Status;
use crate::views::notes::*;

const RESUME: &str = "RESUME - ship the 2026-01-15 price list - 2026-11-24
State: import works; export is half done.
Read first:
- docs/prices.md - the rounding rules
Key context:
- Prices are whole cents
- Failed: Floats (0.1 + 0.2 drifts)
- 3 more: ledger resume --full
Open: Round up or to even? [4be1c07a]
Next: finish write_row.";

const NOTEPAD: &str = "# Notepad

## Priority Notes

### [2026-11-24 09:12] Constraint: MySQL only
The host has nothing else.

### [2026-11-24 10:40] Decision: Rounding
Round to even.
Reason: Sums stay fair.
Rejected: rounding up; floats.

## Working Notes

- Blocked: no test account

### [2026-11-24 11:06] Pending: Old list
Options: (a) keep it; (b) drop it

## Scratch

### [2026-11-24 11:20] Sizes
```sh
# Working Notes
du -s
```";

const OTHER_NOTEPAD: &str = "# Notepad
<!-- Managed by a tool. -->

## Priority Context
<!-- Keep it short. -->
The release is frozen.

## Working Memory
### 2026-11-24 08:00
## Tables
### prices
One row for each shop.

## MANUAL
### 2026-11-24 08:30
Ask before deploying.";

const SESSION: &str = "# Session: 2026-11-24
**Started:** around tea time
**Topic:** price list

### What We Are Building
An export of prices.
---
### What WORKED (with evidence)
- **CSV output** — confirmed by: 40 rows match
- Looks quick

### What Did NOT Work (and why)
- **Floats - even doubles**: sums drift
  - by a cent
- XML

### What Has NOT Been Tried Yet
No specific untried approaches identified.

### Current State of Files
| File | Status | Notes |
|---|---|---|
| `src/out.rs` | 🔄 In Progress | no header |
| `src/in.rs` | Needs review | |

### Decisions Made
- **Storage:** MySQL
#### Round to even
- **Rationale:** sums stay fair

### Blockers & Open Questions
- No active blockers.
- No test account
- Which currency?

### Exact Next Step
Write the header.

### Gossip
The shop is moving.";

const NYGARD: &str = "# 4. Use floats

Date: 2026-11-24

## Status

⌛️ Superseded by [9. Use cents](0009-use-cents.md)

## Context

Prices have decimals.

## Decision

We store floats.";

const MADR: &str = "---
# Optional fields
status: \"rejected\"
date: 2026-11-24
---
# Use XML

## Context and Problem Statement

Shops want a feed.

## Considered Options

* XML
* CSV

## Decision Outcome

Chosen option: \"XML\", because it has schemas.";

fn notes(text: &str) -> Notes {
    read(text, "0007-notes.md").expect("a known format").1
}

/// Each entry as `tier kind: text | details`.
fn entries(text: &str) -> Vec<String> {
    let line = |Entry { draft, .. }: Entry| {
        let details = draft.details.texts().filter(|text| !text.is_empty());
        let details: String = details.map(|text| format!(" | {text}")).collect();
        let tier = draft.tier.unwrap_or(draft.kind.default_tier());
        format!("{tier} {}: {}{details}", draft.kind, draft.text)
    };
    notes(text).entries.into_iter().map(line).collect()
}

#[test]
fn resume_gives_a_handoff_and_items() {
    let Notes { handoff, at, entries: read, .. } = notes(RESUME);
    assert_eq!(at.unwrap().date(), "2026-11-24");
    assert_eq!(handoff.goal, "ship the 2026-01-15 price list");
    assert_eq!(handoff.next, "finish write_row.");
    assert_eq!(handoff.read_first[0].why, "the rounding rules");
    assert_eq!(read[2].id.as_deref(), Some("4be1c07a"));
    let expected = [
        "working note: Prices are whole cents",
        "working failed: Floats | 0.1 + 0.2 drifts",
        "working question: Round up or to even?",
    ];
    assert_eq!(entries(RESUME), expected);
}

#[test]
fn resume_may_be_closed_cut_short_or_under_headings() {
    assert_eq!(entries("RESUME - CLOSED 2026-11-24: shipped"), ["working note: Closed: shipped"]);
    let cut_short = format!("RESUME - other work - sweep in progress 2026-11-25\n{RESUME}");
    assert_eq!(notes(&cut_short), notes(RESUME));
    let headed = "# RESUME\n## Status\nHalf done\n## Next steps\nTest it\n## Lunch\nAt one";
    assert_eq!(notes(headed).handoff.next, "Test it");
    assert_eq!(entries(headed), ["working note: Lunch\nAt one"]);
}

#[test]
fn our_notepad_gives_kinds_tiers_and_times() {
    let expected = [
        "priority constraint: MySQL only | The host has nothing else.",
        "priority decision: Round to even. | Rounding | Sums stay fair. | rounding up | floats",
        "working blocker: no test account",
        "working question: Old list | keep it | drop it",
        "scratch note: ```sh\n# Working Notes\ndu -s\n``` | Sizes",
    ];
    assert_eq!(entries(NOTEPAD), expected);
    assert_eq!(notes(NOTEPAD).entries[0].at.unwrap().minute(), "2026-11-24 09:12");
}

#[test]
fn a_bare_timestamp_owns_the_headings_under_it() {
    let expected = [
        "priority note: The release is frozen.",
        "working note: ## Tables\n\n### prices\nOne row for each shop.",
        "priority note: Ask before deploying.",
    ];
    assert_eq!(entries(OTHER_NOTEPAD), expected);
}

#[test]
fn a_session_file_may_stray_from_its_template() {
    let expected = [
        "working worked: CSV output | 40 rows match",
        "working note: Looks quick",
        "working failed: Floats - even doubles | sums drift\n- by a cent",
        "working failed: XML | No reason was recorded.",
        "working decision: **Storage:** MySQL",
        "working decision: Round to even | sums stay fair",
        "working blocker: No test account",
        "working question: Which currency?",
        "working note: ### Gossip\nThe shop is moving.",
    ];
    assert_eq!(entries(SESSION), expected);
    let handoff = notes(SESSION).handoff;
    assert_eq!((&*handoff.goal, &*handoff.state), ("price list", "An export of prices."));
    let statuses: Vec<_> = handoff.files.iter().map(|file| &file.status).collect();
    assert_eq!(statuses, ["In Progress", "Needs review"]);
    let note = notes(SESSION).handoff_note().unwrap().draft.text;
    assert!(
        note.contains("Started: around tea time") && note.contains("No active blockers"),
        "{note}"
    );
    let undated = read(&SESSION.replace("2026-11-24", "today"), "2026-05-20-Prices_v2-session.tmp");
    assert_eq!(undated.unwrap().1.at.unwrap().date(), "2026-05-20");
}

#[test]
fn a_record_keeps_its_number_date_status_and_words() {
    let nygard = "working decision: ADR 4: Use floats | Status: ⌛️ Superseded by \
        [9. Use cents](0009-use-cents.md)\n\nWe store floats.\n\n## Context\nPrices have decimals.";
    assert_eq!(entries(NYGARD), [nygard]);
    let Notes { at, entries, .. } = notes(MADR);
    assert_eq!(at.unwrap().date(), "2026-11-24");
    assert_eq!(entries[0].draft.text, "ADR 7: Use XML");
    assert_eq!(entries[0].draft.details.rejected, ["CSV"]);
    assert_eq!(entries[0].ended, Some(Status::Deleted));
}

#[test]
fn a_status_is_read_wherever_it_stands() {
    for top in [
        "# Use X\n- **Status:** 🚫 Rejected",
        "# Use X\n\n| | |\n|-|-|\n| **Status** | Rejected |",
        "# Use X\n## Status: rejected",
        "# Use X\n## 1. Status\n~~Accepted~~ Rejected",
        "# Use X\n## Status\n2026-11-24: rejected",
        "---\ntitle: Use X\nstatus: rejected\n---",
    ] {
        let entry = notes(&format!("{top}\n\n## Context\nc\n## Decision\nd")).entries.remove(0);
        assert_eq!(
            (&*entry.draft.text, entry.ended),
            ("ADR 7: Use X", Some(Status::Deleted)),
            "{top}"
        );
    }
}

#[test]
fn supersession_is_spelt_many_ways() {
    let file = || vec![Reference::File("0009-b.md".into())];
    let number = || vec![Reference::Number(9)];
    let superseded = |successors| RecordStatus {
        ended: Some(Status::Superseded),
        successors,
        ..RecordStatus::default()
    };
    let supersedes = |predecessors| RecordStatus { predecessors, ..RecordStatus::default() };
    for (status, expected) in [
        ("Superseded by [Not in part](../adr/0009-b.md#top)", superseded(file())),
        ("⌛️ Superceded [0009](0009-b.md)", superseded(file())),
        ("Accepted\nSUPERSEDED BY ADR-0009 on 2026-11-24", superseded(number())),
        ("Accepted, later replaced by ADR 9.", superseded(number())),
        ("Accepted\n\n* Superseded-by: 9", superseded(number())),
        ("Superseded 2026-11-24", superseded(Vec::new())),
        ("Deprecated", superseded(Vec::new())),
        ("Accepted. Supersedes [Rejected idea](0009-b.md). See [c](0010-c.md)", supersedes(file())),
        ("Accepted\n\nsupersedes: [ADR-0009]", supersedes(number())),
        (
            "Proposed\nSupersedes ADR 9",
            RecordStatus { is_undecided: true, ..RecordStatus::default() },
        ),
        ("Partly superseded", RecordStatus::default()),
        ("Superseded in part by ADR 9", RecordStatus::default()),
        ("Accepted; partially supersedes ADR 9", RecordStatus::default()),
        ("Accepted, as Redis was rejected", RecordStatus::default()),
        (
            "Accepted\n\nThese ranges have been superseded by [b](0009-b.md)",
            RecordStatus::default(),
        ),
        ("Accepted\n\nReplaces 9 servers with one", RecordStatus::default()),
    ] {
        assert_eq!(RecordStatus::of(&format!("Status: {status}")), expected, "{status}");
    }
}

#[test]
fn other_documents_are_not_recognised() {
    for text in [
        "",
        "# Resume\n## Experience\nPlumber since 2020-01-01\n## Education\nSchool",
        "Resume - Jo Plumber\nStatus: open to work",
        "# Plan\n## Priority Notes\nFast",
        "# Plan\n## Context\nc\n## Consequences\nq",
        "# Session: 2026-11-24\n## Session Summary\n### Tasks\n- hi\n### Files Modified\n- a.rs",
        "# {short title}\n## Context\nc\n## Decision\nd",
    ] {
        assert_eq!(read(text, "notes.md"), None, "{text}");
    }
}

#[test]
fn a_doubtful_date_is_named_and_not_guessed() {
    let notes = notes(&NYGARD.replace("2026-11-24", "03/04/2026"));
    assert_eq!((notes.at, notes.doubtful_dates), (None, vec!["03/04/2026".to_owned()]));
}

#[test]
fn every_format_reads_the_same_however_it_was_saved() {
    let meaning = |text: &str| {
        let mut notes = notes(text);
        notes.entries.iter_mut().for_each(|entry| entry.source.clear());
        format!("{notes:?}").to_lowercase()
    };
    for text in [RESUME, NOTEPAD, OTHER_NOTEPAD, SESSION, NYGARD, MADR] {
        for saved in [
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n"),
            text.replace('\n', "  \n"),
            text.to_uppercase(),
            text.to_lowercase(),
            text.replace("2026-11-24", "24 Nov 2026"),
            text.replace("2026-11-24", "November 24th, 2026"),
            format!("\n\n{}\n\n\n", text.replace("\n\n", "\n \n\n\n")),
            format!("# Team notes\n\n{text}"),
            format!("Team notes\n\n{text}"),
        ] {
            assert_eq!(meaning(&saved), meaning(text), "{saved}");
        }
    }
}

proptest::proptest! {
    #[test]
    fn no_mix_of_the_formats_breaks_a_reader(picks in proptest::collection::vec((0..999usize, 0..60usize), 0..30)) {
        let all = [RESUME, NOTEPAD, OTHER_NOTEPAD, SESSION, NYGARD, MADR].join("\n");
        let lines: Vec<_> = all.lines().collect();
        let cut = |&(line, at): &(usize, usize)| {
            let mut chars: Vec<_> = lines[line % lines.len()].chars().collect();
            if at < chars.len() { chars[at] = 'İ' }
            String::from_iter(chars) + "\n"
        };
        let text: String = picks.iter().map(cut).collect();
        for entry in read(&text, "x").into_iter().flat_map(|(_, notes)| notes.entries) {
            proptest::prop_assert_eq!(entry.draft.faults(), Vec::<String>::new());
        }
    }
}
