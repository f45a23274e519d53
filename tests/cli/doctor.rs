//! `doctor` notices each broken link between a client and the ledger, and names the mend.

use std::fs;
use std::time::SystemTime;

use serde_json::{Value, json};

use crate::install::{CODEX_CONFIG, CODEX_HOOKS, SETTINGS, SKILL, shadowed, user};
use crate::support::Sandbox;
use crate::support::transcript::Transcript;
use crate::{assert_has, assert_lacks};

fn installed(client: &str) -> Sandbox {
    let user = user();
    user.ok(&["install", "--client", client]);
    user
}

#[track_caller]
fn failure(user: &Sandbox) -> String {
    let output = user.run(&["doctor"], "");
    assert_eq!(output.code, Some(1), "{}", output.stdout);
    output.stdout
}

#[test]
fn before_install_it_says_what_to_run_and_creates_nothing() {
    let user = user();
    let before = user.snapshot();
    assert_has!(user.ok(&["doctor"]), "run `ledger install`");
    assert!(user.snapshot() == before);
}

#[test]
fn after_install_all_is_well() {
    let user = installed("claude-code");
    assert_has!(
        user.ok(&["doctor"]),
        "Claude Code hooks",
        "Claude Code skills",
        "Claude Code permissions"
    );
    assert!(user.each("status", &["doctor"]).iter().all(|status| status == "ok"));
    assert_has!(shadowed(&user).ok(&["doctor"]), "another program, ~/accounting/ledger");
}

#[test]
fn install_mends_each_break_for_which_it_is_named() {
    let cases = [
        ("claude-code", SETTINGS, "\"PreCompact\"", "lacks PreCompact"),
        ("claude-code", SETTINGS, "Jane Doe", "which is not this program"),
        ("codex", CODEX_HOOKS, "\"Stop\"", "lacks Stop"),
        ("codex", CODEX_CONFIG, "Jane Doe", "which is not this program"),
        ("codex", CODEX_CONFIG, "mcp_servers", "a sandboxed agent cannot record"),
    ];
    for (client, file, word, fault) in cases {
        let user = installed(client);
        let misspelt = format!("{}x{}", &word[..2], &word[2..]);
        user.write(file, user.read(file).replace(word, &misspelt));
        assert_has!(failure(&user), fault, format!("run `ledger install --client {client}`"));
        user.ok(&["install", "--client", client]);
        assert_lacks!(user.ok(&["doctor"]), fault);
    }
}

#[test]
fn a_missing_skill_and_files_that_do_not_parse_fail() {
    let user = installed("claude-code");
    fs::remove_file(user.dir.join(SKILL)).unwrap();
    assert_has!(failure(&user), "save-before-compact/SKILL.md is missing");
    user.write(SETTINGS, "{");
    user.write("../.config/ledger/config.toml", "capture = 'perhaps'");
    assert_has!(failure(&user), "cannot use ~/.claude/settings.json", "ledger/config.toml");
}

#[test]
fn hooks_that_the_client_will_not_run_are_pointed_out() {
    let claude = installed("claude-code");
    claude.write(SETTINGS, claude.read(SETTINGS).replacen('{', "{\"disableAllHooks\": true,", 1));
    assert_has!(claude.ok(&["doctor"]), "remove \"disableAllHooks\"");

    let codex = installed("codex");
    assert_has!(codex.ok(&["doctor"]), "10 of 10 are not approved", "/hooks");
    codex.write(CODEX_CONFIG, codex.read(CODEX_CONFIG) + "[features]\nhooks = false\n");
    assert_has!(codex.ok(&["doctor"]), "all hooks are turned off");
}

#[test]
fn sessions_in_which_no_hook_ran_are_noticed() {
    let user = installed("claude-code");
    let settings = fs::File::options().write(true).open(user.dir.join(SETTINGS)).unwrap();
    settings.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    Transcript::claude("s1", &user.dir).prompt("hi").save(&user.home);
    assert_has!(user.ok(&["doctor"]), "none has run");
    user.run(&["hook"], r#"{"hook_event_name": "SessionStart", "session_id": "s1"}"#).success();
    assert_lacks!(user.ok(&["doctor"]), "none has run");
}

#[test]
fn a_hook_s_fault_is_shown() {
    let user = user();
    user.run(&["hook"], "not an event").success();
    assert_has!(user.ok(&["doctor"]), "hook log: 1 fault", "not understood", "hooks.log");
}

#[test]
fn an_approval_counts_only_for_the_hook_as_it_stands() {
    // What Codex 0.177.3 stores on approving `ledger hook` for `Stop`, with a timeout of 30.
    const TRUSTED: &str = "sha256:14c963dababf8950d88d2558947a5b0ffe7c6cb0bf6f3bed3268486b71216ee0";
    let codex = installed("codex");
    let mut hooks: Value = serde_json::from_str(&codex.read(CODEX_HOOKS)).unwrap();
    let key = format!("{}:stop:0:0", codex.home.join(".codex").join("hooks.json").display());
    let approval = format!("[hooks.state.'{key}']\ntrusted_hash = \"{TRUSTED}\"\n");
    codex.write(CODEX_CONFIG, codex.read(CODEX_CONFIG) + &approval);
    assert_has!(codex.ok(&["doctor"]), "10 of 10 are not approved as they now stand");
    let field = if cfg!(windows) { "commandWindows" } else { "command" };
    hooks["hooks"]["Stop"][0]["hooks"][0][field] = json!("ledger hook");
    codex.write(CODEX_HOOKS, hooks.to_string());
    assert_has!(codex.ok(&["doctor"]), "9 of 10 are not approved, so");
}

#[test]
fn powershell_is_given_a_command_that_it_can_start() {
    let user = installed("codex");
    user.ok(&["install", "--client", "codex", "--project"]);
    let command = |file| {
        let hooks: Value = serde_json::from_str(&user.read(file)).unwrap();
        hooks["hooks"]["Stop"][0]["hooks"][0]["commandWindows"].as_str().unwrap().to_owned()
    };
    let ending = format!("ledger{}' hook", std::env::consts::EXE_SUFFIX);
    assert!(command(CODEX_HOOKS).starts_with("& '") && command(CODEX_HOOKS).ends_with(&ending));
    assert_eq!(
        command(".codex/hooks.json"),
        "try { & 'ledger' hook --via project } catch {}; exit 0"
    );
}

#[test]
fn unknown_rows_are_counted_and_a_changed_format_is_told_from_new_bookkeeping() {
    let user = installed("claude-code");
    let finding = |transcript: &Transcript| {
        transcript.save(&user.home);
        let checks = user.json(&["doctor"]);
        let mut checks = checks.as_array().unwrap().iter();
        let check = checks.find(|check| check["name"] == "Claude Code transcripts")?;
        Some(format!("{} {}", check["status"], check["detail"]))
    };
    let mut transcript = Transcript::claude("s1", &user.dir);
    transcript.user(json!("Go"), json!({"version": "2.1.0"})).write("a").reply("Done");
    assert_eq!(finding(&transcript), None);
    assert_has!(finding(transcript.row(json!({"type": "weather"}))).unwrap(), "ok", "weather");
    assert_eq!(user.json(&["ingest"])["unknown"], 1);

    let (mut renamed, mut reshaped) = (transcript.clone(), transcript);
    for _ in 0..4 {
        renamed.row(json!({"type": "turn", "version": "3.0.0"}));
        reshaped.row(json!({"type": "user", "version": "3.0.0", "words": "Go"})).reply("Done");
    }
    assert_has!(finding(&renamed).unwrap(), "warning", "3.0.0 seems to have changed", ": turn");
    assert_has!(finding(&reshaped).unwrap(), "warning", "none of your prompts is found");
}
