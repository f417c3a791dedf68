"""The servers that the guarded agents would start in one project, and their findings. The daemon keeps one."""

import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import re2

from guard.agents.names import renamed
from guard.agents.registry import AGENTS
from guard.audit.configs import audit_approvals, audit_server, personal_servers
from guard.configs.clients import Place
from guard.configs.discover import opened_in, rank
from guard.configs.endpoint import is_web_url
from guard.configs.reader import Config, read_config
from guard.configs.server import Server
from guard.configs.variables import HOME, REFERENCE, WORKSPACE, name_of
from guard.frozen import lazy
from guard.model import Finding
from guard.policy.layers import Policy
from guard.programs.starts import is_shell, program_name

_BUILT_IN = Server(
    "github-mcp-server", "copilot", scope="builtin", url="https://api.githubcopilot.com/mcp/", readers=("copilot",)
)
_SETTLING = 0.25
"""For how many seconds after its last change a broken file may be one that is still being written."""


@dataclass(frozen=True, eq=False)
class Catalog:
    home: str = ""
    policy: Policy = Policy()  # noqa: RUF009  # frozen
    audited: Sequence[tuple[Server, tuple[Finding, ...]]] = ()
    """Each server with its own findings, the one that wins a name first."""
    approvals: Sequence[Finding] = ()
    problems: Sequence[tuple[Place, str]] = ()

    @lazy
    def servers(self) -> tuple[Server, ...]:
        return tuple(server for server, _ in self.audited)

    @lazy
    def findings(self) -> tuple[Finding, ...]:
        """Without MCP005, and before `audit.ignore`."""
        return (*(finding for _, findings in self.audited for finding in findings), *self.approvals)

    def resolve(self, client: str, name: str) -> Server | None:
        """The server that `client` means by `name`, which may be the renamed one that it offers the model."""
        return self._by_name.get((client, name))

    def names(self, client: str) -> list[str]:
        return list(dict.fromkeys(server.name for server in (*self.servers, _BUILT_IN) if client in server.readers))

    def findings_for(self, server: Server) -> Sequence[Finding]:
        return self._by_server.get(server, ())

    def errors(self, client: str | None) -> Sequence[str]:
        """Why some of the files that `client` reads, or that any does, could not be read."""
        return [error for place, error in self.problems if client is None or client in place.readers]

    def as_launched(self, client: str, name: str, launched: str) -> tuple[Server, Sequence[Finding]] | None:
        """What the agent says it started, unless that is what the config says."""
        configured = self.resolve(client, name)
        if launched.strip() in ("", name) or (configured and _is_consistent(configured, launched, self.home)):
            return None
        server = replace(configured or Server(name, client, "the running agent"), origin=None)
        if is_web_url(launched):
            server = replace(server, command=None, args=(), url=launched)
        else:
            command, *args = _words(launched)
            server = replace(server, command=command, args=tuple(args), url=None)
        # Variables are filled in by now, so a secret here says nothing about the file.
        findings = [finding for finding in audit_server(server, (), self.home, self.policy) if finding.rule != "MCP001"]
        known = self.findings_for(configured) if configured else ()
        return server, [*findings, *(finding for finding in known if finding.rule in ("MCP001", "MCP011"))]

    @lazy
    def _by_name(self) -> Mapping[tuple[str, str], Server]:
        found: dict[tuple[str, str], Server] = {}
        for server in (*self.servers, _BUILT_IN):
            for client in server.readers:
                found.setdefault((client, server.name), server)
        for (client, name), server in list(found.items()):
            found.setdefault((client, renamed(name)), server)
        return found

    @lazy
    def _by_server(self) -> Mapping[Server, Sequence[Finding]]:
        def approvals(server: Server) -> Iterator[Finding]:
            if server.client == "claude" and server.scope == "project":
                names = "*", server.name, renamed(server.name)
                yield from (finding for finding in self.approvals if finding.server in names)

        return {server: (*findings, *approvals(server)) for server, findings in self.audited}


def catalog_files(home: str, folders: Sequence[str]) -> tuple[str, ...]:
    """Every path, existing or not, that decides what one of the `AGENTS` would start."""
    return tuple(place.path for place in _places(home, folders))


def files_of_others(client: str, catalog: Catalog, folders: Sequence[str]) -> set[str]:
    """Those that cannot bear on a call of `client`. Where agents share a server, its findings rest on all of theirs."""
    sharing = {client}.union(*(server.readers for server in catalog.servers if client in server.readers))
    places = _places(catalog.home, folders)
    return {place.path for place in places} - {place.path for place in places if sharing & {*place.readers}}


def load_catalog(
    home: str, folders: Sequence[str], policy: Policy, known: Mapping[str, Config] | None = None
) -> Catalog:
    """Never raises: what cannot be read is in `errors`. `known` are files that were read already, for all projects."""
    # Claude Code files a linked work tree's servers under the main one.
    projects = dict.fromkeys([*reversed(folders), *policy.roots[:1]] if folders else [home])
    configs = [config for place in _places(home, folders) if (config := _config(place, list(projects), known or {}))]
    # An empty file, which Cursor creates by itself, starts nothing.
    problems = [(config.place, error) for config in configs if not config.blank for error in config.errors]
    personal = personal_servers(configs)
    audited = []
    for config in configs:
        try:
            audited += [(server, tuple(audit_server(server, personal, home, policy))) for server in config.servers]
        except Exception as error:
            problems.append((config.place, f"{config.place.path}: cannot be audited ({type(error).__name__})"))
    audited.sort(key=lambda pair: rank(pair[0]))
    approvals = [finding for config in configs for finding in audit_approvals(config)]
    return Catalog(home, policy, audited, approvals, problems)


def _places(home: str, folders: Sequence[str]) -> list[Place]:
    return [place for place in opened_in(home, folders) if not AGENTS.keys().isdisjoint(place.readers)]


def _config(place: Place, projects: Sequence[str], known: Mapping[str, Config]) -> Config | None:
    if (config := known.get(place.path)) is None:
        return _read_settled(place, projects)
    local = [one for folder in projects for one in config.servers if one.scope == "local" and one.base == folder]
    return replace(config, servers=(*local, *(one for one in config.servers if one.scope != "local")))


def _read_settled(place: Place, projects: Sequence[str]) -> Config | None:
    """Agents rewrite their files in place, so one that is broken and fresh is read again."""
    deadline = time.monotonic() + 2 * _SETTLING
    while True:
        config = read_config(place, projects)
        if not config or not config.errors or config.servers or time.monotonic() > deadline:
            return config
        try:
            if abs(time.time() - os.stat(place.path).st_mtime) > _SETTLING:
                return config
        except OSError:
            return config
        time.sleep(0.01)


def _is_consistent(server: Server, launched: str, home: str) -> bool:
    written = " ".join((server.command, *server.args)) if server.command else None
    return any(_fills(text.strip(), launched.strip(), server, home) for text in (written, server.url) if text)


def _fills(written: str, launched: str, server: Server, home: str) -> bool:
    """Whether `launched` is `written` with its variables filled in. Only the two folders' values are known here."""
    if launched.rstrip("/") == written.rstrip("/"):
        return True
    written = re.sub(r"(?<!\S)~(?=/|\s|$)", "${HOME}", written)
    pattern, folders, position = "", [], 0
    for reference in REFERENCE.finditer(written):
        name = name_of(reference)
        folder = home if name in HOME else server.base if name in WORKSPACE else None
        value = f"({re2.escape(folder)}|.*?)" if folder else ".*"
        pattern += f"{re2.escape(written[position : reference.start()])}(?:{re2.escape(reference[0])}|~|{value})"
        folders += [folder] if folder else []
        position = reference.end()
    found = re2.fullmatch(f"(?s){pattern}{re2.escape(written[position:])}", launched) if position else None
    if not found or "\0" in launched:
        return False
    pairs = zip(found.groups(), folders, strict=True)
    return all(value is None or os.path.realpath(str(value)) == folder for value, folder in pairs)


def _words(launched: str) -> list[str]:
    """The quotes were lost when the arguments were joined, so all that follows a shell's `-c` is its script."""
    words = launched.split()
    for position, word in enumerate(words if is_shell(program_name(words[0])) else ()):
        if word.startswith("-") and not word.startswith("--") and "c" in word:
            return [*words[: position + 1], " ".join(words[position + 1 :])]
    return words
