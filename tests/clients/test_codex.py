"""Codex, under its default sandbox, on the same ledger as Claude Code."""

import json

import pytest
from machine import Machine
from mock_api import Json
from steps import COMPACT, EMPTY_SUMMARY, FULL_CONTEXT, call, codex_shell, codex_tool, record, sweep, turn

RULE = "Never edit the generated client"
READERS = ["questions", "resume", "notepad", "brief", "log", "files", "audit"]
PATCH = call("apply_patch", "*** Begin Patch\n*** Add File: refunds.rs\n+one line\n*** End Patch\n")


def test_a_rule_from_one_client_opens_the_other_s_first_request(machine: Machine) -> None:
    machine.add_accounting_tool()
    machine.install("claude-code")
    machine.install("codex")
    skill = (machine.home / ".claude/skills/save-before-compact/SKILL.md").read_text()
    machine.play("claude-code", *sweep(f"constraint: {RULE}", "Saved.", skill))

    add = codex_tool("add", {"kind": "constraint", "text": "Amounts are whole cents"})
    codex = machine.play("codex", {"user": "Remember: whole cents."}, add | {"text": "First."}, {"text": "Noted."})
    assert codex.permission_prompts == []
    assert RULE in codex.seen_before("First.")
    assert "Amounts are whole cents" in machine.play("claude-code", *turn("hi", "Hello.")).brief_before("Hello.")


@pytest.mark.parametrize(
    "loss",
    [
        [*COMPACT, *turn("Carry on.", "After.")],
        turn("Carry on.", "After.", codex_shell("true") | FULL_CONTEXT, EMPTY_SUMMARY),
    ],
    ids=["manual", "automatic"],
)
def test_a_compaction_is_recorded_and_recovered_from(machine: Machine, loss: list[Json]) -> None:
    machine.install("codex")
    add = codex_tool("add", {"kind": "constraint", "text": RULE})
    seen = machine.play("codex", *turn("Write the handler.", "Written.", add, PATCH), *loss).seen_before("After.")
    assert "Add File: refunds.rs" not in seen, "the context was not replaced"
    assert RULE in seen
    assert "refunds.rs" in seen
    assert seen.count("Write the handler.") == 1, "Codex carries prompts over itself"
    (compaction,) = json.loads(machine.ledger("audit", "--json"))["compactions"]
    assert {unit["verdict"] for unit in compaction["units"] if unit["kind"] == "file"} == {"unknown"}


@pytest.mark.parametrize("hooks", [True, False], ids=["hooks", "hooks not approved"])
@pytest.mark.parametrize("in_worktree", [False, True], ids=["checkout", "worktree"])
def test_a_sweep_and_a_query_work_in_the_sandbox(machine: Machine, in_worktree: bool, hooks: bool) -> None:
    machine.install("codex")
    folder = machine.worktree("billing") if in_worktree else machine.project
    lines = "goal: billing\ndecision: Queue events in Postgres"
    run = machine.play(
        "codex",
        {"window": "only", "in": str(folder)},
        {"user": "$save-before-compact"},
        codex_shell("ledger sweep begin && cat RESUME.md"),
        codex_shell(record(lines)) | {"text": "Begun."},
        codex_tool("sweep", {"lines": lines}) | {"text": "Refused."},
        codex_shell("ledger query queue --kind decision | tr a-z A-Z"),
        codex_shell(" && ".join(f"ledger {command}" for command in READERS)) | {"text": "Saved."},
        {"text": "Read."},
        trust_hooks=hooks,
    )
    assert run.permission_prompts == []
    assert "Write no chat text until" in run.seen_before("Begun."), "the skill was not loaded"
    assert "Sweep begun." in run.last_result_before("Begun.")
    assert "sweep in progress" in run.last_result_before("Begun.")
    assert "MCP" in run.last_result_before("Refused.")
    assert "QUEUE EVENTS IN POSTGRES" in run.last_result_before("Saved.")
    assert "exited with code 0" in run.last_result_before("Read.")
    assert "warning" not in run.last_result_before("Begun.") + run.last_result_before("Read.")
    assert "Queue events in Postgres" in (folder / "RESUME.md").read_text()
    assert "sweep in progress" not in (folder / "RESUME.md").read_text()
    assert machine.git("-C", folder, "status", "--porcelain") == ""


def test_an_empty_sweep_in_the_sandbox_leaves_no_stub(machine: Machine) -> None:
    machine.install("codex")
    steps = codex_shell("ledger sweep begin"), codex_shell(record(""))
    run = machine.play("codex", *turn("$save-before-compact", "Nothing.", *steps))
    assert "nothing new to save" in run.last_result_before("Nothing.").lower()
    assert not (machine.project / "RESUME.md").exists()


def test_doctor_sees_whether_the_hooks_are_approved_and_run(machine: Machine) -> None:
    def hooks() -> Json:
        (check,) = (check for check in json.loads(machine.ledger("doctor", "--json")) if check["name"] == "Codex hooks")
        return dict(check)

    machine.install("codex")
    machine.play("codex", *turn("hi", "Hello."), trust_hooks=False)
    assert "10 of 10 are not approved" in hooks()["detail"]
    machine.play("codex", *turn("hi", "Hello."))
    assert hooks()["status"] == "ok"

    # A moved program means a new command, which the old approval does not cover.
    machine.binary = machine.binary.rename(machine.root / "ledger")
    machine.install("codex")
    machine.play("codex", *turn("hi", "Hello."), trust_hooks=False)
    assert "as they now stand" in hooks()["detail"]


@pytest.mark.parametrize("also_for_the_user", [False, True])
def test_a_project_install_works_and_runs_nothing_twice(machine: Machine, also_for_the_user: bool) -> None:
    machine.install("codex", "--project")
    if also_for_the_user:
        machine.install("codex")
    machine.trust_project()
    machine.ledger("add", "constraint", RULE)
    add = codex_tool("add", {"kind": "fact", "text": "Staging has no Redis"})
    run = machine.play("codex", *turn("hi", "Hello.", add))
    assert run.seen_before("Hello.").count(RULE) == 1
    assert "Staging has no Redis" in machine.ledger("query", "staging")
