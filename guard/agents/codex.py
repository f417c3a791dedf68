"""Codex CLI."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import filterfalse

import orjson

from guard import state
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
from guard.agents.client import Client, Grant, RepositoryStore, Starting, TrustStore, UserFiles, grants
from guard.agents.command import TIMEOUT_SECONDS
from guard.agents.event import Asking, Event, Fields, Origin, Phase, Result
from guard.agents.hookfile import Flaw, HookEntry, HookFile, HookFormat, Types, group_faults, quoted, type_faults
from guard.agents.tools import Tool, ToolInput
from guard.jsonc import Json, table, value_at

_HOOKS, _CONFIG = ".codex/hooks.json", ".codex/config.toml"
_MANAGED = "/etc/codex/"
_HOOKS_ON = Setting("requirements.toml", ("features", "hooks"), True, "a repository can turn every hook off")
_APPROVING = "Start `codex` in the project, enter /hooks, and approve the guard's hooks."
_PROFILE = "guard"
_DEFAULT_TIMEOUT = 600
_PATCH_IN_SHELL = re.compile(
    r"""\s*+(?:cd ([\w./-]++) && )?apply_?patch <<\s*+(['"]?)(\w++)\2\n(.*)\n\3\s*""", re.DOTALL
)
_MADE_UP_ID = re.compile(r"[0-9a-f-]{36}")

# Claude Code's tools stay gated, in case its payloads should come to look like these.
TOOLS = claude.TOOLS | tools.by_name({
    "apply_patch": tools.PATCH,
    "view_image": tools.reader("path"),
    "read_mcp_resource": tools.resource("codex"),
    "list_mcp_resources list_mcp_resource_templates": tools.resource("codex", listing=True),
})  # fmt: skip


def _recognises(fields: Fields) -> bool:
    """Events outside a turn are told by the name of the transcript."""
    if "turn_id" not in fields and not str(fields.get("transcript_path")).rpartition("/")[2].startswith("rollout-"):
        return False
    is_known = claude.EVENTS.get(str(fields["hook_event_name"]), Phase.SETTINGS) is not Phase.SETTINGS
    return is_known and "prompt_id" not in fields


def _read(fields: Fields, origin: Origin) -> Event:
    payload = _one_patch(dialect.ToolPayload.of(fields))
    phase = claude.EVENTS[payload.hook_event_name]
    start = ToolInput(None, origin.cwd or origin.home, origin.home)
    given = ToolInput(payload.tool_input, start.absolute(payload.cwd), origin.home)
    tool = _tool(payload.required_tool()) if dialect.names_tool(payload, phase) else None
    caller, result = origin.caller("codex", unseen_input=True), Result(payload.tool_response, replaceable=True)
    # The payload's folder is the one that the model chose for this call. The hook runs in the session's.
    directory = origin.cwd or given.cwd
    return dialect.event_of(payload, phase, caller, directory, tool, given, result, asking=Asking.RUNS)


def _one_patch(payload: dialect.ToolPayload) -> dialect.ToolPayload:
    """A patch in a here-document comes again as a patch, under an id that Codex makes up. Both must read alike."""
    if not isinstance(text := value_at(payload.tool_input, "command"), str):
        return payload
    if payload.tool_name == "apply_patch":
        call = "" if _MADE_UP_ID.fullmatch(payload.tool_use_id) else payload.tool_use_id
        return payload.model_copy(update={"tool_input": {"command": text.strip()}, "tool_use_id": call})
    if payload.tool_name != "Bash" or not (found := _PATCH_IN_SHELL.fullmatch(text)):
        return payload
    folder, quote, end, patch = found.groups()
    if end in patch.split("\n") or (not quote and re.search(r"[$`\\]", patch)) or "*** Begin Patch" not in patch:
        return payload  # a shell would do more with it
    cwd = os.path.join(payload.cwd or "", folder) if folder else payload.cwd
    return payload.model_copy(update={"tool_name": "apply_patch", "tool_input": {"command": patch.strip()}, "cwd": cwd})


def _tool(name: str) -> Tool | None:
    joined = name.removeprefix("mcp__")
    return TOOLS.get(name) if joined == name else tools.mcp(None, joined, "codex", joiner="__")


def _hooks(command: str) -> dict[str, Json]:
    """Failing closed after a call withholds a result that could not be screened."""
    handler: dict[str, Json] = {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}
    closed = {event: dialect.group(handler | {"onFailure": "block"}) for event in ("PreToolUse", "PostToolUse")}
    return closed | {"SessionStart": dialect.group(handler)}


def _probe(trial: Trial) -> Probe:
    payload: dict[str, Json] = {"hook_event_name": "PreToolUse", "cwd": trial.directory, "turn_id": trial.id}
    payload |= {"session_id": trial.conversation, "tool_use_id": trial.id}
    payload |= {"tool_name": "Bash", "tool_input": {"command": trial.command}}
    return Probe([trial.env.get("SHELL") or "/bin/sh", "-c", trial.hook], payload, dialect.DECISION, dialect.REASON)


_HANDLER_TYPES: Types = {"command": str, "timeout": int, "async": bool, "onFailure": ("block", "continue")}


def _faults(file: HookFile) -> Iterator[str]:
    for key in file.top.keys() - {"hooks", "description"}:
        yield f"{file.at(key)}: Codex does not know the key {quoted(key)}"
    yield from type_faults(file, (), file.top, {"hooks": dict})
    yield from group_faults(file, claude.EVENTS, _HANDLER_TYPES, {"command": "command"})


def _user_config(user: UserFiles) -> str:
    return f"{user.folder('CODEX_HOME', '.codex')}/config.toml"


def _checks(project: Folders, files: Sequence[HookFile], user: UserFiles) -> Iterator[Flaw]:
    in_project = [f"{folder}/{_CONFIG}" for folder in project.folders]
    requirements = _MANAGED + _HOOKS_ON.file
    is_pinned, is_managed = value_at(user.read(requirements), *_HOOKS_ON.path) is True, switches.is_managed(files)
    for path in requirements, f"{_MANAGED}config.toml", _user_config(user), *in_project:
        config = user.read(path)
        for key in "hooks", "codex_hooks":
            if value_at(config, "features", key) is False and not is_pinned:
                yield Flaw("hooks-disabled", f'{path}: "{key} = false" in [features] turns off the guard', "Remove it.")
        if path.startswith(_MANAGED) and value_at(config, "allow_managed_hooks_only") is True and not is_managed:
            message = f'{path}: "allow_managed_hooks_only" turns off the guard'
            yield Flaw("hooks-disabled", message, "Have the guard registered in that file.")
    approvals = table(user.read(_user_config(user)), "hooks", "state")
    guards = [(entry, file.managed or _is_approved(file, entry, approvals)) for file in files for entry in file.guards]
    running = {entry.event for entry, approved in guards if approved}
    if waiting := dict.fromkeys(entry.event for entry, _ in guards if entry.event not in running):
        message = f"Codex skips the guard on {', '.join(waiting)}: those hooks are new, changed or switched off"
        yield Flaw("approval", message, _APPROVING)


def _is_approved(file: HookFile, entry: HookEntry, approvals: dict[str, Json]) -> bool:
    """Codex keeps a digest of each hook that the user has approved, by the hook's place in its file."""
    event = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", entry.event).lower()
    handler = {"timeout": _DEFAULT_TIMEOUT, "async": False} | entry.handler
    hook = {"event_name": event, "hooks": [handler]} | ({} if entry.matcher is None else {"matcher": entry.matcher})
    digest = hashlib.sha256(orjson.dumps(hook, option=orjson.OPT_SORT_KEYS)).hexdigest()
    places = (f"{path}:{event}:{entry.path[2]}:{entry.path[-1]}" for path in (file.path, file.path.resolve()))
    saved = [table(approvals, place) for place in places]
    return any(each.get("trusted_hash") == f"sha256:{digest}" and each.get("enabled") is not False for each in saved)


def _fenced(fence: Fence) -> Iterator[Setting]:
    """The home is read-only in the sandbox already. An administrator's requirements can only deny reading."""
    outside = [form for path in fence.unreadable if path[0] in "/~" for form in _with_content(path)]
    if fence.scope is InstallScope.MANAGED:
        yield from (Setting(_HOOKS_ON.file, ("permissions", "filesystem", "deny_read"), path) for path in outside)
        return
    setting, profile = partial(Setting, _CONFIG, alone=True), ("permissions", _PROFILE)
    yield setting(("default_permissions",), _PROFILE, "nothing holds the paths against a script")
    yield setting((*profile, "extends"), ":workspace", "the profile is not the one that the guard writes")
    yield from (setting((*profile, "filesystem", path), "deny") for path in outside)
    inside = (*profile, "filesystem", ":workspace_roots")
    for path in fence.in_project().unreadable:
        # As a pattern, for the reason that `_read_only` gives.
        pattern = path if is_pattern(path) else re.sub(r"[A-Za-z0-9]", r"[\g<0>]", path, count=1)
        yield from (setting((*inside, form), "deny") for form in _with_content(pattern))
    yield from (
        setting((*inside, name), "read") for name in _read_only(fence)[0] if name != ".codex"
    )  # which Codex holds itself


def _with_content(path: str) -> list[str]:
    """A pattern matches only files."""
    name = path.rstrip("/")
    return [name, f"{name}/**"][path.endswith("/") :] if is_pattern(path) else [name]


def _read_only(fence: Fence) -> tuple[list[str], list[str]]:
    """The names to list, and the paths left out. The guard's and the agents' folders are listed whole.

    On Linux, Codex can fail on a plain path that is missing, and most readily on one in a missing folder.
    """
    listed, left = dict[str, None](), list[str]()
    for path in filterfalse(is_pattern, fence.in_project().unwritable):
        top = path.partition("/")[0]
        if top not in (path.rstrip("/"), os.path.dirname(state.PINS)) and (top[0] != "." or top == ".github"):
            left.append(path)
        elif path not in fence.missing:
            listed[top] = None
    return [*listed], [path for path in left if path.partition("/")[0] not in listed]


def _sandbox_checks(fence: Fence, project: Folders, user: UserFiles) -> Iterator[Flaw]:
    if fence.scope is InstallScope.MANAGED:
        return
    own, roomy = f"{project.root}/{_CONFIG}", (None, _PROFILE, ":workspace", ":danger-full-access")
    for path in f"{_MANAGED}config.toml", _user_config(user), own:
        mode, profile = (value_at(user.read(path), key) for key in ("sandbox_mode", "default_permissions"))
        if profile not in roomy or mode == "read-only" or (mode and path == own):
            key = "sandbox_mode" if profile in roomy else "default_permissions"
            message = f'{path}: the guard\'s profile takes the place of this "{key}", and may allow more'
            yield Flaw("sandbox", message, "Remove that key, or do without --sandbox for Codex.")
    if left := _read_only(fence)[1]:
        message = f"Codex can keep only the project's top files and folders read-only, and not {', '.join(left)}"
        yield Flaw("sandbox", message, 'Name the top folder in "deny_write".', serious=False)


def _trust(user: UserFiles) -> TrustStore:
    path = _user_config(user)
    levels = {folder: value_at(entry, "trust_level") for folder, entry in table(user.read(path), "projects").items()}
    return RepositoryStore(
        "codex", path, grants(Grant(at, level == "trusted") for at, level in levels.items() if level)
    )


AGENT = Agent(
    Client(
        "codex",
        "Codex",
        project=(_CONFIG,),
        user=(_CONFIG,),
        key="mcp_servers",
        spells=lambda server: re.sub(r"[^A-Za-z0-9_]", "_", server),
        trust=_trust,
        starts=Starting(untrusted=False, trusted=True, changed=True, headless=False, headless_trusted=True),
        hooks=(_HOOKS, _CONFIG),
        settings=(".codex/*.config.toml", ".codex/rules/*.rules"),
        prompts=(".codex/agents", ".codex/skills", ".agents/skills"),
        managed=(_MANAGED,),
    ),
    _recognises,
    _read,
    dialect.reply,
    dialect.block_result,
    Setup(
        {InstallScope.PROJECT: _HOOKS, InstallScope.USER: _HOOKS},
        HookFormat(_hooks, _faults),
        _probe,
        programs=("codex",),
        folder=".codex",
        moved_by=("CODEX_HOME", ".codex"),
        trusting="Start `codex` in the project, and trust the folder.",
        approving=_APPROVING,
        checks=_checks,
        managed=Managed((_MANAGED,), "hooks.json", lambda _: [_HOOKS_ON]),
        # In the user's file, the profile would let commands write in folders that are not trusted.
        sandbox=AgentSandbox(
            {InstallScope.PROJECT: (_CONFIG,), InstallScope.MANAGED: (_HOOKS_ON.file,)}, _fenced, checks=_sandbox_checks
        ),
    ),
)
