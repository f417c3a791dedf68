"""What other people's code and scripts reach: Python names, flags, and what is made of a server's entry."""

import dataclasses
import enum
import inspect
import json

from guard.audit.checks import check_server
from guard.configs.clients import place_of
from guard.configs.reader import read_config
from guard.policy.layers import Policy


def parameters(public):
    """Each as its name, its kind and whether it may be left out."""
    if isinstance(public, type) and issubclass(public, enum.Enum | Exception):
        return []
    listed = inspect.signature(public).parameters.values()
    return [[each.name, each.kind.name, each.default is not each.empty] for each in listed]


def members(public):
    if not isinstance(public, type):
        return []
    if issubclass(public, enum.Enum):
        return [f"{member.name} = {member.value}" for member in public]
    if issubclass(public, Exception):
        return [base.__name__ for base in public.__mro__]
    own = {name for name in vars(public) if not name.startswith("_")}
    return sorted(own | {field.name for field in dataclasses.fields(public)})


def reading(folder, entry):
    """An entry's fingerprint, and its findings as a baseline tells them apart."""
    path = folder / ".mcp.json"
    path.write_text(json.dumps({"mcpServers": {"s": entry}}))
    [server] = read_config(place_of(str(path), "/home/me")).servers
    return server.fingerprint, [f"{f.rule}: {f.message}" for f in check_server(server, "/home/me", Policy())]
