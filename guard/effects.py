"""What a call would do, whichever door and agent it came through. Conditions, undo and `explain` read only this."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import chain
from typing import ClassVar, Literal

from guard.frozen import frozen, lazy

EffectKind = Literal["read", "write", "delete", "run", "request", "push", "sql", "install", "call"]
Statement = Literal["select", "insert", "update", "delete", "ddl", "grant", "other"]


@frozen()
class Unknown:
    """A value that exists, but cannot be known before the call runs."""

    written: str = ""
    start: str = ""
    """What it is known to start with."""

    def __str__(self) -> str:
        return self.written or "?"


Text = str | Unknown


class Extent(Enum):
    ONE = auto()
    TREE = auto()
    """The path and all that is below it."""
    CONTENTS = auto()
    """All that is below the path."""
    PART = auto()
    """What a search picks below the path, or what a copied folder brings. `guard.reach` lists either."""


@frozen()
class FileEffect:
    kind: Literal["read", "write", "delete"]
    path: Text
    """Absolute, and on this machine."""
    extent: Extent = Extent.ONE
    loses: bool = False
    """What is there now would be gone: unlike after an append, a move or a change of mode."""
    names: tuple[str, ...] = ()
    """For a part: the patterns of which a name must match one, if the search has any."""
    origin: str | None = None
    """For a part: the folder that is copied or moved to `path`, whose files are the ones written."""
    to: Text | None = None
    """For a move: the path that it gets."""


@frozen()
class Run:
    kind: ClassVar[EffectKind] = "run"
    program: Text
    """The catalogue's name for it."""
    args: tuple[Text, ...] = ()
    words: tuple[Text, ...] = ()
    """The operands. After an option that the catalogue does not know, one may really be that option's value."""
    options: tuple[tuple[str, Text | None], ...] = ()
    context: Text | None = None
    """The cluster, cloud profile or workspace aimed at."""
    changes: bool = True
    alias: str = ""
    """The name that it was started by, if that is another."""


@frozen()
class Request:
    kind: ClassVar[EffectKind] = "request"
    host: Text
    """In lower case, without port or user."""
    url: Text
    method: Text = "GET"


@frozen()
class Push:
    kind: ClassVar[EffectKind] = "push"
    remote: Text
    branch: Text


@frozen()
class Sql:
    kind: ClassVar[EffectKind] = "sql"
    statement: Statement | Unknown


@frozen()
class Install:
    kind: ClassVar[EffectKind] = "install"
    package: Text
    """Without a version."""
    ecosystem: str


@frozen()
class ToolCall:
    kind: ClassVar[EffectKind] = "call"
    changes: bool = True


Effect = FileEffect | Run | Request | Push | Sql | Install | ToolCall


@frozen()
class Door:
    """The fields that all effects of one call share. All but `agent` are None unless it is an MCP call."""

    agent: str = ""
    server: Text | None = None
    tool: str | None = None
    args: object = None


_NO_DOOR = Door()


class Effects:
    """The effects of one call. Only `files` are at hand: the others may cost a look at the disk, so they wait."""

    def __init__(
        self,
        door: Door = _NO_DOOR,
        files: Sequence[FileEffect] = (),
        others: Callable[[], Iterable[Effect]] = tuple,
        scripted: Iterable[Effect] = (),
    ) -> None:
        """`scripted` lists those that come from a `package.json` script, by the time that `others` has given them."""
        self.door, self.files, self._others, self._scripted = door, files, others, scripted

    @lazy
    def _counts(self) -> Counter[Effect]:
        return Counter([*self._others(), *self.files])

    @lazy
    def only_scripted(self) -> frozenset[Effect]:
        """Such a script is the project's own way to do a thing, so a rule asks about these at most."""
        counts = self._counts  # first, since this is what fills `_scripted`
        return frozenset(effect for effect, count in Counter(self._scripted).items() if count >= counts[effect])

    def __iter__(self) -> Iterator[Effect]:
        return iter(self._counts)

    def __or__(self, other: "Effects") -> "Effects":
        """Those of two readings of one call."""
        files, scripted = [*self.files, *other.files], chain(self._scripted, other._scripted)
        return Effects(self.door, files, lambda: [*self._others(), *other._others()], scripted)
