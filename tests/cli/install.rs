//! `install` and `uninstall`: a good guest in other programs' files.

use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
#[cfg(unix)]
use std::os::unix::fs::{PermissionsExt, symlink};

use proptest::prelude::*;
use serde_json::{Value, json};

#[cfg(unix)]
use crate::support::finish;
use crate::support::transcript::Transcript;
use crate::support::{Sandbox, seeded};
use crate::{assert_has, assert_lacks};

pub const SETTINGS: &str = "../.claude/settings.json";
pub const SKILL: &str = "../.claude/skills/save-before-compact/SKILL.md";
pub const CODEX_HOOKS: &str = "../.codex/hooks.json";
pub const CODEX_CONFIG: &str = "../.codex/config.toml";

const BUSY_SETTINGS: &str = r#"{
    "zebra": 1.50,
    "env": {"API_KEY": "ghp_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"},
    "hooks": {
        "Stop": [{"hooks": [{"type": "command", "command": "my-ledger hook"}]}],
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "ledger balance"}]}],
        "PreCompact": []
    },
    "permissions": {"allow": ["Bash(ls *)", "Bash(ledger sweep *)"], "deny": []},
    "apple": "\u00e9"
}"#;

const BUSY_CONFIG: &str = "# mine\nmodel = 'o3'  # fast\n\n[mcp_servers.docs]\ncommand = \"docs\"\n\n[tui]\ntheme = \"dark\"\n# end\n";

/// A user whose PATH holds a link to `ledger`, or on Windows a copy, and nothing else.
pub fn user() -> Sandbox {
    let sandbox = Sandbox::new();
    let bin = sandbox.home.join("Jane Doe/é (x)");
    fs::create_dir_all(&bin).unwrap();
    #[cfg(unix)]
    symlink(env!("CARGO_BIN_EXE_ledger"), bin.join("ledger")).unwrap();
    #[cfg(windows)]
    let sandbox = {
        let (mut sandbox, copy) = (sandbox, bin.join("ledger.exe"));
        fs::copy(&sandbox.ledger, &copy).unwrap();
        sandbox.ledger = copy.display().to_string();
        sandbox
    };
    sandbox.with_env("PATH", bin.to_str().unwrap())
}

/// The same user, with the accounting tool ahead of it.
pub fn shadowed(user: &Sandbox) -> Sandbox {
    user.write(format!("../accounting/ledger{EXE_SUFFIX}"), "#!/bin/sh\nexit 1\n");
    #[cfg(unix)]
    fs::set_permissions(user.home.join("accounting/ledger"), fs::Permissions::from_mode(0o755))
        .unwrap();
    let path = env::join_paths(["accounting", "Jane Doe/é (x)"].map(|bin| user.home.join(bin)));
    user.with_env("PATH", path.unwrap().to_str().unwrap())
}

fn parsed(user: &Sandbox, path: &str) -> Value {
    serde_json::from_str(user.read(path).trim_start_matches('\u{feff}')).unwrap()
}

#[cfg(unix)]
fn last_command(user: &Sandbox, path: &str, event: &str) -> String {
    let groups = parsed(user, path)["hooks"][event].take();
    groups.as_array().unwrap().last().unwrap()["hooks"][0]["command"].as_str().unwrap().to_owned()
}

#[track_caller]
pub fn assert_round_trip(user: &Sandbox, options: &[&str]) {
    let before = user.snapshot();
    user.ok(&[&["install"], options].concat());
    let once = user.snapshot();
    assert_ne!(once, before);
    assert_has!(user.ok(&[&["install"], options].concat()), "already set up");
    assert!(user.snapshot() == once, "twice is not the same as once");
    user.ok(&[&["uninstall"], options].concat());
    let as_text = |files: std::collections::BTreeMap<_, Vec<u8>>| -> Vec<_> {
        files
            .into_iter()
            .map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into_owned()))
            .collect()
    };
    assert_eq!(as_text(user.snapshot()), as_text(before));
}

#[test]
fn uninstall_leaves_nothing_where_there_was_nothing() {
    for client in ["claude-code", "codex"] {
        for options in [&[][..], &["--project"], &["--no-hooks"]] {
            assert_round_trip(&user(), &[&["--client", client], options].concat());
        }
    }
}

#[test]
fn uninstall_restores_settings_however_they_were_saved() {
    let minified = serde_json::from_str::<Value>(BUSY_SETTINGS).unwrap().to_string();
    let windows = format!("\u{feff}{}\r\n", BUSY_SETTINGS.replace('\n', "\r\n"));
    let empty_lists = r#"{"hooks":{},"permissions":{"allow":[ ]}}"#;
    for text in ["", "\n", "{}", "{ }\n\n", empty_lists, BUSY_SETTINGS, &minified, &windows] {
        let user = user();
        user.write(SETTINGS, text);
        user.write(CODEX_HOOKS, text);
        assert_round_trip(&user, &[]);
    }
}

#[test]
fn uninstall_restores_codex_config_however_it_was_saved() {
    let windows = format!("\u{feff}{}", BUSY_CONFIG.replace('\n', "\r\n"));
    let inline = "mcp_servers = { docs = { command = 'docs' } }\n";
    let dotted = "mcp_servers.docs.command = 'docs'\nmodel = 'o3'\r\n";
    for text in [
        "",
        "# only a comment",
        "model = 'o3'",
        "[mcp_servers]\n",
        BUSY_CONFIG,
        &windows,
        inline,
        dotted,
    ] {
        let user = user();
        user.write(CODEX_CONFIG, text);
        assert_round_trip(&user, &[]);
        user.ok(&["install"]);
        let config: toml_edit::DocumentMut = user.read(CODEX_CONFIG).parse().unwrap();
        assert_eq!(config["mcp_servers"]["ledger"]["args"][0].as_str(), Some("mcp"), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(12))]
    #[test]
    fn uninstall_restores_any_spacing(gaps in prop::collection::vec("(| |\t|\n|\r\n|\n\n  )", 40)) {
        let tokens = r#"{ "hooks" : { "Stop" : [ { "hooks" : [ ] } ] } , "permissions" : { "allow" : [ "Read" ] } , "é" : null }"#;
        let user = user();
        user.write(SETTINGS, tokens.split(' ').zip(&gaps).flat_map(|(token, gap)| [token, gap]).collect::<String>());
        assert_round_trip(&user, &[]);
    }
}

#[test]
fn other_tools_entries_and_the_order_of_keys_survive() {
    let user = user();
    user.write(SETTINGS, BUSY_SETTINGS);
    user.write(CODEX_CONFIG, BUSY_CONFIG);
    user.ok(&["install"]);

    let (text, settings) = (user.read(SETTINGS), parsed(&user, SETTINGS));
    assert!(
        text.starts_with("{\n    \"zebra\": 1.50,\n")
            && text.ends_with("\"apple\": \"\\u00e9\"\n}"),
        "{text}"
    );
    assert_eq!(settings["hooks"]["Stop"][0]["hooks"][0]["command"], "my-ledger hook");
    assert_eq!(settings["hooks"]["Stop"].as_array().unwrap().len(), 2);
    assert_eq!(settings["permissions"]["allow"][0], "Bash(ls *)");
    assert_eq!(user.files_holding("ghp_a1B2"), [user.home.join(".claude/settings.json")]);
    let config = user.read(CODEX_CONFIG);
    let (ours, tui) =
        (config.find("\n[mcp_servers.ledger]").unwrap(), config.find("\n[tui]").unwrap());
    assert_eq!(format!("{}{}", &config[..ours], &config[tui..]), BUSY_CONFIG);
}

#[test]
fn what_was_changed_after_install_survives_uninstall() {
    let user = user();
    user.write(CODEX_CONFIG, BUSY_CONFIG);
    user.ok(&["install", "--client", "claude-code"]);
    user.ok(&["install", "--client", "codex"]);
    let mut settings = parsed(&user, SETTINGS);
    let theirs = json!({"type": "command", "command": "say done"});
    settings["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    settings["theme"] = json!("dark");
    user.write(SETTINGS, settings.to_string());
    user.write(CODEX_CONFIG, user.read(CODEX_CONFIG) + "[later]\nkey = 1\n");
    user.add(&["decision", "Queue events in Postgres"]);

    user.ok(&["uninstall"]);
    assert_eq!(
        parsed(&user, SETTINGS),
        json!({"hooks": {"Stop": [{"hooks": [theirs]}]}, "theme": "dark"})
    );
    assert_eq!(user.read(CODEX_CONFIG), format!("{BUSY_CONFIG}[later]\nkey = 1\n"));
    assert_has!(user.ok(&["notepad"]), "Queue events in Postgres");
}

#[cfg(unix)]
#[test]
fn a_linked_settings_file_stays_a_link_and_keeps_its_mode() {
    let user = user();
    let real = user.write("../dotfiles/claude.json", "{}\n");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o664)).unwrap();
    fs::create_dir(user.home.join(".claude")).unwrap();
    symlink(&real, user.dir.join(SETTINGS)).unwrap();
    assert_round_trip(&user, &[]);
    user.ok(&["install"]);
    assert!(user.dir.join(SETTINGS).is_symlink());
    assert_has!(user.read(&real), "SessionStart");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o664);
}

#[test]
fn a_file_that_cannot_be_used_stops_everything() {
    let cases: [(&str, &[u8], &str); 7] = [
        (SETTINGS, b"{\n\"a\": 1,\n}", "line 3"),
        (SETTINGS, b"[]", "not a JSON object"),
        (SETTINGS, b"{\"hooks\": {\"Stop\": 7}}", "\"hooks.Stop\" is not a list"),
        (SETTINGS, b"\xff\xfe{\0}\0", "not UTF-8"),
        (CODEX_HOOKS, b"// note\n{}", "line 1"),
        (CODEX_CONFIG, b"a = 1\n[broken", "line 2"),
        (CODEX_CONFIG, b"[mcp_servers.ledger]\ncommand = 'accounts-mcp'\n", "another MCP server"),
    ];
    for (path, content, cause) in cases {
        let user = user();
        user.write("../.claude/CLAUDE.md", "");
        user.write(path, content);
        let before = user.snapshot();
        assert_has!(user.refused(&["install"]), &path[3..], cause, "hint:");
        assert!(user.snapshot() == before);
    }
}

#[test]
fn install_ends_by_reading_the_past_unless_told_not_to_record() {
    let user = user();
    Transcript::claude("s1", &user.dir)
        .prompt("Use Postgres")
        .reply("Done.")
        .compaction("Summary")
        .save(&user.home);
    user.ok(&["install", "--dry-run"]);
    user.ok(&["install", "--no-hooks"]);
    let config = user.write("../.config/ledger/config.toml", "capture = false");
    user.ok(&["install"]);
    assert!(!user.database().exists());
    fs::remove_file(config).unwrap();
    assert_has!(
        user.ok(&["install"]),
        "Read 1 transcript: 2 messages, 1 compaction",
        "ledger audit"
    );
}

#[test]
fn a_dry_run_shows_the_change_and_makes_none() {
    let user = user();
    user.write(SETTINGS, BUSY_SETTINGS.replace('\n', ""));
    let before = user.snapshot();
    let shown = user.ok(&["install", "--dry-run"]);
    assert_has!(shown, "edit   ~/.claude/settings.json", "SessionStart", "nothing was changed");
    assert_lacks!(shown, "ghp_a1B2");
    assert!(user.snapshot() == before);
    let planned = user.json(&["install", "--dry-run"]);
    assert_eq!(user.json(&["install"])["changes"], planned["changes"]);

    let installed = user.snapshot();
    assert_has!(user.ok(&["uninstall", "--dry-run"]), "remove ~/.claude/skills/");
    assert!(user.snapshot() == installed);
}

#[test]
fn plain_install_sets_up_the_clients_that_it_finds_where_they_are() {
    let user = user();
    let elsewhere = user.in_dir("../elsewhere").dir;
    user.with_env("CODEX_HOME", elsewhere.to_str().unwrap()).ok(&["install"]);
    assert!(elsewhere.join("hooks.json").exists() && !user.home.join(".claude").exists());

    let codex = format!("../Jane Doe/é (x)/codex{EXE_SUFFIX}");
    fs::copy(env!("CARGO_BIN_EXE_ledger"), user.dir.join(codex)).unwrap();
    let said = user.with_env("CLAUDE_CONFIG_DIR", elsewhere.to_str().unwrap()).ok(&["install"]);
    assert!(elsewhere.join("settings.json").exists() && user.dir.join(CODEX_HOOKS).exists());
    assert_has!(said, "record your prompts", ".git/ledger/", "/hooks");
}

#[cfg(unix)]
#[test]
fn commands_reach_this_program_behind_another_of_its_name() {
    let user = shadowed(&user());
    assert_has!(user.ok(&["install"]), "another program, ~/accounting/ledger");
    let link = format!("'{}/Jane Doe/é (x)/ledger'", user.home.display());
    assert_eq!(last_command(&user, SETTINGS, "Stop"), format!("{link} hook"));
    let skill = user.read(SKILL);
    let inline = skill.split("!`").nth(1).unwrap().split('`').next().unwrap();
    assert_has!(finish(user.program("/bin/sh", &["-c", inline]), b"").success(), "Sweep begun");
    assert_has!(skill, format!("\n{link} sweep record"));
}

#[test]
fn a_brief_that_names_a_command_says_which_ledger_is_meant() {
    let user = user();
    user.write("../.config/ledger/config.toml", "brief_budget = 1000");
    user.sweep(
        &(0..60).map(|n| format!("constraint: Never touch table number {n}\n")).collect::<String>(),
    );
    let start = r#"{"hook_event_name": "SessionStart", "session_id": "s1"}"#;
    assert_lacks!(user.run(&["hook"], start).success(), "Jane Doe");
    assert_has!(shadowed(&user).run(&["hook"], start).success(), "run `ledger` as", "Jane Doe");
}

#[cfg(unix)]
#[test]
fn a_moved_program_takes_the_place_of_its_old_entries() {
    let user = user();
    user.ok(&["install"]);
    let unlinked = user.with_env("PATH", "");
    unlinked.ok(&["install"]);
    assert_eq!(parsed(&user, SETTINGS)["hooks"]["Stop"].as_array().unwrap().len(), 1);
    assert_eq!(user.files_holding("Jane Doe/é (x)/ledger'"), Vec::<std::path::PathBuf>::new());
    assert!(!user.dir.join(format!("{SKILL}.kept-1")).exists());
    unlinked.ok(&["uninstall"]);
    assert!(!user.home.join(".claude").exists());
}

#[test]
fn only_what_the_skills_need_is_allowed() {
    let user = user();
    user.ok(&["install", "--project"]);
    let rules = parsed(&user, ".claude/settings.json")["permissions"]["allow"].to_string();
    assert_has!(rules, "Bash(ledger sweep *)", "Skill(save-before-compact)");
    assert_lacks!(rules, "ledger *", "ledger -", "sync", "forget", "install", "doctor");
}

#[cfg(unix)]
#[test]
fn a_project_install_is_fit_to_commit() {
    let user = user();
    user.ok(&["install", "--project", "--client", "claude-code"]);
    user.ok(&["install", "--project", "--client", "codex"]);
    assert!(user.files_holding(user.home.to_str().unwrap()).is_empty());
    assert!(!user.home.join(".claude").exists());
    let hook = last_command(&user, ".claude/settings.json", "Stop");
    let teammate_without_it = user.with_env("PATH", "/nowhere");
    assert_eq!(finish(teammate_without_it.program("/bin/sh", &["-c", &hook]), b"{}").success(), "");
    assert_has!(shadowed(&user).ok(&["install", "--project"]), "Do not commit");
}

#[cfg(unix)]
#[test]
fn a_project_cannot_point_a_skill_at_another_file() {
    let user = user();
    let profile = user.write("../.profile", "mine");
    let skill = user.in_dir(".claude/skills/save-before-compact").dir.join("SKILL.md");
    symlink(&profile, skill).unwrap();
    assert_has!(user.refused(&["install", "--project"]), "a link out of the project");
    assert_eq!(user.read(profile), "mine");
}

#[test]
fn no_hooks_takes_the_hooks_away_and_offers_the_pointer() {
    let user = user();
    user.ok(&["install"]);
    let said = user.ok(&["install", "--no-hooks"]);
    assert_has!(said, "settings.json (hooks removed)", "CLAUDE.md", "read RESUME.md");
    assert_has!(said, "still read a project's transcripts", "`capture = false`");
    assert_eq!(parsed(&user, SETTINGS).get("hooks"), None);
    assert_has!(user.read(SETTINGS), "Skill(save-before-compact)");
}

#[test]
fn an_edited_skill_is_kept_before_it_is_replaced_or_removed() {
    let user = user();
    user.ok(&["install"]);
    user.write(SKILL, "first edit");
    assert_has!(user.ok(&["install"]), "SKILL.md.kept-1");
    assert_has!(user.read(SKILL), "sweep record");
    user.write(SKILL, "second edit");
    user.ok(&["uninstall"]);
    assert!(!user.dir.join(SKILL).exists());
    assert_eq!(
        [1, 2].map(|number| user.read(format!("{SKILL}.kept-{number}"))),
        ["first edit", "second edit"]
    );
}

#[test]
fn a_skill_of_the_same_name_is_put_back() {
    let user = user();
    user.write(SKILL, "my own skill");
    assert_has!(user.ok(&["uninstall"]), "Nothing to remove");
    assert_round_trip(&user, &[]);
}
