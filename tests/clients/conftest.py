from pathlib import Path

import pytest
from machine import Machine


@pytest.fixture
def machine(tmp_path: Path, ledger_binary: Path) -> Machine:
    return Machine(tmp_path.resolve(), ledger_binary)
