import json

import pytest

from guard.model import MAX_COMMAND, Shell
from guard.preview.actions import mcp_call
from guard.preview.explain import explain
from guard.project.snapshot import load_snapshot
from tests.journal.lines import TOKEN


def explained(project, command):
    return explain(Shell(command, project.directory), load_snapshot(project))


def test_each_command_that_would_run_is_listed_with_where_it_runs(project):
    assert explained(project, "bash -c 'cd src; rm \"a b\" *.o > log'").commands[1:] == [
        "cd src",
        "rm 'a b' *.o > log  # in src",
    ]


def test_a_token_in_the_command_is_not_repeated(project):
    assert TOKEN not in repr(explained(project, f"sudo curl -H 'Authorization: Bearer {TOKEN}' example.com"))


@pytest.mark.parametrize("command", ["git reset --hard", "sudo ls", "cat .env", "chmod 777 x"])
def test_the_offered_line_changes_the_verdict(world, project, command):
    [match] = explained(project, command).matches
    world.policy(**json.loads(f"{{{match.change}}}"))
    assert explained(project, command).verdict == "allow"


def test_a_lock_is_named_since_the_offered_line_would_not_help(world, project):
    lock = world.write(world.home / ".config/guard/mcp-policy.json", {"locked": True})
    assert explained(project, "sudo ls").locked_by == str(lock)


def test_a_limit_or_a_broken_policy_is_the_deny_that_the_hook_would_give(world, project):
    assert explained(project, "x" * (MAX_COMMAND + 1)).verdict == "deny"
    world.policy(deny_tool=[])
    assert "deny_tools" in explained(project, "ls").matches[0].reason


def test_an_mcp_call_comes_from_the_agent_that_has_the_server(world, project):
    world.write(".cursor/mcp.json", {"mcpServers": {"docs": {"url": "https://docs.example.com/"}}})
    assert mcp_call("docs:search", None, load_snapshot(project)).client == "cursor"
