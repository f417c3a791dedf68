from pathlib import Path

import pytest

from guard.preview.draft import load_draft
from guard.preview.examples import count_examples, failing_examples
from guard.preview.lint import lint
from guard.project.snapshot import load_snapshot
from tests.policy.scene import users_policy

EXAMPLES = sorted((Path(__file__).parents[2] / "policy/examples").iterdir())
WEB = {"verdict": "deny", "when": {"effect": "request"}, "unless": {"host": "acme.com"}}


def remarks(project):
    snapshot = load_snapshot(project)
    return [*failing_examples(snapshot.policy.layers, snapshot.policy, project), *lint(snapshot)]


def team(**rule):
    return {"rules": {"team.x": {"verdict": "deny"} | rule}}


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_the_shipped_examples_hold(project, path):
    policy = load_draft(project, str(path))
    found = [*failing_examples(policy.layers, policy, project), *lint(load_snapshot(project, policy))]
    assert [str(remark) for remark in found if remark.fails] == []
    assert count_examples(policy.layers) or not policy.layers[0].rules.team


def test_the_exit_code_tells_good_from_failing_from_broken(world):
    examples = {"stops": [{"fetch": "https://example.com/"}], "passes": [{"fetch": "https://acme.com/"}]}
    world.policy(rules={"team.web": WEB | examples})
    assert (world.guard("test").returncode, world.report("test")["examples"]) == (0, 2)

    swapped = {"stops": examples["passes"], "passes": examples["stops"]}
    world.write("next.json", {"rules": {"team.web": WEB | swapped}})
    done = world.guard("test", "--policy", "next.json")
    assert done.returncode == 1
    assert 'next.json:12: team.web must stop {"fetch": "https://acme.com/"}, but does not' in done.stdout
    assert 'must let {"fetch": "https://example.com/"} pass, but says deny' in done.stdout

    world.policy(rule={})
    done = world.guard("test")
    assert (done.returncode, 'did you mean "rules"' in done.stderr) == (2, True)
    assert not world.state.exists()


def test_an_example_is_never_run_and_sees_nothing_of_the_real_project(world, project):
    world.write("db/migrations/1.sql", "")
    marker = world.project / "ran"
    world.policy(
        **team(when={"path": "migrations/"}, passes=["rm -rf db", f"touch {marker}"], stops={"write": "migrations/2"})
    )
    assert (remarks(project), marker.exists()) == ([], False)


@pytest.mark.parametrize(
    ("policy", "fails"),
    [
        (team(when={"effect": "request"}, stops=["git push -f"]), True),
        (team(when={"effect": "request"}, passes=["git push -f"]), False),
        (team(when={"effect": "read"}, after={"effect": "request"}, stops=["cat a"]), False),
        (
            team(when={"effect": "read", "agent": "codex"}, stops=["cat a"], passes=[{"read": "a", "agent": "claude"}]),
            False,
        ),
        (team(when={"effect": "read"}, passes=["echo " + "$(" * 70 + ")" * 70]), True),
        (team(when={"effect": "read"}, stops=["cat a"]) | {"mode": "observe"}, False),
        (
            {"rules": {"fs.destroy": {"unless": {"path": "~/a/**"}, "passes": "rm -r ~/a/b", "stops": "rm -r ~/b"}}},
            False,
        ),
    ],
)
def test_an_example_tests_its_own_rule(world, project, policy, fails):
    world.policy(**policy)
    assert bool(remarks(project)) == fails


@pytest.mark.parametrize(
    ("policy", "says"),
    [
        ({"deny_tools": ["githb:merge"]}, 'lists the server "githb"; did you mean "github"?'),
        ({"ask_tools": ["slack*:post"]}, 'lists the server "slack*"'),
        ({"deny_tools": ["WebFetch"]}, 'use a team rule with "effect": "request"'),
        ({"deny_tools": ["Bash(git push:*)"]}, "an agent's own tool"),
        ({"deny_tools": ["mcp__github__merge"]}, 'did you mean "github:merge"?'),
        ({"deny_tools": ["merge*"], "allow_tools": ["github:merge_pr"]}, "deny_tools has it too"),
        ({"shell": {"deny": ["curl * | sh"]}}, '"|" is part of none'),
        (team(when={"effect": "push", "host": "a"}), '"push" has no "host", which belongs to "request"'),
        (team(when={"branch": "a", "path": "a"}), 'has no "branch"'),
        (team(when={"effect": "push"}, unless={"path": "a"}), "tested on the effect that the rule stops"),
        (team(when={"effect": "push"}, after={"effect": "sql", "changes": True}), '"after" of team.x can never hold'),
        (team(when={"effect": "push", "branch": "a"}, unless={"effect": "push"}), 'holds whenever "when" does'),
        ({"rules": {"git.force-push": {"unless": {"path": "a"}}}}, 'has no "path"'),
        ({"rules": {"net.pipe-to-shell": {"unless": {"host": "acme.com"}}}}, '"run" has no "host"'),
        (team(when={"branch": "^main$"}), "not as a regular expression"),
        (team(when={"host": r"acme\.com"}), "not as a regular expression"),
        (team(when={"program": "npm|yarn"}), "a list means any"),
        ({"programs": {"kc": "kubctl"}}, 'did you mean "kubectl"?'),
        (team(when={"ecosystem": "pip"}), 'there is no ecosystem "pip"'),
        (team(when=[]), "empty list"),
        (team(when={"branch": []}), "empty list"),
        (team(when={"server": "githb"}), 'did you mean "github"?'),
        (team(when={"tool": "github:merge"}), 'goes under "server"'),
        (team(when={"tool": "WebFetch"}), "an agent's own tool"),
        (team(when={"host": "https://acme.com"}), "no scheme, port or path"),
        (team(when={"host": "localhost:3000"}), "no scheme, port or path"),
        (team(when={"program": "git push"}), 'go under "words"'),
        (team(when={"words": "push --force"}), 'goes under "options"'),
        (team(when={"options": {"env": "prod"}}), 'did you mean "--env"?'),
        (team(when={"package": "left-pad@1"}), "without its version"),
        (team(when={"agent": "claude-code"}), 'did you mean "claude"?'),
        (team(when={"method": "POTS"}), 'did you mean "POST"?'),
    ],
)
def test_an_entry_that_can_never_match_fails(world, project, policy, says):
    world.policy(allow_servers=["github"], **policy)
    [remark] = remarks(project)
    assert remark.fails
    assert says in remark.message


def test_a_remark_names_the_line_of_the_field(world, project):
    world.write(
        "mcp-policy.json", '{"rules": {"team.x": {"verdict": "ask",\n"when": {"effect": "push",\n"host": "a"}}}}'
    )
    assert [remark.line for remark in remarks(project)] == [3]


def test_entries_that_can_match_pass(world, project):
    users_policy(world, deny_tools=["slack:post"])
    world.policy(
        allow_servers=["My.Docs", "plugin:*"],
        deny_tools=["my_docs:x", "plugin:a:b:c", "*:drop", "fetch", "read_file"],
        shell={"deny": ["grep '|'", "find * -exec rm {} ;"]},
        **team(
            when=[{"host": "::1"}, {"package": "@acme/*"}, {"method": "PROPFIND"}], unless={"agent": "c*", "url": "*a*"}
        ),
    )
    assert remarks(project) == []


@pytest.mark.parametrize(
    ("user", "policy", "says"),
    [
        ({"allow_servers": ["a"]}, {"allow_servers": ["a", "b"]}, '"b" is shut out by allow_servers of'),
        ({}, {"allow_servers": [{"name": "a", "expires": "2020-01-01"}]}, "expired on 2020-01-01"),
        ({"locked": ["system.sudo"]}, {"rules": {"system.sudo": "allow"}}, "locks it"),
        ({}, team(verdict="allow", when={"effect": "push"}), "lifts nothing"),
        ({}, team(when={"server": "jira"}, stops=[{"mcp": "jira:add"}]), 'lists the server "jira"'),
    ],
)
def test_what_is_only_worth_knowing_is_a_note(world, project, user, policy, says):
    users_policy(world, **user)
    world.policy(**policy)
    [remark] = remarks(project)
    assert not remark.fails
    assert says in remark.message
