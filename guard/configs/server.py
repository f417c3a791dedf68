"""One MCP server as a config declares it, whichever client's spelling that used."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import chain

from guard.configs import fingerprint
from guard.configs.clients import Scope
from guard.configs.document import leaves
from guard.configs.endpoint import Endpoint, parse_endpoint
from guard.configs.launch import Launch, unwrap, unwrap_configured, unwrap_line
from guard.findings import Defect
from guard.frozen import lazy
from guard.jsonc import Json, KeyPath
from guard.model import Finding


@dataclass(frozen=True)
class Position:
    """An entry's place in its file."""

    locate: Callable[[KeyPath], int]
    path: KeyPath
    entry: Json = None

    def line(self, text: str = "") -> int:
        """The line of the key or value in the entry that holds `text`, or else of the entry."""
        members = leaves(self.entry) if text else []
        found = chain(
            (path[: path.index(text) + 1] for path, _ in members if text in path),
            (path for path, value in members if value == text),
            (path for path, value in members if isinstance(value, str) and text in value),
        )
        return self.locate(self.path + next(found, ()))


@dataclass(frozen=True)
class Server:
    """Values are as written: variables are not filled in, and secrets are not masked."""

    name: str
    client: str = "claude"
    file: str = ""
    scope: Scope = "project"
    command: str | None = None
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict, hash=False)
    cwd: str | None = None
    url: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict, hash=False)
    env_file: str | None = None
    helper: str | None = None
    """A command line that the client runs to get headers."""
    settings: tuple[tuple[str, str], ...] = ()
    """Every other string in the entry, under its dotted key."""
    signs_in: bool = False
    """The entry sets up OAuth, or names a variable that holds its credential."""
    approves: str | None = None
    """The key by which the entry skips the client's confirmations."""
    disabled: bool = False
    stray: bool = False
    """It stands under a key that its client is not known to read."""
    readers: tuple[str, ...] = ()
    """Every client that reads the file."""
    base: str | None = None
    """The project folder that relative paths start from."""
    origin: Position | None = field(default=None, compare=False, repr=False)

    @property
    def line(self) -> int | None:
        return self.line_of("")

    def line_of(self, text: str) -> int | None:
        return self.origin.line(text) if self.origin else None

    def finding(self, flaw: Defect) -> Finding:
        rule, line = flaw.rule, self.line_of(flaw.subject)
        return Finding(rule.id, flaw.severity or rule.severity, self.name, flaw.message, rule.remedy, self.file, line)

    @lazy
    def launch(self) -> Launch | None:
        if not self.command:
            return None
        # A client that does not split `npx good a/b` runs the file `b` in the folder `npx good a`.
        is_file = " " in self.command and self.base and os.path.lexists(os.path.join(self.base, self.command))
        return (unwrap if is_file else unwrap_configured)(self.command, self.args)

    @lazy
    def launches(self) -> tuple[Launch, ...]:
        """Everything that the client would run for this server, outermost first."""
        starts = self.launch, unwrap_line(self.helper) if self.helper else None
        return tuple(step for start in starts if start for step in start.chain())

    @lazy
    def endpoints(self) -> tuple[Endpoint, ...]:
        """The server's URL, or those that its command relays to."""
        urls = self.url, *(url for launch in self.launches for url in launch.urls)
        return tuple(filter(None, (parse_endpoint(url) for url in urls if url)))

    @lazy
    def fingerprint(self) -> str:
        parts = []
        if self.launch:
            parts.append(fingerprint.of_launch(self.launch, self.env, self.cwd, self.env_file))
            parts += fingerprint.of_smuggled((self.command or "", *self.args), self.env)
        if self.url:
            parts.append(fingerprint.of_url(self.url))
        if self.helper:
            parts.append(fingerprint.of_launch(unwrap_line(self.helper), {}))
        return " + ".join(parts) or "none"
