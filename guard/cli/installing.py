"""The output that `init`, `uninstall`, `doctor` and `demo` share."""

import shutil
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from guard.cli.output import warn
from guard.install.changes import Change, abbreviate, by_file
from guard.project.locate import Project
from guard.text import printable

RootOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="With --managed: the files are staged below this folder, not in /.")
]


def indented(text: str, columns: int) -> str:
    """Outside text made safe and, at a terminal, wrapped between words."""
    margin, text = " " * columns, printable(text)
    if not sys.stdout.isatty():
        return margin + text
    width = max(shutil.get_terminal_size().columns - columns, 20)
    return textwrap.indent(textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False), margin)


def report(changes: Sequence[Change], project: Project, *, dry_run: bool) -> int:
    """Print each change, and return the exit code."""
    for change in by_file(changes):
        outcome = f"would be {change.outcome}" if dry_run and change.outcome != "unchanged" else change.outcome
        print(f"{outcome:<{16 if dry_run else 9}} {printable(abbreviate(change.path, project))}", flush=True)
        for line in change.diff if dry_run else ():
            print(" ", printable(line, keep="\t"), flush=True)
        for warning in change.warnings:
            warn(abbreviate(warning, project))
        if change.to_merge:  # unmarked and unwrapped, so that it can be copied
            print(change.to_merge, file=sys.stderr)
    return 2 if any(change.outcome == "refused" for change in changes) else 0
