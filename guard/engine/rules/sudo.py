"""Running as another user. The command behind the wrapper is judged by itself."""

from collections.abc import Container
from itertools import pairwise

from guard.engine.rule import ShellText
from guard.programs.effects import changes
from guard.programs.hosts import as_root_over_ssh
from guard.shell.command import Command


def gains_nothing(text: ShellText) -> Container[Command]:
    """Where the login is root already, `sudo` before a command that only reads just picks an account."""
    return {
        command
        for (command, _), (inner, deeds) in pairwise(text.deeds.items())
        if command.wraps and as_root_over_ssh(command) and not inner.wraps and not changes(deeds)
    }
