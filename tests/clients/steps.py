"""Scenario steps, as a person types them and as a model that follows the skills replies."""

import re
from pathlib import Path

from mock_api import Json

FULL_CONTEXT: Json = {"usage": {"input_tokens": 990_000}}
EMPTY_SUMMARY: Json = {"summary": "Some work was done."}
COMPACT: list[Json] = [{"user": "/compact"}, EMPTY_SUMMARY]
CLEAR: Json = {"user": "/clear"}


def turn(prompt: str, reply: str, *calls: Json) -> list[Json]:
    return [{"user": prompt}, *calls, {"text": reply}]


def call(name: str, arguments: Json | str) -> Json:
    return {"tools": [{"name": name, "input": arguments}]}


def bash(command: str) -> Json:
    return call("Bash", {"command": command})


def write(path: Path) -> Json:
    return call("Write", {"file_path": str(path), "content": "one line\n"})


def codex_shell(command: str) -> Json:
    return call("exec_command", {"cmd": command})


def codex_tool(name: str, arguments: Json) -> Json:
    return {"tools": [{"name": name, "namespace": "mcp__ledger", "input": arguments}]}


def record(lines: str, skill_text: str = "ledger sweep record <<'EOF'") -> str:
    """The command that records a sweep, spelled as the skill spells it."""
    (opening,) = re.findall(r"^.* sweep record <<'EOF'$", skill_text, re.MULTILINE)
    return f"{opening}\n{lines}\nEOF"


def sweep(lines: str, reply: str, skill_text: str = "ledger sweep record <<'EOF'") -> list[Json]:
    return turn("/save-before-compact", reply, bash(record(lines, skill_text)))
