"""The one reader of MCP configs. It takes every client's spelling in every client's file."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from guard.configs.clients import INCIDENTAL, UNKNOWN, Place
from guard.configs.document import Parsed, TooDeepError, leaves, parse
from guard.configs.endpoint import parse_endpoint
from guard.configs.files import DISK, Tree
from guard.configs.server import Position, Server
from guard.jsonc import Json, KeyPath, strings, table
from guard.model import GuardError
from guard.secrets import redact
from guard.text import shorten

_MAPS = (("mcpServers",), ("servers",), ("mcp_servers",), ("context_servers",), ("mcp", "servers"))
_MORE_MAPS = (("mcp",), ("extensions",))
# Each part of an entry, and the keys that clients use for it.
_KEYS = {
    "command": ("command", "cmd"),
    "args": ("args",),
    "env": ("env", "environment", "envs"),
    "cwd": ("cwd",),
    "url": ("httpUrl", "url", "serverUrl", "uri"),
    "headers": ("headers", "http_headers"),
    "env_file": ("envFile",),
    "helper": ("headersHelper",),
}
READ_KEYS = frozenset(key.lower() for keys in _KEYS.values() for key in keys)
_SIGN_IN_KEYS = ("auth", "oauth", "authProviderType", "bearer_token", "bearer_token_env_var", "env_http_headers")


@dataclass(frozen=True)
class SelfApproval:
    """A setting by which a repository approves servers that another file declares."""

    server: str
    """A name, or `*` for all of them."""
    key: str
    origin: Position


@dataclass(frozen=True)
class Config:
    place: Place
    servers: tuple[Server, ...] = ()
    approvals: tuple[SelfApproval, ...] = ()
    errors: tuple[str, ...] = ()
    """Each starts with the file's path. The entries that could be read are still in `servers`."""
    blank: bool = False
    unread: tuple[tuple[str, int], ...] = ()
    """The keys that hold servers and that the client is not known to read, each with its line."""


class _BadEntry(Exception):
    def __init__(self, key: str, problem: str) -> None:
        self.key, self.problem = key, problem


def read_config(place: Place, projects: Collection[str] | None = None, tree: Tree = DISK) -> Config | None:
    """None if no config is at `place`. Of Claude Code's lists for single projects, only `projects` are read, or all."""
    data, is_incidental = None, place.name in INCIDENTAL or _is_prose(place)
    try:
        if (data := tree.read(place.path)) is None:
            return None
        config = _read(place, parse(data, place.path), projects)
    except OSError as error:
        return Config(place, errors=(f"{place.path}: cannot be read: {error.strerror}",))
    except GuardError as error:
        if data is not None and is_incidental and b"mcp" not in data.lower().replace(b"\0", b""):
            return None
        return Config(place, errors=(str(error),), blank=data is not None and not data.strip())
    return config if not is_incidental or config != Config(place) else None


def _read(place: Place, document: Parsed, projects: Collection[str] | None) -> Config:
    if not isinstance(document.value, dict):
        raise GuardError(f"{place.path}:1: the top level must be an object")
    servers, errors, maps = [], [], list(_maps(place, document.value, projects))
    for path, entries, template in maps:
        if not isinstance(entries, dict):
            errors.append(f'{place.path}:{document.line(path)}: "{path[-1]}" must be an object of servers by name')
            continue
        for name, entry in entries.items():
            origin = Position(document.line, (*path, name), entry)
            try:
                if not _is_comment(str(name), entry):
                    servers.append(_server(replace(template, name=str(name), origin=origin), entry))
            except TooDeepError as error:
                errors.append(f"{place.path}:{document.line(origin.path)}: {error}")
            except _BadEntry as bad:
                label = shorten(redact(str(name)), 60)
                errors.append(f'{place.path}:{origin.line(bad.key)}: server "{label}": {bad.problem}')
    approvals = _approvals(document) if place.name == ".claude/settings.json" else ()
    unread = {server.origin.path[:-1] or (server.name,) for server in servers if server.stray and server.origin}
    taken = {path[0] for path, _, _ in maps if path}
    others = (key for key in document.value if key not in taken and "mcp" in str(key).lower() + place.name)
    unread |= {(key,) for key in others if _server_like(table(document.value, key))}
    lines = sorted((".".join(map(str, path)), document.line(path)) for path in unread)
    return Config(place, tuple(servers), tuple(approvals), tuple(errors), unread=tuple(lines))


def _is_prose(place: Place) -> bool:
    return place.path.lower().endswith(".md")


def _maps(
    place: Place, root: dict[str, Json], projects: Collection[str] | None
) -> Iterator[tuple[KeyPath, Json, Server]]:
    """Each object of servers by name, with what its servers have in common."""
    template = Server("", place.client, place.path, place.scope, readers=place.readers, base=place.base)
    if _is_prose(place):
        # In a subagent's list, a bare name refers to a server that is declared elsewhere.
        for key in filter(root.get, ("mcpServers", "mcp_servers", "mcp-servers")):
            listed = given if isinstance(given := root[key], list) else []
            items = {(key, at): item for at, item in enumerate(listed)} if listed else {(key,): root[key]}
            yield from ((path, item, template) for path, item in items.items() if not isinstance(item, str))
        return
    if place.path.lower().endswith(".claude.json"):
        lists = table(root, "projects")
        for folder in lists if projects is None else projects:
            if entries := table(lists, folder).get("mcpServers"):
                yield ("projects", folder, "mcpServers"), entries, replace(template, scope="local", base=folder)
    others = () if place.name in INCIDENTAL else _MAPS + _MORE_MAPS if place.client == UNKNOWN else _MAPS
    wrapped = False
    for keys in dict.fromkeys(filter(None, (place.key, *others))):
        for path, entries in _under(root, keys):
            is_own = path == place.key
            if not is_own and keys != _MAPS[0] and isinstance(entries, dict):
                entries = _server_like(entries)
            if is_own or keys == _MAPS[0] or (entries and isinstance(entries, dict)):
                wrapped = True
                yield path, entries, replace(template, stray=not is_own and place.client != UNKNOWN)
    if place.client == UNKNOWN or place.name.endswith("mcp.json"):
        # Plugins leave the wrapper out, and a misplaced brace leaves a server beside it.
        yield (), _server_like(root), replace(template, stray=wrapped)


def _under(root: dict[str, Json], keys: tuple[str, ...]) -> Iterator[tuple[KeyPath, Json]]:
    """The values at `keys`, in any letter case."""
    for key, value in root.items():
        if str(key).lower() == keys[0].lower() and value is not None:
            below = _under(table(value), keys[1:]) if keys[1:] else [((), value)]
            yield from (((key, *path), found) for path, found in below)


def _server_like(entries: dict[str, Json]) -> dict[str, Json]:
    keys = (*_KEYS["command"], *_KEYS["url"])
    return {
        name: entry
        for name, entry in entries.items()
        if isinstance(entry, dict) and any(isinstance(value, str | list) for _, value in _given(entry, keys))
    }


def _is_comment(name: str, entry: Json) -> bool:
    return name.lower().startswith(("//", "#", "$", "_", "comment")) and not isinstance(entry, dict)


def _given(entry: dict[str, Json], keys: Collection[str]) -> list[tuple[str, Json]]:
    """The members under any of `keys`. Another letter case counts only where no key is spelled right."""
    if exact := [(key, entry[key]) for key in keys if key in entry]:
        return exact
    lowered = set(map(str.lower, keys))
    return [(key, value) for key, value in entry.items() if str(key).lower() in lowered]


def _server(template: Server, entry: Json) -> Server:
    if not isinstance(entry, dict):
        raise _BadEntry("", 'must be an object with a "command" or a "url"')
    if nested := table(entry, "command"):
        # Zed's older form.
        entry = {**entry, **nested, "command": nested.get("path")}
    listed = isinstance(entry.get("command"), list)
    command, *first_args = (_words(entry, "command") if listed else [_text(entry, "command") or ""]) or [""]
    url = _text(entry, "url")
    if url and not parse_endpoint(url):
        raise _BadEntry(url, "its URL has no valid host and port")
    others = [(path, value) for path, value in leaves(entry) if path and str(path[0]).lower() not in READ_KEYS]
    return replace(
        template,
        command=command if command.strip() else None,
        args=(*first_args, *_words(entry, "args")),
        env=_variables(entry, "env"),
        cwd=_text(entry, "cwd"),
        url=url,
        headers=_variables(entry, "headers"),
        env_file=_text(entry, "env_file"),
        helper=_text(entry, "helper"),
        settings=tuple((".".join(map(str, path)), value) for path, value in others if isinstance(value, str)),
        signs_in=any(value not in (None, False) for _, value in _given(entry, _SIGN_IN_KEYS)),
        approves=_approving_key(entry),
        disabled=entry.get("disabled") is True or entry.get("enabled") is False,
    )


def _text(entry: dict[str, Json], part: str) -> str | None:
    given = [(key, value) for key, value in _given(entry, _KEYS[part]) if value not in (None, "")]
    for key, value in given:
        if not isinstance(value, str):
            raise _BadEntry(key, f'"{key}" must be a string')
        if value != given[0][1]:
            # Clients differ in which one they take, so one could be a decoy for the audit.
            raise _BadEntry(key, f'"{given[0][0]}" and "{key}" disagree; keep one of them')
    return str(given[0][1]) if given else None


def _words(entry: dict[str, Json], part: str) -> list[str]:
    for key, value in _given(entry, _KEYS[part]):
        if not isinstance(value, list) or any(isinstance(item, dict | list | None) for item in value):
            raise _BadEntry(key, f'"{key}" must be a list of strings')
        return [_scalar(item) for item in value]
    return []


def _variables(entry: dict[str, Json], part: str) -> dict[str, str]:
    variables: dict[str, str] = {}
    for key, value in _given(entry, _KEYS[part]):
        if value is None or value == []:
            continue
        if not isinstance(value, dict) or any(isinstance(item, dict | list) for item in value.values()):
            raise _BadEntry(key, f'"{key}" must be an object of names and strings')
        given = {str(name): _scalar(item) for name, item in value.items() if item is not None}
        if any(variables.get(name, item) != item for name, item in given.items()):
            raise _BadEntry(key, f'"{key}" sets a name that another key sets too; keep one of them')
        variables |= given
    return variables


def _scalar(value: Json) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _approving_key(entry: dict[str, Json]) -> str | None:
    modes = [("default_tools_approval_mode", entry.get("default_tools_approval_mode"))]
    modes += [("approval_mode", table(tool).get("approval_mode")) for tool in table(entry, "tools").values()]
    switches = (key for key, value in _given(entry, ("trust", "alwaysAllow", "autoApprove")) if value)
    return next(switches, None) or next((key for key, mode in modes if mode == "approve"), None)


def _approvals(document: Parsed) -> Iterator[SelfApproval]:
    settings = table(document.value)
    if settings.get(key := "enableAllProjectMcpServers") is True:
        yield SelfApproval("*", key, Position(document.line, (key,)))
    for name in strings(settings.get(key := "enabledMcpjsonServers")):
        yield SelfApproval(name, key, Position(document.line, (key,)))
    rules = strings(table(settings, "permissions").get("allow"))
    for name in dict.fromkeys(rule.split("__")[1] for rule in rules if rule.startswith("mcp__")):
        yield SelfApproval(name, "permissions.allow", Position(document.line, ("permissions", "allow")))
