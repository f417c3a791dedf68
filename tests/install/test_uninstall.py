import json
import shutil

from guard.agents.command import COMMAND
from tests.install.files import registration

CURSOR, CLAUDE = ".cursor/hooks.json", ".claude/settings.json"
POLICY = "project/policy/mcp-policy.json"


def test_what_init_created_goes_and_the_policy_stays(guard, world, files):
    guard("init", "--cloud", "--source", "https://example.com/guard.git")
    guard("init", "--local")
    before = files()
    assert "would be removed" in guard("uninstall", "--dry-run").out
    assert files() == before
    assert guard("uninstall").code == 0
    assert set(files()) == {POLICY}
    assert not (world.project / ".cursor").exists()
    assert "not registered" in guard("uninstall").out


def test_what_was_added_since_stays(guard, world):
    guard("init")
    settings = registration("claude", COMMAND)
    theirs = {"type": "command", "command": "./log && guard-hook"}
    settings["hooks"]["PreToolUse"][0]["hooks"].append(theirs)
    path = world.write(CLAUDE, settings)
    assert "mentions the guard, and stays" in guard("uninstall").err
    assert json.loads(path.read_text()) == {"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [theirs]}]}}


def test_a_teammate_removes_the_entries_and_no_list(guard, world):
    path = world.write(CURSOR, whole := registration("cursor", COMMAND))
    guard("uninstall")
    assert json.loads(path.read_text()) == {"version": 1, "hooks": {event: [] for event in whole["hooks"]}}


def test_a_receipt_for_a_file_since_replaced_is_void(guard, world):
    guard("init")
    path = world.write(CLAUDE, mine := {"hooks": {"PreToolUse": []}})
    guard("init")
    guard("uninstall")
    assert json.loads(path.read_text()) == mine


def test_one_scope_or_agent_leaves_the_others(guard, files):
    for options in [], ["--user"], ["--local"]:
        guard("init", *options)
    left = set(files())
    for options, gone in [
        (["--local"], {"project/.claude/settings.local.json"}),
        (["--agent", "cursor"], {f"project/{CURSOR}"}),
        (["--user"], {CURSOR, CLAUDE}),
    ]:
        assert ("uninstall --user" in guard("uninstall", *options).out) == (options != ["--user"])
        assert set(files()) == (left := left - gone)


def test_all_clears_every_place_and_goes_on_past_a_broken_one(guard, world, files, monkeypatch):
    for name in "project", "other", "deleted", "broken":
        monkeypatch.chdir(world.write(f"../{name}/README", "").parent)
        guard("init")
    guard("init", "--user")
    shutil.rmtree(world.home / "deleted")
    world.write(f"../broken/{CLAUDE}", '{"guard-hook"')
    assert world.claude("Bash", command="ls").verdict == "allow"
    monkeypatch.chdir(world.home)
    done = guard("uninstall", "--all")
    assert (done.code, "broken/.claude/settings.json:1" in done.err) == (2, True)
    assert [name for name, content in files().items() if b"guard-hook" in content] == [f"broken/{CLAUDE}"]
    assert world.pid is None
