"""What the daemon loads again, and what it keeps."""

import json
import os
import subprocess
import sys
import threading
from functools import partial

import pytest

from guard.daemon.claude_state import LARGE
from guard.daemon.snapshots import Snapshots
from guard.findings.audit import TAKEOVER
from guard.journal.writer import Journal

DOCS = {"docs": {"command": "npx", "args": ["docs-mcp@1.0.0"]}}


@pytest.fixture
def get(world):
    snapshots = Snapshots(str(world.home), Journal(world.home))
    return lambda folder=world.project: snapshots.get(str(folder), servers=True)


@pytest.mark.parametrize(("padding", "start"), [(0, ""), (LARGE, ""), (LARGE, "\ufeff// ours\n")])
def test_claudes_state_file_reloads_only_a_project_whose_servers_changed(world, get, padding, start):
    def save(folder, **more):
        lists = {str(folder): {"mcpServers": DOCS, "history": "a" * padding}}
        world.write("../.claude.json", start + json.dumps({"projects": lists, **more}))

    save(world.home / "other")
    first = get()
    save(world.home / "third", starts=2)
    assert get() is first
    save(world.project)
    assert get().catalog.names("claude") == ["docs"]
    world.write("../.claude.json", "{")
    assert get().catalog.errors("claude")
    save(world.home / "other", mcpServers={"mine": DOCS["docs"]})
    assert (get().catalog.names("claude"), get().catalog.errors("claude")) == (["mine"], [])
    (world.home / ".claude.json").unlink()
    assert not get().catalog.servers


def test_claudes_state_file_is_never_caught_half_written(world, get):
    text, done = json.dumps({"mcpServers": DOCS, "history": ["some text"] * 50_000}), threading.Event()
    path = world.write("../.claude.json", text)
    first = get()

    def rewrite():
        while not done.wait(0.005):
            path.write_text(text)

    (writer := threading.Thread(target=rewrite)).start()
    try:
        assert all(get() is first for _ in range(30))
    finally:
        done.set()
        writer.join()


@pytest.mark.parametrize(
    ("client", "config"),
    [
        ("claude", ".mcp.json"),
        ("claude", "../.mcp.json"),
        ("cursor", "../.cursor/mcp.json"),
        ("copilot", ".mcp.json"),
        ("gemini", ".gemini/settings.json"),
    ],
)
def test_a_client_sees_its_own_config_at_once_and_leaves_the_others_to_the_watcher(world, client, config):
    get = partial(Snapshots(str(world.home), Journal(world.home)).get, str(world.project), servers=True)
    first = get(client=client)
    world.write(".codex/config.toml", '[mcp_servers.other]\ncommand = "other"\n')
    assert get(client=client) is first
    world.write(config, {"mcpServers": DOCS})
    assert "docs" in get(client=client).catalog.names(client)


def test_a_server_that_agents_share_is_judged_by_the_configs_of_them_all(world):
    get = partial(Snapshots(str(world.home), Journal(world.home)).get, str(world.project), servers=True)
    world.write(".mcp.json", {"mcpServers": DOCS})
    assert not get(client="claude").catalog.findings
    world.write("../.copilot/mcp-config.json", {"mcpServers": {"docs": {"command": "other"}}})
    assert [finding.rule for finding in get(client="claude").catalog.findings] == [TAKEOVER.id]


def test_projects_share_the_users_policy(world, get):
    world.write("../.config/guard/mcp-policy.json", {})
    other = world.write("../other/a", "").parent
    assert get().policy.layers[0] is get(other).policy.layers[0]


def test_a_work_tree_counts_from_the_call_after_it_is_added_moved_or_deleted(world, get):
    def linked():
        return [os.path.basename(tree) for tree in get().project.worktrees[1:]]

    world.git("commit", "--allow-empty", "-m", "start")
    assert linked() == []
    world.git("worktree", "add", "../one")
    assert linked() == ["one"]
    world.git("worktree", "move", "../one", "../other")
    assert linked() == ["other"]
    (world.home / "other/.git").unlink()
    assert linked() == []


def test_a_file_is_seen_where_access_cannot_look_at_links():
    script = """
import os
access = os.access
os.access = lambda path, mode, follow_symlinks=True: follow_symlinks and access(path, mode)
from guard.daemon.freshness import stamp
print(bool(stamp(os.__file__)))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "True\n"
