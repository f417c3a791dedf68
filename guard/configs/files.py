"""Finds files by name anywhere in a tree, at the cost of listing each folder once."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from guard.configs.document import MAX_CONFIG
from guard.text import read_bytes

_VENDORED = frozenset(
    ".git .hg .svn node_modules bower_components .yarn .pnpm-store .npm vendor vendored third_party third-party Pods "
    ".venv venv site-packages __pycache__ .tox .nox .mypy_cache .cache .terraform .gradle .cargo .rustup".split()
)
_COPIES = "/.claude/worktrees"


class Tree:
    """The files on the disk. The review puts a revision's in their place, under the same paths."""

    def read(self, path: str) -> bytes | None:
        return read_bytes(path, MAX_CONFIG)

    def entries(self, folder: str) -> list[tuple[str, bool]]:
        """Each name in `folder`, and whether it is a folder that is no link. Raises `OSError`."""
        with os.scandir(folder) as entries:
            return [(entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries]

    def find(self, root: str, names: Iterable[str]) -> tuple[dict[str, str], list[str]]:
        """The paths that may be one of `names`, each with that name, and the folders that could not be searched.

        A link is followed only as part of a name, so links can neither trap the walk nor lead it out of the tree.
        """
        by_start = defaultdict(list)
        for name in names:
            by_start[name.partition("/")[0]].append(name)
        found: dict[str, str] = {}
        unlisted, pending = [], [root]
        while pending:
            folder = pending.pop()
            try:
                for entry, is_folder in self.entries(folder):
                    # macOS finds `.MCP.json` under the usual name.
                    for name in by_start.get(entry.lower(), ()):
                        found |= dict.fromkeys(self.matching(f"{folder}/{entry}", name.split("/")[1:]), name)
                    if is_folder and entry not in _VENDORED and not f"{folder}/{entry}".endswith(_COPIES):
                        pending.append(f"{folder}/{entry}")
            except OSError:
                unlisted.append(folder)
        return dict(sorted(found.items())), sorted(unlisted)

    def matching(self, path: str, parts: Sequence[str]) -> Iterator[str]:
        """The paths below `path` that `parts` may name. `**` is any folders, of which the last may be a link."""
        if not parts:
            yield path
            return
        entries = []
        with suppress(OSError):
            entries = self.entries(path)
        if parts[0] == "**":
            yield from self.matching(path, parts[1:] or ["*"])
        for entry, is_folder in (each for each in entries if each[0] not in _VENDORED):
            if parts[0] == "**":
                yield from self.matching(f"{path}/{entry}", parts if is_folder else parts[1:] or ["*"])
            elif fnmatchcase(entry.lower(), parts[0].lower()) and (parts[1:] or not is_folder or "*" not in parts[0]):
                yield from self.matching(f"{path}/{entry}", parts[1:])


DISK = Tree()
