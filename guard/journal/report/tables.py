"""The sentences and tables of a summary, which every format shows alike. All their text is printable."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal, Self

from guard.journal.entries import NO_SERVER
from guard.journal.fleet import SILENT_DAYS
from guard.journal.groups import Group
from guard.journal.summary import Leak, Summary
from guard.text import counted, printable, shorten

_MAX_CELL = 300


@dataclass(frozen=True)
class Column:
    title: str
    holds: Literal["word", "number", "status", "code", "prose"] = "word"


@dataclass(frozen=True)
class Table:
    title: str
    columns: tuple[Column, ...]
    rows: list[list[str]]
    left_out: int
    note: str

    @classmethod
    def of(
        cls,
        title: str,
        columns: Sequence[Column],
        rows: Iterable[Sequence[object]],
        note: str = "",
    ) -> Self:
        return cls(title, tuple(columns), [[_cell(value) for value in row] for row in rows], 0, note)

    def cut(self, limit: int) -> Self:
        return replace(self, rows=self.rows[:limit], left_out=max(len(self.rows) - limit, 0))


_CALLS, _TIMES, _RULE = Column("Calls", "number"), Column("Times", "number"), Column("Rule")
_ACTION, _PROJECT = Column("Action", "code"), Column("Project", "code")
_HOST, _USER, _WHEN, _LAST = Column("Host"), Column("User"), Column("When (UTC)"), Column("Last (UTC)")


def headline(summary: Summary) -> list[str]:
    total = summary.total.counts
    secrets = [f"Results with a secret: {total.masked:,} masked, {total.leaked:,} leaked to the model."]
    secrets = secrets if total.masked or total.leaked else []
    if not total.calls:
        return [f"No calls are logged{f' since {minute(summary.since)} UTC' if summary.since else ''}.", *secrets]
    lines = [
        f"{counted(total.calls, 'call')}: {total.allowed:,} allowed, {total.asked:,} asked, {total.denied:,} denied"
        + (f", {total.unjudged:,} with no verdict." if total.unjudged else ".")
    ]
    if total.would_ask or total.would_deny:
        lines.append(f"Observe mode let through {total.would_deny:,} to deny and {total.would_ask:,} to ask about.")
    if total.held or total.approved:
        lines.append(f"{total.held:,} held for approval, {total.approved:,} approved.")
    timing = f"; median {duration(summary.total.median_ms)}, p95 {duration(summary.total.p95_ms)}"
    lines.append(
        f"{total.failed:,} failed, {total.unfinished:,} never finished, {total.unguarded:,} ran unguarded"
        + ("." if summary.total.median_ms is None else f"{timing}.")
    )
    if total.saved:
        lines.append(f"Files were saved for guard undo before {counted(total.saved, 'call')}.")
    return lines + secrets


def scope(summary: Summary) -> str:
    """The project and the period."""
    if not summary.first or not summary.last:
        return ""
    projects = summary.projects
    where = os.path.basename(label(projects[0])) if len(projects) == 1 else counted(len(projects), "project")
    return f"{where}, {minute(summary.first)} to {minute(summary.last)} UTC"


def minute(stamp: str) -> str:
    return stamp[:16].replace("T", " ")


def duration(ms: float | None) -> str:
    if ms is None:
        return "-"
    return f"{ms:.0f} ms" if ms < 999.5 else f"{ms / 1000:.1f} s" if ms < 60_000 else f"{ms / 60_000:.0f} min"


def tables(summary: Summary, limit: int) -> list[Table]:
    """Those that have rows, the most urgent first, each cut to `limit` rows."""
    every = chain(_alarms(summary), _calls(summary), _fleet(summary), _events(summary))
    return [table.cut(limit) for table in every if table.rows]


def _alarms(summary: Summary) -> Iterator[Table]:
    yield Table.of(
        "Ran unguarded",
        [_CALLS, Column("Verdict", "status"), Column("Agent"), _PROJECT, _ACTION, _LAST],
        (
            (one.calls, one.reason, one.agent, os.path.basename(one.project or ""), one.action, minute(one.last))
            for one in summary.unguarded_calls
        ),
        "A hook is off, or the agent ignored it. Run guard doctor in that project.",
    )
    yield Table.of(
        "Breaks in the log's chain",
        [Column("Line was", "status"), Column("Place", "code"), Column("What", "prose")],
        ((one.kind, f"{os.path.basename(one.file or '')}:{one.line}", one.message) for one in summary.breaks),
        "The log is not as the guard wrote it, so calls may be missing from this report.",
    )
    yield Table.of(
        "Secrets to rotate",
        [_CALLS, Column("Secret", "prose"), Column("Shown by", "code"), _PROJECT, _HOST, _LAST],
        (
            (one.calls, _secret(one), one.tool, os.path.basename(one.project or ""), one.host, minute(one.last))
            for one in summary.rotate
        ),
        "These reached the model unmasked.",
    )


def _calls(summary: Summary) -> Iterator[Table]:
    yield Table.of(
        "Stopped, or would have been",
        [_CALLS, Column("Verdict", "status"), _RULE, _ACTION],
        ((one.calls, one.status, one.rule, one.action) for one in summary.stopped),
    )
    yield Table.of(
        "By rule",
        [_RULE, *(Column(title, "number") for title in ("Calls", "Denied", "Asked", "Would deny", "Would ask"))],
        (
            (one.labels["rule"], c.calls, c.denied, c.asked, c.would_deny, c.would_ask)
            for one in summary.rules
            for c in [one.counts]
        ),
    )
    usage = [Column(title, "number") for title in ("Calls", "Stopped", "Failed", "Median", "p95")]
    for title, column, groups in [
        ("By kind", Column("Kind"), summary.kinds),
        ("By MCP server", Column("Server", "code"), summary.servers),
        ("By MCP tool", Column("Server and tool", "code"), summary.tools),
        ("By agent", Column("Agent"), _if_several(summary.agents)),
        ("By project", _PROJECT, _if_several(summary.projects)),
        ("By host", _HOST, _if_several(summary.hosts)),
        ("By user", _USER, _if_several(summary.users)),
    ]:
        yield Table.of(title, [column, *usage], (_usage(one) for one in groups if one.counts.calls))


def _fleet(summary: Summary) -> Iterator[Table]:
    yield Table.of(
        "Machines that have fallen silent",
        [_HOST, _USER, Column("Version"), _LAST],
        ((one.host, one.user, one.guard, minute(one.last)) for one in summary.silent),
        f"No record for {SILENT_DAYS} days before the newest one. Check the guard and the collector there.",
    )
    yield Table.of(
        "Machines on another policy or version",
        [_HOST, _USER, Column("Differs in"), _PROJECT, Column("Has"), Column("Most have")],
        ((one.host, one.user, one.what, one.project, one.has or "none", one.usual or "none") for one in summary.drift),
    )


def _events(summary: Summary) -> Iterator[Table]:
    yield Table.of(
        "Open audit findings",
        [Column("Severity", "status"), _RULE, Column("Server", "code"), Column("Finding", "prose")],
        [
            *(("error", "", "", error) for error in summary.audit_errors),
            *((one.severity, one.rule, one.server, f"{one.message} ({one.file})") for one in summary.findings),
        ],
    )
    yield Table.of(
        "Stopped by guard launch",
        [_TIMES, Column("State", "status"), Column("Server", "code"), Column("Tool", "code"), Column("Cause", "prose")],
        ((one.count, one.state, one.server, one.tool, one.cause) for one in summary.withheld),
    )
    yield Table.of(
        "Policy changes",
        [_WHEN, Column("Policy"), Column("Files", "prose")],
        (
            (minute(one.ts), "broken" if one.error else one.policy, one.error or ", ".join(one.files) or "none")
            for one in reversed(summary.policy_changes)
        ),
    )
    yield Table.of(
        "Approvals",
        [_WHEN, Column("Code"), Column("State", "status"), Column("Until (UTC)"), Column("By"), _ACTION],
        (
            (minute(one.ts), one.code, one.state, minute(one.until or ""), one.approver, one.action)
            for one in reversed(summary.approvals)
        ),
    )
    yield Table.of(
        "Denied because the hook could not read the call",
        [_TIMES, Column("Cause", "prose")],
        ((one.count, one.cause) for one in summary.hook_failures),
    )


def _secret(leak: Leak) -> str:
    place = " in ".join(filter(None, (leak.name, leak.file)))
    return f"{place} ({leak.kind})" if place else leak.kind


def label(group: Group) -> str:
    labels = {key: value for key, value in group.labels.items() if key != "repository"}
    return _cell(":".join(value or (NO_SERVER if key == "server" else "(none)") for key, value in labels.items()))


def _usage(group: Group) -> tuple[object, ...]:
    counts = group.counts
    timing = duration(group.median_ms), duration(group.p95_ms)
    return label(group), counts.calls, counts.asked + counts.denied, counts.failed, *timing


def _if_several(groups: list[Group]) -> list[Group]:
    return groups if len(groups) > 1 else []


def _cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else shorten(printable(str(value or "")), _MAX_CELL)
