//! Importing notes.

use serde_json::Value;

use crate::support::Sandbox;
use crate::{assert_has, assert_lacks};

const NOTEPAD: &str = "# Notepad\n## Priority Notes\n### [2026-03-02 09:12] Constraint: MySQL only\n\
    The host has nothing else.\n## Working Notes\n### Pending: Keep the old list?\n## Scratch\n";

const SESSION: &str = "# Session: 2026-03-02\n**Project:** project\n\
    ## What We Are Building\nA price export.\n\
    ## What Did NOT Work (and why)\n- **Floats** — failed because: sums drift\n\
    ## Blockers & Open Questions\n- The tax table is missing\n\
    ## Exact Next Step\nWrite the header.\n";

fn record(title: &str, status: &str) -> String {
    format!(
        "# {title}\nDate: 2026-03-02\n## Status\n{status}\n## Context\nPrices.\n## Decision\nWe do it.\n"
    )
}

fn everything(sandbox: &Sandbox) -> Vec<Value> {
    let mut items = sandbox.json(&["query", "--all", "--limit=1000"]).as_array().unwrap().clone();
    items.sort_by_key(|item| item["text"].to_string());
    items
}

fn find(sandbox: &Sandbox, text: &str) -> Value {
    everything(sandbox).into_iter().find(|item| item["text"] == text).expect(text)
}

fn facts(sandbox: &Sandbox) -> u32 {
    let database = rusqlite::Connection::open(sandbox.database()).unwrap();
    database.query_row("SELECT count(*) FROM fact", [], |row| row.get(0)).unwrap()
}

#[test]
fn a_notepad_keeps_its_kinds_tiers_and_times() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", NOTEPAD);
    assert_has!(
        sandbox.ok(&["import", "notes.txt"]),
        "notes.txt: notepad, 1 constraint, 1 question (2 new)"
    );
    assert_has!(
        sandbox.notepad(),
        "[2026-03-02 09:12] Constraint: MySQL only\nThe host has nothing else."
    );
    assert_eq!(sandbox.each("text", &["questions"]), ["Keep the old list?"]);
}

#[test]
fn importing_again_adds_nothing_and_revives_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("old/notepad.md", NOTEPAD);
    sandbox.write("old/2026-03-02-prices-session.tmp", SESSION);
    sandbox.write(
        "old/RESUME.md",
        "RESUME - prices - 2026-03-01\nState: begun\nOpen: Which currency?\n",
    );
    sandbox.write("old/1-floats.md", record("1. Use floats", "Superseded by ADR 2"));
    sandbox.write("old/2-cents.md", record("2. Use cents", "Accepted"));
    sandbox.in_session("first").ok(&["import", "old"]);
    for text in ["MySQL only", "ADR 2: Use cents"] {
        sandbox.ok(&["delete", find(&sandbox, text)["id"].as_str().unwrap()]);
    }
    let before = facts(&sandbox);

    sandbox.git(&["switch", "-q", "-c", "other"]);
    let later = sandbox.in_session("second").at("2030-01-01T00:00:00Z").in_dir("old");
    assert_has!(later.ok(&["import", "."]), "Nothing new");
    assert_eq!(facts(&sandbox), before);
    assert_eq!(find(&sandbox, "MySQL only")["status"], "deleted");
}

#[test]
fn our_own_files_add_nothing_even_when_they_are_old_and_shortened() {
    let sandbox = Sandbox::new().in_session("s");
    let long = "every shop keeps its own list of prices and ".repeat(9);
    sandbox.sweep(&format!(
        "goal: prices\nstate: {long}half done\nremaining: export\nnext: Write it.\ntests: 4 passed\n\
         read: docs/a.md\n  why: rules\nfile: src/a.rs\n  status: broken\n  note: no | header\n\
         decision: Round to even\n  title: Rounding\n  rejected: up\n\
         decision: {long}so on\n  why: {long}\nfeedback: Ask first\n  scope: src/tax\n\
         failed: Floats\n  why: sums drift — badly\nworked: CSV\n  evidence: 40 rows\n\
         question: Keep it?\n  option: yes\n  option: no\nfact: # of shops is 12\ntask: Tax\n"
    ));
    let saved = sandbox.json(&["session", "save", "some topic"]);
    let before = facts(&sandbox);
    let notepad = sandbox.write("old/notepad.md", sandbox.notepad());
    sandbox.write("old/RESUME.md", sandbox.read("RESUME.md"));
    let files = ["RESUME.md", notepad.to_str().unwrap(), saved["path"].as_str().unwrap()];
    assert_has!(sandbox.ok(&[&["import"], &files[..]].concat()), "Nothing new");
    assert_eq!(facts(&sandbox), before);

    // Another worktree has no memory of the lines that were written in this one.
    let elsewhere = sandbox.worktree("elsewhere");
    assert_has!(elsewhere.ok(&["import", "../project/old/RESUME.md", files[2]]), "Nothing new");
    assert_has!(elsewhere.ok(&["import", files[1]]), "Nothing new");
}

#[test]
fn a_second_account_of_an_item_is_added_to_the_first() {
    let sandbox = Sandbox::new();
    sandbox.add(&["failed", "Floats", "--why", "0.1 is inexact", "--tier", "priority"]);
    sandbox.write("session", SESSION);
    sandbox.ok(&["import", "session"]);
    let item = find(&sandbox, "Floats");
    assert_eq!(
        (&item["why"], &item["tier"]),
        (&"0.1 is inexact\nsums drift".into(), &"priority".into())
    );
}

#[test]
fn the_newest_handoff_is_taken_up_only_where_there_is_none() {
    let sandbox = Sandbox::new();
    sandbox.write("a", SESSION);
    sandbox.write(
        "b",
        SESSION.replace("03-02", "01-05").replace("header", "plan").replace("tax", "old"),
    );
    sandbox.ok(&["import", "a", "b"]);
    assert_has!(
        sandbox.read("RESUME.md"),
        "2026-03-02",
        "Next: Write the header.",
        "tax table",
        "Floats"
    );
    assert_lacks!(sandbox.read("RESUME.md"), "old table");

    sandbox.write("c", SESSION.replace("03-02", "04-01").replace("header", "footer"));
    sandbox.ok(&["import", "c"]);
    assert_has!(sandbox.read("RESUME.md"), "Next: Write the header.");
    assert_has!(sandbox.ok(&["query", "footer"]), "A price export");
}

#[test]
fn records_are_linked_in_any_order() {
    let files = [
        ("adr/0001-store.md", record("1. Store prices", "Accepted")),
        (
            "adr/0002-store.md",
            record("2. Store prices", "Supersedes ADR-0001\n\nSuperseded by [3](0003-cents.md)"),
        ),
        ("adr/0003-cents.md", record("3. Use cents", "✅ Accepted")),
    ];
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let sandbox = Sandbox::new();
        for (path, text) in order.map(|index| &files[index]) {
            sandbox.write(path, text);
            sandbox.ok(&["import", path]);
        }
        let items = everything(&sandbox);
        let statuses: Vec<_> = items.iter().map(|item| &item["status"]).collect();
        assert_eq!(statuses, ["superseded", "superseded", "active"], "{order:?}");
        assert_eq!(items[1]["supersedes"][0], items[0]["id"], "{order:?}");
        assert_eq!(items[2]["supersedes"][0], items[1]["id"], "{order:?}");
        assert_eq!(items[0]["at"], "2026-03-02T12:00:00.000Z");
    }
}

#[test]
fn records_are_found_but_stay_out_of_the_views() {
    let sandbox = Sandbox::new();
    sandbox.sweep("goal: prices\nstate: begun\ndecision: Ship on Monday");
    sandbox.write("docs/adr/1.md", record("1. Use cents", "Accepted"));
    sandbox.write("docs/adr/2.md", record("2. Use floats", "Rejected\n\nSupersedes ADR 1"));
    sandbox.write("tax/docs/adr/1.md", record("1. Use cents", "Deprecated"));
    sandbox.write("docs/adr/README.md", "# Our decisions");
    assert_has!(sandbox.ok(&["import", "."]), "Skipped: docs/adr/README.md is in no known format");
    assert_eq!(sandbox.each("text", &["query", "cents", "floats"]), ["ADR 1: Use cents"]);
    let views = [
        sandbox.notepad(),
        sandbox.ok(&["resume", "--full"]),
        sandbox.ok(&["brief"]),
        sandbox.ok(&["session", "save"]),
    ];
    assert_lacks!(views.concat(), "ADR");
}

#[test]
fn an_edited_record_updates_its_item() {
    let sandbox = Sandbox::new();
    for status in ["Proposed", "Rejected"] {
        sandbox.write("1.md", record("1. Use floats", status));
        sandbox.ok(&["import", "1.md"]);
    }
    let items = everything(&sandbox);
    assert_eq!((items.len(), &items[0]["status"]), (1, &"deleted".into()));
    assert_has!(items[0]["why"], "Status: Rejected");
}

#[test]
fn a_dry_run_or_a_refusal_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("notepad.md", NOTEPAD);
    sandbox.write("cv.md", "# Resume\n## Experience\nPlumbing");
    sandbox.write("2026-03-02-abcdefgh-session.tmp", "# Session\n## Session Summary\n- hi");
    sandbox.write("latin.md", b"caf\xe9");
    sandbox.write("huge.md", format!("{NOTEPAD}{}", "word ".repeat(30_000)));
    let before = sandbox.snapshot();
    assert_has!(sandbox.ok(&["import", "notepad.md", "--dry-run"]), "Would import 1 file: 2 new");
    for (file, fault) in [
        ("cv.md", "a decision record (Nygard or MADR)"),
        ("2026-03-02-abcdefgh-session.tmp", "nothing worth importing"),
        ("latin.md", "not UTF-8"),
        ("huge.md", "over the limit"),
        ("missing.md", "cannot read"),
        (".git/refs", "holds nothing to import"),
    ] {
        assert_has!(sandbox.refused(&["import", "notepad.md", file]), fault);
    }
    assert_eq!(sandbox.snapshot(), before);

    sandbox.add(&["note", "There is a ledger now"]);
    assert_eq!(sandbox.json(&["import", "notepad.md", "--dry-run"])["added"], 2);
    assert_eq!(everything(&sandbox).len(), 1);
}

#[test]
fn a_doubtful_date_is_named_and_another_projects_session_is_skipped() {
    let sandbox = Sandbox::new();
    sandbox
        .write("old/1.md", record("1. Use cents", "Accepted").replace("2026-03-02", "03/02/2026"));
    sandbox.write("old/2026-03-02-abcdefgh-session.tmp", SESSION.replace("** project", "** shop"));
    let output = sandbox.run(&["import", "old"], "");
    assert_has!(output.stderr, "old/1.md: the date 03/02/2026 was not used");
    assert_has!(output.success(), "is from shop", "Imported 1 file");
}

#[test]
fn hand_edits_become_items_of_their_kind_and_tier() {
    let sandbox = Sandbox::new();
    sandbox.sweep("goal: prices\nstate: begun\nnext: Write it.\ndecision: Use cents\n  why: Sums hold\nquestion: Keep it?");
    let notepad = sandbox.notepad().replace(
        "\n## Working Notes",
        "Reason: Banks do too\n\n### Constraint: No new crates\nReason: Sums hold\n\n\
         ## Working Notes\n\n- Blocked: no tax table\n- ring the bank\n<!-- on Monday -->",
    );
    sandbox.write(sandbox.claude_project().join("notepad.md"), notepad.replace('\n', "\r\n"));
    let resume =
        sandbox.read("RESUME.md").replace("Next: Write it.", "- Which currency?\nNext: Test it.");
    sandbox.write("RESUME.md", resume);
    sandbox.add(&["note", "Rewrite the files"]);

    for (text, kind, tier) in [
        ("No new crates", "constraint", "priority"),
        ("no tax table", "blocker", "working"),
        ("ring the bank", "note", "working"),
        ("<!-- on Monday -->", "note", "working"),
        ("Which currency?", "question", "working"),
    ] {
        let item = find(&sandbox, text);
        assert_eq!([&item["kind"], &item["tier"], &item["by"]], [kind, tier, "person"], "{text}");
    }
    assert_eq!(find(&sandbox, "No new crates")["why"], "Sums hold");
    assert_eq!(find(&sandbox, "Use cents")["why"], "Sums hold\n\nBanks do too");
    sandbox.add(&["note", "And again"]);
    assert_eq!(everything(&sandbox).len(), 9);
}

#[test]
fn importing_the_handoff_in_place_keeps_each_line_once() {
    let sandbox = Sandbox::new();
    sandbox.write("RESUME.md", "RESUME - prices - 2 March 2026\nState: begun,\nand slow\nKey context: Cents only\nOpen: Which currency?\nNext: write it\n");
    sandbox.ok(&["import", "RESUME.md"]);
    let texts: Vec<_> = everything(&sandbox).iter().map(|item| item["text"].clone()).collect();
    assert_eq!(
        texts,
        [
            "Cents only",
            "Handoff: prices\nState: begun,\nand slow\nNext: write it",
            "Which currency?"
        ]
    );
}

#[test]
fn an_export_is_known_by_its_content_also_from_a_pipe() {
    let (from, to, piped) = (Sandbox::new(), Sandbox::new(), Sandbox::new());
    from.add(&["decision", "Use cents", "--why", "Sums hold"]);
    let export = from.ok(&["export"]);
    to.write("notes.md", format!("\u{feff}\n{export}"));
    assert_has!(to.ok(&["import", "notes.md"]), "notes.md: export (2 new)");
    assert_eq!(everything(&to), everything(&from));
    if cfg!(unix) {
        piped.run(&["import", "/dev/stdin"], export).success();
        assert_eq!(everything(&piped), everything(&from));
    }
}

#[test]
fn a_record_says_that_it_is_superseded_in_many_places() {
    let read = |top: &str| {
        let sandbox = Sandbox::outside_git();
        sandbox.write("1.md", format!("{top}\n\n## Context\nPrices.\n## Decision\nWe do it.\n"));
        sandbox.ok(&["import", "1.md"]);
        find(&sandbox, "ADR 1: Use floats")["status"].clone()
    };
    for top in [
        "# 1. Use floats (superseded by ADR 2)",
        "# [DEPRECATED] Use floats",
        "# Superseded: Use floats",
        "# Use floats - Superseded",
        "# ~~Use floats~~ Superseded",
        "# Use floats\n<p class=\"warning\">This ADR is no longer valid; superseded by ADR 2.</p>",
        "# Use floats\n![Status](https://example.com/badge/status-superseded-red)",
        "# Use floats\n## Status\nAccepted on 2 March 2026. Superseded in May.",
        "# Use floats\n**Date**: 2026-03-02 **Status**: Superseded",
        "# Use floats\n> [!WARNING]\n> This decision has been superseded by [cents](2.md).",
        "# Use floats\n!!! warning \"Deprecated\"",
        "# Use floats\n**Superseded** on 2026-03-02\n## Status\nAccepted",
        "# Use floats\n## Status\nAccepted → Superseded",
        "# Use floats\n## Superseded by\nThe one about cents",
        "# Use floats\n**Date:** 2026-03-02 | **Status:** Deprecated | **Owner:** Billing",
        "---\ntitle: Use floats\nstatus: accepted\nsuperseded_by: 2\n---",
        "# Use floats\n## Later\nThis ADR was replaced by the one about cents.",
    ] {
        assert_eq!(read(top), "superseded", "{top}");
    }
    for top in [
        "# Use floats\nStatus: Accepted\nSuperseded by: N/A",
        "# Use floats\nStatus: Accepted\n## Superseded by\nNone",
        "---\ntitle: Use floats\nsuperseded_by:\ndeprecated: false\n---",
        "# Use floats\n> The old library is deprecated.",
        "# Use floats\n## Status\nAccepted (partly superseded)",
        "# Use floats\n## Later\nThis decision will be superseded by one about cents.",
        "# Use floats\n## Deprecated calls\nThere are two.",
    ] {
        assert_eq!(read(top), "active", "{top}");
    }
    let sandbox = Sandbox::outside_git();
    let title = "ADR 1: Drop the first (deprecated) format";
    sandbox.write("1.md", record(title, "Accepted") + "## Deprecated\n- the old flag\n");
    sandbox.ok(&["import", "1.md"]);
    assert_eq!(find(&sandbox, title)["status"], "active");
}

#[test]
fn several_records_in_one_file_are_read_and_linked() {
    let records =
        [record("ADR 1: Use floats", "Accepted"), record("ADR 2: Use cents", "Supersedes ADR 1")];
    let short = "# Decisions\n\n## ADR-001: Use floats\n- **Status:** Superseded by ADR-002\n- **Decision:** Floats.\n\n\
        ## ADR-002: Use cents\n- **Status:** Accepted\n- **Decision:** Cents.\n";
    let nested =
        format!("# Our log\nAsk before adding one.\n{}", records.concat().replace("# ", "## "));
    for (text, count) in
        [(&*records.concat(), 2), (short, 2), (&*short.replace('\n', "\r\n"), 2), (&*nested, 3)]
    {
        let sandbox = Sandbox::outside_git();
        sandbox.write("0007-log.md", text);
        assert_eq!(sandbox.json(&["import", "0007-log.md"])["added"], count, "{text}");
        assert_eq!(sandbox.json(&["import", "0007-log.md"])["known"], count, "{text}");
        let (old, new) = (find(&sandbox, "ADR 1: Use floats"), find(&sandbox, "ADR 2: Use cents"));
        assert_eq!([&old["status"], &new["status"]], ["superseded", "active"], "{text}");
        assert_eq!(new["supersedes"][0], old["id"], "{text}");
    }
}

#[test]
fn only_an_accepted_record_is_the_persons_live_decision() {
    let sandbox = Sandbox::outside_git();
    let table = [
        ("Accepted", "active", "person"),
        ("2026-03-02: ✅ Implemented", "active", "person"),
        ("Proposed\n\nAccepted on 2026-03-02", "active", "person"),
        ("Aceito", "active", "person"),
        ("Proposed", "active", "agent"),
        ("Under review", "active", "agent"),
        ("Substituído por ADR 99", "superseded", "person"),
        ("Zastąpiony przez [ADR 99](99.md)", "cleared", "agent"),
        ("廃止", "cleared", "agent"),
        ("Aceito, depois revogado", "cleared", "agent"),
        ("No longer valid", "cleared", "agent"),
        ("Korvattu\n\nSupersedes ADR 1", "cleared", "agent"),
    ];
    for (number, (status, ..)) in (1..).zip(table) {
        sandbox.write(format!("adr/{number}.md"), record(&format!("{number}. Use it"), status));
    }
    assert_has!(sandbox.ok(&["import", "adr"]), "Not active, as the status \"廃止\" is unknown");
    for (number, (written, status, by)) in (1..).zip(table) {
        let item = find(&sandbox, &format!("ADR {number}: Use it"));
        assert_eq!([&item["status"], &item["by"]], [status, by], "{written}");
    }
    for (written, status) in [("Poistettu", "cleared"), ("Accepted again", "active")] {
        sandbox.write("adr/1.md", record("1. Use it", written));
        sandbox.ok(&["import", "adr/1.md"]);
        assert_eq!(find(&sandbox, "ADR 1: Use it")["status"], status);
    }
}

#[test]
fn a_rule_that_is_cut_short_never_binds() {
    let (from, to, heir) = (Sandbox::new(), Sandbox::new(), Sandbox::new());
    let rule = format!("Drop the tables {}but never live", "once they are checked, ".repeat(12));
    from.add(&["constraint", &rule]);
    to.write("theirs.md", from.notepad());
    assert_has!(to.ok(&["import", "theirs.md"]), "Left out, as it is cut short: Drop the tables");
    assert!(everything(&to).is_empty());

    // A notepad that is about to be replaced may be the only copy.
    heir.write(heir.claude_project().join("notepad.md"), from.notepad());
    heir.add(&["decision", "Use cents"]);
    let kept = &everything(&heir)[0];
    assert_eq!([&kept["kind"], &kept["tier"]], ["note", "working"]);
}

#[test]
fn what_a_file_strikes_through_is_not_imported() {
    let sandbox = Sandbox::new();
    let struck = "### ~~[2026-03-02 09:12] Decision: Use floats~~\nReason: Easy\n## Working Notes\n\
        - ~~Ring the bank~~\n- Failed: ~~XML~~ (no schema)\n- It takes ~5 s, or ~9 s cold\n";
    sandbox.write("notes.md", format!("# Notepad\n## Priority Notes\n{struck}"));
    sandbox.ok(&["import", "notes.md"]);
    assert_eq!(sandbox.each("text", &["query", "--all"]), ["It takes ~5 s, or ~9 s cold"]);
}
