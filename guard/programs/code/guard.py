"""Commands that are aimed at the guard itself."""

from itertools import pairwise

from guard import state
from guard.distribution import DISTRIBUTION, PROGRAMS
from guard.programs.calls import ProgramCall, is_program
from guard.programs.flow import upstream
from guard.shell.command import Command

_PERSONS_COMMANDS = frozenset({"approve", "stop", "init", "uninstall", "pin", "daemon"})
_IMPORTS = tuple(f"{verb} guard.{part}" for verb in ("from", "import") for part in ("cli", "daemon", "install"))
_FLAGS = ("--user", "--observe")
_INSTALLING = frozenset("install uninstall reinstall remove upgrade inject".split())
_OWN_NAMES = frozenset({*PROGRAMS, DISTRIBUTION, "guard.daemon"})


def is_for_a_person(call: ProgramCall) -> str | None:
    arguments = call.arguments
    action = next(iter(arguments.operands), None)
    if action is None or call.command.remote or (action.known and action.text not in _PERSONS_COMMANDS):
        return None
    # After another option, either might be that option's value.
    plain = {word.text for before, word in pairwise(call.words) if before.text[:1] != "-" or before.text in _FLAGS}
    inert = {"--help", "-h", "--dry-run"} if action.text in ("init", "uninstall") else {"--help", "-h"}
    if arguments.dashes is None and plain & inert:
        return None
    return "is for a person to run" if action.known else "may be one of the guard's commands that are for a person"


def uninstalls(call: ProgramCall) -> bool:
    texts = {text.replace("_", "-") for text in call.lowered}
    if call.command.remote or not texts.isdisjoint(("--help", "--dry-run")):
        return False
    named = any(text.startswith(DISTRIBUTION) and text[len(DISTRIBUTION) :][:1] in "[=<>@~! " for text in texts)
    everything = "uninstall-all" in texts or texts >= {"tool", "uninstall", "--all"}
    return everything or (named and not texts.isdisjoint(_INSTALLING))


def _names_guard(command: Command) -> bool:
    """Whether a search for processes, or a read of a pid file, is after the guard."""
    for word in command.args:
        text = word.text.lower().replace("[", "").replace("]", "").replace("\\", "").replace(".*", " ")
        if state.STATE in text or not _OWN_NAMES.isdisjoint(text.strip("^$").replace("|", " ").split()):
            return True
    return is_program(command, "guard")


def is_named(call: ProgramCall) -> bool:
    return not call.command.remote and _names_guard(call.command)


def is_found(call: ProgramCall) -> bool:
    """For `kill`. The daemon's own number is the engine's to know."""
    return signals(call.command) and any(map(_names_guard, upstream(call.args)))


def signals(command: Command) -> bool:
    return not command.remote and not any(word.text in ("-0", "-l") for word in command.args[:1])


def is_imported(call: ProgramCall) -> bool:
    scripts = (word.text for word in (*call.args, call.command.stdin.text) if word and "guard." in word.text)
    statements = (line.strip() for script in scripts for line in script.replace(";", "\n").split("\n"))
    return any(line.startswith(_IMPORTS) for line in statements)
