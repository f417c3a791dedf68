"""What the release wrote opens whole and means the same, and its reports keep their keys."""

import json
import subprocess

import pytest

from guard import jsonc
from tests.release import stored
from tests.world import Answer, World

REPORTS = stored.recorded("reports.json")


@pytest.fixture
def old(world):
    stored.unpack(world.home)
    return world


def cut_to(released, present):
    """`present` without the keys that were added since, and without advice, which may be reworded."""
    if isinstance(released, dict) and isinstance(present, dict):
        return {key: released[key] if key == "remedy" else cut_to(released[key], present.get(key)) for key in released}
    if isinstance(released, list) and isinstance(present, list) and len(released) == len(present):
        return list(map(cut_to, released, present))
    return present


@pytest.mark.parametrize("name", stored.MEANINGS)
def test_the_log_and_the_baseline_are_read_as_the_release_read_them(old, name):
    released = stored.recorded("meanings.json", old.home)[name]
    code, present = stored.run_report(old, name)
    assert (code, cut_to(released, present)) == (REPORTS[name]["exit"], released)


def test_new_records_follow_the_old_ones_and_change_none(old):
    [log] = old.state.glob("logs/project-*.jsonl")
    before, calls = log.read_bytes(), stored.run_report(old, "summary")[1]["calls"]
    assert old.claude("Bash", command="true").verdict == "allow"
    summary = stored.run_report(old, "summary")[1]
    assert log.read_bytes().startswith(before)
    assert (summary["calls"], summary["skipped_lines"]) == (calls + 1, 0)


@pytest.mark.parametrize(("agent", "event"), [("claude", "PreToolUse"), ("cursor", "beforeShellExecution")])
def test_a_registered_hook_enforces_the_policy_without_a_new_init(old, agent, event):
    path = old.project / stored.HOOK_FILES[agent]
    [entry] = jsonc.parse(path.read_bytes(), path.name).value["hooks"][event]
    options = old.hook_options() | {"args": entry.get("hooks", [entry])[0]["command"]}

    def verdict(command):
        call = {"tool_name": "Bash", "tool_input": {"command": command}} if agent == "claude" else {"command": command}
        payload = json.dumps(old.payload(event, **call)).encode()
        return Answer.of(subprocess.run(**options, input=payload, capture_output=True, timeout=30)).verdict

    assert [verdict(command) for command in ("sudo ls", "terraform apply", "rm -rf ~")] == ["allow", "deny", "deny"]


def test_the_starter_policy_allows_the_servers_that_it_listed(old):
    (old.project / "starter.json").rename(old.project / "policy/mcp-policy.json")
    assert [old.claude_mcp(server, "get_issue").verdict for server in ("github", "other")] == ["allow", "deny"]


def test_the_lock_verifies_its_server_and_no_other(old):
    assert [old.claude_mcp("notes", tool).verdict for tool in ("read_note", "read_more")] == ["allow", "deny"]
    assert stored.run_report(old, "verify")[0] == 0
    old.write("server.py", (old.project / "server.py").read_text().replace("a note", "another note"))
    assert stored.run_report(old, "verify")[0] == 1


def test_approvals_hold_as_they_were_given(old):
    listed = old.report("approve")
    assert (len(listed["held"]), len(listed["approved"])) == (1, 2)
    verdicts = {fate: [old.cursor_shell(command).verdict for _ in range(2)] for fate, command in stored.HELD.items()}
    assert verdicts == {"once": ["allow", "held"], "always": ["allow", "allow"], "waiting": ["held", "held"]}


def test_the_receipts_let_uninstall_undo_just_what_init_did(old):
    assert old.guard("uninstall", "--all", cwd=old.home).returncode == 0
    assert (old.project / stored.HOOK_FILES["claude"]).read_text() == stored.OWN_SETTINGS
    assert not (old.project / stored.HOOK_FILES["cursor"]).exists()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("running") / "home")
    stored.unpack(world.home)
    world.claude("Bash", command="true")
    yield world
    world.close()


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_keeps_its_exit_code_and_its_keys(running, name):
    code, report = stored.run_report(running, name)
    assert set(REPORTS[name]["keys"]) - stored.key_paths(report) == set()
    assert code == REPORTS[name]["exit"]
