"""Passwords in places that no table describes."""

from collections.abc import Iterator

from guard.programs.calls import ProgramCall
from guard.shell.command import Word


def oracle(call: ProgramCall) -> Iterator[Word]:
    """`user/password@service`."""
    for word in call.arguments.operands[:1]:
        if not word.text.startswith("@"):
            password = word.text[: word.unknown_from].partition("/")[2]
            yield Word(password.rpartition("@")[0] or password)
