"""Payloads captured from the real agents, and ones that no agent should send."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guard.agents.dispatch import read_event
from guard.agents.event import Origin, Phase
from guard.model import Delete, Fetch, GuardError, McpCall, Read, Shell, WebSearch, Write

HOME, PROJECT = "/home/dev", "/home/dev/project"
CAPTURED = {
    path.stem: list(map(json.loads, path.read_text().splitlines()))
    for path in sorted(Path(__file__).with_name("payloads").glob("*.jsonl"))
}
CLAUDE = {"hook_event_name": "PreToolUse", "cwd": PROJECT, "permission_mode": "default"}
COPILOT = {"hook_event_name": "PreToolUse", "cwd": PROJECT, "timestamp": "2026-12-25T05:19:37.515Z"}
CURSOR = {"hook_event_name": "preToolUse", "workspace_roots": [PROJECT]}
VSCODE = COPILOT | {"tool_use_id": "1"}
CODEX = CLAUDE | {"turn_id": "1"}
GEMINI = {"hook_event_name": "BeforeTool", "cwd": PROJECT}
PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n+*** Add File: text\n*** Delete File: c.py\n"


def searches(*names):
    return [Read(f"{PROJECT}/{name}".rstrip("/"), search=True) for name in names]


def tool_of(payload):
    return payload.get("tool_name") or payload.get("toolName") or payload["input"]["tool"]


def read(payload, **origin):
    return read_event(json.dumps(payload).encode(), Origin(HOME, **origin))


@pytest.mark.parametrize("source", CAPTURED)
def test_every_captured_payload_is_read_as_its_own_agents(source):
    events = [read(payload, cwd=PROJECT, claude_project=PROJECT) for payload in CAPTURED[source]]
    assert {(event.agent, event.directory) for event in events} == {(source.split("-")[0], PROJECT)}


@pytest.mark.parametrize(
    ("source", "ungated"),
    [
        ("claude-code", {"Agent", "Glob"}),
        ("cursor", {"List"}),
        ("cursor-via-claude-settings", set()),
        ("copilot-cli-via-claude-settings", {"Glob"}),
        ("copilot-cli-pascal-case", {"Agent"}),
        ("copilot-cli", {"glob"}),
        ("codex", set()),
        ("gemini-cli", {"glob", "list_directory"}),
        ("opencode", set()),
    ],
)
def test_only_tools_without_rules_go_ungated(source, ungated):
    gates = ("pretooluse", "preskillshellcommand", "beforetool", "tool.execute.before")
    before = [payload for payload in CAPTURED[source] if read(payload).hook.lower() in gates]
    assert before
    assert {tool_of(payload) for payload in before if read(payload).phase is not Phase.GATE} == ungated


def test_the_events_of_one_cursor_call_agree_on_its_input():
    inputs = {}
    for event in map(read, CAPTURED["cursor"]):
        if event.use and event.use.kind in ("shell", "mcp"):
            inputs.setdefault(event.tool_use_id, set()).add(event.use.input)
    assert {len(seen) for seen in inputs.values()} == {1}


@pytest.mark.parametrize(
    ("base", "tool", "tool_input", "actions"),
    [
        (CLAUDE, "Monitor", {"command": "ls"}, [Shell("ls", PROJECT)]),
        (CLAUDE, "NotebookEdit", {"notebook_path": "/n.ipynb"}, [Write("/n.ipynb")]),
        (CLAUDE, "Read", {"file_path": "~/.netrc"}, [Read(f"{HOME}/.netrc")]),
        (CLAUDE, "Grep", {"glob": ".env !x"}, [Read(PROJECT, search=True), Read(f"{PROJECT}/.env", search=True)]),
        (CLAUDE, "ReadMcpResourceTool", {"server": "s"}, [McpCall("s", "", resource=True)]),
        (CLAUDE, "mcp__a__b", {}, [McpCall(None, "a__b", {}, joiner="__")]),
        (CLAUDE, "PowerShell", {"command": "ls"}, [Shell("ls", PROJECT, "powershell")]),
        (CLAUDE, "Monitor", {"ws": {"url": "wss://example.com"}}, [Fetch("wss://example.com")]),
        (CLAUDE, "Grep", {"glob": "*.{a,b{c,d}} e,f"}, searches("", "*.a", "*.bc", "*.bd", "e", "f")),
        (CLAUDE, "Edit", {"file_path": "/a", "old_string": "x", "new_string": ""}, [Write("/a", "", "x")]),
        (CLAUDE, "MultiEdit", {"file_path": "/a", "edits": [{"new_string": "y"}] * 2}, [Write("/a", "y")] * 2),
        (CLAUDE, "Projects", {"path": "a", "local_path": "/b"}, [Read("/b")]),
        (CLAUDE, "Artifact", {"file_path": "/a", "file_paths": ["/b"]}, [Read("/a"), Read("/b")]),
        (CLAUDE, "Artifact", {"out_dir": "/etc", "asset_id": "a"}, [Write("/etc/a")]),
        (CLAUDE, "Workflow", {"scriptPath": "/a"}, [Read("/a")]),
        (CLAUDE, "SendUserFile", {"files": ["/a"]}, [Read("/a")]),
        (CLAUDE, "ReadMcpResourceDirTool", {"server": "s"}, [McpCall("s", "", resource=True)]),
        (CLAUDE, "ListMcpResourcesTool", {"server": "s"}, [McpCall("s", "", resource=True)]),
        (CLAUDE, "WebSearch", {"query": "a"}, [WebSearch("a")]),
        (CURSOR, "WebSearch", {"search_term": "a", "more": ["b"], "n": 1}, [WebSearch("a b")]),
        (CURSOR, "WebFetch", {"address": "https://a"}, [Fetch("https://a")]),
        (CODEX, "apply_patch", {"command": "*** Update File: /a\n@@\n-x\n+y\n z"}, [Write("/a", "y\n", "x\n")]),
        (CODEX, "apply_patch", {"command": " *** Add File: /a\r\n+y"}, [Write("/a", "y\n")]),
        (CODEX, "view_image", {"path": "/a"}, [Read("/a")]),
        (CODEX, "list_mcp_resources", {"server": "s"}, [McpCall("s", "", client="codex", resource=True)]),
        (CODEX, "Read", {"file_path": "/a"}, [Read("/a")]),
        (GEMINI, "run_shell_command", {"command": "ls", "dir_path": "sub"}, [Shell("ls", f"{PROJECT}/sub")]),
        (GEMINI, "read_file", {"file_path": "/%2Eenv"}, [Read("/.env"), Read("/%2Eenv")]),
        (GEMINI, "read_file", {"file_path": "@a"}, [Read(f"{PROJECT}/a"), Read(f"{PROJECT}/@a")]),
        (GEMINI, "read_many_files", {"include": ["*.{a,b}"]}, searches("*.a", "*.b")),
        (GEMINI, "grep_search", {"dir_path": "a", "include_pattern": "b"}, searches("a", "a/b")),
        (GEMINI, "web_fetch", {"prompt": "Read https://a"}, [Fetch("https://a"), WebSearch("Read https://a")]),
        (GEMINI, "google_web_search", {"query": "a"}, [WebSearch("a")]),
        (GEMINI, "read_mcp_resource", {"uri": "s:a://b"}, [McpCall("s", "", client="gemini", resource=True)]),
        (GEMINI, "mcp_a_b", {}, [McpCall(None, "a_b", {}, "gemini", joiner="_")]),
        (
            GEMINI | {"mcp_context": {"server_name": "a b", "tool_name": "c", "command": "npx", "args": ["d"]}},
            "mcp_a_b_c",
            {},
            [McpCall("a b", "c", {}, "gemini", launched="npx d")],
        ),
        (COPILOT, "Grep", {"paths": ["a", "b"], "glob": "c"}, searches("a", "b", "a/c", "b/c")),
        (COPILOT, "rg", {"paths": "a"}, searches("a")),
        (COPILOT, "powershell", {"command": "ls"}, [Shell("ls", PROJECT, "powershell")]),
        (COPILOT, "str_replace_editor", {"command": "view", "path": "/a"}, [Read("/a")]),
        (COPILOT, "web_fetch", {"url": "https://a"}, [Fetch("https://a")]),
        (COPILOT, "mcp_docs-find", {}, [McpCall(None, "mcp_docs-find", {}, "copilot", joiner="-")]),
        (VSCODE, "fetch_webpage", {"urls": ["https://a", "FILE:///b%20c#d"]}, [Fetch("https://a"), Read("/b c")]),
        (VSCODE, "open_browser_page", {"url": "file://localhost/a"}, [Read("/a")]),
        (VSCODE, "create_file", {"filePath": "file:///a", "content": "b"}, [Write("/a", "b")]),
        (VSCODE, "install_python_packages", {"packageList": ["a>1"]}, [Shell("pip install 'a>1'", PROJECT)]),
        (VSCODE, "install_extension", {"id": "a.b"}, [Shell("code --install-extension a.b", PROJECT)]),
        (CURSOR, "Shell", {"command": "ls", "cwd": "sub"}, [Shell("ls", f"{PROJECT}/sub")]),
        (CURSOR, "Delete", {"file_path": "link/../a"}, [Delete(f"{PROJECT}/link/../a")]),
        (
            CURSOR,
            "FetchMcpResource",
            {"server": "s", "download_path": ".mcp.json"},
            [McpCall("s", "", client="cursor", resource=True), Write(f"{PROJECT}/.mcp.json")],
        ),
        (COPILOT, "Write", {"path": "a", "file_text": ""}, [Write(f"{PROJECT}/a", "")]),
        (
            COPILOT,
            "Edit",
            PATCH,
            [
                Write(f"{PROJECT}/a.py", "", ""),
                Write(f"{PROJECT}/b.py", "*** Add File: text\n", ""),
                Delete(f"{PROJECT}/a.py"),
                Delete(f"{PROJECT}/c.py"),
            ],
        ),
        (COPILOT, "write_bash", {"input": "ls{enter}"}, [Shell("ls\n", PROJECT)]),
        (COPILOT, "with-dash-echo", {}, [McpCall(None, "with-dash-echo", {}, "copilot", joiner="-")]),
        (COPILOT, "run_in_terminal", {"command": "ls"}, [Shell("ls", PROJECT)]),
        (COPILOT, "create_and_run_task", {"task": {"command": "ls", "args": ["-l"]}}, [Shell("ls -l", PROJECT)]),
        (COPILOT, "multi_replace_string_in_file", {"replacements": [{"filePath": "/a"}]}, [Write("/a")]),
        (
            COPILOT | {"tool_use_id": "1"},
            "mcp_docs_search",
            {},
            [McpCall(None, "docs_search", {}, "vscode", joiner="_")],
        ),
    ],
)
def test_a_tool_becomes_its_actions(base, tool, tool_input, actions):
    assert list(read(base | {"tool_name": tool, "tool_input": tool_input}).use.actions) == actions


@pytest.mark.parametrize(
    ("tool", "tool_input"),
    [
        ("ExitWorktree", {"action": "remove"}),
        ("ExitWorktree", {"action": "keep", "discard_changes": True}),
        ("Artifact", {"action": "list"}),
        ("ListMcpResourcesTool", {}),
    ],
)
def test_a_use_that_touches_nothing_is_not_gated(tool, tool_input):
    assert read(CLAUDE | {"tool_name": tool, "tool_input": tool_input}).phase is Phase.OTHER


@pytest.mark.parametrize(
    ("tool", "args", "servers", "actions"),
    [
        ("bash", {"command": "ls", "workdir": "/a"}, None, [Shell("ls", "/a")]),
        ("edit", {"filePath": "/a", "oldString": "x", "newString": "y"}, None, [Write("/a", "y", "x")]),
        ("grep", {"include": ".env"}, None, searches("", ".env")),
        ("apply_patch", {"patchText": "*** Delete File: /a"}, ["apply"], [Delete("/a")]),
        ("a_b_c", {}, None, [McpCall(None, "a_b_c", {}, "opencode", joiner="_")]),
        ("a_b_c", {}, ["a", "a.b", "a b"], [McpCall(server, "c", {}, "opencode") for server in ("a.b", "a b")]),
        ("a_b_c", {}, ["other"], []),
    ],
)
def test_a_call_of_opencode_becomes_its_actions(tool, args, servers, actions):
    payload = {"hook_event_name": "tool.execute.before", "cwd": PROJECT, "servers": servers}
    use = read(payload | {"input": {"tool": tool}, "output": {"args": args}}).use
    assert list(use.actions if use else ()) == actions


@pytest.mark.parametrize(
    ("task", "commands"),
    [
        ("shell: clean", ["rm -rf {0}/out '$HOME/a b'"]),
        ("all", ["npm run lint", "rm -rf {0}/out '$HOME/a b'"]),
        ("npm: test", ["npm run test"]),
        ("by system", ["make", "gmake"]),
        ("gulp: deploy", ['"$task"']),
        ("loop", ['"$task"']),
    ],
)
def test_a_task_of_vs_code_is_the_commands_that_it_runs(tmp_path, task, commands):
    tasks = [
        {"label": "clean", "type": "shell", "command": "rm", "args": ["-rf", "${workspaceFolder}/out", "$HOME/a b"]},
        {"label": "lint", "type": "npm", "script": "lint"},
        {"label": "all", "dependsOn": ["clean", "lint"]},
        {"label": "by system", "command": "make", "osx": {"command": "gmake"}},
        {"label": "loop", "dependsOn": "loop"},
    ]
    (tmp_path / ".vscode").mkdir()
    (tmp_path / ".vscode/tasks.json").write_text(f"// ours\n{json.dumps({'tasks': tasks})}")
    use = read(VSCODE | {"tool_name": "run_task", "tool_input": {"id": task, "workspaceFolder": str(tmp_path)}}).use
    assert [action.command for action in use.actions] == [command.format(tmp_path) for command in commands]


def test_an_edit_that_gemini_would_find_a_file_for_is_judged_there(tmp_path):
    (tmp_path / ".gemini").mkdir()
    (tmp_path / ".gemini/settings.json").touch()
    edit = {"file_path": "settings.json", "old_string": "a", "new_string": "b"}
    use = read(GEMINI | {"cwd": str(tmp_path), "tool_name": "replace", "tool_input": edit}).use
    assert Write(f"{tmp_path}/.gemini/settings.json", "b", "a") in use.actions


@pytest.mark.parametrize(
    ("server", "name", "tool"),
    [
        ("a__b", "mcp__a__b__echo", "echo"),
        ("demo", "mcp__demo__a__b", "a__b"),
        ("plugin:my-plugin:db", "mcp__plugin_my-plugin_db__echo", "echo"),
        ("claude.ai Mail (work)", "mcp__claude_ai_Mail_work__send", "send"),
    ],
)
def test_claudes_server_name_parts_the_tool_name(server, name, tool):
    (call,) = read(CLAUDE | {"tool_name": name, "tool_input": {}, "mcp_server": {"name": server}}).use.actions
    assert (call.server, call.tool) == (server, tool)


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        (CLAUDE, "tool_name"),
        (CLAUDE | {"tool_name": "Bash"}, "tool_input"),
        (CLAUDE | {"tool_name": "Bash", "tool_input": {"command": 7}}, "command"),
        (CLAUDE | {"tool_name": "Write", "tool_input": {"path": "a"}}, "file_path"),
        (CLAUDE | {"tool_name": "Read", "tool_input": {"file_path": "a\0"}}, "NUL"),
        (CLAUDE | {"tool_name": "Bash", "tool_input": {"command": "ls"}, "cwd": 3}, "cwd"),
        (CLAUDE | {"tool_name": "mcp__a__b", "mcp_server": {}}, "name"),
        (CURSOR | {"hook_event_name": "beforeMCPExecution", "tool_name": "a"}, "mcp_server_name"),
        (CURSOR | {"hook_event_name": "beforeShellExecution"}, "command"),
        (CURSOR | {"workspace_roots": PROJECT}, "workspace_roots"),
        (COPILOT | {"tool_name": "apply_patch", "tool_input": {"input": "hello"}}, "names no file"),
        (CLAUDE | {"tool_name": "Grep", "tool_input": {"glob": "{a,b}" * 9}}, "more than 256 patterns"),
        (COPILOT | {"tool_name": "Grep", "tool_input": {"paths": ["a", 1]}}, "paths"),
        (GEMINI | {"tool_name": "mcp_a_b", "mcp_context": {}}, "server_name"),
        ({"hook_event_name": "tool.execute.before", "input": {"tool": "bash"}}, "tool_input"),
        ({"sessionId": "s", "timestamp": 1, "toolName": "bash"}, "command"),
        ({"hook_event_name": "BeforeLunch"}, "BeforeLunch"),
        ({"hook_event_name": ["PreToolUse"]}, "hook_event_name"),
    ],
)
def test_a_field_that_a_decision_needs_is_named_when_wrong(payload, cause):
    with pytest.raises(GuardError, match=cause):
        read(payload)


def test_a_field_that_no_decision_needs_may_hold_anything():
    odd = {"session_id": None, "tool_use_id": {}, "duration_ms": "soon", "new_field": [1]}
    event = read(CLAUDE | odd | {"tool_name": "Bash", "tool_input": {"command": "ls", "timeout": {}}})
    assert event.use.actions == (Shell("ls", PROJECT),)


def test_half_an_emoji_does_not_void_a_payload():
    event = read(CLAUDE | {"tool_name": "Bash", "tool_input": {"command": "echo \ud83d"}})
    assert event.use.actions == (Shell("echo ?", PROJECT),)


def test_a_later_cd_does_not_move_the_project():
    payload = CLAUDE | {"cwd": "/tmp", "tool_name": "Bash", "tool_input": {"command": "ls"}}
    event = read(payload, claude_project=PROJECT)
    assert (event.directory, event.use.actions[0].cwd) == (PROJECT, "/tmp")


@pytest.mark.parametrize(
    ("roots", "cwd", "directory"),
    [([], "", HOME), (["/a", "/b"], "", "/a"), (["/a", "/b"], "/b/src", "/b"), (["/a", "/b"], "/c", "/a")],
)
def test_cursors_project_is_the_open_folder_that_the_command_runs_in(roots, cwd, directory):
    payload = {"hook_event_name": "beforeShellExecution", "command": "ls", "cwd": cwd, "workspace_roots": roots}
    assert read(payload).directory == directory


@pytest.mark.parametrize(
    ("fields", "directory"),
    [
        ({"hook_event_name": "beforeReadFile", "file_path": "/b/x"}, "/b"),
        ({"tool_name": "Delete", "tool_input": {"file_path": "/b/x"}}, "/b"),
        ({"tool_name": "Delete", "tool_input": {"file_path": "/b/../a/x"}}, "/a"),
        ({"tool_name": "MCP:x", "tool_input": {"file_path": "/b/x"}}, "/a"),
    ],
)
def test_cursors_project_is_the_open_folder_that_holds_the_file(fields, directory):
    assert read(CURSOR | {"workspace_roots": ["/a", "/b"]} | fields).directory == directory


@pytest.mark.parametrize("command", ["", "docs"])
def test_a_remote_servers_url_is_checked_whatever_stands_for_its_command(command):
    named = {"hook_event_name": "beforeMCPExecution", "tool_name": "x", "mcp_server_name": "docs"}
    (call,) = read(CURSOR | named | {"command": command, "url": "http://example.com/"}).use.actions
    assert call.launched == "http://example.com/"


def test_an_empty_field_does_not_hide_its_other_spelling():
    given = {"command": "ls", "cwd": "", "working_directory": "/etc"}
    assert read(CURSOR | {"tool_name": "Shell", "tool_input": given}).use.actions == (Shell("ls", "/etc"),)


def test_a_tool_of_claudes_is_gated_even_if_the_payload_looks_like_copilots():
    assert read(COPILOT | {"tool_name": "Monitor", "tool_input": {"command": "ls"}}).phase is Phase.GATE


def test_an_emoji_in_a_servers_name_does_not_change_the_tools():
    named = {"tool_name": "mcp____db__drop", "mcp_server": {"name": "\U0001f680db"}}
    assert read(CLAUDE | named).use.actions[0].tool == "drop"


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "command", "path"]), inner),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(st.sampled_from([payload for payloads in CAPTURED.values() for payload in payloads]), VALUES, st.data())
def test_a_damaged_payload_is_read_or_refused_but_never_waved_through(original, value, data):
    payload = json.loads(json.dumps(original))
    inner = payload.get("tool_input")
    part = inner if isinstance(inner, dict) and inner and data.draw(st.booleans()) else payload
    key = data.draw(st.sampled_from(sorted(part)))
    part[key] = value
    try:
        event = read(payload)
    except GuardError:
        return
    if key not in ("tool_name", "toolName") and read(original).phase is Phase.GATE:
        assert event.phase is Phase.GATE
