"""`ledger mcp`, driven by the official Python client."""

import json
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp_types import RequestParamsMeta, TextContent

pytestmark = pytest.mark.anyio


@dataclass
class Project:
    binary: Path
    home: Path

    @property
    def folder(self) -> Path:
        return self.home / "project"

    def run(self, *arguments: str, stdin: str = "") -> str:
        command, env = [str(self.binary), *arguments], {"HOME": str(self.home)}
        return subprocess.check_output(command, cwd=self.folder, env=env, input=stdin, text=True)

    def items(self, *arguments: str) -> list[dict[str, Any]]:
        return list(json.loads(self.run("query", "--json", *arguments)))

    def hook(self, event: str, session: str, **fields: str) -> None:
        transcript = self.home / ".claude/projects/project" / f"{session}.jsonl"
        place = {"session_id": session, "cwd": str(self.folder), "transcript_path": str(transcript)}
        self.run("hook", stdin=json.dumps({"hook_event_name": event, **place, **fields}))

    @asynccontextmanager
    async def serve(self, mode: str = "auto", **env: str) -> AsyncIterator[Client]:
        env["HOME"] = str(self.home)
        server = StdioServerParameters(command=str(self.binary), args=["mcp"], cwd=self.folder, env=env)
        async with Client(server, mode=mode) as client:
            yield client


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"


@pytest.fixture
def project(ledger_binary: Path, tmp_path: Path) -> Project:
    subprocess.run(["git", "init", "-q", tmp_path / "project"], check=True)
    return Project(ledger_binary, tmp_path)


async def call(client: Client, tool: str, arguments: dict[str, Any], *, fails: bool = False) -> str:
    result = await client.call_tool(tool, arguments)
    [content] = result.content
    assert isinstance(content, TextContent)
    assert bool(result.is_error) == fails, content.text
    return content.text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_list_is_small_and_every_tool_answers_without_creating_anything(project: Project, mode: str) -> None:
    before = sorted(project.home.rglob("*"))
    async with project.serve(mode) as client:
        tools = (await client.list_tools()).tools
        read_only = {tool.name: tool.annotations and tool.annotations.read_only_hint for tool in tools}
        assert read_only == dict(sweep=False, add=False, query=True, questions=False, brief=True, audit=True)
        assert len(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])) < 8600
        for name in read_only:
            assert await call(client, name, {}, fails=name == "add")
    assert sorted(project.home.rglob("*")) == before


async def test_a_sweep_begins_and_records_in_either_form(project: Project) -> None:
    async with project.serve() as client:
        assert "Sweep begun" in await call(client, "sweep", {"begin": True, "goal": "billing"})
        decision = {"kind": "decision", "text": "Queue in Postgres", "why": "No Redis there"}
        assert "Queue in Postgres" in await call(client, "sweep", {"next": "Finish disputes", "items": [decision]})
        await call(client, "sweep", {"lines": "constraint: Amounts are in cents\n  by: person"})
        brief = await call(client, "brief", {})
        assert "Amounts are in cents" in brief and "Finish disputes" in brief
        assert len(await call(client, "brief", {"budget": 200})) <= 200
    assert [item["by"] for item in project.items()] == ["person", "agent"]
    assert "Finish disputes" in (project.folder / "RESUME.md").read_text()


async def test_what_a_command_records_the_running_server_finds_and_supersedes(project: Project) -> None:
    async with project.serve() as client:
        assert "Nothing found" in await call(client, "query", {"query": "redis"})
        project.run("add", "decision", "Queue in Redis", "--why=It is fast")
        old = project.items()[0]["id"]
        added = await call(client, "add", {"kind": "Decision", "text": "Poll a table", "supersedes": old})
        assert f"It supersedes {old}" in added
        found = await call(client, "query", {"query": "redis", "kind": "decision", "since": "", "file": None})
        assert "decision: Poll a table" in found
        assert "why: It is fast" in await call(client, "query", {"id": old})


async def test_cues_are_recorded_and_search_takes_every_filter(project: Project) -> None:
    async with project.serve() as client:
        await call(client, "add", {"kind": "decision", "text": "Amounts are cents", "cues": ["float"], "by": "person"})
        await call(client, "sweep", {"items": [{"kind": "fact", "text": "Rates are rounded", "cues": ["float"]}]})
        found = await call(client, "query", {"query": "float", "by": "person", "all_projects": True})
        assert "Amounts are cents" in found and "Rates" not in found
        assert "Rates are rounded" in await call(client, "query", {"query": "float", "by": "agent"})
        assert "agent, person" in await call(client, "query", {"by": "me"}, fails=True)


async def test_questions_are_listed_answered_and_dropped(project: Project) -> None:
    project.run("sweep", "record", stdin="question: Keep polling?\n  option: for a month\nquestion: Rename it?")
    rename, keep = (item["id"] for item in project.items())
    async with project.serve() as client:
        assert "Keep polling? (for a month)" in await call(client, "questions", {})
        answered = [{"id": keep, "answer": "Until December"}]
        partly = await call(client, "questions", {"answered": answered, "drop": ["0000"]}, fails=True)
        assert f"Answered {keep}" in partly and "nothing has the id 0000" in partly
        await call(client, "questions", {"drop": [rename]})
        assert await call(client, "questions", {}) == "No open questions."
        assert "Until December" in await call(client, "questions", {"all": True})
    assert [item["status"] for item in project.items("--all")] == ["dropped", "answered"]


async def test_the_audit_names_what_the_summary_lost(project: Project) -> None:
    project.run("ingest", str(Path(__file__).parents[2] / "examples/billing.jsonl"))
    audit = json.loads(project.run("audit", "--json"))["compactions"][-1]
    lost = [unit["id"] for unit in audit["units"] if unit["verdict"] == "lost"]
    async with project.serve() as client:
        text = await call(client, "audit", {})
        assert text == await call(client, "audit", {"id": audit["id"]})
    assert lost and all(f"{unit} lost" in text for unit in lost)


async def test_bad_arguments_name_the_mend_and_change_nothing(project: Project) -> None:
    cases: list[tuple[str, dict[str, Any], str]] = [
        ("sweep", {"decisions_made": ["x"]}, "decisions_made"),
        ("sweep", {"items": [{"kind": "idea", "text": "x"}]}, "items[0].kind: `idea` is not one of constraint"),
        ("sweep", {"lines": "note: fine\nworked: the retry"}, "line 2"),
        ("sweep", {"lines": "note: a", "next": "b"}, "one way or the other"),
        ("sweep", {"begin": True, "lines": "note: a"}, "without `begin`"),
        ("sweep", {"lines": "note: " + "x" * (5 << 20)}, "limit"),
        ("add", {"kind": "failed", "text": "cron"}, "needs `why`"),
        ("add", {"kind": "note", "text": "x", "colour": "red"}, "colour"),
        ("query", {"limit": "ten"}, "limit: invalid type"),
        ("query", {"search": "redis"}, "`query` takes"),
        ("query", {"kind": "idea"}, "prompt, reply"),
        ("query", {"since": "lately"}, "2w"),
        ("questions", {"answered": [{"id": "abcd"}]}, "missing field `answer`"),
        ("brief", {"budget": -1}, "budget"),
        ("audit", {"id": "zzzz"}, "zzzz"),
    ]
    before = sorted(project.home.rglob("*"))
    async with project.serve() as client:
        for tool, arguments, mend in cases:
            assert mend in await call(client, tool, arguments, fails=True)
        with pytest.raises(MCPError, match="use one of sweep, add"):
            await client.call_tool("forget", {})
    assert sorted(project.home.rglob("*")) == before


async def test_replies_are_bounded(project: Project) -> None:
    lines = (f"note: Note {number} {'and so on ' * 50}" for number in range(200))
    project.run("sweep", "record", stdin="\n".join(lines))
    async with project.serve() as client:
        text = await call(client, "query", {"limit": 10**9})
    assert len(text) < 12_100 and "Cut short" in text


async def test_codex_names_the_session_in_each_call(project: Project) -> None:
    async with project.serve() as client:
        meta = cast(RequestParamsMeta, {"sessionId": "codex-1", "threadId": "its-subagent"})
        await client.call_tool("add", {"kind": "note", "text": "From Codex"}, meta=meta)
    assert project.items()[0]["session"] == "codex-1"


async def test_the_session_is_followed_through_each_clear(project: Project) -> None:
    async def session_of_a_new_note(client: Client, text: str) -> str:
        await call(client, "add", {"kind": "note", "text": text})
        return str(project.items()[0]["session"])

    async with project.serve(CLAUDE_CODE_SESSION_ID="first") as client:
        assert await session_of_a_new_note(client, "One") == "first"
        for old, new in [("first", "second"), ("second", "third")]:
            project.hook("SessionEnd", old, reason="clear")
            project.hook("SessionStart", new, source="clear")
        project.hook("SessionStart", "parallel", source="startup")
        assert await session_of_a_new_note(client, "Two") == "third"
    # A cleared session that is resumed starts a new server, and is itself again.
    async with project.serve(CLAUDE_CODE_SESSION_ID="first") as client:
        assert await session_of_a_new_note(client, "Three") == "first"
