"""MCP005: whether a list of approved servers admits one. The hook and the audit both ask here."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from guard.configs.server import Server
from guard.policy.schema import ServerEntry, is_current

NOT_APPROVED = "MCP005"


@dataclass(frozen=True, slots=True)
class Objection:
    kind: Literal["unlisted", "changed", "foreign", "expired"]
    entry: ServerEntry | None = None
    """The entry that came closest to admitting the server."""


def objection(entries: Sequence[ServerEntry], server: Server | None, today: date | None = None) -> Objection | None:
    """`entries` are those that name the server, which is None if no config declares it."""
    if not entries:
        return Objection("unlisted")
    same = [entry for entry in entries if entry.match is None or (server and entry.match == server.fingerprint)]
    if not same:
        return Objection("changed", entries[0])
    # Claude Code's "local" servers are in the user's own file, under the project's name.
    is_own = server is not None and server.scope in ("user", "local")
    if not (placed := [entry for entry in same if entry.scope is None or is_own]):
        return Objection("foreign", same[0])
    return None if any(is_current(entry.expires, today) for entry in placed) else Objection("expired", placed[0])
