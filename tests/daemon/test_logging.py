"""What the daemon writes to the log, and what it never does."""

import os
import pwd
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

TOKEN = "ghp" + "_" + "r8Kq2LxV9mTz4WbN7cYd1HsF6gJp3AeU5oXi"


def calls(world):
    return [record["tool_use_id"] for record in world.records() if "tool_use_id" in record]


def test_a_verdict_is_logged_with_its_call(world):
    world.policy(mode="observe")
    world.send("PreToolUse", tool_name="Bash", tool_input={"command": "git push -f"}, tool_use_id="one")
    (record,) = world.records("verdict")
    expected = {"v": 1, "agent": "claude", "tool_use_id": "one", "kind": "shell", "command": "git push -f"}
    expected |= {"decision": "allow", "would": "deny", "flagged": True, "rule": "git.force-push", "input_bytes": 11}
    assert expected.items() <= record.items()
    assert record["policy"] == world.records("policy")[0]["policy"]
    log = Path(world.report("status")["log"])
    assert (log.stat().st_mode & 0o777, world.state.stat().st_mode & 0o777) == (0o600, 0o700)


def test_no_secret_content_or_argument_is_logged(world):
    world.policy(allow_servers=["docs"])
    world.cursor_mcp("docs", "search", query="private-1")
    world.claude("Write", file_path="a.txt", content="private-2")
    world.send("beforeReadFile", file_path="a.txt", content="private-3")
    world.send("PostToolUse", tool_name="Bash", tool_input={"command": "ls"}, tool_response="private-4")
    world.pipe(b'{"private-5": ')
    for command in [
        f"curl -H 'Authorization: Bearer {TOKEN}' https://example.com/",
        "echo " + "a" * 2020 + f" {TOKEN}",
        "cat <<A <<-'B' > a.txt\nprivate-6\nA\n\tprivate-7\n\tB\nls",
        "bash -c 'cat <<E\nprivate-8\nE'",
        'git commit -m "$(cat <<E\nprivate-9\nE\n)"',
        "cat <<E; )\nprivate-10",
        "DB_PASSWORD=private-11 make; git reset --hard",
    ]:
        world.cursor_shell(command)
    text = "".join(path.read_text() for path in world.state.rglob("*.json*"))
    assert ("private-" in text, TOKEN[:14] in text) == (False, False)
    assert max(len(record.get("command", "")) for record in world.records()) <= 2048


def test_a_download_that_is_stopped_for_its_target_is_logged_with_its_server(world):
    world.policy(allow_servers=["docs"])
    assert world.cursor("FetchMcpResource", server="docs", download_path="mcp-policy.json").verdict == "deny"
    assert world.records("verdict")[0]["server"] == "docs"


def test_the_commands_around_a_here_document_stay_in_the_log(world):
    world.cursor_shell("cat <<E\ntext\nE\necho $((1 << 2))\nmake")
    assert world.records("verdict")[0]["command"] == "cat <<E\nE\necho $((1 << 2))\nmake"


def test_a_policy_can_keep_commands_out_altogether(world):
    world.policy(log={"commands": "hash"})
    world.cursor_shell("git reset --hard private")
    assert "private" not in "".join(path.read_text() for path in world.state.rglob("*.json*"))
    assert len(world.records("verdict")[0]["input_sha256"]) == 64


def test_two_copies_of_the_hook_make_one_call_even_without_an_id(world):
    with ThreadPoolExecutor(2) as pool:
        answers = list(pool.map(lambda _: world.cursor_shell("git reset --hard", tool_use_id=...), range(2)))
    assert (len({answer.reason for answer in answers}), len(set(calls(world)))) == (1, 1)


def test_an_event_without_an_id_joins_the_call_around_it(world):
    world.policy(allow_servers=["docs"])
    for call in ("one", "two"):
        nameless = {"tool_name": "MCP:search", "tool_input": {"a": 1, "b": 2}, "tool_use_id": call}
        named = {"tool_name": "search", "tool_input": '{"b":2,"a":1}', "mcp_server_name": "docs", "tool_use_id": ...}
        world.send("preToolUse", **nameless)
        world.send("beforeMCPExecution", **named)
        world.send("postToolUse", **nameless)
    assert calls(world) == ["one"] * 3 + ["two"] * 3


def test_an_id_is_one_call_unless_another_conversation_reuses_it(world):
    for conversation in ("a", "", "b", "a", "b"):
        world.cursor_shell("make", tool_use_id="call_0", conversation_id=conversation, session_id="")
    first, unnamed, other, first_again, other_again = calls(world)
    assert "call_0" == first == unnamed == first_again != other == other_again


def test_an_id_that_is_used_again_after_its_result_is_another_call(world):
    for command in ("make", "git push -f"):
        world.cursor_shell(command, tool_use_id="call_0")
        world.send("postToolUse", tool_name="Shell", tool_input={"command": command}, tool_use_id="call_0")
    first, first_result, second, second_result = calls(world)
    assert first == first_result != second == second_result


def test_a_result_finds_the_verdict_that_had_no_id(world):
    for call in ("one", "two"):
        world.cursor_shell("make", tool_use_id=...)
        world.send("postToolUse", tool_name="Shell", tool_input={"command": "make"}, tool_use_id=call, duration=9.5)
    first, first_result, second, second_result = calls(world)
    assert first == first_result != second == second_result
    assert world.records("result")[0]["duration_ms"] == 9.5


@pytest.mark.parametrize(
    ("event", "fields", "outcomes"),
    [
        ("postToolUse", {"tool_name": "MCP:a", "tool_output": '{"isError": true}'}, ["error"]),
        ("postToolUseFailure", {"tool_name": "Read", "failure_type": "permission_denied"}, ["denied"]),
        ("PostToolUseFailure", {"tool_name": "Bash"}, ["failed"]),
        ("afterShellExecution", {"command": "ls"}, ["ok"]),
        ("PostToolUse", {"tool_name": "Glob"}, []),
    ],
)
def test_a_gated_tools_result_is_logged_with_its_outcome(world, event, fields, outcomes):
    assert world.send(event, **fields).verdict == "allow"
    assert [record["outcome"] for record in world.records("result")] == outcomes


def test_a_call_is_denied_while_the_log_cannot_be_written(world):
    world.cursor_shell("ls")
    log = Path(world.report("status")["log"])
    log.unlink()
    log.mkdir()
    answer = world.cursor_shell("ls")
    assert (answer.verdict, "cannot write the log" in answer.reason) == ("failure", True)
    log.rmdir()
    assert world.cursor_shell("ls").verdict == "allow"


def test_a_record_after_a_torn_line_stands_on_its_own_line(world):
    world.cursor_shell("ls")
    log = Path(world.report("status")["log"])
    log.write_text('{"v":1,"ts":"2026-')
    world.cursor_shell("git push -f")
    assert world.report("summary")["denied"] == 1


def test_only_the_arguments_that_the_policy_names_are_logged(world):
    world.policy(allow_servers=["docs"], log={"args": ["repo", "page.id", "files.path", "note", "long", "password"]})
    given = {"repo": "shop", "page": {"id": 7, "body": "private"}, "files": [{"path": "a"}, {}, {"path": "b"}]}
    world.claude_mcp(
        "docs", "search", **given, note=f"use {TOKEN}", long="a b " * 999, password="private", title="private"
    )
    (record,) = world.records("verdict")
    assert {"repo": "shop", "page.id": 7, "files.path": ["a", "b"]}.items() <= record["args"].items()
    assert ("private" in str(record), TOKEN in str(record), record["args"]["long"][-1]) == (False, False, "…")


def test_fetches_and_searches_are_logged_without_their_secrets(world):
    world.claude("WebFetch", url=f"https://example.com/a?token={TOKEN}", prompt="private")
    world.claude("WebSearch", query="python dataclass slots")
    shown = world.guard("log").stdout
    assert ("fetch https://example.com/a?token=" in shown, "search python dataclass slots" in shown) == (True, True)
    assert (TOKEN in str(world.records()), "private" in str(world.records())) == (False, False)
    assert {row["kind"] for row in world.report("summary")["kinds"]} == {"fetch", "search"}


def test_a_result_is_masked_even_while_the_log_cannot_be_written(world):
    Path(world.report("status")["log"]).mkdir(parents=True)
    response = {"stdout": TOKEN, "stderr": "", "interrupted": False}
    answer = world.send("PostToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_response=response)
    assert answer.reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"] == "[masked by guard]"


@pytest.mark.parametrize(
    ("url", "logged"),
    [
        ("https://ada:p@ss@example.com/acme/shop.git?key=1", "https://example.com/acme/shop.git"),
        (f"https://{TOKEN}@example.com/acme/shop", "https://example.com/acme/shop"),
        ("git@example.com:acme/shop.git", "example.com:acme/shop.git"),
        ("/srv/a@b/shop.git", "/srv/a@b/shop.git"),
    ],
)
def test_a_record_says_where_it_comes_from(world, url, logged):
    world.cursor_shell("ls")
    world.git("remote", "add", "fork", "https://example.com/ada/shop")
    world.git("remote", "add", "origin", url)
    world.cursor_shell("ls")
    before, after = world.records("verdict")
    assert (before.get("remote"), after["remote"]) == (None, logged)
    assert (after["host"], after["user"]) == (socket.gethostname(), pwd.getpwuid(os.geteuid()).pw_name)
    assert world.guard("--version").stdout.split()[1] == after["guard"]
