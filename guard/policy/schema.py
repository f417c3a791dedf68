"""The format of `mcp-policy.json`, and errors that say where a file departs from it."""

from datetime import date
from difflib import get_close_matches
from typing import Annotated, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    StringConstraints,
    Tag,
    ValidationError,
)
from pydantic_core import ErrorDetails

from guard import jsonc
from guard.model import AUDIT_RULES, Finding, GuardError, RuleId
from guard.policy.patterns import is_pattern, split_words, wildcard_match
from guard.secrets import redact
from guard.text import printable, shorten

SCAN_FAMILIES = ("text.", "list.", "call.", "pin.")
WRAPPER = "wrapper"


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _iso_date(value: object) -> object:
    """Only YYYY-MM-DD: pydantic alone would read a number as a timestamp."""
    try:
        return value if isinstance(value, date) else date.fromisoformat(str(value).strip())
    except ValueError:
        raise ValueError("must be a date written as YYYY-MM-DD") from None


def _finding_rule(value: object) -> object:
    """A scan rule is known here by its family alone; `guard test` checks the rest."""
    if (rule := str(value).strip()).lower().startswith(SCAN_FAMILIES):
        return rule.lower()
    if rule.upper() not in AUDIT_RULES:
        raise ValueError(
            f"is an unknown audit rule; the ids run from {AUDIT_RULES[0]} to {AUDIT_RULES[-1]}, "
            "and guard rules lists those of the scan"
        )
    return rule.upper()


def _command(text: str) -> str:
    try:
        split_words(text)
    except ValueError:
        raise ValueError("has an entry with a quote that is not closed") from None
    return text


def _pattern(text: str) -> str:
    if not is_pattern(text):
        raise ValueError("has an entry that is no gitignore pattern; check its brackets and backslashes")
    return text


AnyCase = BeforeValidator(_lower)
Entry = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Entries = tuple[Entry, ...]
Commands = tuple[Annotated[Entry, AfterValidator(_command)], ...]
Patterns = tuple[Annotated[Entry, AfterValidator(_pattern)], ...]
Date = Annotated[date, BeforeValidator(_iso_date)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True)


def is_current(expires: date | None, today: date) -> bool:
    return expires is None or today <= expires


class ServerEntry(Section):
    name: Entry
    """The server's name in the agent's config; `*` matches any text."""
    match: Entry | None = None
    """The fingerprint that the server must have, as `guard inventory` shows it."""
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
    rule: Annotated[str, BeforeValidator(_finding_rule)]
    """The id of an audit or scan rule."""
    server: Entry = "*"
    tool: Entry | None = None
    """Only the findings about this tool, with `*` and `?`."""
    reason: str | None = None
    expires: Date | None = None

    def covers(self, finding: Finding) -> bool:
        about_tool = self.tool is None or (finding.tool is not None and wildcard_match(self.tool, finding.tool))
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


class PolicyFile(Section):
    """A guard policy. Every key is optional, and a file has an opinion only on the keys that it sets."""

    schema_url: str | None = Field(None, alias="$schema")
    version: Literal[1] = 1
    mode: Annotated[Literal["enforce", "observe"], AnyCase] | None = None
    """`observe` logs what this file would stop, and stops nothing."""
    locked: bool = False
    """In a system or user file: ignore all loosening by project files."""
    allow_servers: tuple[_Server, ...] | None = None
    allow_tools: Entries = ()
    """`tool` or `server:tool`, with `*` and `?`. A server named here is limited to the tools listed for it."""
    ask_tools: Entries = ()
    deny_tools: Entries = ()
    rules: dict[Annotated[RuleId, AnyCase], Annotated[Literal["allow", "ask", "deny"], AnyCase]] = {}
    """Verdicts for built-in rules, in place of their defaults."""
    shell: ShellEntries = ShellEntries.model_construct()
    files: FileEntries = FileEntries.model_construct()
    audit: AuditSettings = AuditSettings.model_construct()
    cursor_ask: Annotated[Literal["hold", "prompt"], AnyCase] | None = None
    """`hold` waits for `guard approve`; `prompt` trusts Cursor to ask, which it does not in every mode."""
    log: LogSettings = LogSettings.model_construct()
    results: ResultSettings = ResultSettings.model_construct()
    undo: bool | None = None
    """`false` stops saving what calls delete or overwrite."""
    programs: dict[Entry, Entry] = {}
    """Your own programs: the known program that each is another name for, or `wrapper` if it runs its arguments."""


_SECTIONS: dict[str, type[Section]] = {
    "allow_servers": ServerEntry,
    "shell": ShellEntries,
    "files": FileEntries,
    "audit": AuditSettings,
    "ignore": Ignore,
    "log": LogSettings,
    "results": ResultSettings,
}
_EXPECTED = {
    "tuple_type": "must be a list",
    "dict_type": "must be an object",
    "model_type": "must be an object",
    "string_type": "must be a string",
    "string_too_short": "must not be empty",
    "missing": "is missing",
}

Model = TypeVar("Model", bound=BaseModel)


def json_schema() -> dict[str, object]:
    """For editors: `policy/mcp-policy.schema.json`."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **PolicyFile.model_json_schema()}


def parse_as(model: type[Model], data: bytes, name: str) -> Model:
    """Read a policy or a file like it, or raise a `GuardError` with the file, the line and the mend."""
    document = jsonc.parse(data, name)
    if duplicate := document.duplicate():
        raise GuardError(f"{name}:{duplicate[1]}: duplicate key {_quote(duplicate[0])}; merge the two into one")
    try:
        return model.model_validate(document.value)
    except ValidationError as invalid:
        # A misspelt key is also a missing one, and the misspelling is the better message.
        error = min(invalid.errors(include_url=False), key=lambda error: error["type"] == "missing")
        path = [part for part in error["loc"] if not str(part).startswith("[")]
        raise GuardError(f"{name}:{document.line(path)}: {_describe(model, error, path)}") from None


def _describe(model: type[BaseModel], error: ErrorDetails, path: list[str | int]) -> str:
    keys = [part for part in path if isinstance(part, str)]
    if error["type"] == "extra_forbidden":
        section = _SECTIONS.get(keys[-2], model) if len(keys) > 1 else model
        known = [field.alias or key for key, field in section.model_fields.items()]
        return f"unknown key {_quote(keys[-1])}; {_suggest(keys[-1], known)}"
    if error["loc"][-1:] == ("[key]",):
        return f"unknown rule {_quote(keys[-1])}; {_suggest(keys[-1], list(RuleId))}"
    if keys == ["version"]:
        return (
            f"version {_quote(error['input'])} is not one that this guard reads; write the number 1, or upgrade guard"
        )
    problem = _EXPECTED.get(error["type"]) or error["msg"].removeprefix("Value error, ").replace("Input should", "must")
    return f"{_quote('.'.join(keys)) if keys else 'the top level'} {problem}"


def _suggest(word: str, known: list[str]) -> str:
    close = get_close_matches(word.lower()[:80], known, n=1)
    return f'did you mean "{close[0]}"?' if close else "remove it, or upgrade guard"


def _quote(value: object) -> str:
    return f'"{printable(shorten(redact(str(value)), 60))}"'
