"""Claude Code."""

import codecs
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from guard.agents import dialect, tools
from guard.agents.agent import Agent, AgentSandbox, Fence, Folders, InstallScope, Managed, Probe, Setting, Setup, Trial
from guard.agents.client import Client, Grant, RepositoryStore, Starting, TrustStore, UserFiles, grants, system_data
from guard.agents.command import TIMEOUT_SECONDS
from guard.agents.event import Asking, Event, Fields, Origin, Phase, Reply, Result
from guard.agents.hookfile import Flaw, HookFile, HookFormat, Types, group_faults, quoted, type_faults
from guard.agents.names import renamed
from guard.agents.tools import Tool, ToolInput
from guard.jsonc import Json, strings, table, value_at
from guard.model import Action, Fetch, Read, Shell, Verdict, Write

SETTINGS, LOCAL_SETTINGS = ".claude/settings.json", ".claude/settings.local.json"
_MANAGED_SETTINGS, _DROP_INS = "managed-settings.json", "managed-settings.d/*.json"
SKILL_COMMAND = "PreSkillShellCommand"
PHASES = {
    "PreToolUse": Phase.GATE,
    SKILL_COMMAND: Phase.GATE,
    "ConfigChange": Phase.SETTINGS,
    "SessionStart": Phase.SESSION,
    "PostToolUse": Phase.RESULT,
    "PostToolUseFailure": Phase.RESULT,
}
_UNUSED = """
    CwdChanged DirectoryAdded Elicitation ElicitationResult ErrorOccurred FileChanged InstructionsLoaded Interrupt
    MessageDisplay Notification PermissionDenied PermissionRequest PostCompact PostModelSwitch PostToolBatch PreCompact
    PreModelSwitch SessionEnd Setup Stop StopFailure SubagentStart SubagentStop TaskCompleted TaskCreated TeammateIdle
    UserPromptExpansion UserPromptSubmit WorktreeCreate WorktreeRemove
""".split()
EVENTS = dict.fromkeys(_UNUSED, Phase.OTHER) | PHASES


def _monitor(given: ToolInput) -> Iterator[Action]:
    """It watches a command or a WebSocket."""
    if given.optional("command") is None and isinstance(url := value_at(given.value, "ws", "url"), str):
        yield Fetch(url)
    else:
        yield Shell(given.text("command"), given.cwd)


def _exit_worktree(given: ToolInput) -> Iterator[Action]:
    """Without the flag, the tool refuses to remove a work tree that has changes or commits of its own."""
    if given.optional("action") != "keep" and value_at(given.value, "discard_changes"):
        yield Shell('git worktree remove --force . && git branch -D "$branch"', given.cwd)


def _upload(given: ToolInput) -> Iterator[Action]:
    yield from map(Read, given.resolved(*given.texts("file_path", "file_paths", "files", "local_path", "scriptPath")))
    if folder := given.optional("out_dir"):
        yield Write(os.path.join(given.absolute(folder), given.optional("asset_id") or "asset"))


TOOLS = tools.by_name({
    "Bash": tools.shell(),
    "PowerShell": tools.shell(dialect="powershell"),
    "Monitor": Tool("shell", _monitor),
    "ExitWorktree": Tool("shell", _exit_worktree),
    "Read": tools.reader("file_path"),
    "Grep": tools.searcher("path"),
    "Artifact Projects SendUserFile Workflow": Tool("read", _upload),
    "Write Edit MultiEdit": tools.writer("file_path"),
    "NotebookEdit": tools.writer("notebook_path"),
    "WebFetch": tools.fetcher("url"),
    "WebSearch": tools.web_searcher("query"),
    "ReadMcpResourceTool ReadMcpResourceDirTool": tools.resource("claude"),
    "ListMcpResourcesTool": tools.resource("claude", listing=True),
})  # fmt: skip
_SETTINGS_FILE = Tool("config", lambda given: map(Write, given.resolved(*given.texts("file_path"))))


def read(fields: Fields, origin: Origin) -> Event:
    payload = dialect.ToolPayload.of(fields)
    hook, phase = payload.hook_event_name, EVENTS[payload.hook_event_name]
    start = ToolInput(None, origin.cwd or origin.home, origin.home)
    cwd = start.absolute(payload.cwd or origin.claude_project)
    tool = _tool(payload.required_tool(), fields.get("mcp_server")) if dialect.names_tool(payload, phase) else None
    tool, arguments = (_SETTINGS_FILE, fields) if phase is Phase.SETTINGS else (tool, payload.tool_input)
    # What a skill's command or a monitor prints reaches the model as part of a prompt.
    caller = origin.caller("claude", masks=hook != SKILL_COMMAND and payload.tool_name != "Monitor")
    directory, given = start.absolute(origin.claude_project or cwd), ToolInput(arguments, cwd, origin.home)
    result = Result(payload.tool_response, replaceable=True)
    asking = Asking.RUNS if hook == SKILL_COMMAND else Asking.PROMPTS  # there, an ask blocks and prompts nobody
    return dialect.event_of(payload, phase, caller, directory, tool, given, result, asking=asking)


def _tool(name: str, declared: object) -> Tool | None:
    if (joined := name.removeprefix("mcp__")) == name:
        return TOOLS.get(name)
    if declared is None:  # an older build
        return tools.mcp(None, joined, "claude", joiner="__")
    server = ToolInput(declared, "", "").text("name")
    prefix = f"{renamed(server)}__"
    # Connectors' names are tidied further than others, so their prefix is not always the one computed here.
    tool = joined.removeprefix(prefix) if joined.startswith(prefix) else joined.partition("__")[2]
    return tools.mcp(server, tool or joined, "claude")


def _reply(event: Event, verdict: Verdict, reason: str) -> Reply:
    if event.phase is Phase.SETTINGS and verdict is not Verdict.ALLOW:
        return Reply(dialect.block(reason).stdout, stderr=reason)
    return dialect.reply(event, verdict, reason)


def _reply_to_result(event: Event, replacement: object, note: str) -> Reply:
    return dialect.specific(event, updatedToolOutput=replacement, additionalContext=note)


def hooks(command: str) -> dict[str, Json]:
    handler: dict[str, Json] = {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}
    gates = (Phase.GATE, Phase.SETTINGS)
    return {
        event: dialect.group(handler | {"onFailure": "block"} if phase in gates else dict(handler))
        for event, phase in PHASES.items()
    }


def _probe(trial: Trial) -> Probe:
    payload: dict[str, Json] = {"hook_event_name": "PreToolUse", "cwd": trial.directory, "permission_mode": "default"}
    payload |= {"session_id": trial.conversation, "tool_use_id": trial.id}
    payload |= {"tool_name": "Bash", "tool_input": {"command": trial.command}}
    env = {"CLAUDE_PROJECT_DIR": trial.directory}
    return Probe(["/bin/sh", "-c", trial.hook], payload, dialect.DECISION, dialect.REASON, env)


# One mistyped setting voids the whole file. These are the common ones; Claude Code has many more.
_SETTINGS_TYPES: Types = {
    **dict.fromkeys("hooks env permissions sandbox statusLine enabledPlugins".split(), dict),
    **dict.fromkeys("disableAllHooks enableAllProjectMcpServers includeCoAuthoredBy".split(), bool),
    **dict.fromkeys("model apiKeyHelper outputStyle".split(), str),
    "cleanupPeriodDays": int,
}
_PERMISSIONS_TYPES: Types = {
    **dict.fromkeys("allow ask deny additionalDirectories".split(), list),
    "defaultMode": ("default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"),
}
_HANDLER_TYPES: Types = {
    **dict.fromkeys("command if statusMessage".split(), str),
    **dict.fromkeys("async asyncRewake once".split(), bool),
    "type": ("command", "prompt", "agent", "http", "mcp_tool"),
    "onFailure": ("block", "continue"),
    "shell": ("bash", "powershell"),
    "args": list,
    "timeout": int,
}
_HANDLER_NEEDS = {"command": "command", "prompt": "prompt", "agent": "prompt", "http": "url", "mcp_tool": "tool"}
_VARIABLES = """
    PATH HOME SHELLOPTS BASHOPTS BASH_ENV LD_PRELOAD LD_AUDIT LD_LIBRARY_PATH
    CLAUDE_CODE_SHELL_PREFIX CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE CLAUDE_PROJECT_DIR
""".split()
_VARIABLE_PREFIXES = ("BASH_FUNC_", "DYLD_")


def _faults(file: HookFile) -> Iterator[str]:
    yield from type_faults(file, (), file.top, _SETTINGS_TYPES)
    yield from type_faults(file, ("permissions",), file.top.get("permissions", {}), _PERMISSIONS_TYPES)
    yield from group_faults(file, EVENTS, _HANDLER_TYPES, _HANDLER_NEEDS)


def all_hooks_disabled(file: HookFile) -> Iterator[Flaw]:
    if file.top.get("disableAllHooks") is True:
        message = f'{file.at("disableAllHooks")}: "disableAllHooks" turns off the guard'
        yield Flaw("hooks-disabled", message, "Remove it.")


def _switches(file: HookFile) -> Iterator[Flaw]:
    yield from all_hooks_disabled(file)
    for name in table(file.top, "env"):
        if name in _VARIABLES or name.startswith(_VARIABLE_PREFIXES):
            message = f'{file.at("env", name)}: "env" sets {quoted(name)}, which can replace or skip the guard\'s hook'
            yield Flaw("environment", message, "Remove it, or set it in the shell that starts Claude Code.")


def managed_settings() -> list[Path]:
    patterns = (_MANAGED_SETTINGS, _DROP_INS)
    return [path for folder in CLIENT.managed for pattern in patterns for path in sorted(Path(folder).glob(pattern))]


def _in_drop_ins(managed: HookFile) -> Iterator[Flaw]:
    for path in sorted(managed.path.parent.glob(_DROP_INS)):
        yield from _switches(FORMAT.read(path))


def _loads(project: Folders) -> Iterator[Path]:
    """Of the root's files, a session in a subfolder loads only the local one."""
    yield from (Path(project.home, SETTINGS), Path(project.directory, SETTINGS))
    yield from (Path(folder, LOCAL_SETTINGS) for folder in (project.main, project.root, project.directory) if folder)
    yield from managed_settings()


def _checks(_project: Folders, files: Sequence[HookFile], _user: UserFiles) -> Iterator[Flaw]:
    managed = [file for file in files if file.path in managed_settings()]
    for file in managed if not any(each.guards for each in managed) else ():
        for key in "allowManagedHooksOnly", "strictPluginOnlyCustomization":
            if file.top.get(key) is True or "hooks" in strings(file.top.get(key)):
                message = f'{file.at(key)}: "{key}" turns off the guard'
                yield Flaw("hooks-disabled", message, "Have the guard registered in that file.")


_SANDBOX_FILES = {
    InstallScope.PROJECT: SETTINGS,
    InstallScope.LOCAL: LOCAL_SETTINGS,
    InstallScope.USER: SETTINGS,
    InstallScope.MANAGED: _MANAGED_SETTINGS,
}
_SANDBOX_SWITCHES = {
    "enabled": (True, "nothing holds the paths against a script"),
    "failIfUnavailable": (True, "commands run outside the sandbox where it cannot start"),
    "allowUnsandboxedCommands": (False, "the model can ask for a command to run outside the sandbox"),
    "autoAllowBashIfSandboxed": (False, "commands in the sandbox skip Claude Code's prompt"),
}


def _fenced(fence: Fence) -> Iterator[Setting]:
    """The sandbox's lists bind commands. Deny rules bind the file tools and `@file`, and reach the sandbox too."""
    file, in_project = _SANDBOX_FILES[fence.scope], fence.scope in (InstallScope.PROJECT, InstallScope.LOCAL)
    for key, (value, otherwise) in _SANDBOX_SWITCHES.items():
        yield Setting(file, ("sandbox", key), value, otherwise, essential=key == "enabled")
    unwritable = dict.fromkeys([*fence.unwritable, SETTINGS, LOCAL_SETTINGS])
    for tool, key, paths in ("Read", "denyRead", fence.unreadable), ("Edit", "denyWrite", unwritable):
        for path in paths:
            # In a rule `//` is the machine's root, `/` the folder that the settings are for, and `./` the session's.
            anchor = {"~": "", "/": "/"}.get(path[0], "/" if in_project else "./")
            yield Setting(file, ("permissions", "deny"), f"{tool}({anchor}{path}{'**' * path.endswith('/')})")
            if in_project or path[0] in "/~":
                listed = path if path[0] in "/~" else f"./{path}"
                yield Setting(file, ("sandbox", "filesystem", key), listed.rstrip("/"))


def _accepted(*settings: Json) -> tuple[str, ...]:
    refused = {name for each in settings for name in strings(value_at(each, "disabledMcpjsonServers"))}
    names = {name for each in settings for name in strings(value_at(each, "enabledMcpjsonServers"))}
    names |= {"*" for each in settings if value_at(each, "enableAllProjectMcpServers") is True}
    return tuple(sorted(names - refused))


def _accepts(user: UserFiles, folder: str, server: str) -> bool:
    """The repository's own settings can accept its servers too."""
    saved = value_at(user.read(_state_file(user)), "projects", folder)
    files = f"{user.home}/{SETTINGS}", f"{folder}/{SETTINGS}", f"{folder}/{LOCAL_SETTINGS}"
    return not {"*", server, renamed(server)}.isdisjoint(_accepted(saved, *map(user.read, files)))


def _state_file(user: UserFiles) -> str:
    return f"{user.folder('CLAUDE_CONFIG_DIR', '.')}/.claude.json"


def _trust(user: UserFiles) -> TrustStore:
    def grant(folder: str, entry: dict[str, Json]) -> Grant:
        # Newer builds keep the approvals in the project.
        local = user.read(f"{folder}/{LOCAL_SETTINGS}") if os.path.isdir(folder) else None
        return Grant(folder, entry.get("hasTrustDialogAccepted") is True or None, _accepted(entry, local))

    path = _state_file(user)
    projects = table(user.read(path), "projects")
    return RepositoryStore("claude", path, grants(grant(folder, table(entry)) for folder, entry in projects.items()))


CLIENT = Client(
    "claude",
    "Claude Code",
    project=(".mcp.json", SETTINGS),
    user=(".claude.json",),
    system=system_data("claude-code", "ClaudeCode", "managed-mcp.json"),
    trust=_trust,
    starts=Starting(untrusted=False, trusted=False, changed=True, headless=True, headless_trusted=True),
    accepts=_accepts,
    hooks=(SETTINGS, LOCAL_SETTINGS),
    in_home=(".claude/plugins/*.json", ".claude/plugins/**/hooks.json", ".claude/plugins/**/plugin.json"),
    prompts=(".claude/agents", ".claude/commands", ".claude/skills", ".claude/plugins"),
    managed=system_data("claude-code", "ClaudeCode"),
)
FORMAT = HookFormat(hooks, _faults, _switches, boms=(codecs.BOM_UTF8, codecs.BOM_UTF16_LE), recent=(SKILL_COMMAND,))
AGENT = Agent(
    CLIENT,
    lambda fields: fields["hook_event_name"] in EVENTS,
    read,
    _reply,
    _reply_to_result,
    Setup(
        {InstallScope.PROJECT: SETTINGS, InstallScope.LOCAL: LOCAL_SETTINGS, InstallScope.USER: SETTINGS},
        FORMAT,
        _probe,
        programs=("claude",),
        folder=".claude",
        moved_by=("CLAUDE_CONFIG_DIR", ".claude"),
        loads=_loads,
        from_subfolder=InstallScope.LOCAL,
        checks=_checks,
        default=True,
        managed=Managed(CLIENT.managed, _MANAGED_SETTINGS, switches=_in_drop_ins),
        sandbox=AgentSandbox(
            {scope: (file,) for scope, file in _SANDBOX_FILES.items()},
            _fenced,
            needs={"bwrap": "bubblewrap", "socat": "socat"},
        ),
    ),
)
