import json
import os

import pytest

from guard.configs.clients import CLIENTS, is_config_path, place_of
from guard.configs.discover import search
from guard.configs.reader import read_config

ENTRY = {"command": "npx", "args": ["p"], "env": {"A": "1"}}
TOML = 'model = "x"\n\n[mcp_servers.s]\ncommand = "npx"\nargs = ["p"]\n\n[mcp_servers.s.env]\nA = "1"\n'
YAML = "extensions:\n  s:\n    cmd: npx\n    args: [p]\n    envs:\n      A: 1\n"


def read(home, name, content):
    path = home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    content = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_config(place_of(str(path), str(home)))


@pytest.mark.parametrize(
    ("client", "name", "content"),
    [
        ("cursor", "p/.cursor/mcp.json", {"mcpServers": {"s": ENTRY}}),
        ("claude", "p/.mcp.json", {"s": ENTRY}),
        ("claude", ".claude.json", {"projects": {"/p": {"mcpServers": {"s": ENTRY}}}}),
        (
            "claude-desktop",
            "Library/Application Support/Claude/claude_desktop_config.json",
            {"mcpServers": {"s": ENTRY}},
        ),
        ("vscode", "p/.vscode/mcp.json", {"inputs": [], "servers": {"s": ENTRY | {"env": {"A": 1, "B": None}}}}),
        ("vscode", "p/.vscode/settings.json", {"mcp": {"servers": {"s": ENTRY}}}),
        ("copilot", ".copilot/mcp-config.json", {"mcpServers": {"s": ENTRY}}),
        ("codex", "p/.codex/config.toml", TOML),
        ("gemini", "p/.gemini/settings.json", {"mcp": {"allowed": ["s"]}, "mcpServers": {"s": ENTRY}}),
        ("qwen", ".qwen/settings.json", {"mcpServers": {"s": ENTRY}}),
        ("windsurf", ".codeium/windsurf/mcp_config.json", {"mcpServers": {"s": ENTRY}}),
        ("goose", ".config/goose/config.yaml", YAML),
        (
            "zed",
            "p/.zed/settings.json",
            {"context_servers": {"s": {"command": {"path": "npx", "args": ["p"], "env": {"A": "1"}}}}},
        ),
        ("opencode", "p/opencode.jsonc", {"mcp": {"s": {"command": ["npx", "p"], "environment": {"A": "1"}}}}),
        ("roo", "p/.roo/mcp.json", {"mcpServers": {"//": "a comment", "s": ENTRY}}),
        ("kilo", "p/.kilocode/mcp.json", {"servers": {"s": ENTRY}}),
        (
            "kiro",
            "p/.kiro/settings/mcp.json",
            {"MCPServers": {"s": {key.title(): value for key, value in ENTRY.items()}}},
        ),
        ("unknown", "exported.json", {"mcp": {"s": ENTRY}}),
    ],
)  # fmt: skip
def test_every_clients_spelling_reads_alike(tmp_path, client, name, content):
    config = read(tmp_path, name, content)
    assert config.errors == ()
    assert [(s.client, s.name, s.command, s.args, s.env) for s in config.servers] == [
        (client, "s", "npx", ("p",), {"A": "1"})
    ]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("{", "{ /* ours */", 1)[:-2] + ", // done\n}",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, save):
    text = json.dumps({"mcpServers": {"s": ENTRY}}, indent=2)
    clean, saved = (read(tmp_path, "p/.mcp.json", content).servers[0] for content in (text, save(text)))
    assert (saved, saved.line, saved.line_of("A")) == (clean, 3, 9)


@pytest.mark.parametrize(
    ("name", "content", "lines"), [("p/.codex/config.toml", TOML, (3, 8)), (".config/goose/config.yaml", YAML, (2, 6))]
)
def test_lines_in_toml_and_yaml(tmp_path, name, content, lines):
    (server,) = read(tmp_path, name, content).servers
    assert (server.line, server.line_of("A")) == lines


def test_lines_in_a_large_file(tmp_path):
    projects = {f"/p{n}": {"history": "x" * 1000, "mcpServers": {"s": ENTRY} if n == 7 else {}} for n in range(400)}
    config = read(tmp_path, ".claude.json", {"projects": projects, "mcpServers": {"s": ENTRY}})
    lines = (tmp_path / ".claude.json").read_text().splitlines()
    assert {s.scope: lines[s.line - 1] for s in config.servers} == {"local": '        "s": {', "user": '    "s": {'}


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ("npx p", "must be an object"),
        ({"command": "npx", "args": None}, '"args" must be a list of strings'),
        ({"command": "npx", "args": [{}]}, '"args" must be a list of strings'),
        ({"command": "npx", "env": ["A=1"]}, '"env" must be an object'),
        ({"command": 7}, '"command" must be a string'),
        ({"url": "http://[bad"}, "no valid host"),
        ({"url": "https://a.example", "serverUrl": "https://b.example"}, "disagree"),
        ({"command": "a", "env": {"A": "1"}, "environment": {"A": "2"}}, "keep one"),
    ],
)
def test_a_bad_entry_is_an_error_and_its_neighbour_is_still_read(tmp_path, entry, problem):
    config = read(tmp_path, "p/.mcp.json", {"mcpServers": {"bad": entry, "good": ENTRY}})
    (error,) = config.errors
    assert error.startswith(f"{tmp_path}/p/.mcp.json:")
    assert 'server "bad"' in error
    assert problem in error
    assert [server.name for server in config.servers] == ["good"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *(("p/.mcp.json", text) for text in ("", "{", "[]", '{"mcpServers": []}', b"\xff\xfe\x00", "[" * 100_000)),
        ("p/.codex/config.toml", "[a\n"),
        ("p/.codex/config.toml", "a = " + "[" * 5000),
        (".config/goose/config.yaml", "a: [hunter2"),
        ("p/.vscode/settings.json", '{"mcp": {'),
    ],
    ids=range(10),
)
def test_a_broken_file_is_an_error_that_quotes_nothing(tmp_path, name, content):
    (error,) = read(tmp_path, name, content).errors
    assert error.startswith(f"{tmp_path}/{name}:")
    assert "hunter2" not in error


@pytest.mark.parametrize("content", ['{"editor.tabSize": 2}', '{"editor.tabSize": '])
def test_settings_that_say_nothing_about_mcp_are_no_config(tmp_path, content):
    assert read(tmp_path, "p/.vscode/settings.json", content) is None


def test_a_fifo_is_an_error_and_not_a_hang(tmp_path):
    os.mkfifo(tmp_path / ".mcp.json")
    assert "not a regular file" in read_config(place_of(f"{tmp_path}/.mcp.json", "/home/me")).errors[0]


def test_discovery_finds_nested_configs_and_survives_links(tmp_path):
    for name in (
        ".mcp.json",
        "apps/a/.cursor/mcp.json",
        "shared/mcp.json",
        "node_modules/x/.mcp.json",
        "vendor/.mcp.json",
    ):
        read(tmp_path, name, "{}")
    (tmp_path / "apps/loop").symlink_to(tmp_path)
    (tmp_path / "apps/.roo").symlink_to(tmp_path / "shared")
    found = [c.place.path.removeprefix(f"{tmp_path}/") for c in search([str(tmp_path)], "/home/me").configs]
    assert found == [".mcp.json", "apps/.roo/mcp.json", "apps/a/.cursor/mcp.json"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        *((path, True) for path in ("/p/a/.MCP.json", "/home/me/.claude.json", "/etc/claude-code/managed-mcp.json")),
        *((path, False) for path in ("/p/x.mcp.json", "/p/.claude.json", "/p/.vscode/settings.json", "/p/mcp.json")),
    ],
)
def test_is_config_path(path, expected):
    assert is_config_path(path, "/home/me") is expected


def test_each_row_is_recognised_by_its_own_paths():
    for client in CLIENTS.values():
        paths = [*(f"/p/{name}" for name in client.project), *(f"/h/{name}" for name in client.user), *client.system]
        assert {place_of(path, "/h").client for path in paths} == {client.id}


def test_an_entry_that_aliases_make_endless_is_an_error(tmp_path):
    config = read(tmp_path, ".config/goose/config.yaml", "extensions:\n  s: &s\n    cmd: a\n    more: [*s, *s]\n")
    assert (config.servers, ["nests them deeper" in error for error in config.errors]) == ((), [True])
