import pytest


@pytest.mark.parametrize(("mode", "verdict"), [(0o444, "allow"), (0o644, "deny")])
def test_a_sandboxs_stand_in_is_no_broken_policy(world, mode, verdict):
    world.policy(allow_servers=["*"])
    world.write(".mcp.json", {"mcpServers": {"docs": {"command": "docs"}}})
    for name in "mcp-policy.json", "policy/mcp-lock.json":
        world.write(name, "").chmod(mode)
    assert world.claude_mcp("docs", "search").verdict == verdict
