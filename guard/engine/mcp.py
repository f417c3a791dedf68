"""Judges an MCP call by its server and by its tool's name. Its arguments are judged as through any other door."""

import json
from collections.abc import Iterator
from dataclasses import replace

from guard.effects import Door, ToolCall
from guard.engine.rules import RULES
from guard.engine.servers import candidates, is_pinned, label, server_matches
from guard.frozen import frozen
from guard.model import Decision, Match, McpCall, RuleId, Verdict, refusal
from guard.policy.layers import Layer
from guard.policy.patterns import tool_key
from guard.programs.mcp.deeds import Site, ToolDeeds
from guard.programs.mcp.entries import server_entry
from guard.project.snapshot import Snapshot

BROKEN_CONFIG, PIN = "mcp.unreadable", "mcp.pin"


@frozen()
class _Harm:
    """What a tool's name says that it destroys, and what an `unless` is tested on."""

    says: str
    effect: ToolCall
    door: Door


def tool_deeds(call: McpCall, snapshot: Snapshot) -> tuple[ToolDeeds, ToolCall]:
    """What the call's arguments come down to, and the effect that is the call itself."""
    name = call.server or trace(call, snapshot) or ""
    site = Site()
    if server := snapshot.catalog.resolve(call.client, name):
        local = not server.endpoints or not any(endpoint.remote for endpoint in server.endpoints)
        site = Site(server_entry(server.fingerprint), local, server.args, server.cwd)
    project = snapshot.project
    deeds = ToolDeeds(call.tool, call.arguments, site, project.directory, project.home)
    reading = name in snapshot.pins and any(
        tool.read_only and tool_key(each) == tool_key(call.tool) for each, tool in snapshot.pins[name].tools.items()
    )
    return deeds, ToolCall(not call.resource and deeds.changes(pinned_as_reading=reading))


def judge_mcp(call: McpCall, effect: ToolCall, says: str | None, snapshot: Snapshot, door: Door) -> Decision:
    """`says` is what the tool's name, or the verb that it is given, says that it destroys."""
    if call.server == "":
        return refusal("MCP005", "the call names no server. Ask the user to run guard doctor.")
    harm = _Harm(says, effect, door) if says and not call.resource else None
    decision = _judge_as(call.server, call, harm, snapshot) if call.server else _judge_nameless(call, harm, snapshot)
    if problem := snapshot.pins_problem or next(iter(snapshot.catalog.errors(call.client)), None):
        reason = f"{problem} (MCP calls are denied until that file is mended.)"
        return Decision((snapshot.policy.default(BROKEN_CONFIG, Verdict.DENY, reason), *decision.matches))
    return decision


def _judge_as(server: str, call: McpCall, harm: _Harm | None, snapshot: Snapshot) -> Decision:
    return Decision((*server_matches(call, server, snapshot), *_tool_matches(call, server, harm, snapshot)))


def _judge_nameless(call: McpCall, harm: _Harm | None, snapshot: Snapshot) -> Decision:
    """The mildest verdict of any allowed server that could be the call's source."""
    policy = snapshot.policy
    best: Decision | None = None
    # No server can do better than one that is allowed, unpinned, and has the tool listed wherever any server has.
    ideal = Decision(tuple(_tool_matches(call, None, harm, snapshot))).strictness
    for server in candidates(call, [layer for layer in policy.listing if not policy.observes(layer)], snapshot):
        decision = _judge_as(server, call, harm, snapshot)
        if best is None or decision.strictness < best.strictness:
            best = decision
        if best.strictness <= ideal:
            break
    return best or _judge_as("*", call, harm, snapshot)


def trace(call: McpCall, snapshot: Snapshot) -> str | None:
    """The server of a nameless call, where every allowed server is pinned and only one has the tool."""
    sources = []
    for server in candidates(call, snapshot.policy.listing, snapshot) if snapshot.pins else ():
        if server not in snapshot.pins:
            return None
        if is_pinned(call.tool, server, snapshot):
            sources.append(server)
    return sources[0] if len(sources) == 1 else None


def _tool_matches(call: McpCall, server: str | None, harm: _Harm | None, snapshot: Snapshot) -> Iterator[Match]:
    policy = snapshot.policy
    exempt = []
    for layer in policy.layers:
        if match := _listed(call, server, layer, snapshot):
            yield match
            if match.would is Verdict.ASK:
                exempt.append(layer)
        elif call.resource:
            continue
        elif layer.allow_tools.find(server, call.tool) if server else any(layer.allow_tools.for_tool(call.tool)):
            exempt.append(layer)
        elif layer.allow_tools.covers(server or "*"):
            reason = (
                f"{label(call.tool)} is not among the tools that {layer.path} allows. Use one that is listed there."
            )
            yield policy.entry(layer, "allow_tools", Verdict.DENY, reason, _allowing(server, call))
    if server and server in snapshot.pins and not call.resource and not is_pinned(call.tool, server, snapshot):
        whose = f"the pin of {label(server)}" if call.server else "the pin of any allowed server"
        reason = f"the tool {label(call.tool)} is not in {whose}. Ask the user to review the server and pin it again."
        yield policy.default(PIN, Verdict.DENY, reason)
    if harm:
        rule = RULES[RuleId.MCP_DESTRUCTIVE]
        reason = f"the tool {label(call.tool)} {harm.says}. {rule.remedy}"
        door = replace(harm.door, server=server) if server and server != "*" else harm.door
        yield policy.weigh(rule.id, rule.default, reason, _allowing(call.server, call), exempt, harm.effect, door)


def _listed(call: McpCall, server: str | None, layer: Layer, snapshot: Snapshot) -> Match | None:
    for verdict, entries in (Verdict.DENY, layer.deny_tools), (Verdict.ASK, layer.ask_tools):
        entry = None if call.server else entries.find_nameless(call.tool)
        if entry := entry or (entries.find(server, call.tool) if server else None):
            subject = "this server's resources" if call.resource else f"the tool {label(call.tool)}"
            return snapshot.policy.listed(layer, f"{verdict}_tools", verdict, entry.text, subject)
    return None


def _allowing(server: str | None, call: McpCall) -> str:
    return f"add {json.dumps(f'{server}:{call.tool}' if server else call.tool, ensure_ascii=False)} to allow_tools"
