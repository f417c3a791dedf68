"""The servers that a change adds, and those that it gives something else to run, reach or do."""

from collections.abc import Iterator, Sequence

from guard.audit.quoting import quoted, quoted_command
from guard.configs.reader import READ_KEYS, Config
from guard.configs.server import Server
from guard.findings import Defect
from guard.findings.review import SERVER
from guard.jsonc import Json, table
from guard.model import Finding
from guard.review.arguments import is_secured, loosened_command, loosened_values
from guard.review.keys import SERVER_KEYS, loosened_keys


def loosened_servers(old: Sequence[Config], new: Sequence[Config]) -> Iterator[Finding]:
    was = [server for config in old for server in config.servers]
    now = [server for config in new for server in config.servers]
    staying = {(server.file, server.name) for server in now}
    for server in now:
        named = [other for other in was if other.name == server.name]
        same = [other for other in named if other.file == server.file]
        moved = [other for other in named if other.base == server.base and (other.file, other.name) not in staying]
        # A file may declare one name twice, under two keys.
        changes = [list(_changes(before, server)) for before in same or moved]
        for subject, message in min(changes, key=len) if changes else _added(server):
            yield server.finding(Defect(SERVER, message, subject))


def _added(server: Server) -> Iterator[tuple[str, str]]:
    if server.command or server.url or not server.disabled:
        yield "", f"it is new, and {'runs' if server.command else 'is'} {server.fingerprint}"


def _changes(old: Server, new: Server) -> Iterator[tuple[str, str]]:
    if (old.disabled and not new.disabled) or (old.stray and not new.stray):
        yield "", "it is switched on"
    if new.command and old.command:
        yield from loosened_command(old, new)
    elif new.command:
        yield new.command, f"it now runs {new.fingerprint}"
    if new.url and not is_secured(old.url or "", new.url):
        yield new.url, f"its URL is now {quoted(new.url)}"
    yield from loosened_values("variable", old.env, new.env)
    yield from loosened_values("header", old.headers, new.headers)
    for what, before, after in (
        ("working folder", old.cwd, new.cwd),
        ("file of variables", old.env_file, new.env_file),
        ("helper command", old.helper, new.helper),
    ):
        if after != before and (after or what != "helper command"):
            yield after or "", f"its {what} is {f'now {quoted_command(after)}' if after else 'removed'}"
    for place, message in loosened_keys(_others(old), _others(new), SERVER_KEYS):
        yield str(place[0]) if place else "", message


def _others(server: Server) -> dict[str, Json]:
    entry = table(server.origin.entry if server.origin else None)
    return {key: value for key, value in entry.items() if str(key).lower() not in READ_KEYS}
