"""Keeps each conversation's history for rules with `after`: one small file each, which only ever grows by lines.

No history is cached, so a restart loses nothing and two builds can share the files.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from guard import state
from guard.agents.event import Event
from guard.engine.team import Inquiry
from guard.frozen import frozen
from guard.model import KIB, MIB, Action, Decision, GuardError
from guard.policy.history import BLANK, LOST, UNKNOWN, History
from guard.project.snapshot import Snapshot

MAX_CONVERSATIONS = 4096
MAX_BYTES = 128 * KIB
_MAX_LINKED = 64
_MARKS, _SLOTS = 4, 4 * MIB
_LINE = re.compile(r"(lost|parent:[0-9a-f]{32}|(?:yes|maybe):[0-9a-f]{16}|[a-z]+@[0-9a-f]{12}) ([0-9a-f]{12}|-)")
_PARENT, _NO_CALL = "parent:", "-"


@frozen()
class Turn:
    """One call in its conversation."""

    event: Event
    call: str
    """The id that all events of one call share: a call does not come after itself."""
    earlier: History = BLANK
    file: str = ""
    """That of the outermost conversation, which all of the family read. Empty until the history has been read."""
    known: frozenset[str] = frozenset()
    """`earlier`, with what other events of this very call have added."""

    @property
    def mark(self) -> str:
        return _digest(self.call, self.event.use.input if self.event.use else b"")[:12]


class Conversations:
    def __init__(self, home: Path) -> None:
        self._folder = f"{home}/{state.STATE}/conversations"
        self._dropped = f"{self._folder}.dropped"
        self._noted: set[tuple[str, str, frozenset[str]]] = set()
        """What is known to be on the disk. While no rule reads the history, a call with nothing to add leaves it be."""

    def recall(self, event: Event, call: str, snapshot: Snapshot) -> Turn:
        if not snapshot.policy.watch:
            return Turn(event, call)
        return self._recalled(Turn(event, call)) if event.conversation else Turn(event, call, UNKNOWN)

    def note(self, turn: Turn, judged: Iterable[tuple[Action, Decision]], snapshot: Snapshot) -> None:
        """Add a call that was not denied."""
        event = turn.event
        # A first `after` may be saved in mid-conversation. Only a command's effects cost too much to keep for that.
        if not turn.file and not (event.conversation and event.use and event.use.kind in ("fetch", "mcp")):
            return
        facts: frozenset[str] = frozenset()
        for action, decision in judged:
            facts |= Inquiry(action, decision.effects, snapshot).facts()
        if turn.file:
            self._add(turn, facts)
        elif (noted := (event.conversation, event.parent, facts)) not in self._noted:
            self._add(self._recalled(turn), facts)
            if len(self._noted) >= MAX_CONVERSATIONS:
                self._noted.clear()
            self._noted.add(noted)

    def _recalled(self, turn: Turn) -> Turn:
        conversation, parent, own = turn.event.conversation, turn.event.parent, turn.mark
        name = _digest(conversation)[:32]
        try:
            lines = self._read(name)
            if parent not in ("", conversation) and (link := (_PARENT + _digest(parent)[:32], _NO_CALL)) not in lines:
                self._append(name, [link])
                self._append(link[0].removeprefix(_PARENT), [line for line in lines if not line[0].startswith(_PARENT)])
                lines.append(link)
            family = self._with_ancestors(name, lines)
        except OSError as error:
            raise self._failure(error) from None
        facts = [line for lines in family.values() for line in lines]
        earlier = History(frozenset(fact for fact, by in facts if by != own))
        return Turn(turn.event, turn.call, earlier, [*family][-1], frozenset(fact for fact, _ in facts))

    def _add(self, turn: Turn, facts: frozenset[str]) -> None:
        try:
            self._append(turn.file, [(fact, turn.mark) for fact in sorted(facts - turn.known)])
        except OSError as error:
            raise self._failure(error) from None

    def _with_ancestors(self, name: str, lines: list[tuple[str, str]]) -> dict[str, list[tuple[str, str]]]:
        family, names = {name: lines}, [name]
        for each in names:
            for parent in (fact.removeprefix(_PARENT) for fact, _ in family[each] if fact.startswith(_PARENT)):
                if parent not in family:
                    family[parent] = self._read(parent) if len(names) < _MAX_LINKED else [(LOST, _NO_CALL)]
                    names.append(parent)
        return family

    def _read(self, name: str) -> list[tuple[str, str]]:
        try:
            descriptor = os.open(f"{self._folder}/{name}", os.O_RDONLY | os.O_NONBLOCK)
        except FileNotFoundError:
            return [(LOST, _NO_CALL)] if self._was_dropped(name) else []
        try:
            data = os.read(descriptor, MAX_BYTES)
            os.utime(descriptor)
        finally:
            os.close(descriptor)
        lines = map(_LINE.fullmatch, data.decode("ascii", "replace").splitlines())
        torn = [(LOST, _NO_CALL)] if len(data) == MAX_BYTES else []
        return [*((line[1], line[2]) if line else (LOST, _NO_CALL) for line in lines), *torn]

    def _append(self, name: str, lines: list[tuple[str, str]]) -> None:
        if not lines:
            return
        path = f"{self._folder}/{name}"
        if not os.path.exists(path):
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            self._make_room()
            lines = [*self._read(name), *lines]
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab") as file:
            if file.tell() < MAX_BYTES:
                file.write("".join(f"{fact} {call}\n" for fact, call in lines).encode())

    def _make_room(self) -> None:
        """Drop the quarter that has been silent longest, and mark each in a Bloom filter of a fixed size."""
        if len(names := os.listdir(self._folder)) < MAX_CONVERSATIONS:
            return
        descriptor = os.open(self._dropped, os.O_WRONLY | os.O_CREAT, 0o600)
        try:
            for name in sorted(names, key=self._last_used)[: len(names) - MAX_CONVERSATIONS * 3 // 4]:
                for slot in _slots(name):
                    os.pwrite(descriptor, b"\1", slot)
                with suppress(FileNotFoundError):
                    os.unlink(f"{self._folder}/{name}")
        finally:
            os.close(descriptor)

    def _last_used(self, name: str) -> int:
        try:
            return os.stat(f"{self._folder}/{name}").st_mtime_ns
        except FileNotFoundError:
            return 0

    def _was_dropped(self, name: str) -> bool:
        try:
            with open(self._dropped, "rb", buffering=0) as file:
                return all(os.pread(file.fileno(), 1, slot) == b"\1" for slot in _slots(name))
        except FileNotFoundError:
            return False

    def _failure(self, error: OSError) -> GuardError:
        return GuardError(f'{self._folder}: cannot keep the history that "after" rules need: {error.strerror}')


def _digest(text: str, more: bytes = b"") -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace") + more).hexdigest()


def _slots(name: str) -> Iterator[int]:
    digest = _digest(name)
    return (int(digest[8 * at : 8 * at + 8], 16) % _SLOTS for at in range(_MARKS))
