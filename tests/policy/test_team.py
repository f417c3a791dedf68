import json

import pytest

from guard.model import Fetch, McpCall, Read, Write
from tests.engine.scene import fake_token
from tests.policy.scene import configure, judged, users_policy, verdicts

WEB = {"verdict": "deny", "when": {"effect": "request"}, "unless": {"host": "*.acme.com"}}
PAGE = Fetch("https://example.com/")


def test_a_refusal_names_the_rule_the_effect_the_file_and_the_teams_reason(world):
    file = world.policy(rules={"team.web": WEB | {"reason": "Use the\nmirror.\x1b[2J"}})
    expected = f'team.web: this call sends a request to "example.com". {file} forbids that. Use the mirror.\\x1b[2J'
    assert judged(world, PAGE).reason == expected


def test_a_refusal_repeats_no_secret(world):
    world.policy(rules={"team.all": {"verdict": "deny", "when": {}}})
    for action in f"deployctl --token {fake_token()}", Fetch(f"https://{fake_token()}@example.com/"):
        decision = judged(world, action)
        assert "team.all" in decision.rules
        assert fake_token() not in repr(decision)


def test_what_cannot_be_known_asks(world):
    world.policy(rules={"team.db": {"verdict": "deny", "when": {"effect": "write", "path": "/db/"}}})
    assert verdicts(world, "touch db/a", 'touch "$F"', 'touch "db/$F"', 'touch "src/$F"') == [
        "deny",
        "ask",
        "deny",
        "allow",
    ]


def test_a_path_holds_through_every_door_and_below_a_folder(world):
    file = str(world.write("db/migrations/1.sql", ""))
    world.policy(rules={"team.db": {"verdict": "deny", "when": {"effect": ["write", "delete"], "path": "migrations/"}}})
    stopped = Write(file), "rm -rf db", "cd db && sed -i s/a/b/ */*.sql", "find . -name '*.sql' -delete", "mv db old"
    assert verdicts(world, *stopped) == ["deny"] * len(stopped)
    assert verdicts(world, Read(file), "find . -name '*.pyc' -delete", "rm -rf build") == ["allow"] * 3


def test_an_exempt_target_does_not_excuse_its_neighbour(world):
    world.policy(rules={"team.src": {"verdict": "deny", "when": {"effect": "write"}, "unless": {"path": "/src/"}}})
    assert verdicts(world, "touch src/a", "touch src/a b", "touch src/../b") == ["allow", "deny", "deny"]


def test_a_link_out_of_an_exempt_folder_is_not_exempt(world):
    world.policy(rules={"team.src": {"verdict": "deny", "when": {"effect": "write"}, "unless": {"path": "/src/"}}})
    world.write("src/a", "")
    (world.project / "src/out").symlink_to(world.write("docs/a", "").parent)
    (world.project / "in").symlink_to("src")
    assert verdicts(world, "touch src/out/b", "touch in/b") == ["deny", "allow"]


@pytest.mark.parametrize(
    ("user", "project", "verdict", "would"),
    [
        ({"rules": {"team.web": WEB}}, {"rules": {"team.web": WEB | {"verdict": "allow"}}}, "deny", "deny"),
        ({"rules": {"team.web": WEB}}, {"rules": {"team.web": WEB | {"unless": {"host": "*"}}}}, "deny", "deny"),
        ({"rules": {"team.web": WEB}}, {"mode": "observe"}, "deny", "deny"),
        ({}, {"mode": "observe", "rules": {"team.web": WEB}}, "allow", "deny"),
        ({"locked": True}, {"rules": {"team.web": WEB | {"unless": {"host": "*"}}}}, "allow", "allow"),
        ({"locked": True}, {"rules": {"team.web": WEB | {"verdict": "ask"}}}, "ask", "ask"),
    ],
)
def test_each_file_answers_for_its_own_team_rules(world, user, project, verdict, would):
    users_policy(world, **user)
    world.policy(**project)
    decision = judged(world, PAGE)
    assert (str(decision.verdict), str(decision.would)) == (verdict, would)


def test_a_team_rule_that_allows_marks_the_call_and_lifts_nothing(world):
    world.policy(rules={"team.watch": {"verdict": "allow", "when": {"effect": "read"}}})
    assert judged(world, "cat a.txt").rules == ["team.watch"]
    assert verdicts(world, "cat a.txt", "cat ~/.ssh/id_rsa") == ["allow", "deny"]


def test_a_rule_can_be_about_one_agent(world):
    world.policy(rules={"team.web": WEB | {"when": {"effect": "request", "agent": "codex"}}})
    assert [str(judged(world, PAGE, agent=agent).verdict) for agent in ("codex", "claude")] == ["deny", "allow"]


@pytest.mark.parametrize(
    ("keys", "when", "verdict"),
    [
        ({"allow_servers": ["tickets"]}, {}, "deny"),
        ({"allow_servers": ["tickets", "docs"]}, {}, "allow"),
        ({"allow_servers": ["tickets", "docs"]}, {"tool": "frob*"}, "ask"),
        ({"allow_servers": ["tickets", "docs"]}, {"args": {"queue": "*"}}, "ask"),
        ({"allow_servers": ["tickets", "docs"], "allow_tools": ["tickets:frobnicate"]}, {}, "ask"),
    ],
)
def test_a_call_that_names_no_server_is_judged_by_those_it_may_come_from(world, keys, when, verdict):
    world.policy(**keys, rules={"team.x": {"verdict": "deny", "when": {"server": "tickets"} | when}})
    assert verdicts(world, McpCall(None, "frobnicate", {"queue": 1}, "cursor")) == [verdict]


@pytest.mark.parametrize(
    ("configs", "verdict"),
    [(["user"], "allow"), (["local"], "allow"), (["project"], "deny"), (["user", "project"], "deny"), ([], "deny")],
)
def test_a_users_scope_admits_no_repositorys_namesake(world, configs, verdict):
    users_policy(world, allow_servers=[{"name": "docs", "scope": "user"}])
    if "project" in configs:
        configure(world, "docs")
    if "user" in configs:
        configure(world, "docs", path=world.home / ".claude.json")
    if "local" in configs:
        configure(world, "docs", path=world.home / ".claude.json")
        own = json.loads((world.home / ".claude.json").read_text())
        world.write(world.home / ".claude.json", {"projects": {str(world.project): own}})
    decision = judged(world, McpCall("docs", "search"))
    assert (str(decision.verdict), decision.rules) == (verdict, ["MCP005"] * (verdict == "deny"))
    assert ("user's own config" in world.guard("audit").stdout) == ("project" in configs)


def test_sql_that_is_computed_asks(world):
    world.policy(rules={"team.db": {"verdict": "deny", "when": {"effect": "sql"}, "unless": {"statement": "select"}}})
    unknown = 'psql -c "$Q"', 'echo "$Q" | mysql', 'sqlite3 a.db "$(make query)"'
    assert verdicts(world, *unknown, 'psql -c "$Q; insert into t values (1)"') == ["ask", "ask", "ask", "deny"]


def test_an_alias_in_gits_settings_is_followed(world):
    world.policy(rules={"team.main": {"verdict": "deny", "when": {"branch": "main"}}})
    world.write(".git/config", "[alias]\nup = push origin main\nship = !git up\nlg = log --graph\nadd = push -f\n")
    assert verdicts(world, "git up", "git -C . ship", "git lg", "git add a") == ["deny", "deny", "allow", "allow"]


def test_an_empty_context_is_the_current_one(world):
    world.policy(rules={"team.prod": {"verdict": "ask", "when": {"context": "prod"}}})
    world.write(world.home / ".kube/config", "current-context: prod\n")
    assert verdicts(world, "kubectl apply -f a --context=", "kubectl apply -f a --context=dev") == ["ask", "allow"]
