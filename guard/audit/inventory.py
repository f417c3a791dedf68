"""`guard inventory`: what a repository asks agents to run, with every secret masked."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from guard.agents.client import TrustStore, UserFiles
from guard.audit.tree import relative
from guard.configs.discover import HOOK_FILES, search
from guard.configs.launch import split_command
from guard.configs.server import Server
from guard.configs.settings import Hook, read_settings
from guard.configs.trust import TRUST_CLIENTS, Start, read_trust, starts_unasked, user_files
from guard.programs.secrets import redact_words
from guard.secrets import MASK


@dataclass(frozen=True)
class ListedServer:
    name: str
    client: str
    clients: tuple[str, ...]
    """Every client that reads the file."""
    file: str
    line: int | None
    command: str | None
    url: str | None
    helper: str | None
    env: tuple[str, ...]
    """Names only."""
    fingerprint: str
    disabled: bool
    trusted: bool | None
    """Whether `client` already trusts the folder; None where its store is not known."""
    starts: Mapping[str, Start]
    """For each of `clients`: whether it would start the server without a question."""


@dataclass(frozen=True)
class Inventory:
    files: int
    servers: Sequence[ListedServer]
    hooks: Sequence[Hook]
    errors: Sequence[str]
    notes: Sequence[str]


def take_inventory(path: str, top: str, home: str, environ: Mapping[str, str]) -> Inventory:
    """`path` is a folder to search or one file, and paths are shown relative to `top`."""
    found = search([path], home)
    settings = list(read_settings(found.places))
    hooks = [hook for file in settings for hook in file.hooks]
    errors = [error for config in found.configs for error in config.errors]
    errors += [file.error for file in settings if file.error and file.place.name in HOOK_FILES]
    (stores, unread), user = read_trust(home, environ), user_files(home, environ)
    read = {file.place.path for file in settings if file.place.name in HOOK_FILES or file.hooks}
    return Inventory(
        len(read | {config.place.path for config in found.configs}),
        [_declared(server, stores, user, top) for config in found.configs for server in config.servers],
        [replace(hook, file=relative(hook.file, top), command=redact_words([hook.command])[0]) for hook in hooks],
        list(dict.fromkeys(relative(error, top) for error in errors)),
        [*unread, *(f"{relative(folder, top)} could not be searched" for folder in found.unlisted)],
    )


def command_line(server: Server) -> str | None:
    """The server's command as a shell would be given it, with secrets masked."""
    if not server.command:
        return None
    words = redact_words([*split_command(server.command), *server.args])
    return " ".join(word if word == MASK else shlex.quote(word) for word in words)


def _declared(server: Server, stores: Sequence[TrustStore], user: UserFiles, top: str) -> ListedServer:
    trusting = (store.trusts(server.base) for store in stores if store.client == server.client and server.base)
    return ListedServer(
        server.name,
        server.client,
        server.readers,
        relative(server.file, top),
        server.line,
        command_line(server),
        server.url and redact_words([server.url])[0],
        server.helper and redact_words([server.helper])[0],
        tuple(server.env),
        server.fingerprint,
        server.disabled,
        any(trusting) if server.client in TRUST_CLIENTS else None,
        starts_unasked(server, user),
    )
