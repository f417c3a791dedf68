"""A call that arrives while a file is being saved is judged by the whole file."""

import json
import threading
import time
from contextlib import contextmanager

import pytest

from guard.daemon import snapshots as module
from guard.daemon.snapshots import Snapshots
from guard.journal.writer import Journal
from guard.model import GuardError

POLICY = {"shell": {"deny": ["make deploy"]}, "allow_servers": ["docs"]}
SERVERS = {"mcpServers": {"docs": {"command": "npx", "args": ["docs-mcp@1.0.0"]}}}
PINS = {"version": 1, "servers": {"docs": {"fingerprint": "sha256:" + "0" * 64, "tools": {}}}}
FILES = {
    "policy/mcp-policy.json": (POLICY, lambda snapshot: snapshot.policy.layers),
    "../.config/guard/mcp-policy.json": (POLICY, lambda snapshot: snapshot.policy.layers),
    ".mcp.json": (SERVERS, lambda snapshot: snapshot.catalog.servers),
    "../.claude.json": (SERVERS, lambda snapshot: snapshot.catalog.servers),
    "policy/mcp-lock.json": (PINS, lambda snapshot: snapshot.pins),
}
HALFWAY = {
    "moved away": lambda path: path.rename(path.with_suffix(".bak")),
    "emptied": lambda path: path.write_text(""),
}


@contextmanager
def saving(path, halfway, seconds=0.15):
    text = path.read_text()
    halfway(path)
    (timer := threading.Timer(seconds, path.write_text, [text])).start()
    yield
    timer.join()


@pytest.fixture
def get(world):
    snapshots = Snapshots(str(world.home), Journal(world.home))
    return lambda servers=True: snapshots.get(str(world.project), servers=servers)


@pytest.mark.parametrize("halfway", HALFWAY)
@pytest.mark.parametrize("name", FILES)
def test_a_save_is_waited_for(world, get, name, halfway):
    content, loaded = FILES[name]
    path = world.write(name, content)
    assert loaded(get())
    with saving(path, HALFWAY[halfway]):
        snapshot = get()
    assert (bool(loaded(snapshot)), snapshot.problem, snapshot.pins_problem) == (True, None, None)


def test_a_save_is_waited_for_in_a_project_that_is_new_to_the_daemon(world, get):
    with saving(world.policy(**POLICY), HALFWAY["moved away"], 0.01):
        assert get(servers=False).policy.layers


def test_a_policy_that_was_deleted_no_longer_holds(world, get):
    path = world.policy(**POLICY)
    get()
    path.unlink()
    assert not get().policy.layers


def test_a_policy_that_goes_while_it_is_read_is_read_again(world, get, monkeypatch):
    path, read = world.policy(**POLICY), module.without_servers

    def interrupted(project):
        monkeypatch.undo()
        with saving(path, HALFWAY["moved away"]):
            return read(project)

    monkeypatch.setattr(module, "without_servers", interrupted)
    assert get().policy.layers


def test_a_policy_that_never_holds_still_is_no_policy_to_go_by(world, get, monkeypatch):
    read = module.without_servers
    monkeypatch.setattr(module, "PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr(module, "without_servers", lambda at: world.policy(deny_tools=[str(time.time())]) and read(at))
    with pytest.raises(GuardError, match="kept changing"):
        get()


def test_only_an_mcp_call_reads_mcp_configs(world, get, monkeypatch):
    monkeypatch.setattr(module, "with_servers", None)
    world.policy(**POLICY)
    snapshot = get(servers=False)
    assert (len(snapshot.policy.layers), bool(snapshot.pins_problem)) == (1, True)


@pytest.mark.parametrize("halfway", HALFWAY)
def test_verdicts_hold_through_saves_beside_a_large_state_file(world, halfway):
    world.write("../.claude.json", json.dumps({"history": [{"display": "some text " * 10}] * 40_000}))
    path = world.policy(**POLICY)
    world.claude("Bash", command="ls")
    for command, verdict in [("make deploy", "deny"), ("ls", "allow")] * 2:
        with saving(path, HALFWAY[halfway]):
            assert world.claude("Bash", command=command).verdict == verdict
