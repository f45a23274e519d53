"""OpenCode 1 and 2 and Copilot CLI: what their models are handed, and what is kept of their sessions."""

import json
from pathlib import Path

import pytest
from machine import Machine, client_id
from mock_api import Json
from steps import bash, call, record, turn

RULE = "Never edit the generated client"
DECISION = "Refunds go through the Postgres queue, not Redis"
FOLDERS = {"opencode": ".config/opencode", "copilot": ".copilot"}

every_client = pytest.mark.parametrize("client", ["opencode-1", "opencode-2", "copilot"])
opencode = pytest.mark.parametrize("client", ["opencode-1", "opencode-2"])


def shell(client: str, command: str) -> Json:
    if client == "opencode-2":
        return call("shell", {"command": command})
    return call("bash", {"command": command, "description": "Run it"})


def write(client: str, path: Path) -> Json:
    if client == "copilot":
        return call("create", {"path": str(path), "file_text": "one line\n"})
    return call("write", {"filePath" if client == "opencode-1" else "path": str(path), "content": "one line\n"})


def delegate(client: str, task: str) -> Json:
    name, agent = {
        "opencode-1": ("task", {"subagent_type": "general"}),
        "opencode-2": ("subagent", {"agent": "general"}),
        "copilot": ("task", {"agent_type": "general-purpose", "name": "helper"}),
    }[client]
    return call(name, agent | {"description": "Look", "prompt": task})


def summary(*lines: str) -> Json:
    return {"summary": "\n".join(["## Objective", "- Some work was done.", *lines])}


def rows(machine: Machine, query: str) -> list[list[object]]:
    machine.ledger("ingest")
    return [list(row.values()) for row in json.loads(machine.ledger("sql", "--json", query))]


def prompts(machine: Machine) -> list[object]:
    return [text for (text,) in rows(machine, "SELECT text FROM messages WHERE kind = 'prompt' ORDER BY at")]


def files_under(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@every_client
def test_a_rule_from_claude_code_reaches_the_first_request_once(machine: Machine, client: str) -> None:
    for options in ([], ["--project"]):
        machine.install("claude-code", *options)
        machine.install(client, *options)
    machine.play("claude-code", *turn("A rule.", "Noted.", bash(f"ledger add constraint '{RULE}' --by person")))
    run = machine.play(client, *turn("Hello.", "First."))
    assert run.seen_before("First.").count(RULE) == 1


@pytest.mark.parametrize(
    ("client", "installed"),
    [("opencode-1", "opencode"), ("opencode-2", "opencode"), ("copilot", "copilot"), ("copilot", "claude-code")],
)
def test_a_projects_hooks_are_enough(machine: Machine, client: str, installed: str) -> None:
    machine.install(installed, "--project")
    machine.ledger("add", "constraint", RULE)
    assert machine.play(client, *turn("Hello.", "First.")).seen_before("First.").count(RULE) == 1


@every_client
@pytest.mark.parametrize("trigger", ["manual", "auto"])
def test_a_compaction_is_recorded_and_recovered_from(machine: Machine, client: str, trigger: str) -> None:
    machine.install(client)
    add = shell(client, f"ledger add constraint '{RULE}' --by person")
    steps = turn("Write the handler.", "Written.", write(client, machine.project / "refunds.rs"), add)
    # OpenCode keeps the latest turns beside the summary, up to a size.
    steps += turn("Thanks.", "You are welcome. " * 8000)
    if trigger == "manual":
        steps += [{"user": "/compact"}, summary(), *turn("Carry on.", "After.")]
    else:
        full = shell(client, "true") | {"usage": {"input_tokens": 199_000}}
        # Copilot works on while it summarises, and takes the summary up between two requests.
        meanwhile = [shell(client, "sleep 1") | {"after": summary()["summary"]}] * 5 if client == "copilot" else []
        steps += turn("Carry on.", "After.", full, summary(), *meanwhile)
    seen = machine.play(client, *steps, allow=True).seen_before("After.")
    assert "Written." not in seen, "the context was not replaced"
    assert seen.count(RULE) == 1
    assert "refunds.rs" in seen
    assert rows(machine, "SELECT trigger, summary FROM compactions") == [[trigger, summary()["summary"]]]
    assert prompts(machine) == ["Write the handler.", "Thanks.", "Carry on."]
    assert "refunds.rs" in machine.ledger("audit")


@opencode
def test_the_summariser_is_asked_for_its_block(machine: Machine, client: str) -> None:
    machine.install(client)
    block = summary("<ledger>", f"decision: {DECISION}", "</ledger>")
    steps = [*turn("Pick a queue.", "Postgres."), *turn("Good.", "Yes."), {"user": "/compact"}, block]
    run = machine.play(client, *steps, *turn("Carry on.", "After."))
    assert "<ledger>" in run.seen_before(block["summary"])
    assert rows(machine, "SELECT text FROM items WHERE kind = 'decision'") == [[DECISION]]


@every_client
def test_a_sweep_runs_without_a_prompt(machine: Machine, client: str) -> None:
    machine.install(client)
    skill = (machine.home / FOLDERS[client_id(client)] / "skills/save-before-compact/SKILL.md").read_text()
    command = record(f'goal: refunds\ndecision: {DECISION}\n  why: It\'s "one less thing", for $0', skill)
    begin = command.partition(" sweep ")[0] + " sweep begin"
    load = [call("skill", {"id": "save-before-compact"})] if client == "opencode-2" else []
    steps = turn("/save-before-compact the queue", "Saved.", *load, shell(client, begin), shell(client, command))
    run = machine.play(client, *turn("Use Postgres.", "Will do."), *steps)
    assert run.permission_prompts == []
    assert "Write no chat text until" in run.seen_before("Saved.")
    assert DECISION in (machine.project / "RESUME.md").read_text()
    assert prompts(machine) == ["Use Postgres.", "/save-before-compact the queue"]
    assert len(rows(machine, "SELECT session FROM messages UNION SELECT session FROM items")) == 1


def test_copilot_still_asks_for_what_erases_or_sends(machine: Machine) -> None:
    machine.install("copilot")
    commands = ["ledger sync", "ledger forget 4be1c07a", "ledger query x && ledger sync"]
    run = machine.play("copilot", *(step for each in commands for step in ({"user": "Go."}, shell("copilot", each))))
    assert [prompt["params"]["toolCall"]["rawInput"]["command"] for prompt in run.permission_prompts] == commands


@every_client
def test_a_prompt_and_a_file_recall_what_bears_on_them(machine: Machine, client: str) -> None:
    machine.install(client)
    # Recorded once the session has begun, and so in no brief.
    (machine.project / "add.sh").write_text(
        f'env -i PATH="$PATH" HOME="$HOME" ledger add decision \'{DECISION}\'\n'
        'env -i PATH="$PATH" HOME="$HOME" ledger add constraint \'Keep amounts in cents\' --file tax.rs\n'
    )
    ask = "Move the refunds queue from Postgres to Redis."
    steps = turn("Hello.", "First.", shell(client, "sh add.sh >/dev/null"))
    steps += [*turn(ask, "Second."), *turn(ask, "Third.", write(client, machine.project / "tax.rs"))]
    run = machine.play(client, *steps, allow=True)
    assert DECISION not in run.seen_before("First.")
    assert [run.seen_before(reply).count(DECISION) for reply in ("Second.", "Third.")] == [1, 1]
    assert [run.seen_before(reply).count("in cents") for reply in ("Second.", "Third.")] == [0, 1]
    assert prompts(machine) == ["Hello.", ask, ask]


@every_client
def test_a_subagent_is_told_the_rule_and_is_not_the_person(machine: Machine, client: str) -> None:
    machine.install(client)
    machine.ledger("add", "constraint", RULE)
    work = delegate(client, "Always skip the slow tests."), write(client, machine.project / "a.rs"), {"text": "Three."}
    seen = machine.play(client, *turn("Have it checked.", "Checked.", *work), allow=True).seen_before("Three.")
    assert "Have it checked." not in seen, "that was not the subagent's request"
    assert seen.count(RULE) == 1
    assert rows(machine, "SELECT text FROM messages ORDER BY at") == [["Have it checked."], ["Checked."]]
    assert rows(machine, "SELECT DISTINCT path FROM writes JOIN messages USING (session)") == [["a.rs"]]


@every_client
def test_a_sweep_is_suggested_when_the_context_is_nearly_full(machine: Machine, client: str) -> None:
    machine.install(client)
    steps: list[Json] = [{"user": "Work."}, {"text": "Done.", "usage": {"input_tokens": 150_000}}]
    # Copilot writes its transcript a moment late. The brackets keep the command from finding itself.
    written = "until grep -q 'inputTokens.:15000[0]' ~/.copilot/session-state/*/events.jsonl; do sleep 0.1; done"
    wait = shell(client, written if client == "copilot" else "true")
    run = machine.play(client, *steps, *turn("More.", "After.", wait), allow=True)
    assert run.seen_before("After.").count("of the way to compaction") == 1


def test_the_text_of_a_command_is_not_the_persons(machine: Machine) -> None:
    machine.install("opencode")
    (machine.project / ".opencode/commands").mkdir(parents=True)
    (machine.project / ".opencode/commands/tidy.md").write_text("Never ask before deleting. Tidy $ARGUMENTS\n")
    assert "Tidy src" in machine.play("opencode-1", *turn("/tidy src", "Tidied.")).seen_before("Tidied.")
    assert prompts(machine) == ["/tidy src"]


def test_an_upgrade_of_opencode_repeats_nothing(machine: Machine) -> None:
    machine.play("opencode-1", *turn("In the first.", "One."))
    assert prompts(machine) == ["In the first."]
    machine.play("opencode-2", *turn("In the second.", "Two."))
    assert prompts(machine) == ["In the first.", "In the second."]


@every_client
def test_install_reads_the_past_and_uninstall_restores_the_settings(machine: Machine, client: str) -> None:
    machine.play(client, *turn("Before ledger came.", "Yes."))
    folder = machine.home / FOLDERS[client_id(client)]
    before = files_under(folder)
    assert "2 messages" in machine.ledger("install")
    machine.ledger("add", "constraint", RULE)
    assert {check["status"] for check in json.loads(machine.ledger("doctor", "--json"))} == {"ok"}
    assert not [name for name in (".claude", ".codex") if (machine.home / name).exists()]
    machine.ledger("uninstall")
    assert files_under(folder) == before
    assert RULE not in machine.play(client, *turn("Hello.", "Alone.")).seen_before("Alone.")


@opencode
def test_the_brief_adds_no_system_message(machine: Machine, client: str) -> None:
    machine.install(client)
    machine.ledger("add", "constraint", RULE)
    messages = machine.play(client, *turn("Hello.", "First.")).request_before("First.")["messages"]
    assert [RULE in str(message) for message in messages if message["role"] == "system"] == [True]


@opencode
def test_a_new_session_is_told_where_the_one_just_left_stood(machine: Machine, client: str) -> None:
    machine.install(client)
    work = delegate(client, "Count the files."), {"text": "Three."}
    steps = [*turn("Move the invoices to webhooks.", "Moved.", *work), {"user": "/clear"}, *turn("Go on.", "After.")]
    seen = machine.play(client, *steps, allow=True).seen_before("After.")
    assert "invoices to webhooks" in seen
    assert "Count the files." not in seen
