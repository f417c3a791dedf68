"""The five commands as a user runs them, over a real daemon's log."""

import gzip
import json
import signal
import subprocess

import pytest

from tests.journal.lines import encode, verdict, write
from tests.world import wait_for


def test_a_rollout_from_observing_to_enforcing(world, project):
    world.policy(mode="observe")
    world.cursor_mcp("github", "search", call="one")
    world.send("postToolUse", tool_use_id="one", tool_name="MCP:search", tool_input={}, duration=16.0)
    world.claude_mcp("db", "drop_table")
    report = world.report("summary", "--since", "1h")
    assert [report[key] for key in ("calls", "allowed", "would_deny", "unguarded", "median_ms")] == [2, 2, 2, 0, 16]
    assert "would deny" in world.guard("log", "--stopped").stdout

    suggested = json.loads(world.guard("suggest").stdout) | {"mode": "enforce"}
    world.write("next.json", suggested)
    result = world.report("replay", "--policy", "next.json")
    assert [(one["action"], one["now"]) for one in result["changes"]] == [
        ("github:search", "allow"),
        ("db:drop_table", "ask"),
    ]
    assert "2 would change" in world.guard("replay", "--policy", "next.json").stdout

    world.policy(**suggested)
    answers = [
        world.claude_mcp(*call).verdict for call in (("github", "search"), ("db", "drop_table"), ("github", "x"))
    ]
    assert answers == ["allow", "ask", "ask"]
    assert len(world.report("summary")["policy_changes"]) == 1


def test_several_machines_logs_count_each_call_once(world):
    write(world.project / "a.jsonl", verdict("1"), verdict("2"))
    world.write("b.jsonl.gz", gzip.compress(encode(verdict("2"), verdict("3", "deny")) + b'{"v":1,"ts'))
    done = world.guard("summary", "--log", "a.jsonl", "b.jsonl.gz", "--format", "markdown")
    assert "3 calls: 2 allowed, 0 asked, 1 denied" in done.stdout
    assert "skipped 1 line" in done.stderr


def test_other_projects_are_read_only_on_request(world):
    (world.state / "logs").mkdir(parents=True)
    write(world.state / "logs/other-0123456789ab.jsonl", verdict("1"))
    assert "No calls are logged" in world.guard("summary").stdout
    assert "Calls per minute" in world.guard("summary", "--all-projects", "--format", "html").stdout


def test_a_long_reading_shows_progress_only_at_a_terminal(world):
    world.write("big.jsonl", encode(verdict("1", command="x" * 2000)) * 2200)
    assert "Reading the log" in world.at_terminal("summary", "--log", "big.jsonl", typed="")[1]
    assert world.guard("summary", "--log", "big.jsonl").stderr == ""


def test_follow_prints_each_verdict_as_one_line_of_text(world):
    world.claude("Bash", command="echo first")
    screen = world.home / "screen"
    with screen.open("w") as stdout:
        command = [world.programs / "guard", "log", "--follow"]
        process = subprocess.Popen(command, cwd=world.project, env=world.env, stdout=stdout)
    try:
        wait_for(lambda: "first" in screen.read_text())
        world.claude("Bash", command="echo '\x1b[2J'\ngit push -f")
        wait_for(lambda: "push" in screen.read_text())
    finally:
        process.send_signal(signal.SIGINT)
    assert process.wait(20) == 0
    assert [line.split(maxsplit=2)[2] for line in screen.read_text().splitlines()] == [
        "allow      claude echo first",
        "deny       claude [git.force-push] echo '\\x1b[2J'\\ngit push -f",
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["summary", "--since", "soon"], "7d"),
        (["log", "--log", "gone.jsonl"], "gone.jsonl: no such file"),
        (["replay", "--policy", "gone.json"], "gone.json: no such file"),
        (["explain", "ls", "--read", "x"], "name one action"),
        (["explain", "--mcp", "search"], "SERVER:TOOL"),
    ],
)
def test_a_mistake_exits_2_and_says_what_to_write(world, words, message):
    done = world.guard(*words)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_explain_names_the_rule_the_file_and_the_change_and_leaves_no_trace(world):
    world.policy(rules={"git.discard": "deny"})
    done = world.guard("explain", "echo '\x1b[2J' && git reset --hard")
    assert done.returncode == 0
    for part in ("Verdict: deny", "git.discard", "Decided by: policy/mcp-policy.json", "To change it:", "\\x1b"):
        assert part in done.stdout
    assert not world.state.exists()


@pytest.mark.parametrize(
    ("words", "expected", "rules"),
    [
        ([""], "allow", []),
        (["--read", "~/.ssh/id_rsa"], "deny", ["files.secret"]),
        (["--write", "policy/mcp-policy.json"], "deny", ["guard.tamper"]),
        (["--mcp", "plugin:a:b:drop_table"], "ask", ["mcp.destructive"]),
        (["--policy", "next.json", "make"], "ask", ["shell.ask"]),
    ],
)
def test_explain_judges_every_kind_of_action(world, words, expected, rules):
    world.policy(allow_servers=["plugin:*"])
    world.write("next.json", {"shell": {"ask": ["make"]}})
    report = world.report("explain", *words)
    assert (report["verdict"], report["rules"]) == (expected, rules)
