"""What the rig needs of any client: a process that speaks JSON lines."""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from mock_api import Json

DUMMY_KEY = "dummy-key-for-the-mock"


class Client:
    """A client process that speaks JSON lines; all it prints goes to client.jsonl."""

    def __init__(self, args: argparse.Namespace, url: str, folder: Path) -> None:
        self.args = args
        self.url = url
        self.folder = folder
        self.session = ""

    def start(self) -> None:
        raise NotImplementedError

    def prompt(self, text: str) -> None:
        """Returns when the turn has ended."""
        raise NotImplementedError

    def spawn(self, argv: list[str], env: dict[str, str]) -> None:
        args = self.args
        base = {
            "PATH": args.path,
            "HOME": str(args.home),
            "TMPDIR": str(args.out / "tmp"),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
        }
        with (args.out / "stderr.log").open("a") as stderr:
            self.process = subprocess.Popen(
                [str(args.bin), *argv],
                cwd=self.folder,
                env=base | env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                text=True,
            )

    def send(self, message: Json) -> None:
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def read_until(self, done: Callable[[Json], bool]) -> Json:
        """Returns the first message that satisfies `done`, or {} at end of output."""
        assert self.process.stdout
        for line in self.process.stdout:
            with (self.args.out / "client.jsonl").open("a") as log:
                log.write(line)
            message: Json = json.loads(line) if line.startswith("{") else {}
            if done(message):
                return message
        return {}

    def expect(self, done: Callable[[Json], bool]) -> Json:
        return self.read_until(done) or sys.exit("rig: the client exited early; see stderr.log")

    def stop(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        self.read_until(lambda _: False)
        self.process.wait()
