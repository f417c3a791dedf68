"""The events and replies that Claude Code defined, and that Codex, Gemini CLI, Copilot and VS Code took over."""

from collections.abc import Iterator

import orjson

from guard.agents.event import Asking, Duration, Event, Label, Payload, Phase, Reply, Result
from guard.agents.tools import Tool, ToolInput
from guard.jsonc import Json
from guard.model import Caller, Outcome, Verdict

DECISION, REASON = ("hookSpecificOutput", "permissionDecision"), ("hookSpecificOutput", "permissionDecisionReason")
_RAN = "The call itself ran, and this is its result."


class ToolPayload(Payload):
    parent_agent_id: Label = ""
    duration_ms: Duration = None
    tool_response: object = None
    error: object = None


def group(handler: dict[str, Json]) -> Json:
    # Cursor, which reads Claude Code's file too, skips a group without a matcher and mistranslates most others.
    return [{"matcher": "*", "hooks": [handler]}]


def names_tool(payload: Payload, phase: Phase) -> bool:
    return phase is Phase.GATE or (phase is Phase.RESULT and bool(payload.tool_name))


def event_of(
    payload: ToolPayload,
    phase: Phase,
    caller: Caller,
    directory: str,
    tool: Tool | None,
    given: ToolInput,
    result: Result,
    *,
    asking: Asking = Asking.PROMPTS,
    outcome: Outcome = "ok",
) -> Event:
    """`result` and `outcome` count only if the call has finished."""
    name = payload.tool_name or payload.hook_event_name
    use = tool.use(name, given, finished=phase is Phase.RESULT) if tool else None
    if payload.hook_event_name == "PostToolUseFailure":
        result, outcome = Result(payload.error, replaceable=False), "failed"
    return Event(
        caller,
        payload.hook_event_name,
        phase if use or phase in (Phase.SESSION, Phase.RESULT) else Phase.OTHER,
        directory,
        conversation=payload.session_id,
        tool_use_id=payload.tool_use_id,
        use=use,
        asking=asking,
        outcome=outcome,
        duration_ms=payload.duration_ms,
        tool=payload.tool_name or "",
        result=result if phase is Phase.RESULT else None,
        parent=payload.parent_agent_id,
    )


def specific(event: Event, **output: object) -> Reply:
    """The empty reply if `output` says nothing."""
    said = {key: value for key, value in output.items() if value not in (None, "")}
    return Reply({"hookSpecificOutput": {"hookEventName": event.hook, **said}} if said else {})


def reply(event: Event, verdict: Verdict, reason: str) -> Reply:
    if event.phase is Phase.SESSION:
        return specific(event, additionalContext=reason)
    if verdict is Verdict.ALLOW:
        return Reply({})  # "allow" would skip the user's own prompt
    return specific(event, permissionDecision=str(verdict), permissionDecisionReason=reason)


def block(reason: str) -> Reply:
    return Reply({"decision": "block", "reason": reason})


def block_result(event: Event, replacement: object, note: str) -> Reply:
    """Where the only way to replace a result is to block it. The model must not take that for a failed call."""
    if replacement is None:
        return specific(event, additionalContext=note)
    return block("\n".join([*dict.fromkeys(_texts(replacement)), "", f"{_RAN} {note}".rstrip()]))


def _texts(result: object) -> Iterator[str]:
    if isinstance(result, str):
        yield result
    elif isinstance(result, list):
        for part in result:
            yield from _texts(part)
    elif isinstance(result, dict) and not {"data", "blob", "inlineData"}.isdisjoint(result):
        yield "[binary content, left out]"
    elif isinstance(result, dict):
        yield from _texts([result.get(key) for key in ("text", "content", "resource")])
        rest = result.get("structuredContent") if {"text", "content", "resource"} & set(result) else result
        yield from [orjson.dumps(rest).decode()] if rest else ()
