"""One work tree of a repository."""

import os
from collections.abc import Iterable
from functools import lru_cache

from guard.frozen import lazy
from guard.repository.config import Settings, read_settings
from guard.repository.files import content, is_work_tree, pointer, remembered, version
from guard.repository.index import GitIndex, IndexEntry
from guard.repository.process import SECONDS, GitError, run_git

BRANCHES = "refs/heads/"
_OFF = ("false", "no", "off", "0", "")


def find_repository(path: str) -> "Repository | None":
    """The innermost work tree that the absolute, resolved `path` is or lies in."""
    while not is_work_tree(path):
        if path == (path := os.path.dirname(path)):
            return None
    return Repository(path)


class Repository:
    """A look at one moment: make another for the next call. What says "runs git" may raise a `GitError`.

    The rest reads git's files, except where refs are in the reftable format or the index is split.
    """

    def __init__(self, root: str) -> None:
        self.root = root
        link = os.path.join(root, ".git")
        self.private = link if os.path.isdir(link) else pointer(link) or link
        """Where this work tree's HEAD and index are."""

    @lazy
    def common(self) -> str:
        """Where the objects, refs and settings of all work trees are."""
        return pointer(f"{self.private}/commondir") or self.private

    def relative(self, path: str) -> str:
        return path[len(self.root) :].lstrip("/")

    def git(self, *arguments: str, folder: str | None = None, stdin: bytes = b"", seconds: float = SECONDS) -> bytes:
        """Runs git. See `guard.repository.process` for which of its commands are safe."""
        place = (f"--git-dir={self.private}", f"--work-tree={self.root}")
        return run_git(folder or self.root, *place, *arguments, stdin=stdin, seconds=seconds)

    def names(self, *arguments: str, folder: str | None = None, seconds: float = SECONDS) -> list[str]:
        """Runs git, for a list of names that each end in a zero byte."""
        return os.fsdecode(self.git(*arguments, folder=folder, seconds=seconds)).split("\0")[:-1]

    @lazy
    def settings(self) -> Settings:
        return read_settings(self.private, self.common)

    def setting(self, key: str) -> str | None:
        return self.settings.get(key, [None])[-1]

    def is_on(self, key: str, default: bool = False) -> bool:
        return default if (value := self.setting(key)) is None else value.lower() not in _OFF

    @property
    def remotes(self) -> dict[str, str]:
        """Each remote's URL, which may hold a credential."""
        keys = (key for key in self.settings if key.startswith("remote.") and key.endswith(".url"))
        return {key[len("remote.") : -len(".url")]: self.settings[key][0] for key in keys}

    def upstream(self, branch: str) -> tuple[str, str] | None:
        """The remote, and the branch there, that `branch` follows."""
        remote, merge = self.setting(f"branch.{branch}.remote"), self.setting(f"branch.{branch}.merge")
        return (remote, merge.removeprefix(BRANCHES)) if remote and merge else None

    def push_remote(self, branch: str | None) -> str:
        """Where a `git push` that names no remote goes."""
        keys = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
        fallback = next(iter(self.remotes)) if len(self.remotes) == 1 else "origin"
        return next(filter(None, map(self.setting, keys)), fallback)

    @lazy
    def _reftable(self) -> bool:
        return os.path.isdir(f"{self.common}/reftable")

    @lazy
    def _head(self) -> str:
        if not self._reftable:
            return os.fsdecode(content(f"{self.private}/HEAD")).strip().removeprefix("ref: ")
        return self._line("symbolic-ref", "HEAD") or self._line("rev-parse", "--verify", "HEAD") or ""

    @property
    def branch(self) -> str | None:
        """The branch that is checked out, even if it has no commit yet."""
        return self._head.removeprefix(BRANCHES) if self._head.startswith(BRANCHES) else None

    @property
    def head(self) -> str | None:
        """The id of the commit that is checked out."""
        return self.ref(self._head) if self._head.startswith("refs/") else self._head or None

    @property
    def branches(self) -> list[str]:
        if self._reftable:
            return (self._line("for-each-ref", "--format=%(refname:lstrip=2)", BRANCHES) or "").split()
        top = f"{self.common}/{BRANCHES}"
        loose = (os.path.join(folder, name)[len(top) :] for folder, _, names in os.walk(top) for name in names)
        packed = _packed_refs(f"{self.common}/packed-refs")
        names = {*loose, *(name.removeprefix(BRANCHES) for name in packed if name.startswith(BRANCHES))}
        return sorted(name for name in names if not name.endswith(".lock"))

    def ref(self, name: str) -> str | None:
        """What a ref such as `refs/tags/v1` holds, if there is one."""
        if ".." in name or not name.startswith("refs/"):
            return None
        if self._reftable:
            return self._line("show-ref", "--verify", "--hash", name)
        loose = os.fsdecode(content(f"{self.common}/{name}")).strip()
        return loose or _packed_refs(f"{self.common}/packed-refs").get(name)

    def commit(self, revision: str) -> str | None:
        """Runs git, for the id of the commit that `revision` names. None if it names none."""
        return None if revision.startswith("-") else self._line("rev-parse", "--verify", f"{revision}^{{commit}}")

    def _line(self, *arguments: str) -> str | None:
        try:
            return os.fsdecode(self.git(*arguments)).strip() or None
        except GitError:
            return None

    def files_at(self, commit: str, *names: str) -> dict[str, IndexEntry]:
        """Runs git, for the files of a commit: all, or those at or below `names`."""
        lines = self.names("--literal-pathspecs", "ls-tree", "-r", "-z", "--full-tree", commit, "--", *names)
        rows = ((*fields.split(), name) for fields, _, name in (line.partition("\t") for line in lines))
        return {name: IndexEntry(int(mode, 8), oid) for mode, _, oid, name in rows}

    def contents(self, oids: Iterable[str]) -> dict[str, bytes]:
        """Runs git, for the content that each id names. A link's is its destination."""
        wanted = list(dict.fromkeys(oids))
        data = self.git("cat-file", "--batch", stdin="".join(f"{oid}\n" for oid in wanted).encode())
        found, at = {}, 0
        for oid in wanted:
            start = data.index(b"\n", at) + 1
            if not (size := data[at:start].split()[-1]).isdigit():
                raise GitError(f"the repository at {self.root} lacks the object {oid}; fetch it")
            found[oid], at = data[start : start + int(size)], start + int(size) + 1
        return found

    @lazy
    def index(self) -> GitIndex:
        return _index(self.root, version(f"{self.private}/index"))

    def holds(self, path: str, status: os.stat_result) -> bool:
        """Whether git has the content that the file at `path` has now, committed or staged."""
        try:
            entry = self.index.get(self.relative(path))
        except (GitError, OSError):
            return False
        return entry is not None and self.index.matches(entry, path, status)

    def tracks(self, path: str) -> bool:
        return self.index.get(self.relative(path)) is not None

    def staged(self) -> list[str]:
        """Runs git, for the names whose entry in the index is not as in HEAD."""
        return self.names("diff-index", "--cached", "--name-only", "-z", "--no-renames", "HEAD", "--")

    def is_committed(self, path: str) -> bool:
        """Whether the file at `path` is as it is in HEAD. Runs git once for each commit and unchanged file."""
        name = self.relative(path)
        try:
            if not (head := self.head) or not self.holds(path, os.lstat(path)):
                return False
            entry = self.index.get(name)
            return entry is not None and entry.oid == _committed(self.root, head, name)
        except (GitError, OSError, ValueError):
            return False

    def ignores(self, path: str) -> bool:
        """Whether git would ignore a new file at `path`."""
        from guard.repository.ignore import is_ignored

        users = os.path.expanduser((self.setting("core.excludesfile") or "~/.config/git/ignore").replace("\0", ""))
        return is_ignored(self.root, self.relative(path), (f"{self.common}/info/exclude", users))


def _parse_packed_refs(path: str) -> dict[str, str]:
    lines = (line.partition(" ") for line in os.fsdecode(content(path)).splitlines())
    return {name: oid for oid, _, name in lines if name.startswith("refs/")}


_packed_refs = remembered(_parse_packed_refs, 16)


@lru_cache(maxsize=8)
def _index(root: str, changed: tuple[int, ...] | None) -> GitIndex:
    repository = Repository(root)
    algorithm = "sha256" if repository.setting("extensions.objectformat") == "sha256" else "sha1"
    written = changed[0] if changed else 0
    return GitIndex(f"{repository.private}/index", written, algorithm, lambda: repository.git("ls-files", "-s", "-z"))


@lru_cache(maxsize=1024)
def _committed(root: str, commit: str, name: str) -> str | None:
    entry = Repository(root).files_at(commit, name).get(name) if commit.isalnum() else None
    return entry.oid if entry else None
