import os

import pytest

from guard.agents.client import Grant
from guard.configs.trust import read_trust


def stores(world, **environ):
    found, errors = read_trust(str(world.home), environ)
    assert errors == []
    return {store.client: store for store in found}


def test_each_clients_store_is_read(world):
    folder = str(world.project)
    claude = {"hasTrustDialogAccepted": True, "enabledMcpjsonServers": ["a", "b"], "disabledMcpjsonServers": ["b"]}
    world.write("../.claude.json", {"projects": {folder: claude, "/visited": {"hasTrustDialogAccepted": False}}})
    world.write(".claude/settings.local.json", {"enabledMcpjsonServers": ["c"]})
    world.write("../.cursor/projects/slug/.workspace-trusted", {"workspacePath": folder})
    world.write("../.cursor/projects/slug/mcp-approvals.json", ["my-db-0123456789abcdef"])
    os.mkfifo(world.home / ".cursor/projects/slug/mcp-auth.json")  # opening it would be reported as an error
    world.write("../codex/config.toml", f'[projects."{folder}"]\ntrust_level = "untrusted"\n')
    world.write("../.gemini/trustedFolders.json", {f"{folder}/app": "TRUST_PARENT"})
    world.write("../.qwen/trustedFolders.json", {folder: "TRUST_FOLDER"})
    world.write("../.qwen/mcpApprovals.json", {folder: {"a": {"status": "approved"}, "b": {"status": "rejected"}}})
    world.write("../.copilot/config.json", {"trustedFolders": [folder]})
    assert {client: store.grants for client, store in stores(world, CODEX_HOME=f"{world.home}/codex").items()} == {
        "claude": (Grant(folder, True, ("a", "c")),),
        "cursor": (Grant(folder, True, ("my-db",)),),
        "codex": (Grant(folder, False),),
        "gemini": (Grant(folder, True),),
        "qwen": (Grant(folder, True, ("a",)),),
        "copilot": (Grant(folder, True),),
    }


def test_the_nearest_entry_decides(world):
    world.write("../.gemini/trustedFolders.json", {"/src": "TRUST_FOLDER", "/src/foreign": "DO_NOT_TRUST"})
    folders = "/src/a", "/src/foreign/a", "/src-other"
    assert [stores(world)["gemini"].trusts(folder) for folder in folders] == [True, False, False]


def test_claude_codes_trust_stops_at_a_repository(world):
    world.write("../.claude.json", {"projects": {str(world.home): {"hasTrustDialogAccepted": True}}})
    assert [stores(world)["claude"].trusts(str(world.home / name)) for name in ("notes", "project")] == [True, False]


@pytest.mark.parametrize(("enabled", "expected"), [(None, {"qwen"}), (False, {"gemini", "qwen"}), (True, set())])
def test_with_folder_trust_off_every_folder_is_trusted(world, enabled, expected):
    for client in "gemini", "qwen":
        world.write(f"../.{client}/settings.json", {"security": {"folderTrust": {"enabled": enabled}}})
    assert {client for client, store in stores(world).items() if store.trusts("/any")} == expected
