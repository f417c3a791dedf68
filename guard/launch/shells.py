"""The arguments that a shell would parse again. Everywhere else, `;` and `|` are plain text."""

from collections.abc import Iterator, Sequence

from guard.programs.catalogue import lookup
from guard.programs.spec import Program, Runs, Trait
from guard.programs.starts import program_name

_SYNTAX = (";", "&", "|", "<", ">", "`", "$(")


def reparsed(command: str, args: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each argument that holds shell syntax and reaches a shell, with a message that does not quote it."""
    words = [command, *args]
    programs = [lookup(program_name(word)) for word in words]
    start = 0
    if programs[0] and _passes_on(programs[0]):
        start = next((at for at, each in enumerate(programs) if each and (_joins(each) or _script_options(each))), 0)
    if not (shell := programs[start]):
        return
    parsed = joins = _joins(shell)
    for position, word in enumerate(words[start + 1 :], start + 1):
        brings = _brings_script(shell, word)
        if (parsed or brings) and (found := next((syntax for syntax in _SYNTAX if syntax in word), None)):
            yield word, f'argument {position} gives "{found}" to {program_name(words[start])}, which reads it as syntax'
        # A shell's script is its first operand; later ones only fill `$0` and `$1`.
        parsed = joins or brings or (parsed and _is_option(word, words[position - 1]))


def _passes_on(program: Program) -> bool:
    wraps = not program.runs.package if isinstance(program.runs, Runs) else Trait.FILTER in program.traits
    return bool(program.runs and wraps) or any(row.kind == "wrapper" for row in program.starts)


def _joins(program: Program) -> bool:
    """Whether it joins all its arguments into one line for a shell."""
    return Trait.JOINS in program.traits or (isinstance(program.runs, Runs) and program.runs.joins)


def _script_options(program: Program) -> list[str]:
    options = [row.code for row in program.starts if row.kind == "npm"]
    options += [program.runs.script] if isinstance(program.runs, Runs) else []
    options += ["-c --command"] if program.traits & {Trait.SHELL, Trait.SCRIPTED} else []
    return " ".join(options).split()


def _brings_script(shell: Program, word: str) -> bool:
    clustered = Trait.SHELL in shell.traits and word[:1] == "-" and word[1:].isalpha() and "c" in word
    return clustered or word.partition("=")[0] in _script_options(shell)


def _is_option(word: str, before: str) -> bool:
    return word.startswith(("-", "+")) or (before.startswith(("-", "+")) and before.endswith(("o", "O")))
