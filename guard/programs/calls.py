"""A command together with its entry, and with the entries of its subcommands."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from guard.programs.catalogue import lookup
from guard.programs.patterns import CommandLine, enabled, may_take_value
from guard.programs.spec import Program, Trait
from guard.shell.command import Command, Word
from guard.shell.options import Arguments, Syntax


class ProgramCall:
    """For a subcommand, `words` start at its name and `parent` holds what stands before."""

    def __init__(
        self, command: Command, program: Program, words: Sequence[Word], parent: ProgramCall | None = None
    ) -> None:
        self.command, self.program, self.words, self.parent = command, program, words, parent
        self.args = words[1:]
        self.lowered = frozenset([word.text.lower() for word in self.args])
        self._lines: dict[Syntax, CommandLine] = {}

    def line(self, syntax: Syntax | None = None) -> CommandLine:
        syntax = syntax or self.program.syntax
        if syntax not in self._lines:
            self._lines[syntax] = CommandLine(self.args, syntax.parse(self.args))
        return self._lines[syntax]

    @property
    def arguments(self) -> Arguments:
        return self.line().arguments

    @property
    def leading(self) -> Arguments:
        """The options before the subcommand, and all from there on as operands."""
        return self.line(self.program.leading).arguments

    @property
    def idle(self) -> bool:
        return self.line().idle(self.program.dry_run)

    @property
    def folders(self) -> list[Word]:
        """Those that options such as git's `-C` lead through, from the command's directory on."""
        parent = self.parent
        return [*parent.folders, *parent.leading.values(*parent.program.folder.split())] if parent else []

    def on(self, *names: str) -> bool:
        return enabled(self.arguments, *names)

    def given(self, words: Sequence[Word]) -> ProgramCall:
        """With other arguments."""
        return ProgramCall(self.command, self.program, (self.words[0], *words), self.parent)


@lru_cache(maxsize=256)
def entry_for(name: str, written: str) -> tuple[Program | None, str]:
    """The entry for a command's first word, and the subcommand that the word stands for, as `git-push` does."""
    if written.startswith("/etc/init.d/"):
        return lookup("service"), name
    if program := lookup(name):
        return program, ""
    if name == "cli" and written.startswith("@"):  # `npx @railway/cli` runs `railway`
        return lookup(written[1:].partition("/")[0]), ""
    base, _, subcommand = name.partition("-")
    program = lookup(base) if subcommand else None
    return (program, subcommand) if program and subcommand in program.commands else (None, "")


def from_subcommand(program: Program, words: Sequence[Word], leading: Arguments | None = None) -> Sequence[Word]:
    """The words from the name of one of `commands` on, or none. Those before may be unlisted options' values."""
    while (leading := leading or program.leading.parse(words)).operands and not leading.has("--help", "--version"):
        operands = leading.operands
        if operands[0].text.lower() in program.commands:
            return operands
        before = words[-len(operands) - 1].text if len(words) > len(operands) else ""
        if not operands[0].text.startswith("+") and not (may_take_value(before) and leading.options[-1][1] is None):
            break
        words, leading = operands[1:], None
    return ()


def calls_of(command: Command) -> list[ProgramCall]:
    """The program's call, then that of each subcommand. Empty if it is in no entry."""
    program, implied = entry_for(command.name, command.words[0].text) if command.name else (None, "")
    if program is None:
        return []
    words = (command.words[0], Word(implied), *command.args) if implied else command.words
    calls = [call := ProgramCall(command, program, words)]
    while (
        (commands := call.program.commands)
        and not call.lowered.isdisjoint(commands)
        and (rest := from_subcommand(call.program, call.args, call.leading))
    ):
        calls.append(call := ProgramCall(command, commands[rest[0].text.lower()], rest, call))
    return calls


def launched(call: ProgramCall) -> list[ProgramCall]:
    """The tool that a launcher's first operand names. It could as well be a script, so it is no listed command."""
    words = call.leading.operands
    if not words or call.leading.has("-m", "-e") or (call.program.name, words[0].text) == ("cargo", "run"):
        return []
    words = words[{"run": 1, "rw": 1, "redwood": 1, "workspace": 2}.get(words[0].text, 0) :]
    name = words[0].text.rpartition("/")[2].lower().partition("@")[0] if words else ""
    return calls_of(replace(call.command, name=name, words=tuple(word for word in words if word.text != "--")))


def is_a(command: Command, trait: Trait) -> bool:
    program = lookup(command.name)
    if program is None or trait not in program.possible_traits:
        return False
    return not program.commands or any(trait in call.program.traits for call in calls_of(command))


def is_program(command: Command, *names: str) -> bool:
    """Under any of its names."""
    program = lookup(command.name)
    return (program.name if program else command.name) in names
