"""`guard log`."""

import json
import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from guard.cli.logs import AllProjectsOption, LogOption, MoreLogs, SinceOption, chosen_logs, reading
from guard.cli.output import Format, FormatOption, console, print_json, warn
from guard.cli.tables import COLOURS
from guard.journal.entries import VerdictEntry, subject
from guard.journal.recent import Recent, Shown, Tail
from guard.journal.times import parse_since, stamp
from guard.journal.verify import Chains, Verification
from guard.model import GuardError
from guard.text import counted, printable


def command(
    more_logs: MoreLogs = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new verdicts, until Ctrl-C.")] = False,
    stopped: Annotated[bool, typer.Option("--stopped", help="Only calls that were or would be stopped.")] = False,
    limit: Annotated[int, typer.Option("--lines", "-n", min=0, metavar="N", help="How many calls to show.")] = 30,
    verify: Annotated[bool, typer.Option("--verify", help="Check that no line was changed, removed or added.")] = False,
    heads: Annotated[
        list[str] | None, typer.Option("--head", metavar="HASH", help="With --verify: a head that was kept elsewhere.")
    ] = None,
    since: SinceOption = None,
    all_projects: AllProjectsOption = False,
    logs: LogOption = None,
    form: FormatOption = Format.TEXT,
) -> int:
    """Show recent verdicts, one line for each call, in local time.

    \b
    Examples:
      guard log --stopped --follow
      guard log --verify --head "$(cat kept-head)"
    """
    if verify and (follow or stopped or since):
        raise GuardError("--verify checks every line, so it takes no --follow, --stopped or --since")
    if verify:
        files = chosen_logs(logs, more_logs, all_projects=all_projects)
        return _verify(files, heads or [], form, own=not logs and not more_logs)
    if heads:
        raise GuardError("--head needs --verify")
    recent = Recent(parse_since(since), stopped=stopped)
    # Started before the first reading, so that no call falls between the two.
    tail = Tail(lambda: chosen_logs(logs, more_logs, all_projects=all_projects)) if follow else ()
    with reading(chosen_logs(logs, more_logs, all_projects=all_projects)) as reader:
        latest = recent.last(reader, limit)
    if form is Format.JSON and not follow:
        print_json({"verdicts": [_as_json(entry) for entry in latest]})
        return 0
    if limit and not latest:
        warn(f"no {'stopped ' if stopped else ''}calls are logged{'; waiting for one' if follow else ''}")
    out = console()
    _print(out, latest, form, all_projects)
    with suppress(KeyboardInterrupt):
        for entries in tail:
            _print(out, recent.further(entries), form, all_projects)
    return 0


def _verify(files: list[Path], heads: list[str], form: Format, *, own: bool) -> int:
    with reading(files) as reader:
        reader.chains = chains = Chains(own=own)
        for file in files:
            deque(reader.batches(file), maxlen=0)
    found = chains.verification(heads)
    if form is Format.JSON:
        print_json(asdict(found))
    else:
        print("\n".join(map(printable, _verdict_on(found, proven=bool(heads)))))
    return 0 if found.ok else 1


def _verdict_on(found: Verification, *, proven: bool) -> Iterator[str]:
    yield from map(str, found.breaks)
    extent = f"{counted(found.records, 'record')} in {counted(len(found.chains), 'chain')}"
    if found.breaks:
        yield f"Broken: {counted(len(found.breaks), 'break')} among {extent}."
    else:
        yield f"Whole: {extent}." if found.records else "Nothing to verify: no record is in a chain."
    if found.unchained:
        yield f"Outside the chain: {counted(found.unchained, 'line')}, torn or from a guard that has no chain."
    for end in found.chains:
        yield f"Head {end.head}  {end.user}@{end.host} {end.project or ''}".rstrip()
    if found.ok and found.records and not proven:
        yield "A user can rewrite their whole log. For proof, keep a head elsewhere, and give it to --head later."


def _print(out: Console, entries: Iterable[Shown], form: Format, with_project: bool) -> None:
    for entry in entries:
        if form is Format.JSON:
            print(json.dumps(_as_json(entry)), flush=True)
        elif out.is_terminal:
            out.print(_line(entry, with_project), no_wrap=True, overflow="ellipsis")
        else:
            print(_line(entry, with_project).plain, flush=True)


def _as_json(entry: Shown) -> dict[str, object]:
    return {**entry, "ts": stamp(entry["ts"])}


def _line(entry: Shown, with_project: bool) -> Text:
    """The rule and the code come before the action, which is what a narrow terminal cuts."""
    project = entry.get("project") or ""
    line = Text.assemble((f"{entry['ts'].astimezone():%m-%d %H:%M:%S} ", "dim"))
    if with_project:
        line.append(f"{printable(os.path.basename(project)) or '-':12} ")
    if entry["event"] == "failure":
        return line.append(f"{'failure':11}", COLOURS["failure"]).append(printable(entry["cause"]))
    if entry["event"] == "launch":
        what = ":".join(filter(None, (entry["server"], entry.get("tool"))))
        line.append(f"{entry['state']:11}", COLOURS[entry["state"]]).append("launch ", "dim")
        return line.append(printable(f"{what} {entry.get('cause', '')}".rstrip()))
    word = _word(entry)
    line.append(f"{word:11}", COLOURS[word]).append(f"{printable(entry['agent']):6} ", "dim")
    if why := " ".join(filter(None, (entry.get("rule"), entry.get("held")))):
        line.append(f"[{printable(why)}] ", COLOURS[word])
    return line.append(printable(subject(entry)))


def _word(entry: VerdictEntry) -> str:
    if entry.get("approved"):
        return "approved"
    if entry["decision"] == "allow" and entry["would"] != "allow":
        return f"would {entry['would']}"
    return "held" if "held" in entry else entry["decision"]
