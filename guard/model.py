"""The values that every part of the guard shares: what an agent asks for, and what it is told."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import Literal

from guard.effects import Effects
from guard.frozen import frozen

KIB, MIB = 1 << 10, 1 << 20
MAX_PAYLOAD = 64 * MIB
MAX_COMMAND = 256 * KIB
MAX_NESTING = 64
MAX_POLICY = 4 * MIB

DOCTOR_CONVERSATION = "guard-doctor"
"""The conversation id of `guard doctor`'s probes. They are judged and logged like any call, and left out of reports."""


class GuardError(Exception):
    """A failure whose text is written for the user: what is wrong, where, and how to mend it."""


class Verdict(IntEnum):
    """Ordered, so that "the strictest wins" is `max`."""

    ALLOW = 0
    ASK = 1
    DENY = 2

    def __str__(self) -> str:
        return self.name.lower()


VerdictName = Literal["allow", "ask", "deny"]


class Severity(IntEnum):
    INFO = 0
    LOW = 1
    MEDIUM = 2
    HIGH = 3

    def __str__(self) -> str:
        return self.name.lower()


class RuleId(StrEnum):
    """The built-in rules, which a policy's `rules` may set."""

    FS_DESTROY = "fs.destroy"
    FS_OUTSIDE = "fs.outside"
    FS_WORLD_WRITABLE = "fs.world-writable"
    FILES_SECRET = "files.secret"
    FILES_STARTUP = "files.startup"
    AGENT_CONFIG = "agent.config"
    GUARD_TAMPER = "guard.tamper"
    GIT_FORCE_PUSH = "git.force-push"
    GIT_SKIP_HOOKS = "git.skip-hooks"
    GIT_DISCARD = "git.discard"
    NET_PIPE_TO_SHELL = "net.pipe-to-shell"
    DB_DESTROY = "db.destroy"
    SYSTEM_DISK = "system.disk"
    SYSTEM_SUDO = "system.sudo"
    SYSTEM_DISRUPT = "system.disrupt"
    RELEASE_PUBLISH = "release.publish"
    INFRA_DESTROY = "infra.destroy"
    SHELL_OPAQUE = "shell.opaque"
    MCP_DESTRUCTIVE = "mcp.destructive"
    FS_UNSAVED = "fs.unsaved"
    RELEASE_DEPLOY = "release.deploy"
    SECRET_PRINT = "secret.print"
    SECRET_SEND = "secret.send"


AUDIT_RULES = tuple(f"MCP{number:03}" for number in range(1, 15))


@dataclass(frozen=True, slots=True)
class Shell:
    command: str
    cwd: str
    dialect: Literal["posix", "fish", "powershell"] = "posix"
    or_cwd: str | None = None
    """Where the shell may be instead, if the agent keeps it between calls and does not say where it is."""


@dataclass(frozen=True, slots=True)
class Read:
    """`path` is absolute, with symlinks unresolved. Without `content`, the engine reads the file itself."""

    path: str
    content: str | None = None
    search: bool = False
    """A search shows a few lines, and its path may be a folder: only the path is judged."""


@dataclass(frozen=True, slots=True)
class Write:
    path: str
    content: str | None = None
    """The text that the call puts into the file, be it the whole or a part."""
    replaces: str | None = None
    """For an edit, the text that `content` stands in for."""


@dataclass(frozen=True, slots=True)
class Delete:
    path: str


@dataclass(frozen=True, slots=True)
class McpCall:
    server: str | None
    """None where the agent does not say, as in Cursor's `preToolUse`."""
    tool: str
    arguments: object = None
    client: str = "claude"
    """Whose configs declare the server: a client id of `guard.configs`."""
    launched: str | None = None
    """The command line or URL that the agent says it started the server with."""
    resource: bool = False
    """A resource is fetched, so there is no tool to judge."""
    joiner: str = ""
    """Set where `tool` is the server's and the tool's name run together, with this between them."""


@dataclass(frozen=True, slots=True)
class Fetch:
    url: str


@dataclass(frozen=True, slots=True)
class WebSearch:
    query: str


@frozen()
class Caller:
    """What a verdict depends on besides the action and the project."""

    agent: str = ""
    env: Mapping[str, str] = field(default_factory=dict)
    """The variables of the agent's environment that name a context, such as `KUBECONFIG`."""
    masks: bool = True
    """The guard can replace this call's result."""
    unseen_input: bool = False
    """The agent can type into a program that it has started, and no hook sees that."""
    daemon: int = field(default_factory=os.getpid)
    """The process that judges, which the call must not kill."""
    wants_advice: bool = True
    """Each match's `change` is wanted. An agent is never shown one, and working it out may take a look at the disk."""


Action = Shell | Read | Write | Delete | McpCall | Fetch | WebSearch
Kind = Literal["shell", "read", "write", "delete", "mcp", "config", "fetch", "search"]
Outcome = Literal["ok", "error", "failed", "denied"]
"""`error`: it ran and reported an error. `failed`: the failure event. `denied`: stopped by a hook or the user."""


@dataclass(frozen=True, slots=True)
class Match:
    """One rule or policy entry that applied to an action."""

    rule: str
    """A `RuleId`, an audit rule, or the policy key that matched, such as `shell.deny`."""
    verdict: Verdict
    would: Verdict
    """The verdict without observe mode."""
    reason: str
    """What matched and what to do instead, written for the agent. Holds no secret."""
    file: str | None = None
    """The policy file that decided; None for a built-in default."""
    change: str = ""
    """The policy line that would change the verdict, for a person."""

    @property
    def strictness(self) -> tuple[Verdict, Verdict]:
        return self.verdict, self.would


@dataclass(frozen=True, slots=True)
class Decision:
    matches: tuple[Match, ...] = ()
    effects: Effects = field(default_factory=Effects, compare=False, repr=False)

    @property
    def decisive(self) -> Match | None:
        """The first of the strictest matches."""
        return max(self.matches, key=lambda match: match.strictness, default=None)

    @property
    def verdict(self) -> Verdict:
        return max(match.verdict for match in self.matches) if self.matches else Verdict.ALLOW

    @property
    def would(self) -> Verdict:
        return max(match.would for match in self.matches) if self.matches else Verdict.ALLOW

    @property
    def strictness(self) -> tuple[Verdict, Verdict]:
        return self.verdict, self.would

    @property
    def rules(self) -> list[str]:
        """The ids that matched, strictest first."""
        ranked = sorted(self.matches, key=lambda match: match.strictness, reverse=True)
        return list(dict.fromkeys(str(match.rule) for match in ranked))

    @property
    def reason(self) -> str:
        match = self.decisive
        return f"{match.rule}: {match.reason}" if match else ""


def refusal(rule: str, reason: str) -> Decision:
    """A deny that no policy can lift, for what the guard cannot judge."""
    return Decision((Match(rule, Verdict.DENY, Verdict.DENY, reason),))


@dataclass(frozen=True, slots=True)
class Finding:
    """A flaw in an MCP server: in its config (`file`, `line`), or in what it exposes (`tool`)."""

    rule: str
    severity: Severity
    server: str
    message: str
    remedy: str
    file: str | None = None
    line: int | None = None
    tool: str | None = None


@dataclass(frozen=True, slots=True)
class FindingRule:
    """A check of `audit`, `scan` or `launch`."""

    id: str
    severity: Severity
    summary: str
    remedy: str

    def finding(self, server: str, tool: str | None, message: str, severity: Severity | None = None) -> Finding:
        severity = self.severity if severity is None else severity
        return Finding(self.id, severity, server, message, self.remedy, tool=tool)
