//! The clients' own instructions and memory: importing them, and `rules --write`.

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::agent::Agent;
use crate::sync::{clone, hub};
use crate::{assert_has, assert_lacks};

const AGENTS: &str = "# Shop\n\n## Tech stack\n- Rust\n\n## Rules\n- Keep money in whole\n  cents\n\n\
    ### Do not\n- Edit generated code\n\n```sh\n- no rule\n```\n";

fn remember(project: &Sandbox, name: &str, kind: &str, text: &str) {
    let memory = format!(
        "---\nname: {name}\ndescription: \"{text}\"\nmetadata:\n  type: {kind}\n---\n\n{text}\n\n**Why:** it broke once.\n"
    );
    let folder = project.claude_project().join("memory");
    project.write(folder.join(format!("{name}.md")), memory);
    project.write(folder.join("MEMORY.md"), format!("# Memory\n- [It]({name}.md) — a hint\n"));
}

fn import_memory(project: &Sandbox) -> String {
    project.ok(&["import", project.claude_project().join("memory").to_str().unwrap()])
}

/// What a client's hook hands over in a new session.
fn told(project: &Sandbox, client: &str, event: &str, fields: Value) -> String {
    let payload = Agent::new(project, &format!("{client}-{event}")).payload(event, fields);
    project.run(&["hook", "--client", client], payload).success()
}

fn brief(project: &Sandbox, client: &str) -> String {
    told(project, client, "SessionStart", json!({"source": "startup"}))
}

fn live(project: &Sandbox) -> Vec<String> {
    let mut texts = project.each("text", &["query", "--limit=99"]);
    texts.sort();
    texts
}

#[test]
fn each_client_is_told_what_only_the_other_reads() {
    let project = Sandbox::new();
    project.write("AGENTS.md", AGENTS);
    remember(&project, "db", "feedback", "Tests use a real database");
    remember(&project, "freeze", "project", "Merges are frozen in March");
    assert_has!(
        project.ok(&["import", "AGENTS.md"]),
        "AGENTS.md: instructions, 2 constraints (2 new)"
    );
    import_memory(&project);

    let (claude, codex) = (brief(&project, "claude-code"), brief(&project, "codex"));
    assert_has!(
        claude,
        "Keep money in whole cents",
        "Do not: Edit generated code",
        "from AGENTS.md"
    );
    assert_lacks!(claude, "real database", "frozen", "Rules that", "no rule");
    assert_has!(codex, "real database (it broke once)", "from memory/db.md", "frozen");
    assert_lacks!(codex, "whole cents", "generated", "Rules that", "no rule");
    let prompt = || json!({"prompt": "mock the real database in the tests"});
    assert_eq!(told(&project, "claude-code", "UserPromptSubmit", prompt()), "");
    assert_has!(told(&project, "codex", "UserPromptSubmit", prompt()), "real database");

    project.write("CLAUDE.md", "@AGENTS.md\n");
    assert_lacks!(brief(&project, "claude-code"), "whole cents", "generated");
    assert_eq!(project.read("AGENTS.md"), AGENTS);
}

#[test]
fn the_ledger_follows_the_file() {
    let project = Sandbox::new();
    let import = |name: &str, text: &str| {
        project.write(name, text);
        project.json(&["import", name])
    };
    import("AGENTS.md", "- One\n- Two\n- Three\n- Four\n- Five\n");
    import("CLAUDE.md", "- Two\n");
    let before = project.ok(&["export"]);
    assert_eq!(
        import("AGENTS.md", "\u{feff}- one\r\n- Two\r\n* Three\r\n* Four\r\n* Five")["known"],
        5
    );
    assert_eq!(project.ok(&["export"]), before);

    project.add(&["constraint", "Three", "--before", "npm install"]);
    project.ok(&["delete", &project.each("id", &["query", "Four"])[0]]);
    assert_eq!(import("AGENTS.md", "- Four\n- Five\n")["ended"], 1);
    assert_eq!(live(&project), ["Five", "Three", "Two"]);
    import("CLAUDE.md", "Nothing here.\n");
    import("AGENTS.md", "- One\n");
    assert_eq!(live(&project), ["One", "Three"]);

    remember(&project, "db", "feedback", "Tests use a real database");
    import_memory(&project);
    for name in ["db.md", "MEMORY.md"] {
        std::fs::remove_file(project.claude_project().join("memory").join(name)).unwrap();
    }
    assert_has!(import_memory(&project), "Ended, as no file has them now: 1 item");
}

#[test]
fn a_rule_keeps_its_files_and_its_folder() {
    let project = Sandbox::new();
    project.write(
        ".claude/rules/api.md",
        "---\npaths:\n  - \"src/api/**/*.{ts,tsx}\"\n---\n- Validate input\n",
    );
    project.write(
        ".claude/rules/web/tests.md",
        "---\npaths: ['**/*.test.ts', 'e2e/**']\n---\n- No sleeps\n",
    );
    project.write(".github/copilot-instructions.md", "Always use pnpm.\n");
    project.write("tax/AGENTS.md", "- Round down\n");
    project.ok(&["import", "."]);
    let rule = |word: &str| project.json(&["query", word])[0].clone();
    assert_eq!(rule("input")["files"], json!(["src/api/**/*.{ts,tsx}"]));
    assert_eq!(rule("input")["sources"], json!([".claude/rules/api.md"]));
    assert_eq!([&rule("round")["scope"], &rule("pnpm")["scope"]], ["tax", ""]);

    let codex = brief(&project, "codex");
    assert_has!(codex, "No sleeps (in `**/*.test.ts`, `e2e/**`)", "Always use pnpm");
    assert_lacks!(codex, "Validate");
    let file = project.write("src/api/v1/orders.ts", "");
    let read = || json!({"tool_name": "Bash", "tool_input": {"command": format!("cat {}", file.display())}});
    assert_has!(told(&project, "codex", "PostToolUse", read()), "Validate input");
    assert_lacks!(told(&project, "claude-code", "PostToolUse", read()), "Validate input");
    assert_has!(project.ok(&["rules"]), "Validate input", "from .claude/rules/api.md");
}

#[test]
fn install_imports_the_memory_and_it_stays_on_this_machine() {
    let hub = hub();
    let (ann, bob) = (clone(&hub, "ann"), clone(&hub, "bob"));
    remember(&ann, "me", "user", "Is new to Rust");
    remember(&ann, "db", "feedback", "Tests use a real database");
    assert_has!(ann.ok(&["install", "--dry-run"]), "Would import 2 notes");
    assert!(live(&ann).is_empty());
    assert_has!(ann.worktree("side").ok(&["install"]), "Imported 2 notes");
    assert_lacks!(ann.ok(&["install"]), "Imported");

    ann.sweep("state: begun\ndecision: Use cents");
    assert_lacks!(ann.read("RESUME.md"), "database", "Rust");
    for project in [&ann, &bob] {
        project.ok(&["sync"]);
    }
    assert_eq!(live(&bob), ["Use cents"]);
}

#[test]
fn write_keeps_one_block_and_nothing_else_changes() {
    let project = Sandbox::new();
    let (top, bottom) =
        ("\u{feff}# Shop \r\n\r\n- keep money in whole cents.", "\r\nBy hand\t\r\n");
    project.write("AGENTS.md", top);
    project.add(&["constraint", "Keep money in whole cents"]);
    let old = project.add(&["constraint", "Ask @ann first"]);
    project.sweep("feedback: Be brief\nconstraint: Only today\n  tier: working");
    let write = || project.ok(&["rules", "--write", "AGENTS.md"]);
    let file = |lines: &str| {
        format!(
            "{top}\r\n\r\n<!-- ledger rules: begin -->\r\n{lines}<!-- ledger rules: end -->\r\n"
        )
    };
    assert_has!(write(), "2 added", "1 rule left out");
    assert_eq!(
        project.read("AGENTS.md"),
        file("- Ask `@ann` first\r\n- Be brief (noted by an agent)\r\n")
    );
    assert_has!(write(), "up to date");
    assert_eq!(project.json(&["import", "AGENTS.md"])["added"], 0);

    project.write(
        "AGENTS.md",
        project.read("AGENTS.md").replace("- Be", "- Typed here\r\n- Be") + bottom,
    );
    project.ok(&["forget", &old]);
    project.add(&["feedback", "Be brief"]);
    write();
    assert_eq!(project.read("AGENTS.md"), file("- Typed here\r\n- Be brief\r\n") + bottom);

    let broken = project.read("AGENTS.md").replace("rules: end", "");
    project.write("AGENTS.md", &broken);
    assert_has!(project.refused(&["rules", "--write", "AGENTS.md"]), "do not pair up");
    assert_eq!(project.read("AGENTS.md"), broken);
}

#[test]
fn teammates_name_each_other_and_do_not_undo_it() {
    let hub = hub();
    let (ann, bob) = (clone(&hub, "ann"), clone(&hub, "bob"));
    ann.add(&["constraint", "Use pnpm"]);
    bob.add(&["constraint", "Round down"]);
    for project in [&ann, &bob, &ann] {
        project.ok(&["sync"]);
    }
    let mut file = String::new();
    for project in [&ann, &bob, &ann] {
        project.write("AGENTS.md", &file);
        project.ok(&["rules", "--write", "AGENTS.md"]);
        file = project.read("AGENTS.md");
    }
    assert_has!(file, "begin -->\n- Use pnpm (from ann)\n- Round down (from bob)\n<!--");
}

#[test]
fn a_rule_that_a_file_seems_to_contradict_is_pointed_out() {
    let project = Sandbox::new();
    project.write("CLAUDE.md", "- Always commit the lock file\n- Keep money in whole cents\n");
    project.add(&["constraint", "Keep money in whole cents"]);
    assert_lacks!(project.ok(&["rules"]) + &project.run(&["doctor"], "").stdout, "otherwise");
    let id = project.add(&["constraint", "Never commit the lock file"]);
    let warning = "CLAUDE.md seems to say otherwise: \"Always commit the lock file\"";
    assert_has!(project.ok(&["rules"]), warning);
    assert_has!(project.run(&["doctor", "--json"], "").stdout, &id, "CLAUDE.md seems");
}

#[test]
fn a_long_file_crowds_out_nothing_and_a_rule_there_can_be_guarded() {
    let project = Sandbox::new();
    project.add(&["constraint", "Round down"]);
    let rules: String = (0..300).map(|n| format!("- Check table {n}\n")).collect();
    project.write("CLAUDE.md", format!("## Never\n- Install with npm\n## Rules\n{rules}"));
    project.ok(&["import", "CLAUDE.md"]);
    assert_has!(brief(&project, "codex"), "Round down", "Never: Install with npm", "271 more");
    assert_lacks!(project.notepad(), "table");

    project.add(&["constraint", "Never: Install with npm", "--before", "npm install"]);
    assert_lacks!(brief(&project, "claude-code"), "npm", "table", "more");
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "npm install"}});
    assert_has!(told(&project, "claude-code", "PreToolUse", call), "deny", "Install with npm");
}

#[test]
fn the_persons_own_instructions_follow_them_to_another_client() {
    let project = Sandbox::new();
    let own = project.write(project.home.join(".claude/CLAUDE.md"), "- Ask before pushing\n");
    project.ok(&["import", "--global", own.to_str().unwrap()]);
    assert_has!(brief(&project, "codex"), "Ask before pushing");
    assert_lacks!(brief(&project, "claude-code"), "pushing");
    project.ok(&["rules", "--write", "AGENTS.md"]);
    assert!(!project.dir.join("AGENTS.md").exists());
    project.refused(&["rules", "--global", "--write", "AGENTS.md"]);
}
