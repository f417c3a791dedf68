"""Changing what an agent runs and what it may do: its hooks, settings and MCP servers."""

from guard.engine.agent_files import configures_agent
from guard.engine.rule import Rule
from guard.model import RuleId, Verdict
from guard.programs.access import CHANGING

RULES = (
    Rule(
        RuleId.AGENT_CONFIG,
        Verdict.ASK,
        stops="Changing an agent's hook, settings or MCP config files, "
        "directly or through the agent's own CLI; making a skill, command or subagent "
        "declare hooks, servers or shell commands; starting an agent without its hooks.",
        remedy="Show the user the change and why it is needed.",
        matches=(
            "echo '{}' > .cursor/mcp.json",
            "rm .cursor/hooks.json",
            "mv new.json .claude/settings.json",
            "claude mcp add docs -- npx docs-server",
        ),
        passes=("cat .mcp.json", "echo 'Be brief.' > .cursor/rules/style.mdc", "claude mcp list"),
        paths=dict.fromkeys(CHANGING, configures_agent),
    ),
)
