"""A scratch user's machine: a home folder, a project, `ledger` on PATH, and the real clients."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest
from mock_api import Json
from rig import BASE_PATH

HERE = Path(__file__).resolve().parent
EXECUTABLES = {
    "claude-code": "@anthropic-ai/claude-code-linux-*/claude",
    "codex": "@openai/codex-linux-*/vendor/*/bin/codex",
}


def executable(client: str) -> Path:
    found = sorted((HERE / "node_modules").glob(EXECUTABLES[client]))
    return found[0] if found else pytest.fail(f"{client} is missing: run `npm install --prefix {HERE}`")


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)


@dataclass
class Run:
    """What one scenario left: the client's requests to the model, and its own output."""

    requests: list[Json]
    output: list[Json]

    def seen_before(self, reply: str) -> str:
        """All the text in the request that was answered with the scripted text `reply`."""
        (request,) = (request for request in self.requests if request["reply"].get("text") == reply)
        return "\n".join(strings(request["body"]))

    @property
    def permission_prompts(self) -> list[Json]:
        claude = [denial for line in self.output for denial in line.get("permission_denials", [])]
        asks = ("/requestApproval", "/elicitation/request")
        return claude + [line for line in self.output if line.get("method", "").endswith(asks)]


class Machine:
    def __init__(self, root: Path, binary: Path) -> None:
        self.root = root
        # Spaces, an accent and brackets must survive every shell and permission rule on the way.
        self.home = root / "Jane Doe" / "é (x)"
        self.project = root / "shop"
        self.binary = self.home / "bin" / "ledger"
        self.path = f"{self.binary.parent}:{BASE_PATH}"
        self.runs = 0
        self.binary.parent.mkdir(parents=True)
        shutil.copy(binary, self.binary)
        self.project.mkdir()
        self.git("init", "--initial-branch=main")
        self.git("-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "--allow-empty", "-m", "Start")

    def command(self, *argv: str | Path) -> str:
        env = {"PATH": self.path, "HOME": str(self.home), "LANG": "C.UTF-8"}
        done = subprocess.run(argv, cwd=self.project, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def git(self, *args: str | Path) -> str:
        return self.command("git", *args)

    def ledger(self, *args: str | Path) -> str:
        return self.command(self.binary, *args)

    def worktree(self, branch: str) -> Path:
        self.git("worktree", "add", self.root / branch)
        return self.root / branch

    def play(self, client: str, *steps: Json, trust_hooks: bool = True) -> Run:
        self.runs += 1
        scenario, out = self.root / f"scenario-{self.runs}.json", self.root / f"run-{self.runs}"
        scenario.write_text(json.dumps(steps))
        # Codex runs commands in a login shell, whose system profile resets PATH.
        (self.home / ".bash_profile").write_text(f"export PATH={shlex.quote(self.path)}\n")
        options = {"bin": executable(client), "project": self.project, "home": self.home, "path": self.path}
        options |= {"scenario": scenario, "out": out}
        argv = [sys.executable, os.fspath(HERE / "rig.py"), client, *(f"--{k}={v}" for k, v in options.items())]
        subprocess.run(argv + ["--trust-hooks"] * trust_hooks, check=True)
        return Run(json_lines(out / "requests.jsonl"), json_lines(out / "client.jsonl"))


def json_lines(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text().split("\n") if line.startswith("{")]
