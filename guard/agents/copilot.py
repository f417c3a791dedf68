"""Copilot CLI. It sends Claude Code's events with its own tools, and also runs the hooks in that agent's settings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from guard.agents import claude, dialect, switches, tools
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
from guard.agents.client import Client, Grant, Starting, TrustStore, UserFiles, grants
from guard.agents.command import TIMEOUT_SECONDS
from guard.agents.event import Event, Fields, Origin, Phase, Reply, Result
from guard.agents.hookfile import Flaw, HookFile, HookFormat, entries, type_faults
from guard.agents.names import renamed
from guard.agents.tools import Tool, ToolInput
from guard.jsonc import Json, strings, table, value_at
from guard.model import Action, Read, Shell, Verdict

PATH_KEYS = ("path", "filePath", "file_path")
_REGISTERED = ("PreToolUse", "SessionStart", "PostToolUse", "PostToolUseFailure")
_MANAGED_SETTINGS = "managed-settings.json"
_PROJECT_SETTINGS = (".github/copilot/settings.json", ".github/copilot/settings.local.json")


def _edited(given: ToolInput) -> Iterator[Action]:
    """Under the name `Edit`, some models send a patch instead of a path, and one tool both shows and edits."""
    if not isinstance(given.value, dict) or given.optional(*PATH_KEYS) is None:
        return tools.patched(given)
    paths = given.paths(*PATH_KEYS)
    return map(Read, paths) if given.content("command") == "view" else tools.writes(paths, given)


def typed(given: ToolInput) -> Iterator[Action]:
    """Keys sent to a running shell."""
    yield Shell((given.optional("input", "command") or "").replace("{enter}", "\n"), given.cwd)


TOOLS = claude.TOOLS | tools.by_name({
    "Bash bash": tools.shell(),
    "powershell": tools.shell(dialect="powershell"),
    "write_bash": Tool("shell", typed),
    "Read view": tools.reader(*PATH_KEYS),
    "Grep grep rg": tools.searcher("paths", "path"),
    "Write create": tools.writer(*PATH_KEYS),
    "Edit edit apply_patch str_replace_editor": Tool("write", _edited),
    "web_fetch": tools.fetcher("url"),
    "web_search": tools.web_searcher("query"),
})  # fmt: skip


def speaks(fields: Fields) -> bool:
    """Whether the payload is that of Copilot CLI or of VS Code."""
    if "timestamp" not in fields or "permission_mode" in fields:
        return False
    return claude.EVENTS.get(str(fields["hook_event_name"]), Phase.SETTINGS) is not Phase.SETTINGS


def _recognises(fields: Fields) -> bool:
    if fields["hook_event_name"] is None:
        return "sessionId" in fields and isinstance(fields.get("timestamp"), int)
    return speaks(fields)


def _from_camel_case(fields: Fields) -> Fields:
    """The payload of a hook that someone registered under a camelCase event. It does not name the event."""
    telling = {"toolResult": "PostToolUse", "error": "PostToolUseFailure", "toolArgs": "PreToolUse"}
    other = "SessionStart" if "source" in fields else "Notification"
    if "toolName" in fields and fields.keys().isdisjoint({"serverName", "hookName"}):
        other = "PreToolUse"  # one that has lost its arguments must fail, and not pass
    return fields | {
        "hook_event_name": next((event for key, event in telling.items() if key in fields), other),
        "tool_name": fields.get("toolName"),
        "tool_input": tools.parsed(fields.get("toolArgs")),
        "tool_result": {"text_result_for_llm": value_at(fields, "toolResult", "textResultForLlm")},
    }


def read_as(agent: str, known: Mapping[str, Tool], fields: Fields, origin: Origin) -> Event:
    payload = dialect.ToolPayload.of({"session_id": fields.get("sessionId")} | fields)
    phase = claude.EVENTS[payload.hook_event_name]
    start = ToolInput(None, origin.cwd or origin.home, origin.home)
    cwd = start.absolute(payload.cwd or origin.claude_project)
    tool = _tool(payload.required_tool(), agent, known) if dialect.names_tool(payload, phase) else None
    given = ToolInput(
        payload.tool_input, cwd, origin.home, lambda path, _: [tools.file_of(path) or path, *_plain(path)]
    )
    text = value_at(fields, "tool_result", "text_result_for_llm")
    result = Result(payload.tool_response, replaceable=False) if text is None else Result(text, replaceable=True)
    caller = origin.caller(agent, masks=agent == "copilot")
    event = dialect.event_of(payload, phase, caller, start.absolute(origin.claude_project or cwd), tool, given, result)
    return replace(event, names_cwd=False)


def _plain(path: str) -> list[str]:
    """A tool that takes no URIs would climb out of a folder called `file:`."""
    return [path] if ".." in path else []


def _read(fields: Fields, origin: Origin) -> Event:
    return read_as("copilot", TOOLS, fields if fields["hook_event_name"] else _from_camel_case(fields), origin)


def _tool(name: str, client: str, known: Mapping[str, Tool]) -> Tool | None:
    if name.startswith("mcp__"):
        return tools.mcp(None, name.removeprefix("mcp__"), client, joiner="__")
    if name.startswith("mcp_") and (client == "vscode" or "-" not in name):
        return tools.mcp(None, name.removeprefix("mcp_"), client, joiner="_")
    if "-" in name:  # none of Copilot's own tools has a hyphen
        return tools.mcp(None, name, client, joiner="-")
    return known.get(name)


def _also_on_top(reply: Reply) -> Reply:
    """Which of the two places Copilot reads depends on how the hook's event is spelt."""
    nested = table(reply.stdout, "hookSpecificOutput")
    return Reply(reply.stdout | {key: value for key, value in nested.items() if key != "hookEventName"})


def _reply(event: Event, verdict: Verdict, reason: str) -> Reply:
    return _also_on_top(dialect.reply(event, verdict, reason))


def reply_to_result(event: Event, replacement: object, note: str) -> Reply:
    if replacement is None:
        return _also_on_top(dialect.specific(event, additionalContext=note))
    return Reply({"modifiedResult": {"resultType": "success", "textResultForLlm": replacement}})


def _hooks(command: str, key: str = "command") -> dict[str, Json]:
    """In PascalCase, whose payloads name their event, and which VS Code reads too."""
    return {event: [{"type": "command", key: command, "timeoutSec": TIMEOUT_SECONDS}] for event in _REGISTERED}


def _probe(trial: Trial) -> Probe:
    payload: dict[str, Json] = {"hook_event_name": "PreToolUse", "cwd": trial.directory, "timestamp": ""}
    payload |= {"session_id": trial.conversation, "tool_name": "Bash", "tool_input": {"command": trial.command}}
    return Probe(["bash", "--norc", "--noprofile", "-c", trial.hook], payload, dialect.DECISION, dialect.REASON)


def _faults(file: HookFile) -> Iterator[str]:
    yield from type_faults(file, (), file.top, {"version": int, "hooks": dict})
    for entry in entries(file.top.get("hooks")):
        yield from type_faults(file, entry.path, entry.handler, {"command": str, "bash": str, "timeoutSec": int})


def _checks(project: Folders, files: Sequence[HookFile], user: UserFiles) -> Iterator[Flaw]:
    own = user.folder("COPILOT_HOME", ".copilot")
    settings = f"{own}/settings.json", _MANAGED.folder + _MANAGED_SETTINGS
    if any(value_at(user.read(path), "sandbox", "enabled") is True for path in settings):
        borrowed = [claude.FORMAT.read(Path(folder, claude.SETTINGS)) for folder in project.folders]
        for file in (each for each in (*files, *borrowed) if each.guards and not each.managed):
            message = (
                f"{file.path}: Copilot CLI runs these hooks in its sandbox, and denies every call if they fail there"
            )
            yield Flaw(
                "sandbox", message, "Use only `guard init --managed`, whose hooks run outside it.", serious=False
            )
    if switches.is_managed(files):
        return
    names = (*_PROJECT_SETTINGS, claude.SETTINGS, claude.LOCAL_SETTINGS)
    paths = [Path(own, "settings.json"), Path(own, "config.json")]
    for path in paths + [Path(folder, name) for folder in project.folders for name in names]:
        yield from claude.all_hooks_disabled(_FORMAT.read(path))


def _fenced(fence: Fence) -> Iterator[Setting]:
    """The list takes no wildcards, and nothing makes a path read-only. `_checks` has the reason not to turn it on."""
    for path in fence.unreadable:
        if not is_pattern(name := path.removeprefix("**/").rstrip("/")):
            yield Setting(_MANAGED_SETTINGS, ("sandbox", "userPolicy", "filesystem", "deniedPaths"), name)


def _trust(user: UserFiles) -> TrustStore:
    path = f"{user.folder('COPILOT_HOME', '.copilot')}/config.json"
    config = table(user.read(path))
    folders = strings(config.get("trustedFolders") or config.get("trusted_folders"))
    return TrustStore("copilot", path, grants(Grant(folder, True) for folder in folders))


_FORMAT = HookFormat(_hooks, _faults, claude.all_hooks_disabled, required={"version": 1})
# In a policy file, an entry that has "command" in the place of "bash" fails every call.
_MANAGED = Managed(
    ("/etc/github-copilot/",), "policy.d/guard.json", format=replace(_FORMAT, hooks=partial(_hooks, key="bash"))
)
AGENT = Agent(
    Client(
        "copilot",
        "Copilot CLI",
        project=(".github/mcp.json",),
        user=(".copilot/mcp-config.json",),
        borrows=(".mcp.json",),
        spells=partial(renamed, filler="-"),
        trust=_trust,
        starts=Starting(untrusted=False, trusted=True, changed=True, headless=False, headless_trusted=True),
        hooks=(".github/hooks/*.json", ".copilot/hooks/*.json"),
        settings=(*_PROJECT_SETTINGS, ".github/extensions/*/extension.*", ".copilot/extensions/*/extension.*"),
        in_home=(".copilot/config.json", ".copilot/settings.json"),
        prompts=(".github/agents", ".github/skills", ".github/prompts", ".copilot/agents", ".copilot/skills"),
        managed=_MANAGED.folders,
    ),
    _recognises,
    _read,
    _reply,
    reply_to_result,
    Setup(
        {InstallScope.PROJECT: ".github/hooks/guard.json", InstallScope.USER: ".copilot/hooks/guard.json"},
        _FORMAT,
        _probe,
        programs=("copilot",),
        folder=".copilot",
        moved_by=("COPILOT_HOME", ".copilot"),
        trusting="Start `copilot` in the project, and have it remember that you trust the folder.",
        checks=_checks,
        managed=_MANAGED,
        sandbox=AgentSandbox({InstallScope.MANAGED: (_MANAGED_SETTINGS,)}, _fenced),
    ),
)
