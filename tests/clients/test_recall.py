"""A decision that was made on a branch long ago reaches the model when a prompt goes against it."""

import pytest
from machine import Machine
from steps import call, turn

DECISION = "Queue events in Postgres"
SWEEP = f"""decision: {DECISION}
  why: The host offers nothing else
  rejected: Redis streams
  cues: job backlog, message broker
  file: queue.rs
"""


def sweep(machine: Machine, lines: str) -> None:
    document = machine.project.parent / "document.sweep"
    document.write_text(lines)
    machine.ledger("sweep", "record", document)


def bury_a_merged_decision(machine: Machine) -> None:
    machine.git("config", "user.name", "Tester")
    machine.git("config", "user.email", "tester@example.com")
    machine.git("switch", "--create", "billing")
    sweep(machine, SWEEP)
    (machine.project / "queue.rs").write_text("one line\n")
    machine.git("add", "queue.rs")
    machine.git("commit", "--message", "Queue")
    machine.git("switch", "-")
    machine.git("merge", "--squash", "billing")
    machine.git("commit", "--message", "Billing")
    machine.git("branch", "-D", "billing")
    sweep(machine, "".join(f"decision: Module {number} gets its own folder\n" for number in range(40)))


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_it_comes_with_the_prompt_that_goes_against_it_and_no_other(machine: Machine, client: str) -> None:
    machine.install(client)
    bury_a_merged_decision(machine)
    steps = [*turn("Fix the typo in the footer.", "Fixed."), *turn("Move the job backlog to Redis.", "Are you sure?")]
    run = machine.play(client, *steps)
    assert DECISION not in run.seen_before("Fixed.")
    assert f"{DECISION} (The host offers nothing else" in run.seen_before("Are you sure?")
    assert "not merged" not in run.seen_before("Are you sure?")


def test_it_comes_when_its_file_is_read(machine: Machine) -> None:
    machine.install("claude-code")
    bury_a_merged_decision(machine)
    read = call("Read", {"file_path": str(machine.project / "queue.rs")})
    run = machine.play("claude-code", *turn("Hello.", "Hello to you."), *turn("Tidy up.", "Tidied.", read))
    assert DECISION not in run.seen_before("Hello to you.")
    assert DECISION in run.seen_before("Tidied.")


def test_a_subagent_gets_it_for_its_task(machine: Machine) -> None:
    machine.install("claude-code")
    bury_a_merged_decision(machine)
    words = "Move the job backlog to Redis"
    task = call("Agent", {"description": "Move", "prompt": words, "run_in_background": False})
    run = machine.play("claude-code", *turn("Delegate it.", "Done.", task, {"text": "Moved.", "when": words}))
    assert "Delegate it." not in run.seen_before("Moved."), "that was not the subagent's request"
    assert DECISION in run.seen_before("Moved.")
