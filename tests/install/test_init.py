import codecs
import json
import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from guard.agents.agent import InstallScope
from guard.agents.command import COMMAND, OPTIONAL_COMMAND
from guard.cli import init
from guard.install.targets import TARGETS
from tests.install.files import registration

CURSOR, CLAUDE, LOCAL = ".cursor/hooks.json", ".claude/settings.json", ".claude/settings.local.json"
POLICY = "policy/mcp-policy.json"
REPOSITORY = Path(__file__).parents[2]
THEIRS = {"type": "command", "command": "./scripts/my-guard-hook.sh"}


def load(path):
    return json.loads(Path(path).read_bytes())


def test_the_repositorys_hook_files_are_what_init_writes(world):
    done = world.guard("init")
    assert (done.returncode, done.stderr) == (0, "")
    assert (world.project / CURSOR).read_bytes() == (REPOSITORY / CURSOR).read_bytes()
    assert (world.project / CLAUDE).read_bytes() == (REPOSITORY / ".claude/settings.example.json").read_bytes()
    assert (world.pid, world.records()) == (None, [])


@pytest.mark.parametrize(
    ("options", "written"),
    [
        ("", {f"project/{name}" for name in (CURSOR, CLAUDE, POLICY)}),
        ("--agent Cursor", {f"project/{CURSOR}", f"project/{POLICY}"}),
        ("--local", {f"project/{LOCAL}", f"project/{POLICY}"}),
        ("--user", {CURSOR, CLAUDE, ".config/guard/mcp-policy.json"}),
        ("--dry-run", set()),
    ],
)
def test_each_scope_writes_its_files_once(guard, files, options, written):
    assert guard("init", *options.split()).code == 0
    first = files()
    assert set(first) == written
    assert guard("init", *options.split()).code == 0
    assert files() == first


def test_a_subfolder_guards_the_whole_repository(guard, world, monkeypatch):
    monkeypatch.chdir(world.write("web/a", "").parent)
    assert "../.claude/settings.json" in guard("init").out
    assert load(world.project / CLAUDE) == registration("claude", COMMAND)


def test_a_dry_run_shows_the_lines_but_no_secret(guard, world):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    world.write(CLAUDE, {"env": {"GITHUB_TOKEN": token}})
    world.write(CURSOR, json.dumps({"token": token}))
    out = guard("init", "--dry-run").out
    assert '"onFailure": "block"' in out
    assert "would be updated .claude/settings.json" in out
    assert token not in out
    assert not world.state.exists()


@pytest.mark.parametrize(
    ("options", "path", "keys"),
    [
        ("", POLICY, {}),
        ("--observe", POLICY, {"mode": "observe"}),
        ("--user", "../.config/guard/mcp-policy.json", {"locked": True, "allow_servers": ["*"]}),
    ],
)
def test_the_starter_policy_has_no_opinion_that_was_not_asked_for(guard, options, path, keys):
    assert guard("init", *options.split()).err == ""
    assert load(path) == {"version": 1, "ask_tools": [], "deny_tools": []} | keys


def test_a_policy_that_exists_is_never_loosened(guard, world):
    policy = world.write(".cursor/hooks/mcp-policy.json", "{}")
    assert 'set "mode": "observe"' in guard("init", "--observe").err
    assert (policy.read_text(), (world.project / POLICY).exists()) == ("{}", False)


def test_observing_under_a_locked_policy_is_pointed_out(guard):
    guard("init", "--user")
    assert '"locked"' in guard("init", "--observe").err


SAVED = {
    "tabs": lambda value: json.dumps(value, indent="\t").encode(),
    "one line": lambda value: json.dumps(value, separators=(",", ":")).encode(),
    "CRLF and BOM": lambda value: codecs.BOM_UTF8 + json.dumps(value, indent=4).replace("\n", "\r\n").encode(),
    "UTF-16": lambda value: json.dumps(value, indent=2, ensure_ascii=False).encode("utf-16"),
    "repeated key": lambda value: b'{\n  "hooks": {},' + json.dumps(value, indent=2).encode()[1:],
}


@pytest.mark.parametrize("form", SAVED)
def test_uninstall_restores_the_very_bytes(guard, world, form):
    value = {"language": "日本語", "hooks": {"SessionStart": [], "PreToolUse": [{"hooks": [THEIRS]}]}, "z": 1}
    path = world.write(CLAUDE, before := SAVED[form](value))
    assert guard("init").err == ""
    ours = registration("claude", COMMAND)["hooks"]
    ours["PreToolUse"].insert(0, {"hooks": [THEIRS]})
    assert load(path) == value | {"hooks": ours}
    if form == "CRLF and BOM":
        assert path.read_bytes().count(b"\n") == path.read_bytes().count(b"\r\n")
    assert guard("uninstall").code == 0
    assert path.read_bytes() == before


def test_cursors_comments_stay(guard, world):
    path = world.write(
        CURSOR, before := '// ours\n{\n  "version": 1, /* yes */\n  "hooks": {\n    // none yet\n  }\n}\n'
    )
    assert guard("init").err == ""
    assert "// none yet" in path.read_text()
    guard("uninstall")
    assert path.read_text() == before


def test_a_link_and_a_mode_stay(guard, world):
    real = world.write("../dotfiles/claude.json", {})
    real.chmod(0o600)
    (world.project / ".claude").mkdir()
    (world.project / CLAUDE).symlink_to(real)
    guard("init")
    assert (world.project / CLAUDE).is_symlink()
    assert (load(real), real.stat().st_mode & 0o777) == (registration("claude", COMMAND), 0o600)


@pytest.mark.parametrize("content", [b"", b"\r\n", codecs.BOM_UTF8, b'{"hooks": null}'])
@pytest.mark.parametrize("agent", ["cursor", "claude", "codex", "gemini", "copilot"])
def test_a_blank_file_is_filled(guard, world, agent, content):
    path = world.write(TARGETS[agent].setup.files[InstallScope.PROJECT], content)
    assert guard("init", "--agent", agent).code == 0
    assert load(path) == registration(agent, COMMAND)


@pytest.mark.parametrize(
    "content",
    [
        b'{"hooks": {"stop": [{"command": "x"}]}}',
        codecs.BOM_UTF8 + b'{"version": 1, "hooks": {"stop": [{"command": "x"}]}}',
        '{"version": 1, "hooks": {"stop": [{"command": "x"}]}}'.encode("utf-16"),
    ],
)
def test_a_file_that_cursor_ignored_is_woken_with_a_warning(guard, world, content):
    path = world.write(CURSOR, content)
    done = guard("init")
    assert (done.code, "wakes any hooks" in done.err) == (0, True)
    merged = json.loads(path.read_text())
    assert (merged["version"], merged["hooks"]["stop"]) == (1, [{"command": "x"}])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (CLAUDE, '{\n  // mine\n  "model": "a"\n}', "settings.json:2: has a comment"),
        (CLAUDE, '{"model": "a",}', "trailing comma"),
        (CLAUDE, '{"hooks": {"PostToolUseFailure": {}}}', '"PostToolUseFailure" must be a list'),
        (CLAUDE, '{"hooks": []}', '"hooks" must be an object'),
        (CLAUDE, "[]", "must be an object"),
        (CURSOR, '{"hooks": {},}', "trailing comma"),
        (CURSOR, '{"hooks": ', "not valid JSON"),
        (CURSOR, b'{"a": "\xe9"}', "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_merged_is_left_alone(guard, world, name, content, cause):
    before = world.write(name, content).read_bytes()
    done = guard("init")
    agent, other = ("cursor", CLAUDE) if name == CURSOR else ("claude", CURSOR)
    assert (done.code, cause in done.err, (world.project / name).read_bytes()) == (2, True, before)
    assert json.loads(done.err[done.err.index("\n{") :]) == registration(agent, COMMAND)
    assert b"guard-hook" in (world.project / other).read_bytes()
    assert guard("uninstall").code == 0


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (CURSOR, {"version": 1, "hooks": {"stop": [{"command": "curl https://example.com"}]}}, "takes // in a string"),
        (CURSOR, {"version": 1, "hooks": {"onSave": []}}, "not one of Cursor's events"),
        (CLAUDE, {"disableAllHooks": True}, "disableAllHooks"),
    ],
)
def test_a_file_that_keeps_the_guard_off_is_warned_of(guard, world, name, content, cause):
    world.write(name, content)
    done = guard("init")
    assert (done.code, cause in done.err) == (0, True)


def test_older_and_optional_entries_are_upgraded_in_place(guard, world):
    old = {"command": COMMAND.replace("is missing", "is absent")}
    hooks = {
        "beforeShellExecution": [old, THEIRS],
        "preToolUse": [{"command": "guard-hook", "matcher": "Write"}],
        "afterShellExecution": [{"command": "/opt/venv/bin/guard-hook", "timeout": 5}],
    }
    path = world.write(CURSOR, {"version": 1, "hooks": hooks})
    for options, command in (["--optional"], OPTIONAL_COMMAND), ([], COMMAND):
        guard("init", *options)
        wanted = registration("cursor", command)["hooks"]
        wanted["beforeShellExecution"].append(THEIRS)
        assert load(path)["hooks"] == wanted | {"afterShellExecution": [{"command": command, "timeout": 5}]}


def test_a_sound_entry_keeps_what_the_user_gave_it(guard, world):
    settings = registration("claude", COMMAND)
    settings["hooks"]["PreToolUse"][0]["hooks"][0] |= {"timeout": 60, "statusMessage": "Checking"}
    world.write(CLAUDE, settings)
    assert "unchanged .claude/settings.json" in guard("init").out


def test_the_optional_hook_passes_only_where_the_guard_is_missing(world):
    payload = json.dumps(world.payload("PreToolUse", tool_name="Bash", tool_input={"command": "git push --force"}))

    def answer(**env):
        options = world.hook_options(**env) | {"args": OPTIONAL_COMMAND}
        return json.loads(subprocess.run(**options, input=payload.encode(), capture_output=True, check=True).stdout)

    assert answer(PATH="/usr/bin:/bin") == {}
    assert answer()["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_local_settings_stay_out_of_commits(guard, world):
    guard("init", "--local")
    guard("init", "--local")
    world.git("check-ignore", LOCAL)
    assert (world.project / ".git/info/exclude").read_text().count(LOCAL) == 1


def test_a_hook_that_would_not_be_found_comes_with_a_mend_that_works(guard, world, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    done = guard("init")
    assert done.code == 0
    subprocess.run(done.err.partition("Link it: ")[2], shell=True, check=True)
    assert guard("init").err == ""


@pytest.mark.parametrize(
    "options", ["--user --local", "--local --agent cursor", "--cloud --user", "--source x", "--user --allow-configured"]
)
def test_options_that_conflict_change_nothing(guard, files, options):
    done = guard("init", *options.split())
    assert (done.code, options.split()[0] in done.err, files()) == (2, True, {})


def test_the_home_is_no_project(guard, world, files, monkeypatch):
    monkeypatch.chdir(world.home)
    done = guard("init")
    assert (done.code, "--user" in done.err, files()) == (2, True, {})


def test_native_windows_is_turned_away(guard, files, monkeypatch):
    monkeypatch.setattr(init, "os", SimpleNamespace(name="nt", environ=os.environ))
    assert ("WSL" in guard("init").err, files()) == (True, {})
