"""`guard summary`."""

from enum import StrEnum
from typing import Annotated

import typer

from guard.cli.logs import AllProjectsOption, LogOption, MoreLogs, SinceOption, chosen_logs, reading
from guard.cli.output import console, print_json
from guard.cli.tables import print_table
from guard.journal.report.markdown import as_markdown
from guard.journal.report.tables import headline, scope, tables
from guard.journal.summary import Summary, summarise
from guard.journal.times import parse_since

_MAX_ROWS = 15


class SummaryFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    HTML = "html"


def command(
    more_logs: MoreLogs = None,
    since: SinceOption = None,
    all_projects: AllProjectsOption = False,
    logs: LogOption = None,
    form: Annotated[
        SummaryFormat, typer.Option("--format", case_sensitive=False, help="How to print it.")
    ] = SummaryFormat.TEXT,
) -> int:
    """Report what the agents did in this project, what was stopped, and whether anything ran unguarded.

    \b
    Examples:
      guard summary --since 7d
      guard summary --log fleet/*.jsonl.gz --format html > review.html
    """
    start = parse_since(since)
    with reading(chosen_logs(logs, more_logs, all_projects=all_projects)) as reader:
        summary = summarise(reader, start)
    match form:
        case SummaryFormat.TEXT:
            _print_text(summary)
        case SummaryFormat.JSON:
            print_json(summary.as_json())
        case SummaryFormat.MARKDOWN:
            print(as_markdown(summary))
        case SummaryFormat.HTML:
            from guard.journal.report.html import as_html

            print(as_html(summary))
    return 0


def _print_text(summary: Summary) -> None:
    out = console()
    first, *rest = headline(summary)
    out.print(first, style="bold")
    for line in filter(None, (*rest, scope(summary))):
        out.print(line)
    if not summary.logs:
        out.print("The log starts with an agent's first call after guard init. For other projects, add --all-projects.")
    for table in tables(summary, _MAX_ROWS):
        out.print()
        print_table(out, table)
