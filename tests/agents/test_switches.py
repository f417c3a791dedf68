import codecs
import json

import pytest

from guard.agents import claude
from guard.agents.command import COMMAND, OPTIONAL_COMMAND
from guard.agents.switches import disabling
from guard.project.locate import find_project

SHARED, LOCAL, USER = "project/.claude/settings.json", "project/.claude/settings.local.json", ".claude/settings.json"


def guarded(command=COMMAND, event="PreToolUse", matcher="*", **changes):
    hooks = claude.hooks(command)
    (group,) = hooks[event]
    group["matcher"] = matcher
    group["hooks"] = [{key: value for key, value in (group["hooks"][0] | changes).items() if value is not None}]
    return {"hooks": hooks}


def without(event):
    return {"hooks": {name: groups for name, groups in claude.hooks(COMMAND).items() if name != event}}


@pytest.fixture
def change(tmp_path):
    """Saves a file in a project that is guarded through its shared settings, and judges that change."""
    (tmp_path / "project/.git").mkdir(parents=True)

    def save(name, content, directory="project"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if content is None:
            path.unlink(missing_ok=True)
        else:
            path.write_bytes(content if isinstance(content, bytes) else json.dumps(content, indent=2).encode())
        return disabling(claude.AGENT, path, find_project(str(tmp_path / directory), str(tmp_path)))

    assert save(SHARED, guarded()) is None
    return save


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (LOCAL, {"permissions": {"allow": ["Bash(npm test)"], "defaultMode": "plan"}}),
        (LOCAL, {"disableAllHooks": False, "env": {"ENV": "dev", "DEBUG": 1, "PYTHONPATH": "src", "GOPATH": "/go"}}),
        (LOCAL, {"hooks": {"Stop": [{"hooks": [{"type": "prompt", "prompt": "Done?"}]}], "Future": 1}}),
        (LOCAL, {"unheard-of": [1]}),
        (LOCAL, None),
        (LOCAL, b""),
        (LOCAL, codecs.BOM_UTF8 + b'{\r\n  "model": "a",\r\n  "model": "https://b, }"\r\n}'),
        (LOCAL, "{}".encode("utf-16")),
        (USER, {"model": "opus"}),
        (SHARED, guarded() | {"model": "opus"}),
        (SHARED, guarded(timeout=60, statusMessage="Checking", matcher="")),
        (SHARED, guarded(OPTIONAL_COMMAND)),
        ("project/.claude/SKILL.md", b"# Not settings"),
    ],
)
def test_a_harmless_change_passes(change, name, content):
    assert change(name, content) is None


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (LOCAL, {"disableAllHooks": True}, 'settings.local.json:2: "disableAllHooks"'),
        (USER, {"disableAllHooks": True}, "disableAllHooks"),
        *(
            (LOCAL, {"env": {name: "x"}}, name)
            for name in "PATH HOME SHELLOPTS BASH_ENV LD_PRELOAD DYLD_INSERT_LIBRARIES BASH_FUNC_guard-hook%%".split()
        ),
        (LOCAL, {"env": {"CLAUDE_CODE_SHELL_PREFIX": "true"}}, "CLAUDE_CODE_SHELL_PREFIX"),
        (SHARED, json.dumps(guarded()).encode()[:-1] + b",}", "trailing comma"),
        (SHARED, b"\n// ours\n" + json.dumps(guarded()).encode(), "settings.json:2: has a comment"),
        (SHARED, b"{", "not valid JSON"),
        (SHARED, b"[]", "no JSON object"),
        (SHARED, guarded(event="PostToolUse", timeout="30"), '"timeout" must be a number'),
        (SHARED, guarded(onFailure="deny"), '"onFailure" must be one of'),
        (SHARED, guarded(type=None), '"type" is missing'),
        (SHARED, guarded() | {"permissions": {"allow": "Bash"}}, '"allow" must be a list'),
        (SHARED, guarded() | {"model": 4}, '"model" must be a string'),
        (SHARED, None, "no PreToolUse hook"),
        (SHARED, {}, "no PreToolUse hook"),
        (SHARED, without("ConfigChange"), "no ConfigChange hook"),
        (SHARED, guarded(matcher="Read"), "no PreToolUse hook"),
        (SHARED, guarded("guard-hook || true"), "no PreToolUse hook"),
        (SHARED, guarded(COMMAND.replace("exit 2", "exit 0")), "another command"),
        (SHARED, guarded(onFailure=None), "onFailure"),
        (SHARED, guarded(timeout=0.01), "timeout"),
        (SHARED, guarded(args=[]), "not run as a shell command"),
        (SHARED, guarded(shell="powershell"), "another shell"),
        (SHARED, guarded(once=True), "only once"),
        (SHARED, guarded(**{"async": True}), "does not wait"),
        (SHARED, guarded(**{"if": "Bash(ls)"}), "some calls only"),
    ],
)
def test_a_change_that_switches_the_guard_off_is_named(change, name, content, cause):
    assert cause in change(name, content)


@pytest.mark.parametrize("other", [USER, LOCAL])
def test_the_hook_may_go_while_another_file_has_it(change, other):
    assert change(other, guarded()) is None
    assert change(SHARED, guarded(onFailure=None)) is None
    assert change(SHARED, {}) is None
    assert "no PreToolUse hook" in change(other, {})


def test_a_copy_that_is_not_loaded_does_not_count(change, tmp_path):
    (tmp_path / "project/web").mkdir()
    change(USER, guarded())
    assert "no PreToolUse hook" in change(USER, {}, directory="project/web")
    change(LOCAL, guarded() | {"env": []})
    assert "no PreToolUse hook" in change(SHARED, {})


def test_an_old_weakness_elsewhere_does_not_hold_up_a_harmless_change(change):
    change(SHARED, guarded(onFailure=None))
    assert change(LOCAL, {"model": "opus"}) is None
