import json
import re
from pathlib import Path

import pytest

from guard.engine.rules import RULES
from guard.findings import audit
from guard.model import RuleId
from guard.programs.mcp.names import destroys
from tests.engine.scene import Scene

SHELL_RULES = [rule for rule in RULES.values() if rule.id is not RuleId.MCP_DESTRUCTIVE]
each_rule = pytest.mark.parametrize("rule", SHELL_RULES, ids=lambda rule: str(rule.id))


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    return Scene(tmp_path_factory.mktemp("home"))


def test_every_id_has_a_rule_with_examples():
    assert list(RULES) == list(RuleId)
    assert all((rule.matches or rule.id is RuleId.FS_UNSAVED) and rule.passes for rule in RULES.values())


@each_rule
def test_a_rule_stops_its_examples_by_its_default(scene, rule):
    for example in rule.matches:
        verdicts = [match.verdict for match in scene.shell(example).matches if match.rule == rule.id]
        assert verdicts == [rule.default], example


@each_rule
def test_nothing_stops_the_examples_that_pass(scene, rule):
    assert {example: reason for example in rule.passes if (reason := scene.shell(example).reason)} == {}


def test_the_examples_of_tool_names_hold():
    rule = RULES[RuleId.MCP_DESTRUCTIVE]
    assert all(map(destroys, rule.matches))
    assert not any(map(destroys, rule.passes))


@each_rule
def test_the_alternative_in_a_remedy_passes(scene, rule):
    offered = re.findall(r"`([^`]+)`", rule.remedy)
    assert {command: reason for command in offered if (reason := scene.shell(command).reason)} == {}


@each_rule
def test_the_policy_line_offered_lifts_the_match(tmp_path, rule):
    scene = Scene(tmp_path)
    for example in rule.matches:
        scene.set_policy()
        (match,) = (match for match in scene.shell(example).matches if match.rule == rule.id)
        scene.set_policy(**json.loads(f"{{{match.change}}}"))
        left = [each for each in scene.shell(example).matches if each.rule == rule.id and each.verdict]
        assert left == [], (example, match.change)


def test_the_docs_page_is_what_the_rules_generate(world):
    page = Path(__file__).parents[2] / "docs/rules.md"
    generated = world.guard("rules", "--format", "markdown").stdout
    assert page.read_text() == generated, "run: guard rules --format markdown > docs/rules.md"


def test_the_cli_lists_every_rule_and_check(world):
    rules = {rule["id"]: rule for rule in world.report("rules")["rules"]}
    assert {*RuleId, *audit.RULES, "text.override", "launch.env"} <= set(rules)
    assert (rules["git.discard"]["default"], rules["MCP002"]["default"]) == ("ask", "medium")
    text = world.guard("rules").stdout
    assert all(rule in text for rule in rules)


def test_the_cli_shows_one_rule_or_suggests_one(world):
    assert "cat .env" in world.guard("rules", "Files.Secret").stdout
    unknown = world.guard("rules", "file.secrets")
    assert unknown.returncode == 2
    assert 'did you mean "files.secret"' in unknown.stderr
