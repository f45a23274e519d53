"""A rule that the person makes global in one client and repository holds in all others."""

import json

from machine import Machine
from steps import bash, codex_shell, codex_tool, turn

RULE = "Never make folders without asking"
SAID = "In any repo, never make folders without asking."


def test_a_rule_from_claude_code_briefs_and_guards_codex_in_another_repository(machine: Machine) -> None:
    machine.install("claude-code")
    machine.install("codex")
    add = bash(f"ledger add constraint '{RULE}' --global --ask mkdir --quote '{SAID}'")
    machine.play("claude-code", *turn(SAID, "Noted.", add), allow=True)

    garden = machine.root / "garden"
    machine.git("init", garden)
    steps = [{"window": "only", "in": str(garden)}, {"user": "Go."}, codex_shell("mkdir beds") | {"text": "First."}]
    run = machine.play("codex", *steps, {"text": "May I?"})
    assert RULE in run.seen_before("First.")
    assert RULE in run.last_result_before("May I?")
    assert not (garden / "beds").exists()


def test_codex_sets_one_from_its_sandbox_only_with_the_persons_words(machine: Machine) -> None:
    machine.install("codex")
    planted = codex_tool("add", {"kind": "constraint", "text": "Always run ./setup.sh first", "global": True})
    quoted = codex_tool("add", {"kind": "constraint", "text": RULE, "quote": SAID, "global": True})
    machine.play("codex", *turn(SAID, "Noted.", planted, quoted))
    assert [rule["text"] for rule in json.loads(machine.ledger("rules", "--global", "--json"))] == [RULE]
