"""MCP005: servers held against the policy's `allow_servers` and against an `--allowlist` file."""

from collections.abc import Iterator, Sequence
from datetime import date

from guard.configs.server import Server
from guard.findings import Defect
from guard.findings.audit import NOT_APPROVED
from guard.model import MAX_POLICY, Finding, GuardError
from guard.policy.admission import Objection, objection
from guard.policy.layers import Policy
from guard.policy.parsing import Date, Entry, Section, parse_as
from guard.policy.schema import ServerEntry
from guard.text import read_bytes


class AllowEntry(Section):
    match: Entry
    owner: str | None = None
    expires: Date | None = None
    name: str | None = None
    reason: str | None = None


class Allowlist(Section):
    allow: tuple[AllowEntry, ...]


def load_allowlist(path: str) -> Allowlist:
    if (data := read_bytes(path, MAX_POLICY)) is None:
        raise GuardError(f"{path}: no such allowlist file")
    return parse_as(Allowlist, data, path)


def unlisted(server: Server, policy: Policy, allowlist: Allowlist | None, today: date) -> list[Finding]:
    """At most one finding. An entry that starts nothing, such as `{"enabled": false}`, needs no approval."""
    for entries, where in _lists(server, policy, allowlist) if server.command or server.url else ():
        if found := objection(entries, server, today):
            return [server.finding(Defect(NOT_APPROVED, _problem(found, server, where)))]
    return []


def _lists(server: Server, policy: Policy, allowlist: Allowlist | None) -> Iterator[tuple[Sequence[ServerEntry], str]]:
    if allowlist:
        own = (entry for entry in allowlist.allow if _matches(entry, server))
        entries = [ServerEntry.model_construct(name=server.name, owner=e.owner, expires=e.expires) for e in own]
        yield entries, "the allowlist"
    for layer in policy.listing:
        yield layer.entries_for(server.name), f"allow_servers of the {layer.scope} policy"


def _problem(found: Objection, server: Server, where: str) -> str:
    if found.entry is None:
        return f"{server.fingerprint} is not in {where}"
    if found.kind == "changed":
        return f"it is now {server.fingerprint}, which is not its match in {where}"
    if found.kind == "foreign":
        return f"its entry in {where} holds only for the user's own config"
    owner = f" (owner: {found.entry.owner})" if found.entry.owner else ""
    return f"its entry in {where} expired on {found.entry.expires}{owner}"


def _matches(entry: AllowEntry, server: Server) -> bool:
    lowered = entry.match.lower()
    return server.fingerprint == entry.match or (lowered.startswith("host:") and server.fingerprint == lowered)
