"""What Claude Code's model is handed after a compaction, after /clear, and as a subagent."""

import pytest
from machine import Machine
from mock_api import Json
from steps import CLEAR, COMPACT, EMPTY_SUMMARY, FULL_CONTEXT, bash, call, sweep, turn, write

RULE = "Never edit the generated client"


@pytest.fixture(autouse=True)
def installed(machine: Machine) -> None:
    machine.install("claude-code")


def work(machine: Machine) -> list[Json]:
    """A rule is saved and a file written; then a turn passes, since the client keeps the last one."""
    return [
        *turn("Write the refund handler.", "Written.", write(machine.project / "refunds.rs")),
        *sweep(f"goal: refunds\nconstraint: {RULE}\nfile: refunds.rs\n  status: done", "Saved."),
        *turn("Thanks.", "You are welcome."),
    ]


@pytest.mark.parametrize(
    "loss",
    [
        turn("Carry on.", "After.", bash("true"), bash("true") | FULL_CONTEXT, EMPTY_SUMMARY),
        [*COMPACT, *turn("Carry on.", "After.")],
        [CLEAR, *turn("Carry on.", "After.")],
    ],
    ids=["automatic", "compact", "clear"],
)
def test_the_rule_and_the_file_come_back(machine: Machine, loss: list[Json]) -> None:
    run = machine.play("claude-code", *work(machine), *loss)
    assert "Written." not in run.seen_before("After."), "the context was not replaced"
    assert RULE in run.brief_before("After.")
    assert "refunds.rs" in run.brief_before("After.")


def test_a_file_comes_back_without_a_sweep(machine: Machine) -> None:
    machine.ledger("add", "constraint", RULE)
    steps = write(machine.project / "refunds.rs"), bash("true"), bash("true") | FULL_CONTEXT, EMPTY_SUMMARY
    brief = machine.play("claude-code", *turn("Write the handler.", "After.", *steps)).brief_before("After.")
    assert RULE in brief
    assert "refunds.rs" in brief


def test_a_subagent_is_told_the_rule(machine: Machine) -> None:
    task = call("Agent", {"description": "Look", "prompt": "COUNT-THE-FILES", "run_in_background": False})
    delegate = turn("Have it checked.", "Checked.", task, {"text": "Three.", "when": "COUNT-THE-FILES"})
    seen = machine.play("claude-code", *work(machine), *delegate).seen_before("Three.")
    assert "Have it checked." not in seen, "that was not the subagent's request"
    assert RULE in seen


@pytest.mark.parametrize("loss", [COMPACT, [CLEAR]], ids=["compact", "clear"])
@pytest.mark.parametrize("apart", [False, True], ids=["one checkout", "two worktrees"])
def test_parallel_sessions_each_get_their_own_state(machine: Machine, apart: bool, loss: list[Json]) -> None:
    folders = {"billing": machine.project, "search": machine.worktree("search") if apart else machine.project}
    steps: list[Json] = []
    for name, folder in folders.items():
        steps += [{"window": name, "in": str(folder)}]
        steps += sweep(f"goal: {name}\nstate: The {name} rewrite is half done.", f"Saved {name}.")
    for name in folders:
        steps += [{"window": name}, *loss, *turn("Carry on.", f"Back at {name}.")]
    run = machine.play("claude-code", *steps)
    for own, other in (("billing", "search"), ("search", "billing")):
        assert f"The {own} rewrite is half done" in run.brief_before(f"Back at {own}.")
        assert f"The {other} rewrite" not in run.brief_before(f"Back at {own}.")


def test_a_rule_and_a_question_outlast_three_empty_summaries(machine: Machine) -> None:
    steps = turn("Add invoice totals, and never use floats for money.", "Done. Should refunds keep the old rounding?")
    for part in ("tax", "discount", "export"):
        steps += [*turn(f"Now add the {part} module.", f"The {part} module is in."), *COMPACT]
    run = machine.play("claude-code", *steps, *turn("Carry on.", "After."))
    assert [request["kind"] for request in run.requests].count("summary") == 3
    assert "never use floats for money" in run.brief_before("After.")
    assert "Should refunds keep the old rounding?" in run.brief_before("After.")
