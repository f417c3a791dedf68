"""What is read from git's files agrees with git."""

import os

import pytest

from guard.repository import find_repository
from guard.repository.process import GitError
from tests.repository.repo import Repo

NAMES = ["a", "b/a", "b/aa", "ab", "é \n.txt", "deep/" * 30 + "file", *(f"many/{number}" for number in range(40))]
FORMS = {
    "plain": (),
    "with extended flags": ("update-index", "--skip-worktree", "b/a"),
    "compressed": ("update-index", "--index-version", "4"),
    "split": ("update-index", "--split-index"),
}


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


def held(repo, *names):
    return [repo.seen.holds(str(repo.root / name), os.lstat(repo.root / name)) for name in names]


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
@pytest.mark.parametrize("form", FORMS)
def test_git_holds_what_is_unchanged_in_every_form_of_index(tmp_path, form, algorithm):
    repo = Repo(tmp_path / "repo", f"--object-format={algorithm}")
    (repo.root / "link").symlink_to("a")
    repo.commit({name: name for name in NAMES})
    repo.git(*FORMS[form] or ["status"])
    repo.write("a", "b")
    repo.write("aa", "b/aa")
    os.utime(repo.root / "ab", (1, 1))
    assert held(repo, "a", "aa", "link", *NAMES[1:]) == [False, False] + [True] * len(NAMES)
    assert sorted(repo.seen.index.below("b")) == ["b/a", "b/aa"]


def test_a_change_shows_although_the_size_and_the_time_are_put_back(repo):
    repo.commit({"a": "one"})
    before = os.stat(repo.root / "a")
    os.utime(repo.write("a", "two"), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert held(repo, "a") == [False]


def test_git_holds_nothing_for_a_file_that_is_only_announced(repo):
    repo.write("a", "")
    repo.git("add", "-N", "a")
    assert held(repo, "a") == [False]


def test_a_staged_file_is_not_committed(repo):
    assert not repo.seen.is_committed(repo.write("same"))
    repo.commit({"staged": "1", "changed": "1"})
    repo.write("staged", "2")
    repo.write("added")
    repo.git("add", ".")
    repo.write("changed", "2")
    repo.write("new")
    names = ["same", "staged", "added", "changed", "new", "missing"]
    assert [name for name in names if repo.seen.is_committed(str(repo.root / name))] == ["same"]


@pytest.mark.parametrize("packed", [False, True])
def test_branches_are_found_from_any_work_tree(repo, packed):
    assert (repo.seen.branch, repo.seen.head) == ("main", None)
    commit = repo.commit({"src/a": "a"})
    repo.git("worktree", "add", "-b", "fix/one", "../beside")
    repo.git("checkout", "--detach")
    if packed:
        repo.git("pack-refs", "--all")
    beside = find_repository(str(repo.root.parent / "beside/src/a"))
    assert (beside.branch, beside.head, beside.branches) == ("fix/one", commit, ["fix/one", "main"])
    assert (repo.seen.branch, repo.seen.head) == (None, commit)
    assert beside.is_committed(f"{beside.root}/src/a")


def test_settings_read_as_git_reads_them(repo):
    repo.write("more", "[remote]\n\tpushDefault = fork\n")
    repo.write(
        ".git/config",
        '\ufeff[Remote "origin"] URL = "a b;c" # why\r\n[remote "fork"]\nurl = one\\\ntwo\n; [remote "no"]\n'
        '[branch "Topic.1"]\nremote=origin\nmerge = refs/heads/main\n[core]\nflag\n[include]\npath = ../more\n',
    )
    seen = repo.seen
    assert seen.remotes == {name: repo.git("config", f"remote.{name}.url") for name in ("origin", "fork")}
    assert (seen.upstream("Topic.1"), seen.push_remote("Topic.1")) == (("origin", "main"), "fork")
    assert seen.is_on("core.flag")


def test_what_is_ignored_is_what_git_ignores(repo):
    repo.write(".gitignore", "\ufeffbuild/\r\n/dist\n*.log\n!keep.log\nout/*\n!out/kept\n[\n\\\n")
    repo.write("a/.gitignore", "!build/\ntarget\n")
    repo.write("build/.gitignore", "!x\n")
    repo.write(".venv/.gitignore", "*\n")
    repo.write(".git/info/exclude", "mine/\n")
    names = "build/x a/build/x b/build/x dist/x a/dist/x a/x.log keep.log out/x out/kept a/target/x target/x".split()
    names += [".venv/x", "mine/x"]
    ignored = [name for name in names if repo.seen.ignores(f"{repo.root}/{name}")]
    assert ignored == repo.git("check-ignore", *names).split()


def test_files_are_read_at_a_revision(repo):
    first = repo.commit({"a": "one\n", "b/c": b"\0\n"})
    repo.commit({"a": "two"})
    seen = repo.seen
    assert [seen.commit(name) for name in ("HEAD~1", "nothing", "--all")] == [first, None, None]
    files = seen.files_at(first)
    contents = seen.contents(entry.oid for entry in files.values())
    assert {name: contents[entry.oid] for name, entry in files.items()} == {"a": b"one\n", "b/c": b"\0\n"}
    with pytest.raises(GitError, match="lacks the object"):
        seen.contents(["1" * 40])


def test_a_missing_object_is_not_fetched_with_the_repositorys_own_program(repo):
    repo.commit()
    os.chmod(program := repo.write("program", f"#!/bin/sh\ntouch {repo.root}/ran\n"), 0o755)
    settings = {"remote.origin.url": str(repo.root), "remote.origin.uploadpack": program}
    for key, value in (settings | {"remote.origin.promisor": "true", "protocol.file.allow": "always"}).items():
        repo.git("config", key, value)
    with pytest.raises(GitError):
        repo.seen.contents(["1" * 40])
    assert not (repo.root / "ran").exists()
