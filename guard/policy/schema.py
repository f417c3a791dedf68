"""The format of `mcp-policy.json`."""

from datetime import date
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag

from guard.findings import scan
from guard.findings.audit import RULES as AUDIT_RULES
from guard.model import Finding, RuleId
from guard.policy.parsing import AnyCase, did_you_mean
from guard.policy.parsing import Date as Date
from guard.policy.parsing import Entry as Entry
from guard.policy.parsing import Section as Section
from guard.policy.parsing import parse_as as parse_as
from guard.policy.patterns import wildcard_match
from guard.policy.rule_schema import Pattern, Rules, Words, rule_id
from guard.programs.spec import WRAPPER

SCAN_RULES = tuple(rule for rule in scan.RULES if not rule.startswith("pin."))
"""Those that `audit.ignore` can waive. A difference from a pin is settled by pinning again."""
_FINDING_RULES = (*AUDIT_RULES, *SCAN_RULES)
_LOCKABLE = (*RuleId, *_FINDING_RULES, "mcp.pin", "mcp.unreadable")


def _finding_rule(value: object) -> object:
    text = str(value).strip()
    if rule := next((rule for rule in _FINDING_RULES if rule.lower() == text.lower()), None):
        return rule
    ids = f"the ids run from {min(AUDIT_RULES)} to {max(AUDIT_RULES)}, and guard rules lists those of the scan"
    raise ValueError(f"is an unknown audit rule; {did_you_mean(text, SCAN_RULES, ids)}")


def _program(text: str) -> str:
    if len(text.split()) > 1:
        raise ValueError(f'must be the name of one program, without arguments, or "{WRAPPER}"')
    return text.rpartition("/")[2].lower() or text


Entries = tuple[Entry, ...]
Commands = tuple[Words, ...]
Patterns = tuple[Pattern, ...]
Program = Annotated[Entry, AfterValidator(_program)]


def is_current(expires: date | None, today: date | None = None) -> bool:
    return expires is None or (today or date.today()) <= expires


class ServerEntry(Section):
    name: Entry
    """The server's name in the agent's config; `*` matches any text."""
    match: Entry | None = None
    """The fingerprint that the server must have, as `guard inventory` shows it."""
    scope: Annotated[Literal["user"], AnyCase] | None = None
    """`user` admits the server only where the user's own config declares it, and no repository's."""
    owner: str | None = None
    expires: Date | None = None
    """The last day on which the entry holds."""


class ShellEntries(Section):
    """Word prefixes, with `*` inside a word, matched against each command that would run."""

    allow: Commands = ()
    ask: Commands = ()
    deny: Commands = ()


class FileEntries(Section):
    """Patterns in gitignore syntax, for file tools and shell commands alike."""

    allow_read: Patterns = ()
    deny_read: Patterns = ()
    deny_write: Patterns = ()


class Ignore(Section):
    rule: Annotated[str, BeforeValidator(_finding_rule), Field(examples=list(_FINDING_RULES))]
    """The id of an audit or scan rule."""
    server: Entry = "*"
    tool: Entry = "*"
    """Only the findings about this tool, with `*` and `?`."""
    reason: str | None = None
    expires: Date | None = None

    def covers(self, finding: Finding) -> bool:
        about_tool = wildcard_match(self.tool, finding.tool or "")
        return self.rule == finding.rule and about_tool and wildcard_match(self.server, finding.server)


class AuditSettings(Section):
    block_on: Annotated[Literal["low", "medium", "high", "never"], AnyCase] | None = None
    """Calls to a server with a finding of this severity are denied. The default is `high`."""
    ignore: tuple[Ignore, ...] = ()
    trusted_domains: Entries | None = None
    """Remote servers outside these domains and their subdomains are reported as MCP014."""


class LogSettings(Section):
    commands: Annotated[Literal["redacted", "hash"], AnyCase] | None = None
    args: Entries = ()
    """The MCP arguments to keep in the log, by name or dotted path."""


Masking = Literal["off", "log", "mask"]


class ResultSettings(Section):
    secrets: Annotated[Masking, AnyCase] | None = None
    """What to do with a credential in a call's result. The default is `mask`."""


_Server = Annotated[
    Annotated[Entry, Tag("[name]")] | Annotated[ServerEntry, Tag("[entry]")],
    Discriminator(lambda value: "[entry]" if isinstance(value, dict | ServerEntry) else "[name]"),
]
_Locked = Annotated[Entry, AfterValidator(lambda text: rule_id(text, _LOCKABLE)), Field(examples=list(_LOCKABLE))]
_Lock = Annotated[
    Annotated[bool, Tag("[all]")] | Annotated[tuple[_Locked, ...], Tag("[some]")],
    Discriminator(lambda value: "[some]" if isinstance(value, list | tuple) else "[all]"),
]


class PolicyFile(Section):
    """A guard policy. Every key is optional, and a file has an opinion only on the keys that it sets."""

    schema_url: str | None = Field(None, alias="$schema")
    version: Literal[1] = 1
    mode: Annotated[Literal["enforce", "observe"], AnyCase] | None = None
    """`observe` logs what this file would stop, and stops nothing."""
    locked: _Lock = False
    """In a system or user file: ignore all loosening by project files, or only that of the rules listed."""
    allow_servers: tuple[_Server, ...] | None = None
    allow_tools: Entries = ()
    """`tool` or `server:tool`, with `*` and `?`. A server named here is limited to the tools listed for it."""
    ask_tools: Entries = ()
    deny_tools: Entries = ()
    rules: Rules = Field(default_factory=dict)
    """Your own rules, whose ids start with `team.`, and verdicts, exceptions and reasons for built-in ones."""
    shell: ShellEntries = ShellEntries.model_construct()
    files: FileEntries = FileEntries.model_construct()
    audit: AuditSettings = AuditSettings.model_construct()
    cursor_ask: Annotated[Literal["hold", "prompt"], AnyCase] | None = None
    """`hold` waits for `guard approve`; `prompt` trusts Cursor to ask, which it does not in every mode."""
    log: LogSettings = LogSettings.model_construct()
    results: ResultSettings = ResultSettings.model_construct()
    undo: bool | None = None
    """`false` stops saving what calls delete or overwrite."""
    programs: dict[Program, Program] = Field(default_factory=dict)
    """Your own programs: the known program that each is another name for, or `wrapper` if it runs its arguments."""


def json_schema() -> dict[str, object]:
    """For editors: `policy/mcp-policy.schema.json`."""
    from guard.policy.described import Described

    schema = PolicyFile.model_json_schema(schema_generator=Described)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
