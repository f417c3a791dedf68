"""Finds a project's dotenv files, and knows the secrets that they hold at this moment."""

import os
import time
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from guard.model import MIB, GuardError
from guard.project.locate import Project
from guard.secrets.dotenv import text_of
from guard.secrets.known import Known, secrets_of
from guard.secrets.names import is_dotenv
from guard.text import read_bytes

MAX_DEPTH, MAX_FOLDERS = 4, 2000
_NEAR_FOLDERS = 32
"""This many of the shallowest folders are looked at for every call, and the others every `_SETTLED_NS`."""
_SETTLED_NS = 2_000_000_000
_TICK_NS = 50_000_000
"""Longer than the clock's step, on a disk that keeps fractions of a second."""
_NOT_OURS = frozenset("node_modules vendor venv site-packages __pycache__ target dist build".split())
_HIDDEN_AND_OURS = frozenset(".devcontainer .docker .vercel .config .envs .env".split())


@dataclass(frozen=True, slots=True)
class _Listing:
    changed_ns: int | None
    """None if the folder had changed so lately that it may change again and keep its time."""
    dotenvs: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()


_UNREADABLE = _Listing(None)


class _Tree:
    def __init__(self, root: str) -> None:
        self._root, self._walked_ns = root, -_SETTLED_NS
        self._listings: dict[str, _Listing] = {}
        self._found: list[str] = []

    def dotenvs(self) -> list[str]:
        now, before = time.monotonic_ns(), self._listings
        near = islice(before.items(), _NEAR_FOLDERS)
        if now - self._walked_ns < _SETTLED_NS and all(_listing(folder, seen) is seen for folder, seen in near):
            return self._found
        listings, queue = {}, [(self._root, 0)]
        for folder, depth in queue:
            listings[folder] = listing = _listing(folder, before.get(folder))
            if depth < MAX_DEPTH:
                queue += ((inner, depth + 1) for inner in listing.folders[: MAX_FOLDERS - len(queue)])
        self._found = [path for listing in listings.values() for path in listing.dotenvs]
        self._listings, self._walked_ns = listings, now
        return self._found


def _listing(folder: str, before: _Listing | None) -> _Listing:
    try:
        changed = os.stat(folder).st_ctime_ns
        if before and before.changed_ns == changed:
            return before
        with os.scandir(folder) as found:
            inside = [(entry.name, entry.path, entry.is_dir(follow_symlinks=False)) for entry in found]
    except OSError:
        return _UNREADABLE
    tick = _TICK_NS if changed % 1_000_000_000 else _SETTLED_NS
    return _Listing(
        changed if time.time_ns() - changed > tick else None,
        tuple(sorted(path for name, path, is_dir in inside if not is_dir and is_dotenv(name.lower()))),
        tuple(sorted(path for name, path, is_dir in inside if is_dir and _is_ours(name))),
    )


def _is_ours(name: str) -> bool:
    return name in _HIDDEN_AND_OURS if name.startswith(".") else name not in _NOT_OURS


_tree = lru_cache(maxsize=64)(_Tree)


def known_secrets(project: Project) -> Known:
    """The files are read each time: a `stat` costs little less, and misses a write through a mapping."""
    paths: dict[str, str] = {}
    for root in dict.fromkeys(filter(None, (project.root and project.directory, project.root, project.main))):
        for path in _tree(root).dotenvs():
            paths[path] = path[len(root) + 1 :]
    return _known(tuple(zip(paths.values(), map(_content, paths), strict=True)))


def _content(path: str) -> bytes:
    try:
        return read_bytes(path, MIB) or b""
    except GuardError:
        return b""


@lru_cache(maxsize=32)
def _known(files: tuple[tuple[str, bytes], ...]) -> Known:
    return Known(secret for name, data in reversed(files) for secret in secrets_of(text_of(data), name))
