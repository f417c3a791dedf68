import json

import pytest

from guard.agents import claude
from guard.agents.command import COMMAND
from tests.install.files import registration

CURSOR, CLAUDE, LOCAL = ".cursor/hooks.json", ".claude/settings.json", ".claude/settings.local.json"
POLICY = "policy/mcp-policy.json"
CURSOR_TEXT, CLAUDE_TEXT = (json.dumps(registration(agent, COMMAND), indent=2) for agent in ("cursor", "claude"))


@pytest.fixture
def no_daemon(world):
    """For the checks of files alone: a stand-in for the hook, so that no case waits for a daemon to start."""
    verdict = '{"permission": "deny", "hookSpecificOutput": {"permissionDecision": "deny"}}'
    script = f"#!/bin/sh\nif grep -q force; then echo '{verdict}'; else echo {{}}; fi\n"
    world.write("../.local/bin/guard-hook", script).chmod(0o755)


def with_cursor_hook(**hook):
    return CURSOR_TEXT.replace('"hooks": {', f'"hooks": {{"stop": [{json.dumps({"command": "x"} | hook)}],')


def test_a_healthy_guard_is_proven_and_the_probes_stay_out_of_reports(guard, world):
    guard("init")
    done = world.guard("doctor")
    assert (done.returncode, done.stdout.count("let git status pass, and stopped git push --force")) == (0, 2)
    assert [record["decision"] for record in world.records("verdict")] == ["allow", "deny"] * 2
    assert world.report("summary")["calls"] == 0


def test_the_probes_suit_any_policy(guard, world, doctor):
    guard("init")
    for policy in (
        {"rules": {"git.force-push": "allow"}},
        {"rules": {"git.force-push": "ask"}},
        {"shell": {"deny": ["*"]}},
    ):
        world.policy(**policy)
        assert "problem" not in doctor()
    world.policy(mode="observe")
    assert "note observe" in doctor()
    assert "problem" not in doctor()


def test_entries_that_cannot_match_and_lists_that_shut_each_other_out_are_notes(guard, world, doctor):
    guard("init")
    world.policy(allow_servers=["docs"], deny_tools=["WebFetch"])
    world.write(world.home / ".config/guard/mcp-policy.json", {"allow_servers": ["github"]})
    report = doctor()
    assert report.count("note policy-entry") == 3
    assert "problem" not in report


@pytest.mark.parametrize(
    ("name", "content", "check", "says"),
    [
        (CURSOR, CURSOR_TEXT.replace('"failClosed": true', '"failClosed": false', 1), "weak-entry", "failClosed"),
        (CURSOR, CURSOR_TEXT.replace("beforeReadFile", "afterFileEdit"), "missing-event", "beforeReadFile"),
        (CURSOR, CURSOR_TEXT.replace("^MCP:", "^MCP:x"), "missing-event", "^MCP:"),
        (CURSOR, CURSOR_TEXT.replace('"version": 1,', ""), "dropped-file", '"version" is missing'),
        (CURSOR, CURSOR_TEXT.replace("sessionStart", "onStart"), "dropped-file", "onStart"),
        (CURSOR, "\ufeff" + CURSOR_TEXT, "dropped-file", "byte order mark"),
        (CURSOR, CURSOR_TEXT[:-1] + ",}", "dropped-file", "trailing comma"),
        (CURSOR, with_cursor_hook(command="nc unix:///x"), "dropped-file", "takes //"),
        (CURSOR, with_cursor_hook(command="ls src/*.c lib/*/"), "dropped-file", "takes /*"),
        (CURSOR, with_cursor_hook(timeout="5"), "dropped-file", "timeout"),
        (CURSOR, with_cursor_hook(matcher="*.py"), "dropped-file", "regular expression"),
        (CURSOR, '{"version": 1, "hooks": {}}', "not-registered", "are gone"),
        (CLAUDE, CLAUDE_TEXT.replace('"block"', '"continue"', 1), "weak-entry", "onFailure"),
        (CLAUDE, CLAUDE_TEXT.replace("PostToolUseFailure", "Stop"), "missing-event", "PostToolUseFailure"),
        (CLAUDE, CLAUDE_TEXT.replace("exit 2", "exit 0"), "weak-entry", "another command"),
        (CLAUDE, CLAUDE_TEXT[:-1], "dropped-file", "not valid JSON"),
        (CLAUDE, CLAUDE_TEXT.replace("30", '"30"', 1), "dropped-file", "timeout"),
        (LOCAL, {"disableAllHooks": True}, "hooks-disabled", "disableAllHooks"),
        (f"../{CLAUDE}", {"env": {"SHELLOPTS": "noexec"}}, "environment", "SHELLOPTS"),
        (POLICY, {"deny_tool": []}, "policy", "deny_tools"),
    ],
    ids=lambda value: str(value)[-20:],
)
@pytest.mark.usefixtures("no_daemon")
def test_each_way_of_going_off_is_found(guard, world, doctor, name, content, check, says):
    guard("init")
    world.write(name, content)
    problems = [line for line in doctor().splitlines() if line.startswith("problem")]
    assert problems
    assert all(line.startswith(f"problem {check}:") for line in problems)
    assert says in problems[0]
    if check in ("weak-entry", "missing-event", "not-registered"):
        guard(*problems[0].split("`")[-2].split()[1:])
        assert "problem" not in doctor()


@pytest.mark.parametrize(
    ("options", "name", "content", "note"),
    [
        ("--optional", "a", "", "optional"),
        ("--agent claude", "a", "", "not-registered"),
        ("", LOCAL, "{", "dropped-file"),
        ("", ".mcp.json", "[", "mcp-config"),
        ("", ".cursor/environment.json", {"install": "npm ci"}, "cloud"),
        ("", CURSOR, with_cursor_hook(command="ls src/*.c", matcher="(?<name>a)"), "subfolder"),
        ("--user", CLAUDE, CLAUDE_TEXT.replace('"block"', '"continue"'), "weak-entry"),
    ],
    ids=lambda value: str(value)[-20:],
)
@pytest.mark.usefixtures("no_daemon")
def test_what_leaves_calls_guarded_is_only_a_note(guard, world, doctor, options, name, content, note):
    guard("init", *options.split())
    world.write(name, content)
    found = doctor()
    assert (f"note {note}:" in found, "problem" in found) == (True, False)


@pytest.mark.parametrize("link", [CURSOR, ".cursor"])
@pytest.mark.usefixtures("no_daemon")
def test_cursor_follows_a_link_in_the_home_but_not_in_a_project(guard, world, doctor, link):
    world.write(f"../dotfiles/{CURSOR}", CURSOR_TEXT)
    for folder in world.home, world.project:
        (folder / link).parent.mkdir(exist_ok=True)
        (folder / link).symlink_to(world.home / "dotfiles" / link)
        assert ("symbolic link" in doctor()) == (folder == world.project)
    assert "symbolic link" in guard("init").err


def test_an_unguarded_project_is_not_healthy(doctor):
    assert "problem not-registered" in doctor()


@pytest.mark.usefixtures("no_daemon")
def test_a_subfolder_needs_the_local_settings(guard, world, doctor, monkeypatch):
    guard("init")
    monkeypatch.chdir(world.write("web/a", "").parent)
    assert "problem subfolder" in doctor()
    guard("init", "--local")
    assert doctor() == ""


@pytest.mark.usefixtures("no_daemon")
def test_settings_that_claude_is_told_to_skip_are_found(guard, world, doctor, monkeypatch):
    guard("init", "--user")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(world.home / "elsewhere"))
    managed = world.write("../managed.json", {"allowManagedHooksOnly": True})
    monkeypatch.setattr(claude, "managed_settings", lambda: [managed])
    found = doctor()
    assert "problem config-dir" in found
    assert "allowManagedHooksOnly" in found


def test_a_program_off_the_path_is_found(guard, doctor, monkeypatch):
    guard("init", "--optional")
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    assert "problem program" in doctor()


@pytest.mark.usefixtures("no_daemon")
def test_cursor_is_probed_through_a_login_shell(guard, world, doctor, monkeypatch):
    guard("init")
    monkeypatch.setenv("SHELL", "/bin/sh")
    world.write("../.profile", "echo Welcome\n")
    assert "problem" not in doctor()
    world.write("../.profile", "exit 0\n")
    found = doctor()
    assert ("problem probe: Cursor" in found, "probe: Claude" in found) == (True, False)


@pytest.mark.parametrize(
    ("script", "says"),
    [("echo {}", "but the hook said allow"), ("echo hello", "no verdict: hello"), ("echo full >&2; exit 2", "full")],
)
def test_a_hook_that_does_not_work_fails_its_probe(guard, world, doctor, script, says):
    guard("init")
    world.write("../.local/bin/guard-hook", f"#!/bin/sh\n{script}\n").chmod(0o755)
    assert doctor().count(says) == 2


def test_no_command_of_the_repository_is_run(world, doctor):
    command = COMMAND.replace("|| {", "; touch ran; {")
    world.write(CLAUDE, registration("claude", command))
    assert "problem weak-entry" in doctor()
    assert not (world.project / "ran").exists()
