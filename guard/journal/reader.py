"""Streams entries out of log files as people hand them over: rotated, gzipped, torn, or saved by another tool."""

import codecs
import io
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Annotated

import orjson
from pydantic import Discriminator, TypeAdapter, ValidationError

from guard import state
from guard.frozen import lazy
from guard.journal.entries import LogEntry
from guard.journal.packed import Damaged, starts_with, unpacked
from guard.journal.parts import current_of, is_log, parts_of, rotated_parts
from guard.journal.records import VERSION
from guard.journal.verify import RECORD_START, Chains, glued
from guard.model import DOCTOR_CONVERSATION, MIB, GuardError
from guard.text import counted

_MAX_LINE = 16 * MIB
_STARTED = time.time() - 0.02
"""Before any log was listed, also by the coarser clock that stamps files."""
_validate: Callable[[bytes], LogEntry] = TypeAdapter(
    Annotated[LogEntry, Discriminator("event")]
).validator.validate_json


def project_logs(home: Path, root: str | None) -> list[Path]:
    return parts_of(state.log_file(home, root))


def logs_below(folder: Path) -> list[Path]:
    """Listed twice, since a file that is renamed during a listing may be left out of it."""
    return sorted({path for _ in range(2) for path in folder.rglob("*") if is_log(path)})


def named_logs(paths: Iterable[Path]) -> list[Path]:
    """The files that a user named, a folder standing for every log below it."""
    files = []
    for path in paths:
        if not path.exists():
            raise GuardError(f"{path}: no such file or folder")
        files += (found := _collected(path) if path.is_dir() else [path])
        if not found:
            raise GuardError(f"{path}: holds no log: no file ends in .jsonl, or starts with a record")
    return list(dict.fromkeys(files))


def _collected(folder: Path) -> list[Path]:
    """Collectors and logrotate have names of their own, such as `guard.log` or `shop.jsonl-20261220.gz`."""
    logs = set(logs_below(folder))
    others = (path for path in folder.rglob("*") if path not in logs and path.is_file())
    return sorted(logs.union(path for path in others if starts_with(path, RECORD_START)))


@dataclass
class Reader:
    """Reads entries, leaves out `guard doctor`'s probes, and keeps count of what it could not read."""

    files: Sequence[Path]
    on_progress: Callable[[int], None] = lambda size: None
    """Told how many more bytes of the files have been read."""
    chains: Chains | None = None
    """Is shown every line."""
    skipped: int = 0
    newer: int = 0
    notes: list[str] = field(default_factory=list)
    """Further warnings."""

    def __iter__(self) -> Iterator[LogEntry]:
        return chain.from_iterable(map(self.read, self.files))

    def read(self, path: Path) -> Iterator[LogEntry]:
        return self.parse(chain.from_iterable(self.batches(path)))

    def batches(self, path: Path) -> Iterator[list[bytes]]:
        """If `path` was rotated after it was listed, the parts that it became are read too."""
        try:
            with ExitStack() as files:
                try:
                    current = files.enter_context(path.open("rb"))
                except FileNotFoundError:
                    current = None
                for part in (rotated := self._rotated_since(path, current)):
                    yield from self.batches(part)
                if current:
                    yield from self._checked(path, _lines(self._blocks(path, current)))
                elif not rotated and not (current_of(path) == path and self._listed.intersection(rotated_parts(path))):
                    self.notes.append(f"{path} was deleted before it could be read")
        except Damaged as error:
            self.notes.append(f"{path} is a damaged {error} file; it was read up to the damage")
            if self.chains:
                self.chains.cut_short(path)
        except OSError as error:
            raise GuardError(f"{path}: cannot be read: {error.strerror}") from None

    def parse(self, lines: Iterable[bytes]) -> Iterator[LogEntry]:
        for line in lines:
            try:
                entry = _validate(line)
            except ValidationError:
                yield from self._salvage(line)
                continue
            if entry["v"] > VERSION:
                self.newer += 1
            elif entry.get("conversation") != DOCTOR_CONVERSATION:
                yield entry

    @property
    def warnings(self) -> list[str]:
        """What a report that rests on this reading must own up to."""
        notes = list(self.notes)
        if self.skipped:
            notes.append(f"skipped {counted(self.skipped, 'line')}: torn, or not written by the guard")
        if self.newer:
            notes.append(f"skipped {counted(self.newer, 'record')} in a newer log format; upgrade guard")
        return notes

    @lazy
    def _listed(self) -> frozenset[Path]:
        return frozenset(self.files)

    def _rotated_since(self, log: Path, current: io.BufferedReader | None) -> list[Path]:
        """Without the part that `current` has become since it was opened, and any after it."""
        opened = current and os.fstat(current.fileno())
        if current_of(log) != log or (opened and opened.st_ctime < _STARTED):
            return []
        found = []
        for part in (part for part in rotated_parts(log) if part not in self._listed and current_of(part) == log):
            with suppress(FileNotFoundError):
                if opened and os.path.samestat(opened, part.stat()):
                    break
                found += [part] if part.stat().st_ctime >= _STARTED else []
        return found

    def _checked(self, path: Path, batches: Iterator[list[bytes]]) -> Iterator[list[bytes]]:
        if self.chains:
            self.chains.begin(path)
        for lines in batches:
            if self.chains:
                self.chains.add(lines)
            yield lines

    def _blocks(self, path: Path, file: io.BufferedReader) -> Iterator[bytes]:
        done = 0
        for block in unpacked(path, file):
            yield block
            if file.seekable():
                self.on_progress(file.tell() - done)
                done = file.tell()

    def _salvage(self, line: bytes) -> Iterator[LogEntry]:
        """Count a line that is no record. Joining files with `cat` can put a BOM or another line before a good one."""
        if line.startswith(codecs.BOM_UTF8):
            yield from self.parse([line.replace(codecs.BOM_UTF8, b"")])
        elif _is_newer(line):
            self.newer += 1
        elif line.strip():
            pieces = glued(line)
            self.skipped += len(pieces) == 1
            yield from self.parse(pieces) if len(pieces) > 1 else ()


def _lines(blocks: Iterable[bytes]) -> Iterator[list[bytes]]:
    """The whole lines in each block. Of a line too long to be a record, only the end is kept."""
    rest = b""
    for block in blocks:
        lines = (block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block).split(b"\n")
        lines[0] = rest[-_MAX_LINE:] + lines[0]
        rest = lines.pop()
        yield lines
    yield [rest]


def _is_newer(line: bytes) -> bool:
    with suppress(orjson.JSONDecodeError):
        match orjson.loads(line):
            case {"v": int(version), "event": _}:
                return version > VERSION
    return False
