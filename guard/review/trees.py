"""The two sides of a change, under the same paths: a revision, and the work tree as it would be shared."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterable

from guard.audit.tree import is_private
from guard.configs.files import DISK, Tree
from guard.model import GuardError
from guard.repository import Repository
from guard.text import printable, shorten

_SUBMODULE = 0o160000
_MAX_LINKS = 40


class Revision(Tree):
    """Nothing is checked out, so no filter or hook runs. What lies outside the repository is read from the disk."""

    def __init__(self, repository: Repository, name: str) -> None:
        if not (commit := repository.commit(name)):
            raise GuardError(
                f'"{printable(shorten(name, 80))}" names no commit of this repository; '
                "check its spelling, and fetch it if the clone is shallow"
            )
        self.commit, self._repository = commit, repository
        self._files = {f"{repository.root}/{path}": entry for path, entry in repository.files_at(commit).items()}
        self._folders: dict[str, dict[str, bool]] = defaultdict(dict, {repository.root: {}})
        self._contents: dict[str, bytes] = {}
        self.submodules = tuple(f"{path}/" for path, entry in self._files.items() if entry.mode == _SUBMODULE)
        for path in self._files:
            while path != repository.root:
                folder, name = os.path.split(path)
                self._folders[folder][name] = path not in self._files
                path = folder

    def read(self, path: str) -> bytes | None:
        path = self._resolved(path)
        if not self._holds(path):
            return DISK.read(path)
        return self._content(path) if path in self._files else None

    def entries(self, folder: str) -> list[tuple[str, bool]]:
        folder = self._resolved(folder)
        if not self._holds(folder):
            return DISK.entries(folder)
        listed = self._folders.get(folder, {}).items()
        return [(name, is_folder or f"{folder}/{name}/" in self.submodules) for name, is_folder in listed]

    def find(self, root: str, names: Iterable[str]) -> tuple[dict[str, str], list[str]]:
        """Also fetches what is found, with one git process for all."""
        found, unlisted = super().find(root, names)
        self._contents |= self._repository.contents(self._files[path].oid for path in found if self._is_file(path))
        return found, unlisted

    def _is_file(self, path: str) -> bool:
        return path in self._files and self._holds(path)

    def _holds(self, path: str) -> bool:
        return f"{path}/".startswith(f"{self._repository.root}/") and not f"{path}/".startswith(self.submodules)

    def _content(self, path: str) -> bytes:
        if (oid := self._files[path].oid) not in self._contents:
            self._contents |= self._repository.contents([oid])
        return self._contents[oid]

    def _resolved(self, path: str) -> str:
        """By the revision's own links."""
        done, left, links = "", path.split("/")[::-1], 0
        while left:
            part = left.pop()
            step = done.rpartition("/")[0] if part == ".." else done if part in ("", ".") else f"{done}/{part}"
            if step in self._files and stat.S_ISLNK(self._files[step].mode) and (links := links + 1) <= _MAX_LINKS:
                target = os.fsdecode(self._content(step))
                step = "" if target.startswith("/") else done
                left += target.split("/")[::-1]
            done = step
        return done or "/"


class Shared(Tree):
    """The work tree without what git ignores and does not track, which no commit would hold."""

    def read(self, path: str) -> bytes | None:
        return None if os.path.lexists(path) and is_private(path) else DISK.read(path)
