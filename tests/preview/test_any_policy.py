import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from guard.engine.decide import decide
from guard.model import Fetch, GuardError, McpCall, Shell
from guard.policy.rule_schema import Condition
from guard.preview.draft import draft_policy
from guard.preview.lint import lint
from guard.project.snapshot import load_snapshot

ODD = [
    "",
    " ",
    "*",
    "?",
    "-",
    "--",
    "''",
    "\\\n",
    "!",
    "/",
    "~",
    ".",
    "[",
    "a:",
    "://",
    "0",
    "²",
    "\0",
    "\ud800",
    "{x}",
]
TEXT = st.sampled_from([*ODD, "push", "run", "git", "-f", "a.0", "https://*.example.com/*"])
VALUE = st.recursive(
    TEXT | st.sampled_from([True, False, None, 0, 1.5, 10**30]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=3,
)
FIELD = st.one_of(
    st.tuples(st.sampled_from(list(Condition.model_fields)), TEXT),
    st.tuples(st.sampled_from(["args", "options"]), st.dictionaries(TEXT, TEXT, max_size=2)),
    st.tuples(st.sampled_from([*Condition.model_fields, *ODD]), VALUE),
)
CONDITION = st.lists(FIELD, max_size=2).map(dict)
COMMANDS = ['git push -f origin "$B" "" -', "curl -sL https://a.example.com/%00 $URL", 'rm -rf "$X" ~/a/* /']


@settings(derandomize=True, max_examples=200, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(condition=CONDITION, key=st.sampled_from(["when", "unless", "after"]), arguments=VALUE)
def test_any_condition_is_refused_in_one_line_or_can_be_judged_by(project, condition, key, arguments):
    rules = {f"team.r{number}": {"verdict": "deny", "when": {}, key: condition} for number in range(3)}
    text = json.dumps({"rules": rules | {"fs.destroy": {"unless": condition}}})
    try:
        policy, problem = draft_policy(project, "p.json", text.encode()), ""
    except GuardError as error:
        policy, problem = None, str(error)
    if policy is None:
        assert problem.startswith("p.json:1: ")
        assert problem.isprintable()
        return
    snapshot = load_snapshot(project, policy)
    assert all(remark.message.isprintable() for remark in lint(snapshot))
    shells = (Shell(command, project.directory) for command in COMMANDS)
    for action in *shells, McpCall("db", "query", arguments), Fetch("://"):
        assert all(match.reason.isprintable() for match in decide(action, snapshot).matches)
