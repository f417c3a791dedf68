"""Changing what an agent runs and what it may do: its hooks, settings and MCP servers."""

from guard.engine.access import CHANGING
from guard.engine.agent_files import configures_agent
from guard.engine.rule import Rule
from guard.engine.rules.verbs import Cli, by_name, merged
from guard.model import RuleId, Verdict

_CHANGES = "changes an agent's servers or settings"

_CLIS = (
    Cli(
        "claude codex gemini copilot cursor-agent agent",
        {
            _CHANGES: "mcp add*|remove|enable|disable|reset-project-choices; config set|add|remove|rm;"
            "plugin|plugins|extensions install|i|enable|disable|uninstall|remove"
        },
        values="-p --prompt",
    ),
    Cli("claude", {"starts an agent without its hooks": "--settings=*disableallhooks*"}),
    Cli("code code-insiders cursor", {_CHANGES: "--add-mcp"}),
)


RULES = (
    Rule(
        RuleId.AGENT_CONFIG,
        Verdict.ASK,
        stops="Changing an agent's hook, settings or MCP config files, directly or through the agent's own CLI.",
        remedy="Show the user the change and why it is needed.",
        matches=(
            "echo '{}' > .cursor/mcp.json",
            "rm .cursor/hooks.json",
            "mv new.json .claude/settings.json",
            "claude mcp add docs -- npx docs-server",
        ),
        passes=("cat .mcp.json", "echo 'Be brief.' > .cursor/rules/style.mdc", "claude mcp list"),
        programs=merged(*(by_name([cli]) for cli in _CLIS)),
        paths=dict.fromkeys(CHANGING, configures_agent),
    ),
)
