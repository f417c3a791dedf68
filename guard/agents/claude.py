"""Claude Code: its payloads, its replies and its hook config."""

from guard.agents import tools
from guard.agents.command import TIMEOUT_SECONDS
from guard.agents.event import Duration, Event, Origin, Payload, Phase, Reply, Result
from guard.agents.tools import Input, Tool
from guard.jsonc import Json
from guard.model import Caller, Verdict
from guard.policy.patterns import renamed

PHASES = {
    "PreToolUse": Phase.GATE,
    "ConfigChange": Phase.SETTINGS,
    "SessionStart": Phase.SESSION,
    "PostToolUse": Phase.RESULT,
    "PostToolUseFailure": Phase.RESULT,
}
_UNUSED = """
    CwdChanged DirectoryAdded Elicitation ElicitationResult ErrorOccurred FileChanged InstructionsLoaded MessageDisplay
    Notification PermissionDenied PermissionRequest PostCompact PostModelSwitch PostToolBatch PreCompact PreModelSwitch
    SessionEnd Setup Stop StopFailure SubagentStart SubagentStop TaskCompleted TaskCreated TeammateIdle
    UserPromptExpansion UserPromptSubmit WorktreeCreate WorktreeRemove
""".split()
EVENTS = dict.fromkeys(_UNUSED, Phase.OTHER) | PHASES

TOOLS = {
    "Bash": tools.shell(),
    "Monitor": tools.shell(),
    "Read": tools.reader("file_path"),
    "Grep": tools.searcher("path"),
    "Write": tools.writer("file_path"),
    "Edit": tools.writer("file_path"),
    "MultiEdit": tools.writer("file_path"),
    "NotebookEdit": tools.writer("notebook_path"),
    "WebFetch": tools.fetcher("url"),
    "WebSearch": tools.web_searcher("query"),
    "ReadMcpResourceTool": tools.resource("claude"),
    "ListMcpResourcesTool": tools.resource("claude"),
}
_SETTINGS_FILE = Tool("config", tools.writer("file_path").actions)


class ClaudePayload(Payload):
    mcp_server: object = None
    file_path: object = None
    duration_ms: Duration = None
    tool_response: object = None
    error: object = None


def hooks(command: str) -> dict[str, Json]:
    """The `hooks` object of a settings file."""

    def group(phase: Phase) -> Json:
        handler: dict[str, Json] = {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}
        if phase in (Phase.GATE, Phase.SETTINGS):
            handler["onFailure"] = "block"
        # Cursor, which reads this file too, skips a group without a matcher and mistranslates most others.
        return [{"matcher": "*", "hooks": [handler]}]

    return {event: group(phase) for event, phase in PHASES.items()}


def recognises(fields: dict[str, object]) -> bool:
    return fields.get("hook_event_name") in EVENTS


def read(fields: dict[str, object], origin: Origin) -> Event:
    payload = ClaudePayload.of(fields)
    caller = Caller("claude", origin.env, masks=payload.tool_name != "Monitor")
    tool = _tool(payload) if uses_tool(payload) else None
    return event_of(payload, origin, caller, tool, Result(payload.tool_response, replaceable=True))


def uses_tool(payload: Payload) -> bool:
    phase = EVENTS[payload.hook_event_name]
    return phase is Phase.GATE or (phase is Phase.RESULT and bool(payload.tool_name))


def event_of(payload: ClaudePayload, origin: Origin, caller: Caller, tool: Tool | None, success: Result) -> Event:
    """Also for the other agents that speak this dialect."""
    hook, phase = payload.hook_event_name, EVENTS[payload.hook_event_name]
    start = Input(None, origin.cwd or origin.home, origin.home)
    cwd = start.absolute(payload.cwd or origin.claude_project)
    use = None
    if tool:
        given = Input(payload.tool_input, cwd, origin.home)
        use = tool.use(payload.required_tool(), given, finished=phase is Phase.RESULT)
    elif phase is Phase.SETTINGS and payload.file_path is not None:
        use = _SETTINGS_FILE.use(hook, Input({"file_path": payload.file_path}, cwd, origin.home))
    failed = hook == "PostToolUseFailure"
    result = Result(payload.error, replaceable=False) if failed else success
    return Event(
        caller,
        hook,
        phase if use or phase in (Phase.SESSION, Phase.RESULT) else Phase.OTHER,
        directory=start.absolute(origin.claude_project or cwd),
        conversation=payload.session_id,
        tool_use_id=payload.tool_use_id,
        use=use,
        outcome="failed" if failed else "ok",
        duration_ms=payload.duration_ms,
        tool=payload.tool_name or "",
        result=result if phase is Phase.RESULT else None,
        parent=payload.parent_agent_id,
    )


def _tool(payload: ClaudePayload) -> Tool | None:
    name, given = payload.required_tool(), payload.tool_input
    if name.startswith("mcp__"):
        return _mcp_tool(name.removeprefix("mcp__"), payload.mcp_server)
    if isinstance(given, dict):
        watches_socket = name == "Monitor" and "ws" in given and "command" not in given
        lists_every_server = name == "ListMcpResourcesTool" and not given.get("server")
        if watches_socket or lists_every_server:
            return None
    return TOOLS.get(name)


def _mcp_tool(joined: str, declared: object) -> Tool:
    if declared is None:  # an older build
        return tools.mcp(None, joined, "claude", joiner="__")
    server = Input(declared, "", "").text("name")
    prefix = f"{renamed(server)}__"
    # Connectors' names are tidied further than others, so their prefix is not always the one computed here.
    tool = joined.removeprefix(prefix) if joined.startswith(prefix) else joined.partition("__")[2]
    return tools.mcp(server, tool or joined, "claude")


def reply(event: Event, verdict: Verdict, reason: str) -> Reply:
    """For a session's start, `reason` is what to tell the model."""
    if event.phase is Phase.SESSION and reason:
        return Reply({"hookSpecificOutput": {"hookEventName": event.hook, "additionalContext": reason}})
    if verdict is Verdict.ALLOW:
        return Reply({})  # "allow" would skip the user's own prompt
    if event.phase is Phase.SETTINGS:
        return Reply({"decision": "block", "reason": reason}, stderr=reason)
    output = {"hookEventName": event.hook, "permissionDecision": str(verdict), "permissionDecisionReason": reason}
    return Reply({"hookSpecificOutput": output})


def reply_to_result(event: Event, replacement: object, note: str) -> Reply:
    output = {} if replacement is None else {"updatedToolOutput": replacement}
    output |= {"additionalContext": note} if note else {}
    return Reply({"hookSpecificOutput": {"hookEventName": event.hook, **output}} if output else {})
