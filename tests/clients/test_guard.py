"""Guards in every client: what is stopped, what the model is told, and what is left to the client."""

from pathlib import Path

import pytest
from machine import Machine
from mock_api import Json
from steps import bash, call, codex_shell, turn, write
from test_more_clients import delegate, shell
from test_more_clients import write as write_in

RULE = "Make folders with the scaffold script"
STOPPED = "ledger stopped this call"

every_client = pytest.mark.parametrize("client", ["claude-code", "codex", "opencode-1", "opencode-2", "copilot"])


def command(client: str, line: str) -> Json:
    return bash(line) if client == "claude-code" else codex_shell(line) if client == "codex" else shell(client, line)


def create(client: str, path: Path) -> Json:
    if client == "codex":
        return call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+one line\n*** End Patch\n")
    return write(path) if client == "claude-code" else write_in(client, path)


def guard(machine: Machine, client: str, *guards: str) -> None:
    machine.install(client)
    machine.ledger("add", "constraint", RULE, *guards)


def made(machine: Machine, *names: str) -> list[str]:
    return [name for name in names if (machine.project / name).exists()]


@every_client
def test_a_guarded_call_is_stopped_once_and_others_run(machine: Machine, client: str) -> None:
    guard(machine, client, "--before=mkdir")
    machine.ledger("add", "constraint", "Leave the lock file alone", "--before=edit *.lock")
    calls = [
        command(client, "touch free"),
        command(client, "touch also && mkdir first") | {"text": "Free."},
        command(client, "mkdir second") | {"text": "Heard."},
        create(client, machine.project / "a.lock"),
        create(client, machine.project / "a.txt"),
    ]
    run = machine.play(client, *turn("Go.", "Done.", *calls), allow=True)
    assert made(machine, "free", "also", "first", "second", "a.lock", "a.txt") == ["free", "second", "a.txt"]
    assert STOPPED not in run.seen_before("Free.")
    assert RULE in run.seen_before("Heard.").partition(STOPPED)[2]


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_every_matching_call_of_one_reply_is_stopped(machine: Machine, client: str) -> None:
    guard(machine, client, "--before=mkdir")
    both = {"tools": [*command(client, "mkdir a")["tools"], *command(client, "mkdir b")["tools"]]}
    machine.play(client, *turn("Go.", "Done.", both, command(client, "mkdir c")), allow=True)
    assert made(machine, "a", "b", "c") == ["c"]


def test_claude_code_asks_each_time_about_what_it_would_have_run(machine: Machine) -> None:
    guard(machine, "claude-code", "--ask=mkdir")
    run = machine.play("claude-code", *turn("Go.", "Done.", bash("mkdir a"), bash("mkdir b"), bash("touch c")))
    assert len(run.permission_prompts) == 2
    assert RULE in run.seen_before("Done.").partition("leaves this call")[2]
    assert made(machine, "a", "b", "c") == ["c"]


# The rig drives Copilot as an editor does, and there it cannot ask.
@pytest.mark.parametrize("client", ["codex", "opencode-1", "opencode-2", "copilot"])
def test_ask_waits_for_the_persons_next_message(machine: Machine, client: str) -> None:
    guard(machine, client, "--ask=mkdir")
    first = turn("Go.", "May I?", command(client, "mkdir a"), command(client, "mkdir b"))
    second = turn("Yes.", "Done.", command(client, "mkdir c"), command(client, "mkdir d"))
    run = machine.play(client, *first, *second, allow=True)
    assert "Ask them" in run.seen_before("May I?")
    assert made(machine, "a", "b", "c", "d") == ["c"]


@every_client
def test_the_clients_own_prompt_still_appears(machine: Machine, client: str) -> None:
    line = 'python3 -c \'open("made", "w")\''
    attempt = command(client, line)
    if client == "codex":
        attempt = call("exec_command", {"cmd": line, "sandbox_permissions": "require_escalated", "justification": "?"})
    (machine.project / "opencode.json").write_text('{"permission": {"bash": "ask"}}')
    guard(machine, client, "--before=python3")
    run = machine.play(client, {"user": "Go."}, attempt, attempt)
    # Claude Code lists a hook's refusal among its own.
    assert len(run.permission_prompts) == (2 if client == "claude-code" else 1)
    assert made(machine, "made") == []
    assert "(1 stop)" in machine.ledger("rules")


@every_client
def test_a_subagent_is_stopped_too(machine: Machine, client: str) -> None:
    guard(machine, client, "--before=mkdir")
    task = "Lay out the billing module"
    work: list[Json] = [command(client, "mkdir a") | {"when": task}, {"text": "Heard.", "when": STOPPED}]
    if client == "codex":
        spawn = {"tools": [{"name": "spawn_agent", "namespace": "multi_agent_v1", "input": {"message": task}}]}
        work = [spawn, codex_shell("true") | {"when": "agent_id", "after": "Heard."}, *work]
    elif client == "claude-code":
        work.insert(0, call("Agent", {"description": "Lay out", "prompt": task, "run_in_background": False}))
    else:
        work.insert(0, delegate(client, task))
    run = machine.play(client, *turn("Have it done.", "Done.", *work), allow=True)
    assert RULE in run.seen_before("Heard.").partition(STOPPED)[2]
    assert made(machine, "a") == []


@every_client
def test_a_known_failure_comes_back_when_the_command_fails(machine: Machine, client: str) -> None:
    machine.install(client)
    why = "--why=node-gyp stops with: libvips headers not found; use the prebuilt package"
    machine.ledger("add", "failed", "Building sharp from source", why)
    (machine.project / "sharp.log").write_text("node-gyp: libvips headers not found\n")
    calls = command(client, "cat sharp.log"), command(client, "cat sharp.log && false") | {"text": "Passed."}
    run = machine.play(client, *turn("Go.", "Failed.", *calls), allow=True)
    assert [run.seen_before(reply).count("about this failure") for reply in ("Passed.", "Failed.")] == [0, 1]


def test_copilot_runs_its_tools_when_the_program_is_gone(machine: Machine) -> None:
    guard(machine, "copilot", "--before=mkdir")
    machine.binary.unlink()
    machine.play("copilot", *turn("Go.", "Done.", shell("copilot", "mkdir a")), allow=True)
    assert made(machine, "a") == ["a"]
