"""A subagent is handed what bears on its own task, and its compaction is its own."""

import json

from machine import Machine
from mock_api import Json
from steps import FULL_CONTEXT, bash, call, turn

TASK = "Queue the billing events in Redis streams"
REASON = "The host offers no Redis"


def decide(machine: Machine, client: str) -> None:
    machine.install(client)
    machine.ledger("add", "decision", "Queue billing events in Postgres", "--rejected=Redis streams", f"--why={REASON}")


def test_claude_codes_subagent_hears_of_a_decision_and_compacts_alone(machine: Machine) -> None:
    decide(machine, "claude-code")
    delegate = call("Agent", {"description": "Queue", "prompt": TASK, "run_in_background": False})
    work: list[Json] = [
        bash("ls") | {"text": "Begun.", "when": TASK},
        bash("ls") | FULL_CONTEXT,
        {"summary": "Its own summary."},
        {"text": "Queued."},
    ]
    run = machine.play("claude-code", *turn("Have it done.", "Done.", bash("sleep 1"), delegate, *work))
    assert REASON in run.seen_before("Begun.")
    assert json.loads(machine.ledger("log", "--json")) == []


def test_codexs_subagent_hears_of_a_decision_once(machine: Machine) -> None:
    decide(machine, "codex")
    spawn = {"tools": [{"name": "spawn_agent", "namespace": "multi_agent_v1", "input": {"message": TASK}}]}
    replies: list[Json] = [{"text": "Done.", "when": "agent_id", "after": "Queued."}, {"text": "Queued.", "when": TASK}]
    run = machine.play("codex", {"user": "Have it done."}, spawn, *replies)
    assert run.seen_before("Queued.").count(REASON) == 1
