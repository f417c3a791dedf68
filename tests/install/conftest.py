import json
import sys
from dataclasses import dataclass

import pytest

from guard.cli import main


@dataclass
class Run:
    code: int
    out: str
    err: str


@pytest.fixture
def guard(world, monkeypatch, capsys):
    """The CLI in this process, in the scratch world. Starting a new one for each case would take ten times as long."""
    for name in ("VIRTUAL_ENV", "SHELL", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(world.project)

    def run(*args):
        monkeypatch.setattr(sys, "argv", [str(world.programs / "guard"), *args])
        with pytest.raises(SystemExit) as ended:
            main()
        return Run(ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def files(world):
    """Every file of the home and the project with its content, but for git's and the guard's own."""

    def read():
        paths = (path for path in world.home.rglob("*") if not {".git", "state"} & set(path.parts))
        return {str(path.relative_to(world.home)): path.read_bytes() for path in paths if path.is_file()}

    return read


@pytest.fixture
def doctor(guard):
    """The checks that are not fine, as "status check: message mend". The exit code must agree with them."""

    def run():
        done = guard("doctor", "--format", "json")
        report = json.loads(done.out)
        flagged = [check for check in report["checks"] if check["status"] != "ok"]
        healthy = all(check["status"] == "note" for check in flagged)
        assert (done.code, report["healthy"]) == (0 if healthy else 1, healthy)
        assert all(check["mend"] for check in flagged)
        return "\n".join("{status} {check}: {message} {mend}".format(**check) for check in flagged)

    return run
