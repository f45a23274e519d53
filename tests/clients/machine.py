"""A scratch user's machine: a home folder, a project, `ledger` on PATH, and the real clients."""

import json
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest
from mock_api import Json
from rig import BASE_PATH, UNSHARE

HERE = Path(__file__).resolve().parent
EXECUTABLES = {
    "claude-code": "@anthropic-ai/claude-code-linux-*/claude",
    "codex": "@openai/codex-linux-*/vendor/*/bin/codex",
    "opencode-1": "opencode-linux-*/bin/opencode",
    "opencode-2": "@opencode/cli-linux-*/bin/opencode",
    "copilot": "@github/copilot-linux-*/copilot",
}


def executable(client: str) -> Path:
    found = sorted((HERE / "node_modules").glob(EXECUTABLES[client]))
    return found[0] if found else pytest.fail(f"{client} is missing: run `npm install --prefix {HERE}`")


def client_id(client: str) -> str:
    """Its name after `--client`, which has no version."""
    return client.rstrip("12").rstrip("-")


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

    def request_before(self, reply: str) -> Json:
        """The request that was answered with the scripted text `reply`."""
        (request,) = (request for request in self.requests if request["reply"].get("text") == reply)
        return dict(request["body"])

    def seen_before(self, reply: str) -> str:
        return "\n".join(strings(self.request_before(reply)))

    def last_result_before(self, reply: str) -> str:
        """What Codex's latest tool call gave."""
        results = [item["output"] for item in self.request_before(reply)["input"] if "output" in item]
        return "\n".join(strings(results[-1]))

    def brief_before(self, reply: str) -> str:
        """The part of that request which a SessionStart hook of Claude Code added."""
        return "".join(text.partition("SessionStart hook")[2] for text in strings(self.request_before(reply)))

    @property
    def permission_prompts(self) -> list[Json]:
        claude = [denial for line in self.output for denial in line.get("permission_denials", [])]
        asks = ("/requestApproval", "/elicitation/request", "/request_permission")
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

    def claude(self, *args: str | Path) -> str:
        """One of Claude Code's own commands, with no network."""
        settings = f"CLAUDE_CONFIG_DIR={self.home / '.claude'}", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"
        return self.command(*UNSHARE, "env", *settings, executable("claude-code"), *args)

    def install(self, client: str, *options: str) -> None:
        self.ledger("install", "--client", client_id(client), *options)

    def trust_project(self) -> None:
        """As a person does when a client first opens the folder."""
        for name in (".claude", ".codex"):
            (self.home / name).mkdir(exist_ok=True)
        state = self.home / ".claude" / ".claude.json"
        known = json.loads(state.read_text()) if state.exists() else {}
        state.write_text(json.dumps(known | {"projects": {str(self.project): {"hasTrustDialogAccepted": True}}}))
        with (self.home / ".codex" / "config.toml").open("a") as config:
            config.write(f'[projects."{self.project}"]\ntrust_level = "trusted"\n')

    def add_accounting_tool(self) -> None:
        """Puts another program called `ledger` first on PATH."""
        other = self.root / "accounting" / "ledger"
        other.parent.mkdir()
        other.write_text("#!/bin/sh\necho 'Error: No journal file was specified' >&2\nexit 1\n")
        other.chmod(0o755)
        self.path = f"{other.parent}:{self.path}"

    def project_files(self, apart_from: Path | None) -> dict[Path, bytes]:
        files = (path for path in self.project.rglob("*") if path.is_file() and apart_from not in path.parents)
        return {path: path.read_bytes() for path in files}

    def worktree(self, branch: str) -> Path:
        self.git("worktree", "add", self.root / branch)
        return self.root / branch

    def play(self, client: str, *steps: Json, trust_hooks: bool = True, allow: bool = False) -> Run:
        self.runs += 1
        scenario, out = self.root / f"scenario-{self.runs}.json", self.root / f"run-{self.runs}"
        scenario.write_text(json.dumps(steps))
        # Codex runs commands in a login shell, whose system profile resets PATH.
        (self.home / ".bash_profile").write_text(f"export PATH={shlex.quote(self.path)}\n")
        options = {"bin": executable(client), "project": self.project, "home": self.home, "path": self.path}
        options |= {"scenario": scenario, "out": out}
        argv = [sys.executable, str(HERE / "rig.py"), client, *(f"--{k}={v}" for k, v in options.items())]
        subprocess.run(argv + ["--trust-hooks"] * trust_hooks + ["--allow"] * allow, check=True)
        return Run(json_lines(out / "requests.jsonl"), json_lines(out / "client.jsonl"))


def json_lines(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text().split("\n") if line.startswith("{")]
