"""Cursor: its payloads, its replies and its hook config."""

import os

import orjson

from guard.agents import tools
from guard.agents.command import TIMEOUT_SECONDS
from guard.agents.event import Asking, Duration, Event, Label, Origin, Payload, Phase, Reply, Result, Use, malformed
from guard.agents.tools import Input, Tool
from guard.jsonc import Json
from guard.model import Caller, Delete, Outcome, Read, Verdict

# Shell commands and reads have events of their own, which say more than `preToolUse` does.
_MATCHERS = {"preToolUse": ["^MCP:", "^(Write|Delete|Grep|FetchMcpResource)$"]}
PHASES = {
    "beforeShellExecution": Phase.GATE,
    "beforeReadFile": Phase.GATE,
    "beforeTabFileRead": Phase.GATE,
    "beforeMCPExecution": Phase.GATE,
    "preToolUse": Phase.GATE,
    "sessionStart": Phase.SESSION,
    "postToolUse": Phase.RESULT,
    "postToolUseFailure": Phase.RESULT,
}
_UNUSED = """
    afterAgentResponse afterAgentThought afterFileEdit afterTabFileEdit beforeSubmitPrompt preCompact sessionEnd stop
    subagentStart subagentStop workspaceOpen
""".split()
EVENTS = (
    dict.fromkeys(_UNUSED, Phase.OTHER)
    | dict.fromkeys(["afterShellExecution", "afterMCPExecution"], Phase.RESULT)
    | PHASES
)

TOOLS = {
    "Shell": tools.shell("cwd", "working_directory"),
    "Read": tools.reader("file_path", "path"),
    "Grep": tools.searcher("file_path", "path"),
    "Write": tools.writer("file_path", "path"),
    "Delete": Tool("delete", lambda given: (Delete(given.path("file_path", "path")),)),
    "Fetch": tools.fetcher("url"),
    "FetchMcpResource": tools.resource("cursor"),
}
_READ_WITH_CONTENT = Tool("read", lambda given: (Read(given.path("file_path"), given.optional("content")),))
# Events whose input is the payload itself.
_DIRECT = {
    "beforeShellExecution": ("Shell", TOOLS["Shell"]),
    "afterShellExecution": ("Shell", TOOLS["Shell"]),
    "beforeReadFile": ("Read", _READ_WITH_CONTENT),
    "beforeTabFileRead": ("TabRead", _READ_WITH_CONTENT),
}


class CursorPayload(Payload):
    conversation_id: Label = ""
    workspace_roots: list[str] | None = None
    file_path: object = None
    mcp_server_name: str | None = None
    duration: Duration = None
    failure_type: Label = ""
    tool_output: object = None
    result_json: object = None
    error_message: object = None


def hooks(command: str) -> dict[str, Json]:
    """The `hooks` object of `hooks.json`."""

    def entries(event: str, phase: Phase) -> Json:
        entry: dict[str, Json] = {"command": command, "timeout": TIMEOUT_SECONDS}
        if phase is Phase.GATE:
            entry["failClosed"] = True
        return [entry | {"matcher": matcher} for matcher in _MATCHERS.get(event, ())] or [entry]

    return {event: entries(event, phase) for event, phase in PHASES.items()}


def recognises(fields: dict[str, object]) -> bool:
    return fields.get("hook_event_name") in EVENTS


def read(fields: dict[str, object], origin: Origin) -> Event:
    payload = CursorPayload.of(fields)
    hook, phase = payload.hook_event_name, EVENTS[payload.hook_event_name]
    directory = _directory(payload, origin)
    use = _use(payload, Input(fields, directory, origin.home)) if phase in (Phase.GATE, Phase.RESULT) else None
    is_mcp = hook.endswith("MCPExecution") or (payload.tool_name or "").startswith("MCP:")
    return Event(
        Caller("cursor", origin.env, masks=is_mcp),
        hook,
        phase if use or phase in (Phase.SESSION, Phase.RESULT) else Phase.OTHER,
        directory,
        conversation=payload.conversation_id or payload.session_id,
        tool_use_id=payload.tool_use_id,
        use=use,
        asking=_asking(payload),
        outcome=_outcome(payload),
        duration_ms=payload.duration,
        tool=use.tool if use else payload.tool_name or "",
        result=_result(payload, is_mcp),
    )


def _result(payload: CursorPayload, is_mcp: bool) -> Result | None:
    """Only of the two events that every call ends with, so that a result counts once."""
    if payload.hook_event_name == "postToolUseFailure":
        return Result(payload.error_message, replaceable=False)
    return Result(_arguments(payload.tool_output), is_mcp) if payload.hook_event_name == "postToolUse" else None


def _directory(payload: CursorPayload, origin: Origin) -> str:
    """With several folders open, the one that holds the call's file or working directory; otherwise the first."""
    start = Input(None, origin.home, origin.home)
    roots = [start.absolute(root).rstrip("/") or "/" for root in payload.workspace_roots or () if root]
    # An MCP tool's arguments say nothing about where it runs.
    given = payload.tool_input if payload.tool_name in TOOLS and isinstance(payload.tool_input, dict) else {}
    place = os.path.normpath(str(payload.file_path or given.get("file_path") or payload.cwd))
    around = [root for root in roots if f"{place}/".startswith(f"{root}/")]
    return next(iter(around or roots), None) or start.absolute(origin.cursor_project or origin.claude_project)


def _use(payload: CursorPayload, whole: Input) -> Use | None:
    finished = EVENTS[payload.hook_event_name] is Phase.RESULT
    if direct := _DIRECT.get(payload.hook_event_name):
        return direct[1].use(direct[0], whole, finished=finished)
    if finished and not payload.tool_name:
        return None
    name, given = payload.required_tool(), payload.tool_input
    tool: Tool | None
    if payload.hook_event_name.endswith("MCPExecution"):
        if not payload.mcp_server_name and not finished:
            raise malformed("mcp_server_name", "is missing, so the server cannot be checked; update Cursor")
        launched = whole.optional("mcp_server_url", "url", "command") or None
        tool, given = tools.mcp(payload.mcp_server_name, name, "cursor", launched=launched), _arguments(given)
    elif name.startswith("MCP:"):
        tool, given = tools.mcp(None, name.removeprefix("MCP:"), "cursor"), _arguments(given)
    else:
        tool = TOOLS.get(name)
    if tool is None:
        return None
    return tool.use(name, Input(given, whole.absolute(payload.cwd), whole.home), finished=finished)


def _arguments(given: object) -> object:
    """One event of a call has them as an object, the next as JSON in a string."""
    try:
        return (orjson.loads(given or "{}") if isinstance(given, str) else given) or {}
    except orjson.JSONDecodeError:
        return given


def _asking(payload: CursorPayload) -> Asking:
    if payload.hook_event_name in ("beforeShellExecution", "beforeMCPExecution"):
        return Asking.MAY_PROMPT
    return Asking.PROMPTS_LATER if (payload.tool_name or "").startswith("MCP:") else Asking.RUNS


def _outcome(payload: CursorPayload) -> Outcome:
    if payload.hook_event_name == "postToolUseFailure":
        return "denied" if payload.failure_type == "permission_denied" else "failed"
    result = _arguments(payload.tool_output or payload.result_json)
    return "error" if isinstance(result, dict) and result.get("isError") is True else "ok"


def reply(event: Event, verdict: Verdict, reason: str) -> Reply:
    """For a session's start, `reason` is what to tell the model."""
    answer: dict[str, object] = {"permission": str(verdict)}
    if event.hook == "beforeSubmitPrompt":
        answer["continue"] = True
    elif event.phase is Phase.SESSION and reason:
        answer["additional_context"] = reason
    elif verdict is not Verdict.ALLOW:
        # The model is given `user_message`, whatever the names suggest.
        answer |= {"user_message": reason, "agent_message": reason}
    return Reply(answer)


def reply_to_result(event: Event, replacement: object, note: str) -> Reply:
    answer = reply(event, Verdict.ALLOW, "").stdout
    answer |= {} if replacement is None else {"updated_mcp_tool_output": replacement}
    return Reply(answer | {"additional_context": note} if note else answer)
