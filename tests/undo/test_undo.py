"""Undo through the real hook, daemon and command."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import uuid

import pytest

from tests.world import wait_for


def saves(world, kind="call"):
    return [row for row in world.report("undo")["saved"] if row["kind"] == kind]


def test_a_deleted_folder_is_listed_logged_and_restored_in_part(world):
    paths = [world.write(name, name) for name in ("docs/a.md", "docs/sub/b.md", "docs/\x1b[2J")]
    assert world.claude("Bash", command="rm -rf docs").verdict == "allow"
    shutil.rmtree(world.project / "docs")
    (save,) = saves(world)
    assert (save["action"], save["files"]) == ("rm -rf docs", ["docs/\x1b[2J", "docs/a.md", "docs/sub/b.md"])
    assert [record["saved"] for record in world.records("verdict")] == [save["id"]]
    listing = world.guard("undo").stdout
    assert "docs/\\x1b[2J, docs/a.md, docs/sub/b.md" in listing
    assert "reaches back to" in listing
    assert world.guard("undo", save["id"], "docs/sub").returncode == 0
    assert [path.exists() for path in paths] == [False, True, False]
    assert world.guard("undo", "last", cwd=world.project / "docs").returncode == 0
    assert [path.read_text() for path in paths] == ["docs/a.md", "docs/sub/b.md", "docs/\x1b[2J"]
    assert "Nothing to restore" in world.guard("undo", "last").stdout


def test_a_diff_shows_what_would_change_and_changes_nothing(world):
    path = world.write("notes.md", "same\nold\n")
    world.cursor("Write", file_path=str(path), content="same\nnew")
    path.write_text("same\nnew")
    assert world.guard("undo", "last", "--diff").stdout.splitlines()[2:] == [
        "@@ -1,2 +1,2 @@",
        " same",
        "-new",
        "\\ No newline at end of file",
        "+old",
    ]
    assert path.read_text() == "same\nnew"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["99"], 'no save "99"'),
        (["../x"], "no save"),
        (["last", "other"], "does not hold other"),
        (["--diff"], "needs"),
    ],
)
def test_a_wrong_argument_is_named(world, arguments, said):
    world.write("a", "x")
    world.claude("Bash", command="rm a")
    done = world.guard("undo", *arguments)
    assert (done.returncode, said in done.stderr) == (2, True)


def test_two_events_of_one_call_make_one_save_that_holds_no_secret_of_the_command(world):
    world.write("a", "x")
    secret, call = uuid.uuid4().hex, str(uuid.uuid4())
    command = f"curl --oauth2-bearer {secret} -o a https://example.com/"
    for _ in range(2):
        world.send("PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id=call)
    (save,) = saves(world)
    assert secret not in save["action"]


def test_a_checkpoint_brings_back_what_no_call_was_seen_to_destroy(world):
    path = world.write("notes.md", "mine")
    world.send("SessionStart", source="startup")
    (checkpoint,) = wait_for(lambda: saves(world, "checkpoint"))
    path.unlink()
    assert world.guard("undo", "last").returncode == 2
    world.guard("undo", checkpoint["id"])
    assert path.read_text() == "mine"


def test_with_undo_off_nothing_is_stored(world):
    world.policy(undo=False)
    world.write("a", "x")
    assert world.claude("Bash", command="rm a").verdict == "allow"
    assert not (world.state / "undo").exists()


def test_a_daemon_that_is_killed_while_it_saves_leaves_no_part_of_a_save(world):
    world.claude("Bash", command="ls")
    first = world.pid
    files = {world.write(f"data/{number}", content := os.urandom(20_000)): content for number in range(1_500)}
    payload = json.dumps(world.payload("PreToolUse", tool_name="Bash", tool_input={"command": "rm -rf data"}))
    with subprocess.Popen(**world.hook_options(), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook:
        hook.stdin.write(payload.encode())
        hook.stdin.close()
        wait_for(lambda: any(world.state.glob("undo/objects/*")))
        os.kill(first, signal.SIGKILL)
        assert "deny" not in hook.stdout.read().decode()
    assert {len(save["files"]) for save in saves(world)} == {len(files)}
    shutil.rmtree(world.project / "data")
    world.guard("undo", "last")
    assert all(path.read_bytes() == content for path, content in files.items())


@pytest.mark.skipif(sys.platform != "linux", reason="sets the limits of another process")
def test_a_copy_that_cannot_be_written_asks_and_leaves_no_part_of_a_save(world):
    world.claude("Bash", command="ls")
    resource.prlimit(world.pid, resource.RLIMIT_FSIZE, (100_000, 100_000))
    world.write("a", "small")
    world.write("b", os.urandom(200_000))
    answer = world.claude("Bash", command="rm a b")
    assert (answer.verdict, saves(world)) == ("ask", [])
    assert "fs.unsaved" in answer.reason
    assert "File too large" in answer.reason
    assert world.claude("Bash", command="rm a").verdict == "allow"


FULL_DISK = """
import os, sys
from guard.model import GuardError
from tests.undo.desk import Desk

desk = Desk(sys.argv[1])
paths = [desk.write(name, os.urandom(100_000)) for name in "abc"]
_, save = desk.call("rm a b")
os.unlink(paths[0]), desk.write("b", "newer")
with open(desk.home / "filler", "wb", buffering=0) as filler:
    filler.write(bytes(2_000_000))
before, copies = desk.picture(), sorted(os.listdir(desk.store.objects.folder))
print(desk.call("rm c")[0].reason)
os.truncate(filler.name, os.path.getsize(filler.name) - 150_000)
try:
    desk.restore(save)
except GuardError as error:
    print(error)
assert (desk.picture(), sorted(os.listdir(desk.store.objects.folder))) == (before, copies)
assert len(desk.store.records()) == 1
"""


def test_on_a_full_disk_a_call_asks_and_a_restore_changes_nothing(tmp_path):
    mount = [
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        'mount -t tmpfs -o size=2m none "$0" && "$@"',
        tmp_path,
    ]
    if not shutil.which("unshare") or subprocess.run([*mount, "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    done = subprocess.run([*mount, sys.executable, "-c", FULL_DISK, tmp_path / "home"], capture_output=True, text=True)
    assert done.stderr == ""
    asked, refused = done.stdout.splitlines()
    assert asked.startswith("fs.unsaved") and "No space left" in asked
    assert refused.startswith("nothing was restored") and "No space left" in refused
