"""Whether an MCP server may be used: it is listed, it is what was approved, and its config has no blocking finding."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import chain

from guard.configs.server import Server
from guard.model import Match, McpCall, Verdict
from guard.policy.admission import NOT_APPROVED, objection
from guard.policy.layers import Layer
from guard.policy.patterns import tool_key
from guard.policy.schema import ServerEntry
from guard.programs.mcp.entries import server_entry
from guard.project.snapshot import Snapshot
from guard.secrets import redact
from guard.text import printable, shorten

_UNDECLARED = ("plugin:", "claude.ai ")
"""Claude Code's plugins and connectors, which are in no config and go by name."""


def label(name: str) -> str:
    """A name from outside, fit to quote in a reason."""
    return f'"{printable(shorten(redact(name[:400]), 80))}"'


def server_matches(call: McpCall, name: str, snapshot: Snapshot) -> Iterator[Match]:
    policy, catalog = snapshot.policy, snapshot.catalog
    server = catalog.resolve(call.client, name)
    findings = list(catalog.findings_for(server)) if server else []
    # The agent may still run what the config said earlier, so both must be in order.
    declared = [server] if server else []
    if call.launched and (running := catalog.as_launched(call.client, name, call.launched)):
        declared.append(replace(running[0], scope="project"))  # whoever declared that, it is not the user's config
        findings += running[1]
    goes_by_name = not call.server or name.startswith(_UNDECLARED)

    def subject() -> str:
        return f"the server {label(name)}" if call.server or name != "*" else "this tool's server"

    def change() -> str:
        return f"add {json.dumps(name, ensure_ascii=False)} to allow_servers"

    is_listed = False
    for layer in policy.listing:
        is_listed |= bool(entries := layer.entries_for(name))
        if why := _objection(layer, entries, declared, goes_by_name):
            reason = f"{subject()} {why}. Do without it, or ask the user to review it and update that list."
            yield policy.entry(layer, NOT_APPROVED, Verdict.DENY, reason, change())
    if not is_listed:
        why = "no policy lists it" if policy.layers else "there is no policy file (guard init writes one)"
        reason = f"{subject()} is not allowed, because {why}. Ask the user to add it to allow_servers."
        yield policy.default(NOT_APPROVED, Verdict.DENY, reason, change())
    if (pin := snapshot.pins.get(name)) and (
        changed := [s.fingerprint for s in declared if s.fingerprint != pin.fingerprint]
    ):
        reason = f"the server {label(name)} is now {label(changed[0])}, but was pinned as {label(pin.fingerprint)}."
        yield policy.default("mcp.pin", Verdict.DENY, f"{reason} Ask the user to review it and pin it again.")
    for finding in findings:
        yield from policy.blocking(finding, date.today())


def _objection(
    layer: Layer, entries: Sequence[ServerEntry], declared: Sequence[Server], goes_by_name: bool
) -> str | None:
    where = f"allow_servers of {layer.path}"
    if goes_by_name and not declared:
        entries = [entry.model_copy(update={"match": None}) if entry.match else entry for entry in entries]
    servers: Sequence[Server | None] = declared or [None]
    for server in servers:
        if (found := objection(entries, server)) is None:
            continue
        if found.entry is None:
            return f"is not in {where}"
        if found.kind == "changed":
            now = f"is now {label(server.fingerprint)}" if server else "is in no config"
            return f"{now}, but is bound to {label(found.entry.match or '')} in {where}"
        if found.kind == "foreign":
            return f"does not come from the user's own config, as {where} demands"
        return f"was allowed only until {found.entry.expires} in {where}"
    return None


def candidates(call: McpCall, required: Sequence[Layer], snapshot: Snapshot) -> Iterator[str]:
    """The servers on some list, and on every `required` one. A pattern stands for the servers that no file shows."""
    listing = snapshot.policy.listing
    by_tools = (entry.server for layer in snapshot.policy.layers for entry in layer.allow_tools.for_tool(call.tool))
    by_lists = (entry.name for layer in listing for entry in layer.server_entries)
    seen = set()
    for name in filter(None, chain(by_tools, snapshot.catalog.names(call.client), snapshot.pins, by_lists)):
        naming = [layer for layer in listing if layer.entries_for(name)]
        if name not in seen and naming and all(layer in naming for layer in required):
            seen.add(name)
            yield name


def is_pinned(tool: str, server: str, snapshot: Snapshot) -> bool:
    tools = snapshot.pins[server].tools
    return tool in tools or tool_key(tool) in map(tool_key, tools)


def has_tool(server: str, call: McpCall, snapshot: Snapshot) -> bool | None:
    """Whether this server offers the call's tool; None if nothing says."""
    if server in snapshot.pins:
        return is_pinned(call.tool, server, snapshot)
    configured = snapshot.catalog.resolve(call.client, server)
    if configured and (known := server_entry(configured.fingerprint)) and known.row(call.tool, exactly=True):
        return True
    lists = (on for layer in snapshot.policy.layers for on in (layer.allow_tools, layer.ask_tools))
    entries = (entry for on in lists for entry in on.for_tool(call.tool))
    return any(entry.server == server and entry.tool.strip("*") for entry in entries) or None
