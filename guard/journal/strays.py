"""The lines of a log that belong to no chain, and which of them stand where the guard would have vouched for them."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from guard.journal.times import stamp

SIZE = 16
"""How many bytes of a line's hash are kept. A fleet's logs have millions of lines."""

Place = tuple[str, int]


def short(digest: str) -> bytes:
    """Empty for what is no SHA-256."""
    try:
        return bytes.fromhex(digest)[:SIZE] if len(digest) == 64 else b""
    except ValueError:
        return b""


def time_of(fields: Mapping[str, object]) -> str:
    return stamp(time) if isinstance(time := fields.get("ts", ""), datetime) else str(time)


@dataclass(slots=True)
class _Span:
    """Where a chain lies in one log, counted in the strays before it."""

    start: int
    end: int
    top: int
    project: object
    since: str


@dataclass(frozen=True, slots=True)
class _Stray:
    place: Place
    digest: bytes
    project: object
    time: str
    """Empty for a line that is no record."""


@dataclass(slots=True)
class _Log:
    spans: dict[str, _Span] = field(default_factory=dict)
    strays: list[_Stray] = field(default_factory=list)

    def is_inside(self, number: int, stray: _Stray) -> bool:
        """Where chains interleave, a record may be another machine's, from before its chain."""
        return any(
            span.start <= number < span.end
            and (len(self.spans) == 1 or not stray.time or (stray.project == span.project and stray.time > span.since))
            for span in self.spans.values()
        )


class Strays:
    def __init__(self) -> None:
        self._logs: dict[Path, _Log] = {}
        self._log = _Log()
        self._leading = bytearray()
        """The hashes of those that stand before every chain of their log."""
        self._later = set[bytes]()

    def __contains__(self, digest: bytes) -> bool:
        return bool(digest) and (digest in self._later or digest in self._leading)

    def begin(self, log: Path) -> None:
        self._log = self._logs.setdefault(log, _Log())

    def add(self, place: Place, digest: bytes, fields: Mapping[str, object]) -> None:
        if self._log.spans:
            self._log.strays.append(_Stray(place, digest, fields.get("project"), time_of(fields)))
            self._later.add(digest)
        else:
            self._leading += digest

    def note(self, chain: str, seq: int, fields: Mapping[str, object]) -> None:
        """A chained record has come by."""
        here = len(self._log.strays)
        if (span := self._log.spans.get(chain)) is None:
            self._log.spans[chain] = _Span(here, here, seq, fields.get("project"), time_of(fields))
        elif seq > span.top:
            span.end, span.top = here, seq

    def inserted(self, vouched: Set[bytes]) -> Iterator[Place]:
        """Those in the middle of a chain. After its end, the next record has yet to vouch for them."""
        for log in self._logs.values():
            for number, stray in enumerate(log.strays):
                if stray.digest not in vouched and log.is_inside(number, stray) and stray.digest not in self._leading:
                    yield stray.place

    def count(self) -> int:
        leading = bytes(self._leading)
        return len(self._later.union(leading[at : at + SIZE] for at in range(0, len(leading), SIZE)))
