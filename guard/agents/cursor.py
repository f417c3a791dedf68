"""Cursor."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from guard import jsonc, state
from guard.agents import tools
from guard.agents.agent import (
    Agent,
    AgentSandbox,
    Fence,
    Folders,
    InstallScope,
    Managed,
    Probe,
    Setting,
    Setup,
    Trial,
    is_pattern,
)
from guard.agents.client import Client, Grant, Starting, TrustStore, UserFiles, grants, system_data
from guard.agents.command import TIMEOUT_SECONDS
from guard.agents.event import (
    Asking,
    Duration,
    Event,
    Fields,
    Label,
    Origin,
    Payload,
    Phase,
    Reply,
    Result,
    Use,
    malformed,
)
from guard.agents.hookfile import HookFile, HookFormat, Types, entries, quoted, type_faults
from guard.agents.tools import Tool, ToolInput
from guard.jsonc import Json, strings, table, value_at
from guard.model import Delete, Outcome, Read, Verdict, WebSearch

HOOKS, ENVIRONMENT = ".cursor/hooks.json", ".cursor/environment.json"
_WEB_TOOLS = "^(Fetch|WebFetch|WebSearch)$"
# Shell commands and reads have events of their own, which say more than `preToolUse` does.
_MATCHERS = {"preToolUse": ["^MCP:", "^(Write|Delete|Grep|FetchMcpResource)$", _WEB_TOOLS]}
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
    "Delete": Tool("delete", lambda given: map(Delete, given.paths("file_path", "path"))),
    "Fetch": tools.fetcher("url"),
    "WebFetch": tools.FETCH_IN_PROSE,
    "WebSearch": Tool("search", lambda given: [WebSearch(given.prose)]),
    "FetchMcpResource": tools.resource("cursor"),
}
_READ_WITH_CONTENT = Tool("read", lambda given: [Read(given.paths("file_path")[0], given.optional("content"))])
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


def _read(fields: Fields, origin: Origin) -> Event:
    payload = CursorPayload.of(fields)
    hook, phase = payload.hook_event_name, EVENTS[payload.hook_event_name]
    directory = _directory(payload, origin)
    use = _use(payload, ToolInput(fields, directory, origin.home)) if phase in (Phase.GATE, Phase.RESULT) else None
    is_mcp = hook.endswith("MCPExecution") or (payload.tool_name or "").startswith("MCP:")
    return Event(
        origin.caller("cursor", masks=is_mcp, unseen_input=True),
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
        names_cwd=any([payload.cwd, *(value_at(payload.tool_input, key) for key in ("cwd", "working_directory"))]),
    )


def _result(payload: CursorPayload, is_mcp: bool) -> Result | None:
    """Only of the two events that every call ends with, so that a result counts once."""
    if payload.hook_event_name == "postToolUseFailure":
        return Result(payload.error_message, replaceable=False)
    return Result(tools.parsed(payload.tool_output), is_mcp) if payload.hook_event_name == "postToolUse" else None


def _directory(payload: CursorPayload, origin: Origin) -> str:
    """With several folders open, the one that holds the call's file or working directory; otherwise the first."""
    start = ToolInput(None, origin.home, origin.home)
    roots = [start.absolute(root).rstrip("/") or "/" for root in payload.workspace_roots or () if root]
    # An MCP tool's arguments say nothing about where it runs.
    given = payload.tool_input if payload.tool_name in TOOLS and isinstance(payload.tool_input, dict) else {}
    place = os.path.normpath(str(payload.file_path or given.get("file_path") or payload.cwd))
    around = [root for root in roots if f"{place}/".startswith(f"{root}/")]
    return next(iter(around or roots), None) or start.absolute(origin.cursor_project or origin.claude_project)


def _use(payload: CursorPayload, whole: ToolInput) -> Use | None:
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
        tool, given = tools.mcp(payload.mcp_server_name, name, "cursor", launched=launched), tools.parsed(given)
    elif name.startswith("MCP:"):
        tool, given = tools.mcp(None, name.removeprefix("MCP:"), "cursor"), tools.parsed(given)
    else:
        tool = TOOLS.get(name)
    if tool is None:
        return None
    return tool.use(name, ToolInput(given, whole.absolute(payload.cwd), whole.home), finished=finished)


def _asking(payload: CursorPayload) -> Asking:
    if payload.hook_event_name in ("beforeShellExecution", "beforeMCPExecution"):
        return Asking.MAY_PROMPT
    return Asking.PROMPTS_LATER if (payload.tool_name or "").startswith("MCP:") else Asking.RUNS


def _outcome(payload: CursorPayload) -> Outcome:
    if payload.hook_event_name == "postToolUseFailure":
        return "denied" if payload.failure_type == "permission_denied" else "failed"
    result = tools.parsed(payload.tool_output or payload.result_json)
    return "error" if isinstance(result, dict) and result.get("isError") is True else "ok"


def _reply(event: Event, verdict: Verdict, reason: str) -> Reply:
    answer: dict[str, object] = {"permission": str(verdict)}
    if event.hook == "beforeSubmitPrompt":
        answer["continue"] = True
    elif event.phase is Phase.SESSION and reason:
        answer["additional_context"] = reason
    elif verdict is not Verdict.ALLOW:
        # The model is given `user_message`, whatever the names suggest.
        answer |= {"user_message": reason, "agent_message": reason}
    return Reply(answer)


def _reply_to_result(event: Event, replacement: object, note: str) -> Reply:
    answer = _reply(event, Verdict.ALLOW, "").stdout
    answer |= {} if replacement is None else {"updated_mcp_tool_output": replacement}
    return Reply(answer | {"additional_context": note} if note else answer)


def _hooks(command: str) -> dict[str, Json]:
    def listed(event: str, phase: Phase) -> Json:
        entry: dict[str, Json] = {"command": command, "timeout": TIMEOUT_SECONDS}
        if phase is Phase.GATE:
            entry["failClosed"] = True
        return [entry | {"matcher": matcher} for matcher in _MATCHERS.get(event, ())] or [entry]

    return {event: listed(event, phase) for event, phase in PHASES.items()}


def _probe(trial: Trial) -> Probe:
    """Through a login shell, whose profile may print something or set another PATH."""
    payload: dict[str, Json] = {"hook_event_name": "beforeShellExecution", "command": trial.command, "cwd": ""}
    payload |= {"conversation_id": trial.conversation, "tool_use_id": trial.id, "workspace_roots": [trial.directory]}
    shell = [trial.env["SHELL"], "-lc"] if trial.env.get("SHELL") else ["/bin/sh", "-c"]
    env = dict.fromkeys(("CLAUDE_PROJECT_DIR", "CURSOR_PROJECT_DIR"), trial.directory)
    return Probe([*shell, trial.hook], payload, ("permission",), ("user_message",), env, last_line=True)


_TYPES: Types = {"version": int, "hooks": dict}
_HOOK_TYPES: Types = {
    **dict.fromkeys("command prompt matcher".split(), str),
    "type": ("command", "prompt"),
    "timeout": int,
    "failClosed": bool,
}


def _faults(file: HookFile) -> Iterator[str]:
    path = file.path
    if path.parent.parent != state.home() and (path.is_symlink() or path.parent.is_symlink()):
        yield f"{path}: is reached through a symbolic link; put a copy in its place"
    yield from _comments_in_strings(file)
    yield from _schema_faults(file)


def _comments_in_strings(file: HookFile) -> Iterator[str]:
    """Cursor takes comments out by pattern, inside strings too, and reads the rest as plain JSON."""
    text = file.document.text
    last_close = text.rfind("*/")
    for found in jsonc.TOKEN.finditer(text):
        opens = "/*" in found[0] and last_close > found.start() + found[0].index("/*") + 1
        if found[0].startswith('"') and ("//" in found[0] or opens):
            line = text.count("\n", 0, found.start()) + 1
            marker, spelling = ("//", r"\/\/") if "//" in found[0] else ("/*", r"/\u002a")
            yield f"{file.path}:{line}: Cursor takes {marker} in a string for a comment; write it as {spelling}"


def _schema_faults(file: HookFile) -> Iterator[str]:
    yield from type_faults(file, (), file.top, _TYPES, *_TYPES)
    if isinstance(version := file.top.get("version"), int) and version < 1:
        yield f'{file.at("version")}: "version" must be 1'
    hooks = file.top.get("hooks")
    for event, items in hooks.items() if isinstance(hooks, dict) else ():
        if event not in EVENTS:
            yield f"{file.at('hooks', event)}: {quoted(event)} is not one of Cursor's events"
        if not isinstance(items, list):
            yield f"{file.at('hooks', event)}: {quoted(event)} must be a list"
            continue
        for index, item in enumerate(items):
            needs = "prompt" if isinstance(item, dict) and item.get("type") == "prompt" else "command"
            yield from type_faults(file, ("hooks", event, index), item, _HOOK_TYPES, needs)
    for entry in entries(hooks):
        if entry.matcher != "*" and not _is_regex(str(entry.matcher)):
            yield f"{file.at(*entry.path, 'matcher')}: {quoted(entry.matcher)} is not a regular expression"


def _is_regex(matcher: str) -> bool:
    """Only the errors that JavaScript shares with Python count. The pattern is compiled, never run."""
    try:
        re.compile(matcher)
    except re.error as error:
        return not error.msg.startswith(("nothing to repeat", "missing )", "unbalanced", "unterminated character"))
    except (OverflowError, RecursionError):
        return False
    return True


def _loads(project: Folders) -> Iterator[Path]:
    yield from (Path(folder, HOOKS) for folder in (project.home, project.root, project.directory) if folder)


_MANAGED = system_data("cursor", "Cursor")
_SANDBOX, _IGNORED = ".cursor/sandbox.json", ".cursorignore"


def _fenced(fence: Fence) -> Iterator[Setting]:
    """The home is read-only in the sandbox already, and nothing keeps a command from reading one path of it."""
    paths = fence.in_project()
    yield from (Setting(_IGNORED, (), f"/{path}") for path in paths.unreadable)
    for path in dict.fromkeys([*paths.unwritable, _SANDBOX, _IGNORED]):
        if not is_pattern(path):
            yield Setting(_SANDBOX, ("additionalReadonlyPaths",), path.rstrip("/"))


def _trust(user: UserFiles) -> TrustStore:
    def grant(folder: str) -> Grant:
        # `mcp-auth.json` lies beside these two and holds credentials: it is never opened.
        marker = f"{folder}/.workspace-trusted"
        has_content = os.path.exists(marker) and os.path.getsize(marker) > 0
        workspace = table(user.read(marker)).get("workspacePath") if has_content else None
        names = sorted({name.rpartition("-")[0] or name for name in strings(user.read(f"{folder}/mcp-approvals.json"))})
        return Grant(workspace if isinstance(workspace, str) else folder, os.path.exists(marker) or None, tuple(names))

    path = f"{user.home}/.cursor/projects"
    return TrustStore("cursor", path, grants(map(grant, glob.glob(f"{glob.escape(path)}/*"))))


AGENT = Agent(
    Client(
        "cursor",
        "Cursor",
        project=(".cursor/mcp.json",),
        user=(".cursor/mcp.json",),
        trust=_trust,
        starts=Starting(headless=True, headless_trusted=True),
        hooks=(HOOKS,),
        settings=(".cursor/cli.json", ".cursor/permissions.json", _SANDBOX),
        in_home=(".cursor/cli-config.json",),
        prompts=(".cursor/agents", ".cursor/commands", ".cursor/skills"),
        managed=_MANAGED,
    ),
    lambda fields: fields["hook_event_name"] in EVENTS,
    _read,
    _reply,
    _reply_to_result,
    Setup(
        {InstallScope.PROJECT: HOOKS, InstallScope.USER: HOOKS},
        HookFormat(_hooks, _faults, required={"version": 1}, comments=True, recent=(_WEB_TOOLS,)),
        _probe,
        programs=("cursor", "cursor-agent"),
        folder=".cursor",
        loads=_loads,
        cloud=ENVIRONMENT,
        default=True,
        managed=Managed(_MANAGED, "hooks.json"),
        sandbox=AgentSandbox({InstallScope.PROJECT: (_SANDBOX, _IGNORED)}, _fenced),
    ),
    keeps_directory=True,
)
