"""Running what comes from the network before anyone has read it."""

from collections.abc import Iterator

from guard.engine.rule import ShellText
from guard.programs.calls import is_a
from guard.programs.flow import Trace, on_socket, unknown_program, unread_code
from guard.programs.spec import Trait
from guard.shell.command import Command

_URLS = ("http://", "https://")


def is_download(command: Command) -> bool:
    return is_a(command, Trait.FETCHER) or on_socket(command)


def runs_download(text: ShellText) -> Iterator[tuple[Command, str]]:
    trace = Trace(is_download)
    for command in text.uncertain:
        if (code := unread_code(command) or unknown_program(command)) and trace.reaches(code):
            yield command, "runs a download as code"
        elif (script := command.script or next(iter(command.words), None)) and script.text.startswith(_URLS):
            yield command, "runs a script straight from the network"
