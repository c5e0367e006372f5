import subprocess
import sysconfig
from pathlib import Path

import pytest

import flitwise

PROGRAM = Path(sysconfig.get_path("scripts"), "flitwise")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def example():
    return flitwise.Netlist.example("mesh8x8")


@pytest.fixture
def mesh(example):
    return example.copy().set("network.dims", [4, 4]).set("run", {"warmup": 50, "cycles": 200})


@pytest.fixture
def command():
    """Runs the installed program, in a folder that holds hw/mesh8x8.toml."""

    def run(line):
        return subprocess.run([PROGRAM, *line.split()], capture_output=True, text=True)

    assert run("examples mesh8x8 hot-spot").returncode == 0
    return run
