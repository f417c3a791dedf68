"""What cannot be judged, because it cannot be known without running it."""

from collections.abc import Iterator

from guard.effects import Extent
from guard.engine.access import Target
from guard.engine.places import Places, Zone
from guard.engine.rule import ShellText
from guard.engine.rules.pipe_to_shell import is_download
from guard.programs.calls import is_a, is_program
from guard.programs.flow import Trace, unknown_program, unread_code
from guard.programs.interactive import waits_for_input
from guard.programs.spec import Trait
from guard.shell.command import Command, Word

_EVALUATORS = frozenset({"eval", "source", "."})
_REBUILT = frozenset("__pycache__ .pytest_cache .mypy_cache .ruff_cache node_modules".split())


def _reworks(command: Command) -> bool:
    return is_a(command, Trait.REWORKER) and not command.script


def _is_tool_setup(command: Command, code: Word, reworked: Trace) -> bool:
    """As in `eval "$(pyenv init -)"`."""
    output_only = bool(code.sources) and not code.text.rpartition(")")[2].lstrip('" ').startswith("$")
    return command.name in _EVALUATORS and output_only and not reworked.reaches(code)


def _is_script_file(code: Word) -> bool:
    """As in `cat setup.sh | bash`."""
    return bool(code.sources) and all(
        is_program(source, "cat") and len(source.words) == 2 and source.words[1].known and source.words[1].text != "-"
        for source in code.sources
    )


def unknown_code(text: ShellText) -> Iterator[tuple[Command | None, str]]:
    analysis = text.analysis
    for command, deeds in text.deeds.items() if text.caller.unseen_input else ():
        if waits_for_input(deeds):
            yield command, "starts a prompt, and no hook sees what this agent types there"
    for problem in analysis.unreadable:
        yield None, f"cannot be read: {problem.rstrip('.')}"
    if not text.uncertain:
        return
    downloaded, reworked = Trace(is_download), Trace(_reworks)
    for command in text.uncertain:
        if code := unread_code(command):
            if not (downloaded.reaches(code) or _is_tool_setup(command, code, reworked) or _is_script_file(code)):
                yield command, "runs code that cannot be known in advance"
        elif (program := unknown_program(command)) and not downloaded.reaches(program):
            yield command, "runs a program that cannot be known in advance"


def unknown_target(target: Target, _: Places) -> str | None:
    if target.certain or target.zone is Zone.REMOTE or target.extent is Extent.ONE:
        return None
    return None if target.name in _REBUILT else "a path that cannot be known in advance"
