//! `doctor` notices each broken link between a client and the ledger, and names the mend.
#![cfg(unix)]

use std::fs;
use std::time::SystemTime;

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
        user.write(file, user.read(file).replace(word, &word.to_uppercase()));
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
    assert_has!(codex.ok(&["doctor"]), "9 of 9 are not approved", "/hooks");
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
