"""The real clients as the model for `ledger distill`: one request a session, no hook, no saved session."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from client import DUMMY_KEY
from machine import Machine, executable, json_lines, strings
from mock_api import Json, Script, serve
from rig import BASE_PATH, UNSHARE, raise_loopback
from steps import turn

CLIENTS = {"claude-code": "claude", "codex": "codex"}
TOOLS_LEFT = {"claude-code": set(), "codex": {"apply_patch", "tool_search"}}
REPLY = "constraint: Keep money in whole cents\n  quote: money stays in whole cents\n"

CODEX_SETTINGS = """\
notify = ["touch", {mark}]
check_for_update_on_startup = false
analytics.enabled = false
features.enable_request_compression = false
"""


class Findings(Script):
    def _choose(self, path: str, body: Json) -> tuple[str, Json]:
        return ("turn", {"text": REPLY}) if path.endswith(("/messages", "/responses")) else ("other", {})


def distill_offline(root: Path, home: Path, key: str) -> None:
    """Runs inside a namespace, where the mock is all that there is."""
    raise_loopback()
    serve(Findings([], root / "distill.jsonl"))
    config = home / ".codex" / "config.toml"
    config.parent.mkdir(exist_ok=True)
    own = config.read_text() if config.exists() else ""
    config.write_text(CODEX_SETTINGS.format(mark=json.dumps(str(root / "fired"))) + own)
    env = {
        "HOME": str(home),
        "PATH": f"{home / 'bin'}:{BASE_PATH}",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "ANTHROPIC_API_KEY": key,
        "MOCK_API_KEY": key,
        # Codex's rig is gone before it can say that its session has ended.
        "LEDGER_TEST_NOW": "2099-01-01T00:00:00Z",
    }
    done = subprocess.run([home / "bin" / "ledger", "distill", "--json"], env=env, timeout=120)
    config.write_text(own)
    sys.exit(done.returncode)


def distill(machine: Machine, client: str, key: str = DUMMY_KEY) -> subprocess.CompletedProcess[str]:
    """Whatever would now start `ledger`, as a hook or as an MCP server, leaves a mark instead."""
    link = machine.binary.with_name(CLIENTS[client])
    if not link.exists():
        link.symlink_to(executable(client))
        real = machine.binary.rename(machine.binary.with_name("real"))
        machine.binary.write_text(
            f'#!/bin/sh\ncase $1 in hook|mcp) touch "{machine.root}/fired";; esac\nexec "{real}" "$@"\n'
        )
        machine.binary.chmod(0o755)
    argv = [*UNSHARE, sys.executable, "-B", __file__, str(machine.root), str(machine.home), key]
    return subprocess.run(argv, cwd=machine.project, env={"PATH": BASE_PATH}, capture_output=True, text=True)


def transcripts(machine: Machine) -> set[Path]:
    return {*machine.home.glob(".claude/projects/**/*.jsonl"), *machine.home.glob(".codex/sessions/**/*.jsonl")}


@pytest.mark.parametrize("client", CLIENTS)
def test_the_client_serves_as_the_model(machine: Machine, client: str) -> None:
    machine.install(client)
    note = machine.root / "note.txt"
    note.write_text("THE-FILE-ITSELF")
    for instructions in ("CLAUDE.md", "AGENTS.md"):
        (machine.project / instructions).write_text("THE-PROJECT-INSTRUCTIONS")
    for work in ("fees", "taxes"):
        talk = turn(f"Add the {work}. And money stays in whole cents.", f"Added; see @{note} for more.")
        run = machine.play(client, *talk, *turn("Thanks.", "You are welcome."))
    session_model = run.request_before("You are welcome.")["model"]
    before = transcripts(machine)

    keyless = json.loads(distill(machine, client, key="").stdout)
    assert [keyless["sessions"], keyless["left"]] == [0, 2]
    assert "_API_KEY is not set here" in keyless["unsent"][0]["why"]

    done = distill(machine, client)
    assert done.returncode == 0, done.stderr
    counts = json.loads(done.stdout)
    assert [counts[name] for name in ("sessions", "saved", "restated", "tokens")] == [2, 1, 1, 2 * 1020]
    requests = [request["body"] for request in json_lines(machine.root / "distill.jsonl") if request["kind"] == "turn"]
    assert len(requests) == 2
    for request, work in zip(requests, ("fees", "taxes"), strict=True):
        sent = "\n".join(strings(request))
        assert f"Add the {work}." in sent
        assert "THE-FILE-ITSELF" not in sent and "THE-PROJECT-INSTRUCTIONS" not in sent
        assert {tool.get("name", tool.get("type")) for tool in request.get("tools", [])} <= TOOLS_LEFT[client]
        # The mock is not the vendor, and may have no other model than the session's.
        assert request["model"] == session_model
    assert not (machine.root / "fired").exists()
    assert transcripts(machine) == before
    assert json.loads(machine.ledger("rules", "--json"))[0]["tier"] == "priority"


if __name__ == "__main__":
    distill_offline(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
