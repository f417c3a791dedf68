"""The ids in refusals that are no rule with a verdict to set: a policy's own lists, and what the guard cannot judge."""

from dataclasses import dataclass

from guard.model import Verdict


@dataclass(frozen=True, slots=True)
class Cause:
    id: str
    verdict: Verdict
    stops: str
    remedy: str


_ENTRY = "Do without it, or have the entry removed."
_CONSENT = "Say why it is needed."

CAUSES = (
    Cause("shell.deny", Verdict.DENY, "A command that starts with an entry of the policy's list.", _ENTRY),
    Cause("shell.ask", Verdict.ASK, "A command that starts with an entry of the policy's list.", _CONSENT),
    Cause("files.deny_read", Verdict.DENY, "Reading a path in the policy's list, through any door.", _ENTRY),
    Cause("files.deny_write", Verdict.DENY, "Changing a path in the policy's list, through any door.", _ENTRY),
    Cause("deny_tools", Verdict.DENY, "An MCP tool in the policy's list.", _ENTRY),
    Cause("ask_tools", Verdict.ASK, "An MCP tool in the policy's list.", _CONSENT),
    Cause(
        "allow_tools",
        Verdict.DENY,
        "A tool of a server that the policy limits to other tools.",
        "Use a tool that is listed, or have this one added.",
    ),
    Cause(
        "team.*",
        Verdict.DENY,
        "What a policy's own rule describes. It asks if the rule says so, or if a value cannot be known.",
        "Follow the rule's reason; `guard explain` names its file.",
    ),
    Cause(
        "results.secrets",
        Verdict.DENY,
        "A write that would put the mask into a file in place of a value.",
        "Edit only the lines that hold no mask.",
    ),
    Cause(
        "mcp.pin",
        Verdict.DENY,
        "A server or a tool that is not the one that was pinned.",
        "Review the server, and pin it again.",
    ),
    Cause(
        "mcp.unreadable",
        Verdict.DENY,
        "Any MCP call, while the pins or one of the agent's MCP configs cannot be read.",
        "Mend the file that the refusal names.",
    ),
    Cause(
        "policy.broken",
        Verdict.DENY,
        "Any call while a policy cannot be read, apart from those that mend it.",
        "Mend the line that the refusal names; `guard test` checks the file.",
    ),
    Cause(
        "guard.limit",
        Verdict.DENY,
        "A call that is past one of the guard's bounds, and so cannot be judged whole.",
        "Split it up.",
    ),
)
