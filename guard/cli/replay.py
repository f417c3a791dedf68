"""`guard replay`."""

from collections import Counter
from dataclasses import asdict
from typing import Annotated

import typer

from guard.cli.logs import LogOption, MoreLogs, SinceOption, chosen_logs, reading
from guard.cli.output import Format, FormatOption, console, print_json, warn
from guard.cli.tables import print_table
from guard.journal.replay import Replay, replay
from guard.journal.report.tables import Column, Table
from guard.journal.times import parse_since
from guard.preview.draft import load_draft
from guard.project.locate import current_project
from guard.text import counted, printable

_COLUMNS = Column("Calls", "number"), Column("Was", "status"), Column("Rule"), Column("Action", "code")
_TITLES = {"deny": "Would be denied", "ask": "Would ask", "allow": "Would pass"}


def command(
    policy: Annotated[str, typer.Option(metavar="FILE", help="The policy to try in place of the project's files.")],
    more_logs: MoreLogs = None,
    since: SinceOption = None,
    logs: LogOption = None,
    form: FormatOption = Format.TEXT,
) -> int:
    """Judge the logged calls under another policy, and list those whose verdict would differ.

    Observe mode is left aside, and the system and user policies still apply. Nothing is run or logged.

    \b
    Example:
      guard replay --policy next.json --since 7d
    """
    project, start = current_project(), parse_since(since)
    draft = load_draft(project, policy)
    if lock := draft.locked_by:
        warn(printable(f"{lock} is locked, so what {policy} loosens is ignored"))
    with reading(chosen_logs(logs, more_logs)) as reader:
        result = replay(reader, project, draft, start)
    if form is Format.JSON:
        print_json(asdict(result))
    else:
        _print_text(result)
    return 0


def _print_text(result: Replay) -> None:
    out = console()
    tally = (
        f"{result.changed:,} would change, {result.unchanged:,} would not, {result.unreplayable:,} cannot be replayed"
    )
    out.print(f"{counted(result.calls, 'call')}: {tally}.", style="bold")
    if result.unreplayable:
        out.print("The log leaves out secrets, here-documents, file content and MCP arguments.")
    for now, title in _TITLES.items():
        if alike := Counter((one.was, one.rule, one.action) for one in result.changes if one.now == now):
            out.print()
            print_table(out, Table.of(title, _COLUMNS, ((calls, *change) for change, calls in alike.most_common())))
