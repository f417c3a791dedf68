import json
from datetime import date
from fnmatch import fnmatchcase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from guard.effects import Push, Unknown
from guard.model import Finding, RuleId, Severity, Verdict
from guard.policy.layers import Layer, Policy
from guard.policy.patterns import Index, PathList, Sieve

PUSH = ["git", "push", "-f"]
OBSERVE, ENFORCE, LOCKED = {"mode": "observe"}, {"mode": "enforce"}, {"locked": True}
EXEMPT = {"shell": {"allow": ["git push"]}}
SEEDED = settings(derandomize=True, max_examples=300, deadline=None, database=None)


def rule(verdict):
    return {"rules": {"git.force-push": verdict}}


def policy(user, project):
    layers = [
        Layer("user", json.dumps(user).encode(), "user", home="/h"),
        Layer("project", json.dumps(project).encode(), "project", home="/h", base="/h/src/p"),
    ]
    return Policy(tuple(layers), ("/h/src/p", "/h/tree"))


@pytest.mark.parametrize(
    ("user", "project", "verdict", "would"),
    [
        ({}, {}, "deny", "deny"),
        ({}, rule("ask"), "ask", "ask"),
        (rule("allow"), {}, "allow", "allow"),
        (rule("allow"), rule("ask"), "ask", "ask"),
        (rule("deny"), rule("allow"), "deny", "deny"),
        ({}, OBSERVE, "allow", "deny"),
        ({}, OBSERVE | rule("ask"), "allow", "ask"),
        (ENFORCE, OBSERVE, "deny", "deny"),
        (ENFORCE, OBSERVE | rule("deny"), "deny", "deny"),
        (rule("ask"), OBSERVE, "ask", "ask"),
        (OBSERVE, rule("deny"), "deny", "deny"),
        (rule("allow"), OBSERVE | rule("deny"), "allow", "deny"),
        (ENFORCE | rule("allow"), OBSERVE | rule("deny"), "allow", "deny"),
        ({}, EXEMPT, "allow", "allow"),
        ({}, EXEMPT | rule("deny"), "allow", "allow"),
        (rule("ask"), EXEMPT, "ask", "ask"),
        (LOCKED, OBSERVE, "deny", "deny"),
        (LOCKED, rule("allow"), "deny", "deny"),
        (LOCKED, EXEMPT, "deny", "deny"),
        (LOCKED | rule("allow"), {}, "allow", "allow"),
        (LOCKED | rule("allow"), rule("ask"), "ask", "ask"),
        ({}, LOCKED | rule("allow"), "allow", "allow"),
        ({"locked": ["git.force-push"]}, rule("allow"), "deny", "deny"),
        ({"locked": ["git.force-push"]}, EXEMPT, "deny", "deny"),
        ({"locked": ["git.force-push"]}, OBSERVE, "deny", "deny"),
        ({"locked": ["system.sudo"]}, rule("allow"), "allow", "allow"),
        ({"locked": ["system.sudo"]}, OBSERVE, "allow", "deny"),
        ({"locked": []}, rule("allow"), "allow", "allow"),
    ],
)
def test_the_strictest_opinion_wins_and_loosening_stays_at_home(user, project, verdict, would):
    layered = policy(user, project)
    match = layered.weigh(RuleId.GIT_FORCE_PUSH, Verdict.DENY, "", exempt=layered.on_command(PUSH).exempt)
    assert (str(match.verdict), str(match.would)) == (verdict, would)


@pytest.mark.parametrize(
    ("user", "project", "verdicts"),
    [
        ({}, {"shell": {"deny": ["git p*h"]}}, ["deny"]),
        ({}, {"shell": {"deny": ["git pu", "push", "git push -f x"]}}, []),
        ({}, {"shell": {"ask": ["git 'push'"]}}, ["ask"]),
        ({}, {"shell": {"deny": ["git"], "allow": ["git push"]}}, []),
        ({"shell": {"deny": ["git"]}}, EXEMPT, ["deny"]),
        ({"shell": {"deny": ["git"]}}, OBSERVE, ["deny"]),
        ({}, OBSERVE | {"shell": {"deny": ["git"]}}, ["allow"]),
    ],
)
def test_shell_entries_are_word_prefixes(user, project, verdicts):
    assert [str(match.verdict) for match in policy(user, project).on_command(PUSH).matches] == verdicts


@pytest.mark.parametrize(
    ("patterns", "path", "denied"),
    [
        (["customers/"], "/h/src/p/data/customers/a.csv", True),
        (["customers/"], "/h/src/p/Customers/a.csv", True),
        (["customers/"], "/h/tree/customers/a.csv", True),
        (["src/"], "/h/src/p/README.md", False),
        (["src/"], "/h/src/other/README.md", False),
        (["/data"], "/h/src/p/sub/data/a", False),
        (["./data"], "/h/src/p/data/a", True),
        (["*.csv", "!public.csv"], "/h/src/p/public.csv", False),
        (["*.tar.gz"], "/h/src/p/a/b.tar.gz", True),
        (["donn\u00e9es/"], "/h/src/p/donne\u0301es/a", True),
        (["~/Documents/"], "/h/Documents/a", True),
        (["/etc/shadow"], "/etc/shadow", True),
    ],
)
def test_file_entries_are_gitignore_patterns(patterns, path, denied):
    assert bool(policy({}, {"files": {"deny_read": patterns}}).on_read(path).matches) == denied


def test_a_users_pattern_holds_outside_the_project_too():
    assert policy({"files": {"deny_read": ["*.kdbx"]}}, {}).on_read("/h/Documents/a.kdbx").matches


IGNORE = {"audit": {"ignore": [{"rule": "mcp004", "server": "d*", "expires": "2027-01-31"}]}}


@pytest.mark.parametrize(
    ("user", "project", "severity", "day", "blocks"),
    [
        ({}, {}, Severity.HIGH, 1, True),
        ({}, {}, Severity.MEDIUM, 1, False),
        ({"audit": {"block_on": "low"}}, {"audit": {"block_on": "never"}}, Severity.LOW, 1, True),
        ({}, {"audit": {"block_on": "never"}}, Severity.HIGH, 1, False),
        (LOCKED, {"audit": {"block_on": "never"}}, Severity.HIGH, 1, True),
        ({}, IGNORE, Severity.HIGH, 1, False),
        ({}, IGNORE, Severity.HIGH, 2, True),
        (LOCKED, IGNORE, Severity.HIGH, 1, True),
        ({"audit": {"block_on": "high"}}, IGNORE, Severity.HIGH, 1, True),
    ],
)
def test_a_finding_blocks_unless_every_opinion_lets_it_be(user, project, severity, day, blocks):
    finding = Finding("MCP004", severity, "db", "runs a script", "Do not.")
    assert any(policy(user, project).blocking(finding, date(2027, day, 28))) == blocks


@SEEDED
@given(st.lists(st.text("ab*?", min_size=1, max_size=4), max_size=6), st.text("ab*", max_size=5))
def test_the_index_finds_what_trying_each_pattern_would(patterns, text):
    found = Index((pattern, pattern) for pattern in patterns).find(text)
    assert sorted(found) == sorted(pattern for pattern in patterns if fnmatchcase(text, pattern))


def test_the_sieve_keeps_few_patterns_wherever_their_wildcards_stand():
    sieve = Sieve([["docs:", f"_x{number}_", ""] for number in range(10_000)] + [["", ""]])
    assert sieve.numbers("docs:get_x77_item") == [77, 10_000]


@SEEDED
@given(st.lists(st.text("ab", max_size=3), max_size=20, unique=True), st.text("ab", max_size=4))
def test_the_sieve_keeps_each_pattern_whose_piece_is_in_the_text(pieces, text):
    assert [pieces[n] for n in Sieve([[piece] for piece in pieces]).numbers(text)] == [p for p in pieces if p in text]


NAMES = st.lists(
    st.sampled_from(["a", "b1", "c.x", "*.x", "*", "**", "b?", "[ab]1", "\\a", "*1"]), min_size=1, max_size=3
).map("/".join)
PATTERNS = st.tuples(st.sampled_from(["", "", "/", "!"]), NAMES, st.sampled_from(["", "/"])).map("".join)


@SEEDED
@given(st.lists(PATTERNS, max_size=5), st.lists(st.sampled_from(["a", "b1", "c.x", ".x"]), min_size=1, max_size=4))
def test_the_path_index_finds_what_the_whole_list_would(patterns, names):
    path = "/".join(names)
    found = PathList(patterns, "/h", any_case=False).find(f"/p/{path}", ["/p"], anywhere=False)
    if GitIgnoreSpec.from_lines(patterns, backend="simple").match_file(path):
        assert found
    else:
        assert found is None or found.startswith("/")


def secrets(setting):
    return {"results": {"secrets": setting}}


@pytest.mark.parametrize(
    ("user", "project", "name", "value"),
    [
        ({}, {}, "undo", True),
        ({}, {"undo": False}, "undo", False),
        ({"undo": True}, {"undo": False}, "undo", True),
        (LOCKED, {"undo": False}, "undo", True),
        ({}, {}, "result_secrets", "mask"),
        ({}, secrets("off"), "result_secrets", "off"),
        (secrets("log"), secrets("off"), "result_secrets", "log"),
        (LOCKED, secrets("off"), "result_secrets", "mask"),
        ({}, OBSERVE, "result_secrets", "log"),
        ({}, OBSERVE | secrets("mask"), "result_secrets", "log"),
        (secrets("mask"), OBSERVE, "result_secrets", "mask"),
        ({"log": {"args": ["a"]}}, {"log": {"args": ["b", "a"]}}, "logged_args", ("a", "b")),
        ({"programs": {"kc": "kubectl"}}, {"programs": {"kc": "ls"}}, "programs", {"kc": "kubectl"}),
    ],
)
def test_settings_combine_like_rules(user, project, name, value):
    assert getattr(policy(user, project), name) == value


@pytest.mark.parametrize(("tool", "ignored"), [("git_reset", True), ("git_log", False), (None, False)])
def test_a_scan_finding_is_waived_by_rule_server_and_tool(tool, ignored):
    waiving = policy({}, {"audit": {"ignore": [{"rule": "Call.Write", "server": "git", "tool": "git_re*"}]}})
    finding = Finding("call.write", Severity.HIGH, "git", "", "", tool=tool)
    assert bool(waiving.ignoring(finding, date.today())) == ignored


MINE = {"unless": {"branch": "me/*"}}


@pytest.mark.parametrize(
    ("user", "project", "branch", "verdict"),
    [
        ({}, rule(MINE), "me/fix", "allow"),
        ({}, rule(MINE), "main", "deny"),
        ({}, rule(MINE), Unknown("$B"), "ask"),
        ({}, rule(MINE | {"verdict": "ask"}), "main", "ask"),
        ({}, rule(MINE | {"verdict": "deny"}), "me/fix", "allow"),
        (rule("deny"), rule(MINE), "me/fix", "deny"),
        (rule("deny"), rule(MINE), Unknown("$B"), "deny"),
        (rule(MINE), rule("deny"), "me/fix", "deny"),
        (LOCKED, rule(MINE), "me/fix", "deny"),
        (LOCKED, rule(MINE), Unknown("$B"), "deny"),
        ({"locked": ["git.force-push"]}, rule(MINE), "me/fix", "deny"),
        (LOCKED | rule(MINE), {}, "me/fix", "allow"),
        (OBSERVE, rule(MINE), Unknown("$B"), "allow"),
    ],
)
def test_an_exception_to_a_built_in_rule_is_a_loosening(user, project, branch, verdict):
    match = policy(user, project).weigh(RuleId.GIT_FORCE_PUSH, Verdict.DENY, "", effect=Push("origin", branch))
    assert str(match.verdict) == verdict


def test_a_files_reason_follows_the_rules_own():
    advising = policy({}, rule({"reason": "Ask in #git."}))
    match = advising.weigh(RuleId.GIT_FORCE_PUSH, Verdict.DENY, "It overwrites.")
    assert (match.verdict, match.reason) == (Verdict.DENY, "It overwrites. Ask in #git.")
    assert not advising.sets(RuleId.GIT_FORCE_PUSH)
