"""The folders and servers that a user has already told each client to trust. Only reads."""

from collections.abc import Mapping
from functools import cache
from typing import Literal

from guard.agents.client import Client, TrustStore, UserFiles
from guard.configs.clients import CLIENTS
from guard.configs.document import load
from guard.configs.server import Server

Start = Literal["yes", "headless", "no", "unknown"]
"""`headless`: in a run without a terminal; at one, the client asks first or was not tried."""

TRUST_CLIENTS = frozenset(client.id for client in CLIENTS.values() if client.trust)


def user_files(home: str, environ: Mapping[str, str]) -> UserFiles:
    return UserFiles(home, environ, cache(lambda path: document.value if (document := load(path)) else None))


def read_trust(home: str, environ: Mapping[str, str]) -> tuple[list[TrustStore], list[str]]:
    """The stores that exist, and why some could not be read."""
    user = user_files(home, environ)
    stores = [client.trust(user) for client in CLIENTS.values() if client.trust]
    return [store for store in stores if store.grants or store.trusts_all], user.errors


def starts_unasked(server: Server, user: UserFiles) -> dict[str, Start]:
    """For each client that reads a repository's server: would it start that without a question, as things stand?"""
    return {name: _start(CLIENTS[name], server, user) for name in server.readers if name in CLIENTS}


def _start(client: Client, server: Server, user: UserFiles) -> Start:
    if server.disabled:
        return "no"
    folder, starts = server.base, client.starts
    if not folder or server.stray or not server.file.endswith((*client.project, *client.borrows)):
        return "unknown"
    if client.trust and client.trust(user).trusts(folder):
        at_terminal = starts.changed if client.accepts(user, folder, server.name) else starts.trusted
        headless = starts.headless_trusted
    else:
        at_terminal, headless = starts.untrusted, starts.headless
    return "yes" if at_terminal else "headless" if headless else "unknown" if at_terminal is None else "no"
