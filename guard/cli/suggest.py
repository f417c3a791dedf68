"""`guard suggest`."""

from guard.cli.logs import LogOption, MoreLogs, SinceOption, chosen_logs, reading
from guard.cli.output import Format, FormatOption, warn
from guard.journal.suggest import suggest
from guard.journal.times import parse_since
from guard.project.locate import current_project
from guard.project.snapshot import load_snapshot
from guard.text import printable


def command(
    more_logs: MoreLogs = None, since: SinceOption = None, logs: LogOption = None, _form: FormatOption = Format.JSON
) -> int:
    """Print this project's policy, extended by the MCP servers and tools in the log. Writes no file.

    Tools that look destructive go under ask_tools, and a team rule asks before any other that may change something
    and was not seen. What deserves a second look is said on stderr. Do not redirect into the policy itself: the
    shell would empty it before it is read.

    \b
    Example:
      guard suggest > next.json && guard replay --policy next.json
    """
    start = parse_since(since)
    with reading(chosen_logs(logs, more_logs)) as reader:
        suggestion = suggest(reader, load_snapshot(current_project()), start)
    print(suggestion.text, flush=True)
    added = ", ".join(f"{len(entries):,} to {key}" for key, entries in suggestion.added.items())
    warn(f"added {added}" if added else "the log shows no MCP server or tool to add")
    for note in suggestion.notes:
        warn(printable(note))
    return 0
