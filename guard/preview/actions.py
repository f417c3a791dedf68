"""From a call as a person describes it, on the command line or in a rule's examples, to an action."""

import os

from guard.agents.registry import AGENTS
from guard.model import Action, Delete, Fetch, GuardError, McpCall, Read, Shell, Write
from guard.policy.parsing import quote
from guard.policy.rule_schema import Example
from guard.project.locate import Project
from guard.project.snapshot import Snapshot

USUAL_AGENT = "claude"


def action_of(call: Example, snapshot: Snapshot) -> Action:
    project = snapshot.project
    if call.read is not None:
        return Read(absolute(call.read, project))
    if call.write is not None:
        return Write(absolute(call.write, project))
    if call.delete is not None:
        return Delete(absolute(call.delete, project))
    if call.fetch is not None:
        return Fetch(call.fetch)
    if call.mcp is not None:
        return mcp_call(call.mcp, call.agent, snapshot, call.args)
    return Shell(call.command or "", project.directory)


def agent_of(call: Example, action: Action) -> str:
    return action.client if isinstance(action, McpCall) else call.agent or USUAL_AGENT


def absolute(path: str, project: Project) -> str:
    """As the hook would: `~` is the home, and `..` stays, since symlinks decide what it means."""
    if not path or "\0" in path:
        raise GuardError("the path is empty, or holds a NUL character")
    return project.home + path[1:] if f"{path}/".startswith("~/") else os.path.join(project.directory, path)


def mcp_call(text: str, client: str | None, snapshot: Snapshot, arguments: object = None) -> McpCall:
    """`SERVER:TOOL`, as called by `client`, or else by the first agent that has that server."""
    server, _, tool = text.rpartition(":")
    if not server or not tool:
        raise GuardError(f"--mcp {quote(text)} is not SERVER:TOOL; write it like github:search_issues")
    configured = (one for one in (USUAL_AGENT, *AGENTS) if snapshot.catalog.resolve(one, server))
    return McpCall(server, tool, arguments, client=client or next(configured, USUAL_AGENT))
