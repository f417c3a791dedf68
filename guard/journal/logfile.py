"""One project's log file: appends to its chain under a lock, and rotates it."""

import fcntl
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from guard import state
from guard.journal import chain, parts
from guard.journal.chain import Link
from guard.model import KIB

LOCK_SECONDS = 1
_LAST_BYTES = 32 * KIB


class LogFile:
    """Opened anew for each record, so that a log that was moved or deleted is never written into the void."""

    def __init__(self, home: Path, path: Path, rotate_bytes: int) -> None:
        self._home, self.path, self._rotate_bytes = home, path, rotate_bytes
        self._name = os.fsencode(path)
        self._last: Link | None = None
        self._end = (0, 0)
        """The file's inode and size after `_last` was written."""
        self._stuck = False

    def append(self, record: Mapping[str, object]) -> None:
        """If a frozen process keeps the lock, the record is written as a stray, and a later one vouches for it."""
        descriptor, status = self._open()
        try:
            if self._stuck:
                _whole_size(descriptor, status.st_size)
                _write(descriptor, chain.render(record) + b"\n")
            elif self._extend(descriptor, status, record) > self._rotate_bytes:
                parts.rotate(self.path)
        finally:
            _close(descriptor)

    def rotate(self) -> None:
        descriptor, status = self._open()
        try:
            if status.st_size and not self._stuck:
                parts.rotate(self.path)
        finally:
            _close(descriptor)

    def _extend(self, descriptor: int, status: os.stat_result, record: Mapping[str, object]) -> int:
        """Returns the file's new size."""
        size, last, strays = status.st_size, self._last, list[str]()
        if last is None or self._end != (status.st_ino, size):
            size = _whole_size(descriptor, size)
            last, strays = chain.end_of(self._newest_first(descriptor, size))
            if self._last and self._last.chain == last.chain and self._last.seq > last.seq:
                last = self._last  # the end was cut off, and going on from the cut would hide that
        *links, prev = last.digest, *strays
        while True:
            data, last = chain.extend(last, prev, links, record)
            end = _write(descriptor, data)
            self._last, self._end = last, (status.st_ino, end)
            # A build from before the chain takes no lock, so its lines may have slipped in ahead of these.
            gap = end - len(data) - size
            if gap <= 0 or not (links := list(map(chain.digest, chain.lines_of(os.pread(descriptor, gap, size))))):
                return end
            size, prev, record = end, last.digest, chain.seal(record)

    def _newest_first(self, descriptor: int, size: int) -> Iterator[bytes]:
        start = max(size - _LAST_BYTES, 0)
        if start:
            cut, _, whole = os.pread(descriptor, size - start, start).partition(b"\n")
            yield from reversed(chain.lines_of(whole))
            size = start + len(cut)
        yield from reversed(chain.lines_of(os.pread(descriptor, size, 0)))
        for part in reversed(parts.rotated_parts(self.path)):
            with suppress(FileNotFoundError):
                yield from reversed(chain.lines_of(parts.content(part)))

    def _open(self) -> tuple[int, os.stat_result]:
        """The current file, locked unless `_stuck`."""
        flags = os.O_RDWR | os.O_APPEND | os.O_CREAT
        while True:
            try:
                descriptor = os.open(self._name, flags, 0o600)
            except FileNotFoundError:
                state.state_dir(self._home)
                self.path.parent.mkdir(mode=0o700, exist_ok=True)
                descriptor = os.open(self._name, flags, 0o600)
            self._stuck = not _lock(descriptor, 0 if self._stuck else LOCK_SECONDS)
            try:
                if os.path.samestat(status := os.fstat(descriptor), os.stat(self._name)):
                    return descriptor, status
            except OSError:
                pass
            _close(descriptor)  # it was rotated meanwhile


def _lock(descriptor: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        except OSError as error:
            if not isinstance(error, BlockingIOError) or time.monotonic() > deadline:
                return False
        time.sleep(0.0005)


def _close(descriptor: int) -> None:
    """Closing alone would leave the lock with a child that another thread has just forked."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_UN)
    except OSError:
        pass
    finally:
        os.close(descriptor)


def _whole_size(descriptor: int, size: int) -> int:
    """Ends a line that a crash or a full disk has torn."""
    return _write(descriptor, b"\n") if size and os.pread(descriptor, 1, size - 1) != b"\n" else size


def _write(descriptor: int, data: bytes) -> int:
    """Returns the offset at which `data` ends."""
    while data:
        data = data[os.write(descriptor, data) :]
    return os.lseek(descriptor, 0, os.SEEK_CUR)
