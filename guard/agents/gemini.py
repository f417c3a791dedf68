"""Gemini CLI."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from guard.agents import dialect, tools
from guard.agents.agent import Agent, AgentSandbox, Fence, InstallScope, Managed, Probe, Setting, Setup, Trial
from guard.agents.client import Client, Grant, Starting, TrustStore, UserFiles, grants, system_data
from guard.agents.command import TIMEOUT_SECONDS
from guard.agents.event import Asking, Event, Fields, Origin, Phase, Reply, Result
from guard.agents.hookfile import Flaw, HookFile, HookFormat, type_faults
from guard.agents.tools import Tool, ToolInput
from guard.jsonc import Json, strings, table, value_at
from guard.model import Action, McpCall, Outcome, Read, Verdict

_SETTINGS = ".gemini/settings.json"
_SYSTEM_SETTINGS = system_data("gemini-cli", "GeminiCli", "settings.json")
_PHASES = {"BeforeTool": Phase.GATE, "SessionStart": Phase.SESSION, "AfterTool": Phase.RESULT}
_UNUSED = (
    "AfterAgent AfterModel BeforeAgent BeforeModel BeforeToolSelection Notification PreCompress SessionEnd".split()
)
_EVENTS = dict.fromkeys(_UNUSED, Phase.OTHER) | _PHASES
_ALSO_CLAUDES = ("SessionStart", "SessionEnd", "Notification")
_SEARCHED_FOLDERS = 500
"""Gemini looks through 50 for a file to edit, but passes over those that git ignores."""


def _readings(path: str, cwd: str) -> Iterator[str]:
    """Gemini decodes percent signs, and drops a leading `@` unless a file has that name."""
    if path.startswith("@") and not os.path.lexists(os.path.join(cwd, path)):
        yield unquote(path[1:].lstrip("/\\"))
    yield from (unquote(path), path)


def _replace(given: ToolInput) -> Iterator[Action]:
    """For a relative path that leads nowhere, Gemini edits the one file whose path ends like it."""
    paths, written = given.paths("file_path"), given.text("file_path")
    if given.content("old_string") and not os.path.isabs(written) and not any(map(os.path.lexists, paths)):
        ending = written.removeprefix("@").replace("\\", "/")
        near = (f"{folder}/{os.path.basename(ending)}" for folder in islice(_folders(given.cwd), _SEARCHED_FOLDERS))
        paths += [path for path in near if path.endswith(ending) and os.path.lexists(path)]
    return tools.writes(paths, given)


def _folders(top: str) -> Iterator[str]:
    """Breadth first."""
    found = [top]
    for folder in found:
        yield folder
        _, names, _ = next(os.walk(folder), ("", [], []))
        found += (f"{folder}/{name}" for name in sorted(names) if name not in (".git", "node_modules"))


def _read_many(given: ToolInput) -> Iterator[Action]:
    for path in given.resolved(*tools.patterns(given.texts("include", "paths"))):
        yield Read(path, search=not os.path.isfile(path))


def _resource(given: ToolInput) -> Iterator[Action]:
    """The URI has the server's name in front."""
    yield McpCall(given.text("uri").partition(":")[0], "", client="gemini", resource=True)


TOOLS = tools.by_name({
    "run_shell_command": tools.shell("dir_path", "directory"),
    "read_file": tools.reader("file_path", "absolute_path"),
    "read_many_files": Tool("read", _read_many),
    "grep_search search_file_content": tools.searcher("dir_path", "path", glob="include_pattern"),
    "write_file": tools.writer("file_path"),
    "replace": Tool("write", _replace),
    "web_fetch": tools.FETCH_IN_PROSE,
    "google_web_search": tools.web_searcher("query"),
    "read_mcp_resource": Tool("mcp", _resource),
    "list_mcp_resources": tools.resource("gemini", "serverName", listing=True),
})  # fmt: skip


def _recognises(fields: Fields) -> bool:
    if fields["hook_event_name"] in _ALSO_CLAUDES:
        return "timestamp" in fields and "/.gemini/" in str(fields.get("transcript_path"))
    return fields["hook_event_name"] in _EVENTS


def _read(fields: Fields, origin: Origin) -> Event:
    payload = dialect.ToolPayload.of(fields)
    phase = _EVENTS[payload.hook_event_name]
    cwd = ToolInput(None, origin.cwd or origin.home, origin.home).absolute(payload.cwd)
    given = ToolInput(payload.tool_input, cwd, origin.home, _readings)
    tool = _tool(payload.required_tool(), fields.get("mcp_context")) if dialect.names_tool(payload, phase) else None
    error = value_at(payload.tool_response, "error", "message")
    result = Result([value_at(payload.tool_response, "llmContent"), error], replaceable=True)
    outcome: Outcome = "error" if error else "ok"
    caller = origin.caller("gemini")
    return dialect.event_of(payload, phase, caller, cwd, tool, given, result, asking=Asking.RUNS, outcome=outcome)


def _tool(name: str, context: object) -> Tool | None:
    if context is not None:
        named = ToolInput(context, "", "")
        command = named.optional("command")
        launched = " ".join([command, *strings(value_at(context, "args"))]) if command else named.optional("url")
        return tools.mcp(named.text("server_name"), named.text("tool_name"), "gemini", launched=launched or None)
    joined = name.removeprefix("mcp_")
    return TOOLS.get(name) if joined == name else tools.mcp(None, joined, "gemini", joiner="_")


def _reply(event: Event, verdict: Verdict, reason: str) -> Reply:
    return dialect.reply(event, verdict, reason) if verdict is Verdict.ALLOW else dialect.block(reason)


def _hooks(command: str) -> dict[str, Json]:
    handler: dict[str, Json] = {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS * 1000}
    return {event: dialect.group(dict(handler)) for event in _PHASES}


def _probe(trial: Trial) -> Probe:
    """Gemini puts the values of variables into its settings before a shell sees them."""
    hook = re.sub(r"\$(\w+)", lambda found: trial.env.get(found[1], found[0]), trial.hook)
    payload: dict[str, Json] = {
        "hook_event_name": "BeforeTool",
        "cwd": trial.directory,
        "session_id": trial.conversation,
    }
    payload |= {"tool_name": "run_shell_command", "tool_input": {"command": trial.command}}
    return Probe(["bash", "-c", hook], payload, ("decision",), ("reason",))


def _switches(file: HookFile) -> Iterator[Flaw]:
    if value_at(file.top, "hooksConfig", "enabled") is False:
        message = f'{file.at("hooksConfig", "enabled")}: "enabled": false in "hooksConfig" turns off the guard'
        yield Flaw("hooks-disabled", message, "Remove it.")


def _disabled(files: Sequence[HookFile]) -> Iterator[Flaw]:
    """A hook goes by its name, or else by its command, in which the variables may have been filled in."""
    names = {entry.handler.get("name") for file in files for entry in file.guards if "name" in entry.handler}
    for file in files:
        if any(
            name in names or "guard-hook" in name for name in strings(value_at(file.top, "hooksConfig", "disabled"))
        ):
            message = f'{file.at("hooksConfig", "disabled")}: the guard is among the "disabled" hooks'
            yield Flaw("hooks-disabled", message, "Take it out of that list.")


def folder_levels(user: UserFiles, path: str) -> Iterator[Grant]:
    for folder, level in table(user.read(path)).items():
        covered = os.path.dirname(folder.rstrip("/")) if level == "TRUST_PARENT" else folder
        yield Grant(covered, level in ("TRUST_FOLDER", "TRUST_PARENT"))


def folder_trust(settings: Json) -> Json:
    return value_at(settings, "security", "folderTrust", "enabled")


def _trust(user: UserFiles) -> TrustStore:
    path = user.folder("GEMINI_CLI_TRUSTED_FOLDERS_PATH", ".gemini/trustedFolders.json")
    is_off = folder_trust(user.read(f"{user.home}/{_SETTINGS}")) is False
    is_off |= user.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true"
    return TrustStore("gemini", path, grants(folder_levels(user, path)), is_off)


def _fenced(fence: Fence) -> Iterator[Setting]:
    """This stops `@file` and the file tools. Its sandbox is a container, with no list of paths."""
    return (Setting(_IGNORED, (), f"/{path}") for path in fence.in_project().unreadable)


_IGNORED = ".geminiignore"
_HOOKS_ON = Setting("settings.json", ("hooksConfig", "enabled"), True, "a repository can turn every hook off")
_MANAGED = Managed(
    system_data("gemini-cli", "GeminiCli"),
    _HOOKS_ON.file,
    lambda _: [_HOOKS_ON],
    switches=lambda file: _disabled([file]),
)
AGENT = Agent(
    Client(
        "gemini",
        "Gemini CLI",
        project=(_SETTINGS,),
        user=(_SETTINGS,),
        system=_SYSTEM_SETTINGS,
        spells=lambda server: re.sub(r"[^A-Za-z0-9_.:-]", "_", server.removeprefix("mcp_")),
        trust=_trust,
        starts=Starting(untrusted=False, trusted=True, changed=True, headless=False, headless_trusted=True),
        hooks=(_SETTINGS,),
        settings=(".gemini/.env", ".gemini/policies/*.toml"),
        in_home=(
            ".gemini/trustedFolders.json",
            ".gemini/extensions/*/gemini-extension.json",
            ".gemini/extensions/*/hooks/hooks.json",
        ),
        prompts=(".gemini/agents", ".gemini/commands", ".gemini/skills"),
        managed=_MANAGED.folders,
    ),
    _recognises,
    _read,
    _reply,
    dialect.block_result,
    Setup(
        {InstallScope.PROJECT: _SETTINGS, InstallScope.USER: _SETTINGS},
        HookFormat(_hooks, lambda file: type_faults(file, (), file.top, {"hooks": dict}), _switches, comments=True),
        _probe,
        programs=("gemini",),
        folder=".gemini",
        moved_by=("GEMINI_CLI_HOME", "."),
        loads=lambda at: map(Path, (f"{at.home}/{_SETTINGS}", f"{at.directory}/{_SETTINGS}", *_SYSTEM_SETTINGS)),
        from_subfolder=InstallScope.USER,
        trusting="Start `gemini` in the project, and trust the folder.",
        checks=lambda _project, files, _user: _disabled(files),
        managed=_MANAGED,
        sandbox=AgentSandbox({InstallScope.PROJECT: (_IGNORED,)}, _fenced),
    ),
)
