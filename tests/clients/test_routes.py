"""The real clients and two mocks: a session held on one is never sent to the other."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest
from machine import Machine, executable, json_lines, strings
from mock_api import Json, Script, serve
from rig import BASE_PATH, UNSHARE, raise_loopback

PRIVATE_PORT, USUAL_PORT = 18081, 18082
PRIVATE, USUAL = (f"http://127.0.0.1:{port}" for port in (PRIVATE_PORT, USUAL_PORT))
PRIVATE_WORDS, USUAL_WORDS = "Add the secret walrus", "Add the public zebra"
LATER = {"LEDGER_TEST_NOW": "2099-01-01T00:00:00Z"}

SHELL = {
    "ANTHROPIC_BASE_URL": USUAL,
    "ANTHROPIC_API_KEY": "dummy-key-for-the-mock",
    "MOCK_API_KEY": "dummy-key-for-the-mock",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}

CODEX_SETTINGS = f"""\
model = "gpt-5.5"
model_provider = "usual"
service_tier = "fast"
check_for_update_on_startup = false
analytics.enabled = false
features.enable_request_compression = false
model_providers.usual = {{ name = "Usual", base_url = "{USUAL}/v1", env_key = "MOCK_API_KEY" }}
"""
TO_PRIVATE = f'model_providers.usual.base_url = "{PRIVATE}/v1"'
CLAUDE_TO_PRIVATE = {"env": {"ANTHROPIC_BASE_URL": PRIVATE}}
TOKEN = {"CLAUDE_CODE_OAUTH_TOKEN": "dummy-key-of-a-subscription"}

# How the private session is pointed at its mock: by flags, variables, or files in the home or the project.
WAYS: dict[str, Json] = {
    "claude-variable": {"env": {"ANTHROPIC_BASE_URL": PRIVATE}},
    "claude-flag": {"flags": ["--settings", json.dumps(CLAUDE_TO_PRIVATE)]},
    "claude-project": {"project": {".claude/settings.local.json": json.dumps(CLAUDE_TO_PRIVATE)}},
    "claude-token": {"env": {"ANTHROPIC_BASE_URL": PRIVATE, "ANTHROPIC_API_KEY": ""} | TOKEN},
    "codex-flag": {"flags": ["-c", TO_PRIVATE]},
    "codex-profile": {"flags": ["--profile", "private"], "home": {".codex/private.config.toml": TO_PRIVATE}},
    "codex-local": {"flags": ["-c", "model_provider=ollama"], "env": {"CODEX_OSS_BASE_URL": f"{PRIVATE}/v1"}},
}


class Nothing(Script):
    def _choose(self, path: str, body: Json) -> tuple[str, Json]:
        return ("turn", {"text": "none"}) if path.endswith(("/messages", "/responses")) else ("other", {})


def readings(log: Path) -> list[Json]:
    """The requests that `distill` made."""
    bodies = [request["body"] for request in json_lines(log)] if log.exists() else []
    return [body for body in bodies if any("# End of session" in text for text in strings(body))]


def live(root: Path, home: Path, name: str, how: str) -> None:
    """Runs inside a namespace, where the two mocks are all that there is."""
    raise_loopback()
    serve(Nothing([], root / "private.jsonl"), PRIVATE_PORT)
    serve(Nothing([], root / "usual.jsonl"), USUAL_PORT)
    shell, way = SHELL | {"HOME": str(home), "PATH": f"{home / 'bin'}:{BASE_PATH}"}, WAYS[name]

    def run(argv: list[str], env: dict[str, str]) -> None:
        subprocess.run(argv, env=shell | env, stdin=subprocess.DEVNULL, check=True, timeout=90)

    def session(words: str, flags: list[str], env: dict[str, str]) -> None:
        """Two turns, since one would pass for a script's."""
        if name.startswith("claude"):
            start, again = ["claude", "-p", "--model", "own-model", *flags], ["--continue"]
        else:
            start, again = (
                ["codex", "exec", "--dangerously-bypass-hook-trust", "-m", "own-model", *flags],
                ["resume", "--last"],
            )
        run([*start, words], env)
        run([*start, *again, "Thanks"], env)

    for file, text in way.get("project", {}).items():
        Path(file).parent.mkdir(exist_ok=True)
        Path(file).write_text(text)
    session(PRIVATE_WORDS, way.get("flags", []), way.get("env", {}))
    for file in way.get("project", {}):
        Path(file).unlink()
    # From here on, the user's settings and the shell both say the usual mock.
    if name.startswith("claude"):
        settings = home / ".claude/settings.json"
        settings.write_text(json.dumps(json.loads(settings.read_text()) | {"env": {"ANTHROPIC_BASE_URL": USUAL}}))
    if how == "typed":
        session(USUAL_WORDS, [], {})
        run(["ledger", "distill"], LATER | TOKEN)
        return
    (home / ".config/ledger").mkdir(parents=True, exist_ok=True)
    (home / ".config/ledger/config.toml").write_text("auto_distill = true\n")
    session(USUAL_WORDS, [], LATER)
    deadline = time.monotonic() + 60
    unsent = Path(".git/ledger/distill.unsent")
    while not (readings(root / "private.jsonl") or unsent.exists()) and time.monotonic() < deadline:
        time.sleep(0.2)


@pytest.mark.parametrize("how", ["typed", "automatic"])
@pytest.mark.parametrize("name", WAYS)
def test_a_session_goes_only_where_it_went(machine: Machine, name: str, how: str) -> None:
    client = "claude-code" if name.startswith("claude") else "codex"
    machine.binary.with_name(client.removesuffix("-code")).symlink_to(executable(client))
    (machine.home / ".codex").mkdir()
    for file, text in ({".codex/config.toml": CODEX_SETTINGS} | WAYS[name].get("home", {})).items():
        (machine.home / file).write_text(text)
    machine.install(client)

    argv = [*UNSHARE, sys.executable, "-B", __file__, str(machine.root), str(machine.home), name, how]
    done = subprocess.run(argv, cwd=machine.project, env={"PATH": BASE_PATH}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr

    private, usual = machine.root / "private.jsonl", machine.root / "usual.jsonl"
    assert PRIVATE_WORDS not in usual.read_text() and USUAL_WORDS not in private.read_text()
    if (name, how) == ("claude-token", "automatic"):
        # Claude Code hides the token from its hooks, and the shell's key is another account's.
        assert not readings(private)
        assert "signed in with CLAUDE_CODE_OAUTH_TOKEN" in machine.ledger("distill", "--dry-run")
        return
    (reading,) = readings(private)
    assert PRIVATE_WORDS in json.dumps(reading)
    assert (reading["model"], reading.get("service_tier")) == ("own-model", None)
    if how == "typed":
        assert [USUAL_WORDS in json.dumps(body) for body in readings(usual)] == [True]
    notes = [file.read_text() for file in machine.home.glob(".local/state/ledger/routes/*")]
    assert notes and "dummy-key" not in "".join(notes)


if __name__ == "__main__":
    live(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], sys.argv[4])
