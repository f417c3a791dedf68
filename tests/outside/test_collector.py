"""The documented rsyslog recipes, run for real on loopback: their copy of two homes' logs must verify."""

import os
import shutil
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from guard import state
from guard.journal.writer import Journal
from tests.world import wait_for

RECIPES = Path(__file__).parents[2] / "docs/collectors"
RSYSLOG = shutil.which("rsyslogd", path=f"{os.environ['PATH']}:/usr/sbin")
CAUSES = [
    "plain",
    'a "quote", a \\, a tab\t and a break\n',
    "é 日本語 🙂 \x7f \u2028",
    "long " * 10_000,
    "space at the end ",
]

pytestmark = pytest.mark.skipif(not RSYSLOG, reason="needs rsyslog")


@pytest.fixture
def rsyslog(tmp_path):
    """Starts a recipe, with its addresses and folders replaced by the test's."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    ours = {"logs.example.com": "127.0.0.1", "0.0.0.0": "127.0.0.1", "6514": port}
    ours |= {'"/home/': f'"{tmp_path}/homes/', "/var/log/guard": tmp_path / "copy"}

    def start(name):
        text, work = (RECIPES / f"rsyslog-{name}.conf").read_text(), tmp_path / name
        for old, new in ours.items():
            text = text.replace(old, str(new))
        work.mkdir()
        (work / "conf").write_text(f'global(workDirectory="{work}")\n{text}')
        process = running.enter_context(subprocess.Popen([RSYSLOG, "-n", "-f", work / "conf", "-i", work / "pid"]))
        running.callback(process.kill)
        wait_for((work / "pid").exists)

    with ExitStack() as running:
        yield start


def test_a_copy_made_by_rsyslog_verifies(world, tmp_path, rsyslog):
    homes = [tmp_path / "homes" / name for name in ("a", "b")]
    journals = [Journal(home, rotate_bytes=100_000) for home in homes]

    def write(rounds):
        for cause in CAUSES * rounds:
            for journal in journals:
                journal.write("/shop", "failure", {"cause": cause})

    def lines(pattern):
        return {line for path in tmp_path.glob(pattern) for line in path.read_bytes().splitlines()}

    write(3)
    rsyslog("server")
    rsyslog("machine")
    wait_for(lambda: lines("copy/*"))
    with state.log_file(homes[0], "/shop").open("ab") as log:
        log.write(b'{"v":1,"ts":"2026-')
    write(5)
    wait_for(lambda: lines("copy/*") == lines(f"homes/*/{state.STATE}/logs/*"))
    head = world.report("log", "--verify", "--log", str(state.log_dir(homes[0])))["head"]
    found = world.report("log", "--verify", "--head", head, "--log", str(tmp_path / "copy"))
    assert (found["breaks"], found["records"], found["unchained"], len(found["chains"])) == ([], 80, 1, 2)
