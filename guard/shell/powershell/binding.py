"""Matches a cmdlet's arguments with its parameters, as PowerShell does: by position, or by any clear prefix."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from guard.shell.grammar.simple import unquoted
from guard.shell.grammar.tree import Block, Node, Part, Quoted, Redirection, Simple, Token
from guard.shell.powershell.values import Words

_PARAMETER = re.compile(r"-([A-Za-z]\w*+)(:.*+)?", re.DOTALL)
_COMMON_VALUES = "erroraction ea warningaction wa errorvariable outvariable progressaction informationaction encoding"
_COMMON_SWITCHES = "force verbose debug confirm whatif passthru"
_SYNONYMS = {"literalpath": "path", "lp": "path", "pspath": "path", "filepath": "path", "type": "itemtype"}
_BRACES = re.compile(r"([{}])")


class NotPlainError(Exception):
    """Names what is not understood."""


@dataclass(frozen=True, slots=True)
class Stage:
    """One command of a pipeline, as written."""

    written: str
    arguments: Sequence[Words]
    """The first is its name."""
    blocks: tuple[Block, ...]
    redirections: tuple[Redirection, ...]
    piped: bool
    of_files: bool
    """What is piped in are files, and not lines."""


@dataclass(frozen=True, slots=True)
class Bound:
    stage: Stage
    values: dict[str, Words]

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def __getitem__(self, name: str) -> Words:
        return self.values.get(name, ())

    def text(self, name: str) -> str:
        return "".join(map(unquoted, self[name])).lower()

    def paths(self, name: str = "path") -> Words:
        return tuple(map(as_path, self[name]))

    def each(self, option: str, name: str) -> Words:
        """`option` before each value of a parameter."""
        return tuple(word for value in self[name] for word in ((option,), (Quoted(value),)))

    def run(self, *pieces: str | Words) -> Node:
        """A command made of fixed words and of values."""
        words = (word for piece in pieces for word in (zip(piece.split()) if isinstance(piece, str) else piece))
        return Simple(0, self.stage.written, (), tuple(words), ())


@dataclass(frozen=True, slots=True)
class Cmdlet:
    does: Callable[[Bound], Node]
    positional: str = ""
    """The last takes all the arguments that are left."""
    values: str = ""
    switches: str = ""
    lenient: bool = False
    """Its parameters decide nothing, so one that is not listed is no obstacle."""

    def bind(self, stage: Stage) -> Bound:
        values: dict[str, Words] = {}
        loose: list[Words] = []
        rest = iter(stage.arguments[1:])
        for argument in rest:
            if found := parameter(argument):
                name, value = self._named(found, argument, rest)
                if value != (("$false",),):
                    values[name] = value
            else:
                loose.append(argument)
        free = [name for name in self.positional.split() if name not in values] or [""]
        for position, argument in enumerate(loose):
            name = free[min(position, len(free) - 1)]
            values[name] = values.get(name, ()) + argument
        return Bound(stage, values)

    def _named(self, found: re.Match[str], argument: Words, rest: Iterator[Words]) -> tuple[str, Words]:
        written = found[1].lower()
        own = f"{self.positional} {self.values}".split()
        valued = [*own, *(synonym for synonym, name in _SYNONYMS.items() if name in own), *_COMMON_VALUES.split()]
        names = [*own, *self.switches.split(), *valued, *_COMMON_SWITCHES.split()]
        name = written if written in names else next((name for name in names if name.startswith(written)), "")
        if not name and not self.lenient:
            raise NotPlainError(f"the parameter `-{written[:30]}`")
        value: Words = ()
        if found[2] and (found[2] != ":" or len(argument[0]) > 1):
            value = ((found[2][1:], *argument[0][1:]), *argument[1:])
        elif found[2] or name in valued:
            value = next(rest, ())
        return _SYNONYMS.get(name, name), value


def parameter(argument: Words) -> re.Match[str] | None:
    first = argument[0][0] if argument and argument[0] else None
    return _PARAMETER.fullmatch(first) if isinstance(first, str) else None


def as_path(word: Token) -> Token:
    """A cmdlet expands `~` and wildcards even in quotes, and takes either kind of slash."""
    parts: list[Part] = []
    for part in word:
        if isinstance(part, str):
            pieces = filter(None, _BRACES.split(part.replace("\\", "/")))
            parts += (Quoted((piece,)) if piece in "{}" else piece for piece in pieces)
        else:
            parts += as_path(part.parts) if isinstance(part, Quoted) and any(part.parts) else (part,)
    return tuple(parts) or (Quoted(()),)
