"""Copilot CLI and VS Code, which run the hooks in Claude Code's settings with its events but their own tools."""

from dataclasses import replace

from guard.agents import claude, tools
from guard.agents.event import Event, Origin, Reply, Result, malformed
from guard.agents.tools import Input, Tool
from guard.model import Action, Caller, Shell

reply = claude.reply

_PATH_KEYS = ("path", "filePath", "file_path")


def _edited(given: Input) -> tuple[Action, ...]:
    """Under the name `Edit`, some models send a patch instead of a path."""
    if isinstance(given.value, dict) and given.optional(*_PATH_KEYS) is not None:
        return (tools.written(given.path(*_PATH_KEYS), given),)
    return tools.patched(given)


def _replaced(given: Input) -> tuple[Action, ...]:
    if not (edits := given.each("replacements")):
        raise malformed("replacements", "is not a list of edits")
    return tuple(tools.written(edit.path("filePath"), edit) for edit in edits)


def _typed(given: Input) -> tuple[Action, ...]:
    """Keys sent to a running shell."""
    return (Shell((given.optional("input", "command") or "").replace("{enter}", "\n"), given.cwd),)


def _task(given: Input) -> tuple[Action, ...]:
    task = given.value.get("task") if isinstance(given.value, dict) else None
    arguments = task.get("args") if isinstance(task, dict) else None
    words = [replace(given, value=task).text("command"), *map(str, arguments if isinstance(arguments, list) else ())]
    return (Shell(" ".join(words), given.cwd),)


_NAMES = {
    "Bash bash run_in_terminal": tools.shell(),
    "write_bash send_to_terminal": Tool("shell", _typed),
    "create_and_run_task": Tool("shell", _task),
    "Read view read_file": tools.reader(*_PATH_KEYS),
    "Grep grep rg": tools.searcher("path"),
    "grep_search": tools.searcher(glob="includePattern"),
    "Write create create_file": tools.writer(*_PATH_KEYS),
    "replace_string_in_file insert_edit_into_file edit_notebook_file": tools.writer(*_PATH_KEYS),
    "web_fetch": tools.fetcher("url"),
    "web_search": tools.web_searcher("query"),
    "Edit edit apply_patch": Tool("write", _edited),
    "multi_replace_string_in_file": Tool("write", _replaced),
}
TOOLS = claude.TOOLS | {name: tool for names, tool in _NAMES.items() for name in names.split()}


def recognises(fields: dict[str, object]) -> bool:
    return claude.recognises(fields) and "timestamp" in fields and "permission_mode" not in fields


def read(fields: dict[str, object], origin: Origin) -> Event:
    payload = claude.ClaudePayload.of(fields)
    agent = "vscode" if "tool_use_id" in fields or "transcript_path" in fields else "copilot"
    tool = _tool(payload.required_tool(), agent) if claude.uses_tool(payload) else None
    text = Input(fields.get("tool_result"), "", "").content("text_result_for_llm")
    result = Result(payload.tool_response, replaceable=False) if text is None else Result(text, replaceable=True)
    return claude.event_of(payload, origin, Caller(agent, origin.env, masks=agent == "copilot"), tool, result)


def reply_to_result(event: Event, replacement: object, note: str) -> Reply:
    if replacement is None:
        return claude.reply_to_result(event, None, note)
    return Reply({"modifiedResult": {"resultType": "success", "textResultForLlm": replacement}})


def _tool(name: str, client: str) -> Tool | None:
    for prefix, joiner in ("mcp__", "__"), ("mcp_", "_"):
        if name.startswith(prefix):
            return tools.mcp(None, name.removeprefix(prefix), client, joiner=joiner)
    if "-" in name:  # none of Copilot's own tools has a hyphen
        return tools.mcp(None, name, client, joiner="-")
    return TOOLS.get(name)
