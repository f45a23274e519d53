"""/save-before-compact in Claude Code, from the keystroke to the files."""

import json

import pytest
from machine import Machine
from steps import bash, call, record, sweep, turn

OPTION_B = """goal: pick the queue
decision: Go with option B, the Postgres queue
  why: It's "one less thing" to run, and costs $0
  rejected: option A, Redis
next: Write the migration in `db/queue.sql`."""


@pytest.mark.parametrize("options", [[], ["--no-hooks"], ["--project"]], ids=str)
def test_a_reversal_is_saved_without_a_prompt(machine: Machine, options: list[str]) -> None:
    machine.install("claude-code", *options)
    machine.trust_project()
    run = machine.play(
        "claude-code",
        *turn("Use option A for the queue.", "Going with A."),
        *turn("actually, go with option B, not A", "B it is."),
        *sweep(OPTION_B, "Saved."),
    )
    assert run.permission_prompts == []
    assert "Sweep begun." in run.seen_before("Saved.")
    assert "Go with option B" in (machine.project / "RESUME.md").read_text()
    (found,) = json.loads(machine.ledger("query", "queue", "--kind=decision", "--json"))
    assert (found["text"], found["session"]) == ("Go with option B, the Postgres queue", run.output[-1]["session_id"])


@pytest.mark.parametrize("options", [[], ["--no-hooks"]], ids=str)
def test_two_trivial_turns_leave_no_trace(machine: Machine, options: list[str]) -> None:
    machine.install("claude-code", *options)
    # The hooks record every session, inside .git/; without them not even that changes.
    apart_from = None if options else machine.project / ".git" / "ledger"
    before = machine.project_files(apart_from)
    run = machine.play("claude-code", *turn("hi", "Hello."), *turn("What is 2 + 2?", "4."), *sweep("", "Nothing."))
    assert run.permission_prompts == []
    assert "nothing new to save, you're safe to compact" in run.seen_before("Nothing.").lower()
    assert machine.project_files(apart_from) == before


def test_the_model_can_start_the_skill_behind_another_ledger(machine: Machine) -> None:
    machine.add_accounting_tool()
    machine.install("claude-code")
    skill = (machine.home / ".claude/skills/save-before-compact/SKILL.md").read_text()
    steps = call("Skill", {"skill": "save-before-compact"}), bash(record(OPTION_B, skill))
    run = machine.play("claude-code", *turn("I'm about to compact.", "Saved.", *steps))
    assert run.permission_prompts == []
    assert "Sweep begun." in run.seen_before("Saved.")
    assert "Go with option B" in (machine.project / "RESUME.md").read_text()


def test_what_erases_or_sends_still_asks(machine: Machine) -> None:
    machine.install("claude-code")
    commands = ["ledger sync", "ledger forget 4be1c07a", "ledger install", "ledger uninstall"]
    run = machine.play("claude-code", *turn("/save-before-compact", "Refused.", *map(bash, commands)))
    assert [prompt["tool_input"]["command"] for prompt in run.permission_prompts] == commands
    assert "mcp__" not in str([tool["name"] for tool in run.requests[-1]["body"]["tools"]])
