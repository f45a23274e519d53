//! A session is sent where it went, or nowhere. Scripts stand for the clients, and show how they
//! were called; `tests/clients/` has the real ones.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use super::answering;
use crate::support::agent::Agent;
use crate::support::model::{CENTS, Model, carry_on};
use crate::support::transcript::Transcript;
use crate::support::{Sandbox, finish};
use crate::{assert_has, assert_lacks};

type Variables<'a> = &'a [(&'a str, &'a str)];

const GATEWAY: (&str, &str) = ("ANTHROPIC_BASE_URL", "http://127.0.0.1:1/gateway");
const KEY: (&str, &str) = ("ANTHROPIC_API_KEY", "made-up-key-of-the-first-account");
const OTHER_KEY: (&str, &str) = ("ANTHROPIC_API_KEY", "made-up-key-of-another-account");
const LATER: &str = "2099-01-01T00:00:00Z";

struct Machine(Model);

impl Machine {
    fn new() -> Self {
        let machine = Self(Model::new());
        fs::remove_file(machine.0.config()).unwrap();
        symlink(which::which("env").unwrap(), machine.0.file("bin/env")).unwrap();
        machine.client(
            "claude",
            r#"{"result": "none", "usage": {"input_tokens": 1200, "output_tokens": 34}}"#,
        );
        machine.client("codex", r#"{"item": {"type": "agent_message", "text": "none"}}"#);
        machine
    }

    fn client(&self, name: &str, prints: &str) {
        let calling = r#"{ echo "$0 $*"; env; cat; printf '\0'; } >>"$HOME/requests""#;
        self.script(&format!("bin/{name}"), &format!("{calling}; echo '{prints}'"));
    }

    fn script(&self, name: &str, text: &str) -> String {
        let file = self.write(name, format!("#!/bin/sh\n{text}\n"));
        fs::set_permissions(&file, fs::Permissions::from_mode(0o755)).unwrap();
        file.display().to_string()
    }

    fn write(&self, in_home: &str, text: impl ToString) -> std::path::PathBuf {
        self.0.project.write(self.0.file(in_home), text.to_string())
    }

    fn shell(&self, variables: Variables) -> Sandbox {
        let start = self.0.project.in_dir(".");
        variables.iter().fold(start, |shell, (name, value)| shell.with_env(name, value))
    }

    /// One turn of Claude Code, whose hooks see these variables.
    fn claude(&self, session: &str, variables: Variables) -> Agent {
        let mut agent = Agent::new(&self.shell(variables), session);
        agent.transcript.prompt(CENTS.0).reply(CENTS.1);
        agent.send("Stop", json!({ "model": "own-model" }));
        carry_on(&mut agent, &[]);
        agent
    }

    /// The same with no hook, and with one more row.
    fn claude_before_the_install(&self, session: &str, row: Value) -> std::path::PathBuf {
        let mut transcript = Transcript::claude(session, &self.0.project.dir);
        transcript.at("2026-01-05T09:00:00Z").prompt(CENTS.0).reply(CENTS.1).row(row);
        transcript.save(&self.0.project.home)
    }

    fn rollout(&self, provider: &str) -> std::path::PathBuf {
        let mut rollout = Transcript::codex("c1", &self.0.project.dir);
        rollout.at("2026-01-05T09:00:00Z").prompt(CENTS.0).reply(CENTS.1);
        let header = format!(r#""payload":{{"model_provider":"{provider}","#);
        let text = rollout.text().replacen(r#""payload":{"#, &header, 1);
        self.0.project.write(rollout.save(&self.0.project.home), text)
    }

    /// One turn of Codex, whose hook is the child of a program of that name with these flags.
    fn codex(&self, provider: &str, flags: &[&str], variables: Variables) {
        let event = json!({
            "hook_event_name": "Stop", "session_id": "c1", "turn_id": "t1", "model": "gpt-5.5",
            "cwd": self.0.project.dir, "transcript_path": self.rollout(provider),
        });
        let client =
            self.script("running/codex", &format!("'{}' hook; exit", env!("CARGO_BIN_EXE_ledger")));
        finish(self.shell(variables).program(&client, flags), event.to_string().as_bytes())
            .success();
    }

    /// The one call that `distill` makes: its command line, its environment and the request.
    #[track_caller]
    fn call(&self, variables: Variables) -> String {
        fs::remove_file(self.0.file("requests")).ok();
        let printed = self.shell(variables).at(LATER).ok(&["distill"]);
        let [call] = &self.0.requests()[..] else { panic!("{printed}") };
        call.clone()
    }

    /// Why `distill` makes none.
    #[track_caller]
    fn refusal(&self, variables: Variables) -> String {
        let printed = self.shell(variables).at(LATER).ok(&["distill"]);
        assert_eq!(self.0.requests(), [""; 0]);
        assert_has!(printed, "1 session not sent");
        printed
    }
}

#[test]
fn the_vendor_is_asked_for_its_small_model_whatever_the_shell_says_now() {
    let machine = Machine::new();
    machine.claude("s1", &[]);
    assert_has!(machine.0.project.run(&["doctor"], "").stdout, "off;", "to Anthropic (haiku)");
    let shell = [GATEWAY, KEY, ("CLAUDE_CODE_USE_BEDROCK", "1"), ("CLAUDE_CONFIG_DIR", "/nowhere")];
    assert_has!(
        machine.shell(&shell).ok(&["distill", "--dry-run"]),
        "`claude` to Anthropic (haiku)"
    );
    machine.write(
        ".claude/settings.json",
        json!({"env": {GATEWAY.0: GATEWAY.1, "DISABLE_TELEMETRY": 1}}),
    );
    let call = machine.call(&shell);
    assert_has!(
        call,
        "--model haiku",
        "--setting-sources  ",
        "DISABLE_FAST_MODE=1",
        "DISABLE_TELEMETRY=1"
    );
    assert_lacks!(call, "ANTHROPIC_", "BEDROCK", "CLAUDE_CONFIG_DIR");
    assert_has!(
        machine.0.project.run(&["doctor"], "").stdout,
        "1,234 tokens",
        "to Anthropic (haiku)"
    );
}

#[test]
fn another_endpoint_and_account_are_used_again_with_the_sessions_own_model() {
    let machine = Machine::new();
    let work = machine.0.file("work").display().to_string();
    machine.claude(
        "s1",
        &[GATEWAY, ("CLAUDE_CONFIG_DIR", &work), ("ANTHROPIC_BEDROCK_SERVICE_TIER", "priority")],
    );
    assert_has!(
        machine.0.project.ok(&["distill", "--dry-run"]),
        "`claude` to 127.0.0.1:1 (own-model, as set up in ~/work)"
    );
    let call = machine.call(&[("ANTHROPIC_BEDROCK_SERVICE_TIER", "priority")]);
    assert_has!(call, GATEWAY.1, "--model own-model", &format!("CLAUDE_CONFIG_DIR={work}\n"));
    assert_lacks!(call, "haiku", "SERVICE_TIER");
}

#[test]
fn the_sessions_proxy_is_used_and_todays_is_not_bypassed() {
    let (then, now) =
        (("HTTPS_PROXY", "http://127.0.0.1:1"), ("HTTPS_PROXY", "http://127.0.0.1:2"));
    let machine = Machine::new();
    machine.claude("behind", &[then]);
    assert_has!(machine.call(&[now]), then.1);
    machine.codex("openai", &[], &[then]);
    assert_has!(machine.call(&[now]), then.1);
    machine.claude("direct", &[]);
    assert_has!(machine.call(&[now]), now.1);
}

#[test]
fn a_secret_is_never_stored_and_must_be_at_hand() {
    let password = ("ANTHROPIC_BASE_URL", "http://me:made-up-word@127.0.0.1:1");
    for secret in [KEY, password, ("ANTHROPIC_CUSTOM_HEADERS", "x-team: made-up-words")] {
        let machine = Machine::new();
        machine.claude("s1", &[secret]);
        assert_has!(machine.refusal(&[]), secret.0);
        assert_lacks!(machine.refusal(&[(secret.0, "http://127.0.0.1:2")]), "made-up");
        assert!(machine.0.project.files_holding("made-up").is_empty());
        assert_has!(machine.call(&[secret]), secret.1);
    }
}

#[test]
fn a_projects_settings_supply_a_key_but_never_choose_a_route_by_themselves() {
    let settings = json!({"env": {GATEWAY.0: GATEWAY.1, KEY.0: KEY.1}});
    let machine = Machine::new();
    machine.write("project/.claude/settings.local.json", &settings);
    machine.claude("applied", &[GATEWAY, KEY]);
    assert_has!(machine.call(&[OTHER_KEY]), GATEWAY.1, KEY.1);

    for (settings, reason) in
        [(settings, "project's settings set"), (json!({"apiKeyHelper": "sh x"}), "apiKeyHelper")]
    {
        let machine = Machine::new();
        machine.write("project/.claude/settings.json", settings);
        machine.claude("ignored", &[]);
        assert_has!(machine.refusal(&[]), reason);
    }
}

#[test]
fn a_declined_key_is_never_used() {
    let declined = json!({"customApiKeyResponses": {"rejected": [&KEY.1[KEY.1.len() - 20..]]}});
    let machine = Machine::new();
    machine.claude("before", &[KEY]);
    machine.write(".claude.json", &declined);
    machine.refusal(&[KEY]);
    machine.claude("since", &[KEY]);
    assert_lacks!(machine.call(&[KEY]), KEY.1);
    machine.claude_before_the_install("old", json!({"type": "system"}));
    assert_lacks!(machine.call(&[KEY]), KEY.1);
}

#[test]
fn another_sign_in_gets_nothing() {
    let account = |id| json!({"oauthAccount": {"accountUuid": id}});
    let machine = Machine::new();
    machine.write(".claude.json", account("work"));
    machine.claude("s1", &[]);
    machine.write(".claude.json", account("home"));
    assert_has!(machine.refusal(&[]), "no longer signed in as it was");
    machine.write(".claude.json", account("work"));
    assert_lacks!(machine.call(&[("CLAUDE_CODE_OAUTH_TOKEN", "made-up")]), "made-up");
}

#[test]
fn a_token_that_hooks_cannot_see_is_named() {
    let token = ("CLAUDE_CODE_OAUTH_TOKEN", "made-up-token");
    let machine = Machine::new();
    let mut client = machine.shell(&[token]).program("cat", &[]).spawn().unwrap();
    machine.claude("s1", &[("CLAUDE_PID", &client.id().to_string())]);
    drop(client.stdin.take());
    client.wait().unwrap();
    assert_has!(
        machine.refusal(&[]),
        "hides from hooks",
        "in a shell with the session's CLAUDE_CODE_OAUTH_TOKEN"
    );
    assert_has!(machine.call(&[token]), token.1);

    machine.claude("s2", &[]);
    machine
        .client("claude", r#"{"is_error": true, "result": "Not logged in · Please run /login"}"#);
    assert_has!(machine.0.project.run(&["distill"], "").stderr, token.0);
}

#[test]
fn an_automatic_run_that_sends_nothing_says_so() {
    let machine = Machine::new();
    machine.claude("s1", &[KEY]);
    machine.write(".config/ledger/config.toml", "auto_distill = true");
    machine.shell(&[OTHER_KEY]).ok(&["distill", "--auto"]);
    assert!(machine.0.requests().is_empty());
    assert_has!(machine.0.project.ok(&[]), "see why 1 session stayed unread");
    assert_has!(machine.0.project.run(&["doctor"], "").stdout, "1 session not sent", KEY.0);
    machine.call(&[KEY]);
    assert_lacks!(machine.0.project.ok(&[]), "stayed unread");
}

#[test]
fn a_session_that_changed_its_route_goes_nowhere() {
    let machine = Machine::new();
    machine.claude("s1", &[]);
    Agent::new(&machine.shell(&[GATEWAY]), "s1").prompt("And now in private");
    assert_has!(machine.refusal(&[]), "more than one endpoint");

    // Resumed at the vendor, after turns that no hook saw.
    let machine = Machine::new();
    let mut agent = machine.claude("s1", &[]);
    agent.transcript.row(json!({"type": "api-request-route", "provider": "customEndpoint"}));
    carry_on(&mut agent, &[]);
    assert_has!(machine.refusal(&[]), "a provider other than Anthropic");
}

#[test]
fn a_session_that_no_hook_saw_goes_unasked_only_if_nothing_points_elsewhere() {
    let route = |provider, sign_in| json!({"type": "api-request-route", "provider": provider, "credential": sign_in});
    let reply = |id, model| json!({"type": "assistant", "message": {"id": id, "model": model, "content": []}});
    let signs: [(Value, Variables, &str); 6] = [
        (route("customEndpoint", "none"), &[], "a provider other than Anthropic"),
        (route("anthropic", "login"), &[KEY], "another way of signing in"),
        (route("anthropic", "login"), &[GATEWAY], "requests to Anthropic"),
        (reply("msg_1", "qwen3"), &[], "the model qwen3"),
        (reply("msg_bdrk_1", "claude-opus-4-6"), &[], "a provider other than Anthropic"),
        (reply("msg_1", "claude-opus-4-6"), &[GATEWAY], "the settings point to 127.0.0.1:1"),
    ];
    for (row, shell, sign) in signs {
        let machine = Machine::new();
        machine.claude_before_the_install("s1", row);
        assert_has!(machine.refusal(shell), sign, "at a terminal");
    }
    let machine = Machine::new();
    let transcript = machine.claude_before_the_install("gone", route("anthropic", "login"));
    machine.0.project.ok(&["ingest"]);
    fs::remove_file(transcript).unwrap();
    assert_has!(machine.refusal(&[]), "the transcript is gone");
    machine.claude_before_the_install("plain", route("anthropic", "login"));
    assert_has!(machine.call(&[]), "--model haiku");
}

#[test]
fn the_person_can_agree_to_a_destination_that_is_shown() {
    let machine = Machine::new();
    machine.claude_before_the_install("s1", json!({"type": "system"}));
    let shell = Model { project: machine.shell(&[GATEWAY]) };
    assert_has!(
        answering(&shell, &["distill"], "n"),
        "through `claude` to 127.0.0.1:1 (its usual model)"
    );
    assert!(shell.requests().is_empty());
    assert_has!(answering(&shell, &["distill"], "y"), "Read 1 session");
    assert_has!(shell.requests()[0], GATEWAY.1);
}

#[test]
fn codex_at_openai_gets_the_small_model_on_the_standard_tier_and_no_stray_key() {
    let machine = Machine::new();
    let stray = [("CODEX_API_KEY", "made-up"), ("OPENAI_API_KEY", "made-up")];
    machine.write(".codex/auth.json", json!({"tokens": {"account_id": "work"}}));
    machine.codex("openai", &[], &stray);
    machine.write(".codex/auth.json", json!({"tokens": {"account_id": "home"}}));
    assert_has!(machine.refusal(&[]), "no longer signed in");
    machine.write(".codex/auth.json", json!({"tokens": {"account_id": "work"}}));
    machine.write(".codex/config.toml", "openai_base_url = 'http://127.0.0.1:1/v1'");
    assert_has!(machine.refusal(&[]), "`openai_base_url` is not set as it was");
    machine.write(".codex/config.toml", "service_tier = 'fast'\nmodel_provider = 'ollama'");
    let call = machine.call(&stray);
    assert_has!(
        call,
        "bin/codex exec",
        r#"model_provider="openai""#,
        "-m gpt-6-luna",
        r#"service_tier="default""#
    );
    assert_lacks!(call, "made-up");
}

#[test]
fn codex_follows_the_provider_profile_and_flags_of_the_session() {
    let url = r#"openai_base_url="http://127.0.0.1:1/v1""#;
    let ways: [(&str, &[&str], &str); 5] = [
        ("ollama", &["--oss"], r#"model_provider="ollama""#),
        ("openai", &["-c", "openai_base_url=http://127.0.0.1:1/v1"], url),
        ("openai", &["exec", "--config=openai_base_url='http://127.0.0.1:1/v1'"], url),
        ("openai", &["-p", "local"], "--profile local"),
        ("openai", &["-plocal"], url),
    ];
    for (provider, flags, expected) in ways {
        let machine = Machine::new();
        machine.write(".codex/local.config.toml", url);
        machine.codex(provider, flags, &[]);
        assert_has!(machine.call(&[]), expected, "-m gpt-5.5");
    }
}

#[test]
fn a_provider_of_codex_needs_its_own_key() {
    let provider = "model_providers.firm = { name = 'Firm', base_url = 'http://127.0.0.1:1', env_key = 'FIRM_KEY' }";
    let machine = Machine::new();
    machine.codex("firm", &["-c", provider], &[("FIRM_KEY", "made-up")]);
    assert_has!(machine.refusal(&[("FIRM_KEY", "another")]), "FIRM_KEY");
    machine.write(".codex/.env", "FIRM_KEY=\"made-up\"\n");
    assert_has!(
        machine.call(&[]),
        r#"model_providers.firm.base_url="http://127.0.0.1:1""#,
        "FIRM_KEY=made-up"
    );

    let machine = Machine::new();
    machine.codex("firm", &["-c", "model_providers.firm.experimental_bearer_token=made-up"], &[]);
    assert_has!(machine.refusal(&[]), "experimental_bearer_token");
    assert!(machine.0.project.files_holding("made-up").is_empty());
}

#[test]
fn a_rollout_that_no_hook_saw_goes_unasked_only_to_openai() {
    let machine = Machine::new();
    machine.rollout("ollama");
    assert_has!(machine.refusal(&[]), "point to ollama");
    machine.rollout("openai");
    let profile =
        machine.write(".codex/local.config.toml", "openai_base_url = 'http://127.0.0.1:1'");
    assert_has!(machine.refusal(&[]), "local.config.toml names another endpoint");
    fs::remove_file(profile).unwrap();
    assert_has!(machine.call(&[]), "bin/codex exec", "-m gpt-6-luna");
}
