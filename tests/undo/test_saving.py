"""What is saved before a call, and when a call asks instead."""

import json
import os

import pytest

from guard.engine.saving import foresee
from guard.model import Delete, McpCall, Write
from guard.project.snapshot import load_snapshot
from guard.undo.saves import MAX_BYTES, MAX_FILES
from tests.repository.repo import Repo
from tests.undo.desk import Desk

WORK = "notes.md .env docs/a.md docs/b.txt docs/sub/c.md src/new.py kit/a.md kit/sub/c.md kit/only.md".split()


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("home"))
    for name in *WORK, "build/out.js", "node_modules/a/b.js", "dist/kept.js", "../Documents/a.txt":
        desk.write(name, name)
    desk.write("README.md", "changed")
    (desk.root / "link").symlink_to("notes.md")
    (desk.root / "empty").mkdir()
    for number in range(MAX_FILES + 1):
        desk.write(f"data/{number}.csv", "")
    os.truncate(desk.write("large.db"), MAX_BYTES + 1)
    return desk


def set_policy(desk, **keys):
    desk.write("../.config/guard/mcp-policy.json", json.dumps(keys))


@pytest.mark.parametrize(
    ("command", "saved"),
    [
        ("rm -rf docs", "docs/a.md docs/b.txt docs/sub/c.md"),
        ("rm -rf src README.md .env", ".env README.md src/new.py"),
        ("cd docs && rm *.md", "docs/a.md"),
        ("rm -r docs/*", "docs/a.md docs/b.txt docs/sub/c.md"),
        ("rm docs/**/c.*", "docs/sub/c.md"),
        ("find docs -name '*.md' -delete", "docs/a.md docs/sub/c.md"),
        ("find . -name '*.js' | xargs rm", "dist/kept.js"),
        ("find docs -name '*.txt' -exec sed -i s/a/b/ {} +", "docs/b.txt"),
        ("rm docs/a$X", "docs/a.md"),
        ("rm link", "link"),
        ("rm -r empty", "empty"),
        ("echo x > link", "notes.md"),
        ("echo x > ~/Documents/a.txt", "../Documents/a.txt"),
        ("sed -i s/a/b/ notes.md src/app.py", "notes.md"),
        ("cp -f src/app.py notes.md", "notes.md"),
        ("cp -r kit/. docs", "docs/a.md docs/sub/c.md"),
        ("cp kit/*.md docs/", "docs/a.md"),
        ("mv kit/a.md docs", "docs/a.md"),
        ("mv kit/*.md kit/sub/* docs", "docs/a.md"),
        ("rsync -a host:site/ docs/sub", "docs/sub/c.md"),
        ("ditto kit docs", "docs/a.md docs/sub/c.md"),
        ("git checkout-index -f -a", "README.md"),
        ("mv notes.md n.md && rm n.md", "notes.md"),
        ("mv notes.md a; mv a b; echo > b", "notes.md"),
        ("mv notes.md new; mv docs/a.md new", "notes.md"),
        ("mv docs old && rm old/a.md", "docs/a.md"),
        ("mv notes.md /tmp/", "notes.md"),
        ("rsync -a --delete kit/ docs/", "docs/a.md docs/b.txt docs/sub/c.md"),
        ("python3 -c \"import shutil; shutil.rmtree('docs/sub')\"", "docs/sub/c.md"),
        ("sudo rm notes.md", "notes.md"),
        ("rm -rf dist", "dist/kept.js"),
    ],
)
def test_what_git_cannot_restore_is_saved(busy, command, saved):
    assert busy.saved(command) == saved.split()


@pytest.mark.parametrize(
    "command",
    [
        "cat notes.md; chmod -R 700 docs; mkdir docs/new",
        "rm src/app.py missing",
        "rm -rf build node_modules/a; echo x > build/out.js",
        "mv data numbers; mv large.db docs/",
        "mv data /tmp/",
        "mv data/* docs",
        "find docs -type f -exec cp {} data \\;",
        "rm data/$X",
        "echo x >> large.db; touch large.db; echo x | tee -a large.db",
        "find . -type d -empty -delete",
        "ssh host 'rm notes.md'",
    ],
)
def test_a_call_that_loses_nothing_saves_nothing_and_passes(busy, command):
    decision, save = busy.call(command)
    assert (decision.rules, save) == ([], None)


def test_a_denied_call_and_a_temp_folder_get_no_save(busy, tmp_path):
    (scratch := tmp_path / "scratch.txt").write_text("x")
    assert busy.saved("rm -rf notes.md ~") == busy.saved(f"rm {scratch}") == []


def test_a_local_servers_tools_are_saved_for(desk):
    files = {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem@2026.8.31", "."]}
    desk.write(".mcp.json", json.dumps({"mcpServers": {"fs": files}}))
    set_policy(desk, allow_servers=["fs"])
    desk.write("a.md"), desk.write("b.md")
    assert desk.saved(McpCall("fs", "edit_file", {"path": "a.md", "edits": []})) == ["a.md"]
    assert desk.saved(McpCall("fs", "move_file", {"source": "a.md", "destination": "b.md"})) == ["b.md"]


def test_file_tools_are_saved_for(busy):
    assert busy.saved(Write(f"{busy.root}/notes.md", "another")) == ["notes.md"]
    assert busy.saved(Delete(f"{busy.root}/docs/sub")) == ["docs/sub/c.md"]


@pytest.mark.parametrize(
    ("command", "amount"),
    [("rm -rf notes.md data", "2,000 files"), ("rm data/*", "2,000 files"), ("echo x > large.db", "100 MB")],
)
def test_too_much_to_save_asks(busy, command, amount):
    decision, save = busy.call(command)
    assert (str(decision.verdict), decision.rules, save) == ("ask", ["fs.unsaved"], None)
    assert f"more than {amount}" in decision.reason
    assert foresee(busy.decide(command), load_snapshot(busy.project)) == decision


@pytest.mark.parametrize(
    ("policy", "verdict", "saved"),
    [
        ({"undo": False}, "allow", []),
        ({"mode": "observe"}, "allow", ["notes.md"]),
        ({"rules": {"fs.unsaved": "allow"}}, "allow", ["notes.md"]),
        ({"rules": {"fs.unsaved": "deny"}}, "deny", []),
        ({"rules": {"fs.unsaved": {"unless": {"path": "data"}}}}, "allow", ["notes.md"]),
        ({"rules": {"fs.unsaved": {"unless": {"path": "notes.md"}}}}, "ask", []),
    ],
)
def test_the_policy_has_its_say(busy, policy, verdict, saved):
    set_policy(busy, **policy)
    try:
        decision, save = busy.call("rm -rf data notes.md")
    finally:
        set_policy(busy)
    assert (str(decision.verdict), busy.names(save)) == (verdict, saved)


@pytest.mark.parametrize("count", [1, 20])
def test_what_is_only_staged_is_saved(desk, count):
    desk.commit({f"src/{number}.py": "x" for number in range(count)})
    desk.write("src/new.py")
    desk.git("add", ".")
    saved = desk.saved("git rm -rf src")
    assert "src/new.py" in saved
    assert len(saved) < 12


def test_a_changed_file_that_git_tracks_in_a_rebuildable_folder_is_saved(desk):
    desk.write("build/entitlements.plist")
    desk.git("add", "-f", "build")
    desk.commit()
    desk.write("build/entitlements.plist", "changed")
    desk.write("build/out.js")
    assert desk.saved("rm -rf build") == ["build/entitlements.plist"]


def test_without_a_repository_the_name_of_a_folder_is_enough(desk):
    desk.root = desk.home / "build/plain"
    desk.write("dist/a.js")
    desk.write("notes/dist")
    assert desk.saved("rm -rf dist notes") == ["notes/dist"]


def test_a_repository_that_is_deleted_restores_nothing_so_it_is_saved_whole(desk):
    Repo(desk.root / "lib").commit({"a.py": "x"})
    assert desk.saved("rm lib/a.py") == []
    assert {"lib/a.py", "lib/.git/HEAD"} <= set(desk.saved("rm -rf lib"))


def test_a_delete_of_unknown_paths_saves_the_projects_work_if_that_fits(desk, busy):
    desk.write("docs/a.md")
    assert desk.saved("git ls-files --others | xargs rm") == desk.saved('rm -rf "./$X"') == ["docs/a.md"]
    decision, save = busy.call('rm "$X"')
    assert (decision.rules, save) == ([], None)


def test_a_pipe_is_neither_saved_nor_waited_for(desk):
    desk.write("run/pid")
    os.mkfifo(desk.root / "run/pipe")
    assert desk.saved("echo x > run/pipe; rm -r run") == ["run/pid"]


def test_a_copy_is_stored_once_and_is_no_hard_link(desk):
    paths = [desk.write(name, b"same" * 50_000) for name in ("a", "b")]
    desk.call("rm a b")
    (copy,) = os.scandir(desk.store.objects.folder)
    assert [os.stat(path).st_nlink for path in (copy, *paths)] == [1, 1, 1]
    assert copy.stat().st_mode & 0o077 == 0
