"""Where an MCP client keeps its servers, its settings and its trust. Guarded agents are clients, as are others."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from guard.agents.names import renamed
from guard.jsonc import Json
from guard.model import GuardError


@dataclass(frozen=True)
class Grant:
    folder: str
    trusted: bool | None
    """None if the store says nothing about the folder itself."""
    servers: tuple[str, ...] = ()
    """The project servers approved there; `*` is all of them."""


@dataclass(frozen=True)
class TrustStore:
    client: str
    file: str
    grants: tuple[Grant, ...]
    trusts_all: bool = False
    """The client's folder trust is switched off."""
    reaches_into_repositories: ClassVar[bool] = True

    def trusts(self, folder: str) -> bool:
        """The nearest entry around `folder` decides."""
        decided = {os.path.realpath(g.folder): g.trusted for g in self.grants if g.trusted is not None}
        while folder not in decided:
            if folder == "/" or (not self.reaches_into_repositories and os.path.lexists(f"{folder}/.git")):
                return self.trusts_all
            folder = os.path.dirname(folder)
        return self.trusts_all or decided[folder]


class RepositoryStore(TrustStore):
    """Trust in a folder does not reach into a repository inside it."""

    reaches_into_repositories = False


def grants(found: Iterable[Grant]) -> tuple[Grant, ...]:
    meant = (grant for grant in found if (grant.trusted is not None or grant.servers) and "\0" not in grant.folder)
    return tuple(sorted(meant, key=lambda grant: grant.folder))


@dataclass
class UserFiles:
    """Reads what clients have saved for a user, and notes the files that are broken."""

    home: str
    environ: Mapping[str, str]
    load: Callable[[str], Json]
    errors: list[str] = field(default_factory=list)

    def read(self, path: str) -> Json:
        try:
            return self.load(path)
        except GuardError as error:
            self.errors.append(str(error))
            return None

    def folder(self, variable: str, default: str) -> str:
        return self.environ.get(variable) or os.path.normpath(f"{self.home}/{default}")


@dataclass(frozen=True)
class Starting:
    """Whether a client starts a repository's server without a question. None where that was not measured."""

    untrusted: bool | None = None
    trusted: bool | None = None
    changed: bool | None = None
    """The user has accepted the server, and its command has changed since."""
    headless: bool | None = None
    headless_trusted: bool | None = None


@dataclass(frozen=True)
class Client:
    id: str
    title: str
    project: tuple[str, ...] = ()
    """Its MCP configs, relative to a folder that the client is opened in."""
    user: tuple[str, ...] = ()
    """Relative to the home."""
    system: tuple[str, ...] = ()
    key: str = "mcpServers"
    """Where a file holds its servers; dots separate nested keys."""
    borrows: tuple[str, ...] = ()
    """Other clients' files that this one reads too."""
    spells: Callable[[str], str] = renamed
    """A server's name as it stands in the names of its tools."""
    trust: Callable[[UserFiles], TrustStore] | None = None
    starts: Starting = Starting()
    """As `scripts/who-starts` measures it."""
    accepts: Callable[[UserFiles, str, str], bool] = lambda *_: False
    """Whether a folder's server of some name is accepted already, for a client that asks about each."""
    hooks: tuple[str, ...] = ()
    """The files that declare its hooks, in a project or in the home. A `*` stands for a name, `**` for a path."""
    settings: tuple[str, ...] = ()
    """Likewise, its other files that run code or widen what it may do."""
    in_home: tuple[str, ...] = ()
    """Such files that only the home has."""
    prompts: tuple[str, ...] = ()
    """The folders of its skills, commands and subagents: prose that can declare hooks, servers and commands."""
    managed: tuple[str, ...] = ()
    """The folders in which an administrator configures it, each with its last slash."""


def app_data(*paths: str) -> tuple[str, ...]:
    return tuple(f"{folder}/{path}" for folder in (".config", "Library/Application Support") for path in paths)


def editor_data(path: str) -> tuple[str, ...]:
    return (*app_data(f"Code/User/{path}", f"Code - Insiders/User/{path}"), f".vscode-server/data/User/{path}")


def system_data(linux: str, macos: str, name: str = "") -> tuple[str, ...]:
    return f"/etc/{linux}/{name}", f"/Library/Application Support/{macos}/{name}"
