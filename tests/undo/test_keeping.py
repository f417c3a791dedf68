"""Checkpoints, and how long saves are kept."""

import os
import time

from guard.undo import saves
from guard.undo.checkpoints import Checkpoints
from guard.undo.retention import prune

DAY = 24 * 3600


def checkpoint(desk):
    return Checkpoints(desk.store).make(desk.project, str(desk.root))


def kept(desk):
    return [str(record.number) for record in desk.store.records(desk.project)]


def test_a_checkpoint_holds_the_unsaved_work_and_only_when_it_is_new(desk):
    assert checkpoint(desk) is None
    for name in "README.md", ".env", "docs/a.md", "build/out.js", "src/node_modules/a.js":
        desk.write(name)
    assert desk.names(checkpoint(desk)) == [".env", "README.md", "docs/a.md"]
    assert checkpoint(desk) is None
    desk.write("docs/a.md", "y")
    assert checkpoint(desk)


def test_a_checkpoint_of_too_much_prefers_what_git_does_not_ignore(desk, monkeypatch):
    monkeypatch.setattr(saves, "MAX_FILES", 2)
    desk.commit({".gitignore": "data/\n.env\n"})
    for name, size in ("data/a", 1), ("data/b", 1), (".env", 50), ("docs/a.md", 50):
        desk.write(name, "x" * size)
    save = checkpoint(desk)
    assert (desk.names(save), save.left_out) == ([".env", "docs/a.md"], 2)


def test_a_crowd_of_small_files_does_not_push_the_work_out_of_a_checkpoint(desk):
    for number in range(saves.MAX_FILES):
        desk.write(f"data/{number}", "")
    desk.write("docs/a.md", "longer")
    assert "docs/a.md" in desk.names(checkpoint(desk))


def test_last_never_means_a_checkpoint(desk):
    desk.write("a")
    _, save = desk.call("rm a")
    assert checkpoint(desk)
    assert desk.store.find("last", desk.project) == save


def test_saves_expire_after_a_week_but_not_by_one_moment_with_a_wrong_clock(desk, monkeypatch):
    now = time.time()
    for name in "old", "new":
        desk.write(name, name)
        desk.call(f"rm {name}")
    os.utime(desk.store.records()[-1].path, (now - 6 * DAY,) * 2)
    for days, expected in (0, ["2", "1"]), (100, ["2", "1"]), (0, ["2", "1"]), (1.1, ["2", "1"]), (1.2, ["2"]):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY)
        prune(desk.store)
        assert kept(desk) == expected
    assert len(os.listdir(desk.store.objects.folder)) == 1


def test_a_full_store_drops_checkpoints_first_and_then_the_oldest(desk):
    size = 1_000_000
    for content in b"a", b"b":
        desk.write("file", content * size)
        desk.call("rm file")
    desk.write("other", b"c" * size)
    checkpoint(desk)
    assert (prune(desk.store, 4 * size), kept(desk)) == (desk.store.size, ["3", "2", "1"])
    assert (prune(desk.store, 3 * size), kept(desk)) == (desk.store.size, ["2", "1"])
    assert (prune(desk.store, 2 * size), kept(desk)) == (desk.store.size, ["2"])
    os.unlink(desk.root / "file")
    desk.restore(desk.store.find("last", desk.project))
    assert (desk.root / "file").read_bytes() == b"b" * size
