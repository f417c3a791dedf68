"""Checks the chains in some log files, which may come in any order, overlap, and mix the records of many machines."""

import codecs
import hashlib
from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from guard.journal.chain import NOTHING, fields_of, link_of
from guard.journal.parts import current_of
from guard.journal.strays import SIZE, Place, Strays, short, time_of


@dataclass(frozen=True)
class Break:
    kind: Literal["changed", "removed", "added", "head"]
    file: str | None
    line: int | None
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}" if self.file else self.message


@dataclass(frozen=True)
class ChainHead:
    chain: str
    host: str
    user: str
    project: str | None
    seq: int
    head: str
    last: str
    """The time of the last record."""


@dataclass(frozen=True)
class Verification:
    ok: bool
    records: int
    unchained: int
    head: str | None
    breaks: list[Break]
    chains: list[ChainHead]


@dataclass(slots=True)
class _Run:
    """Records that follow each other in one file, each with the one before as its `prev`."""

    file: str
    first: int
    vouches: list[str]
    """The first record's `prev` and `links`."""
    head: str = ""
    fields: Mapping[str, object] = field(default_factory=dict)
    """The last record's."""
    digests: bytearray = field(default_factory=bytearray)
    lines: "array[int]" = field(default_factory=lambda: array("I"))

    @property
    def last(self) -> int:
        return self.first + len(self.lines) - 1

    def digest(self, seq: int) -> bytes:
        start = (seq - self.first) * SIZE
        return bytes(self.digests[start : start + SIZE])

    def place(self, seq: int) -> Place:
        return self.file, self.lines[seq - self.first]


class Chains:
    """Is shown every line. With `own`, the files are the guard's own: each log is one chain, in the order written."""

    def __init__(self, *, own: bool = False) -> None:
        self._own = own
        self._runs: dict[str, list[_Run]] = {}
        self._strays = Strays()
        self._pruned = set[str]()
        self._file = ""

    def begin(self, file: Path) -> None:
        self._file = str(file)
        self._strays.begin(current_of(file))

    def add(self, number: int, line: bytes, fields: Mapping[str, object] | None = None) -> None:
        """`fields` are the line's, if they have been parsed already."""
        if fields is None:
            line = line.removeprefix(codecs.BOM_UTF8)
            if not line.strip():
                return None
            fields = fields_of(line)
            # Joining files with `cat` can put a torn line before a record.
            if not fields and (start := line.rfind(b'{"v":')) > 0 and link_of(line[start:]):
                self.add(number, line[:start])
                return self.add(number, line[start:])
        hashed = hashlib.sha256(line)
        chain, seq, prev = fields.get("chain"), fields.get("seq"), fields.get("prev")
        if not (isinstance(chain, str) and isinstance(seq, int) and isinstance(prev, str)):
            return self._strays.add((self._file, number), hashed.digest()[:SIZE], fields)
        runs = self._runs.setdefault(chain, [])
        run = runs[-1] if runs else None
        if not run or run.head != prev or run.last != seq - 1 or run.file is not self._file or "links" in fields:
            links = links if isinstance(links := fields.get("links"), list) else []
            runs.append(run := _Run(self._file, seq, [prev, *map(str, links)]))
        run.head, run.fields = hashed.hexdigest(), fields
        run.digests += hashed.digest()[:SIZE]
        run.lines.append(number)
        self._strays.note(chain, seq, fields)
        if fields.get("event") == "prune":
            self._pruned.add(str(fields.get("last")))
        return None

    def breaks(self) -> list[Break]:
        found = [one for runs in self._runs.values() for one in self._walk(runs)]
        at = {(one.file, one.line) for one in found}
        vouched = {short(one) for runs in self._runs.values() for run in runs for one in run.vouches}
        for file, line in self._strays.inserted(vouched):
            if (file, line) not in at:
                found.append(Break("added", file, line, "this line was added or changed: no record vouches for it"))
        if self._own:
            found += self._out_of_place()
        return sorted(dict.fromkeys(found), key=lambda one: (one.file, one.line))

    def verification(self, heads: Sequence[str] = ()) -> Verification:
        breaks = [*self.breaks(), *(_lost(head) for head in heads if not self._holds(head))]
        ends = [_head(chain, max(runs, key=lambda run: run.last)) for chain, runs in self._runs.items()]
        ends.sort(key=lambda end: end.last, reverse=True)
        records = sum(map(_distinct, self._runs.values()))
        return Verification(not breaks, records, self._strays.count(), ends[0].head if ends else None, breaks, ends)

    def _holds(self, head: str) -> bool:
        head = head.strip().lower().removeprefix("sha256:")
        if head == NOTHING or not (wanted := short(head)):
            return False
        runs = (run for runs in self._runs.values() for run in runs)
        return head in self._pruned or any(wanted in run.digests or head in run.vouches for run in runs)

    def _walk(self, runs: list[_Run]) -> Iterator[Break]:
        """Joins one chain's runs in the order of their numbers."""
        first, *rest = runs = sorted(runs, key=lambda run: run.first)
        opening = [first, *(run for at, run in enumerate(rest, 1) if run.first - first.first == at and run.vouches[1:])]
        pruned = any(not self._pruned.isdisjoint(run.vouches) for run in opening)
        if first.first > 1 and not pruned:
            yield _missing(first, 1, "; if they lie in an older part, name that too")
        elif first.vouches != [NOTHING] and not pruned:
            yield from self._lacking(first, first.vouches)
        excused = max(run.first for run in opening) if pruned or first.first > 1 else 0
        top = first
        for run in rest:
            if run.first <= top.last:
                yield from _conflict(top, run)
            elif run.first > top.last + 1:
                yield _missing(run, top.last + 1)
            else:
                before = top.digest(top.last)
                others = [one for one in run.vouches if short(one) != before]
                if others == run.vouches and (others[1:] or short(others[0]) not in self._strays):
                    yield Break(
                        "changed", *top.place(top.last), "this line was changed: the next record does not match"
                    )
                elif run.first > excused:
                    yield from self._lacking(run, others)
            if run.last > top.last:
                top = run

    def _lacking(self, run: _Run, vouched: list[str]) -> Iterator[Break]:
        if not all(short(one) in self._strays for one in vouched):
            yield Break("removed", *run.place(run.first), "a line before this one was removed or changed")

    def _out_of_place(self) -> Iterator[Break]:
        """What a collector may do to a copy, but the guard never does to its own files."""
        logs: dict[Path, list[tuple[Place, str, _Run]]] = {}
        for chain, runs in self._runs.items():
            for run in runs:
                logs.setdefault(current_of(Path(run.file)), []).append((run.place(run.first), chain, run))
        for placed in logs.values():
            placed.sort(key=lambda one: one[0])
            own, top, seen = placed[0][1], 0, list[_Run]()
            for place, chain, run in placed:
                if chain != own:
                    yield Break("added", *place, "this record belongs to another chain")
                    continue
                if run.first < top and not any(one.first <= run.first <= one.last for one in seen):
                    yield Break("changed", *place, f"record {run.first:,} stands after a later one")
                top = run.last
                seen.append(run)


def _missing(run: _Run, first: int, advice: str = "") -> Break:
    last = run.first - 1
    numbers = f"record {first:,} is" if first == last else f"records {first:,} to {last:,} are"
    return Break("removed", *run.place(run.first), f"{numbers} missing before this line{advice}")


def _conflict(one: _Run, other: _Run) -> Iterator[Break]:
    """Runs that agree on their last common record agree on all before it."""
    common = range(other.first, min(one.last, other.last) + 1)
    if one.digest(common[-1]) != other.digest(common[-1]):
        seq = next(seq for seq in common if one.digest(seq) != other.digest(seq))
        file, line = one.place(seq)
        yield Break("added", *other.place(seq), f"this line and {file}:{line} differ, and both are record {seq:,}")


def _lost(head: str) -> Break:
    cause = "the log was cut short or rewritten, or that part has been pruned"
    return Break(
        "head", None, None, f"the head {head[:80]} is in no chain: {cause if short(head) else 'it is no SHA-256'}"
    )


def _distinct(runs: list[_Run]) -> int:
    count = top = 0
    for run in sorted(runs, key=lambda run: run.first):
        count += max(run.last - max(top, run.first - 1), 0)
        top = max(top, run.last)
    return count


def _head(chain: str, run: _Run) -> ChainHead:
    host, user, project = (str(run.fields.get(key) or "") for key in ("host", "user", "project"))
    return ChainHead(chain, host, user, project or None, run.last, run.head, time_of(run.fields))
