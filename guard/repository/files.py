"""Git's own files, read without git."""

import os
import stat
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TypeVar

from guard.model import MIB, GuardError
from guard.text import read_bytes

T = TypeVar("T")

MAX_FILE = 256 * MIB


def content(path: str) -> bytes:
    """Empty if it cannot be read, as git takes most of its files to be."""
    try:
        return read_bytes(path, MAX_FILE) or b""
    except (GuardError, OSError, ValueError):
        return b""


def version(path: str) -> tuple[int, ...] | None:
    """Differs once the file has changed. None if it is not there."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_ino, status.st_size


def remembered(parse: Callable[[str], T], most: int) -> Callable[[str], T]:
    """`parse`, run again for a path only once that file has changed."""

    @lru_cache(maxsize=most)
    def of_version(path: str, _version: object) -> T:
        return parse(path)

    return lambda path: of_version(path, version(path))


def _pointed_at(file: str) -> str | None:
    text = os.fsdecode(content(file)).strip().removeprefix("gitdir: ")
    return os.path.realpath(os.path.join(os.path.dirname(file), text)) if text and "\0" not in text else None


pointer = remembered(_pointed_at, 4096)
"""The path that one of git's one-line files names."""


def is_work_tree(folder: str) -> bool:
    """Codex's sandbox leaves an empty `.git` in `/tmp`, and anyone may. In such a folder, only a real one counts."""
    try:
        if os.access(f"{folder}/.git/HEAD", os.F_OK):
            return True
        return os.path.lexists(f"{folder}/.git") and not os.stat(folder).st_mode & stat.S_ISVTX
    except (OSError, ValueError):
        return False


def worktrees(root: str) -> Iterator[str]:
    """The main work tree of the repository at `root`, then the linked ones."""
    common = f"{root}/.git"
    if not os.access(f"{common}/", os.F_OK):  # with the slash, only a folder passes
        private = pointer(common) or common
        # A submodule has no `commondir`, and a `.git` file that its repository does not point back to proves nothing.
        if pointer(f"{private}/gitdir") != common:
            return
        common = pointer(f"{private}/commondir") or private
    if common.endswith("/.git"):
        yield common.removesuffix("/.git") or "/"
    if os.access(linked := f"{common}/worktrees", os.F_OK) and os.path.isdir(linked):  # `access` raises nothing
        linked = os.path.realpath(linked)
        for name in sorted(os.listdir(linked)):
            if (link := pointer(f"{linked}/{name}/gitdir")) and pointer(link) == f"{linked}/{name}":
                yield os.path.dirname(link)
