"""Keeps each conversation's history for rules with `after`: one small file each, which only ever grows by lines.

Nothing is cached, so a restart loses nothing and two builds can share the files.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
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

    earlier: History = BLANK
    names: tuple[str, ...] = ()
    """The conversation's file, then those of the conversations that started it."""
    call: str = _NO_CALL
    known: frozenset[str] = frozenset()
    """`earlier`, with what other events of this very call have added."""


_UNWATCHED = Turn()


class Conversations:
    def __init__(self, home: Path) -> None:
        self._folder = f"{home}/{state.STATE}/conversations"
        self._dropped = f"{self._folder}.dropped"

    def recall(self, event: Event, call: str, snapshot: Snapshot) -> Turn:
        """`call` is the id that all events of one call share: a call does not come after itself."""
        conversation, parent = event.conversation, event.parent
        # A first `after` may be saved in mid-conversation. Only a command's effects cost too much to keep for that.
        if not snapshot.policy.watch and not (event.use and event.use.kind in ("fetch", "mcp")):
            return _UNWATCHED
        if not conversation:
            return Turn(UNKNOWN)
        name, own = _digest(conversation)[:32], _digest(call, event.use.input if event.use else b"")[:12]
        try:
            lines = self._read(name)
            if parent not in ("", conversation) and (link := (_PARENT + _digest(parent)[:32], _NO_CALL)) not in lines:
                self._append(name, [link])
                self._append(link[0].removeprefix(_PARENT), [line for line in lines if not line[0].startswith(_PARENT)])
                lines.append(link)
            family = self._with_ancestors(name, lines)
        except OSError as error:
            raise self._failure(error) from None
        known, earlier = set(), set()
        for fact, by in chain.from_iterable(family.values()):
            known.add(fact)
            if by != own:
                earlier.add(fact)
        return Turn(History(frozenset(earlier)), tuple(family), own, frozenset(known))

    def note(self, turn: Turn, judged: Iterable[tuple[Action, Decision]], snapshot: Snapshot) -> None:
        """Add a call that was not denied. It goes to the outermost conversation, which all of the family read."""
        if not turn.names:
            return
        facts: set[str] = set()
        for action, decision in judged:
            facts |= Inquiry(action, decision.effects, snapshot).facts() - turn.known
        try:
            self._append(turn.names[-1], [(fact, turn.call) for fact in sorted(facts)])
        except OSError as error:
            raise self._failure(error) from None

    def _with_ancestors(self, name: str, lines: list[tuple[str, str]]) -> dict[str, list[tuple[str, str]]]:
        family, names = {name: lines}, [name]
        for each in names:
            for fact, _ in family[each]:
                if fact.startswith(_PARENT) and (parent := fact.removeprefix(_PARENT)) not in family:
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
        return [(line[1], line[2]) if line else (LOST, _NO_CALL) for line in lines] + torn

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
