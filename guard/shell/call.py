"""A command on its way to being listed, and what programs are told and answer. All text here is marked text."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, TypeVar

from guard.frozen import frozen
from guard.shell.command import Command, ScriptFile, Word
from guard.shell.disk import Disk
from guard.shell.marks import Holes, inert, is_known, is_literal
from guard.shell.options import Arguments, Syntax

Dialect = Literal["posix", "bash", "fish", "powershell"]
"""`posix` is the user's shell, which may be bash or zsh."""

_T = TypeVar("_T")
_RESERVE = 40_000
_TOO_MUCH = "it expands to more than can be followed"
_MAX_PATH = 4096
_SCRIPT_ENDINGS = (".sh", ".bash", ".bats", ".py", ".js", ".rb", ".pl")


class OutOfFuelError(Exception):
    """Ends the analysis with what is listed so far."""


@frozen()
class Stream:
    """What flows through a pipe."""

    text: str | None = None
    file: str | None = None
    sources: tuple[Command, ...] = ()
    paths: tuple[str, ...] | None = None
    """For a listing such as that of `find`: words that stand for its lines."""


NOTHING = Stream()


@frozen()
class ShellCall:
    """A command with its surroundings, before it is listed."""

    argv: tuple[str, ...]
    cwd: str | None
    env: Mapping[str, str]
    stdin: Stream = NOTHING
    remote: bool = False
    implied: bool = False
    """Nobody wrote it: it stands for something that another command does."""
    captured: bool = False
    """What it prints goes to the code that runs it."""

    @property
    def name(self) -> str:
        return program_name(self.argv[0]) if self.argv else ""

    def parse(self, syntax: Syntax, start: int = 1) -> Arguments:
        return syntax.parse(as_words(self.argv)[start:])

    def running(self, *argv: str) -> ShellCall:
        """Another command in the same surroundings."""
        return ShellCall(argv, self.cwd, self.env, self.stdin, self.remote)

    def acting_as(self, *argv: str) -> ShellCall:
        """The command that would do the same as some part of this one."""
        return ShellCall(argv, self.cwd, self.env, self.stdin, self.remote, implied=True)

    def script(self, text: str, *arguments: str, dialect: Dialect = "posix") -> Script:
        """Shell text in the same surroundings. The arguments start with `$0`."""
        return Script(text, self.running(*arguments), dialect)

    def inside(self, folder: Word | str | None) -> ShellCall:
        if folder is None:
            return self
        return replace(self, cwd=resolve(self.cwd, folder if isinstance(folder, str) else folder.text))

    def elsewhere(self) -> ShellCall:
        """On another host or in a container."""
        return ShellCall(self.argv, None, {}, self.stdin, remote=True)


@frozen()
class Script:
    text: str
    call: ShellCall
    """Its surroundings, with the positional parameters as `argv`."""
    dialect: Dialect = "posix"
    within: ScriptFile | None = None


Step = ShellCall | Script


@frozen()
class Plan:
    """What a program runs in its turn. The other fields are those of `Command`."""

    steps: Sequence[Step] = ()
    wraps: bool = True
    code: str | None = None
    script: str | None = None
    within: ScriptFile | None = None
    """The file that the steps come from."""


RUNS_NOTHING = Plan(wraps=False)


@dataclass(slots=True)
class Context:
    """What one analysis knows and has left to spend."""

    home: str
    root: str | None
    fuel: int
    disk: Disk | None = None
    reads_zsh: bool = False
    """Which of its two readings text for the user's shell is being given."""
    declared: Mapping[str, str] = field(default_factory=dict)
    """The policy's `programs`: for a name, the program that it stands for, or "wrapper"."""
    ambiguous: bool = False
    """The two differ."""
    extended_globs: bool = False
    """The text has turned on zsh's `^a` and `*~a`."""
    commands: list[Command] = field(default_factory=list)
    enclosing: list[Command] = field(default_factory=list)
    """Those among them whose steps are still being followed."""
    captured: set[Command] = field(default_factory=set)
    holes: Holes = field(default_factory=Holes)
    files: dict[tuple[bool, str], str] = field(default_factory=dict)
    """What the text itself has written, by `file_key`."""
    ran: set[tuple[bool, str]] = field(default_factory=set)
    """The files among those that have been run as they now are."""
    origins: dict[tuple[bool, str], str | None] = field(default_factory=dict)
    """For a file that the text has replaced: the one on the disk that it is now a copy of, if any."""
    within: ScriptFile | None = None
    """The file that is being followed."""
    reentries: set[object] = field(default_factory=set)
    sizes: dict[str, int] = field(default_factory=dict)
    """Of the files that have been read from the disk."""
    git_aliases: dict[str, str] = field(default_factory=dict)
    """What the text itself has set with `git config`, by key."""
    temp_names: int = 0
    """How many names `mktemp` has given out."""
    followed_by: dict[Command, str] = field(default_factory=dict)
    strays: dict[str, str] = field(default_factory=dict)
    """For each missing folder that an unchecked `cd` names, where the shell stays."""
    tested: set[str | None] = field(default_factory=set)
    """The paths in each `[[ … ]]`."""
    unreadable: dict[str, None] = field(default_factory=dict)

    def as_zsh(self, dialect: Dialect) -> bool:
        """Ask only where bash and zsh part ways: text for the user's shell is then followed once as each."""
        if dialect != "posix":
            return dialect != "bash"  # the others treat lists as zsh does
        self.ambiguous = True
        return self.reads_zsh

    def give_up(self, reason: str) -> None:
        self.unreadable[reason] = None

    def doubt(self, reason: str) -> None:
        """As `give_up`, for what cannot be known however much is spent. That stops nothing inside a script file."""
        if self.within is None:
            self.give_up(reason)

    def spend(self, cost: int) -> None:
        """Pay for work that has to be done. There is a reserve for it, so that plain commands are still listed."""
        self.fuel -= cost
        if self.fuel < -_RESERVE:
            self.give_up(_TOO_MUCH)
            raise OutOfFuelError

    def afford(self, cost: int) -> bool:
        """Pay for work that can be left out, such as another turn of a loop."""
        if cost > self.fuel:
            self.give_up(_TOO_MUCH)
            self.fuel = min(self.fuel, 0)
            return False
        self.fuel -= cost
        return True

    def content(self, call: ShellCall, path: str) -> str | None:
        """What is in a file, if the text itself put it there."""
        if (hole := self.holes.get(path)) and hole.content is not None:
            return hole.content
        text = self.files.get(file_key(call, path)) if self.files else None
        return text if text is not None and self.afford(len(text) // 16) else None

    def read(self, stream: Stream) -> str:
        """A stream's content, which may be one unknown part."""
        if stream.text is not None:
            return stream.text
        if stream.paths is not None:
            return "".join(path + "\n" for path in stream.paths)
        return self.holes.unknown("$(…)", stream.sources)


def by_name(table: Mapping[str, _T]) -> dict[str, _T]:
    """Opens up a table whose keys are several names each."""
    return {name: entry for names, entry in table.items() for name in names.split()}


@lru_cache(maxsize=8)
def as_words(argv: tuple[str, ...]) -> tuple[Word, ...]:
    """With their marks. A command's words are wanted several times in a row."""
    return tuple(map(Word, argv))


@lru_cache(maxsize=256)
def program_name(word: str) -> str:
    name = word.rpartition("/")[2].removeprefix("=")  # zsh's `=ls` is the path of `ls`
    named = is_literal(name) or (is_known(name) and name.endswith(_SCRIPT_ENDINGS))  # `tests/*.sh` is no `rm`
    return inert(name).lower().removesuffix(".exe") if named else ""


def resolve(cwd: str | None, path: str) -> str | None:
    """As `cd` sees it: `..` undoes the last name, even that of a link."""
    if not path.startswith("/"):
        if cwd is None or not is_known(path[:1]):
            return None
        path = f"{cwd}/{path}"
    return posixpath.normpath("/" + path.lstrip("/")) if len(path) <= _MAX_PATH else None


def is_stdin(path: str) -> bool:
    return "/" in path and resolve(None, path) in ("/dev/stdin", "/dev/fd/0", "/proc/self/fd/0")


def file_key(call: ShellCall, path: str) -> tuple[bool, str]:
    return call.remote, resolve(call.cwd, path) or posixpath.normpath(path)
