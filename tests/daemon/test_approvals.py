"""Held calls, and `guard approve` at a real terminal."""

import json
import os
import pwd
import time

import pytest

from guard.daemon.approvals import CALL_SECONDS

RESET = "git reset --hard"


@pytest.fixture(autouse=True)
def policy(world):
    world.policy(allow_servers=["github"], ask_tools=["github:merge"])


def test_an_approval_admits_one_call_with_exactly_that_input(world):
    held = world.cursor_mcp("github", "merge", title="customer-4711")
    code, screen = world.at_terminal("approve", held.code.lower())
    assert (held.verdict, code, "customer-4711" in screen) == ("held", 0, True)
    assert world.cursor_mcp("github", "merge", title="other").verdict == "held"
    for _copy_of_the_hook in range(2):
        assert world.cursor_mcp("github", "merge", call="retry", title="customer-4711").verdict == "allow"
    assert world.cursor_mcp("github", "merge", title="customer-4711").verdict == "held"
    assert not [path for path in world.state.rglob("*.json*") if "customer-4711" in path.read_text()]


def ended(world, **fields):
    world.send("postToolUse", tool_name="Shell", tool_input={"command": RESET}, **fields)


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("call", ["call_0", ...])
def test_an_approval_ends_with_its_call(world, call, restart):
    for _approval in range(2):
        world.at_terminal("approve", world.cursor_shell(RESET).code)
        for _copy_of_the_hook in range(1 if call is ... else 3):
            assert world.cursor_shell(RESET, tool_use_id=call).verdict == "allow"
        if restart:
            world.close()
        ended(world, tool_use_id=call)
        assert world.cursor_shell(RESET, tool_use_id=call).verdict == "held"


def test_without_an_id_an_approval_admits_two_copies_of_the_hook_and_no_more(world):
    world.at_terminal("approve", world.cursor_shell(RESET, tool_use_id=...).code)
    assert world.cursor_shell(RESET, tool_use_id=...).verdict == "allow"
    assert world.cursor_shell(RESET).verdict == "held"
    assert world.cursor_shell(RESET, tool_use_id=..., conversation_id="other").verdict == "held"
    world.close()
    assert [world.cursor_shell(RESET, tool_use_id=...).verdict for _ in range(4)] == ["allow", "held", "held", "held"]


def test_a_call_whose_end_is_never_reported_keeps_its_approval_only_briefly(world):
    world.at_terminal("approve", world.cursor_shell(RESET).code)
    world.cursor_shell(RESET, tool_use_id="one")
    (entry,) = json.loads((world.state / "approvals.json").read_text())["entries"]
    assert entry["until"] < time.time() + CALL_SECONDS


def test_an_approval_names_its_approver_and_the_call_names_it(world):
    world.at_terminal("approve", code := world.cursor_shell(RESET).code)
    world.cursor_shell(RESET)
    (record,) = world.records("approval")
    assert pwd.getpwuid(os.geteuid()).pw_name in record["approver"]
    assert (record["action"], world.records("verdict")[-1]["approval"]) == (RESET, code)
    assert world.report("summary")["approvals"][0]["approver"] == record["approver"]


def test_an_approval_holds_for_one_directory_and_one_project(world):
    world.at_terminal("approve", world.cursor_shell(RESET).code)
    other = world.write("../other/a", "").parent
    assert world.cursor_shell(RESET, cwd="sub").verdict == "held"
    assert world.cursor_shell(RESET, cwd=str(world.project), workspace_roots=[str(other)]).verdict == "held"
    assert world.cursor_shell(RESET).verdict == "allow"
    assert [world.records("verdict")[-1][key] for key in ("decision", "would", "approved")] == ["allow", "ask", True]


def test_an_approved_write_must_bring_the_same_content(world):
    world.at_terminal("approve", world.cursor("Write", file_path=".mcp.json", content="{}").code)
    assert world.cursor("Write", file_path=".mcp.json", content="[]").verdict == "held"
    assert world.cursor("Write", file_path=".mcp.json", content="{}").verdict == "allow"


def test_nothing_is_approved_without_a_yes_at_a_terminal(world):
    code = world.cursor_shell(RESET).code
    assert "terminal" in world.guard("approve", code).stderr
    assert world.at_terminal("approve", code, typed="\n")[0] == 1
    assert world.at_terminal("approve", "ZZZZ")[0] == 2
    assert world.at_terminal("approve", code, "--for", "ever")[0] == 2
    assert world.cursor_shell(RESET).code == code


def test_an_approval_for_a_time_repeats_and_outlives_the_daemon_until_revoked(world):
    code = world.cursor_shell(RESET).code
    assert [row["action"] for row in world.report("approve")["held"]] == [RESET]
    world.close()
    assert world.at_terminal("approve", code, "--for", "8h")[0] == 0
    assert [world.cursor_shell(RESET).verdict for _ in range(3)] == ["allow"] * 3
    assert [row["code"] for row in world.report("approve")["approved"]] == [code]
    assert world.guard("approve", code, "--revoke").returncode == 0
    assert world.cursor_shell(RESET).verdict == "held"
    assert [record["state"] for record in world.records("approval")] == ["granted", "revoked"]


@pytest.mark.parametrize(
    "change",
    [
        lambda entry: {"until": entry["until"] - 601},
        lambda entry: {key: entry[key] + 100 * 86_400 for key in ("held_at", "until")},
        lambda _: {"until": "soon"},
        lambda _: {"used_by": 7},
    ],
    ids=["expired", "given by a clock that was ahead", "damaged", "damaged otherwise"],
)
def test_an_approval_that_is_out_of_date_or_damaged_admits_nothing(world, change):
    world.at_terminal("approve", world.cursor_shell(RESET).code)
    path = world.state / "approvals.json"
    stored = json.loads(path.read_text())
    stored["entries"][0] |= change(stored["entries"][0])
    path.write_text(json.dumps(stored))
    assert world.cursor_shell(RESET).verdict == "held"


def test_an_approval_does_not_lift_a_deny(world):
    world.at_terminal("approve", world.cursor_shell(RESET).code)
    world.policy(rules={"git.discard": "deny"})
    assert world.cursor_shell(RESET).verdict == "deny"


def test_what_is_shown_for_approval_is_text(world):
    _, screen = world.at_terminal("approve", world.cursor_shell(f"{RESET} #\x1b[2K\rls").code, typed="n\n")
    assert ("\x1b" in screen, "\\x1b[2K\\rls" in screen) == (False, True)


def test_cursor_is_left_to_ask_only_where_it_can(world):
    world.policy(allow_servers=["github"], ask_tools=["merge"], cursor_ask="prompt")
    assert world.cursor_shell(RESET).verdict == "ask"
    assert world.cursor("Write", file_path=".mcp.json", content="{}").verdict == "held"
    assert world.cursor_mcp("github", "merge").verdict == "held"
    world.cursor_mcp("github", "search")
    assert world.cursor_mcp("github", "merge").verdict == "ask"
