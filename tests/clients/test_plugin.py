"""The repository as a Claude Code plugin and marketplace."""

import shutil
from pathlib import Path

import pytest
from machine import Machine
from steps import bash, sweep, turn
from test_on_the_spot import say_it_once

REPOSITORY = Path(__file__).resolve().parents[2]
RULE = "Amounts are whole cents"


@pytest.fixture
def plugin(machine: Machine) -> Path:
    """Installs the plugin from a copy under the home folder, where a download would also be."""
    checkout = machine.home / "session-ledger"
    for folder in (".claude-plugin", "plugin"):
        shutil.copytree(REPOSITORY / folder, checkout / folder)
    machine.claude("plugin", "marketplace", "add", checkout)
    machine.claude("plugin", "install", "ledger@session-ledger")
    return checkout / "plugin"


@pytest.mark.parametrize("folder", [".", "plugin"])
def test_the_client_validates_it(machine: Machine, folder: str) -> None:
    assert "Validation passed" in machine.claude("plugin", "validate", "--strict", REPOSITORY / folder)


def test_it_runs_a_sweep_behind_another_ledger(machine: Machine, plugin: Path) -> None:
    machine.add_accounting_tool()
    skill = (plugin / "skills/save-before-compact/SKILL.md").read_text().replace("${CLAUDE_PLUGIN_ROOT}", str(plugin))
    run = machine.play("claude-code", *sweep(f"constraint: {RULE}", "Saved.", skill))
    assert run.permission_prompts == []
    assert "Sweep begun." in run.seen_before("Saved.")
    assert RULE in machine.ledger("notepad")
    assert "Claude Code plugin: enabled" in machine.ledger("doctor")


@pytest.mark.usefixtures("plugin")
def test_a_rule_is_recorded_without_a_prompt_and_nothing_else_is_let_through(machine: Machine) -> None:
    say_it_once(machine, "claude-code")
    others = [bash("ledger forget --before 2020-01-01"), bash("ledger add note x && ledger sync")]
    assert len(machine.play("claude-code", *turn("Go on.", "Refused.", *others)).permission_prompts) == len(others)


@pytest.mark.parametrize("installs", [[], [[]], [["--project"]], [[], ["--project"]], [["--no-hooks"]]], ids=str)
@pytest.mark.usefixtures("plugin")
def test_the_brief_comes_once_whatever_else_is_installed(machine: Machine, installs: list[list[str]]) -> None:
    for options in installs:
        machine.install("claude-code", *options)
    machine.trust_project()
    machine.ledger("add", "constraint", RULE)
    assert machine.play("claude-code", *turn("hi", "Hello.")).seen_before("Hello.").count(RULE) == 1


@pytest.mark.usefixtures("plugin")
def test_without_the_program_it_says_once_how_to_get_it(machine: Machine) -> None:
    machine.binary.unlink()
    runs = [machine.play("claude-code", *turn("hi", "Hello."), *turn("bye", "Bye.")) for _ in range(2)]
    responses = [[line for line in run.output if line.get("subtype") == "hook_response"] for run in runs]
    assert [sum("cargo install --locked" in line["stdout"] for line in lines) for lines in responses] == [1, 0]
    assert {line["outcome"] for lines in responses for line in lines} == {"success"}
    assert "cargo install" not in runs[0].seen_before("Bye.")
