//! What others write in RESUME.md and the notepad.

use crate::support::Sandbox;
use crate::support::agent::Agent;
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
    first.send("SessionEnd", serde_json::json!({}));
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
}
