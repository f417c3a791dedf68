"""What is done to a path: as it lies on the disk."""

from dataclasses import dataclass
from posixpath import split
from typing import Literal

from guard.effects import Extent, FileEffect, Text, Unknown
from guard.engine.places import Zone
from guard.programs.access import EXPOSING, REMOVING, WRITING, Op

_KINDS: dict[Op, Literal["read", "write", "delete"]] = {
    **dict.fromkeys(EXPOSING, "read"),
    **dict.fromkeys(REMOVING, "delete"),
}
_LOSING = (WRITING | REMOVING) - {Op.MOVE}


@dataclass(slots=True)
class Target:
    op: Op
    path: str
    """Absolute, unless the zone is remote or unknown."""
    key: str
    """The path as tables of protected names spell it: see `Places.key`."""
    zone: Zone
    extent: Extent = Extent.ONE
    real: str | None = None
    """Set if this is only how the path was written: where its symlinks lead. That is a target of its own."""
    certain: bool = True
    """False if a part that cannot be known might make it the project, the home or another zone."""
    wild: bool = False
    """Its last name is a glob, judged as a pattern."""
    content: bytes | None = None
    """The file's content, if the agent has sent it."""
    login: bool = False
    """It is remote, and on a host that is logged in to rather than in a container."""
    start: str | None = None
    """Set if only this start of the path is known."""
    sought: bool = False
    """Its last name is what a search looks for, at any depth below the folder before it."""
    names: tuple[str, ...] = ()
    """For a part of a folder: what the search looks for."""
    origin: str | None = None
    """The folder that is put here with its contents."""
    to: Text | None = None
    """The path that a move gives it."""
    keeps: bool = False
    """Nothing that is there is lost. For a move: it goes to the trash."""

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2]

    @property
    def effect(self) -> FileEffect | None:
        if self.zone is Zone.REMOTE:
            return None
        kind = _KINDS.get(self.op, "write")
        loses = self.op in _LOSING and not self.keeps and self.real is None
        if self.start is not None:
            return FileEffect(kind, Unknown(self.path, self.start), self.extent, loses)
        if self.sought:
            folder, name = split(self.path)
            return FileEffect(kind, folder, Extent.PART, loses, names=(name,), to=self.to)
        extent = Extent.PART if self.origin else self.extent
        return FileEffect(kind, self.path, extent, loses, self.names, self.origin, self.to)
