"""What every Python test needs: the built binary."""

import json
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def ledger_binary() -> Path:
    """Builds `ledger` if it is stale, and returns where cargo put it."""
    build = ["cargo", "build", "--quiet", "--bin=ledger", "--message-format=json-render-diagnostics"]
    output = subprocess.run(build, cwd=Path(__file__).parent, check=True, stdout=subprocess.PIPE, text=True).stdout
    return next(Path(path) for line in output.splitlines() if (path := json.loads(line).get("executable")))
