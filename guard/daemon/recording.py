"""What the log is told, and what it is not: no secret, file content or MCP argument."""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict
from datetime import date
from typing import cast

import orjson

from guard.agents.event import Event, Use
from guard.audit.allowlist import unlisted
from guard.daemon.results import Screened
from guard.daemon.scrub import MAX_LOGGED, scrub, scrub_command, scrub_name
from guard.engine.mcp import trace
from guard.engine.naming import identify
from guard.engine.prompts import is_prompt
from guard.journal.records import (
    AuditRecord,
    CallFields,
    LoggedFinding,
    PolicyRecord,
    ResultRecord,
    VerdictRecord,
)
from guard.model import Action, Decision, Fetch, McpCall, Read, Shell, Verdict, VerdictName, WebSearch, Write
from guard.policy.values import ABSENT, arguments_at
from guard.programs.mcp.names import destroys
from guard.project.snapshot import Snapshot
from guard.secrets import MASK, Sighting, names_a_credential

NAMES: dict[Verdict, VerdictName] = {Verdict.ALLOW: "allow", Verdict.ASK: "ask", Verdict.DENY: "deny"}


def _call_fields(event: Event, call: str, snapshot: Snapshot) -> CallFields:
    use = event.use
    fields: CallFields = {
        "agent": event.agent,
        "hook": event.hook,
        "conversation": event.conversation,
        "tool_use_id": call,
        "kind": use.kind if use else "other",
        "tool": use.tool if use else scrub_name(event.tool),
    }
    if use and isinstance(action := next(iter(use.actions), None), McpCall):
        action = identify(action, snapshot)
        fields["server"] = scrub_name(action.server or trace(action, snapshot) or "")
        fields["tool"] = scrub_name(action.tool or use.tool)
    return fields


def verdict_record(
    event: Event, use: Use, action: Action, call: str, decision: Decision, snapshot: Snapshot
) -> VerdictRecord:
    rules = decision.rules
    record = cast(VerdictRecord, _call_fields(event, call, snapshot))
    record["directory"] = snapshot.project.directory
    record["input_sha256"], record["input_bytes"] = hashlib.sha256(use.input).hexdigest(), len(use.input)
    record["decision"], record["would"], record["flagged"] = NAMES[decision.verdict], NAMES[decision.would], bool(rules)
    record["policy"] = snapshot.policy.digest if snapshot.policy.layers else ""
    if rules:
        record["rule"], record["rules"] = rules[0], rules
    if isinstance(action, McpCall):
        record["effects"] = sorted({effect.kind for effect in decision.effects})
    if _describe(action, record, snapshot) or len(use.actions) > 1:
        record["partial"] = True
    return record


def _describe(action: Action, record: VerdictRecord, snapshot: Snapshot) -> bool:
    """Add the action to `record`. True if the verdict may rest on more than the record holds."""
    # A policy that cannot be read may be one that asks for hashes.
    in_words = not snapshot.policy.hashes_commands and not snapshot.problem
    if isinstance(action, Fetch):
        record["url"] = scrub(action.url) if in_words else ""
        return record["url"] != action.url
    if isinstance(action, WebSearch):
        record["query"] = scrub(action.query) if in_words else ""
        return record["query"] != action.query
    if isinstance(action, Shell):
        if in_words:
            record["command"] = scrub_command(action.command)
        record["cwd"] = scrub(action.cwd) if action.cwd != snapshot.project.directory else action.cwd
        return record.get("command") != action.command or action.or_cwd is not None
    if isinstance(action, McpCall):
        if server := snapshot.catalog.resolve(action.client, record["server"] or ""):
            record["fingerprint"] = server.fingerprint
        if args := _named_arguments(action.arguments, snapshot):
            record["args"] = args
        if action.resource:
            record["resource"] = True
        return "mcp.destructive" in record.get("rules", ()) and not destroys(record["tool"])
    record["path"] = scrub(action.path)
    if isinstance(action, Read) and action.search:
        record["search"] = True
    if isinstance(action, Write) and "agent.config" in record.get("rules", ()) and is_prompt(action.path):
        return True
    return record["path"] != action.path or (isinstance(action, Read) and "files.secret" in record.get("rules", ()))


def _named_arguments(arguments: object, snapshot: Snapshot) -> dict[str, object]:
    """Those that the policy names. A path that leads through a list may give several values."""
    named: dict[str, object] = {}
    for name in () if snapshot.problem else snapshot.policy.logged_args:
        if values := [value for value in arguments_at(name, arguments) if value is not ABSENT][::-1]:
            named[name] = MASK if names_a_credential(name) else _loggable(values if values[1:] else values[0])
    return named


def _loggable(value: object) -> object:
    text = value if isinstance(value, str) else orjson.dumps(value).decode()
    if (scrubbed := scrub(text)) == text:
        return value
    return f"{scrubbed}…" if len(text.encode(errors="replace")) > MAX_LOGGED else scrubbed


def result_record(event: Event, call: str, found: Screened, snapshot: Snapshot) -> ResultRecord:
    fields = {
        "outcome": event.outcome,
        "duration_ms": event.duration_ms,
        "masked": _secrets(found.masked),
        "leaked": _secrets(found.leaked),
    }
    return cast(ResultRecord, {**_call_fields(event, call, snapshot), **fields})


def _secrets(seen: Iterable[Sighting]) -> list[dict[str, str]] | None:
    return [{key: value for key, value in asdict(one).items() if value} for one in seen] or None


def policy_record(snapshot: Snapshot) -> PolicyRecord:
    files = [layer.path for layer in snapshot.policy.layers]
    digest = snapshot.policy.digest if files else ""
    return PolicyRecord(policy=digest, files=files, changed=False, error=snapshot.problem or "")


def audit_record(snapshot: Snapshot) -> AuditRecord:
    """Without line numbers, which move whenever `~/.claude.json` is rewritten."""
    catalog, today = snapshot.catalog, date.today()
    unapproved = (finding for server in catalog.servers for finding in unlisted(server, snapshot.policy, None, today))
    findings = [
        LoggedFinding(rule=f.rule, severity=str(f.severity), server=f.server, file=f.file or "", message=f.message)
        for f in (*catalog.findings, *unapproved)
        if not snapshot.policy.ignoring(f, today)
    ]
    return AuditRecord(
        findings=findings,
        servers={f"{server.client}:{server.name}": server.fingerprint for server in catalog.servers},
        errors=[*catalog.errors(None), *filter(None, [snapshot.pins_problem])],
    )


def summary(record: VerdictRecord) -> str:
    """A call in one line."""
    if record["kind"] == "mcp":
        return ":".join(filter(None, [record.get("server"), record["tool"]]))
    target = record.get("path") or record.get("url") or record.get("query") or record["input_sha256"][:12]
    return record.get("command") or f"{record['tool']} {target}"
