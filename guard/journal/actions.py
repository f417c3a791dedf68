"""From a logged verdict back to the action that was judged."""

import os
from typing import cast

from guard.effects import Effect, FileEffect, Install, Push, Request, Run, Sql, Unknown
from guard.journal.entries import VerdictEntry
from guard.model import Action, Delete, Fetch, McpCall, Read, Shell, WebSearch, Write
from guard.policy.values import SomeArguments
from guard.project.snapshot import Snapshot
from guard.secrets import MASK

_ANY = Unknown()
_ANY_EFFECT: tuple[Effect, ...] = (
    *(FileEffect(kind, _ANY) for kind in ("read", "write", "delete")),
    *(Run(_ANY, (_ANY,), (_ANY,), context=_ANY, changes=changes) for changes in (True, False)),
    *(Request(_ANY, _ANY, _ANY), Push(_ANY, _ANY), Sql(_ANY), Install(_ANY, cast(str, _ANY))),
)


def logged_call(entry: VerdictEntry) -> McpCall:
    resource = entry.get("resource", False)
    tool = "" if resource else entry.get("tool", "")
    return McpCall(entry.get("server"), tool, client=entry["agent"], resource=resource)


def logged_action(entry: VerdictEntry, snapshot: Snapshot, elsewhere: str | None) -> Action | None:
    """Paths in the work tree `elsewhere` move to this project's. None if the record does not say what was asked."""
    project = snapshot.project

    def moved(text: str) -> str:
        return text.replace(elsewhere, project.root) if elsewhere and project.root else text

    if entry["kind"] == "mcp":
        return logged_call(entry)
    if "url" in entry:
        return Fetch(entry["url"])
    if "query" in entry:
        return WebSearch(entry["query"])
    if "command" in entry:
        return Shell(moved(entry["command"]), moved(entry.get("cwd", project.directory)))
    if not os.path.isabs(path := moved(entry.get("path", ""))) or "\0" in path:
        return None
    # Had the content mattered, the record would be partial. A blank line keeps the engine from reading today's.
    actions: dict[str, Action] = {
        "read": Read(path, "\n", entry.get("search", False)),
        "write": Write(path),
        "delete": Delete(path),
    }
    return actions.get(entry["kind"])


def logged_arguments(entry: VerdictEntry) -> dict[str, object]:
    """Those of an MCP call that the log has as they were."""
    if entry.get("input_bytes") == len("{}"):
        return {}
    kept = entry.get("args", {}).items()
    return SomeArguments((name, value) for name, value in kept if MASK not in (text := str(value)) and "…" not in text)


def hidden_effects(entry: VerdictEntry) -> tuple[Effect, ...]:
    """What an MCP call's arguments may have done. The log has only the kinds, and an early one not even those."""
    if entry["kind"] != "mcp" or entry.get("input_bytes") == len("{}"):
        return ()
    kinds = entry.get("effects")
    return tuple(effect for effect in _ANY_EFFECT if kinds is None or effect.kind in kinds)
