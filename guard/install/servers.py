"""The configured MCP servers that `init` shows, and how one gets into a project's policy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from enum import Enum
from functools import partial
from pathlib import Path

from guard.audit.catalog import Catalog
from guard.install.changes import Change, Installer
from guard.install.editor import Editor
from guard.jsonc import Json
from guard.model import Finding
from guard.policy.layers import Layer, Policy
from guard.policy.patterns import wildcard_match
from guard.policy.schema import PolicyFile, is_current, parse_as


class Standing(Enum):
    NEW = "not allowed yet"
    UNBOUND = "allowed by your own policy, not bound"
    ALLOWED = "allowed"
    BLOCKED = "blocked by a finding"
    CHANGED = "denied: its entry in the policy has expired or is for another program; review it and edit that"
    UNNAMEABLE = "denied: a policy cannot name it alone; rename it"
    EXCLUDED = "denied: your own or the system's policy leaves it out"


@dataclass(frozen=True)
class Offer:
    """Clients that start the same program under the same name share one."""

    name: str
    fingerprint: str
    files: tuple[str, ...]
    findings: tuple[Finding, ...]
    standing: Standing

    @property
    def entry(self) -> Json:
        return {"name": self.name, "match": self.fingerprint}

    @property
    def is_open(self) -> bool:
        """A changed server is not: binding it again would bless a swap."""
        return self.standing in (Standing.NEW, Standing.UNBOUND)


def offers(catalog: Catalog, policy: Policy, today: date) -> Iterator[Offer]:
    for name, fingerprint in sorted({(server.name, server.fingerprint) for server in catalog.servers}):
        servers = [server for server in catalog.servers if (server.name, server.fingerprint) == (name, fingerprint)]
        findings = [finding for server in servers for finding in catalog.findings_for(server)]
        blocked = any(match.would for finding in findings for match in policy.blocking(finding, today))
        distinct = {(f.rule, f.message): f for f in findings if not policy.ignoring(f, today)}
        yield Offer(
            name,
            fingerprint,
            tuple(dict.fromkeys(str(server.file) for server in servers)),
            tuple(sorted(distinct.values(), key=lambda finding: -finding.severity)),
            Standing.BLOCKED if blocked else _standing(name, fingerprint, policy, today),
        )


def _standing(name: str, fingerprint: str, policy: Policy, today: date) -> Standing:
    listing = policy.listing
    for layer in listing:
        entries = [entry for entry in layer.server_entries if wildcard_match(entry.name, name)]
        if entries and not any(e.match in (None, fingerprint) and is_current(e.expires, today) for e in entries):
            return Standing.CHANGED
    lacking = [layer for layer in listing if not _names(layer, name)]
    if any(layer.scope != "project" for layer in lacking):
        return Standing.EXCLUDED
    if not lacking and any(layer.scope == "project" for layer in listing):
        return Standing.ALLOWED
    if not name or not fingerprint or name != name.strip() or "*" in name or not (name + fingerprint).isprintable():
        return Standing.UNNAMEABLE
    return Standing.NEW if lacking or not listing else Standing.UNBOUND


def _names(layer: Layer, name: str) -> bool:
    return any(wildcard_match(entry.name, name) for entry in layer.server_entries)


def allow(installer: Installer, policy: Policy, default: Path, chosen: Sequence[Offer]) -> Iterator[Change]:
    """A server must be in every `allow_servers` that there is. If the project has none, `default` gets one."""
    listing = [layer for layer in policy.listing if layer.scope == "project"]
    additions = {Path(layer.path): [offer for offer in chosen if not _names(layer, offer.name)] for layer in listing}
    for path, missing in (additions or {default: list(chosen)}).items():
        if missing:
            yield installer.edit(path, partial(_append, missing), receipt=False)


def _append(chosen: Sequence[Offer], editor: Editor) -> list[str]:
    editor.ensure(("allow_servers",), [])
    for offer in chosen:
        editor.append(("allow_servers",), offer.entry)
    parse_as(PolicyFile, editor.data, f"{editor.path} would not be valid")
    return []
