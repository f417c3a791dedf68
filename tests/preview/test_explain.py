import json

import pytest

from guard.engine.rules import RULES
from guard.model import MAX_COMMAND, Shell
from guard.preview.actions import mcp_call
from guard.preview.explain import explain
from guard.preview.lint import lint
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


def adopt(world, change, **policy):
    world.policy(**policy | json.loads(f"{{{change}}}"))


@pytest.mark.parametrize(
    ("command", "still_stopped"),
    [
        ("git reset --hard", "git clean -fdx"),
        ("git push --force-with-lease", "git push --force-with-lease --force"),
        ("git push --force-with-lease origin fix", "git push --force-with-lease origin main"),
        ("sudo ls", "sudo rm a"),
        ("cat .env .env.local", "cat sub/.env"),
        ("chmod 777 x", "chmod 777 y"),
        ("rm -rf ~/.cache/pip ~/.cache/'u[v]'", "rm -rf ~/.cache/uv"),
        ("find ~/logs -name '*.log' -delete", "find ~/logs -name '*.txt' -delete"),
        ("twine upload dist/*", "npm publish"),
        ("psql -c 'DELETE FROM t'", "psql -c 'DROP TABLE t'"),
    ],
)
def test_the_offered_line_lifts_the_verdict_and_little_else(world, project, command, still_stopped):
    [match] = explained(project, command).matches
    adopt(world, match.change)
    assert explained(project, command).verdict == "allow"
    assert explained(project, still_stopped).verdict != "allow"


def test_for_a_path_whose_end_is_unknown_the_offered_line_turns_a_deny_into_a_question(world, project):
    [match] = explained(project, command := "rm -rf ~/.cache/pip/$NAME").matches
    adopt(world, match.change)
    assert [explained(project, each).verdict for each in (command, "rm -rf ~/.cache")] == ["ask", "deny"]


@pytest.mark.parametrize("rule", RULES.values(), ids=lambda rule: rule.id)
def test_every_offered_line_is_one_that_guard_test_accepts(world, project, rule):
    for command in rule.matches:
        for match in explained(project, command).matches:
            adopt(world, match.change)
            assert [*lint(load_snapshot(project))] == []
            world.policy()


def test_a_team_rules_line_is_an_exception_for_each_effect(world, project):
    world.policy(rules={"team.web": {"verdict": "ask", "when": {"effect": "request"}, "unless": {"host": "acme.com"}}})
    [match] = explained(project, "curl https://a.example.com https://acme.com https://b.example.com").matches
    assert match.change == '"rules": {"team.web": {"unless": [{"host": "a.example.com"}, {"host": "b.example.com"}]}}'


def test_effects_are_listed_under_the_names_that_conditions_use(world, project):
    assert explained(project, 'git push -u origin "$B" > log').effects == [
        {
            "effect": "run",
            "program": "git",
            "changes": True,
            "words": ["push", "origin", {"unknown": "$B"}],
            "options": {"-u": True},
        },
        {"effect": "push", "remote": "origin", "branch": {"unknown": "$B"}},
        {"effect": "write", "path": f"{world.project}/log"},
    ]


def test_a_password_is_not_repeated_among_the_effects_or_in_the_offered_line(project):
    explanation = explained(project, "sudo mysql --password hunter2-4711 -u root")
    assert explanation.effects
    assert "hunter2" not in repr(explanation)


def test_a_rule_that_waits_for_its_after_is_shown_apart(world):
    world.policy(rules={"team.x": {"verdict": "ask", "when": {"agent": "codex"}, "after": {"effect": "sql"}}})
    report = world.report("explain", "--fetch", "https://example.com/", "--agent", "Codex")
    assert (report["verdict"], [later["rule"] for later in report["later"]]) == ("allow", ["team.x"])


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["--mcp", "a:b", "--args", "{owner}"], "--args:1: not valid JSON"),
        (["--mcp", "a:b", "--args", "[]"], "must be a JSON object"),
        (["ls", "--args", "{}"], "name one with --mcp"),
        (["ls", "--agent", "clade"], "is not one of"),
    ],
)
def test_a_mistake_exits_2(world, words, says):
    done = world.guard("explain", *words)
    assert (done.returncode, says in done.stderr) == (2, True)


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
