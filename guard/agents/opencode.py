"""OpenCode. It has no hook commands, so a plugin, `opencode.js`, runs the hook with the arguments that it is given."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from guard.agents import dialect, tools
from guard.agents.agent import Agent, Folders, InstallScope, Managed, Plugin, Probe, Setting, Setup, Trial
from guard.agents.client import Client, Starting, UserFiles, system_data
from guard.agents.event import Asking, Event, Fields, Origin, Phase, Reply, Result
from guard.agents.hookfile import Flaw, HookFile
from guard.agents.names import renamed
from guard.agents.tools import Tool, ToolInput
from guard.jsonc import Json, strings, table, value_at
from guard.model import McpCall, Outcome, Verdict

_BEFORE = "tool.execute.before"
_PHASES = {_BEFORE: Phase.GATE, "tool.execute.after": Phase.RESULT}
_FOLDERS = (".opencode", ".config/opencode")
_USER_PLUGIN = ".config/opencode/plugins/guard.js"
_SHOWN = ("output", "content", "structuredContent")
_HARMLESS = ("plan_enter", "plan_exit")

TOOLS = tools.by_name({
    "bash": tools.shell("workdir"),
    "read": tools.reader("filePath"),
    "grep": tools.searcher("path", glob="include"),
    "write edit multiedit": tools.writer("filePath"),
    "apply_patch patch": tools.PATCH,
    "webfetch": tools.fetcher("url"),
    "websearch codesearch": tools.web_searcher("query"),
    "read_mcp_resource": tools.resource("opencode"),
    "list_mcp_resources list_mcp_resource_templates": tools.resource("opencode", listing=True),
})  # fmt: skip


def _read(fields: Fields, origin: Origin) -> Event:
    call, output = table(fields, "input"), table(fields, "output")
    named = {"session_id": call.get("sessionID"), "tool_use_id": call.get("callID"), "tool_name": call.get("tool")}
    payload = dialect.ToolPayload.of(fields | named | {"parent_agent_id": fields.get("parent")})
    phase = _PHASES[payload.hook_event_name]
    cwd = ToolInput(None, origin.cwd or origin.home, origin.home).absolute(payload.cwd)
    given = ToolInput((output if phase is Phase.GATE else call).get("args"), cwd, origin.home)
    tool = _tool(payload.required_tool(), fields.get("servers"))
    result = Result({key: output[key] for key in _SHOWN if key in output}, replaceable=True)
    outcome: Outcome = "error" if value_at(output, "metadata", "exit") else "ok"
    caller = origin.caller("opencode")
    return dialect.event_of(payload, phase, caller, cwd, tool, given, result, asking=Asking.RUNS, outcome=outcome)


def _tool(name: str, servers: object) -> Tool | None:
    """An MCP tool is `SERVER_TOOL`, and only the list of `servers` tells it from a plugin's tool of such a name."""
    if not isinstance(servers, list):
        is_own = name in TOOLS or name in _HARMLESS or "_" not in name
        return TOOLS.get(name) if is_own else tools.mcp(None, name, "opencode", joiner="_")
    fitting = {server: len(prefix) for server in strings(servers) if name.startswith(prefix := f"{renamed(server)}_")}
    if name in TOOLS or not fitting:
        return TOOLS.get(name)
    # Names that differ only in their punctuation give the same tools, so each of them must allow the call.
    end = max(fitting.values())
    sources = [server for server, length in fitting.items() if length == end]
    return Tool("mcp", lambda given: [McpCall(server, name[end:], given.value, "opencode") for server in sources])


def _reply(_event: Event, verdict: Verdict, reason: str) -> Reply:
    return Reply({}) if verdict is Verdict.ALLOW else dialect.block(reason)


def _reply_to_result(event: Event, replacement: object, note: str) -> Reply:
    """A note has no place of its own, so it goes after the result."""
    if not note or not event.result:
        return Reply({} if replacement is None else {"output": replacement})
    shown = dict(table(event.result.value if replacement is None else replacement))
    if isinstance(content := shown.get("content"), list):
        shown["content"] = [*content, {"type": "text", "text": note}]
    else:
        shown["output"] = f"{shown.get('output', '')}\n\n{note}"
    return Reply({"output": shown})


def _plugin(command: str) -> str:
    return Path(__file__).with_suffix(".js").read_text().replace('"@COMMAND@"', json.dumps(command))


def _command(plugin: str) -> str:
    found = re.search(r'(?m)^const COMMAND = (".*");$', plugin)
    try:
        return str(json.loads(found[1])) if found else ""
    except ValueError:
        return ""


def _probe(trial: Trial) -> Probe:
    call: Json = {"tool": "bash", "sessionID": trial.conversation, "callID": trial.id}
    payload: dict[str, Json] = {"hook_event_name": _BEFORE, "cwd": trial.directory, "input": call}
    payload["output"] = {"args": {"command": trial.command}}
    return Probe(["/bin/sh", "-c", trial.hook], payload, ("decision",), ("reason",))


def _checks(project: Folders, _files: Sequence[HookFile], user: UserFiles) -> Iterator[Flaw]:
    skipping = ["OPENCODE_PURE"]
    skipping += (
        []
        if Path(project.home, _USER_PLUGIN).exists() or _MANAGED.path.exists()
        else ["OPENCODE_DISABLE_PROJECT_CONFIG"]
    )
    for name in skipping:
        if user.environ.get(name, "").lower() in ("1", "true", "yes", "on"):
            yield Flaw("hooks-disabled", f"{name} is set, so OpenCode does not load the guard's plugin", "Unset it.")


def _loading(managed: Managed) -> Iterator[Setting]:
    yield Setting("opencode.json", ("plugin",), managed.path.as_uri(), "OpenCode does not load the guard")


_MANAGED = Managed(system_data("opencode", "opencode"), "guard.js", _loading)
AGENT = Agent(
    Client(
        "opencode",
        "OpenCode",
        project=("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"),
        user=(".config/opencode/opencode.json", ".config/opencode/opencode.jsonc"),
        system=system_data("opencode", "opencode", "opencode.json"),
        key="mcp",
        starts=Starting(untrusted=True, trusted=True, changed=True, headless=True, headless_trusted=True),
        # Each of these is loaded into OpenCode's own process, where it could undo the guard's plugin.
        settings=tuple(
            f"{folder}/{name}"
            for folder in _FOLDERS
            for name in ("plugins/**", "plugin/**", "tools/*", "tool/*", "package.json")
        ),
        in_home=(".config/opencode/config.json",),
        prompts=tuple(
            f"{folder}/{kind}{s}" for folder in _FOLDERS for kind in ("agent", "command", "skill") for s in ("", "s")
        ),
        managed=_MANAGED.folders,
    ),
    lambda fields: fields["hook_event_name"] in _PHASES,
    _read,
    _reply,
    _reply_to_result,
    Setup(
        {InstallScope.PROJECT: ".opencode/plugins/guard.js", InstallScope.USER: _USER_PLUGIN},
        Plugin(_plugin, _command, mark="// Written by `guard init`"),
        _probe,
        programs=("opencode",),
        folder=".config/opencode",
        moved_by=("XDG_CONFIG_HOME", ".config"),
        checks=_checks,
        managed=_MANAGED,
    ),
)
