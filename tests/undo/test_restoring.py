"""A restore brings back every byte, or changes nothing."""

import os
import shlex
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guard.model import Delete, GuardError, Write
from tests.undo.desk import Desk

NAMES = st.sampled_from(["a", "b.txt", ".hidden", "-rf", "with space", "line\nbreak", "é", "\udcff", "*", "x" * 255])
FILES = st.tuples(st.binary(max_size=40), st.sampled_from([1, 1, 40_000]), st.sampled_from([0o644, 0o600, 0o751]))
LINKS = st.sampled_from(["a", "../b.txt", "nowhere", "."])
TREES = st.recursive(FILES | LINKS, lambda inner: st.dictionaries(NAMES, inner, max_size=4), max_leaves=10)


def plant(path, tree):
    if isinstance(tree, str):
        path.symlink_to(tree)
    elif isinstance(tree, tuple):
        path.write_bytes(tree[0] * tree[1])
        path.chmod(tree[2])
    else:
        path.mkdir(0o750 if len(tree) % 2 else 0o755)
        for name, inner in tree.items():
            plant(path / name, inner)


def is_folder(path):
    return path.is_dir() and not path.is_symlink()


def remove(path):
    shutil.rmtree(path) if is_folder(path) else path.unlink()


def harms(path, other):
    """Calls that destroy something at `path`, each with code of the test's own that does the same."""
    word, source = shlex.quote(str(path)), shlex.quote(str(other))
    yield f"rm -rf {word}", lambda: remove(path)
    yield f"mv {word} gone && rm -r gone", lambda: remove(path)
    if is_folder(path):
        yield Delete(str(path)), lambda: remove(path)
        yield f"rm -rf {word}/*", lambda: [remove(each) for each in path.iterdir() if each.name[0] != "."]
        found = [
            Path(top, "b.txt") for top, folders, files in os.walk(path, topdown=False) if "b.txt" in folders + files
        ]
        yield f"find {word} -mindepth 1 -name '*.txt' -exec rm -r {{}} +", lambda: [remove(each) for each in found]
        yield f"rm -r {word}; ln -sT .. {word}", lambda: (remove(path), path.symlink_to(".."))
    else:
        yield f"rm {word}; mkdir -p {word}/in", lambda: (remove(path), (path / "in").mkdir(parents=True))
    if path.is_file():
        yield Write(str(path), "new"), lambda: path.write_text("new")
        yield f"echo new > {word}", lambda: path.write_text("new\n")
        yield f"cp -f {source} {word}", lambda: shutil.copy(other, path)
        yield f"ln -sf {source} {word}", lambda: (remove(path), path.symlink_to(other))


@pytest.fixture(scope="module")
def shared_desk(tmp_path_factory):
    return Desk(tmp_path_factory.mktemp("home"))


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(tree=st.dictionaries(NAMES, TREES, min_size=1, max_size=4), data=st.data())
def test_undo_brings_back_every_byte(shared_desk, tree, data):
    desk, work = shared_desk, shared_desk.root / "work"
    with suppress(FileNotFoundError):
        remove(work)
    plant(work, tree)
    first, saves = desk.picture(), []
    for _ in range(data.draw(st.integers(1, 3))):
        if paths := sorted(desk.picture(work)):
            choices = list(harms(Path(data.draw(st.sampled_from(paths))), desk.root / "README.md"))
            action, carry_out = data.draw(st.sampled_from(choices))
            decision, save = desk.call(action)
            assert decision.rules == []
            readme = (desk.root / "README.md").read_bytes()
            with suppress(shutil.SameFileError):
                carry_out()
            (desk.root / "README.md").write_bytes(readme)  # git restores that one
            saves.append(save)
    for save in filter(None, reversed(saves)):
        desk.restore(save)
    assert desk.picture() == first


def test_a_restore_can_be_undone(desk):
    desk.write("notes.md", "first")
    _, save = desk.call("echo second > notes.md")
    desk.write("notes.md", "second")
    earlier = desk.restore(save)
    assert (desk.root / "notes.md").read_text() == "first"
    desk.restore(earlier)
    assert (desk.root / "notes.md").read_text() == "second"


@pytest.mark.parametrize("swapped", ["docs", "docs/a.md"])
def test_a_link_that_took_a_saved_paths_place_is_replaced_and_not_followed(desk, swapped):
    desk.write("docs/a.md", "mine")
    desk.write("../other/docs/a.md", "theirs")
    before = desk.picture(desk.home / "other") | desk.picture()
    _, save = desk.call("rm -r docs")
    remove(desk.root / swapped)
    (desk.root / swapped).symlink_to(desk.home / "other" / swapped)
    assert desk.names(desk.restore(save)) == [swapped]
    assert desk.picture(desk.home / "other") | desk.picture() == before


def test_a_link_above_a_saved_path_stops_the_whole_restore(desk):
    desk.write("a.md")
    desk.write("docs/a.md")
    _, save = desk.call("rm a.md docs/a.md")
    remove(desk.root / "a.md")
    remove(desk.root / "docs")
    (desk.root / "docs").symlink_to("src")
    before = desk.picture()
    with pytest.raises(GuardError, match="docs was a folder and is now a link"):
        desk.restore(save)
    assert desk.picture() == before


@pytest.mark.parametrize("damage", [os.unlink, lambda path: Path(path).write_text("z")])
def test_a_damaged_copy_stops_the_whole_restore(desk, damage):
    paths = [desk.write(name, name) for name in "ab"]
    _, save = desk.call("rm a b")
    list(map(os.unlink, paths))
    damage(desk.store.objects.path(save.items[-1].content))
    before = desk.picture()
    with pytest.raises(GuardError, match="/b is damaged"):
        desk.restore(save)
    assert desk.picture() == before
