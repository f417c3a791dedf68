"""The one list of guarded agents."""

from collections.abc import Collection

from guard.agents import claude, codex, copilot, cursor, gemini, opencode, vscode
from guard.agents.agent import Agent
from guard.model import GuardError
from guard.text import printable, shorten

# Several payloads look like Claude Code's with something added, so the last agent that recognises one has it.
_LISTED = (cursor.AGENT, claude.AGENT, copilot.AGENT, vscode.AGENT, codex.AGENT, gemini.AGENT, opencode.AGENT)
AGENTS = {agent.id: agent for agent in _LISTED}


def named(text: str, choices: Collection[str] = AGENTS) -> Agent:
    """The agent that an option names, in any letter case."""
    if text.lower() not in choices:
        raise GuardError(f'--agent "{printable(shorten(text, 40))}" is not one of {", ".join(choices)}')
    return AGENTS[text.lower()]
