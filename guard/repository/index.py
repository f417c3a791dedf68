"""Git's index: which content git holds for each path of a work tree, and whether the file still has it."""

import hashlib
import os
import re
import stat
import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

from guard.frozen import lazy
from guard.repository.files import content

SUBMODULE = 0o160000

_HEADER = struct.Struct(">4sII")
_STATUS = struct.Struct(">10I")
_EXTENDED, _STAGE, _LENGTH, _INTENT_TO_ADD = 0x4000, 0x3000, 0xFFF, 0x2000
_TREE = re.compile(rb"TREE....\0\d+ \d+\n", re.DOTALL)
_LOW = 0xFFFFFFFF
_SEARCHES = 32
"""How many look-ups search the bytes before it pays to parse them all."""
_MAX_HASHED = 100_000_000


class IndexEntry(NamedTuple):
    mode: int
    oid: str
    """Empty for a path in conflict, or one that is only announced with `git add -N`."""
    seen: tuple[int, ...] = ()
    """The file's times, inode and size when git last found this content in it."""


class GitIndex:
    """Paths are relative to the work tree. `listing` asks git, for an index in a form that is not parsed here."""

    def __init__(self, path: str, written: int, algorithm: str, listing: Callable[[], bytes]) -> None:
        self._data, self._written, self._algorithm, self._listing = content(path), written, algorithm, listing
        self._fixed = _STATUS.size + hashlib.new(algorithm, usedforsecurity=False).digest_size + 2
        self._searches = _SEARCHES if self._data[:8] in (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3") else 0
        self._split = bool(self._data) and any(n.startswith("sharedindex.") for n in os.listdir(os.path.dirname(path)))

    @lazy
    def entries(self) -> dict[str, IndexEntry]:
        self._searches = 0
        if not self._data:
            return {}
        try:
            return dict(self._listed() if self._split else self._parsed())
        except (struct.error, ValueError, IndexError):
            return dict(self._listed())

    def get(self, name: str) -> IndexEntry | None:
        """Git rewrites the index all the time, and one edit must not pay for parsing a large one."""
        if self._searches <= 0 or self._split:
            return self.entries.get(name)
        self._searches -= 1
        raw = os.fsencode(name)
        at = self._data.find(raw + b"\0", _HEADER.size + self._fixed)
        while at >= 0:
            for start, flags in (at - self._fixed, 0), (at - self._fixed - 2, _EXTENDED):
                if start % 8 == 4 and self._flags(start) & (_EXTENDED | _LENGTH) == flags | len(raw):
                    return self._entry(start)
            at = self._data.find(raw + b"\0", at + 1)
        return None

    def below(self, folder: str) -> list[str]:
        if self._searches > 0 and not self._split and os.fsencode(f"{folder}/") not in self._data:
            return []
        return [name for name in self.entries if name.startswith(f"{folder}/")]

    @lazy
    def is_written_out(self) -> bool:
        """Whether a tree in the repository holds all entries, as after a commit or checkout and until a `git add`."""
        return _TREE.match(self._data, self._data.rfind(b"TREE\0")) is not None

    def matches(self, entry: IndexEntry, path: str, status: os.stat_result) -> bool:
        """Whether the file at `path` has the entry's content. Where only a filter could tell, it has not."""
        if not entry.oid or stat.S_IFMT(entry.mode) != stat.S_IFMT(status.st_mode):
            return False
        times = (*divmod(status.st_ctime_ns, 10**9), *divmod(status.st_mtime_ns, 10**9))
        # A file that was changed in the instant when the index was written may have changed again.
        if entry.seen == (*times, status.st_ino & _LOW, status.st_size & _LOW) and status.st_ctime_ns < self._written:
            return True
        if entry.seen[-1:] not in ((), (0,), (status.st_size,)) or status.st_size > _MAX_HASHED:
            return False
        try:
            data = os.fsencode(os.readlink(path)) if stat.S_ISLNK(status.st_mode) else content(path)
        except OSError:
            return False
        digest = hashlib.new(self._algorithm, b"blob %d\0" % status.st_size, usedforsecurity=False)
        digest.update(data)
        return digest.hexdigest() == entry.oid

    def _flags(self, start: int) -> int:
        return int.from_bytes(self._data[start + self._fixed - 2 : start + self._fixed])

    def _entry(self, start: int) -> IndexEntry:
        *times, _, inode, mode, _, _, size = _STATUS.unpack_from(self._data, start)
        flags = self._flags(start)
        settled = not flags & _STAGE and not (flags & _EXTENDED and self._flags(start + 2) & _INTENT_TO_ADD)
        oid = self._data[start + _STATUS.size : start + self._fixed - 2].hex() if settled else ""
        return IndexEntry(mode, oid, (*times, inode, size))

    def _parsed(self) -> Iterator[tuple[str, IndexEntry]]:
        data, start, name = self._data, _HEADER.size, b""
        signature, form, count = _HEADER.unpack_from(data)
        if signature != b"DIRC" or form not in (2, 3, 4):
            raise ValueError
        for _ in range(count):
            at = start + self._fixed + (2 if self._flags(start) & _EXTENDED else 0)
            dropped = len(name)
            if form == 4:  # a name is told by how it differs from the one before
                dropped, at = _varint(data, at)
            end = data.index(b"\0", at)
            name = name[: len(name) - dropped] + data[at:end]
            yield os.fsdecode(name), self._entry(start)
            start = end + 1 if form == 4 else start + (end - start + 8) // 8 * 8

    def _listed(self) -> Iterator[tuple[str, IndexEntry]]:
        for line in os.fsdecode(self._listing()).split("\0")[:-1]:
            fields, _, name = line.partition("\t")
            mode, oid, stage = fields.split()
            yield name, IndexEntry(int(mode, 8), oid if stage == "0" else "")


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = data[at] & 0x7F
    while data[at] & 0x80:
        at += 1
        value = (value + 1) << 7 | data[at] & 0x7F
    return value, at + 1
