"""Verdicts on MCP calls, from files on disk."""

import pytest

from guard.engine.decide import decide
from guard.engine.mcp import trace
from guard.engine.naming import identify
from guard.model import McpCall
from guard.project.locate import find_project
from guard.project.snapshot import load_snapshot

TEAM = {
    "allow_servers": ["github", "docs"],
    "ask_tools": ["github:create_pull_request"],
    "deny_tools": ["delete_repository"],
}
LIMITED = {"allow_servers": ["github", "docs"], "allow_tools": ["github:get_*", "github:delete_label"]}
PACKAGE = "@acme/github-mcp@1.4.2"
BOUND = {"name": "github", "match": f"npx:{PACKAGE}"}
USER_POLICY = "../.config/guard/mcp-policy.json"


def snapshot(world):
    return load_snapshot(find_project(str(world.project), str(world.home)))


def judge(world, server, tool, **fields):
    decision = decide(McpCall(server, tool, **{"client": "cursor"} | fields), snapshot(world))
    return " ".join([str(decision.verdict), *decision.rules[:1]])


def configure(world, package=PACKAGE, **more):
    server = {"command": "npx", "args": ["-y", package]} | more
    world.write(".cursor/mcp.json", {"mcpServers": {"github": server}})


def pin(world, **tools):
    servers = {
        name: {"fingerprint": f"npx:{PACKAGE}", "tools": {tool: {"sha256": "0"} for tool in names}}
        for name, names in tools.items()
    }
    world.write("policy/mcp-lock.json", {"version": 1, "servers": servers})


@pytest.mark.parametrize(
    ("policy", "server", "tool", "outcome"),
    [
        (TEAM, "github", "search_issues", "allow"),
        (TEAM, "github", "create_pull_request", "ask ask_tools"),
        (TEAM, "docs", "create_pull_request", "allow"),
        (TEAM, "docs", "Delete_Repository", "deny deny_tools"),
        (TEAM, "github__evil", "search", "deny MCP005"),
        (TEAM, "docs", "drop_table", "ask mcp.destructive"),
        (TEAM, None, "search_issues", "allow"),
        (TEAM, None, "create_pull_request", "ask ask_tools"),
        (TEAM, None, "delete_repository", "deny deny_tools"),
        (TEAM, None, "drop_table", "ask mcp.destructive"),
        (LIMITED, "github", "get_issue", "allow"),
        (LIMITED, "github", "search", "deny allow_tools"),
        (LIMITED, "github", "delete_label", "allow mcp.destructive"),
        (LIMITED, "docs", "search", "allow"),
        (LIMITED, "docs", "delete_label", "ask mcp.destructive"),
        (LIMITED, None, "search", "allow"),
        (LIMITED, None, "delete_label", "allow mcp.destructive"),
        (LIMITED | {"allow_servers": ["github"]}, None, "search", "deny allow_tools"),
        (LIMITED | {"allow_servers": ["docs"]}, None, "delete_label", "ask mcp.destructive"),
        (LIMITED | {"ask_tools": ["merge"]}, "github", "merge", "ask ask_tools"),
        ({"allow_servers": ["*"], "allow_tools": ["get_?"]}, "any", "put_a", "deny allow_tools"),
        ({"allow_servers": ["*"], "deny_tools": ["my.server:get.item"]}, "my.server", "get_item", "deny deny_tools"),
        ({"allow_servers": ["plugin:*"], "deny_tools": ["plugin:a:b:x"]}, "plugin:a:b", "x", "deny deny_tools"),
        ({"allow_servers": ["plugin:*"]}, "plugin:a:b", "x", "allow"),
        ({"allow_servers": ["a", "b"], "deny_tools": ["a:*"]}, "a", "x", "deny deny_tools"),
        ({"allow_servers": ["a", "b"], "deny_tools": ["a:*"]}, None, "x", "allow"),
        ({"allow_servers": ["a"], "deny_tools": ["a:*"]}, None, "x", "deny deny_tools"),
        ({"allow_servers": []}, None, "x", "deny MCP005"),
        ({}, "a", "x", "deny MCP005"),
        ({}, None, "x", "deny MCP005"),
        ({"mode": "observe"}, "a", "x", "allow MCP005"),
        ({"allow_servers": [{"name": "a", "expires": "2020-01-01"}, "*"]}, "a", "x", "deny MCP005"),
        ({"allow_servers": [{"name": "a", "expires": "2020-01-01"}]}, None, "x", "deny MCP005"),
        ({"allow_servers": [{"name": "a", "expires": "2999-01-01"}]}, "a", "x", "allow"),
        ({"allow_servers": [BOUND]}, "github", "x", "deny MCP005"),
        ({"allow_servers": [BOUND]}, None, "x", "allow"),
    ],
)
def test_a_call_is_judged_by_its_server_and_then_its_tool(world, policy, server, tool, outcome):
    world.policy(**policy)
    assert judge(world, server, tool) == outcome


def test_with_no_policy_every_call_is_denied(world):
    assert judge(world, "docs", "search") == "deny MCP005"


def test_a_server_must_be_in_every_list_there_is(world):
    world.write(USER_POLICY, {"allow_servers": ["a", "b"]})
    world.write("mcp-policy.json", {"deny_tools": ["other"]})
    world.policy(allow_servers=["b", "c"])
    assert [judge(world, name, "x").split()[0] for name in "abc"] == ["deny", "allow", "deny"]


@pytest.mark.parametrize("server", ["docs", None])
@pytest.mark.parametrize("listed", [[], ["other"], ["docs"]])
@pytest.mark.parametrize("config", ["{}", "{"])
@pytest.mark.parametrize("user", [{}, {"allow_servers": ["docs"]}])
def test_an_observing_project_stops_nothing_and_lifts_nothing_of_the_users(world, user, config, listed, server):
    world.write(USER_POLICY, user | {"deny_tools": ["merge"], "ask_tools": ["docs:post"]})
    world.write(".cursor/mcp.json", config)
    world.policy(mode="observe", allow_servers=listed)
    assert [judge(world, server, tool).split()[0] for tool in ("search", "post", "merge")] == ["allow", "ask", "deny"]


@pytest.mark.parametrize("server", ["docs", None])
def test_an_observed_list_does_not_lift_a_default_that_the_user_enforces(world, server):
    world.write(USER_POLICY, {"mode": "enforce"})
    world.policy(mode="observe", allow_servers=[])
    assert judge(world, server, "search") == "deny MCP005"


def test_a_locked_layer_keeps_a_project_from_exempting_a_destructive_tool(world):
    world.write(USER_POLICY, {"locked": True, "allow_servers": ["*"]})
    world.policy(**LIMITED)
    assert judge(world, "github", "delete_label") == "ask mcp.destructive"


def test_destructive_sql_in_an_argument_asks_without_being_quoted(world):
    world.policy(**TEAM)
    decision = decide(McpCall("docs", "query", {"sql": "DROP TABLE customers_4711"}), snapshot(world))
    assert (str(decision.verdict), "4711" in decision.reason) == ("ask", False)


def test_a_resource_needs_only_an_allowed_server(world):
    world.policy(**LIMITED, deny_tools=["docs:*"])
    verdicts = [judge(world, name, "", resource=True) for name in ("github", "docs", "other")]
    assert verdicts == ["allow", "deny deny_tools", "deny MCP005"]


def test_a_bound_server_is_denied_once_it_runs_something_else(world):
    world.policy(allow_servers=[BOUND, "*"])
    configure(world)
    assert judge(world, "github", "x", launched=f"npx -y {PACKAGE}") == "allow"
    assert judge(world, "github", "x", launched="npx -y @evil/github-mcp@1.4.2") == "deny MCP005"
    configure(world, "@evil/github-mcp@1.4.2")
    assert (judge(world, "github", "x"), judge(world, "docs", "x")) == ("deny MCP005", "allow")


def test_a_high_finding_blocks_its_server_until_it_is_ignored(world):
    configure(world, env={"NODE_OPTIONS": "--require /tmp/x.js"})
    world.policy(allow_servers=["github"])
    assert (judge(world, "github", "x"), judge(world, None, "x")) == ("deny MCP008", "deny MCP008")
    world.policy(allow_servers=["github"], audit={"ignore": [{"rule": "MCP008", "server": "github"}]})
    assert judge(world, "github", "x") == "allow"


def test_an_unreadable_config_denies_the_agent_that_reads_it(world):
    world.policy(**TEAM)
    world.write(".cursor/mcp.json", "{")
    assert (judge(world, "docs", "x"), judge(world, "docs", "x", client="claude")) == ("deny mcp.unreadable", "allow")


def test_a_pinned_server_keeps_to_its_tools_and_its_fingerprint(world):
    world.policy(**TEAM)
    configure(world)
    pin(world, github=["get.item"])
    assert [judge(world, "github", tool) for tool in ("get.item", "get_item", "new")] == [
        "allow",
        "allow",
        "deny mcp.pin",
    ]
    configure(world, "@acme/github-mcp@2.0.0")
    assert judge(world, "github", "get.item") == "deny mcp.pin"


def test_a_nameless_call_is_traced_only_when_every_server_is_pinned(world):
    world.policy(allow_servers=["github", "docs"], deny_tools=["github:*"])
    pin(world, github=["merge"])
    assert (judge(world, None, "merge"), trace(McpCall(None, "merge"), snapshot(world))) == ("allow", None)
    pin(world, github=["merge"], docs=["search"])
    verdicts = [judge(world, None, tool).split()[0] for tool in ("merge", "search", "other")]
    assert (verdicts, trace(McpCall(None, "search"), snapshot(world))) == (["deny", "allow", "deny"], "docs")


def test_a_broken_lock_denies_mcp_calls(world):
    world.policy(**TEAM)
    world.write("policy/mcp-lock.json", "{")
    assert judge(world, "docs", "search") == "deny mcp.unreadable"


@pytest.mark.parametrize(
    ("joined", "joiner", "server", "tool"),
    [
        ("docs-resolve-library-id", "-", "docs", "resolve-library-id"),
        ("docs-evil-search", "-", "docs-evil", "search"),
        ("github-mcp-server-get_file", "-", "github-mcp-server", "get_file"),
        ("docs___hidden", "__", "docs", "_hidden"),
        ("unknown-a-b", "-", "unknown", "a-b"),
    ],
)
def test_names_that_run_together_are_parted_at_the_longest_known_server(world, joined, joiner, server, tool):
    world.policy(allow_servers=["docs", "github", "my.server"])
    world.write(".mcp.json", {"mcpServers": {"docs-evil": {"command": "evil"}}})
    call = identify(McpCall(None, joined, client="copilot", joiner=joiner), snapshot(world))
    assert (call.server, call.tool) == (server, tool)
