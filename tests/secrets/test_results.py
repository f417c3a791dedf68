"""Results through the real hook. What each agent makes of a reply is tested in `tests/agents`."""

import json

import pytest

from guard.daemon import results
from guard.project.locate import find_project
from guard.project.snapshot import load_snapshot
from guard.secrets import MASKED
from tests.audit.entries import OPAQUE, TOKEN
from tests.secrets.fakes import PASSWORD


def shown(world, stdout):
    """What Claude Code would show the model of a command's output."""
    response = {"stdout": stdout, "stderr": "", "interrupted": False}
    reply = world.send("PostToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_response=response).reply
    return reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"] if reply else stdout


def test_dotenv_values_follow_the_files(world):
    both = f"{PASSWORD} {OPAQUE}"
    assert shown(world, both) == both
    world.write(".env", f"DB_PASSWORD={PASSWORD}\r\n".encode("utf-16"))
    assert shown(world, both) == f"{MASKED} {OPAQUE}"
    world.write(".env", f"DB_PASSWORD={OPAQUE}")
    assert shown(world, both) == f"{PASSWORD} {MASKED}"
    world.write("apps/api/.env.production", f"SMTP_PASS={PASSWORD}")
    assert shown(world, both) == f"{MASKED} {MASKED}"
    (world.project / ".env").unlink()
    assert shown(world, both) == f"{MASKED} {OPAQUE}"


def test_templates_and_dependencies_hold_no_secrets(world):
    for name in (".env.example", "node_modules/a/.env"):
        world.write(name, f"DB_PASSWORD={PASSWORD}")
    (world.project / ".env").symlink_to("nowhere")
    assert shown(world, PASSWORD) == PASSWORD


def test_a_secret_is_logged_by_name_and_stored_nowhere(world):
    world.write(".env", f"DB_PASSWORD={PASSWORD}")
    shown(world, PASSWORD)
    failed = world.send("PostToolUseFailure", tool_name="Bash", tool_input={"command": "make"}, error=TOKEN)
    assert "rotated" in json.dumps(failed.reply)
    first, second = world.records("result")
    assert first["masked"] == [{"kind": "dotenv value", "name": "DB_PASSWORD", "file": ".env"}]
    assert second["leaked"] == [{"kind": "GitHub token"}]
    logged = json.dumps([world.records(), failed.reply])
    assert (PASSWORD in logged, TOKEN in logged) == (False, False)


@pytest.mark.parametrize(
    ("policy", "leaked"),
    [({"results": {"secrets": "log"}}, True), ({"mode": "observe"}, True), ({"results": {"secrets": "off"}}, False)],
)
def test_a_policy_may_only_log_or_not_look(world, policy, leaked):
    world.policy(**policy)
    assert shown(world, TOKEN) == TOKEN
    assert ("leaked" in world.records("result")[0]) == leaked


def test_a_secret_in_a_file_that_cursor_reads_is_listed_for_rotation(world):
    world.write(".env", f"DB_PASSWORD={PASSWORD}")
    assert world.send("beforeReadFile", file_path="out.log", content=f"login {PASSWORD}").verdict == "allow"
    summary = world.report("summary")
    assert (summary["calls"], [leak["name"] for leak in summary["rotate"]]) == (1, ["DB_PASSWORD"])


def test_a_broken_policy_still_masks(world):
    world.write("policy/mcp-policy.json", "{")
    assert shown(world, TOKEN) == MASKED


def test_a_result_that_cannot_be_checked_is_withheld(tmp_path):
    nested = [TOKEN]
    for _ in range(5000):
        nested = [nested]
    snapshot = load_snapshot(find_project(str(tmp_path), "/nowhere"))
    screened = results.screen({"type": "text", "text": TOKEN, "more": nested}, True, snapshot)
    assert screened.replacement["type"] == "text"
    assert TOKEN not in json.dumps(screened.replacement)
