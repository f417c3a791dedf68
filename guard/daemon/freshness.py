"""Tells whether files have changed or are being saved, without trusting the watcher or the clock's resolution."""

import os
import time
from collections.abc import Container, Sequence
from copy import copy
from functools import partial

from guard.model import MAX_PAYLOAD, GuardError
from guard.text import read_bytes

SECOND_NS = 1_000_000_000
COARSE_NS, FINE_NS = 2 * SECOND_NS, SECOND_NS // 20
"""More than a tick of a file system's clock: of one that keeps whole seconds, and of any other."""
SAVE_NS = SECOND_NS
"""How long an editor may take between emptying or moving a file and writing it."""
PAUSE_NS = SECOND_NS // 10
"""How long it may pause where nothing proves that a save is under way."""
# Some C libraries and sandboxes refuse this flag, and then `access` says of every file that it is not there.
_FOLLOW_LINKS = not os.access("/", os.F_OK, follow_symlinks=False)
_exists = partial(os.access, mode=os.F_OK, follow_symlinks=_FOLLOW_LINKS)
"""Most of these files do not exist, and `access` says so without the cost of an exception."""
Stamp = tuple[int, int, int, int] | None


def stamp(path: str) -> Stamp:
    """Inode, size, and the times of the last change. A link to nothing counts as a file: it is an error to report."""
    try:
        status = os.stat(path)
    except OSError as error:
        return (0, error.errno or 0, 0, 0) if _exists(path) else None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Observation:
    """Some files as they are now. Make it before reading them, so that no change can fall in between.

    A file that changed within a tick may change again and keep its stamp, so its bytes are compared too.
    """

    def __init__(self, paths: Sequence[str]) -> None:
        now = time.time_ns()
        self.present = {path: seen for path in paths if (seen := stamp(path))}
        self._absent = [path for path in paths if path not in self.present]
        self.changed_ns = max((seen[3] for seen in self.present.values()), default=0)
        tick = FINE_NS if all(seen[3] % SECOND_NS for seen in self.present.values()) else COARSE_NS
        self._recent = {path: _digest(path) for path, seen in self.present.items() if abs(now - seen[3]) < tick}
        self._settles = now + tick

    def holds(self) -> bool:
        settled = self._recent and time.time_ns() > self._settles
        if any(map(_exists, self._absent)) or [*map(stamp, self.present)] != [*self.present.values()]:
            return False
        if self._recent and any(_digest(path) != digest for path, digest in self._recent.items()):
            return False
        if settled:
            self._recent = {}
        return True

    def without(self, paths: Container[str]) -> "Observation":
        part = copy(self)
        part.present = {path: seen for path, seen in self.present.items() if path not in paths}
        part._absent = [path for path in self._absent if path not in paths]
        part._recent = {path: digest for path, digest in self._recent.items() if path not in paths}
        return part

    @property
    def filled(self) -> set[str]:
        return {path for path, seen in self.present.items() if seen[1]}


def between_saves(paths: Sequence[str], earlier: Observation | None) -> Observation:
    """The files at a moment when none is emptied or moved away by a save, or when that has lasted too long to be one.

    Without an `earlier` look, only its folder shows that a file has gone.
    """
    started, filled = time.monotonic_ns(), earlier.filled if earlier else set()
    while True:
        waited, seen, now = time.monotonic_ns() - started, Observation(paths), time.time_ns()
        # While ext4 truncates a file, it shows the new size with the old time.
        emptied = any(
            inode and not size and (path in filled or abs(now - changed) < SAVE_NS)
            for path, (inode, size, _, changed) in seen.present.items()
        )
        if earlier is None:
            missing = set(paths) - seen.present.keys()
            gone = waited < PAUSE_NS and any(abs(now - _folder_changed(path)) < PAUSE_NS for path in missing)
        else:
            gone = any(path in earlier.present and path not in seen.present for path in paths)
        if waited > SAVE_NS or not (emptied or gone):
            return seen
        time.sleep(0.005)


def _folder_changed(path: str) -> int:
    while not (seen := stamp(path := os.path.dirname(path))) and path != "/":
        pass
    return seen[3] if seen else 0


def _digest(path: str) -> int:
    try:
        return hash(read_bytes(path, MAX_PAYLOAD))
    except GuardError:
        return 0
