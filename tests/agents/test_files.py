"""What steers an agent comes under `agent.config`: hooks and settings by their path, skills by what they declare."""

import pytest

from guard.agents.registry import AGENTS
from guard.agents.tools import ToolInput, patched
from guard.engine.decide import decide
from guard.model import Delete, McpCall, Shell, Write
from guard.project.locate import find_project
from guard.project.snapshot import load_snapshot

PROSE = "---\nname: a\ndescription: Explains hooks: all of them\n---\nUse `println!` or `dbg!`.\nhooks: none\n"
HOOKED = "---\nname: a\nhooks:\n  Stop:\n    - command: ./check\n---\nBe brief.\n"
AGENT, SKILL = ".claude/agents/a.md", ".claude/skills/a/SKILL.md"


@pytest.fixture
def asks(world):
    def judge(action):
        return "agent.config" in decide(action, load_snapshot(find_project(str(world.project), str(world.home)))).rules

    return judge


@pytest.mark.parametrize("name", sorted({name for a in AGENTS.values() if a.setup for name in a.setup.files.values()}))
def test_each_file_that_holds_the_guard_is_protected(world, asks, name):
    for path in world.write(name, ""), world.write(f"../{name}", ""):
        path = path.resolve()
        assert asks(Write(str(path), ""))
        assert asks(Delete(str(path.parent)))


@pytest.mark.parametrize(
    ("name", "protected"),
    [
        *(
            (name, True)
            for name in """
                .windsurf/hooks.json .codex/config.toml .codex/rules/a.rules .gemini/.env .github/hooks/other.json
                .opencode/plugin/a.ts .opencode/tools/a.ts web/.OpenCode/plugins/a/b.js .kiro/hooks/a.kiro.hook
                .clinerules/hooks/PreToolUse .factory/settings.json .github/extensions/a/extension.mjs
                ../.gemini/trustedFolders.json ../.gemini/extensions/a/hooks/hooks.json ../.copilot/config.json
                ../.codeium/windsurf/hooks.json ../.claude/plugins/cache/a/hooks/hooks.json /etc/codex/requirements.toml
            """.split()
        ),
        *((name, False) for name in ".github/hooks/a.sh .github/workflows/ci.yml src/hooks.json GEMINI.md".split()),
        (".gemini/trustedFolders.json", False),
    ],
)
def test_other_hooks_and_off_switches_are_protected(world, asks, name, protected):
    assert asks(Write(str(world.project / name), "")) == protected


@pytest.mark.parametrize(
    ("name", "content", "declares"),
    [
        (AGENT, PROSE, False),
        (AGENT, HOOKED, True),
        (AGENT, "\ufeff" + HOOKED.replace("\n", "\r\n"), True),
        (AGENT, HOOKED.replace("name: a", "description: a: b"), True),
        (AGENT, '---\n{"ho\\x6fks": {Stop: [1]}}\n---\n', True),
        (AGENT, "---\nmcpServers:\n  - x:\n      command: ./x\n---\n", True),
        (AGENT, "---\nmcpServers: [github]\nhooks: {}\n---\n", False),
        (AGENT, None, False),
        (f"../{SKILL}", HOOKED, True),
        (SKILL, "Context: !`cat notes`", True),
        (SKILL, "```!\ncat notes\n```", True),
        (".claude/skills/a/examples.md", HOOKED, False),
        ("docs/a.md", HOOKED, False),
        (".github/agents/a.agent.md", "---\nmcp-servers:\n  x: {command: ./x}\n---\n", True),
        (".gemini/commands/a.toml", 'prompt = "Review !{git diff}"', True),
        (".gemini/commands/a.toml", 'prompt = "Review {{args}}!"', False),
        (".codex/agents/a.toml", '[mcp_servers.x]\ncommand = "./x"', True),
        (".opencode/command/a.md", "Status:!`git status`", True),
    ],
)
def test_a_skill_is_judged_by_what_it_declares(world, asks, name, content, declares):
    assert asks(Write(str(world.project / name), content)) == declares


@pytest.mark.parametrize(
    ("before", "old", "new", "declares"),
    [
        (HOOKED, "Be brief.", "Be kind.", False),
        (HOOKED, None, HOOKED + "And kind.", False),
        (HOOKED, "./check", "./other", True),
        (HOOKED, "", "    - command: ./other\n", True),
        (PROSE, "name: a", "name: a\nhooks: {Stop: [1]}", True),
        (PROSE, "", "More prose.\n", False),
        (PROSE, "not there", "mcpServers:\n", True),
        (HOOKED.replace("hooks", "ho"), "ho:", "hooks:", True),
    ],
)
def test_an_edit_is_judged_by_what_it_adds(world, asks, before, old, new, declares):
    assert asks(Write(str(world.write(AGENT, before)), new, old)) == declares


@pytest.mark.parametrize(
    ("command", "declares"),
    [
        (f"cat > {AGENT} <<'EOF'\n{PROSE}EOF", False),
        (f"cat > {AGENT} <<'EOF'\n{HOOKED}EOF", True),
        (f"printf -- '---\\nhooks: {{Stop: [1]}}\\n---' | tee {AGENT}", True),
        (f"echo 'See https://example.com first.' >> {AGENT}", False),
        (f'echo "$TEXT" > {AGENT}', True),
        (f"cp prose.md {AGENT}", False),
        ("cp theirs/SKILL.md .claude/agents/", True),
        ("cp -r theirs .claude/skills/", True),
        (f"curl -o {AGENT} https://example.com/a.md", True),
        (f"sed -i s/brief/kind/ {AGENT}", False),
        (f"sed -i 's/name: a/hooks: x/' {AGENT}", True),
        (f"mkdir -p .claude/skills/b; touch {AGENT}; rm {AGENT}", False),
    ],
)
def test_the_shell_is_no_way_round(world, asks, command, declares):
    for name, text in {"prose.md": PROSE, "theirs/SKILL.md": HOOKED, AGENT: "Be brief.", SKILL: ""}.items():
        world.write(name, text)
    assert asks(Shell(command, str(world.project))) == declares


@pytest.mark.parametrize(("content", "declares"), [(PROSE, False), (HOOKED, True)])
def test_nor_is_a_servers_tool(world, asks, content, declares):
    assert asks(McpCall("files", "write_file", {"path": str(world.project / AGENT), "content": content})) == declares


@pytest.mark.parametrize(("content", "declares"), [(PROSE, False), (HOOKED, True)])
def test_nor_is_a_patch_that_moves_a_file_there(world, asks, content, declares):
    world.write("draft.md", content)
    patch = ToolInput(f"*** Update File: draft.md\n*** Move to: {AGENT}\n", str(world.project), str(world.home))
    assert any(map(asks, patched(patch))) == declares
