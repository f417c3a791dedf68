"""`guard rules`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from enum import StrEnum
from itertools import groupby
from typing import Annotated

import typer

from guard.cli.output import console, print_json
from guard.engine.rules import CAUSES, RULES
from guard.findings import audit, launch, review, scan
from guard.model import GuardError

_HEADINGS = {
    "hook": "Rules for agents' calls",
    "cause": "Other causes of a refusal",
    "audit": "Checks of guard audit",
    "review": "Checks of guard audit --against",
    "scan": "Checks of guard scan and guard verify",
    "launch": "Checks of guard launch",
}
_INTRODUCTION = """\
# Rules

<!-- Generated: guard rules --format markdown > docs/rules.md -->

A rule's default holds until a [policy](policy.md) sets it, as in `"rules": {"system.sudo": "allow"}`.
`guard explain 'COMMAND'` shows which rules a command meets, and [limits](limits.md) says what no rule can see.
The tests run every example below, from the root of a project at `~/project`.
"""


class Layout(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


@dataclass(frozen=True)
class Row:
    id: str
    kind: str
    default: str
    """A verdict for what stops a call, and a severity for a check."""
    summary: str
    remedy: str
    matches: Sequence[str] = ()
    passes: Sequence[str] = ()


def command(
    rule: Annotated[str | None, typer.Argument(help="Show only this rule, with its remedy and examples.")] = None,
    format: Annotated[Layout, typer.Option(case_sensitive=False, help="How to print the list.")] = Layout.TEXT,
) -> int:
    """List the built-in rules with their defaults, and the checks of audit, scan and launch with their severities.

    \b
    Example:
      guard rules files.secret
    """
    rows = [_find(rule)] if rule else _rows()
    if format is Layout.JSON:
        print_json({"rules": [asdict(row) for row in rows]})
    elif format is Layout.MARKDOWN:
        print(_section(rows[0]) if rule else _page(rows), end="")
    elif rule:
        print(_details(rows[0]))
    else:
        _print_tables(rows)
    return 0


def _rows() -> list[Row]:
    rows = [Row(str(r.id), "hook", str(r.default), r.stops, r.remedy, r.matches, r.passes) for r in RULES.values()]
    rows += (Row(cause.id, "cause", cause.default, cause.stops, cause.remedy) for cause in CAUSES)
    for kind, rules in ("audit", audit.RULES), ("review", review.RULES), ("scan", scan.RULES), ("launch", launch.RULES):
        rows += (Row(r.id, kind, str(r.severity), r.summary, r.remedy) for r in rules.values())
    return rows


def _find(wanted: str) -> Row:
    by_id = {row.id.lower(): row for row in _rows()}
    if row := by_id.get("team.*" if wanted.lower().startswith("team.") else wanted.lower()):
        return row
    close = get_close_matches(wanted.lower()[:80], by_id, n=1)
    hint = f'did you mean "{by_id[close[0]].id}"?' if close else "guard rules lists them all"
    raise GuardError(f'unknown rule "{wanted}"; {hint}')


def _details(row: Row) -> str:
    lines = [f"{row.id} ({row.default})", row.summary, f"Remedy: {row.remedy}"]
    for label, examples in ("Stops", row.matches), ("Passes", row.passes):
        lines += [f"\n{label}:", *(f"  {example}" for example in examples)] if examples else []
    return "\n".join(lines)


def _print_tables(rows: list[Row]) -> None:
    from rich.table import Column, Table

    screen = console()
    width = max(len(row.id) for row in rows)
    for kind, group in groupby(rows, key=lambda row: row.kind):
        table = Table(Column(width=width), Column(width=6), Column(), box=None, show_header=False)
        for row in group:
            table.add_row(row.id, row.default, row.summary)
        screen.print(_HEADINGS[kind], style="bold")
        for line in screen.render_lines(table, pad=False):
            print("".join(segment.text for segment in line).rstrip())
        print()


def _page(rows: list[Row]) -> str:
    parts = [_INTRODUCTION]
    for kind, group in groupby(rows, key=lambda row: row.kind):
        parts.append(f"## {_HEADINGS[kind]}\n")
        listed = list(group)
        parts += map(_section, listed) if kind == "hook" else [_table(listed)]
    return "\n".join(parts)


def _section(row: Row) -> str:
    text = f"### {row.id}\n\n**{row.default}.** {row.summary}\n\nRemedy: {row.remedy}\n"
    examples = "\n".join(["# stopped", *row.matches, "", "# passes", *row.passes])
    return f"{text}\n```sh\n{examples}\n```\n" if row.matches else text


def _table(rows: list[Row]) -> str:
    cells = [(f"`{row.id}`", row.default, row.summary, row.remedy) for row in rows]
    lines = (" | ".join(cell.replace("|", "\\|").replace("<", "&lt;") for cell in line) for line in cells)
    return "| Id | Default | What it means | Remedy |\n|---|---|---|---|\n" + "".join(f"| {line} |\n" for line in lines)
