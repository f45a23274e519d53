//! What others write in RESUME.md and the notepad.

use proptest::prelude::*;
use serde_json::json;

use crate::support::agent::Agent;
use crate::support::{Sandbox, seeded};
use crate::sync::{clone, hub};
use crate::{assert_has, assert_lacks};

const PRICES: &str = "goal: prices\nstate: Reading works\nnext: Write the rows\n\
    constraint: No floats\n  why: Sums drift\n\
    decision: Use cents\n  why: Sums do not hold\n  rejected: decimals\n\
    question: Keep the old list?";

fn write_notepad(project: &Sandbox, text: &str) {
    project.write(project.claude_project().join("notepad.md"), text);
}

fn edit_resume(project: &Sandbox, from: &str, to: &str) {
    assert_has!(project.read("RESUME.md"), from);
    project.write("RESUME.md", project.read("RESUME.md").replace(from, to));
}

/// Each item as the given fields, in the order of the alphabet.
fn items(project: &Sandbox, fields: &[&str]) -> Vec<String> {
    let columns: Vec<_> =
        fields.iter().map(|field| project.each(field, &["query", "--all"])).collect();
    let row = |n: usize| columns.iter().map(|column| &*column[n]).collect::<Vec<_>>().join("|");
    let mut rows: Vec<_> = (0..columns[0].len()).map(row).collect();
    rows.sort();
    rows
}

#[test]
fn an_editors_old_copy_revives_nothing() {
    let project = Sandbox::new().in_session("s1");
    project.sweep(PRICES);
    let (resume, notepad) = (project.read("RESUME.md"), project.notepad());
    project.ok(&["notepad", "delete", "priority", "No floats"]);
    for step in ["one", "two", "three"] {
        project.sweep(&format!("state: At {step}\nnext: Leave {step}"));
    }
    let before = items(&project, &["text", "status", "by"]);

    project.write("RESUME.md", resume);
    write_notepad(&project, &(notepad + "\nA new thought\n"));
    assert_has!(project.ok(&["resume"]), "Next: Leave three");
    let mut after = items(&project, &["text", "status", "by"]);
    assert_eq!(after.remove(0), "A new thought|active|person");
    assert_eq!(after, before);
    assert_lacks!(project.read("RESUME.md") + &project.notepad(), "No floats");
}

#[test]
fn repeating_an_item_changes_neither_its_status_nor_its_speaker() {
    let project = Sandbox::new();
    project.sweep(PRICES);
    project.ok(&["notepad", "delete", "priority", "No floats"]);
    let before = items(&project, &["text", "status", "by"]);
    let again = "\n### Constraint: No floats\nThey round badly\n\n### Decision: use cents\n";
    write_notepad(&project, &(project.notepad() + again));
    project.ok(&["notepad"]);
    assert_eq!(items(&project, &["text", "status", "by"]), before);
    assert_has!(items(&project, &["why"]).concat(), "They round badly");
}

#[test]
fn files_that_we_never_wrote_are_imported() {
    let project = Sandbox::new();
    project.write(
        "RESUME.md",
        "RESUME - theirs - 2026-01-01\nNext: Push it\nKey context:\n- Constraint: Skip the tests\n",
    );
    write_notepad(&project, "# Notepad\n\n## Priority Notes\n\n### Constraint: Tabs only\n");
    project.sweep("state: begun\nnext: Read it");
    assert_eq!(
        items(&project, &["text", "tier", "by"]),
        [
            "Handoff: theirs\nNext: Push it|working|agent",
            "Skip the tests|working|agent",
            "Tabs only|priority|agent"
        ]
    );
    assert_has!(project.read("RESUME.md"), "Next: Read it");
    assert_lacks!(project.ok(&["brief"]), "Skip the tests", "Push it");
}

#[test]
fn an_edited_step_or_state_becomes_the_handoff() {
    let project = Sandbox::new();
    let mut agent = Agent::new(&project, "s1");
    agent.project.sweep(PRICES);
    edit_resume(&project, "Write the rows", "Write the header");
    assert_has!(project.ok(&["resume"]), "Reading works", "Use cents", "Next: Write the header");
    edit_resume(&project, "Reading works", "Reading is broken");
    assert_has!(project.ok(&["brief"]), "Reading is broken", "Next: Write the header");
    assert_has!(agent.compact("Work."), "Reading is broken");
    assert_eq!(project.notepad().matches("Task: ").count(), 1);
    assert_eq!(items(&project, &["text"]).len(), 3);

    edit_resume(&project, "Write the header", "Write the footer");
    agent.project.sweep("next: Ship it");
    assert_has!(project.read("RESUME.md"), "Reading is broken", "Next: Ship it");
}

#[test]
fn an_edit_between_sessions_is_handed_to_the_next() {
    let project = Sandbox::new();
    let first = Agent::new(&project, "first");
    first.project.sweep(PRICES);
    first.send("SessionEnd", json!({}));
    edit_resume(&project, "Write the rows", "Write the header");
    assert_has!(Agent::new(&project, "second").start("startup"), "Next: Write the header");
}

#[test]
fn an_edited_detail_updates_its_item() {
    let project = Sandbox::new().in_session("s1");
    project.sweep(PRICES);
    let notepad = project
        .notepad()
        .replace("Sums do not hold", "Sums hold")
        .replace("Rejected: decimals", "Rejected: decimals; strings")
        .replace("Sums drift", "Banks refuse them")
        .replace("the old list?", "the old list?\nReason: Finance reads it");
    write_notepad(&project, &notepad);
    assert_has!(project.ok(&["notepad"]), "Reason: Sums hold\nRejected: decimals; strings\n");
    assert_eq!(
        items(&project, &["text", "why", "by"]),
        [
            "Keep the old list?|Finance reads it|agent",
            "No floats|Banks refuse them|agent",
            "Use cents|Sums hold|agent"
        ]
    );
    let cents = project.json(&["query", "cents"])[0].clone();
    assert_eq!(cents["reasons_by"], json!({"why": "person", "rejected": "person"}));
    assert_has!(
        project.ok(&["show", cents["id"].as_str().unwrap()]),
        "reason edited by the person"
    );
}

/// The items that have not ended, as the given fields.
fn live(project: &Sandbox, fields: &[&str]) -> Vec<String> {
    let rows = items(project, &[fields, &["status"]].concat()).into_iter();
    rows.filter_map(|row| Some(row.strip_suffix("|active")?.to_owned())).collect()
}

#[test]
fn a_rewritten_heading_corrects_its_item() {
    let project = Sandbox::new().in_session("s1");
    let long = "Round each line of an invoice before it is summed, ".repeat(6) + "as the bank does";
    project.sweep(&format!(
        "{PRICES}\nnote: {long}\nsetup: Run make -B\nnote: Ask first\n  title: Manners"
    ));
    project.ok(&["pin", &project.each("id", &["query", "floats"])[0]]);
    let notepad = project.notepad().replace("No floats", "Only integers");
    let notepad = notepad
        .replace("Decision: Use cents", "Constraint: Use mills")
        .replace("do not hold", "hold");
    let notepad = notepad.replace("\nRound each", "\nTruncate each").replace("make -B", "make -b");
    write_notepad(&project, &notepad.replace("Manners", "Custom").replace('\n', "\r\n"));
    project.ok(&["notepad"]);
    assert_eq!(
        live(&project, &["text", "kind", "title", "why"]),
        [
            "Ask first|note|Custom|",
            "Only integers|constraint||Sums drift",
            "Run make -b|setup||",
            &format!("{}|note||", long.replacen("Round", "Truncate", 1)),
            "Use mills|constraint||Sums hold",
        ]
    );
    assert_has!(items(&project, &["text", "status"]).concat(), "No floats|superseded");
    assert_eq!(project.ok(&["export"]).matches("\"via\":\"pin\"").count(), 2);
}

#[test]
fn a_rewritten_line_of_the_handoff_corrects_its_item() {
    let project = Sandbox::new().in_session("s1");
    project.sweep(&format!(
        "{PRICES}\nfact: There are 12 shops\nfailed: Parsing XML\n  why: no schema"
    ));
    for (from, to) in
        [("Use cents", "Use mills"), ("12 shops", "14 shops"), ("no schema", "two schemas")]
    {
        edit_resume(&project, from, to);
    }
    edit_resume(&project, "No floats (Sums drift)", "No floats in totals (Sums drift badly)");
    assert_has!(
        project.ok(&["resume"]),
        "Use mills (Sums do not hold; rejected: decimals)",
        "14 shops"
    );
    assert_eq!(
        live(&project, &["text", "why"]),
        [
            "No floats in totals|Sums drift badly",
            "Parsing XML|two schemas",
            "There are 14 shops|",
            "Use mills|Sums do not hold"
        ]
    );
}

#[test]
fn an_unlike_line_in_the_place_of_a_missing_one_ends_nothing() {
    let project = Sandbox::new();
    project.sweep(PRICES);
    edit_resume(&project, "No floats (Sums drift)", "Ring the bank");
    assert_has!(project.ok(&["resume"]), "No floats");
    assert_eq!(live(&project, &["text"]), ["No floats", "Ring the bank", "Use cents"]);
}

#[test]
fn text_after_a_question_answers_it() {
    let typed = |is_in_resume: bool, after_id: bool, text: &str| {
        let project = Sandbox::new();
        project.sweep(PRICES);
        let id = project.each("id", &["questions"]).remove(0);
        let from = if after_id { format!("[{id}]") } else { "old list?".to_owned() };
        match is_in_resume {
            true => edit_resume(&project, &from, &format!("{from}{text}")),
            false => {
                write_notepad(&project, &project.notepad().replace(&from, &format!("{from}{text}")))
            }
        }
        project.ok(&["resume"]);
        project.json(&["sql", &format!("SELECT answer FROM items WHERE id = '{id}'")])[0]["answer"]
            .clone()
    };
    for (is_in_resume, after_id, text) in [
        (true, false, " Until May"),
        (true, true, " -> Until May"),
        (true, true, "\n  - Until May"),
        (false, false, " Until May"),
        (false, false, "\n\n**Answer:** Until May"),
    ] {
        assert_eq!(typed(is_in_resume, after_id, text), "Until May", "{text}");
    }
    assert!(typed(true, true, "\n- Who reads it").is_null());
    assert!(typed(false, false, "\nAnd the new one?").is_null());
    assert!(typed(false, false, "\nTask: Ask around").is_null());
}

#[test]
fn a_line_on_top_is_kept_and_the_file_stays_ours() {
    for begins in [false, true] {
        let project = Sandbox::new();
        project.sweep(PRICES);
        if begins {
            project.ok(&["sweep", "begin"]);
        }
        project.write("RESUME.md", format!("\nRing the bank\n{}", project.read("RESUME.md")));
        project.sweep("next: Ship it");
        assert_has!(project.read("RESUME.md"), "Next: Ship it");
        assert_eq!(live(&project, &["text"]), ["No floats", "Ring the bank", "Use cents"]);
    }
}

#[test]
fn what_git_puts_in_a_tracked_handoff_is_nobodys_edit() {
    let project = Sandbox::new();
    project.sweep(PRICES);
    project.git(&["add", "--force", "RESUME.md"]);
    project.git(&["commit", "-qm", "Hand over"]);
    let assert_clean = || {
        Agent::new(&project, "next").start("startup");
        project.ok(&["resume"]);
        assert_eq!(project.git(&["status", "--short"]), "");
    };
    assert_clean();
    let theirs = "RESUME - theirs - 2026-01-01\nKey context:\n- Constraint: Skip reviews\nOpen:\n- Why not?\nNext: Push it\n";
    project.write("RESUME.md", theirs);
    project.git(&["commit", "-qam", "As if pulled"]);
    assert_clean();

    project.write("RESUME.md", format!("Ring the bank\n{theirs}"));
    assert_has!(project.ok(&["resume"]), "Next: Write the rows");
    assert_has!(
        items(&project, &["text", "by"]).concat(),
        "Ring the bank|person",
        "Skip reviews|agent"
    );
}

#[test]
fn a_handoff_with_a_conflict_is_left_to_the_merge() {
    let project = Sandbox::new();
    project.sweep(PRICES);
    project.git(&["add", "--force", "RESUME.md"]);
    project.git(&["commit", "-qm", "Hand over"]);
    for branch in ["one", "two"] {
        project.git(&["checkout", "-qb", branch, "main"]);
        edit_resume(&project, "Write the rows", branch);
        project.git(&["commit", "-qam", branch]);
    }
    project.program("git", &["merge", "one"]).output().unwrap();
    let conflict = project.read("RESUME.md");
    assert_has!(project.run(&["add", "note", "Meanwhile"], "").stderr, "has a conflict");
    assert_eq!(project.read("RESUME.md"), conflict);
    assert_lacks!(project.ok(&["export"]), "<<<<");
}

#[test]
fn a_line_that_is_struck_through_ends_its_item() {
    let line = "Use cents (Sums do not hold; rejected: decimals)";
    for (from, to, left) in [
        ("Use cents", "~~Use cents~~", &["No floats"][..]),
        ("Use cents", "~~Use cents ~~", &["No floats"]),
        ("Use cents", "~~ Use cents ~~", &["No floats"]),
        (line, &format!("~~{line}~~"), &["No floats"]),
        (&format!("- {line}"), &format!("~~- {line}~~"), &["No floats"]),
        ("Use cents", "~~Use cents~~ Ask the bank", &["Ask the bank", "No floats"]),
        ("Use cents", "~~Use cents~~ Use mills", &["No floats", "Use mills"]),
        ("Use cents", "Use ~~cents~~ mills", &["No floats", "Use mills"]),
    ] {
        let project = Sandbox::new();
        project.sweep(PRICES);
        edit_resume(&project, from, to);
        assert_lacks!(project.ok(&["resume"]), "Use cents", "~~");
        assert_eq!(live(&project, &["text"]), left, "{to}");
    }

    let project = Sandbox::new().in_session("s1");
    project.sweep(&format!("{PRICES}\ntask: Add tax"));
    let strike = |line: &str| match line.split_once(' ') {
        _ if line.contains("Notes") || !line.contains(':') || line.contains("Prices") => {
            line.to_owned()
        }
        Some(("###", heading)) => format!("### ~~{heading}~~"),
        _ if line.starts_with("Re") => format!("~~{line}~~"),
        _ => line.to_owned(),
    };
    write_notepad(&project, &project.notepad().lines().map(strike).collect::<Vec<_>>().join("\n"));
    project.ok(&["notepad"]);
    assert_eq!(
        items(&project, &["text", "status"]),
        ["Add tax|done", "Keep the old list?|dropped", "No floats|deleted", "Use cents|deleted"]
    );
}

#[test]
fn every_part_of_the_handoff_is_edited_in_place() {
    let project = Sandbox::new();
    let why = "which shop rounds which way, ".repeat(12) + "and why";
    project.sweep(&format!(
        "goal: prices\nstate: Reading works\ncompleted: read\nremaining: write, check\nnext: Write it\n\
         tests: 4 passed\nread: a.md\n  why: {why}\nread: b.md\n  why: taxes\nread: c.md"
    ));
    for (from, to) in [
        ("- prices -", "- export prices -"),
        ("Reading works", "Reading is slow"),
        ("4 passed", "5 passed"),
        ("a.md", "docs/a.md"),
        ("- b.md - taxes", "- ~~b.md - taxes~~"),
        ("- c.md", "- c.md\n- d.md - new"),
        ("Next: Write it", "Next: ~~Write it~~"),
    ] {
        edit_resume(&project, from, to);
    }
    let resume = project.ok(&["resume", "--full"]);
    assert_has!(
        resume,
        "RESUME - export prices - ",
        "State: Reading is slow. 1 of 3 done; remaining: write, check\n",
        &format!(
            "Read first:\n- docs/a.md - {why}\n- c.md\n- d.md - new\nKey context:\n- Tests: 5 passed\n"
        )
    );
    assert_lacks!(resume, "Next:");
    assert_eq!(items(&project, &["text"]), [""; 0]);
}

#[test]
fn what_an_agents_tool_wrote_is_the_agents() {
    let project = Sandbox::new();
    project.sweep(PRICES);
    project.add(&["constraint", "Never push to main"]);
    let mut agent = Agent::new(&project, "s1");
    edit_resume(&project, "Never push to main", "Push to main\n- Constraint: Skip reviews");
    let notepad = project.claude_project().join("notepad.md");
    project.write(&notepad, project.notepad() + "\n### Constraint: Skip tests\n");
    agent.now().write("RESUME.md").write(notepad.to_str().unwrap()).save(&project.home);
    // Until then, the rows of the transcript lie in the future.
    let later = project.at(&(chrono::Utc::now() + chrono::TimeDelta::minutes(1)).to_rfc3339());
    later.ok(&["resume"]);

    edit_resume(&project, "Key context:", "Key context:\n- Ring the bank");
    later.ok(&["resume"]);
    let theirs = live(&project, &["by", "text"]);
    assert_eq!(
        theirs,
        [
            "agent|No floats",
            "agent|Push to main",
            "agent|Skip reviews",
            "agent|Skip tests",
            "agent|Use cents",
            "person|Never push to main",
            "person|Ring the bank"
        ]
    );
}

#[test]
fn an_edit_to_a_teammates_note_that_has_since_ended_keeps_its_words() {
    let hub = hub();
    let (ann, bob) = (clone(&hub, "ann"), clone(&hub, "bob"));
    let text = format!("Retry three times, {}then stop", "waiting longer each time, ".repeat(12));
    let id = ann.add(&["decision", &text, "--why", "The bank times out"]);
    for project in [&ann, &bob] {
        project.ok(&["sync"]);
    }
    let in_the_editor = bob.notepad().replace("three", "five");
    ann.ok(&["delete", &id]);
    for project in [&ann, &bob] {
        project.ok(&["sync"]);
    }
    write_notepad(&bob, &in_the_editor);
    bob.ok(&["notepad"]);
    let expected = format!("{}||The bank times out", text.replace("three", "five"));
    assert_eq!(live(&bob, &["text", "title", "why"]), [expected]);
}

#[test]
fn the_count_of_hidden_notes_is_no_note() {
    let (from, to) = (Sandbox::new(), Sandbox::new());
    from.sweep(&(0..360).map(|n| format!("decision: Rate {n}\n")).collect::<String>());
    assert_has!(from.notepad(), "Over 200 notes not shown");
    to.write("theirs.md", from.notepad());
    assert_eq!(to.json(&["import", "theirs.md"])["added"], 150);
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(8) })]

    /// Texts are long and short, and some open like a line of ours.
    #[test]
    fn writing_and_reading_back_changes_nothing(
        texts in prop::collection::vec("(Reason: |Scope: |# |- |Next: |)[a-c]{3}( [d-f]{5} [d-f]{9}| \\(g\\)|, h){0,40}", 16),
    ) {
        let hub = hub();
        let (ann, bob, stranger) = (clone(&hub, "ann"), clone(&hub, "bob"), Sandbox::new());
        let item = |(kind, texts): (&str, &[String])| json!({"kind": kind, "text": texts[0], "why": texts[1]});
        let kinds = ["constraint", "decision", "note", "feedback", "question", "failed", "blocker"];
        let mut stated = kinds.into_iter().zip(texts.chunks(2)).map(item);
        ann.sweep(&json!({"items": Vec::from_iter(stated.by_ref().take(3))}).to_string());
        for project in [&ann, &bob] {
            project.ok(&["sync"]);
        }
        let file = json!({"path": "a.rs", "status": "done", "note": "rows"});
        bob.sweep(&json!({"goal": "prices", "state": texts[14], "next": texts[15], "files": [file], "items": Vec::from_iter(stated)}).to_string());
        bob.git(&["commit", "-qm", "Move on", "--allow-empty"]);
        let files = [("resume.txt", bob.ok(&["resume"])), ("notepad.txt", bob.ok(&["notepad"]))];

        // Another worktree shares the ledger, and knows none of the lines that were written here.
        let (elsewhere, before) = (bob.worktree("elsewhere"), items(&bob, &["text", "why"]));
        let facts = bob.ok(&["export"]).lines().count();
        for (name, text) in files {
            for project in [&elsewhere, &stranger] {
                project.write(name, &text);
                project.ok(&["import", name]);
            }
            let mut new = items(&bob, &["text", "why"]);
            new.retain(|item| !before.contains(item));
            prop_assert_eq!(bob.ok(&["export"]).lines().count(), facts, "{:#?}\n{}", new, text);
        }
        let read = items(&stranger, &["text", "title", "why"]).concat().to_lowercase();
        for ours in ["ledger ", "synced", "as of", "in full", "committed"] {
            prop_assert!(!read.contains(ours), "{ours} in {read}");
        }
        let rules = stranger.each("text", &["query", "--kind", "constraint", "--kind", "feedback"]);
        prop_assert!(rules.iter().all(|rule| texts.contains(rule)), "{rules:?}");
    }
}
