"""`init`, `doctor` and `uninstall` with the agents that a plain `init` leaves out."""

import json

import pytest

from guard.agents import claude
from guard.agents.agent import InstallScope
from guard.agents.command import COMMAND
from guard.install.targets import TARGETS
from tests.install.files import registration

OTHERS = [name for name, target in TARGETS.items() if not target.setup.default]
# The digests that Codex 0.177.3 saved for the registered hooks.
APPROVED = {
    "pre_tool_use": "sha256:64d2216bac66551efed4dfeec7ee79d89cbed2b151ff1e6f939763c5bee34142",
    "post_tool_use": "sha256:35269a61a32df2b9948073c6461352a6f2e0d1ae7d0af844254e1bbeebbce697",
    "session_start": "sha256:9c67acdbf525ad45518456ec16f1b45a2f7b98ca2ea2496ff4da4cd63a376d8c",
}


def trust(world, agent, scope=InstallScope.PROJECT):
    project = str(world.project)
    if agent == "codex":
        file = (world.home if scope is InstallScope.USER else world.project) / ".codex/hooks.json"
        approvals = (f'[hooks.state."{file}:{event}:0:0"]\ntrusted_hash = "{to}"\n' for event, to in APPROVED.items())
        world.write("../.codex/config.toml", f'[projects."{project}"]\ntrust_level = "trusted"\n{"".join(approvals)}')
    world.write("../.gemini/trustedFolders.json", {project: "TRUST_FOLDER"}) if agent == "gemini" else None
    world.write("../.copilot/config.json", {"trustedFolders": [project]}) if agent == "copilot" else None


@pytest.mark.parametrize("scope", [InstallScope.PROJECT, InstallScope.USER])
@pytest.mark.parametrize("agent", OTHERS)
def test_an_agent_is_registered_proven_and_left_as_it_was(guard, world, files, doctor, agent, scope):
    where = ["--user"] if scope is InstallScope.USER else []
    assert guard("init", "--agent", agent.upper(), *where).code == 0
    written = files()
    name = ("" if where else "project/") + TARGETS[agent].setup.files[scope]
    assert {path for path in written if "mcp-policy" not in path} == {name}
    assert ("unchanged" in guard("init", "--agent", agent, *where).out, files()) == (True, written)
    trust(world, agent, scope)
    assert "problem" not in doctor()
    assert [(record["agent"], record["decision"]) for record in world.records("verdict")] == [
        (agent, "allow"),
        (agent, "deny"),
    ]
    assert guard("uninstall", *where).code == 0
    assert name not in files()
    assert {path.name for path in world.project.iterdir()} <= {".git", "policy"}


@pytest.mark.parametrize(
    ("agent", "checks"),
    [("codex", {"trust", "approval"}), ("gemini", {"trust"}), ("copilot", {"trust"}), ("opencode", set())],
)
def test_what_is_left_to_the_user_is_told_and_checked(guard, doctor, agent, checks):
    told = guard("init", "--agent", agent).out
    problems = [line for line in doctor().splitlines() if line.startswith("problem")]
    assert {line.split()[1].rstrip(":") for line in problems} == checks
    assert all(line.partition(" Start ")[2] in told for line in problems)


@pytest.mark.parametrize(
    ("agent", "name", "change", "check"),
    [
        ("codex", ".codex/config.toml", lambda _: "[features]\nhooks = false", "hooks-disabled"),
        ("codex", ".codex/hooks.json", lambda text: text.replace("30", "40"), "approval"),
        ("codex", "../.codex/config.toml", lambda text: f"{text}enabled = false", "approval"),
        ("codex", ".codex/hooks.json", lambda text: text.replace("{", '{"version": 1,', 1), "dropped-file"),
        ("gemini", ".gemini/settings.json", lambda text: text.replace("30000", "30"), "weak-entry"),
        ("gemini", ".gemini/settings.json", lambda text: text.replace("BeforeTool", "AfterModel"), "missing-event"),
        ("gemini", "../.gemini/settings.json", lambda _: {"hooksConfig": {"enabled": False}}, "hooks-disabled"),
        ("gemini", "../.gemini/settings.json", lambda _: {"hooksConfig": {"disabled": [COMMAND]}}, "hooks-disabled"),
        ("copilot", ".claude/settings.local.json", lambda _: {"disableAllHooks": True}, "hooks-disabled"),
        ("copilot", "../.copilot/settings.json", lambda _: '// mine\n{"disableAllHooks": true}', "hooks-disabled"),
        ("copilot", ".github/hooks/guard.json", lambda text: text.replace("30", "5"), "weak-entry"),
        (
            "copilot",
            ".github/hooks/guard.json",
            lambda text: text.replace('"type"', '"bash": "true", "type"', 1),
            "missing-event",
        ),
        ("opencode", ".opencode/plugins/guard.js", lambda text: text[:-5], "weak-entry"),
        ("opencode", ".opencode/plugins/guard.js", lambda _: "", "not-registered"),
    ],
)
def test_each_off_switch_is_found(guard, world, doctor, agent, name, change, check):
    guard("init", "--agent", agent)
    trust(world, agent)
    path = world.project / name
    world.write(name, change(path.read_text() if path.exists() else ""))
    assert f"problem {check}:" in doctor()


@pytest.mark.parametrize(
    ("agent", "variable", "check"),
    [
        ("opencode", "OPENCODE_PURE", "hooks-disabled"),
        ("opencode", "XDG_CONFIG_HOME", "config-dir"),
        ("copilot", "COPILOT_HOME", "config-dir"),
        ("gemini", "GEMINI_CLI_HOME", "config-dir"),
        ("codex", "CODEX_HOME", "config-dir"),
    ],
)
def test_a_variable_that_hides_the_users_file_is_found(guard, doctor, monkeypatch, agent, variable, check):
    guard("init", "--agent", agent, "--user")
    monkeypatch.setenv(variable, "1")
    assert f"problem {check}:" in doctor()


def test_gemini_needs_the_users_file_in_a_subfolder(guard, world, doctor, monkeypatch):
    guard("init", "--agent", "gemini")
    monkeypatch.chdir(world.write("web/a", "").parent)
    assert "problem subfolder" in doctor()
    guard("init", "--agent", "gemini", "--user")
    assert "problem" not in doctor()


def test_geminis_other_settings_stay_as_they_are(guard, world):
    text = '{\n  // ours\n  "mcpServers": {"docs": {"url": "https://example.com/"}}\n}\n'
    path = world.write(".gemini/settings.json", text)
    assert (guard("init", "--agent", "gemini").code, guard("uninstall").code, path.read_text()) == (0, 0, text)


def test_a_plugin_of_the_users_is_neither_replaced_nor_removed(guard, world):
    path = world.write(".opencode/plugins/guard.js", "export const Mine = () => ({})")
    assert (guard("init", "--agent", "opencode").code, guard("uninstall").code) == (2, 0)
    assert "Mine" in path.read_text()


def test_a_plain_init_names_the_other_agents_that_are_installed(guard, world, doctor):
    assert "Also installed" not in guard("init").out
    world.write("../.codex/config.toml", "")
    world.write("../.config/opencode/opencode.json", {})
    assert "guard init --agent codex --agent opencode\n" in guard("init").out
    assert "note not-registered: Codex" in doctor()
    guard("init", "--agent", "opencode")
    assert "guard init --agent codex\n" in guard("init").out


def test_an_unknown_agent_is_refused_with_the_choices(guard, files):
    done = guard("init", "--agent", "vscode")
    assert (done.code, "opencode" in done.err, files()) == (2, True, {})


def test_a_registration_from_before_the_newest_hooks_is_only_a_note(guard, world, doctor):
    settings, hooks = registration("claude", COMMAND), registration("cursor", COMMAND)
    del settings["hooks"]["PreSkillShellCommand"], hooks["hooks"]["preToolUse"][-1]
    path = world.write(".claude/settings.json", settings)
    world.write(".cursor/hooks.json", hooks)
    found = doctor()
    assert (found.count("note missing-event"), "problem" in found, "guard init" in found) == (2, False, True)
    assert world.send("ConfigChange", file_path=str(path)).reply == {}
    assert "PreSkillShellCommand" not in json.dumps(registration("cursor", COMMAND))


@pytest.mark.parametrize(("locked", "off"), [(True, True), (["hooks"], True), (["skills"], False), (False, False)])
def test_a_managed_lock_on_hooks_is_found(guard, world, doctor, monkeypatch, locked, off):
    guard("init", "--agent", "claude")
    managed = world.write("../managed.json", {"strictPluginOnlyCustomization": locked})
    monkeypatch.setattr(claude, "managed_settings", lambda: [managed])
    assert ("problem hooks-disabled" in doctor()) == off
