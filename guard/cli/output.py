"""What the commands share: the `--format` option, JSON output, and a console that shows text as text."""

import json
import os
import shutil
import sys
import textwrap
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from guard.text import printable

if TYPE_CHECKING:
    from rich.console import Console


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the report.")]


def print_json(report: object) -> None:
    """ASCII only, so that no outside text can reach a terminal as a control character."""
    print(json.dumps(report, indent=2))


def in_color() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def warn(message: str) -> None:
    """Each line is marked, so that no outside text can start one, as a CI system's commands do."""
    lines = [f"guard: {line}" for line in printable(message, keep="\n").split("\n")]
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns
        lines = [textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False) for line in lines]
    print("\n".join(lines), file=sys.stderr)


def console(*, stderr: bool = False) -> "Console":
    """Reads no markup, so outside text needs only `printable`. Lines are not wrapped for a pipe."""
    from rich.console import Console

    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    width = 400 if piped and "COLUMNS" not in os.environ else None
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)
