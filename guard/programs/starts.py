"""How a configured MCP server's command is read: what a runner starts, and what a wrapper or a shell passes on."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from guard.programs.catalogue import lookup
from guard.programs.spec import Starts, Trait
from guard.shell.command import Word
from guard.shell.options import Syntax

Option = tuple[str, str | None]


class StartLine(NamedTuple):
    """A command line, as one row of `starts` reads it."""

    key: str
    """The program and its subcommands, such as `uv tool run`."""
    row: Starts
    options: tuple[Option, ...]
    operands: tuple[str, ...]

    @property
    def is_neutral(self) -> bool:
        return all(name in self.row.neutral for name, _ in self.options)


class LaunchScript(NamedTuple):
    text: str
    alone: bool = True
    """No other argument bears on what the text does."""
    words: tuple[str, ...] = ()
    """In place of the text, where the shell is handed one command's words."""


def program_name(command: str) -> str:
    """As a config on any system may write it: `C:\\nodejs\\NPX.cmd` is `npx`, and `python3.12` is `python`."""
    name = command.replace("\\", "/").rpartition("/")[2].lower()
    if name.endswith((".exe", ".cmd", ".bat")):
        name = name[:-4]
    return unversioned if (unversioned := name.rstrip("0123456789.")) in ("python", "pypy") else name


@lru_cache(maxsize=1024)
def rows_of(name: str) -> dict[str, Starts]:
    """By key, subcommands first. Only a name that a row spells out counts, so a new alias changes no fingerprint."""
    rows = program.starts if (program := lookup(name)) else ()
    found = {key: row for row in rows for key in row.uses if key.split()[0] == name}
    return dict(sorted(found.items(), key=lambda pair: pair[0] == name))


def is_shell(name: str) -> bool:
    return (program := lookup(name)) is not None and Trait.SHELL in program.traits and bool(rows_of(name))


def is_runner(name: str) -> bool:
    """Whether this word, among another program's arguments, is taken to start a command."""
    return any(row.kind != "wrapper" or key == name for key, row in rows_of(name).items())


def use_of(command: str, args: Sequence[str]) -> StartLine | None:
    for key, row in rows_of(program_name(command)).items():
        verbs = key.split()[1:]
        options, words = _parsed(row, args)
        while verbs and words[:1] == (verbs[0],) and not (options and row.kind == "wrapper"):
            more, words = _parsed(row, words[1:])
            options, verbs = options + more, verbs[1:]
        if not verbs:
            return StartLine(key, row, options, words)
    return None


def _parsed(row: Starts, words: Sequence[str]) -> tuple[tuple[Option, ...], tuple[str, ...]]:
    """The options before the first operand, and the words from there on."""
    values = [row.values, row.sources, row.packages, row.extras, row.interpreter]
    if row.greedy:
        unlisted = (word for word, after in pairwise(words) if word[:2] == "--" and after[:1] != "-")
        values += [
            word for word in unlisted if word not in (*row.listed, "--") and " " not in word and word[:5] != "--no-"
        ]
    parsed = Syntax(" ".join(values), clusters=row.clusters, stop=True).parse([Word(word) for word in words])
    return tuple((name, value.text if value else None) for name, value in parsed.options), parsed.texts


def script_of(command: str, args: Sequence[str]) -> LaunchScript | None:
    """The script that a shell is given in its arguments, with a Windows shell's backslashes escaped."""
    if not (use := use_of(command, args)):
        return None
    if use.row.kind in ("cmd", "powershell"):
        return next(_cmd(args) if use.row.kind == "cmd" else _powershell(use.key, args), None)
    if use.row.kind == "wrapper":
        return LaunchScript(" ".join(args[1:])) if args and args[0] in use.row.code.split() else None
    given = {name for name, _ in use.options}
    if not is_shell(use.key) or given.isdisjoint(("-c", "--command")):
        return None
    return LaunchScript("".join(use.operands[:1]), len(use.operands) == 1 and given <= {"-c", *use.row.neutral})


def _cmd(args: Sequence[str]) -> Iterator[LaunchScript]:
    for at, switch in enumerate(args):
        if switch[:1] == "/" and switch.lower().lstrip("/")[:1] in "ck":
            words = [word for word in (switch.lstrip("/")[1:].strip(), *args[at + 1 :]) if word]
            # A word with a space in it reaches cmd in quotes, unless a quote of its own ends them.
            if len(words) == 1:
                yield LaunchScript(words[0].replace("\\", "\\\\"))
            elif not words or any(c in word for word in words if " " not in word or '"' in word for c in "&|<>"):
                yield LaunchScript(" ".join(words), alone=False)
            else:
                yield LaunchScript("", words=tuple(words))


def _powershell(name: str, args: Sequence[str]) -> Iterator[LaunchScript]:
    """PowerShell takes any prefix of an option's name, in any letter case."""
    words = iter(args)
    for word in words:
        option = word.lower().lstrip("-/") if word[:1] in "-/" and word.count("/") < 2 else ""
        if (not option and (name == "pwsh" or word.lower().endswith(".ps1"))) or (option and "file".startswith(option)):
            return
        if "command".startswith(option) or option in ("cwa", "commandwithargs"):
            yield LaunchScript(" ".join(words if option else (word, *words)).replace("\\", "\\\\"))
        elif "encodedcommand".startswith(option) or option == "ec":
            yield LaunchScript("", alone=False)
        elif option.startswith(("ex", "ep", "w", "inp", "o", "v", "conf", "set")):
            next(words, None)
