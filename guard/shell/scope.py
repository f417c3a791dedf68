"""A shell's state. After a branch, each thing in it has all the values that it may have."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TypeVar

from guard.shell.call import Dialect
from guard.shell.grammar.tree import Function

Value = tuple[str, ...]
"""The elements of an array. A plain variable has one, an unset variable none."""

# Kept among the variables, under names that no script can assign, so that they branch and merge in the same way.
CWD, FOLDER_STACK, ARGUMENTS = ".", "+", "@"

_T = TypeVar("_T")
_UNKNOWN = (None,)


@dataclass(slots=True)
class Scope:
    variables: dict[str, tuple[Value | None, ...]]
    """None, like a missing name, is whatever the environment holds."""
    functions: dict[str, tuple[Function | None, ...]] = field(default_factory=dict)
    exported: frozenset[str] = frozenset()
    unsure: frozenset[str] = frozenset()
    """Assigning to these may not hold, because they are read-only or have a second name."""
    exports_all: bool = False
    exits_on_error: bool = False
    remote: bool = False
    dialect: Dialect = "posix"
    branched: bool = False
    """Some variable may have several values."""
    left: bool = False
    """`exit` or its kin ran, so this state does not reach what follows."""

    def get(self, name: str) -> Value | None:
        values = self.variables.get(name, _UNKNOWN)
        return values[0] if len(values) == 1 else None

    def text(self, name: str) -> str | None:
        values = self.variables.get(name, _UNKNOWN)
        return value[0] if len(values) == 1 and (value := values[0]) else None

    def set(self, name: str, *elements: str) -> None:
        kept = self.variables.get(name, ()) if name in self.unsure else ()
        self.variables[name] = (elements, *kept) if elements not in kept else kept
        self.branched |= bool(kept)
        if self.exports_all and name.isidentifier():
            self.exported |= {name}

    def forget(self, name: str) -> None:
        self.variables.pop(name, None)

    def move(self, folder: str | None) -> None:
        self.variables["OLDPWD"] = self.variables.get(CWD, _UNKNOWN)
        self.variables[CWD] = _UNKNOWN if folder is None else ((folder,),)
        self.forget("PWD")

    def environment(self) -> dict[str, str]:
        return {name: text for name in self.exported if (text := self.text(name)) is not None}

    def copy(self) -> Scope:
        return Scope(
            self.variables.copy(),
            self.functions.copy(),
            self.exported,
            self.unsure,
            self.exports_all,
            self.exits_on_error,
            self.remote,
            self.dialect,
            self.branched,
            self.left,
        )

    @property
    def size(self) -> int:
        return len(self.variables) + len(self.functions) + len(self.exported) + len(self.unsure)

    @property
    def weight(self) -> int:
        """Like `size`, but counting each alternative."""
        return sum(map(len, self.variables.values())) + sum(map(len, self.functions.values()))


def merge(scopes: Sequence[Scope]) -> tuple[Scope, set[str]]:
    """The state after any one of several branches, and the variables that they differ in. It takes over the first."""
    merged, *others = [scope for scope in scopes if not scope.left] or scopes
    differing = _unite(merged.variables, [scope.variables for scope in others])
    _unite(merged.functions, [scope.functions for scope in others])
    merged.branched |= bool(differing)
    for scope in others:
        merged.branched |= scope.branched
        merged.exits_on_error &= scope.exits_on_error
        merged.exported |= scope.exported
        merged.unsure |= scope.unsure
    return merged, differing


def _unite(first: dict[str, tuple[_T | None, ...]], others: list[dict[str, tuple[_T | None, ...]]]) -> set[str]:
    differing: set[str] = set()
    for table in others:
        if table != first:
            differing.update(first.keys() - table.keys(), (name for name in table if table[name] != first.get(name)))
    for name in differing:
        alternatives = [table[name] for table in (first, *others) if name in table]
        first[name] = tuple(dict.fromkeys(chain(*alternatives, _UNKNOWN * (len(alternatives) <= len(others)))))
    return differing
