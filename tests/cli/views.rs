//! RESUME.md and the notepad.

use std::fs;

use proptest::prelude::*;

use crate::support::{Sandbox, seeded};
use crate::sweep::BILLING;
use crate::{assert_has, assert_lacks};

fn both_views(project: &Sandbox) -> String {
    format!("{}\n{}", project.read("RESUME.md"), project.notepad())
}

fn on_a_wednesday() -> Sandbox {
    Sandbox::new().in_session("s1").at("2026-11-04T09:12:00Z")
}

#[test]
fn a_refactor_with_seven_of_twelve_files_done() {
    let project = on_a_wednesday();
    project.write("src/users.rs", "");
    project.git(&["add", "."]);
    project.git(&["commit", "-qm", "Convert users"]);
    project.write("src/orders.rs", "");
    project.sweep(
        "goal: move the handlers to async\nstate: The converted handlers pass their tests; orders.rs is half done.\n\
         completed: users.rs, auth.rs, cart.rs, tax.rs, mail.rs, search.rs, stock.rs\n\
         remaining: orders.rs, refunds.rs, admin.rs, export.rs, report.rs\n\
         next: Convert create_order in src/orders.rs:41.\nblocker: The staging signing secret\n\
         file: src/users.rs\n  status: done\n  note: async handlers\nfile: src/orders.rs\n  status: in-progress\n\
         file: /etc/app.conf\n  note: pool size",
    );
    insta::assert_snapshot!(both_views(&project));
}

#[test]
fn a_caching_choice_still_pending() {
    let project = on_a_wednesday();
    project.sweep(
        "goal: speed up the catalogue\nstate: Profiled; 80% of the time is one query.\nnext: Add the cache once it is chosen.\n\
         question: Which cache for the catalogue?\n  title: Catalogue cache\n  option: in-process LRU, per worker\n  option: Redis, shared\n\
         note: 5 tries at 2 s doubling is 62 s.\n  title: Retry budget\n  tier: scratch",
    );
    insta::assert_snapshot!(both_views(&project));
}

#[test]
fn an_early_constraint_is_still_there_after_twenty_sweeps() {
    let project = Sandbox::new();
    project
        .in_session("s0")
        .sweep("constraint: MySQL only\n  why: The host offers nothing else\n  by: person");
    for n in 1..=20 {
        let decisions = (0..12).map(|d| {
            format!(
                "decision: Choice {d} of round {n}, at some length\n  why: {}\n",
                "a reason ".repeat(9)
            )
        });
        project.in_session(&format!("s{n}")).sweep(&format!(
            "state: round {n}\nnext: round {}\n{}",
            n + 1,
            decisions.collect::<String>()
        ));
    }
    let resume = project.read("RESUME.md");
    assert!(resume.chars().count() <= 1200);
    assert_has!(
        resume,
        "- MySQL only (The host offers nothing else)",
        "of round 20",
        "more: ledger resume --full",
        "Next: round 21"
    );
    assert_has!(
        project.notepad(),
        "Constraint: MySQL only",
        "notes not shown: `ledger query` finds older"
    );
    assert_has!(project.ok(&["resume", "--full"]), "Choice 11 of round 20");
}

#[test]
fn steps_in_prose_are_not_counted() {
    let project = Sandbox::new();
    project.sweep("state: All review points are edited.\ncompleted: The flag, its docs and its tests\ncompleted: Review\nremaining: Run the tests and commit");
    assert_has!(both_views(&project), "edited. Remaining: Run", "its tests; Review");
    assert_lacks!(both_views(&project), "2 of 3");
}

#[test]
fn a_later_sweep_need_only_say_what_changed() {
    let project = Sandbox::new().in_session("s1");
    project.sweep(BILLING);
    project.in_session("s2").sweep("decision: Sign with HMAC");
    assert_has!(
        project.read("RESUME.md"),
        "move billing to webhooks",
        "Sign with HMAC",
        "Next: Finish handle_dispute"
    );
    project.sweep("state: All converted.");
    assert_has!(project.read("RESUME.md"), "move billing to webhooks", "State: All converted.\n");
    assert_lacks!(project.read("RESUME.md"), "handle_dispute");
}

#[test]
fn a_next_step_that_the_work_has_passed_says_so() {
    let project = Sandbox::new();
    project.sweep(BILLING);
    project.git(&["commit", "-q", "--allow-empty", "-m", "More"]);
    assert_has!(project.ok(&["resume"]), "billing tests. (as of 1 commit ago)");
}

#[test]
fn finished_work_is_one_line_until_new_work_begins() {
    let project = on_a_wednesday();
    project.sweep(BILLING);
    let later = project.at("2026-11-04T10:00:00Z");
    later.ok(&["resume", "--close", "merged\nto main"]);
    assert_eq!(project.read("RESUME.md"), "RESUME - CLOSED 2026-11-04: merged to main\n");
    assert_lacks!(project.notepad(), "Next action");
    later.sweep(BILLING);
    assert_has!(project.read("RESUME.md"), "CLOSED");
    later.in_session("s2").sweep("goal: taxes\nstate: begun");
    assert_has!(project.read("RESUME.md"), "RESUME - taxes");
}

#[test]
fn somebodys_own_file_is_never_touched() {
    for name in ["RESUME.md", "resume.md"] {
        let project = Sandbox::new();
        project.write(name, "# Curriculum vitae\n");
        let before = project.snapshot();
        project.ok(&["sweep", "begin"]);
        project.sweep("");
        assert_eq!(project.snapshot(), before);

        assert_has!(project.sweep(BILLING), ".claude/RESUME.md");
        assert_has!(project.read(".claude/RESUME.md"), "RESUME - move billing");
        assert_eq!(project.git(&["status", "--short"]), format!("?? {name}\n"));

        project.write(".claude/RESUME.md", "# RESUME\nanother tool's\n");
        assert_has!(project.sweep("state: on"), ".git/ledger/RESUME.md");
        assert_eq!(
            [project.read(name), project.read(".claude/RESUME.md")],
            ["# Curriculum vitae\n", "# RESUME\nanother tool's\n"]
        );
    }
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_project_is_not_written_through() {
    let project = Sandbox::new();
    let outside = project.write("../elsewhere/notes.md", "RESUME - theirs - 2026-01-01\n");
    fs::create_dir_all(project.claude_project()).unwrap();
    for link in [project.dir.join("RESUME.md"), project.claude_project().join("notepad.md")] {
        std::os::unix::fs::symlink(&outside, link).unwrap();
    }
    std::os::unix::fs::symlink(outside.parent().unwrap(), project.dir.join(".claude")).unwrap();
    let output = project.run(&["sweep", "record"], BILLING);
    assert_has!(output.stderr, "is a link out of the project");
    assert_has!(output.success(), ".git/ledger/RESUME.md");
    assert_eq!(project.read(&outside), "RESUME - theirs - 2026-01-01\n");
    assert_eq!(fs::read_dir(outside.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn a_hand_edit_is_kept_and_a_deleted_line_ends_nothing() {
    let project = Sandbox::new().in_session("s1");
    project.sweep(BILLING);
    project.write("RESUME.md", project.read("RESUME.md") + "Ask finance about the rounding\n");
    let notepad = project
        .notepad()
        .replace("## Working Notes", "Deploys happen on Tuesdays\n\n## Working Notes");
    let notepad = notepad.replace("Rejected: Redis streams\n", "").replace('\n', "\r\n");
    project.write(project.claude_project().join("notepad.md"), notepad);
    project.sweep("state: further");
    project.sweep("state: further still");
    let notepad = project.notepad();
    let (priority, working) = notepad.split_once("## Working Notes").unwrap();
    assert_has!(priority, "Deploys happen on Tuesdays", "Rejected: Redis streams");
    assert_has!(working, "Ask finance about the rounding");
    assert_eq!(project.each("text", &["query", "--limit=99"]).len(), 6);
}

#[test]
fn deleting_a_file_loses_nothing() {
    let project = on_a_wednesday();
    project.sweep(BILLING);
    let before = both_views(&project);
    fs::remove_file(project.dir.join("RESUME.md")).unwrap();
    fs::remove_dir_all(project.claude_project()).unwrap();
    assert_eq!(format!("{}\n{}", project.ok(&["resume"]), project.ok(&["notepad"])), before);
    project.sweep(BILLING);
    assert_eq!(both_views(&project), before);
}

#[test]
fn working_notes_leave_after_a_silent_day_but_questions_and_typed_notes_stay() {
    let project = Sandbox::new();
    project.in_session("s1").at("2026-11-04T09:00:00Z").sweep(BILLING);
    project.at("2026-11-04T09:00:00Z").add(&["fact", "Typed by hand"]);
    assert_has!(project.at("2026-11-05T08:00:00Z").ok(&["notepad"]), "Failed: ", "Task: ");
    let later = project.at("2026-11-05T10:00:00Z");
    assert_has!(later.ok(&["notepad"]), "Pending: ", "Typed by hand", "Event queue");
    assert_lacks!(later.ok(&["notepad"]), "Failed: ", "Task: ");
    assert_has!(later.ok(&["resume"]), "Failed: ", "Next: ");
}

#[test]
fn notes_are_cleared_and_deleted_but_not_erased() {
    let project = Sandbox::new().in_session("s1");
    project
        .sweep(&format!("{BILLING}note: 62 s\n  tier: scratch\ndecision: Event queue size is 10"));
    assert_has!(
        project.refused(&["notepad", "delete", "priority", "queue"]),
        "several",
        "ledger delete ID"
    );
    assert_has!(project.refused(&["notepad", "delete", "priority", "nope"]), "no priority note");
    project.ok(&["notepad", "delete", "Priority", "event queue"]);
    project.ok(&["notepad", "clear", "scratch"]);
    assert_lacks!(both_views(&project), "Queue events in Postgres", "62 s");
    project.ok(&["notepad", "clear", "working"]);
    let headings: Vec<_> = project
        .notepad()
        .lines()
        .filter_map(|line| Some(line.split_once("] ")?.1.to_owned()))
        .collect();
    assert_eq!(
        headings,
        [
            "Constraint: Never use floats for money",
            "Decision: Event queue size is 10",
            "Pending: Keep the polling job for a month?"
        ]
    );
    assert_has!(project.each("status", &["query", "--all"]).join(" "), "cleared", "deleted");
}

#[test]
fn a_long_note_is_stored_whole_and_shortened_in_the_view() {
    let project = Sandbox::new();
    let text = format!("{}end", "word ".repeat(200));
    assert_has!(project.sweep(&format!("note: {text}")), "stored whole");
    assert_eq!(project.each("text", &["query"]), [text]);
    assert_has!(project.notepad(), "word…\nIn full: ledger show ");
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn no_text_breaks_a_layout_or_a_character(texts in prop::collection::vec("x(👩‍👩‍👧|\n## |\nNext: |```|\u{1b}\\[2J|é| |word|語){0,90}", 12)) {
        let project = Sandbox::outside_git();
        let kinds = ["decision", "question", "constraint", "failed"].iter().cycle();
        let item = |(kind, text): (_, &String)| serde_json::json!({"kind": kind, "text": text, "why": format!("# {text}")});
        let items: Vec<_> = kinds.zip(&texts).map(item).collect();
        let document = serde_json::json!({"goal": texts[0], "state": texts[1], "next": texts[2], "items": items});
        let receipt = project.sweep(&document.to_string());
        let (resume, notepad) = (project.read("RESUME.md"), project.notepad());
        prop_assert!(resume.chars().count() <= 1200, "{resume}");
        prop_assert_eq!(resume.lines().filter(|line| line.starts_with("Next:")).count(), 1);
        prop_assert_eq!(notepad.lines().filter(|line| line.starts_with("## ") || line.starts_with("# ")).count(), 4);
        let shown = [receipt, resume, notepad, project.ok(&["sweep", "begin"]), project.ok(&["brief"])].concat();
        prop_assert!(!shown.replace("👩‍👩‍👧", "").contains(['👩', '👧', '\u{200d}', '\u{1b}']), "{shown}");
    }
}

#[test]
fn the_handoff_says_how_many_questions_it_had_no_room_for() {
    let project = Sandbox::new();
    let words = "which goes on and on ".repeat(10);
    project.sweep(&(0..9).map(|n| format!("question: Number {n}, {words}?\n")).collect::<String>());
    let handoff = project.read("RESUME.md");
    let hidden = 9 - handoff.matches("- Number").count();
    assert_has!(handoff, &format!("{hidden} more: ledger resume --full ({hidden} questions)"));
}

#[test]
fn only_a_file_that_git_holds_as_it_stands_is_called_committed() {
    let project = Sandbox::new();
    project.write(".gitignore", "*.log\nout/\n");
    for path in ["src/clean.rs", "src/edited.rs", "src/staged.rs", "out/forced.rs", "gone.rs"] {
        project.write(path, "first");
    }
    project.git(&["add", "--force", "."]);
    project.git(&["commit", "-m", "Start"]);
    project.git(&["init", "nested"]);
    for path in
        ["src/edited.rs", "src/staged.rs", "new/a.rs", "a.log", "out/deep/b.rs", "nested/c.rs"]
    {
        project.write(path, "second");
    }
    project.git(&["add", "src/staged.rs"]);
    std::fs::remove_file(project.dir.join("gone.rs")).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("src", project.dir.join("link")).unwrap();

    let committed = ["src/clean.rs", "out/forced.rs"].map(|path| (path, " (committed)"));
    let changed = ["src/edited.rs", "src/staged.rs", "new/a.rs", "gone.rs"]
        .map(|path| (path, " (not committed)"));
    let unknown = [
        "a.log",
        "out/deep/b.rs",
        "nested/c.rs",
        "link/clean.rs",
        ".git/config",
        "src",
        "never.rs",
    ]
    .map(|path| (path, ""));
    let files = [&committed[..], &changed, &unknown].concat();
    project.sweep(&files.iter().map(|(path, _)| format!("file: {path}\n")).collect::<String>());
    for (path, standing) in files {
        assert_has!(project.notepad(), &format!("- {path}{standing}\n"));
    }
}
