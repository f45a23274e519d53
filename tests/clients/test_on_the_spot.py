"""The agent records a rule as it is said, unasked and unprompted, and the next session starts with it."""

import re

import pytest
from machine import EXECUTABLES, Machine
from mock_api import Json
from steps import bash, codex_tool, turn
from test_more_clients import shell

ASKING = "When the person sets a rule"
SAID = "Add dayjs. And in this repo it's pnpm, never npm."
QUOTE = "it's pnpm, never npm"
RULE = "Install packages with pnpm"


def add(client: str, program: str = "ledger") -> Json:
    if client == "codex":
        return codex_tool("add", {"kind": "constraint", "text": RULE, "quote": QUOTE, "before": ["npm install"]})
    command = f'{program} add constraint "{RULE}" --quote "{QUOTE}" --before "npm install"'
    return bash(command) if client == "claude-code" else shell(client, command)


def say_it_once(machine: Machine, client: str, program: str = "ledger") -> None:
    run = machine.play(
        client, *turn("Hello.", "Hi."), *turn(SAID, "Noted.", add(client, program) | {"text": "Saving."})
    )
    assert run.seen_before("Saving.").count(ASKING) == 1
    assert client == "codex" or f"`{program} add constraint" in run.seen_before("Saving.")
    assert run.permission_prompts == []
    assert "It is kept as the person's" in run.seen_before("Noted.")
    first = machine.play(client, *turn("Add lodash.", "First.")).seen_before("First.")
    assert re.search(f"Rules that the person set.*:\n- {RULE}", first)


@pytest.mark.parametrize("client", EXECUTABLES)
def test_it_is_in_the_next_sessions_first_request_as_the_persons(machine: Machine, client: str) -> None:
    machine.install(client)
    say_it_once(machine, client)


def test_the_line_names_the_program_where_it_is_not_on_the_path(machine: Machine) -> None:
    machine.path = machine.path.partition(":")[2]
    machine.install("claude-code")
    say_it_once(machine, "claude-code", f"'{machine.binary}'")


def test_a_script_is_not_asked(machine: Machine) -> None:
    machine.install("claude-code")
    assert ASKING not in machine.play("claude-code", *turn(SAID, "Done.")).seen_before("Done.")
