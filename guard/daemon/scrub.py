"""Makes outside text fit for the log."""

from collections import deque
from collections.abc import Iterator
from functools import lru_cache

import re2

from guard.model import KIB, MAX_COMMAND, GuardError
from guard.programs.secrets import is_worth_parsing, redact_command
from guard.secrets import redact
from guard.shell.analysis import analyse
from guard.shell.command import Command

MAX_LOGGED = 2 * KIB
_MAX_READ = 4 * MAX_LOGGED
_UNQUOTE = str.maketrans("", "", "'\"\\")
# Arithmetic and here-strings are matched only to be skipped.
_OPENING = re2.compile(r"""\(\([^()\n]*\)\)|<<<|<<(-?)[ \t]*((?:'[^']*'|"[^"]*"|\\.|[^\s;&|<>()])+)""")


def scrub(text: str) -> str:
    """Redacted before it is cut, so that no token is cut out of recognition."""
    return _cut(redact(text[:_MAX_READ]))


def scrub_name(name: str) -> str:
    """The names of servers and tools come again and again."""
    return _scrub_remembered(name[:_MAX_READ])


_scrub_remembered = lru_cache(maxsize=256)(scrub)


def scrub_command(command: str) -> str:
    text = ("\n".join(_outside_documents(command)) if "<<" in command else command)[:_MAX_READ]
    return _cut(redact_command(text, _commands(text) if is_worth_parsing(text) else ()))


def _cut(text: str) -> str:
    return text.encode(errors="replace")[:MAX_LOGGED].decode(errors="ignore")


def _commands(text: str) -> tuple[Command, ...]:
    """Parsed from the very text that is logged, with no look at the disk."""
    try:
        return analyse(text, cwd="/", home="/~", root=None).commands
    except GuardError:
        return ()


def _outside_documents(command: str) -> Iterator[str]:
    """The lines that are in no here-document.

    The parser would miss one inside a quoted script or after a syntax error. This errs towards dropping instead.
    """
    awaited: deque[tuple[bool, str]] = deque()
    kept = 0
    for line in command[:MAX_COMMAND].split("\n"):
        if not awaited:
            yield line
            if (kept := kept + len(line) + 1) > _MAX_READ:
                return
            openings = (found.groups() for found in _OPENING.finditer(line)) if "<<" in line else ()
            awaited += ((bool(dash), word.translate(_UNQUOTE)) for dash, word in openings if word)
        elif (line.lstrip("\t") if awaited[0][0] else line) == awaited[0][1]:
            yield awaited.popleft()[1]
