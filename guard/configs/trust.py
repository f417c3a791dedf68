"""The folders and servers that a user has already told each client to trust. Only reads."""

from collections.abc import Mapping

from guard.agents.client import Grant as Grant
from guard.agents.client import Store as Store
from guard.agents.client import UserFiles
from guard.configs.clients import CLIENTS
from guard.configs.document import load

TRUST_CLIENTS = frozenset(client.id for client in CLIENTS.values() if client.trust)


def user_files(home: str, environ: Mapping[str, str]) -> UserFiles:
    return UserFiles(home, environ, lambda path: document.value if (document := load(path)) else None)


def read_trust(home: str, environ: Mapping[str, str]) -> tuple[list[Store], list[str]]:
    """The stores that exist, and why some could not be read."""
    user = user_files(home, environ)
    stores = [client.trust(user) for client in CLIENTS.values() if client.trust]
    return [store for store in stores if store.grants or store.trusts_all], user.errors
