//! Session files.

use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::json;

use crate::support::transcript::Transcript;
use crate::support::{Sandbox, seeded, slashed};
use crate::{assert_has, assert_lacks};

const HEADINGS: &str = "What We Are Building|What WORKED|What Did NOT Work|What Has NOT Been Tried Yet|\
    Current State of Files|Decisions Made|Blockers and Open Questions|Exact Next Step";

const SWEEP: &str = "goal: export prices\nstate: Reading works.\nnext: Finish write_row.\n\
    file: src/out.rs\n  status: in-progress\n  note: no header\n\
    decision: Use cents\n  why: Sums hold\n  rejected: floats\nconstraint: MySQL only\n\
    failed: XML\n  why: parse error at 1:4\nworked: CSV\n  evidence: 40 rows match\n\
    question: Keep the old list?\n  option: yes\n  option: no\nsetup: Needs SHOP_URL\nfact: There are 12 shops";

fn save(sandbox: &Sandbox, topic: &str) -> String {
    sandbox.json(&["session", "save", topic])["path"].as_str().unwrap().to_owned()
}

fn count_lines(sandbox: &Sandbox, pattern: &str, path: &str) -> usize {
    let pattern = regex::bytes::RegexBuilder::new(pattern).unicode(false).build().unwrap();
    sandbox.read(path).split('\n').filter(|line| pattern.is_match(line.as_bytes())).count()
}

#[test]
fn a_saved_file_shows_this_session() {
    let sandbox = Sandbox::outside_git().at("2026-03-02T09:00:00Z");
    sandbox
        .in_session("parallel")
        .sweep("state: elsewhere\nworked: Another thing\n  evidence: seen");
    let sandbox = sandbox.in_session("s");
    sandbox.sweep(SWEEP);
    let printed = sandbox.ok(&["session", "save", "Price", "list!"]);
    let homes = [sandbox.given_home(), sandbox.home.to_str().unwrap()];
    let printed = slashed(printed.replace(homes[0], "~").replace(homes[1], "~"));
    insta::assert_snapshot!(printed);
}

#[test]
fn with_no_ledger_every_section_is_there_and_empty() {
    let sandbox = Sandbox::outside_git().at("2026-03-02T09:00:00Z");
    let path = save(&sandbox, "缓存");
    assert!(
        slashed(&path).ends_with(".claude/sessions/2026-03-02-at-090000-session.tmp"),
        "{path}"
    );
    assert_eq!(count_lines(&sandbox, "^Nothing yet$", &path), 8);
    assert!(!sandbox.dir.join(".ledger").exists());
}

#[test]
fn saves_at_one_instant_each_get_a_file() {
    let sandbox = Sandbox::new().at("2026-03-02T09:00:00Z");
    let paths: BTreeSet<_> = std::thread::scope(|scope| {
        let saves: Vec<_> = (0..8).map(|_| scope.spawn(|| save(&sandbox, "same topic"))).collect();
        saves.into_iter().map(|save| save.join().unwrap()).collect()
    });
    assert_eq!(paths.len(), 8);
    assert_eq!(BTreeSet::from_iter(sandbox.each("path", &["session", "list"])), paths);
}

#[test]
fn show_gives_this_projects_latest_with_what_changed_since() {
    let sandbox = Sandbox::new();
    assert_has!(sandbox.ok(&["session", "show"]), "/save-session");
    save(&sandbox.at("2026-03-01T09:00:00Z"), "first thoughts");
    let draft = std::fs::File::create(sandbox.dir.join("draft.rs")).unwrap();
    draft.set_modified(std::time::UNIX_EPOCH).unwrap();
    let latest = save(&sandbox.at("2026-03-02T09:00:00Z"), "second thoughts");
    assert_has!(sandbox.read(&latest), "?? draft.rs", " Start");
    let other = sandbox.in_dir("../other/project");
    save(&other.at("2026-03-03T09:00:00Z"), "other project");

    let sandbox = sandbox.at("2026-03-05T10:00:00Z");
    assert_has!(sandbox.ok(&["session", "show"]), "3 days ago; nothing has changed in git");
    sandbox.git(&["switch", "-q", "-c", "topic"]);
    sandbox.write("new.rs", "");
    sandbox.git(&["add", "new.rs"]);
    sandbox.git(&["commit", "-q", "-m", "More"]);
    let shown = sandbox.ok(&["session", "show"]);
    assert_has!(
        shown,
        "second thoughts",
        "on the branch main; 1 commit and 1 file changed",
        "Changed: new.rs"
    );

    assert_lacks!(sandbox.ok(&["session", "list"]), "other-project");
    assert_eq!(sandbox.worktree("side").each("path", &["session", "list"]).len(), 2);
    assert_has!(sandbox.ok(&["session", "show", "2026-03-01"]), "first thoughts");
    assert_has!(other.ok(&["session", "show", &latest]), "second thoughts");
    assert_has!(sandbox.refused(&["session", "show", "nowhere"]), "ledger session list");
}

#[test]
fn a_saved_file_carries_its_items_into_another_project() {
    let (from, to) = (Sandbox::new(), Sandbox::new());
    from.sweep(SWEEP);
    to.ok(&["import", &save(&from, "")]);
    let items = |sandbox: &Sandbox| {
        let all = sandbox.json(&["query", "--limit=100"]);
        let fields = ["kind", "text", "why", "evidence", "rejected", "options", "tier"];
        let items = all.as_array().unwrap().iter().filter(|item| item["kind"] != "note");
        items
            .map(|item| json!(fields.map(|field| &item[field])).to_string())
            .collect::<BTreeSet<_>>()
    };
    assert_eq!(items(&to), items(&from));
    assert_has!(
        to.read("RESUME.md"),
        "export prices",
        "State: Reading works.",
        "Next: Finish write_row."
    );
}

/// Headings, and the marks that could open or hide one.
fn awkward_text() -> impl Strategy<Value = String> {
    let marks = [
        "\n", "\r", "\u{2028}", "\0", "## ", "\n## ", "\n```\n", "<!--", "\n---\n", "|", "**",
        " — ", "é",
    ];
    let pieces: Vec<_> = HEADINGS.split('|').chain(marks).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..6)
        .prop_map(|pieces| pieces.concat() + "x")
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn there_are_eight_headings_whatever_the_text(texts in prop::collection::vec(awkward_text(), 48)) {
        let mut texts = texts.into_iter();
        let mut text = || texts.next().unwrap();
        let kinds = ["constraint", "decision", "note", "setup", "blocker", "question", "failed", "worked", "untried"];
        let items = kinds.map(|kind| json!({ "kind": kind, "text": text(), "why": text(), "evidence": text(), "rejected": [text()] }));
        let sandbox = Sandbox::new();
        sandbox.sweep(&json!({
            "goal": text(), "state": text(), "next": text(), "tests": text(), "remaining": [text()],
            "files": [{ "path": text(), "note": text() }], "items": items,
        }).to_string());
        sandbox.git(&["commit", "-q", "--allow-empty", "-m", &text().replace('\0', "")]);
        let path = save(&sandbox, &text().replace('\0', ""));

        prop_assert_eq!(count_lines(&sandbox, &format!("^## ({HEADINGS})"), &path), 8);
        prop_assert_eq!(count_lines(&sandbox, HEADINGS, &path), 8);
        let file = sandbox.read(&path);
        let is_heading = |event: &_| matches!(event, pulldown_cmark::Event::Start(pulldown_cmark::Tag::Heading { .. }));
        prop_assert_eq!(pulldown_cmark::Parser::new(&file).filter(is_heading).count(), 10, "{}", file);
        let report = sandbox.json(&["import", &path]);
        prop_assert_eq!(&report["added"], 0, "{}", file);
    }
}

#[test]
fn json_tells_the_changes_since_a_file_was_saved() {
    let sandbox = Sandbox::new();
    sandbox.sweep("goal: billing\nnext: Finish the disputes");
    sandbox.ok(&["session", "save"]);
    assert_eq!(sandbox.json(&["session", "list"])[0]["changes"]["commits"], 0);
    assert_eq!(sandbox.json(&["session", "show"])["changes"]["commits"], 0);
}

#[test]
fn a_file_is_found_by_loose_words_or_by_its_day() {
    let project = Sandbox::new();
    project.at("2026-11-04T12:00:00Z").ok(&["session", "save", "stacked", "PRs"]);
    let next_day = project.at("2026-11-05T12:00:00Z");
    next_day.ok(&["session", "save", "other", "things"]);
    assert_has!(next_day.ok(&["session", "show", "today"]), "other-things");
    project.at("2026-10-01T12:00:00Z").ok(&["session", "save", "1d", "viewer"]);
    assert_has!(next_day.ok(&["session", "show", "1d"]), "1d-viewer");
    for name in [&["stacked", "PRs"][..], &["yesterday"], &["2026/11/04"]] {
        assert_has!(next_day.ok(&[&["session", "show"], name].concat()), "stacked-prs");
    }
}

#[test]
fn a_session_of_many_files_lists_the_latest_and_counts_the_rest() {
    let sandbox = Sandbox::new().in_session("s1");
    let mut transcript = Transcript::claude("s1", &sandbox.dir);
    for number in 0..230 {
        transcript.write(&format!("src/{number}.rs"));
    }
    transcript.save(&sandbox.home);
    sandbox.sweep(SWEEP);
    let path = save(&sandbox, "many files");
    assert_eq!(count_lines(&sandbox, r"^\| `src/", &path), 200);
    assert_has!(sandbox.read(&path), "src/out.rs", "src/229.rs", "31 more: ledger files");
    assert_eq!(sandbox.json(&["import", &path])["added"], 0);
}
