import json

import pytest

POLICY = "policy/mcp-policy.json"
GITHUB = {"name": "github", "match": "npx:@acme/github-mcp@1.4.2"}
WEATHER = {"name": "weather", "match": "python3:/opt/weather.py"}


@pytest.fixture(autouse=True)
def configured(world):
    servers = {
        "github": {"command": "npx", "args": ["-y", "@acme/github-mcp@1.4.2"]},
        "plain": {"url": "http://mcp.example.com/mcp"},
        "weather": {"command": "python3", "args": ["/opt/weather.py"]},
    }
    for name in ".mcp.json", ".cursor/mcp.json":
        world.write(name, {"mcpServers": servers})


def allowed(world, name=POLICY):
    return json.loads((world.project / name).read_text()).get("allow_servers")


def test_without_a_terminal_servers_are_shown_and_none_is_allowed(guard, world):
    out = guard("init").out
    assert all(text in out for text in (GITHUB["match"], "MCP003", "--allow-configured"))
    assert allowed(world) is None


def test_allow_configured_binds_those_without_a_blocking_finding(guard, world, files):
    guard("init", "--allow-configured", "--observe")
    assert allowed(world) == [GITHUB, WEATHER]
    before = files()
    guard("init", "--allow-configured")
    assert files() == before


def test_a_terminal_is_asked_about_each_open_server(world):
    code, screen = world.at_terminal("init", typed="n\ny\n")
    assert (code, screen.count("Allow it"), allowed(world)) == (0, 2, [WEATHER])
    assert [world.claude_mcp(name, "get").verdict for name in ("github", "weather")] == ["deny", "allow"]


def test_giving_up_at_a_question_writes_nothing(world, files):
    before = files()
    assert world.at_terminal("init", typed="y\n\x04")[0] != 0
    assert files() == before


def test_a_policy_that_exists_loses_nothing(guard, world):
    head = '\ufeff{\r\n  // reviewed\r\n  "allow_servers": [\r\n    "weather", // ours'
    tail = '\r\n  ],\r\n  "deny_tools": ["x"],\r\n}'
    path = world.write(POLICY, head + tail)
    guard("init", "--allow-configured")
    added = path.read_bytes().decode().removeprefix(head).removesuffix(tail)
    assert json.loads(added.removesuffix(",")) == GITHUB


def test_every_list_of_the_project_gains_the_server(guard, world):
    world.policy(allow_servers=["weather"])
    world.write("mcp-policy.json", {"allow_servers": ["git*"]})
    guard("init", "--allow-configured")
    assert (allowed(world), allowed(world, "mcp-policy.json")) == (["weather", GITHUB], ["git*", WEATHER])


@pytest.mark.parametrize(
    "entry", [GITHUB | {"match": "npx:@acme/github-mcp@1.0.0"}, GITHUB | {"expires": "2020-01-01"}]
)
def test_a_swapped_or_expired_server_is_not_blessed(guard, world, entry):
    world.policy(allow_servers=[entry])
    assert "github: denied" in guard("init", "--allow-configured").out
    assert allowed(world) == [entry, WEATHER]


def test_a_name_cannot_become_a_wildcard_or_reach_the_terminal(guard, world):
    world.write(".mcp.json", {"mcpServers": {name: {"command": "x"} for name in ("*", "", "a\x1b[2J*")}})
    assert "\x1b" not in guard("init", "--allow-configured").out
    assert allowed(world) == [GITHUB, WEATHER]


def test_a_broken_policy_is_named_and_never_replaced(guard, world, files):
    world.write(POLICY, '{"alow_servers": []}')
    before = files()
    done = guard("init", "--allow-configured")
    assert (done.code, "alow_servers" in done.err, files()) == (2, True, before)
    done = guard("init")
    assert (done.code, "alow_servers" in done.err) == (0, True)
    assert files()[f"project/{POLICY}"] == before[f"project/{POLICY}"]


@pytest.mark.parametrize(
    "servers", [{"a\ud800": {"command": "cat"}}, {"a": {"command": "c\ud800"}}, {"a" * (5 << 20): {"command": "cat"}}]
)
def test_init_writes_no_policy_that_cannot_be_read_back(world, servers):
    world.write(".mcp.json", {"mcpServers": servers})
    world.guard("init", "--agent", "claude", "--allow-configured")
    assert world.claude("Bash", command="ls").verdict == "allow"
