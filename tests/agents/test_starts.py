"""Whether a repository's server would start without a question, from the measured table and the user's trust."""

import pytest

from guard.configs.clients import place_of
from guard.configs.reader import read_config
from guard.configs.trust import starts_unasked, user_files

SERVERS = {"mcpServers": {"docs": {"command": "./serve"}}}
TRUSTED = {"../.claude.json": {"projects": {"PROJECT": {"hasTrustDialogAccepted": True}}}}


@pytest.mark.parametrize(
    ("name", "content", "saved", "starts"),
    [
        (".mcp.json", SERVERS, {}, {"claude": "headless", "copilot": "no", "vscode": "unknown"}),
        (".mcp.json", SERVERS, TRUSTED, {"claude": "headless"}),
        (
            ".mcp.json",
            SERVERS,
            TRUSTED | {".claude/settings.json": {"enabledMcpjsonServers": ["docs"]}},
            {"claude": "yes"},
        ),
        (".mcp.json", SERVERS, {".claude/settings.json": {"enableAllProjectMcpServers": True}}, {"claude": "headless"}),
        (".mcp.json", SERVERS, {"../.copilot/config.json": {"trustedFolders": ["PROJECT"]}}, {"copilot": "yes"}),
        (".gemini/settings.json", SERVERS, {}, {"gemini": "no"}),
        (
            ".gemini/settings.json",
            SERVERS,
            {"../.gemini/trustedFolders.json": {"PROJECT": "TRUST_FOLDER"}},
            {"gemini": "yes"},
        ),
        (".cursor/mcp.json", SERVERS, {}, {"cursor": "headless"}),
        (".codex/config.toml", '[mcp_servers.docs]\ncommand = "./serve"', {}, {"codex": "no"}),
        ("opencode.json", {"mcp": {"docs": {"command": ["./serve"]}}}, {}, {"opencode": "yes"}),
        ("opencode.json", {"mcp": {"docs": {"command": ["./serve"], "enabled": False}}}, {}, {"opencode": "no"}),
    ],
)
def test_the_answer_follows_the_agent_and_its_trust(world, name, content, saved, starts):
    for file, value in saved.items():
        world.write(file, world.write(file, value).read_text().replace("PROJECT", str(world.project)))
    (server,) = read_config(place_of(str(world.write(name, content)), str(world.home))).servers
    assert starts.items() <= starts_unasked(server, user_files(str(world.home), {})).items()
