"""The entries for well-known MCP servers. A key that takes argument names lists them with spaces between."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from pathlib import Path

from guard.frozen import lazy

DATA = Path(__file__).parent / "servers.toml"
_SEPARATORS = re.compile(r"[^a-z0-9*]")
_NAME = re.compile(r"[\w./@-]++")


@dataclass(frozen=True, kw_only=True)
class ToolRow:
    names: str = ""
    """The tools, with `*` for any text."""
    changes: bool | None = None
    """Where the verb does not say, or says it wrongly."""
    reads: str = ""
    searches: str = ""
    sends: str = ""
    writes: str = ""
    creates: str = ""
    deletes: str = ""
    moves: str = ""
    """The source and the destination."""
    patch: str = ""
    """A patch, which names the files that it changes."""
    folder: str = ""
    """Where relative paths start, and where a command runs."""
    command: str = ""
    """Shell text."""
    types: str = ""
    """Text for a running program, which may be a shell."""
    runs: str = ""
    """The command that does the same. A word with an `{argument}` that is not given is left out."""
    url: str = ""
    sql: str = ""
    pushes: str = ""
    """The branch that is updated, in the repository that `owner` and `repo` name."""
    deploys: str = ""
    """What it does, if `release.deploy` stops that."""
    stops: Sequence[Mapping[str, object]] = ()
    passes: Sequence[Mapping[str, object]] = ()
    shows: Sequence[Mapping[str, object]] = ()
    """Examples: `tool` and `args`, and for `shows` an `effect`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class KnownServer:
    name: str
    known_by: Sequence[str]
    """Its packages, images and hosts, as a fingerprint spells them."""
    remote: bool = False
    """Its paths are those of a service, even where it runs on this machine."""
    roots: bool = False
    """Relative paths start from the folders in its own arguments."""
    dialect: str = ""
    tools: Sequence[ToolRow] = ()

    def row(self, tool: str, *, exactly: bool = False) -> ToolRow | None:
        key = _key(tool)
        if exactly:
            return self._by_name.get(key)
        return next((row for name, row in self._by_name.items() if fnmatchcase(key, name)), None)

    @lazy
    def _by_name(self) -> dict[str, ToolRow]:
        """In order, and the first row for each name."""
        rows: dict[str, ToolRow] = {}
        for row in self.tools:
            for name in row.names.split():
                rows.setdefault(_key(name), row)
        return rows


def _key(name: str) -> str:
    """Agents rewrite the separators in a tool's name."""
    return _SEPARATORS.sub("_", name.lower())


@cache
def servers() -> Sequence[KnownServer]:
    return [
        KnownServer(name=name, **table | {"tools": [ToolRow(**row) for row in table.get("tools", ())]})
        for name, table in tomllib.loads(DATA.read_text(encoding="utf-8")).items()
    ]


@lru_cache(maxsize=256)
def server_entry(fingerprint: str) -> KnownServer | None:
    names = {word[:1] + word[1:].partition("@")[0] for word in _NAME.findall(fingerprint.lower())}
    names |= {word.strip("/").partition("/")[0] for word in names} | {word.partition("/")[2] for word in names}
    return next((entry for entry in servers() if not names.isdisjoint(entry.known_by)), None)
