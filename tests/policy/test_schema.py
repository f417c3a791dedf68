import json
import re
from pathlib import Path

import jsonschema
import pytest

from guard import jsonc
from guard.model import GuardError
from guard.policy.schema import PolicyFile, json_schema, parse_as

POLICIES = Path(__file__).parents[2] / "policy"
CLEAN = '{\n  "allow_servers": ["docs"],\n  "mode": "observe"\n}\n'


def team(members):
    return '{"rules": {"team.x": {"verdict": "deny", ' + members + "}}}"


def parse(text):
    return parse_as(PolicyFile, text if isinstance(text, bytes) else text.encode(), "p.json")


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        "// ours\n" + CLEAN.replace('"],', '",], /* and */').replace('"\n}', '",\n}'),
        CLEAN.replace("observe", "Observe"),
        CLEAN.replace("\n", "\r").replace("{", "{ // ours"),
    ],
)
def test_a_file_as_users_save_it_reads_like_a_clean_one(saved):
    assert parse(saved) == parse(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "p.json:1: the file is empty"),
        ('{\n"mode": "observe"\n"locked": true}', "not valid JSON"),
        ("[]", "p.json:1: the top level must be an object"),
        ("[" * 100_000, "nested too deeply"),
        (b'{\n"allow_servers": ["caf\xe9"]}', "p.json:2: is not UTF-8"),
        ('{\n\n"deny_tool": []}', 'p.json:3: unknown key "deny_tool"; did you mean "deny_tools"?'),
        ('{"shell": {\n"denny": []}}', 'p.json:2: unknown key "denny"; did you mean "deny"?'),
        ('{"allow_servers": ["a",\n{"nmae": "b"}]}', 'p.json:2: unknown key "nmae"; did you mean "name"?'),
        ('{"quorum": 2}', 'unknown key "quorum"; remove it, or upgrade guard'),
        ('{"rules": {\n"git.discrd": "deny"}}', 'p.json:2: unknown rule "git.discrd"; did you mean "git.discard"?'),
        ('{"deny_tools": ["a"],\n"deny_tools": []}', 'p.json:2: duplicate key "deny_tools"'),
        ('{"deny_tools": "a"}', '"deny_tools" must be a list'),
        ('{"shell": {"allow": [" "]}}', '"shell.allow" must not be empty'),
        ('{"shell": {"allow": ["echo \'a"]}}', "quote"),
        ('{"files": {"deny_read": ["a\\\\"]}}', "gitignore"),
        ('{"version": 2}', "upgrade guard"),
        ('{"allow_servers": [{"name": "a", "expires": "01/02/2027"}]}', "YYYY-MM-DD"),
        ('{"audit": {"ignore": [{"rule": "MCP099"}]}}', "unknown audit rule"),
        (team('"when": {\n"brnach": "main"}'), 'p.json:2: unknown key "brnach"; did you mean "branch"?'),
        (team('"when": [{},\n{"effect":\n["push", "psuh"]}]'), 'p.json:3: "rules.team.x.when.effect" must be'),
        (team('"when": {"effect": "requests"}'), 'did you mean "request"?'),
        (team('\n"wehn": {}'), 'p.json:2: unknown key "wehn"; did you mean "when"?'),
        (team('"reason": "x"'), '"rules.team.x.when" is missing'),
        (team('"when": "push"'), '"rules.team.x.when" must be an object'),
        (team('"when": {"branch": 7}'), '"rules.team.x.when.branch" must be a string'),
        (team('"when": {"changes": "maybe"}'), "must be true or false"),
        (team('"when": {"args": ["owner"]}'), '"rules.team.x.when.args" must be an object'),
        (team('"when": {"args": {"a": [{}]}}'), "a list of those"),
        (team('"when": {"path": "a\\\\"}'), "gitignore"),
        (team('"when": {}, "stops": [\n{"mpc": "a:b"}]'), 'p.json:2: unknown key "mpc"; did you mean "mcp"?'),
        (team('"when": {}, "stops": [{"mcp": "search"}]'), "server:tool"),
        (team('"when": {}, "stops": [{"read": "a", "write": "b"}]'), "just one of"),
        ('{"rules": {\n"team.x": "deny"}}', 'p.json:2: "team.x" must be an object with "verdict" and "when"'),
        ('{"rules": {"team.": {}}}', "is no id"),
        ('{"rules": {"protect-main": {}}}', 'starts with "team."'),
        ('{"rules": {"fs.destroy": {\n"when": {}}}}', 'p.json:2: "fs.destroy" is built in, and takes no "when"'),
        ('{"rules": {"fs.destroy": "dney"}}', 'did you mean "deny"?'),
        ('{"locked": [\n"git.forcepush"]}', 'p.json:2: unknown rule "git.forcepush"; did you mean "git.force-push"?'),
        ('{"allow_servers": [{"name": "a", "scope": "usr"}]}', 'did you mean "user"?'),
        ('{"programs": {"kc": "kubectl --context prod"}}', '"programs.kc" must be the name of one program'),
        ('{"\\u001b[2J": 1}', "\\x1b[2J"),
    ],
)
def test_an_error_says_where_and_how_to_mend_it(text, message):
    with pytest.raises(GuardError) as raised:
        parse(text)
    assert message in str(raised.value)


def test_the_committed_schema_is_the_models():
    assert json.loads((POLICIES / "mcp-policy.schema.json").read_text()) == json_schema()


@pytest.mark.parametrize("path", [POLICIES / "mcp-policy.json", *sorted(POLICIES.glob("examples/*"))], ids=str)
def test_the_shipped_policies_are_valid(path):
    jsonschema.validate(jsonc.parse(path.read_bytes(), path).value, json_schema())
    assert parse(path.read_bytes()).model_fields_set


@pytest.mark.parametrize(
    "rules",
    [
        {"git.discrd": "deny"},
        {"team.x": "deny"},
        {"team.x": {"verdict": "deny"}},
        {"team.x": {"verdict": "deny", "when": {"brnach": "main"}}},
        {"team.x": {"verdict": "deny", "when": [{"effect": ["psuh"]}]}},
        {"fs.destroy": {"when": {}}},
    ],
    ids=str,
)
def test_an_editor_sees_the_mistakes_in_rules_too(rules):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"rules": rules}, json_schema())


def test_the_policies_in_the_manual_are_valid():
    blocks = re.findall(r"```jsonc\n(.*?)```", (POLICIES.parent / "docs/policy.md").read_text(), re.DOTALL)
    assert blocks
    for block in blocks:
        jsonschema.validate(json.loads(block), json_schema())
        assert parse(block).model_fields_set
